//! Slips: mistakes that one rule or production shows by itself, given the grammar.

mod allocation;
pub(crate) mod duplicates;
pub(crate) mod grammar;
pub(crate) mod order;
pub(crate) mod premises;
pub(crate) mod self_step;
pub(crate) mod sorts;
mod unbound;

use model::{Fault, Rule};
pub(crate) use unbound::unbound_in_target;

use crate::Signature;

pub(crate) fn check_rule(signature: &Signature, rule: &Rule) -> Vec<Fault> {
    let mut faults = sorts::of_rule(signature, rule).faults;
    faults.extend(unbound::check(signature, rule));
    faults.extend(self_step::check(signature, rule));
    faults.extend(allocation::check(signature, rule));
    faults.extend(premises::stray_subject(signature, rule));
    faults
}
