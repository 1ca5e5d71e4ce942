//! Ott definitions. A file says nothing of the others that it is read with, so each query here is
//! about a [`Group`]: some files, and how to read them.
//!
//! A file has one *home* group, in which it is shown and its items have its own [`FileId`]. In any
//! other group they have an alias of it, so that an origin always leads to one source map.

use std::{path::PathBuf, sync::Arc};

use lower::{
    Target,
    ott::{self, Declared, Definition, Entry, ItemKind, Lowered, Options, Owner, Places, Source},
};
use model::{Fault, FileId, ItemId, Language};
use rustc_hash::FxHashMap;
use text_size::TextSize;

use crate::{Db, File, Kind, files::Workspace, imports_of, items::Unwatched};

/// The files of one definition, as a setting or the command line lists them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub merge: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reading {
    pub files: Vec<File>,
    pub options: Options,
}

#[salsa::interned(debug)]
pub struct Group<'db> {
    pub reading: Reading,
}

#[salsa::interned(debug)]
struct Member<'db> {
    #[returns(copy)]
    id: FileId,
}

#[salsa::tracked(debug)]
pub(crate) struct Item<'db> {
    #[returns(copy)]
    pub id: ItemId,
    #[returns(copy)]
    kind: ItemKind,
    #[returns(copy)]
    owner: Owner,
    #[tracked]
    #[returns(deref)]
    text: String,
}

pub fn listings(db: &dyn Db) -> &[Listing] {
    Workspace::get(db).listings(db)
}

/// The `.ott` files that a `.lan` file uses are one definition.
#[salsa::tracked(returns(as_ref))]
fn used_by(db: &dyn Db, file: File) -> Option<Reading> {
    let mut files: Vec<File> = Vec::new();
    for (_, found) in imports_of(db, file).iter().filter(|(by, _)| by.target() == Target::Ott) {
        files.extend(found.as_ref().ok().filter(|found| !files.contains(found)));
    }
    files.first()?;
    let options = lower::meaning::options(&crate::items::declarations(db, file).sources(), |options| {
        declare(db, files.iter().map(|file| file.id(db)), options).definition
    });
    Some(Reading { files, options })
}

/// The first definition in view that uses the `.ott` file.
#[salsa::tracked(returns(copy))]
pub fn side_file(db: &dyn Db, file: File) -> Option<File> {
    let is_user = |user: &File| used_by(db, *user).is_some_and(|reading| reading.files.contains(&file));
    crate::definitions(db).filter(|user| user.kind(db) == Kind::Lan).find(is_user)
}

#[salsa::tracked]
fn home_reading(db: &dyn Db, file: File) -> Reading {
    match listings(db).iter().find(|listing| listing.files.iter().any(|path| **path == **file.path(db))) {
        Some(Listing { files, merge }) => Reading {
            files: files.iter().map(|path| db.file(path)).collect(),
            options: Options { merge: *merge, ..Options::default() },
        },
        None => (side_file(db, file).and_then(|user| used_by(db, user).cloned()))
            .unwrap_or_else(|| Reading { files: vec![file], options: Options::default() }),
    }
}

pub fn home(db: &dyn Db, file: File) -> Group<'_> {
    group_of(db, Member::new(db, file.id(db)))
}

/// The definition that a `.lan` file's own `use`s name.
pub fn used(db: &dyn Db, file: File) -> Option<Group<'_>> {
    Some(Group::new(db, used_by(db, file)?.clone()))
}

/// The group in which the items of this id were read.
#[salsa::tracked(returns(copy))]
fn group_of<'db>(db: &'db dyn Db, member: Member<'db>) -> Group<'db> {
    let id = member.id(db);
    Group::new(db, db.aliased(id).unwrap_or_else(|| home_reading(db, db.file_by_id(id)).clone()))
}

#[salsa::tracked(returns(deref))]
fn ids<'db>(db: &'db dyn Db, group: Group<'db>) -> Vec<FileId> {
    let reading = group.reading(db);
    let id =
        |&file: &File| if home_reading(db, file) == reading { file.id(db) } else { db.alias(file, reading) };
    reading.files.iter().map(id).collect()
}

