//! Cases kept outside the heap, in a form that is easy to cut and splice.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
};

use model::Symbol;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::{Lab, Node};
use crate::{
    engine::Refs,
    heap::{Head, Kind, NONE, Ref},
    signature::{ANY, Fit, SortId},
};

/// The integers and strings that packed terms hold.
#[derive(Default)]
pub struct Literals {
    payloads: Vec<Vec<u32>>,
    ids: FxHashMap<Vec<u32>, u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Cell {
    head: Head,
    /// That of the place where it stands.
    sort: SortId,
    /// The number of children; a literal's id; a name's number, or [`WRITTEN`] and its node.
    data: u32,
}

const WRITTEN: u32 = 1 << 31;

/// A term in prefix order. Names are numbered as they first occur, so terms that differ only in
/// those are equal, and a part that is moved to another term is likely to be bound there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packed {
    cells: Vec<Cell>,
}

impl Cell {
    fn hole(sort: SortId) -> Cell {
        Cell { head: Head::new(Kind::Unknown, 0), sort, data: 0 }
    }

    fn children(self) -> usize {
        if self.head.has_children() { self.data as usize } else { 0 }
    }
}

impl Packed {
    /// The positions of the part that starts at `at`.
    pub fn extent(&self, at: usize) -> Range<usize> {
        let (mut end, mut open) = (at, 1);
        while open > 0 {
            open = open + self.cells[end].children() - 1;
            end += 1;
        }
        at..end
    }

    /// The positions of each term of the case.
    pub fn terms(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let from = |at: usize| (at < self.cells.len()).then(|| self.extent(at));
        std::iter::successors(from(1), move |last| from(last.end))
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.cells[at].head.is(Kind::Atom)
    }

    pub fn is_hole(&self, at: usize) -> bool {
        self.cells[at].head.is(Kind::Unknown)
    }

    /// Whether a part stands where a member of a category does, and is no binder.
    pub fn is_member(&self, at: usize) -> bool {
        let binds = at > 0 && self.cells[at - 1].head.is(Kind::Bind);
        self.cells[at].sort != ANY && !binds && !self.cells[at].head.is(Kind::Bind)
    }

    pub fn same_place(&self, at: usize, other: &Packed, from: usize) -> bool {
        self.cells[at].sort == other.cells[from].sort
    }

    /// Whether two parts are equal.
    pub fn is_alike(&self, first: usize, second: usize) -> bool {
        self.cells[second..].starts_with(&self.cells[self.extent(first)])
    }

    fn spliced(&self, at: usize, cells: impl IntoIterator<Item = Cell>) -> Packed {
        let mut spliced = self.clone();
        spliced.cells.splice(self.extent(at), cells);
        spliced.cells[at].sort = self.cells[at].sort;
        spliced
    }

    /// With an unknown for the part.
    pub fn hollowed(&self, at: usize) -> Packed {
        self.spliced(at, [Cell::hole(ANY)])
    }

    /// With an unknown for each outermost part that `chosen` picks.
    pub fn hollowed_where(&self, mut chosen: impl FnMut(usize) -> bool) -> Packed {
        let (mut cells, mut at) = (Vec::with_capacity(self.cells.len()), 0);
        while at < self.cells.len() {
            let hollow = chosen(at);
            cells.push(if hollow { Cell::hole(self.cells[at].sort) } else { self.cells[at] });
            at = if hollow { self.extent(at).end } else { at + 1 };
        }
        Packed { cells }
    }

    /// Each way to leave out one element of a map, set or bag.
    pub fn thinned(&self) -> impl Iterator<Item = Packed> + '_ {
        let collections = (0..self.cells.len()).filter(|&at| self.cells[at].head.is_collection());
        collections.flat_map(move |at| {
            (0..self.cells[at].children()).scan(at + 1, move |next, _| {
                let (element, mut thinned) = (self.extent(*next), self.clone());
                *next = element.end;
                thinned.cells.drain(element);
                thinned.cells[at].data -= 1;
                Some(thinned)
            })
        })
    }

    pub fn replaced(&self, at: usize, other: &Packed, from: usize) -> Packed {
        self.spliced(at, other.cells[other.extent(from)].iter().copied())
    }

    /// With two parts replaced, of which neither is inside the other.
    pub fn replaced_all(&self, mut changes: [(usize, &Packed, usize); 2]) -> Packed {
        changes.sort_unstable_by_key(|change| change.0);
        let [first, second] = changes;
        self.replaced(second.0, second.1, second.2).replaced(first.0, first.1, first.2)
    }

    /// Whether this is a hole right under the binder of one name, which is at the position before it.
    pub fn is_body(&self, at: usize) -> bool {
        self.is_hole(at) && at > 1 && self.cells[at - 2].head.is(Kind::Bind) && self.is_name(at - 1)
    }

    /// The names in this part that are bound at once after another, as `k` is in `op(x; k) ↦ c`.
    pub fn later_binders(&self, part: Range<usize>) -> impl Iterator<Item = usize> + '_ {
        let binds = |at: usize| self.cells[at].head.is(Kind::Bind) && self.is_name(at + 1);
        part.filter(move |&at| binds(at) && binds(at + 2)).map(|at| at + 3)
    }

    /// With a name here that `other` lacks.
    pub fn renamed(&self, at: usize, other: &Packed) -> Packed {
        self.spliced(at, [Cell { data: other.cells.len() as u32, ..self.cells[at] }])
    }
}

