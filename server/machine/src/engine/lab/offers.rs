//! The values that are tried for an unknown which a goal waits for, each with its price.

use model::{Prim, Relation};

use super::{Filling, Tactic};
use crate::{
    code::{Callee, Op},
    engine::{Machine, Refs, Tried},
    heap::{Head, Heap, Kind, NONE, Ref},
    signature::{ANY, Form, SortId},
};

/// Up to this many keys that a collection may or may not have are tried in every combination.
const MAX_OPTIONAL: usize = 4;
/// The chance that a random case may name an entry that its table lacks.
const STRAY_NAMES: f32 = 0.1;

/// A value, its price, and how many parts it leaves unknown.
type Offer = (Ref, u32, u32);

impl Machine<'_> {
    /// Collections go last, as the other unknowns decide which keys they need.
    pub(in crate::engine) fn is_guessed_early(&self, unknown: Ref) -> bool {
        self.steering.is_on() && self.heap.head(unknown).id() != ANY && !self.is_collection(unknown)
    }

    pub(super) fn is_collection(&self, unknown: Ref) -> bool {
        let forms = &self.signature.sort(self.heap.head(unknown).id()).forms;
        matches!(&forms[..], [form] if form.head.is_collection())
    }

    /// Tries the keys of the table, if it is one, and otherwise the members of the unknown's sort.
    pub(in crate::engine) fn try_offers(&mut self, unknown: Ref, table: Ref) -> Tried<()> {
        let unknown = self.source(unknown);
        let is_table = table != NONE && table != Heap::FALSE;
        let mut offers: Vec<Offer> = match is_table.then(|| self.members(table)) {
            Some(Ok(keys)) => keys.into_iter().map(|key| (key, 0, 0)).collect(),
            _ => self.offers(unknown)?,
        };
        let owed = if table == NONE { self.owed(unknown) } else { 0 };
        if let Some(room) = self.room(owed) {
            let sort = self.signature.sort(self.heap.head(unknown).id());
            let mut is_thinned = true;
            if !is_table && offers.len() == 2 && sort.forms.iter().any(|form| form.head == Head::LINK) {
                self.toss_length(&mut offers);
            } else {
                is_thinned = !is_table && self.is_type(unknown);
                if is_thinned {
                    self.thin_types(unknown, &mut offers);
                }
                offers = self.shuffled(&offers, room);
            }
            offers.extend(is_thinned.then_some((NONE, 0, 0)));
        }
        let priced: Vec<(Ref, u32)> = offers.into_iter().map(|(value, price, _)| (value, price)).collect();
        self.choose_among(unknown, &priced, owed)
    }

    fn shuffled(&mut self, offers: &[Offer], room: f32) -> Vec<Offer> {
        let is_name = |value: Ref| self.heap.head(value).is(Kind::Atom);
        // However many constants there are, the variables together weigh more.
        let leaves = offers.iter().filter(|offer| offer.2 == 0).count();
        let names = offers.iter().filter(|offer| is_name(offer.0)).count();
        let name_weight = (2.0 * (leaves - names) as f32 / names.max(1) as f32).max(2.0);
        let weigh = |(at, offer): (usize, &Offer)| match *offer {
            (NONE, ..) => (f32::MIN_POSITIVE, *offer),
            (value, ..) if is_name(value) => (name_weight, *offer),
            (value, price, 0) if self.heap.head(value) != Head::NOTE => {
                (1.0 / (1 + price) as f32, (value, 0, 0))
            }
            (_, _, parts) => (self.steering.weight(at as u32, parts, room * 0.5), *offer),
        };
        let mut weighted: Vec<(f32, Offer)> = offers.iter().enumerate().map(weigh).collect();
        self.steering.shuffle(&mut weighted);
        weighted.into_iter().map(|(_, offer)| offer).collect()
    }

    /// The offers are the end of a sequence and one more element. It is short whatever the room, and takes
    /// none, so that the sequences after it get their elements too.
    fn toss_length(&mut self, offers: &mut Vec<Offer>) {
        offers[1].1 = 0;
        match self.steering.rng.u8(0..10) {
            0..5 => offers.swap(0, 1),
            5..8 => {}
            _ => offers.truncate(1),
        }
    }

    /// A type is guessed last, so a failure seldom lies with it, and trying every type hides the cause. Beside
    /// those with no parts this keeps about one form, and no variable that is out of scope.
    fn thin_types(&mut self, unknown: Ref, offers: &mut Vec<Offer>) {
        let is_variable = |machine: &Self, value: Ref| {
            let head = machine.heap.head(value);
            head.is(Kind::Atom) && machine.signature.sort(head.id()).bindable && !machine.spelling(value).1
        };
        if !offers.iter().any(|&(value, _, parts)| value != NONE && parts == 0 && !is_variable(self, value)) {
            return;
        }
        let forms = offers.iter().filter(|offer| offer.2 > 0).count();
        offers.retain(|offer| offer.2 == 0 || self.steering.rng.usize(..forms) == 0);
        if offers.iter().any(|offer| is_variable(self, offer.0))
            && let Some((.., scope)) =
                self.open_unknowns(self.steering.root).iter().find(|it| it.0 == unknown)
        {
            offers.retain(|offer| !is_variable(self, offer.0) || scope.contains(&offer.0));
        }
    }

    fn offers(&mut self, unknown: Ref) -> Tried<Vec<Offer>> {
        let (signature, sort) = (self.signature, self.heap.head(unknown).id());
        let deciding = matches!(self.steering.tactic, Some(Tactic::Decide(_)));
        let node = u32::from(!self.steering.sorts.is_flat(sort));
        // Every chain has an end, which adds nothing to its size. A question may leave many types open.
        let is_free = if deciding { self.is_type(unknown) } else { self.steering.sorts.is_chain(sort) };
        let leaf = if is_free { 0 } else { node };
        let mut suggested = self.suggested(unknown);
        // The result of a substitution is no hint while both are being generated.
        suggested.retain(|&value| deciding || !self.heap.is_unknown(value) || self.source(value) == value);
        let mut offers: Vec<Offer> = suggested.into_iter().map(|value| (value, 0, 0)).collect();
        let mut forms: Vec<_> = signature.sort(sort).forms.iter().enumerate().collect();
        forms.sort_by_key(|(_, form)| form.slots.len());
        let mut complete = sort != ANY;
        for (index, form) in forms {
            match form.head.kind() {
                Kind::Node | Kind::Bind => {
                    let is_frame = form.head.is(Kind::Bind) || matches!(form.head, Head::NIL | Head::TUPLE);
                    let parts = form.slots.iter().filter(|&&slot| !self.steering.sorts.is_flat(slot)).count();
                    let index = self.heap.int(index as i64);
                    let value = self.heap.raw(Head::NOTE, 0, &[index]);
                    offers.push((
                        value,
                        if is_frame {
                            0
                        } else if parts == 0 {
                            leaf
                        } else {
                            node
                        },
                        parts as u32,
                    ));
                }
                Kind::Atom => {
                    let (names, all) = self.names_in_use(form.head.id());
                    let fresh =
                        self.wants_new_name(form.head.id(), &names).then(|| self.invent(form.head.id()));
                    offers.extend(names.into_iter().chain(fresh).map(|name| (name, leaf, 0)));
                    complete &= all && fresh.is_some();
                }
                kind @ (Kind::Int | Kind::Str) => {
                    let literals =
                        self.literals_to_try(sort, kind, if self.room(0).is_some() { 5 } else { 2 });
                    let price = |value: i64| {
                        if deciding { 0 } else { u32::from(value > 1) + 2 * u32::from(value < 0) }
                    };
                    offers.extend(
                        literals.into_iter().map(|it| (it, self.heap.as_int(it).map_or(0, price), 0)),
                    );
                    complete = false;
                }
                Kind::Map | Kind::Set | Kind::Bag => {
                    complete &= self.collections(unknown, form, &mut offers)?
                }
                _ => {}
            }
        }
        offers.extend((!complete).then_some((NONE, 0, 0)));
        self.visit()?;
        Ok(offers)
    }

    /// The names that a new one could be confused with, and whether those are all. Others behave alike.
    pub(super) fn names_in_use(&mut self, sort: SortId) -> (Vec<Ref>, bool) {
        let head = Head::new(Kind::Atom, sort);
        let (mut names, all) = self.mentioned(head);
        // The bound names of the case are in scope only where a goal mentions them.
        let bindable = self.signature.sort(sort).bindable;
        let mut todo = Refs::from_slice(&[self.steering.root]);
        todo.extend(self.names.constants.iter().map(|&name| self.get(name)));
        while let Some(node) = todo.pop().map(|node| self.heap.follow(node)) {
            self.work += 1;
            match self.heap.head(node) {
                other if other == head => names.push(node),
                other if other.is(Kind::Unknown) || (bindable && other.is(Kind::Bind)) => {}
                _ => todo.extend_from_slice(self.heap.children(node)),
            }
        }
        names.sort_unstable();
        names.dedup();
        (names, all)
    }

    /// Whether a new name is offered beside those in use. In a random case, one that should be a key of a given
    /// table seldom is: it would name nothing.
    pub(super) fn wants_new_name(&mut self, names: SortId, used: &[Ref]) -> bool {
        used.is_empty()
            || self.room(0).is_none()
            || !self.are_keys(names)
            || self.steering.rng.f32() < STRAY_NAMES
    }

    fn are_keys(&self, names: SortId) -> bool {
        let mut forms = self.givens.keys().flat_map(|&table| &self.signature.sort(table).forms);
        forms.any(|form| form.head == Head::MAP && self.signature.as_names(form.slots[0]) == Some(names))
    }

    /// The keys that the waiting goals require of a collection.
    fn required_keys(&mut self, unknown: Ref) -> Vec<Ref> {
        let mut keys = Vec::new();
        for goal in self.watchers(unknown).collect::<Refs>() {
            let held = self.held(goal);
            match self.callee(goal) {
                Callee::Op(Op::Prim(Prim::Lookup)) if held[0] == unknown => keys.extend(self.ground(held[1])),
                Callee::Op(Op::Relation(Relation::In)) if held[1] == unknown => {
                    keys.extend(self.ground(held[0]))
                }
                Callee::Op(Op::Relation(Relation::Subset)) if held[1] == unknown => {
                    keys.extend(self.members(held[0]).unwrap_or_default());
                }
                _ => {}
            }
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The keys that the waiting goals forbid a collection to have.
    pub(super) fn absent_keys(&self, unknown: Ref) -> Refs {
        let denials = self
            .watchers(unknown)
            .filter(|&goal| self.callee(goal) == Callee::Op(Op::Relation(Relation::NotIn)));
        denials.map(|goal| self.held(goal)).filter(|held| held[1] == unknown).map(|held| held[0]).collect()
    }

    /// The keys that are worth a place in a collection, and whether those are all that can matter.
    pub(super) fn likely_keys(&mut self, sort: SortId) -> (Vec<Ref>, bool) {
        match self.signature.as_names(sort) {
            Some(names) => self.names_in_use(names),
            None => {
                let keys = [Filling::Smallest, Filling::Varied, Filling::Varied];
                (
                    keys.into_iter()
                        .filter_map(|filling| self.arbitrary(sort, filling, 2, &mut Refs::new()))
                        .collect(),
                    false,
                )
            }
        }
    }

    /// Offers collections with the keys that are required, some of those in use, and some new ones.
    /// Returns whether these stand for all collections.
    fn collections(&mut self, unknown: Ref, form: &Form, offers: &mut Vec<Offer>) -> Tried<bool> {
        let deciding = matches!(self.steering.tactic, Some(Tactic::Decide(_)));
        let required = self.required_keys(unknown);
        let (mut optional, all) = self.likely_keys(form.slots[0]);
        let absent = self.absent_keys(unknown);
        optional.retain(|key| !required.contains(key) && !absent.contains(key));
        let varied = optional.len().min(MAX_OPTIONAL);
        let every = (1u32 << varied) - 1;
        let mut choices: Vec<(u32, u32)> = (0..=every).rev().map(|chosen| (chosen, 0)).collect();
        let names = self.signature.as_names(form.slots[0]);
        if names.is_some() {
            choices.extend([(every, 1), (every, 2)]);
            let is_table = self.givens.contains_key(&self.heap.head(unknown).id());
            choices.extend((is_table && self.room(0).is_some()).then_some((0, 3)));
            choices.extend([(0, 1), (0, 2)].into_iter().filter(|_| every != 0));
        }
        for (chosen, new) in choices {
            let is_chosen = |at: usize| if at < varied { chosen >> at & 1 == 1 } else { chosen == every };
            let mut keys = required.clone();
            keys.extend((0..optional.len()).filter(|&at| is_chosen(at)).map(|at| optional[at]));
            keys.extend(
                names.into_iter().flat_map(|sort| (0..new).map(move |_| sort)).map(|sort| self.invent(sort)),
            );
            if let Some(&values) = form.slots.get(1) {
                for key in &mut keys {
                    let value = self.heap.unknown(values);
                    *key = self.heap.node(Head::TUPLE, &[*key, value]);
                }
            }
            let price = if deciding { 0 } else { new + u32::from(chosen != 0 && chosen != every) };
            offers.push((self.collection(form.head, keys)?, price, 0));
        }
        Ok(all && optional.len() <= MAX_OPTIONAL && form.head != Head::BAG && !self.steering.counts)
    }
}
