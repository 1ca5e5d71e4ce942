//! Definitions from `test-data/machine`, and questions about them as text.

use std::{fs, path::Path};

use lower::{Input, Loaded};
use machine::{Program, Run, RunOptions, Verdict};
use model::{Budget, Formula, Term};
use notation::Printer;

pub const BUDGET: u64 = 2_000_000;

pub struct Definition {
    pub loaded: Loaded,
    pub program: Program,
    pub printer: Printer,
}

impl Definition {
    /// `path` is relative to the root of the repository.
    pub fn open(path: &str) -> Definition {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
        let text = fs::read_to_string(&path).unwrap();
        Definition::of(lower::load(&path, &text, &mut |path| fs::read_to_string(path)))
    }

    pub fn of(loaded: Loaded) -> Definition {
        let errors = loaded.faults.iter().filter(|fault| fault.code.severity == model::Severity::Error);
        let errors: Vec<_> =
            errors.map(|fault| format!("`{}`: {}", loaded.text(fault.at), fault.message)).collect();
        assert_eq!(errors, Vec::<String>::new());
        let language = lower::complete(&loaded.language);
        Definition { program: Program::compile(&language), printer: Printer::new(&language.grammar), loaded }
    }

    pub fn formula(&self, text: &str) -> Formula {
        lower::read_formula(&self.loaded.scope, text)
            .unwrap_or_else(|fault| panic!("{text}: {}", fault.message))
            .value
    }

    pub fn term(&self, text: &str) -> Term {
        match lower::read_term(&self.loaded.scope, &self.loaded.language, text).map(|read| read.value) {
            Ok(Input::Program(term)) => term,
            Ok(Input::State(mut state)) => state.remove(0),
            Err(fault) => panic!("{text}: {}", fault.message),
        }
    }

    pub fn derive(&self, text: &str) -> Verdict {
        machine::derive(&self.program, &self.formula(text), &[], &mut Budget::uncancellable(BUDGET))
    }

    /// `None` if it is undecided.
    pub fn holds(&self, text: &str) -> Option<bool> {
        match self.derive(text) {
            Verdict::Proved(_) => Some(true),
            Verdict::Refuted(_) => Some(false),
            Verdict::Undecided(_) => None,
        }
    }

    pub fn run(&self, term: &Term, max_steps: u64) -> Run {
        let budget = &mut Budget::uncancellable(100 * BUDGET);
        let (state, givens) = machine::start(&self.program, term, budget).unwrap();
        machine::run(&self.program, &state, &givens, RunOptions { max_steps, trace: None }, budget)
    }
}
