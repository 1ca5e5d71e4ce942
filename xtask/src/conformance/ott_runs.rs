//! Ott's corpus runs: the sound definitions pass, and a fault in one is found and marked where it is.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Conformance;
use crate::shell;

const TAPL: &[&str] = &[
    "ott/tapl/common.ott",
    "ott/tapl/common_typing.ott",
    "ott/tapl/bool.ott",
    "ott/tapl/bool_typing.ott",
    "ott/tapl/nat.ott",
    "ott/tapl/nat_typing.ott",
    "ott/tapl/arrow_typing.ott",
];
const FSUB: &[&str] = &["lngen/Fsub.ott"];
const L1: &[&str] = &["ott/1Bsemantics/l1.ott"];

/// A property that passed must have had this many cases which took a step.
const LEAST_STEPPED: u64 = 100;

/// A text of the files, what it is changed to, and the search that must find that preservation fails.
type Plant = (&'static str, &'static str, Search);

#[derive(Clone, Copy)]
enum Search {
    /// The short one that follows an edit.
    Editor,
    /// That of `langlens test`, with no options.
    Test,
}

struct Definition {
    name: &'static str,
    files: &'static [&'static str],
    /// What its `.lan` file says after the `use`s.
    additions: &'static str,
    faults: &'static [Plant],
}

const SOUND: [Definition; 2] = [
    Definition {
        name: "tapl",
        files: TAPL,
        additions: "test evaluates: (\\x:Nat. iszero (pred x)) (succ 0) -->* true\n\
                    test ill_typed: not empty |- succ true : _\n",
        faults: &[
            ("iszero 0 --> true", "iszero 0 --> 0", Search::Editor),
            ("G |- t2 : T11 \n", "G |- t2 : T12\n", Search::Editor),
        ],
    },
    Definition {
        name: "Fsub",
        files: FSUB,
        additions: "judgment E |- e : T @typeOf @out(T)\n\
                    test instantiates: empty |- (\\X<:top. \\x:X. x) [top] : top -> top\n\
                    test ill_typed: not empty |- (\\x:top -> top. x) (inl \\x:top. x) : _\n",
        faults: &[
            ("let x = v1 in e2 --> {v1 / x} e2", "let x = v1 in e2 --> e2", Search::Editor),
            ("v2  --> {v2 / x} e1", "v2  --> v2", Search::Editor),
            ("[ T2 ] --> {T2 / X} e1", "[ T2 ] --> {T1 / X} e1", Search::Test),
        ],
    },
];

pub fn run(conformance: &mut Conformance) -> Result<()> {
    for definition in &SOUND {
        let outcome = passes(conformance, definition);
        conformance.case(definition.name, outcome);
        for plant in definition.faults {
            let outcome = is_caught(conformance, definition, *plant);
            conformance.case(&format!("{} with `{}`", definition.name, plant.1.trim()), outcome);
        }
    }
    let outcome = l1_is_unsound(conformance);
    conformance.case("l1", outcome);
    Ok(())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A folder with copies of the files, and a `side.lan` that uses them.
fn project(conformance: &Conformance, files: &[&str], additions: &str) -> Result<tempfile::TempDir> {
    let (folder, mut side) = (tempfile::tempdir()?, "language Side\n".to_owned());
    for file in files {
        fs::copy(conformance.shared.join("ott/corpus").join(file), folder.path().join(file_name(file)))?;
        side += &format!("use \"{}\"\n", file_name(file));
    }
    fs::write(folder.path().join("side.lan"), side + additions)?;
    Ok(folder)
}

fn ask(conformance: &mut Conformance, folder: &Path, arguments: &[&str]) -> Result<Vec<Value>> {
    shell::read_json(conformance.langlens()?.current_dir(folder).args(arguments).arg("--json"))
}

fn passes(conformance: &mut Conformance, definition: &Definition) -> Result<()> {
    let folder = project(conformance, definition.files, definition.additions)?;
    let results = ask(conformance, folder.path(), &["test", "--effort=1", "side.lan"])?;
    ensure!(
        results.len() == definition.additions.matches("test ").count() + 2,
        "the results are {results:?}"
    );
    for result in results {
        let is_exercised = result["kind"] == "test" || result["stepped"].as_u64() >= Some(LEAST_STEPPED);
        ensure!(result["verdict"] == "passed" && is_exercised, "{result}");
    }
    Ok(())
}

fn is_caught(
    conformance: &mut Conformance,
    definition: &Definition,
    (old, new, search): Plant,
) -> Result<()> {
    let folder = project(conformance, definition.files, "")?;
    let read = |file| Some((file, fs::read_to_string(folder.path().join(file)).ok()?));
    let mut texts = definition.files.iter().map(|file| file_name(file)).filter_map(read);
    let (file, text) =
        texts.find(|(_, text)| text.contains(old)).context("no file has the text to change")?;
    let (before, after) = text.split_once(old).unwrap_or_default();
    fs::remove_file(folder.path().join(file))?;
    fs::write(folder.path().join(file), [before, new, after].concat())?;
    is_marked(conformance, folder.path(), "side.lan", search, file, before.matches('\n').count() as u64 + 1)
}

/// With no `.lan` file at all.
fn l1_is_unsound(conformance: &mut Conformance) -> Result<()> {
    let folder = project(conformance, L1, "")?;
    fs::remove_file(folder.path().join("side.lan"))?;
    is_marked(conformance, folder.path(), "l1.ott", Search::Editor, "l1.ott", 176)
}

/// The search marks the rule that has the line, or blames it first.
fn is_marked(
    conformance: &mut Conformance,
    folder: &Path,
    checked: &str,
    search: Search,
    file: &str,
    line: u64,
) -> Result<()> {
    let found = match search {
        Search::Editor => {
            let mut found = ask(conformance, folder, &["check", "--properties", checked])?;
            found.retain(|finding| {
                finding["code"] == "counterexample"
                    && finding["message"].as_str().is_some_and(|message| message.starts_with("preservation"))
            });
            found
        }
        Search::Test => {
            let results = ask(conformance, folder, &["test", "--only=preservation", checked])?;
            results.iter().map(|result| result["blame"][0].clone()).collect()
        }
    };
    let marks = |place: &Value| {
        place["file"] == file && (place["line"].as_u64()..=place["endLine"].as_u64()).contains(&Some(line))
    };
    ensure!(found.iter().any(marks), "line {line} of {file} is not marked: {found:?}");
    Ok(())
}
