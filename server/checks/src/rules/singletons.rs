//! Metavariables that are used once, where that looks like a slip.
//!
//! Most are not: `if true then e1 else e2 ⟶ e1` ignores `e2` on purpose. But a premise's whole
//! result, a whole place of a premise, and a part of the term being typed are there to be used.

use model::{Code, Fault, Grammar, Symbol, Term, TermKind, code, role};

use super::flow::{Flow, Meta, PremiseKind, occurrences};
use super::{Findings, Sorts};

const UNUSED_RESULT: Code = code!(Warning, "unused-result");
pub(crate) const SINGLE_USE: Code = code!(Warning, "single-use");

pub(super) fn check(grammar: &Grammar, sorts: &Sorts, flow: &Flow, findings: &mut Findings) {
    // Any other fault in the rule is likely to be the same slip, seen from its other end.
    if !findings.blamed.is_empty() {
        return;
    }
    let is_single = |meta: &Meta| flow.count(*meta) == 1 && !sorts.is_given(meta.sort);
    for premise in flow.premises.iter().filter(|premise| !premise.negated) {
        for place in &premise.outputs {
            let Some(meta) = Meta::of(place).filter(is_single) else { continue };
            let (code, message) = match premise.kind {
                PremiseKind::Moded(name) | PremiseKind::Modeless(name) if narrows(grammar, name, meta) => {
                    continue;
                }
                PremiseKind::Moded(_) | PremiseKind::Equation => {
                    (UNUSED_RESULT, format!("this premise's result, {meta}, is never used"))
                }
                PremiseKind::Modeless(_) => (SINGLE_USE, format!("{meta} is used only once")),
                PremiseKind::Condition => continue,
            };
            let help = match grammar.inferred {
                true => "use it, unless it is enough that there is one".to_string(),
                false => format!("use it, or write `_` if any `{}` will do", meta.sort),
            };
            findings.blame(meta, Fault::new(code, flow.at(place.node), message).help(help));
        }
    }
    if !findings.blamed.is_empty() || flow.judgment.is_none_or(|name| name != role::TYPE_OF) {
        return;
    }
    let subjects = flow.inputs.iter().copied().filter(|input| is_compound_subject(sorts, input));
    for (meta, node) in occurrences(subjects) {
        let sort = sorts.base(meta.sort);
        if is_single(&meta) && (sort == role::EXPRESSION || sort == role::TYPE) {
            let message = format!("{meta} is used only once, so this rule does not check it");
            let help = match grammar.inferred {
                true => "mention it in a premise, unless anything may stand here",
                false => "mention it in a premise, or write `_` if anything may stand here",
            };
            findings.blame(meta, Fault::new(SINGLE_USE, flow.at(node), message).help(help));
        }
    }
}

/// Whether the metavariable asks for more than its place does, as `G` does in `A <: G`. Then `_` would not do.
fn narrows(grammar: &Grammar, judgment: Symbol, meta: Meta) -> bool {
    let mut places = grammar.judgment(&judgment).into_iter().flat_map(|judgment| &judgment.places);
    grammar.lexicon.declared && places.all(|place| place.var.category != Some(meta.sort))
}

/// A constructor's term that is no environment.
fn is_compound_subject(sorts: &Sorts, term: &Term) -> bool {
    matches!(term.kind, TermKind::Cons(..))
        && occurrences([term]).iter().all(|(meta, _)| !sorts.is_environment(meta.sort))
}
