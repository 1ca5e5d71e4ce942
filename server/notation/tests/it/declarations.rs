use expect_test::expect;
use notation::Mode;

use crate::support::{JAVA, Language, RECORDS, STLC, SYSTEM_F};

#[test]
fn productions_become_terms_and_subsets_patterns() {
    let language = Language::new(STLC).extend(SYSTEM_F).extend(RECORDS);
    expect![[r#"
        Type
            Bool  =  (bool)
            T1 → T2  =  (arrow T1 T2)
        Expression
            x  =  x
            true  =  (true)
            false  =  (false)
            e1 e2  =  (app e1 e2)
            if e1 then e2 else e3  =  (if e1 e2 e3)
            λx:T. e  =  (abs T (x)e)
        Value ⊆ Expression
            true  =  (true)
            false  =  (false)
            λx:T. e  =  (abs T (x)e)
        Context ⊆ Expression
            []  =  []
            E e  =  (app E e)
            v E  =  (app v E)
            if E then e1 else e2  =  (if E e1 e2)
        Type
            X  =  X
            ∀X. T  =  (all (X)T)
        Expression
            e [T]  =  (tapp e T)
            ΛX. e  =  (tabs (X)e)
        Env
            ∅  =  (empty)
            Γ, x:T  =  (env Γ x T)
            Γ, X  =  (env2 Γ X)
        Type
            {l1:T1, ..., ln:Tn}  =  (recordType ((l1, T1), ..., (ln, Tn)))
        Expression
            e.l  =  (project e l)
            {l1=e1, ..., ln=en}  =  (record ((l1, e1), ..., (ln, en)))
        Value ⊆ Expression
            {l1=v1, ..., ln=vn}  =  (record ((l1, v1), ..., (ln, vn)))
        Context ⊆ Expression
            {l1=v1, ..., lk=vk, l=E, l1'=e1, ..., ln'=en}  =  (record ((l1, v1), ..., (lk, vk), (l, E), (l1', e1), ..., (ln', en)))
    "#]].assert_eq(&language.outline(&["Type", "Expression", "Value", "Context", "Env"]));
    assert!(language.grammar.category("Env").unwrap().environment);
    assert_eq!(language.grammar.productions("Type").last().unwrap().distinct, ["l"]);
    let judgments: Vec<_> =
        language.grammar.judgments.iter().map(|it| language.printer.judgment(it)).collect();
    assert_eq!(judgments, ["Γ ⊢ e : T", "e ⟶ e'", "T1 <: T2"]);
}

#[test]
fn binders_of_several_names() {
    let language = Language::new(JAVA).extend(
        "
Pattern p ::= x | ⟨p1, p2⟩ @both
Expression e ::= ...
    | letrec x1 = e1, ..., xn = en in e @bind(x1, ..., xn in e1, ..., en, e)
    | case e of f1 x1 ⇒ e1 \"|\" ... \"|\" fn xn ⇒ en end @case @bind(xi in ei)
    | let p = e1 in e2 @bind(p in e2)
    | fix x x' = e1 in e2 @bind(x in e1, e2) @bind(x' in e1)
",
    );
    expect![[r#"
        Expression
            x  =  x
            e.f  =  (get e f)
            e.m(e1, ..., en)  =  (call e m (e1, ..., en))
            new C(e1, ..., en)  =  (new C (e1, ..., en))
            (C) e  =  (cast C e)
        Method
            C m(C1 x1, ..., Cn xn) { return e; }  =  (method C m (C1, ..., Cn) (this)((x1, ..., xn))e)
        Methods
            M1 ... Mn  =  (M1, ..., Mn)
        Class
            class C extends C' { C1 f1; ... Cn fn; Ms }  =  (class C C' ((C1, f1), ..., (Cn, fn)) Ms)
        Expression
            letrec x1 = e1, ..., xn = en in e  =  (letrecIn (((x1, ..., xn))e1, ..., ((x1, ..., xn))en) ((x1, ..., xn))e)
            case e of f1 x1 ⇒ e1 | ... | fn xn ⇒ en end  =  (case e ((f1, (x1)e1), ..., (fn, (xn)en)))
            let p = e1 in e2  =  (letIn e1 (p)e2)
            fix x x' = e1 in e2  =  (fixIn (x)(x')e1 (x)e2)
    "#]].assert_eq(&language.outline(&["Expression", "Method", "Methods", "Class"]));
    let lines = "
        letrec a = b, b = a in a ⟶ case a of one y ⇒ y | two z ⇒ a end
        let ⟨a, b⟩ = c in a ⟶ fix f y = f.m(y) in f
    ";
    language.check(
        Mode::Test,
        lines,
        expect![[r#"
        letrec a = b, b = a in a ⟶ case a of one y ⇒ y | two z ⇒ a end
            (letrecIn (((a, b))b, ((a, b))a) ((a, b))a) --> (case a ((one, (y)y), (two, (z)a)))
        let ⟨a, b⟩ = c in a ⟶ fix f y = f.m(y) in f
            (letIn c ((both a b))a) --> (fixIn (f)(y)(call f m (y)) (f)f)
    "#]],
    );
}

#[test]
fn names_are_derived_from_keywords() {
    let language = Language::new(
        "
Type T ::= Nat | T → T | (T)
Expression e ::= x | n | λx. e | e e | if e then e else e | e + e | e ⊕ e | 0 | ⟨e, e⟩
Name x ::= name
Number n ::= int
Result r ::= n | closure x e | 0
judgment e ⇓ r
judgment e value
",
    );
    expect![[r#"
        Type
            Nat  =  (nat)
            T → T'  =  (arrow T T')
        Expression
            x  =  x
            n  =  (number n)
            λx. e  =  (lambda x e)
            e e'  =  (app e e')
            if e then e' else e''  =  (ifThenElse e e' e'')
            e + e'  =  (plus e e')
            e ⊕ e'  =  (expression e e')
            0  =  (expression0)
            ⟨e, e'⟩  =  (expression2 e e')
        Result
            n  =  (number n)
            closure x e  =  (closure x e)
            0  =  (expression0)
    "#]]
    .assert_eq(&language.outline(&["Type", "Expression", "Result"]));
    let names: Vec<_> = language.grammar.judgments.iter().map(|judgment| judgment.name).collect();
    assert_eq!(names, ["evaluates", "value"]);
}

