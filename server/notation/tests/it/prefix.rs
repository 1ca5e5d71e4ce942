use expect_test::expect;
use model::{Category, Grammar, ItemId, Origin, Production, TermKind};
use notation::{Context, Mode, Span};

use crate::support::{Language, map};

fn classic() -> Language {
    let bare = Language::of(Grammar::default(), &[]);
    let category = |name: &str, root: &str, productions: &[&str]| {
        let production = |text: &&str| Production {
            origin: Origin::default(),
            term: bare.term(Mode::Rule, name, text).unwrap(),
            distinct: Vec::new(),
            notation: None,
        };
        let productions = productions.iter().map(production).collect();
        Category { productions, ..Category::new(ItemId::default(), name.into(), vec![root.into()]) }
    };
    let categories = vec![
        category("Expression", "E", &["x", "(abs T (x)E)", "(app E E)", "(unit)", "(absT (X)E)"]),
        category("Type", "T", &["(unitType)", "(arrow T T)"]),
    ];
    Language::of(Grammar { categories, ..Grammar::default() }, &[])
}

#[test]
fn formulas_are_read_as_classic_rules_are() {
    let lines = r"
        Gamma, x : T1 |- R : (arrow T1 T2)
        Gamma, X |- (x)R[V/x] : T
        (app (abs T R) V)-->R[V/x]
        E ; H --> E' ; H'
        P --(a)--> P' /\ P -/-(b)-->
        not value E or T1 <: T2
        (lookup H L V)
        E1 != E2
        (app E
        E -->
        (app E E) E
    ";
    classic().check(
        Mode::Rule,
        lines,
        expect![[r#"
        Gamma, x : T1 |- R : (arrow T1 T2)
            Gamma, x : T1 |- R : (arrow T1 T2)
        Gamma, X |- (x)R[V/x] : T
            Gamma, X |- (x)R[V/x] : T
        (app (abs T R) V)-->R[V/x]
            (app (abs T R) V) --> R[V/x]
            printed: (app (abs T R) V) --> R[V/x]
        E ; H --> E' ; H'
            E ; H --> E' ; H'
        P --(a)--> P' /\ P -/-(b)-->
            P --(a)--> P' /\ P -/-(b)-->
        not value E or T1 <: T2
            not value E or T1 <: T2
        (lookup H L V)
            (lookup H L V)
        E1 != E2
            E1 != E2
        (app E
            no-parse at «»: expected `)`, but the text ends
        E -->
            no-parse at «»: expected a term, but the text ends
        (app E E) E
            no-parse at «E»: expected the end, found `E`
    "#]],
    );
}

#[test]
fn names_take_their_sorts_from_the_grammar() {
    let language = classic();
    let term = language.term(Mode::Test, "Expression", "(absT (A)(abs A (y)(app y (app z ?rest))))").unwrap();
    let mut names = Vec::new();
    term.walk(&mut |term| {
        if let TermKind::Name { sort, text } = term.kind {
            names.push(format!("{text}:{sort}"));
        }
    });
    assert_eq!(names, ["A:X", "A:X", "y:x", "y:x", "z:x"]);
    assert_eq!(language.printer.term(&term), "(absT (A)(abs A (y)(app y (app z ?rest))))");
}

#[test]
fn clauses_are_written_either_way() {
    let language = classic();
    for text in ["(swap E1 E2) = (app E2 E1) when value E1", "swap(E1, E2) = (app E2 E1) when value E1"] {
        let clause = language
            .parser
            .clause("swap".into(), Span::whole(text), &Context::new(Mode::Rule), &mut map())
            .unwrap();
        assert_eq!(clause.patterns.len(), 2);
        assert_eq!(language.printer.term(&clause.body), "(app E2 E1)");
        assert_eq!(language.printer.formula(&clause.guard.unwrap()), "value E1");
    }
}

#[test]
fn functions_can_do_arithmetic() {
    let language = classic().with_functions(&[("size", &["Expression"], "int")]);
    language.check(
        Mode::Rule,
        "size((app E1 E2)) = 1 + 2 * (size(E1) - -1) - (k + 1) % 3",
        expect![[r#"
        size((app E1 E2)) = 1 + 2 * (size(E1) - -1) - (k + 1) % 3
            (size (app E1 E2)) = 1 + 2 * ((size E1) - -1) - (k + 1) % 3
            printed: (size (app E1 E2)) = 1 + 2 * ((size E1) - -1) - (k + 1) % 3
    "#]],
    );
    assert!(language.term(Mode::Program, "Expression", "1 + 2").is_err());
}
