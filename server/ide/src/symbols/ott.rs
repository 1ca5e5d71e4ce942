//! The mentions and the outline of an `.ott` file. Things go by the names that a `.lan` file has for them.

use db::{Db, File};
use lower::ott::{self, Definition, ItemKind, Meaning, Target};
use text_size::{TextRange, TextSize};

use super::{Class, Heading, Mention, Name, Spelling};

/// What the front end has found, with ranges in the file and the start of each one's item.
fn written(db: &dyn Db, file: File) -> impl Iterator<Item = (ott::Mention, TextSize)> {
    let items = db::ott::entries(db, file).iter().filter_map(move |entry| db::ott::places(db, entry.id));
    items.flat_map(|(start, places)| {
        places.mentions.iter().map(move |it| (ott::Mention { range: it.range + start, ..*it }, start))
    })
}

pub(super) fn mentions(db: &dyn Db, file: File) -> Vec<Mention> {
    let definition = db::ott::definition(db, db::ott::home(db, file));
    let mut found: Vec<Mention> = Vec::new();
    for (ott::Mention { range, target, declares }, item) in written(db, file) {
        let mention = match target {
            Target::Root(root) => {
                let Some(sort) = definition.sort(root) else { continue };
                Mention::new(range, Class::Category, sort.category).spelt(Spelling::Token)
            }
            Target::Variable(name) => {
                let root = found
                    .pop_if(|last| last.range.start() == range.start() && last.class() == Class::Category);
                let category = root.map(|root| root.name.text);
                Mention { category, ..Mention::new(range, Class::Variable, name).within(item) }
            }
            Target::Production(name) => production(definition, range, name),
            Target::Token(name) => {
                let token =
                    |range| production(definition, range, name).spelt(Spelling::Token).declaring(declares);
                found.extend(words(file.text(db), range).map(token));
                continue;
            }
            Target::Rule(name) => Mention::new(range, Class::Rule, name),
            Target::Atom(_) => continue,
        };
        // An index is part of the name that it is the suffix of.
        if found.last().is_none_or(|last| last.range.end() <= range.start()) {
            found.push(mention.declaring(declares));
        }
    }
    found
}

/// A run of terminals such as `max(`, cut where its keywords start and end.
fn words(text: &str, mut rest: TextRange) -> impl Iterator<Item = TextRange> {
    let class = |it: char| (it.is_ascii_alphanumeric() || it == '_', it.is_whitespace());
    let pieces = std::iter::from_fn(move || {
        let first = class(text[rest].chars().next()?);
        let length = TextSize::new(syntax::prefix_length(&text[rest], |it| class(it) == first) as u32);
        let piece = TextRange::at(rest.start(), length);
        rest = TextRange::new(piece.end(), rest.end());
        Some(piece)
    });
    pieces.filter(|piece| !text[*piece].starts_with(char::is_whitespace))
}

fn production(definition: &Definition, range: TextRange, name: model::Symbol) -> Mention {
    match definition.production(name).map(|production| production.meaning) {
        Some(Meaning::Judgment(judgment)) => Mention::new(range, Class::Judgment, judgment),
        Some(Meaning::Condition) => Mention::new(range, Class::Judgment, name),
        Some(Meaning::Function | Meaning::Opaque) => Mention::new(range, Class::Function, name),
        _ => Mention::new(range, Class::Constructor, name),
    }
}

/// The file of the definition that declares the name.
pub(super) fn home(db: &dyn Db, file: File, name: Name) -> Option<(File, Name)> {
    let declares = |file: &File| super::mentions(db, *file).iter().any(|it| it.declares && it.name == name);
    Some((db::sources(db, file).into_iter().find(declares)?, name))
}

pub(super) fn roots(db: &dyn Db, file: File, root: &str) -> Vec<TextRange> {
    let mut places: Vec<_> = written(db, file)
        .filter(|(it, _)| it.target == Target::Root(root.into()))
        .map(|(it, _)| it.range)
        .collect();
    places.sort_by_key(|place| place.start());
    places
}

/// Each sort with its productions, and each judgment with its rules.
pub(super) fn outline(db: &dyn Db, file: File) -> Vec<Heading> {
    let text = file.text(db);
    let heading = |class, range, focus: TextRange| Heading {
        name: text[focus].into(),
        class,
        range,
        focus,
        children: Vec::new(),
    };
    let mut headings: Vec<Heading> = Vec::new();
    for entry in db::ott::entries(db, file) {
        let Some(focus) = entry.name.filter(|name| !name.is_empty()) else { continue };
        match entry.kind {
            ItemKind::Metavar | ItemKind::Indexvar | ItemKind::Nonterminal => {
                let Some((start, places)) = db::ott::places(db, entry.id) else { continue };
                let named = places
                    .mentions
                    .iter()
                    .filter(|it| it.declares && matches!(it.target, Target::Production(_)));
                let children =
                    named.map(|it| heading(Class::Constructor, it.range + start, it.range + start));
                headings.push(Heading {
                    children: children.collect(),
                    ..heading(Class::Category, entry.range, focus)
                });
            }
            ItemKind::Defn => headings.push(heading(Class::Judgment, entry.range, focus)),
            ItemKind::Fun => headings.push(heading(Class::Function, entry.range, focus)),
            ItemKind::Rule => {
                let rule = heading(Class::Rule, entry.range, focus);
                match headings.last_mut().filter(|last| last.class == Class::Judgment) {
                    Some(judgment) => {
                        judgment.range = judgment.range.cover(rule.range);
                        judgment.children.push(rule);
                    }
                    None => headings.push(rule),
                }
            }
            _ => {}
        }
    }
    headings
}
