//! What a definition uses: other definitions, functions and queries.

use std::collections::VecDeque;

use lower::{Import, Target, Unavailable, Use};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Db, File, Kind, Unreadable, items::declarations, ott};

/// The work on a chain of `use`s grows with the square of its length.
const MAX_REACHED_FILES: usize = 1000;

#[salsa::tracked(returns(deref))]
fn uses(db: &dyn Db, file: File) -> Vec<(Use, File)> {
    if !file.is_definition(db) {
        return Vec::new();
    }
    let resolve = |by: Use| {
        let target = match by.target() {
            Target::Shipped => db.file(&lower::shipped::path(&by.path)),
            _ => file.neighbour(db, &by.path),
        };
        (by, target)
    };
    lower::uses(&declarations(db, file).sources()).into_iter().map(resolve).collect()
}

/// The file of each `use`, or why it cannot be had. Every `use` on a cycle is refused, so no query
/// that follows these can reach itself.
#[salsa::tracked(returns(deref))]
pub fn imports(db: &dyn Db, file: File) -> Vec<(Use, Result<File, Unavailable>)> {
    let find = |target: File| match target.contents(db) {
        Err(Unreadable::Missing) => Err(Unavailable::Missing),
        Err(Unreadable::Because(reason)) => Err(Unavailable::Unreadable(reason.clone())),
        Ok(_) => route(db, target, file)?.map_or(Ok(target), |route| {
            Err(Unavailable::Cycle(std::iter::once(file).chain(route).map(|it| it.name(db)).collect()))
        }),
    };
    uses(db, file).iter().map(|(by, target)| (by.clone(), find(*target))).collect()
}

/// The imports as lowering takes them, with `take` of each file that was found. The first `.ott`
/// file stands for them all.
pub(crate) fn imported<'db, T>(
    db: &'db dyn Db,
    file: File,
    take: impl Fn(File) -> T,
    take_group: impl Fn(ott::Group<'db>) -> T,
) -> Vec<Import<T>> {
    let mut group = ott::used(db, file);
    let import = |(by, found): &(Use, Result<File, Unavailable>)| {
        let found = match (by.target(), found) {
            (Target::Queries, Ok(_)) => return None,
            (Target::Ott, Ok(_)) => Ok(take_group(group.take()?)),
            _ => found.clone().map(&take),
        };
        Some(Import { by: by.clone(), found })
    };
    imports(db, file).iter().filter_map(import).collect()
}

/// The shortest chain of `use`s from one file to another, with both ends.
fn route(db: &dyn Db, from: File, to: File) -> Result<Option<Vec<File>>, Unavailable> {
    let mut came_from = FxHashMap::from_iter([(from, None)]);
    let mut queue = VecDeque::from([from]);
    while let Some(file) = queue.pop_front() {
        if file == to {
            let mut route: Vec<_> = std::iter::successors(Some(file), |file| came_from[file]).collect();
            route.reverse();
            return Ok(Some(route));
        }
        if came_from.len() > MAX_REACHED_FILES {
            return Err(Unavailable::Unreadable(format!("it leads to more than {MAX_REACHED_FILES} files")));
        }
        for (_, next) in uses(db, file) {
            came_from.entry(*next).or_insert_with(|| {
                queue.push_back(*next);
                Some(file)
            });
        }
    }
    Ok(None)
}

/// The file and all that it reaches through the `use`s that `follow` accepts, each once.
pub(crate) fn reached(db: &dyn Db, file: File, follow: impl Fn(&Use) -> bool) -> Vec<File> {
    let (mut files, mut seen) = (vec![file], FxHashSet::from_iter([file]));
    let mut next = 0;
    while let Some(&file) = files.get(next) {
        let followed = imports(db, file).iter().filter(|(by, _)| follow(by));
        files.extend(followed.filter_map(|(_, found)| found.as_ref().ok()).filter(|it| seen.insert(**it)));
        next += 1;
    }
    files
}

/// The query files that are attached to a definition: by its `use`s, by those of the definitions
/// that it extends, and by where it lies.
#[salsa::tracked(returns(deref))]
pub fn attached_queries(db: &dyn Db, file: File) -> Vec<File> {
    let mut found = reached(db, file, |by| by.alias.is_none());
    found.retain(|it| it.kind(db) == Kind::Lsql);
    let in_languages = file.path(db).parent().is_some_and(|folder| folder.ends_with("languages"));
    let places = std::iter::once("queries.lsql").chain(in_languages.then_some("../queries.lsql"));
    for near in places.map(|place| file.neighbour(db, place)) {
        if *near.contents(db) != Err(Unreadable::Missing) && !found.contains(&near) {
            found.push(near);
        }
    }
    found
}

/// The definitions in view that a query file is attached to.
#[salsa::tracked(returns(deref))]
pub fn queried_languages(db: &dyn Db, queries: File) -> Vec<File> {
    definitions(db).filter(|file| attached_queries(db, *file).contains(&queries)).collect()
}

/// The definitions in view that can be read.
pub fn definitions(db: &dyn Db) -> impl Iterator<Item = File> {
    let paths = crate::files::Workspace::get(db).definitions(db);
    paths.iter().map(|path| db.file(path)).filter(|file| file.contents(db).is_ok())
}

/// The `use` of `file` through which it reaches `used`.
pub fn use_of(db: &dyn Db, file: File, used: File) -> Option<model::Origin> {
    uses(db, file)
        .iter()
        .find(|(_, target)| matches!(route(db, *target, used), Ok(Some(_))))
        .map(|(by, _)| by.origin)
}
