//! The layout of terms: one vector of words, in which a node is a head, a length, some flags and
//! a payload. Nodes are never changed, but for the fields of unknowns and goals.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The address of a node. Older nodes have lower addresses, also after a collection.
pub type Ref = u32;

/// No node.
pub const NONE: Ref = 0;
pub const HEADER: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A constructor and its arguments. The id is that of the functor.
    Node,
    /// A binder and a body. The id is the sort of the names that it binds.
    Bind,
    /// Pairs, sorted by their keys. The keys are ground.
    Map,
    /// Ground elements, sorted.
    Set,
    Bag,
    /// A value and a list of the goals that wait for it. The id is its sort.
    Unknown,
    /// A call that waits for an unknown. The id is that of its stub.
    Goal,
    /// A name, which equals only itself. The id is its sort. From here on payloads hold no nodes.
    Atom,
    Int,
    Big,
    Str,
}

/// A kind and an id, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Head(u32);

impl Head {
    pub const NIL: Head = Head::new(Kind::Node, 0);
    pub const LINK: Head = Head::new(Kind::Node, 1);
    pub const TUPLE: Head = Head::new(Kind::Node, 2);
    pub const HOLE: Head = Head::new(Kind::Node, 3);
    pub const FALSE: Head = Head::new(Kind::Node, 4);
    pub const TRUE: Head = Head::new(Kind::Node, 5);
    /// A function's name, and then its first arguments.
    pub const CLOSURE: Head = Head::new(Kind::Node, 6);
    /// An entry of the log that a derivation is read from.
    pub const NOTE: Head = Head::new(Kind::Node, 7);
    /// How many functor ids the heads above take.
    pub const RESERVED: u32 = 8;
    pub const MAP: Head = Head::new(Kind::Map, 0);
    pub const SET: Head = Head::new(Kind::Set, 0);
    pub const BAG: Head = Head::new(Kind::Bag, 0);
    pub const INT: Head = Head::new(Kind::Int, 0);
    pub const BIG: Head = Head::new(Kind::Big, 0);
    pub const STR: Head = Head::new(Kind::Str, 0);

    pub const fn new(kind: Kind, id: u32) -> Head {
        Head(id << 4 | kind as u32)
    }

    pub fn word(self) -> u32 {
        self.0
    }

    pub fn from_word(word: u32) -> Head {
        Head(word)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        use Kind::*;
        const KINDS: [Kind; 16] =
            [Node, Bind, Map, Set, Bag, Unknown, Goal, Atom, Int, Big, Str, Str, Str, Str, Str, Str];
        KINDS[(self.0 & 15) as usize]
    }

    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.0 & 15 == kind as u32
    }

    #[inline]
    pub fn id(self) -> u32 {
        self.0 >> 4
    }

    #[inline]
    pub fn has_children(self) -> bool {
        self.0 & 15 < Kind::Atom as u32
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Head::MAP | Head::SET | Head::BAG)
    }
}

/// What a node's flags say of all that is below it.
pub mod flag {
    /// It held an unknown when it was made.
    pub const OPEN: u32 = 1;
    pub const HOLE: u32 = 1 << 1;
    /// For each of this many subsets, one bit says "is a member" and the next "is not".
    pub const CACHED_SUBSETS: u32 = 3;
    pub const FIRST_CACHED: u32 = 1 << 2;
    const CACHE: u32 = 0b11_1111 << 2;
    /// It may have a free name of a sort that no binder binds.
    pub const PLAIN: u32 = 1 << 8;
    /// It may have a free name that has no bit of its own.
    pub const SHARED: u32 = 1 << 9;
    /// Each higher bit belongs to one name, and says exactly whether that name is free.
    pub const FIRST_OWN: u32 = 1 << 10;
    pub const NAMES: u32 = !(PLAIN - 1);
    pub const INHERITED: u32 = !CACHE;
}

pub struct Heap {
    pub words: Vec<u32>,
}

impl Heap {
    pub const NIL: Ref = HEADER;
    pub const HOLE: Ref = 2 * HEADER;
    pub const FALSE: Ref = 3 * HEADER;
    pub const TRUE: Ref = 4 * HEADER;
    /// The nodes below this never move.
    pub const FIXED: Ref = 5 * HEADER;

    pub fn new() -> Heap {
        let mut heap = Heap { words: Vec::with_capacity(1 << 12) };
        for head in [Head::NIL, Head::NIL, Head::HOLE, Head::FALSE, Head::TRUE] {
            heap.raw(head, if head == Head::HOLE { flag::HOLE } else { 0 }, &[]);
        }
        heap
    }

    #[inline]
    pub fn top(&self) -> Ref {
        self.words.len() as Ref
    }

    #[inline]
    pub fn head(&self, node: Ref) -> Head {
        Head(self.words[node as usize])
    }

    #[inline]
    pub fn len(&self, node: Ref) -> u32 {
        self.words[node as usize + 1]
    }

    #[inline]
    pub fn flags(&self, node: Ref) -> u32 {
        self.words[node as usize + 2]
    }

