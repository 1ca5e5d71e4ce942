//! Recursion through `not`: a judgment that may hold only if it does not hold.
//!
//! A cycle of calls with a negation on it is harmless if the negation is about a smaller term and
//! no call on the cycle is about a larger one, as with priorities in process calculi.

use model::{Code, Fault, Formula, FormulaKind, Language, Mode, Origin, Symbol, Term, TermKind, code, graph};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sorts;

const RECURSIVE_NEGATION: Code = code!(Error, "recursive-negation");
const UNFOUNDED_NEGATION: Code = code!(Warning, "unfounded-negation");

struct Call {
    from: Symbol,
    to: Symbol,
    at: Origin,
    negated: bool,
    size: Size,
}

/// How the terms that a premise is about compare with those of the conclusion.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Smaller,
    Same,
    Unknown,
}

pub(super) fn check(sorts: &Sorts, language: &Language) -> Vec<Fault> {
    let mut premises = language.rules.iter().flat_map(|rule| &rule.premises);
    if !premises.any(|premise| premise.any(|part| matches!(part.kind, FormulaKind::Not(_)))) {
        return Vec::new();
    }
    let calls = calls(sorts, language);
    let mut callees: FxHashMap<Symbol, FxHashSet<Symbol>> = FxHashMap::default();
    for call in &calls {
        callees.entry(call.from).or_default().insert(call.to);
    }
    let called = |caller| callees.get(&caller).into_iter().flatten().copied();
    let reach: FxHashMap<_, _> =
        callees.keys().map(|from| (*from, graph::reached([*from], called))).collect();
    let reaches = |from: Symbol, to: Symbol| reach.get(&from).is_some_and(|reached| reached.contains(&to));
    let mut growing: FxHashMap<Symbol, Option<Origin>> = FxHashMap::default();
    let mut faults = Vec::new();
    for call in calls.iter().filter(|call| call.negated && reaches(call.to, call.from)) {
        let (from, to) = (call.from, call.to);
        let route = if from == to { String::new() } else { format!(", by way of `{to}`") };
        let message = format!("`{from}` depends on its own negation{route}");
        let help = "negate a judgment that does not lead back here, or negate it of a smaller term";
        if call.size == Size::Same && from == to {
            faults.push(Fault::new(RECURSIVE_NEGATION, call.at, message).help(help));
        } else if call.size != Size::Smaller {
            faults.push(Fault::new(UNFOUNDED_NEGATION, call.at, message).help(help));
        } else if let Some(at) = *growing.entry(from).or_insert_with(|| {
            let on_cycle = |other: &&Call| reaches(from, other.from) && reaches(other.to, from);
            calls.iter().filter(on_cycle).find(|other| other.size == Size::Unknown).map(|other| other.at)
        }) {
            let fault = Fault::new(UNFOUNDED_NEGATION, call.at, message).help(help);
            faults.push(fault.related(at, "this premise may lead back to a term as large as the first"));
        }
    }
    faults
}

fn calls(sorts: &Sorts, language: &Language) -> Vec<Call> {
    let mut calls = Vec::new();
    for rule in &language.rules {
        let Some((from, terms)) = rule.conclusion.as_judgment() else { continue };
        let outer = subjects(sorts, language, from, terms);
        for premise in &rule.premises {
            for_each_call(premise, false, &mut |formula, to, terms, negated| {
                let size = compare(&subjects(sorts, language, to, terms), &outer);
                calls.push(Call { from, to, at: rule.id.at(formula.node), negated, size });
            });
        }
    }
    calls
}

fn for_each_call(formula: &Formula, negated: bool, visit: &mut impl FnMut(&Formula, Symbol, &[Term], bool)) {
    if let Some(every) = formula.as_every() {
        for_each_call(every.domain, true, visit);
        return for_each_call(every.claim, negated, visit);
    }
    match &formula.kind {
        FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
            visit(formula, *name, terms, negated)
        }
        FormulaKind::Not(inner) => for_each_call(inner, true, visit),
        FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => for_each_call(inner, negated, visit),
        FormulaKind::And(parts) | FormulaKind::Or(parts) => {
            parts.iter().for_each(|part| for_each_call(part, negated, visit))
        }
        _ => {}
    }
}

/// The terms that a judgment is about: its inputs, but for environments.
fn subjects(sorts: &Sorts, language: &Language, name: Symbol, terms: &[Term]) -> Vec<Term> {
    let Some(judgment) = language.grammar.judgment(&name) else {
        // A classic judgment is about its first term, which in typing follows the environment.
        let first = terms.iter().skip(usize::from(name == model::role::TYPE_OF)).take(1);
        return first.map(Term::unplaced).collect();
    };
    let places = judgment.places.iter().zip(terms).filter(|(place, _)| {
        place.mode != Mode::Out && place.var.category.is_none_or(|sort| !sorts.is_environment(sort))
    });
    places.map(|(_, term)| term.unplaced()).collect()
}

fn compare(inner: &[Term], outer: &[Term]) -> Size {
    let sizes = inner.iter().map(|term| {
        if outer.contains(term) {
            return Size::Same;
        }
        let mut size = Size::Unknown;
        for whole in outer {
            whole.walk(&mut |parent| {
                // A context may be empty.
                let part =
                    if matches!(parent.kind, TermKind::Plug { .. }) { Size::Same } else { Size::Smaller };
                parent.for_each_child(&mut |child| {
                    if is_same_part(child, term) {
                        size = part;
                    }
                });
            });
        }
        size
    });
    sizes.fold(Size::Same, |all, size| if all == Size::Unknown || size == Size::Same { all } else { size })
}

fn is_same_part(left: &Term, right: &Term) -> bool {
    match (&left.kind, &right.kind) {
        (TermKind::Member { family: left, .. }, TermKind::Member { family: right, .. }) => left == right,
        _ => left == right,
    }
}
