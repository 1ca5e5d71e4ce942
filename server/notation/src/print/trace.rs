//! Which part of a term each piece of its text came from.

use std::ops::Range;

use model::{Symbol, Term};

/// Ranges count pieces.
#[derive(Default)]
pub struct Trace<'a> {
    /// Where each piece starts in the text, and the innermost term that it belongs to.
    pub pieces: Vec<(usize, Option<&'a Term>)>,
    pub terms: Vec<(&'a Term, Range<usize>)>,
    /// Inner ones first.
    pub templates: Vec<Template>,
    pub current: Option<&'a Term>,
}

/// One use of a notation that has its own TeX.
pub struct Template {
    pub tex: Symbol,
    pub pieces: Range<usize>,
    pub slots: Vec<Range<usize>>,
}

impl Trace<'_> {
    /// The bytes of these pieces, without the blank after them.
    pub fn bytes(&self, text: &str, pieces: &Range<usize>) -> Range<usize> {
        let at = |piece: usize| self.pieces.get(piece).map_or(text.len(), |(start, _)| *start);
        let start = at(pieces.start);
        start..start + text[start..at(pieces.end)].trim_end_matches(' ').len()
    }
}
