//! The first state of a program.

use model::{Budget, Given, Term, TermKind, role};

use super::only_rewrites;
use crate::{Doubt, Failure, Program, clause::Action, derive::evaluate_all, heap::Head};

pub fn start_from(
    program: &Program,
    input: &model::Input,
    budget: &mut Budget,
) -> Result<(Vec<Term>, Vec<Given>), Failure> {
    match input {
        model::Input::Program(term) => start(program, term, budget),
        model::Input::State(state) => Ok((state.clone(), Vec::new())),
    }
}

/// The first state of a program, and the values that it gives.
pub fn start(
    program: &Program,
    term: &Term,
    budget: &mut Budget,
) -> Result<(Vec<Term>, Vec<Given>), Failure> {
    if let Some(start) = &program.language.start {
        let matched = || vec![Action::Match(term.clone(), start.program.clone())];
        let values: Vec<Term> = start.given.iter().map(|given| given.value.clone()).collect();
        let values = evaluate_all(program, matched(), &values, &[], budget)?;
        let givens: Vec<Given> =
            start.given.iter().zip(values).map(|(given, value)| Given { value, ..*given }).collect();
        let state = evaluate_all(program, matched(), &start.state, &givens, budget)?;
        let is_cut = state.iter().any(|term| term.any(|part| part.kind == TermKind::Missing));
        return Ok((if is_cut { unevaluated(program, start, term, budget)? } else { state }, givens));
    }
    let step = role::STEP.into();
    if only_rewrites(program) {
        return Ok((vec![term.clone()], Vec::new()));
    }
    let big = program.language.big_step_place();
    let is_program = |at, input| big.map_or_else(|| at == program.subject(step), |place| place == input);
    let empty = |(at, (input, _)): (usize, (usize, Option<usize>))| {
        let sort = program.signature.sort(program.places(step)[input].sort);
        let nullary = sort.forms.iter().find(|form| form.slots.is_empty() || form.head.is_collection());
        Ok(match nullary.map(|form| (form.head, program.signature.functor(form.head))) {
            _ if is_program(at, input) => return Ok(term.clone()),
            Some((Head::MAP, _)) => TermKind::Map(Vec::new()),
            Some((Head::SET, _)) => TermKind::Set(Vec::new()),
            Some((Head::BAG, _)) => TermKind::Bag(Vec::new()),
            Some((Head::NIL, _)) => TermKind::Seq(Vec::new()),
            Some((_, Some(functor))) => TermKind::Cons(functor.name, Vec::new()),
            _ if sort.name.is_none() => TermKind::Map(Vec::new()),
            _ => {
                return Err(Failure::Undecided(Doubt::Unrunnable(
                    "the first state is not known: add a `start` item".into(),
                )));
            }
        }
        .into())
    };
    Ok((program.transition(step).into_iter().enumerate().map(empty).collect::<Result<_, _>>()?, Vec::new()))
}

/// The first state as `start` writes it, for one whose equations make it too large to read back.
fn unevaluated(
    program: &Program,
    start: &model::Start,
    term: &Term,
    budget: &mut Budget,
) -> Result<Vec<Term>, Failure> {
    let mut parts = Vec::new();
    start.program.walk(&mut |part| parts.extend(part.as_var().map(|_| part.clone())));
    let matched = vec![Action::Match(term.clone(), start.program.clone())];
    let values = evaluate_all(program, matched, &parts, &[], budget)?;
    let value = |name| {
        let at = parts.iter().position(|part| part.as_var().is_some_and(|var| var.name == name))?;
        Some(values[at].clone())
    };
    let mut state = start.state.clone();
    state.iter_mut().for_each(|term| term.substitute(&value));
    Ok(state)
}
