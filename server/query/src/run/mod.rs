//! Running a script on one language.

mod blame;
mod evaluate;
mod join;
mod render;
mod select;
mod verdict;
mod warnings;

use std::rc::Rc;

use model::{Budget, Code, Fault, Origin, Stop, code};
use rustc_hash::FxHashMap;

use crate::answer::{Answer, Outcome, Table, Unanswered};
use crate::script::{Body, Combinator, Plan, QueryId, Script, StatementKind, Subject};
use crate::tables::{Cell, Lineage, PlaceId, Relation, Tables, ValueId};

pub const FAILED_TEST: Code = code!(Error, "failed-test");
pub const TOO_LARGE: Code = code!(Error, "query-too-large");
pub const UNKNOWN_TABLE: Code = code!(Warning, "unknown-table");

/// Enough for any script that a person would wait for. A unit is about one cell read.
pub const BUDGET: u64 = 300_000_000;

/// The most cells that one table may have.
const MAX_CELLS: usize = 4_000_000;
/// The most memory that one statement's tables and computed values may take.
const MAX_BYTES: usize = 256 << 20;

/// The most offending rows that are shown, so that a test with very many still gets its verdict.
const MAX_OFFENDING: usize = 50_000;

/// Why a query was given up.
enum Halt {
    Stop(Stop),
    /// With how it is too large.
    TooLarge(String),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stop(stop)
    }
}

/// One script on one language. Its statements share what they compute.
pub struct Run<'r, 'a> {
    tables: &'r mut Tables<'a>,
    script: &'r Script,
    literals: Vec<Cell>,
    results: Vec<Option<Rc<Relation>>>,
    joined: Vec<[Lineage; 2]>,
    suffixed: FxHashMap<(ValueId, Option<usize>), ValueId>,
    /// A filter to leave out, while looking for rows that nearly qualify.
    relaxed: Option<(QueryId, usize)>,
    /// The query being computed, which a refusal points at.
    current: Option<Origin>,
    /// Done but not yet paid for.
    work: u64,
    /// The bytes of `results`, and of the rows that explain failures.
    held: usize,
    /// The bytes of the store when the statement began.
    store_before: usize,
    /// A computed value grew past its limit.
    overgrown: bool,
}

impl<'a> Tables<'a> {
    pub fn run<'r>(&'r mut self, script: &'r Script) -> Run<'r, 'a> {
        Run {
            literals: script.literals.iter().map(|&literal| self.store.literal(literal).into()).collect(),
            tables: self,
            script,
            results: vec![None; script.queries.len()],
            joined: Vec::new(),
            suffixed: FxHashMap::default(),
            relaxed: None,
            current: None,
            work: 0,
            held: 0,
            store_before: 0,
            overgrown: false,
        }
    }
}

impl Run<'_, '_> {
    /// Every numbered result, with all its rows.
    pub fn answers(&mut self, budget: &mut Budget) -> Vec<Answer> {
        let statements = self.script.statements.iter().enumerate();
        let numbered = statements.filter(|(_, statement)| statement.number.is_some());
        numbered.map(|(index, _)| self.answer(Subject::statement(index), usize::MAX, budget)).collect()
    }

    /// The tests alone. Only those that fail have rows, and only their first.
    pub fn verdicts(&mut self, budget: &mut Budget) -> Vec<Answer> {
        const ROWS: Rows = Rows { result: 0, offending: 100 };
        let statements = self.script.statements.iter().enumerate();
        let tests = statements.filter(|(_, statement)| statement.kind == StatementKind::Test);
        tests.map(|(index, _)| self.answer_with(Subject::statement(index), ROWS, budget)).collect()
    }

    pub fn answer(&mut self, subject: Subject, max_rows: usize, budget: &mut Budget) -> Answer {
        self.answer_with(subject, Rows { result: max_rows, offending: max_rows.min(MAX_OFFENDING) }, budget)
    }

    /// The rows of a name that the script defines, as at its end.
    pub fn table(&mut self, name: &str, budget: &mut Budget) -> Result<Table, Unanswered> {
        let definition = self.script.definitions.iter().find(|(defined, _)| *defined == name);
        let query = definition.and_then(|(_, query)| *query).ok_or(Unanswered::Invalid)?;
        self.attempt(self.script.query(query).at, |run| run.rendered(query, usize::MAX, budget))
    }

    fn answer_with(&mut self, subject: Subject, rows: Rows, budget: &mut Budget) -> Answer {
        let statement = &self.script.statements[subject.statement];
        let at = statement.id.whole();
        let outcome = self.attempt(at, |run| match (subject.part, &statement.body) {
            (Some(query), _) | (None, &Body::Query(query)) => {
                run.rendered(query, rows.result, budget).map(Outcome::Rows)
            }
            (None, Body::Test(test)) => run.test(statement, test, rows, budget),
            (None, Body::Invalid) => Ok(Outcome::Unanswered(Unanswered::Invalid)),
        });
        let number = statement.number.filter(|_| subject.part.is_none());
        Answer { statement: subject.statement, number, outcome: outcome.unwrap_or_else(Outcome::Unanswered) }
    }

