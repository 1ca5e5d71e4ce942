//! The words of a production as terminals, slots and lists.

use model::{Fault, NodeId, Symbol};
use notation::scannerless::{Name, Names, Suffix};
use syntax::TextRange;
use syntax::ott::ast::{Span, without_quotes};

use super::declare::bad;
use super::notes::Notes;
use super::{Element, List, Slot, Target};

/// Lists are looked for in time that grows with the square of this.
const MOST_WORDS: usize = 1000;

type Read<T> = Result<T, Fault<TextRange>>;

#[derive(Clone, PartialEq)]
enum Word {
    Terminal(Symbol),
    Name(Name),
    /// With the least number of items.
    Dots(usize),
    /// `</`, `//` or `/>`
    Mark(Symbol),
}

struct Reader<'a> {
    words: Vec<Word>,
    spans: &'a [Span<'a>],
    names: &'a Names,
    notes: &'a mut Notes,
    /// The names of the slots so far, each with whether it is in a list.
    taken: Vec<(Symbol, bool)>,
}

/// Reports why, if the words are no production.
pub(super) fn read(
    spans: &[Span],
    production: Symbol,
    names: &Names,
    notes: &mut Notes,
) -> Option<Vec<Element>> {
    let words = spans.iter().map(|span| word(*span, production, names, notes)).collect::<Read<Vec<Word>>>();
    let elements = words.and_then(|words| Reader { words, spans, names, notes, taken: Vec::new() }.all());
    elements.map_err(|fault| notes.sink.report(fault)).ok()
}

pub(super) fn range(spans: &[Span]) -> Option<TextRange> {
    Some(spans.first()?.range.cover(spans.last()?.range))
}

fn word(span: Span, production: Symbol, names: &Names, notes: &mut Notes) -> Read<Word> {
    match span.text {
        ".." | "..." | "...." => return Ok(Word::Dots(span.text.len() - 2)),
        "</" | "//" | "/>" => return Ok(Word::Mark(span.text.into())),
        _ => {}
    }
    let span = Some(without_quotes(span)).filter(|inner| !inner.text.is_empty()).unwrap_or(span);
    match &names.whole(span.text)[..] {
        [] => {
            notes.mention(span.range, Target::Token(production));
            Ok(Word::Terminal(span.text.into()))
        }
        [name] => {
            notes.name(span, names);
            Ok(Word::Name(name.clone()))
        }
        [first, second, ..] if first.root == second.root => {
            Err(bad(span.range, format!("two sorts have the root `{}`", first.root))
                .help("write another root here"))
        }
        [first, second, ..] => {
            let message =
                format!("`{}` can have the root `{}` or the root `{}`", span.text, first.root, second.root);
            Err(bad(span.range, message).help("rename one of the roots"))
        }
    }
}

