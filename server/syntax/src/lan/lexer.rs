//! The two lexers: one for classic grammar lines and rules, and one for every other item.

use super::{ItemKind, Kind, layout};
use crate::{Token, char_length, lex, line_length, prefix_length, range, string_length};

pub(super) fn classic(text: &str) -> Vec<Token<Kind>> {
    with_bars(text, classic_token)
}

pub(super) fn declaration(text: &str, kind: ItemKind) -> Vec<Token<Kind>> {
    let mut tokens = with_bars(text, |rest| match kind {
        ItemKind::Token if rest.starts_with('/') => closed(Kind::Regex, regex_length(rest), rest),
        _ => declaration_token(rest),
    });
    if kind == ItemKind::Rule
        && tokens.iter().all(|token| token.kind != Kind::Bar)
        && let Some(at) = layout::label(text)
        // Inside a string or a comment, no token starts there.
        && let Some(first) = tokens.iter().rposition(|token| usize::from(token.range.start()) == at)
    {
        tokens.truncate(first);
        tokens.push(Token { kind: Kind::RuleName, range: range(at, text.len()), starts_line: false });
    }
    tokens
}

/// A literal that is not closed takes the rest of its line.
fn closed(kind: Kind, length: Option<usize>, rest: &str) -> (Kind, usize) {
    length.map_or_else(|| (Kind::Other, line_length(rest)), |length| (kind, length))
}

/// Lexes a line that is a bar as the dashes and the rule's name, and all else with `next`.
fn with_bars(text: &str, next: impl Fn(&str) -> (Kind, usize)) -> Vec<Token<Kind>> {
    let mut name_end = 0;
    lex(text, |rest| {
        let at = text.len() - rest.len();
        if at < name_end {
            return (Kind::RuleName, name_end - at);
        }
        if layout::may_be_bar(rest)
            && layout::indentation(text, at).is_some()
            && let Some(length) = layout::bar_length(rest)
        {
            name_end = at + layout::code(&rest[..line_length(rest)]).len();
            return (Kind::Bar, length);
        }
        next(rest)
    })
}

fn classic_token(rest: &str) -> (Kind, usize) {
    use Kind::*;
    match rest.as_bytes() {
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'a'..=b'z' | b'A'..=b'Z', ..] => classic_word(rest),
        [b'0'..=b'9', ..] => (Number, prefix_length(rest, |character| character.is_ascii_digit())),
        [b':', b':', b'=', ..] => (DefinedAs, 3),
        [b':', ..] => (Colon, 1),
        [b'|', b'-', ..] => (Turnstile, 2),
        [b'|', ..] => (Pipe, 1),
        [b'[', b']', ..] => (Hole, 2),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'/', b'\\', ..] => (And, 2),
        [b'/', ..] => (Slash, 1),
        [b'.', b'.', b'.', ..] => (Dots, 3),
        [b'.', ..] => (Dot, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b'<', b'=', b'=', ..] => (If, 3),
        [b'<', b':', ..] => (SubtypeOf, 2),
        [b'<' | b'>' | b'!', b'=', ..] => (Comparison, 2),
        [b'<' | b'>' | b'=', ..] => (Comparison, 1),
        [b'-', b'-', b'>', ..] => (StepsTo, 3),
        [b'-', b'-', ..] => (LabelStart, 2),
        [b'-', b'/', b'-', ..] => (NoLabelStart, 3),
        [b'-', b'>', ..] => (Other, 2),
        _ => {
            let length = char_length(rest);
            let kind = match &rest[..length] {
                "⊢" => Turnstile,
                "⟶" | "→" => StepsTo,
                "⟸" | "⇐" => If,
                "∧" => And,
                "≠" | "≤" | "≥" => Comparison,
                "…" => Dots,
                "Γ" => GammaWord,
                _ => Other,
            };
            (kind, length)
        }
    }
}

fn classic_word(rest: &str) -> (Kind, usize) {
    let bytes = rest.as_bytes();
    let mut length = 1;
    loop {
        match &bytes[length..] {
            [b'-', b'-' | b'>', ..] | [b'-', b'/', b'-', ..] => break,
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'\'' | b'-', ..] => length += 1,
            _ => break,
        }
    }
    let kind = match &bytes[..length] {
        b"x" | b"X" => Kind::Placeholder,
        b"e" | b"v" => Kind::Anonymous,
        b"Gamma" => Kind::GammaWord,
        b"value" => Kind::ValueWord,
        [b'a'..=b'z', ..] => Kind::Lower,
        _ => Kind::Upper,
    };
    (kind, length)
}

fn declaration_token(rest: &str) -> (Kind, usize) {
    use Kind::*;
    let word = |text: &str| prefix_length(text, layout::is_word_character);
    match rest.as_bytes() {
        [b':', b':', b'=', ..] => (DefinedAs, 3),
        [b':', ..] => (Colon, 1),
        // These are common in users' notation, and no production is empty or starts with `>` or `=`.
        [b'|', b'|' | b'-' | b'>' | b'=', ..] => (Other, 2),
        [b'|', ..] => (Pipe, 1),
        [b'.', b'.', b'.', ..] => (Dots, 3),
        [b'.', ..] => (Dot, 1),
        [b',', ..] => (Comma, 1),
        [b'=', ..] => (Equals, 1),
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', b'-', b'>', ..] => (Arrow, 3),
        [b'"', ..] => closed(String, string_length(rest), rest),
        [b'@', ..] if word(&rest[1..]) > 0 => {
            let name = |character| layout::is_word_character(character) || matches!(character, '-' | '.');
            (Tag, 1 + prefix_length(&rest[1..], name))
        }
        _ if rest.starts_with(['→', '⟶']) => (Arrow, char_length(rest)),
        _ if rest.starts_with('…') => (Dots, char_length(rest)),
        _ => match word(rest) {
            0 => (Other, char_length(rest)),
            length => (Word, length),
        },
    }
}

/// The bytes of the `/…/` that `text` starts with. A slash after a backslash or in a class does not end it.
fn regex_length(text: &str) -> Option<usize> {
    let body = text.strip_prefix('/')?;
    let (mut escaped, mut in_class) = (false, false);
    for (index, byte) in body[..line_length(body)].bytes().enumerate() {
        match byte {
            _ if escaped => {}
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(index + 2),
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    None
}
