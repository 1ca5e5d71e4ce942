//! Questions about all the runs of a program: which states it reaches, and which formulas it satisfies.

mod automaton;
pub(crate) mod claims;
mod crew;
mod graph;
mod join;
mod ltl;
mod porter;
pub(crate) mod probe;
pub(crate) mod reach;
mod rows;
mod search;
mod space;
mod terms;
mod worker;

pub use graph::{StateGraph, first_state, redex, state_graph};
pub use ltl::{Checked, Counterexample, Future, check_ltl};
pub use search::{Searched, Solution, Wanted, search};

use model::{Given, Term};

/// How many steps of a trace are told.
const STEPS_TOLD: usize = 10_000;

/// What ends a search that has no end of its own, beside its budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub states: u64,
    /// For the states, their terms and the cached steps.
    pub bytes: usize,
    /// The answers are the same for any number.
    pub threads: usize,
}

impl Limits {
    pub const DEFAULT: Limits = Limits { states: 10_000_000, bytes: 1 << 30, threads: 1 };
}

/// Where the runs start, and how far to follow them.
#[derive(Clone, Copy)]
pub struct Exploration<'a> {
    /// One term for each input of `step`.
    pub state: &'a [Term],
    pub givens: &'a [Given],
    pub limits: Limits,
    /// It is told the number of states, now and then.
    pub progress: &'a dyn Fn(u64),
}
