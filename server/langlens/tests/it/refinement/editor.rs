//! Obligations over the protocol.

use expect_test::expect;
use serde_json::{Value, json};
use test_client::Client;

use super::ARITH;
use crate::support::{Project, codes};

/// The lenses, once the solver has answered for all of them.
pub fn lenses(client: &mut Client, uri: &str) -> Vec<Value> {
    loop {
        let commands = client.lenses(uri).into_iter();
        let commands: Vec<Value> =
            commands.filter(|command| command["title"].as_str().unwrap().contains("obligation")).collect();
        if !commands.iter().any(|command| command["title"].as_str().unwrap().starts_with("Proving")) {
            return commands;
        }
    }
}

pub fn titles(lenses: &[Value]) -> Vec<&str> {
    lenses.iter().map(|lens| lens["title"].as_str().unwrap()).collect()
}

#[test]
fn the_quick_fix_adds_the_missing_premise() {
    let project = Project::new(&[("a.lan", &ARITH.replace('\n', "\r\n"))]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.lan");
    let found = client.diagnostics_when(&uri, |found| !found.is_empty());
    assert_eq!(codes(&found), ["refuted"]);
    assert_eq!(found[0]["range"]["start"], client.find(&uri, "n2\r\n---"));
    assert!(found[0]["message"].as_str().unwrap().starts_with("`n2` may be 0"));

    let here = json!({ "textDocument": { "uri": uri }, "range": found[0]["range"], "context": { "diagnostics": found } });
    let actions = client.request("textDocument/codeAction", here);
    let action =
        actions.as_array().unwrap().iter().find(|it| it["title"] == "Add the premise `n2 ≠ 0`").unwrap();
    let edit = &action["edit"]["changes"][&uri][0];
    assert_eq!(
        (&edit["range"]["start"], &edit["newText"]),
        (&client.find(&uri, "---"), &json!("n2 ≠ 0\r\n"))
    );

    client.replace(&uri, "---", "n2 ≠ 0\r\n---");
    assert_eq!(titles(&lenses(&mut client, &uri)), ["2 obligations proved", "1 obligation proved"]);
    assert!(client.hover(&uri, "size :").contains("It keeps its promise"));
    client.diagnostics_when(&uri, <[Value]>::is_empty);
}

#[test]
fn hover_shows_the_type_and_what_is_known() {
    let text = "def f = \\x : { n : Int | n > 2 } ->\n  let y = x - 1 in if y < 9 then div 10 (y + 1) else div x 0\n";
    let project = Project::new(&[("a.fun", text)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    assert_eq!(titles(&lenses(&mut client, &uri)), ["1 of 2 obligations proved, 1 refuted"]);
    let hovers = ["+ 1", "y = ", "div 10", "f = "].map(|needle| client.hover(&uri, needle));
    expect![[r#"
        ```lan
        { v : Int | v = y + 1 }
        ```

        Known here:

        ```lan
        x > 2
        y = x - 1
        y < 9
        ```

        Obligation proved: `x > 2 && y = x - 1 && y < 9 ==> y + 1 != 0`
        ----
        ```lan
        { v : Int | v = x - 1 }
        ```

        Known here:

        ```lan
        x > 2
        y = x - 1
        ```
        ----
        ```lan
        Int -> { n : Int | n != 0 } -> Int
        ```

        Known here:

        ```lan
        x > 2
        y = x - 1
        y < 9
        ```
        ----
        ```lan
        { n : Int | n > 2 } -> Int
        ```

        1 of 2 obligations proved, 1 refuted

        Its table has 2 rows, complete.

        ```lan
        x │ when            │ result
        x │ x >= 10         │ fail
        x │ x > 2 && x < 10 │ div 10 x
        ```"#]]
    .assert_eq(&hovers.join("\n----\n"));
}

#[test]
fn the_lens_shows_the_queries() {
    let project = Project::new(&[("a.fun", "\\and : { n : Int | n > 0 } -> div 1 and\n")]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    let lens = lenses(&mut client, &uri).remove(0);
    let report = client.request("workspace/executeCommand", lens);
    assert_eq!(report["verdict"], "passed");
    expect![[r#"
        (push 1)
        (declare-fun x0 () Int)
        (assert (> x0 0))
        (assert (not (distinct x0 0)))
        (check-sat)
        (pop 1)
    "#]]
    .assert_eq(report["sections"][1]["text"].as_str().unwrap());
}
