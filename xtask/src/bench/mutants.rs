//! One-edit mutants of the corpus's sound languages: the search beside a naive enumerator, and its blame.
//!
//! The enumerator has its full time only for the mutants that the search leaves standing. For the others it
//! has a moment, which can only lower the share that is reported: a longer look would add hits, and no miss.

mod naive;
mod verdicts;

use std::{fs, time::Duration};

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use model::{Budget, Language, Symbol};
use notation::Printer;
use refute::{Counterexample, Options, Slip, Subject, Verdict};

use self::verdicts::Verdicts;
use super::{Bench, median};
use crate::corpus::{self, Soundness};

const FIRST_SUSPECTS: usize = 3;
const MOMENT: Duration = Duration::from_millis(250);

#[derive(clap::Args, Clone, Copy)]
pub struct Study {
    /// How many mutants the suite `mutants` draws
    #[arg(long, default_value_t = 100)]
    mutants: usize,
    /// The seed that draws them
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    draw: u64,
    /// How much CPU time the search may take over each
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 1000)]
    search_millis: u64,
    /// How much its naive enumerator may take over each
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    naive_seconds: u64,
}

pub fn run(bench: &Bench) -> Result<()> {
    model::on_large_stack(|| study(bench))
}

fn study(bench: &Bench) -> Result<()> {
    let mut languages = Vec::new();
    for entry in corpus::languages(&bench.shared)?.into_iter().filter(|it| it.soundness == Soundness::Sound) {
        let language = corpus::load(&entry.path)?.language;
        languages.push((entry, refute::mutants(&language), language));
    }
    let mut all: Vec<_> = languages
        .iter()
        .flat_map(|(entry, mutants, language)| {
            mutants.iter().enumerate().map(move |it| (entry, it, language))
        })
        .collect();
    bench.figure(&format!("mutants of {} languages", languages.len()), all.len() as f64, "");
    fastrand::Rng::with_seed(bench.study.draw).shuffle(&mut all);
    all.truncate(bench.study.mutants);

    let patience = Duration::from_millis(bench.study.search_millis);
    let naive_patience = Duration::from_secs(bench.study.naive_seconds);
    let (mut verdicts, mut explanations) = (Verdicts::open()?, Vec::new());
    let (mut times, mut refutable, mut ranks) = (Vec::new(), Vec::new(), Vec::new());
    for &(entry, (index, mutant), written) in &all {
        let language = lower::complete(&mutant.apply(written));
        let slip = format!("{}: {}", entry.name, mutant.describe(&Printer::new(&written.grammar)));
        let text = format!("{}\n{index} {slip}", fs::read_to_string(&entry.path)?);
        let Some(Find { time, explaining, subject, property, found }) = hunt(&language, patience) else {
            let is_missed = verdicts.refutes(&text, &language, naive_patience)?;
            refutable.extend(is_missed.then_some(false));
            eprintln!("mutants: {}: {slip}", if is_missed { "missed" } else { "nothing refutes" });
            continue;
        };
        ensure!(is_sound_on(written, property, &found), "{} fails unmutated: {slip}", entry.name);
        times.push(time);
        explanations.push(explaining);
        refutable.extend(verdicts.refutes(&text, &language, MOMENT.min(naive_patience))?.then_some(true));
        if mutant.slip != Slip::LostRule {
            let rank = found.blame.iter().position(|it| it.origin.item == mutant.at.item);
            if rank.is_none_or(|rank| rank >= FIRST_SUSPECTS) {
                let summary = found.summary(&Printer::new(&subject.language().grammar));
                eprintln!("mutants: not blamed: {slip}: {summary}");
            }
            ranks.push(rank);
        }
    }
    ensure!(!ranks.is_empty(), "too few mutants were refuted to judge by");
    let share = |hits: usize, all: usize| 100.0 * hits as f64 / all as f64;
    bench.figure(&format!("refuted in {patience:?}, of {} drawn", all.len()), times.len() as f64, "");
    bench.report("median time to refute one", median(times), None);
    bench.report("median time to shrink and blame", median(explanations), None);
    if !refutable.is_empty() {
        let naive = format!("of {} that enumeration refutes in {naive_patience:?}", refutable.len());
        bench.figure(&naive, share(refutable.iter().filter(|hit| **hit).count(), refutable.len()), "%");
    }
    for first in [1, FIRST_SUSPECTS] {
        let hits = ranks.iter().flatten().filter(|&&rank| rank < first).count();
        let blamed = format!("blamed among the first {first}, of {}", ranks.len());
        bench.figure(&blamed, share(hits, ranks.len()), "%");
    }
    Ok(())
}

struct Find {
    time: Duration,
    explaining: Duration,
    subject: Subject,
    property: Symbol,
    found: Counterexample,
}

fn hunt(language: &Language, patience: Duration) -> Option<Find> {
    let start = ThreadTime::now();
    let subject = Subject::new(language);
    let properties: Vec<_> = subject.properties().iter().map(|it| (it, Options::default())).collect();
    let searches =
        refute::search_in_turn(&subject, &properties, u64::MAX, true, &|| start.elapsed() >= patience);
    let time = start.elapsed();
    let (property, found) = properties.iter().zip(searches).find_map(|((property, _), search)| {
        let Verdict::Failed(case) = search.verdict else { return None };
        let mut budget = Budget::uncancellable(refute::EXPLAIN_WORK);
        Some((property.name, refute::explain(&subject, property, &case, &mut budget)))
    })?;
    Some(Find { time, explaining: start.elapsed() - time, subject, property, found })
}

/// A find counts only if the language as it was written passes on that case.
fn is_sound_on(written: &Language, property: Symbol, found: &Counterexample) -> bool {
    let subject = Subject::new(&lower::complete(written));
    let options = Options { known: Some(found.case.clone()), ..Options::default() };
    subject.properties().iter().filter(|it| it.name == property).all(|property| {
        let mut budget = Budget::uncancellable(refute::QUICK_WORK / 16);
        !matches!(refute::search(&subject, property, &options, &mut budget).verdict, Verdict::Failed(_))
    })
}
