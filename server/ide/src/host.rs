//! The state that edits change, and the snapshots that answer questions about it.

use std::{
    panic::AssertUnwindSafe,
    path::{Path, PathBuf},
    sync::Arc,
};

use db::{Database, Db, Disk, File, Kind};
use line_index::LineIndex;
use model::{Fault, ItemId, Origin};
use rustc_hash::FxHashSet;
use salsa::{CancellationToken, Cancelled, Database as _};
use text_size::{TextRange, TextSize};

use crate::{
    Diagnostic, Job, Keyed, Location, Tools,
    execute::Memory,
    jobs::{Jobs, Workers},
};

/// Takes edits and hands out snapshots. An edit cancels the work of every snapshot and waits
/// for it to be dropped. All paths are absolute.
pub struct Host {
    db: Database,
    jobs: Arc<Jobs>,
    workers: Option<Workers>,
    counterexamples: Arc<Memory>,
    /// The files whose text an editor holds.
    open: FxHashSet<PathBuf>,
    revision: u64,
}

impl Host {
    /// A host whose jobs run on the thread that demands them.
    pub fn new(disk: Arc<dyn Disk>, tools: Tools) -> Host {
        let (db, jobs) = (Database::new(disk), Arc::new(Jobs::new(tools)));
        Host {
            db,
            jobs,
            workers: None,
            counterexamples: Arc::default(),
            open: FxHashSet::default(),
            revision: 0,
        }
    }

    /// Leaves jobs to `count` workers from now on. They call `finished` after each.
    pub fn start_workers(&mut self, count: usize, finished: impl Fn() + Send + Sync + 'static) {
        self.workers = Some(Workers::start(&self.jobs, count, Arc::new(finished)));
    }

    /// Cancels all work, and waits for the workers to end.
    pub fn stop(&mut self) {
        self.revision += 1;
        self.db.trigger_cancellation();
        if let Some(workers) = &mut self.workers {
            workers.stop();
        }
    }

    /// Gives the file this text, whatever is on disk, until it is closed.
    pub fn set_text(&mut self, path: &Path, text: Arc<str>) {
        self.set_contents(path, Ok(text));
    }

    /// The same, for a text that may have been refused.
    pub fn set_contents(&mut self, path: &Path, contents: db::Contents) {
        self.revision += 1;
        if self.open.insert(db::normalize(path)) {
            self.add_definitions([path.to_owned()]);
        }
        self.db.set_contents(path, contents);
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(&db::normalize(path));
        self.reload(path);
    }

    /// Takes note that a file or a folder has changed on disk.
    pub fn reload(&mut self, path: &Path) {
        self.revision += 1;
        self.db.reload(path, |path| self.open.contains(path));
    }

    /// Adds to the definitions among which a query file looks for its languages.
    pub fn add_definitions(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let added = paths.into_iter().filter(|path| matches!(Kind::of(path), Kind::Lan | Kind::Ott));
        let all = added.map(|path| db::normalize(&path)).chain(self.db.definitions().to_vec()).collect();
        self.revision += 1;
        self.db.set_definitions(all);
    }

    /// Says which `.ott` files make up one definition. Of two listings with one file, the first holds.
    pub fn add_listings(&mut self, listings: impl IntoIterator<Item = crate::Listing>) {
        let all = db::ott::listings(&self.db).iter().cloned().chain(listings).collect();
        self.revision += 1;
        self.db.set_listings(all);
    }

    /// Grows with each change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn analysis(&self) -> Analysis {
        let waits = self.workers.is_none();
        Analysis {
            db: self.db.clone(),
            jobs: self.jobs.clone(),
            revision: self.revision,
            waits,
            watcher: None,
            counterexamples: self.counterexamples.clone(),
        }
    }
}

/// A snapshot of all files. Its methods unwind when it is cancelled: see [`Analysis::catch`].
#[derive(Clone)]
pub struct Analysis {
    db: Database,
    jobs: Arc<Jobs>,
    revision: u64,
    /// Whether a demanded job runs on this thread.
    waits: bool,
    pub(crate) counterexamples: Arc<Memory>,
    pub(crate) watcher: Option<Arc<dyn crate::Watcher>>,
}

impl Analysis {
    pub fn db(&self) -> &dyn Db {
        &self.db
    }

    pub(crate) fn tools(&self) -> &Tools {
        &self.jobs.tools
    }

    pub fn file(&self, path: &Path) -> File {
        self.db.file(path)
    }

    pub fn text(&self, path: &Path) -> &str {
        self.file(path).text(&self.db)
    }

    pub fn lines(&self, path: &Path) -> &LineIndex {
        db::lines(&self.db, self.file(path))
    }

    /// Runs `question`, or gives `None` if an edit or the snapshot's token cancels it.
    pub fn catch<T>(&self, question: impl FnOnce(&Analysis) -> T) -> Option<T> {
        Cancelled::catch(AssertUnwindSafe(|| question(self))).ok()
    }

    pub fn cancellation_token(&self) -> CancellationToken {
        self.db.cancellation_token()
    }

    /// The same snapshot, but one that runs demanded jobs itself.
    pub fn waiting(self) -> Analysis {
        Analysis { waits: true, ..self }
    }

    /// The job's result, or `None` while a worker has it.
    pub fn demand<J: Job>(&self, job: &Keyed<J>) -> Option<Arc<J::Output>> {
        self.db.unwind_if_revision_cancelled();
        if !self.waits {
            return self.jobs.poll(job, self.revision);
        }
        let cancelled = || self.catch(|it| it.db.unwind_if_revision_cancelled()).is_none();
        let output = self.jobs.complete(job, self.revision, &cancelled);
        self.db.unwind_if_revision_cancelled();
        output
    }

    /// Cancels the jobs that no snapshot of this revision has demanded.
    pub fn cancel_other_jobs(&self) {
        self.jobs.sweep(self.revision);
    }

    pub fn locate(&self, origin: Origin) -> Option<Location> {
        db::place(&self.db, origin).map(|span| self.location(span))
    }

    /// The first line of an item.
    pub(crate) fn first_line(&self, item: ItemId) -> Option<TextRange> {
        let whole = self.locate(item.whole())?;
        let line = self.text(&whole.path)[whole.range].lines().next().unwrap_or_default();
        Some(TextRange::at(whole.range.start(), TextSize::of(line)))
    }

    pub fn location(&self, (file, range): db::Span) -> Location {
        Location { path: file.path(&self.db).clone(), range }
    }

    pub fn place(&self, fault: &Fault) -> Option<Diagnostic> {
        fault.moved(|origin| self.locate(*origin))
    }
}
