//! Whether values are an instance of a class.

use machine::lazy::{Class, Domain, Row, Shape};
use model::{Budget, Item, Prim, Relation, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

use crate::{
    Table,
    linear::{compares, integer, value},
    variables,
};

struct Matcher<'a> {
    domain: &'a Domain<'a>,
    class: &'a Class,
    values: FxHashMap<Symbol, Term>,
    /// The names that the class's binders give, and those that the values' do.
    bound: Vec<(Symbol, Symbol)>,
}

impl Matcher<'_> {
    fn fits(&mut self, pattern: &Term, term: &Term) -> bool {
        use TermKind::*;
        match (&pattern.kind, &term.kind) {
            (Var(var), _) => {
                let is_of_kind = match (self.shape(pattern).as_deref(), &term.kind) {
                    (Some(Shape::Name(_)), kind) => matches!(kind, Name { .. }),
                    _ => true,
                };
                is_of_kind && *self.values.entry(var.name).or_insert_with(|| term.clone()) == *term
            }
            (Cons(name, _), Cons(other, _)) if name != other => false,
            (Cons(_, parts), Cons(_, terms)) | (Tuple(parts), Tuple(terms)) => {
                parts.len() == terms.len()
                    && parts.iter().zip(terms).all(|(part, term)| self.fits(part, term))
            }
            (Bind { binder, body, .. }, Bind { binder: other, body: inner, .. }) => {
                if let (Name { text, .. }, Name { text: theirs, .. }) = (&binder.kind, &other.kind) {
                    self.bound.push((*text, *theirs));
                }
                self.fits(binder, other) && self.fits(body, inner)
            }
            (Name { text, .. }, Name { text: other, .. }) => {
                self.bound.iter().rfind(|(own, _)| own == text).map_or(text, |(_, theirs)| theirs) == other
            }
            (Seq(parts), Seq(items)) => {
                let is_open =
                    parts.last().is_some_and(|it| self.shape(it.term()).as_deref() == Some(&Shape::Sequence));
                let count = parts.len() - usize::from(is_open);
                (items.len() == count || is_open && items.len() > count)
                    && parts[..count]
                        .iter()
                        .zip(items)
                        .all(|(part, item)| self.fits(part.term(), item.term()))
            }
            // A record may have more fields than a function knows of.
            (Map(parts), Map(items)) => parts.iter().map(Item::term).all(|part| {
                let key =
                    |entry: &Term| if let Tuple(pair) = &entry.kind { pair.first().cloned() } else { None };
                items
                    .iter()
                    .find(|item| key(item.term()) == key(part))
                    .is_some_and(|item| self.fits(part, item.term()))
            }),
            _ => pattern == term,
        }
    }

    fn shape(&self, term: &Term) -> Option<std::rc::Rc<Shape>> {
        let name = term.as_var()?.name;
        self.class
            .unknowns
            .iter()
            .find(|unknown| unknown.name == name && self.domain.is_sort(unknown.ty))
            .map(|unknown| self.domain.shape(unknown.ty))
    }

    /// `None` while one of its unknowns has no value.
    fn instance(&self, term: &Term) -> Option<Term> {
        variables(term).iter().all(|name| self.values.contains_key(name)).then(|| {
            let mut term = term.clone();
            term.substitute(&|name| self.values.get(&name).cloned());
            value(&term, &|_| None).map_or(term, integer)
        })
    }

    /// `None` while it cannot be told.
    fn keeps(&mut self, fact: &Term) -> Option<bool> {
        let TermKind::Prim(Prim::Test(relation), sides) = &fact.kind else { return Some(true) };
        let right = self.instance(&sides[1])?;
        if *relation == Relation::Equal {
            return Some(self.fits(&sides[0], &right));
        }
        Some(match (self.instance(&sides[0])?.kind, right.kind) {
            (TermKind::Int(left), TermKind::Int(right)) => compares(&left, *relation, &right),
            (left, right) => left != right,
        })
    }
}

impl Table<'_> {
    /// The row's result for these values, or `None` if they are not in its class. `Some(None)` if it is stuck.
    pub fn result_of(&self, row: &Row, values: &[Term], budget: &mut Budget) -> Option<Option<Term>> {
        let meanings = self.meanings(&Domain::new(&self.program), &row.class, values, budget)?;
        Some(row.result.clone().ok().map(|mut result| {
            result.substitute(&|name| meanings.get(&name).cloned());
            result
        }))
    }

    /// What each unknown of the class stands for, if the values are in it.
    pub(crate) fn meanings(
        &self,
        domain: &Domain,
        class: &Class,
        values: &[Term],
        budget: &mut Budget,
    ) -> Option<FxHashMap<Symbol, Term>> {
        let mut matcher = Matcher { domain, class, values: FxHashMap::default(), bound: Vec::new() };
        let mut fits = class.inputs.iter().zip(values).all(|(pattern, value)| matcher.fits(pattern, value));
        let mut facts: Vec<&Term> = class.facts.iter().collect();
        let mut calls: Vec<_> =
            class.unknowns.iter().flat_map(|it| it.calls.iter().map(|call| (it.name, call))).collect();
        // A fact may need the result of a call, and a call that of a sum.
        let mut open = usize::MAX;
        while fits && std::mem::replace(&mut open, facts.len() + calls.len()) > open {
            facts.retain(|fact| matcher.keeps(fact).map(|kept| fits &= kept).is_none());
            calls.retain(|(function, (argument, result))| {
                let Some(parts) = matcher.values.get(function).cloned().zip(matcher.instance(argument))
                else {
                    return true;
                };
                let value =
                    machine::evaluate(&self.program, &Term::prim(Prim::Apply, [parts.0, parts.1]), budget);
                fits &= value.is_ok_and(|value| matcher.fits(result, &value));
                false
            });
        }
        fits.then_some(matcher.values)
    }
}
