//! `FROM` and `WHERE`: the rows of a product that pass its filters, found without forming it.
//!
//! Each table is first cut down by the filters that read it alone. The tables are then joined one
//! at a time, by hashing the equalities that tie the next one to those before it.

use std::rc::Rc;

use model::Budget;

use super::{Halt, Run, evaluate::Row, fits};
use crate::script::{Atom, Expr, Filter, Logic, Sources};
use crate::tables::{Cell, Groups, Lineage, PlaceId, Relation};

/// The tables of a `FROM`. A *tuple* is a row of their product: an index into each.
pub(super) struct Product {
    pub sources: Vec<Rc<Relation>>,
    size: u64,
    /// The tuple last loaded, and its cells.
    loaded: Vec<Option<u32>>,
    cells: Vec<Cell>,
}

impl Product {
    pub fn new(sources: Vec<Rc<Relation>>) -> Product {
        let size = sources.iter().fold(1, |size: u64, source| size.saturating_mul(source.len() as u64));
        let cells = vec![Cell::NULL; sources.iter().map(|source| source.width()).sum()];
        Product { loaded: vec![None; sources.len()], sources, size, cells }
    }

    /// The tuple as `WHERE` sees it: its group is the whole product.
    #[inline]
    pub fn row(&mut self, tuple: &[u32]) -> Row<'_> {
        if let [index] = *tuple {
            return Row {
                cells: self.sources[0].row(index as usize),
                count: self.size,
                position: index.into(),
            };
        }
        let (mut position, mut start): (u64, usize) = (0, 0);
        for ((source, loaded), &index) in self.sources.iter().zip(&mut self.loaded).zip(tuple) {
            if loaded.replace(index) != Some(index) {
                self.cells[start..][..source.width()].copy_from_slice(source.row(index as usize));
            }
            start += source.width();
            position = position.saturating_mul(source.len() as u64).saturating_add(index.into());
        }
        Row { cells: &self.cells, count: self.size, position }
    }
}

/// An equality: its side over the tables joined so far, and its side over the next.
type Key<'f> = [&'f Expr; 2];

impl Run<'_, '_> {
    /// The tuples that pass, end to end, in the order of the product.
    pub(super) fn join(
        &mut self,
        product: &mut Product,
        filters: &[&Filter],
        budget: &mut Budget,
    ) -> Result<Vec<u32>, Halt> {
        let width = product.sources.len();
        let mut candidates = Vec::with_capacity(width);
        for source in 0..width {
            candidates.push(if product.size == 0 {
                Vec::new()
            } else {
                self.scan(product, source, filters, budget)?
            });
            if candidates[source].is_empty() {
                return Ok(Vec::new());
            }
        }
        if width > 1 && filters.iter().all(|filter| filter.reads.count_ones() < 2) {
            fits(
                candidates.iter().fold(1, |rows: u64, each| rows.saturating_mul((each.len() / width) as u64)),
                width,
            )?;
        }
        let (mut tuples, mut joined, mut reordered) = (std::mem::take(&mut candidates[0]), 1, false);
        while let Some(first) = (0..width).find(|source| joined & (1 << source) == 0) {
            let tied = |&source: &usize| {
                joined & (1 << source) == 0
                    && filters.iter().any(|filter| key(filter, joined, source).is_some())
            };
            let next = (first..width).find(tied).unwrap_or(first);
            tuples =
                self.join_next(product, (&tuples, joined), (&candidates[next], next), filters, budget)?;
            (joined, reordered) = (joined | (1 << next), reordered || next != first);
        }
        if reordered {
            let mut sorted: Vec<&[u32]> = tuples.chunks_exact(width).collect();
            sorted.sort();
            return Ok(sorted.concat());
        }
        Ok(tuples)
    }

    /// A tuple for each row of one table that passes the filters which read no other.
    fn scan(
        &mut self,
        product: &mut Product,
        source: usize,
        filters: &[&Filter],
        budget: &mut Budget,
    ) -> Result<Vec<u32>, Halt> {
        let own: Vec<&Filter> =
            filters.iter().copied().filter(|filter| filter.reads & !(1 << source) == 0).collect();
        let (mut tuple, mut tuples) = (vec![0; product.sources.len()], Vec::new());
        for index in 0..product.sources[source].len() {
            tuple[source] = index as u32;
            if self.passes(product, &tuple, &own, budget)? {
                tuples.extend(tuple.iter().copied());
            }
        }
        Ok(tuples)
    }

