//! The search: derivations by size, random derivations and mutations, in slices of work by turns.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use machine::{
    Doubt,
    lab::{Answer, Event, Filling, Inputs, Node, Packed, Query, Tactic},
};
use model::{Budget, ItemId, Stop};
use rustc_hash::FxHashSet;

use crate::{
    Case, Effort, Options, Property, Search, Subject, Unused, Verdict,
    corpus::{Corpus, Favour},
    coverage,
    plan::Claim,
    redexes::redexes,
    running::Running,
    soundness::{Half, Soundness, passes_on},
    tester::{FUEL, Finding, Tester},
};

/// The enumeration runs alone for this long, as most faults have a tiny witness.
const HEAD_START: u64 = 4_000;
const SLICE: u64 = 1 << 11;
/// Past this much work each size takes too long to promise much, and sampling gets more of the time.
const LONG_SEARCH: u64 = 3_000_000;
const LONG_SAMPLING_SHARE: u64 = 4;
/// A search that has not got this far cannot say that nothing meets the premises.
const TELLING_SIZE: u32 = 4;
/// Until sampling has done this much work, there is little to mutate.
const YOUNG_CORPUS: u64 = 100_000;
/// A failure that turns up as the budget ends is still confirmed.
const CONFIRMING_WORK: u64 = 50_000_000;
const MAX_FRAMES: usize = 128;
const MAX_SIZE: u32 = 64;
/// A case with more nodes is not kept to be mutated.
const MAX_KEPT_NODES: usize = 96;

/// Why a search ends.
pub enum End {
    Found(Case),
    /// Every case that there is has been tried.
    Complete,
    Stopped(Stop),
}

impl From<Stop> for End {
    fn from(stop: Stop) -> End {
        End::Stopped(stop)
    }
}

/// One search, which can be carried on a little at a time.
pub struct Cascade<'s> {
    subject: &'s Subject,
    tester: Tester<'s>,
    effort: Effort,
    /// For each part that the machine has compiled: whether a case used it.
    used: Vec<bool>,
    /// For each: whether it only passes a step on to a subterm.
    passes_on: Vec<bool>,
    congruences: FxHashSet<ItemId>,
    /// How to check that a run stays well typed, if a stated property runs well-typed programs.
    preservation: Option<(&'s Soundness, Running)>,
    corpus: Corpus,
    /// The cases that hold, but whose runs leave the well-typed terms. A failure is likely to be near.
    unsound: Corpus,
    /// While the enumeration lasts: the size that it is at, and its case if it has started on that size.
    enumeration: Option<(u32, Option<Node>)>,
    /// Whether every solution so far was ground.
    exact: bool,
    /// The counterexample to try first.
    known: Option<Case>,
    /// The queries that make each redex, with the variable that it is for.
    redexes: Vec<(usize, Query)>,
    /// Those that have been made, as cases with holes.
    frames: Vec<(usize, Packed)>,
    /// The work that the enumeration has done, and that which sampling has.
    enumerated: u64,
    sampled: u64,
    progress: &'s dyn Fn(u64),
    reported: u64,
}

pub fn search(subject: &Subject, property: &Property, options: &Options, budget: &mut Budget) -> Search {
    search_with(subject, property, options, true, &|_| {}, budget)
}

