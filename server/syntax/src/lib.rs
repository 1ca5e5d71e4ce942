//! Lossless syntax trees for `.lan`, `.lsql`, `.fun` and `.ott` files.
//!
//! Any text gives a tree and a list of faults. A file is first cut into items, which are parsed
//! one by one, with ranges relative to the item. This crate knows nothing of a user's grammar,
//! of salsa or of files: a formula in declared notation is only a span here.

mod allow;
pub mod fun;
mod item;
pub mod lan;
pub mod lsql;
pub mod ott;
mod parser;
mod token;

pub use allow::{Allow, allows};
pub use item::{ItemIds, key};
pub use parser::{Mark, Parse, Parser, SYNTAX, TOO_DEEP, quote};
pub use rowan::{TextRange, TextSize};
pub use token::{
    Kind, Token, char_length, is_blank, lex, line_length, own_tokens, prefix_length, range, string_length,
};
