//! Completion, hints and quick fixes. `$0` is the cursor.

use std::path::Path;

use expect_test::expect;
use ide::{Analysis, Depth, TextRange, TextSize, apply};

use crate::formatting::disturbed;
use crate::support::{CLASSIC, Memory, PAPER, QUERIES};

pub const RECORDS: &str = include_str!("../../../../examples/records.lan");
pub const LISTS: &str = include_str!("../../../../examples/lists.fun");

pub fn ask<T>(name: &str, text: &str, question: impl FnOnce(&Analysis, &Path, TextSize) -> T) -> T {
    let (cursor, text) = (text.find("$0").unwrap_or(0), text.replace("$0", ""));
    let beside = [("/stlc.lan", PAPER), ("/references.lan", CLASSIC), ("/references.lsql", QUERIES)];
    let mut host = Memory::with(&[&beside[..], &[(name, &text)]].concat()).host();
    // As in an editor, no request waits for a search.
    host.start_workers(0, || {});
    question(&host.analysis(), Path::new(name), TextSize::new(cursor as u32))
}

fn offers(name: &str, text: &str, typed: &str) -> Vec<String> {
    let found = ask(name, &format!("{text}\n{typed}"), |it, path, at| it.completions(path, at));
    let piece =
        |(text, is_place): &(String, bool)| if *is_place { format!("‹{text}›") } else { text.clone() };
    found.items.iter().map(|item| item.pieces.iter().map(piece).collect()).collect()
}

#[test]
fn completion_offers_the_sort_that_is_due() {
    let paper = |typed| offers("/a.lan", PAPER, typed);
    assert_eq!(paper("Γ ⊢ e : $0"), ["T", "Bool", "‹T1› → ‹T2›"]);
    assert_eq!(paper("Γ ⊢ e : T7\n---\nΓ ⊢ λx:$0"), ["T7", "T", "Bool", "‹T1› → ‹T2›"]);
    assert_eq!(paper("Γ ⊢ if e $0")[0], "then");
    assert_eq!(paper("test t: ∅ ⊢ tw$0"), ["twice"]);
    assert_eq!(paper("Γ ⊢ (i$0")[0], "if ‹e1› then ‹e2› else ‹e3›");
    assert!(paper("$0").contains(&"‹Γ› ⊢ ‹e› : ‹T›".to_owned()));
    assert!(paper("Γ ⊢ e : T2$0").is_empty());
    assert!(paper("// Γ ⊢ $0").is_empty());
    assert!(offers("/a.lan", RECORDS, "Γ ⊢ e : $0").contains(&"Top".to_owned()));

    assert_eq!(offers("/a.lan", CLASSIC, "Gamma |- (abs (ar$0"), ["arrow ‹T1› ‹T2›)"]);
    assert_eq!(offers("/a.lan", CLASSIC, "Gamma |- (abs T (ab$0)"), ["abs ‹T› (x)‹E›"]);
    assert_eq!(offers("/a.fun", LISTS, "def f = repl$0")[0], "replicate");
}

#[test]
fn completion_in_a_fun_file_offers_what_its_place_takes() {
    let text = "data Shape = Square Int | Circle Int\ndef scale = 2\ndef box = { side = 1 }\n";
    let all = |typed| offers("/a.fun", text, typed);
    let like =
        |typed| all(typed).into_iter().filter(|it| it.starts_with(['s', 'S'])).take(3).collect::<Vec<_>>();
    for typed in ["def f : S$0", "def f : Int -> List $0 = 1", "data Pair = Two Int $0", "def f (x : $0"] {
        assert_eq!(like(typed), ["Shape", "Set", "String"], "{typed}");
    }
    for typed in ["def f s = match s with\n  | $0", "def f s = match s with | (1, S$0) -> 1"] {
        assert_eq!(like(typed)[0], "Square", "{typed}");
        assert!(!all(typed).iter().any(|it| it == "scale" || it == "Shape"), "{typed}");
    }
    for typed in [
        "def f size = 1 + s$0",
        "def f size = match size with | 0 -> s$0",
        "def f size : { n : Int | n > s$0 } = 1",
    ] {
        assert_eq!(like(typed)[..2], ["size", "scale"], "{typed}");
        assert!(!all(typed).iter().any(|it| it == "Shape" || it == "def"), "{typed}");
    }
    assert_eq!(all("def f = box.$0"), ["side"]);
    assert_eq!(all("d$0")[..2], ["def", "data"]);
    for typed in ["def s$0", "def f = \\s$0 -> 1", "data T = S$0"] {
        assert!(all(typed).is_empty(), "{typed}");
    }
}

#[test]
fn completion_knows_signatures_and_temporal_formulas() {
    let dining = |typed| offers("/a.lan", include_str!("../../../../examples/rewriting/dining.lan"), typed);
    assert_eq!(dining("test t: table(2) ⊨ [] ~ ea$0")[0], "eats");
    assert_eq!(dining("proposition p: _    @$0"), ["final", "error"]);
    assert_eq!(offers("/a.lan", PAPER, "function f : Type -> In$0")[0], "Int");
    assert!(offers("/a.lan", PAPER, "function f : tru$0").is_empty());
}

