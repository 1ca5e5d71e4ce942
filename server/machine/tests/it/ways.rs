//! Running on ground terms and searching with unknowns give the same steps.

use machine::{End, Verdict};
use model::{Budget, FormulaKind, Term, TermKind, Var};

use crate::{
    substitution::{Nameless, lambda_term},
    support::{BUDGET, Definition},
};

fn derived_step(definition: &Definition, term: &Term) -> Option<Term> {
    let next = TermKind::Var(Var::named("?e".into())).into();
    let question = FormulaKind::Judgment("step".into(), vec![term.clone(), next]).into();
    match machine::derive(&definition.program, &question, &[], &mut Budget::uncancellable(BUDGET)) {
        Verdict::Proved(mut proof) => Some(proof.unknowns.remove(0).1),
        Verdict::Refuted(_) => None,
        Verdict::Undecided(doubt) => panic!("{doubt}"),
    }
}

/// Functions applied to functions, whose bodies may have free names.
fn redexes(random: &mut fastrand::Rng, depth: usize) -> Term {
    if depth > 0 {
        let operands = vec![redexes(random, depth - 1), redexes(random, depth - 1)];
        return TermKind::Cons("app".into(), operands).into();
    }
    let is_function = |term: &Term| term.as_cons().is_some_and(|(name, _)| name == "lam");
    std::iter::repeat_with(|| lambda_term(random, 2, 4)).find(is_function).unwrap()
}

#[test]
fn a_run_takes_the_steps_that_derivations_give() {
    const STEPS: u64 = 6;
    let definition = Definition::open("test-data/machine/lambda.lan");
    let mut total = 0;
    for seed in 0..300 {
        let start = redexes(&mut fastrand::Rng::with_seed(seed), 2);
        let (mut term, mut steps) = (start.clone(), 0);
        while let Some(next) = derived_step(&definition, &term).filter(|_| steps < STEPS) {
            (term, steps) = (next, steps + 1);
        }
        let run = definition.run(&start, STEPS);
        assert_eq!((run.steps, Nameless::of(&run.state[0])), (steps, Nameless::of(&term)), "seed {seed}");
        assert_eq!(run.end == End::OutOfSteps, derived_step(&definition, &term).is_some(), "seed {seed}");
        total += steps;
    }
    assert!(total > 450, "the terms took only {total} steps");
}
