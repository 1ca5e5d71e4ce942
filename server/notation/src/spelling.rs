//! Characters, words and the ASCII spellings of symbols.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

pub use model::text::{is_blank, prefix_length};

/// Each symbol with an ASCII spelling of it. The two are one token unless a grammar uses both.
pub const SPELLINGS: &[(&str, &str)] = &[
    ("⊢", "|-"),
    ("⊣", "-|"),
    ("⊨", "|="),
    ("→", "->"),
    ("⟶", "-->"),
    ("←", "<-"),
    ("↔", "<->"),
    ("⇒", "=>"),
    ("⟹", "==>"),
    ("⇓", "==>"),
    ("⇐", "<=="),
    ("⇝", "~>"),
    ("↝", "~>"),
    ("↦", "|->"),
    ("⊸", "-o"),
    ("—", "--"),
    ("−", "-"),
    ("λ", "\\"),
    ("Λ", "/\\"),
    ("∀", "forall"),
    ("∃", "exists"),
    ("∅", "empty"),
    ("×", "*"),
    ("⟨", "<"),
    ("⟩", ">"),
    ("⟦", "[["),
    ("⟧", "]]"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("≡", "=="),
    ("∧", "/\\"),
    ("∨", "\\/"),
    ("∧", "&&"),
    ("∨", "||"),
    ("∈", "in"),
    ("∉", "notin"),
    ("⊆", "subseteq"),
    ("∪", "union"),
    ("∩", "intersect"),
    ("⊎", "uplus"),
    ("∖", "\\"),
    ("…", "..."),
];

/// The insides of the outermost brackets among the tokens.
pub fn bracketed<'t>(tokens: impl Iterator<Item = &'t str>) -> Vec<std::ops::Range<usize>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, token) in tokens.enumerate() {
        match token {
            "(" | "[" | "{" | "⟨" => open.push(at + 1),
            ")" | "]" | "}" | "⟩" => {
                found.extend(open.pop().filter(|_| open.is_empty()).map(|start| start..at))
            }
            _ => {}
        }
    }
    found
}

/// How the negation of a judgment's symbol is written: with a stroke through it.
pub fn negations(token: &str) -> Vec<String> {
    const STRUCK: &str = "<≮>≯=≠⊢⊬⊨⊭→↛⟶↛⇒⇏⟹⇏∼≁~≁≈≉≡≢≤≰≥≱⊑⋢⊆⊈≺⊀≼⋠≃≄≅≇⊲⋪⊳⋫";
    let symbol =
        SPELLINGS.iter().find(|(_, ascii)| *ascii == token && token.len() > 1).map_or(token, |it| it.0);
    let mut chars = symbol.chars();
    let Some(first) = chars.next().filter(|&c| !c.is_alphanumeric() && !"()[]{}⟨⟩⟦⟧,;.:|".contains(c))
    else {
        return Vec::new();
    };
    let struck =
        STRUCK.chars().step_by(2).position(|c| c == first).and_then(|at| STRUCK.chars().nth(2 * at + 1));
    let heads = struck.map(String::from).into_iter().chain([format!("{first}\u{338}")]);
    heads.map(|head| head + chars.as_str()).collect()
}

pub const DOTS: &str = "...";
pub const EMPTY_SEQUENCE: &str = "•";

pub fn is_greek(c: char) -> bool {
    matches!(c, '\u{386}'..='\u{3ff}')
}

pub fn is_prime(c: char) -> bool {
    matches!(c, '\'' | '′' | '’')
}

/// Whether the character continues a word. A Greek letter is a word by itself.
pub fn continues_word(c: char) -> bool {
    match c {
        _ if c.is_ascii() => c.is_ascii_alphanumeric() || c == '_',
        '\u{300}'..='\u{36f}' => true,
        // Arrows and operators are common, and Unicode's tables are slow.
        '←'..='⋿' | '⟀'..='⟿' => false,
        _ => !is_greek(c) && c.is_alphanumeric(),
    }
}

/// Whether `next`, written right after `text`, would become part of its last word.
pub fn runs_into(text: &str, next: &str) -> bool {
    text.ends_with(continues_word) && next.starts_with(continues_word)
}

/// Whether a `-` after this text more likely subtracts than starts a negative number.
pub fn ends_operand(text: &str) -> bool {
    text.trim_end().ends_with(|c| continues_word(c) || is_prime(c) || ")]}⟩\"".contains(c))
}

/// The length of the word that starts the text, or 0.
pub fn word_len(text: &str) -> usize {
    match text.chars().next() {
        Some(c) if is_greek(c) => c.len_utf8(),
        Some(c) if c.is_alphabetic() || c == '_' => prefix_length(text, continues_word),
        _ => 0,
    }
}

/// Whether the token can only be written as one of the [`words`] of a text.
pub fn is_plain_word(token: &str) -> bool {
    static FOR_SYMBOLS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| SPELLINGS.iter().map(|it| it.1).collect());
    token.starts_with(char::is_alphabetic)
        && token.chars().all(continues_word)
        && !FOR_SYMBOLS.contains(token)
}

/// Each word of the text that could be a keyword.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c| !continues_word(c));
    runs.map(|run| run.trim_start_matches(|c: char| c.is_numeric() && !c.is_alphabetic()))
        .filter(|word| !word.is_empty())
}

/// The length of the blanks and `//` comments that start the text.
pub fn trivia_len(text: &str) -> usize {
    let mut rest = text.trim_start_matches(is_blank);
    while rest.starts_with("//") {
        rest = rest[prefix_length(rest, |c| c != '\n')..].trim_start_matches(is_blank);
    }
    text.len() - rest.len()
}

/// The length of the string literal that starts the text, if it ends on its line.
pub fn string_len(text: &str) -> Option<usize> {
    let mut chars = text.strip_prefix('"')?.char_indices();
    loop {
        match chars.next()? {
            (at, '"') => return Some(at + 2),
            (_, '\n') => return None,
            (_, '\\') => drop(chars.next()),
            _ => {}
        }
    }
}

const ESCAPES: [(char, char); 5] = [('n', '\n'), ('t', '\t'), ('r', '\r'), ('"', '"'), ('\\', '\\')];

/// The value of a string literal.
pub fn unquote(literal: &str) -> String {
    let mut chars = literal[1..literal.len() - 1].chars();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        match ESCAPES.iter().find(|(letter, _)| c == '\\' && chars.as_str().starts_with(*letter)) {
            Some(&(_, meant)) => {
                chars.next();
                value.push(meant);
            }
            None => value.push(c),
        }
    }
    value
}

pub fn quote(value: &str) -> String {
    let mut literal = String::from('"');
    for c in value.chars() {
        match ESCAPES.iter().find(|(_, meant)| *meant == c) {
            Some(&(letter, _)) => literal.extend(['\\', letter]),
            None => literal.push(c),
        }
    }
    literal + "\""
}

/// The user's text for a message: in backticks, on one line, and cut if it is long.
pub fn excerpt(text: &str) -> String {
    format!("`{}`", model::wording::shortened(text))
}
