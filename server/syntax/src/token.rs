//! Kinds of tokens and nodes, and the part of lexing that all the formats share.

pub use model::text::{is_blank, prefix_length};
use rowan::{SyntaxNode, SyntaxToken, TextRange, TextSize};

/// The tokens and nodes of one format. Declare one with [`kinds!`](crate::kinds).
pub trait Kind: rowan::Language<Kind = Self> {
    const WHITESPACE: Self;
    const COMMENT: Self;
    /// A node around text that could not be read.
    const ERROR: Self;
    /// What a parser sees past the last token. It is in no tree.
    const END: Self;

    fn is_trivia(self) -> bool {
        self == Self::WHITESPACE || self == Self::COMMENT
    }
}

/// The node's own tokens, without those of its children and without trivia.
pub fn own_tokens<K: Kind>(node: &SyntaxNode<K>) -> impl Iterator<Item = SyntaxToken<K>> + use<K> {
    node.children_with_tokens()
        .filter_map(|child| child.into_token())
        .filter(|token| !token.kind().is_trivia())
}

/// Declares an enum that is a [`Kind`], adding the variants `Whitespace`, `Comment`, `Error` and `End`.
#[macro_export]
macro_rules! kinds {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$each:meta])* $variant:ident),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name { Whitespace, Comment, Error, End, $($(#[$each])* $variant),* }

        impl rowan::Language for $name {
            type Kind = $name;

            fn kind_from_raw(raw: rowan::SyntaxKind) -> $name {
                const ALL: &[$name] =
                    &[$name::Whitespace, $name::Comment, $name::Error, $name::End, $($name::$variant),*];
                ALL[usize::from(raw.0)]
            }

            fn kind_to_raw(kind: $name) -> rowan::SyntaxKind {
                rowan::SyntaxKind(kind as u16)
            }
        }

        impl $crate::Kind for $name {
            const WHITESPACE: $name = $name::Whitespace;
            const COMMENT: $name = $name::Comment;
            const ERROR: $name = $name::Error;
            const END: $name = $name::End;
        }
    };
}

/// A token that is not trivia. What lies between two tokens is white space and comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<K> {
    pub kind: K,
    pub range: TextRange,
    /// No token precedes it on its line.
    pub starts_line: bool,
}

/// Cuts `text` into tokens, skipping white space, byte order marks and `//` comments.
///
/// `next` gets the rest of the text, which starts with none of those, and gives the kind and the
/// length in bytes (at least one character) of the token there. It may answer `COMMENT`.
pub fn lex<K: Kind>(text: &str, mut next: impl FnMut(&str) -> (K, usize)) -> Vec<Token<K>> {
    let mut tokens = Vec::with_capacity(text.len() / 3);
    let (mut at, mut starts_line) = (0, true);
    while let Some(&byte) = text.as_bytes().get(at) {
        at += match byte {
            b' ' | b'\t' => 1,
            b'\n' | b'\r' => {
                starts_line = true;
                1
            }
            b'/' if text[at..].starts_with("//") => line_length(&text[at..]),
            ..b' ' | 0x80.. if text[at..].starts_with(is_blank) => char_length(&text[at..]),
            _ => {
                let (kind, length) = next(&text[at..]);
                if kind != K::COMMENT {
                    tokens.push(Token { kind, range: range(at, at + length), starts_line });
                    starts_line = false;
                }
                length
            }
        };
    }
    tokens
}

/// The bytes before the first line break.
pub fn line_length(text: &str) -> usize {
    text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len())
}

/// The bytes of the first character.
pub fn char_length(text: &str) -> usize {
    text.chars().next().map_or(0, char::len_utf8)
}

/// The bytes of the string literal that `text` starts with, if it is closed on its line.
pub fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.strip_prefix('"')?.bytes().enumerate();
    let mut escaped = false;
    let (index, last) = bytes.find(|&(_, byte)| {
        let ends = matches!(byte, b'\n' | b'\r') || (byte == b'"' && !escaped);
        escaped = byte == b'\\' && !escaped;
        ends
    })?;
    (last == b'"').then_some(index + 2)
}

/// The range between two byte offsets.
pub fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}
