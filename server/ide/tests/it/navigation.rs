//! Definitions, references, outlines and renames. `$0` is the cursor.

use std::path::Path;

use expect_test::expect;
use ide::{Analysis, Location, TextSize};

use crate::support::{CLASSIC, Memory, PAPER, QUERIES};

const BASE: &str = "language Base
Tree t ::= leaf @tip | t1 + t2 @fork @left
judgment t ⇓ t' @evaluates @out(t')
function size : Tree -> Int
  size(leaf) = 1
  size(t1 + t2) = size(t1) + size(t2)

----------- Leaf
leaf ⇓ leaf
";
const MORE: &str = "language More
use \"base.lan\"
use \"more.lsql\"
remove Leaf
Tree t ::= ... | t1 * t2 @times @above(fork) @left
function weight : Tree -> Int
  weight(t) = size(t)
test small: size(leaf + leaf) = 2
";
const APART: &str = "language Apart
use \"base.lan\" as B
Tree t ::= nothing
function size : B.Tree -> Int
  size(B.t) = B.size(B.t)
";
const ASKED: &str =
    "DEFINE Forks = SELECT GET-ARGS(term) AS ROWS part FROM Tree WHERE GET-OPNAME(term) = fork
SELECT part, part-number FROM (SELECT * FROM Forks) GROUP BY part
SELECT rulename FROM rule WHERE predname = evaluates AND rulename = Leaf
";
const FUNCTIONS: &str = "data Box = Full Int | Empty
def open : (b : Box) -> Int = \\b -> match b with
  | Full n -> n
  | Empty -> 0
def two = open (Full 2) + length [1]
def grow : { size : Int, count : Int } -> Int = \\r -> r.size + { r with size = 1 }.count
def made = \\size -> grow { size, count = 0 }
";
const FILES: [(&str, &str); 8] = [
    ("/p/base.lan", BASE),
    ("/p/more.lan", MORE),
    ("/p/apart.lan", APART),
    ("/p/more.lsql", ASKED),
    ("/p/box.fun", FUNCTIONS),
    ("/p/references.lan", CLASSIC),
    ("/p/references.lsql", QUERIES),
    ("/p/stlc.lan", PAPER),
];

fn ask<T>(file: &str, cursor: &str, question: impl FnOnce(&Analysis, &Path, TextSize) -> T) -> T {
    let (host, path) = (Memory::with(&FILES).host(), Path::new("/p").join(file));
    let analysis = host.analysis();
    let start = analysis.text(&path).find(&cursor.replace("$0", "")).unwrap();
    question(&analysis, &path, TextSize::new((start + cursor.find("$0").unwrap()) as u32))
}

fn listed(analysis: &Analysis, places: impl IntoIterator<Item = Location>) -> String {
    let place = |at: Location| {
        let line = analysis.lines(&at.path).line_col(at.range.start()).line + 1;
        format!("{}:{line} {}", at.path.file_name().unwrap().display(), &analysis.text(&at.path)[at.range])
    };
    let mut all: Vec<_> = places.into_iter().map(place).collect();
    all.sort();
    all.join(", ")
}

fn rename(file: &str, cursor: &str, new: &str) -> String {
    ask(file, cursor, |it, path, at| {
        it.rename(path, at, new).map_or_else(|why| why, |all| listed(it, all.into_iter().map(|(at, _)| at)))
    })
}

#[test]
fn definitions_are_found_across_use() {
    let definition = |file, cursor| ask(file, cursor, |it, path, at| listed(it, it.definition(path, at)));
    assert_eq!(definition("more.lan", "= $0size(t)"), "base.lan:4 size");
    assert_eq!(definition("more.lan", "remove $0Leaf"), "base.lan:8 Leaf");
    assert_eq!(definition("more.lan", "@above($0fork"), "base.lan:2 fork");
    assert_eq!(definition("more.lan", "use \"$0base"), "base.lan:1 ");
    assert_eq!(definition("apart.lan", "B.$0Tree"), "base.lan:2 Tree");
    assert_eq!(definition("base.lan", "leaf $0⇓"), "base.lan:3 ⇓");
    assert_eq!(definition("more.lsql", "= $0evaluates"), "base.lan:3 evaluates");
    assert_eq!(definition("more.lsql", "GROUP BY $0part"), "more.lsql:1 part");
    assert_eq!(definition("box.fun", "($0Full 2"), "box.fun:1 Full");
}

