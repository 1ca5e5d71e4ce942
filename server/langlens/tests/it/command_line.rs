//! `check`, `query` and `explain`.

use expect_test::expect;
use serde_json::json;

use crate::support::{Project, REFERENCES, REFERENCES_QUERIES, UNIT, codes, repository};

#[test]
fn check_shows_an_excerpt_of_each_finding() {
    let project = Project::new(&[("unit.lan", &UNIT.replace("R[V/x]", "R[V2/x]"))]);
    let output = project.run(&["check", "unit.lan"]);
    expect![[r#"
        warning[unbound-metavariable]: nothing binds `V2`, so this rule lets it be any term at all
         --> unit.lan:9:25
          |
        9 | (app (abs T R) V) --> R[V2/x].
          |                         ^^
          |
          = help: did you mean `V`? If not, add a premise that computes `V2`

        Checked 1 file: 0 errors, 1 warning. To learn more: langlens explain unbound-metavariable
    "#]]
    .assert_eq(&output.stdout);
    assert_eq!(output.status, 0);
    assert_eq!(project.run(&["check", "--deny-warnings", "."]).status, 1);
}

#[test]
fn check_reports_a_finding_once_however_it_is_reached() {
    let project = Project::new(&[("references.lan", REFERENCES), ("references.lsql", REFERENCES_QUERIES)]);
    let output = project.run(&["check", "--json", ".", "references.lan"]);
    let found = output.json();
    assert_eq!(codes(&found), ["failed-test", "evaluation-under-binder", "error-type", "reference-variance"]);
    let fields = ["file", "line", "column", "endLine", "endColumn", "severity"].map(|name| &found[1][name]);
    assert_eq!(json!(fields), json!(["references.lan", 13, 20, 13, 32, "warning"]));
    assert_eq!(found[0]["related"][0]["file"], "references.lsql");
    assert_eq!(output.status, 1);
}

#[test]
fn a_file_gives_the_same_findings_however_it_was_saved() {
    let findings = |text: &str| {
        let project = Project::new(&[("references.lan", text), ("references.lsql", REFERENCES_QUERIES)]);
        project.run(&["check", "--json", "references.lan"]).stdout
    };
    let clean = findings(REFERENCES);
    assert_eq!(findings(&format!("\u{feff}{}", REFERENCES.replace('\n', "\r\n"))), clean);
    assert_eq!(findings(&REFERENCES.replace('\n', "\r")), clean);
    assert_eq!(findings(REFERENCES.replace("  |", "\t\t|").trim_end()), clean);
}

#[test]
fn an_extension_may_be_in_capitals() {
    let project =
        Project::new(&[("A.LAN", &format!("{UNIT}use \"Q.LSQL\"")), ("Q.LSQL", "TEST Value IS EMPTY")]);
    assert_eq!(codes(&project.run(&["check", "--json", "."]).json()), ["failed-test"; 2]);
}

#[test]
fn the_examples_have_no_findings() {
    let files = std::fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.is_file()).map(|path| path.display().to_string()).collect();
    let args: Vec<_> =
        ["check", "--deny-warnings"].into_iter().chain(files.iter().map(String::as_str)).collect();
    let output = Project::new(&[]).run(&args);
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
}

#[test]
fn query_prints_each_format() {
    let project = Project::new(&[("unit.lan", UNIT), ("q.lsql", "Type\nTEST Type DISJOINT Value")]);
    let printed = |format| project.run(&["query", "--format", format, "q.lsql", "unit.lan"]).stdout;
    expect![[r#"
        Query 1: 2 rows
        term
        -----------
        (unitType)
        (arrow T T)

        Test 2: passed
    "#]]
    .assert_eq(&printed("table"));
    expect![[r#"
        term
        (unitType)
        (arrow T T)

        term
        (unitType)
        (arrow T T)
    "#]]
    .assert_eq(&printed("csv"));
    let first = &project.run(&["query", "--json", "-e", "Type", "unit.lan"]).json()[0];
    assert_eq!(
        (&first["columns"], &first["rows"]),
        (&json!(["term"]), &json!([["(unitType)"], ["(arrow T T)"]]))
    );
    assert_eq!(
        project.run(&["query", "--format", "tbl", "-e", "Type Error", "unit.lan"]).stdout,
        "=== QUERY 1: TABLE ===\nterm\n\n(unitType)\n(arrow T T)\n\n\n\n=== QUERY 2: EMPTY TABLE ===\n\n"
    );
}

#[test]
fn a_failed_test_is_reported_and_later_queries_run() {
    let project = Project::new(&[("unit.lan", UNIT)]);
    let output = project.run(&["query", "--format", "tbl", "-e", "TEST Type IS EMPTY Context", "unit.lan"]);
    assert!(output.stdout.contains("QUERY 1: TEST FAILED") && output.stdout.contains("(app C e)"));
    assert!(output.stderr.contains("error[failed-test]") && output.stderr.contains("unit.lan:2:"));
    assert_eq!(output.status, 1);
}

#[test]
fn a_folders_answers_are_written_only_when_asked_for() {
    let files = [("f/queries.lsql", "Value"), ("f/languages/unit.lan", UNIT), ("f/languages/old.lan_", "?")];
    let project = Project::new(&files);
    let printed = project.run(&["query", "--format", "tbl", "f"]);
    assert!(!project.path("f/answers").exists());
    assert_eq!(project.run(&["query", "--write", "f"]).status, 0);
    assert_eq!(std::fs::read_to_string(project.path("f/answers/unit.tbl")).unwrap(), printed.stdout);
    assert_eq!(project.path("f/answers").read_dir().unwrap().count(), 1);
}

#[test]
fn a_command_that_cannot_run_says_why() {
    let project = Project::new(&[("unit.lan", UNIT), ("q.lsql", "Type"), ("empty/notes.txt", "")]);
    let commands: [&[&str]; 7] = [
        &["check", "missing.lan"],
        &["check", "empty"],
        &["query", "q.lsql"],
        &["query", "unit.lan", "q.lsql"],
        &["query", "q.lsql", "missing.lan"],
        &["query", "--write", "q.lsql", "unit.lan"],
        &["explain", "eror-type"],
    ];
    let outputs = commands.map(|args| project.run(args));
    assert!(outputs.iter().all(|output| output.status == 2 && output.stdout.is_empty()), "{outputs:?}");
    expect![[r#"
        error: cannot read `missing.lan`: there is no such file
        error: `empty` holds no file to read (.lan, .lsql, .fun, .ott)
        error: give a file of queries and at least one definition, or else a folder
        error: the queries come first, and `unit.lan` is no .lsql file
        error: cannot read `missing.lan`: there is no such file
        error: --write fills the answers/ of a folder: use `langlens query --write FOLDER`
        error: there is no code `eror-type`; did you mean `error-type`?
    "#]]
    .assert_eq(&outputs.map(|output| output.stderr).concat());
}

#[test]
fn explain_prints_a_codes_page() {
    let project = Project::new(&[]);
    let page = std::fs::read_to_string(repository().join("docs/diagnostics/error-type.md")).unwrap();
    assert_eq!(project.run(&["explain", "error-type"]).stdout, page);
    assert!(project.run(&["explain"]).stdout.lines().any(|line| line == "error-type"));
}

#[test]
fn query_warns_of_a_misspelt_column() {
    let project = Project::new(&[("unit.lan", UNIT)]);
    let output = project.run(&["query", "--deny-warnings", "-e", "SELECT trem FROM Value", "unit.lan"]);
    assert!(output.stderr.contains("did you mean `term`?"), "{}", output.stderr);
    assert_eq!(output.status, 1);
}

#[test]
fn query_says_when_it_leaves_out_offending_rows() {
    let types: Vec<_> = (0..224).map(|index| format!("(t{index})")).collect();
    let project = Project::new(&[("a.lan", &format!("Type T ::= {}", types.join(" | ")))]);
    let test = "TEST (SELECT a FROM Type, (SELECT term AS a FROM Type)) IS EMPTY";
    let output = project.run(&["query", "--format", "csv", "-e", test, "a.lan"]);
    assert_eq!(output.stdout.lines().count(), 1 + 50_000);
    assert!(output.stderr.contains("test 1 has 50176 offending rows in `a.lan`; only the first 50000"));
}
