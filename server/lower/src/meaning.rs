//! What an Ott definition leaves to its provers, and so needs a meaning before it can run.
//!
//! Each such [`Gap`] gets rules or a function of its own name: those that its notation implies, or
//! else a stand-in that makes any question which reaches it undecided. A `meaning` item of a `.lan`
//! file has that name too, and so replaces them as any restated item does.

mod arithmetic;
mod conditions;
mod fresh;
mod homs;
mod lengths;
mod lists;
mod roles;
mod sequences;
mod stores;
mod template;
mod unflagged;

use std::sync::Arc;

use model::{
    Clause, Code, Fault, Formula, FormulaKind, Function, ItemId, Language, Origin, Rule, Symbol, Term,
    TermKind, Type, code, wording::counted,
};
use rustc_hash::FxHashMap;

use crate::ott::{Definition, Element, Meaning, PROVER_TEXT, Production, SortKind};
pub(crate) use arithmetic::comparison;
pub use roles::options;
pub use template::side_file;

const NO_MEANING: Code = code!(Warning, "no-meaning");

/// A side condition, or a meta production that is no substitution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub name: Symbol,
    pub origin: Origin,
    /// As the production spells it.
    pub written: String,
    pub operands: Vec<Term>,
    /// The category of a meta production. A side condition has none.
    pub result: Option<Symbol>,
}

pub(crate) fn gaps(definition: &Definition) -> Vec<Gap> {
    let gap = |production: &Production| {
        let (name, origin) = (production.name, production.origin);
        let (operands, result) = match (&production.meaning, &production.template.kind) {
            (Meaning::Condition, _) => {
                let places = &definition.grammar.judgment(&name)?.places;
                (places.iter().map(|place| Term::from(place.var)).collect(), None)
            }
            (Meaning::Opaque, TermKind::Cons(_, operands)) if !is_connective(definition, production) => {
                let operands = operands.iter().map(Term::unplaced).collect();
                (operands, Some(definition.sorts[production.sort].category))
            }
            _ => return None,
        };
        Some(Gap { name, origin, written: production.written(), operands, result })
    };
    definition.productions.iter().filter_map(gap).collect()
}

impl Production {
    /// Its elements, with each list from `1` to `n`.
    pub fn written(&self) -> String {
        spelt(&self.elements, "")
    }
}

fn spelt(elements: &[Element], index: &str) -> String {
    let word = |element: &Element| match element {
        Element::Token(token) => token.to_string(),
        Element::Slot(slot) => {
            let root = slot.name.trim_end_matches('\'');
            format!("{root}{index}{}", &slot.name[root.len()..])
        }
        Element::List(list) => {
            let dots = list.separator.map_or("..".into(), |separator| format!("{separator} .. {separator}"));
            format!("{} {dots} {}", spelt(&list.item, "1"), spelt(&list.item, "n"))
        }
    };
    elements.iter().map(word).collect::<Vec<_>>().join(" ")
}

impl Gap {
    pub(crate) fn rule(&self, id: ItemId, premises: Vec<Formula>, terms: Vec<Term>) -> Rule {
        Rule {
            id,
            name: Some(self.name),
            premises,
            conclusion: FormulaKind::Judgment(self.name, terms).into(),
        }
    }

    pub(crate) fn function(&self, id: ItemId, body: Term) -> Function {
        function(id, self.name, self.operands.clone(), body)
    }
}

fn function(id: ItemId, name: Symbol, patterns: Vec<Term>, body: Term) -> Function {
    let parameters = vec![Type::Unstated; patterns.len()];
    let clauses = vec![Clause { node: body.node, patterns, guard: None, body }];
    Function { id, name, parameters, result: Type::Unstated, clauses }
}

/// The definition as the machine runs it.
pub fn runnable(definition: &Definition, written: &Language) -> Language {
    let mut language = written.clone();
    for gap in gaps(definition) {
        // Nobody wrote it, so it has no place at which it could be blamed.
        let id = ItemId { key: syntax::key([gap.name.as_str()]), ..gap.origin.item };
        let production = definition.production(gap.name);
        if gap.result.is_some() {
            let body = production.and_then(|it| {
                arithmetic::numeral(definition, it).or_else(|| stores::operation(definition, it))
            });
            language.functions.push(Arc::new(gap.function(id, body.unwrap_or(TermKind::Missing.into()))));
            continue;
        }
        let cases = (production.and_then(|it| {
            arithmetic::condition(definition, it).or_else(|| homs::condition(definition, it))
        }))
        .or_else(|| conditions::infer(&written.grammar, written.grammar.judgment(&gap.name)?));
        let cases = cases.unwrap_or_else(|| vec![(vec![FormulaKind::Missing.into()], gap.operands.clone())]);
        for (occurrence, (premises, terms)) in (0..).zip(cases) {
            language.rules.push(Arc::new(gap.rule(ItemId { occurrence, ..id }, premises, terms)));
        }
    }
    let is_beyond_reach = |premise: &Formula| is_for_provers(definition, premise);
    for rule in language.rules.iter_mut().filter(|rule| rule.premises.iter().any(is_beyond_reach)) {
        let premises = Arc::make_mut(rule).premises.iter_mut().filter(|premise| is_beyond_reach(premise));
        premises.for_each(|premise| premise.kind = FormulaKind::Missing);
    }
    // Substitution would go wrong under a binder that is not known as one.
    language.incomplete |= !definition.unread_binders.is_empty();
    language.incomplete |= !unflagged::faults(definition, written).is_empty();
    fresh::pick(&mut language);
    lengths::bound(definition, &mut language);
    crate::naturals::bound(&mut language);
    language
}

