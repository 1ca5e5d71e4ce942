//! Gaps that Lang-SQL cannot state: they take recursion over patterns, or parts that no table shows.

mod matrix;
pub(crate) mod patterns;
mod progress;
mod unused;

use model::{Budget, Fault};

use crate::survey::Survey;

pub(crate) fn check(survey: &Survey, budget: &mut Budget) -> Vec<Fault> {
    let mut faults = unused::check(survey);
    faults.extend(progress::check(survey, budget));
    faults
}
