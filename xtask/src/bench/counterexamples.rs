//! The processor time to the first counterexample to each planted bug, on one thread, beside Redex's.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use model::Budget;
use refute::{Case, Options, Property, Subject, Verdict};

use super::{Bench, median};
use crate::{corpus, shell};

/// Each bug must be found with all of these seeds. Redex takes longer, and has the first few.
const SEEDS: u64 = 7;
const REDEX_SEEDS: u64 = 3;
const PATIENCE: Duration = Duration::from_secs(10);
const REDEX_PATIENCE: Duration = Duration::from_secs(5);

/// The work for each property of a model with no bug.
const WORK_IF_SOUND: u64 = 20 * refute::QUICK_WORK;

/// A model with one bug, which is hunted with one property at a time.
struct Deep {
    model: &'static str,
    property: &'static str,
    seeds: u64,
    seconds: u64,
}

const DEEP: [Deep; 3] = [
    Deep { model: "miniml", property: "preservation", seeds: SEEDS, seconds: 10 },
    Deep { model: "miniml", property: "safety", seeds: 10, seconds: 60 },
    Deep { model: "intersections", property: "preservation", seeds: 3, seconds: 30 },
];

pub fn run(bench: &Bench) -> Result<()> {
    model::on_large_stack(|| {
        let (folder, mut tally) = (shell::root().join("examples/benchmarks"), Tally::default());
        let redex = Redex::new(bench)?;
        for model in corpus::files(&folder)?.iter().filter(|path| path.is_dir()) {
            self::model(bench, model, redex.as_ref(), &mut tally)?;
        }
        let Tally { times, ratios, mut missed } = tally;
        bench.figure(&format!("found, of {} bugs", times.len()), (times.len() - missed.len()) as f64, "");
        bench.report("median over the bugs", median(times), None);
        if !ratios.is_empty() {
            let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            bench.figure(&format!("geometric mean, over {} that Redex finds", ratios.len()), mean, "×");
        }
        for hunt in &DEEP {
            missed.extend(deep(bench, &folder, hunt)?);
        }
        ensure!(missed.is_empty(), "not found with enough seeds: {}", missed.join(", "));
        Ok(())
    })
}

#[derive(Default)]
struct Tally {
    times: Vec<Duration>,
    ratios: Vec<f64>,
    missed: Vec<String>,
}

fn load(path: &Path) -> Result<Subject> {
    Ok(Subject::new(&lower::complete(&corpus::load(path)?.language)))
}

fn model(bench: &Bench, folder: &Path, redex: Option<&Redex>, tally: &mut Tally) -> Result<()> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let sound = load(&folder.join("model.lan"))?;
    for property in sound.properties() {
        let mut budget = Budget::uncancellable(WORK_IF_SOUND);
        let verdict = refute::search(&sound, property, &Options::default(), &mut budget).verdict;
        ensure!(verdict == Verdict::Passed, "{name} has no bug, but {} is {verdict:?}", property.name);
    }
    if DEEP.iter().any(|deep| deep.model == name) {
        return Ok(());
    }
    let bugs = (1..).map(|bug| (bug, folder.join(format!("bug-{bug}.lan"))));
    for (bug, path) in bugs.take_while(|(_, path)| path.exists()) {
        // Redex checks these with one property, though soundness would find most of them sooner.
        let only = (name == "stlc-sub" && bug <= 5).then_some("development");
        let (faulty, workload) = (load(&path)?, format!("{name} {bug}"));
        let time = |seed| Ok(hunt(&faulty, &sound, only, seed, PATIENCE)?.unwrap_or(PATIENCE));
        let times: Vec<Duration> = (1..=SEEDS).map(time).collect::<Result<_>>()?;
        let (is_missed, ours) = (times.contains(&PATIENCE), median(times));
        tally.times.push(ours);
        if is_missed {
            eprintln!("counterexamples: {workload} was not found in {PATIENCE:?} with some seed");
            tally.missed.push(workload.clone());
        }
        let theirs = redex.map(|redex| redex.time(&name, bug)).transpose()?.flatten();
        tally.ratios.extend(theirs.as_ref().map(|(_, theirs)| theirs.div_duration_f64(ours)));
        bench.report(&workload, ours, theirs.as_ref().map(|(peer, time)| (peer.as_str(), *time)));
    }
    Ok(())
}

