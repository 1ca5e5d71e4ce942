//! What the grammar says of a place in a term: its category, and what that may hold.

use std::rc::Rc;

use model::{Builtin, Category, Symbol, Term, TermKind, Type};

use super::Translation;
use crate::{
    logic::Constructor,
    plain::{Head, Ty, Types},
    program::{Tag, Written},
};

#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Sort(Option<Symbol>),
    /// An entry of a map.
    Entry(Symbol, Symbol),
    /// A part of a production.
    Like(&'a Term),
}

impl Slot<'_> {
    pub fn category(self) -> Option<Symbol> {
        match self {
            Slot::Sort(category) => category,
            Slot::Like(Term { kind: TermKind::Var(var) | TermKind::Member { family: var, .. }, .. }) => {
                var.category
            }
            Slot::Entry(..) | Slot::Like(_) => None,
        }
    }
}

impl<'a> Translation<'a, '_> {
    /// The category that a subset is a subset of, or else the category itself.
    fn widest(&self, name: Symbol) -> Option<&'a Category> {
        let grammar = &self.language.grammar;
        let parents =
            std::iter::successors(grammar.category(&name), |category| grammar.category(&category.subset_of?));
        parents.take(grammar.categories.len()).last()
    }

    pub(super) fn builtin(&self, category: Option<Symbol>) -> Option<Builtin> {
        self.widest(category?)?.builtin
    }

    pub(super) fn plain(&mut self, category: Option<Symbol>) -> Ty {
        let name = category.unwrap_or_else(|| Symbol::new("Term"));
        if let Some(ty) = self.types.get(&name) {
            return *ty;
        }
        let ty = match (name.as_str(), self.builtin(category)) {
            (Type::INT, _) | (_, Some(Builtin::Int)) => Types::INT,
            (Type::BOOL, _) | (_, Some(Builtin::Bool)) => Types::BOOL,
            (Type::STRING, _) | (_, Some(Builtin::String)) => Types::STRING,
            _ => self.program.types.apply(Head::Sort(name), Vec::new()),
        };
        self.types.insert(name, ty);
        ty
    }

    pub(super) fn refine_category(&mut self, category: &Category) {
        if let Some(refinement) = &category.refinement {
            self.start(category.id);
            let written = self.written(refinement);
            self.refinements.insert(category.name, Rc::new(written));
        }
    }

    pub(super) fn refinement(&self, category: Option<Symbol>) -> Option<Rc<Written>> {
        self.refinements.get(&category?).cloned()
    }

    /// The slot of a constructor's argument.
    pub(super) fn argument(&self, constructor: Symbol, index: usize) -> Slot<'a> {
        self.productions
            .get(&constructor)
            .and_then(|slots| slots.get(index))
            .map_or(Slot::Sort(None), Slot::Like)
    }

    /// The slot of an element of the collection, of a part of the tuple, or of the binder's body in `slot`.
    pub(super) fn inside(&self, slot: Slot<'a>, index: usize) -> Slot<'a> {
        let category = slot.category().and_then(|name| self.widest(name));
        let like = match (slot, category) {
            (Slot::Entry(key, value), _) => return Slot::Sort([key, value].get(index).copied()),
            (_, Some(Category { builtin: Some(Builtin::Map(key, value)), .. })) => {
                return Slot::Entry(*key, *value);
            }
            (_, Some(Category { builtin: Some(Builtin::Set(of) | Builtin::Bag(of)), .. })) => {
                return Slot::Sort(Some(*of));
            }
            (_, Some(category)) => {
                category.productions.iter().map(|it| &it.term).find(|it| matches!(it.kind, TermKind::Seq(_)))
            }
            (Slot::Like(term), None) => Some(term),
            (Slot::Sort(_), None) => None,
        };
        let part = like.and_then(|like| match &like.kind {
            TermKind::Bind { body, .. } => Some(&**body),
            TermKind::Tuple(parts) => parts.get(index),
            TermKind::Seq(items) => items.first().map(model::Item::term),
            _ => None,
        });
        part.map_or(Slot::Sort(None), Slot::Like)
    }

    /// Every form that a term in a slot of this category can have. A subset's slot takes any term
    /// of its parent.
    pub(super) fn family(&mut self, category: Option<Symbol>) -> Option<Rc<[Tag]>> {
        let category = category?;
        if !self.families.contains_key(&category) {
            self.families.insert(category, self.forms(category));
        }
        self.families[&category].clone()
    }

    fn forms(&self, category: Symbol) -> Option<Rc<[Tag]>> {
        let (mut included, mut tags) = (vec![self.widest(category)?], Vec::new());
        let mut next = 0;
        while let Some(category) = included.get(next).copied() {
            next += 1;
            tags.extend(category.builtin.map(|_| Tag::Member(category.name)));
            for production in self.language.grammar.productions(&category.name) {
                match &production.term.kind {
                    TermKind::Cons(name, slots) => {
                        tags.push(Tag::Constructor(Constructor { name: *name, arity: slots.len() }))
                    }
                    TermKind::Var(var) => {
                        let other = self.widest(var.category?)?;
                        included
                            .extend(included.iter().all(|known| known.name != other.name).then_some(other));
                    }
                    _ => return None,
                }
            }
        }
        Some(tags.into())
    }
}
