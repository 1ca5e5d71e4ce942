//! Tier 2: work that may be slow, done by workers that hold no database.
//!
//! A job is its own key: it contains all that its result depends on. A feature *demands* a job
//! each time it is asked for diagnostics, and gets the cached result or nothing yet. A result
//! therefore cannot be stale, and an edit cancels only the jobs that are no longer demanded.

use std::{
    any::Any,
    collections::VecDeque,
    hash::{BuildHasher, Hash, Hasher},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::JoinHandle,
};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// For how many edits a result that nothing demands is kept, so that an undo finds it.
const KEPT_EDITS: u64 = 32;

/// What jobs need from the world outside.
pub struct Tools {
    pub solver: Box<dyn refine::Solver>,
    /// How many times the usual work an example test may do.
    pub example_effort: u64,
    /// Whether a finding has this code, and if not the code that may be meant.
    pub check_code: fn(&str) -> Result<(), Option<&'static str>>,
}

impl Default for Tools {
    fn default() -> Tools {
        Tools { solver: Box::new(refine::NoSolver), example_effort: 1, check_code: |_| Ok(()) }
    }
}

pub trait Job: Eq + Hash + Send + Sync + 'static {
    type Output: Send + Sync + 'static;

    /// The output is discarded once `cancelled` has answered true.
    fn run(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> Self::Output;

    /// Whether running again would give the same. If not, the job is run again after each edit.
    fn lasts(_output: &Self::Output) -> bool {
        true
    }
}

/// A job with its hash, which is cheap to clone and to look up.
#[derive(Debug, PartialEq, Eq)]
pub struct Keyed<J: Eq> {
    hash: u64,
    job: Arc<J>,
}

impl<J: Eq + Hash> Keyed<J> {
    pub fn new(job: J) -> Keyed<J> {
        Keyed { hash: FxBuildHasher.hash_one(&job), job: Arc::new(job) }
    }
}

impl<J: Eq> Hash for Keyed<J> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl<J: Job> Keyed<J> {
    fn key(&self) -> Key {
        Key { hash: self.hash, job: self.job.clone() }
    }
}

impl<J: Eq> Clone for Keyed<J> {
    fn clone(&self) -> Keyed<J> {
        Keyed { hash: self.hash, job: self.job.clone() }
    }
}

impl<J: Eq> std::ops::Deref for Keyed<J> {
    type Target = J;

    fn deref(&self) -> &J {
        &self.job
    }
}

trait AnyJob: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn finish(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> Progress;
}

impl<J: Job> AnyJob for J {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn finish(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> Progress {
        let output = self.run(tools, cancelled);
        Progress::Done { lasts: J::lasts(&output), output: Arc::new(output) }
    }
}

#[derive(Clone)]
struct Key {
    hash: u64,
    job: Arc<dyn AnyJob>,
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.hash == other.hash && (Arc::ptr_eq(&self.job, &other.job) || self.job.equals(&*other.job))
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

enum Progress {
    /// Queued or running. Setting the flag cancels it.
    Pending(Arc<AtomicBool>),
    Done {
        output: Arc<dyn Any + Send + Sync>,
        lasts: bool,
    },
    Panicked,
}

struct Slot {
    progress: Progress,
    /// The last revision that demanded it.
    demanded: u64,
}

impl Slot {
    fn cancel(&self) {
        if let Progress::Pending(cancelled) = &self.progress {
            cancelled.store(true, Ordering::Relaxed);
        }
    }
}

#[derive(Default)]
struct State {
    slots: FxHashMap<Key, Slot>,
    queue: VecDeque<(Key, Arc<AtomicBool>)>,
    closed: bool,
}

impl State {
    /// The job's slot, marked as demanded, unless it holds a result that has expired.
    fn demand(&mut self, key: &Key, revision: u64) -> Option<&Progress> {
        let slot = self.slots.get_mut(key)?;
        if matches!(slot.progress, Progress::Done { lasts: false, .. }) && slot.demanded < revision {
            return None;
        }
        slot.demanded = slot.demanded.max(revision);
        Some(&slot.progress)
    }

