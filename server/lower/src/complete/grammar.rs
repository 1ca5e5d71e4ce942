//! The categories of a classic language, with those that it leaves implicit.

use model::{
    Builtin, Category, FormulaKind, Grammar, ItemId, Production, Rule, Symbol, Term, TermKind, Var, role,
};
use rustc_hash::FxHashSet;

use super::binders::{self, Shapes};
use super::var;
use crate::classic::name;

/// The category of a map's keys, where no line declares it.
const LOCATION: &str = "Location";

pub(super) fn complete(written: &Grammar, shapes: &Shapes) -> Grammar {
    let expressions =
        written.productions(role::EXPRESSION).filter_map(|production| production.term.as_cons());
    let expressions: FxHashSet<Symbol> = expressions.map(|(head, _)| head).collect();
    let included: FxHashSet<Symbol> =
        (written.productions(role::VALUE).chain(written.productions(role::ERROR)))
            .filter_map(|production| written.category_of(production.term.as_var()?))
            .collect();

    let mut grammar = Grammar { categories: Vec::new(), ..written.clone() };
    let mut keys = Vec::new();
    for line in written.categories.iter().filter(|line| line.name != name::RELATION) {
        let mut category = line.clone();
        if let Some((key, value)) = map_of(line) {
            let keys_category = written.category_of(key).unwrap_or(LOCATION.into());
            keys.push((line.id, keys_category, key.name));
            let values = written.category_of(value).unwrap_or(role::EXPRESSION.into());
            category.builtin = Some(Builtin::Map(keys_category, values));
            category.productions.clear();
        }
        // As in `Value V ::= (tt) | NV`, where `NV ::= (zero) | (succ NV)`.
        let mut heads = line.productions.iter().filter_map(|production| production.term.as_cons());
        if line.name != role::EXPRESSION
            && included.contains(&line.name)
            && heads.any(|(head, _)| expressions.contains(&head))
        {
            category.subset_of = Some(role::EXPRESSION.into());
        }
        let is_subset = category.subset_of.is_some();
        for production in &mut category.productions {
            pattern(&mut production.term, shapes);
            let is_lone = production.term.as_var().is_some();
            production.term.walk_mut(&mut |term| {
                let TermKind::Var(var) = &mut term.kind else { return };
                let named = written.category_of(*var);
                // In a subset a letter is only a hint, unless it names a subset too.
                let restricts = |name: &Symbol| {
                    !is_subset
                        || is_lone
                        || *name == role::VALUE
                        || *name == line.name
                        || included.contains(name)
                };
                var.category = var.category.or(named.filter(restricts));
                if is_lone && var.name == Grammar::TYPE_NAMES {
                    var.category = Some(var.name);
                }
            });
        }
        grammar.categories.push(category);
    }

    for (id, name, root) in keys {
        if grammar.productions(&name).next().is_none() {
            let locations = declared(&mut grammar, id, &name, &root);
            (locations.builtin, locations.runtime) = (Some(Builtin::Name), true);
        }
    }
    let id = written.categories.first().map_or(ItemId::default(), |line| line.id);
    for sort in [Grammar::TERM_NAMES, Grammar::TYPE_NAMES] {
        declared(&mut grammar, id, sort, sort).builtin = Some(Builtin::Name);
    }
    let environments = Builtin::Map(Grammar::TERM_NAMES.into(), role::TYPE.into());
    declared(&mut grammar, id, name::GAMMA, name::GAMMA).builtin = Some(environments);
    if shapes.binds(Grammar::TYPE_NAMES) {
        let types = declared(&mut grammar, id, role::TYPE, "T");
        let term = var(Grammar::TYPE_NAMES, Some(Grammar::TYPE_NAMES.into()));
        if !types.productions.iter().any(|production| production.term.kind == term.kind) {
            types.productions.push(Production {
                origin: types.id.whole(),
                term,
                distinct: Vec::new(),
                notation: None,
            });
        }
    }
    grammar
}

/// The key and the value of a line such as `Heap H ::= (map L V)`.
pub(super) fn map_of(line: &Category) -> Option<(Var, Var)> {
    let [production] = &line.productions[..] else { return None };
    match production.term.as_cons()? {
        (head, [key, value]) if head == "map" && line.name != role::EXPRESSION && line.name != role::TYPE => {
            key.as_var().zip(value.as_var()).filter(|_| line.subset_of.is_none())
        }
        _ => None,
    }
}

/// Writes out the binders that a production such as `(abs T R)` leaves implicit.
fn pattern(term: &mut Term, shapes: &Shapes) {
    let mut apart = term.clone();
    // Each occurrence of a metavariable in a production is independent, so none may tie two binders together.
    let mut names = Vec::new();
    apart.walk_mut(&mut |term| {
        if let TermKind::Var(var) = &mut term.kind
            && !binders::is_placeholder(var)
        {
            names.push(var.name);
            var.name = Symbol::new(&names.len().to_string());
        }
    });
    let conclusion = FormulaKind::Judgment(name::VALUE.into(), vec![apart]).into();
    let rule = Rule { id: ItemId::default(), name: None, premises: Vec::new(), conclusion };
    let Ok(mut rule) = binders::open(&rule, shapes) else { return };
    rule.conclusion.for_each_term_mut(&mut |opened| *term = opened.clone());
    term.walk_mut(&mut |term| {
        if let TermKind::Var(var) = &mut term.kind
            && let Ok(number) = var.name.parse::<usize>()
        {
            var.name = names[number - 1];
        }
    });
}

/// The category's first line, which is added if there is none.
fn declared<'a>(grammar: &'a mut Grammar, id: ItemId, name: &str, root: &str) -> &'a mut Category {
    let index = grammar.categories.iter().position(|category| category.name == name).unwrap_or_else(|| {
        grammar.categories.push(Category::new(id, name.into(), vec![root.into()]));
        grammar.categories.len() - 1
    });
    &mut grammar.categories[index]
}
