//! The one model of a language: its grammar, rules, functions and tests.
//!
//! Every kind of source file lowers to a [`Language`], and every analysis reads one. The model
//! holds no text offsets: a part of it is named by an [`Origin`], and a [`SourceMap`] kept beside
//! the model turns that into a range. This crate knows nothing of parsing, salsa or files.

mod budget;
mod fault;
mod formula;
mod functional;
mod grammar;
pub mod graph;
mod language;
pub mod matrix;
mod notation;
mod origin;
mod step;
mod symbol;
mod temporal;
mod term;
pub mod text;
pub mod wording;

pub use budget::{Budget, Cancelled, NEVER, Stop};
pub use fault::{Code, Fault, Severity, closest};
pub use formula::{Every, Formula, FormulaKind, Relation};
pub use functional::*;
pub use grammar::{Builtin, Category, Grammar, Judgment, LineHolder, Mode, Place, Production};
pub use language::*;
pub use notation::*;
pub use num_bigint::BigInt;
pub use origin::{FileId, ItemId, NodeId, Origin, SourceMap};
pub use step::Transition;
pub use symbol::Symbol;
pub use temporal::{Behaviour, Connective, Input, Ltl, Modality, Proposition};
pub use term::{Bounds, Item, Prim, Term, TermKind, Var};

/// How deep a term may nest. Readers refuse more, so that passes over the model may recurse.
pub const MAX_DEPTH: usize = 10_000;

/// The stack on which a recursion [`MAX_DEPTH`] deep fits. Run analyses on threads of this size.
pub const STACK_BYTES: usize = 512 << 20;

/// Does the work on a thread with a stack of [`STACK_BYTES`], and waits for it.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.expect("a thread starts").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The names that give a category or a judgment its role.
pub mod role {
    pub const EXPRESSION: &str = "Expression";
    pub const TYPE: &str = "Type";
    pub const VALUE: &str = "Value";
    pub const ERROR: &str = "Error";
    pub const CONTEXTS: [&str; 2] = ["Context", "EvalCtx"];
    pub const TYPE_OF: &str = "typeOf";
    pub const STEP: &str = "step";
    pub const SUBTYPE: &str = "subtype";
}
