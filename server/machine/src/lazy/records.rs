//! Leaves out the places that only record a derivation, such as the term in a search for terms of a type.
//!
//! Every call passes such a place a new unknown that nothing else looks at, so it never makes a rule fail.
//! To count derivations there is no need to build it.

use std::sync::Arc;

use model::{Formula, FormulaKind, Language, Rule, Symbol, Term};
use rustc_hash::FxHashSet;

use super::Solutions;
use crate::{Program, variables::Occurrences};

type Places = FxHashSet<(Symbol, usize)>;

/// `None` unless the question and the rules that it reaches have no premises but judgments. All its
/// conclusions must be made of constructors and variables.
pub fn without_records(program: &Program, question: &Solutions) -> Option<(Language, Solutions)> {
    let mut names: Vec<Symbol> = Vec::new();
    let mut clauses: Vec<(Option<&Formula>, &[Formula])> = vec![(None, &question.formulas)];
    let mut next = 0;
    while let Some(&(_, premises)) = clauses.get(next) {
        next += 1;
        for premise in premises {
            let (name, _) = premise.as_judgment()?;
            if !names.contains(&name) {
                names.push(name);
                clauses.extend(program.rules(name).iter().map(|it| (Some(&it.conclusion), &it.premises[..])));
            }
        }
    }
    // A member of a subset is checked by a goal, which may have to be settled by guesses.
    let signature = &program.signature;
    let mut formulas = clauses.iter().flat_map(|(conclusion, premises)| premises.iter().chain(*conclusion));
    let is_subset = |category| program.trusted(signature.named(category)) != signature.named(category);
    if formulas.any(|it| Occurrences::of_formulas([it]).all.iter().any(|var| is_subset(var.category)))
        || signature.sorts.iter().flat_map(|sort| &sort.forms).any(|form| {
            let is_checked = |slot: &u32| program.trusted(*slot) != *slot;
            form.slots.iter().any(is_checked)
                || signature.functor(form.head).is_some_and(|it| !it.distinct.is_empty())
        })
    {
        return None;
    }

    let every = |&name: &Symbol| (0..program.places(name).len()).map(move |at| (name, at));
    let mut records: Places = names.iter().flat_map(every).collect();
    let mut count = usize::MAX;
    while std::mem::replace(&mut count, records.len()) > count {
        for &(conclusion, premises) in &clauses {
            let conclusion = conclusion.map(|it| without(it, &records));
            let found = Occurrences::of_formulas(premises.iter().chain(&conclusion));
            for (name, args) in premises.iter().filter_map(Formula::as_judgment) {
                for (at, (arg, place)) in args.iter().zip(program.places(name)).enumerate() {
                    let is_new = |var: model::Var| {
                        found.count(var.name) == 1
                            && signature.named(var.category) == place.sort
                            && program.given(var.name).is_none()
                    };
                    if !arg.as_var().is_some_and(is_new) {
                        records.remove(&(name, at));
                    }
                }
            }
        }
    }

    let all = |formulas: &[Formula]| formulas.iter().map(|it| without(it, &records)).collect();
    let rule = |rule: &Arc<Rule>| {
        Arc::new(Rule {
            premises: all(&rule.premises),
            conclusion: without(&rule.conclusion, &records),
            ..**rule
        })
    };
    let mut language = program.language.clone();
    language.rules = names.iter().flat_map(|&name| program.rules(name)).map(rule).collect();
    for judgment in &mut Arc::make_mut(&mut language.grammar).judgments {
        judgment.places = kept(judgment.name, &judgment.places, &records);
    }
    Some((language, Solutions { formulas: all(&question.formulas), unknowns: question.unknowns.clone() }))
}

fn kept<T: Clone>(name: Symbol, places: &[T], records: &Places) -> Vec<T> {
    places
        .iter()
        .enumerate()
        .filter(|(at, _)| !records.contains(&(name, *at)))
        .map(|(_, it)| it.clone())
        .collect()
}

fn without(formula: &Formula, records: &Places) -> Formula {
    let shorter =
        |(name, args): (Symbol, &[Term])| FormulaKind::Judgment(name, kept(name, args, records)).into();
    formula.as_judgment().map_or_else(|| formula.clone(), shorter)
}
