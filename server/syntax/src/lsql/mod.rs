//! Lang-SQL: queries and tests over the tables of a language.
//!
//! Statements have no separator: one ends where it cannot go on. A statement with an error is an
//! [`Error`](Lsql::Error) node inside its own node, and parsing resumes at the next one.

mod grammar;
mod recovery;
mod words;

pub use words::{WORDS, Word, word};

use crate::{Parse, Parser, char_length, lex, prefix_length};

crate::kinds! {
    pub enum Lsql {
        Keyword, Function, Macro, BaseTable, Id, Name, Int,
        Open, Close, OpenBracket, CloseBracket, Comma, Semicolon, Slash, Star, Equals, Greater, Stray,

        Script,
        Define,
        Test,
        /// A statement that is a query.
        Show,

        /// Queries with `UNION`, `EXCEPT` or `INTERSECT` between them, to be read from the left.
        Combination,
        Table,
        Rows,
        Select,
        Column,
        From,
        Where,
        GroupBy,
        Having,

        /// Around a query, a formula or a test.
        Parentheses,
        Or,
        And,
        Not,
        /// Two expressions or two queries, and the word or sign that relates them.
        Comparison,
        /// An expression or a query, and the words that say something of it.
        Property,

        /// A column, symbol, integer, role or macro.
        Atom,
        Call,
        List,
        /// The word in a constructor term, which is never a column.
        Literal,
        Constructor,
        Binder,
        Substitution,
    }
}

pub type Node = rowan::SyntaxNode<Lsql>;
pub type Token = rowan::SyntaxToken<Lsql>;

/// How deep a statement may nest.
pub const MAX_NESTING: usize = 1000;

pub fn parse(text: &str) -> Parse<Lsql> {
    Parse::joined(Lsql::Script, &parts(text).map(parse_part).collect::<Vec<_>>())
}

/// The text, cut before each line that starts with `DEFINE` or `TEST`. No statement goes on past one of those.
pub fn parts(mut rest: &str) -> impl Iterator<Item = &str> {
    let opens = |line: &str| ["DEFINE ", "TEST ", "TEST("].iter().any(|word| line.starts_with(word));
    std::iter::from_fn(move || {
        let end = rest.match_indices('\n').map(|(at, _)| at + 1).find(|&at| opens(&rest[at..]));
        let part;
        (part, rest) = rest.split_at(end.unwrap_or(rest.len()));
        (!part.is_empty()).then_some(part)
    })
}

pub fn parse_part(text: &str) -> Parse<Lsql> {
    let tokens = lex(text, next_token);
    let mut parser = Parser::new(text, &tokens);
    grammar::script(&mut parser, text);
    parser.build(Lsql::Script)
}

fn next_token(rest: &str) -> (Lsql, usize) {
    let kind = match rest.chars().next() {
        Some('(') => Lsql::Open,
        Some(')') => Lsql::Close,
        Some('[') => Lsql::OpenBracket,
        Some(']') => Lsql::CloseBracket,
        Some(',') => Lsql::Comma,
        Some(';') => Lsql::Semicolon,
        Some('/') => Lsql::Slash,
        Some('*') => Lsql::Star,
        Some('=') => Lsql::Equals,
        Some('>') => Lsql::Greater,
        Some('0'..='9') => return (Lsql::Int, prefix_length(rest, |c| c.is_ascii_digit())),
        Some(first) if first.is_alphabetic() || first == '_' => return word_token(rest),
        _ => Lsql::Stray,
    };
    (kind, char_length(rest))
}

fn word_token(rest: &str) -> (Lsql, usize) {
    let length = prefix_length(rest, |c| c.is_alphanumeric() || matches!(c, '-' | '_' | '\'' | '′'));
    match (word(&rest[..length]), &rest[..length]) {
        (_, "ROWS" | "ROW") if rest[length..].starts_with('*') => (Lsql::Keyword, length + 1),
        (Some(word), _) => (word.kind, length),
        (None, _) if rest.starts_with(char::is_uppercase) => (Lsql::Name, length),
        (None, _) => (Lsql::Id, length),
    }
}
