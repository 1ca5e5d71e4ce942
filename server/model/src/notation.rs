//! How productions and judgments are written. Only reading and printing look at this.

use crate::{Symbol, Var};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Notation {
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Token(Symbol),
    Slot(Var),
}

/// The lexical choices of a language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lexicon {
    /// Whether terms are written in declared notation, and not in prefix form.
    pub declared: bool,
}
