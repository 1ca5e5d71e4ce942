//! Values for the unknowns that a solution leaves open.

use model::{Budget, Stop, role};

use super::{Answer, Lab, Node, Tactic};
use crate::{
    engine::{Machine, Refs},
    heap::{Head, Kind, Ref},
    signature::{ANY, Fit, Form, SortId},
};

/// A value may wake goals that leave other unknowns, which need a round of their own.
const ROUNDS: usize = 6;
const FUEL: u64 = 2048;
/// The size of the guesses that the woken goals may need.
const GUESSES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    Smallest,
    /// Small values at random. They differ where they can, so that no rule holds by their being equal.
    Varied,
}

impl Lab<'_> {
    /// Makes the term ground, in this level. `None` if the values that were drawn do not suit some goal.
    pub fn fill(&mut self, term: Node, filling: Filling, budget: &mut Budget) -> Result<Option<Node>, Stop> {
        for _ in 0..ROUNDS {
            let Ok(term) = self.machine.resolve(term) else { break };
            if !self.machine.heap.is_open(term) {
                return Ok(Some(term));
            } else if self.machine.fill_round(term, filling).is_none() {
                break;
            } else if !self.machine.woken.is_empty() {
                self.ask(self.nothing, &[], Tactic::Decide(GUESSES));
                if self.next(FUEL, budget)? != Answer::Solved {
                    break;
                }
            }
        }
        Ok(None)
    }
}

