//! `langlens query --write` beside the recorded times of Lang-SQL's reference implementation.
//!
//! Those are CPU times of the whole process, with start-up, parsing and writing, and so are ours.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wait4::Wait4;

use super::{Bench, median};
use crate::shell;

const PEER: &str = "lnsql (recorded)";
const ROUNDS: usize = 11;

/// The reference's milliseconds on each corpus folder.
const CORPUS: [(&str, u64); 4] =
    [("Example_queries", 33), ("Lang-n-Check", 111), ("Language_Tests", 13), ("GSOS-Format", 10)];

const SIZES: [usize; 3] = [500, 1000, 2000];

/// Its milliseconds with a folder's queries on a synthetic language of each size.
const SYNTHETIC: [(&str, [u64; 3]); 3] = [
    ("Example_queries", [110, 580, 1900]),
    ("Lang-n-Check", [190, 1010, 4200]),
    ("Language_Tests", [12, 25, 49]),
];

struct Cost {
    time: Duration,
    bytes: u64,
}

/// A folder of its own, with the queries of a corpus folder and some languages.
struct Workload {
    source: PathBuf,
    folder: TempDir,
    answers: Vec<PathBuf>,
}

pub fn run(bench: &Bench) -> Result<()> {
    let corpus = bench.shared.join("lang-sql/corpus");
    for (name, recorded) in CORPUS {
        let mut workload = Workload::new(corpus.join(name))?;
        for entry in fs::read_dir(corpus.join(name).join("languages"))? {
            let entry = entry?;
            workload.add(Path::new(&entry.file_name()), &fs::read_to_string(entry.path())?)?;
        }
        let time = measure(bench, &[workload])?[0].time;
        bench.report(&format!("{name}, corpus"), time, Some((PEER, Duration::from_millis(recorded))));
    }
    for (name, recorded) in SYNTHETIC {
        let synthetic = |rules: usize| {
            let generator = bench.shared.join("lang-sql/synthetic.py");
            let text = shell::read(Command::new("python3").arg(generator).arg(rules.to_string()))?;
            let mut workload = Workload::new(corpus.join(name))?;
            workload.add(Path::new("synthetic.lan"), &text).map(|()| workload)
        };
        let workloads =
            SIZES.into_iter().chain([10 * SIZES[2]]).map(synthetic).collect::<Result<Vec<_>>>()?;
        let costs = measure(bench, &workloads)?;
        for ((rules, cost), recorded) in SIZES.iter().zip(&costs).zip(recorded) {
            let peer = (PEER, Duration::from_millis(recorded));
            bench.report(&format!("{name}, {rules} rules"), cost.time, Some(peer));
        }
        let (small, large) = (&costs[2], &costs[3]);
        bench.figure(&format!("{name}, memory at 2000 rules"), small.bytes as f64 / 1e6, " MB");
        bench.figure(
            &format!("{name}, time for 10× the rules"),
            large.time.div_duration_f64(small.time),
            "×",
        );
        bench.figure(
            &format!("{name}, memory for 10× the rules"),
            large.bytes as f64 / small.bytes as f64,
            "×",
        );
    }
    Ok(())
}

/// The median time and the peak memory of each. They take turns, so that a change of load falls on all.
fn measure(bench: &Bench, workloads: &[Workload]) -> Result<Vec<Cost>> {
    let round = |_| workloads.iter().map(|workload| workload.run(bench)).collect();
    let rounds: Vec<Vec<Cost>> = (0..ROUNDS).map(round).collect::<Result<_>>()?;
    let cost = |index: usize| Cost {
        time: median(rounds.iter().map(|round| round[index].time).collect()),
        bytes: rounds.iter().map(|round| round[index].bytes).fold(0, u64::max),
    };
    Ok((0..workloads.len()).map(cost).collect())
}

impl Workload {
    fn new(source: PathBuf) -> Result<Workload> {
        let folder = tempfile::tempdir()?;
        fs::copy(source.join("queries.lsql"), folder.path().join("queries.lsql"))?;
        fs::create_dir(folder.path().join("languages"))?;
        Ok(Workload { source, folder, answers: Vec::new() })
    }

    fn add(&mut self, name: &Path, text: &str) -> Result<()> {
        if name.extension().is_some_and(|extension| extension == "lan") {
            fs::write(self.folder.path().join("languages").join(name), text)?;
            self.answers.push(self.folder.path().join("answers").join(name).with_extension("tbl"));
        }
        Ok(())
    }

    fn run(&self, bench: &Bench) -> Result<Cost> {
        let mut command = Command::new(&bench.langlens);
        command.args(["query", "--write"]).arg(self.folder.path()).stderr(Stdio::null());
        let used = command.spawn()?.wait4()?;
        ensure!(used.status.success(), "{command:?} failed: {}", used.status);
        for answer in &self.answers {
            check(&self.source, &fs::read_to_string(answer)?)?;
            // Each round must write its own.
            fs::remove_file(answer)?;
        }
        Ok(Cost { time: used.rusage.utime + used.rusage.stime, bytes: used.rusage.maxrss })
    }
}

/// These languages are sound, so every statement has a result and the searches for faults find nothing.
fn check(source: &Path, answers: &str) -> Result<()> {
    let (results, empty) = (answers.matches("TABLE ===").count(), answers.matches("EMPTY TABLE ===").count());
    let expected = if source.ends_with("Example_queries") { 9 } else { 5 };
    let right = results == expected && (empty == results || !source.ends_with("Lang-n-Check"));
    ensure!(right, "wrong answers for {}: {answers:.400}", source.display());
    Ok(())
}
