//! The repository's folders, and running other programs.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// Where programs that the tests need are kept from run to run.
pub fn tools() -> PathBuf {
    root().join("target/tools")
}

pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

/// The program `name` on `PATH`, or an error that says how to get it.
pub fn program(name: &str, install: &str) -> Result<Command> {
    which::which(name).map(Command::new).ok().with_context(|| format!("`{name}` is not installed: {install}"))
}

/// Runs a command that must succeed, with its output on ours.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("could not start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// The standard output of a command that must succeed.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("could not start {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {}\n{errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// The values of a text that has one on each line.
pub fn json_lines(text: &str) -> Result<Vec<serde_json::Value>> {
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// What a command prints as lines of JSON, whatever its status.
pub fn read_json(command: &mut Command) -> Result<Vec<serde_json::Value>> {
    json_lines(&String::from_utf8(command.output()?.stdout)?)
}

/// Builds `langlens` in a profile, `dev` or `release`, and returns the binary's path.
pub fn build_langlens(profile: &str) -> Result<PathBuf> {
    let messages = read(
        cargo()
            .args(["build", "--package", "langlens", "--profile", profile])
            .arg("--message-format=json-render-diagnostics")
            .stderr(Stdio::inherit()),
    )?;
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    messages.lines().rev().find_map(executable).context("cargo built no executable")
}

/// The entries of a list of suites that `only` selects.
pub fn select<T: Copy>(suites: &[(&'static str, T)], only: Option<&str>) -> Result<Vec<(&'static str, T)>> {
    let chosen: Vec<_> =
        suites.iter().copied().filter(|(name, _)| only.is_none_or(|only| only == *name)).collect();
    if let (Some(only), []) = (only, &chosen[..]) {
        let names: Vec<_> = suites.iter().map(|(name, _)| *name).collect();
        bail!("there is no suite `{only}`; there are: {}", names.join(", "));
    }
    Ok(chosen)
}

/// Passes over tests whose tools cannot be had, saying so. Under CI nothing may be passed over.
pub fn unless_missing<T>(tests: &str, tools: Result<T>) -> Result<Option<T>> {
    match tools {
        Ok(tools) => Ok(Some(tools)),
        Err(error) if env::var_os("CI").is_some() => Err(error.context(format!("could not set up {tests}"))),
        Err(error) => {
            eprintln!("NOT RUN: {tests}, because {error:#}");
            Ok(None)
        }
    }
}
