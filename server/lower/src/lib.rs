//! From syntax trees to the model.
//!
//! A `.lan` file is lowered in steps that can each be memoised: [`outline`] cuts it into items,
//! [`declare`] reads its declarations into a [`Scope`], [`lower_item`] reads each other item in
//! that scope, and [`assemble`] joins the results with what the file inherits. [`load`] does all
//! of that at once. This crate knows nothing of salsa, and reads no file itself.

mod assemble;
mod classic;
mod complete;
mod declare;
pub mod fun;
mod import;
mod item;
mod load;
pub mod meaning;
mod naturals;
pub mod ott;
mod paper;
pub mod shipped;

pub use assemble::assemble;
use assemble::{DUPLICATE_NAME, NOT_INHERITED};
pub use classic::Functions;
pub use complete::{complete, complete_formula, completion_faults};
pub use declare::{Declared, declare};
pub use import::{BAD_IMPORT, Import, Target, Unavailable, Use, uses};
pub use item::{Entry, Item, Lowered, Outline, Source, lower_item, outline};
pub use load::{Loaded, LoadedFile, load, load_text, normalize};
pub use notation::Stamps;
pub use paper::{
    Input, Question, Read, Scope, extension, read_formula, read_ltl, read_of_sort, read_program,
    read_question, read_state_pattern, read_term,
};
pub use syntax::lan::{ItemKind, Style};

use item::Sink;