/// Numbers nodes as they first occur.
fn number(known: &mut Refs, node: Ref) -> u32 {
    known.iter().position(|&other| other == node).unwrap_or_else(|| {
        known.push(node);
        known.len() - 1
    }) as u32
}

impl Lab<'_> {
    /// `categories` are those of the terms of the case. Each unknown becomes a hole of its own.
    pub fn pack(&mut self, case: Node, categories: &[Option<Symbol>]) -> Packed {
        let (heap, signature) = (&self.machine.heap, self.machine.signature);
        let mut cells = vec![Cell { head: Head::TUPLE, sort: ANY, data: heap.len(case) }];
        let sorts = categories.iter().map(|&category| (signature.named(category), ANY));
        // An entry of a map has no sort of its own, so it carries that of the map.
        let mut todo: Vec<(Ref, (SortId, SortId))> =
            heap.children(case).iter().copied().zip(sorts).rev().collect();
        let mut names = Refs::new();
        while let Some((node, (sort, map))) = todo.pop() {
            let node = heap.follow(node);
            let head = heap.head(node);
            let data = match head.kind() {
                Kind::Unknown => {
                    cells.push(Cell::hole(sort));
                    continue;
                }
                Kind::Atom if self.machine.spelling(node).1 => WRITTEN | node,
                Kind::Atom => number(&mut names, node),
                _ if head.has_children() => heap.len(node),
                _ => self.literals.id(heap.payload(node)),
            };
            cells.push(Cell { head, sort, data });
            let slots =
                if map == ANY { signature.slots(sort, head) } else { signature.slots(map, Head::MAP) };
            for (at, &child) in heap.children(node).iter().enumerate().rev() {
                let slot = slots.get(if head.is_collection() { 0 } else { at }).copied().unwrap_or(ANY);
                todo.push((child, if head == Head::MAP { (ANY, sort) } else { (slot, ANY) }));
            }
        }
        Packed { cells }
    }

    /// A hash of the term, up to the names that were made up and to its unknowns.
    pub fn digest(&self, term: Node) -> u64 {
        let heap = &self.machine.heap;
        let (mut digest, mut numbered) = (FxHasher::default(), Refs::new());
        let mut todo = SmallVec::<[Ref; 32]>::from_slice(&[term]);
        while let Some(node) = todo.pop().map(|node| heap.follow(node)) {
            let head = heap.head(node);
            head.hash(&mut digest);
            match head.kind() {
                Kind::Atom if self.machine.spelling(node).1 => digest.write_u32(WRITTEN | node),
                Kind::Atom | Kind::Unknown => digest.write_u32(number(&mut numbered, node)),
                _ if head.has_children() => {
                    digest.write_u32(heap.len(node));
                    todo.extend_from_slice(heap.children(node));
                }
                _ => heap.payload(node).hash(&mut digest),
            }
        }
        digest.finish()
    }

    /// `None` if a part does not suit its place.
    pub fn unpack(&mut self, packed: &Packed) -> Option<Node> {
        let machine = &mut self.machine;
        let mut names: Vec<(Cell, Ref)> = Vec::new();
        let mut done = Refs::new();
        for &cell in packed.cells.iter().filter(|cell| cell.head.is(Kind::Atom) && cell.data & WRITTEN == 0) {
            if names.iter().all(|(known, _)| (known.head, known.data) != (cell.head, cell.data)) {
                names.push((cell, machine.invent(cell.head.id())));
            }
        }
        machine.work += 2 * packed.cells.len() as u64;
        for &cell in packed.cells.iter().rev() {
            let children: Refs = (0..cell.children()).map(|_| done.pop().unwrap_or(NONE)).collect();
            let node = match cell.head.kind() {
                Kind::Unknown => {
                    done.push(machine.heap.unknown(cell.sort));
                    continue;
                }
                Kind::Atom if cell.data & WRITTEN != 0 => cell.data & !WRITTEN,
                Kind::Atom => {
                    names.iter().find(|(known, _)| (known.head, known.data) == (cell.head, cell.data))?.1
                }
                Kind::Map | Kind::Set | Kind::Bag => machine.collection(cell.head, children.to_vec()).ok()?,
                Kind::Node | Kind::Bind => {
                    let distinct =
                        machine.signature.functor(cell.head).map_or(&[][..], |functor| &functor.distinct);
                    for &(slot, place) in distinct {
                        machine.distinct(children[slot as usize], place).ok()?;
                    }
                    machine.build(cell.head, &children)
                }
                _ => machine.heap.raw(cell.head, 0, &self.literals.payloads[cell.data as usize]),
            };
            if machine.signature.fit(cell.sort, cell.head) != Fit::Yes {
                let member = machine.heap.unknown(cell.sort);
                machine.unify(member, node).ok()?;
            }
            done.push(node);
        }
        done.pop()
    }

    /// Whether the name that `other` has at `from` may stand here.
    pub fn admits(&self, packed: &Packed, at: usize, other: &Packed, from: usize) -> bool {
        self.machine.signature.fit(packed.cells[at].sort, other.cells[from].head) == Fit::Yes
    }

    /// The part under a random constructor, whose other arguments are unknowns.
    pub fn wrapped(&mut self, packed: &Packed, at: usize) -> Option<Packed> {
        let (signature, steering) = (self.machine.signature, &mut self.machine.steering);
        let sort = packed.cells[at].sort;
        let binder =
            |slot: SortId| signature.sort(slot).forms.first().filter(|form| form.head.is(Kind::Bind));
        let takes = |slot: SortId| binder(slot).map_or(slot, |form| form.slots[1]) == sort;
        let forms = signature.sort(sort).forms.iter().filter(|form| form.head.is(Kind::Node));
        let places: Vec<_> = forms
            .flat_map(|form| {
                (0..form.slots.len())
                    .filter(|&place| takes(form.slots[place]))
                    .map(move |place| (form, place))
            })
            .collect();
        let &(form, place) = steering.rng.choice(&places)?;
        let mut cells = vec![Cell { head: form.head, sort, data: form.slots.len() as u32 }];
        for (index, &slot) in form.slots.iter().enumerate() {
            if index != place {
                cells.push(Cell::hole(slot));
                continue;
            } else if let Some(bind) = binder(slot) {
                let head = Head::new(Kind::Atom, signature.as_names(bind.slots[0])?);
                let unused = packed.cells.len() as u32;
                cells.extend([
                    Cell { head: bind.head, sort: slot, data: 2 },
                    Cell { head, sort: head.id(), data: unused },
                ]);
            }
            cells.extend_from_slice(&packed.cells[packed.extent(at)]);
        }
        Some(packed.spliced(at, cells))
    }

    /// With a use of the name that is bound here, under a random constructor whose other arguments are unknowns.
    pub fn with_use(&mut self, packed: &Packed, binder: usize) -> Option<Packed> {
        let (signature, rng) = (self.machine.signature, &mut self.machine.steering.rng);
        let (name, mut places) = (packed.cells[binder], Vec::new());
        for at in packed.extent(binder + 1).filter(|&at| packed.is_member(at)) {
            for form in signature.sort(packed.cells[at].sort).forms.iter().filter(|it| it.head.is(Kind::Node))
            {
                let takes = |&place: &usize| signature.fit(form.slots[place], name.head) == Fit::Yes;
                places.extend((0..form.slots.len()).filter(takes).map(|place| (at, form, place)));
            }
        }
        let (at, form, place) = rng.choice(places)?;
        let mut cells = vec![Cell { head: form.head, sort: ANY, data: form.slots.len() as u32 }];
        cells.extend(form.slots.iter().map(|&slot| Cell::hole(slot)));
        cells[1 + place] = Cell { sort: form.slots[place], ..name };
        Some(packed.spliced(at, cells))
    }

    /// How large a part is: each of its constructors and names counts for more than any small integer.
    pub fn weight(&self, packed: &Packed, part: Range<usize>) -> u64 {
        let weigh = |cell: &Cell| match cell.head.kind() {
            Kind::Int => {
                let low = self.literals.payloads[cell.data as usize][0] as i32;
                16 + u64::from(low.unsigned_abs().min(7)) + u64::from(low < 0)
            }
            Kind::Bind => 0,
            _ => 16,
        };
        packed.cells[part].iter().map(weigh).sum()
    }
}

impl Literals {
    fn id(&mut self, payload: &[u32]) -> u32 {
        self.ids.get(payload).copied().unwrap_or_else(|| {
            self.payloads.push(payload.to_vec());
            *self.ids.entry(payload.to_vec()).or_insert(self.payloads.len() as u32 - 1)
        })
    }
}
