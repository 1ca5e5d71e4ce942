//! Definitions that run: derivations, programs and example tests, drawn in the user's notation.

mod abbreviations;
mod changes;
mod drawing;
mod examples;
mod exploring;
mod figures;
mod finding;
mod hunter;
mod layout;
mod outcome;
mod painter;
mod programs;
mod properties;
mod runner;
mod suite;

pub use drawing::FIRST_STATES;
pub(crate) use examples::Examples;
pub use exploring::{Bounds, Checked, Found, Goal, Searched, Visit};
pub use figures::{Cited, Edge, Figure, Frame, Graph, Mark, Node, Standing};
pub use finding::{Blame, Finding};
pub use hunter::{Hunt, Hunter, Mutation, Remark};
pub use layout::Page;
pub use outcome::Outcome;
pub(crate) use programs::Programs;
pub use properties::UNUSED_RULE;
pub(crate) use properties::{Memory, Properties};
pub use runner::{Evaluation, Limit, Reading, Runner, Watch};
pub use suite::Case;
