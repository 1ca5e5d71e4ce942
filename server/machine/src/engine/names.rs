//! Names and binders: freshness, renaming, opening and substitution.
//!
//! Bound names are ordinary atoms, renamed only where they would clash. A node's flags say which
//! names may be free in it, so that these operations skip most of a term.

use model::{Relation, Symbol};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Machine, Miss, Refs, Tried, require, rewrite::Visit};
use crate::{
    code::{Op, Opening, Operand},
    heap::{FreeNames, Head, Kind, Ref, flag},
    signature::{ANY, SortId},
};

/// An atom's payload is the index of its spelling here, and whether a program wrote it.
#[derive(Default)]
pub struct Names {
    spellings: Vec<Symbol>,
    spelt: FxHashMap<Symbol, u32>,
    written: FxHashMap<(SortId, Symbol), Operand>,
    /// The same, in a repeatable order.
    pub constants: Vec<Operand>,
    own_bits: u32,
}

impl Names {
    fn spelling(&mut self, text: Symbol) -> u32 {
        *self.spelt.entry(text).or_insert_with(|| {
            self.spellings.push(text);
            self.spellings.len() as u32 - 1
        })
    }
}

impl Machine<'_> {
    fn atom(&mut self, sort: SortId, spelling: u32, written: bool) -> Ref {
        let own = flag::FIRST_OWN.checked_shl(self.names.own_bits).filter(|&bit| written && bit != 0);
        let bit = match own {
            _ if sort != ANY && !self.signature.sort(sort).bindable => flag::PLAIN,
            Some(bit) => {
                self.names.own_bits += 1;
                bit
            }
            None => flag::SHARED,
        };
        self.heap.raw(Head::new(Kind::Atom, sort), bit, &[spelling, u32::from(written)])
    }

    /// The name that a program writes so.
    pub fn written_name(&mut self, sort: SortId, text: Symbol) -> Operand {
        if let Some(&operand) = self.names.written.get(&(sort, text)) {
            return operand;
        }
        let spelling = self.names.spelling(text);
        let atom = self.atom(sort, spelling, true);
        let operand = self.constant(atom);
        self.names.written.insert((sort, text), operand);
        self.names.constants.push(operand);
        operand
    }

    /// How an atom would like to be spelt, and whether a program wrote it so.
    pub fn spelling(&self, atom: Ref) -> (Symbol, bool) {
        (self.names.spellings[self.heap.field(atom, 0) as usize], self.heap.field(atom, 1) != 0)
    }

    pub(super) fn invent(&mut self, sort: SortId) -> Ref {
        self.new_name(sort, self.program.root_of(sort))
    }

    /// A name that differs from all others, and would like to be spelt so.
    pub fn new_name(&mut self, sort: SortId, stem: Symbol) -> Ref {
        let spelling = self.names.spelling(stem);
        self.atom(sort, spelling, false)
    }

    fn variant(&mut self, atom: Ref) -> Ref {
        self.atom(self.heap.head(atom).id(), self.heap.field(atom, 0), false)
    }

    fn can_hold(&self, unknown: Ref, atom: Ref) -> bool {
        self.signature.can_hold(self.heap.head(unknown).id(), self.heap.head(atom).id())
    }

    /// Whether the name is free in the term. Adds to `hiding` the unknowns that could yet make it so.
    fn is_free(&mut self, atom: Ref, term: Ref, hiding: &mut Refs) -> Tried<bool> {
        let bit = self.heap.flags(atom);
        let mut todo: Refs = smallvec![term];
        while let Some(node) = todo.pop() {
            let node = self.heap.follow(node);
            let (head, flags) = (self.heap.head(node), self.heap.flags(node));
            if flags & (bit | flag::OPEN) == 0 {
                continue;
            } else if node == atom || (flags & flag::OPEN == 0 && bit >= flag::FIRST_OWN) {
                return Ok(true);
            }
            self.visit()?;
            if head.is(Kind::Unknown) {
                hiding.extend(self.can_hold(node, atom).then_some(node));
                continue;
            } else if head.is(Kind::Bind) {
                match self.heap.bound_by(self.heap.field(node, 0), head.id()) {
                    Ok(bound) if bound.contains(&atom) => continue,
                    Ok(_) => {}
                    Err(unknown) => {
                        hiding.push(unknown);
                        continue;
                    }
                }
            }
            todo.extend_from_slice(self.heap.children(node));
        }
        Ok(false)
    }

    #[inline]
    fn may_be_free(&mut self, atom: Ref, term: Ref) -> Tried<bool> {
        if self.heap.flags(term) & (self.heap.flags(atom) | flag::OPEN) == 0 {
            return Ok(false);
        }
        let mut hiding = Refs::new();
        Ok(self.is_free(atom, term, &mut hiding)? || !hiding.is_empty())
    }

    /// Requires that the name is not free in the term, now or later.
    pub(super) fn keep_fresh(&mut self, atom: Ref, term: Ref) -> Tried<()> {
        let mut hiding = Refs::new();
        require(!self.is_free(atom, term, &mut hiding)?)?;
        if !hiding.is_empty() {
            hiding.sort_unstable();
            hiding.dedup();
            self.put_off_op(Op::Relation(Relation::Fresh), &[atom, term], &hiding, ANY);
        }
        Ok(())
    }

    /// The free names of a ground term.
    pub(super) fn free_names(&mut self, term: Ref) -> Tried<Vec<Ref>> {
        let (mut free, mut walk) = (Vec::new(), FreeNames::new(&[term], flag::NAMES));
        while let Some(name) = walk.step(&self.heap) {
            self.visit()?;
            free.extend(name);
        }
        Ok(free)
    }

    /// Exchanges two names wherever they are free. Binders of either are renamed with them.
    pub(super) fn swap(&mut self, first: Ref, second: Ref, term: Ref) -> Tried<Ref> {
        let wanted = self.heap.flags(first) | self.heap.flags(second) | flag::OPEN;
        self.rewrite(term, |machine, node, _, _| {
            Ok(match machine.heap.head(node).kind() {
                _ if machine.heap.flags(node) & wanted == 0 => Visit::Keep(node),
                Kind::Atom if node == first => Visit::Keep(second),
                Kind::Atom if node == second => Visit::Keep(first),
                Kind::Unknown if machine.can_hold(node, first) => {
                    let sort = machine.heap.head(node).id();
                    Visit::Keep(machine.put_off_op(Op::Swap, &[first, second, node], &[node], sort))
                }
                Kind::Atom | Kind::Unknown => Visit::Keep(node),
                _ => Visit::Descend(node),
            })
        })
    }

    /// The binder and body of `bind`, with the names that `like` holds.
    pub(super) fn renamed_like(&mut self, bind: Ref, like: Ref) -> Tried<(Ref, Ref)> {
        let sort = self.heap.head(bind).id();
        let (mut binder, mut body) = (self.heap.child(bind, 0), self.heap.child(bind, 1));
        if binder == like {
            return Ok((binder, body));
        }
        let wanted = self.heap.bound_by(like, sort).map_err(Miss::on)?;
        let mut had = self.heap.bound_by(binder, sort).map_err(Miss::on)?;
        require(wanted.len() == had.len())?;
        for &atom in wanted.iter().filter(|atom| !had.contains(atom)) {
            self.keep_fresh(atom, bind)?;
        }
        for (index, &new) in wanted.iter().enumerate() {
            let old = had[index];
            if old != new {
                (binder, body) = (self.swap(old, new, binder)?, self.swap(old, new, body)?);
                had.iter_mut().filter(|atom| **atom == new).for_each(|atom| *atom = old);
            }
        }
        Ok((binder, body))
    }

    /// The binder and body of `bind`, with a fresh name for each of its own that `clashes`.
    #[inline]
    fn renamed_apart(
        &mut self,
        bind: Ref,
        mut clashes: impl FnMut(&mut Self, Ref) -> Tried<bool>,
    ) -> Tried<(Ref, Ref)> {
        let (mut binder, mut body) = (self.heap.child(bind, 0), self.heap.child(bind, 1));
        let bound = match self.heap.head(binder).is(Kind::Atom) {
            true => smallvec![binder],
            false => self.heap.bound_by(binder, self.heap.head(bind).id()).map_err(Miss::on)?,
        };
        for atom in bound {
            if clashes(self, atom)? {
                let fresh = self.variant(atom);
                (binder, body) = (self.swap(atom, fresh, binder)?, self.swap(atom, fresh, body)?);
            }
        }
        Ok((binder, body))
    }

    pub(super) fn open(&mut self, mut bind: Ref, sort: SortId, opening: Opening) -> Tried<(Ref, Ref)> {
        let head = Head::new(Kind::Bind, sort);
        let made = self.heap.is_unknown(bind);
        if made {
            let like = if let Opening::As(like) = opening { Some(self.get(like)) } else { None };
            let shape = self.binder_skeleton(self.heap.head(bind).id(), head, like)?;
            self.bind(bind, shape)?;
            bind = shape;
        }
        require(self.heap.head(bind) == head)?;
        let raw = (self.heap.child(bind, 0), self.heap.child(bind, 1));
        let opened = match opening {
            Opening::Raw => Ok(raw),
            Opening::Avoiding { terms, inputs } => {
                let avoided: Refs = self.operands(terms).collect();
                self.open_avoiding(bind, &avoided, inputs as usize, made)
            }
            _ if made => Ok(raw),
            Opening::As(like) if self.heap.bound_by(self.get(like), sort).is_ok() => {
                self.renamed_like(bind, self.get(like))
            }
            Opening::As(_) | Opening::Fresh => self.renamed_apart(bind, |_, _| Ok(true)),
        };
        // The names of a binder that is still unknown are made fresh when it becomes known.
        opened.or_else(|miss| if let Miss::Wait(..) = miss { Ok(raw) } else { Err(miss) })
    }

    #[inline]
    fn open_avoiding(&mut self, bind: Ref, avoided: &[Ref], inputs: usize, made: bool) -> Tried<(Ref, Ref)> {
        let opened = self.renamed_apart(bind, |machine, atom| {
            for &term in avoided {
                if !made && machine.may_be_free(atom, term)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })?;
        if (made || opened.0 != self.heap.child(bind, 0))
            && avoided[..inputs].iter().any(|&term| self.heap.is_open(term))
        {
            for atom in self.heap.bound_by(opened.0, self.heap.head(bind).id()).map_err(Miss::on)? {
                avoided[..inputs].iter().try_for_each(|&term| self.keep_fresh(atom, term))?;
            }
        }
        Ok(opened)
    }

    /// A binder over an unknown body. Unless `like` gives its names, a single one is made fresh.
    pub(super) fn binder_skeleton(&mut self, sort: SortId, head: Head, like: Option<Ref>) -> Tried<Ref> {
        let slots = self.signature.slots(sort, head);
        let (binder, body) =
            (slots.first().copied().unwrap_or(head.id()), slots.get(1).copied().unwrap_or(ANY));
        let mut binder = like.unwrap_or_else(|| self.heap.unknown(binder));
        if self.heap.is_unknown(binder) && self.signature.as_names(self.heap.head(binder).id()).is_some() {
            let fresh = self.invent(head.id());
            self.bind(binder, fresh)?;
            binder = fresh;
        }
        let body = self.heap.unknown(body);
        Ok(self.heap.node(head, &[binder, body]))
    }

    /// One term, or all those of a sequence.
    fn one_or_many(&self, term: Ref, many: bool) -> Tried<Refs> {
        if !many {
            return Ok(smallvec![term]);
        }
        let (elements, end) = self.heap.elements(term);
        require(self.heap.head(self.known(end)?) == Head::NIL)?;
        Ok(elements.into())
    }

    pub(super) fn substitute(&mut self, body: Ref, new: Ref, old: Ref) -> Tried<Ref> {
        let many = !self.heap.head(self.known(old)?).is(Kind::Atom);
        let (news, olds) = (self.one_or_many(new, many)?, self.one_or_many(old, many)?);
        require(news.len() == olds.len())?;
        let mut wanted = flag::OPEN;
        for &atom in &olds {
            require(self.heap.head(self.known(atom)?).is(Kind::Atom))?;
            wanted |= self.heap.flags(atom);
        }
        let mut checked = false;
        self.rewrite(body, |machine, node, parent, place| {
            if machine.heap.flags(node) & wanted == 0 {
                return Ok(Visit::Keep(node));
            }
            Ok(match machine.heap.head(node).kind() {
                Kind::Atom => match olds.iter().position(|&atom| atom == node) {
                    Some(index) if machine.may_stand(news[index], parent, place) => Visit::Keep(news[index]),
                    _ => Visit::Keep(node),
                },
                Kind::Unknown if olds.iter().any(|&atom| machine.can_hold(node, atom)) => {
                    let sort = machine.heap.head(node).id();
                    let sort = if machine.signature.as_names(sort).is_some() {
                        ANY
                    } else {
                        machine.signature.sort(sort).base
                    };
                    Visit::Keep(machine.put_off_op(Op::Subst, &[node, new, old], &[node], sort))
                }
                Kind::Unknown => Visit::Keep(node),
                Kind::Bind if machine.heap.child(node, 0) == old => Visit::Keep(node),
                Kind::Bind => {
                    if !std::mem::replace(&mut checked, true) {
                        machine.forget_bound_names(new)?;
                    }
                    let clashes = |machine: &mut Self, atom| {
                        Ok(olds.contains(&atom) || machine.may_be_free(atom, new)?)
                    };
                    let (binder, body) = machine.renamed_apart(node, clashes)?;
                    let same = binder == machine.heap.child(node, 0);
                    Visit::Descend(if same {
                        node
                    } else {
                        machine.heap.node(machine.heap.head(node), &[binder, body])
                    })
                }
                _ => Visit::Descend(node),
            })
        })
    }

    /// A slot that holds only names, such as the target of an assignment, takes no other term.
    #[inline]
    fn may_stand(&self, term: Ref, parent: Head, place: u32) -> bool {
        let slot = self.signature.functor(parent).map_or(ANY, |functor| functor.slots[place as usize]);
        self.signature.as_names(slot).is_none()
            || matches!(self.heap.head(term).kind(), Kind::Atom | Kind::Unknown)
    }

    /// A binder cannot clear the shared flag of its name. This does, where no such name is free.
    #[inline]
    fn forget_bound_names(&mut self, term: Ref) -> Tried<()> {
        if self.heap.flags(term) & (flag::SHARED | flag::OPEN) == flag::SHARED
            && self.free_names(term)?.iter().all(|&atom| self.heap.flags(atom) != flag::SHARED)
        {
            *self.heap.flags_mut(term) &= !flag::SHARED;
        }
        Ok(())
    }
}
