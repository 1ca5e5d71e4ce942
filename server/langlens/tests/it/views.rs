//! What the views are drawn from, the exports, and a second editor.

use std::{env, fs, path::Path, process::Command};

use serde_json::{Value, json};

use crate::support::{Project, UNIT, repository};

const HOSTILE: &str = include_str!("../../../../test-data/views/hostile.lan");
const CHOICE: &str = include_str!("../../../../test-data/views/choice.lan");
const TEMPLATE: &str = include_str!("../../../../editors/code/templates/language.lan");

fn project() -> Project {
    Project::new(&[
        ("hostile.lan", HOSTILE),
        ("choice.lan", CHOICE),
        ("mini.lan", TEMPLATE),
        ("unit.lan", UNIT),
    ])
}

/// What a tool prints, or `None` if it is not installed, which is a failure in CI.
fn installed(tool: &str, argument: &str) -> Option<String> {
    let output = Command::new(tool).arg(argument).output().ok().filter(|it| it.status.success());
    if output.is_none() {
        assert!(env::var_os("CI").is_none(), "`{tool} {argument}` fails");
        eprintln!("NOT RUN: `{tool} {argument}` fails");
    }
    output.map(|it| String::from_utf8_lossy(&it.stdout).into())
}

fn ask(project: &Project, file: &str, method: &str, mut params: Value) -> Value {
    params["uri"] = project.uri(file).into();
    project.serve().request(&format!("langlens/{method}"), params)
}

fn draw(project: &Project, file: &str, kind: &str, text: &str, most: u32) -> Value {
    ask(project, file, "draw", json!({ "kind": kind, "text": text, "most": most }))["sections"][0].take()
}

fn column<'a>(list: &'a Value, pointer: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|it| it.pointer(pointer).unwrap_or(&Value::Null)).collect()
}

#[test]
fn rules_are_typeset_as_in_a_paper() {
    let macros = |file| project().run(&["export", "--latex", "--macros", file]).stdout;
    let (paper, classic) = (macros("mini.lan"), macros("unit.lan"));
    assert!(paper.contains("\\newcommand{\\lanRuleTAbs}{%\n  \\inferrule[{T-Abs}]"), "{paper}");
    assert!(paper.contains(r"\Gamma \vdash \lambda x{:}T_{1}.\,e : T_{1} \to T_{2}"), "{paper}");
    assert!(!paper.contains("documentclass"));
    assert!(classic.contains(r"\Gamma \vdash (\mathsf{app}\;E_{1}\;E_{2}) : T_{2}"), "{classic}");
}

#[test]
fn a_notation_can_carry_its_own_tex() {
    let project = project();
    let latex =
        project.run(&["export", "--latex", "choice.lan", "--derive", "half (1 <+> 2) ⟶ half 1"]).stdout;
    assert!(latex.contains(r"{{1 \mathrel{{\oplus}} 2} \hookrightarrow {1}}"), "{latex}");
    assert!(latex.contains(r"\hookrightarrow {{\frac{{1}}{2}}}"), "{latex}");
    for (tex, complaint) in
        [(r"\frac{#2}{2}", "one of its 1 slots"), (r"\frac{#1", "never closed"), ("5%", r"`\%`")]
    {
        project.write("bad.lan", CHOICE.replace(r"\frac{#1}{2}", tex));
        let output = project.run(&["export", "--latex", "bad.lan"]);
        assert!(output.status == 2 && output.stderr.contains(complaint), "{output:?}");
    }
}

#[test]
fn exports_compile_and_hostile_text_stays_text() {
    let Some(_) = installed("kpsewhich", "mathpartir.sty") else { return };
    let project = project();
    let deep = format!("{}\"a\"{} ok", "<script> ".repeat(30), " </script>".repeat(30));
    let records = repository().join("examples/records.lan");
    let long = format!("half ({}flip) ⟶* half flop", "1234567890 <+> ".repeat(12));
    let exports: [&[&str]; 9] = [
        &["choice.lan", "--derive", &long],
        &["hostile.lan"],
        &["hostile.lan", "--derive", r#"<script> "$ % \\input{nothing} }{ ^^M" </script> ok"#],
        &["hostile.lan", "--derive", &deep],
        &["choice.lan", "--derive", "half (1 <+> flip) ⟶* half flop"],
        &["mini.lan", "--derive", "∅ ⊢ unit unit : _"],
        &["unit.lan"],
        &[records.to_str().unwrap()],
        &["kool"],
    ];
    for arguments in exports {
        let latex = project.run(&[&["export", "--latex"], arguments].concat()).stdout;
        assert!(latex.contains(r"\newcommand") && !latex.contains(r"\input"), "{latex}");
        project.write("paper.tex", latex);
        let mut pdflatex = Command::new("pdflatex");
        pdflatex.args(["-draftmode", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]);
        let output = pdflatex.current_dir(project.path("")).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stdout));
        let overflows = String::from_utf8_lossy(&output.stdout).contains("Overfull");
        assert!(!(overflows && arguments.contains(&long.as_str())), "a long state leaves the page");
    }
}

#[test]
fn every_symbol_of_kool_has_its_tex() {
    let latex = project().run(&["export", "--latex", "kool"]).stdout;
    assert!(latex.contains(r"\S") && !latex.contains(r"\lanChar{"), "{latex}");
}

