//! The properties of a definition, for one command: searches, coverage, mutants and samples.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use db::File;
use machine::{Program, TestResult};
use model::{Budget, ItemId, Language, Origin, Rule, Symbol, Test};
use refute::{Mutant, Options, Property, Subject};
use rustc_hash::FxHashSet;

use super::{
    finding::{Finding, used_rules},
    layout::Page,
    outcome::{self, Outcome},
    painter::Painter,
    runner::{self, Limit},
};
use crate::{Analysis, Verdict};

/// The work that a test of a mutant may take. A mutant that loops spends all of it.
const MUTANT_TEST_WORK: u64 = runner::WORK / 20;

/// How hard to search.
#[derive(Clone, Copy)]
pub struct Hunt<'a> {
    pub seed: u64,
    /// For each thread, in multiples of the editor's search.
    pub effort: f64,
    pub threads: usize,
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Hunt<'_> {
    fn work(&self) -> u64 {
        (self.effort * refute::QUICK_WORK as f64) as u64
    }

    fn options(&self) -> Options {
        Options { seed: self.seed, known: None }
    }
}

/// A rule, a clause or a production, and what is to be said about it.
pub struct Remark {
    pub name: String,
    pub at: Origin,
    pub text: String,
}

pub struct Mutation {
    pub planted: usize,
    pub unnoticed: Vec<Remark>,
}

pub struct Hunter<'a> {
    file: File,
    written: &'a Language,
    subject: Subject,
    painter: Painter<'a>,
}

impl<'a> Hunter<'a> {
    pub(super) fn new(analysis: &'a Analysis, file: File, page: Page) -> Hunter<'a> {
        let subject = Subject::new(db::runnable(analysis.db(), file));
        let painter = Painter::with_grammar(analysis, file, page, &subject.language().grammar);
        Hunter { file, written: db::language(analysis.db(), file), subject, painter }
    }

    /// The stated ones, and then those that need no stating.
    pub fn properties(&self) -> &[Property] {
        self.subject.properties()
    }

    /// Why progress or preservation is not among them, and what to add.
    pub fn lack(&self) -> Option<String> {
        self.subject.lack().map(|lack| format!("{}\n  help: {}", lack.message, lack.help))
    }

    pub fn search(&self, property: &Property, hunt: Hunt) -> (Finding, Outcome) {
        let (options, work) = (hunt.options(), hunt.work());
        let search = match hunt.threads {
            1 => refute::search(&self.subject, property, &options, &mut Budget::new(work, hunt.cancelled)),
            threads => {
                refute::search_deep(&self.subject, property, &options, threads, work, hunt.cancelled, &|_| {})
            }
        };
        let outcome = Outcome::new(&self.subject, property, search, &|| false);
        (self.painter.searched(&outcome), outcome)
    }

    /// The rules and clauses that no case of these searches used, nor a derivation of a `chosen` test.
    pub fn unused(
        &self,
        outcomes: &[&Outcome],
        chosen: &dyn Fn(Symbol) -> bool,
        limit: Limit,
    ) -> Vec<Remark> {
        let runnable = db::runnable(self.painter.analysis.db(), self.file);
        let (program, mut tested) = (Program::compile(runnable), FxHashSet::default());
        for test in runnable.tests.iter().filter(|test| chosen(test.name)) {
            if let TestResult::Passed(proofs) = machine::test(&program, test, &mut limit.budget(runner::WORK))
            {
                for proof in &proofs {
                    let steps = proof.path.iter().flat_map(|path| &path.steps);
                    tested.extend(steps.flat_map(|step| &step.rules).map(|rule| rule.id));
                    tested.extend(used_rules(proof).into_iter().map(|(rule, _)| rule.id));
                }
            }
        }
        let efforts = outcomes.iter().map(|it| &it.search.effort);
        let reached = efforts.flat_map(|it| it.used.iter().chain(it.unused.iter().map(|it| &it.origin)));
        let reached: FxHashSet<_> = reached.map(|origin| origin.item).collect();
        let judgment = |rule: &Rule| rule.conclusion.as_judgment().map(|(name, _)| name);
        let rules = self.written.rules.iter();
        let searched: FxHashSet<_> =
            rules.clone().filter(|it| reached.contains(&it.id)).map(|it| judgment(it)).collect();
        let unsearched = rules.filter(|rule| !searched.contains(&judgment(rule)));
        let unsearched = unsearched.map(|rule| (rule.id.whole(), rule.name, "no property reaches it"));
        let missed = outcome::unused(outcomes.iter().copied());
        let missed = missed.into_iter().map(|it| (it.origin, it.name, "the search did not get to it"));
        (missed.chain(unsearched))
            .filter(|(at, ..)| !tested.contains(&at.item) && self.painter.analysis.locate(*at).is_some())
            .map(|(at, name, text)| self.remark(at, name, text.into()))
            .collect()
    }

    /// Plants each fault in the file's own items, and runs the tests and properties that `passes` names.
    /// `hunt.effort` is for each mutant.
    pub fn mutate(&self, passes: &(dyn Fn(Option<ItemId>, Symbol) -> bool + Sync), hunt: Hunt) -> Mutation {
        let db = self.painter.analysis.db();
        let runnable = db::runnable(db, self.file);
        // An Ott definition runs only with the rules that are inferred for it, which have no place.
        let written = if self.file.kind(db) == db::Kind::Ott { runnable } else { self.written };
        let mut mutants = refute::mutants(written);
        mutants.retain(|it| db::is_own(db, self.file, it.at.item) && db::place(db, it.at).is_some());
        let program = Program::compile(runnable);
        let tests = runnable.tests.iter().filter(|test| passes(Some(test.id), test.name));
        // A test that is slow anyway gets the work that it is known to pass with.
        let work = |test: &Test| {
            if holds(&program, test, Budget::new(MUTANT_TEST_WORK, hunt.cancelled)) {
                MUTANT_TEST_WORK
            } else {
                runner::WORK
            }
        };
        let tests: Vec<_> = tests.map(|test| (&**test, work(test))).collect();
        let is_noticed = |mutant: &Mutant| {
            let language = lower::complete(&mutant.apply(written));
            let program = Program::compile(&language);
            tests.iter().any(|(test, work)| !holds(&program, test, Budget::new(*work, hunt.cancelled)))
                || is_refuted(&language, passes, hunt)
        };

        let next = AtomicUsize::new(0);
        let take = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indices
                .take_while(|it| *it < mutants.len())
                .filter(|it| !is_noticed(&mutants[*it]))
                .collect::<Vec<_>>()
        };
        let mut unnoticed: Vec<usize> = thread::scope(|scope| {
            let start = |_| thread::Builder::new().stack_size(model::STACK_BYTES).spawn_scoped(scope, take);
            let workers: Vec<_> =
                (0..hunt.threads).map(start).map(|it| it.expect("a thread starts")).collect();
            workers
                .into_iter()
                .flat_map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
                .collect()
        });
        unnoticed.sort();
        let printer = notation::Printer::new(&written.grammar);
        let remark = |it: &Mutant| self.remark(it.at, it.name, it.describe(&printer));
        Mutation {
            planted: mutants.len(),
            unnoticed: unnoticed.into_iter().map(|it| remark(&mutants[it])).collect(),
        }
    }

