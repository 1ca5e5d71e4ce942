//! Cutting `.lan` files into items, and parsing those.

use std::fmt::Write;

use expect_test::{Expect, expect};
use syntax::lan::{self, ItemKind, Style, ast};
use syntax::{TOO_DEEP, TextRange, allows};

const CLASSIC: &str = include_str!("../../../../test-data/classic/polymorphic.lan");
const PAPER: &str = include_str!("../../../../examples/stlc.lan");

/// Each item on a line, and each of its faults under it.
fn items(text: &str) -> String {
    let style = lan::style(text);
    let mut shown = String::new();
    for piece in lan::cut(style, text) {
        let item = &text[piece.range];
        writeln!(shown, "{:?}: {}", piece.kind, item.replace('\n', " ⏎ ")).unwrap();
        for fault in lan::parse(style, piece.kind, item).faults {
            writeln!(shown, "  at `{}`: {}", &item[fault.at], fault.message).unwrap();
        }
    }
    shown
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&items(text));
}

fn keys(text: &str) -> Vec<u64> {
    lan::cut(lan::style(text), text).iter().map(|piece| piece.key).collect()
}

fn read(kind: ItemKind, text: &str) -> ast::Item<'_> {
    let parse = lan::parse(Style::Paper, kind, text);
    assert_eq!(parse.faults, []);
    ast::Item::read(Style::Paper, kind, &parse.tree(), text).unwrap()
}

fn texts<'t>(spans: impl IntoIterator<Item = ast::Span<'t>>) -> Vec<&'t str> {
    spans.into_iter().map(|span| span.text).collect()
}

