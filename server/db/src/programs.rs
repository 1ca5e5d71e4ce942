//! Programs in a defined language. A definition claims them by naming their extension.

use std::path::Path;

use lower::shipped;
use model::Symbol;

use crate::{Db, File, Kind, files::Workspace, imports::reached};

#[salsa::tracked(returns(copy))]
fn own_extension(db: &dyn Db, file: File) -> Option<Symbol> {
    file.is_definition(db).then(|| lower::extension(file.text(db)))?
}

/// The file, and the definitions that it extends.
fn lineage(db: &dyn Db, file: File) -> Vec<File> {
    reached(db, file, |by| by.alias.is_none())
}

fn inherits_extension(db: &dyn Db, file: File) -> Option<Symbol> {
    lineage(db, file).into_iter().find_map(|file| own_extension(db, file))
}

fn in_view(db: &dyn Db) -> impl Iterator<Item = File> {
    let shipped = shipped::definitions().map(|path| db.file(&path));
    shipped.chain(Workspace::get(db).definitions(db).iter().map(|path| db.file(path)))
}

/// The extensions that the definitions in view give to their programs, in order.
#[salsa::tracked(returns(deref))]
pub fn program_extensions(db: &dyn Db) -> Vec<Symbol> {
    let mut found: Vec<Symbol> = in_view(db).filter_map(|file| inherits_extension(db, file)).collect();
    found.retain(|extension| Kind::of(&Path::new("program").with_extension(&**extension)) == Kind::Other);
    found.sort_by_key(|extension| extension.as_str());
    found.dedup();
    found
}

/// The definition in whose language the file is a program.
///
/// It is the one in the nearest folder above the file, and there the one that extends most. With
/// none above, it is the one that extends least: an experiment elsewhere does not take it over.
#[salsa::tracked(returns(copy))]
pub fn program_language(db: &dyn Db, file: File) -> Option<File> {
    let path = file.path(db);
    let extension = path.extension().filter(|_| file.kind(db) == Kind::Other)?;
    let claims = |definition: &File| {
        inherits_extension(db, *definition).is_some_and(|named| extension.eq_ignore_ascii_case(&*named))
    };
    let claimants: Vec<File> = in_view(db).filter(claims).collect();
    let above = claimants.iter().rev().filter_map(|&definition| {
        let folder = definition.path(db).parent().filter(|folder| path.starts_with(folder))?;
        Some(((folder.components().count(), lineage(db, definition).len()), definition))
    });
    let nearest = above.max_by_key(|(rank, _)| *rank).map(|(_, definition)| definition);
    nearest.or_else(|| claimants.into_iter().min_by_key(|&definition| lineage(db, definition).len()))
}
