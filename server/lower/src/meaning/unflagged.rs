//! Parentheses and substitutions that lack their flag. Ott then makes them constructors, which a file
//! that is only typeset never shows.

use model::{Fault, Language, Mode, Rule};

use super::NO_MEANING;
use crate::ott::{Definition, Production};

pub(super) fn faults(definition: &Definition, language: &Language) -> Vec<Fault> {
    let fault = |production: &Production| {
        let (flag, what) = definition.missing_flag(production)?;
        let is_it = |term: &model::Term| term.as_cons().is_some_and(|(name, _)| name == production.name);
        // A calculus of explicit substitutions has rules about them.
        let is_about = |rule: &Rule| {
            let Some((name, terms)) = rule.conclusion.as_judgment() else { return false };
            let places = language.grammar.judgment(&name).into_iter().flat_map(|it| &it.places);
            places.zip(terms).any(|(place, term)| place.mode != Mode::Out && is_it(term) && is_open(term))
        };
        let is_used = language.rules.iter().flat_map(|rule| rule.formulas()).any(|it| it.any_term(is_it));
        let message = format!(
            "`{}` has no flag, so it is a constructor and not {what}, and no search is made",
            production.written()
        );
        (is_used && !language.rules.iter().any(|rule| is_about(rule))).then(|| {
            Fault::new(NO_MEANING, production.origin, message).help(format!("flag it, as in `:: {flag} ::`"))
        })
    };
    definition.productions.iter().filter_map(fault).collect()
}

/// Parentheses around a longer term only group it.
fn is_open(term: &model::Term) -> bool {
    !matches!(term.as_cons(), Some((_, [inner])) if inner.as_cons().is_some())
}