    fn attempt<T>(
        &mut self,
        at: Origin,
        work: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Unanswered> {
        if self.held + size_of_val(&self.joined[..]) > MAX_BYTES / 2 {
            self.results.fill(None);
            (self.held, self.joined) = (0, Vec::new());
        }
        (self.store_before, self.current) = (self.tables.store.bytes(), None);
        let reason = match work(self) {
            Ok(answer) => return Ok(answer),
            Err(Halt::Stop(Stop::Cancelled)) => return Err(Unanswered::Cancelled),
            Err(Halt::Stop(Stop::Spent)) => "the script has used all the work that it may".to_owned(),
            Err(Halt::TooLarge(reason)) => reason,
        };
        let fault =
            Fault::new(TOO_LARGE, self.current.unwrap_or(at), format!("this query is too large: {reason}"));
        Err(Unanswered::Refused(Box::new(
            fault.help("tie its tables together with `=` in `WHERE`, or filter them first"),
        )))
    }

    fn rendered(&mut self, query: QueryId, max_rows: usize, budget: &mut Budget) -> Result<Table, Halt> {
        let relation = self.relation(query, budget)?;
        self.render(query, &relation, max_rows, budget)
    }

    /// The query and all that it is made from, except through those that `known` accepts, operands first.
    fn below(&self, query: QueryId, known: impl Fn(QueryId) -> bool) -> Vec<QueryId> {
        let (mut found, mut open) = (std::collections::BTreeSet::new(), vec![query]);
        while let Some(query) = open.pop() {
            if !known(query) && found.insert(query) {
                open.extend(self.script.query(query).plan.operands());
            }
        }
        found.into_iter().collect()
    }

    /// Works from the bottom up, since a chain of definitions may be too long to recurse on.
    fn relation(&mut self, query: QueryId, budget: &mut Budget) -> Result<Rc<Relation>, Halt> {
        for query in self.below(query, |query| self.results[query.0].is_some()) {
            self.current = Some(self.script.query(query).at);
            let relation = self.compute(query, budget)?;
            self.held += relation.bytes();
            self.results[query.0] = Some(relation);
            self.pay(budget)?;
        }
        self.current = None;
        Ok(self.computed(query))
    }

    fn computed(&self, query: QueryId) -> Rc<Relation> {
        self.results[query.0].clone().expect("operands are computed first")
    }

    fn compute(&mut self, query: QueryId, budget: &mut Budget) -> Result<Rc<Relation>, Halt> {
        let relation = match &self.script.query(query).plan {
            Plan::Base(base) => return Ok(self.tables.base(*base)),
            Plan::Category(name) => self.tables.category(*name),
            Plan::Row(value) => {
                let mut relation = Relation::new(1);
                let cell = self.evaluate(value, &evaluate::Row { cells: &[], count: 1, position: 0 });
                relation.push(&[cell], Lineage::Base(PlaceId::NOWHERE));
                relation
            }
            Plan::Select(select) => self.select(query, select, budget)?,
            Plan::Combination(first, rest) => {
                let mut relation = Relation::clone(&self.computed(*first));
                for &(combinator, operand) in rest {
                    let operand = self.computed(operand);
                    budget.spend(operand.cells().len() as u64)?;
                    if combinator == Combinator::Union {
                        fits((relation.len() + operand.len()) as u64, relation.width())?;
                        relation.append(&operand);
                    } else {
                        budget.spend(relation.cells().len() as u64)?;
                        relation = relation.sifted(&operand, combinator == Combinator::Intersect);
                    }
                }
                relation
            }
        };
        Ok(Rc::new(relation))
    }

    /// Settles the work done so far, and checks the memory that it took.
    #[inline]
    fn pay(&mut self, budget: &mut Budget) -> Result<(), Halt> {
        budget.spend(std::mem::take(&mut self.work) + 1)?;
        let bytes = self.held + size_of_val(&self.joined[..]) + self.tables.store.bytes() - self.store_before;
        if std::mem::take(&mut self.overgrown) {
            return Err(Halt::TooLarge(format!(
                "a cell would be over {} characters long",
                evaluate::MAX_SIZE
            )));
        }
        if bytes > MAX_BYTES {
            return Err(Halt::TooLarge(format!("it would take over {} MB of memory", MAX_BYTES >> 20)));
        }
        Ok(())
    }
}

/// How many rows to show of each kind of table.
#[derive(Clone, Copy)]
struct Rows {
    result: usize,
    offending: usize,
}

/// Refuses a table of at least this size, if that is too large.
#[inline]
fn fits(rows: u64, width: usize) -> Result<(), Halt> {
    let most = MAX_CELLS / width;
    match rows <= most as u64 {
        true => Ok(()),
        false => Err(Halt::TooLarge(format!("it comes to {rows} rows or more, and the limit is {most}"))),
    }
}
