//! Cutting a text at a word of ours, which the language that it is written in may have too.

use model::SourceMap;
use syntax::lan::ast::Span;

use super::part;
use super::program::Reading;

/// Each attempt reads the whole text, so their number must not grow with its length.
const MOST_CUTS: usize = 32;

/// Where the word stands outside strings and comments, and within how many brackets.
pub(super) fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = (usize, usize)> + 't {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut depth, mut quoted, mut escaped, mut comment) = (0_usize, false, false, false);
    text.char_indices().filter_map(move |(at, letter)| {
        let (before, rest) = text.split_at(at);
        let outside = !quoted && !comment;
        let found = rest.strip_prefix(word).filter(|_| outside).filter(|after| {
            !word.starts_with(is_letter) || !(before.ends_with(is_letter) || after.starts_with(is_letter))
        });
        let found = found.map(|_| (at, depth));
        match letter {
            _ if std::mem::take(&mut escaped) => {}
            '\n' => (quoted, comment) = (false, false),
            '\\' => escaped = quoted,
            '"' if !comment => quoted = !quoted,
            '/' if outside => comment = rest.starts_with("//"),
            '(' | '[' | '{' if outside => depth += 1,
            ')' | ']' | '}' if outside => depth = depth.saturating_sub(1),
            _ => {}
        }
        found
    })
}

/// What stands before and after each of the words. Those within the fewest brackets come first.
pub(super) fn cuts<'t>(whole: Span<'t>, words: &[&str]) -> Vec<(Span<'t>, Span<'t>)> {
    let mut found = Vec::new();
    for word in words {
        found.extend(occurrences(whole.text, word).map(|(at, depth)| (depth, at, at + word.len())));
    }
    found.sort_unstable();
    let sides = |&(_, start, end): &_| (part(whole, 0, start), part(whole, end, whole.text.len()));
    found.iter().take(MOST_CUTS).map(sides).collect()
}

/// The parts between the separators that no brackets enclose.
pub(super) fn split<'t>(whole: Span<'t>, separator: &str) -> Vec<Span<'t>> {
    let ends = occurrences(whole.text, separator).filter(|(_, depth)| *depth == 0).map(|(at, _)| at);
    let mut start = 0;
    let piece = |end: usize| part(whole, std::mem::replace(&mut start, end + separator.len()), end);
    ends.chain([whole.text.len()]).map(piece).collect()
}

/// The first candidate that can be read, or else the fault of the one that got furthest.
pub(super) fn first_reading<C, T>(
    candidates: impl IntoIterator<Item = C>,
    read: impl Fn(C, &mut SourceMap) -> Reading<T>,
    map: &mut SourceMap,
) -> Option<Reading<T>> {
    let mut furthest = None::<model::Fault<syntax::TextRange>>;
    for candidate in candidates {
        let mut attempt = map.clone();
        match read(candidate, &mut attempt) {
            Ok(value) => {
                *map = attempt;
                return Some(Ok(value));
            }
            Err(fault) if furthest.as_ref().is_none_or(|it| it.at.start() < fault.at.start()) => {
                furthest = Some(fault)
            }
            Err(_) => {}
        }
    }
    furthest.map(Err)
}
