//! Questions about many steps: whether some path reaches a state, and what all the paths end in.
//!
//! One fast run answers most. Where it does not, the states are visited breadth first, each once.

use model::{Budget, Formula, FormulaKind, Given, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

use crate::{
    Doubt, Path, Program, Proof, Reason, Verdict, WhyNot,
    clause::{Action, Clause, Way, named, var},
    code::ProcId,
    engine::{Machine, Miss},
    heap::{Head, Ref},
    readback::Reader,
    run::{Runner, Stepper, read_state, state_variables, step_formula},
    search::unknowns,
    variables::Occurrences,
};

/// How many steps of a path are told.
const STEPS_TOLD: usize = 100;
/// How far the first run goes, and the first look at other paths, before the long ones.
const SHORT_RUN: u64 = 10_000;
const SHORT_SEARCH: usize = 1000;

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
    Visited(usize),
}

pub struct Explorer<'p> {
    machine: Machine<'p>,
    stepper: Stepper,
    runner: Runner,
    /// From a state to each next one.
    successors: ProcId,
    /// The root of each state visited, and the state that it was found from.
    states: Vec<(usize, Option<usize>)>,
    by_fingerprint: FxHashMap<u64, Vec<usize>>,
    expanded: usize,
    pub normal_forms: Vec<usize>,
}

