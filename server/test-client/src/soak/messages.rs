//! What the soak sends besides edits.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::Client;

/// The requests whose answers depend on the text alone.
pub const REPEATABLE: [&str; 11] = [
    "textDocument/definition",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/rename",
    "textDocument/completion",
    "textDocument/semanticTokens/full",
    "textDocument/formatting",
    "langlens/preview",
    "langlens/diagnostics",
];

/// Those that also depend on which jobs have finished, or on which files were ever open.
pub const OTHERS: [&str; 9] = [
    "textDocument/hover",
    "textDocument/codeLens",
    "textDocument/codeAction",
    "textDocument/inlayHint",
    "textDocument/prepareRename",
    "textDocument/onTypeFormatting",
    "workspace/symbol",
    "langlens/latex",
    "langlens/tests",
];

/// Parameters that fit each of those requests.
pub fn parameters(uri: &str, position: Value) -> Value {
    json!({
        "uri": uri,
        "textDocument": { "uri": uri },
        "position": position,
        "range": { "start": { "line": 0, "character": 0 }, "end": position },
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
        "options": { "tabSize": 2, "insertSpaces": true },
        "newName": "renamed",
        "query": "e",
        "ch": " ",
    })
}

const UNREADABLE: [&[u8]; 6] =
    [b"", b"{\"jsonrpc\":", b"\xff\xfe", b"[]", b"{\"id\":1}", br#"{"jsonrpc":"2.0","id":{},"method":"a"}"#];

/// Sends something that no editor should. Where the protocol asks for an error, waits for it.
pub fn send_malformed(client: &mut Client, random: &mut Rng, uri: &str) {
    let far = json!({ "line": u32::MAX, "character": u32::MAX });
    let must_fail = |client: &mut Client, method, params| {
        let id = client.ask(method, params);
        assert!(client.response(id)["error"].is_object(), "a malformed {method} was accepted");
    };
    match random.u8(..8) {
        0 | 1 => {
            client.send_body(UNREADABLE[random.usize(..UNREADABLE.len())]);
            client.refusal();
        }
        2 => client.send_raw(b"Content-Length: many\r\n\r\nstray output\n"),
        3 => must_fail(client, "textDocument/noSuchRequest", json!({})),
        4 => must_fail(client, REPEATABLE[random.usize(..REPEATABLE.len())], parameters("no URI", json!(-1))),
        5 => {
            let command = json!({ "command": "langlens.runTest", "arguments": [uri, "no item"] });
            must_fail(client, "workspace/executeCommand", command);
        }
        6 => {
            let document = json!({ "uri": format!("{uri}.never-opened"), "version": 1 });
            let change = json!({ "textDocument": document, "contentChanges": [{ "text": "" }] });
            client.notify("textDocument/didChange", change);
            client.notify("textDocument/didOpen", json!({ "textDocument": 3 }));
            client.notify("$/cancelRequest", json!({ "id": "never asked" }));
            client.send_body(br#"{"jsonrpc":"2.0","id":"never asked","result":null}"#);
        }
        _ => {
            let id = client.ask(OTHERS[random.usize(..OTHERS.len())], parameters(uri, far));
            expect_no_bug(&client.response(id));
        }
    }
}

/// The server reports a panic as an internal error.
pub fn expect_no_bug(response: &Value) {
    assert_ne!(response["error"]["code"], -32603, "a request hit a bug");
}
