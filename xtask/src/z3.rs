//! Fetches the makers' own build of Z3, which they publish as a Python wheel. The program in it
//! needs no Python.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::shell;

const VERSION: &str = "5.5.0.0";

/// The wheel has no licence file.
pub const LICENCE: &str = include_str!("z3-licence.txt");

/// Puts Z3 beside a program, which is where `langlens` looks for it, and gives its path.
pub fn put_beside(program: &Path) -> Result<PathBuf> {
    let (fetched, copy) = (fetch()?, program.with_file_name(format!("z3{EXE_SUFFIX}")));
    // A copy that is running cannot be written to.
    if copy.metadata().map(|file| file.len()).ok() != Some(fetched.metadata()?.len()) {
        fs::copy(&fetched, &copy).with_context(|| format!("cannot write {}", copy.display()))?;
        // Windows's wheel has the C++ runtime, which the program needs, beside Z3 as a library.
        for entry in fs::read_dir(folder().join("z3/lib"))? {
            let entry = entry?;
            let name = entry.file_name();
            if entry.path().extension().is_some_and(|it| it == "dll") && name != "libz3.dll" {
                fs::copy(entry.path(), copy.with_file_name(name))?;
            }
        }
    }
    Ok(copy)
}

/// Provides Z3 for the `langlens` that is built in the same profile as this program.
pub fn provide() -> Result<PathBuf> {
    put_beside(&env::current_exe()?)
}

fn folder() -> PathBuf {
    shell::tools().join(format!("z3-{VERSION}"))
}

fn fetch() -> Result<PathBuf> {
    let folder = folder();
    let program = folder.join(format!("bin/z3{EXE_SUFFIX}"));
    if !program.exists() {
        eprintln!("Fetching Z3 {VERSION} into {}", folder.display());
        let python = if cfg!(windows) { "python" } else { "python3" };
        shell::read(
            shell::program(python, "Z3 is fetched with Python's pip")?
                .args([
                    "-m",
                    "pip",
                    "install",
                    "--no-deps",
                    "--only-binary",
                    ":all:",
                    "--upgrade",
                    "--target",
                ])
                .arg(&folder)
                .arg(format!("z3-solver=={VERSION}")),
        )?;
    }
    Ok(program)
}
