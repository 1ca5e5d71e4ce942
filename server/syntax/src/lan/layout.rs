//! Lines, indentation and bars: what decides where items and formulas end.

use super::ItemKind;
use crate::{is_blank, line_length, prefix_length, string_length};

/// A line that holds more than white space and a comment.
#[derive(Clone, Copy)]
pub(crate) struct Line<'t> {
    /// Without indentation, comment or trailing space.
    pub code: &'t str,
    /// Where the indentation starts.
    pub edge: usize,
    pub start: usize,
    /// Where the line break is.
    pub limit: usize,
    pub indentation: usize,
    pub after_blank: bool,
}

impl<'t> Line<'t> {
    pub fn end(&self) -> usize {
        self.start + self.code.len()
    }

    pub fn is_bar(&self) -> bool {
        bar_length(self.code).is_some()
    }

    /// Whether it starts with the `|` that separates productions.
    pub fn is_alternative(&self) -> bool {
        self.code.strip_prefix('|').is_some_and(|rest| !rest.starts_with(['-', '|', '=', '>']))
    }

    /// The kind of item that a keyword at its start opens, and the rest of the line.
    pub fn keyword(&self) -> Option<(ItemKind, &'t str)> {
        let length = self.code.bytes().take_while(u8::is_ascii_lowercase).count();
        let (word, rest) = self.code.split_at(length);
        let apart = rest.is_empty() || rest.starts_with(is_blank) || rest.starts_with(['"', ':']);
        let (kind, rest) = (ItemKind::of_keyword(word).filter(|_| apart)?, rest.trim_start());
        // A language may have `meaning` among its own keywords.
        let is_labelled = || rest.trim_start_matches(is_word_character).starts_with(':');
        (kind != ItemKind::Meaning || is_labelled()).then_some((kind, rest))
    }

    /// The kind of item that it opens, unless that is a rule.
    pub fn opens(&self) -> Option<(ItemKind, &'t str)> {
        let is_grammar = || self.code.as_bytes().windows(3).any(|bytes| bytes == b"::=");
        self.keyword().or_else(|| is_grammar().then_some((ItemKind::Grammar, self.code)))
    }
}

#[derive(Clone)]
pub(crate) struct Lines<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Lines<'t> {
    /// `at` is the start of a line.
    pub fn new(text: &'t str, at: usize) -> Lines<'t> {
        Lines { text, at }
    }
}

impl<'t> Iterator for Lines<'t> {
    type Item = Line<'t>;

    fn next(&mut self) -> Option<Line<'t>> {
        let mut after_blank = false;
        while self.at < self.text.len() {
            let rest = &self.text[self.at..];
            let whole = &rest[..line_length(rest)];
            let margin = prefix_length(whole, is_blank);
            let (edge, start, limit) = (self.at, self.at + margin, self.at + whole.len());
            self.at = limit + 1 + usize::from(rest[whole.len()..].starts_with("\r\n"));
            after_blank |= margin == whole.len();
            let code = code(&whole[margin..]);
            if !code.is_empty() {
                return Some(Line {
                    code,
                    edge,
                    start,
                    limit,
                    indentation: width(&whole[..margin]),
                    after_blank,
                });
            }
        }
        None
    }
}

/// A line without its comment and trailing space.
pub(super) fn code(line: &str) -> &str {
    let (mut at, mut quotes_close) = (0, true);
    while let Some(offset) = line.as_bytes()[at..].iter().position(|byte| matches!(byte, b'/' | b'"')) {
        at += offset;
        if line[at..].starts_with("//") {
            return line[..at].trim_end_matches(is_blank);
        }
        let string = if quotes_close { string_length(&line[at..]) } else { None };
        quotes_close &= string.is_some() || line[at..].starts_with('/');
        at += string.unwrap_or(1);
    }
    line.trim_end_matches(is_blank)
}

/// Where the name starts that ends a rule on one line, as in `(λx. e) v ⟶ e[v/x]    (Beta)`.
pub(super) fn label(code: &str) -> Option<usize> {
    let open = [(')', '('), (']', '[')].iter().find(|(close, _)| code.ends_with(*close))?.1;
    let (before, name) = code[..code.len() - 1].rsplit_once(open)?;
    let is_name =
        name.starts_with(char::is_alphanumeric) && !name.contains(|c| is_blank(c) || "()[]".contains(c));
    (is_name && (before.ends_with("  ") || before.ends_with('\t'))).then_some(before.len())
}

/// A quick test of the first byte, which every token and line gets.
pub(super) fn may_be_bar(text: &str) -> bool {
    matches!(text.as_bytes().first(), Some(b'-' | 0xE2))
}

/// The bytes of the dashes, if `text` starts with a bar and not with a long arrow.
pub(super) fn bar_length(text: &str) -> Option<usize> {
    let is_dash = |character| matches!(character, '-' | '─' | '—');
    if !may_be_bar(text) {
        return None;
    }
    let (dashes, rest) = text.split_at(prefix_length(text, is_dash));
    (dashes.chars().nth(2).is_some() && !rest.starts_with('>')).then_some(dashes.len())
}

/// The column of the offset `at`, if only white space precedes it on its line.
pub(super) fn indentation(text: &str, at: usize) -> Option<usize> {
    let before = text[..at].trim_end_matches(|character| is_blank(character) && !is_break(character));
    (before.is_empty() || before.ends_with(is_break)).then(|| width(&text[before.len()..at]))
}

/// Whether the text between two tokens holds a whole blank line.
pub(super) fn has_blank_line(gap: &str) -> bool {
    let mut lines = gap.split(if gap.contains('\n') { '\n' } else { '\r' });
    lines.next();
    lines.next_back();
    lines.any(|line| line.chars().all(is_blank))
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'' | '′')
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

fn width(margin: &str) -> usize {
    const TAB: usize = 4;
    margin.chars().fold(0, |column, character| match character {
        '\t' => (column / TAB + 1) * TAB,
        '\u{feff}' => column,
        _ => column + 1,
    })
}
