//! The tests that speak of all the runs of a program.

use std::ops::ControlFlow;

use model::{Behaviour, Budget, Given, Input, Term, TermKind, role};

use super::{Exploration, Limits, Wanted, check_ltl, reach::proof_by, search};
use crate::{Doubt, Failure, Misbehaviour, Program, TestFailure, TestResult, run::start_from};

pub fn behaves(
    program: &Program,
    (input, claimed, givens): (&Input, &Behaviour, &[Given]),
    limits: Limits,
    progress: &dyn Fn(u64),
    budget: &mut Budget,
) -> Result<TestResult, Doubt> {
    let (state, mut own) = start_from(program, input, budget).map_err(|failure| match failure {
        Failure::Undecided(doubt) => doubt,
        _ => Doubt::Unrunnable("`start` makes no state of the program".into()),
    })?;
    own.extend_from_slice(givens);
    let exploration = Exploration { state: &state, givens: &own, limits, progress };
    let (states, outcome) = match claimed {
        Behaviour::Satisfies(formula) => {
            let checked = check_ltl(program, exploration, formula, budget);
            (checked.states, checked.verdict?.map(Misbehaviour::Falsifies).map_or(Ok(None), Err))
        }
        Behaviour::Reaches(pattern) => {
            let mut path = None;
            let searched =
                search(program, exploration, (Wanted::Pattern(pattern), 1, true), budget, &mut |found| {
                    path = Some(found.path);
                    ControlFlow::Break(())
                });
            searched.doubt.map_or(Ok(()), Err)?;
            (searched.states, path.map(Some).ok_or(Misbehaviour::Unreached))
        }
        Behaviour::Outputs(outputs) => {
            let (states, fault) = has_outputs(program, exploration, outputs, budget)?;
            (states, fault.map_or(Ok(None), Err))
        }
    };
    Ok(match outcome {
        Ok(path) => {
            TestResult::Passed(Vec::from_iter(path.map(|path| proof_by(program, role::STEP.into(), path))))
        }
        Err(how) => TestResult::Failed(TestFailure::Misbehaves { states, how: Box::new(how) }),
    })
}

fn has_outputs(
    program: &Program,
    exploration: Exploration,
    listed: &[Vec<Term>],
    budget: &mut Budget,
) -> Result<(u64, Option<Misbehaviour>), Doubt> {
    let (mut seen, mut other) = (vec![false; listed.len()], None);
    // One solution more than are listed must be one that is not.
    let question = (Wanted::Final, listed.len() + 1, true);
    let searched = search(program, exploration, question, budget, &mut |found| {
        let output = found.output.unwrap_or(found.state);
        let is_listed = |items: &Vec<Term>| items.iter().map(plain).eq(output.iter().map(plain));
        if !listed.iter().any(is_listed) {
            other = Some(Misbehaviour::AlsoOutputs(output, found.path));
            return ControlFlow::Break(());
        }
        seen.iter_mut().zip(listed).for_each(|(seen, items)| *seen |= is_listed(items));
        ControlFlow::Continue(())
    });
    if other.is_none() && !searched.complete {
        let alike = || Doubt::Unrunnable("several different outputs are printed alike".into());
        return Err(searched.doubt.unwrap_or_else(alike));
    }
    let missing = || Some(Misbehaviour::NeverOutputs(listed[seen.iter().position(|seen| !seen)?].clone()));
    Ok((searched.states, other.or_else(missing)))
}

/// A test does not say which category an item is of, so a lone literal is the same in any.
fn plain(item: &Term) -> Term {
    match item.as_cons() {
        Some((_, [literal]))
            if matches!(literal.kind, TermKind::Int(_) | TermKind::Str(_) | TermKind::Bool(_)) =>
        {
            literal.unplaced()
        }
        _ => item.unplaced(),
    }
}
