//! The rules that a classic file does not write: for variables, for contexts, and for errors in contexts.

use model::{
    Fault, Formula, FormulaKind, Grammar, Language, NodeId, Prim, Production, Relation, Rule, Symbol, Term,
    TermKind, Var, role,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binders::is_placeholder;
use super::{CANNOT_RUN, var};
use crate::classic::name;

/// `Gamma |- x : T` if `Gamma(x) = T`, already complete.
pub(super) fn variable(written: &Language) -> Option<Rule> {
    let is_typing =
        |rule: &Rule| rule.conclusion.as_judgment().is_some_and(|(head, _)| head == role::TYPE_OF);
    let typing = written.rules.iter().find(|rule| is_typing(rule))?;
    let is_variable = |production: &&Production| {
        production.term.as_var().is_some_and(|var| var.name == Grammar::TERM_NAMES)
    };
    let origin =
        written.grammar.productions(role::EXPRESSION).find(is_variable).map(|production| production.origin);
    let origin = origin
        .or(written.grammar.categories.first().map(|line| line.id.whole()))
        .unwrap_or(typing.id.whole());

    let (gamma, sort) = (var(name::GAMMA, None), var("T", None));
    let variable = var(Grammar::TERM_NAMES, Some(Grammar::TERM_NAMES.into()));
    let entry = TermKind::Prim(Prim::Lookup, vec![gamma.clone(), variable.clone()]).into();
    let premise =
        Formula { node: origin.node, kind: FormulaKind::relation(Relation::Equal, entry, sort.clone()) };
    let conclusion = Formula {
        node: origin.node,
        kind: FormulaKind::Judgment(role::TYPE_OF.into(), vec![gamma, variable, sort]),
    };
    Some(Rule { id: origin.item, name: Some("variable".into()), premises: vec![premise], conclusion })
}

/// For each frame `F`, `F[E] --> F[E']` and, unless it handles errors, `F[E] --> E`: as a user would write them.
pub(super) fn frames(written: &Language, faults: &mut Vec<Fault>) -> Vec<Rule> {
    let grammar = &*written.grammar;
    let Some(contexts) = grammar.contexts() else { return Vec::new() };
    let is_hole =
        |var: Var| grammar.category_of(var).map_or(var.name == "C", |category| category == contexts.name);
    let errors = grammar.productions(role::ERROR).filter_map(|production| production.term.as_cons());
    let errors: FxHashSet<Symbol> = errors.map(|(head, _)| head).collect();
    let has_errors = grammar.productions(role::ERROR).next().is_some();
    let sources = sources(written);

    let mut rules = Vec::new();
    for Production { origin, term: frame, .. } in grammar.productions(&contexts.name) {
        if frame.kind == TermKind::Hole || frame.as_var().is_some_and(is_hole) {
            continue;
        }
        let mut holes = 0;
        frame.walk(&mut |term| holes += usize::from(term.as_var().is_some_and(is_hole)));
        if holes != 1 {
            let root = contexts.roots.first().map_or("C", |root| root.as_str());
            let message = format!("a context has one hole, but this has {holes}");
            faults.push(
                Fault::new(CANNOT_RUN, *origin, message)
                    .help(format!("write `{root}` once, where evaluation happens")),
            );
            continue;
        }
        let node = origin.node;
        let fill = |hole: &str| filled(frame, hole, grammar, &is_hole);
        let rule = |name: &str, premise, target| Rule {
            id: origin.item,
            name: Some(name.into()),
            premises: vec![premise],
            conclusion: step(node, fill("e0"), target),
        };
        rules.push(rule("context", step(node, var("e0", None), var("e0'", None)), fill("e0'")));
        let candidates = frame.as_cons().and_then(|(head, _)| sources.get(&head));
        let mut candidates = candidates.into_iter().flatten();
        if has_errors && !candidates.any(|source| handles(frame, source, &is_hole, &errors)) {
            let is_error =
                Formula { node, kind: FormulaKind::Is(Box::new(var("e0", None)), role::ERROR.into()) };
            rules.push(rule("error-context", is_error, var("e0", None)));
        }
    }
    rules
}

fn step(node: NodeId, source: Term, target: Term) -> Formula {
    Formula { node, kind: FormulaKind::Judgment(role::STEP.into(), vec![source, target]) }
}

/// The sources of the reduction rules, by their constructor.
fn sources(written: &Language) -> FxHashMap<Symbol, Vec<&Term>> {
    let mut sources: FxHashMap<Symbol, Vec<&Term>> = FxHashMap::default();
    for rule in &written.rules {
        if let Some((judgment, [source, ..])) = rule.conclusion.as_judgment()
            && judgment == role::STEP
            && let Some((head, _)) = source.as_cons()
        {
            sources.entry(head).or_default().push(source);
        }
    }
    sources
}

/// Whether `source` has an error where `frame` has its hole.
fn handles(frame: &Term, source: &Term, is_hole: &dyn Fn(Var) -> bool, errors: &FxHashSet<Symbol>) -> bool {
    match (&frame.kind, &source.kind) {
        (TermKind::Var(var), TermKind::Cons(head, _)) => is_hole(*var) && errors.contains(head),
        (TermKind::Cons(one, frames), TermKind::Cons(other, sources)) if one == other => {
            frames.iter().zip(sources).any(|(frame, source)| handles(frame, source, is_hole, errors))
        }
        (TermKind::Bind { body: frame, .. }, TermKind::Bind { body: source, .. }) => {
            handles(frame, source, is_hole, errors)
        }
        _ => false,
    }
}

/// The frame with `hole` in its hole, and a metavariable of its own at each other place.
fn filled(frame: &Term, hole: &str, grammar: &Grammar, is_hole: &dyn Fn(Var) -> bool) -> Term {
    let (mut frame, mut count) = (frame.clone(), 0);
    frame.walk_mut(&mut |term| {
        let Some(written) = term.as_var().filter(|var| !is_placeholder(var)) else { return };
        let value = grammar.category_of(written).filter(|category| *category == role::VALUE);
        count += 1;
        term.kind = match value {
            _ if is_hole(written) => var(hole, None).kind,
            Some(_) => var(&format!("v{count}"), value).kind,
            None => var(&format!("e{count}"), None).kind,
        };
    });
    frame
}
