//! Why a formula has no derivation.
//!
//! The failed search is run again as far as the premise that it got furthest with. The log then holds
//! the attempts that led there, and the goal is examined on its own.

use model::{Budget, Formula, FormulaKind, Given, Mode, Relation, Symbol, Term, TermKind, Var};

use crate::{
    Attempt, Failure, Program, Reason, WhyNot,
    clause::{Site, Way},
    derive::{evaluate_all, prove},
    engine::Outcome,
    heap::Ref,
    log::Log,
    search::{Inquiry, search},
    variables::{Occurrences, conjuncts},
};

/// How many attempts are shown at each end of a long chain.
const SHOWN_AT_EACH_END: usize = 20;
/// How many goals, from the innermost, are tried on their own.
const MAX_RECHECKED: usize = 12;

pub fn why_not(mut inquiry: Inquiry, question: &Formula, givens: &[Given], budget: &mut Budget) -> WhyNot {
    let program = inquiry.machine.program;
    let furthest = inquiry.machine.furthest.best;
    // The furthest goal may hold on its own. Then what failed was a constraint on its unknowns, which
    // giving them values shows, or else something that waited for its result.
    for (settled, depths) in [(false, 0..1), (true, 0..1), (false, 1..MAX_RECHECKED)] {
        inquiry.restart();
        let machine = &mut inquiry.machine;
        machine.furthest.pause_at = furthest;
        if furthest.is_none() || machine.resume(budget, u64::MAX) != Outcome::Paused {
            break;
        }
        machine.roots = vec![machine.log()];
        if settled && !machine.settle_now(budget) {
            continue;
        }
        let log = Log::new(machine);
        let chain = std::iter::successors(Some(machine.roots[0]), |&entry| {
            Some(log.parent(entry)).filter(|&up| up != Log::ROOT)
        });
        let premises: Vec<Ref> =
            chain.filter(|&entry| matches!(log.site(entry), Site::Premise { .. })).collect();
        for depth in depths.take_while(|&depth| depth < premises.len()) {
            let mut log = Log::new(machine);
            let mut goal = log.formula(premises[depth]);
            if depth + 1 == premises.len() && conjuncts(question).len() == 1 {
                goal = question.clone();
            }
            if let Ok((false, _)) = search(program, &goal, givens, Way::Passing, budget) {
                let reason = diagnose(program, &mut goal, depth == 0, givens, budget);
                let (attempts, omitted) = attempts(&mut log, &premises[depth..]);
                return WhyNot { attempts, omitted, goal, reason };
            }
        }
    }
    let mut goal = question.clone();
    let reason = diagnose(program, &mut goal, false, givens, budget);
    WhyNot::plainly(goal, reason)
}

/// The attempts that made these premises, which come innermost first.
fn attempts(log: &mut Log, premises: &[Ref]) -> (Vec<Attempt>, usize) {
    let omitted = premises.len().saturating_sub(2 * SHOWN_AT_EACH_END);
    let shown = |at: &usize| *at < SHOWN_AT_EACH_END || *at >= SHOWN_AT_EACH_END + omitted;
    let mut attempts = Vec::new();
    for premise in (0..premises.len()).rev().filter(shown).map(|at| premises[at]) {
        let parent = log.parent(premise);
        if parent == Log::ROOT {
            continue;
        }
        let (Site::Rule(Some(rule), _), Site::Premise { origin: Some(origin), .. }) =
            (log.site(parent), log.site(premise))
        else {
            continue;
        };
        let earlier: Vec<Ref> = log
            .under(parent)
            .into_iter()
            .filter(|&other| other != premise && log.held(other).is_some())
            .collect();
        let held = earlier.into_iter().map(|other| log.formula(other)).collect();
        attempts.push(Attempt { goal: log.formula(parent), rule: *rule, held, premise: *origin });
    }
    (attempts, omitted)
}

/// `innermost` says that no rule got as far as a premise on this goal. A judgment's terms are evaluated.
fn diagnose(
    program: &Program,
    goal: &mut Formula,
    innermost: bool,
    givens: &[Given],
    budget: &mut Budget,
) -> Reason {
    if let FormulaKind::Not(denied) = &goal.kind {
        return prove(program, denied, givens, budget)
            .ok()
            .flatten()
            .map_or(Reason::False, |proof| Reason::Holds(Box::new(proof)));
    }
    let mut terms = Vec::new();
    goal.for_each_term(&mut |term| terms.push(term.clone()));
    let mut values = Vec::new();
    for term in &terms {
        match (!term.is_plain())
            .then(|| evaluate_all(program, Vec::new(), std::slice::from_ref(term), givens, budget))
        {
            Some(Err(Failure::Undefined(part))) => return Reason::Undefined(part),
            Some(Ok(mut value)) => values.push(value.pop()),
            _ => values.push(None),
        }
    }
    if let FormulaKind::Judgment(_, args) = &mut goal.kind {
        let closed = |(arg, _): &(&mut Term, _)| Occurrences::of_terms([&**arg]).all.is_empty();
        for (arg, value) in args.iter_mut().zip(&values).filter(closed) {
            *arg = value.clone().unwrap_or_else(|| arg.clone());
        }
    }
    match (&goal.kind, &values[..]) {
        (FormulaKind::Judgment(name, args), _) => mismatch(program, *name, args, givens, budget)
            .unwrap_or(if innermost { Reason::NoRule } else { Reason::False }),
        (FormulaKind::Relation(Relation::Equal, expected, _), [None, Some(found)])
        | (FormulaKind::Relation(Relation::Equal, _, expected), [Some(found), None]) => {
            Reason::Mismatch { expected: (**expected).clone(), found: found.clone() }
        }
        (FormulaKind::Relation(Relation::Equal, ..), [Some(found), Some(expected)]) => {
            Reason::Mismatch { expected: expected.clone(), found: found.clone() }
        }
        _ => Reason::False,
    }
}

/// Frees one output at a time, and then all of them, to see what it would have been.
fn mismatch(
    program: &Program,
    name: Symbol,
    args: &[Term],
    givens: &[Given],
    budget: &mut Budget,
) -> Option<Reason> {
    let places = program.places(name);
    let outputs: Vec<usize> =
        (0..places.len().min(args.len())).filter(|&at| places[at].mode == Mode::Out).collect();
    let singly = outputs.iter().map(|&at| vec![at]);
    for freed in singly.chain((outputs.len() > 1).then(|| outputs.clone())) {
        let mut open = args.to_vec();
        for &at in &freed {
            open[at] = TermKind::Var(Var::named(Symbol::new(&format!("?found {at}")))).into();
        }
        let wanted = open[freed[0]].as_var()?.name;
        if let Ok(Some(proof)) = prove(program, &FormulaKind::Judgment(name, open).into(), givens, budget) {
            let (_, found) = proof.unknowns.into_iter().find(|(name, _)| *name == wanted)?;
            return Some(Reason::Mismatch { expected: args[freed[0]].clone(), found });
        }
    }
    None
}
