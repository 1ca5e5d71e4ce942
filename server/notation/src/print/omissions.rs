//! The parts of a production that a term leaves unwritten.

use std::ops::Range;

use model::{Bounds, Element, Sequence, Term, TermKind};

use crate::levels::{Fixity, adjoining};
use crate::spelling::bracketed;
use crate::template::Parts;

/// By their places among the elements that are no blanks.
pub struct Omissions {
    /// Those beside an empty sequence.
    pub separators: Vec<usize>,
    /// The insides of brackets that hold a sequence, and where anything may stand. They are written as dots.
    pub elided: Vec<Range<usize>>,
}

impl Omissions {
    pub fn of(solids: &[&Element], parts: &Parts, fixity: Fixity) -> Omissions {
        let is_empty = |at: &usize| match solids[*at] {
            Element::Sequence(sequence) => longest_column(sequence, parts).is_empty(),
            _ => false,
        };
        let separators = (0..solids.len()).filter(is_empty).filter_map(|at| adjoining(solids, at, fixity));
        let mut omissions = Omissions { separators: separators.collect(), elided: Vec::new() };
        if parts.open.is_empty() {
            return omissions;
        }
        let is_open = |element: &&Element| match element {
            Element::Sequence(sequence) => sequence
                .row
                .iter()
                .any(|cell| matches!(cell, Element::Slot(var) if parts.open.contains(&var.name))),
            _ => false,
        };
        let is_anything = |element: &&Element| match element {
            Element::Slot(var) => parts.slot(var.name).is_none_or(|term| term.kind == TermKind::Wildcard),
            Element::Sequence(_) => is_open(element),
            _ => true,
        };
        let tokens = solids.iter().map(|it| if let Element::Token(token) = it { token.as_str() } else { "" });
        omissions.elided = bracketed(tokens);
        omissions.elided.retain(|inside| {
            solids[inside.clone()].iter().any(is_open) && solids[inside.clone()].iter().all(is_anything)
        });
        omissions
    }
}

pub fn longest_column<'p, 'a>(
    sequence: &Sequence,
    parts: &'p Parts<'a>,
) -> &'p [(&'a Term, Option<&'a Bounds>)] {
    let columns = sequence.row.iter().filter_map(|element| match element {
        Element::Slot(var) => Some(parts.column(var.name)),
        _ => None,
    });
    columns.max_by_key(|column| column.len()).unwrap_or(&[])
}
