//! KOOL's programs, each timed as a whole command: the definition is loaded every time.

use std::process::Command;

use anyhow::{Result, ensure};

use super::{Bench, time};

const ROUNDS: usize = 5;

/// The command, the program, the options, and a part of the answer.
const WORKLOADS: &[(&str, &str, &[&str], &str)] = &[
    ("run", "point", &[], "x = 3 and y = 4 and c = red"),
    ("run", "factorial", &[], "78865786736479050355"),
    ("run", "loops", &[], "1267650600228229401496703205376"),
    ("search", "sync5", &["--final", "--json"], r#""solutions":2,"#),
    ("search", "sync6", &["--final", "--json"], r#""solutions":470,"#),
    ("search", "threadgame", &["--output", "5", "--json"], r#""output":["5"]"#),
    ("search", "threadgame", &["--output", "50", "--json"], r#""output":["50"]"#),
    ("ltl", "dining5", &["[] ~ deadlock", "--json"], r#""holds":false"#),
    ("ltl", "dining5-fixed", &["[] <> at(eating)", "--json"], r#""holds":true"#),
];

/// Programs of one thread: the workload, the methods of a class `M`, and a part of the answer.
const SEQUENTIAL: &[(&str, &str, &str)] = &[
    (
        "run 92,735 calls",
        "method fib(n) is if n < 2 then return n; fi return self.fib(n - 1) + self.fib(n - 2); end
         method go is console << self.fib(23); end",
        "28657",
    ),
    ("run 100,000 outputs", "method go is for i <- 1 to 100000 do console << i; od end", "\n100000\n"),
];

pub fn run(bench: &Bench) -> Result<()> {
    let measure = |workload: &str, command: &mut Command, answer: &str| -> Result<()> {
        let ours = time(ROUNDS, || {
            let printed = String::from_utf8(command.output()?.stdout)?;
            ensure!(printed.contains(answer), "`{workload}` answered `{printed}`");
            Ok(())
        })?;
        bench.report(workload, ours, None);
        Ok(())
    };
    let loading = ["run", "kool", "-e", "console << 42"];
    measure("load the definition", Command::new(&bench.langlens).args(loading), "42")?;
    for &(verb, name, options, answer) in WORKLOADS {
        let program = bench.shared.join("kool/programs").join(name).with_extension("kool");
        let shown = options.iter().copied().filter(|option| *option != "--json");
        let workload = [verb, name].into_iter().chain(shown).collect::<Vec<_>>().join(" ");
        measure(
            &workload,
            Command::new(&bench.langlens).args([verb, "kool"]).arg(program).args(options),
            answer,
        )?;
    }
    let program = tempfile::NamedTempFile::new()?;
    for &(workload, methods, answer) in SEQUENTIAL {
        std::fs::write(&program, format!("class M is {methods} end (new M).go"))?;
        measure(workload, Command::new(&bench.langlens).args(["run", "kool"]).arg(program.path()), answer)?;
    }
    Ok(())
}
