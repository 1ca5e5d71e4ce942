//! Every place where a file mentions something, and all that follows from knowing those.
//!
//! A file's [`Mention`]s say only what is named. Two mentions in different files are of one thing
//! if the name has the same home: the first file along the `use`s that has it.

mod functions;
mod lan;
mod ott;
mod outline;
mod paint;
pub(crate) mod queries;
mod references;
mod rename;
mod roots;
mod trial;

use std::path::Path;

use db::{Db, File, Kind};
use model::Symbol;
use text_size::{TextRange, TextSize};

pub(crate) use lan::mentions_of_item;
pub use outline::Heading;
pub(crate) use references::Navigation;

use crate::Analysis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    /// Also a type of a `.fun` file.
    Category,
    Constructor,
    Judgment,
    /// Also a property or a test, since `remove` names them all alike.
    Rule,
    Function,
    /// A `def` of a `.lan` file.
    Abbreviation,
    /// A metavariable, or a local variable of a `.fun` file.
    Variable,
    Table,
    Column,
    /// Of the records of a `.fun` file. Those have no names, so all fields that are spelt alike are one.
    Field,
}

impl Class {
    /// Then it is introduced where it first stands.
    fn needs_no_declaration(self) -> bool {
        matches!(self, Class::Variable | Class::Field)
    }
}

/// What a mention is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    pub class: Class,
    pub text: Symbol,
    /// For a variable, where its item starts. For a column, where it is named.
    pub scope: Option<TextSize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Name,
    /// A keyword or a symbol of its notation.
    Token,
    /// A whole term that has no token of its own, such as an application; or the field of `{ x }`.
    Implicit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub range: TextRange,
    pub declares: bool,
    pub(crate) name: Name,
    pub(crate) spelling: Spelling,
    /// Of a metavariable.
    pub(crate) category: Option<Symbol>,
}

impl Mention {
    fn new(range: TextRange, class: Class, text: Symbol) -> Mention {
        let name = Name { class, text, scope: None };
        Mention { range, declares: false, name, spelling: Spelling::Name, category: None }
    }

    fn declaring(self, declares: bool) -> Mention {
        Mention { declares, ..self }
    }

    fn spelt(self, spelling: Spelling) -> Mention {
        Mention { spelling, ..self }
    }

    fn within(self, scope: TextSize) -> Mention {
        Mention { name: Name { scope: Some(scope), ..self.name }, ..self }
    }

    /// From the start of its item to that of the file.
    fn placed(self, start: TextSize) -> Mention {
        let mention = Mention { range: self.range + start, ..self };
        if mention.class() == Class::Variable { mention.within(start) } else { mention }
    }

    pub fn class(&self) -> Class {
        self.name.class
    }
}

/// In the order of the text.
#[salsa::tracked(returns(deref), no_eq)]
pub(crate) fn mentions(db: &dyn Db, file: File) -> Vec<Mention> {
    let mut found = match file.kind(db) {
        Kind::Lan | Kind::Other => lan::mentions(db, file),
        Kind::Ott => ott::mentions(db, file),
        Kind::Lsql => queries::mentions(db, file),
        Kind::Fun => functions::mentions(db, file),
    };
    found.sort_by_key(|mention| (mention.range.start(), mention.range.end()));
    found
}

/// The mention that the cursor is in, or else just after. A word wins over a symbol that it touches.
fn mention_at(db: &dyn Db, file: File, offset: TextSize) -> Option<Mention> {
    let all = mentions(db, file);
    let before = all[..all.partition_point(|mention| mention.range.start() <= offset)].iter().rev();
    let mut written = before.filter(|mention| mention.spelling != Spelling::Implicit);
    let last = written.next().filter(|mention| mention.range.contains_inclusive(offset))?;
    let is_word = |mention: &Mention| file.text(db)[mention.range].starts_with(char::is_alphabetic);
    let word = written.next().filter(|it| it.range.end() == offset && is_word(it) && !is_word(last));
    Some(*word.unwrap_or(last))
}

impl Analysis {
    /// What to colour, in order. No two overlap, and none holds a line break.
    pub fn semantic_tokens(&self, path: &Path) -> impl Iterator<Item = &Mention> {
        mentions(self.db(), self.file(path)).iter().filter(|mention| mention.spelling != Spelling::Implicit)
    }
}
