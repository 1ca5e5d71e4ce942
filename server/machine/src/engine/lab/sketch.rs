//! Random terms from the grammar alone, for rules that can check a term but hardly guide its making.

use smallvec::SmallVec;

use super::{Lab, Node};
use crate::{
    engine::{Machine, Refs},
    heap::{Head, Kind, Ref},
    signature::{ANY, Fit, Form, SortId},
};

#[derive(Clone, Copy)]
pub struct Outline {
    /// A type counts as one node.
    pub size: usize,
    /// Whether some bound variable is used twice.
    pub shares: bool,
    /// How many are never used.
    pub idle: usize,
}

/// The most names of one sort that a sketch brings in unbound. With few, its parts read what others write.
const MAX_GLOBALS: usize = 3;

struct Sketch<'s> {
    /// The names that are bound here.
    scope: Refs,
    /// The chance that a leaf is one of those.
    variables: f32,
    /// The names that nothing binds, such as the variables of a store.
    globals: &'s mut Refs,
}

impl Lab<'_> {
    /// Gives the unknown expressions of the term about `size` more constructors than they need, with each
    /// variable in scope. Their types, numbers and labels stay unknown. Returns whether there were any.
    pub fn sketch(&mut self, term: Node, size: u32) -> bool {
        let machine = &mut self.machine;
        let holes = machine.holes(term);
        let variables = [0.4, 0.7, 0.9][machine.steering.rng.usize(..3)];
        let sizes = machine.shares(size, holes.len());
        let globals = &mut Refs::new();
        !holes.is_empty()
            && holes.into_iter().zip(sizes).all(|((hole, sort, scope), size)| {
                let value = machine.sketched(sort, size, &mut Sketch { scope, variables, globals });
                machine.unify(hole, value).is_ok()
            })
    }

    /// How many unknown expressions the term has.
    pub fn holes(&mut self, term: Node) -> usize {
        self.machine.holes(term).len()
    }

    /// `None` if the terms have more than `limit` nodes outside their types.
    pub fn outline(&self, terms: impl Iterator<Item = Node>, limit: usize) -> Option<Outline> {
        let Machine { heap, signature, steering, .. } = &self.machine;
        let mut todo: SmallVec<[Ref; 32]> = terms.collect();
        let (mut uses, mut size) = (SmallVec::<[(Ref, u32); 16]>::new(), 0);
        // A clause that binds several names cannot do without those that it has no use for.
        let mut imposed = Refs::new();
        while let Some(node) = todo.pop().map(|node| heap.follow(node)) {
            let head = heap.head(node);
            if head.is(Kind::Bind) {
                let body = heap.child(node, 1);
                let binds_name = |node: Ref| {
                    heap.head(node).is(Kind::Bind) && heap.head(heap.child(node, 0)).is(Kind::Atom)
                };
                if binds_name(node) && binds_name(body) {
                    imposed.extend([heap.child(node, 0), heap.child(body, 0)]);
                }
                uses.push((heap.child(node, 0), 0));
                todo.push(body);
                continue;
            } else if size == limit {
                return None;
            }
            size += 1;
            if let Some((_, count)) = uses.iter_mut().rev().find(|(name, _)| *name == node) {
                *count += 1;
            } else if head.has_children() && !steering.sorts.makes_type(signature, head) {
                todo.extend(heap.children(node).iter().copied().filter(|&it| !heap.head(it).is(Kind::Int)));
            }
        }
        let idle = uses.iter().filter(|&&(name, count)| {
            count == 0
                && !imposed.contains(&name)
                && heap.head(name).is(Kind::Atom)
                && !steering.sorts.makes_type(signature, heap.head(name))
        });
        Some(Outline { size, shares: uses.iter().any(|&(_, count)| count > 1), idle: idle.count() })
    }
}

