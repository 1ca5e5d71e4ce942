//! Grammars large enough for the short cuts that reading takes.

use lower::load_text;

fn each(line: impl Fn(String) -> String) -> String {
    ('a'..='z').flat_map(|letter| ["A", "B"].map(|mark| line(format!("{letter}{mark}")))).collect()
}

#[test]
fn a_long_line_of_values_is_a_subset_and_its_last_slip_is_reported() {
    let (terms, values) = (each(|tag| format!(" | wrap{tag} e")), each(|tag| format!(" | wrap{tag} v")));
    let text = format!("language L\nType T ::= zero\nExpression e ::= zero{terms}\nValue v ::= zero{values}");
    let whole = load_text(&text);
    let line = whole.language.grammar.category("Value").unwrap();
    assert_eq!((line.subset_of, line.productions.len()), (Some("Expression".into()), 53));
    assert_eq!(whole.faults.len(), 0);

    let slip = load_text(&format!("{text} | lost v"));
    let messages: Vec<_> = slip.faults.iter().map(|fault| &fault.message).collect();
    assert_eq!(messages, ["`lost` is neither a keyword nor a metavariable"]);
}

#[test]
fn among_many_judgments_that_start_alike_the_fault_is_where_the_text_stops_fitting() {
    let judgments = each(|tag| format!("judgment e1 ⊢ e2 is{tag}\n"));
    let load = |rule| load_text(&format!("language L\nExpression e ::= zero\n{judgments}\n---\n{rule}"));
    let read = load("zero ⊢ e iszB");
    assert_eq!(read.language.rules[0].conclusion.as_judgment().unwrap().0, "iszB");

    let message = &load("zero ⊢ e").faults[0].message;
    assert!(message.starts_with("expected `isaA`, `isaB`"), "{message}");
}
