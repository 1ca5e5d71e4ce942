use expect_test::expect;
use syntax::lsql::{self, Lsql, Node, WORDS};

/// The tree, with each node as its kind and its parts.
fn outline(node: &Node) -> String {
    let parts = node.children_with_tokens().filter(|part| part.kind() != Lsql::Whitespace);
    let parts: Vec<String> =
        parts.map(|part| part.as_node().map_or_else(|| part.to_string(), outline)).collect();
    match node.kind() {
        Lsql::Table | Lsql::Atom | Lsql::Literal => parts.concat(),
        Lsql::Script => parts.join("\n") + "\n",
        kind => format!("{kind:?}{{{}}}", parts.join(" ")),
    }
}

#[test]
fn a_statement_ends_where_it_cannot_go_on() {
    let parse = lsql::parse(
        "A UNION B INTERSECT C EXCEPT D (A) // comment
         SELECT a AS ROWS* b FROM SELECT * FROM A, B WHERE a = b (B)
         TEST (A UNION B) = C AND (NOT (A = B)) OR (A) IS EMPTY
         DEFINE A = ROW t = (f (x)R[V/x] (g))",
    );
    assert_eq!(parse.faults, []);
    expect![[r#"
        Show{Combination{A UNION Combination{B INTERSECT C} EXCEPT D}}
        Show{Parentheses{( A )}}
        // comment
        Show{Select{SELECT Column{a AS ROWS* b} From{FROM Select{SELECT * From{FROM A , B} Where{WHERE Comparison{a = b}}}}}}
        Show{Parentheses{( B )}}
        Test{TEST Or{And{Comparison{Parentheses{( Combination{A UNION B} )} = C} AND Parentheses{( Not{NOT ( Comparison{A = B} )} )}} OR Property{Parentheses{( A )} IS EMPTY}}}
        Define{DEFINE A = Rows{ROW t = Constructor{( f Binder{( x ) Substitution{R [ V / x ]}} Constructor{( g )} )}}}
    "#]].assert_eq(&outline(&parse.tree()));
}

#[test]
fn no_text_panics_the_parser_or_loses_a_byte() {
    let signs = "( ) [ ] , ; / * = > < \" - // a x E1 select Where 0 99 λ é ′ \u{feff} \u{0} \t \r \n \r\n";
    let signs: Vec<&str> = signs.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let mut text = String::new();
        for _ in 0..random.usize(..40) {
            text += if random.bool() {
                signs[random.usize(..signs.len())]
            } else {
                WORDS[random.usize(..WORDS.len())].text
            };
            text += [" ", " ", "\n", ""][random.usize(..4)];
        }
        let parse = lsql::parse(&text);
        assert_eq!(parse.tree().to_string(), text);
        assert!(
            parse.faults.iter().all(|fault| text.get(std::ops::Range::<usize>::from(fault.at)).is_some())
        );
        let broken = parse.tree().descendants().any(|node| node.kind() == Lsql::Error);
        assert_eq!(broken, !parse.faults.is_empty(), "{text:?}");
    }
}
