//! `cargo xtask smoke`: uses a package as someone with no checkout would, in an empty folder and with no `PATH`.

use std::{
    env::consts::EXE_SUFFIX,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use test_client::Client;

use crate::{archive, shell};

const EXAMPLES: [&str; 5] =
    ["stlc.lan", "faulty/references.lan", "faulty/references.lsql", "kool/account.kool", "lists.fun"];

/// The arguments, the exit status, and a part of the output.
const USES: [(&[&str], i32, &str); 7] = [
    (&["check", "references.lan"], 1, "warning[error-type]"),
    (&["derive", "stlc.lan", "∅ ⊢ (λx:Bool. x) true : ?T"], 0, "?T = Bool"),
    (&["test", "stlc.lan", "--effort", "1"], 0, " 0 failed, 0 undecided"),
    (&["run", "kool", "-e", "console << 6 * 7;"], 0, "42"),
    (&["search", "kool", "account.kool", "--final", "--json"], 0, "\"complete\":true"),
    (&["explain", "error-type"], 0, "error"),
    (&["completions", "bash"], 0, "_langlens"),
];

/// `package` is an archive, a `.vsix` or an installed program.
pub fn run(package: &Path) -> Result<()> {
    let package = std::path::absolute(package)?;
    let folder = tempfile::Builder::new().prefix("LangLens é ").tempdir()?;
    let unpacked = unpack(&package, folder.path())?;
    let work = folder.path().join("my work");
    fs::create_dir(&work)?;
    for example in EXAMPLES.map(|name| shell::root().join("examples").join(name)) {
        fs::copy(&example, work.join(example.file_name().context("an example has a name")?))?;
    }
    let langlens = || {
        let mut command = Command::new(unpacked.as_ref().unwrap_or(&package));
        command.current_dir(&work).env("PATH", "").env_remove("LANGLENS_Z3");
        command
    };
    // Without Z3 an obligation is a warning. `cargo install` brings none.
    let proof = unpacked.is_some().then_some((&["check", "--deny-warnings", "lists.fun"][..], 0, ""));
    for (args, status, part) in USES.into_iter().chain(proof) {
        let output =
            langlens().args(args).output().with_context(|| format!("cannot run {:?}", langlens()))?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        ensure!(
            output.status.code() == Some(status) && printed.contains(part),
            "`langlens {}` should end with {status} and print `{part}`, but gave {}:\n{printed}",
            args.join(" "),
            output.status
        );
    }
    serve(langlens().arg("lsp"), &work.join("references.lan"))?;
    eprintln!("{} works", package.display());
    Ok(())
}

/// The program in the package, unless the package is that program.
fn unpack(package: &Path, into: &Path) -> Result<Option<PathBuf>> {
    let name = package.file_name().unwrap_or_default().to_string_lossy();
    let folder = if let Some(folder) = name.strip_suffix(".tar.gz") {
        shell::run(archive::tar()?.args(["-xzf", "-"]).stdin(fs::File::open(package)?).current_dir(into))?;
        folder
    } else if name.ends_with(".vsix") {
        let mut unzip =
            shell::program("unzip", "it comes with Git for Windows, or with `apt install unzip`")?;
        shell::run(unzip.arg("-q").arg(package).current_dir(into))?;
        "extension/server"
    } else {
        return Ok(None);
    };
    Ok(Some(into.join(folder).join(format!("langlens{EXE_SUFFIX}"))))
}

/// The failed test is in a file that the server must find from the document's URI.
fn serve(server: &mut Command, file: &Path) -> Result<()> {
    let (mut client, uri) = (Client::start(server, json!({ "capabilities": {} })), test_client::uri(file));
    client.open(&uri, "lan", &fs::read_to_string(file)?);
    let found = client.diagnostics(&uri);
    for code in ["error-type", "failed-test"] {
        ensure!(found.iter().any(|it| it["code"] == code), "the server gave no {code}, but {found:?}");
    }
    ensure!(client.shut_down().success(), "the server did not end well");
    Ok(())
}
