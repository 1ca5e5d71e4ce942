//! `.fun` files: functions with refinement types.
//!
//! An item starts in the first column, and indented lines continue it. Only `let`, `in`, `if`,
//! `then`, `else`, `true` and `false` are reserved: every other keyword is one only where it is due.

mod grammar;
mod lexer;

use rowan::TextRange;

use crate::{Parse, Parser, kinds, lan::layout::Lines, range};

kinds! {
    pub enum FunKind {
        Word, Number, Text, Unknown, Keyword,
        /// `#` and the rest of its line, after something else.
        LateComment,
        LetWord, InWord, IfWord, ThenWord, ElseWord, True, False,
        Backslash, Arrow, Colon, Comma, Dot, Bar,
        OpenParen, CloseParen, OpenBrace, CloseBrace, OpenBracket, CloseBracket,
        Implies, Or, And, Equal, Unequal, Less, AtMost, Greater, AtLeast, Cons, Plus, Minus, Star, Bang,

        Def, Data, Alias, Test, Tabulate,
        /// An item that is one expression.
        Line,
        /// A constructor, and the types of its fields.
        Variant,
        /// The expressions. Patterns are read as expressions too.
        Name, Literal, Let, If, Match, Arm, Binary, Prefix, Apply, Field, Record, Entry,
        /// A parameter and a body.
        Lambda,
        /// An expression and its type, in either order.
        Annotated,
        /// Parentheses around one thing, or a tuple.
        Group,
        /// Nothing, or an element and the list of the rest.
        List,
        NamedType, ArrowType, RefinedType, RecordType, GroupType,
        Root,
    }
}

pub type Node = rowan::SyntaxNode<FunKind>;

/// The ranges of a file's items.
pub fn items(text: &str) -> Vec<TextRange> {
    let mut items: Vec<TextRange> = Vec::new();
    // No token spans lines, so this needs no lexer.
    for line in Lines::new(text, 0).filter(|line| !line.code.starts_with('#')) {
        let is_arm = line.code.starts_with('|') && !line.code.starts_with("||");
        let range = range(line.start, line.end());
        match items.last_mut() {
            Some(item) if line.indentation > 0 || is_arm => *item = item.cover(range),
            _ => items.push(range),
        }
    }
    items
}

/// Parses one item.
pub fn parse_item(text: &str) -> Parse<FunKind> {
    parse(text, grammar::item)
}

/// Parses one expression, as a [`FunKind::Line`].
pub fn parse_expression(text: &str) -> Parse<FunKind> {
    parse(text, grammar::line)
}

fn parse(text: &str, entry: fn(&mut Parser<'_, FunKind>)) -> Parse<FunKind> {
    let tokens = lexer::tokens(text);
    let mut parser = Parser::new(text, &tokens);
    entry(&mut parser);
    parser.build(FunKind::Root)
}

/// Whether a word names a constructor or a type.
pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}
