//! The limits of successive passes of a search.

use model::Budget;

use super::Ending;
use crate::{Doubt, engine::Machine};

/// After this much work, a search that only counts stops being fair, to spare itself more passes.
const FAIR_WORK: u64 = 20_000;

/// Each pass does a few times the work of the last, so that all the earlier ones cost little beside it.
pub struct Deepening {
    /// The limit of the last pass. `None` in the first.
    last: Option<u32>,
    pub limit: u32,
    step: u32,
    is_unfair: bool,
    last_work: u64,
    left_at_start: u64,
}

impl Deepening {
    pub fn new(limit: u32) -> Deepening {
        Deepening { last: None, limit, step: 1, is_unfair: false, last_work: 0, left_at_start: 0 }
    }

    pub fn start(&mut self, budget: &Budget) {
        self.left_at_start = budget.left();
    }

    /// The least depth that no earlier pass reached.
    pub fn first_new(&self) -> u32 {
        self.last.map_or(0, |last| last + 1)
    }

    pub fn is_new(&self, machine: &Machine) -> bool {
        machine.depth() >= self.first_new()
    }

    pub fn is_unfair(&self) -> bool {
        self.is_unfair
    }

    pub fn deepen(&mut self, budget: &Budget, only_counts: bool) {
        let work = self.left_at_start - budget.left();
        self.is_unfair = only_counts && work > FAIR_WORK;
        self.step = match work / self.last_work.max(1) {
            _ if self.is_unfair => self.limit.saturating_mul(16),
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

/// How a pass that has no branch left ends its search. `None` if a deeper one may find more.
pub fn ending(machine: &Machine) -> Result<Option<Ending>, Doubt> {
    match machine.doubt() {
        Some(_) if machine.was_cut_short() => Ok(None),
        Some(doubt) => Err(doubt),
        None if machine.program.language.incomplete => Err(Doubt::Incomplete),
        None => Ok(Some(Ending::Complete)),
    }
}
