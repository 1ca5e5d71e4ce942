//! What is said about a script before it runs.

use expect_test::expect;
use model::Budget;
use query::{Outcome, Spelling, Tables};
use syntax::TextSize;

use crate::{PAIRS, SCRIPT, Session, check, compact};

#[test]
fn a_keyword_in_the_wrong_case_is_named() {
    check(
        "
select * from Error
SELECT term FROM Error where term IS CONSTANT
SELECT distinct term FROM Error
SELECT count() AS n FROM Error
SELECT term FROM Error WHERE term = nth(term, 0)
Select term FROM Error
Test Error IS EMPTY
TEST Error IS empty
define A = Error
SELECT term AS count, term AS var, term AS all FROM Error // these are ordinary",
        expect![[r#"
            keyword-case at «select»: `select` must be in upper case, as all keywords are (write `SELECT`)
            keyword-case at «where»: `where` must be in upper case, as all keywords are (write `WHERE`)
            keyword-case at «distinct»: `distinct` must be in upper case, as all keywords are (write `DISTINCT`)
            keyword-case at «count»: `count` must be in upper case, as all keywords are (write `COUNT`)
            keyword-case at «nth»: `nth` must be in upper case, as all keywords are (write `NTH`)
            keyword-case at «Select»: `Select` must be in upper case, as all keywords are (write `SELECT`)
            keyword-case at «Test»: `Test` must be in upper case, as all keywords are (write `TEST`)
            keyword-case at «empty»: `empty` must be in upper case, as all keywords are (write `EMPTY`)
            keyword-case at «define»: `define` must be in upper case, as all keywords are (write `DEFINE`)
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            {count, var, all} (fail), (fail), (fail)
        "#]],
    );
}

#[test]
fn a_broken_statement_costs_only_itself() {
    check(
        "
DEFINE Broken = SELECT term FROM
DEFINE Sound = Error
SELECT term FROM Sound WHERE
Sound
Broken
TEST (Sound IS EMPTY
SELECT term FROM Sound;
SELECT term FORM Sound
SELECT term FROM Sound WHERE term < 3
SELECT * FROM rules
INSERT INTO Sound Sound
Sound",
        expect![[r#"
            syntax at «FROM»: expected a query after `FROM`
            syntax at «Sound»: expected `=`, `>` or `IS` after `Sound`
            syntax at «EMPTY»: expected `)` after `EMPTY`
            syntax at «;»: expected the end of the statement, found `;` (statements need no separator)
            syntax at «FORM»: expected `FROM`, found `FORM` (did you mean `FROM`?)
            syntax at «<»: expected `=`, `>` or `IS`, found `<` (the comparisons are `=` and `>`; for inequality write `NOT (a = b)`)
            syntax at «rules»: expected a query, found `rules` (did you mean `rule`?)
            syntax at «INSERT»: `INSERT INTO` is not supported (queries cannot change a language; to add rows to a result, use `UNION`)
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            {term} (fail)
        "#]],
    );
}

#[test]
fn columns_are_checked() {
    check(
        "
SELECT rulenam FROM rule WHERE rol = PREM
SELECT term FROM Error WHERE GET-OPNAME(trem) = fail
SELECT rulename FROM rule WHERE role = concl OR predname = typeof OR predname = lookup
SELECT term FROM Error, grammar-info WHERE GET-OPNAME(term) = metavar
SELECT term FROM Error GROUP BY terms
SELECT stepSource FROM Error
SELECT term FROM Error, Type
Error UNION grammar
TEST Error = grammar
SELECT NTH(term), GET-SKELETON(term, type), 99999999999999999999 FROM Error
SELECT term AS ROWS a, term AS ROWS b FROM Error
DEFINE Unused = SELECT term FROM Error GROUP BY other",
        expect![[r#"
            not-a-column at «rulenam»: `rulenam` is not a column here, so it is read as a symbol (did you mean `rulename`?)
            not-a-column at «rol»: `rol` is not a column here, so it is read as a symbol (did you mean `role`?)
            not-a-column at «trem»: `trem` is not a column here, so it is read as a symbol (did you mean `term`?)
            unknown-column at «terms»: no table after `FROM` has a column `terms` (did you mean `term`?)
            unknown-column at «stepSource»: no table after `FROM` has a column `args`, which `stepSource` reads (the columns here are `term`)
            ambiguous-column at «term»: more than one column after `FROM` is named `term` (rename one with `AS` in a subquery)
            column-mismatch at «UNION»: `UNION` needs the same columns on both sides, but has `term` on the left and `category, term` on the right (rename or reorder them with `SELECT … AS`)
            column-mismatch at «=»: `=` needs as many columns on both sides, but has `term` on the left and `category, term` on the right
            invalid-query at «NTH(term)»: `NTH` has the wrong number of arguments (`NTH(list, n)` is element n, counted from 0.)
            invalid-query at «type»: expected the name of a category
            invalid-query at «99999999999999999999»: this integer is too large
            invalid-query at «term AS ROWS b»: a `SELECT` may have only one `AS ROWS` column (spread one of the lists in a subquery)
            unknown-column at «other»: no table after `FROM` has a column `other` (the columns here are `term`)
            not-a-column at «concl»: `concl` is not a column here, and is nowhere in the language (did you mean `CONCL`?)
            not-a-column at «typeof»: `typeof` is not a column here, and no rule has such a predicate (did you mean `typeOf`?)
            not-a-column at «metavar»: `metavar` is not a column here, and is nowhere in the language (did you mean `meta-var`?)
            {rulenam}
            {term}
            {rulename}
            {term}
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
        "#]],
    );
}

#[test]
fn an_unknown_table_is_empty() {
    check(
        "
DEFINE Sources = SELECT stepSource AS source FROM rule
SELECT source FROM Surces
SELECT source FROM Surces GROUP BY source
Eror
Later
DEFINE Later = Error
SELECT term FROM Error WHERE term IS DERIVED BY Valeu",
        expect![[r#"
            unknown-column at «source»: no table after `FROM` has a column `source` (`Surces` is not defined, so it is read as a category; did you mean `Sources`?)
            unknown-table at «Surces»: `Surces` is neither defined nor a category, so it is an empty table (did you mean `Sources`?)
            unknown-table at «Surces»: `Surces` is neither defined nor a category, so it is an empty table (did you mean `Sources`?)
            unknown-table at «Eror»: `Eror` is neither defined nor a category, so it is an empty table (did you mean `Error`?)
            unknown-table at «Later»: `Later` is neither defined nor a category, so it is an empty table (its `DEFINE` comes later: move that up)
            unknown-table at «Valeu»: `Valeu` is not a category of the language, so nothing belongs to it (did you mean `Value`?)
            {source}
            Invalid
            {term}
            {term}
            {term}
        "#]],
    );
}

#[test]
fn a_cycle_of_definitions_is_named() {
    check(
        "
DEFINE A = B
DEFINE B = Error UNION A
A
B
DEFINE Type = SELECT * FROM Type
Error",
        expect![[r#"
            recursive-definition at «A»: `A` is defined in terms of itself: A → B → A (a definition's names are looked up when it is used, so give this one a new name)
            recursive-definition at «Type»: `Type` is defined in terms of itself: Type → Type (a definition's names are looked up when it is used, so give this one a new name)
            Invalid
            Invalid
            {term} (fail)
        "#]],
    );
}

#[test]
fn comments_and_line_ends_change_nothing() {
    let plain = query::read(SCRIPT, "DEFINE A = SELECT GET-ARGS(term) FROM Type\nTEST A = A");
    let saved =
        "\u{feff}// note\r\nDEFINE A =\tSELECT GET-ARGS(term) // why\r\n FROM Type\r\n\r\nTEST A = A\r\n";
    assert_eq!(query::read(SCRIPT, saved).script, plain.script);
    assert_eq!(Session::new(PAIRS, "// nothing").answers, []);
}

#[test]
fn any_query_under_the_cursor_can_be_run() {
    let text =
        "DEFINE Ops = SELECT GET-OPNAME(term) AS op FROM Type\nTEST (Ops EXCEPT ROWS op = fun) IS EMPTY";
    let Session { document, loaded, .. } = Session::new(PAIRS, text);
    let offset = |word: &str| TextSize::new(text.rfind(word).unwrap() as u32 + 1);
    let mut tables = Tables::new(&loaded.language);
    let mut run = tables.run(&document.script);
    let hovers = ["DEFINE", "Type", "Ops", "EXCEPT", "EMPTY"].map(|word| {
        let (range, subject) = document.subject_at(offset(word)).unwrap();
        let (Outcome::Rows(table) | Outcome::Failed(query::Failure { offending: table, .. })) =
            run.answer(subject, 2, &mut Budget::uncancellable(query::BUDGET)).outcome
        else {
            panic!("no rows at {word}")
        };
        format!("{}: {} of {}\n", &text[range], compact(&table, Spelling::Classic), table.total)
    });
    expect![[r#"
        DEFINE Ops = SELECT GET-OPNAME(term) AS op FROM Type: {op} void / fun of 3
        Type: {term} (void) / (fun T T) of 3
        Ops: {op} void / fun of 3
        Ops EXCEPT ROWS op = fun: {op} void / times of 2
        TEST (Ops EXCEPT ROWS op = fun) IS EMPTY: {op} void / times of 2
    "#]]
    .assert_eq(&hovers.concat());
    assert_eq!(document.definition_at(offset("Ops")), Some(syntax::range(7, 10)));
}

#[test]
fn no_edit_makes_a_script_panic() {
    let script = include_str!("../../../../examples/faulty/references.lsql");
    let words: Vec<&str> = script.split_inclusive([' ', '(', ')', '\n']).collect();
    let (loaded, mut random) = (lower::load_text(PAIRS), fastrand::Rng::with_seed(7));
    let mut answered = 0;
    for _ in 0..300 {
        let mut edited = words.clone();
        for _ in 0..random.usize(1..6) {
            let pool = [
                words[random.usize(..words.len())],
                syntax::lsql::WORDS[random.usize(..syntax::lsql::WORDS.len())].text,
                "",
            ];
            edited[random.usize(..words.len())] = pool[random.usize(..3)];
        }
        let document = query::read(SCRIPT, &edited.concat());
        let mut tables = Tables::new(&loaded.language);
        let mut run = tables.run(&document.script);
        assert!(run.warnings().iter().all(|warning| document.range(warning.at).is_some()));
        for answer in run.answers(&mut Budget::uncancellable(query::BUDGET)) {
            let invalid = answer.outcome == Outcome::Unanswered(query::Unanswered::Invalid);
            assert!(!invalid || !document.faults.is_empty(), "no reason is given:\n{}", edited.concat());
            answered += usize::from(!invalid);
        }
    }
    assert!(answered > 300);
}

#[test]
fn what_only_sql_has_is_no_table() {
    check(
        "
SELECT term FROM Error ORDER BY term
SELECT term FROM Error
LIMIT 1
SELECT * FROM Error LEFT JOIN Value ON a = b
SELECT term FROM Error WHERE term IN (SELECT term FROM Value)
SELECT COUNT(*) FROM Error
SELECT * FROM Error AS E
SELECT * FROM error
DEFINE LEFT = Error
LEFT UNION Error",
        expect![[r#"
            syntax at «ORDER»: expected the end of the statement, found `ORDER` (there is no `ORDER BY`: rows are in file order)
            syntax at «LIMIT»: expected the end of the statement, found `LIMIT` (there is no `LIMIT`: write `WHERE n > POSITION()` in an outer `SELECT`)
            syntax at «LEFT»: expected the end of the statement, found `LEFT` (there is no `JOIN`: write `FROM A, B WHERE a = b`)
            syntax at «IN»: expected `=`, `>` or `IS`, found `IN` (there is no `IN`: join the two tables, or use `INTERSECT`)
            syntax at «*»: expected an expression, found `*` (write `COUNT()`)
            syntax at «AS»: expected the end of the statement, found `AS` (a table takes no other name: rename its columns in a subquery)
            syntax at «error»: expected a query, found `error` (a category, or a table that you define, starts with a capital letter)
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            Invalid
            {term} (fail) / (fail)
        "#]],
    );
}

#[test]
fn a_misspelt_constructor_does_not_pass_in_silence() {
    check(
        "
TEST (SELECT * FROM Value WHERE GET-OPNAME(term) = piar) IS EMPTY
TEST (SELECT * FROM Value WHERE GET-OPNAME(term) = record) IS EMPTY",
        expect![[r#"
            not-a-column at «piar»: `piar` is not a column here, and is nowhere in the language (did you mean `pair`?)
            passed with 0
            passed with 0
        "#]],
    );
}
