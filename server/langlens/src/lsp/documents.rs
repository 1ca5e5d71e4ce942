//! The documents that the editor has open.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use dashmap::DashMap;
use ide::Kind;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::{
    positions::Encoding,
    uris::{file_path, file_uri},
};

/// An editor numbers the versions of a document afresh each time that it opens it.
#[derive(Clone, Copy, PartialEq)]
pub struct Version {
    opening: u64,
    pub number: i32,
}

static OPENINGS: AtomicU64 = AtomicU64::new(0);

struct Document {
    path: PathBuf,
    version: Version,
    /// Exactly as the editor has it.
    text: String,
}

#[derive(Default)]
pub struct Documents(DashMap<Uri, Document>);

impl Documents {
    pub fn open(&self, item: &TextDocumentItem) -> PathBuf {
        // A document that is not saved yet is given a path at which there is no file.
        let path = file_path(&item.uri).unwrap_or_else(|| {
            let name = format!("/{}", item.uri.as_str().replace(['/', '\\'], "%2F"));
            let unnamed = Kind::of(Path::new(&name)) == Kind::Other;
            if unnamed { format!("{name}.{}", item.language_id) } else { name }.into()
        });
        let version = Version { opening: OPENINGS.fetch_add(1, Ordering::Relaxed), number: item.version };
        let document = Document { path: path.clone(), version, text: item.text.clone() };
        self.0.insert(item.uri.clone(), document);
        path
    }

    /// The document's path and new text, if it is open.
    pub fn change(
        &self,
        uri: &Uri,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) -> Option<(PathBuf, std::sync::Arc<str>)> {
        let mut document = self.0.get_mut(uri)?;
        document.version.number = version;
        for change in changes {
            let Some(range) = change.range else {
                document.text = change.text;
                continue;
            };
            let text = ide::with_line_feeds(document.text.as_str().into());
            let range = encoding.text_range(&text, range);
            document.text.replace_range(std::ops::Range::<usize>::from(range), &change.text);
        }
        Some((document.path.clone(), document.text.as_str().into()))
    }

    pub fn close(&self, uri: &Uri) -> Option<PathBuf> {
        self.0.remove(uri).map(|(_, document)| document.path)
    }

    /// The open documents and their versions.
    pub fn versions(&self) -> Vec<(PathBuf, Version)> {
        self.0.iter().map(|document| (document.path.clone(), document.version)).collect()
    }

    pub fn path(&self, uri: &Uri) -> Option<PathBuf> {
        self.0.get(uri).map(|document| document.path.clone()).or_else(|| file_path(uri))
    }

    /// Spelt as the editor spells it, if the file is open.
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        let open = self.0.iter().find(|document| document.path == path);
        open.map(|document| document.key().clone()).or_else(|| file_uri(path))
    }
}
