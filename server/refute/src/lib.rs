//! Counterexamples to properties, from the rules alone.
//!
//! A property becomes a plan (`plan`, `soundness`): premises that generate cases, and a claim to judge
//! each ground case by (`tester`, `running`). The `cascade` draws cases until one fails. That one is
//! then made small (`shrink`), told in full (`explain`) and laid at some rule's door (`blame`).

mod blame;
mod cascade;
mod corpus;
mod coverage;
mod explain;
mod families;
mod lack;
mod mutants;
mod mutate;
mod plan;
mod redexes;
mod report;
mod roles;
mod rounds;
mod running;
mod sample;
mod sampler;
mod seen;
mod shrink;
mod soundness;
mod subject;
mod tables;
mod tester;

pub use explain::explain;
pub use lack::Lack;
pub use mutants::{Mutant, Slip, mutants};
pub use report::*;
pub use roles::is_typed;
pub use rounds::{search, search_deep, search_in_turn};
pub use sample::sample;
pub use subject::{Property, Subject};

/// The budget of a search that follows an edit.
pub const QUICK_WORK: u64 = 400_000;

/// The budget for shrinking and explaining one counterexample.
pub const EXPLAIN_WORK: u64 = 3_000_000;
