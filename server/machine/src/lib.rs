//! The one machine, which runs the rules and functions of any language.

mod report;

pub use report::*;
