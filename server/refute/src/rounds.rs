//! Several properties searched in turn, so that one that holds does not hold up one that fails.

use model::Budget;

use crate::{Options, Property, QUICK_WORK, Search, Subject, Verdict, search};

const FIRST_ROUND: u64 = QUICK_WORK / 64;
const GROWTH: u64 = 4;

/// Gives each property a growing amount of work, up to `work`. It ends with the round in which one
/// fails, or at once if `first_only`. A property that was not reached has no result.
pub fn search_in_turn(
    subject: &Subject,
    properties: &[(&Property, Options)],
    work: u64,
    first_only: bool,
    cancelled: &dyn Fn() -> bool,
) -> Vec<Search> {
    let mut results: Vec<Search> = Vec::new();
    let mut round = FIRST_ROUND.min(work);
    let has_failed = |it: &Search| matches!(it.verdict, Verdict::Failed(_));
    loop {
        for (index, (property, options)) in properties.iter().enumerate() {
            if results.get(index).is_some_and(|it| it.effort.complete) {
                continue;
            }
            let result = search(subject, property, options, &mut Budget::new(round, cancelled));
            let ends = first_only && has_failed(&result);
            match results.get_mut(index) {
                Some(earlier) => *earlier = result,
                None => results.push(result),
            }
            if ends {
                return results;
            }
        }
        let is_settled = results.iter().any(has_failed) || results.iter().all(|it| it.effort.complete);
        if is_settled || round == work || cancelled() {
            return results;
        }
        round = round.saturating_mul(GROWTH).min(work);
    }
}
