//! The names of functions that show where their arguments go, as `_ ⊓ _` and `⟦_⟧` do.

use crate::spelling::{prefix_length, word_len};

pub const PLACE: &str = "_";
pub const BLANK: &str = " ";

/// Its tokens, places and blanks. `None` for a plain name.
pub fn pieces(name: &str) -> Option<Vec<&str>> {
    // `use … as F` renames the function, and leaves its notation alone.
    let mut rest = name;
    while let Some(after) =
        rest[word_len(rest)..].strip_prefix('.').filter(|_| rest.starts_with(char::is_alphabetic))
    {
        rest = after;
    }
    let mut pieces = Vec::new();
    while let Some(first) = rest.chars().next() {
        let joins = |c: char| c.is_ascii_punctuation() && !"()[]{},;_".contains(c);
        let len = match first {
            _ if first.is_whitespace() => prefix_length(rest, char::is_whitespace),
            _ if joins(first) => prefix_length(rest, joins),
            _ => word_len(rest).max(first.len_utf8()),
        };
        pieces.push(if first.is_whitespace() { BLANK } else { &rest[..len] });
        rest = &rest[len..];
    }
    (pieces.contains(&PLACE) && pieces.iter().any(|piece| ![PLACE, BLANK].contains(piece))).then_some(pieces)
}
