//! Completion, hints, quick fixes and the formatter. `$0` is the cursor.

use std::path::Path;

use expect_test::expect;
use ide::{Analysis, Depth, TextRange, TextSize, apply};

use crate::support::{CLASSIC, Memory, PAPER, QUERIES};

const RECORDS: &str = include_str!("../../../../examples/records.lan");
const LISTS: &str = include_str!("../../../../examples/lists.fun");

fn ask<T>(name: &str, text: &str, question: impl FnOnce(&Analysis, &Path, TextSize) -> T) -> T {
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
fn a_classic_file_converts_to_paper_style_and_means_the_same() {
    let classic = "// Numbers.
Expression E ::= x | (abs T (x)E) | (app E E) | (zero) | (succ E) | (fail)
Type T ::= (nat) | (arrow T T)
Value V ::= (abs T (x)E) | (zero) | (succ V)
Error ::= (fail)
Context C ::= [] | (app C e) | (app v C) | (succ C)
Gamma |- (zero) : (nat).
Gamma |- (fail) : T.
Gamma |- (succ E) : (nat) <== Gamma |- E : (nat).
Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
Gamma |- (app E1 E2) : T2 <== Gamma |- E1 : (arrow T1 T2) /\\ Gamma |- E2 : T1.
(app (abs T R) V) --> R[V/x]. // By value.
";
    let fixes = ask("/a.lan", classic, |it, path, at| it.fixes(path, TextRange::empty(at)));
    let paper = apply(classic, fixes[0].edits.clone());
    assert!(paper.contains("// Numbers.") && paper.contains("// By value."));
    let tested = paper
        + "test types: only ∅ ⊢ abs(nat, y. succ(y)) : arrow(nat, nat)
test rejects: not ∅ ⊢ app(zero, zero) : _
test runs: only succ(app(abs(nat, y. succ(y)), zero)) ⟶* succ(succ(zero))
test fails: only succ(app(fail, zero)) ⟶* fail
";
    assert_eq!(
        ask("/a.lan", &tested, |it, path, _| it.clone().waiting().diagnostics(path, Depth::Examples)),
        [],
        "{tested}"
    );
}

#[test]
fn a_classic_file_without_variables_converts() {
    let classic = "Expression E ::= (zero) | (succ E)
Type T ::= (nat)
Value V ::= (zero) | (succ V)
Gamma |- (zero) : (nat).
Gamma |- (succ E) : (nat) <== Gamma |- E : (nat).
";
    let fixes = ask("/a.lan", classic, |it, path, at| it.fixes(path, TextRange::empty(at)));
    let fix = fixes.iter().find(|fix| fix.title.starts_with("Convert")).unwrap();
    let paper = apply(classic, fix.edits.clone());
    assert!(paper.contains("Γ ⊢ succ(E) : nat") && !paper.contains("T-Var"), "{paper}");
}

fn formatted(name: &str, text: &str) -> String {
    ask(name, text, |it, path, _| apply(text, it.format(path)))
}

#[test]
fn the_formatter_aligns_productions_and_fits_bars() {
    let text = "\n\nlanguage L  \nTerm t ::=   z @zero // none\n| s t   @next\n\t| t1 + t2 @sum @left\n\n\n\
        judgment t ⇓ t' @out(t')\n\nt ⇓ t'  \n---     Next // one more\ns t ⇓ s t'\n\n--------\nz ⇓ z";
    expect![[r#"
        language L
        Term t ::= z          @zero // none
                 | s t        @next
                 | t1 + t2    @sum @left

        judgment t ⇓ t' @out(t')

        t ⇓ t'
        ---------- Next // one more
        s t ⇓ s t'

        -----
        z ⇓ z
    "#]]
    .assert_eq(&formatted("/a.lan", text));
    assert_eq!(
        formatted("/a.lan", &text.replace('\n', "\r\n")),
        formatted("/a.lan", text).replace('\n', "\r\n")
    );
}

#[test]
fn the_formatter_leaves_a_program_alone() {
    let text = "a  \n\n\n--------\nb";
    assert_eq!(formatted("/a.kool", text), text);
}

/// The text with its layout disturbed. One in three is also broken.
fn disturbed(text: &str, random: &mut fastrand::Rng) -> String {
    let breaks = random.u8(..3) == 0;
    let line = |line: &str| match random.u8(..16) {
        0 => format!("{line} \t\n"),
        1 => format!("{line}  // note {}\n", random.u16(..)),
        2 => format!("// --- | @note {}\n{line}\n", random.u16(..)),
        3 if line.is_empty() => "\n \n\n".into(),
        4 if breaks => line.chars().take(random.usize(..40)).chain(['\n']).collect(),
        5..10 if line.starts_with("---") => format!("---   {}\n", line.trim_start_matches('-')),
        5..10 if line.trim_start().starts_with('|') => {
            format!("\t{}\n", line.trim_start().replacen("    @", " @", 1))
        }
        _ => format!("{line}\n"),
    };
    let text: String = text.lines().map(line).collect();
    match random.u8(..5) {
        0 => text.replace('\n', "\r\n"),
        1 => format!("\u{feff}{}", text.trim_end()),
        _ => text,
    }
}

#[test]
fn formatting_keeps_comments_and_meaning_and_is_idempotent() {
    let files = [
        ("/a.lan", PAPER),
        ("/a.lan", RECORDS),
        ("/a.lan", CLASSIC),
        ("/a.lsql", QUERIES),
        ("/a.fun", LISTS),
    ];
    let comments = |text: &str| -> Vec<String> {
        text.lines()
            .filter_map(|line| Some(line[line.find("//").or(line.find('#'))?..].trim_end().into()))
            .collect()
    };
    for seed in 0..40 {
        let (name, text) = files[seed % files.len()];
        let before = disturbed(text, &mut fastrand::Rng::with_seed(seed as u64));
        let after = formatted(name, &before);
        assert_ne!(after, before, "seed {seed}");
        assert_eq!(formatted(name, &after), after, "seed {seed}");
        assert_eq!(comments(&after), comments(&before), "seed {seed}");
        let meaning = |text: &str| {
            ask(name, text, |it, path, _| {
                let (db, file) = (it.db(), it.file(path));
                let codes: Vec<_> = it.reading_findings(path).iter().map(|it| it.code.name).collect();
                (
                    db::language(db, file).clone(),
                    name.ends_with("lsql").then(|| db::script(db, file).clone()),
                    codes,
                )
            })
        };
        assert!(meaning(&after) == meaning(&before), "seed {seed}:\n{before}");
    }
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
