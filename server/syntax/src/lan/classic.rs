//! Classic grammar lines and rules. A function that answers `false` has reported why.

use super::{Kind, Kind::*, declaration, layout};
use crate::Mark;

type Parser<'t> = crate::Parser<'t, Kind>;

const COMMENTS: &str = "a comment starts with `//`";

pub(super) fn at_grammar_line(p: &Parser) -> bool {
    let is_name = |kind| matches!(kind, Upper | Lower | Anonymous | Placeholder | GammaWord);
    match (p.current(), p.nth(1), p.nth(2)) {
        (name, DefinedAs, _) => is_name(name),
        (name, root, DefinedAs) => is_name(name) && is_name(root) && !p.rest()[1].starts_line,
        _ => false,
    }
}

pub(super) fn grammar_line(p: &mut Parser) {
    if !at_grammar_line(p) {
        return p.expected("a grammar line such as `Type T ::= (nat)`");
    }
    while !p.eat(DefinedAs) {
        if !p.at(Upper) {
            let help = "in a classic file such a name starts with a capital, and is not `X` or `Gamma`; \
                        for your own notation, start the file with `language Name`";
            p.report(p.expectation("the name of a category or metavariable").help(help));
        }
        p.node(Name, Parser::bump);
    }
    let mut more = !p.eat(Dots) || p.eat(Pipe);
    p.eat(Pipe);
    while more && at_production(p) {
        let mark = p.mark();
        let read = if p.at(Hole) { p.node(Literal, |p| p.eat(Hole)) } else { term(p) };
        if read && !p.at(Pipe) && !p.at_line_start() && at_production(p) {
            p.expected("`|` between productions");
        }
        if read {
            p.finish(mark, Production);
        }
        if !p.faults().is_empty() {
            p.skip_until(|p| p.at(Pipe) || p.at_line_start());
        }
        more = p.eat(Pipe);
    }
    p.eat(Dot);
}

/// A grammar line has no terminator, so what follows `::=` or `|` may already be the next item.
fn at_production(p: &Parser) -> bool {
    if matches!(p.current(), GammaWord | ValueWord | Dot | Bar | End) || at_grammar_line(p) {
        return false;
    }
    let mut ahead = p.lookahead();
    if ahead.eat(Hole) || term(&mut ahead) {
        let operator = [StepsTo, LabelStart, NoLabelStart, Semicolon, SubtypeOf, If, Comparison];
        return !operator.contains(&ahead.current());
    }
    !p.at_line_start()
}

/// Help for a token that belongs to another format.
pub(super) fn foreign(token: &str) -> Option<&'static str> {
    match token {
        "#" | "%" => Some(COMMENTS),
        _ if matches!(token, "@" | "\\" | "{")
            || token.starts_with(|first: char| first.is_alphabetic() && !first.is_ascii()) =>
        {
            Some("this file is classic; for your own notation, start it with `language Name`")
        }
        _ => None,
    }
}

pub(super) fn starts_formula(kind: Kind) -> bool {
    matches!(kind, OpenParen | Upper | Placeholder | Anonymous | GammaWord | ValueWord)
}

pub(super) fn rule(p: &mut Parser) -> bool {
    let after_blank = |p: &Parser| layout::has_blank_line(p.gap(0));
    let mut above = 0;
    while !p.at(Bar) {
        let mark = p.mark();
        if !formula(p) {
            return false;
        }
        if above == 0 && matches!(p.current(), If | Dot) {
            p.finish(mark, Conclusion);
            return premises(p) && end(p);
        }
        p.finish(mark, Premise);
        above += 1;
        if !p.eat(And) && (!p.at_line_start() || after_blank(p)) {
            let alone = above == 1 || p.at_end();
            p.expected(if alone { "`.` or `<==`" } else { "a bar under the premises" });
            return false;
        }
    }
    declaration::bar(p);
    if after_blank(p) {
        p.expected("a conclusion under the bar");
        return false;
    }
    // Under a bar the line's end will do for the full stop.
    p.node(Conclusion, formula) && premises(p) && (p.at_end() || (p.at_line_start() && !p.at(Dot)) || end(p))
}

fn premises(p: &mut Parser) -> bool {
    let mut more = p.eat(If) && !p.at(Dot);
    while more {
        if !p.node(Premise, formula) {
            return false;
        }
        more = p.eat(And);
    }
    true
}

fn end(p: &mut Parser) -> bool {
    if p.at(Comma) {
        p.report(p.expectation("`/\\` or `.`").help("join premises with `/\\`"));
    }
    p.expect(Dot, "`.` to end the rule")
}

fn formula(p: &mut Parser) -> bool {
    let mark = p.mark();
    let (kind, read) = match p.current() {
        GammaWord => (Typing, typing(p)),
        ValueWord => (IsValue, p.eat(ValueWord) && term(p)),
        Lower if p.text() == "not" => {
            p.bump_as(Keyword);
            (Negation, p.nested(formula))
        }
        Lower | Number => return operation(p, mark),
        kind if starts_formula(kind) => return operation(p, mark),
        Slash => {
            p.report(p.expectation("a formula").help(COMMENTS));
            return false;
        }
        _ => {
            p.expected("a formula");
            return false;
        }
    };
    p.finish(mark, kind);
    read
}

