use expect_test::expect;
use model::{TermKind, Var};
use notation::{Context, Definition, Mode, Span};

use crate::support::{JAVA, Language, RECORDS, STLC, SYSTEM_F, WHILE, describe, map};

#[test]
fn rules_of_the_lambda_calculus() {
    let lines = r"
        Γ(x) = T
        Γ, x:T1 ⊢ e : T2
        Γ ⊢ λx:T1. e : T1 → T2
        Γ ⊢ if e1 then e2 else e3 : T
        (λx:T. e) v ⟶ e[v/x]
        E[e] ⟶ E[e']
        e1 e2 e3 ⟶ e1 (e2 e3)
        e1 λx:T. e2 e3 ⟶ e1 e2[v/x]
        (e1 λx:T. e2) e3 ⟶ (e1 e2)[v/x]
        Γ |- \x:T1 -> T2 -> T3. e₁ : (T_1 -> T2) -> T3'
        e -->* v
        e1 ≠ e2 ∧ x # e ∨ not x ∈ fv(e) ∪ dom(Γ)
        x:T ∈ Γ
        e ∈ Value
        ∃T, e'. Γ ⊢ e' : T and e ⟶ e'
    ";
    Language::new(STLC).check(
        Mode::Rule,
        lines,
        expect![[r#"
        Γ(x) = T
            Γ(x) = T
        Γ, x:T1 ⊢ e : T2
            Γ, x:T1 |- e : T2
        Γ ⊢ λx:T1. e : T1 → T2
            Γ |- (abs T1 (x)e) : (arrow T1 T2)
        Γ ⊢ if e1 then e2 else e3 : T
            Γ |- (if e1 e2 e3) : T
        (λx:T. e) v ⟶ e[v/x]
            (app (abs T (x)e) v) --> e[v/x]
        E[e] ⟶ E[e']
            E[e] --> E[e']
        e1 e2 e3 ⟶ e1 (e2 e3)
            (app (app e1 e2) e3) --> (app e1 (app e2 e3))
        e1 λx:T. e2 e3 ⟶ e1 e2[v/x]
            (app e1 (abs T (x)(app e2 e3))) --> (app e1 e2[v/x])
        (e1 λx:T. e2) e3 ⟶ (e1 e2)[v/x]
            (app (app e1 (abs T (x)e2)) e3) --> (app e1 e2)[v/x]
            printed: e1 (λx:T. e2) e3 ⟶ (e1 e2)[v/x]
        Γ |- \x:T1 -> T2 -> T3. e₁ : (T_1 -> T2) -> T3'
            Γ |- (abs (arrow T1 (arrow T2 T3)) (x)e1) : (arrow (arrow T1 T2) T3')
            printed: Γ ⊢ λx:T1 → T2 → T3. e1 : (T1 → T2) → T3'
        e -->* v
            e -->* v
            printed: e ⟶* v
        e1 ≠ e2 ∧ x # e ∨ not x ∈ fv(e) ∪ dom(Γ)
            e1 ≠ e2 ∧ x # e ∨ not x ∈ fv(e) ∪ dom(Γ)
        x:T ∈ Γ
            Γ(x) = T
            printed: Γ(x) = T
        e ∈ Value
            e ∈ Value
        ∃T, e'. Γ ⊢ e' : T and e ⟶ e'
            ∃T, e'. Γ |- e' : T ∧ e --> e'
            printed: ∃T, e'. Γ ⊢ e' : T ∧ e ⟶ e'
    "#]],
    );
}

#[test]
fn tests_have_names_and_unknowns() {
    let lines = "
        ∅ ⊢ λx:Bool. x : Bool → Bool
        not ∅ ⊢ true true : _
        (λx:Bool. x) true ⟶* true
        f:Bool → Bool, e1:Bool ⊢ f e1 : ?T
        ?what ⟶ ?v
        ∅ ⊢ λnot:Bool. λfor:Bool. not for : _
    ";
    Language::new(STLC).check(
        Mode::Test,
        lines,
        expect![[r#"
        ∅ ⊢ λx:Bool. x : Bool → Bool
            Gamma |- (abs (bool) (x)x) : (arrow (bool) (bool))
        not ∅ ⊢ true true : _
            not Gamma |- (app (true) (true)) : _
        (λx:Bool. x) true ⟶* true
            (app (abs (bool) (x)x) (true)) -->* (true)
        f:Bool → Bool, e1:Bool ⊢ f e1 : ?T
            Gamma, f:(arrow (bool) (bool)), e1:(bool) |- (app f e1) : ?T
        ?what ⟶ ?v
            ?what --> ?v
        ∅ ⊢ λnot:Bool. λfor:Bool. not for : _
            Gamma |- (abs (bool) (not)(abs (bool) (for)(app not for))) : _
    "#]],
    );
}

#[test]
fn type_binders_and_ordered_environments() {
    let language = Language::new(STLC).extend(SYSTEM_F);
    let lines = "
        Γ, X ⊢ e : T
        Γ ⊢ ΛX. e : ∀X. T → T
        Γ ⊢ e1 [T2] e2 : T1[T2/X]
        X ∈ Γ ∧ Γ(x) = T ∧ X ∉ fv(Γ)
        Γ, x:T, X = ∅
    ";
    language.check(
        Mode::Rule,
        lines,
        expect![[r#"
        Γ, X ⊢ e : T
            (env2 Γ X) |- e : T
        Γ ⊢ ΛX. e : ∀X. T → T
            Γ |- (tabs (X)e) : (all (X)(arrow T T))
        Γ ⊢ e1 [T2] e2 : T1[T2/X]
            Γ |- (app (tapp e1 T2) e2) : T1[T2/X]
        X ∈ Γ ∧ Γ(x) = T ∧ X ∉ fv(Γ)
            X ∈ Γ ∧ Γ(x) = T ∧ X ∉ fv(Γ)
        Γ, x:T, X = ∅
            (env2 (env Γ x T) X) = (empty)
    "#]],
    );
    language.check(
        Mode::Test,
        "∅ ⊢ ΛA. λa:A. a [A] : ∀B. B → B",
        expect![[r#"
        ∅ ⊢ ΛA. λa:A. a [A] : ∀B. B → B
            (empty) |- (tabs (A)(abs A (a)(tapp a A))) : (all (B)(arrow B B))
    "#]],
    );
}

#[test]
fn records_with_dots() {
    let language = Language::new(STLC).extend(RECORDS);
    let lines = "
        Γ ⊢ ei : Ti for i ∈ 1..n
        Γ ⊢ e1 : T1  ...  Γ ⊢ en : Tn
        l1 ≠ l, ..., lk ≠ l
        T1 <: T ... Γ ⊢ e : Tn
        Γ ⊢ {l1=e1, ..., ln=en} : {l1:T1, …, ln:Tn}
        {l1=v1, ..., lk=vk, l=v, l1'=v1', ..., ln'=vn'}.l ⟶ v
        {l1=v1, ..., li-1=vi-1, li=e} ⟶ {l1=e1[v/x], ..., ln=en[v/x]}.lk
        {} <: {l:T}
        k ∈ 1..n
        l ∉ {l1, ..., ln}
        Γ, x1:T1, ..., xn:Tn ⊢ e[v1/x1, ..., vn/xn] : T
        e e.l[v/x] ⟶ e
        {l1=e1, ..., ln=vn} ⟶ e
        {l1=e1, ...} ⟶ e
    ";
    language.check(Mode::Rule, lines, expect![[r#"
        Γ ⊢ ei : Ti for i ∈ 1..n
            Γ |- ei : Ti for i ∈ 1..n
        Γ ⊢ e1 : T1  ...  Γ ⊢ en : Tn
            Γ |- ei : Ti for i ∈ 1..n
            printed: Γ ⊢ ei : Ti for i ∈ 1..n
        l1 ≠ l, ..., lk ≠ l
            li ≠ l for i ∈ 1..k
            printed: li ≠ l for i ∈ 1..k
        T1 <: T ... Γ ⊢ e : Tn
            no-parse at «T1 <: T ... Γ ⊢ e : Tn»: `T1 <: T ... Γ ⊢ e : Tn` is no range: its two ends must differ in one index only (write it as in `l1=e1, ..., ln=en`, after `index n`)
        Γ ⊢ {l1=e1, ..., ln=en} : {l1:T1, …, ln:Tn}
            Γ |- (record ((l1, e1), ..., (ln, en))) : (recordType ((l1, T1), ..., (ln, Tn)))
            printed: Γ ⊢ {l1=e1, ..., ln=en} : {l1:T1, ..., ln:Tn}
        {l1=v1, ..., lk=vk, l=v, l1'=v1', ..., ln'=vn'}.l ⟶ v
            (project (record ((l1, v1), ..., (lk, vk), (l, v), (l1', v1'), ..., (ln', vn'))) l) --> v
        {l1=v1, ..., li-1=vi-1, li=e} ⟶ {l1=e1[v/x], ..., ln=en[v/x]}.lk
            (record ((l1, v1), ..., (l_{i-1}, v_{i-1}), (li, e))) --> (project (record ((l1, e1[v/x]), ..., (ln, en[v/x]))) lk)
            printed: {l1=v1, ..., l_{i-1}=v_{i-1}, li=e} ⟶ {l1=e1[v/x], ..., ln=en[v/x]}.lk
        {} <: {l:T}
            (recordType ()) <: (recordType ((l, T)))
        k ∈ 1..n
            1 ≤ k ∧ k ≤ n
            printed: 1 ≤ k ∧ k ≤ n
        l ∉ {l1, ..., ln}
            l ∉ {l1, ..., ln}
        Γ, x1:T1, ..., xn:Tn ⊢ e[v1/x1, ..., vn/xn] : T
            Γ ∪ {x1 ↦ T1, ..., xn ↦ Tn} |- e[v1/x1, ..., vn/xn] : T
            printed: Γ ∪ {x1 ↦ T1, ..., xn ↦ Tn} ⊢ e[v1/x1, ..., vn/xn] : T
        e e.l[v/x] ⟶ e
            (app e (project e l)[v/x]) --> e
        {l1=e1, ..., ln=vn} ⟶ e
            no-parse at «l1=e1, ..., ln=vn»: `l1=e1, ..., ln=vn` is no range: its two ends must differ in one index only (write it as in `l1=e1, ..., ln=en`, after `index n`)
        {l1=e1, ...} ⟶ e
            no-parse at «l1=e1, ...»: `l1=e1, ...` is no range: its two ends must differ in one index only (write it as in `l1=e1, ..., ln=en`, after `index n`)
    "#]]);
}

#[test]
fn stores_and_run_time_names() {
    let language = Language::new(STLC).extend(
        r#"
Location a ::= name    @runtime
Expression e ::= ... | a @loc | ref e @ref @above(app) | !e @deref @above(app)
Store μ ::= map a v
Typing Σ ::= map a T
judgment Γ; Σ ⊢ e : T            @typeOf @out(T)
judgment e "|" μ ⟶ e' "|" μ'     @step @out(e', μ')
judgment Σ ⊢ μ
"#,
    );
    let lines = "
        a ∉ dom(μ)
        ref v | μ ⟶ a | μ[a ↦ v]
        !!a | μ ⟶* μ(a) | μ'
        ∃Σ'. Σ ⊆ Σ' ∧ ∅; Σ' ⊢ e' : T ∧ Σ' ⊢ μ'
    ";
    language.check(
        Mode::Rule,
        lines,
        expect![[r#"
        a ∉ dom(μ)
            a ∉ dom(μ)
        ref v | μ ⟶ a | μ[a ↦ v]
            (ref v) ; μ --> (loc a) ; μ[a ↦ v]
        !!a | μ ⟶* μ(a) | μ'
            (deref (deref (loc a))) ; μ -->* μ(a) ; μ'
        ∃Σ'. Σ ⊆ Σ' ∧ ∅; Σ' ⊢ e' : T ∧ Σ' ⊢ μ'
            ∃Σ'. Σ ⊆ Σ' ∧ Gamma | Σ' |- e' : T ∧ (entails Σ' μ')
    "#]],
    );
    language.check(
        Mode::Test,
        "!cell other | {cell ↦ true} ⟶ _ | _",
        expect![[r#"
        !cell other | {cell ↦ true} ⟶ _ | _
            (app (deref (loc cell)) other) ; {cell ↦ (true)} --> _ ; _
    "#]],
    );
    let program = language.term(Mode::Program, "Expression", "!cell").unwrap();
    assert_eq!(language.structure().term(&program), "(deref cell)");
    let state =
        |text| language.parser.state(Span::whole(text), &Context::new(Mode::Test), &mut map()).unwrap();
    assert_eq!(language.printer.state(&state("ref true|∅")), "ref true | ∅");
    assert_eq!(state("ref true").len(), 1);
}

#[test]
fn the_least_sort_wins_where_a_rule_computes() {
    let language = Language::new(WHILE);
    let lines = r#"
        n3 = n1 + n2 * -n
        σ ⊢ n1 + n2 ⇓ n1 + n2
        σ ⊢ e1 + e2 ⇓ n1 % n2
        e = n1 - 1
        0 ≤ n < |w ++ "\n"|
        σ ⊢ not e ⇓ e
        ⟨x := σ(x), σ⟩ ⟶ ⟨skip, σ[x ↦ n + 1]⟩
    "#;
    let context = Context::new(Mode::Rule);
    language.check_with(
        lines,
        expect![[r#"
        n3 = n1 + n2 * -n
            n3 = n1 + n2 * -n
        σ ⊢ n1 + n2 ⇓ n1 + n2
            (eval σ (plus (num n1) (num n2)) (num n1 + n2))
        σ ⊢ e1 + e2 ⇓ n1 % n2
            (eval σ (plus e1 e2) (num n1 % n2))
        e = n1 - 1
            e = (num n1 - 1)
        0 ≤ n < |w ++ "\n"|
            0 ≤ n ∧ n < |w ++ "\n"|
            printed: 0 ≤ n ∧ n < |w ++ "\n"|
        σ ⊢ not e ⇓ e
            (eval σ (not e) e)
        ⟨x := σ(x), σ⟩ ⟶ ⟨skip, σ[x ↦ n + 1]⟩
            (assign x (num σ(x))) ; σ --> (skip) ; σ[x ↦ n + 1]
    "#]],
        |line| language.parser.conclusion(Span::whole(line), &context, &mut map()),
    );
    let lines = "
        ∅ ⊢ 1 + 2 ⇓ 1 + 2
        ∅ ⊢ a[i/j] -1 ⇓ -1 - -(1)
        ⟨if a then if b then skip else skip; skip, ∅⟩ -->* ⟨_, _⟩
        ?n = 1 + 2
    ";
    language.check(
        Mode::Test,
        lines,
        expect![[r#"
            ∅ ⊢ 1 + 2 ⇓ 1 + 2
                (eval ∅ (plus (num 1) (num 2)) (plus (num 1) (num 2)))
            ∅ ⊢ a[i/j] -1 ⇓ -1 - -(1)
                (eval ∅ (minus (index a (div i j)) (num 1)) (minus (num (-1)) (neg (num 1))))
                printed: ∅ ⊢ a[i / j] - 1 ⇓ -1 - - 1
            ⟨if a then if b then skip else skip; skip, ∅⟩ -->* ⟨_, _⟩
                (seq (when a (if b (skip) (skip))) (skip)) ; ∅ -->* _ ; _
                printed: ⟨if a then if b then skip else skip; skip, ∅⟩ ⟶* ⟨_, _⟩
            ?n = 1 + 2
                ?n = 1 + 2
        "#]],
    );
}

#[test]
fn a_leading_not_negates_a_premise_but_no_conclusion() {
    let language = Language::new("Expression e ::= true | not e\njudgment e ⟶ e' @step @out(e')");
    language.check(
        Mode::Rule,
        "not e ⟶ e'\n(not e) ⟶ not e'",
        expect![[r#"
            not e ⟶ e'
                not e --> e'
            (not e) ⟶ not e'
                (not e) --> (not e')
        "#]],
    );
    let conclusion =
        |line: &str| language.parser.conclusion(Span::whole(line), &Context::new(Mode::Rule), &mut map());
    language.check_with(
        "not e ⟶ e'",
        expect![[r#"
            not e ⟶ e'
                (not e) --> e'
                printed: (not e) ⟶ e'
        "#]],
        conclusion,
    );
}

#[test]
fn classes_and_functions() {
    let language = Language::new(JAVA).with_functions(&[
        ("find", &["MethodName", "ClassName"], "Method"),
        ("methods", &["Class"], "Methods"),
        ("nameOf", &["Method"], "MethodName"),
        ("isEmpty", &["Methods"], "bool"),
    ]);
    let lines = "
        find(m, C) = C' m(C1 x1, ..., Cn xn) { return e; }
        new C(e1, ..., en).m(e1', ..., ei') ⟶ e[e1'/x1, ..., ei'/xi, new C()/this]
        CT(C) = class C extends C' { C1 f1; ... Cn fn; M1 ... Mi }
        x1:C1, ..., xn:Cn, this:C ⊢ (C) e.f : C
        isEmpty(Ms) ∧ |Ms ++ Ms'| = 0
    ";
    language.check(
        Mode::Rule,
        lines,
        expect![[r#"
        find(m, C) = C' m(C1 x1, ..., Cn xn) { return e; }
            find(m, C) = (method C' m (C1, ..., Cn) (this)((x1, ..., xn))e)
        new C(e1, ..., en).m(e1', ..., ei') ⟶ e[e1'/x1, ..., ei'/xi, new C()/this]
            (call (new C (e1, ..., en)) m (e1', ..., ei')) --> e[e1'/x1, ..., ei'/xi, (new C ())/this]
        CT(C) = class C extends C' { C1 f1; ... Cn fn; M1 ... Mi }
            CT(C) = (class C C' ((C1, f1), ..., (Cn, fn)) (M1, ..., Mi))
        x1:C1, ..., xn:Cn, this:C ⊢ (C) e.f : C
            Gamma, x1:C1, ..., xn:Cn, this:C |- (cast C (get e f)) : C
        isEmpty(Ms) ∧ |Ms ++ Ms'| = 0
            isEmpty(Ms) ∧ |Ms ++ Ms'| = 0
    "#]],
    );
    let text = "find(m, C) = M  when M ∈ methods(CT(C)) ∧ nameOf(M) = m";
    let clause = language
        .parser
        .clause("find".into(), Span::whole(text), &Context::new(Mode::Rule), &mut map())
        .unwrap();
    assert_eq!((clause.patterns.len(), language.printer.term(&clause.body)), (2, "M".to_string()));
    assert_eq!(language.printer.formula(&clause.guard.unwrap()), "M ∈ methods(CT(C)) ∧ nameOf(M) = m");
    let text = "class Pair extends Object { A fst; B snd; A first() { return this.fst; } }";
    assert_eq!(language.printer.term(&language.term(Mode::Program, "Class", text).unwrap()), text);
}

#[test]
fn bags_and_continuations() {
    let language = Language::new(
        "
Number z ::= int
Item I ::= num(z) | addR(z) | stop
Stack K ::= I | I ~> K @then @right
Part P ::= thread(K) | free(z)
State S ::= bag P
",
    );
    let lines = "
        thread(num(z2) ~> addR(z1) ~> K) = thread(num(z1 + z2) ~> K)
        S ⊎ {thread(stop)} = S
        free(z) ∈ S ∖ {free(0), free(-1)}
    ";
    language.check(
        Mode::Rule,
        lines,
        expect![[r#"
        thread(num(z2) ~> addR(z1) ~> K) = thread(num(z1 + z2) ~> K)
            (thread (then (num z2) (then (addR z1) K))) = (thread (then (num z1 + z2) K))
        S ⊎ {thread(stop)} = S
            S ⊎ {(thread (stop))} = S
        free(z) ∈ S ∖ {free(0), free(-1)}
            (free z) ∈ S ∖ {(free 0), (free (-1))}
    "#]],
    );
}

#[test]
fn programs_have_the_comments_and_names_of_their_language() {
    let language = Language::new(WHILE)
        .extend("comment \"/*\" \"*/\" @nested\ncomment \"#\"\ntoken name = /[a-z][a-z-]*/");
    let show = |text: &str| match language.term(Mode::Program, "Command", text) {
        Ok(term) => language.structure().term(&term) + "\n",
        Err(fault) => describe(&fault, text) + "\n",
    };
    let texts = [
        "\u{feff}if-x /* a /* b */ */ := 1 # c\r\n;\tskip",
        "x := 1 /* a /* b */",
        "X := 1",
        "x := ?e",
        "x := 1 % 2",
    ];
    expect![[r#"
        (seq (assign if-x (num 1)) (skip))
        no-parse at «/»: this comment is never closed
        no-parse at «X»: expected a command, found `X`
        no-parse at «?»: expected an expression, found `?`
        no-parse at «%»: expected the end or an operator, found `%`
    "#]]
    .assert_eq(&texts.map(show).concat());
}

#[test]
fn abbreviations_are_expanded_unless_a_binder_hides_them() {
    let language = Language::new(STLC).extend("Number n ::= int\nExpression e ::= ... | n @num");
    let define = |name: &str, text| {
        let (term, sort) =
            language.parser.term(None, Span::whole(text), &Context::new(Mode::Test), &mut map()).unwrap();
        Definition { name: name.into(), term, sort }
    };
    let definitions =
        [define("id", "λx:Bool. x"), define("Op", "Bool → Bool"), define("F.two", "3"), define("two", "2")];
    let context = Context { definitions: &definitions, ..Context::new(Mode::Test) };
    let lines = "∅ ⊢ id F.two two : Op\n∅ ⊢ λid:Op. λtwo:Op. id two : _";
    language.check_with(
        lines,
        expect![[r#"
            ∅ ⊢ id F.two two : Op
                Gamma |- (app (app (abs (bool) (x)x) (num 3)) (num 2)) : (arrow (bool) (bool))
                printed: ∅ ⊢ (λx:Bool. x) 3 2 : Bool → Bool
            ∅ ⊢ λid:Op. λtwo:Op. id two : _
                Gamma |- (abs (arrow (bool) (bool)) (id)(abs (arrow (bool) (bool)) (two)(app id two))) : _
                printed: ∅ ⊢ λid:Bool → Bool. λtwo:Bool → Bool. id two : _
        "#]],
        |line| language.formula(&context, line),
    );
}

#[test]
fn a_bound_name_has_the_sort_of_its_binder() {
    let language = Language::new(
        "Term t ::= x | k | t1 t2 @left | letcc k in t @bind(k in t)\nName x ::= name\nJump k ::= name",
    );
    let mut sorts = Vec::new();
    language.term(Mode::Program, "Term", "a letcc a in a b").unwrap().walk(&mut |term| {
        if let TermKind::Name { sort, .. } = term.kind {
            sorts.push(sort.as_str());
        }
    });
    assert_eq!(sorts, ["Name", "Jump", "Jump", "Name"]);
}

#[test]
fn locals_need_no_root() {
    let language = Language::new(STLC).with_functions(&[("size", &["Expression"], "int")]);
    let locals = [Var { name: "k".into(), category: Some("int".into()) }];
    let context = Context { locals: &locals, ..Context::new(Mode::Rule) };
    language.check_with(
        "k > 1 + size(e1 e2)",
        expect![[r#"
        k > 1 + size(e1 e2)
            k > 1 + size((app e1 e2))
    "#]],
        |line| language.formula(&context, line),
    );
}

#[test]
fn empty_productions_and_left_recursion() {
    let language = Language::new(
        "Flag f ::= \"\" @plain | const\nList L ::= \"\" @nil | L f x; @snoc\nName x ::= name\njudgment [L] ok @ok",
    );
    language.check(
        Mode::Test,
        "[] ok\n[a;] ok\n[a; const b; c;] ok",
        expect![[r#"
            [] ok
                (ok (nil))
            [a;] ok
                (ok (snoc (nil) (plain) a))
            [a; const b; c;] ok
                (ok (snoc (snoc (snoc (nil) (plain) a) (const) b) (plain) c))
        "#]],
    );
    assert_eq!(language.structure().term(&language.term(Mode::Program, "List", " ").unwrap()), "(nil)");
}

#[test]
fn two_languages_are_kept_apart() {
    let other = Language::of(notation::qualify(&Language::new(STLC).grammar, "F"), &[]);
    let language = other.extend("Expression e ::= true | e1 and e2\njudgment e ⇝ F.e @translate @out(F.e)");
    language.check(
        Mode::Rule,
        "e1 and true ⇝ if F.e1 then true else false\nF.e ⟶ F.e'",
        expect![[r#"
        e1 and true ⇝ if F.e1 then true else false
            (translate (and e1 (F.true)) (F.if F.e1 (F.true) (F.false)))
        F.e ⟶ F.e'
            (F.step F.e F.e')
    "#]],
    );
}

#[test]
fn every_node_has_its_range() {
    let (language, text) = (Language::new(STLC), "..  Γ, x:T ⊢ (λx:T. e) v : T // why");
    let mut map = map();
    let span =
        Span { text: &text[2..], range: text_size::TextRange::new(2.into(), (text.len() as u32).into()) };
    let formula = language.parser.formula(span, &Context::new(Mode::Rule), &mut map).unwrap();
    let mut parts = vec![&text[map.range(formula.node)]];
    formula.walk_terms(&mut |term| parts.push(&text[map.range(term.node)]));
    expect![
        "Γ, x:T ⊢ (λx:T. e) v : T | Γ, x:T | Γ | x | T | (λx:T. e) v | λx:T. e | T | λx:T. e | x | e | v | T"
    ]
    .assert_eq(&parts.join(" | "));
}

#[test]
fn in_a_conclusion_the_connectives_belong_to_the_terms() {
    let language =
        Language::new("Truth t ::= bool\nExpression e ::= e1 && e2 @and\njudgment e ⇓ t @eval @out(t)");
    let conclusion =
        |line: &str| language.parser.conclusion(Span::whole(line), &Context::new(Mode::Rule), &mut map());
    language.check_with(
        "e1 && e2 ⇓ t1 ∧ t2\ne1 ⇓ t ∧ e2 ⇓ t",
        expect![[r#"
        e1 && e2 ⇓ t1 ∧ t2
            (eval (and e1 e2) t1 ∧ t2)
        e1 ⇓ t ∧ e2 ⇓ t
            (eval e1 t) ∧ (eval e2 t)
    "#]],
        conclusion,
    );
}
