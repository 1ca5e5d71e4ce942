//! Ott's files, in the same steps as a `.lan` file: [`outline`], [`declare`], [`lower_item`] and
//! [`assemble`]. A definition is a list of files, whose declarations are all read together.

mod ambiguity;
mod binders;
mod contexts;
mod declare;
mod definition;
mod elements;
mod environments;
mod fixity;
mod grammar;
mod headers;
mod load;
mod meaning;
mod notes;
mod relations;
mod rivals;
mod roles;
mod rule;
mod slips;
mod stamps;
mod terms;
mod tex;

use model::{FileId, ItemId, Symbol};
pub use syntax::ott::ItemKind;
use syntax::{ItemIds, TextRange};

pub use declare::{Declared, declare};
pub use definition::{
    Definition, Element, Hom, List, Meaning, Operation, Production, Root, Slot, Sort, SortKind,
};
pub use load::{Loaded, assemble, load};
pub use notes::{Mention, Places, Target};
pub use rivals::revised;
pub use rule::{Lowered, Tally, lower_item};
pub use stamps::Stamps;
pub use terms::PROVER_TEXT;

/// What is said about a definition outside its files. A judgment goes by its name or its full name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Ott's `-merge true`.
    pub merge: bool,
    pub typing: Option<Symbol>,
    pub reduction: Option<Symbol>,
    pub subtyping: Option<Symbol>,
    /// The judgments that have the shape of a role, and rules that do not suit it. See [`revised`].
    pub unfit: Vec<Symbol>,
}

/// The `defns` or `funs` block and the `defn` that an item stands in. Where there is none, the name is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    pub block: Symbol,
    pub defn: Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: ItemId,
    pub kind: ItemKind,
    pub range: TextRange,
    /// The part that other items depend on: a `fun` up to its `by`, or else the whole.
    pub head: TextRange,
    pub owner: Owner,
    /// Its first root, or its name.
    pub name: Option<TextRange>,
}

/// An item apart from its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source<'t> {
    pub id: ItemId,
    pub kind: ItemKind,
    pub owner: Owner,
    pub text: &'t str,
}

pub fn outline(file: FileId, text: &str) -> Vec<Entry> {
    let mut ids = ItemIds::new(file);
    let none = Owner { block: "".into(), defn: "".into() };
    let mut owner = none;
    let entry = |syntax::ott::Piece { kind, range, head, name }| {
        let word = name.map(|name| &text[name]);
        match kind {
            ItemKind::Defns | ItemKind::Funs => owner = Owner { block: word.unwrap_or("").into(), ..none },
            ItemKind::Defn | ItemKind::Fun => owner.defn = word.unwrap_or("").into(),
            ItemKind::Rule | ItemKind::Embed | ItemKind::Junk => {}
            _ => owner = none,
        }
        let label = [kind as u8 + b'A'];
        let words = [str::from_utf8(&label).unwrap_or(""), &owner.block, &owner.defn];
        let key = syntax::key(words.into_iter().chain(word.unwrap_or(&text[range]).split_whitespace()));
        Entry { id: ids.next(key), kind, range, head, owner, name }
    };
    syntax::ott::cut(text).into_iter().map(entry).collect()
}

impl Entry {
    /// For [`lower_item`].
    pub fn source<'t>(&self, file: &'t str) -> Source<'t> {
        Source { id: self.id, kind: self.kind, owner: self.owner, text: &file[self.range] }
    }

    /// For [`declare`].
    pub fn declaration<'t>(&self, file: &'t str) -> Source<'t> {
        Source { text: &file[self.head], ..self.source(file) }
    }
}
