//! The time from an edit to its diagnostics, over LSP, in definitions of 2,000 rules.

use std::{
    fmt::Write,
    fs,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use test_client::Client;

use super::{Bench, median};
use crate::shell;

const RULES: usize = 2000;
const ROUNDS: usize = 50;

/// Quick typing. The server finishes its second tier in between, as it would in an editor.
pub(super) const BETWEEN_KEYS: Duration = Duration::from_millis(60);

/// An edit that is made and undone, and the code of the diagnostic that it causes.
struct Edit {
    name: &'static str,
    old: &'static str,
    new: &'static str,
    code: Option<&'static str>,
}

const CLASSIC_EDITS: [Edit; 4] = [
    Edit {
        name: "a rule",
        old: "(succ V)) --> V.",
        new: "(succ V)) --> V9.",
        code: Some("unbound-metavariable"),
    },
    Edit {
        name: "a half-typed rule",
        old: "(succ V)) --> V.",
        new: "(succ V)) --> (.",
        code: Some("syntax"),
    },
    Edit { name: "a comment", old: "// note", new: "// another note", code: None },
    Edit { name: "the grammar", old: "::= x |", new: "::= x | (extra) |", code: Some("no-typing-rule") },
];

const PAPER_EDITS: [Edit; 4] = [
    Edit { name: "a rule", old: "⟶ e[v/x]", new: "⟶ e9[v/x]", code: Some("unbound-metavariable") },
    Edit { name: "a half-typed rule", old: "⟶ e[v/x]", new: "⟶ e[v/", code: Some("no-parse") },
    Edit { name: "a comment", old: "// note", new: "// another note", code: None },
    Edit {
        name: "the grammar",
        old: "::= x @var",
        new: "::= x @var | extra @extra",
        code: Some("no-typing-rule"),
    },
];

pub fn run(bench: &Bench) -> Result<()> {
    let generator = bench.shared.join("lang-sql/synthetic.py");
    let classic = shell::read(Command::new("python3").arg(generator).arg(RULES.to_string()))?;
    let tests = fs::read_to_string(bench.shared.join("lang-sql/corpus/Language_Tests/queries.lsql"))?;
    measure(bench, "classic", &classic, None, &CLASSIC_EDITS)?;
    measure(bench, "classic with tests", &classic, Some(&tests), &CLASSIC_EDITS[..1])?;
    measure(bench, "paper", &paper_style(RULES)?, None, &PAPER_EDITS)
}

fn measure(bench: &Bench, style: &str, text: &str, queries: Option<&str>, edits: &[Edit]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    if let Some(queries) = queries {
        fs::write(folder.path().join("queries.lsql"), queries)?;
    }
    let uri = test_client::uri(&folder.path().join("large.lan"));
    let mut client = Client::start(Command::new(&bench.langlens).arg("lsp"), json!({ "capabilities": {} }));
    let start = Instant::now();
    client.open(&uri, "lan", &format!("// note\n{text}"));
    expect(&client.diagnostics(&uri), None)?;
    bench.report(&format!("{style}: open"), start.elapsed(), None);

    for edit in edits {
        let mut times = Vec::new();
        for (old, new, code) in
            [(edit.old, edit.new, edit.code), (edit.new, edit.old, None)].repeat(ROUNDS / 2)
        {
            std::thread::sleep(BETWEEN_KEYS);
            let start = Instant::now();
            client.replace(&uri, old, new);
            let found = client.diagnostics(&uri);
            times.push(start.elapsed());
            expect(&found, code)?;
        }
        // Making and undoing may differ in cost, and the slower is the one to report.
        let [made, undone] =
            [0, 1].map(|first| median(times.iter().copied().skip(first).step_by(2).collect()));
        bench.report(&format!("{style}: edit {}", edit.name), made.max(undone), None);
    }
    ensure!(client.shut_down().success(), "the server did not end well");
    Ok(())
}

fn expect(found: &[Value], code: Option<&str>) -> Result<()> {
    // A short search cannot use 2,000 rules, and dims the rest with hints.
    const HINT: u64 = 4;
    let clean = found.iter().all(|it| it["severity"] == HINT);
    let right = code.map_or(clean, |code| found.iter().any(|it| it["code"] == code));
    ensure!(
        right,
        "expected {}, but found {:.400}",
        code.unwrap_or("no diagnostic"),
        json!(found).to_string()
    );
    Ok(())
}

/// The lambda calculus, and as many kinds of pair as make up the number of rules.
pub(super) fn paper_style(count: usize) -> Result<String> {
    let [mut types, mut terms, mut values, mut contexts, mut rules] = [const { String::new() }; 5];
    for kind in 0..(count - 5) / 5 {
        // Digits would read as a metavariable's index.
        let tag: String = format!("{kind:03}").bytes().map(|digit| char::from(digit - b'0' + b'A')).collect();
        let (pair, product) = (format!("pair{tag}"), format!("Pair{tag}(T1, T2)"));
        writeln!(types, "  | {product} @product{tag}")?;
        writeln!(terms, "  | {pair}(e1, e2) @{pair}")?;
        writeln!(values, "  | {pair}(v1, v2)")?;
        writeln!(contexts, "  | {pair}(E, e) | {pair}(v, E)")?;
        writeln!(rules, "Γ ⊢ e1 : T1\nΓ ⊢ e2 : T2\n--- T-{pair}\nΓ ⊢ {pair}(e1, e2) : {product}\n")?;
        for (select, place) in [(format!("first{tag}"), 1), (format!("second{tag}"), 2)] {
            writeln!(terms, "  | {select}(e) @{select}")?;
            writeln!(contexts, "  | {select}(E)")?;
            writeln!(rules, "Γ ⊢ e : {product}\n--- T-{select}\nΓ ⊢ {select}(e) : T{place}\n")?;
            writeln!(rules, "--- E-{select}\n{select}({pair}(v1, v2)) ⟶ v{place}\n")?;
        }
    }
    Ok(format!(
        "language Large
Type T ::= Base @base
{types}  | T1 → T2 @arrow @right
Expression e ::= x @var
{terms}  | e1 e2 @app @left
  | λx:T. e @abs @bind(x in e)
Name x ::= name
Value v ::= λx:T. e
{values}Context E ::= [] | E e | v E
{contexts}Env Γ ::= map x T
judgment Γ ⊢ e : T @typeOf @out(T)
judgment e ⟶ e' @step @out(e')

Γ(x) = T\n--- T-Var\nΓ ⊢ x : T\n
Γ, x:T1 ⊢ e : T2\n--- T-Abs\nΓ ⊢ λx:T1. e : T1 → T2\n
Γ ⊢ e1 : T1 → T2\nΓ ⊢ e2 : T1\n--- T-App\nΓ ⊢ e1 e2 : T2\n
--- Beta\n(λx:T. e) v ⟶ e[v/x]\n
e ⟶ e'\n--- Context\nE[e] ⟶ E[e']\n
{rules}test identity: ∅ ⊢ λx:Base. x : Base → Base
"
    ))
}
