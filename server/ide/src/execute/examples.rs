//! Example tests in the editor: rechecked on each edit, with a lens, a hover and a diagnostic.

use std::{cell::LazyCell, sync::Arc};

use db::{Db, File};
use machine::{Doubt, Limits, Program, Reach, TestResult};
use model::{Budget, Code, Fault, ItemId, Language, Test, code};
use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use super::{
    Limit, Runner,
    drawing::{FIRST_STATES, start_of},
    finding::Finding,
    layout::Page,
    painter::Painter,
    runner::{SEARCH_WORK, WORK, on_every_core},
};
use crate::{
    Analysis, Block, Command, Depth, Diagnostic, Hover, Job, Keyed, Lens, Location, Report, Row, Section,
    Tools, Verdict, features::Feature,
};

const FAILED: Code = code!(Error, "failed-example");
const UNDECIDED: Code = code!(Warning, "undecided-example");

/// How many states a test may search after an edit.
const QUICK_STATES: u64 = 10_000;

/// A test, with only the part of its language that it can reach: other edits leave its result in the cache.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Example {
    test: Arc<Test>,
    language: Keyed<Language>,
}

impl Job for Example {
    type Output = TestResult;

    fn run(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> TestResult {
        let [states, work] = [QUICK_STATES, WORK].map(|usual| usual.saturating_mul(tools.example_effort));
        let limits = Limits { states: states.min(Limits::DEFAULT.states), ..Limits::DEFAULT };
        let program = Program::compile(&self.language);
        machine::test_within(&program, &self.test, limits, &drop, &mut Budget::new(work, cancelled))
    }
}

impl Example {
    /// Whether it is a search of states that needs more than an edit may spend. Its lens runs it in full.
    fn is_long(&self, result: &TestResult) -> bool {
        matches!(self.test.claim, model::Claim::Behaves(..))
            && matches!(result, TestResult::Undecided(Doubt::Stopped(_) | Doubt::TooManyStates(_)))
    }

    fn run_in_full(&self, analysis: &Analysis) -> TestResult {
        const REPORT_EVERY: u64 = 1000;
        let work = SEARCH_WORK.saturating_mul(analysis.tools().example_effort);
        analysis.watched(|cancelled, report| {
            let due = std::cell::Cell::new(0);
            let progress = |states: u64| {
                if states >= due.get() {
                    due.set(states + REPORT_EVERY);
                    report(model::wording::counted(states as usize, "state"));
                }
            };
            let (program, budget) = (Program::compile(&self.language), &mut Budget::new(work, cancelled));
            match machine::test_within(&program, &self.test, on_every_core(), &progress, budget) {
                TestResult::Undecided(Doubt::Stopped(model::Stop::Cancelled)) => {
                    TestResult::Undecided(Doubt::Unrunnable("it was cancelled".into()))
                }
                result => result,
            }
        })
    }
}

/// The file's tests, inherited ones too: a new rule can break those.
#[salsa::tracked(returns(deref))]
fn examples(db: &dyn Db, file: File) -> Vec<Keyed<Example>> {
    if db::language(db, file).tests.is_empty() {
        return Vec::new();
    }
    let language = db::runnable(db, file);
    let (reach, mut parts) = (Reach::new(language), FxHashMap::default());
    let example = |test: &Arc<Test>| {
        db.unwind_if_revision_cancelled();
        let part = parts.entry(Reach::roots(test)).or_insert_with_key(|roots| Keyed::new(reach.from(roots)));
        Keyed::new(Example { test: test.clone(), language: part.clone() })
    };
    language.tests.iter().map(example).collect()
}

fn own(analysis: &Analysis, file: File) -> impl Iterator<Item = &Keyed<Example>> {
    let id = file.id(analysis.db());
    examples(analysis.db(), file).iter().filter(move |example| example.test.id.file == id)
}

/// The keyword and the name of a test or a property, without its claim.
pub(super) fn heading(analysis: &Analysis, item: ItemId) -> Option<Location> {
    let whole = analysis.locate(item.whole())?;
    let length = analysis.text(&whole.path)[whole.range].find([':', '\n']).map(|it| TextSize::new(it as u32));
    Some(Location { range: TextRange::at(whole.range.start(), length.unwrap_or(whole.range.len())), ..whole })
}

pub(crate) struct Examples;

impl Feature for Examples {
    fn depth(&self) -> Depth {
        Depth::Examples
    }

    fn diagnostics(&self, analysis: &Analysis, file: File) -> Vec<Diagnostic> {
        let painter = LazyCell::new(|| Painter::new(analysis, file, Page::HOVER));
        let diagnostic = |example: &Keyed<Example>| match &*analysis.demand(example)? {
            // What could not be read has its own error.
            TestResult::Passed(_) | TestResult::Undecided(Doubt::Incomplete) => None,
            result if example.is_long(result) => None,
            result => fault(analysis, file, &example.test, painter.tested(&example.test, result)),
        };
        examples(analysis.db(), file).iter().filter_map(diagnostic).collect()
    }

