//! `.ott` files: their items, and that a broken one costs no other.

use expect_test::expect;
use syntax::ott::{self, ItemKind, ast::Part};

const RECORDS: &str = include_str!("../../../../test-data/ott/records.ott");

/// Each item with its name, and then its faults.
fn outline(text: &str) -> String {
    let mut lines = String::new();
    for piece in ott::cut(text) {
        lines += &format!(
            "{:?}{}\n",
            piece.kind,
            piece.name.map_or(String::new(), |it| format!(" {}", &text[it]))
        );
        for fault in ott::parse(piece.kind, &text[piece.range]).faults {
            lines += &format!("  at `{}`: {}\n", &text[piece.range][fault.at], fault.message);
        }
    }
    lines
}

#[test]
fn a_file_is_cut_into_its_items() {
    expect![[r#"
        Embed, Metavar termvar, Metavar label, Metavar numeral, Indexvar i, Grammar, Nonterminal type, Nonterminal term, Nonterminal pattern, Nonterminal value, Nonterminal E, Nonterminal G, Nonterminal terminals, Nonterminal formula, Subrules, Contextrules, Substitutions, Freevars, Parsing, Homs, Section, Funs Sizes, Fun size
        Defns J
        Defn typing, Rule var, Embed, Rule record, Rule field, Rule left
        Defn reduce, Rule beta, Rule context, Rule erase, Section"#]].assert_eq(&outline(RECORDS).lines().collect::<Vec<_>>().join(", ").replace(", Def", "\nDef"));
}

#[test]
fn a_production_has_its_words_flags_bindspecs_and_homs() {
    let text =
        "t, 'by' {{ tex b }} :: '' ::= | % '::' x|y :: S X :: it (+ bind x in t +) {{ com a } b }} % note";
    let parse = ott::parse(ItemKind::Nonterminal, text);
    assert_eq!(parse.faults, []);
    let rule = Part::read(&parse.tree(), text);
    let texts = |spans: &[ott::ast::Span]| spans.iter().map(|span| span.text).collect::<Vec<_>>().join(" ");
    assert_eq!(rule.roots.iter().map(|root| texts(&root.names)).collect::<Vec<_>>(), ["t", "by"]);
    assert_eq!(rule.names[0].text, "");
    let [entry] = &rule.entries[..] else { panic!("{rule:?}") };
    let parts = [&entry.elements, &entry.flags, &entry.names, &entry.bindspecs[0]].map(|spans| texts(spans));
    assert_eq!(parts, ["% '::' x|y", "S X", "it", "bind x in t"]);
    assert_eq!((entry.homs[0].name.text, entry.homs[0].body.text), ("com", "a } b"));
}

#[test]
fn each_slip_is_reported_once_and_the_rest_is_read() {
    let text = "metavar x y ::=
grammar
t :: t_ ::=
  | a :: :: a-b
  | b :: ::
  | c :: :: c {{ tex c
  | d :: :: d (+ bind x in t
u :: ::=
  | e :: :: left
parsing
  t_a above t_b
  t_a left t_b
defns J :: '' ::=
defn t ok :: :: ok :: '' by

---- a
t ok

---- :: b

---- :: c
t ok
t ok

---- :: d-e
t ok
defn t bad :: :: bad by
embed
>> open";
    expect![[r#"
        Metavar x
          at `y`: expected `::=`, found `y`
        Grammar
        Nonterminal t
          at `-`: expected `|` and a production, found `-`
          at `::`: expected the name of the production after `::`
          at `{{`: this hom is never closed
          at `::`: expected `+)`, found `::`
          at `left`: expected the name of the production, found `left`
        Parsing
          at `above`: expected `<=`, `left`, `right` or `non`, found `above`
        Defns J
        Defn ok
        Rule
          at `a`: expected `::` after `a`
        Rule b
          at `----`: this rule has no conclusion
        Rule c
          at `t ok`: expected a blank line, found `t ok`
        Rule d
          at `-`: expected the end of the line, found `-`
        Defn bad
          at `by`: expected `::`, found `by`
        Embed
        Junk
          at `>> open`: this comment is never closed
    "#]]
    .assert_eq(&outline(text));
}

#[test]
fn line_ends_and_marks_of_byte_order_change_nothing() {
    for variant in [
        RECORDS.replace('\n', "\r\n"),
        format!("\u{feff}{}", RECORDS.trim_end()),
        RECORDS.replace("  ", "\t"),
    ] {
        assert_eq!(outline(&variant), outline(RECORDS));
    }
}

#[test]
fn any_text_gives_items_whose_trees_keep_every_byte() {
    const PIECES: [&str; 16] = [
        "{{", "}}", "{{*", ">>", "<<", "::", "::=", "|", "(+", "by", "\n", "\n\n", "----", "%", "λ", " defn ",
    ];
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..300 {
        let mut text = RECORDS.to_string();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            text.replace_range(start..end, PIECES[random.usize(..PIECES.len())]);
        }
        let mut end = 0.into();
        for piece in ott::cut(&text) {
            assert!(piece.range.start() >= end && piece.range.contains_range(piece.head), "{text}");
            end = piece.range.end();
            assert_eq!(ott::parse(piece.kind, &text[piece.range]).tree().to_string(), text[piece.range]);
        }
    }
}
