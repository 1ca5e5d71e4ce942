//! A pass that only counts, on several threads. Each takes its share of the branches that the last pass cut.

use std::{
    cell::Cell,
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use model::{Budget, STACK_BYTES};

use super::{Class, Ending, Observer, Row, Solutions, deepening::Deepening, relation::Search};
use crate::{Doubt, Program, engine::lazy::Share};

/// It does not depend on the cores, so that a count which the budget ends is the same everywhere.
const SHARES: u32 = 8;
/// For how many looks at its budget a thread keeps its count to itself.
const POLLS_PER_REPORT: u32 = 64;

struct Counter<'a>(&'a Cell<u64>);

impl Observer for Counter<'_> {
    fn admits(&mut self, _: &Class, _: &mut Budget) -> bool {
        true
    }

    fn only_counts(&self) -> bool {
        true
    }

    fn row(&mut self, _: Option<Row>, _: &mut Budget) -> bool {
        self.0.set(self.0.get() + 1);
        true
    }
}

pub fn count(
    program: &Program,
    question: &Solutions,
    deepening: &Deepening,
    observer: &mut dyn Observer,
    budget: &mut Budget,
) -> Result<Option<Ending>, Doubt> {
    let (stop, (sender, receiver), work) =
        (AtomicBool::new(false), mpsc::channel(), budget.left() / u64::from(SHARES));
    let run = |own: u32, sender: mpsc::Sender<u64>| {
        let (rows, polls) = (Cell::new(0), Cell::new(0));
        let poll = || {
            polls.set((polls.get() + 1) % POLLS_PER_REPORT);
            (polls.get() == 0 && sender.send(rows.take()).is_err()) || stop.load(Ordering::Relaxed)
        };
        let (mut search, mut budget) = (Search::new(program, question, true), Budget::new(work, &poll));
        search.machine.share = Share { depth: deepening.first_new(), every: SHARES, until_own: own };
        let ending = search.pass(deepening, &mut Counter(&rows), &mut budget);
        _ = sender.send(rows.take());
        (ending, work - budget.left())
    };
    thread::scope(|scope| {
        let spawn = |own: u32| {
            let sender = sender.clone();
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || run(own, sender))
        };
        let threads: Vec<_> = (0..SHARES).map(spawn).collect();
        drop(sender);
        let mut ending = Ok(Some(Ending::Complete));
        for rows in receiver {
            if !(0..rows).all(|_| observer.row(None, budget)) {
                ending = Ok(Some(Ending::Enough));
            } else if budget.is_cancelled() {
                ending = Err(model::Stop::Cancelled.into());
            } else {
                continue;
            }
            stop.store(true, Ordering::Relaxed);
            break;
        }
        for thread in threads {
            let (own, spent) = thread
                .map_err(|_| Doubt::OutOfMemory)?
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            _ = budget.spend(spent);
            if ending == Ok(Some(Ending::Complete)) || (ending == Ok(None) && own.is_err()) {
                ending = own;
            }
        }
        ending
    })
}
