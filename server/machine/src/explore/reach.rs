//! Questions about many steps: whether some path reaches a state, and what all the paths end in.
//!
//! One fast run answers most. Where it does not, the states are visited breadth first.

use model::{Budget, Formula, FormulaKind, Given, Relation, Symbol, Term, TermKind};

use super::{
    Limits,
    probe::Prober,
    space::{Space, StateId},
};
use crate::{
    Doubt, Path, Program, Proof, Reason, Verdict, WhyNot,
    clause::{Action, Clause, Way, named, var},
    code::ProcId,
    engine::Machine,
    heap::{Head, Ref},
    readback::Reader,
    run::{Runner, Stepper, read_state, step_formula},
    search::unknowns,
    variables::Occurrences,
};

/// How many steps of a path are told.
const STEPS_TOLD: usize = 100;
/// How far the first run goes, and the first look at other paths, before the long ones.
const SHORT_RUN: u64 = 10_000;
const SHORT_SEARCH: StateId = 1000;

/// A state that a `⟶*` asks for.
pub struct Goal<'f> {
    formula: &'f Formula,
    proc: ProcId,
    /// Whether the program may be anything, so that the first state would do. The last is more use.
    open: bool,
}

/// Where a state is: at the end of the run, or among those visited.
#[derive(Clone, Copy)]
pub enum Spot {
    Run,
    Visited(StateId),
}

pub struct Explorer<'p> {
    /// The run takes place on its reader's machine.
    space: Space<'p>,
    stepper: Stepper,
    runner: Runner,
    expanded: StateId,
    pub normal_forms: Vec<StateId>,
}

pub fn proof_by(program: &Program, judgment: Symbol, path: Path) -> Proof {
    let step = step_formula(program, judgment, &path.from, &path.to);
    let FormulaKind::Judgment(judgment, args) = step.kind else { unreachable!("a step is a judgment") };
    Proof { path: Some(path), ..Proof::plainly(FormulaKind::Steps(judgment, args).into()) }
}

fn results(machine: &Machine) -> Vec<Term> {
    Reader::new(machine).terms(&machine.results)
}

/// The judgment of a `⟶*`, and its two states, if the first has no unknowns.
fn ends(program: &Program, formula: &Formula) -> Option<(Symbol, Vec<Term>, Vec<Term>)> {
    let FormulaKind::Steps(judgment, args) = &formula.kind else { return None };
    let transition =
        (program.places(*judgment).len() == args.len()).then(|| program.transition(*judgment))?;
    let from: Vec<Term> = transition.iter().map(|&(input, _)| args[input].clone()).collect();
    let to = transition
        .iter()
        .map(|&(_, output)| output.map_or_else(crate::clause::any, |output| args[output].clone()));
    (!is_open(program, &from)).then(|| (*judgment, from, to.collect()))
}

pub(super) fn is_open(program: &Program, terms: &[Term]) -> bool {
    Occurrences::of_terms(terms).all.iter().any(|var| program.given(var.name).is_none())
        || terms.iter().any(|term| term.any(|part| part.kind == TermKind::Wildcard))
}

/// The verdict on a `⟶*` from a known state. `None` for any other formula.
pub fn reaches(
    program: &Program,
    question: &Formula,
    givens: &[Given],
    budget: &mut Budget,
) -> Option<Result<Verdict, Doubt>> {
    let explorer = Explorer::new(program, question, givens, budget)?;
    Some(explorer.and_then(|mut explorer| explorer.reach(question, budget)))
}

impl<'p> Explorer<'p> {
    pub fn new(
        program: &'p Program,
        question: &Formula,
        givens: &[Given],
        budget: &mut Budget,
    ) -> Option<Result<Self, Doubt>> {
        let (judgment, from, _) = ends(program, question)?;
        let mut make = || {
            let prober = Prober::new(program, judgment);
            let mut space = Space::new(prober, (&from, givens), Vec::new(), Limits::DEFAULT, budget)?;
            let stepper = Stepper::new(space.machine(), judgment, from.len())?;
            let first = space.load(0)?;
            let runner = stepper.start(space.machine(), &first);
            Ok(Explorer { space, stepper, runner, expanded: 0, normal_forms: Vec::new() })
        };
        Some(make())
    }