    fn put(&mut self, key: Key, progress: Progress, revision: u64) {
        if let Some(replaced) = self.slots.insert(key, Slot { progress, demanded: revision }) {
            replaced.cancel();
        }
    }
}

impl Progress {
    fn output<J: Job>(&self) -> Option<Arc<J::Output>> {
        match self {
            Progress::Done { output, .. } => output.clone().downcast().ok(),
            _ => None,
        }
    }
}

/// The cache and the queue.
pub(crate) struct Jobs {
    pub tools: Tools,
    state: Mutex<State>,
    queued: Condvar,
}

impl Jobs {
    pub fn new(tools: Tools) -> Jobs {
        Jobs { tools, state: Mutex::default(), queued: Condvar::new() }
    }

    /// The job's result if it is known. If not, a worker will take the job.
    pub fn poll<J: Job>(&self, job: &Keyed<J>, revision: u64) -> Option<Arc<J::Output>> {
        let (key, mut state) = (job.key(), self.state());
        if let Some(progress) = state.demand(&key, revision) {
            return progress.output::<J>();
        }
        let cancelled = Arc::new(AtomicBool::new(false));
        state.put(key.clone(), Progress::Pending(cancelled.clone()), revision);
        state.queue.push_back((key, cancelled));
        self.queued.notify_one();
        None
    }