#[test]
fn a_grammar_line_ends_where_no_production_follows() {
    check(
        "Error ::=\nHeap H ::= (map L V).\nNone ::= Value V ::= V1\n| (a)\nContext C ::= [] |\nT <: T. E-->E'.\nA ::=\n(f E) ; H --> E ; H.",
        expect![[r#"
            Grammar: Error ::=
            Grammar: Heap H ::= (map L V).
            Grammar: None ::=
            Grammar: Value V ::= V1 ⏎ | (a)
            Grammar: Context C ::= [] |
            Rule: T <: T.
            Rule: E-->E'.
            Grammar: A ::=
            Rule: (f E) ; H --> E ; H.
        "#]],
    );
}

#[test]
fn layout_means_nothing_in_a_classic_rule() {
    check(
        "Gamma |-\n(f E)\n: T <==\n\nGamma |- E : T // why\n/\\\nvalue E\n. P -/-(a)--> <== .",
        expect![[r#"
        Rule: Gamma |- ⏎ (f E) ⏎ : T <== ⏎  ⏎ Gamma |- E : T // why ⏎ /\ ⏎ value E ⏎ .
        Rule: P -/-(a)--> <== .
    "#]],
    );
}

#[test]
fn a_half_typed_classic_item_costs_only_itself() {
    check(
        "Expression E ::= (a) | (b E | (c)\nType T ::= (t\nValue V ::= (a) (c)\n\
         (f E) --> E\n(a) --> (b).\n(g E\nGamma |- (a) : (t).\nGamma |- (b E) : T <==\n\
         Gamma |- (c) : T <== value E.\n(h zero) --> E <==\nvalue E /\\\nvalue E1.\nP -/-(a)--> Q.\n(z) --> (z).",
        expect![[r#"
            Grammar: Expression E ::= (a) | (b E | (c)
              at `|`: expected `)`, found `|`
            Grammar: Type T ::= (t
              at `t`: expected `)` after `t`
            Grammar: Value V ::= (a) (c)
              at `(`: expected `|` between productions, found `(`
            Rule: (f E) --> E
              at `E`: expected `.` or `<==` after `E`
            Rule: (a) --> (b).
            Rule: (g E
              at `E`: expected `)` after `E`
            Rule: Gamma |- (a) : (t).
            Rule: Gamma |- (b E) : T <==
              at `<==`: expected a formula after `<==`
            Rule: Gamma |- (c) : T <== value E.
            Rule: (h zero) --> E <== ⏎ value E /\ ⏎ value E1.
              at `zero`: expected a term, found `zero`
            Rule: P -/-(a)--> Q.
              at `Q`: expected `/\` or `.`, found `Q`
            Rule: (z) --> (z).
        "#]],
    );
}

#[test]
fn a_bar_names_a_classic_rule() {
    check(
        "Error ::=\n--- One\n(a) --> (b) <== value E.\n\nE --> E1\nvalue E\n--- (Two)\n(f E) --> E1\n(c) --> (d).\n\n\
         E --> oops\nvalue E\n--- Three\n(f E) --> E\n\n--- Four\n\n(e1) --> (e2).\ntest t: (a) --> (b).\nuse \"q.lsql\"",
        expect![[r#"
            Grammar: Error ::=
            Rule: --- One ⏎ (a) --> (b) <== value E.
            Rule: E --> E1 ⏎ value E ⏎ --- (Two) ⏎ (f E) --> E1
            Rule: (c) --> (d).
            Rule: E --> oops ⏎ value E ⏎ --- Three ⏎ (f E) --> E
              at `oops`: expected a term, found `oops`
            Rule: --- Four
              at `Four`: expected a formula after `Four`
            Rule: (e1) --> (e2).
            Test: test t: (a) --> (b).
            Use: use "q.lsql"
        "#]],
    );
}

#[test]
fn paper_items_end_by_layout() {
    check(
        "language L\nType T ::= A\n| B\n\n  | C\n  a ⊢ b\n\n   p\n// note\nq\n    r\n----- N\n  c\n    d\n--- M\noutput e\n\
         test t:\n  x\nno bar\n\njudgmnt e\nfunction f : A -> B\n  f(a) = b\n\n  f(c) = d\n--- Empty\n\nproperty p\n",
        expect![[r#"
            Language: language L
            Grammar: Type T ::= A ⏎ | B ⏎  ⏎   | C ⏎   a ⊢ b
            Rule:    p ⏎ // note ⏎ q ⏎     r ⏎ ----- N ⏎   c ⏎     d
            Rule: --- M ⏎ output e
            Test: test t: ⏎   x
            Rule: no bar
              at `no bar`: this is not a declaration, and as a rule it has no bar
            Rule: judgmnt e
              at `judgmnt e`: this is not a declaration, and as a rule it has no bar
            Function: function f : A -> B ⏎   f(a) = b ⏎  ⏎   f(c) = d
            Rule: --- Empty
              at `Empty`: expected a conclusion under the bar after `Empty`
            Property: property p
              at `p`: expected `:` after `p`
        "#]],
    );
}

#[test]
fn productions_are_split_at_pipes_and_annotations() {
    let text = "given Type T, S ::= ... | T1 || T2 @or @left\n | \"|\" x \"@\" @bind(x in f(e)) | { n : Int | n > 0 }";
    let ast::Item::Grammar(line) = read(ItemKind::Grammar, text) else { panic!("not a grammar line") };
    assert!(line.given && line.extends);
    assert_eq!(texts(line.roots), ["T", "S"]);
    assert_eq!(
        texts(line.productions.iter().map(|form| form.body)),
        ["T1 || T2", "\"|\" x \"@\"", "{ n : Int | n > 0 }"]
    );
    assert_eq!(
        texts(line.productions[0].annotations.iter().map(|annotation| annotation.name)),
        ["or", "left"]
    );
    assert_eq!(texts(line.productions[1].annotations[0].arguments), ["x in f(e)"]);
}

#[test]
fn indentation_continues_a_premise_or_a_clause() {
    let ast::Item::Rule(rule) = read(ItemKind::Rule, "a\n  b\nc // why\n─── [Name] // note\n  d\n    e")
    else {
        panic!("not a rule")
    };
    assert_eq!(
        texts(rule.name.into_iter().chain(rule.premises).chain([rule.conclusion])),
        ["Name", "a\n  b", "c", "d\n    e"]
    );

    let centred = "   a\n   b\n-------\n   c";
    let rule = read(ItemKind::Rule, &centred[lan::cut(Style::Paper, centred)[0].range]);
    assert!(matches!(rule, ast::Item::Rule(rule) if rule.premises.len() == 2));

    let text = "function f : A, { k : Int | k ∈ {1} } → B\n  f(a, 1) = b\n    when c\n  f(a, k) = d";
    let ast::Item::Function(function) = read(ItemKind::Function, text) else { panic!("not a function") };
    assert_eq!(texts(function.clauses), ["f(a, 1) = b\n    when c", "f(a, k) = d"]);
    assert!(
        matches!(function.parameters[1], ast::Type::Refined { predicate: Some(span), .. } if span.text == "k ∈ {1}")
    );
    assert_eq!(&text[lan::cut(Style::Paper, text)[0].head], text.lines().next().unwrap());
}

#[test]
fn a_test_has_a_claim_and_what_it_is_given() {
    let ast::Item::Test(test) = read(ItemKind::Test, "test a-b: stuck e\n  f\n  given CT = {\n    x }")
    else {
        panic!("not a test")
    };
    assert!(matches!(test.claim, ast::Claim::Stuck(span) if span.text == "e\n  f"));
    assert_eq!(texts([test.name, test.given[0].root, test.given[0].value]), ["a-b", "CT", "{\n    x }"]);
}

#[test]
fn a_pattern_or_a_string_may_hold_two_slashes() {
    let text = "language L\ntoken name = /[/]a\\// // why\ncomment \"//\" // why";
    let pieces = lan::cut(Style::Paper, text);
    assert!(
        matches!(read(ItemKind::Token, &text[pieces[1].range]), ast::Item::Token { pattern, .. } if pattern.text == "[/]a\\/")
    );
    assert_eq!(&text[pieces[2].range], "comment \"//\"");
}

#[test]
fn keys_survive_comments_and_the_way_a_file_is_saved() {
    for text in [CLASSIC, PAPER] {
        let commented: String = text
            .lines()
            .map(|line| if line.is_empty() { "\n".into() } else { format!("{line} // note\n") })
            .collect();
        let variants = [
            commented,
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace("\n  ", "\n\t"),
            text.trim_end().into(),
        ];
        for variant in variants {
            assert_eq!(keys(&variant), keys(text));
            assert!(!items(&variant).contains("\n  at `"), "{}", items(&variant));
        }
    }
}

#[test]
fn an_allow_comment_belongs_to_one_item() {
    let text = "(a) --> (a). // allow(one)\n// allow(two, three)\n(b) --> (b).\n(c) // allow(four)\n --> (c).\n// allow(five)";
    let items: Vec<TextRange> = lan::cut(Style::Classic, text).iter().map(|piece| piece.range).collect();
    let found = allows(text, "//", &items);
    let found: Vec<_> = found.iter().map(|allow| (&text[allow.at], &text[allow.item][..3])).collect();
    assert_eq!(found, [("one", "(a)"), ("two", "(b)"), ("three", "(b)"), ("four", "(c)")]);
}

#[test]
fn deep_nesting_is_refused_and_the_next_rule_is_read() {
    let deep = 100_000;
    let rules = [
        format!("{}E{} --> E.", "(s ".repeat(deep), ")".repeat(deep)),
        format!("E --> {}E.", "(x)".repeat(deep)),
        format!("E --> R{}.", "[V/x]".repeat(deep)),
        format!("E --> E <== {}value E.", "not ".repeat(deep)),
    ];
    let check = move || {
        for rule in rules {
            let text = format!("{rule}\n(a) --> (b).");
            let codes = |piece: &lan::Piece| -> Vec<_> {
                lan::parse(Style::Classic, piece.kind, &text[piece.range])
                    .faults
                    .iter()
                    .map(|fault| fault.code)
                    .collect()
            };
            assert_eq!(
                lan::cut(Style::Classic, &text).iter().map(codes).collect::<Vec<_>>(),
                [vec![TOO_DEEP], vec![]]
            );
        }
    };
    model::on_large_stack(check);
}

#[test]
fn no_text_makes_the_parser_panic_or_lose_a_byte() {
    let words: Vec<&str> = "( ) [ ] [] / . , : ; ::= | |- <== /\\ --> -- -/- --- \" // @ @bind( { } -> ... x X e E Gamma value not \
        λ 𝜏 ─── test function property given start token use language index def comment judgment = \\ \n \n\n \r \r\n \t \u{feff} \u{a0} \0"
        .split(' ')
        .chain([" ", "\n  "])
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..1500 {
        let mut text = String::from([CLASSIC, PAPER, "", "language L\n"][round % 4]);
        text.truncate(text.floor_char_boundary(random.usize(..2500)));
        for _ in 0..random.usize(1..40) {
            let start = text.floor_char_boundary(random.usize(..=text.len() + 20));
            let end = text.floor_char_boundary(start + random.usize(..4));
            text.replace_range(start..end, words[random.usize(..words.len())]);
        }
        let style = lan::style(&text);
        let mut read = 0;
        let is_trivia = |gap: &str| {
            gap.split(['\n', '\r']).all(|line| line.split("//").next().unwrap().chars().all(syntax::is_blank))
        };
        for piece in lan::cut(style, &text) {
            assert!(is_trivia(&text[read..piece.range.start().into()]), "lost text in {text:?}");
            read = piece.range.end().into();
            let item = &text[piece.range];
            let parse = lan::parse(style, piece.kind, item);
            assert_eq!(parse.tree().to_string(), item);
            assert!(
                parse.faults.iter().all(|fault| item.get(std::ops::Range::<usize>::from(fault.at)).is_some())
            );
            if !lan::is_classic(style, piece.kind) {
                let read = ast::Item::read(style, piece.kind, &parse.tree(), item);
                assert!(read.is_some() || !parse.faults.is_empty(), "dropped in silence: {item:?}");
            }
        }
        assert!(is_trivia(&text[read..]), "lost text in {text:?}");
    }
}

#[test]
fn another_formats_syntax_gets_a_hint() {
    let help = |text| lan::parse(Style::Classic, ItemKind::Rule, text).faults[0].help.clone().unwrap();
    assert!(help("T1 → T2 @arrow").contains("`language Name`"));
    assert!(help("# a comment").contains("`//`"));
}

#[test]
fn a_usual_mistake_gets_its_mend() {
    let help = |text| lan::parse(Style::Classic, ItemKind::Rule, text).faults[0].help.clone().unwrap();
    assert_eq!(help("(f e1) --> (g)."), "a metavariable starts with a capital, as in `E1`");
    assert_eq!(help("G |- (f) : T."), "the environment of a typing is always `Gamma`");
    assert!(help("Value V := (f)").ends_with("a grammar line has `::=`"));
    assert_eq!(help("/* note */"), "a comment starts with `//`");
}
