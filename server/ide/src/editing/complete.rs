//! Completion, and the TeX commands that become symbols.

mod functions;
mod lan;
mod queries;

use std::path::Path;

use db::Kind;
use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

use super::{Edit, line_start};
use crate::{Analysis, Class};

pub(super) const ANNOTATIONS: &str = "left right with above below bind distinct env runtime line out tex";

/// More are left for when a further letter is typed.
const MOST_OFFERS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// What each replaces.
    pub range: TextRange,
    /// The likeliest first.
    pub items: Vec<Completion>,
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    /// What the typed letters are matched with.
    pub key: String,
    pub offer: Offer,
    pub detail: String,
    /// The text to insert, in pieces. Those marked `true` are places to fill in.
    pub pieces: Vec<(String, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    Name(Class),
    Keyword,
    Symbol,
}

impl Completion {
    fn word(text: &str, offer: Offer, detail: &str) -> Completion {
        Completion::form(text, offer, detail, vec![(text.into(), false)])
    }

    fn form(name: &str, offer: Offer, detail: &str, pieces: Vec<(String, bool)>) -> Completion {
        let label: String = pieces.iter().map(|(text, _)| text.as_str()).collect();
        // The places are left out, or typing the metavariable `T2` would offer `T1 → T2`.
        let keyword =
            pieces.iter().find(|(text, is_place)| !is_place && text.starts_with(char::is_alphabetic));
        let key = match keyword {
            Some((keyword, _)) if !keyword.starts_with(name) => format!("{keyword} {name}"),
            _ => name.into(),
        };
        Completion { label, key, offer, detail: detail.into(), pieces }
    }
}

impl Analysis {
    pub fn completions(&self, path: &Path, offset: TextSize) -> Completions {
        let (db, file, text) = (self.db(), self.file(path), self.text(path));
        let (kind, line) = (file.kind(db), &text[TextRange::new(line_start(text, offset), offset)]);
        if !is_code(line, kind) {
            return Completions::default();
        }
        let command = command_before(line).filter(|_| file.is_definition(db));
        let has_hyphens = kind == Kind::Lsql || line.trim_start().starts_with("remove ");
        let in_word =
            |it: char| it.is_alphanumeric() && it != 'λ' || "_'".contains(it) || has_hyphens && it == '-';
        let typed = command.unwrap_or(&line[line.trim_end_matches(in_word).len()..]);
        let range = TextRange::new(offset - TextSize::of(typed), offset);
        let mut items = match kind {
            _ if command.is_some() => symbols(),
            Kind::Ott => Vec::new(),
            Kind::Lan | Kind::Other => lan::offers(db, file, range),
            Kind::Lsql => queries::offers(db, file, range),
            Kind::Fun => functions::offers(db, file, range),
        };
        let (typed, mut seen) = (typed.to_lowercase(), FxHashSet::default());
        items.retain(|item| {
            let mut letters = item.key.chars().flat_map(char::to_lowercase);
            typed.chars().all(|wanted| letters.any(|it| it == wanted)) && seen.insert(item.label.clone())
        });
        items.sort_by_cached_key(|item| !item.key.to_lowercase().starts_with(&typed));
        let is_cut_short = items.len() > MOST_OFFERS;
        items.truncate(MOST_OFFERS);
        Completions { range, items, is_cut_short }
    }

    /// The symbol for a TeX command that the blank just before the offset has ended.
    pub fn symbol_typed(&self, path: &Path, offset: TextSize) -> Option<Edit> {
        let (db, file, text) = (self.db(), self.file(path), self.text(path));
        let line = text[TextRange::new(line_start(text, offset), offset)].strip_suffix(' ')?;
        let command = command_before(line).filter(|_| file.is_definition(db) && is_code(line, Kind::Lan))?;
        let (_, symbol) = notation::tex::commands().find(|(name, _)| *name == command)?;
        Some((
            TextRange::at(offset - TextSize::of(command) - TextSize::of(' '), TextSize::of(command)),
            symbol.into(),
        ))
    }
}

/// Whether the end of this first part of a line is outside comments and strings.
fn is_code(mut line: &str, kind: Kind) -> bool {
    while let Some(first) = line.chars().next() {
        let length = if first == '"' { syntax::string_length(line) } else { Some(first.len_utf8()) };
        match length.filter(|_| !(line.starts_with("//") || kind == Kind::Fun && first == '#')) {
            Some(length) => line = &line[length..],
            None => return false,
        }
    }
    true
}

/// The backslash and the letters that end the text, unless that is the second half of `/\`.
fn command_before(line: &str) -> Option<&str> {
    let before = line.trim_end_matches(|it: char| it.is_ascii_alphabetic()).strip_suffix('\\')?;
    (!before.ends_with('/')).then(|| &line[before.len()..])
}

fn symbols() -> Vec<Completion> {
    let offer = |(name, symbol): (&str, char)| Completion {
        pieces: vec![(symbol.into(), false)],
        ..Completion::word(name, Offer::Symbol, &symbol.to_string())
    };
    let mut offers: Vec<_> = notation::tex::commands().map(offer).collect();
    offers.sort_by_key(|offer| offer.label.len());
    offers
}
