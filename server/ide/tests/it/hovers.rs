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
    check(
        "/classic.lan",
        "refType T1",
        expect![[r#"
        [refType]
            Type ::= (refType T)
        Role: type constructor
        # 1 canonical form
            (loc L)
        # 2 elimination forms
            (deref E)
            (assign E E)
    "#]],
    );
    check(
        "/paper.lan",
        "→ T2\n",
        expect![[r#"
        [→]
            Type ::= T1 → T2
        Role: type constructor
        # 1 canonical form
            λx:T. e
        # 1 elimination form
            e1 e2
    "#]],
    );
}

#[test]
fn a_constructor_shows_its_signature_role_and_rules() {
    check(
        "/classic.lan",
        "app E E",
        expect![[r#"
        [app]
            Expression ::= (app E E)
        Role: elimination form of `arrow`
        # 1 typing rule
            Gamma |- (app E1 E2) : T2 <== Gamma |- E1 : (arrow T1 T2) /\ Gamma |- E2 : T1
        # 1 reduction rule
            (app (abs T R) V) --> R[V/x]
    "#]],
    );
    check(
        "/paper.lan",
        "if true then e1",
        expect![[r#"
        [if]
            Expression ::= if e1 then e2 else e3
        Role: elimination form of `Bool`
        # 1 typing rule
            Γ ⊢ if e1 then e2 else e3 : T  when  Γ ⊢ e1 : Bool  ∧  Γ ⊢ e2 : T  ∧  Γ ⊢ e3 : T
        # 2 reduction rules
            if true then e1 else e2 ⟶ e1
            if false then e1 else e2 ⟶ e2
    "#]],
    );
}

#[test]
fn a_metavariable_shows_its_category() {
    check(
        "/classic.lan",
        "T3 <: T1",
        expect![[r#"
        [T3]
        `T3`: a metavariable of `Type`
    "#]],
    );
    check(
        "/classic.lan",
        "R) V)",
        expect![[r#"
        [R]
        `R`: a binder over `Expression`, going by where it stands
    "#]],
    );
    check(
        "/paper.lan",
        "v ⟶ e[",
        expect![[r#"
        [v]
        `v`: a metavariable of `Value`
    "#]],
    );
}

#[test]
fn a_query_shows_its_table() {
    check(
        "/references.lsql",
        "SELECT GET-OPNAME(type)",
        expect![[r#"
        [SELECT]
        `SELECT columns FROM tables` computes columns for each row of the product of the tables.
        # classic.lan: 5 rows
            type      form
            --------  ------------
            arrow     (abs T (x)E)
            unitType  (unit)
            nat       (zero)
            nat       (succ V)
            refType   (loc L)
    "#]],
    );
    check(
        "/references.lsql",
        "TEST (SELECT opname, arg",
        expect![[r#"
        [TEST]
        States what must hold of the language's tables.
        # classic.lan: failed (1 row)
        the query must be empty, but has this row
            opname  arg
            ------  ----
            abs     (x)C
    "#]],
    );
}

#[test]
fn a_comment_or_a_space_shows_nothing() {
    check("/classic.lan", "Subtyping\n", expect![""]);
    check("/classic.lan", " T3 T4", expect![""]);
}
