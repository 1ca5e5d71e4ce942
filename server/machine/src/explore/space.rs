//! The states found so far, and the steps between them.
//!
//! States are taken in batches. Threads answer what they can from the caches and put the rest to their
//! machines; one thread then numbers the new terms and states, in an order that does not depend on how the
//! batch was shared out.

use std::ops::{Range, RangeInclusive};

use model::{Budget, Given, Term};

use super::{
    Limits,
    crew::Crew,
    join::{Cache, Harvest, Join, Known},
    probe::{Probe, Prober, successors},
    rows::{Rows, hash, make_room},
    terms::{TermId, Terms},
    worker::{Answer, Fits, STEP_WORK, Subject, Worker, ask_all, bit},
};
use crate::{
    Doubt, Path, Step,
    clause::Way,
    code::ProcId,
    engine::{Machine, Refs},
    heap::Heap,
    log::Log,
    readback::Reader,
};

pub type StateId = u32;

/// A thread takes about this many words of states at a time, so that their successors stay in the processor's cache.
const PIECE_WORDS: usize = 1 << 11;
const MOST_IN_PIECE: usize = 1024;
/// A batch is this many pieces. It grows with the space, so that a large search keeps many threads busy and a
/// small one goes little further than it must.
const PIECES: RangeInclusive<usize> = 4..=64;
const BATCHES_IN_SPACE: usize = 32;
/// The work that a step may take in a search that can no longer be complete.
pub const SHORT_STEP_WORK: u64 = STEP_WORK / 400;
/// Fewer are not worth a thread.
const QUESTIONS_PER_THREAD: usize = 48;
/// The share of the memory that cached answers may take before they are dropped.
const CACHE_SHARE: usize = 4;

pub struct Space<'p> {
    prober: Prober<'p>,
    givens: Vec<Given>,
    limits: Limits,
    /// The steps, and then the caller's own.
    probes: Vec<Probe>,
    steps: usize,
    patterns: Vec<(usize, Fits)>,
    terms: Terms,
    fits: Vec<Fits>,
    local: Cache,
    states: Rows,
    /// The state that each was first found from.
    parents: Vec<StateId>,
    crew: Crew,
    workers: Vec<Worker<'p>>,
    step_work: u64,
    /// Why the first step that could not be taken could not.
    pub doubt: Option<Doubt>,
    /// It reads states back, and finds the rules of a step.
    reader: Worker<'p>,
    witness: ProcId,
    /// What the caller keeps for the states, in bytes. It counts towards the limit.
    pub extra_bytes: usize,
}

/// The parts of a space that its workers look at, borrowed apart from the workers.
macro_rules! subject {
    ($space:ident) => {
        Subject { terms: &$space.terms, probes: &$space.probes, is_bag: $space.prober.is_bag }
    };
}

