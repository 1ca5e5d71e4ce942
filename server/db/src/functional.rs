//! A `.fun` file cut into items, each of which is read and lifted by itself.

use std::sync::Arc;

use lower::fun::{self, Interface, Item, Lifted};
use model::{Fault, FileId, ItemId, Language, Module};
use syntax::ItemIds;
use text_size::TextRange;

use crate::{Db, File};

/// The text of an item. Its name is known only once it has been read, so this is its key.
#[salsa::interned]
pub struct Piece<'db> {
    #[returns(copy)]
    file: FileId,
    #[returns(deref)]
    pub text: String,
}

#[salsa::tracked(no_eq)]
pub fn item<'db>(db: &'db dyn Db, piece: Piece<'db>) -> Item {
    Item::read(piece.file(db), piece.text(db))
}

#[derive(salsa::SalsaValue)]
pub struct Entry<'db> {
    pub id: ItemId,
    pub range: TextRange,
    pub piece: Piece<'db>,
}

#[salsa::tracked(returns(deref), no_eq)]
pub fn entries<'db>(db: &'db dyn Db, file: File) -> Vec<Entry<'db>> {
    let (text, id) = (file.text(db), file.id(db));
    let mut ids = ItemIds::new(id);
    let entry = |range: TextRange| {
        let piece = Piece::new(db, id, &text[range]);
        Entry { id: ids.next(item(db, piece).key), range, piece }
    };
    syntax::fun::items(text).into_iter().map(entry).collect()
}

#[salsa::tracked(returns(deref), no_eq)]
pub(crate) fn faults(db: &dyn Db, file: File) -> Vec<Fault<TextRange>> {
    entries(db, file).iter().flat_map(|entry| item(db, entry.piece).faults_at(entry.range)).collect()
}

#[salsa::tracked]
fn module(db: &dyn Db, file: File) -> Arc<Module> {
    let items = entries(db, file).iter().map(|entry| (entry.id, item(db, entry.piece)));
    Arc::new(fun::link(file.id(db), &Module::default(), items))
}

#[salsa::tracked]
fn interface(db: &dyn Db, file: File) -> Interface {
    Interface::of(module(db, file))
}

#[salsa::tracked(returns(as_ref))]
fn lifted<'db>(db: &'db dyn Db, piece: Piece<'db>) -> Option<Lifted> {
    let definition = item(db, piece).module.definitions.first()?;
    Some(interface(db, db.file_by_id(piece.file(db))).lift(definition))
}

pub(crate) fn language(db: &dyn Db, file: File) -> Language {
    let (module, interface) = (module(db, file), interface(db, file));
    let mut own = entries(db, file).iter().filter_map(|entry| lifted(db, entry.piece));
    // What is kept is of an item as the first of its name. The prelude's items come last, and have no piece.
    let lifted = module.definitions.iter().map(|definition| match own.next() {
        Some(kept) if definition.id.occurrence == 0 => kept.clone(),
        _ => interface.lift(definition),
    });
    fun::language(module, lifted, !faults(db, file).is_empty())
}
