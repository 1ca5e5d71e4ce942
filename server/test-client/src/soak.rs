//! A long random session with a real server: edits, requests, cancellations, files that move and
//! vanish, and malformed messages. It panics if the server hits a bug, or ever disagrees with a new one.

mod messages;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use serde_json::{Value, json};

use self::messages::{OTHERS, REPEATABLE};
use crate::{Client, PATIENCE, edits};

/// Each kind of file, by its name in the workspace and its source in the repository.
const FILES: [(&str, &str); 10] = [
    ("base/stlc.lan", "examples/stlc.lan"),
    ("base/lists.fun", "examples/lists.fun"),
    ("fix.lan", "test-data/soak/fix.lan"),
    ("references.lan", "examples/faulty/references.lan"),
    ("references.lsql", "examples/faulty/references.lsql"),
    ("account.kool", "examples/kool/account.kool"),
    ("ott/core.ott", "examples/ott/core.ott"),
    ("ott/pairs.ott", "examples/ott/pairs.ott"),
    ("ott/pairs.lan", "examples/ott/pairs.lan"),
    ("queries.lsql", "test-data/soak/queries.lsql"),
];
const FOLDER: &str = "base";

/// A search starts from the last counterexample, so a new server may find another.
const SEARCH_CODES: [&str; 4] = ["counterexample", "untested-soundness", "vacuous-property", "unused-rule"];

const CREATED: u8 = 1;
const CHANGED: u8 = 2;
const DELETED: u8 = 3;

pub struct Plan<'a> {
    pub server: &'a Path,
    /// An empty folder.
    pub workspace: &'a Path,
    pub seed: u64,
    pub edits: usize,
    pub edits_between_comparisons: usize,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub edits: usize,
    pub requests: usize,
    pub cancellations: usize,
    pub changes_on_disk: usize,
    pub malformed: usize,
    pub answers_compared: usize,
}

/// Calls `compared` with the server's process id after each comparison with a new server.
pub fn run(plan: &Plan, mut compared: impl FnMut(&Tally, u32)) -> Tally {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = FILES.map(|(name, source)| {
        let original = fs::read_to_string(repository.join(source)).expect("the source is there");
        let path = plan.workspace.join(name);
        write(&path, &original);
        File { home: path.clone(), path, original }
    });
    let (client, random) = (start(plan), Rng::with_seed(plan.seed));
    let mut soak =
        Soak { plan, client, random, files: files.into(), asked: Vec::new(), tally: Tally::default() };
    while soak.tally.edits < plan.edits {
        let next = (soak.tally.edits + plan.edits_between_comparisons).min(plan.edits);
        while soak.tally.edits < next {
            soak.step();
        }
        soak.compare();
        compared(&soak.tally, soak.client.server.id());
    }
    assert!(soak.client.shut_down().success());
    soak.tally
}

struct File {
    /// Where the other files expect it.
    home: PathBuf,
    path: PathBuf,
    original: String,
}

struct Soak<'a> {
    plan: &'a Plan<'a>,
    client: Client,
    random: Rng,
    files: Vec<File>,
    /// The requests whose answers have not been looked at.
    asked: Vec<u64>,
    tally: Tally,
}

