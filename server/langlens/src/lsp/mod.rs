//! The language server: the protocol's messages, each turned into an edit or a question.
//!
//! Handlers share one thread. Each applies its edit before it awaits anything, so edits keep their
//! order, and asks its question through [`Session::ask`], so no analysis holds up the next edit.

mod convert;
mod documents;
mod editing;
mod figures;
mod input;
mod positions;
mod programs;
mod progress;
mod publish;
mod session;
mod tokens;
mod uris;
mod views;

use std::{
    path::Path,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use serde_json::{Value, json};
use tower_lsp_server::{
    Client, LanguageServer, LspService, Server,
    jsonrpc::{Error, ErrorCode, Result},
    ls_types::*,
};

use self::{convert::View, positions::Encoding, session::Session};
use crate::{cli::Status, host};

/// How far down the folders of a workspace definitions are looked for.
const WORKSPACE_DEPTH: usize = 8;

/// Enough that slow commands leave room for edits.
const CONCURRENT_MESSAGES: usize = 64;

/// How long open requests may take once the input has ended. A deep search must not outlive its editor.
const LAST_ANSWERS: Duration = Duration::from_secs(3);

pub fn serve() -> anyhow::Result<Status> {
    crate::host::use_small_pages();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(model::STACK_BYTES)
        .build()?;
    let shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = LspService::build(|client| Backend {
        client,
        session: OnceLock::new(),
        shut_down: shut_down.clone(),
    })
    .custom_method("window/workDoneProgress/cancel", Backend::stop_task)
    .custom_method("langlens/preview", Backend::preview)
    .custom_method("langlens/latex", Backend::latex)
    .custom_method("langlens/draw", Backend::draw)
    .custom_method("langlens/tests", Backend::tests)
    .custom_method("langlens/runTests", Backend::run_tests)
    .custom_method("langlens/coverage", Backend::coverage)
    .custom_method("langlens/diagnostics", Backend::diagnostics)
    .custom_method(input::MALFORMED, input::refuse)
    .finish();
    runtime.block_on(async {
        let (messages, ended) = input::well_formed();
        let server = Server::new(messages, tokio::io::stdout(), socket);
        let abandoned = async {
            ended.await;
            tokio::time::sleep(LAST_ANSWERS).await;
        };
        tokio::select! {
            () = server.concurrency_level(CONCURRENT_MESSAGES).serve(service) => {}
            () = abandoned => {}
        }
    });
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    Ok(if shut_down.load(Ordering::Relaxed) { Status::Fine } else { Status::Finding })
}

struct Backend {
    client: Client,
    session: OnceLock<Arc<Session>>,
    shut_down: Arc<AtomicBool>,
}

impl Drop for Backend {
    fn drop(&mut self) {
        if let Some(session) = self.session.get() {
            session.edit(ide::Host::stop);
        }
    }
}

impl Backend {
    fn session(&self) -> &Arc<Session> {
        self.session.get().expect("`initialize` comes before any other message")
    }

    async fn ask_about<T: Send + 'static>(
        &self,
        uri: &Uri,
        question: impl FnOnce(&View, &Path) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let session = self.session();
        let Some(path) = session.documents.path(uri) else { return Ok(None) };
        session.ask(session.analysis(), move |view| question(view, &path)).await
    }

    fn set_text(&self, path: &Path, text: Arc<str>) {
        let contents = host::within_limits(text);
        self.session().edit(|host| host.set_contents(path, contents));
    }

    async fn stop_task(&self, params: WorkDoneProgressCancelParams) {
        self.session().tasks.stop(&params.token);
    }

    /// Finds the definitions in these folders, without holding up the first diagnostics.
    fn search(&self, folders: Vec<Uri>) {
        let session = self.session().clone();
        let folders = folders.into_iter().filter_map(|folder| uris::file_path(&folder));
        let folders: Vec<_> = folders.collect();
        let listed = |folder| session.settings.ott_definitions.iter().map(move |it| it.within(folder));
        session.edit(|host| host.add_listings(folders.iter().map(AsRef::as_ref).flat_map(listed)));
        let search = || {
            folders
                .into_iter()
                .flat_map(|it| host::files_under(&it, WORKSPACE_DEPTH, &["lan", "ott"]))
                .collect()
        };
        tokio::spawn(async move {
            let found: Vec<_> = tokio::task::spawn_blocking(search).await.unwrap_or_default();
            if !found.is_empty() {
                session.edit(|host| host.add_definitions(found));
            }
        });
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let session = Arc::new(Session::new(self.client.clone(), &params)?);
        let session = self.session.get_or_init(|| session);
        tokio::spawn(publish::run(session.clone()));
        #[expect(deprecated, reason = "an editor that has one folder may name only its root")]
        let root = params.root_uri.into_iter().collect();
        self.search(params.workspace_folders.map_or(root, |all| all.into_iter().map(|it| it.uri).collect()));
        Ok(InitializeResult {
            capabilities: capabilities(session.encoding),
            server_info: Some(ServerInfo {
                name: "langlens".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..InitializeResult::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        // The editor sends no program until it is asked to, and there may be no definition to open.
        self.session().changed.notify_one();
        if self.session().watches_files {
            // A folder that comes or goes is reported without the files in it.
            let moved = WatchKind::Create | WatchKind::Delete;
            let watchers =
                json!([{ "globPattern": "**/*.{lan,lsql,fun,ott}" }, { "globPattern": "**", "kind": moved }]);
            let registration = Registration {
                id: "files".into(),
                method: "workspace/didChangeWatchedFiles".into(),
                register_options: Some(json!({ "watchers": watchers })),
            };
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(vec![registration]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        self.session().edit(ide::Host::stop);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let path = self.session().documents.open(&params.text_document);
        let near = uris::file_path(&params.text_document.uri).map(|path| host::definitions_near(&path));
        self.set_text(&path, params.text_document.text.into());
        self.session().edit(|host| host.add_definitions(near.unwrap_or_default()));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let (session, document) = (self.session(), params.text_document);
        let changed = session.documents.change(
            &document.uri,
            document.version,
            params.content_changes,
            session.encoding,
        );
        if let Some((path, text)) = changed {
            self.set_text(&path, text);
        }
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        // This is the only hint of changes on disk from an editor that watches no files.
        if !self.session().watches_files {
            self.session().edit(|host| host.reload(Path::new("")));
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().tokens.forget(&params.text_document.uri);
        if let Some(path) = self.session().documents.close(&params.text_document.uri) {
            self.session().edit(|host| host.close(&path));
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths: Vec<_> = params.changes.iter().filter_map(|change| uris::file_path(&change.uri)).collect();
        self.session().edit(|host| {
            paths.iter().for_each(|path| host.reload(path));
            host.add_definitions(paths);
        });
        let is_folder =
            |uri: &Uri| uris::file_path(uri).is_some_and(|it| it.is_dir() && host::is_searched(&it));
        self.search(params.changes.into_iter().map(|change| change.uri).filter(is_folder).collect());
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.search(params.event.added.into_iter().map(|folder| folder.uri).collect());
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.ask_about(&at.text_document.uri, move |view, path| {
            Some(view.hover(path, view.analysis.hover(path, view.offset(path, at.position))?))
        })
        .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        self.ask_about(&at.text_document.uri, move |view, path| {
            let target = view.analysis.definition(path, view.offset(path, at.position))?;
            view.location(&target).map(GotoDefinitionResponse::Scalar)
        })
        .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let (at, declarations) = (params.text_document_position, params.context.include_declaration);
        self.ask_about(&at.text_document.uri, move |view, path| {
            let found = view.analysis.references(path, view.offset(path, at.position), declarations);
            Some(found.iter().filter_map(|it| view.location(it)).collect())
        })
        .await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = params.text_document_position_params;
        self.ask_about(&at.text_document.uri, move |view, path| Some(view.highlights(path, at.position)))
            .await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.ask_about(&params.text_document.uri, |view, path| {
            Some(DocumentSymbolResponse::Nested(view.headings(path, view.analysis.outline(path))))
        })
        .await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        let symbols = move |view: &View| Some(WorkspaceSymbolResponse::Nested(view.symbols(&params.query)));
        self.session().ask(self.session().analysis(), symbols).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.ask_about(&params.text_document.uri, |view, path| Some(view.folds(path))).await
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let answer = self.ask_about(&at.text_document.uri, move |view, path| {
            let range = view.analysis.renamable(path, view.offset(path, at.position));
            Some(range.map(|range| PrepareRenameResponse::Range(view.range(path, range))))
        });
        answer.await?.transpose().map_err(Error::invalid_params)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let (at, new) = (params.text_document_position, params.new_name);
        let answer = self
            .ask_about(&at.text_document.uri, move |view, path| Some(view.rename(path, at.position, &new)));
        answer.await?.transpose().map_err(Error::invalid_params)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let (at, snippets) = (params.text_document_position, self.session().takes_snippets);
        self.ask_about(&at.text_document.uri, move |view, path| {
            Some(view.completions(path, at.position, snippets).into())
        })
        .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let uri = params.text_document.uri;
        let tokens = self.ask_about(&uri, |view, path| Some(view.tokens(path))).await?;
        Ok(tokens.map(|tokens| self.session().tokens.whole(uri, tokens).into()))
    }

    async fn semantic_tokens_full_delta(
        &self,
        params: SemanticTokensDeltaParams,
    ) -> Result<Option<SemanticTokensFullDeltaResult>> {
        let uri = params.text_document.uri;
        let tokens = self.ask_about(&uri, |view, path| Some(view.tokens(path))).await?;
        Ok(tokens.map(|tokens| self.session().tokens.since(uri, params.previous_result_id, tokens)))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.ask_about(&params.text_document.uri, move |view, path| Some(view.hints(path, params.range)))
            .await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.ask_about(&params.text_document.uri, |view, path| Some(view.formatting(path))).await
    }

    async fn on_type_formatting(
        &self,
        params: DocumentOnTypeFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        let at = params.text_document_position;
        self.ask_about(&at.text_document.uri, move |view, path| {
            Some(view.edits(path, view.analysis.symbol_typed(path, view.offset(path, at.position))))
        })
        .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.ask_about(&params.text_document.uri, |view, path| {
            Some(view.analysis.lenses(path).into_iter().filter_map(|lens| view.lens(path, lens)).collect())
        })
        .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let shows_disabled = self.session().shows_disabled_actions;
        self.ask_about(&params.text_document.uri, move |view, path| {
            let range = view.encoding.text_range(view.analysis.text(path), params.range);
            let fixes = view.analysis.fixes(path, range).into_iter().filter_map(|fix| view.fix(path, fix));
            let side_file = view.analysis.side_file_fix(path, range).and_then(|file| view.creation(file));
            Some(fixes.chain(side_file).chain(view.conversion(path, range, shows_disabled)).collect())
        })
        .await
    }

    async fn execute_command(&self, mut params: ExecuteCommandParams) -> Result<Option<Value>> {
        let session = self.session();
        let known = convert::COMMANDS.iter().find(|(_, name)| *name == params.command);
        let &(command, _) = known.ok_or_else(|| Error::invalid_params("there is no such command"))?;
        let command = convert::with_rows(command, &mut params.arguments);
        let (uri, item): (Uri, String) =
            serde_json::from_value(params.arguments.clone().into()).map_err(|_| {
                Error::invalid_params("the arguments are a document's URI and an item, as in a lens")
            })?;
        let path =
            session.documents.path(&uri).ok_or_else(|| Error::invalid_params("there is no such document"))?;
        // Someone asked for this, so an edit starts it again.
        let (report, summary) = loop {
            let (path, item) = (path.clone(), item.clone());
            let execute = move |view: &View| {
                let item = convert::item(view.analysis.file(&path).id(view.analysis.db()), &item)?;
                let report = view.analysis.execute(command, item)?;
                Some((view.report(&report), convert::summary(&report)))
            };
            let answer = session
                .tasks
                .run(|watcher| session.ask(session.analysis().waiting().with_watcher(watcher), execute));
            match answer.await {
                Err(error)
                    if error.code == ErrorCode::ContentModified
                        && !self.shut_down.load(Ordering::Relaxed) => {}
                answer => {
                    break answer?
                        .ok_or_else(|| Error::invalid_params("that item has changed or is gone"))?;
                }
            }
        };
        // What a command found may be a diagnostic from now on.
        session.changed.notify_one();
        if !session.settings.shows_reports {
            self.client.show_message(MessageType::INFO, summary).await;
        }
        Ok(Some(convert::with_more(report, command, &params)))
    }
}

fn capabilities(encoding: Encoding) -> ServerCapabilities {
    ServerCapabilities {
        position_encoding: Some(match encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..TextDocumentSyncOptions::default()
        })),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        code_action_provider: Some(true.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: convert::COMMANDS.iter().map(|(_, name)| (*name).into()).collect(),
            ..ExecuteCommandOptions::default()
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            ..WorkspaceServerCapabilities::default()
        }),
        ..editing::capabilities()
    }
}
