//! The patterns that the rules under test match. A case that starts as one of them is sure to reach
//! its rule, where a case made from nothing seldom has the right parts in the right places.

use std::sync::Arc;

use model::{
    FormulaKind, Grammar, Language, Mode, Production, Relation, Rule, Symbol, Term, TermKind, Var, role,
};
use rustc_hash::FxHashSet;

use crate::{
    coverage,
    plan::Plan,
    soundness::{base, passes_on, variable},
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
        let Some((at, mut exact)) = (0..plan.variables.len()).find(is_chosen).zip(outside_contexts(pattern))
        else {
            return;
        };
        open_ranges(&mut exact, grammar);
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
                add(place.var.category, &spelt_out(arg, rule), computes);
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
    add_unreduced(grammar, plan, &mut found);
    found
}

/// The pattern with the shapes that the rule's premises give its metavariables, as `h = handler {…}` does.
fn spelt_out(pattern: &Term, rule: &Rule) -> Term {
    let shape = |name: Symbol| {
        rule.premises.iter().find_map(|premise| {
            let FormulaKind::Relation(Relation::Equal, left, right) = &premise.kind else { return None };
            let is_shape = left.as_var()?.name == name && right.as_cons().is_some() && right.is_plain();
            is_shape.then(|| Term::clone(right))
        })
    };
    let mut pattern = pattern.clone();
    pattern.substitute(&shape);
    pattern
}

/// Adds the forms that are no values and that no rule matches: they may be stuck for want of a rule.
fn add_unreduced(grammar: &Grammar, plan: &Plan, found: &mut Vec<Redex>) {
    let terms = base(grammar, Some(role::VALUE.into()));
    let is_term = |redex: &&Redex| base(grammar, plan.categories[redex.variable]) == terms;
    let Some((variable, terms)) = found.iter().find(is_term).map(|it| it.variable).zip(terms) else { return };
    let head = |term: &Term| term.as_cons().map(|(head, _)| head);
    for production in grammar.productions(&terms) {
        let is_alike = |other: &Term| head(other) == head(&production.term);
        if production.term.as_cons().is_some_and(|(_, args)| !args.is_empty())
            && production.notation.as_ref().is_none_or(|notation| !notation.runtime)
            && !grammar.productions(role::VALUE).any(|value| is_alike(&value.term))
            && !found.iter().any(|redex| is_alike(&redex.pattern))
        {
            let mut pattern = production.term.unplaced();
            loosen(&mut pattern);
            found.push(Redex { variable, pattern, computes: false });
        }
    }
}

/// Leaves it to the premises how long a value such as `new C(v1, ..., vn)` is: few lengths suit them.
fn open_ranges(pattern: &mut Term, grammar: &Grammar) {
    let TermKind::Cons(_, args) = &mut pattern.kind else { return };
    for (at, arg) in args.iter_mut().enumerate() {
        let is_alike = |value: &Production| {
            value.term.as_cons().is_some_and(|it| Some(it.0) == arg.as_cons().map(|it| it.0))
        };
        if arg.any(|part| matches!(part.kind, TermKind::Member { .. }))
            && grammar.productions(role::VALUE).any(is_alike)
        {
            arg.kind =
                TermKind::Var(Var { category: Some(role::VALUE.into()), ..variable(&format!("value {at}")) });
        }
    }
}

/// Lets any term stand where the rule wants a value or a location: it may evaluate to one.
fn loosen(pattern: &mut Term) {
    match &mut pattern.kind {
        TermKind::Var(_) | TermKind::Seq(_) => pattern.kind = TermKind::Wildcard,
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
    let mut pattern = pattern.unplaced();
    pattern.walk_mut(&mut |part| {
        while let TermKind::Plug { term, .. } = &part.kind {
            *part = Term::clone(term);
        }
    });
    (pattern.is_plain() && pattern.as_cons().is_some_and(|(_, args)| !args.is_empty())).then_some(pattern)
}
