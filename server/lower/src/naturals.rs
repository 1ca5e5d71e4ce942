//! Arithmetic is on integers, so an equation could give a natural number a value below zero.

use std::sync::Arc;

use model::{Formula, FormulaKind, Grammar, Language, Prim, Relation, Term, TermKind};

/// Has each such equation of the rules and guards fail.
pub(crate) fn bound(language: &mut Language) {
    let grammar = &language.grammar;
    if !grammar.categories.iter().any(|category| category.unsigned) {
        return;
    }
    for rule in &mut language.rules {
        let missing = missing_bounds(grammar, &rule.premises);
        if !missing.is_empty() {
            Arc::make_mut(rule).premises.extend(missing);
        }
    }
    for function in language.functions.iter_mut().filter(|it| it.clauses.iter().any(|it| it.guard.is_some()))
    {
        for guard in Arc::make_mut(function).clauses.iter_mut().flat_map(|clause| &mut clause.guard) {
            let missing = missing_bounds(grammar, std::slice::from_ref(guard));
            if !missing.is_empty() {
                guard.kind = FormulaKind::And([vec![guard.clone()], missing].concat());
            }
        }
    }
}

fn missing_bounds(grammar: &Grammar, premises: &[Formula]) -> Vec<Formula> {
    let conjuncts: Vec<&Formula> = premises.iter().flat_map(Formula::conjuncts).collect();
    let is_sum = |term: &Term| matches!(term.kind, TermKind::Prim(Prim::Add | Prim::Sub | Prim::Neg, _));
    let is_equation = |it: &&&Formula| matches!(it.kind, FormulaKind::Relation(Relation::Equal, ..));
    let mut missing = Vec::new();
    for equation in conjuncts.iter().filter(is_equation).filter(|it| it.any_term(is_sum)) {
        equation.walk_terms(&mut |term| {
            let category = term.as_var().and_then(|var| grammar.category(&var.category?));
            if category.is_some_and(|category| category.unsigned) {
                let bound =
                    Formula::relation(Relation::AtLeast, term.unplaced(), TermKind::Int(0.into()).into());
                if !conjuncts.contains(&&bound) && !missing.contains(&bound) {
                    missing.push(bound);
                }
            }
        });
    }
    missing
}
