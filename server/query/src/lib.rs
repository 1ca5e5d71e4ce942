//! Lang-SQL: a language as tables, and queries and tests over them.
//!
//! [`read`] checks a script's names and columns and plans it, with no language at hand.
//! [`Tables::run`] then answers it for one language. Every cell and row keeps its origin, which is
//! how a failed test marks productions and rules. This crate knows nothing of salsa, files or clocks.

mod answer;
mod print;
mod read;
mod run;
mod script;
mod tables;

pub use answer::{Answer, Cell, Evidence, Failure, Outcome, Row, Table, Unanswered};
pub use print::{Spelling, aligned, csv, tbl};
pub use read::{Document, read, resolve};
pub use run::{BUDGET, Run, TOO_LARGE};
pub use script::{Script, Statement, StatementKind, Subject};
pub use tables::Tables;

/// A line of help for a keyword, function, macro or base table.
pub fn describe(word: &str) -> Option<&'static str> {
    syntax::lsql::word(word).map(|word| word.help)
}

/// The columns of a base table, or else those of a category.
pub fn table_columns(table: &str) -> &'static [&'static str] {
    script::Base::named(table).map_or(&["term"], script::Base::columns)
}
