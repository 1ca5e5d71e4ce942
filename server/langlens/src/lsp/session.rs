//! The state of one connection, and the one way in which questions are asked of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ide::{Analysis, CancellationToken, Host};
use tokio::sync::Notify;
use tower_lsp_server::{
    Client,
    jsonrpc::{Error, Result},
    ls_types::{InitializeParams, PositionEncodingKind},
};

use super::{convert::View, documents::Documents, positions::Encoding, progress::Tasks, tokens::SentTokens};
use crate::host::{self, Settings};

pub struct Session {
    pub client: Client,
    pub documents: Documents,
    pub tokens: SentTokens,
    pub encoding: Encoding,
    pub settings: Settings,
    /// Whether the editor can be asked to watch files, and to fetch lenses again.
    pub watches_files: bool,
    pub refreshes_lenses: bool,
    pub takes_snippets: bool,
    pub shows_disabled_actions: bool,
    /// Whether it can be asked to send more kinds of file.
    pub registers_files: bool,
    /// Wakes the publisher after an edit, and after a job.
    pub changed: Arc<Notify>,
    pub tasks: Arc<Tasks>,
    host: Mutex<Host>,
}

impl Session {
    pub fn new(client: Client, params: &InitializeParams) -> Result<Session> {
        let options = params.initialization_options.clone().filter(|options| options.is_object());
        let settings = options.map(serde_json::from_value).transpose();
        let settings =
            settings.map_err(|error| Error::invalid_params(error.to_string()))?.unwrap_or_default();
        let encodings = params.capabilities.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let has_utf8 = encodings.is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8));
        let workspace = params.capabilities.workspace.as_ref();

        let changed = Arc::new(Notify::new());
        let mut host = host::new(&settings);
        // With two at least, one slow job does not hold up the others.
        let workers = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
        host.start_workers(workers, {
            let changed = changed.clone();
            move || changed.notify_one()
        });
        Ok(Session {
            tasks: Arc::new(Tasks::new(client.clone(), params)),
            client,
            documents: Documents::default(),
            tokens: SentTokens::default(),
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            settings,
            watches_files: workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration)
                == Some(true),
            refreshes_lenses: workspace.and_then(|it| it.code_lens.as_ref()?.refresh_support) == Some(true),
            shows_disabled_actions: (params.capabilities.text_document.as_ref())
                .and_then(|it| it.code_action.as_ref()?.disabled_support)
                == Some(true),
            registers_files: super::programs::can_register(&params.capabilities),
            takes_snippets: (params.capabilities.text_document.as_ref())
                .and_then(|it| it.completion.as_ref()?.completion_item.as_ref()?.snippet_support)
                == Some(true),
            changed,
            host: Mutex::new(host),
        })
    }

    pub fn edit(&self, change: impl FnOnce(&mut Host)) {
        change(&mut self.host());
        self.changed.notify_one();
    }

    pub fn revision(&self) -> u64 {
        self.host().revision()
    }

    pub fn analysis(&self) -> Analysis {
        self.host().analysis()
    }

    /// Answers on another thread. An edit cancels the question, and so does dropping the future.
    pub async fn ask<T: Send + 'static>(
        self: &Arc<Session>,
        analysis: Analysis,
        question: impl FnOnce(&View) -> T + Send + 'static,
    ) -> Result<T> {
        let _guard = CancelOnDrop(analysis.cancellation_token());
        let session = self.clone();
        let answer = tokio::task::spawn_blocking(move || {
            let (documents, encoding) = (&session.documents, session.encoding);
            analysis.catch(|analysis| question(&View { analysis, documents, encoding }))
        });
        // The panic itself has been printed to standard error.
        answer.await.map_err(|_| Error::internal_error())?.ok_or_else(Error::content_modified)
    }

    fn host(&self) -> MutexGuard<'_, Host> {
        self.host.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct CancelOnDrop(CancellationToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
