//! Lists such as `G ::= empty | G , x : T`, and the meta productions that lengthen them.

use model::{Item, Prim, Term, TermKind, role};

use super::{Definition, Element, Meaning, Production, SortKind};

impl Definition {
    pub(super) fn is_environment(&self, sort: usize) -> bool {
        let (empty, entries): (Vec<&Production>, Vec<_>) =
            self.productions_of(sort).filter(|it| !it.meta).partition(|it| it.holders().next().is_none());
        let is_entry = |entry: &&Production| {
            let (older, others): (Vec<_>, Vec<_>) =
                entry.holders().partition(|it| it.as_slot().is_some_and(|slot| slot.sort == sort));
            let key = others.first().and_then(|it| it.as_slot()).map(|slot| &self.sorts[slot.sort]);
            older.len() == 1
                && others.len() <= 2
                && others.iter().all(|other| other.as_slot().is_some())
                && key.is_some_and(|key| key.kind == SortKind::Metavar)
                && entry
                    .template
                    .as_cons()
                    .is_some_and(|(_, arguments)| arguments.iter().all(|it| it.as_var().is_some()))
        };
        let has_role = [role::EXPRESSION, role::TYPE].contains(&self.sorts[sort].category.as_str());
        !has_role && empty.len() == 1 && !entries.is_empty() && entries.iter().all(is_entry)
    }

    /// Whether the sort is the key of a store or the label of a field, and no condition computes with it.
    pub(super) fn only_names_entries(&self, sort: usize) -> bool {
        let leads = |elements: &[Element], whole: usize| {
            let mut parts = elements.iter().filter_map(Element::as_slot).filter(|slot| slot.sort != whole);
            parts.next().is_some_and(|key| key.sort == sort) && parts.next().is_some()
        };
        let is_keyed = |production: &Production| {
            let has_fields =
                |it: &Element| matches!(it, Element::List(list) if leads(&list.item, usize::MAX));
            let is_entry = production.slots().filter(|slot| slot.sort == production.sort).count() == 1;
            (is_entry && leads(&production.elements, production.sort))
                || production.elements.iter().any(has_fields)
        };
        let is_operation = |run: &[Element]| {
            let is_operator = |token| ["+", "-", "*", "<", "<=", ">", ">="].contains(&token);
            run[1].as_token().is_some_and(is_operator)
                && [&run[0], &run[2]].iter().all(|it| it.as_slot().is_none_or(|slot| slot.sort == sort))
                && run.iter().any(|it| it.as_slot().is_some())
        };
        self.productions.iter().any(is_keyed)
            && !self.productions.iter().any(|it| it.elements.windows(3).any(is_operation))
    }

    /// Gives `G , G'` and `G , x1 : T1 , .. , xn : Tn` their meanings, where `G , x : T` adds one entry.
    pub(super) fn find_extensions(&mut self) {
        for index in 0..self.productions.len() {
            if let Some(meaning) = self.extension(&self.productions[index]) {
                self.productions[index].meaning = meaning;
            }
        }
    }

    fn extension(&self, production: &Production) -> Option<Meaning> {
        let [older, comma @ Element::Token(_), newer] = &production.elements[..] else { return None };
        let is_own = |element: &Element| element.as_slot().is_some_and(|slot| slot.sort == production.sort);
        (production.meaning == Meaning::Opaque && is_own(older) && self.is_environment(production.sort))
            .then_some(())?;
        let mut entries =
            self.productions_of(production.sort).filter(|it| !it.meta && it.slots().count() > 0);
        let follows = |entry: &Production| is_own(&entry.elements[0]) && entry.elements[1] == *comma;
        match newer {
            Element::List(list) => entries
                .find(|entry| follows(entry) && self.fits(&list.item, &entry.elements[2..]))
                .map(|entry| Meaning::Entries(entry.name)),
            _ => (is_own(newer) && entries.all(follows)).then_some(Meaning::Append),
        }
    }
}

/// The environment with these entries, each of which the constructor adds.
pub(super) fn extended(older: Term, constructor: model::Symbol, entries: Term) -> Term {
    let (node, TermKind::Seq(items)) = (entries.node, entries.kind) else { return TermKind::Missing.into() };
    let add = |older, item| match item {
        Item::One(Term { kind: TermKind::Tuple(cells), .. }) => {
            TermKind::Cons(constructor, [older].into_iter().chain(cells).collect())
        }
        Item::One(key) => TermKind::Cons(constructor, vec![older, key]),
        range => TermKind::Prim(Prim::Union, vec![older, Term { node, kind: TermKind::Map(vec![range]) }]),
    };
    items.into_iter().fold(older, |older, item| Term { node, kind: add(older, item) })
}
