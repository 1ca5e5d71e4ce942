//! A `.lan` file cut into items, each of which is lowered by itself.
//!
//! The outline is the only thing here that holds offsets into the file. An [`Item`] holds its own
//! text, so an edit elsewhere leaves all that is computed from it alone.

use std::sync::Arc;

use lower::{ItemKind, Lowered, Outline, Scope, Source, Style};
use model::ItemId;
use syntax::{Parse, lan};

use crate::{Db, File, scope};

#[salsa::tracked(debug)]
pub struct Item<'db> {
    #[returns(copy)]
    pub id: ItemId,
    #[returns(copy)]
    pub kind: ItemKind,
    #[returns(copy)]
    pub style: Style,
    #[tracked]
    #[returns(deref)]
    pub text: String,
}

impl<'db> Item<'db> {
    pub fn source(self, db: &'db dyn Db) -> Source<'db> {
        Source { id: self.id(db), kind: self.kind(db), style: self.style(db), text: self.text(db) }
    }
}

/// What the other items may depend on: grammar lines, signatures and the like.
#[derive(PartialEq)]
pub(crate) struct Declarations {
    pub style: Style,
    items: Vec<(ItemId, ItemKind, String)>,
}

impl Declarations {
    pub fn sources(&self) -> Vec<Source<'_>> {
        self.items
            .iter()
            .map(|(id, kind, text)| Source { id: *id, kind: *kind, style: self.style, text })
            .collect()
    }
}

#[salsa::tracked(no_eq)]
pub fn outline(db: &dyn Db, file: File) -> Outline {
    lower::outline(file.id(db), file.text(db))
}

#[salsa::tracked]
pub(crate) fn declarations(db: &dyn Db, file: File) -> Declarations {
    let (outline, text) = (outline(db, file), file.text(db));
    let entries = outline.entries.iter().filter(|entry| entry.kind.declares());
    let items =
        entries.map(|entry| (entry.id, entry.kind, entry.declaration(outline.style, text).text.to_owned()));
    Declarations { style: outline.style, items: items.collect() }
}

#[salsa::interned]
struct Declaration<'db> {
    #[returns(copy)]
    form: (Style, ItemKind),
    #[returns(deref)]
    text: String,
}

/// An edit to one declaration has only that one parsed again.
pub(crate) fn declaration_tree<'db>(db: &'db dyn Db, source: &Source) -> &'db Parse<lan::Kind> {
    tree(db, Declaration::new(db, (source.style, source.kind), source.text))
}

#[salsa::tracked(no_eq)]
fn tree<'db>(db: &'db dyn Db, declaration: Declaration<'db>) -> Parse<lan::Kind> {
    let (style, kind) = declaration.form(db);
    lan::parse(style, kind, declaration.text(db))
}

/// The items that have a body, in order.
#[salsa::tracked(returns(deref))]
pub fn bodies<'db>(db: &'db dyn Db, file: File) -> Vec<Item<'db>> {
    let (outline, text) = (outline(db, file), file.text(db));
    (outline.entries.iter().filter(|entry| entry.kind.has_body()))
        .map(|entry| entry.source(outline.style, text))
        .map(|source| Item::new(db, source.id, source.kind, source.style, source.text.to_owned()))
        .collect()
}

#[salsa::tracked]
pub fn lowered<'db>(db: &'db dyn Db, item: Item<'db>) -> Lowered {
    let source = item.source(db);
    let file = db.file_by_id(source.id.file);
    if (source.style, source.kind) != (Style::Paper, ItemKind::Rule) {
        return lower::lower_item(source, || scope(db, file), || functions(db, file), &|| db.cancelled());
    }
    // A rule that can be read depends only on its stamp. Why one cannot may depend on all the scope.
    stamp(db, item);
    let lowered = lower::lower_item(source, || &unwatched_scope(db, file).0, || functions(db, file), &|| {
        db.cancelled()
    });
    if lowered.item == lower::Item::Broken || !lowered.faults.is_empty() {
        scope(db, file);
    }
    lowered
}

#[salsa::tracked]
fn stamp<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<u64> {
    Some(stamps(db, db.file_by_id(item.id(db).file)).as_ref()?.of(item.text(db)))
}

#[salsa::tracked(no_eq)]
fn stamps(db: &dyn Db, file: File) -> Option<lower::Stamps> {
    scope(db, file).stamps()
}

/// It equals every other, so a change to it runs no query again.
pub(crate) struct Unwatched<T>(pub Arc<T>);

impl<T> PartialEq for Unwatched<T> {
    fn eq(&self, _: &Unwatched<T>) -> bool {
        true
    }
}

#[salsa::tracked]
fn unwatched_scope(db: &dyn Db, file: File) -> Unwatched<Scope> {
    Unwatched(scope(db, file).clone())
}

#[salsa::tracked]
fn functions(db: &dyn Db, file: File) -> lower::Functions {
    lower::Functions::of(scope(db, file))
}

/// The item without its source map, which a comment or a space inside it would change.
#[salsa::tracked]
pub(crate) fn meaning<'db>(db: &'db dyn Db, item: Item<'db>) -> lower::Item {
    lowered(db, item).item.clone()
}
