//! Limits on work. They count steps and never time, so that results repeat.

use std::fmt;

/// Why an analysis ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Spent,
    Cancelled,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Stop::Spent => "the budget was spent",
            Stop::Cancelled => "it was cancelled",
        })
    }
}

/// Whether the caller has given up on the answer. It may also unwind.
pub type Cancelled<'a> = &'a dyn Fn() -> bool;

pub const NEVER: Cancelled = &|| false;

pub struct Budget<'a> {
    /// What may be spent before the next look at `cancelled`.
    ready: u64,
    reserve: u64,
    cancelled: Cancelled<'a>,
}

impl<'a> Budget<'a> {
    const POLL_EVERY: u64 = 4096;

    pub fn new(work: u64, cancelled: Cancelled<'a>) -> Budget<'a> {
        Budget { ready: 0, reserve: work, cancelled }
    }

    pub fn uncancellable(work: u64) -> Budget<'a> {
        Budget::new(work, NEVER)
    }

    /// Another budget, which is cancelled with this one. What it spends is for the caller to charge.
    pub fn part(&self, work: u64) -> Budget<'a> {
        Budget::new(work, self.cancelled)
    }

    /// Allows more work, as for each part of an input that has been read.
    pub fn grant(&mut self, work: u64) {
        self.reserve += work;
    }

    pub fn is_cancelled(&self) -> bool {
        (self.cancelled)()
    }

    pub fn left(&self) -> u64 {
        self.ready + self.reserve
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Stop> {
        match self.ready.checked_sub(work) {
            Some(ready) => {
                self.ready = ready;
                Ok(())
            }
            None => self.refill(work),
        }
    }

    #[cold]
    fn refill(&mut self, work: u64) -> Result<(), Stop> {
        if (self.cancelled)() {
            return Err(Stop::Cancelled);
        }
        let left = self.left().checked_sub(work);
        self.ready = left.unwrap_or(0).min(Self::POLL_EVERY);
        self.reserve = left.unwrap_or(0) - self.ready;
        left.map(drop).ok_or(Stop::Spent)
    }
}
