//! The side conditions whose prover hom calls a predicate that Ott itself generates.

use model::{FormulaKind, Term};

use super::conditions::Case;
use crate::ott::{Definition, Production};

/// `is_v_of_e [[e]]` says that `e` is in the subrule `v`. `lc_e [[e]]` holds of every term that has names.
pub(super) fn condition(definition: &Definition, production: &Production) -> Option<Vec<Case>> {
    let slot = production.slots().next().filter(|_| production.slots().count() == 1)?;
    let text = &production.homs.iter().find(|hom| hom.is_for_prover())?.body;
    let words: Vec<&str> = text
        .split(|it: char| "()[]".contains(it) || it.is_whitespace())
        .filter(|it| !it.is_empty())
        .collect();
    let [predicate, operand] = words[..] else { return None };
    let (term, top) = (Term::from(definition.var(slot)), definition.top(slot.sort));
    let whole = definition.sorts[top].name;
    let premises = match predicate {
        _ if slot.name != operand => return None,
        _ if predicate == format!("lc_{whole}") => Vec::new(),
        _ => {
            let mut subrules = definition.sorts.iter().filter(|sort| sort.within.last() == Some(&top));
            let subrule = subrules.find(|sort| predicate == format!("is_{}_of_{whole}", sort.name))?;
            vec![FormulaKind::Is(Box::new(term.clone()), subrule.category).into()]
        }
    };
    Some(vec![(premises, vec![term])])
}
