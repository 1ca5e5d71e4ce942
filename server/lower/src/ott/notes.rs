//! What is noted while an item is read: its ranges, its faults, and which word names what.

use model::{Fault, SourceMap, Symbol};
use notation::scannerless::Names;
use syntax::ott::ast::{self, Part, Span};
use syntax::ott::is_in_name;
use syntax::{TextRange, TextSize, prefix_length};

use super::{Hom, Source};
use crate::Sink;

/// The ranges of an item, from its start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Places {
    pub map: SourceMap,
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub range: TextRange,
    pub target: Target,
    pub declares: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A root without its suffix, or an index in a suffix.
    Root(Symbol),
    /// A whole symbolic name.
    Variable(Symbol),
    /// The name of the production with this full name. It may be written without its prefix.
    Production(Symbol),
    /// Terminals of the production with this full name.
    Token(Symbol),
    /// A concrete atom of the sort with this first root.
    Atom(Symbol),
    /// The name of the rule with this full name.
    Rule(Symbol),
}

pub(super) struct Notes {
    pub sink: Sink,
    mentions: Vec<Mention>,
}

/// The bytes `from..to` of a span.
pub(super) fn part(whole: Span, from: usize, to: usize) -> Span {
    Span { text: &whole.text[from..to], range: syntax::range(from, to) + whole.range.start() }
}

/// The longest runs of characters that all pass.
pub(super) fn runs(whole: Span, passes: impl Fn(char) -> bool) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + whole.text[at..].find(&passes)?;
        at = start + prefix_length(&whole.text[start..], &passes);
        Some(part(whole, start, at))
    })
}

/// What stands between `[[` and `]]`.
pub(super) fn quotations(text: Span) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let open = at + text.text[at..].find("[[")?;
        let start = open + prefix_length(&text.text[open..], |it| it == '[');
        let close = start + text.text[start..].find("]]")?;
        let inner = &text.text[start..close];
        // In `[[t[T]]]` and `[[[T]t]]`, a bracket next to the quotes belongs to the term.
        let (opened, closed) = (inner.matches('[').count(), inner.matches(']').count());
        let after = prefix_length(&text.text[close + 2..], |it| it == ']').min(opened.saturating_sub(closed));
        at = close + 2 + after;
        Some(part(text, start - (start - open - 2).min(closed.saturating_sub(opened)), close + after))
    })
}

pub(super) fn homs(written: &[ast::Hom]) -> Vec<Hom> {
    written
        .iter()
        .map(|hom| Hom { name: hom.name.text.into(), body: hom.body.text.replace("\r\n", "\n") })
        .collect()
}

impl Notes {
    /// The item, and notes that already have the faults of its syntax.
    pub fn read<'t>(source: &Source<'t>) -> (Part<'t>, Notes) {
        let parse = syntax::ott::parse(source.kind, source.text);
        let map = SourceMap::new(TextRange::up_to(TextSize::of(source.text)));
        let mut sink = Sink { id: source.id, map, faults: Vec::new() };
        let item = Part::read(&parse.tree(), source.text);
        parse.faults.into_iter().for_each(|fault| sink.report(fault));
        (item, Notes { sink, mentions: Vec::new() })
    }

    pub fn finish(mut self) -> (Places, Vec<Fault>) {
        self.mentions.sort_by_key(|mention| (mention.range.start(), mention.range.end()));
        self.mentions.dedup();
        (Places { map: self.sink.map, mentions: self.mentions }, self.sink.faults)
    }

    pub fn mention(&mut self, range: TextRange, target: Target) {
        self.mentions.push(Mention { range, target, declares: false });
    }

    pub fn declare(&mut self, range: TextRange, target: Target) {
        self.mentions.push(Mention { range, target, declares: true });
    }

    /// Notes the word if it is a symbolic name.
    pub fn name(&mut self, word: Span, names: &Names) {
        let Some(name) = names.whole(word.text).pop() else { return };
        let mut at = name.root.len();
        self.mention(part(word, 0, at).range, Target::Root(name.root));
        self.mention(word.range, Target::Variable(word.text.into()));
        for suffix in name.suffix {
            if let Some(index) = suffix.index() {
                self.mention(part(word, at, at + index.len()).range, Target::Root(index));
            }
            at += suffix.to_string().len();
        }
    }

    /// Notes the words of a text that are symbolic names.
    pub fn names_in(&mut self, text: Span, names: &Names) {
        runs(text, is_in_name).for_each(|word| self.name(word, names));
    }

    /// Notes the names that the homs of an item quote, and those in its bindspecs.
    pub fn quoted_names(&mut self, item: &Part, names: &Names) {
        for quotation in item.homs.iter().flat_map(|hom| quotations(hom.body)) {
            self.names_in(quotation, names);
        }
        for bindspec in &item.bindspecs {
            for (place, word) in bindspec.iter().enumerate() {
                let is_function = bindspec.get(place + 1).is_some_and(|next| matches!(next.text, "(" | "="));
                if !is_function && !matches!(word.text, "bind" | "in" | "union" | "IN") {
                    self.name(*word, names);
                }
            }
        }
        item.roots.iter().chain(&item.entries).for_each(|inner| self.quoted_names(inner, names));
    }
}
