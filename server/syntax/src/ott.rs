//! `.ott` files, as Ott 0.32 reads them.
//!
//! [`cut`] finds the items of a file without building trees, and [`parse`] reads one of them. A
//! clause is one token, which is read later with the definition's own grammar.

pub mod ast;
mod grammar;
mod lexer;

use rowan::TextRange;

use crate::{Parse, Parser, Token};
use lexer::Mode;
pub use lexer::is_in_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Metavar,
    Indexvar,
    /// The bare keyword.
    Grammar,
    /// One rule of a grammar, with its productions.
    Nonterminal,
    Subrules,
    Contextrules,
    Substitutions,
    Freevars,
    Parsing,
    /// The header of a block.
    Defns,
    /// The header of a judgment, up to `by`.
    Defn,
    Funs,
    /// The header of a function, and its equations.
    Fun,
    /// Also a `{{ com … }}` that stands between rules.
    Embed,
    Homs,
    /// `begincoqsection` and its like.
    Section,
    Rule,
    /// Text that starts no item.
    Junk,
}

impl ItemKind {
    fn of_keyword(word: &str) -> Option<ItemKind> {
        Some(match word {
            "metavar" => ItemKind::Metavar,
            "indexvar" => ItemKind::Indexvar,
            "grammar" => ItemKind::Grammar,
            "subrules" => ItemKind::Subrules,
            "contextrules" => ItemKind::Contextrules,
            "substitutions" => ItemKind::Substitutions,
            "freevars" => ItemKind::Freevars,
            "parsing" => ItemKind::Parsing,
            "defns" => ItemKind::Defns,
            "defn" => ItemKind::Defn,
            "funs" => ItemKind::Funs,
            "fun" => ItemKind::Fun,
            "embed" => ItemKind::Embed,
            "homs" => ItemKind::Homs,
            "begincoqsection" | "endcoqsection" | "coqvariable" => ItemKind::Section,
            _ => return None,
        })
    }

    /// Whether it is read with the declarations.
    pub fn declares(self) -> bool {
        self != ItemKind::Rule
    }

    /// Whether it has a part that is read only when all the declarations are known.
    pub fn has_body(self) -> bool {
        matches!(self, ItemKind::Rule | ItemKind::Fun)
    }
}

crate::kinds! {
    pub enum Kind {
        /// A word that starts an item.
        Keyword,
        By,
        /// `single`, `left`, `<::` and the like, which say what an entry is.
        Operator,
        Name, Comma, DefinedAs, Colons, Pipe,
        /// A word of a production, a `defn` or a `fun`.
        Element,
        HomOpen, HomName, HomBody, HomClose, BindOpen, BindClose,
        /// Punctuation in a bindspec.
        Mark,
        Bar,
        /// A premise, a conclusion or an equation.
        Clause,
        /// The end of a blank line or of a block comment, between clauses.
        Break,
        /// A `>>` with no `<<`, and all that follows it.
        OpenComment,
        Other,
        // Nodes.
        Item, Root, Flags, Hom, Bindspec,
        /// A production, or one line of `subrules`, `parsing` and the like.
        Entry,
    }
}

pub type Node = rowan::SyntaxNode<Kind>;

/// An item's place in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: ItemKind,
    pub range: TextRange,
    /// The part that other items depend on: a `fun` up to its `by`, or else the whole.
    pub head: TextRange,
    /// Its first root, or its name, without quotes.
    pub name: Option<TextRange>,
}

/// The tokens of a whole file. What lies between them is white space and comments.
pub fn tokens(text: &str) -> Vec<Token<Kind>> {
    lexer::lex(text, Mode::Outer)
}

pub fn cut(text: &str) -> Vec<Piece> {
    let tokens = tokens(text);
    let mut parser = Parser::recogniser(text, &tokens);
    let mut pieces: Vec<Piece> = Vec::new();
    let mut in_grammar = false;
    loop {
        while parser.eat(Kind::Break) {}
        if parser.at_end() {
            return pieces;
        }
        let (start, kind) = (parser.position(), grammar::next_kind(&parser, in_grammar));
        in_grammar = kind == ItemKind::Grammar
            || (in_grammar && matches!(kind, ItemKind::Nonterminal | ItemKind::Junk));
        grammar::item(&mut parser, kind);
        let own = &tokens[start..parser.position()];
        let last = own.iter().rfind(|token| token.kind != Kind::Break).unwrap_or(&own[0]);
        let range = own[0].range.cover(last.range);
        let head =
            own.iter().find(|token| token.kind == Kind::By).map_or(range, |by| own[0].range.cover(by.range));
        let name = name_of(kind, own).map(|token| ast::unquoted(text, token.range).range);
        pieces.push(Piece { kind, range, head: if kind == ItemKind::Fun { head } else { range }, name });
    }
}

fn name_of(kind: ItemKind, tokens: &[Token<Kind>]) -> Option<&Token<Kind>> {
    let colons = match kind {
        ItemKind::Metavar | ItemKind::Indexvar | ItemKind::Nonterminal | ItemKind::Defns | ItemKind::Funs => {
            0
        }
        ItemKind::Rule => 1,
        ItemKind::Defn | ItemKind::Fun => 2,
        _ => return None,
    };
    let mut sections = tokens.split(|token| token.kind == Kind::Colons);
    sections.nth(colons)?.iter().find(|token| token.kind == Kind::Name)
}

/// Parses the text of one item.
pub fn parse(kind: ItemKind, text: &str) -> Parse<Kind> {
    let tokens = lexer::lex(text, if kind == ItemKind::Rule { Mode::Lines } else { Mode::Outer });
    let mut parser = Parser::new(text, &tokens);
    grammar::item(&mut parser, kind);
    parser.build(Kind::Item)
}
