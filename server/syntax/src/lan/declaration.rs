//! The items whose formulas are left as spans: all of a paper-style file, and those that start with a keyword.

use model::{Fault, wording::did_you_mean};

use super::{ItemKind, Kind, Kind::*, Style, layout};
use crate::{SYNTAX, is_blank};

type Parser<'t> = crate::Parser<'t, Kind>;

pub(super) fn item(p: &mut Parser, style: Style, kind: ItemKind) {
    let never = |_: &Parser| false;
    if kind != ItemKind::Rule && (kind != ItemKind::Grammar || p.text() == "given") {
        p.bump_as(Keyword);
    }
    match kind {
        ItemKind::Language => _ = name(p, "the language's name"),
        ItemKind::Use => import(p),
        ItemKind::Remove => names(p, "the name of a rule"),
        ItemKind::Index => names(p, "the name of an index"),
        ItemKind::Grammar => grammar_line(p),
        ItemKind::Judgment => form(p, "the judgment's notation", never),
        ItemKind::Rule => rule(p),
        ItemKind::Property => property(p),
        ItemKind::Function => function(p),
        ItemKind::Def => {
            _ = name(p, "a name")
                && (!p.eat(Colon) || name(p, "a category"))
                && p.expect(Equals, "`=`")
                && span(p, "a term", never);
        }
        ItemKind::Test => test(p),
        ItemKind::Start => {
            span(p, "`program = state`", |p| p.at(Tag) || at_given(p));
            annotations(p);
            givens(p);
            annotations(p);
        }
        ItemKind::Comment => {
            _ = p.expect(String, "what starts a comment, in quotes") && p.eat(String);
            annotations(p);
        }
        ItemKind::Token => {
            _ = name(p, "a sort") && p.expect(Equals, "`=`") && p.expect(Regex, "a pattern between slashes");
        }
        ItemKind::Output => _ = span(p, "`state = output`", never),
        ItemKind::Tabulate => _ = span(p, "a formula", never),
        ItemKind::Equation => _ = span(p, "`left = right`", never),
        ItemKind::Proposition => proposition(p),
        ItemKind::Meaning => {
            _ = name(p, "the name of a production")
                && p.expect(Colon, "`:`")
                && span(p, "a term or a formula", never);
        }
    }
    if style == Style::Classic {
        p.eat(Dot);
    }
}

fn import(p: &mut Parser) {
    if p.expect(String, "a file's name in quotes") && p.text() == "as" {
        p.bump_as(Keyword);
        name(p, "a prefix");
    }
}

/// A word, with the hyphens and dots that join it to others: `T-App`, `F.Type`.
fn name(p: &mut Parser, what: &str) -> bool {
    if !p.at(Word) {
        p.expected(what);
        return false;
    }
    p.node(Name, |p| {
        p.bump();
        let joins = |p: &Parser| matches!(p.current(), Word | Other) || (p.at(Dot) && p.nth(1) == Word);
        while p.gap(0).is_empty() && joins(p) {
            p.bump();
        }
    });
    true
}

fn names(p: &mut Parser, what: &str) {
    while name(p, what) && p.eat(Comma) {}
}

/// At least one token, and all up to the first at which `stop` holds.
fn span(p: &mut Parser, what: &str, stop: impl Fn(&Parser) -> bool) -> bool {
    if p.at_end() || stop(p) {
        p.expected(what);
        return false;
    }
    p.node(Span, |p| p.bump_lines(Other, stop));
    true
}

/// The column of the current token, if it starts a line.
fn indentation(p: &Parser) -> Option<usize> {
    let gap = p.gap(0);
    p.at_line_start().then(|| layout::indentation(gap, gap.len())).flatten()
}

/// A formula on one line and on the lines after it that are indented further than `margin`.
fn line(p: &mut Parser, kind: Kind, margin: Option<usize>) {
    let (start, margin) = (p.position(), margin.unwrap_or(usize::MAX));
    let ends = |p: &Parser| p.position() > start && indentation(p).is_some_and(|column| column <= margin);
    p.node(kind, |p| span(p, "a formula", |p| p.at(Bar) || ends(p)));
}

