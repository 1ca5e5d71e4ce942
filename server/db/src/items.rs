//! A `.lan` file cut into items, each of which is lowered by itself.
//!
//! The outline is the only thing here that holds offsets into the file. An [`Item`] holds its own
//! text, so an edit elsewhere leaves all that is computed from it alone.

use lower::{ItemKind, Lowered, Outline, Source, Style};
use model::ItemId;

use crate::{Db, File, scope};

#[salsa::tracked(debug)]
pub(crate) struct Item<'db> {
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

/// The items that have a body, in order.
#[salsa::tracked(returns(deref))]
pub(crate) fn items<'db>(db: &'db dyn Db, file: File) -> Vec<Item<'db>> {
    let (outline, text) = (outline(db, file), file.text(db));
    (outline.entries.iter().filter(|entry| entry.kind.has_body()))
        .map(|entry| entry.source(outline.style, text))
        .map(|source| Item::new(db, source.id, source.kind, source.style, source.text.to_owned()))
        .collect()
}

#[salsa::tracked]
pub(crate) fn lowered<'db>(db: &'db dyn Db, item: Item<'db>) -> Lowered {
    let id = item.id(db);
    let source = Source { id, kind: item.kind(db), style: item.style(db), text: item.text(db) };
    let file = db.file_by_id(id.file);
    lower::lower_item(source, || scope(db, file), || functions(db, file))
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
