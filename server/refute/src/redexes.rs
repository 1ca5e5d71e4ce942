//! The patterns that the rules under test match. A case that starts as one of them is sure to reach
//! its rule, where a case made from nothing seldom has the right parts in the right places.

use std::sync::Arc;

use model::{Language, Mode, Symbol, Term, TermKind};
use rustc_hash::FxHashSet;

use crate::{
    coverage,
    plan::Plan,
    soundness::{base, passes_on},
};

pub struct Redex {
    /// The variable of the case that it can be the value of.
    pub variable: usize,
    pub pattern: Term,
    /// Whether its rule substitutes or calls a function, and so has more ways to go wrong.
    pub computes: bool,
}

pub fn redexes(language: &Language, plans: &[&Plan]) -> Vec<Redex> {
    let (grammar, plan) = (&language.grammar, plans[0]);
    let base = |category: Option<Symbol>| base(grammar, category);
    let generating = coverage::reached(language, plan.premises.clone());
    let claims: Vec<_> = plans.iter().flat_map(|plan| plan.tested()).collect();
    let tested = coverage::reached(language, claims.clone());
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut add = |category: Option<Symbol>, pattern: &Term, computes: bool| {
        let is_chosen = |&at: &usize| !plan.computed[at] && base(plan.categories[at]) == base(category);
        let Some((at, exact)) = (0..plan.variables.len()).find(is_chosen).zip(outside_contexts(pattern))
        else {
            return;
        };
        let mut loose = exact.clone();
        loosen(&mut loose);
        let shallow = outermost(loose.clone());
        for (pattern, computes) in [(exact, computes), (loose, computes), (shallow, false)] {
            if seen.insert((at, pattern.clone())) {
                found.push(Redex { variable: at, pattern, computes });
            }
        }
    };
    let generators: FxHashSet<_> = generating.rules.iter().map(Arc::as_ptr).collect();
    let rules: Vec<_> = tested.rules.iter().filter(|rule| !generators.contains(&Arc::as_ptr(rule))).collect();
    for rule in &rules {
        let mut computes = false;
        for formula in rule.formulas() {
            formula.walk_terms(&mut |term| {
                computes |= matches!(term.kind, TermKind::Subst { .. } | TermKind::Call(..))
            });
        }
        let Some((name, args)) = rule.conclusion.as_judgment() else { continue };
        let places = grammar.judgment(&name).filter(|_| !passes_on(rule));
        for (arg, place) in args.iter().zip(places.into_iter().flat_map(|judgment| &judgment.places)) {
            if place.mode != Mode::Out {
                add(place.var.category, arg, computes);
            }
        }
    }
    // What a rule calls, such as substitution, is reached through that rule's pattern.
    let mut called = Vec::new();
    for formula in &claims {
        formula.walk_terms(&mut |term| {
            if let TermKind::Call(name, _) = term.kind {
                called.push(name);
            }
        });
    }
    let functions =
        tested.functions.iter().filter(|function| rules.is_empty() || called.contains(&function.name));
    for function in functions.filter(|function| !generating.functions.contains(function)) {
        for clause in &function.clauses {
            clause
                .patterns
                .iter()
                .zip(&function.parameters)
                .for_each(|(pattern, ty)| add(ty.sort(), pattern, false));
        }
    }
    found
}

/// Lets any term stand where the rule wants a value or a location: it may evaluate to one.
fn loosen(pattern: &mut Term) {
    match &mut pattern.kind {
        TermKind::Var(_) => pattern.kind = TermKind::Wildcard,
        TermKind::Bind { body, .. } => loosen(body),
        TermKind::Cons(_, args) => args.iter_mut().for_each(loosen),
        _ => {}
    }
}

/// Lets any term stand where the rule takes one apart: a faulty rule wants the wrong one.
fn outermost(mut pattern: Term) -> Term {
    if let TermKind::Cons(_, args) = &mut pattern.kind {
        let compound =
            args.iter_mut().filter(|arg| arg.as_cons().is_some_and(|(_, parts)| !parts.is_empty()));
        compound.for_each(|arg| arg.kind = TermKind::Wildcard);
    }
    pattern
}

/// The pattern with each context empty, if it is then made of constructors.
fn outside_contexts(pattern: &Term) -> Option<Term> {
    let (mut pattern, mut plain) = (pattern.unplaced(), true);
    pattern.walk_mut(&mut |part| {
        while let TermKind::Plug { term, .. } = &part.kind {
            *part = Term::clone(term);
        }
        plain &= !matches!(part.kind, TermKind::Subst { .. } | TermKind::Prim(..) | TermKind::Call(..));
    });
    (plain && pattern.as_cons().is_some_and(|(_, args)| !args.is_empty())).then_some(pattern)
}
