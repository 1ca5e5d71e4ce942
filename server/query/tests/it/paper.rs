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
        expect![""],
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
        expect![""],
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
        expect![""],
    );
}

#[test]
fn cells_are_also_given_in_the_notation() {
    let script = "Context
        SELECT args FROM rule WHERE rulename = T-Abs OR rulename = T-Tuple OR rulename = Beta
        SELECT GET-ARGS(term) AS ROWS* arg FROM Value
        SELECT GET-SKELETON(GET-OPNAME(term), Expression) AS t FROM Expression";
    expect![""].assert_eq(&Session::new(CELLS, script).report(Spelling::Written));
}

#[test]
fn a_failed_test_speaks_the_notation() {
    check_marks_on(
        CELLS,
"
DEFINE Under = SELECT term FROM (SELECT term, GET-ARGS(term) AS ROWS* arg FROM Context) WHERE GET-BOUND-TERM(arg) = C
TEST Under IS EMPTY
TEST (SELECT stepSource FROM conclusions WHERE predname = step AND stepTarget IS Value VAR) IS EMPTY",
        expect![""],
    );
}