fn typing(p: &mut Parser) -> bool {
    p.node(Environment, environment)
        && (!p.at(Pipe) || p.node(StoreTyping, |p| p.eat(Pipe) && p.expect(Upper, "a store typing")))
        && p.expect(Turnstile, "`|-`")
        && term(p)
        && p.expect(Colon, "`:` and a type")
        && term(p)
}

fn environment(p: &mut Parser) -> bool {
    p.bump();
    if !p.eat(Comma) {
        return true;
    }
    let typed = p.text() == "x";
    let read = p.expect(Placeholder, "`x : T` or `X`") && (!typed || (p.expect(Colon, "`:`") && term(p)));
    if read && p.at(Comma) {
        p.report(p.expectation("`|-`").help("a classic environment has at most one extension"));
        return false;
    }
    read
}

/// A formula that starts with a term.
fn operation(p: &mut Parser, mark: Mark) -> bool {
    let is_constructor = p.at(OpenParen) && p.nth(1) == Lower;
    let mut ahead = p.lookahead();
    if !term(p) {
        return false;
    }
    let arrow = |p: &mut Parser| p.expect(StepsTo, "`-->`");
    let (kind, read) = match p.current() {
        StepsTo => (Step, arrow(p) && term(p)),
        Semicolon => {
            let state = |p: &mut Parser| p.expect(Semicolon, "`;` and a store") && term(p);
            (Step, state(p) && arrow(p) && term(p) && state(p))
        }
        LabelStart => (Step, p.eat(LabelStart) && term(p) && arrow(p) && term(p)),
        NoLabelStart => (NoStep, p.eat(NoLabelStart) && term(p) && arrow(p) && no_target(p)),
        SubtypeOf => (Subtyping, p.eat(SubtypeOf) && term(p)),
        Comparison => (Compare, p.eat(Comparison) && term(p)),
        _ if p.text() != "->" && is_constructor && atom(&mut ahead) && !ahead.at(OpenBracket) => {
            (Predicate, true)
        }
        _ => {
            let help = match (p.current(), p.nth(1)) {
                (Turnstile, _) => Some("the environment of a typing is always `Gamma`"),
                (Colon, _) | (Upper, Colon | Comparison) => {
                    Some("a typing starts with `Gamma |-`, and a grammar line has `::=`")
                }
                _ => None,
            };
            p.report(model::Fault { help: help.map(Into::into), ..p.expectation("`-->` or `<:`") });
            return false;
        }
    };
    p.finish(mark, kind);
    read
}

fn no_target(p: &mut Parser) -> bool {
    let has_target = starts_formula(p.current()) && !p.at_line_start();
    if has_target {
        p.report(p.expectation("`/\\` or `.`").help("`-/-` says that there is no step, so it has no target"));
    }
    !has_target
}

fn term(p: &mut Parser) -> bool {
    p.nested(|p| {
        let mark = p.mark();
        if p.at(OpenParen) && p.nth(1) == Placeholder {
            p.bump();
            p.bump();
            let read = p.expect(CloseParen, "`)` to end the binder") && term(p);
            p.finish(mark, Binder);
            return read;
        }
        let mut read = atom(p);
        while read && p.eat(OpenBracket) {
            read = term(p) && p.expect(Slash, "`/`") && term(p) && p.expect(CloseBracket, "`]`");
            p.finish(mark, Substitution);
        }
        read
    })
}

fn atom(p: &mut Parser) -> bool {
    let mark = p.mark();
    let (kind, read) = match p.current() {
        Upper | Placeholder | Anonymous | GammaWord => (Variable, p.eat(p.current())),
        Number => (Literal, p.eat(Number)),
        OpenParen => (Constructor, constructor(p)),
        Lower if p.nth(1) == OpenParen && p.gap(1).is_empty() => (Call, call(p)),
        Lower => {
            let word = p.text();
            let help = match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '\'') {
                "e" | "v" => format!("a metavariable starts with a capital, as in `{}`", word.to_uppercase()),
                _ => format!(
                    "a constructor has parentheses, as in `({word})`, and a metavariable starts with a capital"
                ),
            };
            p.report(p.expectation("a term").help(help));
            return false;
        }
        _ => {
            p.expected("a term");
            return false;
        }
    };
    p.finish(mark, kind);
    read
}

fn constructor(p: &mut Parser) -> bool {
    p.bump();
    if !p.eat(Lower) {
        let help = "a constructor's name starts in lower case and is not `x`, `e`, `v` or `value`; \
                    parentheses never group";
        p.report(p.expectation("the name of a constructor").help(help));
        return false;
    }
    while matches!(p.current(), OpenParen | Upper | Lower | Placeholder | Anonymous | GammaWord | Number) {
        if !term(p) {
            return false;
        }
    }
    p.expect(CloseParen, "`)`")
}

fn call(p: &mut Parser) -> bool {
    p.bump();
    p.bump();
    let mut more = !p.at(CloseParen);
    while more {
        if !term(p) {
            return false;
        }
        more = p.eat(Comma);
    }
    p.expect(CloseParen, "`,` or `)`")
}