impl Reader<'_> {
    fn all(mut self) -> Read<Vec<Element>> {
        if let Some(extra) = self.spans.get(MOST_WORDS) {
            return Err(bad(extra.range, format!("a production can have at most {MOST_WORDS} elements")));
        }
        // The words from `start` to `at` are plain, and not yet elements.
        let (mut elements, mut start, mut at) = (Vec::new(), 0, 0);
        while let Some(word) = self.words.get(at) {
            let (first, end, list) = match word {
                &Word::Dots(least) => self.dots(start, at, least)?,
                Word::Mark(mark) if *mark == "</" => self.comprehension(at)?,
                Word::Mark(mark) => {
                    return Err(bad(self.spans[at].range, format!("this `{mark}` follows no `</`"))
                        .help(format!("as a terminal, it is `'{mark}'`")));
                }
                _ => {
                    at += 1;
                    continue;
                }
            };
            elements.extend(self.plain(start..first)?);
            elements.push(Element::List(list));
            (start, at) = (end, end);
        }
        elements.extend(self.plain(start..at)?);
        Ok(elements)
    }

    fn plain(&mut self, places: std::ops::Range<usize>) -> Read<Vec<Element>> {
        places.map(|place| self.element(place, None)).collect()
    }

    /// In a list, `index` is the part of the suffix that counts the items.
    fn element(&mut self, place: usize, index: Option<usize>) -> Read<Element> {
        let range = self.spans[place].range;
        let name = match &self.words[place] {
            Word::Terminal(text) => return Ok(Element::Token(*text)),
            Word::Name(name) => name,
            _ => {
                return Err(bad(range, "a list cannot hold another")
                    .help("give the inner list a nonterminal of its own"));
            }
        };
        let mut text = index.map_or_else(|| name.text(), |index| name.family(index));
        if index.is_none() && self.taken.contains(&(text, false)) {
            let help = format!("tell them apart by suffixes, as in `{0}1` and `{0}2`", name.root);
            return Err(bad(range, format!("`{text}` stands twice in this production")).help(help));
        }
        while index.is_some() && self.taken.contains(&(text, true)) {
            text = format!("{text}'").as_str().into();
        }
        self.taken.push((text, index.is_some()));
        let node: NodeId = self.notes.sink.map.add(range);
        Ok(Element::Slot(Slot { name: text, sort: name.sort, node }))
    }

    /// The ends of the range, and the place of its index in each word, if the runs differ in one index.
    fn difference(&self, first: &[Word], last: &[Word]) -> Option<((Suffix, Suffix), Vec<usize>)> {
        let (mut ends, mut indices) = (None, Vec::new());
        for pair in first.iter().zip(last) {
            let changes = match pair {
                (Word::Terminal(a), Word::Terminal(b)) if a == b => Vec::new(),
                (Word::Name(a), Word::Name(b)) => a.change(b)?,
                _ => return None,
            };
            if changes.iter().any(|&(_, from, to)| *ends.get_or_insert((from, to)) != (from, to)) {
                return None;
            }
            indices.push(changes.first().map_or(usize::MAX, |change| change.0));
        }
        Some((ends?, indices))
    }

    /// The list around the dots at `at`, with where it starts and ends.
    fn dots(&mut self, start: usize, at: usize, least: usize) -> Read<(usize, usize, List)> {
        let separator = match (self.words[start..at].last(), self.words.get(at + 1)) {
            (Some(Word::Terminal(before)), Some(Word::Terminal(after))) if before == after => Some(*before),
            _ => None,
        };
        let found = [separator, None].into_iter().find_map(|separator| {
            let gap = usize::from(separator.is_some());
            let (before, after) = (&self.words[start..at - gap], &self.words[at + 1 + gap..]);
            let mut lengths = (1..=before.len().min(after.len())).rev();
            let (ends, indices) =
                lengths.find_map(|len| self.difference(&before[before.len() - len..], &after[..len]))?;
            Some((separator, gap + indices.len(), ends, indices))
        });
        let Some((separator, reach, ends, indices)) = found else {
            let help = "write them as in `t1 , .. , tn`, after `indexvar n ::=`";
            return Err(bad(
                self.spans[at].range,
                "the two sides of these dots must differ in one index only",
            )
            .help(help));
        };
        let first = at - reach;
        let item = (first..)
            .zip(indices)
            .map(|(place, index)| self.element(place, Some(index)))
            .collect::<Read<_>>()?;
        Ok((first, at + 1 + reach, List { item, separator, least, ends }))
    }

    fn comprehension(&mut self, at: usize) -> Read<(usize, usize, List)> {
        let is = |place: &usize, text: &str| matches!(&self.words[*place], Word::Mark(mark) if *mark == text);
        let close = (at..self.words.len()).find(|place| is(place, "/>"));
        let slashes: Vec<usize> = (at..close.unwrap_or(at)).filter(|place| is(place, "//")).collect();
        let fault = || {
            bad(self.spans[at].range, "this is no list comprehension")
                .help("write it as in `</ ti // , // i />`, after `indexvar i ::=`")
        };
        let (end, separator, last) = match (&slashes[..], close) {
            (&[only], Some(_)) if only > at + 1 => (only, None, only),
            (&[first, last], Some(_)) if first > at + 1 && last == first + 2 => {
                (first, Some(without_quotes(self.spans[first + 1]).text.into()), last)
            }
            _ => return Err(fault()),
        };
        let close = close.unwrap_or(last);
        let bound: Vec<&str> =
            self.spans[last + 1..close].iter().map(|span| without_quotes(*span).text).collect();
        let (index, ends) = self.names.bound(&bound.join(" ")).ok_or_else(fault)?;
        let least = bound.iter().find(|word| word.starts_with("..")).map_or(0, |dots| dots.len() - 2);
        let mut item = Vec::new();
        for place in at + 1..end {
            let position = match &self.words[place] {
                Word::Name(name) => name.suffix.iter().position(|part| *part == Suffix::Index(index)),
                _ => None,
            };
            item.push(self.element(place, Some(position.unwrap_or(usize::MAX)))?);
        }
        Ok((at, close + 1, List { item, separator, least, ends: super::terms::ends(index, ends) }))
    }
}