#[test]
fn references_include_notation_and_terms_that_have_no_token() {
    let references =
        |file, cursor| ask(file, cursor, |it, path, at| listed(it, it.references(path, at, false)));
    assert_eq!(
        references("base.lan", "@$0fork"),
        "base.lan:6 +, more.lan:5 fork, more.lan:8 +, more.lsql:1 fork"
    );
    assert!(references("stlc.lan", "@$0app").contains("stlc.lan:35 e1 e2"));
    assert_eq!(ask("stlc.lan", "x:$0T1 ⊢", |it, path, at| it.highlights(path, at).len()), 3);
}

#[test]
fn a_rename_reaches_every_file_that_means_the_same_thing() {
    let check = |file, cursor, expected: &str| assert_eq!(rename(file, cursor, "fresh1"), expected);
    check("more.lsql", "= $0fork", "base.lan:2 fork, more.lan:5 fork, more.lsql:1 fork");
    check("base.lan", "@$0evaluates", "base.lan:3 evaluates, more.lsql:3 evaluates");
    check("more.lan", "remove $0Leaf", "base.lan:8 Leaf, more.lan:4 Leaf, more.lsql:3 Leaf");
    check("apart.lan", "function $0size", "apart.lan:4 size, apart.lan:5 size");
    check(
        "more.lsql",
        "ROWS $0part",
        "more.lsql:1 part, more.lsql:2 part, more.lsql:2 part, more.lsql:2 part",
    );
    check("box.fun", "def $0open", "box.fun:2 open, box.fun:5 open");
    assert_eq!(
        rename("base.lan", "$0Tree t", "Bush"),
        "apart.lan:4 Tree, base.lan:2 Tree, base.lan:4 Tree, more.lan:5 Tree, more.lan:6 Tree, more.lsql:1 Tree"
    );
    assert_eq!(rename("base.lan", "$0leaf @", "bud").matches("leaf").count(), 6);
    assert_eq!(rename("stlc.lan", "@$0if", "choice"), "stlc.lan:12 if");
    assert_eq!(rename("references.lan", "($0succ", "next").matches("succ").count(), 5);
}

/// The lines that a rename changes, as they become.
fn renamed(file: &str, cursor: &str, new: &str) -> String {
    ask(file, cursor, |it, path, at| {
        let (mut edits, mut lines) = (it.rename(path, at, new).unwrap(), String::new());
        edits.sort_by_key(|(at, _)| at.path.clone());
        for edits in edits.chunk_by(|a, b| a.0.path == b.0.path) {
            let before = it.text(&edits[0].0.path);
            let after = ide::apply(before, edits.iter().map(|(at, text)| (at.range, text)));
            let changed = before.lines().zip(after.lines()).filter(|(was, is)| was != is);
            lines.extend(changed.map(|(_, is)| format!("{is}\n")));
        }
        lines
    })
}

