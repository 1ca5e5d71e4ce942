//! Unification: with the occurs check, with sorts, and up to bound names.

use model::Relation;
use smallvec::{SmallVec, smallvec};

use super::{Machine, Miss, Refs, Tried, require};
use crate::{
    clause::Key,
    code::{Callee, Op},
    heap::{Head, Kind, NONE, Ref, flag},
    signature::{ANY, Fit, SortId},
};

impl Machine<'_> {
    pub fn build(&mut self, head: Head, children: &[Ref]) -> Ref {
        let node = self.heap.node(head, children);
        self.sealed(head, node)
    }

    /// As `build`, where no child is an unknown with a value.
    #[inline(always)]
    pub(super) fn build_followed(&mut self, head: Head, children: &[Ref]) -> Ref {
        let node = self.heap.node_of_followed(head, children);
        self.sealed(head, node)
    }

    #[inline(always)]
    fn sealed(&mut self, head: Head, node: Ref) -> Ref {
        if self.heap.flags(node) & flag::HOLE != 0 && self.signature.functor(head).is_some_and(|f| f.seals) {
            *self.heap.flags_mut(node) &= !flag::HOLE;
        }
        node
    }

    /// The head over unknowns, as a member of the sort.
    pub(super) fn skeleton(&mut self, sort: SortId, head: Head, len: u32) -> Ref {
        let slots = self.signature.slots(sort, head);
        let mut children = Refs::new();
        for index in 0..len as usize {
            children.push(self.heap.unknown(slots.get(index).copied().unwrap_or(ANY)));
        }
        for &(slot, place) in self.signature.functor(head).map_or(&[][..], |functor| &functor.distinct) {
            let list = children[slot as usize];
            self.put_off_op(Op::Distinct(place), &[list], &[list], ANY);
        }
        self.build_followed(head, &children)
    }

    /// Waits for a term that is an unknown.
    #[inline]
    pub(super) fn known(&self, node: Ref) -> Tried<Ref> {
        if self.heap.is_unknown(node) { Err(Miss::on(node)) } else { Ok(node) }
    }

    /// Gives an unknown a value that is no unknown, and that does not hold it.
    #[inline(always)]
    pub(super) fn bind(&mut self, unknown: Ref, value: Ref) -> Tried<()> {
        let sort = self.heap.head(unknown).id();
        match self.fit(value, sort) {
            Fit::Yes => {}
            Fit::No => return Err(Miss::Fail),
            Fit::Deep => self.require_member(value, sort),
        }
        self.assign(unknown, value);
        Ok(())
    }

    fn require_member(&mut self, term: Ref, sort: SortId) {
        let proc = self.proc(Key::Member(sort));
        self.put_off(Callee::Proc(proc), &[term, term], &[]);
    }

    #[inline(always)]
    fn assign(&mut self, unknown: Ref, value: Ref) {
        self.change(unknown, 0, value);
        if self.heap.field(unknown, 1) != NONE {
            self.alert(unknown);
        }
    }

    fn alert(&mut self, unknown: Ref) {
        let watchers: Refs = self.watchers(unknown).collect();
        self.woken.extend(watchers);
    }

    fn join(&mut self, first: Ref, second: Ref) -> Tried<()> {
        let (older, newer) = (first.min(second), first.max(second));
        let (older_sort, newer_sort) = (self.heap.head(older).id(), self.heap.head(newer).id());
        if self.signature.within(older_sort, newer_sort) {
            self.assign(newer, older);
        } else if self.signature.within(newer_sort, older_sort) {
            self.assign(older, newer);
        } else {
            require(self.signature.overlap(older_sort, newer_sort))?;
            self.assign(newer, older);
            self.require_member(older, newer_sort);
        }
        Ok(())
    }

    /// The term is open, and no unknown.
    fn occurs(&mut self, unknown: Ref, term: Ref) -> Tried<bool> {
        let (mut todo, mut next) = (Refs::new(), Some(term));
        while let Some(node) = next.take().or_else(|| todo.pop()) {
            self.visit()?;
            for &child in self.heap.children(node) {
                let child = self.heap.follow(child);
                if child == unknown {
                    return Ok(true);
                } else if self.heap.is_open(child)
                    && !self.heap.is_unknown(child)
                    && let Some(other) = next.replace(child)
                {
                    todo.push(other);
                }
            }
        }
        Ok(false)
    }

    /// Makes two terms equal, of which one at least is an unknown.
    #[inline(always)]
    fn solve_for(&mut self, left: Ref, right: Ref) -> Tried<()> {
        let (unknown, value) = if self.heap.is_unknown(left) { (left, right) } else { (right, left) };
        if self.heap.is_unknown(value) {
            return self.join(left, right);
        }
        require(!(self.heap.is_open(value) && self.occurs(unknown, value)?))?;
        self.bind(unknown, value)
    }

    pub fn unify(&mut self, left: Ref, right: Ref) -> Tried<()> {
        self.unify_followed(self.heap.follow(left), self.heap.follow(right))
    }

    #[inline(always)]
    pub(super) fn unify_followed(&mut self, left: Ref, right: Ref) -> Tried<()> {
        if left == right {
            Ok(())
        } else if self.heap.is_unknown(left) || self.heap.is_unknown(right) {
            self.solve_for(left, right)
        } else if self.heap.head(left) != self.heap.head(right) {
            Err(Miss::Fail)
        } else {
            self.unify_parts(left, right)
        }
    }

    fn unify_parts(&mut self, left: Ref, right: Ref) -> Tried<()> {
        let mut todo: SmallVec<[(Ref, Ref); 8]> = smallvec![(left, right)];
        while let Some((left, right)) = todo.pop() {
            let (left, right) = (self.heap.follow(left), self.heap.follow(right));
            if left == right {
                continue;
            }
            self.visit()?;
            let head = self.heap.head(left);
            match (head.is(Kind::Unknown), self.heap.is_unknown(right)) {
                (true, _) | (_, true) => self.solve_for(left, right)?,
                _ if head != self.heap.head(right) || head.is(Kind::Atom) => return Err(Miss::Fail),
                _ if head.is(Kind::Bind) => match self.renamed_like(right, self.heap.child(left, 0)) {
                    Ok((binder, body)) => {
                        todo.extend([(self.heap.field(left, 1), body), (self.heap.field(left, 0), binder)]);
                    }
                    Err(Miss::Wait(unknown, _)) => {
                        self.put_off_op(Op::Relation(Relation::Equal), &[left, right], &[unknown], ANY);
                    }
                    Err(miss) => return Err(miss),
                },
                _ if head.has_children() => {
                    require(self.heap.len(left) == self.heap.len(right))?;
                    let pairs = self.heap.payload(left).iter().zip(self.heap.payload(right));
                    pairs.rev().for_each(|(&left, &right)| todo.push((left, right)));
                }
                _ => require(self.heap.payload(left) == self.heap.payload(right))?,
            }
        }
        Ok(())
    }

    /// Whether two terms are equal, or an unknown on which that depends. It binds nothing.
    pub(super) fn equal(&mut self, left: Ref, right: Ref) -> Tried<bool> {
        let (top, trail, woken, branch) = (self.heap.top(), self.trail.len(), self.woken.len(), self.branch);
        let unified = self.unify(left, right);
        let blocker = self.trail[trail..].iter().map(|undo| undo.node).find(|&node| node < top);
        let other = blocker
            .map(|node| self.heap.follow(node))
            .filter(|&node| node < top && self.heap.is_unknown(node));
        self.undo(trail as u32);
        self.woken.truncate(woken);
        self.branch = branch;
        match (unified, blocker) {
            (Err(Miss::Fail), _) => Ok(false),
            (Err(miss), _) => Err(miss),
            (Ok(()), None) => Ok(true),
            (Ok(()), Some(unknown)) => Err(Miss::Wait(unknown, other.unwrap_or(NONE))),
        }
    }

    /// Whether two terms are equal whatever their unknowns become.
    pub fn identical(&mut self, left: Ref, right: Ref) -> Tried<bool> {
        match self.equal(left, right) {
            Err(Miss::Wait(..)) => Ok(false),
            tried => tried,
        }
    }
}
