//! Between the model's origins and ranges of text.

use line_index::LineIndex;
use model::{ItemId, Origin, SourceMap};
use rustc_hash::FxHashMap;
use syntax::Allow;
use text_size::{TextRange, TextSize};

use crate::{
    Db, File, Kind,
    definition::declared,
    document, functional,
    items::{bodies, declarations, lowered, outline},
    ott,
};

pub type Span = (File, TextRange);

#[salsa::tracked(no_eq)]
pub fn lines(db: &dyn Db, file: File) -> LineIndex {
    LineIndex::new(file.text(db))
}

pub fn place(db: &dyn Db, origin: Origin) -> Option<Span> {
    let file = db.file_by_id(origin.item.file);
    if file.kind(db) == Kind::Lsql {
        return Some((file, document(db, file).range(origin)?));
    }
    let (start, map) = source_map(db, file, origin.item)?;
    Some((file, map.range(origin.node) + start))
}

/// The parts of a definition that the character at `offset` belongs to, innermost first.
pub fn origins_at(db: &dyn Db, file: File, offset: TextSize) -> Vec<Origin> {
    let Some(&(item, _)) = item_ranges(db, file).iter().find(|(_, range)| range.contains(offset)) else {
        return Vec::new();
    };
    let Some((start, map)) = source_map(db, file, item) else { return Vec::new() };
    let mut nodes: Vec<_> = map.iter().filter(|(_, range)| range.contains(offset - start)).collect();
    nodes.sort_by_key(|(node, range)| (range.len(), std::cmp::Reverse(*node)));
    nodes.into_iter().map(|(node, _)| item.at(node)).collect()
}

/// Whether an `// allow(code)` comment covers the offset.
pub fn is_allowed(db: &dyn Db, file: File, offset: TextSize, code: &str) -> bool {
    let allows = allows(db, file);
    let near = &allows[allows.partition_point(|allow| allow.item.end() < offset)..];
    near.iter().take_while(|allow| allow.item.start() <= offset).any(|allow| allow.permits(code, offset))
}

#[salsa::tracked(returns(deref))]
pub fn allows(db: &dyn Db, file: File) -> Vec<Allow> {
    let ranges: Vec<_> = item_ranges(db, file).iter().map(|(_, range)| *range).collect();
    syntax::allows(file.text(db), file.kind(db).comment(), &ranges)
}

#[salsa::tracked(returns(deref), no_eq)]
pub fn item_ranges(db: &dyn Db, file: File) -> Vec<(ItemId, TextRange)> {
    match file.kind(db) {
        Kind::Lan | Kind::Other => outline(db, file).entries.iter().map(|it| (it.id, it.range)).collect(),
        Kind::Fun => functional::entries(db, file).iter().map(|it| (it.id, it.range)).collect(),
        Kind::Ott => ott::entries(db, file).iter().map(|it| (it.id, it.range)).collect(),
        Kind::Lsql => {
            let document = document(db, file);
            let ids = document.script.statements().iter().map(|statement| statement.id);
            ids.filter_map(|id| Some((id, document.range(id.whole())?))).collect()
        }
    }
}

/// Each item's position in [`item_ranges`].
#[salsa::tracked(no_eq)]
fn positions(db: &dyn Db, file: File) -> FxHashMap<ItemId, usize> {
    item_ranges(db, file).iter().enumerate().map(|(position, (id, _))| (*id, position)).collect()
}

#[salsa::tracked(no_eq)]
fn body_positions(db: &dyn Db, file: File) -> FxHashMap<ItemId, usize> {
    bodies(db, file).iter().enumerate().map(|(position, item)| (item.id(db), position)).collect()
}

/// What an item of a `.lan` file says, as it is written, if it has a body.
pub fn body(db: &dyn Db, file: File, id: ItemId) -> Option<&lower::Item> {
    Some(&lowered(db, bodies(db, file)[*body_positions(db, file).get(&id)?]).item)
}

/// Where the item starts, and the ranges of its nodes from there.
pub fn source_map(db: &dyn Db, file: File, id: ItemId) -> Option<(TextSize, &SourceMap)> {
    let position = || positions(db, file).get(&id).copied();
    let map = match file.kind(db) {
        Kind::Lsql => return None,
        Kind::Ott => return ott::places(db, id).map(|(start, places)| (start, &places.map)),
        Kind::Fun => &functional::item(db, functional::entries(db, file)[position()?].piece).map,
        Kind::Lan | Kind::Other => match body_positions(db, file).get(&id) {
            Some(body) => &lowered(db, bodies(db, file)[*body]).map,
            None => &declared(db, file).maps[*declaration_positions(db, file).get(&id)?].1,
        },
    };
    Some((item_ranges(db, file)[position()?].1.start(), map))
}

#[salsa::tracked(no_eq)]
fn declaration_positions(db: &dyn Db, file: File) -> FxHashMap<ItemId, usize> {
    declared(db, file).maps.iter().enumerate().map(|(position, (id, _))| (*id, position)).collect()
}

/// The items of a `.lan` file that have no body, with their ranges. An edit to a rule leaves them alone.
pub fn bare_declarations(db: &dyn Db, file: File) -> impl Iterator<Item = (lower::Source<'_>, &SourceMap)> {
    let (maps, positions) = (&declared(db, file).maps, declaration_positions(db, file));
    let bare = declarations(db, file).sources().into_iter().filter(|source| !source.kind.has_body());
    bare.filter_map(|source| Some((source, &maps[*positions.get(&source.id)?].1)))
}
