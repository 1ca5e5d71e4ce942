//! Which outputs a run tells while it goes on.

use machine::RunOptions;
use model::{Budget, Term};

use crate::support::{BUDGET, Definition};

const SYNTAX: &str = "language Talk
index n
Action a ::= done | say(z, a) | hush(a) | spin(z) | hang(z)
Output w ::= z1, ..., zn
Integer z ::= int
equation spin(z) = spin(z + 1)
";

const PLACES: &str = "judgment a | w ⟶ a' | w'    @step @out(a', w')
output a | w = w

--- Say
say(z, a) | w ⟶ a | w ++ (z)

--- Hang
hang(z) | w ⟶ spin(0) | w ++ (z)
";

const BAG: &str = "Part P ::= task(a) | out(w)
State S ::= bag P
judgment S ⟶ S'    @step @out(S')
start a = {task(a), out(())}
output S ⊎ {out(w)} = w

not task(done) ∈ S
--- Say
S ⊎ {task(say(z, a)), out(w)} ⟶ S ⊎ {task(a), out(w ++ (z))}

--- Hang
S ⊎ {task(hang(z)), out(w)} ⟶ S ⊎ {task(spin(0)), out(w ++ (z))}
";

/// What was told on the way, and the whole output.
fn printed(rules: &str, program: &str) -> [String; 2] {
    let definition = Definition::of(lower::load_text(&format!("{SYNTAX}{rules}")));
    let (budget, mut told) = (&mut Budget::uncancellable(BUDGET / 20), Vec::new());
    let (state, givens) = machine::start(&definition.program, &definition.term(program), budget).unwrap();
    let (options, print) = (RunOptions { max_steps: 100, trace: None }, &mut |item| told.push(item));
    let run = machine::run_printing(&definition.program, (&state, &givens), options, Some(print), budget);
    let show = |items: Vec<Term>| items.iter().map(|item| definition.printer.term(item)).collect();
    [told, run.output.unwrap()].map(show)
}

#[test]
fn an_output_that_only_grows_is_told_as_it_does() {
    for rules in [PLACES, BAG] {
        assert_eq!(printed(rules, "say(1, say(2, done))"), ["12", "12"]);
    }
}

#[test]
fn a_step_that_never_ends_has_still_printed() {
    for rules in [PLACES, BAG] {
        assert_eq!(printed(rules, "say(1, hang(2))"), ["1", "12"]);
    }
}

#[test]
fn an_output_passes_through_the_steps_among_the_premises() {
    let rules = format!("{PLACES}\na | w ⟶ a' | w'\n--- Inside\nhush(a) | w ⟶ hush(a') | w' ++ (0)\n");
    assert_eq!(printed(&rules, "hush(say(1, say(2, done)))"), ["1020", "1020"]);
}

#[test]
fn an_output_that_is_changed_or_looked_at_is_told_at_the_end() {
    for (rules, addition, output) in [
        (PLACES, "--- Clear\nhush(a) | w ⟶ a | ()", "2"),
        (PLACES, "--- Front\nhush(a) | w ⟶ a | (0) ++ w", "012"),
        (PLACES, "--- Count\nhush(a) | w ⟶ a | w ++ (|w|)", "112"),
        (BAG, "out(()) ∉ S\n--- Peek\nS ⊎ {task(hush(a))} ⟶ S ⊎ {task(a)}", "12"),
        (BAG, "equation S ⊎ {task(hush(a)), out(w)} = S ⊎ {task(a), out(())}", "2"),
        (BAG, "equation out(z) = out(z, z)", "11"),
    ] {
        let rules = format!("{rules}\n{addition}\n");
        assert_eq!(printed(&rules, "say(1, hush(say(2, done)))"), ["", output], "{addition}");
    }
}
