//! A search looks often for a cancellation, and ends soon after it finds one.

use std::cell::Cell;

use lower::Loaded;
use model::{Cancelled, FileId};

/// An analysis that looks so often cannot be looking only between items.
const LOOKS: u32 = 20;

#[track_caller]
fn stops(analysis: impl Fn(Cancelled) + Sync) {
    let looks = model::on_large_stack(|| {
        let looks = Cell::new(0);
        analysis(&|| looks.replace(looks.get() + 1) >= LOOKS);
        looks.get()
    });
    // Each level of a recursion may look once more on its way out.
    assert!((LOOKS + 1..5 * LOOKS).contains(&looks), "it looked {looks} times");
}

fn load(name: &str, text: &str) -> Loaded {
    let loaded = lower::load(name.as_ref(), text, &mut |_| Err(std::io::ErrorKind::NotFound.into()));
    assert_eq!(loaded.faults, []);
    loaded
}

const AMBIGUOUS: &str =
    "language L\nExpression e ::= a | e e @two | e e e @three | e e e e @four\njudgment e ok\n";

#[test]
fn reading_a_program() {
    let loaded = load("a.lan", AMBIGUOUS);
    stops(|cancelled| {
        let read = lower::read_program(&loaded.scope, &loaded.language, &"a ".repeat(2000), cancelled);
        assert_eq!(read.unwrap_err().message, "the reading of this was cancelled");
    });
}

#[test]
fn reading_a_rule_or_a_test() {
    let (loaded, term) = (load("a.lan", AMBIGUOUS), "a ".repeat(2000));
    for item in [format!("--- R\n{term}ok"), format!("test t: {term}ok")] {
        let text = format!("{AMBIGUOUS}\n{item}\n");
        let (outline, functions) = (lower::outline(FileId(0), &text), Default::default());
        let source = outline.entries.last().unwrap().source(outline.style, &text);
        stops(|cancelled| drop(lower::lower_item(source, || &loaded.scope, || &functions, cancelled)));
    }
}

#[test]
fn inferring_types_that_double() {
    let levels = (1..24).map(|n| format!("let f{n} = \\x -> f{0} (f{0} x) in ", n - 1)).collect::<String>();
    let loaded = load("a.fun", &format!("let f0 = \\x -> (x, x) in {levels}f23 1"));
    stops(|cancelled| drop(refine::types(&loaded.language, FileId(0), cancelled)));
}

/// Only the last column tells that the arms cover everything, so each of the others doubles the work.
#[test]
fn looking_for_a_missing_arm() {
    const WIDTH: usize = 24;
    let arm = |at: usize, value: bool| {
        format!("| ({}{value}, {}true) -> 1 ", "_, ".repeat(at), "_, ".repeat(WIDTH - 1 - at))
    };
    let arms: String = (0..WIDTH).flat_map(|at| [arm(at, true), arm(at, false)]).collect();
    let loaded = load("a.fun", &format!("\\p -> match p with {arms}| ({}false) -> 0", "_, ".repeat(WIDTH)));
    stops(|cancelled| drop(refine::analyse(&loaded.language, FileId(0), cancelled)));
}