/// Searches on several threads, each with its own seed and `work` to spend. Only the first enumerates.
/// `progress` is told the number of cases so far.
pub fn search_deep(
    subject: &Subject,
    property: &Property,
    options: &Options,
    threads: usize,
    work: u64,
    cancelled: &(dyn Fn() -> bool + Sync),
    progress: &(dyn Fn(u64) + Sync),
) -> Search {
    let (settled, cases) = (AtomicBool::new(false), AtomicU64::new(0));
    let run = |thread: u64| {
        let stop = || settled.load(Ordering::Relaxed) || cancelled();
        let count = |more: u64| progress(cases.fetch_add(more, Ordering::Relaxed) + more);
        let seed = options.seed.wrapping_add(thread.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let options = Options { seed, known: options.known.clone().filter(|_| thread == 0) };
        let found =
            search_with(subject, property, &options, thread == 0, &count, &mut Budget::new(work, &stop));
        if found.effort.complete || matches!(found.verdict, Verdict::Failed(_)) {
            settled.store(true, Ordering::Relaxed);
        }
        found
    };
    std::thread::scope(|scope| {
        let spawn = |thread: u64| {
            std::thread::Builder::new()
                .stack_size(model::STACK_BYTES)
                .spawn_scoped(scope, move || run(thread))
        };
        let others: Vec<_> = (1..threads as u64).map(spawn).filter_map(Result::ok).collect();
        let first = run(0);
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.fold(first, merged)
    })
}

fn merged(mut first: Search, other: Search) -> Search {
    let rank = |verdict: &Verdict| match verdict {
        Verdict::Failed(_) => 2,
        Verdict::Passed => 1,
        Verdict::Vacuous | Verdict::Undecided(_) => 0,
    };
    if rank(&other.verdict) > rank(&first.verdict) {
        first.verdict = other.verdict;
    }
    let (effort, more) = (&mut first.effort, other.effort);
    if !effort.complete {
        effort.cases += more.cases;
        effort.stepped += more.stepped;
        effort.undecided += more.undecided;
    }
    effort.unused.retain(|part| more.unused.contains(part));
    effort.used.extend(more.used);
    effort.used.sort_unstable();
    effort.used.dedup();
    first
}

fn search_with(
    subject: &Subject,
    property: &Property,
    options: &Options,
    enumerates: bool,
    progress: &dyn Fn(u64),
    budget: &mut Budget,
) -> Search {
    let mut cascade = match Cascade::new(subject, property, options, progress) {
        Ok(cascade) => cascade,
        Err(doubt) => return Search::undecided(doubt),
    };
    cascade.enumeration = cascade.enumeration.filter(|_| enumerates);
    loop {
        if let Err(end) = cascade.advance(budget) {
            return cascade.finish(end);
        }
    }
}

impl Search {
    pub(crate) fn undecided(doubt: Doubt) -> Search {
        Search { verdict: Verdict::Undecided(doubt), effort: Effort::default() }
    }
}

impl<'s> Cascade<'s> {
    pub fn new(
        subject: &'s Subject,
        property: &'s Property,
        options: &Options,
        progress: &'s dyn Fn(u64),
    ) -> Result<Cascade<'s>, Doubt> {
        // The rule that could not be read may be the one that makes the property hold.
        if subject.language().incomplete {
            return Err(Doubt::Incomplete);
        }
        let plan = property.plan.as_ref().map_err(|why| Doubt::Unrunnable(why.clone()))?;
        let rules = subject.language().rules.iter();
        let mut tester = Tester::new(&subject.program, plan, options.seed);
        let query = |(at, pattern)| (at, tester.lab.query(Inputs::Evaluated, &[], &[], &[pattern]));
        let redexes = redexes(subject.language(), plan).into_iter().map(query).collect();
        let soundness = subject.programs.as_ref().and_then(|programs| plan.as_running(programs));
        Ok(Cascade {
            subject,
            preservation: soundness.map(|soundness| (soundness, Running::new(&mut tester.lab, soundness))),
            tester,
            effort: Effort::default(),
            used: Vec::new(),
            passes_on: Vec::new(),
            congruences: rules.filter(|rule| passes_on(rule)).map(|rule| rule.id).collect(),
            corpus: Corpus::default(),
            unsound: Corpus::default(),
            enumeration: Some((0, None)),
            exact: true,
            known: options.known.clone(),
            frames: Vec::new(),
            redexes,
            enumerated: 0,
            sampled: 0,
            progress,
            reported: 0,
        })
    }

    /// Does a little work, for whichever strategy is behind.
    pub fn advance(&mut self, budget: &mut Budget) -> Result<(), End> {
        if let Some(case) = self.known.take() {
            return self.confirm(case, budget);
        }
        let due = self.enumerated + (LONG_SAMPLING_SHARE - 1) * self.enumerated.saturating_sub(LONG_SEARCH);
        let Some((size, case)) = self.enumeration.filter(|_| self.sampled + HEAD_START >= due) else {
            return self.sample(budget);
        };
        let left = budget.left();
        let enumerated = self.enumerate(size, case, budget);
        self.enumerated += left - budget.left();
        enumerated
    }

    pub fn finish(self, end: End) -> Search {
        let mut effort = self.effort;
        let parts = self.tester.lab.parts().iter().zip(&self.used);
        let used: FxHashSet<_> = parts.filter(|(_, used)| **used).map(|(part, _)| *part).collect();
        for part in coverage::reachable(self.subject.language(), self.tester.plan) {
            match used.contains(&part) {
                true => effort.used.push(part.origin),
                false => effort.unused.push(Unused { origin: part.origin, name: part.name }),
            }
        }
        effort.complete = matches!(end, End::Complete) && effort.undecided == 0;
        let verdict = match end {
            End::Found(case) => {
                effort.cases += 1;
                Verdict::Failed(case)
            }
            _ if effort.cases > 0 => Verdict::Passed,
            _ if effort.undecided > 0 => {
                Verdict::Undecided(Doubt::Unrunnable("no case could be decided within its fuel".into()))
            }
            End::Stopped(stop) if effort.size < TELLING_SIZE => Verdict::Undecided(Doubt::Stopped(stop)),
            _ => Verdict::Vacuous,
        };
        Search { verdict, effort }
    }

    /// Ends the search if the case fails in a machine that has seen nothing else.
    fn confirm(&self, case: Case, budget: &mut Budget) -> Result<(), End> {
        let mut extra = budget.part(CONFIRMING_WORK);
        match Tester::confirming(&self.subject.program, self.tester.plan, &case, &mut extra)? {
            Some(_) => Err(End::Found(case)),
            None => Ok(budget.spend(CONFIRMING_WORK - extra.left())?),
        }
    }

    /// Goes on to the next derivation of this size. Its level stays open between calls.
    fn enumerate(&mut self, size: u32, case: Option<Node>, budget: &mut Budget) -> Result<(), End> {
        let case = case.unwrap_or_else(|| {
            self.tester.lab.enter_apart();
            let case = self.tester.blank();
            self.tester.generate(case, Tactic::Enumerate(size));
            case
        });
        self.enumeration = Some((size, Some(case)));
        match self.tester.lab.next(SLICE, budget)? {
            Answer::Solved => {
                let is_open = self.tester.lab.ground(case).is_none();
                self.exact &= !is_open;
                // A smaller one has been tried, but with other values for its unknowns.
                if is_open || self.tester.lab.solution_size() == size {
                    self.try_solution(case, budget)?;
                }
            }
            Answer::OutOfFuel => {}
            answer => {
                self.tester.lab.leave();
                let goes_on = answer == Answer::CutShort;
                self.effort.size = if goes_on { size } else { size.max(TELLING_SIZE) };
                self.enumeration = (goes_on && size < MAX_SIZE).then_some((size + 1, None));
                if self.exact && answer == Answer::Exhausted {
                    return Err(End::Complete);
                }
            }
        }
        Ok(())
    }

    /// Tries one case: a random derivation, perhaps of a redex, or a mutation of a case of the corpus.
    fn sample(&mut self, budget: &mut Budget) -> Result<(), End> {
        let left = budget.left();
        budget.spend(4)?;
        self.tester.lab.enter_apart();
        let tried = match self.draw(budget) {
            Ok(Some(case)) => self.try_solution(case, budget),
            other => other.map(drop).map_err(End::from),
        };
        self.tester.lab.leave();
        self.sampled += left - budget.left();
        tried
    }

    fn draw(&mut self, budget: &mut Budget) -> Result<Option<Node>, Stop> {
        let rng = self.tester.lab.rng();
        let mutations = if self.sampled < YOUNG_CORPUS { 4 } else { 7 };
        if !self.corpus.is_empty() && rng.u8(0..10) < mutations {
            let parent = match rng.u8(0..4) {
                1.. if !self.unsound.is_empty() => self.unsound.pick(Favour::Small, rng),
                1 => self.corpus.pick(Favour::Small, rng),
                _ => self.corpus.pick(Favour::Rare, rng),
            };
            let donor = self.corpus.pick(Favour::Rare, rng);
            let size = 1 + rng.u32(0..4) * rng.u32(0..3);
            let mutant = match rng.choice(&self.frames).filter(|_| rng.u8(0..4) == 0) {
                Some((term, frame)) => self.tester.framed(&parent, frame, *term),
                None => self.tester.mutated(&parent, &donor),
            };
            let Some(mutant) = mutant else { return Ok(None) };
            return self.tester.draw(Some(&mutant), size, budget);
        }
        let largest = (4 + (self.sampled / 1024 + 1).ilog2() * 2).min(24);
        let size = 3 + rng.u32(0..largest);
        let Some(&(at, redex)) = rng.choice(&self.redexes).filter(|_| rng.bool()) else {
            return self.tester.draw(None, size, budget);
        };
        let size = 1 + rng.u32(0..size);
        self.tester.lab.ask(redex, &[], Tactic::Random(size));
        if self.tester.lab.next(FUEL, budget)? != Answer::Solved {
            return Ok(None);
        }
        let (redex, blank) = (self.tester.lab.results()[0], self.tester.blank());
        let mut terms = self.tester.lab.children(blank).to_vec();
        terms[at] = redex;
        let case = self.tester.lab.tuple(&terms);
        if self.frames.len() < MAX_FRAMES {
            let frame = (at, self.tester.pack(case));
            self.frames.extend((!self.frames.contains(&frame)).then_some(frame));
        }
        self.tester.complete(case, 4, size, budget)
    }

    /// The generator stands at a solution for this case.
    fn try_solution(&mut self, case: Node, budget: &mut Budget) -> Result<(), End> {
        let premises: Vec<u32> = self.tester.lab.events().map(|event| event.part).collect();
        self.tester.lab.enter();
        let tried = self.try_filled(case, premises, budget);
        self.tester.lab.leave();
        tried
    }

    fn try_filled(&mut self, case: Node, premises: Vec<u32>, budget: &mut Budget) -> Result<(), End> {
        let Some(case) = self.tester.lab.fill(case, Filling::Varied, budget)? else { return Ok(()) };
        // Where many cases never end, they must not take all the time.
        self.tester.fuel = if self.effort.undecided * 32 > self.effort.cases + 32 { FUEL / 10 } else { FUEL };
        match self.tester.judge(case, budget)? {
            Finding::Held => {
                self.effort.cases += 1;
                self.effort.stepped += u64::from(!self.tester.run.is_empty());
            }
            Finding::Broken => {
                self.confirm(self.tester.read(case), budget)?;
                self.effort.undecided += 1;
                return Ok(());
            }
            Finding::Undecided => self.effort.undecided += 1,
            Finding::Unmet => return Ok(()),
        }
        if self.effort.cases >= self.reported + 1024 {
            (self.progress)(self.effort.cases - std::mem::replace(&mut self.reported, self.effort.cases));
        }
        self.record(case, &premises);
        if let Some((soundness, running)) =
            self.preservation.filter(|_| self.sampled > YOUNG_CORPUS && self.tester.run.len() > 1)
        {
            let run = std::mem::take(&mut self.tester.run);
            let finding = self.tester.apart(|tester| {
                tester.lab.focus(case);
                running.judge(tester, soundness, Half::Preservation, case, budget)
            })?;
            if let Some(size) =
                self.tester.lab.size(case, MAX_KEPT_NODES).filter(|_| finding == Finding::Broken)
            {
                self.unsound.offer(&run, size, || self.tester.pack(case));
            }
            self.tester.involved.clear();
        }
        Ok(())
    }

    /// Records what the last case used, and offers it to the corpus.
    fn record(&mut self, case: Node, premises: &[u32]) {
        let Tester { lab, run, checked, plan, .. } = &mut self.tester;
        let added = &lab.parts()[self.used.len()..];
        self.passes_on.extend(added.iter().map(|part| self.congruences.contains(&part.origin.item)));
        self.used.resize(lab.parts().len(), false);
        let (mut telling, used) = (std::mem::take(run), &mut self.used);
        telling.iter().for_each(|event| used[event.part as usize] = true);
        let runs = !telling.is_empty();
        telling.retain(|event| !self.passes_on[event.part as usize]);
        for &part in premises.iter().chain(&*checked) {
            // A case with no run is known by the rules that check it.
            if !std::mem::replace(&mut used[part as usize], true)
                || (!runs && matches!(plan.claim, Claim::Stated(_)))
            {
                telling.push(Event { part, shape: 0 });
            }
        }
        if let Some(size) = lab.size(case, MAX_KEPT_NODES).filter(|_| !telling.is_empty()) {
            self.corpus.offer(&telling, size, || lab.pack(case, &plan.categories));
        }
        *run = telling;
    }
}

