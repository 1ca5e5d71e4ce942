//! Random edits, of the kinds that typing, pasting and undoing make.

use std::ops::Range;

use fastrand::Rng;

const SNIPPETS: [&str; 24] = [
    "(", ")", "[", "]", "{", "\"", "//", "/*", "\n", "\n\n", "\r\n", "\t", "-----", "::=", "|", "...", "?",
    "@", "λ", "𝜏", "⊢", "->", "0", "%%",
];

/// The bytes of `text` to replace, and with what.
pub fn random(random: &mut Rng, text: &str, original: &str) -> (Range<usize>, String) {
    let (at, other) = (place(random, text), place(random, text));
    let word = |at| around(text, at, |c| !c.is_alphanumeric());
    let line = |at| around(text, at, |c| c == '\n' || c == '\r');
    match random.u8(..12) {
        0 => (at..boundary(text, at + random.usize(..12)), String::new()),
        1 => (at..at, SNIPPETS[random.usize(..SNIPPETS.len())].into()),
        2 => (at..at, random.alphanumeric().into()),
        3 => (word(at), text[word(other)].into()),
        4 => (word(at), std::iter::repeat_with(|| random.lowercase()).take(6).collect()),
        5 => (line(at), String::new()),
        6 => (line(at).start..line(at).start, format!("{}\n", &text[line(other)])),
        7 => (line(at).end..line(at).end, " // a comment".into()),
        _ => undoing(text, original),
    }
}

/// The one edit that makes `text` the original again.
pub fn undoing(text: &str, original: &str) -> (Range<usize>, String) {
    let same = text.bytes().zip(original.bytes()).take_while(|(a, b)| a == b).count();
    let start = boundary(text, same);
    (start..text.len(), original[start..].into())
}

pub fn place(random: &mut Rng, text: &str) -> usize {
    boundary(text, random.usize(..=text.len()))
}

/// The protocol has no position inside a character, or inside a CRLF.
fn boundary(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    at - usize::from(text[..at].ends_with('\r'))
}

fn around(text: &str, at: usize, ends: fn(char) -> bool) -> Range<usize> {
    text[..at].trim_end_matches(|c| !ends(c)).len()..text[at..].find(ends).map_or(text.len(), |end| at + end)
}