    /// Closed programs, each with its type.
    pub fn sample(
        &self,
        count: usize,
        size: u32,
        seed: u64,
        limit: Limit,
    ) -> Result<Vec<[String; 2]>, Finding> {
        let mut budget = limit.budget(runner::WORK.saturating_mul(1 + count as u64 / 100));
        let samples = refute::sample(&self.subject, count, size, seed, &mut budget);
        let samples = samples.map_err(|doubt| self.painter.doubted(&doubt))?;
        Ok(samples.iter().map(|it| [&it.term, &it.ty].map(|term| self.painter.whole_term(term))).collect())
    }

    /// What had to be added before the language had any program.
    pub fn additions(&self) -> Option<String> {
        outcome::additions(self.subject.opaque())
    }

    fn remark(&self, at: Origin, name: Option<Symbol>, text: String) -> Remark {
        Remark { name: self.painter.named(at, name), at, text }
    }
}

fn holds(program: &Program, test: &Test, mut budget: Budget) -> bool {
    matches!(machine::test(program, test, &mut budget), TestResult::Passed(_))
}

/// Whether `test` would now report one of the properties.
fn is_refuted(language: &Language, chosen: &dyn Fn(Option<ItemId>, Symbol) -> bool, hunt: Hunt) -> bool {
    let subject = Subject::new(language);
    let properties = subject.properties().iter().filter(|it| chosen(it.id, it.name));
    let properties: Vec<_> = properties.map(|it| (it, hunt.options())).collect();
    let results = refute::search_in_turn(&subject, &properties, hunt.work(), true, hunt.cancelled);
    results.iter().any(|it| outcome::verdict(it) != Verdict::Passed)
}
