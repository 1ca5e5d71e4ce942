//! Definitions from the repository or from text, and searches on them.

use std::{fs, path::Path};

use lower::Loaded;
use model::Budget;
use notation::Printer;
use refute::{Case, Counterexample, Options, Property, Search, Subject, Verdict};

/// Enough to find each planted fault of these tests.
const HUNT: u64 = 3_000_000;
/// What a property that holds is given.
const TRIAL: u64 = 40_000;

pub struct Definition {
    loaded: Loaded,
    pub subject: Subject,
    pub printer: Printer,
}

impl Definition {
    /// `path` is relative to `examples`.
    pub fn open(path: &str) -> Definition {
        Definition::of(&format!("language Opened\nuse \"{path}\"\n"))
    }

    /// The text may `use` the examples.
    pub fn of(text: &str) -> Definition {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/unsaved.lan");
        let loaded = lower::load(&path, text, &mut |path| fs::read_to_string(path));
        let errors = loaded.faults.iter().filter(|fault| fault.code.severity == model::Severity::Error);
        let errors: Vec<_> =
            errors.map(|fault| format!("`{}`: {}", loaded.text(fault.at), fault.message)).collect();
        assert_eq!(errors, Vec::<String>::new());
        let subject = Subject::new(&lower::complete(&loaded.language));
        Definition { printer: Printer::new(&subject.language().grammar), subject, loaded }
    }

    pub fn property(&self, name: &str) -> &Property {
        self.subject.properties().iter().find(|property| property.name == name).unwrap()
    }

    pub fn search(&self, name: &str, options: &Options, work: u64) -> Search {
        refute::search(&self.subject, self.property(name), options, &mut Budget::uncancellable(work))
    }

    pub fn trial(&self, name: &str) -> Search {
        self.search(name, &Options::default(), TRIAL)
    }

    pub fn case(&self, name: &str) -> Case {
        match self.search(name, &Options::default(), HUNT).verdict {
            Verdict::Failed(case) => case,
            other => panic!("{name}: {other:?}"),
        }
    }

    pub fn counterexample(&self, name: &str) -> Counterexample {
        let budget = &mut Budget::uncancellable(refute::EXPLAIN_WORK / 10);
        refute::explain(&self.subject, self.property(name), &self.case(name), budget)
    }

    pub fn summary(&self, name: &str) -> String {
        self.counterexample(name).summary(&self.printer)
    }

    /// The name or else the text of the first three suspects.
    pub fn suspects(&self, name: &str) -> Vec<String> {
        let blame = self.counterexample(name).blame.into_iter().take(3);
        blame
            .map(|suspect| {
                suspect.name.map_or(self.loaded.text(suspect.origin).into(), |name| name.to_string())
            })
            .collect()
    }

    /// Whether the machine derives the formula.
    pub fn holds(&self, formula: &model::Formula) -> Option<bool> {
        let program = machine::Program::compile(self.subject.language());
        match machine::derive(&program, formula, &[], &mut Budget::uncancellable(HUNT)) {
            machine::Verdict::Proved(_) => Some(true),
            machine::Verdict::Refuted(_) => Some(false),
            machine::Verdict::Undecided(_) => None,
        }
    }
}

/// A sound classic language, which tests then break.
pub const CLASSIC: &str = "\
Expression E ::= x | (abs T (x)E) | (app E E) | (yes) | (no) | (if E E E)
Type T ::= (bool) | (arrow T T)
Value V ::= (abs T R) | (yes) | (no)
Error ::=
Context C ::= [] | (app C e) | (app v C) | (if C e e)

Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
Gamma |- (app E1 E2) : T2 <== Gamma |- E1 : (arrow T1 T2) /\\ Gamma |- E2 : T1.
Gamma |- (yes) : (bool).
Gamma |- (no) : (bool).
Gamma |- (if E1 E2 E3) : T <== Gamma |- E1 : (bool) /\\ Gamma |- E2 : T /\\ Gamma |- E3 : T.

(app (abs T R) V) --> R[V/x] <== value V.
(if (yes) E1 E2) --> E1.
(if (no) E1 E2) --> E2.
";

pub fn edited(from: &str, to: &str) -> Definition {
    assert!(CLASSIC.contains(from), "{from}");
    Definition::of(&CLASSIC.replacen(from, to, 1))
}
