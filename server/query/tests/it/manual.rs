//! The results that the manual shows are the true ones.

use query::{Outcome, Spelling};

use crate::{Session, compact};

#[test]
fn every_query_in_the_manual_has_the_result_shown() {
    let page = include_str!("../../../../docs/lang-sql.md");
    let fences = |tag: &'static str| page.split("```").filter_map(move |block| block.strip_prefix(tag));
    let language = fences("lan\n").next().unwrap();
    let mut compared = 0;
    for script in fences("lsql\n") {
        let mut shown = script.lines().filter_map(|line| line.strip_prefix("// => "));
        for answer in Session::new(language, script).answers {
            match answer.outcome {
                Outcome::Rows(table) => assert_eq!(Some(&*compact(&table, Spelling::Classic)), shown.next()),
                outcome => assert!(matches!(outcome, Outcome::Passed(_)), "{outcome:?}"),
            }
            compared += 1;
        }
    }
    assert!(compared > 5);
}
