//! Runs a subject, and keeps its search to the classes that are possible and within its bounds.

use std::cell::RefCell;

use machine::{
    Doubt, Program,
    lazy::{
        Class, Domain, Driver, Ending, Evaluation, Observer, Question, Row, Solutions, Unknown, solutions,
    },
};
use model::{Budget, Formula, FormulaKind, Prim, Symbol, Term, TermKind, Type, Var, wording::counted};
use refine::{Answer, Solver};

use crate::{
    Line, Subject,
    conditions::Conditions,
    solve::{Solved, solve},
    spell::Speller,
    subject::{Kind, has_judgment},
    variable,
};

/// How many choices deep a bound is followed into what a class leaves open.
const HORIZON: u32 = 8;
/// What one linear question to the solver counts as.
const SOLVER_WORK: u64 = 4_000;
/// A solver takes long to give up, so after this many times it is not asked again.
const MAX_REFUSALS: usize = 3;
/// What one fact of a class counts as, each time that it is judged.
const FACT_WORK: u64 = 20;

pub struct Table<'a> {
    pub(crate) subject: &'a Subject,
    pub(crate) program: Program,
    solver: &'a dyn Solver,
    cancelled: &'a dyn Fn() -> bool,
    /// Why the solver gave up, each time that it did.
    refusals: RefCell<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub rows: u64,
    pub ending: Ending,
    /// Why some rows may have conditions that cannot hold.
    pub unsure: Option<String>,
    /// Whether the table is one within bounds.
    pub bounded: bool,
}

impl Summary {
    pub fn is_complete(&self) -> bool {
        self.ending == Ending::Complete
    }

    /// Whether higher limits could give more rows.
    pub fn may_go_on(&self) -> bool {
        matches!(self.ending, Ending::Enough | Ending::Partial(Doubt::Stopped(_)))
    }

    /// "4 rows, complete"
    pub fn sentence(&self) -> String {
        let state = match &self.ending {
            Ending::Complete if self.bounded => "complete within the bounds".into(),
            Ending::Complete => "complete".into(),
            Ending::Enough => "partial: cut at the limit on rows".into(),
            Ending::Partial(doubt) => format!("partial: {doubt}"),
        };
        let unsure = self.unsure.as_ref().map(|why| format!("; some conditions may be impossible, as {why}"));
        format!("{}, {state}{}", counted(self.rows as usize, "row"), unsure.unwrap_or_default())
    }
}

/// What takes the rows of a search. It returns whether to go on.
pub(crate) type Sink<'s> = &'s mut dyn FnMut(Option<Row>, &mut Budget) -> bool;

/// Says which classes to follow, in place of the solver and the bounds.
type Filter<'f> = &'f dyn Fn(&Class, &mut Budget) -> bool;

/// Admits the classes whose facts can hold.
pub(crate) struct Judge<'j> {
    table: &'j Table<'j>,
    domain: &'j Domain<'j>,
    /// Each runs a condition that a class must be able to meet, and says whether that is a bound.
    probes: Vec<(Driver<'j>, bool)>,
    /// It runs all the bounds, which a row must be able to meet together.
    bounds: Option<Driver<'j>>,
    /// The last class that the probes admitted.
    admitted: Class,
    pub(crate) filter: Option<Filter<'j>>,
    pub(crate) sink: Option<Sink<'j>>,
    only_counts: bool,
    unsure: Option<String>,
}

impl<'j> Judge<'j> {
    pub(crate) fn new(table: &'j Table<'j>, domain: &'j Domain<'j>) -> Judge<'j> {
        let (probes, bounds, admitted, filter, sink, only_counts, unsure) = Default::default();
        Judge { table, domain, probes, bounds, admitted, filter, sink, only_counts, unsure }
    }
}

