//! A definition, compiled once for the questions of one command.

use std::path::Path;

use db::File;
use lower::{Input, Question, Read};
use machine::{Doubt, End, Failure, Program, RunOptions, Step};
use model::wording::counted;
use model::{Budget, Claim, Fault, Language, Term, TermKind, Test};
use text_size::TextRange;

use super::{finding::Finding, layout::Page, painter::Painter};
use crate::{Analysis, Diagnostic, refinement::broken_sort};

/// The work that one question may take. The editor and the command line share it, and so agree.
pub(super) const WORK: u64 = 20_000_000;

/// For a test that searches states. The editor spends it only when asked to.
pub(super) const SEARCH_WORK: u64 = 50 * WORK;

pub(super) fn on_every_core() -> machine::Limits {
    machine::Limits {
        threads: std::thread::available_parallelism().map_or(1, usize::from),
        ..machine::Limits::DEFAULT
    }
}

/// A trace may have no end, so it is aligned and printed this many lines at a time.
const ALIGNED_STEPS: usize = 100;

/// What ends a search that does not end by itself.
#[derive(Clone, Copy)]
pub enum Limit<'a> {
    /// A fixed amount of work, so that the answer repeats.
    Work,
    /// The same, unless it is cancelled first.
    WorkUnless(&'a dyn Fn() -> bool),
    Until(&'a dyn Fn() -> bool),
}

impl<'a> Limit<'a> {
    pub fn budget(self, work: u64) -> Budget<'a> {
        match self {
            Limit::Work => Budget::uncancellable(work),
            Limit::WorkUnless(cancelled) => Budget::new(work, cancelled),
            Limit::Until(expired) => Budget::new(u64::MAX, expired),
        }
    }
}

/// What a text from outside the definition says, or what is wrong with it.
pub type Reading<T> = Result<Read<T>, Fault<TextRange>>;

