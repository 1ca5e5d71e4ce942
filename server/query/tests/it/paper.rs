//! Paper-style definitions in the classic shape.

use expect_test::expect;
use query::Spelling;

use crate::{Session, blame::check_marks_on, check_on};

const CELLS: &str = include_str!("../../../../test-data/query/cells.lan");

#[test]
fn the_grammar_has_the_classic_shape() {
    check_on(
        CELLS,
        "
Type
Expression
Context
TEST Context = EvalCtx
SELECT * FROM grammar-info WHERE NOT (obj-var = _) OR category-info = Context
declarationp
SELECT constructor FROM declaration-op",
        expect![[r#"
            {term} (unitType) / (product [τ]) / (refType τ) / (arrow τ τ) / (all (X)τ)
            {term} (unit) / (location a) / (wrong) / (tuple [t]) / (deref t) / (app t t) / (abs τ (x)t) / (tabs (X)t)
            {term} (app C t) / (app v C) / (deref C) / (tabs (X)C)
            passed with 4
            {category-info, meta-var, obj-var} Type, τ, X / Expression, t, x / Context, C, _
            {relation, rel-args} typeOf, [Env ; Expression ; Type] / step, [Expression ; Store ; Expression ; Store]
            {constructor} unitType / product / refType / arrow / all / unit / location / wrong / tuple / deref / app / abs / tabs / empty / env / env2
        "#]],
    );
}

#[test]
fn rules_have_the_classic_shape() {
    check_on(
        CELLS,
        "
SELECT DISTINCT rulename FROM rule
SELECT args FROM rule WHERE predname = typeOf
SELECT predname, args FROM rule WHERE NOT (predname = typeOf)",
        expect![[r#"
            {rulename} T-Abs / T-TAbs / T-Tuple / Beta / Read
            {args} [Γ ; (abs τ1 (x)t) ; (arrow τ1 τ2)] / [(gammaAddx τ1) ; t ; τ2] / [Γ ; (tabs (X)t) ; (all (X)τ)] / [(gammaAddX) ; t ; τ] / [Γ ; (tuple [ti]) ; (product [τi])] / [Γ ; ti ; τi]
            {predname, args} step, [(app (abs τ (x)t) w) ; μ ; t[w/x] ; μ] / step, [(deref (location a)) ; μ ; w ; μ] / equal, [(lookup μ a) ; w]
        "#]],
    );
}

#[test]
fn metavariables_have_their_declared_category() {
    check_on(
        CELLS,
        "
DEFINE Args = SELECT GET-OPNAME(term) AS op, GET-ARGS(term) AS ROWS arg FROM Context
SELECT op, arg-number FROM Args WHERE arg IS Context VAR
SELECT op, arg-number FROM Args WHERE arg IS Value VAR AND arg = v
SELECT op FROM Args WHERE op IS Expression VAR OR op IS Location VAR
SELECT DISTINCT var FROM (SELECT GET-VARS(args) AS ROWS* var FROM rule) WHERE ADD-PRIME(var) IS Type VAR",
        expect![[r#"
            {op, arg-number} app, 0 / app, 1 / deref, 0
            {op, arg-number} app, 0
            {op}
            {var} τ1 / τ2 / τ
        "#]],
    );
}

#[test]
fn cells_are_also_given_in_the_notation() {
    let script = "Context
        SELECT args FROM rule WHERE rulename = T-Abs OR rulename = T-Tuple OR rulename = Beta
        SELECT GET-ARGS(term) AS ROWS* arg FROM Value
        SELECT GET-SKELETON(GET-OPNAME(term), Expression) AS t FROM Expression";
    expect![[r#"
        {term} K t / w K / ! K / Λα. K
        {args} [Γ ; λy:τ1. t ; τ1 → τ2] / [Γ, y:τ1 ; t ; τ2] / [Γ ; ⟨t1, ..., tn⟩ ; ⟨τ1, ..., τn⟩] / [Γ ; ti ; τi] / [(λy:τ. t) w ; μ ; t[w/y] ; μ]
        {arg} a / τ / (y)t
        {t} unit / a0 / wrong / ⟨t1, ..., tn⟩ / ! t0 / t0 t1 / λy:τ0. t1 / Λα. t0
    "#]].assert_eq(&Session::new(CELLS, script).report(Spelling::Written));
}

#[test]
fn a_failed_test_speaks_the_notation() {
    check_marks_on(
        CELLS,
"
DEFINE Under = SELECT term FROM (SELECT term, GET-ARGS(term) AS ROWS* arg FROM Context) WHERE GET-BOUND-TERM(arg) = C
TEST Under IS EMPTY
TEST (SELECT stepSource FROM conclusions WHERE predname = step AND NTH(args, 2) IS Value VAR) IS EMPTY",
        expect![[r#"
            «Λα. K» failed test: `Under` must be empty, but has the row `Λα. K`
            «μ | K[! a] ⟶ μ | K[w]» failed test: the query must be empty, but has the row `! a`
        "#]],
    );
}

#[test]
fn programs_may_have_another_name_than_expression() {
    let script = "TEST Expression = Term
        SELECT category-info FROM grammar-info WHERE obj-var = x
        SELECT stepSource FROM conclusions WHERE rulename = Beta OR rulename = T-Var";
    check_on(
        &CELLS.replace("Expression", "Term"),
        script,
        expect![[r#"
        passed with 8
        {category-info} Term
        {stepSource} (app (abs τ (x)t) w)
    "#]],
    );
}

#[test]
fn only_the_hole_is_called_c() {
    let language = "language Casts
Expression e ::= new C @new | e as C @cast
Class C ::= name
Context E ::= [] | E as C";
    let script =
        "SELECT * FROM (SELECT GET-ARGS(term) AS ROWS arg FROM Context), grammar-info WHERE arg = meta-var";
    check_on(
        language,
        script,
        expect![[r#"
        {arg, arg-number, category-info, meta-var, obj-var} C, 0, Context, C, _ / C0, 1, Class, C0, _
    "#]],
    );
}
