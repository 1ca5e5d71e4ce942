//! Tables as the engine holds them.

use hashbrown::{HashTable, hash_table::Entry};

use super::store::{Cell, PlaceId, hash_all, same_values};

/// The rows of base tables that a row was made from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lineage {
    Base(PlaceId),
    /// An index into the run's list of joined pairs.
    Joined(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    width: usize,
    cells: Vec<Cell>,
    lineages: Vec<Lineage>,
}

impl Relation {
    pub fn new(width: usize) -> Relation {
        Relation { width, cells: Vec::new(), lineages: Vec::new() }
    }

    pub fn reserve(&mut self, rows: usize) {
        self.cells.reserve(rows * self.width);
        self.lineages.reserve(rows);
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.lineages.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lineages.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.lineages[..])
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[Cell] {
        &self.cells[index * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks_exact(self.width)
    }

    pub fn lineage(&self, index: usize) -> Lineage {
        self.lineages[index]
    }

    #[inline]
    pub fn push(&mut self, row: &[Cell], lineage: Lineage) {
        debug_assert_eq!(row.len(), self.width);
        self.cells.extend(row.iter().copied());
        self.lineages.push(lineage);
    }

    /// Adds a row of a base table. It comes from where its first cell does.
    pub fn push_base(&mut self, row: &[Cell]) {
        self.push(row, Lineage::Base(row[0].place));
    }

    pub fn append(&mut self, other: &Relation) {
        self.cells.extend(&other.cells);
        self.lineages.extend(&other.lineages);
    }

    pub fn filtered(&self, mut keep: impl FnMut(usize, &[Cell]) -> bool) -> Relation {
        let mut kept = Relation::new(self.width);
        for (index, row) in self.rows().enumerate() {
            if keep(index, row) {
                kept.push(row, self.lineages[index]);
            }
        }
        kept
    }

    /// The rows that are in `other`, or those that are not.
    pub fn sifted(&self, other: &Relation, present: bool) -> Relation {
        if self.is_empty() {
            return self.clone();
        }
        let index = Index::of(other);
        self.filtered(|_, row| index.find(row).is_some() == present)
    }

    /// The first of each set of equal rows, or all the others.
    pub fn firsts(&self, first: bool) -> Relation {
        let mut index = Index::new(self);
        self.filtered(|row, _| (index.insert(row) == row) == first)
    }
}

/// Finds the first row of a relation that has given values.
pub(crate) struct Index<'r> {
    relation: &'r Relation,
    rows: HashTable<u32>,
}

impl<'r> Index<'r> {
    pub fn new(relation: &'r Relation) -> Index<'r> {
        Index { relation, rows: HashTable::with_capacity(relation.len()) }
    }

    pub fn of(relation: &'r Relation) -> Index<'r> {
        let mut index = Index::new(relation);
        for row in 0..relation.len() {
            index.insert(row);
        }
        index
    }

    /// Gives the first row inserted that equals this one, which may be itself.
    #[inline]
    pub fn insert(&mut self, index: usize) -> usize {
        let (relation, row) = (self.relation, self.relation.row(index));
        let stored = |&index: &u32| relation.row(index as usize);
        match self.rows.entry(hash(row), |other| same_values(stored(other), row), |other| hash(stored(other)))
        {
            Entry::Occupied(entry) => *entry.get() as usize,
            Entry::Vacant(entry) => *entry.insert(index as u32).get() as usize,
        }
    }

    #[inline]
    pub fn find(&self, row: &[Cell]) -> Option<usize> {
        let found = self.rows.find(hash(row), |&other| same_values(self.relation.row(other as usize), row));
        found.map(|&index| index as usize)
    }
}

/// The indices of a relation's rows, with those of equal rows together.
pub(crate) struct Groups<'r> {
    index: Index<'r>,
    /// Group by group, in order of first appearance.
    members: Vec<u32>,
    /// Where the group that each row is the first of starts in `members`, and then their number.
    starts: Vec<u32>,
}

impl<'r> Groups<'r> {
    pub fn of(relation: &'r Relation) -> Groups<'r> {
        let mut index = Index::new(relation);
        let firsts: Vec<usize> = (0..relation.len()).map(|row| index.insert(row)).collect();
        let mut starts = vec![0; firsts.len() + 1];
        firsts.iter().for_each(|&first| starts[first] += 1);
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut members = vec![0; firsts.len()];
        for (row, &first) in firsts.iter().enumerate().rev() {
            starts[first] -= 1;
            members[starts[first] as usize] = row as u32;
        }
        Groups { index, members, starts }
    }

    pub fn find(&self, row: &[Cell]) -> &[u32] {
        self.index.find(row).map_or(&[], |first| self.led_by(first))
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.members.len()).map(|row| self.led_by(row)).filter(|group| !group.is_empty())
    }

    fn led_by(&self, first: usize) -> &[u32] {
        &self.members[self.starts[first] as usize..self.starts[first + 1] as usize]
    }
}

fn hash(row: &[Cell]) -> u64 {
    hash_all(row.iter().map(|cell| cell.value))
}
