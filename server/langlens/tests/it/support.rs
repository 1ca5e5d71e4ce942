//! A folder of files, and the binary run in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;
use test_client::Client;

pub const REFERENCES: &str = include_str!("../../../../examples/faulty/references.lan");
pub const REFERENCES_QUERIES: &str = include_str!("../../../../examples/faulty/references.lsql");

/// A classic language with no findings.
pub const UNIT: &str = "\
Expression E ::= x | (abs T (x)E) | (app E E) | (unit)
Type T ::= (unitType) | (arrow T T)
Value V ::= (abs T (x)E) | (unit)
Context C ::= [] | (app C e) | (app v C)

Gamma |- (unit) : (unitType).
Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
Gamma |- (app E1 E2) : T2 <== Gamma |- E1 : (arrow T1 T2) /\\ Gamma |- E2 : T1.
(app (abs T R) V) --> R[V/x].
";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Project(TempDir);

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::Builder::new().prefix("a project é").tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        test_client::uri(&self.path(name))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_langlens"));
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        let output = self.command().args(args).output().unwrap();
        let (stdout, stderr) =
            (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Output { status: output.status.code().expect("no signal ends it"), stdout, stderr }
    }

    pub fn serve(&self) -> Client {
        self.serve_with(json!({}))
    }

    pub fn serve_with(&self, capabilities: Value) -> Client {
        let folders = json!([{ "uri": test_client::uri(self.0.path()), "name": "project" }]);
        Client::start(
            self.command().arg("lsp"),
            json!({ "capabilities": capabilities, "workspaceFolders": folders }),
        )
    }

    /// Opens a file as it is on disk, and gives its URI.
    pub fn open(&self, client: &mut Client, name: &str) -> String {
        let language = name.rsplit('.').next().unwrap();
        client.open(&self.uri(name), language, &fs::read_to_string(self.path(name)).unwrap());
        self.uri(name)
    }
}

impl Output {
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The codes of diagnostics, from the protocol or from `--json`.
pub fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

/// The line on which `needle` first occurs, from 1.
pub fn line_of(text: &str, needle: &str) -> usize {
    text[..text.find(needle).unwrap()].matches('\n').count() + 1
}
