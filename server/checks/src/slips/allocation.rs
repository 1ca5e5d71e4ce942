//! A step that picks a location which is not in the store, returns it, and leaves it out of the store.

use model::{Code, Fault, Formula, FormulaKind, Prim, Relation, Rule, Term, TermKind};

use crate::shapes::assertions;
use crate::signature::{Signature, alike, mentions};

const LOST_ALLOCATION: Code = model::code!(Warning, "lost-allocation");

pub(super) fn check(signature: &Signature, rule: &Rule) -> Option<Fault> {
    let (location, store) = assertions(&rule.premises).into_iter().find_map(picked)?;
    let parts = signature.components(&signature.step(&rule.conclusion)?);
    let var = location.as_var()?;
    let is_new = parts.iter().all(|part| !mentions(part.before, var));
    let is_returned = parts.iter().any(|part| mentions(part.after, var));
    let kept = parts.iter().find(|part| alike(part.before, store) && alike(part.after, store))?;
    // With two stores, a location may be fresh for both and enter only one.
    if !is_new || !is_returned || parts.iter().filter(|part| !alike(part.before, part.after)).count() > 1 {
        return None;
    }
    let (location, store) = (signature.show(location), signature.show(store));
    let help = match signature.is_classic() {
        true => format!(
            "add a premise `(update {store} {location} V {store}')`, and step to the store `{store}'`"
        ),
        false => format!("step to the store `{store}[{location} ↦ …]`"),
    };
    let message =
        format!("this step returns the new location `{location}`, but does not add it to `{store}`");
    Some(Fault::new(LOST_ALLOCATION, rule.id.at(kept.after.node), message).help(help))
}

/// The location and the store of `(fresh H V L)` or `a ∉ dom(μ)`.
fn picked(premise: &Formula) -> Option<(&Term, &Term)> {
    match &premise.kind {
        FormulaKind::Judgment(name, args) if *name == "fresh" && args.len() == 3 => {
            Some((&args[2], &args[0]))
        }
        FormulaKind::Relation(Relation::NotIn, location, keys) => match &keys.kind {
            TermKind::Prim(Prim::Domain, stores) => Some((location, stores.first()?)),
            _ => Some((location, keys)),
        },
        _ => None,
    }
}
