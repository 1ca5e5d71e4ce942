//! The grammar of a `.fun` item. It stops at the first error, which costs that item alone.

use model::Fault;

use super::{
    FunKind::{self, *},
    is_capitalised,
};
use crate::SYNTAX;

type Parser<'t> = crate::Parser<'t, FunKind>;

/// `None` once an error has been reported.
type Parsed = Option<()>;

/// What encloses the expression being read.
#[derive(Clone, Copy, Default)]
struct Within {
    predicate: bool,
    /// The words that end it: `with`, or `when`.
    until: &'static str,
    /// The column of the bars of an enclosing `match`.
    arms: Option<usize>,
}

pub(super) fn item(p: &mut Parser<'_>) {
    let kind = match p.text() {
        "def" => Def,
        "data" => Data,
        "type" => Alias,
        "test" => Test,
        "tabulate" => Tabulate,
        _ => return line(p),
    };
    whole(p, kind, |p| {
        p.bump_as(Keyword);
        match kind {
            Def => name(p, "the definition's name").and_then(|()| binding(p, Within::default())),
            Data | Alias => declaration(p, kind),
            Test => {
                let is_name = |p: &Parser<'_>| !matches!(p.current(), Colon | End);
                need(p, Word, "the test's name")?;
                while is_name(p) && p.gap(0).is_empty() {
                    p.bump_as(Word);
                }
                need(p, Colon, "`:`")?;
                expression(p, Within::default())
            }
            _ => expression(p, Within::default()),
        }
    });
}

pub(super) fn line(p: &mut Parser<'_>) {
    whole(p, Line, |p| expression(p, Within::default()));
}

fn whole(p: &mut Parser<'_>, kind: FunKind, parse: impl FnOnce(&mut Parser<'_>) -> Parsed) {
    if p.node(kind, parse).is_some() && !p.at_end() {
        refuse(p, "an operator or the end of the item");
    }
}

fn refuse(p: &mut Parser<'_>, what: &str) -> Parsed {
    let fault = p.expectation(what);
    let help = match (p.current(), p.text()) {
        (LateComment, _) => "`#` starts a comment only at the start of a line; `//` starts one anywhere",
        (LetWord | IfWord | Backslash, _) => "put it in parentheses to make it an operand or an argument",
        (Implies, _) => "`==>` is for predicates; write `!p || q`",
        (Equal, _) if p.gap(0).is_empty() => "equality is written `=`",
        (Unknown, "/" | "%") => "write `div a b` or `mod a b`",
        (Unknown, "\"") => "close the string on its line",
        (End, _) => "a line that continues an item must be indented",
        _ => "",
    };
    p.report(if help.is_empty() { fault } else { fault.help(help) });
    None
}

fn need(p: &mut Parser<'_>, kind: FunKind, what: &str) -> Parsed {
    if p.eat(kind) { Some(()) } else { refuse(p, what) }
}

fn name(p: &mut Parser<'_>, what: &str) -> Parsed {
    if matches!(p.text(), "Int" | "Bool") { refuse(p, what) } else { p.node(Name, |p| need(p, Word, what)) }
}

fn capitalised(p: &mut Parser<'_>, what: &str) -> Parsed {
    if is_capitalised(p.text()) {
        name(p, what)
    } else {
        refuse(p, &format!("{what}, with a capital letter"))
    }
}

