//! What the shorthands of papers lower to, and what is said when one is misused.

use expect_test::expect;
use notation::Printer;

use crate::paper::{extending, reports, shows};

#[test]
fn a_side_of_a_judgment_becomes_a_premise() {
    shows(
        &extending("linear.lan", ""),
        &["T-App", "T-NextS", "T-Var", "Q-Env", "E-App", "E-Bool"],
        expect![[r#"
            T-App: Γ ⊢ t1 t2 : T12  if  Γ = Γ1 ∘ Γ2  and  Γ1 ⊢ t1 : q (T11 → T12)  and  Γ2 ⊢ t2 : T11
            T-NextS: ⊢ S, x ↦ v : Γ2, x:T  if  Γ = Γ1 ∘ Γ2  and  ⊢ S : Γ  and  Γ1 ⊢ v : T
            T-Var: Γ1, x:T, Γ2 ⊢ x : T  if  un(Γ1, Γ2)
            Q-Env: q(Γ)  if  ∀x:T ∈ Γ. q(T)
            E-App: (S; E[x1 x2]) ⟶ (S ∼^q x1; E[[y ↦ x2]t])  if  S(x1) = q λy:T. t
            E-Bool: (S; E[q b]) ⟶ (S, x ↦ q b; E[x])  if  x fresh
        "#]],
    );
}

#[test]
fn a_side_stays_under_its_negation_or_range() {
    let rules = "Γ1 ∘ Γ2 ⊢ t : T    if not Γ1 ∘ ∅ ⊢ t : T    (Denied)\n\
                 Γ ⊢ t : T    if ∀x:T' ∈ Γ. un(Γ ∘ Γ)    (Each)";
    shows(
        &extending("linear.lan", rules),
        &["Denied", "Each"],
        expect![[r#"
        Denied: Γ ⊢ t : T  if  Γ = Γ1 ∘ Γ2  and  not ∃Γ'. Γ' = Γ1 ∘ ∅ ∧ Γ' ⊢ t : T
        Each: Γ ⊢ t : T  if  ∀x:T' ∈ Γ. ∃Γ'. Γ' = Γ ∘ Γ ∧ un(Γ')
    "#]],
    );
}

#[test]
fn sequences_and_quantifiers_print_as_they_can_be_read() {
    let names = ["F-Object", "S-Extends", "MT-Super", "T-Invk", "T-SCast", "T-Method", "T-Table", "R-Invk"];
    shows(
        &extending("featherweight-java.lan", ""),
        &names,
        expect![[r#"
            F-Object: fields(Object) = •
            S-Extends: C <: D  if  CT(C) = class C extends D { ... }
            MT-Super: mtype(m, C) = B1, ..., Bn → B  if  CT(C) = class C extends D { C1 f1; ...; Cj fj; K M1 ... Mk }  and  not _ m(...) { return _; } ∈ {M1, ..., Mk}  and  mtype(m, D) = B1, ..., Bn → B
            T-Invk: Γ ⊢ e0.m(e1, ..., en) : C  if  Γ ⊢ e0 : C0  and  mtype(m, C0) = D1, ..., Dn → C  and  Γ ⊢ ei : Ci for i ∈ 1..n  and  Ci <: Di for i ∈ 1..n
            T-SCast: Γ ⊢ (C) e0 : C  if  Γ ⊢ e0 : D  and  not C <: D  and  not D <: C
            T-Method: C0 m(C1 x1, ..., Cn xn) { return e0; } OK in C  if  x1:C1, ..., xn:Cn, this:C ⊢ e0 : B0  and  B0 <: C0  and  CT(C) = class C extends D { ... }  and  mtype(m, D) = D1, ..., Dk → D0 implies (C1, ..., Cn) = (D1, ..., Dk) ∧ C0 = D0
            T-Table: CT OK  if  Object ∉ dom(CT)  and  ∀C ∈ dom(CT). CT(C) = class C extends _ { ... } ∧ CT(C) OK
            R-Invk: new C(v1, ..., vk).m(u1, ..., un) ⟶ [u1/x1, ..., un/xn, new C(v1, ..., vk)/this]e0  if  mbody(m, C) = x1, ..., xn . e0
        "#]],
    );
}

#[test]
fn the_variable_of_a_quantifier_is_its_own() {
    let rule = "Γ ⊢ x : Bool    if ∀x ∈ dom(Γ). Γ(x) = Bool    (Own)";
    shows(
        &extending("stlc.lan", rule),
        &["Own"],
        expect![[r#"
        Own: Γ ⊢ x : Bool  if  ∀x' ∈ dom(Γ). Γ(x') = Bool
    "#]],
    );
}

#[test]
fn a_caret_raises_what_follows_it() {
    let loaded = extending("gradual.lan", "");
    let wrap = loaded.language.rules.iter().find(|rule| rule.name == Some("Safe-Neg".into())).unwrap();
    expect![[r#"A\;{\Rightarrow}{}^{p}\;B\;\mathsf{safe}\;\mathsf{for}\;\mathrm{neg}(p)"#]]
        .assert_eq(&Printer::new(&loaded.language.grammar).tex_formula(&wrap.conclusion));
}

#[test]
fn misused_shorthands_are_explained() {
    let items = "
---------    ---------
Top <: Top   Top <: Bool

Top <: T    if ∀T1. T1 <: T    (Unranged)
Top <: T    if T <: Top for T <: Bool    (No-Range)
Top <: T    if T <: Top, T <:    (Half)
Top <: T

function _ ⊔ _ : Type -> Type

Process p ::= (νxl) e    @bind(x, l in e)

judgment known l

------------ Named
known first
";
    reports(
        "records.lan",
        items,
        expect![[r#"
        syntax at `---------`: rules cannot stand side by side (put each below the last, or write it on one line: `conclusion  if premise  (Name)`)
        no-parse at `∀T1. T1 <: T`: nothing says which values this `∀` ranges over (write `∀x ∈ S. F`, or `∀x. F implies G`)
        no-parse at `T <: Top for T <: Bool`: this ranges over nothing (write `x ∈ S`, `x:T ∈ Γ` or `i ∈ 1..n` as its range)
        no-parse at `<:`: expected a Type after `<:`
        syntax at `Top <: T`: this is not a declaration, and as a rule it has no bar (put three or more dashes on a line above its conclusion, with no blank line; or end a rule on one line with two blanks and `(Name)`)
        malformed-item at `_ ⊔ _`: this notation has 2 places, but the function has 1 parameter (write one `_` for each argument)
        bad-declaration at `x`: `x` does not occur in this production (`xl` is one word, and so a keyword: put blanks between its metavariables)
        no-parse at `first`: `first` is neither a keyword nor a metavariable (for the program's name `first`, write it in backticks, or add `def first = first`)
    "#]],
    );
}

#[test]
fn only_the_broken_declaration_is_reported() {
    let items = "
judgment e reduces to e1, ..., e2', e'

------------------ Broken-Use
true reduces to true

function _ ⊔ _  Type, Type -> Type

T1 <: T1 ⊔ T2    (Join)
T1 <: Tpo        (Misspelt)
";
    reports(
        "records.lan",
        items,
        expect![[r#"
        bad-declaration at `...`: the two sides of these dots must differ in one index only (write them as in `l1:T1, ..., ln:Tn`)
        syntax at `⊔`: expected `:` and the function's sorts, found `⊔`
        no-parse at `Tpo`: `Tpo` is neither a keyword nor a metavariable (did you mean `Top`?)
    "#]],
    );
}

#[test]
fn a_broken_soundness_property_is_not_replaced_by_the_unasked_one() {
    let broken =
        |name: &str| extending("stlc.lan", &format!("property {name}:\n  ∅ ⊢ e :")).language.incomplete;
    assert_eq!([broken("progress"), broken("other")], [true, false]);
}

#[test]
fn a_cast_that_is_applied_is_bracketed() {
    shows(
        &extending("gradual.lan", ""),
        &["Wrap"],
        expect![[r#"
            Wrap: (V : A → B ⇒^p A' → B') W ↦ V (W : A' ⇒^neg(p) A) : B ⇒^p B'
        "#]],
    );
}
