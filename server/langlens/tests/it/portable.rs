//! Files as they come from other systems, and the shells of those systems.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::support::{Project, UNIT, codes};

const BASE: &str = "language Base\nTerm t ::= zero @zero\n";

#[test]
fn a_use_may_have_backslashes_spaces_and_any_letters() {
    for path in [r"my lib\types é.lan", r"my lib\\types é.lan", r".\my lib\..\my lib/types é.lan"] {
        let user = format!("language A\nuse \"{path}\"\nTerm t ::= ... | succ t @succ\n");
        let project = Project::new(&[("my lib/types é.lan", BASE), ("a.lan", &user)]);
        let output = project.run(&["check", "a.lan"]);
        assert_eq!(output.status, 0, "{path}: {output:?}");
    }
}

#[test]
fn a_name_that_no_file_can_have_is_a_missing_file() {
    let project = Project::new(&[("a.lan", &format!("language A\nuse \"{}.lan\"\n", "n".repeat(5000)))]);
    let found = project.run(&["check", "--json", "a.lan"]).json();
    assert!(found[0]["message"].as_str().unwrap().starts_with("there is no file"));
}

#[test]
fn a_change_is_seen_whatever_the_case_in_which_it_is_announced() {
    let project = Project::new(&[("a.lan", "language A\nuse \"base.lan\"\n")]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.lan");
    assert_eq!(codes(&client.diagnostics(&uri)), ["bad-import"]);
    project.write("base.lan", BASE);
    let changes = json!([{ "uri": project.uri("Base.LAN"), "type": 1 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    client.diagnostics_when(&uri, <[Value]>::is_empty);
}

#[test]
fn fmt_keeps_crlf_and_a_byte_order_mark() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (name, text) in [("a.lan", BASE), ("a.lan", UNIT), ("a.lsql", "rule\n"), ("a.fun", "def one = 1\n")] {
        let untidy = text.replace('\n', "  \n") + "\n\n";
        let formatted = |text: &str| {
            let project = Project::new(&[(name, text)]);
            assert_eq!(project.run(&["fmt", name]).stdout.trim(), name);
            fs::read_to_string(project.path(name)).unwrap()
        };
        assert_eq!(formatted(&windows(&untidy)), windows(&formatted(&untidy)));
    }
}

#[test]
fn each_shell_gets_completions() {
    let project = Project::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(project.run(&["completions", shell]).stdout.contains("deny-warnings"), "{shell}");
    }
    if cfg!(unix) {
        let script = project.run(&["completions", "bash"]).stdout;
        let ask = "COMP_WORDS=(langlens check --deny); COMP_CWORD=2; _langlens langlens --deny check; echo $COMPREPLY";
        let output = Command::new("bash").arg("-c").arg(script + ask).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "--deny-warnings\n");
    }
}
