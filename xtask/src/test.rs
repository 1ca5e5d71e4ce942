//! `cargo xtask test`: every test, with the tools that each needs.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{dist, shell, z3};

const CODE_SERVER: &str = "4.114";

#[derive(clap::Args)]
pub struct Options {
    /// Runs only this part
    part: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The Rust crates
    Crates,
    /// The grammars and the extension
    Editor,
}

pub fn run(options: &Options) -> Result<()> {
    if options.part != Some(Part::Editor) {
        crates()?;
    }
    if options.part != Some(Part::Crates) {
        editor()?;
    }
    Ok(())
}

fn crates() -> Result<()> {
    z3::provide()?;
    shell::run(shell::cargo().args(["test", "--workspace", "--no-fail-fast"]))
}

fn editor() -> Result<()> {
    if shell::unless_missing("the extension's tests", dist::install_packages())?.is_none() {
        return Ok(());
    }
    shell::run(dist::npm()?.args(["run", "--silent", "test"]))?;

    let tools = chromium().and_then(|chromium| Ok((chromium, code_server()?)));
    let Some((chromium, code_server)) = shell::unless_missing("the tests in a real editor", tools)? else {
        return Ok(());
    };
    let results = shell::root().join("target/editor-test");
    let vsix = dist::pack(&shell::build_langlens("dev")?, &results)?;
    shell::run(
        dist::npm()?
            .args(["run", "--silent", "test:editor"])
            .env("CHROMIUM", chromium)
            .env("CODE_SERVER", code_server)
            .env("VSIX", vsix)
            .env("SCREENSHOTS", results),
    )
}

fn chromium() -> Result<PathBuf> {
    let found =
        ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| which::which(name).ok());
    found.context("`chromium` is not installed: apt-get install chromium")
}

/// The folder that holds code-server and the Node.js that it needs.
fn code_server() -> Result<PathBuf> {
    let prefix = shell::tools().join("code-server");
    if !prefix.join("bin/code-server").exists() {
        eprintln!("Installing code-server {CODE_SERVER} in {}", prefix.display());
        shell::run(
            shell::program("micromamba", "see https://mamba.readthedocs.io")?
                .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
                .arg(&prefix)
                .arg(format!("code-server={CODE_SERVER}")),
        )?;
    }
    Ok(prefix.join("bin"))
}
