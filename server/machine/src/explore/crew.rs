//! The threads of one search. They last as long as it does, as a batch is too short to pay for new ones.

use std::{
    cell::OnceCell,
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering},
        mpsc::{RecvTimeoutError, channel},
    },
    time::Duration,
};

use model::Budget;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub struct Crew {
    /// The caller's thread is one of them.
    threads: usize,
    helpers: OnceCell<ThreadPool>,
}

impl Crew {
    pub fn new(threads: usize) -> Crew {
        Crew { threads, helpers: OnceCell::new() }
    }

    /// How many threads so much work is worth.
    pub fn size_for(&self, work: usize, for_each: usize) -> usize {
        self.threads.min(work / for_each).max(1)
    }

    /// Does each task on a thread, and returns the results in order. A job is told how to see a cancellation.
    pub fn each<T: Send, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = T>,
        budget: &Budget,
        job: impl Fn(T, &dyn Fn() -> bool) -> R + Sync,
    ) -> Vec<R> {
        const POLL: Duration = Duration::from_millis(10);
        let mut tasks = tasks.into_iter().peekable();
        let Some(own) = tasks.next() else { return Vec::new() };
        if tasks.peek().is_none() {
            return vec![job(own, &|| budget.is_cancelled())];
        }
        let (cancelled, job) = (&AtomicBool::new(false), &job);
        let poll = || {
            cancelled.fetch_or(budget.is_cancelled(), Ordering::Relaxed);
            cancelled.load(Ordering::Relaxed)
        };
        let helpers = self.helpers.get_or_init(|| {
            let builder =
                ThreadPoolBuilder::new().num_threads(self.threads - 1).stack_size(model::STACK_BYTES);
            builder.build().expect("the system has room for the threads")
        });
        let mut results = helpers.in_place_scope(|scope| {
            let (send, receive) = channel();
            for (number, task) in (1..).zip(tasks) {
                let send = send.clone();
                scope.spawn(move |_| {
                    _ = send.send((number, job(task, &|| cancelled.load(Ordering::Relaxed))))
                });
            }
            drop(send);
            let mut results = vec![(0, job(own, &poll))];
            loop {
                match receive.recv_timeout(POLL) {
                    Ok(result) => results.push(result),
                    Err(RecvTimeoutError::Timeout) => _ = poll(),
                    Err(RecvTimeoutError::Disconnected) => return results,
                }
            }
        });
        results.sort_unstable_by_key(|(number, _)| *number);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Does short jobs, each on whichever thread is free, and returns the results in order.
    pub fn deal<T: Sync, R: Send>(
        &self,
        (pieces, threads): (&[T], usize),
        budget: &Budget,
        job: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let hands = self.each(0..threads, budget, |_, _| {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            numbers.map_while(|number| Some((number, job(pieces.get(number)?)))).collect::<Vec<_>>()
        });
        let mut results: Vec<(usize, R)> = hands.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(number, _)| *number);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
