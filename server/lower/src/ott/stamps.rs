//! What the reading of a rule depends on, as a hash. A production can take no part in a text that lacks one
//! of its terminals, so a change to it cannot touch that text.

use std::hash::{Hash, Hasher};

use model::Symbol;
use rustc_hash::{FxHashMap, FxHasher};

use super::{Definition, Element, Owner, Production};

/// An item that one definition reads with no fault is read alike by any other that gives it the same stamp.
pub struct Stamps {
    common: FxHasher,
    owners: FxHashMap<Owner, (Symbol, Symbol)>,
    /// Each terminal, with the hash of the productions that are filed under it. By its first byte.
    terminals: Vec<Vec<(Symbol, u64)>>,
}

impl Stamps {
    pub fn new(definition: &Definition) -> Stamps {
        let Definition { sorts, productions, signatures, admits_judgments, owners, parser, .. } = definition;
        let mut common = FxHasher::default();
        (sorts, signatures, admits_judgments, &parser.grammar().sorts, parser.names()).hash(&mut common);
        for priority in &parser.grammar().priorities {
            (productions[priority.child].name, productions[priority.parent].name, priority.place)
                .hash(&mut common);
        }
        // A terminal matters by itself too, as no atom can be spelt like it.
        let mut terminals = FxHashMap::<Symbol, (usize, FxHasher)>::default();
        let elements = productions.iter().flat_map(|production| &production.elements);
        for element in elements.clone().flat_map(Element::flattened) {
            element
                .as_token()
                .into_iter()
                .for_each(|token| terminals.entry(token.into()).or_default().0 += 1);
        }
        for element in elements {
            let Element::List(list) = element else { continue };
            list.separator.into_iter().for_each(|token| terminals.entry(token).or_default().0 += 1);
        }
        for (production, parsed) in productions.iter().zip(&parser.grammar().productions) {
            let own = production.elements.iter().filter_map(Element::as_token).map(Symbol::from);
            let rarest =
                own.min_by_key(|token| terminals[token].0).and_then(|token| terminals.get_mut(&token));
            let hasher = rarest.map_or(&mut common, |(_, hasher)| hasher);
            let Production { sugar, homs, meaning, template, elements, .. } = production;
            (parsed, sugar, homs, meaning, template.unplaced()).hash(hasher);
            for element in elements.iter().flat_map(Element::flattened) {
                element.as_slot().map(|slot| (slot.name, slot.sort)).hash(hasher);
            }
        }
        let mut by_first = vec![Vec::new(); 1 << u8::BITS];
        for (token, (_, hasher)) in terminals {
            token
                .bytes()
                .take(1)
                .for_each(|first| by_first[usize::from(first)].push((token, hasher.finish())));
        }
        by_first.iter_mut().for_each(|alike| alike.sort_unstable());
        let owners =
            owners.iter().map(|(owner, (index, prefix))| (*owner, (productions[*index].name, *prefix)));
        Stamps { common, owners: owners.collect(), terminals: by_first }
    }

    pub fn of(&self, owner: Owner, text: &str) -> u64 {
        let mut hasher = self.common.clone();
        self.owners.get(&owner).hash(&mut hasher);
        let mut rest = text.as_bytes();
        while let [first, after @ ..] = rest {
            let mut alike = &self.terminals[usize::from(*first)][..];
            // They are sorted, so those that start with each further byte are next to each other.
            for (length, next) in (1..).zip(after.iter().map(Some).chain([None])) {
                let Some(shortest) = alike.first() else { break };
                if shortest.0.len() == length {
                    shortest.hash(&mut hasher);
                }
                alike = &alike[alike.partition_point(|(it, _)| it.as_bytes().get(length) < next)..];
                alike = &alike[..alike.partition_point(|(it, _)| it.as_bytes().get(length) == next)];
            }
            rest = after;
        }
        hasher.finish()
    }
}