#[test]
fn graphs_export_as_dot() {
    let project = project();
    let lasso = project.run(&["export", "choice.lan", "--dot", "half (1 <+> flip)", "--ltl", "<> done"]);
    assert!(lasso.status == 1 && lasso.stdout.contains(r#"s2 -> s1 [label="Flop", color=red"#), "{lasso:?}");
    let all = project.run(&["export", "choice.lan", "--dot", "half (1 <+> flip)"]);
    assert_eq!(
        (all.status, all.stdout.matches(" -> ").count(), all.stdout.matches("peripheries").count()),
        (0, 4, 1)
    );
    let cut = project.run(&["export", "choice.lan", "--dot", "half (1 <+> flip)", "--states", "3"]);
    assert!(cut.status == 2 && cut.stdout.contains("dashed"), "{cut:?}");
    let hostile = project.run(&["export", "hostile.lan", "--dot", r#"<script> "&lt;" </script>"#]).stdout;
    assert!(hostile.contains(r#"[label="<b>step</b>\"\\N"]"#) && hostile.contains("&amp;lt;"), "{hostile}");
}

#[test]
fn the_stepper_marks_the_redex_and_not_just_what_changes() {
    let project = project();
    let parts =
        |file, term| draw(&project, file, "steps", term, 1)["figures"][0]["frames"][0]["parts"].take();
    // Only the function differs after this step.
    assert_eq!(parts("mini.lan", "(λx:Unit. f x) unit unit"), json!(["", "(λx:Unit. f x) unit", " unit"]));
    assert_eq!(parts("choice.lan", "half half flip"), json!(["half half ", "flip", ""]));
    project.write("dining.lan", include_str!("../../../../examples/rewriting/dining.lan"));
    assert_eq!(
        parts("dining.lan", "table(2)"),
        json!(["{", "think(0, 1)", ", think(1, 0), fork(0), fork(1)}"])
    );
    let redex = "(app (abs (unitType) (x)x) (unit))";
    assert_eq!(parts("unit.lan", &format!("(app {redex} (unit))")), json!(["(app ", redex, " (unit))"]));
}

#[test]
fn a_why_not_links_to_the_premise_that_failed() {
    let section = draw(&project(), "mini.lan", "derivation", "∅ ⊢ (λx:Unit. x) (λy:Unit. y) : _", 0);
    let nodes = &section["figures"][0]["nodes"];
    assert_eq!(column(nodes, "/mark"), ["failed", "held", "failed"]);
    let line = nodes[0]["rule"]["location"]["range"]["start"]["line"].as_u64().unwrap();
    assert_eq!(TEMPLATE.lines().nth(line as usize), Some("Γ ⊢ e2 : T1"));
}

#[test]
fn the_preview_of_a_half_typed_file_has_the_rest() {
    let project = project();
    project.write("mini.lan", TEMPLATE.replace("Γ ⊢ unit : Unit", "Γ ⊢ unit :"));
    let sheet = ask(&project, "mini.lan", "preview", json!({}));
    assert_eq!(sheet["incomplete"], true);
    assert_eq!(column(&sheet["groups"][0]["rules"], "/name"), ["T-Var", "T-Abs", "T-App"]);
}

#[test]
fn tests_and_properties_are_listed_run_and_measured() {
    let project = project();
    project.write("mini.lan", TEMPLATE.replace("Γ ⊢ e2 : T1\n", ""));
    let cases = ask(&project, "mini.lan", "tests", json!({}));
    assert_eq!(column(&cases, "/name")[..2], ["has_a_type", "runs"]);
    let run = |method, ids: Value| ask(&project, "mini.lan", method, json!({ "ids": ids, "effort": 0.5 }));
    let reports = run("runTests", json!([cases[1]["id"], "property-preservation"]));
    assert_eq!(reports[cases[1]["id"].as_str().unwrap()]["verdict"], "passed");
    assert_eq!(reports["property-preservation"]["verdict"], "failed");
    assert_eq!(
        column(&run("coverage", json!([cases[1]["id"]])), "/used"),
        [false, false, false, false, true, true]
    );

    project.write("unit.lsql", "TEST (SELECT term FROM Value) IS EMPTY\n\nSELECT term FROM Value\n");
    assert_eq!(ask(&project, "unit.lsql", "tests", json!({})).as_array().unwrap().len(), 1);
}

#[test]
fn neovim_gets_diagnostics_a_hover_and_a_result() {
    let Some(version) = installed("nvim", "--version") else { return };
    let minor: u32 = version
        .strip_prefix("NVIM v0.")
        .and_then(|it| it.split('.').next()?.parse().ok())
        .unwrap_or(u32::MAX);
    let manual = fs::read_to_string(repository().join("docs/editors.md")).unwrap();
    let mut set_ups = manual.split("```lua\n").skip(1).filter_map(|rest| rest.split("```").next());
    let project = Project::new(&[
        ("init.lua", set_ups.nth(usize::from(minor < 11)).unwrap()),
        ("session.lua", include_str!("views/neovim.lua")),
        ("language.lan", &format!("{TEMPLATE}test wrong: ∅ ⊢ unit : Unit → Unit\n")),
    ]);
    let ours = Path::new(env!("CARGO_BIN_EXE_langlens")).with_file_name("");
    let path = env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let mut nvim = Command::new("nvim");
    nvim.args(["--clean", "--headless", "-n", "-u", "init.lua", "-c", "luafile session.lua", "-c", "cquit"]);
    nvim.current_dir(project.path("")).env("PATH", path.unwrap());
    let output =
        nvim.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|it| (it, project.path("")))).output().unwrap();
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let says = |key: &str, text: &str| seen[key].as_str().is_some_and(|it| it.contains(text));
    assert!(says("diagnostic", "test `wrong` fails"), "{seen}");
    assert!(says("hover", "E-Beta") && says("message", "test runs: passed"), "{seen}");
}
