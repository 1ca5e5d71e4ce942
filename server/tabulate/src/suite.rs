//! Tests from the rows of a table. Each is run by value before it is offered.

use machine::{
    Failure, Program, Verdict,
    lazy::{Domain, Evaluation, Row},
};
use model::{Budget, Definition, FormulaKind, Origin, Relation, Role, Symbol, Term, TermKind, Type};
use rustc_hash::FxHashSet;

use crate::{Summary, Table, coverage, functional::operand, spell::Speller, subject::Kind, variables};

/// The work that the run of one test may take.
const TEST_WORK: u64 = 1_000_000;

/// Which rows get a test.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    /// The first of each result.
    EachResult,
    /// Those that evaluate one of these parts of a `.fun` file that the tests before them do not.
    Reaching(&'a [Origin]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    /// The claim of each test.
    pub claims: Vec<String>,
    /// Why a row has no test, for each that should have had one.
    pub notes: Vec<String>,
    pub summary: Summary,
}

impl Suite {
    /// `test` items with names that are not taken, and a comment for each note.
    pub fn items(&self, title: &str, taken: &[Symbol]) -> Vec<String> {
        let is_word = title.chars().all(|it| it.is_alphanumeric() || it == '_');
        let names = (1..).map(|number| format!("{}_{number}", if is_word { title } else { "row" }));
        let names = names.filter(|name| taken.iter().all(|other| other.as_str() != name));
        let tests = self.claims.iter().zip(names).map(|(claim, name)| format!("test {name}: {claim}"));
        tests.chain(self.notes.iter().map(|note| format!("// {}", note.replace('\n', " ")))).collect()
    }
}

impl Table<'_> {
    /// Looks at no more than `limit` rows.
    pub fn tests(&self, choice: Choice, limit: u64, budget: &mut Budget) -> Suite {
        let domain = Domain::new(&self.program);
        let speller = Speller::new(self, &domain);
        let (mut claims, mut notes, mut results) = (Vec::new(), Vec::new(), FxHashSet::default());
        let mut holes = if let Choice::Reaching(holes) = choice { holes.to_vec() } else { Vec::new() };
        let mut test = |row: Row, budget: &mut Budget| {
            let line = speller.line(&row);
            if matches!(choice, Choice::EachResult) && results.contains(&line.result) {
                return true;
            }
            let Some(inputs) = self.instance(&domain, &row.class, budget) else {
                notes.push(format!("no input was found for the row `{}`", line.inputs.join(", ")));
                return true;
            };
            let mut own = budget.part(TEST_WORK);
            let (claim, reached) = self.claim(&speller, &inputs, !holes.is_empty(), &mut own);
            _ = budget.spend(TEST_WORK - own.left() + 10 * self.subject.language.functions.len() as u64);
            let count = holes.len();
            holes.retain(|hole| claim.is_err() || !reached.contains(hole));
            match (claim, choice) {
                (Ok(claim), Choice::EachResult) => claims.push(claim),
                (Ok(claim), _) => claims.extend((holes.len() < count).then_some(claim)),
                (Err(note), Choice::EachResult) => notes.push(note),
                (Err(_), _) => {}
            }
            results.insert(line.result);
            matches!(choice, Choice::EachResult) || !holes.is_empty()
        };
        let summary = self.search(&domain, Evaluation::Lazy, limit, false, budget, &mut |row, budget| {
            row.into_iter().flat_map(|row| with_each_truth(&domain, row)).all(|row| test(row, budget))
        });
        Suite { claims, notes, summary }
    }

    /// What a test of these inputs claims, or why there is none; and, if asked, the parts that it evaluates.
    fn claim(
        &self,
        speller: &Speller,
        inputs: &[Term],
        watched: bool,
        budget: &mut Budget,
    ) -> (Result<String, String>, FxHashSet<Origin>) {
        let subject = self.subject;
        let Some((module, file)) = &subject.source else {
            return (self.paper_claim(speller, inputs, budget), FxHashSet::default());
        };
        let call = crate::closures::applied(&operand(&subject.title), inputs.to_vec());
        let language = lower::fun::extend(*file, module, &format!("tabulate {call}")).language;
        let is_call = |it: &&std::sync::Arc<Definition>| it.role == Role::Tabulate;
        let Some(entry) =
            language.modules[0].definitions.iter().find(is_call).map(|it| lower::fun::entry(it))
        else {
            return (Err(format!("`{call}` cannot be written")), FxHashSet::default());
        };
        let program = Program::compile(&language);
        let claim =
            run(&program, &entry, &call, budget).map(|value| format!("{call} = {}", speller.term(&value)));
        let reached =
            (watched && claim.is_ok()).then(|| coverage::reached(&program, entry, budget)).flatten();
        (claim, reached.unwrap_or_default())
    }

    fn paper_claim(&self, speller: &Speller, inputs: &[Term], budget: &mut Budget) -> Result<String, String> {
        match &self.subject.kind {
            Kind::Function(call) => {
                let call = self.on(call, inputs);
                let value = run(&self.program, &call, &speller.term(&call), budget)?;
                Ok(speller.formula(&FormulaKind::Relation(Relation::Equal, call.into(), value.into()).into()))
            }
            Kind::Formula { formula, .. } => {
                let mut formula = formula.clone();
                formula.for_each_term_mut(&mut |term| *term = self.on(term, inputs));
                match machine::derive(&self.program, &formula, &[], budget) {
                    Verdict::Proved(_) => Ok(speller.formula(&formula)),
                    _ => Err(format!("`{}` was not derived", speller.formula(&formula))),
                }
            }
        }
    }
}

/// A result that holds an unknown boolean stands for two results.
fn with_each_truth(domain: &Domain, row: Row) -> Vec<Row> {
    let (boolean, shown) = (
        domain.id(&Type::Named(Type::BOOL.into())),
        row.result.iter().flat_map(variables).collect::<Vec<_>>(),
    );
    let Some(unknown) = row.class.unknowns.iter().find(|it| it.ty == boolean && shown.contains(&it.name))
    else {
        return vec![row];
    };
    let with = |truth: bool| {
        let mut row = row.clone();
        let calls = row
            .class
            .unknowns
            .iter_mut()
            .flat_map(|it| &mut it.calls)
            .flat_map(|(argument, result)| [argument, result]);
        for term in row.class.inputs.iter_mut().chain(calls).chain(&mut row.result) {
            term.substitute(&|name| (name == unknown.name).then(|| TermKind::Bool(truth).into()));
        }
        row
    };
    [false, true].map(with).into()
}

fn run(program: &Program, call: &Term, text: &str, budget: &mut Budget) -> Result<Term, String> {
    let value = machine::evaluate(program, call, budget).map_err(|failure| match failure {
        Failure::Undefined(_) => format!("`{text}` is stuck"),
        Failure::Undecided(_) => {
            format!("`{text}` does not end within {TEST_WORK} steps when it is run by value")
        }
    })?;
    if value.any(|part| matches!(part.kind, TermKind::Closure(..))) {
        Err(format!("`{text}` gives a function, which a test cannot compare"))
    } else {
        Ok(value)
    }
}
