//! Definitions that run: derivations, programs and example tests, drawn in the user's notation.

mod abbreviations;
mod examples;
mod finding;
mod layout;
mod painter;
mod runner;

pub(crate) use examples::Examples;
pub use finding::{Blame, Finding};
pub use layout::Page;
pub use runner::{Case, Evaluation, Limit, Reading, Runner};