#[test]
fn a_misspelt_name_of_a_fun_file_is_mended() {
    let text = "def double = \\n -> 2 * n\ndef four = dou$0bel 2\n";
    let mended = ask("/a.fun", text, |it, path, at| {
        apply(it.text(path), it.fixes(path, TextRange::empty(at)).remove(0).edits)
    });
    assert!(mended.ends_with("def four = double 2\n"), "{mended}");
}

#[test]
fn completion_knows_tables_and_columns() {
    let queries = |typed| offers("/references.lsql", QUERIES, typed);
    assert_eq!(queries("SELECT term FROM Value, Typ$0")[..2], ["Typings", "Type"]);
    assert_eq!(queries("SELECT $0 FROM Typings, Value")[..4], ["rulename", "opname", "type", "term"]);
    assert_eq!(queries("SELECT * FROM grammar-info WHERE meta-$0"), ["meta-var"]);
}

#[test]
fn a_tex_command_becomes_its_symbol() {
    assert_eq!(offers("/a.lan", PAPER, r"Γ \vdas$0")[0], "⊢");
    let typed =
        |text: &str| ask("/a.lan", text, |it, path, at| apply(it.text(path), it.symbol_typed(path, at)));
    assert_eq!(typed(r"Γ \vdash $0e"), "Γ ⊢ e");
    for kept in [r"\x ", r"// \vdash ", r#"@tex("\vdash "#, r"A /\Gamma "] {
        assert_eq!(typed(&format!("{kept}$0")), kept);
    }
}

#[test]
fn hints_show_modes_and_types() {
    let hinted = |name, text: &str| {
        let hints = ask(name, text, |it, path, _| it.hints(path, TextRange::up_to(TextSize::of(text))));
        apply(text, hints.iter().map(|hint| (TextRange::empty(hint.at), format!("‹{}›", hint.label))))
    };
    let paper = hinted("/a.lan", PAPER);
    for line in ["judgment ‹in›Γ ⊢ ‹in›e : ‹out›T", "Γ ⊢ e2 : ‹out›T1", "def twice‹: Expression› ="]
    {
        assert!(paper.contains(line), "{line}");
    }
    assert_eq!(hinted("/a.fun", "def a = true\ndef b : Int = 1").matches("‹: ").count(), 1);
}

/// Carries out the fix with this title at the finding with this code, and checks that it is gone.
fn mended(text: &str, code: &str, title: &str) -> String {
    let marks = |it: &Analysis, path: &Path| -> Vec<_> {
        let found = it.diagnostics(path, Depth::Quick).into_iter().filter(|it| it.code.name == code);
        found.map(|it| it.at.range).collect()
    };
    let text = &text.replace("use \"references.lsql\"", "");
    let (before, fixes) =
        ask("/a.lan", text, |it, path, _| (marks(it, path), it.fixes(path, marks(it, path)[0])));
    let fix = fixes.iter().find(|fix| fix.title.starts_with(title)).unwrap_or_else(|| panic!("{fixes:?}"));
    let result = apply(text, fix.edits.clone());
    ask("/a.lan", &result, |it, path, _| {
        assert!(marks(it, path).len() < before.len(), "{result}");
        assert_eq!(it.reading_errors(path), [], "{result}");
    });
    fix.edits[0].1.trim_start_matches('\n').to_owned()
}

