//! The notation that a language declares: reading it, reading with it, and printing in it.

mod levels;
mod print;
mod sorts;
mod spelling;
mod template;

pub use print::Printer;