    #[inline]
    pub fn flags_mut(&mut self, node: Ref) -> &mut u32 {
        &mut self.words[node as usize + 2]
    }

    #[inline]
    pub fn is_open(&self, node: Ref) -> bool {
        self.flags(node) & flag::OPEN != 0
    }

    #[inline]
    pub fn is_unknown(&self, node: Ref) -> bool {
        self.head(node).is(Kind::Unknown)
    }

    #[inline]
    pub fn field(&self, node: Ref, index: u32) -> u32 {
        self.words[(node + HEADER + index) as usize]
    }

    #[inline]
    pub fn field_mut(&mut self, node: Ref, index: u32) -> &mut u32 {
        &mut self.words[(node + HEADER + index) as usize]
    }

    #[inline]
    pub fn payload(&self, node: Ref) -> &[u32] {
        let start = (node + HEADER) as usize;
        &self.words[start..start + self.len(node) as usize]
    }

    /// The subterms of a node that is no unknown.
    #[inline]
    pub fn children(&self, node: Ref) -> &[Ref] {
        if self.head(node).has_children() { self.payload(node) } else { &[] }
    }

    /// Follows the values of unknowns.
    #[inline]
    pub fn follow(&self, mut node: Ref) -> Ref {
        while self.is_unknown(node) && self.field(node, 0) != NONE {
            node = self.field(node, 0);
        }
        node
    }

    #[inline]
    pub fn child(&self, node: Ref, index: u32) -> Ref {
        self.follow(self.field(node, index))
    }

    #[inline(always)]
    pub fn raw(&mut self, head: Head, flags: u32, payload: &[u32]) -> Ref {
        let node = self.top();
        match *payload {
            [a] => self.words.extend_from_slice(&[head.0, 1, flags, a]),
            [a, b] => self.words.extend_from_slice(&[head.0, 2, flags, a, b]),
            _ => {
                self.words.extend_from_slice(&[head.0, payload.len() as u32, flags]);
                self.words.extend_from_slice(payload);
            }
        }
        node
    }

    /// Makes a node that takes its flags from its children. A collection's must be sorted.
    #[inline]
    pub fn node(&mut self, head: Head, children: &[Ref]) -> Ref {
        if !children.iter().any(|&child| self.is_unknown(child)) {
            return self.node_of_followed(head, children);
        }
        let followed: smallvec::SmallVec<[Ref; 8]> = children.iter().map(|&it| self.follow(it)).collect();
        self.node_of_followed(head, &followed)
    }

    /// As `node`, where no child is an unknown with a value.
    #[inline(always)]
    pub fn node_of_followed(&mut self, head: Head, children: &[Ref]) -> Ref {
        let mut flags = self.flags_of(children);
        if head.is(Kind::Bind) && flags & flag::OPEN == 0 {
            flags &= !self.own_bits(children[0], head.id());
        }
        self.raw(head, flags & flag::INHERITED, children)
    }

    /// A copy of the collection, with the element in place of the one at `Ok`, or before the one at `Err`.
    pub fn with_element(&mut self, collection: Ref, place: Result<usize, usize>, element: Ref) -> Ref {
        let (node, first, len) = (self.top(), (collection + HEADER) as usize, self.len(collection) as usize);
        let (at, after) = match place {
            Ok(at) => (at, at + 1),
            Err(at) => (at, at),
        };
        self.words.extend_from_within(collection as usize..first + at);
        self.words.push(element);
        self.words.extend_from_within(first + after..first + len);
        self.words[node as usize + 1] += u32::from(place.is_err());
        // The other elements are read only if a flag may have gone with the one that is replaced.
        let lost = place.map_or(0, |at| self.flags(self.words[first + at]) & !self.flags(element));
        let flags = match lost & flag::INHERITED {
            0 => self.flags(collection) | self.flags(element),
            _ => self.flags_of(self.payload(node)),
        };
        *self.flags_mut(node) = flags & flag::INHERITED;
        node
    }

    #[inline(always)]
    fn flags_of(&self, nodes: &[Ref]) -> u32 {
        nodes.iter().fold(0, |flags, &node| flags | self.flags(node))
    }

    fn own_bits(&self, binder: Ref, sort: u32) -> u32 {
        let own = |atom: Ref| self.flags(atom) & !(flag::FIRST_OWN - 1);
        if self.head(binder) == Head::new(Kind::Atom, sort) {
            return own(binder);
        }
        self.bound_by(binder, sort).into_iter().flatten().map(own).fold(0, |all, bit| all | bit)
    }

    /// The names of the sort that a binder holds, in order, or an unknown that hides some.
    pub fn bound_by(&self, binder: Ref, sort: u32) -> Result<smallvec::SmallVec<[Ref; 4]>, Ref> {
        let mut atoms = smallvec::SmallVec::new();
        let mut todo: smallvec::SmallVec<[Ref; 8]> = smallvec::smallvec![binder];
        while let Some(node) = todo.pop() {
            let node = self.follow(node);
            if self.is_unknown(node) {
                return Err(node);
            } else if self.head(node) == Head::new(Kind::Atom, sort) {
                if !atoms.contains(&node) {
                    atoms.push(node);
                }
            } else {
                todo.extend(self.children(node).iter().rev().copied());
            }
        }
        Ok(atoms)
    }

