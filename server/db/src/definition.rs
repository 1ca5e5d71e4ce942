//! A file's model, with all that it inherits.

use std::sync::Arc;

use lower::{Declared, Scope, Source};
use model::{Fault, Language};

use crate::{
    Db, File, Kind, functional,
    imports::imported,
    items::{bodies, declaration_tree, declarations, meaning},
    ott,
};

#[salsa::tracked(no_eq)]
pub(crate) fn declared(db: &dyn Db, file: File) -> Declared {
    let declarations = declarations(db, file);
    let imports =
        imported(db, file, |import| scope(db, import).clone(), |group| ott::scope(db, group).clone());
    let parse = |source: &Source| declaration_tree(db, source).clone();
    lower::declare(declarations.style, &declarations.sources(), &parse, &imports, &|| db.cancelled())
}

/// The grammar, its parser and the other names that a file's items may use.
#[salsa::tracked]
pub fn scope(db: &dyn Db, file: File) -> Arc<Scope> {
    match file.kind(db) {
        Kind::Fun => Arc::new(Scope::of_functions(language(db, file))),
        Kind::Ott => ott::scope(db, ott::home(db, file)).clone(),
        _ => declared(db, file).scope.clone(),
    }
}

#[salsa::tracked(no_eq)]
pub(crate) fn assembled(db: &dyn Db, file: File) -> (Arc<Language>, Vec<Fault>) {
    let imports =
        imported(db, file, |import| language(db, import).clone(), |group| ott::runnable(db, group).clone());
    let items = bodies(db, file).iter().map(|item| meaning(db, *item));
    let (language, faults) = lower::assemble(scope(db, file), &imports, items);
    (Arc::new(language), faults)
}

/// The model as it is written. That of a query file is empty.
#[salsa::tracked]
pub fn language(db: &dyn Db, file: File) -> Arc<Language> {
    match file.kind(db) {
        Kind::Lan | Kind::Other => assembled(db, file).0.clone(),
        Kind::Fun => Arc::new(functional::language(db, file)),
        Kind::Ott => ott::language(db, ott::home(db, file)).clone(),
        Kind::Lsql => Arc::default(),
    }
}

/// The model with the rules that a classic file leaves implicit, or an Ott definition leaves to its provers.
#[salsa::tracked]
pub fn runnable(db: &dyn Db, file: File) -> Arc<Language> {
    match file.kind(db) {
        Kind::Ott => ott::runnable(db, ott::home(db, file)).clone(),
        _ => Arc::new(lower::complete(language(db, file))),
    }
}
