//! Inlay hints: the modes of judgments, and the types that nobody wrote.

use std::path::Path;

use db::Kind;
use lower::{Item, ItemKind};
use model::{Formula, Mode};
use text_size::{TextRange, TextSize};

use crate::symbols::{mentions, mentions_of_item};
use crate::{Analysis, Class};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub at: TextSize,
    pub label: String,
    /// A type follows its name. A mode precedes its term.
    pub is_type: bool,
}

impl Analysis {
    pub fn hints(&self, path: &Path, range: TextRange) -> Vec<Hint> {
        let mut hints = match self.file(path).kind(self.db()) {
            Kind::Ott => Vec::new(),
            Kind::Lan | Kind::Other => self.definition_hints(path, range),
            Kind::Fun => self.inferred_types(path, range),
            Kind::Lsql => Vec::new(),
        };
        hints.retain(|hint| range.contains_inclusive(hint.at));
        hints.sort_by_key(|hint| hint.at);
        hints
    }

    fn definition_hints(&self, path: &Path, range: TextRange) -> Vec<Hint> {
        let (db, file) = (self.db(), self.file(path));
        let (scope, mut hints) = (db::scope(db, file), Vec::new());
        let mode = |at, label: &str| Hint { at, label: label.into(), is_type: false };
        for entry in db::outline(db, file).entries.iter().filter(|it| it.range.intersect(range).is_some()) {
            match (entry.kind, db::body(db, file, entry.id)) {
                (_, Some(Item::Rule(rule))) => {
                    let mut visit = |premise: &Formula| {
                        let Some((name, terms)) = premise.as_judgment() else { return };
                        let places = scope.grammar.judgment(&name).into_iter().flat_map(|it| &it.places);
                        let outputs = terms.iter().zip(places).filter(|(_, place)| place.mode == Mode::Out);
                        let written = outputs.filter(|(term, _)| term.node != model::NodeId::WHOLE);
                        let places = written.filter_map(|(term, _)| db::place(db, entry.id.at(term.node)));
                        hints.extend(places.map(|(_, place)| mode(place.start(), "out")));
                    };
                    rule.premises.iter().for_each(|premise| premise.walk(&mut visit));
                }
                (ItemKind::Judgment, _) => {
                    let judgment = scope.grammar.judgments.iter().find(|it| it.id == entry.id);
                    let mut variables = mentions_of_item(db, file, entry);
                    variables.retain(|mention| mention.class() == Class::Variable);
                    for (place, variable) in judgment.iter().flat_map(|it| &it.places).zip(variables) {
                        match place.mode {
                            Mode::In => hints.push(mode(variable.range.start(), "in")),
                            Mode::Out => hints.push(mode(variable.range.start(), "out")),
                            Mode::Any => {}
                        }
                    }
                }
                (ItemKind::Def, _) => {
                    let name = mentions_of_item(db, file, entry).into_iter().find(|it| it.declares);
                    hints.extend(name.and_then(|name| {
                        let sort = scope.definitions.iter().find(|it| it.name == name.name.text)?.sort?;
                        unstated(self.text(path), name.range.end(), &sort)
                    }));
                }
                _ => {}
            }
        }
        hints
    }

    fn inferred_types(&self, path: &Path, range: TextRange) -> Vec<Hint> {
        let all = mentions(self.db(), self.file(path));
        let mut names =
            all.iter().filter(|it| it.declares && it.class() == Class::Function).map(|it| it.range.end());
        // Inference takes the whole file.
        if !names.any(|end| range.contains_inclusive(end) && unstated(self.text(path), end, "").is_some()) {
            return Vec::new();
        }
        let hint = |typed: crate::Typed| {
            let next = all.get(all.partition_point(|it| it.range.start() < typed.at.range.start()));
            let name = next.filter(|it| it.declares && it.name.text == typed.subject.as_str())?;
            unstated(self.text(path), name.range.end(), &typed.ty)
        };
        self.types(path).into_iter().filter_map(hint).collect()
    }
}

/// The hint for a name that ends at the offset, unless its type is written.
fn unstated(text: &str, at: TextSize, ty: &str) -> Option<Hint> {
    let is_unstated = text[at.into()..].trim_start().starts_with('=');
    is_unstated.then(|| Hint { at, label: format!(": {ty}"), is_type: true })
}
