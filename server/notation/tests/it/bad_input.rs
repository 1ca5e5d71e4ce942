use expect_test::expect;
use model::{Grammar, MAX_DEPTH, TermKind};
use notation::{Context, Definition, Mode};

use crate::support::{JAVA, Language, RECORDS, STLC, WHILE, describe};

#[test]
fn a_failed_parse_says_what_was_expected_and_where() {
    let lines = r#"
        Γ ⊢ tru : Bool
        Γ ⊢ e : Bol
        Γ ⊢ T : T
        Γ ⊢ (Bool) : T
        Γ ⊢ e
        Γ ⊢ if e1 then e2 : T
        Γ ⊢ λx. e : T
        Γ ⊢ (e : T
        Γ ⊢ e : T)
        Γ ⊢ en : T
        Γ ⊢ ?e : T
        Γ ⊢ e : U
        e ⟶
        e = T
        e $ e
        e = "open
        ⊢ e : T
    "#;
    Language::new(STLC).check(Mode::Rule, lines, expect![[r#"
        Γ ⊢ tru : Bool
            no-parse at «tru»: `tru` is neither a keyword nor a metavariable (did you mean `true`?)
        Γ ⊢ e : Bol
            no-parse at «Bol»: `Bol` is neither a keyword nor a metavariable (did you mean `Bool`?)
        Γ ⊢ T : T
            no-parse at «T»: expected an Expression, found `T`, a Type
        Γ ⊢ (Bool) : T
            no-parse at «(Bool)»: expected an Expression, but `(Bool)` is a Type
        Γ ⊢ e
            no-parse at «e»: expected `:` or an Expression after `e`
        Γ ⊢ if e1 then e2 : T
            no-parse at «:»: expected `else` or an Expression, found `:`
        Γ ⊢ λx. e : T
            no-parse at «.»: expected `:`, found `.`
        Γ ⊢ (e : T
            no-parse at «:»: expected `)`, `⟶`, an Expression or `=`, found `:`
        Γ ⊢ e : T)
            no-parse at «)»: expected the end or `→`, found `)`
        Γ ⊢ en : T
            no-parse at «en»: `en` is neither a keyword nor a metavariable (if `n` is an index, declare it: `index n`)
        Γ ⊢ ?e : T
            no-parse at «?»: expected an Expression, found `?` (unknowns such as `?e` belong in tests: in a rule, write a metavariable)
        Γ ⊢ e : U
            no-parse at «U»: `U` is neither a keyword nor a metavariable (expected a Type)
        e ⟶
            no-parse at «⟶»: expected an Expression after `⟶`
        e = T
            no-parse at «e = T»: this compares an Expression with a Type
        e $ e
            no-parse at «$»: expected `⟶`, an Expression or `=`, found `$`
        e = "open
            no-parse at «"»: this string does not end on its line
        ⊢ e : T
            no-parse at «⊢»: expected a formula, found `⊢` (a judgment is written `Γ ⊢ e : T` or `e ⟶ e'`)
    "#]]);
    Language::new(STLC).check(
        Mode::Test,
        "∅ ⊢ if a thn b else c : _\n∅ ⊢ true : Boll\n// nothing",
        expect![[r#"
            ∅ ⊢ if a thn b else c : _
                no-parse at «else»: expected `then` or an Expression, found `else`
            ∅ ⊢ true : Boll
                no-parse at «Boll»: expected a Type, found `Boll` (did you mean `Bool`?)
            // nothing
                no-parse at «// nothing»: expected a formula
        "#]],
    );
}

#[test]
fn an_ambiguity_shows_both_readings() {
    let language = Language::new(
        "
Expression e ::= x | e1 e2 @app @left | e1 + e2 @plus | pair e1 e2 @pair | # @hash
Type T ::= # @any
Name x ::= name
judgment e ok @fine
judgment T ok @kinded
",
    );
    language.check(Mode::Test, "f (a + b + c) ok\npair a b c ok\n# ok", expect![[r#"
        f (a + b + c) ok
            ambiguous at «a + b + c»: `a + b + c` can be read in two ways: as `(a + b) + c` and as `a + (b + c)` (add parentheses, or give the production `@left` or `@right`)
        pair a b c ok
            ambiguous at «pair a b c»: `pair a b c` can be read in two ways: as `pair (a b) c` and as `pair a (b c)` (add parentheses, or give the production `@left` or `@right`)
        # ok
            ambiguous at «# ok»: `# ok` can be read in two ways: as `(fine (hash))` and as `(kinded (any))` (two forms are written alike: change one, or name an unknown after its category)
    "#]]);
}

#[test]
fn cyclic_grammars_are_read() {
    let language = Language::new(
        "Alpha A ::= B | one | A O @more\nBeta B ::= A | two\nOption O ::= \"\" @none | O O' @both\njudgment A ok",
    );
    language.check(
        Mode::Test,
        "one ok\n(two) ok",
        expect![[r#"
        one ok
            (ok (one))
        (two) ok
            (ok (two))
            printed: two ok
    "#]],
    );
}

#[test]
fn a_wildly_ambiguous_text_is_refused() {
    let language = Language::new("Expression e ::= a | e e @two | e e e @three | e e e e @four");
    let fault = language.term(Mode::Program, "Expression", &"a ".repeat(2000)).unwrap_err();
    expect!["the grammar reads this in too many ways to compare them"].assert_eq(&fault.message);
}

/// The budget is linear in the text, so a parse that took quadratic work would be refused.
#[test]
fn long_programs_stay_within_the_linear_budget() {
    model::on_large_stack(|| {
        let count = MAX_DEPTH / 2 - 10;
        let (stlc, imperative, java) = (Language::new(STLC), Language::new(WHILE), Language::new(JAVA));
        let lists = Language::new(
            "index n\nName x ::= name\nExpression e ::= x | e e1 ... en @call | e1; ...; en @all",
        );
        for (language, category, text) in [
            (&lists, "Expression", "f ".repeat(count) + "x"),
            (&lists, "Expression", "f x; ".repeat(count) + "x"),
            (&stlc, "Expression", "f ".repeat(count) + "x"),
            (&stlc, "Expression", "λx:Bool. f ".repeat(count * 2 / 3) + "x"),
            (&stlc, "Expression", "f (".repeat(count) + "f x" + &")".repeat(count)),
            (&stlc, "Type", "Bool → ".repeat(count) + "Bool"),
            (&imperative, "Command", "x := 1; ".repeat(count) + "skip"),
            (&imperative, "Command", "if x then skip else ".repeat(count) + "skip"),
            (&imperative, "Expression", "1 * x + ".repeat(count) + "1"),
            (&java, "Expression", format!("new C({}x)", "x.f, ".repeat(MAX_DEPTH + 1))),
        ] {
            for mode in [Mode::Program, Mode::Test] {
                let term = language
                    .term(mode, category, &text)
                    .unwrap_or_else(|fault| panic!("{}", describe(&fault, &text)));
                assert!(language.printer.term(&term) == text, "{}", &text[..20]);
            }
        }
    });
}

#[test]
fn nesting_past_the_limit_is_refused() {
    model::on_large_stack(|| {
        let (stlc, classic, depth) =
            (Language::new(STLC), Language::of(Grammar::default(), &[]), MAX_DEPTH + 1);
        for (language, text) in [
            (&stlc, "(".repeat(depth) + "x" + &")".repeat(depth)),
            (&stlc, "f ".repeat(depth + 1)),
            (&stlc, "λx:Bool. ".repeat(depth) + "x"),
            (&classic, "(succ ".repeat(depth)),
            (&classic, "x".to_string() + &"[x/x]".repeat(depth)),
        ] {
            assert_eq!(
                language.term(Mode::Program, "Expression", &text).unwrap_err().code,
                notation::TOO_DEEP
            );
        }
    });
}

#[test]
fn abbreviations_cannot_blow_up() {
    let language = Language::new(STLC);
    let leaf = language.term(Mode::Test, "Expression", "true").unwrap();
    let big = (0..12).fold(leaf, |half, _| TermKind::Cons("app".into(), vec![half.clone(), half]).into());
    let definitions = [Definition { name: "big".into(), term: big, sort: Some("Expression".into()) }];
    let context = Context { definitions: &definitions, ..Context::new(Mode::Test) };
    let fault = language.formula(&context, &("big ".repeat(200) + "⟶ _")).unwrap_err();
    expect!["with its abbreviations written out, this has more than 1000000 parts"].assert_eq(&fault.message);
}

fn mangle(rng: &mut fastrand::Rng, text: &str) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..chars.len()), chars[rng.usize(..chars.len())]);
        match rng.u8(..4) {
            0 if chars.len() > 1 => drop(chars.remove(at)),
            1 => chars.insert(at, other),
            2 => chars.truncate(at + 1),
            _ => chars[at] = rng.choice("()[]\"?_-'…λ₁é.,/ ".chars().collect::<Vec<_>>()).unwrap(),
        }
    }
    chars.into_iter().collect()
}

#[test]
fn mangled_text_gets_a_result_or_a_fault_inside_it() {
    let mut rng = fastrand::Rng::with_seed(7);
    let languages =
        [Language::new(STLC).extend(RECORDS), Language::new(WHILE), Language::of(Grammar::default(), &[])];
    let texts = [
        "Γ, x1:T1, ..., xn:Tn ⊢ {l1=e1, ..., ln=en}[v/x] : T for i ∈ 1..n",
        "not ∅ ⊢ (λx:Bool. ?e) _ : {a:Bool} → Bool",
        "⟨x := -1 + σ(x) * \"a\\n\", σ[x ↦ n]⟩ ⟶* ⟨skip; c, ∅⟩",
        "Gamma, x : T |- (abs T (x)E)[V/x] : T /\\ P -/-(a)-->",
    ];
    for _ in 0..4000 {
        let (language, text) = (&languages[rng.usize(..3)], texts[rng.usize(..4)]);
        let (text, mode) = (mangle(&mut rng, text), [Mode::Rule, Mode::Test, Mode::Program][rng.usize(..3)]);
        match language.formula(&Context::new(mode), &text) {
            Ok(formula) => assert!(!language.printer.formula(&formula).is_empty()),
            Err(fault) => assert!(text.get(std::ops::Range::<usize>::from(fault.at)).is_some(), "{text}"),
        }
    }
}

#[test]
fn mangled_declarations_give_a_grammar_that_can_be_used() {
    let mut rng = fastrand::Rng::with_seed(11);
    let (empty, whole) = (Language::new(""), format!("{STLC}{RECORDS}"));
    for _ in 0..300 {
        let text = [&whole, WHILE, JAVA][rng.usize(..3)];
        let language = empty.try_extend(&mangle(&mut rng, text));
        for production in language.grammar.categories.iter().flat_map(|category| &category.productions) {
            let text = language.printer.production(production);
            if let Err(fault) = language.term(Mode::Rule, "Expression", &text) {
                assert!(usize::from(fault.at.end()) <= text.len());
            }
        }
    }
}

#[test]
fn empty_operands_cannot_blow_up() {
    let level = |n: u8| {
        let (own, inner) = (char::from(b'a' + n), char::from(b'a' + n - 1));
        format!("Level{n} {own}x ::= {inner}x1 {inner}x2 | {own}{own}{own}\n")
    };
    let language =
        Language::new(&format!("Level0 ax ::= \"\" | aaa\n{}", (1..25).map(level).collect::<String>()));
    assert!(language.term(Mode::Program, "Level3", "").is_ok());
    assert_eq!(language.term(Mode::Program, "Level24", "").unwrap_err().code, notation::TOO_DEEP);
}

#[test]
fn an_endless_production_is_refused() {
    let language = Language::new(STLC).try_extend(&format!("Expression e ::= ... | {}", "e ".repeat(5000)));
    assert!(language.faults.contains("more than 250 tokens"), "{}", language.faults);
}
