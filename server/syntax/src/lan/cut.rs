//! Cuts a file into items. This runs over the whole file on every edit, so it builds no tree.
//!
//! Paper-style items end by layout. Classic ones end where their syntax does, however they are
//! laid out; layout decides only where to go on after an error.

use std::iter::{Peekable, once};

use super::layout::{self, Line, Lines};
use super::{ItemKind, Kind, Style, classic, lexer};
use crate::{Parser, TextRange, Token, key, prefix_length, range};

/// An item's place in its file. Between two pieces there is only white space and comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: ItemKind,
    pub range: TextRange,
    /// The part that other items depend on: a function's signature, or else the whole.
    pub head: TextRange,
    /// See [`key`].
    pub key: u64,
}

pub fn style(text: &str) -> Style {
    match Lines::new(text, 0).next().and_then(|line| line.keyword()) {
        Some((ItemKind::Language, _)) => Style::Paper,
        _ => Style::Classic,
    }
}

pub fn cut(style: Style, text: &str) -> Vec<Piece> {
    match style {
        Style::Paper => paper(text),
        Style::Classic => classic(text),
    }
}

fn paper(text: &str) -> Vec<Piece> {
    let mut lines = Lines::new(text, 0).peekable();
    let mut pieces = Vec::new();
    while let Some(first) = lines.next() {
        pieces.push(match first.opens() {
            Some((kind, rest)) => declaration(text, kind, first, rest, &mut lines),
            None if is_in_table(first, lines.clone()) => table_row(first, &mut lines),
            None => paper_rule(text, first, &mut lines),
        });
    }
    pieces
}

/// An item that starts with a keyword, or a paper-style grammar line.
fn declaration<'t>(
    text: &str,
    kind: ItemKind,
    first: Line<'t>,
    rest: &str,
    lines: &mut Peekable<Lines<'t>>,
) -> Piece {
    use ItemKind::*;
    let name = &rest[..prefix_length(rest, |c| layout::is_word_character(c) || matches!(c, '-' | '.'))];
    let is_clause =
        |line: &Line| line.code.strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with('('));
    let continues = |line: &Line| match kind {
        Grammar if line.is_alternative() => true,
        Function if line.indentation > first.indentation && is_clause(line) => true,
        Test | Start | Property | Function => line.indentation > first.indentation && !line.after_blank,
        _ => line.indentation > first.indentation && !line.after_blank && !opens_grammar(line),
    };
    // The pattern of a token may hold what looks like a comment.
    let mut end = if kind == Token { first.limit } else { first.end() };
    let (mut head_end, mut in_head) = (end, true);
    let mut previous = first;
    while let Some(line) = lines.next_if(continues) {
        end = line.end();
        in_head &= kind != Function || continues_signature(previous.code, line.code);
        head_end = if in_head { end } else { head_end };
        previous = line;
    }
    let named = matches!(kind, Grammar | Property | Function | Def | Test | Meaning);
    let key =
        if named { key([name]) } else { key_of_words(text, first.start, end) }.wrapping_add(kind as u64);
    Piece { kind, range: range(first.start, end), head: range(first.start, head_end), key }
}

/// The key of an item that has no name. Comments, blanks and bars do not count.
fn key_of_words(text: &str, start: usize, end: usize) -> u64 {
    let lines = Lines::new(&text[start..end], 0).filter(|line| !line.is_bar());
    key(lines.flat_map(|line| line.code.split_whitespace()))
}

fn opens_grammar(line: &Line) -> bool {
    matches!(line.opens(), Some((ItemKind::Grammar, _)))
}

fn continues_signature(previous: &str, line: &str) -> bool {
    previous.ends_with([':', ',', '|', '{', '→', '⟶'])
        || previous.ends_with("->")
        || line.starts_with([':', ',', '|', '}', '-', '→', '⟶'])
}

/// Whether the line is among rules that have their names at their ends, and no bars.
fn is_in_table<'t>(first: Line<'t>, rest: impl Iterator<Item = Line<'t>>) -> bool {
    let block = rest.take_while(|line| !line.after_blank && line.opens().is_none());
    let mut labelled = false;
    let barless = once(first).chain(block).take(TABLE_REACH).all(|line| {
        labelled |= layout::label(line.code).is_some();
        !line.is_bar()
    });
    barless && labelled
}

/// How many lines below a rule's first its bar is looked for, if one of them could be a rule by itself.
const TABLE_REACH: usize = 32;

fn table_row<'t>(first: Line<'t>, lines: &mut Peekable<Lines<'t>>) -> Piece {
    let mut last = first;
    while layout::label(last.code).is_none()
        && let Some(line) = lines.next_if(|line| !line.after_blank && line.indentation > first.indentation)
    {
        last = line;
    }
    let key = match layout::label(last.code) {
        Some(at) => key([&last.code[at..]]),
        None => key(first.code.split_whitespace()),
    };
    let range = range(first.start, last.end());
    Piece { kind: ItemKind::Rule, range, head: range, key }
}

