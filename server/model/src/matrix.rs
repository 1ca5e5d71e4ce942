//! What no row of a matrix of patterns matches, by Maranget's algorithm.
//!
//! The values of the first column are split into cases. Each case keeps the rows that it fits, with the
//! patterns for its parts in the place of their first. A case that no row is left for is an example.

use smallvec::SmallVec;

use crate::{Budget, Stop};

pub type Row<T> = SmallVec<[T; 6]>;

/// A kind of pattern, and what is known of the values that it is matched with.
pub trait Patterns<'p> {
    type Pattern: Clone + 'p;
    /// What may stand at one position.
    type Column: Copy;

    const ANY: Self::Pattern;
    /// No further case is tried once there are so many examples.
    const ENOUGH: usize;

    fn covers(pattern: &Self::Pattern, column: &Self::Column) -> bool;

    /// Visits each case of the column. `patterns` has each row's pattern for it.
    fn split(
        &self,
        column: &Self::Column,
        patterns: &[&'p Self::Pattern],
        visit: &mut Visit<'_, 'p, Self::Pattern, Self::Column>,
    ) -> Result<(), Stop>;
}

pub type Visit<'v, 'p, P, C> = dyn FnMut(Case<'_, 'p, P, C>) -> Result<(), Stop> + 'v;

pub struct Case<'c, 'p, P, C> {
    pub parts: &'c [C],
    /// The number of each row that the case fits, with its patterns for the parts.
    pub rows: &'c mut dyn Iterator<Item = (usize, Row<&'p P>)>,
    /// Puts examples of the parts together.
    pub example: &'c dyn Fn(Vec<P>) -> P,
}

/// Examples of what no row matches. Some matrices need exponentially much work.
pub fn uncovered<'p, K: Patterns<'p>>(
    kind: &K,
    rows: impl IntoIterator<Item = &'p [K::Pattern]>,
    columns: &[K::Column],
    budget: &mut Budget,
) -> Result<Vec<Vec<K::Pattern>>, Stop> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.iter().rev().collect()).collect();
    let mut examples = search(kind, &rows, &columns.iter().rev().copied().collect::<Row<_>>(), budget)?;
    examples.iter_mut().for_each(|example| example.reverse());
    Ok(examples)
}

/// Rows, columns and examples are in reverse here, so that the next is the cheapest to take off.
fn search<'p, K: Patterns<'p>>(
    kind: &K,
    rows: &[Row<&'p K::Pattern>],
    columns: &[K::Column],
    budget: &mut Budget,
) -> Result<Vec<Vec<K::Pattern>>, Stop> {
    budget.spend(1 + (rows.len() * columns.len()) as u64)?;
    if rows.is_empty() {
        return Ok(vec![vec![K::ANY; columns.len()]]);
    }
    if rows.iter().any(|row| row.iter().zip(columns).all(|(pattern, column)| K::covers(pattern, column))) {
        return Ok(Vec::new());
    }
    let (column, rest) = columns.split_last().expect("a row with no columns covers everything");
    let next = rest.len();
    let patterns: Row<_> = rows.iter().map(|row| row[next]).collect();
    let mut examples = Vec::new();
    kind.split(column, &patterns, &mut |case| {
        if examples.len() >= K::ENOUGH {
            return Ok(());
        }
        let narrow = |(row, parts): (usize, Row<_>)| {
            rows[row][..next].iter().copied().chain(parts.into_iter().rev()).collect()
        };
        let narrowed: Vec<Row<_>> = case.rows.map(narrow).collect();
        let columns: Row<_> = rest.iter().chain(case.parts.iter().rev()).copied().collect();
        for mut example in search(kind, &narrowed, &columns, budget)? {
            let parts = example.drain(next..).rev().collect();
            example.push((case.example)(parts));
            examples.push(example);
        }
        Ok(())
    })?;
    Ok(examples)
}