impl Machine<'_> {
    fn holes(&mut self, term: Ref) -> Vec<(Ref, SortId, Refs)> {
        let mut holes = self.open_unknowns(term);
        holes.retain(|&(_, sort, _)| self.steering.sorts.is_expression(sort));
        holes
    }

    /// Deals the size out at random.
    fn shares(&mut self, size: u32, count: usize) -> SmallVec<[u32; 8]> {
        let mut cuts: SmallVec<[u32; 8]> = (1..count).map(|_| self.steering.rng.u32(..=size)).collect();
        cuts.sort_unstable();
        cuts.push(size);
        for at in (1..cuts.len()).rev() {
            cuts[at] -= cuts[at - 1];
        }
        cuts
    }

    /// The sort of the names that a program may write for a member of this one, if nothing binds them.
    fn global_names(&self, sort: SortId) -> Option<SortId> {
        let heads = self.signature.sort(sort).forms.iter().map(|form| form.head);
        let mut names = heads.filter(|&head| head.is(Kind::Atom) && !self.steering.sorts.is_runtime(head));
        names.find(|head| !self.signature.sort(head.id()).bindable).map(|head| head.id())
    }

    /// Mostly one that the case has.
    fn global(&mut self, names: SortId, sketch: &mut Sketch) -> Ref {
        let (mut used, _) = self.names_in_use(names);
        let head = Head::new(Kind::Atom, names);
        let own =
            sketch.globals.iter().filter(|&&name| self.heap.head(name) == head && !used.contains(&name));
        used.extend(own.collect::<SmallVec<[_; 4]>>());
        let at = self.steering.rng.usize(..used.len() + usize::from(used.len() < MAX_GLOBALS));
        used.get(at).copied().unwrap_or_else(|| {
            let name = self.invent(names);
            sketch.globals.push(name);
            name
        })
    }

    fn sketched(&mut self, sort: SortId, size: u32, sketch: &mut Sketch) -> Ref {
        let (signature, steering) = (self.signature, &mut self.steering);
        self.work += 4;
        let fits = |name: &Ref| signature.fit(sort, self.heap.head(*name)) == Fit::Yes;
        let visible: Refs = sketch.scope.iter().copied().filter(fits).collect();
        if size == 0 && !visible.is_empty() && steering.rng.f32() < sketch.variables {
            return visible[steering.rng.usize(..visible.len())];
        }
        if size == 0
            && let Some(names) = self.global_names(sort)
            && self.steering.rng.f32() < sketch.variables
        {
            return self.global(names, sketch);
        }
        let steering = &mut self.steering;
        let sorts = &steering.sorts;
        let parts = |form: &Form| form.slots.iter().filter(|&&slot| sorts.is_expression(slot)).count();
        let mut forms: SmallVec<[&Form; 32]> = SmallVec::new();
        for form in &signature.sort(sort).forms {
            let is_built = form.head.is(Kind::Node);
            // Parts that must differ are left to derivations, which keep them so.
            let is_free = signature.functor(form.head).is_none_or(|functor| functor.distinct.is_empty());
            if is_built && is_free && form.fit == Fit::Yes && !sorts.is_runtime(form.head) {
                // The more parts, the more ways to be put together.
                let weight = if size == 0 { usize::from(parts(form) == 0) } else { parts(form).min(2) };
                forms.extend(std::iter::repeat_n(form, weight));
            }
        }
        let binds_one =
            |form: &&Form| form.head.is(Kind::Bind) && signature.as_names(form.slots[0]).is_some();
        let binds = signature.sort(sort).forms.first().filter(binds_one);
        let Some(form) = binds.or_else(|| steering.rng.choice(forms)) else { return self.heap.unknown(sort) };
        let depth = sketch.scope.len();
        let count = parts(form);
        let mut sizes = self.shares(size.saturating_sub(u32::from(binds.is_none())), count);
        let mut children = Refs::new();
        for (at, &slot) in form.slots.iter().enumerate() {
            let names = signature.as_names(slot).filter(|_| binds.is_some() && at == 0);
            children.push(match names {
                Some(names) => {
                    sketch.scope.push(self.invent(names));
                    sketch.scope[depth]
                }
                None if slot != ANY && self.steering.sorts.is_expression(slot) => {
                    self.sketched(slot, sizes.pop().unwrap_or(0), sketch)
                }
                None => self.heap.unknown(slot),
            });
        }
        sketch.scope.truncate(depth);
        self.build(form.head, &children)
    }
}
