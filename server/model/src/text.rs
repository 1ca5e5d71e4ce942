//! What every reader of text needs. No part of a [`Language`](crate::Language) holds any of it.

use text_size::{TextRange, TextSize};

/// Some text, and where it stands. It may hold line breaks and comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<'t> {
    pub text: &'t str,
    pub range: TextRange,
}

impl<'t> Span<'t> {
    pub fn new(whole: &'t str, range: TextRange) -> Span<'t> {
        Span { text: &whole[range], range }
    }

    pub fn whole(text: &'t str) -> Span<'t> {
        Span { text, range: TextRange::up_to(TextSize::of(text)) }
    }

    /// Without so many bytes at each end.
    pub fn trimmed(self, front: usize, back: usize) -> Span<'t> {
        self.part(front, self.text.len() - back)
    }

    /// Its bytes `start..end`.
    pub fn part(self, start: usize, end: usize) -> Span<'t> {
        let text = &self.text[start..end];
        Span {
            text,
            range: TextRange::at(self.range.start() + TextSize::new(start as u32), TextSize::of(text)),
        }
    }
}

/// White space, or a byte order mark.
#[inline]
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// The bytes of the longest prefix whose characters all pass.
pub fn prefix_length(text: &str, passes: impl Fn(char) -> bool) -> usize {
    text.find(|character| !passes(character)).unwrap_or(text.len())
}
