//! A rename is tried on a copy of the files, and refused unless every mention still means what it did.

use std::{path::Path, sync::Arc};

use db::{Contents, Database, Db, Disk, File, Kind, Unreadable};
use lower::ItemKind;
use model::Severity;
use rustc_hash::FxHashMap;
use text_size::TextRange;

use super::references::homes;
use super::{Class, Mention, mentions};
use crate::{Edit, editing::apply};

type Edits = FxHashMap<File, Vec<Edit>>;

/// For each file, the items that its copy goes without, in order.
pub(super) type Omitted = FxHashMap<File, Vec<TextRange>>;

/// The rules, tests and properties that have no edit and do not hold the new word. No item is read by way of those.
pub(super) fn untouched(db: &dyn Db, files: &[File], edits: &Edits, new: &str) -> Omitted {
    let of_file = |&file: &File| {
        let mut places: Vec<_> = edits.get(&file).into_iter().flatten().map(|(at, _)| *at).collect();
        places.sort_by_key(|place| place.start());
        let entries = db::outline(db, file).entries.iter();
        let leaves =
            entries.filter(|it| matches!(it.kind, ItemKind::Rule | ItemKind::Test | ItemKind::Property));
        let is_untouched =
            |range: &TextRange| !overlaps(&places, *range) && !file.text(db)[*range].contains(new);
        (file, leaves.map(|entry| entry.range).filter(is_untouched).collect())
    };
    files.iter().map(of_file).collect()
}

fn overlaps(sorted: &[TextRange], range: TextRange) -> bool {
    sorted
        .get(sorted.partition_point(|it| it.end() <= range.start()))
        .is_some_and(|it| it.start() < range.end())
}

/// With items left out, a refusal may be for their absence.
pub(super) fn try_out(
    db: &dyn Db,
    files: &[File],
    edits: &Edits,
    omitted: &Omitted,
    new: &str,
) -> Result<(), String> {
    let mut edits = edits.clone();
    for (file, items) in omitted {
        let own = edits.entry(*file).or_default();
        own.extend(items.iter().map(|item| (*item, String::new())));
        own.sort_by_key(|(at, _)| at.start());
    }
    let copy = copy_with(db, files, &edits);
    files.iter().try_for_each(|file| {
        db.unwind_if_revision_cancelled();
        compare(db, *file, &copy, omitted.get(file), new)
    })
}

struct Copies(FxHashMap<Arc<Path>, Contents>);

impl Disk for Copies {
    fn read(&self, path: &Path) -> Contents {
        self.0.get(path).cloned().unwrap_or(Err(Unreadable::Missing))
    }
}

/// A database of the files and of all that their findings depend on, with the edits made.
fn copy_with(db: &dyn Db, files: &[File], places: &Edits) -> Database {
    let queried = files.iter().filter(|file| file.kind(db) == Kind::Lsql);
    let languages = queried.flat_map(|file| db::queried_languages(db, *file));
    let mut definitions: Vec<File> = files.iter().chain(languages).copied().collect();
    let of_ott = definitions.iter().filter(|file| file.kind(db) == Kind::Ott);
    let side_files: Vec<File> = of_ott.filter_map(|file| db::ott::side_file(db, *file)).collect();
    definitions.extend(side_files);
    let mut needed: Vec<File> = definitions.iter().flat_map(|file| db::sources(db, *file)).collect();
    for file in needed.clone().into_iter().filter(|file| file.is_language(db)) {
        needed.extend(db::attached_queries(db, file));
    }
    let mut copies = FxHashMap::default();
    for file in needed {
        copies.entry(file.path(db).clone()).or_insert_with(|| match places.get(&file) {
            Some(places) => Ok(apply(file.text(db), places.iter().cloned()).into()),
            None => file.contents(db).clone(),
        });
    }
    let mut copy = Database::new(Arc::new(Copies(copies)));
    let in_view = db::definitions(db).filter(|file| definitions.contains(file));
    copy.set_definitions(in_view.map(|file| file.path(db).to_path_buf()).collect());
    copy.set_listings(db::ott::listings(db).to_vec());
    copy
}

fn compare(
    db: &dyn Db,
    file: File,
    copy: &dyn Db,
    omitted: Option<&Vec<TextRange>>,
    new: &str,
) -> Result<(), String> {
    let renamed = copy.file(file.path(db));
    let refusal = |range: TextRange, why: &str| {
        let line = db::lines(copy, renamed).line_col(range.start()).line + 1;
        Err(format!("with `{new}`, line {line} of `{}` {why}", file.name(db)))
    };
    let is_kept = |mention: &&Mention| !omitted.is_some_and(|items| overlaps(items, mention.range));
    let before: Vec<_> = mentions(db, file).iter().filter(is_kept).collect();
    let after = mentions(copy, renamed);
    let (mut forth, mut back) = (FxHashMap::default(), FxHashMap::default());
    for (was, is) in before.iter().zip(after) {
        if *back.entry(is.name).or_insert(was.name) != was.name {
            return refusal(is.range, "would give one name to two things");
        }
        let category =
            |it: &Mention| it.category.map(|text| super::Name { class: Class::Category, text, scope: None });
        let keeps_category = category(was) == category(is) || is.category.is_some_and(|it| it.ends_with(new));
        if *forth.entry(was.name).or_insert(is.name) != is.name
            || was.class() != is.class()
            || (was.spelling != is.spelling && was.class() != Class::Field)
            || !keeps_category
        {
            return refusal(is.range, "would be read differently");
        }
    }
    let mut counts = FxHashMap::<&str, usize>::default();
    let faults = |db: &dyn Db, file| match omitted {
        // The checks of the whole language would miss the rules that are left out.
        Some(_) => [db::reading_faults(db, file), &db::item_slips(db, file)].concat(),
        None => db::faults(db, file).to_vec(),
    };
    faults(db, file).iter().for_each(|fault| *counts.entry(fault.code.name).or_default() += 1);
    for fault in faults(copy, renamed).iter().filter(|fault| fault.code.severity != Severity::Info) {
        match counts.get_mut(fault.code.name) {
            Some(count @ 1..) => *count -= 1,
            _ => {
                return Err(format!(
                    "with `{new}`, `{}` would have a new fault: {}",
                    fault.at.0.name(copy),
                    fault.message
                ));
            }
        }
    }
    if before.len() != after.len() {
        return refusal(after.last().map(|it| it.range).unwrap_or_default(), "would be read differently");
    }
    // A name of an imported file is captured without any mention here changing its spelling.
    for (was, is) in forth.into_iter().filter(|(was, is)| was.text != is.text) {
        let paths = |db: &dyn Db, file, name| -> Vec<_> {
            homes(db, file, name).iter().map(|(home, _)| home.path(db).clone()).collect()
        };
        if paths(db, file, was) != paths(copy, renamed, is) {
            return Err(format!("`{new}` already has a meaning in `{}`", file.name(db)));
        }
    }
    Ok(())
}
