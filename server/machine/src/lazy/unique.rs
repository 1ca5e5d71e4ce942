//! Whether two derivations of a question always give two rows. If so, rows need not be remembered.
//!
//! They do if the parts that a row shows choose the rule at every step: the conclusions of a judgment's
//! rules clash at those places, and so on for the places of each premise that they determine.

use model::{Formula, FormulaKind, Relation, Symbol, Term, TermKind};
use rustc_hash::FxHashSet;

use super::Solutions;
use crate::{Program, declarative::subtyping, variables::Occurrences};

pub fn has_one_derivation_each(program: &Program, question: &Solutions) -> bool {
    let shown = question.unknowns.iter().map(|var| var.name).collect();
    let mut analysis = Analysis { program, assumed: FxHashSet::default() };
    question.formulas.iter().all(|formula| analysis.formula(formula, &shown))
}

struct Analysis<'p> {
    program: &'p Program,
    /// Each judgment that was met, with the places that were determined.
    assumed: FxHashSet<(Symbol, Vec<bool>)>,
}

/// Whether the term is made of constructors and variables alone, so that it matches in one way.
fn is_plain(term: &Term) -> bool {
    use TermKind::*;
    let mut plain = true;
    term.walk(&mut |part| {
        plain &= matches!(part.kind, Var(_) | Wildcard | Cons(..) | Tuple(_) | Int(_) | Str(_) | Bool(_));
    });
    plain
}

impl Analysis<'_> {
    fn formula(&mut self, formula: &Formula, shown: &FxHashSet<Symbol>) -> bool {
        use Relation::*;
        let is_shown = |term: &Term| {
            let mut all = true;
            term.walk(&mut |part| {
                all &= part.kind != TermKind::Wildcard
                    && part.as_var().is_none_or(|var| shown.contains(&var.name));
            });
            all
        };
        match &formula.kind {
            FormulaKind::Judgment(name, args) => {
                args.iter().all(is_plain) && self.judgment(*name, args.iter().map(is_shown).collect())
            }
            FormulaKind::And(parts) => {
                crate::variables::index_range(formula).is_none()
                    && parts.iter().all(|part| self.formula(part, shown))
            }
            FormulaKind::Relation(Equal, left, right) => is_plain(left) && is_plain(right),
            FormulaKind::Relation(Unequal | Less | AtMost | Greater | AtLeast, ..) => {
                // The depth that a function needs for a clause that fails is in the depth of no row.
                !formula.any_term(|term| matches!(term.kind, TermKind::Call(..)))
            }
            _ => false,
        }
    }

    fn judgment(&mut self, name: Symbol, places: Vec<bool>) -> bool {
        if !self.assumed.insert((name, places.clone())) {
            return true;
        }
        let rules = self.program.rules(name);
        let conclusions: Vec<&[Term]> =
            rules.iter().filter_map(|rule| Some(rule.conclusion.as_judgment()?.1)).collect();
        let shown = |args: &'_ [Term]| -> Vec<Term> {
            args.iter().zip(&places).filter(|(_, shown)| **shown).map(|(arg, _)| arg.clone()).collect()
        };
        let shown: Vec<Term> = conclusions.iter().map(|args| TermKind::Tuple(shown(args)).into()).collect();
        subtyping::judgment(self.program, name, crate::clause::Way::Passing).is_none()
            && conclusions.iter().all(|args| args.iter().all(is_plain))
            && shown
                .iter()
                .enumerate()
                .all(|(at, first)| shown[..at].iter().all(|second| first.clashes(second)))
            && rules.iter().zip(&shown).all(|(rule, shown)| {
                let known = Occurrences::of_terms([shown]).all.iter().map(|var| var.name).collect();
                rule.premises.iter().all(|premise| self.formula(premise, &known))
            })
    }
}