    fn hover(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Hover> {
        let item = db::origins_at(analysis.db(), file, offset).first()?.item;
        let example = own(analysis, file).find(|example| example.test.id == item)?;
        let range = analysis.locate(item.whole())?.range;
        let name = example.test.name;
        let Some(result) = analysis.demand(example) else {
            return Some(Hover { range, blocks: vec![Block::Heading(format!("Test `{name}` is running"))] });
        };
        let finding = Painter::new(analysis, file, Page::HOVER).tested(&example.test, &result);
        let mut blocks = vec![Block::Heading(format!("Test `{name}`: {}", finding.verdict.word()))];
        blocks.extend(finding.reason.map(Block::Text));
        blocks.extend(Some(finding.drawing).filter(|it| !it.is_empty()).map(Block::Code));
        Some(Hover { range, blocks })
    }

    fn lenses(&self, analysis: &Analysis, file: File) -> Vec<Lens> {
        let lens = |example: &Keyed<Example>| {
            let verdict =
                analysis.demand(example).filter(|result| !example.is_long(result)).map(
                    |result| match *result {
                        TestResult::Passed(_) => Verdict::Passed,
                        TestResult::Failed(_) => Verdict::Failed,
                        TestResult::Undecided(_) => Verdict::Undecided,
                    },
                );
            let title = verdict.map_or("Run test".into(), |verdict| format!("Run test: {}", verdict.word()));
            let range = heading(analysis, example.test.id)?.range;
            Some(Lens { range, title, command: Command::RunTest, item: example.test.id })
        };
        let program = LazyCell::new(|| Program::compile(db::runnable(analysis.db(), file)));
        let graph = |example: &Keyed<Example>| {
            start_of(&program, &example.test)?;
            let (range, item) = (heading(analysis, example.test.id)?.range, example.test.id);
            Some(Lens { range, title: "Graph".into(), command: Command::Graph(FIRST_STATES), item })
        };
        own(analysis, file).flat_map(|example| [lens(example), graph(example)]).flatten().collect()
    }

    fn execute(&self, analysis: &Analysis, file: File, command: Command, item: ItemId) -> Option<Report> {
        let example = own(analysis, file).find(|example| example.test.id == item)?;
        if let Command::Graph(most) = command {
            let runner = Runner::new(analysis, file.path(analysis.db()), Page::PANEL);
            let (judgment, input) = start_of(&runner.program, &example.test)?;
            let limit = Limit::WorkUnless(&|| analysis.interrupted());
            let graph = runner.graph_by(judgment, &input, &example.test.given, most, limit);
            analysis.db().unwind_if_revision_cancelled();
            return Some(graph.picture(format!("The states of {}", example.test.name)));
        }
        let quick = analysis.demand(example)?;
        let result = if example.is_long(&quick) { Arc::new(example.run_in_full(analysis)) } else { quick };
        let finding = Painter::new(analysis, file, Page::PANEL).tested(&example.test, &result);
        let mut sections = vec![Section {
            heading: finding.reason,
            text: Some(finding.drawing),
            figures: finding.figures,
            ..Section::default()
        }];
        sections.extend(blame_section(analysis, finding.blame));
        Some(Report {
            title: format!("test {}", example.test.name),
            verdict: Some(finding.verdict),
            sections,
        })
    }
}

pub(super) fn blame_section(analysis: &Analysis, blame: Vec<super::Blame>) -> Option<Section> {
    let detail = if blame.first()?.evidence.is_some() { "evidence" } else { "at" };
    let row = |blame: super::Blame| {
        let at = analysis.locate(blame.at)?;
        let source = analysis.text(&at.path)[at.range].lines().last()?.trim().to_owned();
        Some(Row { cells: vec![blame.rule, blame.evidence.unwrap_or(source)], location: Some(at) })
    };
    let rows: Vec<_> = blame.into_iter().filter_map(row).collect();
    let columns = vec!["rule".into(), detail.into()];
    (!rows.is_empty()).then(|| Section { columns, total: rows.len(), rows, ..Section::default() })
}

fn fault(analysis: &Analysis, file: File, test: &Test, finding: Finding) -> Option<Diagnostic> {
    let (code, state) = match finding.verdict {
        Verdict::Failed => (FAILED, "fails"),
        _ => (UNDECIDED, "is undecided"),
    };
    let message = format!("test `{}` {state}: {}", test.name, finding.reason?);
    let written = heading(analysis, test.id)?;
    let mut fault = if test.id.file == file.id(analysis.db()) {
        Fault::new(code, written, message)
    } else {
        let at = analysis.locate(db::use_of(analysis.db(), file, analysis.db().file_by_id(test.id.file))?)?;
        Fault::new(code, at, format!("the inherited {message}")).related(written, "the test")
    };
    fault.help = Some(finding.drawing).filter(|drawing| !drawing.is_empty());
    let place = |blame: &super::Blame| Some((analysis.locate(blame.at)?, format!("through {}", blame.rule)));
    fault.related.extend(finding.blame.iter().filter_map(place).take(3));
    Some(fault)
}
