//! The outline of a file, the symbols of the workspace, and what folds.

use std::path::Path;

use db::{Db, File, Kind};
use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

use super::{Class, Mention, Spelling, mentions};
use crate::{Analysis, Location};

const MOST_SYMBOLS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    pub class: Class,
    pub range: TextRange,
    /// Of its name.
    pub focus: TextRange,
    pub children: Vec<Heading>,
}

impl Analysis {
    pub fn outline(&self, path: &Path) -> Vec<Heading> {
        outline(self.db(), self.file(path))
    }

    /// The declarations whose names hold the letters of `query` in order, the closest first.
    pub fn workspace_symbols(&self, query: &str) -> Vec<(Heading, Location)> {
        let (db, query) = (self.db(), query.to_lowercase());
        let parts = |file| db::sources(db, file).into_iter().chain(db::attached_queries(db, file).to_vec());
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        for file in db::definitions(db).flat_map(parts).filter(|file| seen.insert(*file)) {
            for mut heading in outline(db, file) {
                for heading in std::mem::take(&mut heading.children).into_iter().chain([heading]) {
                    let name = heading.name.to_lowercase();
                    let mut letters = name.chars();
                    if query.chars().all(|wanted| letters.any(|letter| letter == wanted)) {
                        let location = self.location((file, heading.focus));
                        found.push(((!name.contains(&query), name.len()), heading, location));
                    }
                }
            }
        }
        found.sort_by_key(|(rank, ..)| *rank);
        found.into_iter().take(MOST_SYMBOLS).map(|(_, heading, location)| (heading, location)).collect()
    }

    /// The items of several lines, and the runs of comment lines.
    pub fn folds(&self, path: &Path) -> Vec<TextRange> {
        let (db, file, text) = (self.db(), self.file(path), self.text(path));
        let mut folds: Vec<TextRange> = db::item_ranges(db, file).iter().map(|(_, range)| *range).collect();
        let (mut start, mut in_comment) = (TextSize::default(), false);
        for line in text.split_inclusive('\n') {
            let (code, place) = (line.trim_start(), TextRange::at(start, TextSize::of(line.trim_end())));
            let is_comment = code.starts_with(file.kind(db).comment())
                || (file.kind(db) == Kind::Fun && code.starts_with('#'));
            match folds.last_mut() {
                Some(run) if is_comment && in_comment => *run = run.cover(place),
                _ => folds.extend(is_comment.then_some(place)),
            }
            (start, in_comment) = (start + TextSize::of(line), is_comment);
        }
        folds.retain(|fold| text[*fold].contains('\n'));
        folds.sort_by_key(|fold| fold.start());
        folds
    }
}

fn outline(db: &dyn Db, file: File) -> Vec<Heading> {
    if file.kind(db) == Kind::Ott {
        return super::ott::outline(db, file);
    }
    let (all, text, is_definition) = (mentions(db, file), file.text(db), file.is_definition(db));
    let named = |mention: &Mention, range| Heading {
        name: mention.name.text.to_string(),
        class: mention.class(),
        range,
        focus: mention.range,
        children: Vec::new(),
    };
    let heading = |&(id, range): &(model::ItemId, TextRange)| {
        let from = |offset| all.partition_point(|mention| mention.range.start() < offset);
        let declared = all[from(range.start())..from(range.end())]
            .iter()
            .filter(|it| it.declares && it.class() != Class::Field);
        let is_rule = is_definition && matches!(db::body(db, file, id), Some(lower::Item::Rule(_)));
        let own = match is_rule {
            true => declared.clone().find(|it| it.class() == Class::Rule),
            false => declared.clone().find(|it| it.class() != Class::Column),
        };
        let Some(own) = own else {
            let conclusion = match is_definition.then(|| db::body(db, file, id)).flatten() {
                Some(lower::Item::Rule(rule)) => db::place(db, id.at(rule.conclusion.node))?.1,
                _ if file.kind(db) == Kind::Lsql => range,
                _ => return None,
            };
            let name = model::wording::shortened(&text[conclusion]);
            let class = if is_rule || name.starts_with("TEST") { Class::Rule } else { Class::Table };
            return Some(Heading { name, class, range, focus: conclusion, children: Vec::new() });
        };
        let mut parts: Vec<&Mention> = declared.filter(|it| !is_rule && it.name != own.name).collect();
        // A production is listed once, at its name if that is written.
        let mut seen = FxHashSet::default();
        parts.sort_by_key(|it| it.spelling != Spelling::Name);
        parts.retain(|it| seen.insert(it.name));
        parts.sort_by_key(|it| it.range.start());
        Some(Heading { children: parts.iter().map(|it| named(it, it.range)).collect(), ..named(own, range) })
    };
    db::item_ranges(db, file).iter().filter_map(heading).filter(|it| !it.name.is_empty()).collect()
}