fn grammar_line(p: &mut Parser) {
    if !name(p, "the name of a category") {
        return;
    }
    let words = (0..).take_while(|&n| matches!(p.nth(n), Word | Comma));
    let roots: Vec<&str> = words.map(|n| p.nth_text(n)).collect();
    if p.at(Word) {
        names(p, "a metavariable");
    }
    if !p.expect(DefinedAs, "`::=`") {
        return;
    }
    if p.at(Dots) && matches!(p.nth(1), Pipe | End) {
        p.bump();
    }
    p.eat(Pipe);
    while !p.at_end() {
        let refined =
            [OpenBrace, Word, Colon, Word, Pipe].iter().enumerate().all(|(n, kind)| p.nth(n) == *kind);
        let inner_pipe = match refined {
            true => Some(p.position() + 4),
            false => is_parallel(p, &roots).then(|| p.position() + 1),
        };
        let (mark, faults) = (p.mark(), p.faults().len());
        form(p, "a production", |p| p.at(Pipe) && Some(p.position()) != inner_pipe);
        if !p.at_end() && !p.at(Pipe) {
            let help = "annotations follow the production; write `\"@\"` for a token";
            p.report(p.expectation("`|` or an annotation").help(help));
            p.skip_until(|p| p.at(Pipe));
        }
        p.finish(mark, if p.faults().len() == faults { Production } else { Error });
        p.eat(Pipe);
    }
}

/// `P | Q` is one production of the category of `P` and `Q`, since neither would be one by itself.
fn is_parallel(p: &Parser, roots: &[&str]) -> bool {
    let is_mark = |c: char| c.is_numeric() || matches!(c, '_' | '\'' | '′');
    let is_own = |n: usize| p.nth(n) == Word && roots.contains(&p.nth_text(n).trim_end_matches(is_mark));
    is_own(0) && p.nth(1) == Pipe && is_own(2) && matches!(p.nth(3), Pipe | Tag | End)
}

fn form(p: &mut Parser, what: &str, stop: impl Fn(&Parser) -> bool) {
    if span(p, what, |p| p.at(Tag) || stop(p)) {
        annotations(p);
    }
}

fn annotations(p: &mut Parser) {
    while p.at(Tag) {
        p.node(Annotation, |p| {
            p.bump();
            if p.gap(0).is_empty() && p.eat(OpenParen) {
                enclosed(p, OpenParen, CloseParen, |p| p.at(Pipe) || p.at(Tag));
                p.expect(CloseParen, "`)`");
            }
        });
    }
}

/// A span, if there is one, up to the bracket that closes one already taken.
fn enclosed(p: &mut Parser, open: Kind, close: Kind, stop: impl Fn(&Parser) -> bool) {
    let (mark, start) = (p.mark(), p.position());
    let mut depth = 0_usize;
    while !p.at_end() && !stop(p) && (depth > 0 || !p.at(close)) {
        depth = depth + usize::from(p.at(open)) - usize::from(p.at(close));
        p.bump();
    }
    if p.position() > start {
        p.finish(mark, Span);
    }
}

pub(super) fn bar(p: &mut Parser) {
    p.bump();
    let is_bar = |word: &str| layout::bar_length(word).is_some();
    if p.at(RuleName) && p.text().split(is_blank).any(is_bar) {
        let fault = Fault::new(SYNTAX, p.range(), "rules cannot stand side by side");
        p.report(
            fault.help("put each below the last, or write it on one line: `conclusion  if premise  (Name)`"),
        );
    } else if p.at(RuleName) && p.text().contains(is_blank) {
        let fault = Fault::new(SYNTAX, p.range(), "a rule's name is one word");
        p.report(fault.help("join its words with `-`, or start a comment with `//`"));
    }
    p.eat(RuleName);
}

fn rule(p: &mut Parser) {
    if let [.., before, name] = p.rest()
        && name.kind == RuleName
        && before.kind != Bar
    {
        p.node(Conclusion, |p| span(p, "a formula", |p| p.at(RuleName)));
        return p.bump();
    }
    if !p.rest().iter().any(|token| token.kind == Bar) {
        let first = p.range();
        let keywords = ItemKind::KEYWORDS.iter().map(|(keyword, _)| *keyword);
        let help = match model::closest(p.text(), keywords) {
            Some(keyword) => did_you_mean(keyword),
            None => "put three or more dashes on a line above its conclusion, with no blank line; or end a rule on one line with two blanks and `(Name)`".into(),
        };
        let whole = p.rest().last().map_or(first, |last| first.cover(last.range));
        return p.report(
            Fault::new(SYNTAX, whole, "this is not a declaration, and as a rule it has no bar").help(help),
        );
    }
    inference(p);
}

