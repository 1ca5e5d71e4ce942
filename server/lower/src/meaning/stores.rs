//! The meta productions that read and write an environment: `s ( x )` and `s [ x |-> v ]`.

use model::{Prim, Term, TermKind};

use crate::ott::{Definition, Element, Meaning, Production, Slot};

const ARROWS: [&str; 6] = ["|->", "↦", ":=", "->", "<-", "="];

/// Only for an environment with one form of entry, whose newest for a name wins.
pub(super) fn operation(definition: &Definition, production: &Production) -> Option<Term> {
    let slots: Vec<&Slot> = production.slots().collect();
    let tokens: Vec<&str> = production.elements.iter().filter_map(Element::as_token).collect();
    let store =
        production.elements.first()?.as_slot().filter(|_| production.holders().count() == slots.len())?;
    definition.grammar.category(&definition.sorts[store.sort].category).filter(|it| it.environment)?;
    let mut entries = definition.productions_of(store.sort).filter(|it| !it.meta && it.slots().count() > 0);
    let entry = entries.next().filter(|it| entries.next().is_none() && it.meaning == Meaning::Constructor)?;
    let parts: Vec<&Slot> = entry.slots().filter(|slot| slot.sort != store.sort).collect();
    let [key, value] = parts[..] else { return None };
    let term = |slot: &Slot| Term::from(definition.var(slot));
    match (&slots[1..], &tokens[..]) {
        ([name], ["(", ")"]) if name.sort == key.sort => {
            let found = Term::prim(Prim::Lookup, [term(store), term(name)]);
            match definition.top(value.sort) == definition.top(production.sort) {
                true => Some(found),
                false => super::arithmetic::embedded(definition, production.sort, found)
                    .filter(|_| definition.sorts[value.sort].numeric),
            }
        }
        ([name, new], ["[", arrow, "]"] | ["{", arrow, "}"] | ["+", "{", arrow, "}"])
            if ARROWS.contains(arrow)
                && [production.sort, name.sort, new.sort] == [store.sort, key.sort, value.sort] =>
        {
            let mut parts = [name, new].into_iter();
            let argument =
                |slot: &Slot| Some(term(if slot.sort == store.sort { store } else { parts.next()? }));
            Some(TermKind::Cons(entry.name, entry.slots().map(argument).collect::<Option<_>>()?).into())
        }
        _ => None,
    }
}
