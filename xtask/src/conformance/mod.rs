//! `cargo xtask conformance DIR`: LangLens against the reference corpora, case by case.

mod checks;
mod classic;

mod kool;
mod language;
pub mod ott;
mod ott_runs;
mod query;
mod refine;
mod soundness;
mod tabulate;
mod twins;

use std::{
    fmt::Debug,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, anyhow, ensure};

use crate::shell;

type Suite = fn(&mut Conformance) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("checks", checks::run),
    ("classic", classic::run),
    // One line for each suite.
    ("kool", kool::run),
    ("language", language::run),
    ("ott", ott::run),
    ("ott-runs", ott_runs::run),
    ("query", query::run),
    ("refine", refine::run),
    ("soundness", soundness::run),
    ("tabulate", tabulate::run),
    ("twins", twins::run),
];

pub fn run(dir: &Path, only: Option<&str>) -> Result<()> {
    let shared = dir.canonicalize().with_context(|| format!("cannot open {}", dir.display()))?;
    let (mut passed, mut failed) = (0, 0);
    for (name, suite) in shell::select(SUITES, only)? {
        let mut cases = Conformance { shared: shared.clone(), langlens: None, passed: 0, failed: 0 };
        let finished = suite(&mut cases);
        if finished.is_err() {
            cases.case(name, finished);
        }
        ensure!(cases.passed + cases.failed > 0, "the suite `{name}` found no cases in {}", dir.display());
        println!("{name:<14} {} of {} cases agree", cases.passed, cases.passed + cases.failed);
        passed += cases.passed;
        failed += cases.failed;
    }
    println!("conformance: {passed} passed, {failed} failed");
    ensure!(failed == 0, "some cases do not conform");
    Ok(())
}

/// What a suite reads its cases from, and reports them to.
pub struct Conformance {
    /// The folder that holds the corpora.
    pub shared: PathBuf,
    langlens: Option<PathBuf>,
    passed: usize,
    failed: usize,
}

impl Conformance {
    /// Counts one case, and prints it if it failed.
    pub fn case(&mut self, name: &str, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.passed += 1,
            Err(error) => {
                self.failed += 1;
                println!("FAILED {name}: {error:#}");
            }
        }
    }

    pub fn equal<T: PartialEq + Debug>(&mut self, name: &str, found: T, expected: T) {
        let differ = || anyhow!("expected {expected:?}, found {found:?}");
        self.case(name, (found == expected).then_some(()).ok_or_else(differ));
    }

    /// A command that runs `langlens`, built on first use.
    pub fn langlens(&mut self) -> Result<Command> {
        let path = match self.langlens.take() {
            Some(path) => path,
            None => shell::build_langlens("dev")?,
        };
        Ok(Command::new(self.langlens.insert(path)))
    }

    /// The rows of a file of tab-separated values, without its heading.
    pub fn rows(&self, path: &str) -> Result<Vec<Vec<String>>> {
        let text =
            fs::read_to_string(self.shared.join(path)).with_context(|| format!("cannot read {path}"))?;
        let rows = text.lines().skip(1).filter(|line| !line.is_empty());
        Ok(rows.map(|line| line.split('\t').map(str::to_owned).collect()).collect())
    }
}