impl Soak<'_> {
    fn step(&mut self) {
        let file = self.random.usize(..self.files.len());
        let uri = crate::uri(&self.files[file].path);
        if !self.client.documents.contains_key(&uri) {
            let File { path, original, .. } = &self.files[file];
            open(&mut self.client, &uri, &fs::read_to_string(path).unwrap_or_else(|_| original.clone()));
        }
        match self.random.u8(..100) {
            0..50 => self.edit(file, &uri),
            50..80 => self.request(&uri),
            80..82 => self.run_lens(&uri),
            82..87 => self.client.close(&uri),
            87..95 => self.change_disk(file, &uri),
            _ => {
                self.tally.malformed += 1;
                messages::send_malformed(&mut self.client, &mut self.random, &uri);
            }
        }
    }

    fn edit(&mut self, file: usize, uri: &str) {
        let text = &self.client.documents[uri].0;
        let (range, new) = edits::random(&mut self.random, text, &self.files[file].original);
        self.client.splice(uri, range, &new);
        self.tally.edits += 1;
        // The other edits arrive while the server is busy.
        if self.random.bool() {
            self.client.diagnostics(uri);
        }
    }

    fn parameters(&mut self, uri: &str) -> Value {
        let offset = edits::place(&mut self.random, &self.client.documents[uri].0);
        messages::parameters(uri, self.client.position(uri, offset))
    }

    fn request(&mut self, uri: &str) {
        let method = self.random.choice([&REPEATABLE[..], &OTHERS].concat()).expect("there are requests");
        let parameters = self.parameters(uri);
        self.asked.push(self.client.ask(method, parameters));
        self.tally.requests += 1;
        match self.random.u8(..4) {
            0 => self.cancel(self.asked[self.asked.len() - 1]),
            1 => {}
            _ => self.await_answers(),
        }
    }

    /// A command may search for long, so it is cancelled after one round trip.
    fn run_lens(&mut self, uri: &str) {
        let lenses =
            answer(&mut self.client, "textDocument/codeLens", &json!({ "textDocument": { "uri": uri } }));
        let Some(lens) = lenses["result"].as_array().and_then(|all| self.random.choice(all)) else { return };
        let id = self.client.ask("workspace/executeCommand", lens["command"].clone());
        answer(&mut self.client, "langlens/diagnostics", &json!({ "uri": uri }));
        self.cancel(id);
        self.asked.push(id);
        self.tally.requests += 3;
    }

    fn cancel(&mut self, id: u64) {
        self.client.notify("$/cancelRequest", json!({ "id": id }));
        self.tally.cancellations += 1;
    }

    fn await_answers(&mut self) {
        self.asked.drain(..).for_each(|id| messages::expect_no_bug(&self.client.response(id)));
    }

    fn change_disk(&mut self, file: usize, uri: &str) {
        self.tally.changes_on_disk += 1;
        let (path, home) = (self.files[file].path.clone(), self.files[file].home.clone());
        let (folder, moved) = (self.plan.workspace.join(FOLDER), self.plan.workspace.join("moved folder é"));
        match self.random.u8(..8) {
            _ if moved.exists() => self.rename(&moved, &folder),
            _ if path != home => self.rename(&path, &home),
            0 => self.rename(&folder, &moved),
            1 => self.rename(&path, &path.with_file_name(format!("old {}", FILES[file].0.replace('/', " ")))),
            2 if path.exists() => {
                fs::remove_file(&path).expect("the file is deleted");
                self.announce(&path, DELETED);
                self.client.close(uri);
            }
            _ => {
                let change = if path.exists() { CHANGED } else { CREATED };
                write(&path, &self.client.documents[uri].0);
                self.announce(&path, change);
            }
        }
    }

    /// As an editor does it: the documents follow, and a folder is announced without its files.
    fn rename(&mut self, from: &Path, to: &Path) {
        if from.exists() {
            fs::rename(from, to).expect("it is renamed");
            self.announce(from, DELETED);
            self.announce(to, CREATED);
        }
        for file in &mut self.files {
            let Ok(inside) = file.path.strip_prefix(from) else { continue };
            let old = crate::uri(&file.path);
            file.path = to.iter().chain(inside).collect();
            if let Some((text, _)) = self.client.documents.get(&old).cloned() {
                self.client.close(&old);
                open(&mut self.client, &crate::uri(&file.path), &text);
            }
        }
    }

    fn announce(&mut self, path: &Path, change: u8) {
        self.client.announce(&crate::uri(path), change);
    }

    fn compare(&mut self) {
        self.await_answers();
        let mut documents: Vec<_> = self.client.documents.clone().into_iter().collect();
        documents.sort();
        let mut cold = start(self.plan);
        // Otherwise it might still be looking for the files when it is asked.
        self.files.iter().for_each(|file| cold.announce(&crate::uri(&file.path), CREATED));
        documents.iter().for_each(|(uri, (text, _))| open(&mut cold, uri, text));
        for (uri, _) in &documents {
            for method in REPEATABLE {
                let parameters = self.parameters(uri);
                let (ours, fresh) =
                    (answer(&mut self.client, method, &parameters), answer(&mut cold, method, &parameters));
                assert!(
                    ours == fresh,
                    "after {} edits, {method} {parameters} gives\n{ours}\nbut a new server gives\n{fresh}",
                    self.tally.edits
                );
                self.tally.answers_compared += 1;
            }
            self.expect_published(
                uri,
                &answer(&mut cold, "langlens/diagnostics", &json!({ "uri": uri }))["result"],
            );
            self.tally.answers_compared += 1;
        }
        let is_bug =
            |message: &Value| message["method"] == "window/showMessage" && message["params"]["type"] == 1;
        assert!(!self.client.received.drain(..).any(|it| is_bug(&it)), "the server hit a bug");
    }

    fn expect_published(&mut self, uri: &str, fresh: &Value) {
        let start = Instant::now();
        loop {
            // This takes in whatever was published before the answer.
            answer(&mut self.client, "langlens/diagnostics", &json!({ "uri": uri }));
            let mut shown = self.client.diagnostics(uri);
            shown.retain(|it| SEARCH_CODES.iter().all(|code| it["code"] != *code));
            let shown = without_witnesses(shown.into());
            if shown == *fresh {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "{uri} shows\n{shown}\nbut a new server finds\n{fresh}");
            thread::sleep(Duration::from_millis(20));
        }
    }
}

fn start(plan: &Plan) -> Client {
    let capabilities = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let parameters = json!({ "capabilities": capabilities, "rootUri": crate::uri(plan.workspace) });
    Client::start(Command::new(plan.server).arg("lsp"), parameters)
}

fn open(client: &mut Client, uri: &str, text: &str) {
    client.open(uri, uri.rsplit('.').next().unwrap_or_default(), text);
}

/// The response without its id. Like an editor, this asks again if an edit overtook the request.
fn answer(client: &mut Client, method: &str, parameters: &Value) -> Value {
    loop {
        let id = client.ask(method, parameters.clone());
        let mut response = client.response(id);
        messages::expect_no_bug(&response);
        if response["error"]["code"] != -32801 {
            response["id"].take();
            return without_witnesses(response);
        }
    }
}

/// Which values Z3 chooses depends on what it was asked before.
fn without_witnesses(value: Value) -> Value {
    match value {
        Value::String(text) => text.split(" (witness: ").next().into(),
        Value::Array(items) => items.into_iter().map(without_witnesses).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, it)| (name, without_witnesses(it))).collect(),
        other => other,
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, text)).expect("it is written");
}
