//! The Z3 process: where it is found, what it is sent, and what happens when it fails.

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};
use test_client::Client;

use super::editor::{lenses, titles};
use crate::support::{Project, codes};

const TWO: &str = "def a = \\x -> div 1 (x * x + 1)\ndef b = \\y -> if y > 0 then div 1 y else 0\n";

fn real_z3() -> PathBuf {
    let beside = Path::new(env!("CARGO_BIN_EXE_langlens")).with_file_name("z3");
    env::var_os("LANGLENS_Z3")
        .map_or_else(|| if beside.exists() { beside } else { "z3".into() }, PathBuf::from)
}

/// A project with a script that stands for Z3, and adds its process id to `pids`.
fn project(script: &str) -> Project {
    let project = Project::new(&[("a.fun", TWO), ("z3", &format!("#!/bin/sh\necho $$ >> pids\n{script}\n"))]);
    fs::set_permissions(project.path("z3"), fs::Permissions::from_mode(0o755)).unwrap();
    project
}

fn command(project: &Project) -> Command {
    let mut command = project.command();
    command.env("LANGLENS_Z3", project.path("z3")).env("REAL", real_z3());
    command
}

fn findings(command: &mut Command) -> Vec<Value> {
    let output = command.args(["check", "--json", "a.fun"]).output().unwrap();
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn serve(project: &Project) -> (Client, String) {
    let mut client = Client::start(command(project).arg("lsp"), json!({ "capabilities": {} }));
    let uri = project.open(&mut client, "a.fun");
    (client, uri)
}

fn pids(project: &Project) -> Vec<String> {
    fs::read_to_string(project.path("pids")).unwrap_or_default().lines().map(str::to_owned).collect()
}

fn has_ended(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).ok().is_none_or(|stat| stat.contains(") Z "))
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let waited = (0..3_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    });
    assert!(waited, "{what}");
}

#[test]
fn an_edit_sends_only_what_it_changed_to_the_one_process() {
    let project = project("tee -a sent | \"$REAL\" \"$@\"");
    let sent = || fs::read_to_string(project.path("sent")).unwrap().matches("(check-sat").count();
    let (mut client, uri) = serve(&project);
    for (old, new) in [
        ("def a", "# a note\ndef c"),
        ("\\y -> if y > 0 then div 1 y", "\\z -> if z > 0 then div 1 z"),
        ("+ 1", "+ 2"),
    ] {
        assert_eq!(titles(&lenses(&mut client, &uri)), ["1 obligation proved"; 2]);
        client.replace(&uri, old, new);
    }
    assert_eq!(titles(&lenses(&mut client, &uri)), ["1 obligation proved"; 2]);
    eventually("the log is written", || sent() >= 3);
    assert!(client.shut_down().success());
    assert_eq!((sent(), pids(&project).len()), (3, 1));
    eventually("Z3 ends with the server", || has_ended(&pids(&project)[0]));
}

#[test]
fn a_z3_that_is_killed_is_started_again() {
    let project = project("exec \"$REAL\" \"$@\"");
    let (mut client, uri) = serve(&project);
    lenses(&mut client, &uri);
    assert!(Command::new("sh").args(["-c", "kill -KILL $0", &pids(&project)[0]]).status().unwrap().success());
    eventually("it dies", || has_ended(&pids(&project)[0]));
    client.replace(&uri, "y > 0", "y >= 0");
    assert_eq!(codes(&client.diagnostics_when(&uri, |found| !found.is_empty())), ["refuted"]);
}

#[test]
fn a_z3_that_dies_or_hangs_costs_one_obligation() {
    for failure in ["exit 1", "sleep 100"] {
        let first_time = format!("read a; read b; read c; echo end; read d; {failure}");
        let project =
            project(&format!("if [ $(wc -l < pids) = 1 ]; then {first_time}; fi; exec \"$REAL\" \"$@\""));
        let found = findings(&mut command(&project));
        assert_eq!((codes(&found), &found[0]["line"]), (vec!["undecided"], &json!(1)));
        eventually("both have ended", || pids(&project).iter().all(|pid| has_ended(pid)));
    }
}

#[test]
fn a_query_that_spends_its_work_leaves_the_next_all_of_its_own() {
    // A hundredth of the work, so that no machine is too busy to do it in time.
    let project = project("sed -u '/:rlimit/s/00)/)/' | \"$REAL\" \"$@\"");
    let irrational = "def a = \\x y -> if x > 0 && y > 0 then div 1 (x * x - 2 * y * y) else 0";
    project.write("a.fun", format!("{irrational}\ndef b = \\y -> div 1 (y - 7)\n"));
    let found = findings(&mut command(&project));
    assert_eq!((found.len(), codes(&found)[0], &found[1]["severity"]), (2, "undecided", &json!("error")));
    assert!(found[0]["message"].as_str().unwrap().ends_with("within its budget"), "{found:?}");
    assert_eq!(pids(&project).len(), 1);
}

#[test]
fn nothing_is_proved_by_a_program_that_is_not_z3() {
    for script in ["exit 0", "while read a; do echo '(error \"x\")'; echo unsat; echo end; done"] {
        assert_eq!(codes(&findings(&mut command(&project(script)))), ["undecided"; 2]);
    }
}

#[test]
fn a_z3_that_hangs_ends_with_a_server_that_is_killed() {
    let project = project("exec sleep 100");
    let mut server = command(&project).args(["check", "a.fun"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("Z3 starts", || !pids(&project).is_empty());
    server.kill().unwrap();
    server.wait().unwrap();
    eventually("Z3 ends", || pids(&project).iter().all(|pid| has_ended(pid)));
}

#[test]
fn without_z3_obligations_are_undecided_and_the_rest_works() {
    let project = project("exec \"$REAL\" \"$@\"");
    project.write("a.fun", format!("{TWO}1 + true\n\\o -> match o with | None -> 0\n"));
    // A copy of the binary has no Z3 beside it, and the workspace's own is not to be run.
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_langlens"), elsewhere.path().join("langlens")).unwrap();
    let mut alone = Command::new(elsewhere.path().join("langlens"));
    let found = findings(alone.current_dir(project.path("")).env_remove("LANGLENS_Z3").env("PATH", ".:"));
    assert_eq!(codes(&found), ["undecided", "undecided", "mismatch", "incomplete-match"]);
    assert!(found[0]["message"].as_str().unwrap().contains("pip install z3-solver"), "{}", found[0]);
    assert!(pids(&project).is_empty());
}

#[test]
fn the_users_setting_names_z3() {
    let project = project("exec \"$REAL\" \"$@\"");
    for (path, title) in
        [("z3".into(), "0 of 1 obligation proved, 1 undecided"), (project.path("z3"), "1 obligation proved")]
    {
        let parameters = json!({ "capabilities": {}, "initializationOptions": { "z3Path": path } });
        let mut client = Client::start(command(&project).env_remove("LANGLENS_Z3").arg("lsp"), parameters);
        let uri = project.open(&mut client, "a.fun");
        assert_eq!(titles(&lenses(&mut client, &uri)), [title; 2]);
    }
    assert_eq!(pids(&project).len(), 1);
}
