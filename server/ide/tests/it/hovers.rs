//! Hovers on names and on queries.

use std::path::Path;

use expect_test::{Expect, expect};
use ide::{Block, TextSize};

use crate::support::{CLASSIC, Memory, PAPER, QUERIES};

/// Hovers at the start of `needle`.
fn check(file: &str, needle: &str, expected: Expect) {
    let files = [("/classic.lan", CLASSIC), ("/references.lsql", QUERIES), ("/paper.lan", PAPER)];
    let analysis = Memory::with(&files).host().analysis();
    let text = analysis.text(Path::new(file));
    let hover = analysis.hover(Path::new(file), TextSize::new(text.find(needle).unwrap() as u32));
    let block = |block: &Block| match block {
        Block::Heading(text) => format!("# {text}\n"),
        Block::Text(text) => format!("{text}\n"),
        Block::Code(code) => {
            code.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
        }
    };
    let shown =
        hover.map(|it| format!("[{}]\n{}", &text[it.range], it.blocks.iter().map(block).collect::<String>()));
    expected.assert_eq(&shown.unwrap_or_default());
}

#[test]
fn a_type_shows_its_canonical_and_elimination_forms() {
    check("/classic.lan", "refType T1", expect![]);
    check("/paper.lan", "→ T2\n", expect![]);
}

#[test]
fn a_constructor_shows_its_signature_role_and_rules() {
    check("/classic.lan", "app E E", expect![]);
    check("/paper.lan", "if true then e1", expect![]);
}

#[test]
fn a_metavariable_shows_its_category() {
    check("/classic.lan", "T3 <: T1", expect![]);
    check("/classic.lan", "R) V)", expect![]);
    check("/paper.lan", "v ⟶ e[", expect![]);
}

#[test]
fn a_query_shows_its_table() {
    check("/references.lsql", "SELECT GET-OPNAME(type)", expect![]);
    check("/references.lsql", "TEST (SELECT opname, arg", expect![]);
}

#[test]
fn a_comment_or_a_space_shows_nothing() {
    check("/classic.lan", "Subtyping\n", expect![""]);
    check("/classic.lan", " T3 T4", expect![""]);
}