#[salsa::tracked(returns(deref), no_eq)]
fn outline<'db>(db: &'db dyn Db, member: Member<'db>) -> Vec<Entry> {
    let id = member.id(db);
    ott::outline(id, db.file_by_id(id).text(db))
}

/// The items of an `.ott` file, at home.
pub fn entries(db: &dyn Db, file: File) -> &[Entry] {
    outline(db, Member::new(db, file.id(db)))
}

#[salsa::tracked(returns(deref))]
fn declarations<'db>(db: &'db dyn Db, member: Member<'db>) -> Vec<(ItemId, ItemKind, Owner, String)> {
    let text = db.file_by_id(member.id(db)).text(db);
    let sources = outline(db, member).iter().filter(|it| it.kind.declares()).map(|it| it.declaration(text));
    sources.map(|Source { id, kind, owner, text }| (id, kind, owner, text.to_owned())).collect()
}

fn declare(db: &dyn Db, ids: impl Iterator<Item = FileId>, options: &Options) -> Declared {
    let all = ids.flat_map(|id| declarations(db, Member::new(db, id)));
    let sources: Vec<_> =
        all.map(|(id, kind, owner, text)| Source { id: *id, kind: *kind, owner: *owner, text }).collect();
    ott::declare(&sources, options)
}

/// With the roles that the judgments' shapes suggest.
#[salsa::tracked(no_eq)]
fn drafted<'db>(db: &'db dyn Db, group: Group<'db>) -> Declared {
    declare(db, ids(db, group).iter().copied(), &group.reading(db).options)
}

#[salsa::tracked]
fn draft<'db>(db: &'db dyn Db, group: Group<'db>) -> Arc<Definition> {
    drafted(db, group).definition.clone()
}

#[salsa::tracked]
fn revision<'db>(db: &'db dyn Db, group: Group<'db>) -> Option<Options> {
    let contested = items(db, group).filter(|item| draft(db, group).is_contested(item.owner(db)));
    let rules = contested.map(|item| &lowered_in_draft(db, item).item);
    ott::revised(draft(db, group), &group.reading(db).options, rules)
}

#[salsa::tracked(no_eq)]
fn redeclared<'db>(db: &'db dyn Db, group: Group<'db>) -> Option<Declared> {
    revision(db, group).as_ref().map(|options| declare(db, ids(db, group).iter().copied(), options))
}

fn declared<'db>(db: &'db dyn Db, group: Group<'db>) -> &'db Declared {
    redeclared(db, group).as_ref().unwrap_or_else(|| drafted(db, group))
}

#[salsa::tracked]
pub fn definition<'db>(db: &'db dyn Db, group: Group<'db>) -> Arc<Definition> {
    declared(db, group).definition.clone()
}

#[salsa::tracked(returns(deref))]
fn bodies<'db>(db: &'db dyn Db, member: Member<'db>) -> Vec<Item<'db>> {
    let text = db.file_by_id(member.id(db)).text(db);
    let sources = outline(db, member).iter().filter(|entry| entry.kind.has_body()).map(|it| it.source(text));
    sources.map(|Source { id, kind, owner, text }| Item::new(db, id, kind, owner, text.to_owned())).collect()
}

pub(crate) fn items<'db>(db: &'db dyn Db, group: Group<'db>) -> impl Iterator<Item = Item<'db>> {
    ids(db, group).iter().flat_map(move |id| bodies(db, Member::new(db, *id))).copied()
}

impl<'db> Item<'db> {
    pub fn group(self, db: &'db dyn Db) -> Group<'db> {
        group_of(db, Member::new(db, self.id(db).file))
    }
}

#[salsa::tracked]
fn lowered<'db>(db: &'db dyn Db, item: Item<'db>) -> Lowered {
    lower(db, item, Stage::Final)
}

#[salsa::tracked]
fn lowered_in_draft<'db>(db: &'db dyn Db, item: Item<'db>) -> Lowered {
    lower(db, item, Stage::Draft)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    Draft,
    Final,
}

impl Stage {
    fn definition<'db>(self, db: &'db dyn Db, group: Group<'db>) -> &'db Arc<Definition> {
        match self {
            Stage::Draft => draft(db, group),
            Stage::Final => definition(db, group),
        }
    }
}