#[test]
fn contexts_may_span_categories() {
    let language = Language::new(
        "
Arithmetic a ::= n | a1 + a2 @left
Command c ::= skip | x := a | c1; c2 @right
Name x ::= name
Number n ::= int
Context C ::= [] | x := A | C; c
Inner A ::= [] | A + a | v + A
Value v ::= n
judgment c ⟶ c' @step @out(c')
",
    );
    expect![[r#"
        Context ⊆ Command
            []  =  []
            x := A  =  (assign x A)
            C; c  =  (semicolon C c)
        Inner ⊆ Arithmetic
            []  =  []
            A + a  =  (plus A a)
            v + A  =  (plus v A)
        Value ⊆ Arithmetic
            n  =  (number n)
    "#]]
    .assert_eq(&language.outline(&["Context", "Inner", "Value"]));
    language.check(
        Mode::Rule,
        "C[a] ⟶ C[x := A[n]]",
        expect![[r#"
        C[a] ⟶ C[x := A[n]]
            C[a] --> C[(assign x A[(number n)])]
    "#]],
    );
}

#[test]
fn levels_can_be_set_across_files() {
    let language = Language::new(STLC).extend(
        "Expression e ::= ... | e1 + e2 @plus @left @below(app) | e1 * e2 @times @left @above(plus) | e1; e2 @seq @right",
    );
    language.check(
        Mode::Test,
        "if a then b else c + d * f e; g ⟶ λx:Bool. x; x",
        expect![[r#"
        if a then b else c + d * f e; g ⟶ λx:Bool. x; x
            (seq (if a b (plus c (times d (app f e)))) g) --> (abs (bool) (x)(seq x x))
    "#]],
    );
}

#[test]
fn a_restated_category_replaces_the_inherited_one() {
    let language = Language::new(STLC).extend("Type T ::= Unit");
    expect![[r#"
        Type
            Unit  =  (unit)
    "#]]
    .assert_eq(&language.outline(&["Type"]));
}

#[test]
fn an_ascii_spelling_is_its_own_token_if_the_grammar_has_both() {
    let language =
        Language::new("Type T ::= o | T1 → T2 @pure @right | T1 -> T2 @effect @right\njudgment T ok");
    language.check(
        Mode::Rule,
        "o → o -> o ok",
        expect![[r#"
        o → o -> o ok
            (ok (effect (pure (o) (o)) (o)))
    "#]],
    );
}

#[test]
fn faults_are_placed_and_the_rest_is_kept() {
    let language = Language::new(STLC).try_extend(
        r#"
index n
Expresion e ::= ... | fix e
Name x ::= ... | other
Kind T, K ::= Star | K1 ⇒ U2 | K ⊗ K @lef @tensor | K ⊕ K @left @right | Star
Kind K ::= Box
Expression e ::= ... | μx. e @bind(y in e1) | Λ T e @bind(T in e) | e ! @with(ap) | e ? @app
    | ⟨e1, ..., em⟩ | [e1, ..., Tn] | e1 ∘ e2 @out(e1) @distinct(e1) | pack x e @bind(x)
Value v ::= ... | tru | μx. e
Heap H ::= map x
Pool P ::= set q
judgment e ⇓ v @out(T) @left
judgment e T
judgment e ⟶ e' @other
token number = /1/
token name = /(/
token x = /a*/
comment "" @nested
"#,
    );
    expect![[r#"
        bad-declaration at «Expresion»: there is no category `Expresion` to extend (did you mean `Expression`?)
        bad-declaration at «Name»: `Name` is a built-in sort, which cannot be extended
        bad-declaration at «T»: `T` is already a metavariable of `Type`
        bad-declaration at «lef»: `@lef` is no annotation (did you mean `@left`?)
        bad-declaration at «right»: `@right` contradicts or repeats an annotation before it
        bad-declaration at «U2»: `U2` looks like a metavariable, but no category has the root `U` (declare one, or write `"U2"` for a keyword)
        bad-declaration at «Star»: `Kind` already has this production
        bad-declaration at «Kind»: `Kind` is declared twice (to add productions, start them with `... |`)
        bad-declaration at «out»: `@out` belongs on a judgment
        bad-declaration at «...»: the two sides of these dots must differ in one index only (if `m` is an index, declare it: `index m`)
        bad-declaration at «...»: the two sides of these dots must differ in one index only (write them as in `l1:T1, ..., ln:Tn`)
        bad-declaration at «e1»: `@distinct` names a metavariable of a sequence, as `l` in `l1:T1, ..., ln:Tn`
        bad-declaration at «e1»: `e1` does not occur in this production
        bad-declaration at «T»: this holds no names, so it cannot bind (a binder is of a category such as `Name x ::= name`)
        bad-declaration at «x»: expected binders and their scopes, as in `@bind(x in e)`
        bad-declaration at «e ?»: another production is named `app`
        bad-declaration at «ap»: no production is named `ap` (did you mean `app`?)
        no-parse at «tru»: `tru` is neither a keyword nor a metavariable (did you mean `true`?)
        bad-declaration at «map x»: a map needs a key and a value, as in `map x T`
        bad-declaration at «q»: `q` is no metavariable and no category
        bad-declaration at «left»: `@left` belongs on a production
        bad-declaration at «T»: `T` is no place of this judgment
        bad-declaration at «e T»: a judgment needs a symbol or a keyword, as `⊢` or `value`
        bad-declaration at «e ⟶ e'»: the judgment `step` is written in the same way
        bad-declaration at «number»: expected `name`, `int` or a category of names, found `number`
        bad-declaration at «(»: this is no regular expression: found open group without closing ')'
        bad-declaration at «a*»: this matches the empty text, which is no name
        bad-declaration at «comment "" @nested»: expected what opens a comment, and what closes it unless its line does
    "#]].assert_eq(&language.faults);
    language.check(
        Mode::Rule,
        "μx. e ⇓ v",
        expect![[r#"
        μx. e ⇓ v
            (evaluates (mu x e) v)
    "#]],
    );
}

#[test]
fn a_slip_in_a_subset_is_no_new_syntax() {
    let language = Language::new("").try_extend("Expression e ::= true | false\nValue v ::= true | fasle");
    expect![[r#"
        no-parse at «fasle»: `fasle` is neither a keyword nor a metavariable (did you mean `false`?)
    "#]]
    .assert_eq(&language.faults);
}

#[test]
fn the_empty_list_is_no_hole() {
    let language = Language::new(STLC).extend(
        "Expression e ::= ... | [] @nil | e1 :: e2 @cons @right\nValue v ::= ... | []\nContext E ::= [] | E :: []",
    );
    expect![[r#"
        Value ⊆ Expression
            true  =  (true)
            false  =  (false)
            λx:T. e  =  (abs T (x)e)
        Value ⊆ Expression
            []  =  (nil)
        Context ⊆ Expression
            []  =  []
            E :: []  =  (cons E (nil))
    "#]]
    .assert_eq(&language.outline(&["Value", "Context"]));
}

#[test]
fn values_may_be_declared_before_their_parent() {
    let language =
        Language::new("Value v ::= λx. e\nTerm e ::= x | λx. e @bind(x in e) | e e @left\nName x ::= name");
    expect![[r#"
        Value ⊆ Term
            λx. e  =  (lambda (x)e)
    "#]]
    .assert_eq(&language.outline(&["Value"]));
}

#[test]
fn a_bound_keyword_is_a_name() {
    let language = Language::new(&JAVA.replace("e ::= x |", "e ::= x | this |"));
    let body = language.term(Mode::Program, "Method", "C get() { return this; }").unwrap();
    expect!["(method C get () (this)(())this)"].assert_eq(&language.structure().term(&body));
}

#[test]
fn angle_brackets_stay_apart_from_arrows() {
    let language =
        Language::new("Command c ::= skip\nTruth t ::= bool\njudgment <c,t>--><c',t'> @step @out(c', t')");
    language.check(
        Mode::Rule,
        "<skip, t> --> <skip, not t && t'>",
        expect![[r#"
        <skip, t> --> <skip, not t && t'>
            (skip) ; t --> (skip) ; ¬t ∧ t'
            printed: <skip,t>--><skip,¬t ∧ t'>
    "#]],
    );
}

#[test]
fn frames_are_written_out_in_contexts() {
    let stlc = Language::new(STLC);
    let outline = |context| {
        stlc.extend(&format!("Frame F ::= [] e | v []\nContext E ::= [] | {context}")).outline(&["Context"])
    };
    expect![[r#"
        Context ⊆ Expression
            []  =  []
            E e  =  (app E e)
            v E  =  (app v E)
    "#]]
    .assert_eq(&outline("F[E]"));
    assert_eq!(outline("E[F]"), outline("F[E]"));
    expect![[r#"
        bad-declaration at «E[E e]»: a production can only plug a context into a frame, as in `F[E]` (a frame has one constructor and a hole, as in `Frame F ::= [] e | v []`)
    "#]].assert_eq(&stlc.try_extend("Context E ::= [] | E[E e]").faults);
}

#[test]
fn a_subset_is_read_alike_with_and_without_the_parser() {
    let with = |open: &str, close: &str| {
        let forms = ["pair(v1, v2)", "pair(n, x)", "first e'", "if v then e1", "let x = v in e", "unit"];
        let forms = forms.map(|form| format!("{open}{form}{close}")).join(" | ");
        let language = Language::new(&format!(
            "Expression e ::= x | n | unit | pair(e1, e2) | first e | if e1 then e2 | if e1 then e2 else e3
  | let x = e1 in e2 @bind(x in e2)
Name x ::= name
Number n ::= int
Value v ::= {forms}"
        ));
        language.grammar.productions("Value").map(|it| it.term.unplaced()).collect::<Vec<_>>()
    };
    // Only the parser reads parentheses.
    assert_eq!(with("", ""), with("(", ")"));
    assert_eq!(with("", "").len(), 6);
}
