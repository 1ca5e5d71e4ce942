//! An order and a hash on ground terms, both blind to bound names.

use std::{
    cmp::Ordering,
    hash::{Hash, Hasher},
};

use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

use super::{Machine, Miss, Refs, Tried};
use crate::heap::{Head, Kind, Ref};

impl Machine<'_> {
    pub(super) fn compare(&mut self, left: Ref, right: Ref) -> Tried<Ordering> {
        let mut bound: SmallVec<[(Ref, Ref); 8]> = SmallVec::new();
        let mut todo: SmallVec<[(Ref, Ref, usize); 8]> = smallvec![(left, right, 0)];
        while let Some((left, right, scope)) = todo.pop() {
            if left == right && scope == 0 {
                continue;
            }
            self.visit()?;
            bound.truncate(scope);
            let (heap, head) = (&self.heap, self.heap.head(left));
            let order = match (head, heap.head(right)) {
                (Head::INT, Head::INT) => heap.as_int(left).cmp(&heap.as_int(right)),
                (Head::INT | Head::BIG, Head::INT | Head::BIG) => heap.as_big(left).cmp(&heap.as_big(right)),
                (Head::STR, Head::STR) => heap.as_string(left).cmp(&heap.as_string(right)),
                (_, other) if other != head => head.cmp(&other),
                _ if head.is(Kind::Atom) => {
                    let lefts = bound.iter().rposition(|pair| pair.0 == left).ok_or(left);
                    lefts.cmp(&bound.iter().rposition(|pair| pair.1 == right).ok_or(right))
                }
                _ => heap.len(left).cmp(&heap.len(right)),
            };
            if order.is_ne() {
                return Ok(order);
            }
            if head.is(Kind::Bind) {
                let names = |bind: Ref| heap.bound_by(heap.field(bind, 0), head.id()).map_err(Miss::on);
                bound.extend(names(left)?.into_iter().zip(names(right)?));
            }
            let pairs = heap.children(left).iter().zip(heap.children(right));
            todo.extend(pairs.rev().map(|(&left, &right)| (left, right, bound.len())));
        }
        Ok(Ordering::Equal)
    }

    /// It survives collections, as it looks at no address.
    pub fn fingerprint(&mut self, term: Ref) -> Tried<u64> {
        let mut hasher = FxHasher::default();
        let mut todo: Refs = smallvec![term];
        while let Some(node) = todo.pop() {
            self.visit()?;
            let node = self.heap.follow(node);
            let head = self.heap.head(node);
            head.hash(&mut hasher);
            match head.kind() {
                Kind::Unknown => {}
                Kind::Atom if self.signature.sort(head.id()).bindable => {}
                _ if head.has_children() => todo.extend_from_slice(self.heap.payload(node)),
                _ => self.heap.payload(node).hash(&mut hasher),
            }
        }
        Ok(hasher.finish())
    }
}
