//! A list written with `...` has at least one item, and one with `....` at least two. The model's sequences
//! may be empty, so the typing rules are made to ask for that.

use std::sync::Arc;

use model::{Formula, Item, Language, Prim, Relation, Term, TermKind, role};

use crate::ott::{Definition, Element};

pub(super) fn bound(definition: &Definition, language: &mut Language) {
    for rule in &mut language.rules {
        let mut bounds = Vec::new();
        if rule.conclusion.as_judgment().is_some_and(|(name, _)| name == role::TYPE_OF) {
            rule.conclusion.walk_terms(&mut |term| add_bounds(definition, term, &mut bounds));
        }
        if !bounds.is_empty() {
            Arc::make_mut(rule).premises.extend(bounds);
        }
    }
}

fn add_bounds(definition: &Definition, term: &Term, bounds: &mut Vec<Formula>) {
    let Some((name, arguments)) = term.as_cons() else { return };
    let elements = definition.production(name).into_iter().flat_map(|production| &production.elements);
    let lists = elements.filter_map(|it| if let Element::List(list) = it { Some(list.least) } else { None });
    let mut sequences = Vec::new();
    arguments.iter().for_each(|argument| collect(argument, &mut sequences));
    // Binders move lists about, so each is held only to what all of the production's lists must have.
    let Some(least) = lists.min().filter(|&least| least > 0) else { return };
    for items in sequences {
        let [Item::Range(_, range)] = items else { continue };
        let Some(first) = range.from.index_value() else { continue };
        let (last, shortest) = match &range.to.kind {
            TermKind::Prim(Prim::Sub, parts) => (&parts[0], first + least as i64),
            _ => (&range.to, first + least as i64 - 1),
        };
        let bound =
            Formula::relation(Relation::AtLeast, last.unplaced(), TermKind::Int(shortest.into()).into());
        bounds.extend((!bounds.contains(&bound)).then_some(bound));
    }
}

fn collect<'t>(argument: &'t Term, sequences: &mut Vec<&'t [Item]>) {
    match &argument.kind {
        TermKind::Seq(items) => sequences.push(items),
        TermKind::Bind { binder, body, .. } => {
            [binder, body].into_iter().for_each(|it| collect(it, sequences))
        }
        _ => {}
    }
}
