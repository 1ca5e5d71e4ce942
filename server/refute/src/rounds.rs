//! The ways to run a search: one property alone or on several threads, or several properties in turn.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use machine::Doubt;
use model::{Budget, Stop};

use crate::{
    Effort, Options, Property, QUICK_WORK, Search, Subject, Verdict,
    cascade::{Cascade, End},
    plan::Plan,
};

const TURN: u64 = 1 << 8;
const FIRST_ROUND: u64 = QUICK_WORK / 64;
const GROWTH: u64 = 4;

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
    let plan = match plan(subject, property) {
        Ok(plan) => plan,
        Err(search) => return *search,
    };
    let mut cascade = Cascade::new(subject, &[(plan, options)], enumerates, progress);
    loop {
        if let Err(end) = cascade.advance(budget) {
            return cascade.finish(end).remove(0);
        }
    }
}

/// Or the answer, if there can be no search.
fn plan<'p>(subject: &Subject, property: &'p Property) -> Result<&'p Plan, Box<Search>> {
    let undecided =
        |doubt| Box::new(Search { verdict: Verdict::Undecided(doubt), effort: Effort::default() });
    // The rule that could not be read may be the one that makes the property hold.
    if subject.language().incomplete {
        return Err(undecided(Doubt::Incomplete));
    }
    Ok(&property.plan)
}

/// A property's place in the list, and what to search for it.
type Member<'a> = (usize, (&'a Plan, &'a Options));

/// The properties that have the same cases, and so share one search.
struct Group<'s> {
    members: Vec<usize>,
    cascade: Cascade<'s>,
    work: u64,
    budget: Budget<'s>,
    end: Option<End>,
}

/// Gives the properties equal turns, until each has had `work`, so that one that holds does not hold up
/// one that fails. Once one has failed it ends: at once if `first_only`, and otherwise with a round in
/// which the others get up to four times as much.
pub fn search_in_turn<'s>(
    subject: &'s Subject,
    properties: &[(&'s Property, Options)],
    work: u64,
    first_only: bool,
    cancelled: &dyn Fn() -> bool,
) -> Vec<Search> {
    let mut searches = Vec::new();
    let mut alike: Vec<Vec<Member>> = Vec::new();
    for (at, (property, options)) in properties.iter().enumerate() {
        match plan(subject, property) {
            Ok(plan) => match alike.iter_mut().find(|group| group[0].1.0.has_cases_of(plan)) {
                Some(group) => group.push((at, (plan, options))),
                None => alike.push(vec![(at, (plan, options))]),
            },
            Err(search) => searches.push((at, *search)),
        }
    }
    let mut groups = Vec::new();
    for group in alike {
        let (members, plans): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let work = work.saturating_mul(members.len() as u64);
        let cascade = Cascade::new(subject, &plans, true, &|_| {});
        groups.push(Group { members, cascade, work, budget: Budget::new(work, cancelled), end: None });
    }
    let (mut due, mut round, mut failed) = (0, FIRST_ROUND, false);
    while groups.iter().any(|group| group.end.is_none()) && !(failed && (first_only || due >= round)) {
        round *= if due >= round { GROWTH } else { 1 };
        due += TURN;
        for Group { members, cascade, work, budget, end } in &mut groups {
            while end.is_none()
                && *work - budget.left() < due * members.len() as u64
                && !(failed && first_only)
            {
                *end = cascade.advance(budget).err();
                failed |= cascade.has_refuted();
            }
        }
    }
    for Group { members, cascade, end, .. } in groups {
        searches.extend(members.into_iter().zip(cascade.finish(end.unwrap_or(End::Stopped(Stop::Spent)))));
    }
    searches.sort_by_key(|&(at, _)| at);
    searches.into_iter().map(|(_, search)| search).collect()
}
