//! The search: derivations by size and samples, in slices of work by turns. Each case is put to all the
//! properties that share its premises.

use std::hash::BuildHasher;

use machine::{
    Doubt,
    lab::{Answer, Event, Filling, Node, Outline, Tactic},
};
use model::{Budget, ItemId, Stop};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{
    Case, Effort, Options, Search, Subject, Unused, Verdict, coverage,
    plan::{Claim, Plan},
    running::Running,
    sampler::{Sampler, Yield},
    seen::Seen,
    soundness::{Half, Soundness, passes_on},
    tester::{Aim, FUEL, Finding, MAX_RESULTS, Tester},
};

/// The enumeration runs alone for this much work, and sampling then gets so many times as much.
const HEAD_START: u64 = 100;
const SAMPLING_SHARE: u64 = 5;
const SLICE: u64 = 1 << 8;
/// A search that has not got this far cannot say that nothing meets the premises.
const TELLING_SIZE: u32 = 4;
/// Until sampling has done this much work, runs are not checked for a property that nobody asked about.
const YOUNG_SEARCH: u64 = 100_000;
/// A failure that turns up as the budget ends is still confirmed.
const CONFIRMING_WORK: u64 = 50_000_000;
const MAX_SIZE: u32 = 64;

/// Why a search ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// Each property has a counterexample.
    Refuted,
    /// Every case that there is has been tried.
    Complete,
    Stopped(Stop),
}

impl From<Stop> for End {
    fn from(stop: Stop) -> End {
        End::Stopped(stop)
    }
}

/// One property, and what the search has shown of it.
struct Trial<'s> {
    aim: Aim<'s>,
    effort: Effort,
    /// For each part that the machine has compiled: whether a case used it.
    used: Vec<bool>,
    /// The counterexample to try first.
    known: Option<Case>,
    found: Option<Case>,
    /// See [`Tester::concluded`].
    concluded: Option<Seen>,
    compares_runs: bool,
}

/// One search, which can be carried on a little at a time.
pub struct Cascade<'s> {
    subject: &'s Subject,
    tester: Tester<'s>,
    trials: Vec<Trial<'s>>,
    sampler: Sampler,
    /// For each part that the machine has compiled: whether it only passes a step on to a subterm.
    passes_on: Vec<bool>,
    congruences: FxHashSet<ItemId>,
    /// How to check that a run stays well typed, if stated properties alone run well-typed programs.
    preservation: Option<(&'s Soundness, Running)>,
    /// While the enumeration lasts: the size that it is at, and its case if it has started on that size.
    enumeration: Option<(u32, Option<Node>)>,
    /// Whether every solution so far was ground.
    exact: bool,
    /// The digests of the solutions and the cases so far.
    seen: Seen,
    /// The work that the enumeration has done.
    enumerated: u64,
    progress: &'s dyn Fn(u64),
    unreported: u64,
}