/// A formula over formulas, such as a quantifier. No `meaning` can speak of its operands.
fn is_connective(definition: &Definition, production: &Production) -> bool {
    definition.sorts[production.sort].kind == SortKind::Formula
}

/// Whether the premise holds a prover's text, or a connective that the model does not have.
fn is_for_provers(definition: &Definition, premise: &Formula) -> bool {
    let is_unknown = |name: Symbol| {
        name == PROVER_TEXT || definition.production(name).is_some_and(|it| is_connective(definition, it))
    };
    premise.any_term(|term| called(term).is_some_and(is_unknown))
}

/// The gaps that have only a stand-in, with the rules and functions that need each.
fn open<'a>(gaps: &'a [Gap], language: &Language) -> Vec<(&'a Gap, usize)> {
    let is_missing = |formula: &Formula| formula.kind == FormulaKind::Missing;
    let conditions = language.rules.iter().filter(|rule| rule.premises.iter().any(is_missing));
    let is_blank =
        |function: &&Arc<Function>| function.clauses.iter().any(|it| it.body.kind == TermKind::Missing);
    let names = conditions
        .filter_map(|rule| rule.name)
        .chain(language.functions.iter().filter(is_blank).map(|it| it.name));
    let mut needs: FxHashMap<Symbol, Vec<ItemId>> = names.map(|name| (name, Vec::new())).collect();
    let mut need =
        |name: Symbol, by| needs.get_mut(&name).filter(|it| it.last() != Some(&by)).map(|it| it.push(by));
    for rule in &language.rules {
        for premise in &rule.premises {
            premise.walk(&mut |part| _ = part.as_judgment().and_then(|(name, _)| need(name, rule.id)));
        }
        rule.formulas()
            .for_each(|it| it.walk_terms(&mut |term| _ = called(term).and_then(|name| need(name, rule.id))));
    }
    for function in &language.functions {
        for clause in &function.clauses {
            clause.body.walk(&mut |term| _ = called(term).and_then(|name| need(name, function.id)));
        }
    }
    gaps.iter()
        .filter_map(|gap| Some((gap, needs.get(&gap.name)?.len())))
        .filter(|(_, uses)| *uses > 0)
        .collect()
}

fn called(term: &Term) -> Option<Symbol> {
    if let TermKind::Call(name, _) = term.kind { Some(name) } else { None }
}

/// What keeps some rules of a [`runnable`] definition, or of one that uses it, from running.
pub fn faults(definition: &Definition, language: &Language) -> Vec<Fault> {
    let gaps = gaps(definition);
    let unexplained = open(&gaps, language).into_iter().map(|(gap, uses)| {
        let Gap { name, written, .. } = gap;
        let (rules, verb) = (counted(uses, "rule"), if uses == 1 { "needs" } else { "need" });
        let what = if gap.result.is_some() { "TERM" } else { "FORMULA" };
        let is_partial = language.rules.iter().filter(|rule| rule.name == Some(*name)).count() > 1;
        let message = match is_partial {
            true => {
                format!("no hom says what `{written}` means where a natural number would fall below zero")
            }
            false => format!("`{written}` has no meaning that can be run, and {rules} {verb} one"),
        };
        let help = match definition.production(*name).and_then(|it| definition.unmarked_binder(it)) {
            Some(binder) => format!(
                "a substitution needs bindspecs: add one, as in `(+ bind x in e +)`, to `{}`",
                binder.written()
            ),
            None => format!("add `meaning {name}: {what}` to a `.lan` file that uses this one"),
        };
        Fault::new(NO_MEANING, gap.origin, message).help(help)
    });
    let is_written = |rule: &&Arc<Rule>| gaps.iter().all(|gap| Some(gap.name) != rule.name);
    let premises = language.rules.iter().flat_map(|rule| {
        let missing = rule.premises.iter().filter(|premise| premise.kind == FormulaKind::Missing);
        missing.filter(move |_| is_written(&rule)).map(move |premise| {
            let name = rule.name.map_or("", |name| name.as_str());
            Fault::new(
                NO_MEANING,
                rule.id.at(premise.node),
                format!("a premise of `{name}` has a meaning only in a prover"),
            )
            .help(format!("state the rule `{name}` again in a `.lan` file that uses this one"))
        })
    });
    let binders = definition.unread_binders.iter().map(|origin| {
        Fault::new(NO_MEANING, *origin, "this bindspec cannot be run, so no search is made")
            .help("say what is bound as `bind x in t`")
    });
    unexplained.chain(premises).chain(binders).chain(unflagged::faults(definition, language)).collect()
}