fn too_large(_: Miss) -> Doubt {
    Doubt::OutOfMemory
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
    let mut open = Occurrences::of_terms(&from).all.iter().any(|var| program.given(var.name).is_none());
    from.iter().for_each(|term| term.walk(&mut |part| open |= part.kind == TermKind::Wildcard));
    (!open).then(|| (*judgment, from, to.collect()))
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
            let mut machine = Machine::with_givens(program, givens, budget)?;
            let stepper = Stepper::new(&mut machine, judgment, from.len())?;
            let (before, mut after) =
                (state_variables("from", from.len()), state_variables("to", from.len()));
            let step = Action::Premise(step_formula(program, judgment, &before, &after));
            for (at, _) in
                program.transition(judgment).iter().enumerate().filter(|(_, pair)| pair.1.is_none())
            {
                after[at] = before[at].clone();
            }
            let tuple = |terms: Vec<Term>| vec![Term::from(TermKind::Tuple(terms))];
            let successors = machine.single(Clause::new(tuple(before), vec![step], tuple(after)));
            let first = machine.load(&from, budget)?;
            let runner = stepper.start(&mut machine, &first);
            let state = machine.heap.node(Head::TUPLE, &first);
            let (states, by_fingerprint, normal_forms) = Default::default();
            let mut explorer = Explorer {
                machine,
                stepper,
                runner,
                successors,
                states,
                by_fingerprint,
                expanded: 0,
                normal_forms,
            };
            explorer.add(state, None)?;
            Ok(explorer)
        };
        Some(make())
    }

    pub fn goal<'f>(&mut self, formula: &'f Formula) -> Goal<'f> {
        let program = self.machine.program;
        let to = ends(program, formula).map(|(_, _, to)| to).unwrap_or_default();
        let open = to
            .get(program.subject(self.stepper.judgment))
            .is_some_and(|term| matches!(term.kind, TermKind::Var(_) | TermKind::Wildcard));
        let fits = Action::Match(var("state"), TermKind::Tuple(to).into());
        let outputs = unknowns(formula).into_iter().map(named).collect();
        let proc = self
            .machine
            .single(Clause { way: Way::Passing, ..Clause::new(vec![var("state")], vec![fits], outputs) });
        Goal { formula, proc, open }
    }

    fn state(&mut self, spot: Spot, budget: &mut Budget) -> Result<Ref, Doubt> {
        match spot {
            Spot::Run => self.stepper.state(&mut self.machine, &self.runner, budget),
            Spot::Visited(index) => Ok(self.machine.roots[self.states[index].0]),
        }
    }

    fn add(&mut self, state: Ref, from: Option<usize>) -> Result<(), Doubt> {
        let state = self.machine.resolve(state).map_err(too_large)?;
        let alike =
            self.by_fingerprint.entry(self.machine.fingerprint(state).map_err(too_large)?).or_default();
        for &other in alike.iter() {
            if self.machine.identical(state, self.machine.roots[self.states[other].0]).map_err(too_large)? {
                return Ok(());
            }
        }
        alike.push(self.states.len());
        self.states.push((self.machine.roots.len(), from));
        self.machine.keep(state);
        Ok(())
    }

    /// Visits the next state. Returns it, or `None` if all have been visited.
    pub fn expand(&mut self, budget: &mut Budget) -> Result<Option<Spot>, Doubt> {
        let index = self.expanded;
        let Some(&(root, _)) = self.states.get(index) else {
            return if self.machine.program.language.incomplete { Err(Doubt::Incomplete) } else { Ok(None) };
        };
        self.expanded += 1;
        let mut solved = self.machine.solve(self.successors, &[self.machine.roots[root]], budget)?;
        self.normal_forms.extend((!solved).then_some(index));
        while solved {
            self.add(self.machine.results[0], Some(index))?;
            solved = self.machine.solve_again(budget)?;
        }
        Ok(Some(Spot::Visited(index)))
    }

    pub fn fits(&mut self, spot: Spot, goal: &Goal, budget: &mut Budget) -> Result<bool, Doubt> {
        let state = self.state(spot, budget)?;
        self.machine.solve(goal.proc, &[state], budget)
    }

    /// The proof that the state is reached. If it has just been found to fit `goal`, with its unknowns.
    pub fn proof(&mut self, spot: Spot, goal: Option<&Goal>, budget: &mut Budget) -> Result<Proof, Doubt> {
        let values = goal
            .map(|goal| (unknowns(goal.formula), Reader::new(&self.machine).terms(&self.machine.results)));
        let path = self.path(spot, budget)?;
        let step = step_formula(self.machine.program, self.stepper.judgment, &path.from, &path.to);
        let FormulaKind::Judgment(judgment, args) = step.kind else { unreachable!("a step is a judgment") };
        let unknowns = values.into_iter().flat_map(|(names, values)| names.into_iter().zip(values)).collect();
        Ok(Proof { unknowns, path: Some(path), ..Proof::plainly(FormulaKind::Steps(judgment, args).into()) })
    }

    fn path(&mut self, spot: Spot, budget: &mut Budget) -> Result<Path, Doubt> {
        let last = self.state(spot, budget)?;
        let to = read_state(&self.machine, last);
        let first = self.state(Spot::Visited(0), budget)?;
        let mut path =
            Path { from: read_state(&self.machine, first), steps: Vec::new(), length: self.runner.steps, to };
        if let Spot::Visited(index) = spot {
            let mut states: Vec<usize> =
                std::iter::successors(Some(index), |&index| self.states[index].1).collect();
            states.reverse();
            path.length = states.len() as u64 - 1;
            for pair in states.windows(2).take(STEPS_TOLD) {
                let [from, to] = [pair[0], pair[1]].map(|index| self.machine.roots[self.states[index].0]);
                path.steps.push(self.stepper.describe(&mut self.machine, from, to, budget)?);
            }
        } else {
            let terms = self.machine.heap.payload(first).to_vec();
            let mut again = self.stepper.start(&mut self.machine, &terms);
            while path.steps.len() < STEPS_TOLD.min(path.length as usize) {
                let Some(step) = self.stepper.traced(&mut self.machine, &mut again, budget)? else { break };
                path.steps.push(step);
            }
        }
        Ok(path)
    }

    /// Runs on while `goes_on` allows. Returns whether the run has ended.
    fn run(&mut self, budget: &mut Budget, goes_on: impl Fn(u64, &Budget) -> bool) -> Result<bool, Doubt> {
        while goes_on(self.runner.steps, budget) {
            if !self.stepper.advance(&mut self.machine, &mut self.runner, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Visits states until one fits or `limit` have been visited. `Some(None)` if none can fit.
    fn look(
        &mut self,
        goal: &Goal,
        limit: usize,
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
                false => self.look(&goal, usize::MAX, budget)?,
            };
        }
        match found.flatten() {
            Some(spot) => self.proof(spot, Some(&goal), budget).map(Verdict::Proved),
            None => self.unreached(question, budget).map(Verdict::Refuted),
        }
    }

    /// Once all states have been visited.
    pub fn unreached(&mut self, question: &Formula, budget: &mut Budget) -> Result<WhyNot, Doubt> {
        let last = self.normal_forms.first().copied().unwrap_or(self.states.len() - 1);
        let path = self.path(Spot::Visited(last), budget)?;
        let reason =
            Reason::Unreached { states: self.states.len() as u64, path, loops: self.normal_forms.is_empty() };
        Ok(WhyNot::plainly(question.clone(), reason))
    }
}