/// An item that has no fault depends only on its stamp. A fault may depend on all the definition.
fn lower(db: &dyn Db, item: Item, stage: Stage) -> Lowered {
    let source = Source { id: item.id(db), kind: item.kind(db), owner: item.owner(db), text: item.text(db) };
    stamp(db, item, stage);
    let lowered = ott::lower_item(source, &unwatched(db, item.group(db), stage).0, &|| db.cancelled());
    if source.kind != ItemKind::Rule || lowered.item == lower::Item::Broken || !lowered.faults.is_empty() {
        stage.definition(db, item.group(db));
    }
    lowered
}

#[salsa::tracked]
fn stamp<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> u64 {
    stamps(db, item.group(db), stage).of(item.owner(db), item.text(db))
}

#[salsa::tracked(no_eq)]
fn stamps<'db>(db: &'db dyn Db, group: Group<'db>, stage: Stage) -> ott::Stamps {
    ott::Stamps::new(stage.definition(db, group))
}

#[salsa::tracked]
fn unwatched<'db>(db: &'db dyn Db, group: Group<'db>, stage: Stage) -> Unwatched<Definition> {
    Unwatched(stage.definition(db, group).clone())
}

#[salsa::tracked]
pub(crate) fn meaning<'db>(db: &'db dyn Db, item: Item<'db>) -> lower::Item {
    lowered(db, item).item.clone()
}

#[salsa::tracked(no_eq)]
fn assembled<'db>(db: &'db dyn Db, group: Group<'db>) -> (Arc<Language>, Vec<Fault>) {
    let (language, faults) = ott::assemble(definition(db, group), items(db, group).map(|it| meaning(db, it)));
    (Arc::new(language), faults)
}

#[salsa::tracked]
pub fn language<'db>(db: &'db dyn Db, group: Group<'db>) -> Arc<Language> {
    assembled(db, group).0.clone()
}

#[salsa::tracked]
pub(crate) fn runnable<'db>(db: &'db dyn Db, group: Group<'db>) -> Arc<Language> {
    Arc::new(lower::meaning::runnable(definition(db, group), language(db, group)))
}

/// In which `.lan` files and the command line are read.
#[salsa::tracked]
pub(crate) fn scope<'db>(db: &'db dyn Db, group: Group<'db>) -> Arc<lower::Scope> {
    Arc::new(lower::Scope::of_ott(definition(db, group)))
}

#[salsa::tracked(returns(deref))]
pub(crate) fn reading_faults<'db>(db: &'db dyn Db, group: Group<'db>) -> Vec<Fault> {
    let in_items = items(db, group).flat_map(|item| &lowered(db, item).faults);
    declared(db, group).faults.iter().chain(in_items).chain(&assembled(db, group).1).cloned().collect()
}

#[salsa::tracked(no_eq)]
fn positions<'db>(db: &'db dyn Db, member: Member<'db>) -> FxHashMap<ItemId, (TextSize, Option<usize>)> {
    let mut bodies = 0..;
    let position =
        |entry: &Entry| (entry.range.start(), entry.kind.has_body().then(|| bodies.next()).flatten());
    let entries = outline(db, member);
    entries.iter().map(|entry| entry.id).zip(entries.iter().map(position)).collect()
}

#[salsa::tracked(no_eq)]
fn declaration_positions<'db>(db: &'db dyn Db, group: Group<'db>) -> FxHashMap<ItemId, usize> {
    declared(db, group).places.iter().enumerate().map(|(position, (id, _))| (*id, position)).collect()
}

/// Where the item starts, and what lies where from there.
pub fn places(db: &dyn Db, id: ItemId) -> Option<(TextSize, &Places)> {
    let member = Member::new(db, id.file);
    let (start, body) = *positions(db, member).get(&id)?;
    let places = match body {
        Some(body) => &lowered(db, bodies(db, member)[body]).places,
        None => {
            let group = group_of(db, member);
            &declared(db, group).places[*declaration_positions(db, group).get(&id)?].1
        }
    };
    Some((start, places))
}