impl<'p> Space<'p> {
    /// `observers` are the probes that [`Space::observe`] can run.
    pub fn new(
        prober: Prober<'p>,
        (first, givens): (&[Term], &[Given]),
        observers: Vec<Probe>,
        limits: Limits,
        budget: &mut Budget,
    ) -> Result<Space<'p>, Doubt> {
        crate::run::check_steps(prober.program, prober.judgment, first.len())?;
        if prober.judgment == model::role::STEP && prober.program.language.big_step_place().is_some() {
            let why = "the judgment `@step` gives no next program; `run` and `derive` take big steps";
            return Err(Doubt::Unrunnable(why.into()));
        }
        let mut probes = prober.steps();
        let steps = probes.len();
        probes.extend(observers);
        let mut count = 0;
        let number = |probe: &Probe| {
            let own = count..count + probe.listed.len();
            count = own.end;
            (own.start, own.map(bit).fold(0, |all, bit| all | bit))
        };
        let patterns = probes.iter().map(number).collect();
        let mut machine = Machine::with_givens(prober.program, givens, budget)?;
        let witness = machine.single(successors(prober.program, prober.judgment, Way::Recording));
        let first = machine.load(first, budget)?;
        let (terms, fits, local, states, workers) = Default::default();
        let mut space = Space {
            prober,
            givens: givens.to_vec(),
            limits,
            probes,
            steps,
            patterns,
            terms,
            fits,
            local,
            states,
            parents: vec![0],
            crew: Crew::new(limits.threads),
            workers,
            step_work: STEP_WORK,
            doubt: None,
            reader: Worker::new(machine, &[]),
            witness,
            extra_bytes: 0,
        };
        let first = space.export(&first, &[])?;
        space.states.insert(&first, hash(&first));
        Ok(space)
    }

    pub fn len(&self) -> StateId {
        self.states.len()
    }

    pub fn machine(&mut self) -> &mut Machine<'p> {
        &mut self.reader.porter.machine
    }

    fn piece(&self, state: StateId) -> usize {
        (PIECE_WORDS / self.states.get(state).len().max(1)).clamp(1, MOST_IN_PIECE)
    }

    /// How many states like this one to take at a time. The number of threads has no part in it.
    pub fn batch(&self, state: StateId) -> usize {
        let piece = self.piece(state);
        piece * (self.len() as usize / BATCHES_IN_SPACE / piece).clamp(*PIECES.start(), *PIECES.end())
    }

    /// Finds the successors, and tells each step. Those of one state are told together.
    pub fn expand(
        &mut self,
        states: &[StateId],
        budget: &mut Budget,
        step: impl FnMut(StateId, StateId),
    ) -> Result<(), Doubt> {
        let doubtful = self.expand_where_sure(states, budget, step)?;
        self.doubt.clone().filter(|_| !doubtful.is_empty()).map_or(Ok(()), Err)
    }

    /// The same, but it passes over the steps that never end or cannot be decided. Returns the states that have one.
    pub fn expand_where_sure(
        &mut self,
        states: &[StateId],
        budget: &mut Budget,
        mut step: impl FnMut(StateId, StateId),
    ) -> Result<Vec<StateId>, Doubt> {
        self.check_memory()?;
        let mut doubtful = Vec::new();
        for harvest in self.ask(states, 0..self.steps, budget)? {
            doubtful.extend(&harvest.doubtful);
            self.states.warm(harvest.hits.iter().filter(|hit| hit.known.is_none()).map(|hit| hit.hash));
            make_room(&mut self.parents, harvest.hits.len());
            for hit in &harvest.hits {
                let next = harvest.terms(hit);
                let (next, is_new) = match hit.known {
                    Some(known) => (known, false),
                    None if u64::from(self.len()) < self.limits.states => self.states.insert(next, hit.hash),
                    None => (
                        self.states.find(next, hit.hash).ok_or(Doubt::TooManyStates(self.len().into()))?,
                        false,
                    ),
                };
                self.parents.extend(is_new.then_some(hit.state));
                step(hit.state, next);
            }
        }
        Ok(doubtful)
    }

    /// Once a limit is reached: makes a little room in which to look at the states that there are.
    pub fn wind_down(&mut self) {
        const LEAST_ROOM: usize = 1 << 20;
        self.limits.bytes = self.limits.bytes.max(self.bytes() + LEAST_ROOM.max(self.limits.bytes / 16));
        self.step_work = SHORT_STEP_WORK;
    }

    /// Those of the states, which are in order, that surely have no step. It adds no state.
    pub fn finals_among(&mut self, states: &[StateId], budget: &mut Budget) -> Result<Vec<StateId>, Doubt> {
        self.check_memory()?;
        let mut is_final = vec![true; states.len()];
        for harvest in self.ask(states, 0..self.steps, budget)? {
            for state in harvest.hits.iter().map(|hit| hit.state).chain(harvest.doubtful) {
                is_final[states.partition_point(|&other| other < state)] = false;
            }
        }
        Ok(states.iter().zip(is_final).filter_map(|(&state, is_final)| is_final.then_some(state)).collect())
    }

    /// Tells each solution of these observers: the state, the observer and the terms.
    pub fn observe(
        &mut self,
        states: &[StateId],
        observers: Range<usize>,
        budget: &mut Budget,
        mut solution: impl FnMut(StateId, usize, &[TermId]),
    ) -> Result<(), Doubt> {
        let probes = self.steps + observers.start..self.steps + observers.end;
        for harvest in if probes.is_empty() { Vec::new() } else { self.ask(states, probes, budget)? } {
            harvest
                .hits
                .iter()
                .for_each(|hit| solution(hit.state, hit.probe as usize - self.steps, harvest.terms(hit)));
        }
        Ok(())
    }

    pub fn check_memory(&mut self) -> Result<(), Doubt> {
        if self.local.bytes() > (self.limits.bytes / CACHE_SHARE).min(1 << 30) {
            self.local = Cache::default();
        }
        let is_full = self.bytes() > self.limits.bytes || self.states.is_full() || self.terms.is_full();
        if is_full { Err(Doubt::OutOfMemory) } else { Ok(()) }
    }

    fn bytes(&self) -> usize {
        let states = self.states.bytes() + size_of_val(&*self.parents) + self.extra_bytes;
        states + self.terms.bytes() + size_of_val(&*self.fits) + self.local.bytes()
    }

    fn ask(
        &mut self,
        states: &[StateId],
        probes: Range<usize>,
        budget: &mut Budget,
    ) -> Result<Vec<Harvest>, Doubt> {
        let (mut todo, mut whole, mut all) = (states.to_vec(), Cache::default(), Vec::new());
        while !todo.is_empty() {
            self.fits.resize(if self.prober.is_bag { self.terms.len() } else { 0 }, 0);
            let piece = self.piece(todo[0]);
            let threads = self.crew.size_for(todo.len(), piece);
            let join = Join {
                states: &self.states,
                probes: &self.probes,
                patterns: &self.patterns,
                fits: &self.fits,
                local: &self.local,
                whole: &whole,
                is_bag: self.prober.is_bag,
                looks_up: threads > 1 && probes.end <= self.steps,
            };
            let pieces: Vec<&[StateId]> = todo.chunks(piece).collect();
            let mut harvests = self.crew.deal((&pieces, threads), budget, |it| join.run(it, probes.clone()));
            budget.spend((todo.len() + harvests.iter().map(|it| it.hits.len()).sum::<usize>()) as u64)?;
            todo = harvests.iter().flat_map(|harvest| &harvest.unfinished).copied().collect();
            if !todo.is_empty() {
                self.try_elements(&harvests, budget)?;
                self.answer(&harvests, None, budget)?;
                self.answer(&harvests, Some(&mut whole), budget)?;
            }
            all.append(&mut harvests);
        }
        Ok(all)
    }

    /// Makes as many workers as so many questions need, and returns that number.
    fn hire(&mut self, questions: usize, budget: &mut Budget) -> Result<usize, Doubt> {
        let count = self.crew.size_for(questions, QUESTIONS_PER_THREAD);
        while self.workers.len() < count {
            let machine = Machine::with_givens(self.prober.program, &self.givens, budget)?;
            self.workers.push(Worker::new(machine, &self.probes));
        }
        Ok(count)
    }

    fn try_elements(&mut self, harvests: &[Harvest], budget: &mut Budget) -> Result<(), Doubt> {
        let mut elements: Vec<TermId> =
            harvests.iter().flat_map(|harvest| &harvest.untried).copied().collect();
        elements.sort_unstable();
        elements.dedup();
        let count = self.hire(elements.len(), budget)?;
        let workers = (&self.crew, &mut self.workers[..count]);
        let (fits, doubt) = ask_all(workers, &elements, (budget, STEP_WORK), |worker, &element, budget| {
            worker.fits(&self.terms, element, budget)
        })?;
        elements.iter().zip(fits).for_each(|(&element, fits)| self.fits[element as usize] = fits);
        doubt.map_or(Ok(()), Err)
    }

    /// Answers the questions about whole states into `whole` or, without it, the local ones.
    fn answer(
        &mut self,
        harvests: &[Harvest],
        mut whole: Option<&mut Cache>,
        budget: &mut Budget,
    ) -> Result<(), Doubt> {
        let (is_local, mut keys) = (whole.is_none(), Rows::default());
        for missed in harvests.iter().map(|it| if is_local { &it.local_keys } else { &it.whole_keys }) {
            (0..missed.len()).map(|at| missed.get(at)).for_each(|key| _ = keys.insert(key, hash(key)));
        }
        let keys: Vec<&[u32]> = (0..keys.len()).map(|at| keys.get(at)).collect();
        let count = self.hire(keys.len(), budget)?;
        let (subject, states) = (subject!(self), &self.states);
        let are_steps = keys.first().is_some_and(|key| (key[0] as usize) < self.steps);
        let (workers, each) =
            ((&self.crew, &mut self.workers[..count]), if are_steps { self.step_work } else { STEP_WORK });
        let (answers, doubt) = ask_all(workers, &keys, (budget, each), |worker, key, budget| {
            let about = if is_local { &key[1..] } else { states.get(key[1]) };
            worker.answer(subject, (key[0] as usize, is_local), about, budget)
        })?;
        let mut keys = keys.into_iter();
        for (answer, key) in answers.into_iter().zip(&mut keys) {
            let needs_whole = is_local && answer.has_fresh_names;
            let known = if needs_whole { Known::NeedsWhole } else { Known::Solutions(self.number(answer)) };
            whole.as_deref_mut().unwrap_or(&mut self.local).insert(key, known);
        }
        let Some((doubt, key)) = doubt.zip(keys.next()) else { return Ok(()) };
        if doubt == Doubt::OutOfMemory {
            self.workers.clear();
        }
        if !are_steps {
            return Err(doubt);
        }
        // The questions after it come again in the next round.
        whole.unwrap_or(&mut self.local).insert(key, Known::Doubtful);
        self.doubt.get_or_insert(doubt);
        self.step_work = SHORT_STEP_WORK;
        Ok(())
    }

    /// The solutions, with the numbers that their terms have in the store.
    fn number(&mut self, Answer { draft, mut solutions, .. }: Answer) -> Vec<u32> {
        let numbering = self.terms.add(draft);
        let mut rest = &mut solutions[..];
        while let [length, after @ ..] = rest {
            let (terms, after) = after.split_at_mut(*length as usize);
            terms.iter_mut().for_each(|term| *term = numbering.of(*term));
            rest = after;
        }
        solutions
    }

    /// The row of a state that is on the reader's heap.
    fn export(&mut self, state: &[u32], source: &[TermId]) -> Result<Vec<TermId>, Doubt> {
        let mut answer = Answer::default();
        self.reader.add(&mut answer, subject!(self), state, source)?;
        let mut row = self.number(answer).split_off(1);
        if self.prober.is_bag {
            row.sort_unstable();
        }
        Ok(row)
    }

    /// The terms of a state, on the reader's heap until its machine next runs.
    pub fn load(&mut self, state: StateId) -> Result<Refs, Doubt> {
        self.reader.state(subject!(self), self.states.get(state))
    }

    pub fn read(&mut self, state: StateId) -> Result<Vec<Term>, Doubt> {
        let terms = self.load(state)?;
        Ok(Reader::new(self.machine()).terms(&terms))
    }

    pub fn read_terms(&mut self, terms: &[TermId]) -> Result<Vec<Term>, Doubt> {
        let terms = self.reader.porter.import_all(&self.terms, terms)?;
        Ok(Reader::new(self.machine()).terms(&terms))
    }

    /// The states from the first to this one, by the steps that found them.
    pub fn ancestry(&self, state: StateId) -> Vec<StateId> {
        ancestry(&self.parents, state)
    }

    /// The path through these states, with at most `told` of its steps. Telling it is bounded by the work that
    /// found it, so it needs no budget.
    pub fn path(&mut self, states: &[StateId], told: usize) -> Result<Path, Doubt> {
        let steps =
            states.windows(2).take(told).map(|pair| self.step(pair[0], pair[1])).collect::<Result<_, _>>()?;
        let (from, to) = (self.read(states[0])?, self.read(states[states.len() - 1])?);
        Ok(Path { from, steps, length: states.len() as u64 - 1, to })
    }

    fn step(&mut self, from: StateId, to: StateId) -> Result<Step, Doubt> {
        let (mut args, source) = (self.load(from)?, self.states.get(from).to_vec());
        args.push(Heap::NIL);
        let budget = &mut Budget::uncancellable(STEP_WORK);
        let mut rules = Vec::new();
        let witness = self.witness;
        let mut solved = self.machine().solve(witness, &args, budget);
        while solved == Ok(true) {
            let results = self.machine().results.clone();
            if self.export(&results, &source).is_ok_and(|next| next == self.states.get(to)) {
                rules = Log::new(self.machine()).spine();
                break;
            }
            solved = self.machine().solve_again(budget);
        }
        Ok(Step { rules, state: self.read(to)? })
    }
}

/// The nodes of a tree from its root, which is number 0, down to this one.
pub fn ancestry(parents: &[u32], node: u32) -> Vec<u32> {
    let up = |&node: &u32| (node != 0).then(|| parents[node as usize]);
    let mut nodes: Vec<u32> = std::iter::successors(Some(node), up).collect();
    nodes.reverse();
    nodes
}
