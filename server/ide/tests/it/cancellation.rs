//! A search looks often for a cancellation, and ends soon after it finds one.

use std::cell::Cell;

use model::{Cancelled, FileId, Language};

/// An analysis that looks so often cannot be looking only between items.
const LOOKS: u32 = 20;

#[track_caller]
fn stops(analysis: impl Fn(Cancelled) + Sync) {
    let looks_until = |last: u32| {
        model::on_large_stack(|| {
            let looks = Cell::new(0);
            analysis(&|| looks.replace(looks.get() + 1) >= last);
            looks.get()
        })
    };
    // Each level of a recursion may look again on its way out.
    let (cancelled, whole) = (looks_until(LOOKS), looks_until(u32::MAX));
    assert!(LOOKS < cancelled && cancelled < whole / 2, "{cancelled} looks, and {whole} if left alone");
}

fn functions(text: &str) -> Language {
    let loaded = lower::fun::load(FileId(0), text);
    assert_eq!(loaded.faults, []);
    loaded.language
}

const AMBIGUOUS: &str =
    "language L\nExpression e ::= a | e e @two | e e e @three | e e e e @four\njudgment e ok\n";

#[test]
fn reading_a_program() {
    let loaded = lower::load_text(AMBIGUOUS);
    let read = |cancelled: Cancelled| {
        lower::read_program(&loaded.scope, &loaded.language, &"a ".repeat(2000), cancelled)
    };
    stops(|cancelled| drop(read(cancelled)));
    assert_eq!(read(&|| true).unwrap_err().message, "the reading of this was cancelled");
}

#[test]
fn reading_a_rule_or_a_test() {
    let (loaded, term) = (lower::load_text(AMBIGUOUS), "a ".repeat(2000));
    for item in [format!("--- R\n{term}ok"), format!("test t: {term}ok")] {
        let text = format!("{AMBIGUOUS}\n{item}\n");
        let (outline, functions) = (lower::outline(FileId(0), &text), Default::default());
        let source = outline.entries.last().unwrap().source(outline.style, &text);
        stops(|cancelled| drop(lower::lower_item(source, || &loaded.scope, || &functions, cancelled)));
    }
}

#[test]
fn reading_a_rule_of_otts() {
    let grammar = "grammar\ne :: e_ ::=\n  | a :: :: a\n  | e e' :: :: two\n  | e e' e'' :: :: three\n\n\
                   defns\nJ :: '' ::=\n\ndefn\ne ok :: :: ok :: ok_ by\n\n";
    let loaded = lower::ott::load(&[(FileId(0), grammar)], &Default::default());
    let text = format!("{grammar}---- :: long\n{}ok\n", "a ".repeat(2000));
    let source = lower::ott::outline(FileId(0), &text).last().unwrap().source(&text);
    stops(|cancelled| drop(lower::ott::lower_item(source, &loaded.definition, cancelled)));
}

#[test]
fn inferring_types_that_double() {
    let levels = (1..12).map(|n| format!("let f{n} = \\x -> f{0} (f{0} x) in ", n - 1)).collect::<String>();
    let language = functions(&format!("let f0 = \\x -> (x, x) in {levels}f11 1"));
    stops(|cancelled| drop(refine::types(&language, FileId(0), cancelled)));
}

/// Only the last column tells that the arms cover everything, so each of the others doubles the work.
#[test]
fn looking_for_a_missing_arm() {
    const WIDTH: usize = 24;
    let arm = |at: usize, value: bool| {
        format!("| ({}{value}, {}true) -> 1 ", "_, ".repeat(at), "_, ".repeat(WIDTH - 1 - at))
    };
    let arms: String = (0..WIDTH).flat_map(|at| [arm(at, true), arm(at, false)]).collect();
    let language = functions(&format!("\\p -> match p with {arms}| ({}false) -> 0", "_, ".repeat(WIDTH)));
    stops(|cancelled| drop(refine::analyse(&language, FileId(0), cancelled)));
}