/// Premises, a bar and a conclusion.
fn inference(p: &mut Parser) {
    while !p.at(Bar) && !p.at_end() {
        line(p, Premise, indentation(p));
    }
    bar(p);
    p.node(Conclusion, |p| span(p, "a conclusion under the bar", |p| p.at(Bar)));
}

fn property(p: &mut Parser) {
    if !name(p, "the property's name") || !p.expect(Colon, "`:`") {
        return;
    }
    if p.rest().iter().any(|token| token.kind == Bar) {
        return inference(p);
    }
    loop {
        let mark = p.mark();
        let (start, margin) = (p.position(), indentation(p).unwrap_or(0));
        span(p, "a formula", |p| {
            p.position() > start && indentation(p).is_some_and(|column| column <= margin)
        });
        p.finish(mark, if p.at_end() { Conclusion } else { Premise });
        if p.at_end() {
            return;
        }
    }
}

fn proposition(p: &mut Parser) {
    if !name(p, "the proposition's name") {
        return;
    }
    if p.eat(OpenParen) {
        p.node(Parameter, |p| enclosed(p, OpenParen, CloseParen, |_| false));
        p.expect(CloseParen, "`)`");
    }
    if p.expect(Colon, "`:`") {
        form(p, "a pattern of states", |_| false);
    }
}

fn function(p: &mut Parser) {
    if !function_name(p) || !p.expect(Colon, "`:` and the function's sorts") {
        return;
    }
    let mut more = !p.at(Arrow);
    while more {
        if !p.node(Parameter, sort) {
            return;
        }
        more = p.eat(Comma);
    }
    if !p.expect(Arrow, "`,` or `->`") || !p.node(Result, sort) {
        return;
    }
    if !p.at_end() && !p.at_line_start() {
        let help = "separate the parameters' sorts with commas, and start each clause on its own line";
        return p.report(p.expectation("a new line").help(help));
    }
    let margin = indentation(p);
    while !p.at_end() && !p.at(Bar) {
        line(p, Clause, margin);
    }
}

/// A word, or a notation with `_` for each argument: `_ ⊓ _`.
fn function_name(p: &mut Parser) -> bool {
    let length = p.rest().iter().take_while(|token| token.kind != Colon && !token.starts_line).count();
    if length < 2 || p.nth(length) != Colon || (0..length).all(|ahead| p.nth_text(ahead) != "_") {
        return name(p, "the function's name");
    }
    p.node(Name, |p| (0..length).for_each(|_| p.bump()));
    true
}

/// `Category`, `{ k : Category | predicate }` or `(k : Category)`.
fn sort(p: &mut Parser) -> bool {
    let variable = |p: &mut Parser| name(p, "a variable") && p.expect(Colon, "`:`") && name(p, "a sort");
    if p.eat(OpenParen) {
        return variable(p) && p.expect(CloseParen, "`)`");
    }
    if !p.eat(OpenBrace) {
        return name(p, "a sort");
    }
    if !variable(p) {
        return false;
    }
    if p.eat(Pipe) {
        if p.at(CloseBrace) {
            p.expected("a predicate");
        }
        enclosed(p, OpenBrace, CloseBrace, |_| false);
    }
    p.expect(CloseBrace, "`}`")
}

fn test(p: &mut Parser) {
    if !name(p, "the test's name") || !p.expect(Colon, "`:`") {
        return;
    }
    givens(p);
    if matches!(p.text(), "only" | "stuck") && !p.gap(1).is_empty() {
        p.bump_as(Keyword);
    }
    span(p, "a formula", at_given);
    givens(p);
}

fn at_given(p: &Parser) -> bool {
    p.at_line_start() && p.text() == "given" && p.nth(1) == Word
}

fn givens(p: &mut Parser) {
    while at_given(p) {
        let margin = indentation(p).unwrap_or(0);
        p.node(Given, |p| {
            p.bump_as(Keyword);
            let ends = |p: &Parser| p.at(Tag) || indentation(p).is_some_and(|column| column <= margin);
            _ = name(p, "a metavariable") && p.expect(Equals, "`=`") && span(p, "a term", ends);
        });
    }
}