    /// The job's result, computed on this thread if need be. `None` if that was cancelled.
    pub fn complete<J: Job>(
        &self,
        job: &Keyed<J>,
        revision: u64,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<Arc<J::Output>> {
        let key = job.key();
        let known = self.state().demand(&key, revision).and_then(Progress::output::<J>);
        known.or_else(|| {
            let progress = key.job.finish(&self.tools, cancelled);
            let output = progress.output::<J>().filter(|_| !cancelled())?;
            // This cancels a worker's copy of the job. That worker still announces its end.
            self.state().put(key, progress, revision);
            Some(output)
        })
    }

    /// Cancels the jobs that `revision` has not demanded, and forgets old results.
    pub fn sweep(&self, revision: u64) {
        let mut state = self.state();
        state.slots.retain(|_, slot| {
            let kept_edits = if matches!(slot.progress, Progress::Done { .. }) { KEPT_EDITS } else { 0 };
            let keep = slot.demanded + kept_edits >= revision;
            if !keep {
                slot.cancel();
            }
            keep
        });
    }

    fn work(&self, finished: &dyn Fn()) {
        while let Some((key, flag)) = self.next() {
            let cancelled = || flag.load(Ordering::Relaxed);
            if !cancelled() {
                let progress = catch_unwind(AssertUnwindSafe(|| key.job.finish(&self.tools, &cancelled)));
                if let Some(slot) = self.state().slots.get_mut(&key).filter(|_| !cancelled()) {
                    slot.progress = progress.unwrap_or(Progress::Panicked);
                }
            }
            finished();
        }
    }

    fn next(&self) -> Option<(Key, Arc<AtomicBool>)> {
        let idle = |state: &mut State| state.queue.is_empty() && !state.closed;
        let mut state = self.queued.wait_while(self.state(), idle).unwrap_or_else(PoisonError::into_inner);
        state.queue.pop_front().filter(|_| !state.closed)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The threads that run queued jobs.
pub(crate) struct Workers {
    jobs: Arc<Jobs>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub fn start(jobs: &Arc<Jobs>, count: usize, finished: Arc<dyn Fn() + Send + Sync>) -> Workers {
        let start = |_| {
            let (jobs, finished) = (jobs.clone(), finished.clone());
            let builder = std::thread::Builder::new().name("worker".into()).stack_size(model::STACK_BYTES);
            builder.spawn(move || jobs.work(&*finished)).expect("a worker thread starts")
        };
        Workers { jobs: jobs.clone(), threads: (0..count).map(start).collect() }
    }

    /// Cancels all jobs, and waits for the threads to end.
    pub fn stop(&mut self) {
        let mut state = self.jobs.state();
        state.closed = true;
        state.slots.values().for_each(Slot::cancel);
        drop(state);
        self.jobs.queued.notify_all();
        for thread in self.threads.drain(..) {
            // A panic has been printed already.
            _ = thread.join();
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{atomic::AtomicU32, mpsc};

    use super::*;

    /// Counts its runs in `RUNS[self.0]`.
    #[derive(PartialEq, Eq, Hash)]
    struct Probe(usize, Behaviour);

    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    enum Behaviour {
        Answer,
        TimeOut,
        Spin,
        Panic,
    }

    static RUNS: [AtomicU32; 5] = [const { AtomicU32::new(0) }; 5];

    impl Job for Probe {
        type Output = Behaviour;

        fn run(&self, _: &Tools, cancelled: &dyn Fn() -> bool) -> Behaviour {
            RUNS[self.0].fetch_add(1, Ordering::SeqCst);
            assert!(self.1 != Behaviour::Panic, "on purpose");
            while self.1 == Behaviour::Spin && !cancelled() {
                std::thread::yield_now();
            }
            self.1
        }

        fn lasts(output: &Behaviour) -> bool {
            *output != Behaviour::TimeOut
        }
    }

    fn one_worker() -> (Arc<Jobs>, Workers, mpsc::Receiver<()>) {
        let jobs = Arc::new(Jobs::new(Tools::default()));
        let (sender, finished) = mpsc::channel();
        let workers = Workers::start(&jobs, 1, Arc::new(move || _ = sender.send(())));
        (jobs, workers, finished)
    }

    #[test]
    fn a_result_outlives_an_edit_and_a_time_out_does_not() {
        let (jobs, _workers, finished) = one_worker();
        let answer = || Keyed::new(Probe(0, Behaviour::Answer));
        let time_out = || Keyed::new(Probe(1, Behaviour::TimeOut));
        assert!(jobs.poll(&answer(), 1).is_none() && jobs.poll(&time_out(), 1).is_none());
        assert_eq!(finished.iter().take(2).count(), 2);
        assert!(jobs.poll(&answer(), 1).is_some() && jobs.poll(&time_out(), 1).is_some());
        assert!(jobs.poll(&answer(), 2).is_some() && jobs.poll(&time_out(), 2).is_none());
        finished.recv().unwrap();
        assert_eq!([0, 1].map(|job| RUNS[job].load(Ordering::SeqCst)), [1, 2]);
    }

    #[test]
    fn a_job_that_is_no_longer_demanded_gives_way() {
        let (jobs, _workers, finished) = one_worker();
        let (spin, answer) = (Keyed::new(Probe(2, Behaviour::Spin)), Keyed::new(Probe(3, Behaviour::Answer)));
        assert!(jobs.poll(&spin, 1).is_none() && jobs.poll(&answer, 2).is_none());
        jobs.sweep(2);
        while jobs.poll(&answer, 2).is_none() {
            finished.recv().unwrap();
        }
        assert!(jobs.poll(&spin, 3).is_none(), "what a cancelled job returns is not kept");
    }

    #[test]
    fn a_result_that_a_command_computed_serves_while_the_job_is_queued() {
        let jobs = Jobs::new(Tools::default());
        let answer = Keyed::new(Probe(4, Behaviour::Answer));
        assert!(jobs.poll(&answer, 1).is_none());
        assert!(jobs.complete(&answer, 1, &|| false).is_some());
        assert!(jobs.poll(&answer, 1).is_some());
    }

    #[test]
    fn a_worker_survives_a_panic() {
        let (jobs, _workers, finished) = one_worker();
        let answer = Keyed::new(Probe(4, Behaviour::Answer));
        jobs.poll(&Keyed::new(Probe(4, Behaviour::Panic)), 1);
        jobs.poll(&answer, 1);
        assert_eq!(finished.iter().take(2).count(), 2);
        assert!(jobs.poll(&answer, 1).is_some());
    }
}