impl<'s> Cascade<'s> {
    /// There is at least one plan, and all have the same cases.
    pub fn new(
        subject: &'s Subject,
        plans: &[(&'s Plan, &Options)],
        enumerates: bool,
        progress: &'s dyn Fn(u64),
    ) -> Cascade<'s> {
        let (first, options) = plans[0];
        let mut tester = Tester::new(&subject.program, first, options.seed);
        let mut trials = Vec::new();
        for &(plan, options) in plans {
            let aim = if trials.is_empty() { tester.aim() } else { Aim::new(&mut tester.lab, plan) };
            let known = options.known.clone();
            trials.push(Trial {
                aim,
                effort: Effort::default(),
                used: Vec::new(),
                known,
                found: None,
                concluded: Some(Seen::default()),
                compares_runs: plan.compares_runs(&subject.language().grammar),
            });
        }
        let plans: Vec<&Plan> = plans.iter().map(|&(plan, _)| plan).collect();
        let soundness = subject.programs.as_ref().and_then(|programs| first.as_running(programs));
        let soundness = soundness.filter(|_| plans.len() == 1);
        let rules = subject.language().rules.iter();
        Cascade {
            subject,
            preservation: soundness.map(|soundness| (soundness, Running::new(&mut tester.lab, soundness))),
            sampler: Sampler::new(subject.language(), &plans),
            tester,
            trials,
            passes_on: Vec::new(),
            congruences: rules.filter(|rule| passes_on(rule)).map(|rule| rule.id).collect(),
            enumeration: enumerates.then_some((0, None)),
            exact: true,
            seen: Seen::default(),
            enumerated: 0,
            progress,
            unreported: 0,
        }
    }

    pub fn has_refuted(&self) -> bool {
        self.trials.iter().any(|trial| trial.found.is_some())
    }

    /// Does a little work, for whichever strategy is behind.
    pub fn advance(&mut self, budget: &mut Budget) -> Result<(), End> {
        let mut trials = self.trials.iter_mut().enumerate();
        if let Some((at, case)) = trials.find_map(|(at, trial)| Some((at, trial.known.take()?))) {
            return self.confirm(at, case, budget);
        }
        let left = budget.left();
        let due = self.enumerated.saturating_sub(HEAD_START) * SAMPLING_SHARE;
        match self.enumeration.filter(|_| self.sampler.work() >= due) {
            Some((size, case)) => {
                let enumerated = self.enumerate(size, case, budget);
                self.enumerated += left - budget.left();
                enumerated
            }
            None => {
                self.tester.lab.enter_apart();
                let tried = self.sample(budget);
                self.tester.lab.leave();
                self.sampler.learn(tried?, left - budget.left());
                Ok(())
            }
        }
    }

    /// The answer for each plan.
    pub fn finish(self, end: End) -> Vec<Search> {
        let finish = |Trial { aim, mut effort, used, found, .. }: Trial| {
            let parts = self.tester.lab.parts().iter().zip(used);
            let used: FxHashSet<_> = parts.filter(|(_, used)| *used).map(|(part, _)| *part).collect();
            for part in coverage::reachable(self.subject.language(), aim.plan) {
                match used.contains(&part) {
                    true => effort.used.push(part.origin),
                    false => effort.unused.push(Unused { origin: part.origin, name: part.name }),
                }
            }
            effort.complete = end == End::Complete && effort.undecided == 0 && found.is_none();
            let verdict = match (found, end) {
                (Some(case), _) => {
                    effort.cases += 1;
                    Verdict::Failed(case)
                }
                _ if self.tester.lab.has_met_gap() => Verdict::Undecided(Doubt::Incomplete),
                // The constant that we added is no program of the language.
                _ if effort.cases > 0
                    && self.subject.opaque().constant.is_some()
                    && effort.used.is_empty() =>
                {
                    Verdict::Vacuous
                }
                _ if effort.cases > 0 => Verdict::Passed,
                _ if effort.undecided > 0 => {
                    Verdict::Undecided(Doubt::Unrunnable("no case could be decided within its fuel".into()))
                }
                (_, End::Stopped(stop)) if effort.size < TELLING_SIZE => {
                    Verdict::Undecided(Doubt::Stopped(stop))
                }
                _ => Verdict::Vacuous,
            };
            Search { verdict, effort }
        };
        self.trials.into_iter().map(finish).collect()
    }

    /// Ends the trial if the case fails in a machine that has seen nothing else.
    fn confirm(&mut self, at: usize, case: Case, budget: &mut Budget) -> Result<(), End> {
        let (trial, mut extra) = (&mut self.trials[at], budget.part(CONFIRMING_WORK));
        if Tester::confirming(&self.subject.program, trial.aim.plan, &case, &mut extra)?.is_none() {
            return Ok(budget.spend(CONFIRMING_WORK - extra.left())?);
        }
        trial.found = Some(case);
        if self.trials.iter().all(|trial| trial.found.is_some()) { Err(End::Refuted) } else { Ok(()) }
    }

    /// Goes on to the next derivation of this size. Its level stays open between calls.
    fn enumerate(&mut self, size: u32, case: Option<Node>, budget: &mut Budget) -> Result<(), End> {
        self.tester.results = MAX_RESULTS;
        let case = case.unwrap_or_else(|| {
            self.tester.lab.enter_apart();
            let case = self.tester.blank();
            self.tester.generate(case, Tactic::Enumerate(size));
            case
        });
        self.enumeration = Some((size, Some(case)));
        match self.tester.lab.next(SLICE, budget)? {
            Answer::Solved => {
                self.exact = self.exact && self.tester.lab.ground(case).is_some();
                // A smaller one has been tried.
                if self.tester.lab.solution_size() == size {
                    self.try_solution(case, Vec::new(), budget)?;
                }
            }
            Answer::OutOfFuel => {}
            answer => {
                self.tester.lab.leave();
                let goes_on = answer == Answer::CutShort;
                for trial in self.trials.iter_mut().filter(|trial| trial.found.is_none()) {
                    trial.effort.size = if goes_on { size } else { size.max(TELLING_SIZE) };
                }
                self.enumeration = (goes_on && size < MAX_SIZE).then_some((size + 1, None));
                if self.exact && answer == Answer::Exhausted {
                    return Err(End::Complete);
                }
            }
        }
        Ok(())
    }

    fn sample(&mut self, budget: &mut Budget) -> Result<Yield, End> {
        budget.spend(4)?;
        // A run that is far longer than most is likely to be endless, and to show nothing more.
        let results = (2.0 * self.tester.usual_results + 6.0) as usize;
        self.tester.results = MAX_RESULTS.min(results << self.tester.doublings());
        match self.sampler.draw(&mut self.tester, budget)? {
            Ok(case) => self.try_solution(case, self.sampler.table_parts().to_vec(), budget),
            Err(outcome) => Ok(outcome),
        }
    }

    fn is_new(&mut self, case: Node) -> bool {
        self.seen.add(self.tester.lab.digest(case))
    }

    /// Any term is a new case with each new table, though it may look at nothing in it.
    fn is_new_but_for_table(&mut self, case: Node) -> bool {
        let Tester { lab, plan, run, .. } = &mut self.tester;
        if plan.given.is_empty() {
            return true;
        }
        let own = lab.children(case)[..plan.first_given()].to_vec();
        let own = lab.tuple(&own);
        let parts: Vec<u32> = run.iter().map(|event| event.part).collect();
        self.seen.add(FxBuildHasher.hash_one((lab.digest(own), parts)))
    }

    /// The generator stands at a solution for this case. `premises` has the parts that an earlier stage used.
    fn try_solution(
        &mut self,
        case: Node,
        mut premises: Vec<u32>,
        budget: &mut Budget,
    ) -> Result<Yield, End> {
        let is_new = self.is_new(case);
        premises.extend(self.tester.lab.events().map(|event| event.part));
        self.tester.lab.enter();
        let tried = self.try_filled(case, is_new, &premises, budget);
        self.tester.lab.leave();
        tried
    }

    fn try_filled(
        &mut self,
        open: Node,
        is_new: bool,
        premises: &[u32],
        budget: &mut Budget,
    ) -> Result<Yield, End> {
        let is_ground = self.tester.lab.ground(open).is_some();
        let Some(case) = self.tester.lab.fill(open, Filling::Varied, budget)? else {
            return Ok(Yield::Nothing);
        };
        if !if is_ground { is_new } else { self.is_new(case) } {
            return Ok(Yield::Repeat);
        }
        let (outline, mut ran, mut is_novel) = (self.tester.outline(case), false, false);
        for at in 0..self.trials.len() {
            if self.trials[at].found.is_none() && self.judge(at, case, budget)? {
                ran |= !self.tester.run.is_empty();
                is_novel |= self.record(at, case, outline, premises);
            }
        }
        self.unreported += 1;
        if self.unreported == 1024 {
            (self.progress)(std::mem::take(&mut self.unreported));
        }
        self.watch_types(case, budget)?;
        let is_new = is_new && self.is_new_but_for_table(case);
        let idle = outline.map_or(0, |outline| outline.idle);
        Ok(if is_new { Yield::New { ran, is_novel, idle } } else { Yield::Repeat })
    }

    /// Returns whether the case meets all the premises, and is no failure.
    fn judge(&mut self, at: usize, case: Node, budget: &mut Budget) -> Result<bool, End> {
        let Trial { aim, effort, concluded, .. } = &mut self.trials[at];
        self.tester.turn_to(*aim);
        // Where many cases never end, they must not take all the time.
        self.tester.fuel = if effort.undecided * 128 > effort.cases + 128 { FUEL / 10 } else { FUEL };
        self.tester.concluded = concluded.take();
        let finding = self.tester.judge(case, budget);
        *concluded = self.tester.concluded.take();
        match finding? {
            Finding::Held => {
                effort.cases += 1;
                effort.stepped += u64::from(self.tester.has_stepped());
            }
            Finding::Broken => {
                self.confirm(at, self.tester.read(case), budget)?;
                let trial = &mut self.trials[at];
                trial.effort.undecided += u64::from(trial.found.is_none());
                return Ok(false);
            }
            Finding::Undecided => effort.undecided += 1,
            Finding::Unmet => return Ok(false),
        }
        Ok(true)
    }

    /// A run that leaves the well-typed terms is likely to be near one that fails.
    fn watch_types(&mut self, case: Node, budget: &mut Budget) -> Result<(), Stop> {
        let is_due = self.sampler.work() > YOUNG_SEARCH && self.tester.run.len() > 1;
        let Some((soundness, running)) = self.preservation.filter(|_| is_due) else { return Ok(()) };
        let run = std::mem::take(&mut self.tester.run);
        let finding = self.tester.apart(|tester| {
            tester.lab.focus(case);
            running.judge(tester, soundness, Half::Preservation, case, budget)
        })?;
        if let Some(outline) = self.tester.outline(case).filter(|_| finding == Finding::Broken) {
            self.sampler.promising.offer(&run, &[], outline, || self.tester.pack(case));
        }
        Ok(())
    }

    /// Records what the last case used, and offers it to the corpus. Returns whether some of that is new.
    fn record(&mut self, at: usize, case: Node, outline: Option<Outline>, premises: &[u32]) -> bool {
        let Tester { lab, run, checked, plan, .. } = &mut self.tester;
        let added = &lab.parts()[self.passes_on.len()..];
        self.passes_on.extend(added.iter().map(|part| self.congruences.contains(&part.origin.item)));
        // Two runs that use the same rules seldom end apart.
        let (first, second) = run.split_at(run.len() / 2);
        let parts_ways = self.trials[at].compares_runs
            && first.iter().map(|it| it.part).ne(second.iter().map(|it| it.part));
        let used = &mut self.trials[at].used;
        used.resize(lab.parts().len(), false);
        run.iter().for_each(|event| used[event.part as usize] = true);
        let never_runs = matches!(&plan.claim, Claim::Stated(stated) if stated.later.is_empty());
        run.retain(|event| !self.passes_on[event.part as usize]);
        let mut met = if run.is_empty() { Vec::new() } else { premises.to_vec() };
        met.sort_unstable();
        met.dedup();
        for &part in premises.iter().chain(&*checked) {
            // Where no case has a run, each is known by the rules that check it.
            if !std::mem::replace(&mut used[part as usize], true) || never_runs {
                run.push(Event { part, shape: 0 });
            }
        }
        let Some(outline) = outline else { return false };
        if parts_ways {
            self.sampler.promising.offer(run, &[], outline, || lab.pack(case, &plan.categories));
        }
        self.sampler.corpus.offer(run, &met, outline, || lab.pack(case, &plan.categories))
    }
}
