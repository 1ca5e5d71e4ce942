//! Several properties searched in turn, so that one that holds does not hold up one that fails.

use model::{Budget, Stop};

use crate::{
    Options, Property, QUICK_WORK, Search, Subject,
    cascade::{Cascade, End},
};

const TURN: u64 = 1 << 10;
const FIRST_ROUND: u64 = QUICK_WORK / 64;
const GROWTH: u64 = 4;

/// Gives the properties equal turns, until each has had `work`. Once one has failed it ends: at once if
/// `first_only`, and otherwise with a round in which the others get up to four times as much.
pub fn search_in_turn<'s>(
    subject: &'s Subject,
    properties: &[(&'s Property, Options)],
    work: u64,
    first_only: bool,
    cancelled: &dyn Fn() -> bool,
) -> Vec<Search> {
    let start = |(property, options): &(&'s Property, Options)| {
        Cascade::new(subject, property, options, &|_| {})
            .map(|cascade| (cascade, Budget::new(work, cancelled), None))
    };
    let mut searches: Vec<Result<(Cascade, Budget, Option<End>), _>> = properties.iter().map(start).collect();
    let (mut due, mut round, mut failed) = (0, FIRST_ROUND, false);
    while searches.iter().flatten().any(|(.., end)| end.is_none())
        && !(failed && (first_only || due >= round))
    {
        round *= if due >= round { GROWTH } else { 1 };
        due += TURN;
        for (cascade, budget, end) in searches.iter_mut().flatten() {
            while end.is_none() && work - budget.left() < due && !(failed && first_only) {
                *end = cascade.advance(budget).err();
                failed |= matches!(end, Some(End::Found(_)));
            }
        }
    }
    let finish = |(cascade, _, end): (Cascade, _, Option<End>)| {
        cascade.finish(end.unwrap_or(End::Stopped(Stop::Spent)))
    };
    searches.into_iter().map(|search| search.map_or_else(Search::undecided, finish)).collect()
}
