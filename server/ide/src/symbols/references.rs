//! Definitions, references and highlights, across `use`.

use std::path::Path;

use db::{Db, File, Kind};
use model::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use super::{Class, Mention, Name, Spelling, mention_at, mentions};
use crate::{Analysis, Location, features::Feature};

pub(crate) struct Navigation;

impl Feature for Navigation {
    fn definition(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Location> {
        let db = analysis.db();
        let on_use = |by: &lower::Use| db::place(db, by.origin).is_some_and(|(_, at)| at.contains(offset));
        if let Some((_, used)) = db::imports_of(db, file).iter().find(|(by, _)| on_use(by)) {
            return Some(analysis.location((*used.as_ref().ok()?, TextRange::default())));
        }
        let mention = mention_at(db, file, offset)?;
        let category = mention.category.map(|text| Name { class: Class::Category, text, scope: None });
        let name = category.unwrap_or(mention.name);
        let (home, name) = *homes(db, file, name).first()?;
        let same = mentions(db, home).iter().filter(|it| it.name == name);
        let declarations = same.filter(|it| it.declares || name.class.needs_no_declaration());
        let declared = declarations.min_by_key(|it| (!it.declares, it.spelling != mention.spelling))?;
        Some(analysis.location((home, declared.range)))
    }
}

impl Analysis {
    pub fn references(&self, path: &Path, offset: TextSize, with_declarations: bool) -> Vec<Location> {
        let (db, file) = (self.db(), self.file(path));
        let found = mention_at(db, file, offset).map(|it| references(db, file, it.name)).unwrap_or_default();
        let wanted = found.into_iter().filter(|(_, mention)| with_declarations || !mention.declares);
        wanted.map(|(file, mention)| self.location((file, mention.range))).collect()
    }

    /// The file's mentions of what is at the offset.
    pub fn highlights(&self, path: &Path, offset: TextSize) -> Vec<Mention> {
        let (db, file) = (self.db(), self.file(path));
        let Some(here) = mention_at(db, file, offset) else { return Vec::new() };
        mentions(db, file).iter().filter(|mention| mention.name == here.name).copied().collect()
    }
}

/// Every mention, in the files in view, of what `file` calls `name`.
pub(super) fn references(db: &dyn Db, file: File, name: Name) -> Vec<(File, Mention)> {
    let wanted = homes(db, file, name);
    let last = |name: Name| name.text.as_str().rsplit('.').next();
    let mut found = Vec::new();
    for other in relatives(db, file, &wanted) {
        let mut verdicts = FxHashMap::default();
        let alike = mentions(db, other).iter().filter(|it| it.class() == name.class);
        let same = alike.filter(|it| {
            *verdicts.entry(it.name).or_insert_with(|| {
                let is_at_home = || homes(db, other, it.name).iter().any(|it| wanted.contains(it));
                last(it.name) == last(name) && (name.class == Class::Field || is_at_home())
            })
        });
        found.extend(same.map(|mention| (other, *mention)));
    }
    found
}

/// `file`, the definitions that are made from one of the homes, and their parts and queries.
pub(super) fn relatives(db: &dyn Db, file: File, homes: &[(File, Name)]) -> Vec<File> {
    let mut files = vec![file];
    if homes.iter().all(|(_, name)| is_local(*name)) {
        return files;
    }
    for definition in std::iter::once(file).chain(db::definitions(db)) {
        let sources = db::sources(db, definition);
        if homes.iter().any(|(home, _)| sources.contains(home)) {
            files.extend(sources);
            if definition.is_language(db) {
                files.extend(db::attached_queries(db, definition));
            }
        }
    }
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(*file));
    files
}

fn is_local(name: Name) -> bool {
    matches!(name.class, Class::Variable | Class::Table | Class::Column)
}

/// One for a definition, and for a query file one for each of its languages that has the name.
pub(super) fn homes(db: &dyn Db, file: File, name: Name) -> Vec<(File, Name)> {
    let home = |file| home(db, file, name, &mut FxHashSet::default());
    match file.kind(db) {
        _ if is_local(name) => vec![(file, name)],
        Kind::Lsql => db::queried_languages(db, file).iter().copied().filter_map(home).collect(),
        _ => home(file).into_iter().collect(),
    }
}

/// The first file along the `use`s that has the name, and what it is called there.
fn home(db: &dyn Db, file: File, name: Name, seen: &mut FxHashSet<(File, Symbol)>) -> Option<(File, Name)> {
    if !seen.insert((file, name.text)) || file.kind(db) == Kind::Lsql {
        return None;
    }
    if file.kind(db) == Kind::Ott {
        return super::ott::home(db, file, name);
    }
    let inherited = db::imports_of(db, file).iter().find_map(|(by, used)| {
        let text = match by.alias {
            Some(alias) => name.text.strip_prefix(&*alias)?.strip_prefix('.')?.into(),
            None => name.text,
        };
        home(db, *used.as_ref().ok()?, Name { text, ..name }, seen)
    });
    let has = |mention: &Mention| {
        mention.name == name && (mention.spelling != Spelling::Implicit || name.class == Class::Field)
    };
    inherited.or_else(|| mentions(db, file).iter().any(has).then_some((file, name)))
}
