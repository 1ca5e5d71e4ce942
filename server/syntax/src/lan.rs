//! `.lan` files, classic and paper-style.
//!
//! [`cut`] finds the items of a file without building trees, and [`parse`] reads one of them.
//! Classic grammar lines and rules are parsed down to their terms. In every other item a formula
//! is a span, which is read later with the user's grammar.

pub mod ast;
mod classic;
mod cut;
mod declaration;
pub(crate) mod layout;
mod lexer;

pub use cut::{Piece, cut, style};

use crate::{Parse, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// Terms are in prefix form.
    Classic,
    /// The first item is `language Name`, and terms are in declared notation.
    Paper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Language,
    Use,
    Remove,
    Index,
    Grammar,
    Judgment,
    Rule,
    Property,
    Function,
    Def,
    Test,
    Start,
    Output,
    Comment,
    Token,
    Tabulate,
    Equation,
    Proposition,
    Meaning,
}

impl ItemKind {
    const KEYWORDS: [(&str, ItemKind); 19] = [
        ("language", ItemKind::Language),
        ("use", ItemKind::Use),
        ("remove", ItemKind::Remove),
        ("index", ItemKind::Index),
        ("given", ItemKind::Grammar),
        ("judgment", ItemKind::Judgment),
        ("judgement", ItemKind::Judgment),
        ("property", ItemKind::Property),
        ("function", ItemKind::Function),
        ("def", ItemKind::Def),
        ("test", ItemKind::Test),
        ("start", ItemKind::Start),
        ("output", ItemKind::Output),
        ("comment", ItemKind::Comment),
        ("token", ItemKind::Token),
        ("tabulate", ItemKind::Tabulate),
        ("equation", ItemKind::Equation),
        ("proposition", ItemKind::Proposition),
        ("meaning", ItemKind::Meaning),
    ];

    fn of_keyword(word: &str) -> Option<ItemKind> {
        ItemKind::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|(_, kind)| *kind)
    }

    /// Whether other items are read differently because of it.
    pub fn declares(self) -> bool {
        use ItemKind::*;
        matches!(self, Language | Use | Index | Grammar | Judgment | Def | Comment | Token)
            || self.is_read_twice()
    }

    /// Whether it both declares something and has a body.
    pub fn is_read_twice(self) -> bool {
        matches!(self, ItemKind::Function | ItemKind::Proposition | ItemKind::Start)
    }

    /// Whether it has a part that is read only when all the declarations are known.
    pub fn has_body(self) -> bool {
        self.is_read_twice() || !self.declares()
    }
}

crate::kinds! {
    pub enum Kind {
        // Tokens of both lexers.
        DefinedAs, Pipe, Dots, Dot, Comma, Colon, Equals, OpenParen, CloseParen, String, Bar, RuleName,
        /// A character that has no meaning of its own here.
        Other,
        // Tokens of classic grammar lines and rules.
        Lower, Upper, Number, Hole, OpenBracket, CloseBracket, Slash, Semicolon, If, And, Turnstile,
        SubtypeOf, StepsTo, LabelStart, NoLabelStart, Comparison, GammaWord, ValueWord,
        /// `x` or `X`
        Placeholder,
        /// `e` or `v`
        Anonymous,
        // Tokens of the other items.
        Word, Keyword, Tag, Arrow, OpenBrace, CloseBrace, Regex,
        // Nodes of classic grammar lines and rules.
        Variable, Constructor, Call, Binder, Substitution, Literal, Environment, StoreTyping, Typing, Step,
        NoStep, Subtyping, IsValue, Predicate, Compare, Negation,
        // Nodes of both.
        Item, Name, Production, Premise, Conclusion,
        // Nodes of the other items.
        Span, Annotation, Parameter, Result, Clause, Given,
    }
}

pub type Node = rowan::SyntaxNode<Kind>;

/// Parses the text of one item.
pub fn parse(style: Style, kind: ItemKind, text: &str) -> Parse<Kind> {
    let classic = is_classic(style, kind);
    let tokens = if classic { lexer::classic(text) } else { lexer::declaration(text, kind) };
    let mut parser = Parser::new(text, &tokens);
    match kind {
        ItemKind::Grammar if classic => classic::grammar_line(&mut parser),
        ItemKind::Rule if classic => _ = classic::rule(&mut parser),
        _ => declaration::item(&mut parser, style, kind),
    }
    let mut parse = parser.build(Kind::Item);
    for fault in parse.faults.iter_mut().filter(|fault| classic && fault.help.is_none()) {
        fault.help = classic::foreign(&text[fault.at]).map(String::from);
    }
    parse
}

/// Whether [`parse`] reads the item down to its terms. If not, [`ast::Item`] describes its tree.
pub fn is_classic(style: Style, kind: ItemKind) -> bool {
    style == Style::Classic && matches!(kind, ItemKind::Grammar | ItemKind::Rule)
}
