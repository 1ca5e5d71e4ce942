//! Programs in the editor: their syntax errors, and lenses that run and search them.

use std::{ops::ControlFlow, path::Path};

use db::{Db, File};
use lower::Input;
use model::{Fault, ItemId, Symbol, role, wording::counted};
use text_size::TextRange;

use super::{Bounds, Finding, Goal, Limit, Page, Runner, Watch, runner::on_every_core};
use crate::{Analysis, Command, Depth, Diagnostic, Lens, Report, Row, Section, Verdict, features::Feature};

/// How many items of output, or solutions, a report lists.
const SHOWN: usize = 1000;

/// While the grammar has errors of its own, the program may not be at fault.
#[salsa::tracked]
fn syntax_error(db: &dyn Db, file: File) -> Option<Fault<TextRange>> {
    let definition = db::program_language(db, file)?;
    let (scope, language) = (db::scope(db, definition), db::language(db, definition));
    lower::read_program(scope, language, file.text(db), &|| db.cancelled())
        .err()
        .filter(|_| !scope.incomplete)
}

impl Analysis {
    /// Whether a definition in view reads the file as one of its programs.
    pub fn is_program(&self, path: &Path) -> bool {
        db::program_language(self.db(), self.file(path)).is_some()
    }

    pub fn program_extensions(&self) -> &[Symbol] {
        db::program_extensions(self.db())
    }
}

pub(crate) struct Programs;

impl Feature for Programs {
    fn depth(&self) -> Depth {
        Depth::Quick
    }

    fn diagnostics(&self, analysis: &Analysis, file: File) -> Vec<Diagnostic> {
        let fault = syntax_error(analysis.db(), file).iter();
        fault.filter_map(|fault| fault.moved(|range| Some(analysis.location((file, *range))))).collect()
    }

    fn lenses(&self, analysis: &Analysis, file: File) -> Vec<Lens> {
        let db = analysis.db();
        let has_steps = |definition| db::scope(db, definition).grammar.judgment(role::STEP).is_some();
        let searches = db::program_language(db, file).is_some_and(has_steps);
        let item = ItemId { file: file.id(db), key: 0, occurrence: 0 };
        let lens = |(title, command): (&str, _)| Lens {
            range: TextRange::default(),
            title: title.into(),
            command,
            item,
        };
        let search = searches.then_some(("Search", Command::SearchProgram));
        [("Run", Command::RunProgram)].into_iter().chain(search).map(lens).collect()
    }

    fn execute(&self, analysis: &Analysis, file: File, command: Command, _: ItemId) -> Option<Report> {
        let db = analysis.db();
        let (verb, carry_out): (_, fn(&Analysis, &Runner, Input) -> Answer) = match command {
            Command::RunProgram => ("run", run),
            Command::SearchProgram => ("search", search),
            _ => return None,
        };
        let definition = db::program_language(db, file)?;
        let runner = Runner::new(analysis, definition.path(db), Page::PANEL);
        let errors = analysis.reading_errors(definition.path(db));
        let (verdict, sections) = match runner.program(file.text(db)) {
            Ok(read) if errors.is_empty() => carry_out(analysis, &runner, read.value),
            _ => refusal(analysis, errors.into_iter().chain(self.diagnostics(analysis, file))),
        };
        db.unwind_if_revision_cancelled();
        let title = format!("{verb} {}, by {}", file.name(db), definition.name(db));
        Some(Report { title, verdict: Some(verdict), sections })
    }
}

type Answer = (Verdict, Vec<Section>);

fn refusal(analysis: &Analysis, errors: impl Iterator<Item = Diagnostic>) -> Answer {
    let row = |error: Diagnostic| Row {
        cells: vec![analysis.file(&error.at.path).name(analysis.db()), error.message],
        location: Some(error.at),
    };
    let rows: Vec<Row> = errors.map(row).collect();
    let heading = Some("it cannot run until these errors are mended".into());
    let columns = vec!["file".into(), "error".into()];
    (Verdict::Undecided, vec![Section { heading, columns, total: rows.len(), rows, ..Section::default() }])
}

fn account(finding: Finding) -> Option<Section> {
    let text = Some(finding.drawing).filter(|drawing| !drawing.is_empty());
    finding.reason.map(|reason| Section { heading: Some(reason), text, ..Section::default() })
}

fn run(analysis: &Analysis, runner: &Runner, input: Input) -> Answer {
    let evaluation = runner.run(
        input,
        Runner::DEFAULT_STEPS,
        Limit::WorkUnless(&|| analysis.interrupted()),
        Watch::Nothing,
    );
    let total = evaluation.output.len();
    let rows =
        evaluation.output.into_iter().take(SHOWN).map(|line| Row { cells: vec![line], location: None });
    let printed =
        Section { columns: vec!["output".into()], rows: rows.collect(), total, ..Section::default() };
    (evaluation.finding.verdict, [printed].into_iter().chain(account(evaluation.finding)).collect())
}

fn search(analysis: &Analysis, runner: &Runner, input: Input) -> Answer {
    let bounds = Bounds {
        states: Bounds::STATES,
        mebibytes: Bounds::MEBIBYTES,
        threads: on_every_core().threads,
        limit: Limit::WorkUnless(&|| analysis.interrupted()),
        progress: &|states| analysis.report(counted(states as usize, "state")),
    };
    let mut rows = Vec::new();
    let searched = runner.search(&input, (&Goal::Final, SHOWN, false), bounds, &mut |found| {
        let number = (rows.len() + 1).to_string();
        let cells = vec![number, found.summary, found.statuses.join(", "), found.steps.to_string()];
        rows.push(Row { cells, location: None });
        ControlFlow::Continue(())
    });
    let (solutions, states) = (counted(rows.len(), "solution"), counted(searched.states as usize, "state"));
    let (verdict, heading) = match searched.complete {
        true => (Verdict::Passed, format!("{solutions} in all {states}")),
        false => (Verdict::Undecided, format!("{solutions} in the first {states}")),
    };
    let columns = ["solution", "result", "status", "steps"].map(String::from).into();
    let table = Section { heading: Some(heading), columns, total: rows.len(), rows, ..Section::default() };
    (verdict, [table].into_iter().chain(searched.stopped.and_then(account)).collect())
}