    pub fn unknown(&mut self, sort: u32) -> Ref {
        self.raw(Head::new(Kind::Unknown, sort), flag::OPEN, &[NONE, NONE])
    }

    pub fn bool(value: bool) -> Ref {
        if value { Heap::TRUE } else { Heap::FALSE }
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> Ref {
        self.raw(Head::INT, 0, &[value as u32, (value >> 32) as u32])
    }

    #[inline]
    pub fn as_int(&self, node: Ref) -> Option<i64> {
        (self.head(node) == Head::INT)
            .then(|| i64::from(self.field(node, 0)) | i64::from(self.field(node, 1)) << 32)
    }

    pub fn big(&mut self, value: &BigInt) -> Ref {
        match value.to_i64() {
            Some(small) => self.int(small),
            None => self.bytes(Head::BIG, &value.to_signed_bytes_le()),
        }
    }

    pub fn as_big(&self, node: Ref) -> Option<BigInt> {
        match self.head(node) {
            Head::BIG => Some(BigInt::from_signed_bytes_le(&self.bytes_of(node))),
            _ => self.as_int(node).map(BigInt::from),
        }
    }

    pub fn string(&mut self, text: &str) -> Ref {
        self.bytes(Head::STR, text.as_bytes())
    }

    pub fn as_string(&self, node: Ref) -> Option<String> {
        (self.head(node) == Head::STR).then(|| String::from_utf8_lossy(&self.bytes_of(node)).into_owned())
    }

    fn bytes(&mut self, head: Head, bytes: &[u8]) -> Ref {
        let pack = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let payload: Vec<u32> = [bytes.len() as u32].into_iter().chain(bytes.chunks(4).map(pack)).collect();
        self.raw(head, 0, &payload)
    }

    fn bytes_of(&self, node: Ref) -> Vec<u8> {
        let payload = self.payload(node);
        payload[1..].iter().flat_map(|word| word.to_le_bytes()).take(payload[0] as usize).collect()
    }

    pub fn list(&mut self, elements: &[Ref], tail: Ref) -> Ref {
        elements.iter().rev().fold(tail, |rest, &element| self.node(Head::LINK, &[element, rest]))
    }

    /// The elements of a list, and what ends it: nil, an unknown, or a term that is no list.
    pub fn elements(&self, list: Ref) -> (Vec<Ref>, Ref) {
        let mut elements = Vec::new();
        let mut rest = self.follow(list);
        while self.head(rest) == Head::LINK {
            elements.push(self.child(rest, 0));
            rest = self.child(rest, 1);
        }
        (elements, rest)
    }

    /// Adds to a list of the machine's own, whose flags say nothing of its elements.
    pub fn push_front(&mut self, element: Ref, list: Ref) -> Ref {
        self.raw(Head::LINK, 0, &[element, list])
    }

    /// The elements of such a list, as far as the first link that is older than `since`.
    pub fn links(&self, list: Ref, since: Ref) -> impl Iterator<Item = Ref> + '_ {
        let live = move |link: Ref| (link >= since && self.head(link) == Head::LINK).then_some(link);
        std::iter::successors(live(list), move |&link| live(self.field(link, 1)))
            .map(|link| self.field(link, 0))
    }
}

/// A walk to the free names of some terms, one node at a time, so that the caller can bound it.
pub struct FreeNames {
    /// Each node, with how many of `bound` are in scope there.
    todo: Vec<(Ref, usize)>,
    bound: Vec<Ref>,
    wanted: u32,
}

impl FreeNames {
    /// It passes over the parts whose flags do not meet `wanted`.
    pub fn new(terms: &[Ref], wanted: u32) -> FreeNames {
        let todo = terms.iter().rev().map(|&term| (term, 0)).collect();
        FreeNames { todo, bound: Vec::new(), wanted: wanted | flag::OPEN }
    }

    /// Visits the next node, if any is left, and gives it if it is a free name.
    #[inline]
    pub fn step(&mut self, heap: &Heap) -> Option<Option<Ref>> {
        let (node, scope) = self.todo.pop()?;
        let (node, matters) = (heap.follow(node), |node: Ref| heap.flags(node) & self.wanted != 0);
        self.bound.truncate(scope);
        match heap.head(node).kind() {
            Kind::Atom if matters(node) && !self.bound.iter().rev().any(|&name| name == node) => {
                return Some(Some(node));
            }
            Kind::Unknown => return Some(None),
            Kind::Bind => self
                .bound
                .extend(heap.bound_by(heap.field(node, 0), heap.head(node).id()).into_iter().flatten()),
            _ => {}
        }
        let children = heap.children(node).iter().rev().filter(|&&child| matters(child));
        self.todo.extend(children.map(|&child| (child, self.bound.len())));
        Some(None)
    }
}