#[test]
fn each_quick_fix_clears_its_finding() {
    let paired = PAPER.replace("| e1 e2 ", "| pair(e1, e2) @pair\n| e1 e2 ");
    let classic = CLASSIC.replace("(pred E)\n", "(pred E) | (both E E)\n");
    let inherited = "language A\nuse \"stlc.lan\"\nExpression e ::= ... | not e @negation\n\n---\nnot v ⟶ v";
    let fixes = [
        mended(&PAPER.replace("if true then e1", "if true thne e1"), "no-parse", "Change"),
        mended(&CLASSIC.replace("(pred (succ V))", "(pred (suc V))"), "undeclared-constructor", "Change"),
        mended(&PAPER.replace(" | v E", ""), "missing-context", "Add"),
        mended(&CLASSIC.replace(" | (app v C)", ""), "missing-context", "Add"),
        mended(inherited, "missing-context", "Add"),
        mended(&PAPER.replace("e ⟶ e'\n------------ E-Context\nE[e] ⟶ E[e']", ""), "missing-context", "Add"),
        mended(&paired, "no-typing-rule", "Add a typing"),
        mended(&paired, "stuck-expression", "Add a reduction"),
        mended(&classic, "no-typing-rule", "Add a typing"),
        mended(&CLASSIC.replace("(pred (zero)) --> (raise (zero)).", ""), "missing-case", "Add"),
        mended(CLASSIC, "error-type", "Allow"),
    ];
    expect![[r#"
        then
        ==
        succ
        ==
         | v E
        ==
         | (app v C)
        ==
        Context E ::= ... | not E
        ==
        e ⟶ e'
        ------------ E-Context
        E[e] ⟶ E[e']
        ==
        Γ ⊢ e1 : T1
        Γ ⊢ e2 : T2
        -------------------- T-Pair
        Γ ⊢ pair(e1, e2) : T
        ==
        ----------------- E-Pair
        pair(e1, e2) ⟶ e'
        ==
        Gamma | Sigma |- (both E1 E2) : T <== Gamma | Sigma |- E1 : T1 /\ Gamma | Sigma |- E2 : T2.
        ==
        (pred (zero)) --> E'.
        ==
        // allow(error-type)
    "#]]
    .assert_eq(&fixes.join("\n==\n"));
}

#[test]
fn a_context_is_added_before_the_full_stop_of_its_line() {
    let text = "Expression E ::= (zero) | (succ E) | (pred E).
Type T ::= (nat).
Value V ::= (zero) | (succ V).
Context C ::= [] | (succ C).
(pred (succ V)) --> V.
";
    assert_eq!(mended(text, "missing-context", "Add"), " | (pred C)");
}

#[test]
fn the_skeleton_of_a_typing_rule_assumes_what_is_bound() {
    let with = |production: &str| PAPER.replace("| e1 e2 ", &format!("| {production}\n| e1 e2 "));
    let ordered = "language A
Expression e ::= x | Λ X. e @pack @bind(X in e) | open(e1, X, x, e2) @open @bind(X in e2) @bind(x in e2) | z @z
Type T ::= X | N @n
Name x ::= name
TypeName X ::= name
Env Γ ::= ∅ | Γ; x ~ T | Γ; X @env
judgment Γ ⊢ e : T @typeOf @out(T)

---
Γ ⊢ z : N

Γ(x) = T
---
Γ ⊢ x : T

Γ; X ⊢ e : T
---
Γ ⊢ Λ X. e : T
";
    let texts = [
        with("fix x:T. e @fix @bind(x in e)"),
        with("let x = e1 in e2 @let @bind(x in e2)"),
        ordered.into(),
        PAPER.replace("Γ(x) = T\n--------- T-Var\nΓ ⊢ x : T", ""),
        CLASSIC.replace("(pred E)\n", "(pred E) | (rec E T (x)E)\n"),
        CLASSIC.replace("(pred E)\n", "(pred E) | (poly (X)E)\n"),
    ];
    expect![[r#"
        Γ, x:T ⊢ e : T1
        ------------------- T-Fix
        Γ ⊢ fix x:T. e : T2
        ==
        Γ ⊢ e1 : T1
        Γ, x:T2 ⊢ e2 : T3
        ------------------------ T-Let
        Γ ⊢ let x = e1 in e2 : T
        ==
        Γ ⊢ e1 : T1
        Γ; X; x ~ T2 ⊢ e2 : T3
        -------------------------- T-Open
        Γ ⊢ open(e1, X, x, e2) : T
        ==
        Γ(x) = T
        --------- T-Var
        Γ ⊢ x : T
        ==
        Gamma | Sigma |- (rec E1 T (x)E2) : T3 <== Gamma | Sigma |- E1 : T1 /\ Gamma, x : T | Sigma |- E2 : T2.
        ==
        Gamma | Sigma |- (poly (X)E) : T <== Gamma, X | Sigma |- E : T1."#]]
        .assert_eq(&texts.map(|text| mended(&text, "no-typing-rule", "Add a typing")).join("\n==\n"));
}

#[test]
fn every_request_is_answered_in_broken_text() {
    let files = [("/a.lan", RECORDS), ("/a.lan", CLASSIC), ("/references.lsql", QUERIES), ("/a.fun", LISTS)];
    for seed in 0..12 {
        let ((name, text), mut random) = (files[seed % files.len()], fastrand::Rng::with_seed(seed as u64));
        let text = disturbed(text, &mut random);
        let offsets: Vec<_> = text.char_indices().map(|(at, _)| TextSize::new(at as u32)).collect();
        ask(name, &text, |it, path, _| {
            let tokens: Vec<_> = it.semantic_tokens(path).map(|token| token.range).collect();
            assert!(tokens.windows(2).all(|pair| pair[0].end() <= pair[1].start()), "seed {seed}");
            assert!(
                tokens.iter().all(|token| !token.is_empty() && !text[*token].contains('\n')),
                "seed {seed}"
            );
            assert!(it.outline(path).iter().all(|it| it.range.contains_range(it.focus)), "seed {seed}");
            for at in
                (0..12).map(|_| offsets[random.usize(..offsets.len())]).chain([0.into(), TextSize::of(&text)])
            {
                assert!(it.completions(path, at).range.end() <= at, "seed {seed}");
                assert!(it.references(path, at, true).len() >= it.highlights(path, at).len(), "seed {seed}");
            }
        });
    }
}
