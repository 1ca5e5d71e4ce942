//! The tokens of a `.fun` file.

use super::FunKind::{self, *};
use crate::{Token, char_length, lex, line_length, prefix_length, string_length};

/// Longer spellings come before those that they start with.
const SYMBOLS: &[(&str, FunKind)] = &[
    ("==>", Implies),
    ("->", Arrow),
    ("||", Or),
    ("&&", And),
    ("!=", Unequal),
    ("<=", AtMost),
    (">=", AtLeast),
    ("::", Cons),
    ("(", OpenParen),
    (")", CloseParen),
    ("{", OpenBrace),
    ("}", CloseBrace),
    ("[", OpenBracket),
    ("]", CloseBracket),
    ("\\", Backslash),
    (":", Colon),
    (",", Comma),
    (".", Dot),
    ("|", Bar),
    ("=", Equal),
    ("<", Less),
    (">", Greater),
    ("+", Plus),
    ("-", Minus),
    ("*", Star),
    ("!", Bang),
    ("λ", Backslash),
    ("→", Arrow),
    ("⇒", Implies),
    ("∨", Or),
    ("∧", And),
    ("¬", Bang),
    ("≠", Unequal),
    ("≤", AtMost),
    ("≥", AtLeast),
];

pub(super) fn tokens(text: &str) -> Vec<Token<FunKind>> {
    let mut tokens = lex(text, token);
    tokens.retain(|token| token.kind != LateComment || !token.starts_line);
    tokens
}

fn token(rest: &str) -> (FunKind, usize) {
    if rest.starts_with(|first: char| first == '_' || (first.is_alphabetic() && first != 'λ')) {
        let length = prefix_length(rest, |next| next.is_alphanumeric() || matches!(next, '_' | '\''));
        let kind = match &rest[..length] {
            "let" => LetWord,
            "in" => InWord,
            "if" => IfWord,
            "then" => ThenWord,
            "else" => ElseWord,
            "true" => True,
            "false" => False,
            _ => Word,
        };
        return (kind, length);
    }
    match rest.as_bytes()[0] {
        b'0'..=b'9' => (Number, prefix_length(rest, |next| next.is_ascii_digit())),
        b'#' => (LateComment, line_length(rest)),
        b'"' => string_length(rest).map_or((Unknown, 1), |length| (Text, length)),
        _ => (SYMBOLS.iter().find(|(spelling, _)| rest.starts_with(spelling)))
            .map_or((Unknown, char_length(rest)), |(spelling, kind)| (*kind, spelling.len())),
    }
}
