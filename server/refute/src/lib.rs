//! Counterexamples to properties, from the rules alone.

mod report;

pub use report::*;
