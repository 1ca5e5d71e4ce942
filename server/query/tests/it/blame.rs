//! Where failed tests are marked.

use std::fmt::Write;

use expect_test::{Expect, expect};
use query::Outcome;

use crate::{PAIRS, Session};

pub fn check_marks_on(language: &str, script: &str, expected: Expect) {
    let session = Session::new(language, script);
    let mut marks = String::new();
    for answer in &session.answers {
        let Outcome::Failed(failure) = &answer.outcome else { panic!("not a failure: {answer:?}") };
        for fault in &failure.faults {
            _ = writeln!(marks, "«{}» {}", session.source(fault.at), fault.message);
            assert!(session.source(fault.related[0].0).starts_with("TEST"));
            for (origin, message) in &fault.related[1..] {
                _ = writeln!(marks, "  «{}» {message}", session.source(*origin));
            }
        }
    }
    expected.assert_eq(&marks);
}

fn check(script: &str, expected: Expect) {
    check_marks_on(PAIRS, script, expected);
}

#[test]
fn an_offending_row_marks_where_it_came_from() {
    check(
        "
DEFINE Binding = SELECT arg FROM (SELECT GET-ARGS(term) AS ROWS* arg FROM Expression) WHERE arg IS BOUND
TEST Binding IS EMPTY
TEST (SELECT rulename FROM premises WHERE typeExp = E2) IS EMPTY
TEST (SELECT GET-OPNAME(term) FROM Context) DISTINCT ROWS",
        expect![[r#"
            «(lam T (x)E)» failed test: `Binding` must be empty, but has the row `(x)E`
            «Gamma |- E2 : T1» failed test: the query must be empty, but has the row `rule3`
            «Gamma |- E2 : T2» failed test: the query must be empty, but has the row `rule4`
            «(call v C)» failed test: `(SELECT GET-OPNAME(term) FROM Context)` must have distinct rows, but repeats the row `call`
            «(pair v C)» failed test: `(SELECT GET-OPNAME(term) FROM Context)` must have distinct rows, but repeats the row `pair`
        "#]],
    );
}

#[test]
fn a_join_marks_its_most_specific_part_even_if_no_cell_shows_it() {
    check(
        "
TEST (SELECT term FROM Error, conclusions WHERE GET-OPNAME(term) = GET-OPNAME(typeExp)) IS EMPTY
DEFINE Bound = SELECT category-info FROM (SELECT GET-ARGS(term) AS ROWS* arg FROM Expression), grammar-info
               WHERE GET-BOUND-VAR(arg) = obj-var
TEST NOT (Bound CONTAINS ROWS c = Expression)",
        expect![[r#"
            «Gamma |- (fail) : T» failed test: the query must be empty, but has the row `(fail)`
            «(lam T (x)E)» failed test: `Bound` must not contain `ROWS c = Expression`, but has the row `Expression`
        "#]],
    );
}

#[test]
fn a_missing_row_marks_what_asked_for_it() {
    check(
        "
DEFINE Typed = SELECT GET-OPNAME(typeExp) AS op FROM conclusions WHERE predname = typeOf
DEFINE Declared = SELECT GET-OPNAME(term) AS op FROM Expression
TEST Typed CONTAINS Declared
TEST Declared = Typed",
        expect![[r#"
            «(fst E)» failed test: `Typed` must contain `Declared`, but lacks the row `fst`
            «(fst E)» failed test: `Declared` must equal `Typed`, but `Typed` lacks the row `fst`
        "#]],
    );
}

#[test]
fn a_missing_row_that_nothing_asked_for_marks_the_nearest_thing() {
    check(
        "
DEFINE Fixed = SELECT subtypeLeft AS type FROM conclusions WHERE predname = subtype AND subtypeLeft = subtypeRight
DEFINE Invariant = SELECT GET-OPNAME(type) AS op FROM Fixed
TEST Invariant CONTAINS ROWS op = fun
TEST Invariant CONTAINS ROWS op = void
TEST Type CONTAINS ROWS term = (times T)
TEST Value CONTAINS ROWS term = (other)
TEST NOT ((SELECT * FROM conclusions WHERE predname = step AND stepTarget IS CONSTANT) IS EMPTY)
TEST NOT ((Error INTERSECT Value) IS EMPTY)",
        expect![[r#"
            «(fun T1 T2) <: (fun T3 T4)» failed test: `Invariant` must contain `ROWS op = fun`, but lacks the row `fun`
            «(void)» failed test: `Invariant` must contain `ROWS op = void`, but lacks the row `void`
            «(times T T)» failed test: `Type` must contain `ROWS term = (times T)`, but lacks the row `(times T)`
            «Value V ::= (nil) | (lam T1 R2) | (pair V1 V2)» failed test: `Value` must contain `ROWS term = (other)`, but lacks the row `(other)`
            «(call (lam T R) V) --> R[V/x]» failed test: the query must have a row
            «Value V ::= (nil) | (lam T1 R2) | (pair V1 V2)» failed test: `(Error INTERSECT Value)` must have a row
        "#]],
    );
}

#[test]
fn of_alternatives_one_is_marked_and_of_conjuncts_all() {
    check(
        "
DEFINE Invariant = SELECT GET-OPNAME(subtypeLeft) FROM conclusions WHERE predname = subtype AND subtypeLeft = subtypeRight
TEST NOT (Type CONTAINS ROWS term = (fun T T)) OR Invariant CONTAINS ROWS op = fun
TEST Error IS EMPTY AND Type = Type AND Expression DISJOINT Value",
        expect![[r#"
            «(fun T1 T2) <: (fun T3 T4)» failed test: `Invariant` must contain `ROWS op = fun`, but lacks the row `fun`
              «(fun T T)» or else `Type` must not contain `ROWS term = (fun T T)`, but has the row `(fun T T)`
            «(fail)» failed test: `Error` must be empty, but has the row `(fail)`
            «(nil)» failed test: `Expression` and `Value` must share no row, but both have the row `(nil)`
        "#]],
    );
}

#[test]
fn rows_and_cells_lead_to_their_source() {
    let script = "SELECT GET-OPNAME(term) AS op, typeOutput, 1 AS one FROM Value, conclusions
                  WHERE GET-OPNAME(term) = GET-OPNAME(typeExp) AND GET-OPNAME(term) = lam";
    let session = Session::new(PAIRS, script);
    let Outcome::Rows(table) = &session.answers[0].outcome else { panic!("no rows") };
    let row = &table.rows[0];
    let cells: Vec<_> =
        row.cells.iter().map(|cell| cell.origin.map(|origin| session.source(origin))).collect();
    assert_eq!(cells, [Some("(lam T1 R2)"), Some("(fun T1 T2)"), None]);
    assert_eq!(session.source(row.source.unwrap()), "Gamma |- (lam T1 R) : (fun T1 T2)");
    assert_eq!(row.related.iter().map(|&origin| session.source(origin)).collect::<Vec<_>>(), ["(lam T1 R2)"]);
}
