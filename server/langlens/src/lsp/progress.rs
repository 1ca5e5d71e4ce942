//! The progress of long commands, and their cancel buttons.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI32, Ordering},
    },
    time::Duration,
};

use dashmap::DashMap;
use tokio::{sync::watch, time};
use tower_lsp_server::{
    Client,
    ls_types::{InitializeParams, ProgressToken},
};

const REFRESH: Duration = Duration::from_millis(200);

/// The commands that are running.
pub struct Tasks {
    client: Client,
    /// Whether the editor shows progress that the server starts.
    shown: bool,
    next: AtomicI32,
    running: DashMap<ProgressToken, Arc<Task>>,
}

#[derive(Default)]
struct Task {
    progress: watch::Sender<String>,
    stopped: AtomicBool,
}

impl ide::Watcher for Task {
    fn report(&self, progress: String) {
        self.progress.send_replace(progress);
    }

    fn has_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}

impl Tasks {
    pub fn new(client: Client, params: &InitializeParams) -> Tasks {
        let shown = params.capabilities.window.as_ref().and_then(|it| it.work_done_progress) == Some(true);
        Tasks { client, shown, next: AtomicI32::new(0), running: DashMap::new() }
    }

    /// Runs a command. The editor hears of it only once it has reported some progress.
    pub async fn run<F: Future>(
        self: &Arc<Tasks>,
        command: impl FnOnce(Arc<dyn ide::Watcher>) -> F,
    ) -> F::Output {
        let task = Arc::new(Task::default());
        // Dropped with this future, also when the request is cancelled.
        let (_alive, ended) = watch::channel(());
        if self.shown {
            tokio::spawn(self.clone().show(task.clone(), task.progress.subscribe(), ended));
        }
        command(task).await
    }

    pub fn stop(&self, token: &ProgressToken) {
        if let Some(task) = self.running.get(token) {
            task.stopped.store(true, Ordering::Relaxed);
        }
    }

    async fn show(
        self: Arc<Tasks>,
        task: Arc<Task>,
        mut progress: watch::Receiver<String>,
        mut ended: watch::Receiver<()>,
    ) {
        let mut ended = pin!(ended.changed());
        tokio::select! {
            _ = &mut ended => return,
            _ = progress.changed() => {}
        }
        let token = ProgressToken::Number(self.next.fetch_add(1, Ordering::Relaxed));
        if self.client.create_work_done_progress(token.clone()).await.is_err() {
            return;
        }
        self.running.insert(token.clone(), task);
        let mut latest = || progress.borrow_and_update().clone();
        let bar = self.client.progress(token.clone(), "LangLens").with_cancel_button();
        let bar = bar.with_message(latest()).begin().await;
        while time::timeout(REFRESH, &mut ended).await.is_err() {
            bar.report_with_message(latest(), None).await;
        }
        self.running.remove(&token);
        bar.finish().await;
    }
}