#[test]
fn roots_symbols_and_fields_are_renamed() {
    let renames = [
        ("base.lan", "Tree $0t", "tree"),
        ("base.lan", "t1 $0+", "⊕"),
        ("box.fun", "r.$0size", "width"),
        ("box.fun", "\\$0size", "n"),
    ];
    expect![[r#"
          size(B.tree) = B.size(B.tree)
        Tree tree ::= leaf @tip | tree1 + tree2 @fork @left
        judgment tree ⇓ tree' @evaluates @out(tree')
          size(tree1 + tree2) = size(tree1) + size(tree2)
        Tree tree ::= ... | tree1 * tree2 @times @above(fork) @left
          weight(tree) = size(tree)
        ==
        Tree t ::= leaf @tip | t1 ⊕ t2 @fork @left
          size(t1 ⊕ t2) = size(t1) + size(t2)
        test small: size(leaf ⊕ leaf) = 2
        ==
        def grow : { width : Int, count : Int } -> Int = \r -> r.width + { r with width = 1 }.count
        def made = \size -> grow { width = size, count = 0 }
        ==
        def made = \n -> grow { size = n, count = 0 }
    "#]]
    .assert_eq(&renames.map(|(file, at, new)| renamed(file, at, new)).join("==\n"));
    let steps = renamed("stlc.lan", "judgment e $0⟶", "⇝");
    assert!(steps.contains("E[e] ⇝ E[e']") && steps.contains("⇝*") && !steps.contains('⟶'), "{steps}");
    assert!(renamed("stlc.lan", "$0λx:T. e", "fun").contains("(fun x:T. e)"));
    let contexts = renamed("references.lan", "Context $0C", "K");
    assert!(contexts.contains("(app K e)") && contexts.contains("GET-BOUND-TERM(arg) = K"), "{contexts}");
}

#[test]
fn a_keyword_is_renamed_where_the_file_uses_the_same_word() {
    let text = "language Lets
Expression e ::= x | stop | let x = e1 in e2 @let @bind(x in e2) | if e @if
Name x ::= name
judgment e ⟶ e'    @step @out(e')
if e ⟶ if e'    if e ⟶ e'    (Inside)
";
    let renamed = |at: &str, new| {
        crate::editing::ask("/a.lan", &text.replacen(at, &format!("$0{at}"), 1), |it, path, at| {
            ide::apply(text, it.rename(path, at, new).unwrap().into_iter().map(|(at, new)| (at.range, new)))
        })
    };
    assert_eq!(renamed("in e2", "within"), text.replacen("in e2", "within e2", 1));
    assert_eq!(renamed("if e", "check"), text.replacen("if e", "check e", 3));
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    let refusals = [
        ("base.lan", "@$0fork", "tip"),
        ("base.lan", "function $0size", "weight"),
        ("more.lan", "function $0weight", "size"),
        ("base.lan", "@$0evaluates", "step"),
        ("base.lan", "$0leaf @", "t3"),
        ("more.lan", "t1 $0*", "+"),
        ("stlc.lan", "Value $0v", "e"),
        ("stlc.lan", "Value $0v", "if"),
        ("box.fun", "r.$0size", "count"),
        ("stlc.lan", "$0Value v", "Result"),
        ("stlc.lan", "def $0negate", "b"),
        ("stlc.lan", "x:$0T1 ⊢", "T2"),
        ("stlc.lan", "x:$0T1 ⊢", "Domain"),
        ("references.lan", "(try $0V E)", "E1"),
        ("references.lan", "(abs T ($0x)E)", "X"),
        ("references.lsql", "AS $0type", "opname"),
        ("references.lsql", "DEFINE $0Typings", "Value"),
        ("references.lsql", "SELECT $0rulename", "name"),
        ("box.fun", "def $0open", "length"),
        ("box.fun", "def $0open", "a b"),
    ];
    let said = refusals
        .map(|(file, at, new)| ask(file, at, |it, path, at| it.rename(path, at, new)).expect_err(new));
    expect![[r#"
        with `tip`, line 2 of `base.lan` would be read differently
        with `weight`, line 7 of `more.lan` would give one name to two things
        with `size`, line 7 of `more.lan` would give one name to two things
        the name `step` would give it a role that it does not have
        with `t3`, line 2 of `base.lan` would be read differently
        with `+`, line 5 of `more.lan` would be read differently
        with `e`, line 17 of `stlc.lan` would give one name to two things
        with `if`, line 12 of `stlc.lan` would be read differently
        with `count`, line 6 of `box.fun` would give one name to two things
        `Value` has its role by its name, so checks and runs would lose it
        with `b`, line 76 of `stlc.lan` would give one name to two things
        with `T2`, line 28 of `stlc.lan` would give one name to two things
        `Domain` is no metavariable of `Type`; rename the root in the line that declares `Type`
        with `E1`, line 24 of `references.lan` would be read differently
        `x` has its role by its name, so checks and runs would lose it
        with `opname`, line 20 of `references.lsql` would give one name to two things
        with `Value`, line 17 of `references.lsql` would give one name to two things
        `rulename` is not declared in these files
        with `length`, line 5 of `box.fun` would give one name to two things
        `a b` is not a name"#]]
    .assert_eq(&said.join("\n"));
}

#[test]
fn outlines_folds_and_symbols_list_what_is_declared() {
    let host = Memory::with(&FILES).host();
    let analysis = host.analysis();
    let outline = |path: &str| {
        let heading = |it: &ide::Heading| {
            let children = it.children.iter().map(|child| format!(" {}", child.name));
            it.name.clone() + &children.collect::<String>()
        };
        analysis.outline(Path::new(path)).iter().map(heading).collect::<Vec<_>>()
    };
    assert_eq!(outline("/p/base.lan"), ["Tree tip fork", "evaluates", "size", "Leaf"]);
    assert_eq!(outline("/p/box.fun"), ["Box Full Empty", "open", "two", "grow", "made"]);
    assert_eq!(outline("/p/more.lsql")[0], "Forks part");
    assert!(outline("/p/references.lan").contains(&"(try V E) --> V".to_owned()));
    let folds = analysis.folds(Path::new("/p/base.lan"));
    assert_eq!(folds.iter().map(|fold| BASE[*fold].lines().count()).collect::<Vec<_>>(), [3, 2]);
    let found = analysis.workspace_symbols("wght").into_iter().map(|(_, at)| at);
    assert_eq!(listed(&analysis, found), "more.lan:6 weight");
}
