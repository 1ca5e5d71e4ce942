//! `langlens query`

use std::{
    fs,
    io::{BufWriter, Write, stdout},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use ide::{Analysis, Diagnostic, Kind};
use model::wording::counted;
use query::{Answer, Outcome, Spelling, Table};
use serde_json::json;

use super::{Status, check::status_of, could_not_run, paths, render};
use crate::host;

#[derive(clap::Args)]
#[command(override_usage = "langlens query [OPTIONS] QUERIES.lsql LANG...
       langlens query [OPTIONS] -e TEXT LANG...
       langlens query [OPTIONS] FOLDER")]
pub struct Args {
    /// A file of queries and the definitions to run it on, or a folder with queries.lsql and languages/
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run this text in place of a file of queries
    #[arg(short = 'e', value_name = "TEXT")]
    text: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print terms in the definition's own notation, and not in prefix form
    #[arg(long)]
    notation: bool,
    /// Write each language's results to the folder's answers/ and print none
    #[arg(long, conflicts_with = "text")]
    write: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    ott: super::ott::Files,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Aligned columns
    Table,
    /// The text of an answers/ file
    Tbl,
    /// One object for each result
    Json,
    Csv,
}

/// What to run on what.
struct Plan {
    script: PathBuf,
    languages: Vec<PathBuf>,
    /// Where the results go, if not to standard output.
    answers: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status> {
    let mut host = host::new(&host::Settings::default());
    let plan = plan(&args, &mut host)?;
    if let Some(text) = &args.text {
        host.set_text(&plan.script, text.as_str().into());
    }
    let analysis = host.analysis();
    paths::readable(&analysis, &plan.script)?;
    let mut status = complain(&analysis, analysis.reading_findings(&plan.script), &args);

    let mut out = BufWriter::new(stdout().lock());
    for (position, language) in plan.languages.iter().enumerate() {
        if let Err(error) = paths::language(&analysis, language) {
            status = could_not_run(error);
            continue;
        }
        let (answers, found) = analysis.answers(&plan.script, language);
        if let Some(folder) = &plan.answers {
            let file = folder.join(language.with_extension("tbl").file_name().unwrap_or_default());
            let written = fs::create_dir_all(folder).and_then(|()| fs::write(&file, query::tbl(&answers)));
            written.with_context(|| format!("cannot write `{}`", paths::shown(&file)))?;
        } else {
            if plan.languages.len() > 1 && args.format() != Format::Json {
                writeln!(out, "{}==> {} <==", if position > 0 { "\n" } else { "" }, paths::shown(language))?;
            }
            print(&mut out, &analysis, language, &answers, &args)?;
            out.flush()?;
        }
        answers.iter().for_each(|answer| note_cut(language, answer));
        let found = [analysis.reading_errors(language), found].concat();
        status = status.max(complain(&analysis, found, &args));
        if answers.iter().any(|answer| matches!(answer.outcome, Outcome::Failed(_))) {
            status = status.max(Status::Finding);
        }
    }
    Ok(status)
}

impl Args {
    fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}

fn plan(args: &Args, host: &mut ide::Host) -> Result<Plan> {
    let (script, languages) = match (&args.text, args.paths.as_slice()) {
        (Some(_), languages) => (Path::new("<query>.lsql"), languages),
        (None, [folder]) if folder.is_dir() => return folder_plan(&paths::absolute(folder)?, args.write),
        (None, [script, languages @ ..]) if !languages.is_empty() => (script.as_path(), languages),
        (None, _) if !args.paths[0].exists() => {
            bail!("there is no file or folder `{}`", args.paths[0].display())
        }
        (None, _) => bail!("give a file of queries and at least one definition, or else a folder"),
    };
    ensure!(!args.write, "--write fills the answers/ of a folder: use `langlens query --write FOLDER`");
    ensure!(
        Kind::of(script) == Kind::Lsql,
        "the queries come first, and `{}` is no .lsql file",
        script.display()
    );
    Ok(Plan {
        script: paths::absolute(script)?,
        languages: args.ott.definitions(host, languages, &["lan"])?,
        answers: None,
    })
}

fn folder_plan(folder: &Path, write: bool) -> Result<Plan> {
    let nested = folder.join("languages");
    let languages = host::files_under(if nested.is_dir() { &nested } else { folder }, 1, &["lan"]);
    if languages.is_empty() {
        eprintln!("warning: `{}` holds no .lan file to query", paths::shown(&nested));
    }
    Ok(Plan {
        script: folder.join("queries.lsql"),
        languages,
        answers: write.then(|| folder.join("answers")),
    })
}

/// Neither `.tbl` nor CSV has a place to say that rows are missing.
fn note_cut(language: &Path, answer: &Answer) {
    if let (Some(number), Outcome::Failed(failure)) = (answer.number, &answer.outcome)
        && let (listed, total) = (failure.offending.rows.len(), failure.offending.total)
        && listed < total
    {
        let language = paths::shown(language);
        eprintln!(
            "note: test {number} has {total} offending rows in `{language}`; only the first {listed} are listed"
        );
    }
}

fn complain(analysis: &Analysis, found: Vec<Diagnostic>, args: &Args) -> Status {
    let mut status = Status::Fine;
    for diagnostic in ide::merge(found) {
        eprintln!("{}", render::excerpt(analysis, &diagnostic));
        status = status.max(status_of(&diagnostic, args.deny_warnings));
    }
    status
}

fn print(
    out: &mut impl Write,
    analysis: &Analysis,
    language: &Path,
    answers: &[Answer],
    args: &Args,
) -> Result<()> {
    if args.format() == Format::Tbl {
        return Ok(out.write_all(query::tbl(answers).as_bytes())?);
    }
    let spelling = if args.notation { Spelling::Written } else { Spelling::Classic };
    for (position, answer) in answers.iter().enumerate() {
        let number = position + 1;
        let (verdict, table) = match &answer.outcome {
            Outcome::Rows(table) => (None, Some(table)),
            Outcome::Passed(table) => (Some("passed"), Some(table)),
            Outcome::Failed(failure) => (Some("failed"), Some(&failure.offending)),
            Outcome::Unanswered(_) => (Some("undecided"), None),
        };
        let gap = if position > 0 { "\n" } else { "" };
        match (args.format(), &answer.outcome) {
            (Format::Json, _) => {
                let mut object = table.map_or(json!({}), |table| json_table(analysis, table, args.notation));
                object["file"] = paths::shown(language).into();
                object["query"] = number.into();
                object["verdict"] = verdict.into();
                writeln!(out, "{object}")?;
            }
            (Format::Csv, _) => write!(out, "{gap}{}", table.map(query::csv).unwrap_or_default())?,
            (_, Outcome::Rows(table)) => {
                let (rows, text) = (counted(table.total, "row"), query::aligned(table, spelling));
                writeln!(out, "{gap}Query {number}: {rows}\n{}", text.trim_end())?;
            }
            (_, Outcome::Passed(_)) => writeln!(out, "{gap}Test {number}: passed")?,
            (_, Outcome::Failed(failure)) => {
                writeln!(out, "{gap}Test {number}: failed")?;
                for evidence in &failure.evidence {
                    let text = query::aligned(&evidence.table, spelling);
                    writeln!(out, "{}\n{}", evidence.reason, text.trim_end())?;
                }
            }
            (_, Outcome::Unanswered(_)) => writeln!(out, "{gap}Query {number}: not answered")?,
        }
    }
    Ok(())
}

fn json_table(analysis: &Analysis, table: &Table, notation: bool) -> serde_json::Value {
    let cells = |row: &query::Row| -> Vec<String> {
        row.cells.iter().map(|cell| if notation { cell.shown() } else { &cell.text }.to_owned()).collect()
    };
    let source =
        |row: &query::Row| Some(render::located(analysis, &analysis.locate(row.source?)?, json!({})));
    json!({
        "columns": table.columns,
        "rows": table.rows.iter().map(cells).collect::<Vec<_>>(),
        "total": table.total,
        "sources": table.rows.iter().map(source).collect::<Vec<_>>(),
    })
}
