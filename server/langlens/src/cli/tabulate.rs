//! `langlens tabulate`

use std::{
    cell::RefCell,
    io::{self, BufWriter, Write, stdout},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use ide::{Asked, Kind, Limit, Unfit};
use model::{Budget, Symbol};
use serde_json::json;
use tabulate::{Choice, Doubt, Ending, Layout, Line, Narrowing, Subject, Summary, Table};

use super::{Status, paths, render, running};
use crate::host;

/// Counting prints nothing as it goes, so it may do this many times the work.
const COUNTING: u64 = 20;
/// Rows are held back for this long, or until there are this many, to be aligned.
const HELD_FOR: Duration = Duration::from_millis(200);
const HELD_ROWS: usize = 500;

#[derive(clap::Args)]
pub struct Args {
    /// A `.fun` or `.lan` file
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// A function; with neither this nor -e, the file's `tabulate` items
    function: Option<String>,
    /// A formula with unknowns, or an expression of a `.fun` file
    #[arg(short = 'e', value_name = "FORMULA", conflicts_with = "function", allow_hyphen_values = true)]
    formula: Option<String>,
    /// Stop after this many rows
    #[arg(long, value_name = "N")]
    rows: Option<u64>,
    /// Keep to the inputs for which this can hold
    #[arg(long = "where", value_name = "PREDICATE", allow_hyphen_values = true)]
    within: Option<String>,
    /// Keep to the inputs whose result fits this
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    result: Option<String>,
    /// Print only how many rows there are
    #[arg(long)]
    count: bool,
    /// Print a `test` item for each result
    #[arg(long, conflicts_with = "count")]
    tests: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: running::Options,
}

pub fn run(args: Args) -> Result<Status> {
    let analysis = host::batch();
    let path = paths::language(&analysis, &args.file)?;
    let asked = match (&args.function, &args.formula) {
        (Some(function), _) => Asked::Function(function),
        (_, Some(formula)) => Asked::Formula(formula),
        _ => Asked::Items,
    };
    // In a `.fun` file, only an error in what the table needs is in its way.
    let is_whole = args.options.load(&analysis, &args.file)?.1;
    ensure!(
        is_whole || Kind::of(&path) == Kind::Fun,
        "`{}` cannot run until its errors are mended",
        paths::shown(&path)
    );
    let narrowing = Narrowing { within: args.within.as_deref(), result: args.result.as_deref() };
    let subjects = match analysis.subjects(&path, asked, narrowing) {
        Ok(subjects) => subjects,
        Err(Unfit::Because(why)) => bail!("{}", render::printable(&why)),
        Err(Unfit::Text(name, text, fault)) => {
            eprintln!("{}", render::inline(name, &text, &fault));
            return Ok(Status::Open);
        }
    };
    ensure!(
        !subjects.is_empty(),
        "`{}` has no `tabulate` item: name a function, or give a formula with -e",
        paths::shown(&path)
    );
    let (tools, mut status, mut taken) =
        (host::tools(&host::Settings::default()), Status::Fine, analysis.test_names(&path));
    for (index, subject) in subjects.iter().enumerate() {
        if subjects.len() > 1 && !args.json {
            let (gap, mark) = (if index > 0 { "\n" } else { "" }, if args.tests { "// " } else { "" });
            writeln!(
                stdout(),
                "{gap}{mark}tabulate {}",
                render::printable(&subject.title.replace('\n', " "))
            )?;
        }
        let summary =
            args.options.limited(|limit| print(&args, subject, &*tools.solver, limit, &mut taken))?;
        if matches!(summary.ending, Ending::Partial(_)) {
            status = Status::Open;
        }
    }
    Ok(status)
}

fn print(
    args: &Args,
    subject: &Subject,
    solver: &dyn refine::Solver,
    limit: Limit,
    taken: &mut Vec<Symbol>,
) -> Result<Summary> {
    let (rows, columns) = (args.rows.unwrap_or(u64::MAX), subject.columns());
    let out = RefCell::new(Rows {
        out: BufWriter::new(stdout()),
        columns,
        held: Vec::new(),
        layout: None,
        since: Instant::now(),
        error: None,
    });
    // The search polls this, so rows appear while it is still looking for more.
    let stopped = || {
        let mut out = out.borrow_mut();
        if out.since.elapsed() > HELD_FOR {
            out.flush();
        }
        out.error.is_some() || matches!(limit, Limit::Until(expired) if expired())
    };
    let work = match limit {
        Limit::Work if args.count => COUNTING * Table::WORK,
        Limit::Work | Limit::WorkUnless(_) => Table::WORK,
        Limit::Until(_) => u64::MAX,
    };
    let (table, budget) = (Table::new(subject, solver, &stopped), &mut Budget::new(work, &stopped));
    let mut summary = if args.count {
        table.count(rows, budget)
    } else if args.tests {
        let suite = table.tests(Choice::EachResult, rows, budget);
        for item in suite.items(&subject.title, taken) {
            taken.extend(item.strip_prefix("test ").and_then(|it| it.split(':').next()).map(Symbol::new));
            let key = if item.starts_with("//") { "note" } else { "test" };
            out.borrow_mut().write(&if args.json { json!({ key: item }).to_string() } else { item });
        }
        suite.summary
    } else {
        table.lines(rows, budget, &mut |line| {
            let mut out = out.borrow_mut();
            match (args.json, &line.condition) {
                (true, None) => {
                    out.write(&json!({ "inputs": line.inputs, "result": line.result }).to_string())
                }
                (true, Some(it)) => out.write(
                    &json!({ "inputs": line.inputs, "condition": it, "result": line.result }).to_string(),
                ),
                (false, _) => out.add(line),
            }
            out.error.is_none()
        })
    };
    // Only the budget in seconds cancels a search here.
    if let Ending::Partial(Doubt::Stopped(stop)) = &mut summary.ending {
        *stop = model::Stop::Spent;
    }
    let mut out = out.borrow_mut();
    out.flush();
    if args.json {
        let last =
            json!({ "rows": summary.rows, "complete": summary.is_complete(), "summary": summary.sentence() });
        out.write(&last.to_string());
    } else {
        out.write(&format!("{}{}", if args.tests { "// " } else { "" }, summary.sentence()));
    }
    out.flush();
    out.error.take().map_or(Ok(summary), |error| Err(error.into()))
}

struct Rows {
    out: BufWriter<io::Stdout>,
    columns: Vec<String>,
    held: Vec<Line>,
    layout: Option<Layout>,
    since: Instant,
    error: Option<io::Error>,
}

impl Rows {
    fn write(&mut self, text: &str) {
        self.error = self.error.take().or_else(|| writeln!(self.out, "{}", render::printable(text)).err());
    }

    fn add(&mut self, line: Line) {
        self.held.push(line);
        if self.held.len() == HELD_ROWS {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let held = std::mem::take(&mut self.held);
        if !held.is_empty() {
            let layout = self.layout.take().unwrap_or_else(|| {
                let layout = Layout::new(&self.columns, &held);
                self.write(&layout.heading());
                layout
            });
            held.iter().for_each(|line| self.write(&layout.line(line)));
            self.layout = Some(layout);
        }
        self.error = self.error.take().or_else(|| self.out.flush().err());
        self.since = Instant::now();
    }
}
