//! The places of a judgment. Each sequence in it gets a category of sequences, which nobody has to declare.

use model::{
    Category, Element, Grammar, Notation, Production, Sequence, SourceMap, Symbol, Term, TermKind, Var,
};

use super::Entry;
use super::production::Template;
use super::syntax::skeleton;
use super::tokens::{Holder, Written};
use crate::roots::Roots;

/// A place, and the families of the sequence that it is, if it is one.
pub struct Found {
    pub var: Var,
    pub families: Vec<Var>,
}

/// Turns each sequence of `written.elements` into a slot.
pub fn places(grammar: &mut Grammar, entry: &Entry, written: &mut Written, roots: &Roots) -> Vec<Found> {
    let slots =
        written.elements.iter_mut().filter(|it| matches!(it, Element::Slot(_) | Element::Sequence(_)));
    let place = |(element, holder): (&mut Element, &Holder)| match holder {
        Holder::Slot(var, _) => Found { var: *var, families: Vec::new() },
        Holder::Sequence { families, from, to } => {
            let alone = Written { elements: vec![element.clone()], holders: vec![holder.clone()] };
            let name = spelt(element, from, to);
            let var = Var { name, category: Some(category(grammar, entry, name, alone, roots)) };
            *element = Element::Slot(var);
            Found { var, families: families.iter().map(|(family, _)| *family).collect() }
        }
    };
    slots.zip(&written.holders).map(place).collect()
}

/// The category that is written as this sequence is. If there is none, it is made.
fn category(grammar: &mut Grammar, entry: &Entry, name: Symbol, alone: Written, roots: &Roots) -> Symbol {
    let shape = skeleton(&alone.elements);
    let is_alike = |production: &Production| {
        matches!(production.term.kind, TermKind::Seq(_))
            && production.notation.as_ref().is_some_and(|known| skeleton(&known.elements) == shape)
    };
    if let Some(known) = grammar.categories.iter().find(|line| line.productions.iter().any(is_alike)) {
        return known.name;
    }
    let template = Template { written: &alone, grammar, roots };
    let terms = template.arguments(&[], &mut SourceMap::new(Default::default()), &mut Vec::new());
    let production = |term: &Term| Production {
        origin: entry.id.whole(),
        term: term.unplaced(),
        distinct: Vec::new(),
        notation: Some(Notation { elements: alone.elements.clone(), ..Notation::default() }),
    };
    let productions = terms.iter().map(production).collect();
    grammar.categories.push(Category { productions, ..Category::new(entry.id, name, Vec::new()) });
    name
}

/// `C1 f1, ..., Cn fn`
fn spelt(element: &Element, from: &Term, to: &Term) -> Symbol {
    let Element::Sequence(Sequence { row, separator }) = element else { return "".into() };
    let text = |elements: &[Element], end: &Term| {
        let index = match &end.kind {
            TermKind::Int(number) => number.to_string(),
            TermKind::Var(index) => index.name.to_string(),
            _ => "n".to_string(),
        };
        let piece = |element: &Element| match element {
            Element::Token(token) => token.to_string(),
            Element::Slot(family) => {
                let root = family.name.trim_end_matches('\'');
                format!("{root}{index}{}", &family.name[root.len()..])
            }
            _ => " ".to_string(),
        };
        elements.iter().map(piece).collect::<String>()
    };
    let separator = text(separator, from);
    format!("{}{separator}...{separator}{}", text(row, from), text(row, to)).as_str().into()
}
