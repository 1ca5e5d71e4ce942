//! Terms as text: in the notation of a `.lan` file, or as a `.fun` file would spell them.

use std::cell::OnceCell;

use model::{BigInt, Formula, FormulaKind, Functional, Grammar, Prim, Relation, Term, TermKind, Var};

use crate::logic::Constructor;

/// Spells terms in a grammar's notation. It builds its tables only if it is used.
pub(crate) struct Speller<'a> {
    grammar: &'a Grammar,
    printer: OnceCell<notation::Printer>,
}

impl<'a> Speller<'a> {
    pub fn new(grammar: &'a Grammar) -> Speller<'a> {
        Speller { grammar, printer: OnceCell::new() }
    }

    pub fn term(&self, term: &Term) -> String {
        let printer = self.printer.get_or_init(|| notation::Printer::new(self.grammar));
        let operand = |part: &Term| match level(part) {
            ..COMPARISON => format!("({})", self.term(part)),
            _ => self.term(part),
        };
        match &term.kind {
            TermKind::Prim(Prim::Test(relation), parts) => {
                let [left, right] = [0, 1].map(|index| Box::new(parts[index].clone()));
                printer.formula(&Formula::from(FormulaKind::Relation(*relation, left, right)))
            }
            TermKind::Prim(Prim::And, parts) => {
                let conjunct = |part: &Term| if level(part) == AND { self.term(part) } else { operand(part) };
                format!("{} ∧ {}", conjunct(&parts[0]), conjunct(&parts[1]))
            }
            TermKind::Prim(Prim::Or, parts) => format!("{} ∨ {}", operand(&parts[0]), operand(&parts[1])),
            TermKind::Prim(Prim::Not, parts) => format!("not {}", operand(&parts[0])),
            TermKind::Functional(form) if let Functional::Implies([left, right]) = &**form => {
                format!("{} ⇒ {}", operand(left), operand(right))
            }
            _ => printer.term(term),
        }
    }
}

/// Text that is to be shown as it is.
pub(crate) fn verbatim(text: &str) -> Term {
    TermKind::Var(Var::named(text.into())).into()
}

/// A constructor of the logic as a term: it may stand for a tuple, a record or a string.
pub(crate) fn constructed(constructor: Constructor, parts: Vec<Term>) -> Term {
    Term::from(match constructor.record_fields() {
        Some(names) => {
            let fields = names.map(Into::into).zip(parts).collect();
            TermKind::Functional(Box::new(Functional::Record { base: None, fields }))
        }
        None if constructor.name == Constructor::TUPLE => TermKind::Tuple(parts),
        None if constructor.name.starts_with('"') => return verbatim(&constructor.name),
        None if let Some(name) = constructor.name.strip_prefix('\'') => return verbatim(name),
        None => TermKind::Cons(constructor.name, parts),
    })
}

const IMPLIES: u8 = 1;
const OR: u8 = 2;
const AND: u8 = 3;
const COMPARISON: u8 = 4;
const SUM: u8 = 5;
const PRODUCT: u8 = 6;
const PREFIX: u8 = 7;
const APPLICATION: u8 = 8;
const ATOM: u8 = 9;

fn infix(prim: Prim) -> Option<(&'static str, u8)> {
    Some(match prim {
        Prim::Or => ("||", OR),
        Prim::And => ("&&", AND),
        Prim::Test(Relation::Equal) => ("=", COMPARISON),
        Prim::Test(Relation::Unequal) => ("!=", COMPARISON),
        Prim::Test(Relation::Less) => ("<", COMPARISON),
        Prim::Test(Relation::AtMost) => ("<=", COMPARISON),
        Prim::Test(Relation::Greater) => (">", COMPARISON),
        Prim::Test(Relation::AtLeast) => (">=", COMPARISON),
        Prim::Add => ("+", SUM),
        Prim::Sub => ("-", SUM),
        Prim::Mul => ("*", PRODUCT),
        _ => return None,
    })
}

/// How tightly a term holds together.
fn level(term: &Term) -> u8 {
    match &term.kind {
        TermKind::Prim(prim, _) if let Some((_, level)) = infix(*prim) => level,
        TermKind::Prim(Prim::If, _) => 0,
        TermKind::Prim(Prim::Not | Prim::Neg, _) => PREFIX,
        TermKind::Int(value) if *value < BigInt::ZERO => PREFIX,
        TermKind::Prim(_, parts) | TermKind::Cons(_, parts) | TermKind::Call(_, parts)
            if !parts.is_empty() =>
        {
            APPLICATION
        }
        TermKind::Functional(form) if matches!(**form, Functional::Implies(_)) => IMPLIES,
        _ => ATOM,
    }
}

/// Whether the term needs parentheses to be one of several conjuncts.
pub(crate) fn is_loose(term: &Term) -> bool {
    level(term) < AND
}

/// A value or a predicate of a `.fun` file, with as few parentheses as will do.
pub fn fun(term: &Term) -> String {
    let mut text = String::new();
    write(term, 0, &mut text);
    text
}

fn write(term: &Term, least: u8, out: &mut String) {
    let own = level(term);
    out.extend((own < least).then_some('('));
    let mut sequence = |pieces: &[&str], parts: &[Term], levels: &[u8]| {
        for ((piece, part), level) in pieces.iter().zip(parts).zip(levels) {
            out.push_str(piece);
            write(part, *level, out);
        }
    };
    match &term.kind {
        TermKind::Prim(prim, parts) if let Some((operator, _)) = infix(*prim) => {
            sequence(&["", &format!(" {operator} ")], parts, &[own + u8::from(own == COMPARISON), own + 1])
        }
        TermKind::Prim(Prim::If, parts) => sequence(&["if ", " then ", " else "], parts, &[0; 3]),
        TermKind::Prim(Prim::Not, parts) => sequence(&["!"], parts, &[PREFIX]),
        TermKind::Prim(Prim::Neg, parts) => sequence(&["-"], parts, &[PREFIX]),
        TermKind::Prim(Prim::Div, parts) => sequence(&["div ", " "], parts, &[ATOM; 2]),
        TermKind::Prim(Prim::Mod, parts) => sequence(&["mod ", " "], parts, &[ATOM; 2]),
        TermKind::Cons(name, parts) | TermKind::Call(name, parts) => {
            out.push_str(model::Module::spelling(name));
            for part in parts {
                out.push(' ');
                write(part, ATOM, out);
            }
        }
        TermKind::Tuple(parts) => {
            out.push_str(&format!("({})", parts.iter().map(fun).collect::<Vec<_>>().join(", ")))
        }
        TermKind::Map(entries) => {
            let field = |entry: &model::Item| match &entry.term().kind {
                TermKind::Tuple(pair) if let [name, value] = &pair[..] => Some((fun(name), fun(value))),
                _ => None,
            };
            out.push_str(&record(entries.iter().filter_map(field).collect(), "="))
        }
        TermKind::Functional(form) if let Functional::Implies(parts) = &**form => {
            sequence(&["", " ==> "], parts, &[own, own + 1])
        }
        TermKind::Functional(form) if let Functional::Field { record, name } = &**form => {
            write(record, ATOM, out);
            out.push_str(&format!(".{name}"));
        }
        TermKind::Functional(form) if let Functional::Record { fields, .. } = &**form => out.push_str(
            &record(fields.iter().map(|(name, value)| (name.to_string(), fun(value))).collect(), "="),
        ),
        TermKind::Int(value) => out.push_str(&value.to_string()),
        TermKind::Bool(value) => out.push_str(&value.to_string()),
        TermKind::Str(text) => out.push_str(&format!("{text:?}")),
        TermKind::Var(Var { name, .. }) | TermKind::Name { text: name, .. } => out.push_str(name),
        TermKind::Closure(..) => out.push_str("<function>"),
        TermKind::Wildcard => out.push('_'),
        _ => out.push('…'),
    }
    out.extend((own < least).then_some(')'));
}

pub(crate) fn record(mut fields: Vec<(String, String)>, sign: &str) -> String {
    fields.sort();
    let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name} {sign} {value}")).collect();
    format!("{{ {} }}", fields.join(", "))
}
