//! One thread's machine, which answers what the caches cannot.

use model::{Budget, Stop};
use smallvec::SmallVec;

use super::{
    crew::Crew,
    porter::{Export, Porter},
    probe::{Probe, Yield},
    terms::{Draft, TermId, Terms},
};
use crate::{
    Doubt,
    clause::{Binders, Clause},
    code::ProcId,
    engine::{Machine, Refs},
    heap::{Head, Ref},
};

/// The work that one step may take, with all the equations that follow it.
pub const STEP_WORK: u64 = 100_000_000;

/// Which listed patterns an element fits. They are numbered through all the probes, and may share a bit.
pub type Fits = u128;
/// Set for every element that has been tried.
pub const TRIED: Fits = 1 << 127;

pub fn bit(pattern: usize) -> Fits {
    1 << (pattern % 127)
}

/// What machines are asked about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub terms: &'a Terms,
    pub probes: &'a [Probe],
    pub is_bag: bool,
}

/// Each solution is its length and then its terms.
#[derive(Default)]
pub struct Answer {
    pub draft: Draft,
    pub solutions: Vec<u32>,
    /// A solution has a fresh name, which only the whole state can number.
    pub has_fresh_names: bool,
}

pub struct Worker<'p> {
    pub porter: Porter<'p>,
    listed: Vec<ProcId>,
    /// The whole and the local clause of each probe.
    procs: Vec<[Option<ProcId>; 2]>,
}

impl<'p> Worker<'p> {
    pub fn new(mut machine: Machine<'p>, probes: &[Probe]) -> Worker<'p> {
        let fits = |pattern: &model::Term| {
            machine.single(Clause {
                binders: Binders::Raw,
                ..Clause::new(vec![pattern.clone()], vec![], vec![])
            })
        };
        let listed = probes.iter().flat_map(|probe| &probe.listed).map(fits).collect();
        Worker { porter: Porter::new(machine), listed, procs: vec![[None; 2]; probes.len()] }
    }

    pub fn fits(&mut self, terms: &Terms, element: TermId, budget: &mut Budget) -> Result<Fits, Doubt> {
        let mut fits = TRIED;
        for (pattern, &proc) in self.listed.iter().enumerate() {
            let args = self.porter.import_all(terms, &[element])?;
            match self.porter.machine.solve(proc, &args, budget) {
                Ok(false) => {}
                Ok(true) | Err(Doubt::Guess(_)) => fits |= bit(pattern),
                Err(doubt) => return Err(doubt),
            }
        }
        Ok(fits)
    }

    /// The terms of a state, which are the elements of one bag if `is_bag`.
    pub fn state(&mut self, subject: Subject, state: &[TermId]) -> Result<Refs, Doubt> {
        let terms = self.porter.import_all(subject.terms, state)?;
        Ok(if subject.is_bag {
            Refs::from_slice(&[self.porter.collection(Head::BAG, &terms)?])
        } else {
            terms
        })
    }

    /// `about` is the picked elements if `is_local`, and else the whole state.
    pub fn answer(
        &mut self,
        subject: Subject,
        (probe, is_local): (usize, bool),
        about: &[TermId],
        budget: &mut Budget,
    ) -> Result<Answer, Doubt> {
        let Probe { yields, local, whole, .. } = &subject.probes[probe];
        let clause = local.as_ref().filter(|_| is_local).unwrap_or(whole);
        let known = &mut self.procs[probe][usize::from(is_local)];
        let proc = *known.get_or_insert_with(|| self.porter.machine.single(clause.clone()));
        let args = self.state(Subject { is_bag: subject.is_bag && !is_local, ..subject }, about)?;
        let mut answer = Answer::default();
        let mut solved = self.porter.machine.solve(proc, &args, budget)?;
        while solved {
            let is_bag = subject.is_bag && *yields == Yield::States;
            self.add(&mut answer, Subject { is_bag, ..subject }, &self.porter.machine.results, about)?;
            solved = *yields != Yield::Truth && self.porter.machine.solve_again(budget)?;
        }
        Ok(answer)
    }

    /// Adds a solution that came from the terms `source`.
    pub fn add(
        &self,
        answer: &mut Answer,
        subject: Subject,
        results: &[Ref],
        source: &[TermId],
    ) -> Result<(), Doubt> {
        let heap = &self.porter.machine.heap;
        let nodes = match results.first().map(|&bag| heap.follow(bag)).filter(|_| subject.is_bag) {
            Some(bag) if heap.head(bag).is_collection() => heap.payload(bag),
            Some(_) => return Err(Doubt::Guess(None)),
            None => results,
        };
        let mut export = Export::new(&self.porter, subject.terms, source, &mut answer.draft);
        let terms = nodes.iter().map(|&node| export.term(node)).collect::<Result<SmallVec<[u32; 8]>, _>>()?;
        answer.has_fresh_names |= export.has_fresh_names();
        answer.solutions.push(terms.len() as u32);
        answer.solutions.extend(terms);
        Ok(())
    }
}

/// The answers to the first of some questions, and why the next, if there is one, has none.
pub type Replies<R> = (Vec<R>, Option<Doubt>);

/// Deals the questions to the workers in runs, and gives each a budget of its own, of at most `each`.
pub fn ask_all<'p, T: Sync, R: Send>(
    (crew, workers): (&Crew, &mut [Worker<'p>]),
    questions: &[T],
    (budget, each): (&mut Budget, u64),
    ask: impl Fn(&mut Worker<'p>, &T, &mut Budget) -> Result<R, Doubt> + Sync,
) -> Result<Replies<R>, Stop> {
    let total = budget.left();
    let runs = questions.chunks(questions.len().div_ceil(workers.len()).max(1)).zip(workers);
    let runs = crew.each(runs, budget, |(questions, worker), cancelled| {
        let (mut left, mut answers) = (total, Vec::with_capacity(questions.len()));
        let doubt = questions.iter().find_map(|question| {
            let allowed = left.min(each);
            let mut budget = Budget::new(allowed, cancelled);
            let answer = ask(worker, question, &mut budget);
            left -= allowed - budget.left();
            match answer.map(|answer| answers.push(answer)) {
                Err(Doubt::Stopped(Stop::Spent)) if allowed == each => Some(Doubt::Endless),
                answered => answered.err(),
            }
        });
        (answers, doubt, total - left)
    });
    let mut all = Vec::with_capacity(questions.len());
    for (mut answers, doubt, spent) in runs {
        all.append(&mut answers);
        budget.spend(spent)?;
        match doubt {
            Some(Doubt::Stopped(stop)) => return Err(stop),
            Some(_) => return Ok((all, doubt)),
            None => {}
        }
    }
    Ok((all, None))
}
