//! A definition, compiled once for the questions of one command.

use std::path::Path;

use db::File;
use lower::{Input, Read};
use machine::{Doubt, End, Failure, Program, RunOptions, Step};
use model::wording::counted;
use model::{Budget, Fault, Formula, ItemId, Language, Symbol, Term, TermKind, Test};
use text_size::TextRange;

use super::{finding::Finding, layout::Page, painter::Painter};
use crate::{Analysis, Diagnostic};

/// The work that one question may take. The editor and the command line share it, and so agree.
pub(super) const WORK: u64 = 20_000_000;

/// A trace may have no end, so it is aligned and printed this many lines at a time.
const ALIGNED_STEPS: usize = 100;

/// What ends a search that does not end by itself.
#[derive(Clone, Copy)]
pub enum Limit<'a> {
    /// A fixed amount of work, so that the answer repeats.
    Work,
    Until(&'a dyn Fn() -> bool),
}

impl<'a> Limit<'a> {
    pub fn budget(self, work: u64) -> Budget<'a> {
        match self {
            Limit::Work => Budget::uncancellable(work),
            Limit::Until(expired) => Budget::new(u64::MAX, expired),
        }
    }
}

/// What a text from outside the definition says, or what is wrong with it.
pub type Reading<T> = Result<Read<T>, Fault<TextRange>>;

/// A test, or a property.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub id: ItemId,
    pub name: Symbol,
    test: Option<&'a Test>,
}

impl Case<'_> {
    pub fn kind(&self) -> &'static str {
        if self.test.is_some() { "test" } else { "property" }
    }
}

/// How a program ended.
pub struct Evaluation {
    /// What the language says that the program printed, or else the last term.
    pub output: Vec<String>,
    /// It has passed if the program ended in a value.
    pub finding: Finding,
}

pub struct Runner<'a> {
    analysis: &'a Analysis,
    file: File,
    written: &'a Language,
    language: &'a Language,
    program: Program,
    painter: Painter<'a>,
}

impl<'a> Runner<'a> {
    pub const DEFAULT_STEPS: u64 = 10_000_000;

    /// The work that a run may take, for each step that it is allowed.
    pub const WORK_PER_STEP: u64 = 30;

    pub fn new(analysis: &'a Analysis, path: &Path, page: Page) -> Runner<'a> {
        let file = analysis.file(path);
        let language = db::runnable(analysis.db(), file);
        let (program, painter) = (Program::compile(language), Painter::new(analysis, file, page));
        Runner { analysis, file, written: db::language(analysis.db(), file), language, program, painter }
    }

    /// What could not be read or cannot run, in the definition and in the files that it uses.
    pub fn obstacles(&self) -> Vec<Diagnostic> {
        let unrunnable = lower::completion_faults(self.written);
        let mut found = self.analysis.reading_errors(self.file.path(self.analysis.db()));
        found.extend(unrunnable.iter().filter_map(|fault| self.analysis.place(fault)));
        crate::merge(found)
    }

    /// A formula as a test would write it.
    pub fn formula(&self, text: &str) -> Reading<Formula> {
        let read = lower::read_formula(db::scope(self.analysis.db(), self.file), text)?;
        Ok(Read { value: lower::complete_formula(self.written, read.value), ..read })
    }

    /// A term or a whole state, as a test would write it.
    pub fn term(&self, text: &str) -> Reading<Input> {
        lower::read_term(db::scope(self.analysis.db(), self.file), self.written, text)
    }

    /// The text of a program's file.
    pub fn program(&self, text: &str) -> Reading<Input> {
        let program = lower::read_program(db::scope(self.analysis.db(), self.file), self.written, text)?;
        Ok(Read { value: Input::Program(program), warnings: Vec::new() })
    }

    pub fn derive(&self, formula: &Formula, limit: Limit) -> Finding {
        match machine::derive(&self.program, formula, &[], &mut limit.budget(WORK)) {
            machine::Verdict::Proved(proof) => self.painter.proved(&[proof]),
            machine::Verdict::Refuted(why) => self.painter.refuted(&why),
            machine::Verdict::Undecided(doubt) => self.painter.doubted(&doubt),
        }
    }

    /// The tests and then the properties, inherited ones too.
    pub fn cases(&self) -> Vec<Case<'a>> {
        let tests =
            self.language.tests.iter().map(|test| Case { id: test.id, name: test.name, test: Some(test) });
        let properties = self.language.properties.iter();
        tests
            .chain(properties.filter_map(|it| Some(Case { id: it.id, name: it.name?, test: None })))
            .collect()
    }

