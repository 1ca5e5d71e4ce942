//! The one machine, which runs the rules and functions of any language.
//!
//! A [`Program`] arranges a language. Each question gets a machine of its own, which turns the rules
//! that it reaches into clauses (`procs`, `declarative`), compiles those (`emit`) and runs them
//! (`engine`). The other modules are strategies over that machine, and the reading of its answers.

mod clause;
mod code;
mod collect;
mod declarative;
mod derive;
mod emit;
mod engine;
mod explain;
mod explore;
mod heap;
pub mod lazy;
mod log;
mod procs;
mod program;
mod readback;
mod report;
mod run;
mod search;
mod signature;
mod testing;
mod variables;

pub use derive::{derive, evaluate};
pub use engine::lab;
pub use explore::{
    Checked, Counterexample, Exploration, Future, Limits, Searched, Solution, Wanted, check_ltl, search,
};
pub use explore::{StateGraph, first_state, redex, state_graph};
pub use program::Program;
pub use report::*;
pub use run::{run, run_printing, start, start_from};
pub use search::unknowns;
pub use testing::{Reach, reach, test, test_within};
