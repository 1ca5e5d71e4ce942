//! The requests behind the preview, the pictures and the list of tests.

use std::{path::Path, sync::atomic::Ordering};

use ide::{Latex, Limit, Page, Runner};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::{
    jsonrpc::{Error, ErrorCode, Result},
    ls_types::Uri,
};

use super::{Backend, convert::View};

#[derive(Deserialize)]
pub struct Document {
    uri: Uri,
}

#[derive(Deserialize)]
pub struct Extract {
    uri: Uri,
    /// The most productions of a category, judgments, rules of a judgment, and clauses.
    most: Option<usize>,
}

#[derive(Deserialize)]
pub struct Question {
    uri: Uri,
    kind: Picture,
    text: String,
    /// The most steps or states.
    most: u32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Picture {
    Derivation,
    Steps,
    Graph,
}

#[derive(Deserialize)]
pub struct Selection {
    uri: Uri,
    ids: Vec<String>,
    effort: f64,
}

impl Selection {
    fn cases(&self, view: &View, path: &Path) -> Vec<ide::Case> {
        view.analysis.cases(path).into_iter().filter(|case| self.ids.contains(&case.id)).collect()
    }
}

impl Backend {
    /// Someone waits for the answer, so an edit starts it again.
    async fn insist(
        &self,
        uri: &Uri,
        question: impl Fn(&View, &Path) -> Value + Send + Sync + 'static,
    ) -> Result<Value> {
        let session = self.session();
        let path =
            session.documents.path(uri).ok_or_else(|| Error::invalid_params("there is no such document"))?;
        let question = std::sync::Arc::new(move |view: &View| question(view, &path));
        loop {
            let question = question.clone();
            match session.ask(session.analysis().waiting(), move |view| question(view)).await {
                Err(error)
                    if error.code == ErrorCode::ContentModified
                        && !self.shut_down.load(Ordering::Relaxed) => {}
                answer => return answer,
            }
        }
    }

    /// What will be published for the document once all jobs are done, without the searches' findings.
    pub async fn diagnostics(&self, Document { uri }: Document) -> Result<Value> {
        let find = |view: &View, path: &Path| {
            let open = view.documents.versions();
            let found =
                open.iter().flat_map(|(open, _)| view.analysis.diagnostics(open, ide::Depth::Examples));
            let found = ide::merge(found.collect());
            found.iter().filter(|it| *it.at.path == *path).map(|it| json!(view.diagnostic(it))).collect()
        };
        self.insist(&uri, find).await
    }

    pub async fn preview(&self, Extract { uri, most }: Extract) -> Result<Value> {
        let most = most.unwrap_or(usize::MAX);
        self.insist(&uri, move |view, path| view.sheet(&view.analysis.sheet_within(path, most))).await
    }

    pub async fn latex(&self, Document { uri }: Document) -> Result<Value> {
        self.insist(&uri, |view, path| Latex::of_sheet(&view.analysis.sheet(path)).document().into()).await
    }

    pub async fn draw(&self, Question { uri, kind, text, most }: Question) -> Result<Value> {
        let draw = move |view: &View, path: &Path| {
            let runner = Runner::new(view.analysis, path, Page::PANEL);
            let interrupted = || view.analysis.interrupted();
            let limit = Limit::WorkUnless(&interrupted);
            let finding = match kind {
                Picture::Derivation => runner.formula(&text).map(|it| runner.derive(&it.value, limit)),
                Picture::Steps => runner.term(&text).map(|it| runner.steps(&it.value, most, limit)),
                Picture::Graph => runner.term(&text).map(|it| runner.graph(&it.value, most, limit)),
            };
            view.analysis.db().unwind_if_revision_cancelled();
            match finding {
                Ok(finding) => {
                    let verdict = matches!(kind, Picture::Derivation).then_some(finding.verdict);
                    view.report(&ide::Report { verdict, ..finding.picture(text.clone()) })
                }
                Err(fault) => json!({ "error": fault.message, "help": fault.help }),
            }
        };
        self.insist(&uri, draw).await
    }

    pub async fn tests(&self, Document { uri }: Document) -> Result<Value> {
        let list = |view: &View, path: &Path| {
            let case = |case: ide::Case| {
                let range = view.location(&case.at).map(|at| at.range);
                json!({ "id": case.id, "name": case.name, "property": case.is_property(), "range": range })
            };
            view.analysis.cases(path).into_iter().map(case).collect()
        };
        self.insist(&uri, list).await
    }

    pub async fn run_tests(&self, selection: Selection) -> Result<Value> {
        let uri = selection.uri.clone();
        let run = move |view: &View, path: &Path| {
            let run =
                |case| Some((view.report(&view.analysis.run_case(path, &case, selection.effort)?), case.id));
            let reports = selection.cases(view, path).into_iter().filter_map(run);
            Value::Object(reports.map(|(report, id)| (id, report)).collect())
        };
        self.insist(&uri, run).await
    }

    pub async fn coverage(&self, selection: Selection) -> Result<Value> {
        let uri = selection.uri.clone();
        let cover = move |view: &View, path: &Path| {
            let rules = view.analysis.coverage(path, &selection.cases(view, path), selection.effort);
            let rule = |(at, used)| Some(json!({ "location": view.origin(at)?, "used": used }));
            rules.into_iter().filter_map(rule).collect()
        };
        self.insist(&uri, cover).await
    }
}