/// Gives the workload if more than one seed in ten misses the bug.
fn deep(
    bench: &Bench,
    folder: &Path,
    &Deep { model, property, seeds, seconds }: &Deep,
) -> Result<Option<String>> {
    let (sound, faulty) =
        (load(&folder.join(model).join("model.lan"))?, load(&folder.join(model).join("bug-1.lan"))?);
    let patience = Duration::from_secs(seconds);
    let hunts = (1..=seeds).map(|seed| hunt(&faulty, &sound, Some(property), seed, patience));
    let times = hunts.collect::<Result<Vec<_>>>()?;
    let found = times.iter().flatten().count() as u64;
    let workload = format!("{model}, {property}: {found} seeds of {seeds}");
    bench.report(&workload, median(times.into_iter().map(|time| time.unwrap_or(patience)).collect()), None);
    Ok((10 * found < 9 * seeds).then_some(workload))
}

/// The time to a counterexample that the `sound` model passes. Reading the file and indexing its grammar
/// are loading, and the case is not shrunk, as in Redex. Compiling each rule at its first use is timed, and
/// so is checking the case again in a new machine.
fn hunt(
    subject: &Subject,
    sound: &Subject,
    only: Option<&str>,
    seed: u64,
    patience: Duration,
) -> Result<Option<Duration>> {
    let start = ThreadTime::now();
    let chosen = subject.properties().iter().filter(|it| only.is_none_or(|only| it.name == only));
    let chosen: Vec<_> = chosen.map(|property| (property, Options { seed, known: None })).collect();
    let cancelled = || start.elapsed() >= patience;
    let searches = match &chosen[..] {
        [(property, options)] => {
            vec![refute::search(subject, property, options, &mut Budget::new(u64::MAX, &cancelled))]
        }
        _ => refute::search_in_turn(subject, &chosen, u64::MAX, true, &cancelled),
    };
    let time = start.elapsed();
    for ((property, _), search) in chosen.iter().zip(searches) {
        if let Verdict::Failed(case) = search.verdict {
            ensure!(!also_fails(sound, property, case), "a model with no bug fails {}", property.name);
            return Ok(Some(time));
        }
    }
    Ok(None)
}

fn also_fails(sound: &Subject, property: &Property, case: Case) -> bool {
    let options = Options { seed: 0, known: Some(case) };
    sound.properties().iter().filter(|it| it.name == property.name).any(|property| {
        let search =
            refute::search(sound, property, &options, &mut Budget::uncancellable(refute::QUICK_WORK / 4));
        matches!(search.verdict, Verdict::Failed(_))
    })
}

struct Redex<'a> {
    bench: &'a Bench,
    /// For each bug, the best of Redex's four generators, or `-` if none finds it in time.
    baseline: String,
}

impl<'a> Redex<'a> {
    const INSTALL: &'static str = "apt-get install racket";

    fn new(bench: &'a Bench) -> Result<Option<Redex<'a>>> {
        let read = |_| fs::read_to_string(bench.shared.join("counterexamples/baseline.tsv"));
        let baseline = bench.peer("racket", Self::INSTALL).map(read).transpose()?;
        Ok(baseline.map(|baseline| Redex { bench, baseline }))
    }

    /// The peer's name and its median time, if it finds the bug.
    fn time(&self, model: &str, bug: u32) -> Result<Option<(String, Duration)>> {
        let row = self.baseline.lines().find_map(|row| row.strip_prefix(&format!("{model}\t{bug}\t")));
        let Some(generator) = row.and_then(|row| row.split('\t').nth(1)).filter(|it| *it != "-") else {
            return Ok(None);
        };
        let mut racket = shell::program("racket", Self::INSTALL)?;
        racket.arg(self.bench.shared.join("counterexamples/driver.rkt"));
        racket.args([model, &bug.to_string(), generator, &REDEX_PATIENCE.as_secs().to_string()]);
        let time = |row: &str| match row.split('\t').collect::<Vec<_>>()[..] {
            [_, _, _, _, "found", millis, ..] => Some(Duration::from_millis(millis.parse().ok()?)),
            [_, _, _, _, "timeout", ..] => Some(REDEX_PATIENCE),
            _ => None,
        };
        let rows = shell::read(racket.args((1..=REDEX_SEEDS).map(|seed| seed.to_string())))?;
        let times = rows.lines().map(time).collect::<Option<Vec<_>>>().filter(|times| !times.is_empty());
        let time = median(times.with_context(|| format!("Redex answered `{rows}`"))?);
        Ok((time < REDEX_PATIENCE).then(|| (format!("Redex, {generator}"), time)))
    }
}
