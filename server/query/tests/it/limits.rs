//! Queries that are too large or too deep are refused, and the rest still run.

use expect_test::expect;
use model::Budget;
use query::{Outcome, Spelling, Tables, Unanswered};

use crate::{PAIRS, SCRIPT, Session, check};

#[test]
fn a_product_that_would_fill_memory_is_refused() {
    check(
        "SELECT * FROM rule, rule, rule, rule, rule, rule, rule, rule
         DEFINE A = SELECT rulename AS a FROM rule, grammar, grammar-info, declaration-op
         SELECT a FROM A, (SELECT a AS b FROM A) WHERE a = b
         SELECT a FROM A, (SELECT a AS b FROM A) WHERE NOT (a = b)
         Error",
        expect![[r#"
            query-too-large at «SELECT * FROM rule, rule, rule, rule, rule, rule, rule, rule»: this query is too large: it comes to 6975757441 rows or more, and the limit is 500000 (tie its tables together with `=` in `WHERE`, or filter them first)
            query-too-large at «SELECT a FROM A, (SELECT a AS b FROM A) WHERE a = b»: this query is too large: it comes to 25587900 rows or more, and the limit is 2000000 (tie its tables together with `=` in `WHERE`, or filter them first)
            query-too-large at «SELECT a FROM A, (SELECT a AS b FROM A) WHERE NOT (a = b)»: this query is too large: it would have to try 189612900 combinations of rows (tie its tables together with `=` in `WHERE`, or filter them first)
            {term} (fail)
        "#]],
    );
}

#[test]
fn a_test_with_more_offending_rows_than_are_shown_still_fails() {
    let session = Session::new(PAIRS, "TEST (SELECT 1 FROM rule, rule, rule, grammar) IS EMPTY");
    let Outcome::Failed(failure) = &session.answers[0].outcome else { panic!("no failure") };
    assert_eq!((failure.offending.rows.len(), failure.offending.total), (50_000, 17 * 17 * 17 * 18));
}

/// A chain of definitions, each made from the one before by `step`, in which that is `@`.
fn chain(length: usize, step: &str) -> String {
    let link =
        |index: usize| format!("DEFINE D{} = {}\n", index + 1, step.replace('@', &format!("D{index}")));
    format!("DEFINE D0 = Error\n{} D{length}\nError", (0..length).map(link).collect::<String>())
}

#[test]
fn doubling_is_refused_whatever_is_doubled() {
    let steps = ["@ UNION @", "SELECT [term ; term] AS term FROM @", "SELECT * FROM @, @"];
    let reports = steps.map(|step| Session::new(PAIRS, &chain(60, step)).report(Spelling::Classic));
    expect![[r#"
        query-too-large at «D21 UNION D21»: this query is too large: it comes to 4194304 rows or more, and the limit is 4000000 (tie its tables together with `=` in `WHERE`, or filter them first)
        {term} (fail)
        query-too-large at «SELECT [term ; term] AS term FROM D14»: this query is too large: a cell would be over 200000 characters long (tie its tables together with `=` in `WHERE`, or filter them first)
        {term} (fail)
        query-too-large at «FROM D9, D9»: a `FROM` may have at most 64 tables and 1000 columns
        Invalid
        {term} (fail)
    "#]].assert_eq(&reports.concat());
}

#[test]
fn deep_nesting_costs_its_statement_only() {
    model::on_large_stack(|| {
        let shapes =
            [("", "(", ")"), ("TEST ", "NOT (", ")"), ("", "SELECT * FROM ", ""), ("ROWS a = ", "[", "]")];
        for (start, open, close) in shapes.into_iter().chain([("ROWS a = (f ", "", "[E/x]")]) {
            let script =
                format!("{start}{}Error{}\nTEST Error = Error", open.repeat(100_000), close.repeat(100_000));
            let session = Session::new(PAIRS, &script);
            let codes: Vec<&str> = session.document.faults.iter().map(|fault| fault.code.name).collect();
            assert_eq!(codes, ["too-deep"], "{open}");
            assert!(matches!(session.answers[1].outcome, Outcome::Passed(_)));
        }
    });
}

#[test]
fn long_chains_are_not_deep() {
    model::on_large_stack(|| {
        let unions = vec!["Error"; 20_000].join(" UNION ");
        check(
            &format!("SELECT DISTINCT COUNT() AS n FROM ({unions})"),
            expect![[r#"
            {n} 20000
        "#]],
        );
        check(
            &chain(3000, "SELECT term FROM @"),
            expect![[r#"
            {term} (fail)
            {term} (fail)
        "#]],
        );
    });
}

#[test]
fn a_run_ends_with_its_budget_or_when_cancelled() {
    let loaded = lower::load_text(PAIRS);
    let document = query::read(SCRIPT, "TEST (SELECT category FROM rule, grammar) IS EMPTY");
    let outcome = |mut budget: Budget| {
        Tables::new(&loaded.language).run(&document.script).verdicts(&mut budget).remove(0).outcome
    };
    assert!(matches!(outcome(Budget::uncancellable(100)), Outcome::Unanswered(Unanswered::Refused(_))));
    assert_eq!(outcome(Budget::new(query::BUDGET, &|| true)), Outcome::Unanswered(Unanswered::Cancelled));
    assert!(matches!(outcome(Budget::uncancellable(query::BUDGET)), Outcome::Failed(_)));
}
