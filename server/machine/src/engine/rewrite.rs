//! Copying a term with changes, on explicit stacks. Parts that do not change are shared.

use super::{Machine, Miss, Refs, Tried};
use crate::heap::{Head, Ref, flag};

pub enum Visit {
    Keep(Ref),
    /// Rewrite the children of this node.
    Descend(Ref),
}

/// The stacks of all the rewrites in progress: a visitor may start another.
#[derive(Default)]
pub struct Scratch {
    /// Each node being rebuilt, and where its new children start in `done`.
    open: Vec<(Ref, u32)>,
    done: Vec<Ref>,
}

impl Machine<'_> {
    /// The visitor gets each subterm, with its parent's head and its place there.
    #[inline]
    pub(super) fn rewrite(
        &mut self,
        root: Ref,
        mut visitor: impl FnMut(&mut Self, Ref, Head, u32) -> Tried<Visit>,
    ) -> Tried<Ref> {
        let (open, done) = (self.scratch.open.len(), self.scratch.done.len());
        let mut run = || {
            let mut visit = visitor(self, self.heap.follow(root), Head::TUPLE, 0)?;
            loop {
                match visit {
                    Visit::Keep(node) => self.scratch.done.push(node),
                    Visit::Descend(node) => {
                        self.visit()?;
                        self.scratch.open.push((node, self.scratch.done.len() as u32));
                    }
                }
                if self.scratch.open.len() == open {
                    return Ok(self.scratch.done[done]);
                }
                let (node, start) = self.scratch.open[self.scratch.open.len() - 1];
                let next = self.scratch.done.len() as u32 - start;
                visit = if next < self.heap.len(node) {
                    visitor(self, self.heap.child(node, next), self.heap.head(node), next)?
                } else {
                    self.scratch.open.pop();
                    let children: Refs = self.scratch.done[start as usize..].iter().copied().collect();
                    self.scratch.done.truncate(start as usize);
                    Visit::Keep(self.rebuild(node, &children)?)
                };
            }
        };
        let result = run();
        self.scratch.open.truncate(open);
        self.scratch.done.truncate(done);
        result
    }

    #[inline]
    pub(super) fn rebuild(&mut self, node: Ref, children: &[Ref]) -> Tried<Ref> {
        let head = self.heap.head(node);
        if self.heap.payload(node).iter().zip(children).all(|(old, new)| old == new) {
            Ok(node)
        } else if head.is_collection() {
            self.collection(head, children.to_vec())
        } else {
            Ok(self.build(head, children))
        }
    }

    /// Fails if an equation may apply to a node of the term that was made after `since`.
    pub(super) fn settled(&mut self, term: Ref, since: Ref) -> Tried<()> {
        let mut todo = Refs::from_slice(&[term]);
        while let Some(node) = todo.pop() {
            let node = self.heap.follow(node);
            if node > since && !self.heap.is_unknown(node) {
                self.visit()?;
                super::require(!self.program.equations.rewrite(self.heap.head(node)))?;
                todo.extend_from_slice(self.heap.children(node));
            }
        }
        Ok(())
    }

    /// The term without the unknowns that have values.
    #[inline]
    pub fn resolve(&mut self, term: Ref) -> Tried<Ref> {
        if !self.heap.is_open(term) {
            return Ok(term);
        }
        self.rewrite(term, |machine, node, _, _| {
            let inside = machine.heap.is_open(node) && !machine.heap.is_unknown(node);
            Ok(if inside { Visit::Descend(node) } else { Visit::Keep(node) })
        })
    }

    /// The term, once it has no unknowns.
    pub(super) fn ground(&mut self, term: Ref) -> Tried<Ref> {
        let term = self.resolve(term)?;
        let mut node = term;
        while self.heap.is_open(node) {
            self.known(node)?;
            let open = self.heap.children(node).iter().find(|&&child| self.heap.is_open(child));
            node = *open.ok_or(Miss::Fail)?;
        }
        Ok(term)
    }

    pub(super) fn plug(&mut self, context: Ref, term: Ref) -> Tried<Ref> {
        let context = self.resolve(context)?;
        if self.heap.flags(context) & flag::HOLE == 0 {
            return self.ground(context).and(Err(Miss::Fail));
        }
        self.rewrite(context, |machine, node, _, _| {
            Ok(match machine.heap.head(node) {
                Head::HOLE => Visit::Keep(term),
                _ if machine.heap.flags(node) & flag::HOLE != 0 => Visit::Descend(node),
                _ => Visit::Keep(node),
            })
        })
    }
}
