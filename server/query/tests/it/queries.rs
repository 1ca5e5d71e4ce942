//! What queries and tests answer.

use expect_test::expect;

use crate::{PAIRS, Session, check, check_on};

#[test]
fn base_tables_are_in_file_order() {
    check(
        "
grammar-info
SELECT * FROM grammar WHERE category = Context OR category = Error
declarationp
declaration-op
SELECT * FROM rule WHERE rulename = rule2 OR rulename = rule6 OR rulename = First
SELECT DISTINCT rulename FROM conclusions
SELECT DISTINCT COUNT() AS n FROM premises",
        expect![[r#"
            {category-info, meta-var, obj-var} Expression, E, x / Type, T, X / Value, V, _ / Error, _, _ / Context, C, _
            {category, term} Error, (fail) / Context, (call C e) / Context, (call v C) / Context, (pair C e) / Context, (pair v C) / Context, (fst C)
            {relation, rel-args} step, [Expression ; Expression] / typeOf, [TypeEnvironment ; Expression ; Type]
            {constructor, constr-args} nil, [] / lam, [T ; (x)E] / call, [E ; E] / pair, [E ; E] / fst, [E] / fail, [] / void, [] / fun, [T ; T] / times, [T ; T]
            {rulename, predname, args, role} rule2, typeOf, [Gamma ; (lam T1 R) ; (fun T1 T2)], CONCL / rule2, typeOf, [(gammaAddx T1) ; R ; T2], PREM / rule6, step, [(call (lam T R) V) ; R[V/x]], CONCL / rule6, value, [V], PREM / First, step, [(fst (pair V1 V2)) ; V1], CONCL
            {rulename} rule1 / rule2 / rule3 / rule4 / rule5 / rule6 / First / rule8 / rule9
            {n} 8
        "#]],
    );
}

#[test]
fn relations_are_declared_and_lines_add_up() {
    check_on(
        "Label L ::= (a)
Process P ::= (a P)
Process ::= (unless P P)
Relation ::= (step Process Label Process)
(unless P1 P2) --(a)--> P1' <== P1 --(a)--> P1' /\\ P2 -/-(a)-->.",
        "
declaration-rel
Process
SELECT constructor FROM declaration-op
SELECT predname, lstepSource, lstepLabel, lstepTarget FROM rule
SELECT rulename FROM conclusions WHERE lstepSource IS DERIVED BY Process",
        expect![[r#"
            {relation, rel-args} step, [Process ; Label ; Process]
            {term} (a P) / (unless P P)
            {constructor} a / a / unless
            {predname, lstepSource, lstepLabel, lstepTarget} step, (unless P1 P2), (a), P1' / step, P1, (a), P1' / nstep, P2, (a), NULL
            {rulename} rule1
        "#]],
    );
}

#[test]
fn functions_take_terms_apart() {
    check(
        "
DEFINE Beta = SELECT * FROM conclusions WHERE rulename = rule6
SELECT NTH(args, 1), LAST(args, 1), GET-OPNAME(stepSource), GET-ARGS(stepSource) FROM Beta
SELECT GET-VARS(args), GET-VARS(E), GET-VARS((lam T (x)E)), GET-ARGS((nil)) FROM Beta
SELECT GET-BOUND-VAR((x)E) AS var, GET-BOUND-TERM((X)(fun X T)) AS body FROM Beta",
        expect![[r#"
            {NTH(args, 1), LAST(args, 1), GET-OPNAME(stepSource), GET-ARGS(stepSource)} R[V/x], (call (lam T R) V), call, [(lam T R) ; V]
            {GET-VARS(args), GET-VARS(E), GET-VARS((lam T (x)E)), GET-ARGS((nil))} [T ; R ; V ; R ; V ; x], [E], [T ; E], []
            {var, body} x, (fun X T)
        "#]],
    );
}

#[test]
fn functions_build_terms() {
    check(
        "
DEFINE Beta = SELECT * FROM conclusions WHERE rulename = rule6
SELECT ADD-INDEX(E, 2) AS a, ADD-INDEX[RNAME](rulename, 0) AS b, [role ; [] ; 3] AS c FROM Beta
SELECT ADD-PRIME(stepTarget) AS a, ADD-PRIME(E) AS b, ADD-PRIME((all (X)T)) AS c FROM Beta
SELECT ADD-PRIME-AT(stepSource, 1) AS a, ADD-PRIME-AT(stepSource, 2) AS b FROM Beta
SELECT GET-SKELETON(lam, Expression) AS a, GET-SKELETON(call, Context) AS b FROM Beta
TEST (ROWS t = ADD-INDEX(E, 1)) = (SELECT DISTINCT typeExp FROM premises WHERE typeExp = E1)",
        expect![[r#"
            {a, b, c} E2, rule60, [CONCL ; [] ; 3]
            {a, b, c} R'[V'/x], E', (all (X)T')
            {a, b} (call (lam T R) V'), (call (lam T R) V)
            {a, b} (lam T0 (x)E1), (call C0 e1)
            passed with 1
        "#]],
    );
}

#[test]
fn a_function_that_does_not_apply_gives_null() {
    check(
        "
SELECT NTH(args, 9) AS a, GET-OPNAME(stepTarget) AS b, GET-VARS(LAST(args, 9)) AS c,
       GET-SKELETON(other, Type) AS d, NTH(stepSource, 0) AS e, ADD-INDEX(args, 1) AS f
FROM conclusions WHERE rulename = rule6
SELECT term FROM Error WHERE NTH(term, 0) = NTH(term, 0)
SELECT term FROM Error WHERE NOT (NTH(term, 0) = NTH(term, 0))
SELECT DISTINCT NTH(term, 0) AS null FROM Type
SELECT * FROM (SELECT NTH(term, 0) AS a FROM Error), (SELECT NTH(term, 0) AS b FROM Error) WHERE a = b",
        expect![[r#"
            {a, b, c, d, e, f} NULL, NULL, NULL, NULL, NULL, NULL
            {term}
            {term} (fail)
            {null} NULL
            {a, b}
        "#]],
    );
}

#[test]
fn properties_of_terms() {
    check(
        "
DEFINE Args = SELECT DISTINCT GET-ARGS(term) AS ROWS* arg FROM grammar
SELECT arg FROM Args WHERE arg IS BOUND
SELECT arg FROM Args WHERE arg IS Value VAR
SELECT arg FROM Args WHERE arg IS Expression VAR
SELECT arg FROM Args WHERE arg IS VAR AND NOT (arg IS Type VAR)
SELECT term FROM Expression WHERE term IS CONSTANT
SELECT term FROM Expression WHERE term IS DERIVED BY Value AND term IS CONSTRUCTED
SELECT t FROM (ROWS t = (f (x)E T T) UNION ROWS t = (f R[V/x]) UNION ROWS t = (f (x)(g E)) UNION ROWS t = (f))
WHERE t IS Expression SKELETON",
        expect![[r#"
            {arg} (x)E
            {arg} V1 / V2 / v
            {arg} E / e
            {arg} E / R2 / V1 / V2 / C / e / v
            {term} (nil) / (fail)
            {term} (nil) / (lam T (x)E) / (pair E E)
            {t} (f (x)E T T) / (f)
        "#]],
    );
}

#[test]
fn a_variable_has_the_category_of_its_longest_prefix() {
    check_on(
        "Expression E ::= (close EE Env1)\nEnvironment Env ::= (empty)",
        "
SELECT a FROM (SELECT GET-ARGS(term) AS ROWS* a FROM Expression) WHERE a IS Expression VAR",
        expect![[r#"
            {a} EE
        "#]],
    );
}

#[test]
fn and_binds_tighter_than_or() {
    check(
        "
SELECT term FROM Type WHERE term IS BOUND AND term IS BOUND OR term IS CONSTANT
TEST Type IS EMPTY AND Type IS EMPTY OR Type = Type
TEST SELECT term FROM Type WHERE (term IS BOUND) IS EMPTY
SELECT term FROM Type WHERE (term IS CONSTANT) UNION Error",
        expect![[r#"
            {term} (void)
            passed with 0
            passed with 0
            {term} (void) / (fail)
        "#]],
    );
}

#[test]
fn products_vary_the_leftmost_table_slowest() {
    check(
        "
DEFINE Ops = SELECT GET-OPNAME(term) AS op FROM Type WHERE NOT (term IS CONSTANT)
SELECT POSITION() AS at, op, GET-OPNAME(term) AS val FROM Ops, Value
SELECT op, term FROM Ops, Value WHERE POSITION() > 3 AND COUNT() = 6 AND term IS CONSTRUCTED
SELECT op FROM SELECT op FROM Ops WHERE op = fun",
        expect![[r#"
            {at, op, val} 0, fun, nil / 1, fun, lam / 2, fun, pair / 3, times, nil / 4, times, lam / 5, times, pair
            {op, term} times, (lam T1 R2) / times, (pair V1 V2)
            {op} fun
        "#]],
    );
}

#[test]
fn groups_keep_their_rows() {
    check(
        "
SELECT rulename, COUNT() AS n, POSITION() AS at FROM premises GROUP BY rulename HAVING COUNT() > 1
SELECT DISTINCT predname, COUNT() AS n FROM rule GROUP BY predname
SELECT DISTINCT rulename, COUNT() AS n FROM rule GROUP BY rulename HAVING POSITION() > 1
SELECT DISTINCT category FROM grammar GROUP BY category HAVING ALL NOT (term IS CONSTANT) AND COUNT() > 1
SELECT role FROM (SELECT * FROM rule WHERE predname = subtype) GROUP BY role",
        expect![[r#"
            {rulename, n, at} rule3, 2, 0 / rule3, 2, 1 / rule4, 2, 0 / rule4, 2, 1 / rule8, 2, 0 / rule8, 2, 1
            {predname, n} typeOf, 10 / step, 2 / value, 1 / subtype, 4
            {rulename, n} rule3, 1 / rule4, 1 / rule8, 1
            {category} Context
            {role} CONCL / CONCL / PREM / PREM
        "#]],
    );
}

#[test]
fn lists_spread_into_rows() {
    check(
        "
SELECT GET-ARGS(term) AS ROWS arg, GET-OPNAME(term) AS op FROM Value
SELECT GET-VARS(term) AS ROWS* var FROM Type
SELECT GET-VARS(term) AS ROW var FROM Type WHERE GET-OPNAME(term) = fun
SELECT term AS ROWS part FROM Type",
        expect![[r#"
            {op, arg, arg-number} lam, T1, 0 / lam, R2, 1 / pair, V1, 0 / pair, V2, 1
            {var} T / T / T / T
            {var, var-number} T, 0 / T, 1
            {part, part-number}
        "#]],
    );
}

#[test]
fn set_operators_keep_repeats_and_go_left_to_right() {
    check(
        "
Error UNION ROW term = (fail)
Value EXCEPT Value EXCEPT Value
Error UNION Expression INTERSECT Value
(Error UNION Error) EXCEPT Value
SELECT term FROM Type WHERE term IS CONSTANT UNION Error
(SELECT relation FROM declarationp) EXCEPT (SELECT predname AS relation FROM rule)
SELECT relation FROM declarationp WHERE rel-args = [Expression ; Expression]",
        expect![[r#"
            {term} (fail) / (fail)
            {term}
            {term} (fail) / (nil)
            {term} (fail) / (fail)
            {term} (void) / (fail)
            {relation}
            {relation} step
        "#]],
    );
}

#[test]
fn definitions_are_looked_up_when_used() {
    check(
        "
DEFINE Outer = Inner
DEFINE Inner = Error
Outer
DEFINE Inner = Type
Outer
DEFINE Type = ROWS term = hidden
Outer",
        expect![[r#"
            {term} (fail)
            {term} (void) / (fun T T) / (times T T)
            {term} hidden
        "#]],
    );
}

#[test]
fn tests_compare_rows_by_position() {
    check(
        "
TEST (premises UNION conclusions UNION rule) = rule
TEST Type CONTAINS ROWS other = (fun T T)
TEST Type DISJOINT Value
TEST grammar DISTINCT ROWS
TEST ((Value INTERSECT Error) IS EMPTY)
TEST (NOT (Type IS EMPTY)) OR Value IS EMPTY
TEST Error IS EMPTY
TEST Error = ROWS term = (nil)
TEST Error CONTAINS (Error UNION ROWS term = (nil))
TEST Expression DISJOINT Value
TEST (Error UNION Value UNION Error) DISTINCT ROWS
TEST NOT (Error = Error)",
        expect![[r#"
            passed with 34
            passed with 3
            passed with 3
            passed with 18
            passed with 0
            passed with 0
            failed {term} (fail)
            failed {term} (fail) / (nil)
            failed {term} (nil)
            failed {term} (nil)
            failed {term} (fail)
            failed {}
        "#]],
    );
}

#[test]
fn answers_print_as_tbl_csv_and_columns() {
    let session =
        Session::new(PAIRS, "Error Value INTERSECT Error TEST Error IS EMPTY TEST NOT (Error = Error)");
    assert_eq!(
        query::tbl(&session.answers),
        "=== QUERY 1: TABLE ===\nterm\n\n(fail)\n\n\n\n=== QUERY 2: EMPTY TABLE ===\n\n\n\n\
         === QUERY 3: TEST FAILED ===\nterm\n\n(fail)\n\n\n\n=== QUERY 4: TEST FAILED ===\n\n"
    );
    let session = Session::new(PAIRS, "SELECT NTH(GET-ARGS(term), 1), term FROM Value");
    let query::Outcome::Rows(mut table) = session.answers[0].outcome.clone() else { panic!("no rows") };
    table.rows[0].cells[0].text = "=\"1\"".into();
    expect![[r#"
        "NTH(GET-ARGS(term), 1)",term
        "'=""1""",(nil)
        R2,(lam T1 R2)
        V2,(pair V1 V2)
        NTH(GET-ARGS(term), 1)  term
        ----------------------  ------------
        ="1"                    (nil)
        R2                      (lam T1 R2)
        V2                      (pair V1 V2)
    "#]]
    .assert_eq(&(query::csv(&table) + &query::aligned(&table, query::Spelling::Classic)));

    // A reader would pass over a blank line.
    table.columns.remove(0);
    table.rows.truncate(1);
    table.rows[0].cells.truncate(1);
    table.rows[0].cells[0].text.clear();
    assert_eq!(query::csv(&table), "term\n\"\"\n");
}