fn paper_rule<'t>(text: &str, first: Line<'t>, lines: &mut Peekable<Lines<'t>>) -> Piece {
    let mut last = first;
    let mut bar = Some(first).filter(Line::is_bar);
    let mut conclusion: Option<Line> = None;
    while let Some(line) = lines.next_if(|line| {
        !line.after_blank
            && match conclusion {
                Some(conclusion) => line.indentation > conclusion.indentation && !line.is_bar(),
                None => bar.is_some() || line.indentation > first.indentation || line.opens().is_none(),
            }
    }) {
        last = line;
        if bar.is_none() && line.is_bar() {
            bar = Some(line);
            continue;
        }
        conclusion = conclusion.or(bar.and(Some(line)));
    }
    let name = bar.and_then(|bar| Some(bar.code[layout::bar_length(bar.code)?..].trim_start()));
    let name = name.filter(|name| !name.is_empty());
    let key = name.map_or_else(|| key_of_words(text, first.start, last.end()), |name| key([name]));
    // The first premise's indentation decides whether the next line continues it.
    let range = range(first.edge, last.end());
    Piece { kind: ItemKind::Rule, range, head: range, key }
}

fn classic(text: &str) -> Vec<Piece> {
    let tokens = lexer::classic(text);
    let mut rest = &tokens[..];
    let mut pieces = Vec::new();
    while let Some(first) = rest.first() {
        let (piece, length) = match classic_declaration(text, first) {
            Some(piece) => (piece, rest.partition_point(|token| token.range.start() < piece.range.end())),
            None => classic_item(text, rest),
        };
        pieces.push(piece);
        rest = &rest[length..];
    }
    pieces
}

fn classic_declaration(text: &str, first: &Token<Kind>) -> Option<Piece> {
    if first.kind != Kind::Lower || !first.starts_line {
        return None;
    }
    let start = first.range.start().into();
    let mut lines = Lines::new(text, start).peekable();
    let line = Line { indentation: layout::indentation(text, start)?, ..lines.next()? };
    let (kind, rest) = line.keyword()?;
    Some(declaration(text, kind, line, rest, &mut lines))
}

/// The grammar line or rule that `tokens` start with, and the number of its tokens.
fn classic_item(text: &str, tokens: &[Token<Kind>]) -> (Piece, usize) {
    let mut parser = Parser::recogniser(text, tokens);
    let kind = if classic::at_grammar_line(&parser) {
        classic::grammar_line(&mut parser);
        ItemKind::Grammar
    } else {
        classic::rule(&mut parser);
        ItemKind::Rule
    };
    let length = match parser.faults().first() {
        None => parser.position(),
        Some(fault) => {
            let error = tokens.partition_point(|token| token.range.start() < fault.at.start());
            broken_length(text, tokens, kind, error)
        }
    };
    let tokens = &tokens[..length];
    let word = |token: &Token<Kind>| &text[token.range];
    let key = match tokens.iter().find(|token| token.kind == Kind::RuleName) {
        _ if kind == ItemKind::Grammar => key(once("::=").chain([word(&tokens[0])])),
        Some(name) => key([word(name)]),
        None => key(tokens.iter().filter(|token| token.kind != Kind::Bar).map(word)),
    };
    let range = tokens[0].range.cover(tokens[length - 1].range);
    (Piece { kind, range, head: range, key }, length)
}

/// The number of tokens to give an item whose first error is at the token `error`.
///
/// A half-typed item runs into the next one before the error shows, so the next starts on the
/// last line up to the error that could start an item, or else on the first after it.
fn broken_length(text: &str, tokens: &[Token<Kind>], kind: ItemKind, error: usize) -> usize {
    use Kind::*;
    let indentation = |index: usize| layout::indentation(text, tokens[index].range.start().into());
    let margin = indentation(0).unwrap_or(0);
    // Premises go on after `<==` or `/\`, but none of them has a `<==` of its own.
    let second_if = tokens[error].kind == If;
    let barred = |from: usize| {
        let block = tokens[from..].iter().take_while(|token| token.kind != Dot).take(BAR_REACH);
        let mut bars = block.filter(|token| token.kind == Bar);
        bars.next().is_some_and(|bar| !layout::has_blank_line(&text[tokens[from - 1].range.cover(bar.range)]))
    };
    let starts_item = |index: usize| {
        let (previous, token) = (tokens[index - 1], tokens[index]);
        if previous.kind == Dot && (token.starts_line || matches!(token.kind, GammaWord | ValueWord)) {
            return true;
        }
        if !token.starts_line || !(classic::starts_formula(token.kind) || matches!(token.kind, Bar | Lower)) {
            return false;
        }
        let gap = &text[TextRange::new(previous.range.end(), token.range.start())];
        layout::has_blank_line(gap)
            || (indentation(index).is_some_and(|column| column <= margin)
                && (!matches!(previous.kind, If | And)
                    || (second_if && index <= error)
                    || token.kind == Lower)
                && !matches!(previous.kind, Bar | RuleName)
                && (kind == ItemKind::Grammar || !barred(index)))
    };
    let before = (1..=error).rev().find(|&index| starts_item(index));
    before.or_else(|| (error + 1..tokens.len()).find(|&index| starts_item(index))).unwrap_or(tokens.len())
}

/// How many tokens below a broken premise its bar is looked for.
const BAR_REACH: usize = 400;
