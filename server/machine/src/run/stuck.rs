//! Why a term that is no value has no step.

use model::{Budget, Formula, FormulaKind, Given, Symbol, Term};

use crate::{Program, Verdict, WhyNot, derive::derive, run::step_formula};

/// How many rules that only ask a value to step are set aside.
const MAX_SET_ASIDE: usize = 8;

/// That a value has no step is never the reason: the rule that asked for one is set aside, and the
/// term around the value is examined again.
pub fn why_stuck(
    program: &Program,
    judgment: Symbol,
    state: &[Term],
    givens: &[Given],
    budget: &mut Budget,
) -> Option<WhyNot> {
    let refute = |program: &Program, state: &[Term], budget: &mut Budget| match derive(
        program,
        &step_formula(program, judgment, state, &[]),
        givens,
        budget,
    ) {
        Verdict::Refuted(why) => Some(why),
        _ => None,
    };
    let state_of = |goal: &Formula| -> Option<Vec<Term>> {
        let (_, args) = goal.as_judgment().filter(|(name, _)| *name == judgment)?;
        Some(program.transition(judgment).into_iter().map(|(input, _)| args[input].clone()).collect())
    };
    let mut why = refute(program, state, budget)?;
    let mut language = None;
    for _ in 0..MAX_SET_ASIDE {
        let Some((last, mut inner)) = why.attempts.last().zip(state_of(&why.goal)) else { break };
        let subject = Box::new(inner.swap_remove(program.subject(judgment)));
        let is_value = FormulaKind::Is(subject, model::role::VALUE.into()).into();
        if !matches!(derive(program, &is_value, givens, budget), Verdict::Proved(_)) {
            break;
        }
        let language = language.get_or_insert_with(|| model::Language::clone(&program.language));
        language.rules.retain(|rule| rule.id != last.rule.id || rule.name != last.rule.name);
        let again =
            state_of(&last.goal).and_then(|state| refute(&Program::compile(language), &state, budget));
        let Some(again) = again else { break };
        why.attempts.pop();
        why.attempts.extend(again.attempts);
        (why.goal, why.reason) = (again.goal, again.reason);
    }
    Some(why)
}
