//! What tests look at: the parts of their inputs, and the parts of the functions that they run.

use machine::{
    Program,
    lazy::{Class, Domain, Driver, Ending, Evaluation, Observer, Question, Row},
};
use model::{
    Budget, Claim, FileId, FormulaKind, Language, Module, NodeId, Origin, Role, Term, TermKind, Test,
};
use rustc_hash::FxHashSet;

use crate::{Line, Narrowing, Subject, Table, spell::Speller, subject::Kind, table::Judge, variables};

/// So deep that one pass does, where there is one path.
const ONE_PASS: u32 = u32::MAX - 1;

/// The widest class of inputs that take the same path as those of a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Neighbourhood {
    pub function: String,
    pub columns: Vec<String>,
    pub line: Line,
}

/// That of the first call in the test. `file` is given for a `.fun` file.
pub fn neighbourhood(
    language: &Language,
    file: Option<FileId>,
    test: &Test,
    budget: &mut Budget,
) -> Option<Neighbourhood> {
    let Claim::Holds(claim) = &test.claim else { return None };
    let mut calls = Vec::new();
    claim.walk_terms(&mut |term| match &term.kind {
        TermKind::Call(name, arguments) if !arguments.is_empty() && variables(term).is_empty() => {
            calls.push((*name, arguments))
        }
        _ => {}
    });
    let (subject, arguments) = calls.into_iter().find_map(|(name, arguments)| {
        let subject = match file {
            Some(file) => {
                let module = language.modules.first()?;
                let is_called = |it: &&std::sync::Arc<model::Definition>| {
                    it.id.occurrence != Module::PRELUDE
                        && lower::fun::entry(it).kind == TermKind::Call(name, Vec::new())
                };
                let name = module.definitions.iter().find(is_called)?.name()?;
                Subject::expression(module, file, &name, Narrowing::default()).ok()?
            }
            None => Subject::function(language, language.functions.iter().find(|it| it.name == name)?),
        };
        (subject.inputs.len() == arguments.len()).then_some((subject, arguments))
    })?;
    let subject = subject.knowing(language);
    let table = Table::new(&subject, &refine::NoSolver, &|| false);
    let values: Vec<Term> = arguments
        .iter()
        .map(|it| machine::evaluate(&table.program, it, budget).ok())
        .collect::<Option<_>>()?;
    let line = table.around(&values, budget)?;
    Some(Neighbourhood { function: subject.title.clone(), columns: subject.columns(), line })
}

impl Table<'_> {
    /// The row that holds the values. It takes one run, and no search.
    pub fn around(&self, values: &[Term], budget: &mut Budget) -> Option<Line> {
        let Kind::Function(call) = &self.subject.kind else { return None };
        let (domain, mut found) = (Domain::new(&self.program), None);
        let holds_values =
            |class: &Class, budget: &mut Budget| self.meanings(&domain, class, values, budget).is_some();
        let mut first = |row: Option<Row>, _: &mut Budget| {
            found = row;
            false
        };
        let mut judge = Judge::new(self, &domain);
        judge.filter = Some(&holds_values);
        judge.sink = Some(&mut first);
        Driver::new(&domain, &self.question(&[], Some(call))).table(
            &self.everything(&domain),
            ONE_PASS,
            &mut judge,
            budget,
        );
        Some(Speller::new(self, &domain).line(&found?))
    }
}

/// Takes the one row of a term that has no unknowns.
struct Ended(bool);

impl Observer for Ended {
    fn admits(&mut self, _: &Class, _: &mut Budget) -> bool {
        true
    }

    fn row(&mut self, row: Option<Row>, _: &mut Budget) -> bool {
        self.0 = row.is_some_and(|row| row.result.is_ok());
        true
    }
}

/// The terms that a lazy run evaluates, if it ends with a value.
pub(crate) fn reached(program: &Program, body: Term, budget: &mut Budget) -> Option<FxHashSet<Origin>> {
    let question = Question {
        inputs: Vec::new(),
        assumed: Vec::new(),
        body,
        wanted: None,
        evaluation: Evaluation::Watched,
    };
    let (domain, mut ended) = (Domain::new(program), Ended(false));
    let mut driver = Driver::new(&domain, &question);
    let ending = driver.table(&Class::default(), ONE_PASS, &mut ended, budget);
    (ended.0 && ending == Ending::Complete).then(|| driver.reached().clone())
}

/// The expressions that no test of a `.fun` file evaluates, in the definitions that some test runs: any
/// other could stand in their place. Those inside another are listed too. It is empty if a test has no value.
pub fn unreached(module: &Module, file: FileId, budget: &mut Budget) -> Vec<Origin> {
    let language = lower::fun::extend(file, module, "").language;
    let tests = module
        .definitions
        .iter()
        .filter(|it| matches!(it.role, Role::Test(_)))
        .map(|it| lower::fun::entry(it));
    let Some(reached) =
        reached(&Program::compile(&language), TermKind::Tuple(tests.collect()).into(), budget)
    else {
        return Vec::new();
    };
    let run: FxHashSet<_> = reached.iter().map(|origin| origin.item).collect();
    let own =
        module.definitions.iter().filter(|it| it.name().is_some() && it.id.occurrence != Module::PRELUDE);
    let watched: FxHashSet<_> = own.map(|definition| definition.id).filter(|id| run.contains(id)).collect();
    let mut holes = Vec::new();
    for function in language.functions.iter().filter(|function| watched.contains(&function.id)) {
        let mut note = |term: &Term| term.walk(&mut |part| holes.push(function.id.at(part.node)));
        for clause in &function.clauses {
            note(&clause.body);
            if let Some(guard) = &clause.guard {
                guard.walk(&mut |part| {
                    if let FormulaKind::Holds(test) = &part.kind {
                        note(test);
                    }
                });
            }
        }
    }
    holes.retain(|hole| hole.node != NodeId::WHOLE && !reached.contains(hole));
    holes.sort();
    holes.dedup();
    holes
}
