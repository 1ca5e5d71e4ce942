//! Breadth-first search for final states, for an output, or for a pattern.

use std::ops::ControlFlow;

use model::{Budget, Proposition, Term, role};
use rustc_hash::FxHashMap;

use super::{
    Exploration, STEPS_TOLD,
    probe::{Probe, Prober, Yield},
    space::{SHORT_STEP_WORK, Space, StateId},
    terms::TermId,
    worker::STEP_WORK,
};
use crate::{
    Doubt, Path, Program, Status,
    run::{finished, holds_values, items},
};

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// The states that have no step: one for each distinct output, if the language declares one.
    Final,
    /// The states, final or not, whose output is accepted. With no `output`, a final state is its own.
    Output(&'a dyn Fn(&[Term]) -> bool),
    /// The states that fit these patterns, one for each input of `step`.
    Pattern(&'a [Term]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub state: Vec<Term>,
    /// Item by item, if the language declares an output.
    pub output: Option<Vec<Term>>,
    /// For [`Wanted::Final`]: the `@final` and `@error` propositions that hold of some final state with this output.
    pub statuses: Vec<Status>,
    /// No path to it is shorter. It has its steps only if a trace was asked for.
    pub path: Path,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Searched {
    pub solutions: u64,
    pub states: u64,
    pub final_states: u64,
    /// Whether every state was visited, and every solution told.
    pub complete: bool,
    /// Why it stopped, unless it is complete or has as many solutions as were wanted.
    pub doubt: Option<Doubt>,
}

/// How many states are looked at together, once a limit is reached.
const LAST_BATCH: StateId = 512;

/// An observer, and the terms that it gave.
type Observation = (usize, Vec<TermId>);

struct Search<'a, 'p> {
    space: Space<'p>,
    wanted: Wanted<'a>,
    most: usize,
    /// The observers are the pattern, if there is one, then the outputs, and then the statuses.
    outputs: std::ops::Range<usize>,
    statuses: Vec<&'p Proposition>,
    /// Each solution's state and statuses.
    found: Vec<(StateId, Vec<Observation>)>,
    /// A solution came after as many as were wanted.
    has_more: bool,
    /// For each output seen, its solution if it has one.
    by_output: FxHashMap<Vec<TermId>, Option<usize>>,
    final_states: u64,
    /// So many of the first states have been looked at as they came, and so many have been expanded.
    examined: StateId,
    expanded: StateId,
}

/// Finds up to `most` solutions, and tells them to `each`, the nearest first.
pub fn search(
    program: &Program,
    exploration: Exploration,
    (wanted, most, traces): (Wanted, usize, bool),
    budget: &mut Budget,
    each: &mut dyn FnMut(Solution) -> ControlFlow<()>,
) -> Searched {
    let mut searched = Searched { solutions: 0, states: 0, final_states: 0, complete: false, doubt: None };
    let mut search = match Search::new(program, exploration, (wanted, most), budget) {
        Ok(search) => search,
        Err(doubt) => return Searched { doubt: Some(doubt), ..searched },
    };
    match search.visit(exploration.progress, budget) {
        Ok(true) if program.language.incomplete => searched.doubt = Some(Doubt::Incomplete),
        Ok(complete) => searched.complete = complete,
        Err(doubt) => searched.doubt = Some(doubt),
    }
    (searched.states, searched.final_states) = (search.space.len().into(), search.final_states);
    for index in 0..search.found.len() {
        match search.solution(index, traces) {
            Ok(solution) => {
                searched.solutions += 1;
                if each(solution).is_break() {
                    break;
                }
            }
            Err(doubt) => return Searched { complete: false, doubt: Some(doubt), ..searched },
        }
    }
    searched
}

impl<'a, 'p> Search<'a, 'p> {
    fn new(
        program: &'p Program,
        exploration: Exploration,
        (wanted, most): (Wanted<'a>, usize),
        budget: &mut Budget,
    ) -> Result<Self, Doubt> {
        let (prober, width) = (Prober::new(program, role::STEP.into()), exploration.state.len());
        let mut observers: Vec<Probe> = Vec::new();
        if let Wanted::Pattern(state) = wanted {
            observers.push(prober.probe(state, &[], &[], Yield::Truth));
        }
        let first = observers.len();
        let clauses = program.language.output.iter().flat_map(|output| &output.clauses);
        observers.extend(clauses.filter(|clause| clause.patterns.len() == width).map(|clause| {
            prober.probe(
                &clause.patterns,
                clause.guard.as_slice(),
                std::slice::from_ref(&clause.body),
                Yield::Values,
            )
        }));
        let outputs = first..observers.len();
        let propositions = program.language.propositions.iter().map(|it| &**it);
        let statuses: Vec<_> =
            propositions.filter(|it| (it.is_final || it.is_error) && it.state.len() == width).collect();
        observers.extend(statuses.iter().map(|status| prober.instances(status)));
        let start = (exploration.state, exploration.givens);
        let space = Space::new(prober, start, observers, exploration.limits, budget)?;
        let (found, by_output) = Default::default();
        Ok(Search {
            space,
            wanted,
            most,
            outputs,
            statuses,
            found,
            has_more: false,
            by_output,
            final_states: 0,
            examined: 0,
            expanded: 0,
        })
    }

    /// Returns whether it has every solution.
    fn visit(&mut self, progress: &dyn Fn(u64), budget: &mut Budget) -> Result<bool, Doubt> {
        /// The share of its work that a search may add, to look at the states that a limit left it with.
        const GRACE: u64 = 16;
        const LEAST_GRACE: u64 = 8 * SHORT_STEP_WORK;
        let grace = (budget.left() / GRACE).max(LEAST_GRACE);
        let visited = self.visit_all(progress, budget);
        let doubt = self.space.doubt.clone();
        if visited.is_err() {
            self.space.wind_down();
            let mut budget = match budget.is_cancelled() {
                true => Budget::uncancellable(LEAST_GRACE),
                false => budget.part(grace.max(budget.left())),
            };
            // The reason to tell is the limit that came first.
            _ = self.look_at_the_rest(&mut budget);
        }
        match visited {
            Ok(true) => doubt.map_or(Ok(true), Err),
            Err(limit) if !self.has_enough() => Err(doubt.unwrap_or(limit)),
            _ => Ok(false),
        }
    }

    fn has_enough(&self) -> bool {
        self.found.len() >= self.most
    }

    /// A batch never spans two depths, so paths are shortest.
    fn visit_all(&mut self, progress: &dyn Fn(u64), budget: &mut Budget) -> Result<bool, Doubt> {
        let mut depth_end = 0;
        loop {
            self.examine_new(budget)?;
            let first = self.expanded;
            if self.has_more || (self.has_enough() && first < self.space.len()) {
                return Ok(false);
            } else if first == self.space.len() {
                return Ok(true);
            } else if first == depth_end {
                depth_end = self.space.len();
            }
            let mut batch = self.batch(first, depth_end);
            let mut is_final = vec![true; batch.len()];
            let mut has_step = |state: StateId| is_final[(state - first) as usize] = false;
            let doubtful = self.space.expand_where_sure(&batch, budget, |from, _| has_step(from))?;
            doubtful.into_iter().for_each(has_step);
            batch.retain(|&state| is_final[(state - first) as usize]);
            self.finish(&batch, budget)?;
            self.expanded += is_final.len() as StateId;
            progress(self.space.len().into());
        }
    }

    fn batch(&self, first: StateId, end: StateId) -> Vec<StateId> {
        (first..end).take(self.space.batch(first)).collect()
    }

    /// Looks for solutions among the states that there are, and adds no state.
    fn look_at_the_rest(&mut self, budget: &mut Budget) -> Result<(), Doubt> {
        self.examine_new(budget)?;
        while self.expanded < self.space.len() && !self.has_enough() {
            // Little work may be left, and a batch is of use only if it is finished.
            let batch = self.batch(self.expanded, self.space.len().min(self.expanded + LAST_BATCH));
            let finals = self.space.finals_among(&batch, budget)?;
            self.finish(&finals, budget)?;
            self.expanded += batch.len() as StateId;
        }
        Ok(())
    }

    fn examine_new(&mut self, budget: &mut Budget) -> Result<(), Doubt> {
        while self.examined < self.space.len() && !matches!(self.wanted, Wanted::Final) {
            let batch = self.batch(self.examined, self.space.len());
            self.examine(&batch, budget)?;
            self.examined += batch.len() as StateId;
        }
        Ok(())
    }

    /// The terms that `output` gives for each of the states, which are in order.
    fn outputs_of(&mut self, states: &[StateId], budget: &mut Budget) -> Result<Vec<Vec<TermId>>, Doubt> {
        let mut outputs = vec![Vec::new(); states.len()];
        self.space.observe(states, self.outputs.clone(), budget, |state, _, terms| {
            outputs[states.partition_point(|&other| other < state)].extend_from_slice(terms);
        })?;
        Ok(outputs)
    }

    fn add(&mut self, state: StateId) -> Option<usize> {
        self.has_more |= self.found.len() >= self.most;
        (!self.has_more).then(|| {
            self.found.push((state, Vec::new()));
            self.found.len() - 1
        })
    }

    /// Looks for solutions among states that are new.
    fn examine(&mut self, states: &[StateId], budget: &mut Budget) -> Result<(), Doubt> {
        match self.wanted {
            Wanted::Pattern(_) => {
                let mut fitting = Vec::new();
                self.space.observe(states, 0..1, budget, |state, _, _| fitting.push(state))?;
                fitting.sort_unstable();
                fitting.dedup();
                fitting.into_iter().for_each(|state| _ = self.add(state));
            }
            Wanted::Output(accepts) if !self.outputs.is_empty() => {
                for (&state, output) in states.iter().zip(self.outputs_of(states, budget)?) {
                    let accepted = match self.by_output.get(&output) {
                        Some(solution) => solution.is_some(),
                        None => accepts(&items(self.space.read_terms(&output)?)),
                    };
                    let solution = accepted.then(|| self.add(state)).flatten();
                    self.by_output.entry(output).or_insert(solution);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Looks for solutions among states that have no step. If the budget stops it, it has taken none of them.
    fn finish(&mut self, states: &[StateId], budget: &mut Budget) -> Result<(), Doubt> {
        match self.wanted {
            Wanted::Output(accepts) if self.outputs.is_empty() => {
                for &state in states {
                    if accepts(&self.space.read(state)?) {
                        self.add(state);
                    }
                }
            }
            Wanted::Final => {
                let (observers, mut held) =
                    (self.outputs.end..self.outputs.end + self.statuses.len(), Vec::new());
                self.space.observe(states, observers, budget, |state, observer, arguments| {
                    held.push((state, (observer, arguments.to_vec())));
                })?;
                let mut solutions = Vec::new();
                for (&state, output) in states.iter().zip(self.outputs_of(states, budget)?) {
                    let solution = self.by_output.get(&output).copied().unwrap_or_else(|| self.add(state));
                    self.by_output.extend((!self.outputs.is_empty()).then_some((output, solution)));
                    solutions.push(solution);
                }
                for (state, status) in held {
                    if let Some(solution) = solutions[states.partition_point(|&other| other < state)] {
                        let statuses = &mut self.found[solution].1;
                        statuses.extend((!statuses.contains(&status)).then_some(status));
                    }
                }
            }
            _ => {}
        }
        self.final_states += states.len() as u64;
        Ok(())
    }

    /// What a final state is, if the language has values and it is none.
    fn failure(&mut self, state: StateId) -> Result<Option<Status>, Doubt> {
        let (program, step) = (self.space.machine().program, role::STEP.into());
        if !holds_values(program, step) {
            return Ok(None);
        }
        let term = self.space.load(state)?[program.subject(step)];
        let name = match finished(self.space.machine(), term, &mut Budget::uncancellable(STEP_WORK))? {
            Some(role::VALUE) => return Ok(None),
            Some(_) => "error",
            None => "stuck",
        };
        Ok(Some(Status { name: name.into(), parameters: Vec::new(), arguments: Vec::new() }))
    }

    fn solution(&mut self, index: usize, traces: bool) -> Result<Solution, Doubt> {
        let (state, found) = std::mem::take(&mut self.found[index]);
        let path = self.space.path(&self.space.ancestry(state), if traces { STEPS_TOLD } else { 0 })?;
        let mut statuses = Vec::new();
        for (observer, arguments) in found {
            let status =
                Status::of(self.statuses[observer - self.outputs.end], self.space.read_terms(&arguments)?);
            statuses.extend((!statuses.contains(&status)).then_some(status));
        }
        if let Wanted::Final = self.wanted {
            statuses.extend(self.failure(state)?);
        }
        let mut output = None;
        if !self.outputs.is_empty() {
            // What the search found must be told, though its budget be spent.
            let terms = self.outputs_of(&[state], &mut Budget::uncancellable(u64::MAX))?.remove(0);
            output = Some(items(self.space.read_terms(&terms)?));
        }
        Ok(Solution { state: path.to.clone(), output, statuses, path })
    }
}
