//! The archive of the command line: the program, Z3, the manual, examples and completions.

use std::{
    collections::BTreeSet,
    env::consts::EXE_SUFFIX,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{
    shell::{self, root},
    z3,
};

const COPIED: [&str; 6] = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples"];

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "langlens.bash"),
    ("zsh", "_langlens"),
    ("fish", "langlens.fish"),
    ("powershell", "_langlens.ps1"),
];

/// Makes `NAME.tar.gz` in the folder `into`. It holds the one folder `NAME`.
pub fn pack(program: &Path, name: &str, into: &Path) -> Result<PathBuf> {
    let stage = tempfile::tempdir()?;
    let folder = stage.path().join(name);
    fs::create_dir_all(folder.join("completions"))?;
    put_programs(program, &folder)?;
    for entry in COPIED.iter().flat_map(|path| walkdir::WalkDir::new(root().join(path))) {
        let entry = entry?;
        let copy = folder.join(entry.path().strip_prefix(root())?);
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?
        } else {
            fs::copy(entry.path(), copy).map(drop)?
        }
    }
    for (shell, file) in COMPLETIONS {
        let script = shell::read(Command::new(program).args(["completions", shell]))?;
        fs::write(folder.join("completions").join(file), script)?;
    }
    fs::create_dir_all(into)?;
    let archive = into.join(format!("{name}.tar.gz"));
    shell::run(tar()?.args(["-czf", "-", name]).current_dir(&stage).stdout(fs::File::create(&archive)?))?;
    Ok(archive)
}

/// Give it the archive as a stream: GNU tar takes the drive of a Windows path for a host.
pub fn tar() -> Result<Command> {
    shell::program("tar", "it comes with Linux, macOS and Windows 10")
}

/// Puts `langlens` and Z3 in a folder, with the licences of what is in them.
pub fn put_programs(program: &Path, folder: &Path) -> Result<()> {
    let copy = folder.join(format!("langlens{EXE_SUFFIX}"));
    fs::create_dir_all(folder)?;
    fs::copy(program, &copy)?;
    z3::put_beside(&copy)?;
    fs::write(folder.join("LICENSE-z3"), z3::LICENCE)?;
    Ok(fs::write(folder.join("LICENSE-crates"), licences_of_crates()?)?)
}

fn licences_of_crates() -> Result<String> {
    let tree = ["tree", "--package", "langlens", "--edges", "normal,no-proc-macro", "--prefix", "none"];
    let tree = shell::read(shell::cargo().args(tree))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata = ["metadata", "--format-version", "1", "--filter-platform", "host-tuple"];
    let metadata: Value = serde_json::from_str(&shell::read(shell::cargo().args(metadata))?)?;
    let mut text = String::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        // Our own crates are listed with their paths, and so do not match.
        let name = format!("{} v{}", field("name"), field("version"));
        if !linked.contains(name.as_str()) {
            continue;
        }
        text += &format!("\n======== {name}, under {}\n\n", field("license"));
        let sources = walkdir::WalkDir::new(Path::new(field("manifest_path")).with_file_name(""));
        for file in sources.sort_by_file_name().into_iter().flatten().filter(|it| it.file_type().is_file()) {
            let name = file.file_name().to_string_lossy().to_uppercase();
            if ["LICENSE", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start)) {
                text += &String::from_utf8_lossy(&fs::read(file.path())?);
            }
        }
    }
    Ok(text)
}