impl Observer for Judge<'_> {
    fn sees_all(&self) -> bool {
        !self.probes.is_empty() || self.filter.is_some()
    }

    fn admits(&mut self, class: &Class, budget: &mut Budget) -> bool {
        if let Some(filter) = self.filter {
            return filter(class, budget);
        }
        if self.sees_all() && self.admitted == *class {
            return true;
        }
        let mut unsure = None;
        if !class.facts.is_empty() {
            match self.table.solve(&self.table.conditions(self.domain, class), budget) {
                Solved::Impossible => return false,
                Solved::Unsure(why) => unsure = Some(why),
                Solved::Possible(_) => {}
            }
            _ = budget.spend(FACT_WORK * class.facts.len() as u64);
        }
        let mut plain = Judge::new(self.table, self.domain);
        for (probe, is_bound) in &mut self.probes {
            if !probe.may_hold(class, 0, &mut plain, budget)
                || (*is_bound && probe.was_vague() && !probe.may_hold(class, HORIZON, &mut plain, budget))
            {
                return false;
            }
        }
        if self.sees_all() {
            self.admitted = class.clone();
        }
        self.unsure = self.unsure.take().or(unsure);
        true
    }

    fn only_counts(&self) -> bool {
        self.only_counts
    }

    fn row(&mut self, row: Option<Row>, budget: &mut Budget) -> bool {
        let is_within = |(row, bounds): (&Row, &mut Driver)| {
            bounds.may_hold(&row.class, HORIZON, &mut Judge::new(self.table, self.domain), budget)
        };
        !row.as_ref().zip(self.bounds.as_mut()).is_none_or(is_within)
            || self.sink.as_mut().is_some_and(|sink| sink(row, budget))
    }
}

impl<'a> Table<'a> {
    /// The work that a table may take, unless it is given more.
    pub const WORK: u64 = 20_000_000;

