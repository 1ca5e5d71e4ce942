//! Loops and very large terms give an answer or "undecided".

use machine::{Doubt, End, Verdict};
use model::{Budget, Stop, TermKind};

use crate::support::Definition;

#[test]
fn what_no_search_can_finish_is_undecided() {
    let definition = Definition::open("test-data/machine/premises.lan");
    for question in ["3 meets 4", "1000000 root ?m", "not 3 meets 4"] {
        assert_eq!(definition.holds(question), None, "{question}");
    }
}

#[test]
fn ever_deeper_solutions_spend_the_budget() {
    let rules = "language Deeper
Expression e ::= a | z | s e
judgment e ⟶ e'    @step @out(e')
judgment nat e    @nat @out(e)
nat z  (Zero)
nat s e  if nat e  (Next)
a ⟶ z  if nat e  (Many)
";
    let definition = Definition::of(lower::load_text(rules));
    for question in ["nat ?e ∧ ?e = a", "a ⟶* s z"] {
        assert_eq!(definition.holds(question), None, "{question}");
    }
}

#[test]
fn a_search_can_be_cancelled() {
    let definition = Definition::open("test-data/machine/premises.lan");
    let polls = std::cell::Cell::new(0);
    let cancelled = || polls.replace(polls.get() + 1) > 3;
    let budget = &mut Budget::new(u64::MAX / 2, &cancelled);
    let verdict = machine::derive(&definition.program, &definition.formula("3 meets 4"), &[], budget);
    assert_eq!(verdict, Verdict::Undecided(Doubt::Stopped(Stop::Cancelled)));
}

#[test]
fn a_run_that_loops_ends_at_its_limit() {
    let definition = Definition::open("test-data/machine/lambda.lan");
    let run = definition.run(&definition.term("omega"), 50_000);
    assert_eq!((run.end, run.steps), (End::OutOfSteps, 50_000));
}

#[test]
fn a_step_to_a_term_that_nothing_determines_ends_the_run() {
    let rules = include_str!("../../../../test-data/machine/lambda.lan");
    let definition = Definition::of(lower::load_text(&format!("{rules}\n--- Wild\n0 0 ⟶ e\n")));
    let run = definition.run(&definition.term("1 + 0 0"), 1000);
    assert_eq!((run.end, run.steps), (End::Undecided(Doubt::Guess(None)), 1));
}

#[test]
fn a_context_grows_deep_and_unwinds() {
    let definition = Definition::open("test-data/machine/lambda.lan");
    let count = "(λk. λg. ifneg k + -1 then 0 else 1 + g (k + -1) g)";
    let run = definition.run(&definition.term(&format!("{count} 40000 {count}")), u64::MAX);
    assert_eq!(
        (run.end, &run.state[0].as_cons().unwrap().1[0].kind),
        (End::Value, &TermKind::Int(40_000.into()))
    );
}

#[test]
fn a_term_a_million_deep_is_built_compared_and_measured() {
    model::on_large_stack(|| {
        let definition = Definition::of(lower::load_text(
            "language Deep
Numeral u ::= z | s u
Number n ::= int

function tower : Number, Numeral -> Numeral
  tower(0, u) = u
  tower(n, u) = tower(n - 1, s s s s s s s s s s u)

function height : Numeral -> Number
  height(s s s s s s s s s s u) = 10 + height(u)
  height(z) = 0
",
        ));
        assert_eq!(definition.holds("height(tower(100000, z)) = 1000000"), Some(true));
        assert_eq!(definition.holds("tower(100000, z) = tower(100000, s z)"), Some(false));
        assert_eq!(definition.holds("?u = tower(100000, z)"), Some(true));
    });
}
