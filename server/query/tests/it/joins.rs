//! Joins give what filtering the whole product gives.

use model::Budget;
use query::{Outcome, Tables};

use crate::{PAIRS, SCRIPT, Session};

const TABLES: &str = "
DEFINE A = SELECT GET-OPNAME(term) AS a0, NTH(GET-ARGS(term), 0) AS a1 FROM Expression
DEFINE B = SELECT GET-OPNAME(term) AS b0, NTH(GET-ARGS(term), 1) AS b1 FROM (Context UNION Value)
DEFINE C = SELECT GET-OPNAME(typeExp) AS c0, NTH(GET-ARGS(typeExp), 0) AS c1 FROM conclusions
";

#[test]
fn a_join_has_the_rows_and_the_order_of_the_filtered_product() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut with_rows = 0;
    for _ in 0..200 {
        let mut condition = || {
            let [left, right] = [(); 2].map(|()| random.choice(["a", "b", "c"]).unwrap());
            let column = random.usize(..2);
            match random.usize(..8) {
                0 => format!("NOT ({left}{column} = {right}0)"),
                1 => format!("POSITION() > {}", random.usize(..300)),
                2 => format!("[{left}0 ; a0] = [{right}0 ; c0]"),
                3 => format!("({left}0 = pair OR {right}1 IS VAR)"),
                _ => format!("{left}{column} = {right}{column}"),
            }
        };
        let filter = [condition(), condition(), condition()].join(" AND ");
        // Under a double negation nothing is split, moved or hashed.
        let script = format!(
            "{TABLES} SELECT * FROM A, B, C WHERE {filter} SELECT * FROM A, B, C WHERE NOT (NOT ({filter}))"
        );
        let answers = Session::new(PAIRS, &script).answers;
        assert_eq!(answers[0].outcome, answers[1].outcome, "{filter}");
        with_rows += usize::from(matches!(&answers[0].outcome, Outcome::Rows(table) if table.total > 0));
    }
    assert!(with_rows > 50);
}

#[test]
fn the_work_of_a_join_grows_with_its_tables_and_not_their_product() {
    let work = |count: usize| {
        let productions: Vec<String> = (0..count).map(|index| format!("(c{index})")).collect();
        let rules: String = productions.iter().map(|term| format!("Gamma |- {term} : T.\n")).collect();
        let loaded = lower::load_text(&format!("Value V ::= {}\n{rules}", productions.join(" | ")));
        // The first two tables are tied only through the third.
        let script = "SELECT DISTINCT rulename FROM Value, (SELECT term AS other FROM Value), rule
                      WHERE term = typeExp AND typeExp = other GROUP BY rulename HAVING COUNT() = 1";
        let (document, mut budget) = (query::read(SCRIPT, script), Budget::uncancellable(query::BUDGET));
        let answers = Tables::new(&loaded.language).run(&document.script).answers(&mut budget);
        assert!(matches!(&answers[0].outcome, Outcome::Rows(table) if table.total == count));
        query::BUDGET - budget.left()
    };
    assert!(work(1000) <= 11 * work(100));
}
