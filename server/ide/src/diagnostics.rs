//! The findings of a file, in a fixed order and without those that a comment allows.

use std::path::Path;

use db::{File, Span};
use model::{Code, Fault, Severity, wording::did_you_mean};

use crate::{Analysis, Diagnostic};

const UNKNOWN_CODE: Code = model::code!(Warning, "unknown-code");

const RULES_WORTH_A_THREAD: usize = 200;

/// How much to look for. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Tier 1, which needs no job.
    Quick,
    /// Refinement obligations.
    Static,
    /// Example tests.
    Examples,
    /// A short search for counterexamples.
    Properties,
}

impl Analysis {
    /// Some may lie in other files: those that this one uses, or that its tests are about.
    pub fn diagnostics(&self, path: &Path, depth: Depth) -> Vec<Diagnostic> {
        let file = self.file(path);
        let quick = if self.is_program(path) { &[] } else { self.quick_faults(file) };
        let features = self.features(file).iter().filter(|feature| feature.depth() <= depth);
        let from_jobs = features.flat_map(|feature| feature.diagnostics(self, file));
        merge(self.unless_allowed(self.located(quick).chain(self.unknown_codes(path)).chain(from_jobs)))
    }

    /// The errors that keep a file, or a definition that it uses, from being read in full.
    pub fn reading_errors(&self, path: &Path) -> Vec<Diagnostic> {
        let mut found = self.reading_findings(path);
        found.retain(|diagnostic| diagnostic.code.severity == Severity::Error);
        found
    }

    /// Those errors, and the warnings that reading alone gives.
    pub fn reading_findings(&self, path: &Path) -> Vec<Diagnostic> {
        merge(self.unless_allowed(self.located(db::reading_faults(self.db(), self.file(path)))))
    }

    /// The attached tests of a large definition run beside its built-in checks, on another core.
    fn quick_faults(&self, file: File) -> &[Fault<Span>] {
        let db = self.db();
        let tested = file.is_definition(db) && !db::attached_queries(db, file).is_empty();
        if !tested || db::language(db, file).rules.len() < RULES_WORTH_A_THREAD {
            return db::faults(db, file);
        }
        let run_tests = move |analysis: &Analysis| {
            for queries in db::attached_queries(analysis.db(), file) {
                db::verdicts(analysis.db(), file, *queries);
            }
        };
        std::thread::scope(|scope| {
            let (other, thread) = (self.clone(), std::thread::Builder::new().stack_size(model::STACK_BYTES));
            // If the thread does not start, this one runs the tests.
            _ = thread.spawn_scoped(scope, move || other.catch(run_tests));
            db::faults(db, file)
        })
    }

    fn unknown_codes(&self, path: &Path) -> Vec<Diagnostic> {
        let file = self.file(path);
        if self.is_program(path) || !self.text(path).contains("allow(") {
            return Vec::new();
        }
        let unknown = |allow: &syntax::Allow| {
            let help = match (self.tools().check_code)(&allow.code).err()? {
                Some(meant) => did_you_mean(meant),
                None => "`langlens explain` lists the codes".into(),
            };
            let message = format!("no finding has the code `{}`, so this allows nothing", allow.code);
            Some(Fault::new(UNKNOWN_CODE, self.location((file, allow.at)), message).help(help))
        };
        db::allows(self.db(), file)
            .iter()
            .filter(|allow| !allow.code.is_empty())
            .filter_map(unknown)
            .collect()
    }

    fn located(&self, faults: &[Fault<Span>]) -> impl Iterator<Item = Diagnostic> {
        faults.iter().filter_map(|fault| fault.moved(|span| Some(self.location(*span))))
    }

    pub(crate) fn unless_allowed(&self, found: impl Iterator<Item = Diagnostic>) -> Vec<Diagnostic> {
        let allowed = |it: &Diagnostic| {
            it.code.severity != Severity::Error
                && db::is_allowed(self.db(), self.file(&it.at.path), it.at.range.start(), it.code.name)
        };
        found.filter(|diagnostic| !allowed(diagnostic)).collect()
    }
}

/// Sorts findings by place, and keeps one of each that several files led to.
pub fn merge(mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    fn key(it: &Diagnostic) -> impl Ord {
        let links: Vec<_> = it.related.iter().map(|(at, _)| (&at.path, at.range.start())).collect();
        (it.at.range.end(), it.code.severity, it.code.name, &it.message, links)
    }
    let order = |a: &Diagnostic, b: &Diagnostic| {
        let by_place = (&a.at.path, a.at.range.start()).cmp(&(&b.at.path, b.at.range.start()));
        by_place.then_with(|| key(a).cmp(&key(b)))
    };
    found.sort_by(order);
    found.dedup_by(|a, b| order(a, b).is_eq());
    found
}

/// Whether the finding says that a limit kept a question from being answered.
pub fn leaves_open(code: Code) -> bool {
    code == query::TOO_LARGE
}
