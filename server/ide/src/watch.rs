//! Long commands: what they tell the user while they run, and how the user stops them.

use std::{
    panic::resume_unwind,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use crate::Analysis;

/// How long an edit may have to wait for a command on another thread to notice it.
const POLL: Duration = Duration::from_millis(5);

/// Whoever asked for a command.
pub trait Watcher: Send + Sync {
    fn report(&self, progress: String);

    /// Whether the command should end now, and answer with what it has.
    fn has_stopped(&self) -> bool;
}

impl Analysis {
    pub fn with_watcher(mut self, watcher: Arc<dyn Watcher>) -> Analysis {
        self.watcher = Some(watcher);
        self
    }

    /// Tells the user how far a command has got.
    pub fn report(&self, progress: impl Into<String>) {
        if let Some(watcher) = &self.watcher {
            watcher.report(progress.into());
        }
    }

    /// Whether the user has stopped the command, or an edit has cancelled it.
    pub fn interrupted(&self) -> bool {
        self.watcher.as_ref().is_some_and(|watcher| watcher.has_stopped())
            || self.catch(|it| it.db().unwind_if_revision_cancelled()).is_none()
    }

    /// Runs `work` with forms of [`Self::interrupted`] and [`Self::report`] that threads can share.
    pub fn watched<T: Send>(
        &self,
        work: impl FnOnce(&(dyn Fn() -> bool + Sync), &(dyn Fn(String) + Sync)) -> T + Send,
    ) -> T {
        let (stopped, (sender, reports)) = (&AtomicBool::new(false), mpsc::channel());
        let work = move || work(&|| stopped.load(Ordering::Relaxed), &|progress| _ = sender.send(progress));
        let result = thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(model::STACK_BYTES).spawn_scoped(scope, work);
            let worker = worker.expect("a worker thread starts");
            loop {
                match reports.recv_timeout(POLL) {
                    Ok(progress) => self.report(progress),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break worker.join(),
                }
                stopped.store(self.interrupted(), Ordering::Relaxed);
            }
        });
        self.db().unwind_if_revision_cancelled();
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}
