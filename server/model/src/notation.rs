//! How productions and judgments are written. Only reading and printing look at this.

use crate::{Symbol, Var};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Notation {
    pub elements: Vec<Element>,
    pub associativity: Option<Associativity>,
    pub precedence: Precedence,
    /// `@runtime` on one production: programs cannot write it.
    pub runtime: bool,
    /// `@line(z)`: the slot that holds a line of the program's file.
    pub line: Option<Symbol>,
    /// `@tex("…")`: how it is typeset. `#1` is its first slot or sequence.
    pub tex: Option<Symbol>,
    /// `@tex("token", "…")`: how a token or a root is typeset, wherever it stands.
    pub tex_of_tokens: Vec<(Symbol, Symbol)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Token(Symbol),
    /// The variable stands in the production's term, or is one of the judgment's places.
    Slot(Var),
    Sequence(Sequence),
    /// A blank, which only printing heeds.
    Space,
}

impl Notation {
    /// Its tokens in order, with those of its sequences.
    pub fn tokens(&self) -> Vec<Symbol> {
        fn add(elements: &[Element], tokens: &mut Vec<Symbol>) {
            for element in elements {
                match element {
                    Element::Token(token) => tokens.push(*token),
                    Element::Sequence(Sequence { row, separator }) => {
                        add(row, tokens);
                        add(separator, tokens);
                    }
                    Element::Slot(_) | Element::Space => {}
                }
            }
        }
        let mut tokens = Vec::new();
        add(&self.elements, &mut tokens);
        tokens
    }
}

/// `l1:T1, ..., ln:Tn`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sequence {
    /// One element, whose slots are families: `l:T`.
    pub row: Vec<Element>,
    /// At most one token, and blanks.
    pub separator: Vec<Element>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Associativity {
    Left,
    Right,
}

/// Where a production stands among the others. The symbols name constructors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Precedence {
    /// Looser than all that come before it.
    #[default]
    Listed,
    With(Symbol),
    /// Just tighter.
    Above(Symbol),
    /// Just looser.
    Below(Symbol),
}

/// How a substitution was written. Only printing heeds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// One of those that every language has, such as `e[v/x]` and `{x := v}e`.
    Common { in_front: bool, braces: bool, sign: Sign },
    /// The name of one of the grammar's [operations](crate::Grammar::operations).
    Declared(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Slash,
    Assign,
    MapsTo,
}

impl Default for Spelling {
    fn default() -> Spelling {
        Spelling::Common { in_front: false, braces: false, sign: Sign::Slash }
    }
}

impl Sign {
    pub fn token(self) -> &'static str {
        match self {
            Sign::Slash => "/",
            Sign::Assign => ":=",
            Sign::MapsTo => "↦",
        }
    }
}

/// The lexical choices of a language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lexicon {
    /// Whether terms are written in declared notation, and not in prefix form.
    pub declared: bool,
    /// The comments of programs. With none, `//` starts one.
    pub comments: Vec<Comment>,
    /// The regular expression of `name`, or of one category of names.
    pub tokens: Vec<(Symbol, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Comment {
    pub open: String,
    /// `None` for a comment that ends with its line.
    pub close: Option<String>,
    pub nested: bool,
}
