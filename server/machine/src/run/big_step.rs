//! Running a program by a judgment such as `⟨c, μ⟩ ⇓ μ'`, whose outputs hold no next program.

use model::{Budget, FormulaKind, Given, Mode, role};

use crate::{
    Doubt, End, Program, Run, Verdict,
    clause::{Action, Clause, numbered_variables},
    derive::derive,
    engine::Machine,
    readback::Reader,
    run::step_formula,
};

/// One derivation is the whole run, and its outputs are what the program prints.
pub(super) fn evaluate(
    run: &mut Run,
    program: &Program,
    givens: &[Given],
    budget: &mut Budget,
) -> Result<End, Doubt> {
    let step = role::STEP.into();
    let places = program.places(step);
    let args = numbered_variables("place", places.len());
    let with = |mode| args.iter().zip(places).filter(move |(_, place)| place.mode == mode);
    let [inputs, outputs] = [Mode::In, Mode::Out].map(|mode| with(mode).map(|it| it.0.clone()).collect());
    let premise = Action::Premise(FormulaKind::Judgment(step, args.clone()).into());

    let mut machine = Machine::with_givens(program, givens, budget)?;
    let proc = machine.single(Clause::new(inputs, vec![premise], outputs));
    let state = machine.load(&run.state, budget)?;
    run.output = Some(Vec::new());
    if machine.solve(proc, &state, budget)? {
        (run.steps, run.output) = (1, Some(Reader::new(&machine).terms(&machine.results)));
        return Ok(End::Normal);
    } else if program.language.incomplete {
        return Err(Doubt::Incomplete);
    }
    Ok(End::Stuck(match derive(program, &step_formula(program, step, &run.state, &[]), givens, budget) {
        Verdict::Refuted(why) => Some(Box::new(why)),
        _ => None,
    }))
}