/// What is told of a run while it goes on.
pub enum Watch<'a> {
    Nothing,
    /// Each item of an output that only grows. The [`Evaluation`] has the rest.
    Output(&'a mut dyn FnMut(String)),
    /// The first state and each step, as lines.
    Trace(&'a mut dyn FnMut(String)),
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
    pub(super) written: &'a Language,
    language: &'a Language,
    pub(super) program: Program,
    pub(super) painter: Painter<'a>,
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
        let gaps = db::unrunnable(self.analysis.db(), self.file);
        found.extend(gaps.iter().filter_map(|fault| fault.moved(|span| Some(self.analysis.location(*span)))));
        crate::merge(found)
    }

    /// A formula as a test would write it, with its `given` values.
    pub fn formula(&self, text: &str) -> Reading<Question> {
        let mut read = lower::read_question(self.scope(), text)?;
        read.value.formula = lower::complete_formula(self.written, read.value.formula);
        Ok(read)
    }

    /// A term or a whole state, as a test would write it.
    pub fn term(&self, text: &str) -> Reading<Input> {
        lower::read_term(self.scope(), self.written, text)
    }

    /// The text of a program's file.
    pub fn program(&self, text: &str) -> Reading<Input> {
        let program = lower::read_program(self.scope(), self.written, text, model::NEVER)?;
        Ok(Read { value: Input::Program(program), warnings: Vec::new() })
    }

    pub fn derive(&self, Question { formula, given }: &Question, limit: Limit) -> Finding {
        if let Some(reason) = broken_sort(self.analysis, self.file, &|| Claim::Holds(formula.clone())) {
            return Finding::undecided(reason);
        }
        match machine::derive(&self.program, formula, given, &mut limit.budget(WORK)) {
            machine::Verdict::Proved(proof) => self.painter.proved(&[proof]),
            machine::Verdict::Refuted(why) => self.painter.refuted(&why),
            machine::Verdict::Undecided(doubt) => self.painter.doubted(&doubt),
        }
    }

    /// Inherited ones too.
    pub fn tests(&self) -> impl Iterator<Item = &'a Test> {
        self.language.tests.iter().map(|test| &**test)
    }

    /// A test that passes is not drawn, which can take far longer than running it.
    pub fn test(&self, test: &Test, limit: Limit) -> Finding {
        let searches = matches!(test.claim, Claim::Behaves(..));
        let budget = &mut limit.budget(if searches { SEARCH_WORK } else { WORK });
        match machine::test_within(&self.program, test, on_every_core(), &drop, budget) {
            machine::TestResult::Passed(_) => Finding::passed(String::new()),
            result => self.painter.tested(test, &result),
        }
    }

    pub fn hunter(&self) -> super::Hunter<'a> {
        super::Hunter::new(self.analysis, self.file, self.painter.page)
    }

    pub(super) fn scope(&self) -> &'a lower::Scope {
        db::scope(self.analysis.db(), self.file)
    }

    /// The first state, and the values that it gives.
    pub(super) fn start(
        &self,
        input: &Input,
        budget: &mut Budget,
    ) -> Result<(Vec<Term>, Vec<model::Given>), Finding> {
        if has_unknowns(input) {
            return Err(Finding::undecided("a program cannot hold an unknown; `derive` solves for those"));
        }
        if let Some(reason) = broken_sort(self.analysis, self.file, &|| Claim::Stuck(input.terms().to_vec()))
        {
            return Err(Finding::undecided(reason));
        }
        machine::start_from(&self.program, input, budget).map_err(|failure| self.failure(&failure))
    }

    /// Runs a program to its end.
    pub fn run(&self, input: Input, steps: u64, limit: Limit, watch: Watch) -> Evaluation {
        let mut budget = limit.budget(steps.max(Self::DEFAULT_STEPS).saturating_mul(Self::WORK_PER_STEP));
        let (state, given) = match self.start(&input, &mut budget) {
            Ok(started) => started,
            Err(finding) => return Evaluation { output: Vec::new(), finding },
        };
        let mut run = |trace: Option<&mut dyn FnMut(Step)>, print: Option<&mut dyn FnMut(Term)>| {
            let options = RunOptions { max_steps: steps, trace: trace.map(|it| it as _) };
            machine::run_printing(&self.program, (&state, &given), options, print, &mut budget)
        };
        let mut told = 0;
        let run = match watch {
            Watch::Nothing => run(None, None),
            Watch::Output(line) => {
                let mut print = |item| {
                    told += 1;
                    line(self.painter.item(&item));
                };
                run(None, Some(&mut print))
            }
            Watch::Trace(line) => {
                let mut rows = vec![(self.painter.first_state(&state), None)];
                let mut print = |rows| self.painter.page.labelled(rows).into_iter().for_each(&mut *line);
                let mut trace = |step| {
                    rows.push(self.painter.step(&step));
                    if rows.len() == ALIGNED_STEPS {
                        print(std::mem::take(&mut rows));
                    }
                };
                let run = run(Some(&mut trace), None);
                print(rows);
                run
            }
        };

        let output = match &run.output {
            Some(output) => output.iter().skip(told).map(|item| self.painter.item(item)).collect(),
            None if run.state.is_empty() => Vec::new(),
            None => vec![self.painter.whole_state(&run.state)],
        };
        Evaluation { output, finding: self.end(&run.end, &counted(run.steps as usize, "step")) }
    }

    pub(super) fn end(&self, end: &End, steps: &str) -> Finding {
        let stuck = format!("the program is stuck after {steps}");
        match end {
            End::Value | End::Normal => Finding::passed(String::new()),
            End::Error => Finding::failed(format!("the program ended in an error after {steps}")),
            End::Failed(errors) => {
                let errors: Vec<_> = errors.iter().map(|error| self.painter.status(error)).collect();
                Finding::failed(format!("the program ended in an error after {steps}: {}", errors.join(", ")))
            }
            End::Stuck(None) => Finding::failed(stuck),
            End::Stuck(Some(why)) => Finding { reason: Some(stuck), ..self.painter.refuted(why) },
            End::OutOfSteps => {
                Finding::undecided(format!("the program has not ended after {steps}; --steps allows more"))
            }
            End::Undecided(Doubt::Unrunnable(why)) => {
                Finding::undecided(format!("the program cannot run: {why}"))
            }
            End::Undecided(doubt) => {
                let why = self.doubted(doubt).reason.unwrap_or_default();
                Finding::undecided(format!("the program stopped after {steps}: {why}"))
            }
        }
    }

    fn failure(&self, failure: &Failure) -> Finding {
        match failure {
            Failure::Undefined(term) => Finding::failed(self.painter.undefined(term, "`")),
            Failure::Undecided(doubt) => self.doubted(doubt),
        }
    }

    fn doubted(&self, doubt: &Doubt) -> Finding {
        match doubt {
            Doubt::Stopped(model::Stop::Spent) | Doubt::OutOfMemory
                if !self.language.equations.is_empty() =>
            {
                Finding::undecided(format!("{doubt}; perhaps its equations never end"))
            }
            _ => self.painter.doubted(doubt),
        }
    }
}

fn has_unknowns(input: &Input) -> bool {
    input
        .terms()
        .iter()
        .any(|term| term.any(|part| matches!(part.kind, TermKind::Wildcard | TermKind::Var(_))))
}
