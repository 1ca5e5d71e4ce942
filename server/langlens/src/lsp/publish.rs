//! Keeps the editor's diagnostics current: those of the open documents, wherever they lie.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use ide::Depth;
use tower_lsp_server::{
    jsonrpc::{Error, ErrorCode, Result},
    ls_types::{Diagnostic, DiagnosticSeverity, MessageType, Range, Uri},
};

use super::{convert::View, documents::Version, programs::Registered, session::Session};

/// Of one file. VS Code shows no more, and each is sent again after every edit.
const MOST_SHOWN: usize = 1000;

/// What the editor is told about one file.
#[derive(Clone, PartialEq)]
struct Publication {
    uri: Uri,
    version: Option<Version>,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
struct Findings {
    files: BTreeMap<PathBuf, Publication>,
    /// Whether a job's finding is among them.
    from_jobs: bool,
}

pub async fn run(session: Arc<Session>) {
    let mut shown = Findings::default();
    let mut registered = Registered::default();
    let mut failing = false;
    loop {
        session.changed.notified().await;
        let error = update(&session, &mut shown, &mut registered).await.err().map(|error| error.code);
        match error {
            None => failing = false,
            Some(ErrorCode::ContentModified) => session.changed.notify_one(),
            Some(_) if failing => {}
            Some(_) => {
                failing = true;
                let message =
                    "LangLens hit a bug, and its findings may be out of date. See the server's log.";
                session.client.show_message(MessageType::ERROR, message).await;
            }
        }
    }
}

async fn update(session: &Arc<Session>, shown: &mut Findings, registered: &mut Registered) -> Result<()> {
    // Tier 1 does not wait for the jobs to be looked up, unless their squiggles would blink.
    if !shown.from_jobs {
        pass(session, shown, registered, Depth::Quick).await?;
    }
    pass(session, shown, registered, Depth::Properties).await?;
    if session.registers_files {
        registered.update(session).await?;
    }
    if session.refreshes_lenses {
        let client = session.client.clone();
        tokio::spawn(async move { client.code_lens_refresh().await });
    }
    Ok(())
}

async fn pass(
    session: &Arc<Session>,
    shown: &mut Findings,
    registered: &Registered,
    depth: Depth,
) -> Result<()> {
    let (revision, open) = (session.revision(), session.documents.versions());
    let registered = registered.clone();
    let found = session.ask(session.analysis(), move |view| find(view, &open, &registered, depth)).await?;
    let cleared = shown.files.iter().filter(|(path, _)| !found.files.contains_key(*path));
    let cleared = cleared.map(|(path, old)| (path.clone(), empty(old.uri.clone(), None)));
    let changed = found.files.iter().filter(|(path, new)| shown.files.get(*path) != Some(new));
    let news: Vec<_> = changed.map(|(path, new)| (path.clone(), new.clone())).chain(cleared).collect();
    shown.from_jobs |= found.from_jobs;
    for (path, publication) in news {
        // Edits are applied on this thread, so none can come between this look and the sending.
        if session.revision() != revision {
            return Err(Error::content_modified());
        }
        match found.files.get(&path) {
            Some(new) => shown.files.insert(path, new.clone()),
            None => shown.files.remove(&path),
        };
        let Publication { uri, version, diagnostics } = publication;
        session.client.publish_diagnostics(uri, diagnostics, version.map(|it| it.number)).await;
    }
    shown.from_jobs = found.from_jobs;
    Ok(())
}

fn find(view: &View, open: &[(PathBuf, Version)], registered: &Registered, depth: Depth) -> Findings {
    let all = |depth| {
        let ours = open.iter().filter(|(path, _)| !registered.is_given_up(view.analysis, path));
        ide::merge(ours.flat_map(|(path, _)| view.analysis.diagnostics(path, depth)).collect())
    };
    let found = all(depth);
    let mut findings = Findings::default();
    if depth != Depth::Quick {
        view.analysis.cancel_other_jobs();
        findings.from_jobs = !found.is_empty() && found.len() > all(Depth::Quick).len();
    }
    let mut add = |path: &Path, diagnostics: &[ide::Diagnostic]| {
        let Some(uri) = view.documents.uri(path) else { return };
        let version = open.iter().find(|(open, _)| open == path).map(|(_, version)| *version);
        let diagnostics = match view.analysis.file(path).contents(view.analysis.db()) {
            Err(reason) if version.is_some() => {
                vec![Diagnostic::new_simple(Range::default(), format!("this file is not analysed: {reason}"))]
            }
            _ => gravest(view, diagnostics),
        };
        findings.files.insert(path.to_owned(), Publication { uri, version, diagnostics });
    };
    open.iter().for_each(|(path, _)| add(path, &[]));
    found.chunk_by(|a, b| a.at.path == b.at.path).for_each(|file| add(&file[0].at.path, file));
    findings
}

/// All of a file's findings, or else the gravest and a note of how many are left out.
fn gravest(view: &View, all: &[ide::Diagnostic]) -> Vec<Diagnostic> {
    let mut shown: Vec<_> = all.iter().collect();
    if all.len() > MOST_SHOWN {
        shown.sort_by_key(|it| it.code.severity);
        shown.truncate(MOST_SHOWN - 1);
    }
    let note = (shown.len() < all.len()).then(|| {
        let message =
            format!("{} more findings are not shown: `langlens check` lists all", all.len() - shown.len());
        let severity = Some(DiagnosticSeverity::INFORMATION);
        Diagnostic { severity, ..Diagnostic::new_simple(Range::default(), message) }
    });
    shown.into_iter().map(|it| view.diagnostic(it)).chain(note).collect()
}

fn empty(uri: Uri, version: Option<Version>) -> Publication {
    Publication { uri, version, diagnostics: Vec::new() }
}
