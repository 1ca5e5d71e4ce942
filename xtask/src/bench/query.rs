//! `langlens query --write` beside the recorded times of Lang-SQL's reference implementation.
//!
//! Those are CPU times of the whole process, with start-up, parsing and writing, and so are ours.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Result, ensure};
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

pub fn run(bench: &Bench) -> Result<()> {
    let corpus = bench.shared.join("lang-sql/corpus");
    for (name, recorded) in CORPUS {
        let mut languages = Vec::new();
        for entry in fs::read_dir(corpus.join(name).join("languages"))? {
            let entry = entry?;
            languages
                .push((entry.file_name().to_string_lossy().into_owned(), fs::read_to_string(entry.path())?));
        }
        let cost = measure(bench, &corpus.join(name), &languages)?;
        bench.report(&format!("{name}, corpus"), cost.time, Some((PEER, Duration::from_millis(recorded))));
    }
    for (name, recorded) in SYNTHETIC {
        let synthetic = |rules: usize| {
            let generator = bench.shared.join("lang-sql/synthetic.py");
            let text = shell::read(Command::new("python3").arg(generator).arg(rules.to_string()))?;
            measure(bench, &corpus.join(name), &[("synthetic.lan".to_owned(), text)])
        };
        let costs = SIZES.into_iter().map(synthetic).collect::<Result<Vec<Cost>>>()?;
        for ((rules, cost), recorded) in SIZES.iter().zip(&costs).zip(recorded) {
            bench.report(
                &format!("{name}, {rules} rules"),
                cost.time,
                Some((PEER, Duration::from_millis(recorded))),
            );
        }
        let (small, large) = (&costs[2], synthetic(10 * SIZES[2])?);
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

/// Runs the queries of a corpus folder on these languages, in a folder of its own.
fn measure(bench: &Bench, source: &Path, languages: &[(String, String)]) -> Result<Cost> {
    let folder = tempfile::tempdir()?;
    fs::copy(source.join("queries.lsql"), folder.path().join("queries.lsql"))?;
    fs::create_dir(folder.path().join("languages"))?;
    for (name, text) in languages {
        fs::write(folder.path().join("languages").join(name), text)?;
    }
    let (mut times, mut bytes) = (Vec::new(), 0);
    for _ in 0..ROUNDS {
        let mut command = Command::new(&bench.langlens);
        let used =
            command.args(["query", "--write"]).arg(folder.path()).stderr(Stdio::null()).spawn()?.wait4()?;
        ensure!(used.status.success(), "{command:?} failed: {}", used.status);
        times.push(used.rusage.utime + used.rusage.stime);
        bytes = bytes.max(used.rusage.maxrss);
    }
    for name in languages.iter().filter_map(|(name, _)| name.strip_suffix(".lan")) {
        check(source, &fs::read_to_string(folder.path().join(format!("answers/{name}.tbl")))?)?;
    }
    Ok(Cost { time: median(times), bytes })
}

/// These languages are sound, so every statement has a result and the searches for faults find nothing.
fn check(source: &Path, answers: &str) -> Result<()> {
    let (results, empty) = (answers.matches("TABLE ===").count(), answers.matches("EMPTY TABLE ===").count());
    let expected = if source.ends_with("Example_queries") { 9 } else { 5 };
    let right = results == expected && (empty == results || !source.ends_with("Lang-n-Check"));
    ensure!(right, "wrong answers for {}: {answers:.400}", source.display());
    Ok(())
}
