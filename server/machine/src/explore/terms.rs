//! The terms of all the states, each kept once, in a form that belongs to no machine.
//!
//! Collections are sorted by number and bound names are counted from their binder, so two terms are
//! equal just if their numbers are.

use model::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{Rows, hash};
use crate::{
    heap::{Head, Kind},
    signature::SortId,
};

pub type TermId = u32;

/// What each machine numbers in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    Written(SortId, Symbol),
    /// A free name that a rule picked. It has the least number that its state had left.
    Fresh(SortId, Symbol, u32),
    /// How many names were bound since.
    Bound(u32),
    /// The first child of a closure.
    Function(Symbol),
    /// The first child of a node with the head [`UNDECLARED`].
    Constructor(Symbol),
}

pub const LEAF: Head = Head::new(Kind::Atom, 0);
pub const UNDECLARED: Head = Head::NOTE;

/// Terms that a machine has made, and that have no numbers yet. They are numbered in the order of the
/// questions that made them, and so alike on any number of threads.
#[derive(Default)]
pub struct Draft {
    /// The head, the length and the payload of each node, children first.
    words: Vec<u32>,
    nodes: u32,
    leaves: Vec<Leaf>,
    /// For each binder in turn, how its names were spelt.
    spellings: Vec<Vec<Symbol>>,
}

impl Draft {
    /// Marks a node of the draft, as against a term that has its number.
    const OWN: u32 = 1 << 31;

    pub fn node(&mut self, head: Head, payload: &[u32]) -> u32 {
        self.words.extend([head.word(), payload.len() as u32]);
        self.words.extend_from_slice(payload);
        self.nodes += 1;
        (self.nodes - 1) | Draft::OWN
    }

    pub fn leaf(&mut self, leaf: Leaf) -> u32 {
        self.leaves.push(leaf);
        self.node(LEAF, &[self.leaves.len() as u32 - 1])
    }

    pub fn spell_binder(&mut self, names: Vec<Symbol>) {
        self.spellings.push(names);
    }

    pub fn size(&self) -> usize {
        self.words.len()
    }
}

/// The numbers that the nodes of a draft were given.
pub struct Numbering(Vec<TermId>);

impl Numbering {
    pub fn of(&self, node: u32) -> TermId {
        if node & Draft::OWN == 0 { node } else { self.0[(node & !Draft::OWN) as usize] }
    }
}

#[derive(Default)]
pub struct Terms {
    /// A head, and a payload.
    rows: Rows,
    /// For each term, how many enclosing bound names it reaches.
    reach: Vec<u32>,
    leaves: Vec<Leaf>,
    leaf_numbers: FxHashMap<Leaf, u32>,
    /// A binder is shown with the names that it first came with.
    spellings: FxHashMap<TermId, Vec<Symbol>>,
    /// The free names, oldest first.
    pub names: Vec<TermId>,
}

impl Terms {
    pub fn len(&self) -> usize {
        self.reach.len()
    }

    pub fn bytes(&self) -> usize {
        const SPELLING: usize = 64;
        self.rows.bytes() + size_of_val(&*self.reach) + SPELLING * (self.spellings.len() + self.leaves.len())
    }

    pub fn is_full(&self) -> bool {
        self.rows.is_full()
    }

    pub fn node(&self, term: TermId) -> (Head, &[u32]) {
        let row = self.rows.get(term);
        (Head::from_word(row[0]), &row[1..])
    }

    pub fn leaf(&self, term: TermId) -> Option<Leaf> {
        let (head, payload) = self.node(term);
        (head == LEAF).then(|| self.leaves[payload[0] as usize])
    }

    pub fn is_closed(&self, term: TermId) -> bool {
        self.reach[term as usize] == 0
    }

    pub fn spellings(&self, binder: TermId) -> &[Symbol] {
        self.spellings.get(&binder).map_or(&[], Vec::as_slice)
    }

    /// The numbers of the fresh names in the terms.
    pub fn fresh_names(&self, terms: &[TermId]) -> FxHashSet<u32> {
        let (mut numbers, mut seen, mut todo) = (FxHashSet::default(), FxHashSet::default(), terms.to_vec());
        while let Some(term) = todo.pop() {
            let (head, payload) = self.node(term);
            if let Some(Leaf::Fresh(_, _, number)) = self.leaf(term) {
                numbers.insert(number);
            } else if head.has_children() && seen.insert(term) {
                todo.extend_from_slice(payload);
            }
        }
        numbers
    }

    pub fn add(&mut self, draft: Draft) -> Numbering {
        let mut numbering = Numbering(Vec::with_capacity(draft.nodes as usize));
        let (mut words, mut spellings, mut row) = (&draft.words[..], draft.spellings.into_iter(), Vec::new());
        while let [word, length, rest @ ..] = words {
            let (head, (payload, rest)) = (Head::from_word(*word), rest.split_at(*length as usize));
            words = rest;
            row.clear();
            row.push(*word);
            let leaf = (head == LEAF).then(|| draft.leaves[payload[0] as usize]);
            let mut reach = 0;
            if let Some(leaf) = leaf {
                row.push(self.leaf_number(leaf));
                reach = if let Leaf::Bound(since) = leaf { since + 1 } else { 0 };
            } else if head.has_children() {
                row.extend(payload.iter().map(|&child| numbering.of(child)));
                reach = row[1..].iter().map(|&child| self.reach[child as usize]).max().unwrap_or(0);
            } else {
                row.extend_from_slice(payload);
            }
            if head.is_collection() {
                row[1..].sort_unstable();
            }
            let bound = head.is(Kind::Bind).then(|| spellings.next()).flatten();
            let (term, is_new) = self.rows.insert(&row, hash(&row));
            if is_new {
                self.reach.push(reach.saturating_sub(bound.as_ref().map_or(0, Vec::len) as u32));
                self.spellings.extend(bound.map(|names| (term, names)));
                self.names.extend(matches!(leaf, Some(Leaf::Written(..) | Leaf::Fresh(..))).then_some(term));
            }
            numbering.0.push(term);
        }
        numbering
    }

    fn leaf_number(&mut self, leaf: Leaf) -> u32 {
        *self.leaf_numbers.entry(leaf).or_insert_with(|| {
            self.leaves.push(leaf);
            self.leaves.len() as u32 - 1
        })
    }
}
