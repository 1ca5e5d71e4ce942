//! One spelling for a name that a production binds in several places.
//!
//! `letrec f x = e1 in e2` has a binder of `f` around each of `e1` and `e2`, and each is spelt by
//! itself. The notation shows only one, so a number that either needs must go on both.

use model::{Grammar, Item, Symbol, Term, TermKind};

use super::numbered;

/// A binder of the production, and the element of a sequence that it belongs to.
type Slot = (Vec<model::Var>, usize);

/// Renames the binders of the constructor's arguments where those of one slot differ.
pub(super) fn agree(grammar: &Grammar, term: &mut Term) {
    let Some((name, _)) = term.as_cons().filter(|_| binders(term) > 1) else { return };
    let mut templates = grammar.categories.iter().flat_map(|it| &it.productions).map(|it| &it.term);
    let Some(template) = templates.find(|it| it.as_cons().is_some_and(|own| own.0 == name)) else { return };

    let mut spellings: Vec<((Slot, usize), Vec<Symbol>)> = Vec::new();
    each_scope(template, term, 0, &mut |slot, scope| {
        for (place, name) in bound(scope).into_iter().enumerate() {
            match spellings.iter_mut().find(|(key, _)| key.0 == slot && key.1 == place) {
                Some((_, names)) => names.extend((!names.contains(&name)).then_some(name)),
                None => spellings.push(((slot.clone(), place), vec![name])),
            }
        }
    });
    for ((slot, place), mut names) in spellings.into_iter().filter(|(_, names)| names.len() > 1) {
        let stem = names.iter().copied().min_by_key(|name| name.len()).unwrap_or(name);
        let unused = (1..).map(|number| numbered(stem, number)).find(|&name| !mentions(term, name));
        each_scope(template, term, 0, &mut |own, scope| {
            if own == slot {
                names.retain(|&name| bound(scope).get(place) == Some(&name) || !mentions(scope, name));
            }
        });
        let new = names.first().copied().or(unused).unwrap_or(stem);
        each_scope(template, term, 0, &mut |own, scope| {
            if own == slot {
                rename(scope, place, new);
            }
        });
    }
}

/// How many scopes the constructor has, side by side.
fn binders(term: &Term) -> usize {
    let mut count = 0;
    term.for_each_child(&mut |child| {
        count += match child.kind {
            TermKind::Bind { .. } => 1,
            TermKind::Seq(_) | TermKind::Tuple(_) => binders(child),
            _ => 0,
        }
    });
    count
}

fn each_scope(template: &Term, term: &mut Term, row: usize, visit: &mut dyn FnMut(Slot, &mut Term)) {
    if let (TermKind::Bind { binder, .. }, TermKind::Bind { .. }) = (&template.kind, &term.kind) {
        let (own_row, variables) = (matches!(binder.kind, TermKind::Member { .. }), binder.metavariables());
        if !variables.is_empty() {
            visit((variables, if own_row { row } else { 0 }), term);
        }
    }
    match (&template.kind, &mut term.kind) {
        (TermKind::Bind { body: template, .. }, TermKind::Bind { body, .. }) => {
            each_scope(template, body, row, visit)
        }
        (TermKind::Cons(_, templates), TermKind::Cons(_, parts))
        | (TermKind::Tuple(templates), TermKind::Tuple(parts)) => {
            templates.iter().zip(parts).for_each(|(template, part)| each_scope(template, part, row, visit))
        }
        (TermKind::Seq(templates), TermKind::Seq(items)) => {
            for (row, item) in items.iter_mut().enumerate() {
                if let (Some(template), Item::One(part)) = (templates.first(), item) {
                    each_scope(template.term(), part, row, visit);
                }
            }
        }
        _ => {}
    }
}

fn bound(scope: &Term) -> Vec<Symbol> {
    let mut names = Vec::new();
    if let TermKind::Bind { sort, binder, .. } = &scope.kind {
        binder.walk(&mut |part| match part.kind {
            TermKind::Name { sort: own, text } if own == *sort => names.push(text),
            _ => {}
        });
    }
    names
}

fn mentions(term: &Term, name: Symbol) -> bool {
    term.any(|part| matches!(part.kind, TermKind::Name { text, .. } if text == name))
}

/// The scope does not mention `new`, so inner binders of the old name may change with it.
fn rename(scope: &mut Term, place: usize, new: Symbol) {
    let (TermKind::Bind { sort, .. }, Some(&old)) = (&scope.kind, bound(scope).get(place)) else { return };
    let sort = *sort;
    scope.walk_mut(&mut |part| {
        if part.kind == (TermKind::Name { sort, text: old }) {
            part.kind = TermKind::Name { sort, text: new };
        }
    });
}
