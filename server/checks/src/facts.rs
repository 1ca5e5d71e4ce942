//! What a hover says of a constructor, a type or a metavariable, as plain text.

use std::fmt;

use model::{Language, Origin, Rule, Symbol, Term, Var, role};
use rustc_hash::FxHashSet;

use crate::gaps::patterns::{Case, CaseKind, Pattern, cases};
use crate::shapes::required_value;
use crate::signature::{Declaration, Signature, head};
use crate::slips::sorts;
use crate::survey::Survey;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstructorFacts {
    /// The production, as it is declared.
    pub signature: String,
    pub category: Symbol,
    pub declared: Origin,
    pub roles: Vec<Role>,
    pub typing_rules: Vec<Excerpt>,
    pub reduction_rules: Vec<Excerpt>,
    pub is_type: bool,
    /// Of a type: the productions of the values that have it.
    pub canonical_forms: Vec<Excerpt>,
    /// Of a type: the productions of the expressions that take those values apart.
    pub elimination_forms: Vec<Excerpt>,
}

/// A production or a rule, on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub at: Origin,
    pub name: Option<Symbol>,
    pub text: String,
}

/// The part that a constructor plays. Types are given as text, in the user's notation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Type,
    /// A value for which no typing rule names a type.
    Value,
    CanonicalForm(String),
    EliminationForm(String),
    Error,
    ErrorHandler,
    /// It steps without looking into its arguments.
    Derived,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Role::Type => f.write_str("type constructor"),
            Role::Value => f.write_str("value"),
            Role::CanonicalForm(of) => write!(f, "value, a canonical form of `{of}`"),
            Role::EliminationForm(of) => write!(f, "elimination form of `{of}`"),
            Role::Error => f.write_str("error"),
            Role::ErrorHandler => f.write_str("error handler"),
            Role::Derived => f.write_str("derived form"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetavariableFacts {
    pub category: Symbol,
    pub declared: Origin,
    /// It stands for a whole binder, whose body has the category.
    pub binder: bool,
    /// Its place in the rule gave the category, and not its name.
    pub by_position: bool,
}

/// One entry for each category that declares the name.
pub fn constructor_facts(signature: &Signature, language: &Language, name: Symbol) -> Vec<ConstructorFacts> {
    let survey = Survey::new(signature, language);
    let mut declarations: Vec<_> = signature.declarations(name).collect();
    if declarations.is_empty() {
        declarations.extend(signature.productions(name).next());
    }
    declarations.into_iter().map(|declared| describe(&survey, name, declared)).collect()
}

fn describe(survey: &Survey, name: Symbol, declared: Declaration) -> ConstructorFacts {
    let signature = survey.signature;
    let is_type = declared.line.name == role::TYPE;
    // A name may be both a type and an expression, or both a label and a process.
    let is_about =
        |term: &Term| !is_type && term.as_cons().is_none_or(|(_, args)| args.len() == declared.args().len());
    let typings = survey.typings(name).iter().filter(|found| is_about(found.typing.subject));
    let reductions = survey.reductions(name).iter().filter(|found| is_about(found.change.before));
    ConstructorFacts {
        signature: signature.printer().production(declared.production),
        category: declared.line.name,
        declared: declared.production.origin,
        roles: if is_type { vec![Role::Type] } else { roles(survey, name, declared) },
        typing_rules: typings.map(|found| rule_excerpt(signature, found.rule)).collect(),
        reduction_rules: reductions.map(|found| rule_excerpt(signature, found.rule)).collect(),
        is_type,
        canonical_forms: if is_type { canonical_forms(survey, name) } else { Vec::new() },
        elimination_forms: if is_type { elimination_forms(survey, name) } else { Vec::new() },
    }
}

fn roles(survey: &Survey, name: Symbol, declared: Declaration) -> Vec<Role> {
    let signature = survey.signature;
    let mut roles = Vec::new();
    if signature.value_productions(name).next().is_some() {
        let types = survey.typings(name).iter().filter_map(|found| found.typing.assigned.as_cons());
        roles.extend(types.map(|(head, _)| Role::CanonicalForm(signature.title(head))));
        roles.extend(roles.is_empty().then_some(Role::Value));
    }
    roles.extend(signature.error_productions(name).next().map(|_| Role::Error));
    roles.extend(
        eliminated(survey, name, declared)
            .into_iter()
            .map(|head| Role::EliminationForm(signature.title(head))),
    );
    let is_error = |term: &Term| {
        term.as_cons().is_some_and(|(head, _)| signature.error_productions(head).next().is_some())
    };
    let handles = survey.reductions(name).iter().any(|found| {
        !is_error(found.change.after)
            && found.change.before.as_cons().is_some_and(|(_, args)| args.iter().any(is_error))
    });
    roles.extend(handles.then_some(Role::ErrorHandler));
    if roles.is_empty() && signature.holds_programs(declared.line.name) && !survey.reductions(name).is_empty()
    {
        roles.push(Role::Derived);
    }
    roles.dedup();
    roles
}

/// The types whose values the constructor takes apart.
///
/// An argument is taken apart if a step matches its constructor. Big steps, store accesses and
/// machines do not show that, so there the typing of the first argument decides.
fn eliminated(survey: &Survey, name: Symbol, declared: Declaration) -> Vec<Symbol> {
    let signature = survey.signature;
    let is_result =
        signature.value_productions(name).chain(signature.error_productions(name)).next().is_some();
    let cases = cases(survey, name, declared.args()).unwrap_or_default();
    let steps = || cases.iter().filter(|case| case.kind == CaseKind::Reduction);

    let required =
        |position| survey.typings(name).iter().filter_map(move |found| survey.argument_type(found, position));
    let mut types = Vec::new();
    for position in 0..declared.args().len() {
        for case in steps() {
            let Pattern::Form(form, _) = &case.patterns[position] else { continue };
            match required(position).next() {
                Some(_) => types.extend(required(position).filter_map(head)),
                None => {
                    types.extend(survey.typings(*form).iter().filter_map(|found| head(found.typing.assigned)))
                }
            }
        }
    }

    let hides_form = |case: &Case| {
        let rule = survey.reductions(name).iter().find(|found| found.rule.id == case.at.item);
        rule.is_some_and(|found| {
            found.rule.premises.iter().any(|premise| required_value(signature, premise).is_none())
        })
    };
    if types.is_empty() && !is_result && (steps().next().is_none() || steps().any(hides_form)) {
        types.extend(required(0).filter_map(head));
    }
    let mut seen = FxHashSet::default();
    types.retain(|head| seen.insert(*head));
    types
}

fn canonical_forms(survey: &Survey, name: Symbol) -> Vec<Excerpt> {
    let signature = survey.signature;
    let mut forms = survey.canonical_forms(name);
    let mut seen = FxHashSet::default();
    forms.retain(|form| seen.insert(form.constructor));
    let listed = forms.iter().flat_map(|form| signature.value_productions(form.constructor));
    listed.map(|found| production_excerpt(signature, found)).collect()
}

fn elimination_forms(survey: &Survey, name: Symbol) -> Vec<Excerpt> {
    let signature = survey.signature;
    let lines = signature.grammar.categories.iter().filter(|line| !signature.is_subset(line.name));
    let declared = lines
        .flat_map(|line| line.productions.iter().map(move |production| Declaration { line, production }));
    let eliminates = |found: &Declaration| {
        let head = found.production.term.as_cons().filter(|_| found.line.name != role::TYPE);
        head.is_some_and(|(constructor, _)| eliminated(survey, constructor, *found).contains(&name))
    };
    declared.filter(eliminates).map(|found| production_excerpt(signature, found)).collect()
}

fn production_excerpt(signature: &Signature, found: Declaration) -> Excerpt {
    Excerpt {
        at: found.production.origin,
        name: None,
        text: signature.printer().production(found.production),
    }
}

fn rule_excerpt(signature: &Signature, rule: &Rule) -> Excerpt {
    let premises: Vec<String> = rule.premises.iter().map(|premise| signature.show_formula(premise)).collect();
    let (arrow, and) = if signature.is_classic() { (" <== ", " /\\ ") } else { ("  when  ", "  ∧  ") };
    let mut text = signature.show_formula(&rule.conclusion);
    if !premises.is_empty() {
        text = format!("{text}{arrow}{}", premises.join(and));
    }
    Excerpt { at: rule.id.at(rule.conclusion.node), name: rule.name, text }
}

/// The category of a metavariable. Given its rule, one like `R` in `(abs T R)` is found by its place.
pub fn metavariable_facts(signature: &Signature, rule: Option<&Rule>, var: Var) -> Option<MetavariableFacts> {
    let place =
        rule.and_then(|rule| sorts::of_rule(signature, rule).positions.get(&var.name).map(|found| found.0));
    let placed = place.and_then(|slot| slot.category);
    let named = signature.grammar.category_of(var);
    let named = named.filter(|named| placed.is_none_or(|placed| signature.overlap(*named, placed)));
    let placeholder = match var.name.as_str() {
        model::Grammar::TERM_NAMES => signature.programs,
        model::Grammar::TYPE_NAMES => Some(role::TYPE.into()),
        _ => None,
    };
    let line = signature.grammar.category(&named.or(placed).or(placeholder)?)?;
    Some(MetavariableFacts {
        category: line.name,
        declared: line.id.whole(),
        binder: place.is_some_and(|slot| slot.is_binder() == Some(true)),
        by_position: named.is_none() && placed.is_some(),
    })
}

/// The term of a rule, property or production that has this origin.
pub fn term_at<'a>(language: &'a Language, at: Origin) -> Option<&'a Term> {
    let mut found = None;
    let mut visit = |term: &'a Term| found = found.or((term.node == at.node).then_some(term));
    for rule in language.rules.iter().chain(&language.properties).filter(|rule| rule.id == at.item) {
        rule.formulas().for_each(|formula| formula.walk_terms(&mut visit));
    }
    let productions = language.grammar.categories.iter().flat_map(|line| &line.productions);
    let on_line = productions.filter(|production| production.origin.item == at.item);
    if let Some(production) = on_line.clone().find(|production| production.origin == at) {
        return Some(&production.term);
    }
    on_line.for_each(|production| production.term.walk(&mut visit));
    found.filter(|_| at.node != model::NodeId::WHOLE)
}
