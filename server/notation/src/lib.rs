//! The notation that a language declares: reading it, reading with it, and printing in it.
//!
//! [`declare`] turns declarations into a grammar. A [`Parser`] built from that grammar reads
//! formulas and programs, and a [`Printer`] writes them back.

mod declare;
mod levels;
pub mod mixfix;
mod print;
mod qualify;
mod read;
mod roots;
pub mod side;
mod sorts;
mod spelling;
mod template;
pub mod tex;

use model::{Code, code};

pub use declare::{Annotation, Declaration, Entry, Form, declare};
pub use print::Printer;
pub use qualify::qualify;
pub use read::{Context, Definition, Expected, Mode, Parser, Read, Signature, Span, Stamps, scannerless};
pub use roots::Roots;
pub use spelling::{SPELLINGS, is_plain_word, unquote, word_len};
pub use template::{Filling, Row};

pub const NO_PARSE: Code = code!(Error, "no-parse");
pub const AMBIGUOUS: Code = code!(Error, "ambiguous");
pub const BAD_DECLARATION: Code = code!(Error, "bad-declaration");
pub const TOO_DEEP: Code = code!(Error, "too-deep");
