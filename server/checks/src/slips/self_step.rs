//! A rule whose target is its source.
//!
//! A labelled step may loop, as a clock does. In a big-step semantics a value evaluates to itself,
//! and only the other rules tell such a semantics from a small-step one with no contexts.

use model::{Code, Fault, Rule};

use crate::signature::{Signature, alike};

pub(crate) const SELF_STEP: Code = model::code!(Warning, "self-step");

pub(super) fn check(signature: &Signature, rule: &Rule) -> Option<Fault> {
    find(signature, rule, false)
}

/// The cases that [`check`] leaves open, for a language that has turned out to be small-step.
pub(crate) fn check_value(signature: &Signature, rule: &Rule) -> Option<Fault> {
    find(signature, rule, true)
}

fn find(signature: &Signature, rule: &Rule, doubtful: bool) -> Option<Fault> {
    let step = signature.step(&rule.conclusion).filter(|step| !step.labelled)?;
    if !step.changes.iter().all(|change| alike(change.before, change.after)) {
        return None;
    }
    // In `⟨skip, μ⟩ ⇓ μ` the program is used up, though no output stands for it.
    let inputs = rule.conclusion.as_judgment()?.1.iter();
    if inputs
        .take_while(|input| !std::ptr::eq(*input, step.changes[0].before))
        .any(|it| it.as_cons().is_some())
    {
        return None;
    }
    let parts = signature.components(&step);
    let may_be_big_step = !signature.has_frames()
        && (signature.grammar.category(model::role::VALUE).is_none() && rule.premises.is_empty()
            || parts.iter().any(|part| signature.is_value(part.before)));
    if may_be_big_step != doubtful {
        return None;
    }
    let source = signature.show(step.changes[0].before);
    let help = match rule.premises.iter().find_map(|premise| signature.step(premise)) {
        Some(inner) => {
            format!("use the premise's result, `{}`, in the target", signature.show(inner.changes[0].after))
        }
        None => "write the result of the step as the target, or remove the rule".to_owned(),
    };
    let message = format!("`{source}` steps to itself, so a program that reaches it can loop forever");
    Some(Fault::new(SELF_STEP, rule.id.at(rule.conclusion.node), message).help(help))
}
