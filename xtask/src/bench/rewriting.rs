//! Equations, search and LTL on the definitions in `examples/rewriting`, beside Maude. Each is timed as a whole
//! process, by the clock, and every answer is checked.

use std::{
    io::{Read, Seek},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::{Bench, alternate, time};
use crate::shell;

const ROUNDS: usize = 3;
const THREADS: &str = "seq(spawn(A), seq(spawn(B), seq(spawn(B), repeat(2, assign(x, add(x, num(1)))))))";
const A: &str = "repeat(3, assign(x, add(x, y)))";
const B: &str = "repeat(2, seq(acquire(0), seq(assign(y, add(y, x)), release(0))))";

struct Workload<'a> {
    name: &'a str,
    /// The command, the definition, the term, and any more arguments.
    arguments: &'a [&'a str],
    /// Parts of what each must print.
    answer: &'a [&'a str],
    peer_file: &'a str,
    peer_answer: &'a [&'a str],
    /// Where both visit every state: how many there are.
    states: Option<u64>,
}

/// Maude on one of its workloads, with a stack that its recursion fits.
pub fn maude(bench: &Bench, file: &str) -> Option<Command> {
    let maude = bench.peer("maude", "apt-get install maude")?;
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -s unlimited && exec "$@""#, "sh"]).arg(maude.get_program());
    command
        .args(["-no-banner", "-no-advise"])
        .arg(bench.shared.join("kool/maude").join(file))
        .stdin(Stdio::null());
    Some(command)
}

/// Runs the command, checks what it prints, and returns the most memory that it had.
fn peak(command: &mut Command, answer: &[&str]) -> Result<u64> {
    let (mut file, mut printed) = (tempfile::tempfile()?, String::new());
    let used = command.stdout(file.try_clone()?).stderr(file.try_clone()?).spawn()?.wait4()?;
    file.rewind()?;
    file.read_to_string(&mut printed)?;
    let last = printed.lines().rev().take(3).collect::<Vec<_>>();
    ensure!(
        answer.iter().all(|part| printed.contains(part)),
        "{command:?} lacks {answer:?}, and ends {last:?}"
    );
    Ok(used.rusage.maxrss)
}

fn langlens(bench: &Bench, arguments: &[&str], more: &[&str]) -> Command {
    let mut command = Command::new(&bench.langlens);
    let definition = shell::root().join("examples/rewriting").join(arguments[1]);
    command.arg(arguments[0]).arg(definition).arg("-e").args(&arguments[2..]).args(more);
    command
}

fn compare(bench: &Bench, workload: Workload) -> Result<()> {
    let Workload { name, arguments, answer, peer_file, peer_answer, states } = workload;
    let searches = arguments[0] != "run";
    let options: &[&str] = if searches { &["--json", "--threads", "1"] } else { &[] };
    let (mut our_peak, mut their_peak) = (0, 0);
    let ours = || peak(&mut langlens(bench, arguments, options), answer).map(|peak| our_peak = peak);
    let Some(mut peer) = maude(bench, peer_file) else {
        bench.report(name, time(ROUNDS, ours)?, None);
        return Ok(());
    };
    let (ours, theirs) =
        alternate(ROUNDS, ours, || peak(&mut peer, peer_answer).map(|peak| their_peak = peak))?;
    bench.report(name, ours, (!searches || states.is_some()).then_some(("Maude", theirs)));
    let Some(states) = states else { return Ok(()) };

    let cores = std::thread::available_parallelism()?;
    let shared = time(ROUNDS, || peak(&mut langlens(bench, arguments, &["--json"]), answer).map(drop))?;
    bench.report(&format!("{name}, {cores} cores"), shared, Some(("Maude, 1 core", theirs)));
    // What each needs before its first state is left out.
    let our_start = peak(&mut langlens(bench, arguments, &["--states", "1"]), &[])?;
    let their_start = maude(bench, "dining.maude").map_or(Ok(0), |mut idle| peak(&mut idle, &[]))?;
    for (who, bytes) in
        [("LangLens", our_peak.saturating_sub(our_start)), ("Maude", their_peak.saturating_sub(their_start))]
    {
        bench.figure(&format!("{name}, a state in {who}"), bytes as f64 / states as f64, " B");
    }
    Ok(())
}

pub fn equations(bench: &Bench) -> Result<()> {
    let workloads = [
        ("a: fib 31", "fibonacci.lan", "count(fib(unary(31)), 0)", "fib.maude", "1346269"),
        ("b: sort 7000", "sort.lan", "hash(isort(gen(7000, 1)), 0)", "sort.maude", "232246346"),
    ];
    workloads.into_iter().try_for_each(|(name, definition, term, peer_file, result)| {
        let (arguments, answer) = (&["run", definition, term], &[result]);
        compare(bench, Workload { name, arguments, answer, peer_file, peer_answer: answer, states: None })
    })
}

pub fn search(bench: &Bench) -> Result<()> {
    let program = THREADS.replace('A', A).replace('B', B);
    let threads = Workload {
        name: "c: threads",
        arguments: &["search", "threads.lan", &program, "--final"],
        answer: &[r#""states":206574"#, r#""solutions":1457"#, r#""complete":true"#],
        peer_file: "threads.maude",
        peer_answer: &["states: 206574", "Solution 1457 ", "No more solutions"],
        states: Some(206_574),
    };
    let dining = Workload {
        name: "d: dining 9",
        arguments: &["search", "dining.lan", "table(9)", "--final"],
        answer: &[r#""states":92205"#, r#""finalStates":1,"#, r#""steps":18"#, r#""complete":true"#],
        peer_file: "dining-search.maude",
        peer_answer: &["states: 92205", "No more solutions"],
        states: Some(92_205),
    };
    [threads, dining].into_iter().try_for_each(|workload| compare(bench, workload))
}

pub fn ltl(bench: &Bench) -> Result<()> {
    let holds = Workload {
        name: "e1: dining 9, true",
        arguments: &["ltl", "dining.lan", "table(9)", r"([] <> someEats) \/ (<> [] waits(0))"],
        answer: &[r#""holds":true"#, r#""states":92205"#],
        peer_file: "ltl-holds.maude",
        peer_answer: &["92205 system states", "result Bool: true"],
        states: Some(92_205),
    };
    // How soon a counterexample is met depends on the order of search, so the times are not compared.
    let fails = Workload {
        name: "e2: dining 10, false",
        arguments: &["ltl", "dining.lan", "table(10)", "([] <> eats(9)) -> ([] <> eats(0))"],
        answer: &[r#""holds":false"#],
        peer_file: "ltl-fails.maude",
        peer_answer: &["counterexample("],
        states: None,
    };
    [holds, fails].into_iter().try_for_each(|workload| compare(bench, workload))
}