    pub fn new(subject: &'a Subject, solver: &'a dyn Solver, cancelled: &'a dyn Fn() -> bool) -> Table<'a> {
        Table {
            subject,
            program: Program::compile(&subject.language),
            solver,
            cancelled,
            refusals: RefCell::default(),
        }
    }

    /// Gives `each` at most `limit` rows as they are found, until it returns `false`.
    pub fn lines(&self, limit: u64, budget: &mut Budget, each: &mut dyn FnMut(Line) -> bool) -> Summary {
        let domain = Domain::new(&self.program);
        let speller = Speller::new(self, &domain);
        self.search(&domain, Evaluation::Lazy, limit, false, budget, &mut |row, budget| {
            row.is_none_or(|row| {
                let line = speller.line(&row);
                _ = budget
                    .spend(line.inputs.iter().chain([&line.result]).map(|text| text.len() as u64).sum());
                each(line)
            })
        })
    }

    /// The rows as terms.
    pub fn rows(&self, limit: u64, budget: &mut Budget) -> (Vec<Row>, Summary) {
        let mut rows = Vec::new();
        let summary = self.search(
            &Domain::new(&self.program),
            Evaluation::Lazy,
            limit,
            false,
            budget,
            &mut |row, _| {
                rows.extend(row);
                true
            },
        );
        (rows, summary)
    }

    pub fn count(&self, limit: u64, budget: &mut Budget) -> Summary {
        self.search(&Domain::new(&self.program), Evaluation::Lazy, limit, true, budget, &mut |_, _| true)
    }

    /// The first class on which the function is stuck when it is run by value. It surely has an instance.
    pub fn stuck(&self, budget: &mut Budget) -> Option<(Line, crate::Stuck)> {
        if !self.subject.is_function() {
            return None;
        }
        let (domain, mut found) = (Domain::new(&self.program), None);
        self.search(&domain, Evaluation::ByValue, u64::MAX, false, budget, &mut |row, budget| {
            if let Some(row @ Row { result: Err(stuck), .. }) = &row
                && self.instance(&domain, &row.class, budget).is_some()
            {
                found = Some((Speller::new(self, &domain).line(row), *stuck));
            }
            found.is_none()
        });
        found
    }

    pub(crate) fn question(&self, assumed: &[Formula], body: Option<&Term>) -> Question {
        Question {
            inputs: self.subject.inputs.iter().map(|(name, _)| *name).collect(),
            assumed: assumed.to_vec(),
            body: body.cloned().unwrap_or_else(|| TermKind::Bool(true).into()),
            wanted: None,
            evaluation: Evaluation::Lazy,
        }
    }

    /// The class of all inputs.
    pub(crate) fn everything(&self, domain: &Domain) -> Class {
        let inputs = &self.subject.inputs;
        let unknown =
            |(name, ty): &(Symbol, Type)| Unknown { name: *name, ty: domain.id(ty), calls: Vec::new() };
        Class {
            inputs: inputs.iter().map(|(name, _)| variable(*name)).collect(),
            unknowns: inputs.iter().map(unknown).collect(),
            facts: Vec::new(),
        }
    }

    pub(crate) fn search(
        &self,
        domain: &Domain,
        evaluation: Evaluation,
        limit: u64,
        only_counts: bool,
        budget: &mut Budget,
        each: Sink,
    ) -> Summary {
        let (subject, mut rows) = (self.subject, 0);
        let mut sink = |row: Option<Row>, budget: &mut Budget| {
            if subject.wanted.is_some() && row.as_ref().is_some_and(|row| row.result.is_err()) {
                return true;
            }
            // One row past the limit shows that the table is not complete.
            let has_room = rows < limit;
            rows += u64::from(has_room);
            has_room && each(row, budget)
        };
        let mut judge = Judge { only_counts, sink: Some(&mut sink), ..Judge::new(self, domain) };
        let is_probed = |bound: &&Formula| subject.is_function() || !has_judgment(bound);
        let (probed, solved): (Vec<&Formula>, Vec<&Formula>) = subject.bounds.iter().partition(is_probed);
        let probed: Vec<Formula> = probed.into_iter().cloned().collect();
        judge.bounds = (!probed.is_empty()).then(|| Driver::new(domain, &self.question(&probed, None)));
        // Alone, a bound is seen to fail whatever the others need to know.
        let probes = probed.chunks(1).map(|bound| (bound, true));
        for (assumed, is_bound) in probes.chain(subject.implied.chunks(1).map(|it| (it, false))) {
            judge.probes.push((Driver::new(domain, &self.question(assumed, None)), is_bound));
        }
        let ending = match &subject.kind {
            Kind::Function(call) => {
                let question = Question {
                    wanted: subject.wanted.clone(),
                    evaluation,
                    ..self.question(&subject.assumed, Some(call))
                };
                Driver::new(domain, &question).table(&self.everything(domain), 1, &mut judge, budget)
            }
            Kind::Formula { formula, .. } => {
                let formulas =
                    subject.assumed.iter().chain(solved).chain([formula]).chain(&probed).cloned().collect();
                let unknowns = subject
                    .inputs
                    .iter()
                    .map(|(name, ty)| Var { name: *name, category: ty.sort() })
                    .collect();
                solutions(&self.program, &Solutions { formulas, unknowns }, &mut judge, budget)
            }
        };
        let unsure = judge.unsure.take();
        let ending = match ending {
            Ending::Partial(Doubt::Stopped(_) | Doubt::OutOfMemory) if rows == limit => Ending::Enough,
            ending => ending,
        };
        Summary { rows, ending, unsure, bounded: !subject.bounds.is_empty() }
    }

    /// The facts of the class, with what the refined sorts of its unknowns add.
    pub(crate) fn conditions(&self, domain: &Domain, class: &Class) -> Conditions {
        let mut more = Vec::new();
        for category in &self.subject.language.grammar.categories {
            let Some(Type::Refined { variable: own, predicate, .. }) = &category.refinement else { continue };
            let id = domain.id(&Type::Named(category.name));
            let mut mentioned = Vec::new();
            class.inputs.iter().for_each(|input| input.walk(&mut |part| mentioned.extend(part.as_var())));
            for var in mentioned
                .iter()
                .filter(|var| class.unknowns.iter().any(|it| it.name == var.name && it.ty == id))
            {
                for mut comparison in comparisons(predicate) {
                    comparison.substitute(&|name| (name == *own).then(|| TermKind::Var(*var).into()));
                    more.push(comparison);
                }
            }
        }
        Conditions::of(class, &self.subject.shown(), &more)
    }

    pub(crate) fn solve(&self, conditions: &Conditions, budget: &mut Budget) -> Solved {
        solve(conditions, &mut |query| {
            let mut refusals = self.refusals.borrow_mut();
            if let Some(why) = refusals.get(MAX_REFUSALS - 1) {
                return Err(why.clone());
            }
            // A budget that is spent stops the machine when it next runs.
            _ = budget.spend(if conditions.are_linear() { SOLVER_WORK } else { 10 * SOLVER_WORK });
            match self.solver.solve(query, self.cancelled) {
                Answer::Unsatisfiable => Ok(None),
                Answer::Satisfiable(values) => Ok(Some(values)),
                Answer::Unknown(doubt) => Err(refusals.push_mut(doubt.reason).clone()),
            }
        })
    }
}

/// The conjuncts of a predicate that compare sums.
fn comparisons(predicate: &Formula) -> Vec<Term> {
    let has_call = predicate.any_term(|term| matches!(term.kind, TermKind::Call(..)));
    match &predicate.kind {
        FormulaKind::And(parts) => parts.iter().flat_map(comparisons).collect(),
        FormulaKind::Relation(relation, left, right) if relation.opposite().is_some() && !has_call => {
            vec![Term::prim(Prim::Test(*relation), [left.unplaced(), right.unplaced()])]
        }
        _ => Vec::new(),
    }
}