impl Machine<'_> {
    /// Each open unknown of the term, with its sort and the names that are bound wherever it stands.
    pub(super) fn open_unknowns(&mut self, term: Ref) -> Vec<(Ref, SortId, Refs)> {
        let mut found: Vec<(Ref, SortId, Refs)> = Vec::new();
        let (mut scope, mut todo) = (Refs::new(), vec![(term, ANY, 0)]);
        while let Some((node, place, depth)) = todo.pop() {
            let (node, heap) = (self.heap.follow(node), &self.heap);
            self.work += 1;
            scope.truncate(depth);
            if heap.is_unknown(node) {
                let source = self.source(node);
                // A classic rule gives its metavariables no sort, and then the place tells.
                let terms = self.signature.named(Some(role::EXPRESSION.into()));
                let sort =
                    [heap.head(source).id(), place].into_iter().find(|&sort| sort != ANY).unwrap_or(terms);
                match found.iter_mut().find(|(known, ..)| *known == source) {
                    Some((.., names)) => names.retain(|name| scope.contains(name)),
                    None => found.push((source, sort, scope.clone())),
                }
            } else if heap.is_open(node) {
                if heap.head(node).is(Kind::Bind) {
                    scope
                        .extend(heap.bound_by(heap.field(node, 0), heap.head(node).id()).unwrap_or_default());
                }
                let slots = self.signature.slots(place, heap.head(node));
                let slot = |at: usize| slots.get(at).copied().filter(|_| !heap.head(node).is_collection());
                let children = heap.children(node).iter().enumerate().rev();
                todo.extend(children.map(|(at, &child)| (child, slot(at).unwrap_or(ANY), scope.len())));
            }
        }
        found
    }

    fn fill_round(&mut self, term: Ref, filling: Filling) -> Option<()> {
        let mut unknowns = self.open_unknowns(term);
        unknowns.sort_by_key(|&(unknown, ..)| self.is_collection(unknown));
        let mut taken: Vec<u64> = Vec::new();
        for (unknown, sort, mut scope) in unknowns {
            // A goal that was woken may compute this one.
            let is_watched = self.watchers(unknown).next().is_some();
            if self.heap.follow(unknown) != unknown || (is_watched && self.is_awaited(unknown)) {
                continue;
            }

            let mut size = self.steering.rng.u32(0..5) / 2;
            let mut value = self.arbitrary(sort, filling, size, &mut scope)?;
            if filling == Filling::Varied && !self.steering.sorts.is_flat(sort) {
                while taken.contains(&self.fingerprint(value).ok()?) && size < 4 {
                    size += 1;
                    value = self.arbitrary(sort, filling, size, &mut scope)?;
                }
                taken.push(self.fingerprint(value).ok()?);
            }
            self.unify(unknown, value).ok()?;
        }
        Some(())
    }

    fn is_awaited(&self, unknown: Ref) -> bool {
        self.woken.iter().any(|&goal| self.held(goal).last() == Some(&unknown))
    }

    /// A member of the sort, with about `size` constructors that it could do without.
    pub(super) fn arbitrary(
        &mut self,
        sort: SortId,
        filling: Filling,
        size: u32,
        scope: &mut Refs,
    ) -> Option<Ref> {
        let (signature, varied) = (self.signature, filling == Filling::Varied);
        self.work += 4;
        let visible: Refs = scope
            .iter()
            .copied()
            .filter(|&name| signature.fit(sort, self.heap.head(name)) == Fit::Yes)
            .collect();
        let sorts = &self.steering.sorts;
        let forms = signature.sort(sort).forms.iter().map(|form| (sorts.height(signature, sort, form), form));
        let mut forms: smallvec::SmallVec<[(u32, &Form); 16]> =
            forms.filter(|(height, _)| sorts.is_possible(*height)).collect();
        let lowest = forms.iter().map(|&(height, _)| height).min();
        let rng = &mut self.steering.rng;
        if !visible.is_empty()
            && (signature.as_names(sort).is_some()
                || lowest.is_none_or(|height| height > 1 && size == 0)
                || (varied && rng.u8(0..3) == 0))
        {
            return Some(visible[if varied { rng.usize(..visible.len()) } else { 0 }]);
        }
        if !varied || size == 0 {
            let is_leaf = |form: &Form| varied && form.head.is(Kind::Atom);
            forms.retain(|(height, form)| Some(*height) == lowest || is_leaf(form));
        } else if forms.iter().any(|(_, form)| !form.slots.is_empty() && form.fit == Fit::Yes) {
            forms.retain(|(_, form)| !form.slots.is_empty() && form.fit == Fit::Yes);
        }
        let form = match forms.len() {
            // Only a name will do: a free one, or one that arises at run time.
            0 => signature.sort(sort).forms.iter().find(|form| form.head.is(Kind::Atom))?,
            count => forms[if varied { rng.usize(..count) } else { 0 }].1,
        };
        self.arbitrary_of(sort, form, filling, size.saturating_sub(1), scope)
    }

    fn arbitrary_of(
        &mut self,
        sort: SortId,
        form: &Form,
        filling: Filling,
        size: u32,
        scope: &mut Refs,
    ) -> Option<Ref> {
        let varied = filling == Filling::Varied;
        let pick =
            |machine: &mut Self, count: usize| if varied { machine.steering.rng.usize(..count) } else { 0 };
        Some(match form.head.kind() {
            Kind::Atom => {
                let (names, _) = self.names_in_use(form.head.id());
                let more = usize::from(!varied || self.wants_new_name(form.head.id(), &names));
                let at = pick(self, names.len() + more);
                names.get(at).copied().unwrap_or_else(|| self.invent(form.head.id()))
            }
            kind @ (Kind::Int | Kind::Str) => self.draw_literal(sort, kind, pick),
            Kind::Bind => {
                let binder = match self.signature.as_names(form.slots[0]) {
                    Some(names) => self.invent(names),
                    None => self.arbitrary(form.slots[0], filling, size, &mut Refs::new())?,
                };
                let depth = scope.len();
                scope.extend(self.heap.bound_by(binder, form.head.id()).ok()?);
                let body = self.arbitrary(form.slots[1], filling, size, scope);
                scope.truncate(depth);
                self.heap.node(form.head, &[binder, body?])
            }
            Kind::Map | Kind::Set | Kind::Bag => {
                // Mostly a map has every key in use, so that lookups in it succeed.
                let mut keys = if varied { self.likely_keys(form.slots[0]).0 } else { Vec::new() };
                if form.head != Head::MAP || pick(self, 8) == 0 {
                    keys.retain(|_| self.steering.rng.bool());
                }
                if let Some(&values) = form.slots.get(1) {
                    for key in &mut keys {
                        let value = self.arbitrary(values, filling, 0, scope)?;
                        *key = self.heap.node(Head::TUPLE, &[*key, value]);
                    }
                }
                self.collection(form.head, keys).ok()?
            }
            _ => {
                let larger = pick(self, form.slots.len().max(1));
                let mut children = Refs::new();
                for (at, &slot) in form.slots.iter().enumerate() {
                    children.push(self.arbitrary(
                        slot,
                        filling,
                        if at == larger { size } else { size / 2 },
                        scope,
                    )?);
                }
                for &(slot, place) in
                    self.signature.functor(form.head).map_or(&[][..], |functor| &functor.distinct)
                {
                    self.distinct(children[slot as usize], place).ok()?;
                }
                self.build(form.head, &children)
            }
        })
    }
}
