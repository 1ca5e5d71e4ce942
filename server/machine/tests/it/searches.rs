//! What a search says when it is cut short.

use std::ops::ControlFlow;

use machine::{Doubt, Exploration, Limits, Searched, Wanted};
use model::{Budget, Stop};

use crate::support::{BUDGET, Definition};

/// Searches for the final states of a counter that may halt at any number, or of a choice between two.
fn halts(from: &str, most: usize, states: u64) -> Searched {
    halts_within(from, most, Limits { states, ..Limits::DEFAULT }, BUDGET)
}

fn halts_within(from: &str, most: usize, limits: Limits, work: u64) -> Searched {
    let definition = Definition::of(lower::load_text(
        "language Halting
Part P ::= count(z) | pick | halted(z) | risk | swell(w)
Text w ::= string
State S ::= bag P
Integer z ::= int
judgment S ⟶ S'    @step @out(S')

equation swell(w) = swell(w ++ w)

--- Burst
S ⊎ {risk} ⟶ S ⊎ {swell(\"ab\")}

--- Shun
S ⊎ {risk} ⟶ S ⊎ {pick}

--- Halt
S ⊎ {count(z)} ⟶ S ⊎ {halted(z)}

--- Count
S ⊎ {count(z)} ⟶ S ⊎ {count(z + 1)}

--- One
S ⊎ {pick} ⟶ S ⊎ {halted(1)}

--- Two
S ⊎ {pick} ⟶ S ⊎ {halted(2)}
",
    ));
    let exploration = Exploration { state: &[definition.term(from)], givens: &[], limits, progress: &|_| {} };
    let (question, budget) = ((Wanted::Final, most, false), &mut Budget::uncancellable(work));
    machine::search(&definition.program, exploration, question, budget, &mut |_| ControlFlow::Continue(()))
}

#[test]
fn a_search_that_leaves_a_solution_out_is_not_complete() {
    let found =
        [1, 2, 3].map(|most| halts("{pick}", most, 100)).map(|it| (it.solutions, it.complete, it.doubt));
    assert_eq!(found, [(1, false, None), (2, true, None), (2, true, None)]);
}

#[test]
fn each_final_state_within_the_limit_is_told() {
    for states in 1..8 {
        let searched = halts("{count(0)}", usize::MAX, states);
        assert_eq!((searched.solutions, searched.doubt), (states / 2, Some(Doubt::TooManyStates(states))));
    }
}

#[test]
fn a_limit_on_work_or_memory_drops_no_final_state() {
    for work in 300..340 {
        let searched = halts_within("{count(0)}", usize::MAX, Limits::DEFAULT, work);
        assert_eq!((searched.solutions, searched.doubt), (searched.states / 2, Some(Stop::Spent.into())));
    }
    let searched = halts_within("{count(0)}", usize::MAX, Limits { bytes: 4000, ..Limits::DEFAULT }, BUDGET);
    assert_eq!((searched.solutions, searched.doubt), (searched.states / 2, Some(Doubt::OutOfMemory)));
}

#[test]
fn a_step_that_cannot_be_taken_hides_no_other() {
    let searched = halts_within("{risk}", usize::MAX, Limits::DEFAULT, u64::MAX);
    assert_eq!((searched.solutions, searched.complete, searched.doubt), (2, false, Some(Doubt::OutOfMemory)));
}
