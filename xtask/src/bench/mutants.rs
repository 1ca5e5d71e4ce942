//! One-edit mutants of the corpus's sound languages: the search beside a naive enumerator, and its blame.

mod naive;

use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use model::{Budget, Language};
use notation::Printer;
use refute::{Mutant, Options, Slip, Subject, Verdict};

use super::{Bench, median};
use crate::corpus::{self, Soundness};

const PATIENCE: Duration = Duration::from_secs(1);
const FIRST_SUSPECTS: usize = 3;

#[derive(clap::Args, Clone, Copy)]
pub struct Study {
    /// How many mutants the suite `mutants` draws
    #[arg(long, default_value_t = 200)]
    mutants: usize,
    /// How long its naive enumerator may take over each
    #[arg(long, value_name = "SECONDS", default_value_t = 2)]
    naive_seconds: u64,
}

pub fn run(bench: &Bench) -> Result<()> {
    corpus::on_deep_stack(|| study(bench))
}

fn study(bench: &Bench) -> Result<()> {
    let mut languages = Vec::new();
    for entry in corpus::languages(&bench.shared)?.into_iter().filter(|it| it.soundness == Soundness::Sound) {
        let language = corpus::load(&entry.path)?.language;
        let subject = Subject::new(&lower::complete(&language));
        for property in subject.properties() {
            let mut budget = Budget::uncancellable(refute::QUICK_WORK);
            let verdict = refute::search(&subject, property, &Options::default(), &mut budget).verdict;
            ensure!(
                verdict == Verdict::Passed,
                "{} is sound, but {} is {verdict:?}",
                entry.name,
                property.name
            );
        }
        languages.push((entry.name, refute::mutants(&language), language));
    }
    let mut all: Vec<_> = languages
        .iter()
        .flat_map(|(name, mutants, language)| mutants.iter().map(move |it| (name, it, language)))
        .collect();
    bench.figure(&format!("mutants of {} languages", languages.len()), all.len() as f64, "");
    fastrand::Rng::with_seed(0).shuffle(&mut all);
    all.truncate(bench.study.mutants);

    let naive_patience = Duration::from_secs(bench.study.naive_seconds);
    let (mut times, mut refutable, mut blamed) = (Vec::new(), Vec::new(), Vec::new());
    for (name, mutant, written) in &all {
        let language = lower::complete(&mutant.apply(written));
        let remark = |what: &str| {
            let slip = mutant.describe(&Printer::new(&written.grammar));
            eprintln!("mutants: {what}: {name}: {slip}");
        };
        let found = hunt(&language, mutant);
        let start = ThreadTime::now();
        if naive::refutes(Subject::new(&language).language(), &|| start.elapsed() >= naive_patience) {
            refutable.push(found.is_some());
            if found.is_none() {
                remark("missed");
            }
        }
        let Some((time, is_blamed)) = found else { continue };
        times.push(time);
        if mutant.slip != Slip::LostRule {
            blamed.push(is_blamed);
            if !is_blamed {
                remark("not blamed");
            }
        }
    }
    ensure!(!refutable.is_empty() && !blamed.is_empty(), "too few mutants were refuted to judge by");
    let share = |hits: &[bool]| 100.0 * hits.iter().filter(|hit| **hit).count() as f64 / hits.len() as f64;
    bench.figure(&format!("refuted in {PATIENCE:?}, of {} drawn", all.len()), times.len() as f64, "");
    bench.report("median time to refute one", median(times), None);
    let naive = format!("of {} that enumeration refutes in {naive_patience:?}", refutable.len());
    bench.figure(&naive, share(&refutable), "%");
    bench.figure(
        &format!("blamed among the first {FIRST_SUSPECTS}, of {}", blamed.len()),
        share(&blamed),
        "%",
    );
    Ok(())
}

/// The time to a counterexample, and whether the changed item is among its first suspects.
fn hunt(language: &Language, mutant: &Mutant) -> Option<(Duration, bool)> {
    let start = ThreadTime::now();
    let subject = Subject::new(language);
    let properties: Vec<_> = subject.properties().iter().map(|it| (it, Options::default())).collect();
    let searches =
        refute::search_in_turn(&subject, &properties, u64::MAX, true, &|| start.elapsed() >= PATIENCE);
    let time = start.elapsed();
    properties.iter().zip(searches).find_map(|((property, _), search)| {
        let Verdict::Failed(case) = search.verdict else { return None };
        let found =
            refute::explain(&subject, property, &case, &mut Budget::uncancellable(refute::EXPLAIN_WORK));
        Some((time, found.blame.iter().take(FIRST_SUSPECTS).any(|it| it.origin.item == mutant.at.item)))
    })
}
