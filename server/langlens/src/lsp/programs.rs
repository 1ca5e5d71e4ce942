//! Asks the editor for the files whose extensions the definitions name.

use std::{path::Path, sync::Arc};

use ide::Analysis;
use model::Symbol;
use serde_json::json;
use tower_lsp_server::{
    jsonrpc::Result,
    ls_types::{ClientCapabilities, Registration, TextDocumentSyncKind},
};

use super::session::Session;

const METHODS: [&str; 4] =
    ["textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "textDocument/codeLens"];

pub fn can_register(capabilities: &ClientCapabilities) -> bool {
    let documents = capabilities.text_document.as_ref();
    let syncs = documents.and_then(|it| it.synchronization.as_ref()?.dynamic_registration);
    let lenses = documents.and_then(|it| it.code_lens.as_ref()?.dynamic_registration);
    syncs == Some(true) && lenses == Some(true)
}

/// The extensions that the editor has been asked for.
#[derive(Clone, Default)]
pub struct Registered(Vec<Symbol>);

impl Registered {
    pub async fn update(&mut self, session: &Arc<Session>) -> Result<()> {
        let named = session.ask(session.analysis(), |view| view.analysis.program_extensions().to_vec());
        let mut registrations = Vec::new();
        for extension in named.await? {
            // Anything else could be a pattern that matches other files.
            let is_plain = extension.chars().all(|c| c.is_alphanumeric() || "_-+".contains(c));
            if !is_plain || extension.is_empty() || self.0.contains(&extension) {
                continue;
            }
            self.0.push(extension);
            let selector = json!([{ "scheme": "file", "pattern": format!("**/*.{extension}") }]);
            let options =
                json!({ "documentSelector": selector, "syncKind": TextDocumentSyncKind::INCREMENTAL });
            registrations.extend(METHODS.map(|method| Registration {
                id: format!("{method} .{extension}"),
                method: method.into(),
                register_options: Some(options.clone()),
            }));
        }
        if !registrations.is_empty() {
            let client = session.client.clone();
            tokio::spawn(async move { client.register_capability(registrations).await });
        }
        Ok(())
    }

    /// Whether the editor sends the file only because a definition once named its extension.
    pub fn is_given_up(&self, analysis: &Analysis, path: &Path) -> bool {
        let was_named = path.extension().is_some_and(|it| self.0.iter().any(|named| it == named.as_str()));
        was_named && !analysis.is_program(path)
    }
}