fn separated(
    p: &mut Parser<'_>,
    separator: FunKind,
    mut each: impl FnMut(&mut Parser<'_>) -> Parsed,
) -> Parsed {
    each(p)?;
    while p.eat(separator) {
        each(p)?;
    }
    Some(())
}

fn declaration(p: &mut Parser<'_>, kind: FunKind) -> Parsed {
    capitalised(p, "the type's name")?;
    while p.at(Word) && !is_capitalised(p.text()) {
        name(p, "a type parameter")?;
    }
    need(p, Equal, "`=`")?;
    if kind == Alias || p.at(OpenBrace) {
        return ty(p);
    }
    p.eat(Bar);
    separated(p, Bar, |p| {
        p.node(Variant, |p| {
            capitalised(p, "a constructor")?;
            type_arguments(p)
        })
    })
}

/// What follows the name in a `def` or a `let`: parameters, a type, and `=` with the value.
fn binding(p: &mut Parser<'_>, within: Within) -> Parsed {
    p.nested(|p| match p.current() {
        Word | OpenParen | OpenBrace => p.node(Lambda, |p| parameter(p).and_then(|()| binding(p, within))),
        Colon => p.node(Annotated, |p| {
            p.bump();
            ty(p)?;
            need(p, Equal, "`=`")?;
            expression(p, within)
        }),
        _ => need(p, Equal, "`=`").and_then(|()| expression(p, within)),
    })
}

fn parameter(p: &mut Parser<'_>) -> Parsed {
    if matches!(p.current(), OpenParen | OpenBrace) {
        atom(p, Within::default())
    } else {
        name(p, "a parameter")
    }
}

fn expression(p: &mut Parser<'_>, within: Within) -> Parsed {
    p.nested(|p| match p.current() {
        LetWord => p.node(Let, |p| {
            p.bump();
            if p.text() == "rec" && p.nth(1) == Word {
                p.bump_as(Keyword);
            }
            let is_pattern =
                p.nth(1) == Cons || (is_capitalised(p.text()) && !matches!(p.nth(1), Equal | Colon));
            if p.at(Word) && !is_pattern {
                name(p, "a name")?;
                binding(p, Within::default())?;
            } else {
                operators(p, level(Cons), Within::default())?;
                need(p, Equal, "`=`")?;
                expression(p, Within::default())?;
            }
            need(p, InWord, "`in`")?;
            expression(p, within)
        }),
        IfWord => p.node(If, |p| {
            p.bump();
            let inner = Within { predicate: within.predicate, ..Within::default() };
            expression(p, inner)?;
            need(p, ThenWord, "`then`")?;
            expression(p, inner)?;
            need(p, ElseWord, "`else`")?;
            expression(p, within)
        }),
        Backslash => p.node(Lambda, |p| {
            p.bump();
            lambda(p, within)
        }),
        Word if at_match(p) => p.node(Match, |p| arms(p, within)),
        _ => operators(p, 1, within),
    })
}

fn lambda(p: &mut Parser<'_>, within: Within) -> Parsed {
    let mark = p.mark();
    parameter(p)?;
    if p.eat(Colon) {
        applied_type(p)?;
        p.finish(mark, Annotated);
    } else if matches!(p.current(), Word | OpenParen | OpenBrace) {
        return p.nested(|p| p.node(Lambda, |p| lambda(p, within)));
    }
    need(p, Arrow, "`->`")?;
    expression(p, within)
}

/// `match` may also be a variable. It is the keyword if an operand and then a `with` follow.
fn at_match(p: &Parser<'_>) -> bool {
    const LONGEST_SCRUTINEE: usize = 2_000;
    p.text() == "match"
        && (starts_atom(p.nth(1)) || matches!(p.nth(1), Minus | Bang | IfWord | LetWord))
        && (2..LONGEST_SCRUTINEE.min(p.rest().len()))
            .any(|ahead| p.nth_text(ahead) == "with" || p.nth(ahead) == Bar)
}

/// A bar that starts a line belongs to the outermost `match` whose bars are not to its left.
fn arms(p: &mut Parser<'_>, within: Within) -> Parsed {
    let column =
        |p: &Parser<'_>| p.gap(0).rsplit_once(['\n', '\r']).map(|(_, indent)| indent.chars().count());
    p.bump_as(Keyword);
    expression(p, Within { until: "with", ..Within::default() })?;
    if p.text() != "with" {
        return refuse(p, "`with`");
    }
    p.bump_as(Keyword);
    let mut own = within.arms;
    loop {
        own = column(p).filter(|_| p.at(Bar)).or(own);
        p.node(Arm, |p| {
            p.eat(Bar);
            operators(p, level(Cons), Within { until: "when", ..Within::default() })?;
            if p.text() == "when" {
                p.bump_as(Keyword);
                operators(p, 1, Within::default())?;
            }
            need(p, Arrow, "`->`")?;
            expression(p, Within { arms: own, ..within })
        })?;
        if !p.at(Bar) || column(p).zip(within.arms).is_some_and(|(column, outer)| column <= outer) {
            return Some(());
        }
    }
}

/// How tightly an infix operator binds, or 0.
fn level(kind: FunKind) -> u8 {
    match kind {
        Implies => 1,
        Or => 2,
        And => 3,
        Equal | Unequal | Less | AtMost | Greater | AtLeast => 4,
        Cons => 5,
        Plus | Minus => 6,
        Star => 7,
        _ => 0,
    }
}

fn operators(p: &mut Parser<'_>, least: u8, within: Within) -> Parsed {
    let mark = p.mark();
    prefixed(p, within)?;
    while level(p.current()) >= least && (within.predicate || !p.at(Implies)) {
        let (own, is_cons) = (level(p.current()), p.at(Cons));
        p.bump();
        p.nested(|p| operators(p, own + u8::from(!is_cons), within))?;
        p.finish(mark, Binary);
        if own == level(Equal) && level(p.current()) == own {
            p.report(Fault::new(SYNTAX, p.range(), "comparisons do not chain").help("join them with `&&`"));
            return None;
        }
    }
    Some(())
}

fn prefixed(p: &mut Parser<'_>, within: Within) -> Parsed {
    if matches!(p.current(), Bang | Minus) {
        return p.node(Prefix, |p| {
            p.bump();
            p.nested(|p| prefixed(p, within))
        });
    }
    let mark = p.mark();
    selection(p, within)?;
    while starts_atom(p.current()) && p.text() != within.until {
        selection(p, within)?;
        p.finish(mark, Apply);
    }
    Some(())
}

fn selection(p: &mut Parser<'_>, within: Within) -> Parsed {
    let mark = p.mark();
    atom(p, within)?;
    while p.eat(Dot) {
        need(p, Word, "a field's name")?;
        p.finish(mark, Field);
    }
    Some(())
}

fn starts_atom(kind: FunKind) -> bool {
    matches!(kind, Word | Number | Text | True | False | OpenParen | OpenBrace | OpenBracket)
}

fn atom(p: &mut Parser<'_>, within: Within) -> Parsed {
    let inner = Within { predicate: within.predicate, ..Within::default() };
    match p.current() {
        Word if at_match(p) && (2..p.rest().len()).any(|ahead| p.nth_text(ahead) == "with") => {
            p.report(Fault::new(
                SYNTAX,
                p.range(),
                "a `match` needs parentheses to be an operand or an argument",
            ));
            None
        }
        Word => name(p, "an expression"),
        Number | Text | True | False => p.node(Literal, |p| p.eat(p.current()).then_some(())),
        OpenParen => p.node(Group, |p| {
            p.bump();
            if !p.at(CloseParen) {
                separated(p, Comma, |p| annotated(p, inner))?;
            }
            need(p, CloseParen, "`)`")
        }),
        OpenBracket => p.node(List, |p| {
            p.bump();
            elements(p, inner)?;
            need(p, CloseBracket, "`,` or `]`")
        }),
        OpenBrace => p.node(Record, |p| record(p, inner)),
        _ => refuse(p, "an expression"),
    }
}

fn annotated(p: &mut Parser<'_>, within: Within) -> Parsed {
    let mark = p.mark();
    expression(p, within)?;
    if p.eat(Colon) {
        ty(p)?;
        p.finish(mark, Annotated);
    }
    Some(())
}

fn elements(p: &mut Parser<'_>, within: Within) -> Parsed {
    if p.at(CloseBracket) {
        return Some(());
    }
    expression(p, within)?;
    if p.eat(Comma) { p.nested(|p| p.node(List, |p| elements(p, within))) } else { Some(()) }
}

fn record(p: &mut Parser<'_>, within: Within) -> Parsed {
    p.bump();
    if !matches!(p.nth(1), Equal | Comma | CloseBrace | Colon) {
        expression(p, Within { until: "with", ..within })?;
        if p.text() != "with" {
            return refuse(p, "`with`");
        }
        p.bump_as(Keyword);
    }
    separated(p, Comma, |p| {
        p.node(Entry, |p| {
            name(p, "a field's name")?;
            if p.eat(Equal) { expression(p, within) } else { Some(()) }
        })
    })?;
    need(p, CloseBrace, "`,` or `}`")
}

fn ty(p: &mut Parser<'_>) -> Parsed {
    p.nested(|p| {
        let mark = p.mark();
        if (p.current(), p.nth(1), p.nth(2)) == (OpenParen, Word, Colon) {
            p.bump();
            typed_name(p)?;
            need(p, CloseParen, "`)`")?;
            need(p, Arrow, "`->`")?;
        } else {
            applied_type(p)?;
            if !p.eat(Arrow) {
                return Some(());
            }
        }
        ty(p)?;
        p.finish(mark, ArrowType);
        Some(())
    })
}

fn typed_name(p: &mut Parser<'_>) -> Parsed {
    p.node(Entry, |p| {
        name(p, "a name")?;
        need(p, Colon, "`:`")?;
        ty(p)
    })
}

fn applied_type(p: &mut Parser<'_>) -> Parsed {
    if !is_capitalised(p.text()) || matches!(p.text(), "Int" | "Bool") {
        return atomic_type(p);
    }
    p.node(NamedType, |p| {
        p.bump();
        type_arguments(p)
    })
}

fn type_arguments(p: &mut Parser<'_>) -> Parsed {
    while matches!(p.current(), Word | OpenParen | OpenBrace) {
        atomic_type(p)?;
    }
    Some(())
}

fn atomic_type(p: &mut Parser<'_>) -> Parsed {
    match p.current() {
        Word => p.node(NamedType, |p| need(p, Word, "a type")),
        OpenParen => p.node(GroupType, |p| {
            p.bump();
            if !p.at(CloseParen) {
                separated(p, Comma, ty)?;
            }
            need(p, CloseParen, "`)`")
        }),
        OpenBrace => {
            let mark = p.mark();
            p.bump();
            typed_name(p)?;
            let is_refined = p.eat(Bar);
            if is_refined {
                expression(p, Within { predicate: true, ..Within::default() })?;
            } else if p.eat(Comma) {
                separated(p, Comma, typed_name)?;
            }
            need(p, CloseBrace, if is_refined { "`}`" } else { "`|`, `,` or `}`" })?;
            p.finish(mark, if is_refined { RefinedType } else { RecordType });
            Some(())
        }
        _ => refuse(p, "a type"),
    }
}
