//! Reads the usual production of a subset without a parser: `pair(v, E)`, where only `pair(e1, e2)` has that keyword.
//!
//! The keyword leaves no other production for the whole, and there is just one metavariable for each slot.

use model::{Category, Element, Grammar, Notation, Production, SourceMap, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

use super::Body;
use super::tokens::{Kind, Piece};
use crate::levels::solid;
use crate::spelling::is_plain_word;

pub struct Keyworded<'g> {
    /// For each token, the production that has it, if only one does.
    owners: FxHashMap<Symbol, Option<(&'g Category, &'g Production)>>,
    parents: FxHashMap<Symbol, Symbol>,
}

/// The word that the notation starts with.
pub fn keyword(notation: &Notation) -> Option<Symbol> {
    match notation.elements.first()? {
        Element::Token(first) if is_plain_word(first) => Some(*first),
        _ => None,
    }
}

impl<'g> Keyworded<'g> {
    pub fn new(grammar: &'g Grammar) -> Keyworded<'g> {
        let mut owners = FxHashMap::default();
        for line in grammar.categories.iter().filter(|line| line.subset_of.is_none()) {
            for production in &line.productions {
                for token in production.notation.iter().flat_map(Notation::tokens) {
                    owners.entry(token).and_modify(|owner| *owner = None).or_insert(Some((line, production)));
                }
            }
        }
        let parents =
            grammar.categories.iter().filter_map(|line| Some((line.name, line.subset_of?))).collect();
        Keyworded { owners, parents }
    }

    /// `None` if it takes the parser.
    pub fn pattern(&self, parent: Symbol, body: &Body, map: &mut SourceMap) -> Option<Term> {
        let Kind::Token(first) = body.pieces.first()?.kind else { return None };
        let (line, production) = (*self.owners.get(&first)?)?;
        let ((name, slots), notation) = (production.term.as_cons()?, production.notation.as_ref()?);
        let pairs = || solid(&notation.elements).zip(&body.pieces);
        let is_alike = line.name == parent
            && keyword(notation).is_some()
            && slots.iter().all(|slot| slot.as_var().is_some())
            && solid(&notation.elements).count() == body.pieces.len()
            && pairs().all(|(element, piece)| self.fits(element, piece));
        is_alike.then(|| {
            let node = map.add(body.span.range);
            let argument = |piece: &Piece| match piece.kind {
                Kind::Metavariable(found) => {
                    Some(Term { node: map.add(piece.span.range), kind: found.term() })
                }
                _ => None,
            };
            Term { node, kind: TermKind::Cons(name, body.pieces.iter().filter_map(argument).collect()) }
        })
    }

    fn fits(&self, element: &Element, piece: &Piece) -> bool {
        match (element, piece.kind) {
            (Element::Token(token), Kind::Token(written)) => *token == written && written == piece.span.text,
            (Element::Slot(slot), Kind::Metavariable(found)) if !found.is_member() => {
                slot.category == Some(found.category)
                    || self.parents.get(&found.category).is_some_and(|parent| slot.category == Some(*parent))
            }
            _ => false,
        }
    }
}