impl Tester<'_> {
    /// Completes a case with holes, or else makes a whole one, at random and in this level.
    pub fn draw(
        &mut self,
        start: Option<&Packed>,
        size: u32,
        budget: &mut Budget,
    ) -> Result<Option<Node>, Stop> {
        let Some(case) = start.map_or(Some(self.blank()), |start| self.lab.unpack(start)) else {
            return Ok(None);
        };
        self.complete(case, start.map_or(0, |start| start.extent(0).len() as u64), size, budget)
    }

    /// The case has so many nodes, and its unknowns are to have about `size`.
    fn complete(
        &mut self,
        case: Node,
        nodes: u64,
        size: u32,
        budget: &mut Budget,
    ) -> Result<Option<Node>, Stop> {
        self.generate(case, Tactic::Random(size));
        let fuel = self.patience * (nodes + 2 * u64::from(size) + 8);
        let answer = self.lab.next(fuel, budget)?;
        // A type system that is an algorithm takes far more clauses for a node than one that is not.
        match answer {
            Answer::OutOfFuel if self.lab.rng().u8(0..8) == 0 => self.patience = (self.patience + 1).min(256),
            Answer::Solved if self.lab.rng().u8(0..8) == 0 => self.patience = (self.patience - 1).max(6),
            _ => {}
        }
        Ok((answer == Answer::Solved).then_some(case))
    }
}