    pub fn goal<'f>(&mut self, formula: &'f Formula) -> Goal<'f> {
        let program = self.space.machine().program;
        let to = ends(program, formula).map(|(_, _, to)| to).unwrap_or_default();
        let open = to
            .get(program.subject(self.stepper.judgment))
            .is_some_and(|term| matches!(term.kind, TermKind::Var(_) | TermKind::Wildcard));
        // A state with no unknowns is built, so that equations apply to it.
        let fits = match is_open(program, &to) {
            true => Action::Match(var("state"), TermKind::Tuple(to).into()),
            false => {
                Action::Premise(Formula::relation(Relation::Equal, var("state"), TermKind::Tuple(to).into()))
            }
        };
        let outputs = unknowns(formula).into_iter().map(named).collect();
        let proc = self
            .space
            .machine()
            .single(Clause { way: Way::Passing, ..Clause::new(vec![var("state")], vec![fits], outputs) });
        Goal { formula, proc, open }
    }

    fn state(&mut self, spot: Spot, budget: &mut Budget) -> Result<Ref, Doubt> {
        match spot {
            Spot::Run => self.stepper.state(self.space.machine(), &self.runner, budget),
            Spot::Visited(state) => {
                self.space.load(state).map(|it| self.space.machine().heap.node(Head::TUPLE, &it))
            }
        }
    }

    /// Visits the next state. Returns it, or `None` if all have been visited.
    pub fn expand(&mut self, budget: &mut Budget) -> Result<Option<Spot>, Doubt> {
        let (state, mut steps) = (self.expanded, false);
        if state == self.space.len() {
            return if self.space.machine().program.language.incomplete {
                Err(Doubt::Incomplete)
            } else {
                Ok(None)
            };
        }
        self.expanded += 1;
        self.space.expand(&[state], budget, |_, _| steps = true)?;
        self.normal_forms.extend((!steps).then_some(state));
        Ok(Some(Spot::Visited(state)))
    }

    pub fn fits(&mut self, spot: Spot, goal: &Goal, budget: &mut Budget) -> Result<bool, Doubt> {
        let state = self.state(spot, budget)?;
        self.space.machine().solve(goal.proc, &[state], budget)
    }

    /// The proof that the state is reached. If it has just been found to fit `goal`, with its unknowns.
    pub fn proof(&mut self, spot: Spot, goal: Option<&Goal>, budget: &mut Budget) -> Result<Proof, Doubt> {
        let values = goal.map(|goal| (unknowns(goal.formula), results(self.space.machine())));
        let path = self.path(spot, budget)?;
        let unknowns = values.into_iter().flat_map(|(names, values)| names.into_iter().zip(values)).collect();
        Ok(Proof { unknowns, ..proof_by(self.space.machine().program, self.stepper.judgment, path) })
    }

    fn path(&mut self, spot: Spot, budget: &mut Budget) -> Result<Path, Doubt> {
        if let Spot::Visited(state) = spot {
            return self.space.path(&self.space.ancestry(state), STEPS_TOLD);
        }
        let last = self.state(spot, budget)?;
        let to = read_state(self.space.machine(), last);
        let mut path = Path { from: self.space.read(0)?, steps: Vec::new(), length: self.runner.steps, to };
        let first = self.space.load(0)?;
        let mut again = self.stepper.start(self.space.machine(), &first);
        while path.steps.len() < STEPS_TOLD.min(path.length as usize) {
            let Some(step) = self.stepper.traced(self.space.machine(), &mut again, budget)? else { break };
            path.steps.push(step);
        }
        Ok(path)
    }

    /// Runs on while `goes_on` allows. Returns whether the run has ended.
    fn run(&mut self, budget: &mut Budget, goes_on: impl Fn(u64, &Budget) -> bool) -> Result<bool, Doubt> {
        while goes_on(self.runner.steps, budget) {
            if !self.stepper.advance(self.space.machine(), &mut self.runner, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Visits states until one fits or `limit` have been visited. `Some(None)` if none can fit.
    fn look(
        &mut self,
        goal: &Goal,
        limit: StateId,
        budget: &mut Budget,
    ) -> Result<Option<Option<Spot>>, Doubt> {
        while self.expanded < limit {
            match self.expand(budget)? {
                Some(spot) if !self.fits(spot, goal, budget)? => {}
                found => return Ok(Some(found)),
            }
        }
        Ok(None)
    }

    fn reach(&mut self, question: &Formula, budget: &mut Budget) -> Result<Verdict, Doubt> {
        let goal = self.goal(question);
        let half = budget.left() / 2;
        let mut ended = self.run(budget, |steps, _| steps < SHORT_RUN)?;
        let mut found = if ended || goal.open { None } else { self.look(&goal, SHORT_SEARCH, budget)? };
        if found.is_none() {
            ended = ended || self.run(budget, |_, budget| budget.left() > half)?;
            found = match ended && self.fits(Spot::Run, &goal, budget)? {
                true => Some(Some(Spot::Run)),
                false => self.look(&goal, StateId::MAX, budget)?,
            };
        }
        match found.flatten() {
            Some(spot) => self.proof(spot, Some(&goal), budget).map(Verdict::Proved),
            None => self.unreached(question, budget).map(Verdict::Refuted),
        }
    }

    /// Once all states have been visited.
    pub fn unreached(&mut self, question: &Formula, budget: &mut Budget) -> Result<WhyNot, Doubt> {
        let last = self.normal_forms.first().copied().unwrap_or(self.space.len() - 1);
        let path = self.path(Spot::Visited(last), budget)?;
        let reason =
            Reason::Unreached { states: self.space.len().into(), path, loops: self.normal_forms.is_empty() };
        Ok(WhyNot::plainly(question.clone(), reason))
    }
}
