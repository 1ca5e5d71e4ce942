//! The items of an `.ott` file, by recursive descent. A broken production costs that production.

use model::Fault;

use super::{ItemKind, Kind};
use crate::SYNTAX;

type Parser<'t> = crate::Parser<'t, Kind>;

pub(super) fn next_kind(p: &Parser, in_grammar: bool) -> ItemKind {
    match p.current() {
        Kind::Keyword => ItemKind::of_keyword(p.text()).unwrap_or(ItemKind::Junk),
        Kind::Name if in_grammar => ItemKind::Nonterminal,
        Kind::Clause | Kind::Bar | Kind::HomOpen => {
            let block =
                p.rest().iter().take_while(|token| !matches!(token.kind, Kind::Break | Kind::Keyword));
            match block.into_iter().any(|token| matches!(token.kind, Kind::Clause | Kind::Bar)) {
                true => ItemKind::Rule,
                false if in_grammar => ItemKind::Junk,
                false => ItemKind::Embed,
            }
        }
        _ => ItemKind::Junk,
    }
}

/// Takes at least one token, unless there is none.
pub(super) fn item(p: &mut Parser, kind: ItemKind) {
    p.eat(Kind::Keyword);
    let is_whole = match kind {
        ItemKind::Metavar | ItemKind::Indexvar => roots(p) && defined_as(p),
        ItemKind::Grammar => true,
        ItemKind::Nonterminal => return nonterminal(p),
        ItemKind::Subrules => entries(p, |p| root(p) && operator(p, &["<::"]) && root(p) && homs(p)),
        ItemKind::Contextrules => {
            entries(p, |p| root(p) && operator(p, &["_::"]) && root(p) && colons(p) && root(p))
        }
        ItemKind::Substitutions => entries(p, |p| operator(p, &["single", "multiple"]) && operation(p)),
        ItemKind::Freevars => entries(p, operation),
        ItemKind::Parsing => entries(p, |p| {
            name(p, "a production") && operator(p, &["<=", "left", "right", "non"]) && name(p, "a production")
        }),
        ItemKind::Defns => name(p, "a name") && prefix(p) && defined_as(p),
        ItemKind::Defn => return header(p, |p| flags(p) && name(p, "a name") && prefix(p)),
        ItemKind::Funs => name(p, "a name") && defined_as(p),
        ItemKind::Fun => return function(p),
        ItemKind::Embed => homs(p),
        ItemKind::Homs => {
            name(p, "a prefix")
                && entries(p, |p| colons(p) && name(p, "a production") && bindspecs(p) && homs(p))
        }
        ItemKind::Section => name(p, "a name"),
        ItemKind::Rule => return rule(p),
        ItemKind::Junk => return junk(p),
    };
    if !is_whole {
        p.skip_until(at_item);
    }
}

fn at_item(p: &Parser) -> bool {
    p.at(Kind::Keyword) && p.at_line_start()
}

/// At the start of a line that goes on to `::=`.
fn at_nonterminal(p: &Parser) -> bool {
    let line = p.rest().iter().skip(1).take_while(|token| !token.starts_line);
    p.at(Kind::Name) && p.at_line_start() && line.into_iter().any(|token| token.kind == Kind::DefinedAs)
}

fn junk(p: &mut Parser) {
    let fault = match p.current() {
        Kind::OpenComment => {
            Fault::new(SYNTAX, p.range(), "this comment is never closed").help("end it with `<<`")
        }
        _ => p.expectation("`metavar`, `grammar`, `defns` or another declaration"),
    };
    p.report(fault);
    let start = p.position();
    p.skip_until(|p| p.position() > start && (at_item(p) || at_nonterminal(p)));
}

fn expect(p: &mut Parser, kind: Kind, what: &str) -> bool {
    let found = p.eat(kind);
    if !found {
        p.report(p.expectation_on_line(what));
    }
    found
}

fn name(p: &mut Parser, what: &str) -> bool {
    if p.eat(Kind::Name) {
        return true;
    }
    let fault = p.expectation_on_line(what);
    let is_reserved = p.text().starts_with(char::is_alphabetic) && !p.at_line_start();
    p.report(if is_reserved { fault.help(format!("it is reserved: write `'{}'`", p.text())) } else { fault });
    false
}

fn root(p: &mut Parser) -> bool {
    name(p, "a root")
}

fn colons(p: &mut Parser) -> bool {
    expect(p, Kind::Colons, "`::`")
}

fn prefix(p: &mut Parser) -> bool {
    colons(p) && name(p, "a prefix, or `''` for none")
}

fn defined_as(p: &mut Parser) -> bool {
    expect(p, Kind::DefinedAs, "`::=`") && homs(p)
}

fn operator(p: &mut Parser, choices: &[&str]) -> bool {
    if choices.contains(&p.text()) {
        return p.eat(Kind::Operator);
    }
    p.expected(&model::wording::either(&choices.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>()));
    false
}

fn operation(p: &mut Parser) -> bool {
    root(p) && root(p) && colons(p) && name(p, "a name") && homs(p)
}

