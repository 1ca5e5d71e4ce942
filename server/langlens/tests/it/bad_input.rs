//! Input that is broken, huge or missing gets a clear error, and the server lives on.

use serde_json::json;

use crate::support::{Project, REFERENCES, UNIT, codes};

const PAPER: &str = "language L\nTerm t ::= zero @zero | succ t @succ\njudgment t ok @ok\n\n";

fn nested(open: &str, core: &str, close: &str) -> String {
    format!("{}{core}{}", open.repeat(100_000), close.repeat(100_000))
}

#[test]
fn a_half_typed_rule_costs_that_rule_only() {
    let text = format!("{UNIT}Gamma |- (app E1 \n\n(app V E) --> E9.\n");
    let found = Project::new(&[("a.lan", &text)]).run(&["check", "--json", "a.lan"]).json();
    assert_eq!(codes(&found), ["syntax", "unbound-metavariable"]);
}

#[test]
fn an_unreadable_file_is_named_and_the_others_are_checked() {
    let project = Project::new(&[("b.lan", REFERENCES)]);
    project.write("a.lan", b"// fine\n// caf\xe9\n");
    let output = project.run(&["check", "--json", "."]);
    assert_eq!(output.stderr, "error: cannot read `a.lan`: line 2 is not UTF-8; save the file as UTF-8\n");
    assert!(codes(&output.json()).contains(&"error-type"));
    assert_eq!(output.status, 2);
}

#[test]
fn an_import_that_cannot_be_had_is_marked_where_it_is_used() {
    let project = Project::new(&[("loop.lan", "language Loop\nuse \"./a.lan\"\n"), ("folder.lan/x", "")]);
    project.write("latin.lan", b"\xe9");
    for (used, cause) in [
        ("missing.lan", "missing.lan"),
        ("missing.lsql", "missing.lsql"),
        ("latin.lan", "UTF-8"),
        ("folder.lan", "not a file"),
        ("a.lan", "a.lan"),
        ("loop.lan", "loop.lan"),
    ] {
        project.write("a.lan", format!("language A\nuse \"{used}\"\n"));
        let output = project.run(&["check", "--json", "a.lan"]);
        let first = &output.json()[0];
        assert_eq!(
            (&first["file"], &first["line"], output.status),
            (&json!("a.lan"), &json!(2), 1),
            "{used}"
        );
        assert!(first["message"].as_str().unwrap().contains(cause), "{first}");
    }
}

#[test]
fn deep_nesting_is_refused_in_every_kind_of_file() {
    let files = [
        ("classic.lan", format!("{UNIT}{} --> (unit).", nested("(app V ", "V", ")"))),
        ("paper.lan", format!("{PAPER}--- Deep\n{} ok\n", nested("succ (", "zero", ")"))),
        ("deep.lsql", nested("(", "rule", ")")),
        ("deep.fun", format!("def one = {}\n", nested("(", "1", ")"))),
    ];
    let project = Project::new(&[]);
    let mut client = project.serve();
    for (name, text) in &files {
        project.write(name, text);
        let output = project.run(&["check", name]);
        assert!(
            output.stdout.starts_with("error[too-deep]") && output.stdout.len() < 2000,
            "{name}: {output:.2000?}"
        );
        let uri = project.open(&mut client, name);
        assert_eq!(codes(&client.diagnostics(&uri)), ["too-deep"], "{name}");
        client.splice(&uri, 0..text.len(), "");
        assert!(client.diagnostics(&uri).is_empty(), "{name}");
    }
    assert!(client.shut_down().success());
}

#[test]
fn nesting_just_within_the_limit_is_analysed() {
    let depth = model::MAX_DEPTH - 10;
    let text = format!("{UNIT}(app V E) --> {}E9{}.", "(app V ".repeat(depth), ")".repeat(depth));
    let project = Project::new(&[("a.lan", &text), ("queries.lsql", "TEST rule DISTINCT ROWS")]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.lan");
    assert_eq!(codes(&client.diagnostics(&uri)), ["unbound-metavariable"]);
    client.replace(&uri, "E9", "E");
    assert!(client.diagnostics(&uri).is_empty());
    assert!(client.shut_down().success());
}

#[test]
fn a_product_that_would_fill_memory_is_refused() {
    let tables: Vec<_> = (0..20).map(|it| format!("(SELECT args AS a{it} FROM rule)")).collect();
    let queries = format!("TEST (SELECT * FROM {}) DISTINCT ROWS\nType", tables.join(", "));
    let project = Project::new(&[("unit.lan", UNIT), ("queries.lsql", &queries)]);
    let output = project.run(&["query", "."]);
    assert!(output.stderr.starts_with("error[query-too-large]") && output.stdout.contains("(arrow T T)"));
    assert_eq!(output.status, 2);
    let mut client = project.serve();
    let uri = project.open(&mut client, "queries.lsql");
    assert_eq!(codes(&client.diagnostics(&uri)), ["query-too-large"]);
}

#[test]
fn a_file_past_the_limit_on_size_is_refused_on_disk_and_in_the_editor() {
    let project = Project::new(&[("a.lan", &"x".repeat((16 << 20) + 1))]);
    let output = project.run(&["check", "a.lan"]);
    assert_eq!(
        (output.status, &*output.stderr),
        (2, "error: cannot read `a.lan`: it is larger than 16 MiB\n")
    );
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.lan");
    assert_eq!(client.diagnostics(&uri)[0]["message"], "this file is not analysed: it is larger than 16 MiB");
    client.open(&uri, "lan", &"x\n".repeat(500_001));
    assert_eq!(
        client.diagnostics(&uri)[0]["message"],
        "this file is not analysed: it has more than 500000 lines"
    );
    client.open(&uri, "lan", UNIT);
    client.diagnostics_when(&uri, <[_]>::is_empty);
}

#[test]
fn a_chain_of_too_many_files_is_refused_at_its_start() {
    let project = Project::new(&[]);
    (0..1100).for_each(|it| project.write(&format!("{it}.lan"), format!("use \"{}.lan\"\n", it + 1)));
    let found = project.run(&["check", "--json", "0.lan"]).json();
    assert_eq!(found[0]["message"], "cannot read `1.lan`: it leads to more than 1000 files");
}

#[test]
fn a_long_text_gets_no_more_work_for_its_ambiguous_start() {
    let sums = "language L\nTerm t ::= zero @zero | t + t @plus\njudgment t ok @ok\n\n--- Sum\n";
    let project = Project::new(&[("a.lan", &format!("{sums}{} ok\n", nested("zero + ", "zero", "")))]);
    assert_eq!(codes(&project.run(&["check", "--json", "a.lan"]).json()), ["ambiguous"]);
}

#[test]
fn places_that_are_far_apart_get_an_excerpt_each() {
    let text = format!("{PAPER}--- A\nzero ok\n{}--- B\nzero ok\n", "\n".repeat(20_000));
    let output = Project::new(&[("a.lan", &text)]).run(&["check", "a.lan"]);
    assert!(output.stdout.contains("--> a.lan:2000") && output.stdout.contains("::: a.lan:"), "{output:?}");
}

#[test]
fn a_rules_name_inside_a_string_names_nothing() {
    for rule in ["\"zero ok  (A)", "zero ok \"  (A\")"] {
        let project = Project::new(&[("a.lan", &format!("{PAPER}{rule}"))]);
        assert_eq!(codes(&project.run(&["check", "--json", "a.lan"]).json()), ["syntax"], "{rule}");
    }
}