    fn join_next(
        &mut self,
        product: &mut Product,
        (left, joined): (&[u32], Sources),
        (right, next): (&[u32], usize),
        filters: &[&Filter],
        budget: &mut Budget,
    ) -> Result<Vec<u32>, Halt> {
        let width = product.sources.len();
        let keys: Vec<Key> = filters.iter().filter_map(|filter| key(filter, joined, next)).collect();
        let due = |filter: &&Filter| {
            filter.reads & !joined == 1 << next
                && filter.reads & joined != 0
                && key(filter, joined, next).is_none()
        };
        let rest: Vec<&Filter> = filters.iter().copied().filter(due).collect();

        let right_keys = self.keys(product, right, keys.iter().map(|key| key[1]), budget)?;
        let left_keys = self.keys(product, left, keys.iter().map(|key| key[0]), budget)?;
        let groups = Groups::of(&right_keys);
        let partners =
            |key: &[Cell]| if key.iter().any(|cell| cell.is_null()) { &[] } else { groups.find(key) };
        let partners: Vec<&[u32]> =
            (0..left_keys.len()).map(|index| partners(left_keys.row(index))).collect();

        let pairs: u64 = partners.iter().map(|partners| partners.len() as u64).sum();
        let cost = product.sources.iter().map(|source| source.width() as u64).sum::<u64>();
        if rest.is_empty() {
            fits(pairs, width)?;
        } else if pairs.saturating_mul(cost) > budget.left() {
            return Err(Halt::TooLarge(format!("it would have to try {pairs} combinations of rows")));
        }
        let (mut tuple, mut tuples) = (vec![0; width], Vec::new());
        for (start, partners) in left.chunks_exact(width).zip(partners) {
            tuple.copy_from_slice(start);
            for &partner in partners {
                tuple[next] = right[partner as usize * width + next];
                self.work += cost;
                if self.passes(product, &tuple, &rest, budget)? {
                    tuples.extend(tuple.iter().copied());
                }
            }
            fits((tuples.len() / width) as u64, width)?;
        }
        Ok(tuples)
    }

    /// A row of these expressions' values for each tuple.
    pub(super) fn keys<'e>(
        &mut self,
        product: &mut Product,
        tuples: &[u32],
        values: impl ExactSizeIterator<Item = &'e Expr> + Clone,
        budget: &mut Budget,
    ) -> Result<Relation, Halt> {
        let (mut keys, mut key) = (Relation::new(values.len()), Vec::new());
        let tuples = tuples.chunks_exact(product.sources.len());
        fits(tuples.len() as u64, values.len().max(1))?;
        for tuple in tuples {
            let row = product.row(tuple);
            key.clear();
            key.extend(values.clone().map(|value| self.evaluate(value, &row)));
            keys.push(&key, Lineage::Base(PlaceId::NOWHERE));
            self.pay(budget)?;
        }
        Ok(keys)
    }

    #[inline]
    fn passes(
        &mut self,
        product: &mut Product,
        tuple: &[u32],
        filters: &[&Filter],
        budget: &mut Budget,
    ) -> Result<bool, Halt> {
        if filters.is_empty() {
            budget.spend(1)?;
            return Ok(true);
        }
        let row = product.row(tuple);
        let passes = filters.iter().all(|filter| self.satisfies(&filter.formula, &row));
        self.pay(budget).map(|()| passes)
    }
}

fn key(filter: &Filter, joined: Sources, next: usize) -> Option<Key<'_>> {
    let (Logic::Atom(Atom::Equal(left, right)), Some((left_reads, right_reads))) =
        (&filter.formula, filter.joins)
    else {
        return None;
    };
    let ties = |old: Sources, new: Sources| old & !joined == 0 && new == 1 << next;
    match (ties(left_reads, right_reads), ties(right_reads, left_reads)) {
        (true, _) => Some([left, right]),
        (_, true) => Some([right, left]),
        _ => None,
    }
}