fn roots(p: &mut Parser) -> bool {
    while p.node(Kind::Root, |p| root(p) && homs(p)) {
        if !p.eat(Kind::Comma) {
            return true;
        }
    }
    false
}

fn entries(p: &mut Parser, entry: impl Fn(&mut Parser) -> bool) -> bool {
    while !p.at_end() && !p.at(Kind::Keyword) {
        let start = p.position();
        let mark = p.mark();
        if entry(p) {
            p.finish(mark, Kind::Entry);
        } else {
            p.skip_until(|p| p.position() > start && p.at_line_start());
            p.finish(mark, Kind::Error);
        }
    }
    true
}

/// What is wrong with a hom costs nothing else, so this always succeeds.
fn homs(p: &mut Parser) -> bool {
    while p.at(Kind::HomOpen) {
        hom(p);
    }
    true
}

fn hom(p: &mut Parser) {
    p.node(Kind::Hom, |p| {
        let open = p.range();
        p.bump();
        p.expect(Kind::HomName, "the name of a hom");
        p.eat(Kind::HomBody);
        if !p.eat(Kind::HomClose) {
            let help = "end it with `}}`; a body that holds `{{` goes in `{{* … *}}`";
            p.report(Fault::new(SYNTAX, open, "this hom is never closed").help(help));
        }
    });
}

fn bindspecs(p: &mut Parser) -> bool {
    while p.at(Kind::BindOpen) {
        let is_closed = p.node(Kind::Bindspec, |p| {
            p.bump();
            while p.eat(Kind::Name) || p.eat(Kind::Mark) {}
            expect(p, Kind::BindClose, "`+)`")
        });
        if !is_closed {
            return false;
        }
    }
    true
}

fn elements(p: &mut Parser) -> bool {
    while p.eat(Kind::Element) {}
    colons(p)
}

fn flags(p: &mut Parser) -> bool {
    p.node(Kind::Flags, |p| while p.eat(Kind::Name) {});
    colons(p)
}

fn nonterminal(p: &mut Parser) {
    let resumes = |p: &Parser| p.at(Kind::Pipe) || at_item(p) || at_nonterminal(p);
    if !(roots(p) && prefix(p) && defined_as(p)) {
        p.skip_until(resumes);
    }
    loop {
        while p.at(Kind::Pipe) {
            let mark = p.mark();
            p.bump();
            let is_whole =
                elements(p) && flags(p) && name(p, "the name of the production") && bindspecs(p) && homs(p);
            p.finish(mark, if is_whole { Kind::Entry } else { Kind::Error });
            if !is_whole {
                p.skip_until(resumes);
            }
        }
        if p.at_end() || p.at(Kind::Keyword) || at_nonterminal(p) || starts_header(p) {
            return;
        }
        p.expected("`|` and a production");
        p.skip_until(resumes);
    }
}

/// A header may span lines, or share its line with the production before it.
fn starts_header(p: &Parser) -> bool {
    let mut ahead = p.lookahead();
    p.at(Kind::Name) && roots(&mut ahead) && prefix(&mut ahead) && ahead.at(Kind::DefinedAs)
}

fn header(p: &mut Parser, middle: impl FnOnce(&mut Parser) -> bool) {
    if !(elements(p) && middle(p) && homs(p) && expect(p, Kind::By, "`by`")) {
        p.skip_until(|p| p.at(Kind::By) || at_item(p));
        p.eat(Kind::By);
    }
}

fn function(p: &mut Parser) {
    header(p, |p| root(p) && colons(p) && name(p, "a name"));
    while !p.at_end() && !p.at(Kind::Keyword) {
        match p.current() {
            Kind::Clause | Kind::Break => p.bump(),
            Kind::HomOpen => hom(p),
            _ => {
                p.expected("an equation");
                p.skip_until(|p| matches!(p.current(), Kind::Clause | Kind::Break | Kind::Keyword));
            }
        }
    }
}

fn rule(p: &mut Parser) {
    let ends = |p: &Parser| p.at_end() || p.at(Kind::Break) || p.at(Kind::Keyword);
    let lines = |p: &mut Parser, most: usize| {
        let mut count = 0;
        while homs(p) && count < most && p.eat(Kind::Clause) {
            count += 1;
        }
        count
    };
    lines(p, usize::MAX);
    if p.at(Kind::Bar) {
        let bar = p.range();
        p.bump();
        if !(flags(p) && name(p, "the name of the rule")) {
            p.skip_until(Parser::at_line_start);
        }
        if homs(p) && !p.at_end() && !p.at_line_start() {
            p.expected("the end of the line");
            p.skip_until(Parser::at_line_start);
        }
        if lines(p, 1) == 0 {
            p.report(
                Fault::new(SYNTAX, bar, "this rule has no conclusion").help("write it on the next line"),
            );
        }
    }
    if !ends(p) {
        let fault = p.expectation("a blank line");
        p.report(fault.help("a conclusion is one line, and a blank line stands between two rules"));
        p.skip_until(ends);
    }
}
