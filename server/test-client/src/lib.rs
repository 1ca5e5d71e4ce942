//! An LSP client for tests and benchmarks. It shares no code with the server, speaks to a real
//! process, and panics if that process breaks the protocol or falls silent.

mod edits;
pub mod soak;

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use serde_json::{Value, json};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    messages: Receiver<Value>,
    last_id: u64,
    /// The text and version of each open document, by URI.
    documents: HashMap<String, (String, u64)>,
    /// The last `publishDiagnostics` for each URI.
    published: HashMap<String, Value>,
    responses: HashMap<u64, Value>,
    /// The errors for messages that the server could not read.
    refusals: Vec<Value>,
    /// The server's other notifications and its requests, in order.
    pub received: Vec<Value>,
    pub capabilities: Value,
}

pub fn uri(path: &Path) -> String {
    let escape = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let mut path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // VS Code spells a drive in lower case.
    if path.get(1..2) == Some(":") {
        path[..1].make_ascii_lowercase();
    }
    format!("file:///{}", path.trim_start_matches('/').bytes().map(escape).collect::<String>())
}

impl Client {
    /// Starts the server, and initialises it with these parameters.
    pub fn start(server: &mut Command, parameters: Value) -> Client {
        let mut server =
            server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the server starts");
        let mut output = BufReader::new(server.stdout.take().expect("piped"));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        let mut client = Client {
            server,
            messages,
            last_id: 0,
            documents: HashMap::new(),
            published: HashMap::new(),
            responses: HashMap::new(),
            refusals: Vec::new(),
            received: Vec::new(),
            capabilities: Value::Null,
        };
        client.capabilities = client.request("initialize", parameters)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request without waiting, and gives its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The whole response, with its `result` or `error`.
    pub fn response(&mut self, id: u64) -> Value {
        self.until(|client| client.responses.remove(&id))
    }

    /// The result of a request that must succeed.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert!(response.get("error").is_none(), "{method} failed: {response}");
        response["result"].take()
    }

    pub fn open(&mut self, uri: &str, language: &str, text: &str) {
        self.documents.insert(uri.into(), (text.into(), 1));
        self.published.remove(uri);
        let document = json!({ "uri": uri, "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(uri);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    /// The position at which `needle` first occurs in an open document.
    pub fn find(&self, uri: &str, needle: &str) -> Value {
        self.position(uri, self.offset_of(uri, needle))
    }

    /// The parameters of a request about the place where `needle` first occurs.
    pub fn at(&self, uri: &str, needle: &str) -> Value {
        json!({ "textDocument": { "uri": uri }, "position": self.find(uri, needle) })
    }

    /// The text of the hover there, which is empty if there is none.
    pub fn hover(&mut self, uri: &str, needle: &str) -> String {
        let hover = self.request("textDocument/hover", self.at(uri, needle));
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// The command of each code lens.
    pub fn lenses(&mut self, uri: &str) -> Vec<Value> {
        let lenses = self.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
        lenses.as_array().into_iter().flatten().map(|lens| lens["command"].clone()).collect()
    }

    /// Tells of a change to a watched file, by the protocol's number for its kind.
    pub fn announce(&mut self, uri: &str, change: u8) {
        self.notify(
            "workspace/didChangeWatchedFiles",
            json!({ "changes": [{ "uri": uri, "type": change }] }),
        );
    }

    /// Replaces the first occurrence of `old`, by an incremental change.
    pub fn replace(&mut self, uri: &str, old: &str, new: &str) {
        let start = self.offset_of(uri, old);
        self.splice(uri, start..start + old.len(), new);
    }

    pub fn splice(&mut self, uri: &str, bytes: std::ops::Range<usize>, new: &str) {
        let range = json!({ "start": self.position(uri, bytes.start), "end": self.position(uri, bytes.end) });
        let (text, version) = self.documents.get_mut(uri).expect("the document is open");
        text.replace_range(bytes, new);
        *version += 1;
        let document = json!({ "uri": uri, "version": version });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    /// The first diagnostics of the document's current version, or later ones.
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.diagnostics_when(uri, |_| true)
    }

    /// Waits for diagnostics that are current and that `ready` accepts.
    pub fn diagnostics_when(&mut self, uri: &str, ready: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        self.until(|client| {
            let published = client.published.get(uri)?;
            let version = client.documents.get(uri).map(|(_, version)| *version);
            let current = published["version"].as_u64() == version;
            published["diagnostics"].as_array().filter(|found| current && ready(found)).cloned()
        })
    }

    /// Waits for a notification or request from the server, and gives its parameters.
    pub fn expect(&mut self, method: &str) -> Value {
        self.until(|client| {
            let position = client.received.iter().position(|message| message["method"] == method)?;
            Some(client.received.remove(position)["params"].take())
        })
    }

    /// Sends bytes as a message, whatever they are.
    pub fn send_body(&mut self, body: &[u8]) {
        self.send_raw(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().expect("piped").write_all(bytes).expect("the server listens");
    }

    /// Waits for the error that answers a message with no id.
    pub fn refusal(&mut self) -> Value {
        self.until(|client| client.refusals.pop())
    }

    pub fn shut_down(mut self) -> ExitStatus {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.server.wait().expect("the server ends")
    }

    /// Closes the server's input without a word, as an editor that crashes does.
    pub fn hang_up(mut self) -> ExitStatus {
        self.server.stdin = None;
        self.server.wait().expect("the server ends")
    }

    fn offset_of(&self, uri: &str, needle: &str) -> usize {
        self.documents[uri].0.find(needle).unwrap_or_else(|| panic!("`{needle}` is not in {uri}"))
    }

    fn position(&self, uri: &str, offset: usize) -> Value {
        let before = &self.documents[uri].0[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let utf8 = self.capabilities["positionEncoding"] == "utf-8";
        let character = if utf8 { line.len() } else { line.encode_utf16().count() };
        json!({ "line": before.bytes().filter(|byte| *byte == b'\n').count(), "character": character })
    }

    fn until<T>(&mut self, mut found: impl FnMut(&mut Client) -> Option<T>) -> T {
        loop {
            if let Some(found) = found(self) {
                return found;
            }
            let Ok(mut message) = self.messages.recv_timeout(PATIENCE) else {
                panic!("the server fell silent, having published {}", json!(self.published))
            };
            match (message["method"].as_str(), message.get("id")) {
                (Some("textDocument/publishDiagnostics"), _) => {
                    let uri = message["params"]["uri"].as_str().expect("a URI").to_owned();
                    self.published.insert(uri, message["params"].take());
                }
                (Some(_), Some(id)) => {
                    self.send(json!({ "id": id, "result": null }));
                    self.received.push(message);
                }
                (Some(_), None) => self.received.push(message),
                (None, Some(Value::Null)) => self.refusals.push(message["error"].take()),
                (None, id) => {
                    drop(self.responses.insert(id.and_then(Value::as_u64).expect("an id"), message))
                }
            }
        }
    }

    fn send(&mut self, mut message: Value) {
        let fields = message.as_object_mut().expect("an object");
        fields.retain(|name, value| name != "params" || !value.is_null());
        fields.insert("jsonrpc".into(), "2.0".into());
        self.send_body(message.to_string().as_bytes());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The server may have ended already.
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let mut length = None;
    for header in output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        length = header.strip_prefix("Content-Length: ").and_then(|digits| digits.parse().ok()).or(length);
    }
    let mut body = vec![0; length?];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).expect("the server sends JSON"))
}