    pub fn test(&self, case: Case, limit: Limit) -> Finding {
        match case.test {
            Some(test) => {
                self.painter.tested(test, &machine::test(&self.program, test, &mut limit.budget(WORK)))
            }
            None => Finding::undecided("properties are not searched yet, so nothing was tested"),
        }
    }

    /// Runs a program to its end. `trace` gets the first state and each step, as lines.
    pub fn run(
        &self,
        input: Input,
        steps: u64,
        limit: Limit,
        trace: Option<&mut dyn FnMut(String)>,
    ) -> Evaluation {
        let mut budget = limit.budget(steps.max(Self::DEFAULT_STEPS).saturating_mul(Self::WORK_PER_STEP));
        if has_unknowns(&input) {
            let finding = Finding::undecided("a program cannot hold an unknown; `derive` solves for those");
            return Evaluation { output: Vec::new(), finding };
        }
        let started = match input {
            Input::Program(term) => machine::start(&self.program, &term, &mut budget),
            Input::State(state) => Ok((state, Vec::new())),
        };
        let (state, given) = match started {
            Ok(started) => started,
            Err(failure) => return Evaluation { output: Vec::new(), finding: self.failure(&failure) },
        };
        let mut run = |trace: Option<&mut dyn FnMut(Step)>| {
            let options = RunOptions { max_steps: steps, trace: trace.map(|it| it as _) };
            machine::run(&self.program, &state, &given, options, &mut budget)
        };
        let run = match trace {
            None => run(None),
            Some(line) => {
                let mut rows = vec![(self.painter.first_state(&state), None)];
                let mut print = |rows| self.painter.page.labelled(rows).into_iter().for_each(&mut *line);
                let run = run(Some(&mut |step| {
                    rows.push(self.painter.step(&step));
                    if rows.len() == ALIGNED_STEPS {
                        print(std::mem::take(&mut rows));
                    }
                }));
                print(rows);
                run
            }
        };

        let printed = |term: &Term| match &term.kind {
            TermKind::Str(text) => text.clone(),
            _ => self.painter.whole_term(term),
        };
        let output = match &run.output {
            Some(output) => output.iter().map(printed).collect(),
            None => vec![self.painter.whole_state(&run.state)],
        };
        Evaluation { output, finding: self.end(&run.end, &counted(run.steps as usize, "step")) }
    }

    fn end(&self, end: &End, steps: &str) -> Finding {
        let stuck = format!("the program is stuck after {steps}");
        match end {
            End::Value | End::Normal => Finding::passed(String::new()),
            End::Error => Finding::failed(format!("the program ended in an error after {steps}")),
            End::Stuck(None) => Finding::failed(stuck),
            End::Stuck(Some(why)) => Finding { reason: Some(stuck), ..self.painter.refuted(why) },
            End::OutOfSteps => {
                Finding::undecided(format!("the program has not ended after {steps}; --steps allows more"))
            }
            End::Undecided(Doubt::Unrunnable(why)) => {
                Finding::undecided(format!("the program cannot run: {why}"))
            }
            End::Undecided(doubt) => {
                let why = self.painter.doubted(doubt).reason.unwrap_or_default();
                Finding::undecided(format!("the program stopped after {steps}: {why}"))
            }
        }
    }

    fn failure(&self, failure: &Failure) -> Finding {
        match failure {
            Failure::Undefined(term) => Finding::failed(self.painter.undefined(term, "`")),
            Failure::Undecided(doubt) => self.painter.doubted(doubt),
        }
    }
}

fn has_unknowns(input: &Input) -> bool {
    let terms = match input {
        Input::Program(term) => std::slice::from_ref(term),
        Input::State(state) => state,
    };
    let mut found = false;
    for term in terms {
        term.walk(&mut |part| found |= matches!(part.kind, TermKind::Wildcard | TermKind::Var(_)));
    }
    found
}
