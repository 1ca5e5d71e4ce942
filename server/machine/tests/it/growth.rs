//! The work that a run is charged grows no faster than its program.

use std::cell::Cell;

use machine::{Doubt, End, RunOptions, Verdict};
use model::{Budget, Stop};

use crate::support::Definition;

fn end(definition: &Definition, text: &str, budget: &mut Budget) -> End {
    let term = definition.term(text);
    let (state, givens) = machine::start(&definition.program, &term, budget).unwrap();
    let options = RunOptions { max_steps: u64::MAX, trace: None };
    machine::run(&definition.program, &state, &givens, options, budget).end
}

#[test]
fn classes_members_and_calls_take_work_in_proportion() {
    let kool = Definition::open("server/shipped/kool.lan");
    let each = |count: usize, text: fn(usize) -> String| (0..count).map(text).collect::<String>();
    let programs = |count: usize| {
        let classes = each(count, |at| format!("class C{at} is end "));
        let methods = each(count, |at| format!("method m{at} is self.m{}; end ", at + 1));
        let (fields, reads) =
            (each(count, |at| format!("var f{at}; ")), each(count, |at| format!("f{at}; ")));
        [
            format!("{classes} new C0"),
            format!("class M is {methods} method m{count} is end end (new M).m0"),
            format!("class M is {fields} method go is {reads} end end (new M).go"),
        ]
    };
    let work = |text: String| {
        let budget = &mut Budget::uncancellable(u64::MAX);
        assert_eq!(end(&kool, &text, budget), End::Normal);
        u64::MAX - budget.left()
    };
    for (small, large) in programs(60).map(work).into_iter().zip(programs(240).map(work)) {
        assert!(large < 5 * small, "{small} units became {large}");
    }
}

#[test]
fn equations_that_go_round_are_not_run_to_the_limit() {
    let definition = Definition::of(lower::load_text(
        "language Round
Term t ::= done | spin(t, n) | count(t, n) | box(n)
Number n ::= int
equation spin(_, n) = spin(box(n), (n + 1) % 3)
equation count(_, 60000) = done
equation count(_, n) = count(box(n), n + 1)
",
    ));
    let polls = Cell::new(0);
    let cancelled = || polls.replace(polls.get() + 1) > 100;
    let spun = end(&definition, "spin(done, 0)", &mut Budget::new(u64::MAX, &cancelled));
    assert_eq!(spun, End::Undecided(Doubt::Stopped(Stop::Spent)));
    assert_eq!(end(&definition, "count(done, 0)", &mut Budget::uncancellable(u64::MAX)), End::Normal);
}

#[test]
fn a_label_that_is_given_is_found_in_one_pass() {
    let records = Definition::open("examples/records.lan");
    let work = |count: usize| {
        let fields: Vec<_> = (0..count).map(|at| format!("q{at}:Bool")).collect();
        let question = records.formula(&format!("{{{}}} has q{} : ?T", fields.join(", "), count - 1));
        let budget = &mut Budget::uncancellable(u64::MAX);
        assert!(matches!(machine::derive(&records.program, &question, &[], budget), Verdict::Proved(_)));
        u64::MAX - budget.left()
    };
    let (small, large) = (work(20), work(80));
    assert!(large < 6 * small, "{small} units became {large}");
}

#[test]
fn a_step_inside_a_sequence_takes_one_pass_over_it() {
    let records = Definition::open("examples/records.lan");
    let work = |count: usize| {
        let fields = |value: &str| {
            format!("{{{}}}", (0..count).map(|at| format!("q{at}={value}")).collect::<Vec<_>>().join(", "))
        };
        let (start, budget) =
            (records.term(&fields("if true then false else true")), &mut Budget::uncancellable(u64::MAX));
        let options = RunOptions { max_steps: u64::MAX, trace: None };
        let run = machine::run(&records.program, &[start], &[], options, budget);
        assert_eq!(records.printer.state(&run.state), fields("false"));
        u64::MAX - budget.left()
    };
    let (small, large) = (work(20), work(80));
    assert!(large < 20 * small, "{small} units became {large}");
}
