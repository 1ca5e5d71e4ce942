//! The limits of successive passes of a search.

use model::Budget;

use crate::engine::Machine;

/// After this much work, a search that only counts stops being fair, to spare itself more passes.
const FAIR_WORK: u64 = 50_000;

/// Each pass does a few times the work of the last, so that all the earlier ones cost little beside it.
pub struct Deepening {
    /// The limit of the last pass. `None` in the first.
    last: Option<u32>,
    limit: u32,
    step: u32,
    last_work: u64,
    left_at_start: u64,
}

impl Deepening {
    pub fn new(limit: u32) -> Deepening {
        Deepening { last: None, limit, step: 1, last_work: 0, left_at_start: 0 }
    }

    pub fn start(&mut self, machine: &mut Machine, budget: &Budget) {
        machine.cost_limit = self.limit;
        self.left_at_start = budget.left();
    }

    /// Whether no earlier pass reached the branch that the machine is on.
    pub fn is_new(&self, machine: &Machine) -> bool {
        self.last.is_none_or(|last| machine.depth() > last)
    }

    pub fn deepen(&mut self, budget: &Budget, only_counts: bool) {
        let work = self.left_at_start - budget.left();
        self.step = match work / self.last_work.max(1) {
            _ if only_counts && work > FAIR_WORK => self.limit.saturating_mul(16),
            _ if work < 2_000 && self.limit < 16 => 1,
            0 if self.last.is_some() => self.step.saturating_mul(2),
            1 if 2 * work < 3 * self.last_work => self.step.saturating_mul(2),
            ..4 => self.step,
            _ => self.step.div_ceil(2),
        };
        (self.last, self.last_work) = (Some(self.limit), work);
        self.limit = self.limit.saturating_add(self.step).min(u32::MAX - 1);
    }
}
