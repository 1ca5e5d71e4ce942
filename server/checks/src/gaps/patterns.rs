//! What the rules, values and contexts of one constructor ask of its arguments.
//!
//! Whatever cannot be followed is taken to match, so that it hides a gap and never invents one.

use model::{Origin, Symbol, Term, TermKind};
use smallvec::SmallVec;

use crate::shapes::{assertions, required_value};
use crate::signature::{Signature, head, mentions};
use crate::survey::{Reduction, Survey};

/// Below this depth a pattern is not followed.
const DEEPEST: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Any,
    Value,
    /// A term that can still take a step.
    Reducible,
    /// A value with this constructor.
    Form(Symbol, Vec<Pattern>),
}

/// One way in which a term is accounted for: it steps, or it is a value or an error.
pub(crate) struct Case<'a> {
    pub patterns: Vec<Pattern>,
    pub written: &'a Term,
    pub at: Origin,
    pub kind: CaseKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CaseKind {
    /// A production of `Value` or `Error`.
    Result,
    /// A context, or a rule that does a context's work.
    Frame,
    Reduction,
}

/// What a rule's premises say of its metavariables.
#[derive(Default)]
struct Conditions {
    values: SmallVec<[Symbol; 4]>,
    stepped: Option<Symbol>,
}

/// The cases of a constructor whose production has these slots. `None` if one has another arity.
pub(crate) fn cases<'a>(survey: &Survey<'a>, name: Symbol, slots: &[Term]) -> Option<Vec<Case<'a>>> {
    let signature = survey.signature;
    let mut found = Vec::new();
    let mut add = |written: &'a Term, at, kind, conditions: &Conditions| {
        let args = written.as_cons().map(|(_, args)| args).filter(|args| args.len() == slots.len())?;
        let patterns = arguments(signature, slots, args, conditions, 0);
        found.extend(patterns.map(|patterns| Case { patterns, written, at, kind }));
        Some(())
    };
    for reduction in survey.reductions(name) {
        let conditions = conditions(survey, reduction);
        let kind = if conditions.stepped.is_some() { CaseKind::Frame } else { CaseKind::Reduction };
        add(reduction.change.before, reduction.rule.id.at(reduction.change.before.node), kind, &conditions)?;
    }
    for listed in signature.productions(name) {
        let (line, production) = (listed.line.name, listed.production);
        if survey.evaluates_in(line) {
            add(&production.term, production.origin, CaseKind::Frame, &Conditions::default())?;
        } else if signature.holds_values(line) || signature.holds_errors(line) {
            add(&production.term, production.origin, CaseKind::Result, &Conditions::default())?;
        }
    }
    Some(found)
}

fn conditions(survey: &Survey, reduction: &Reduction) -> Conditions {
    let mut found = Conditions::default();
    if reduction.rule.premises.is_empty() {
        return found;
    }
    let signature = survey.signature;
    let premises = assertions(&reduction.rule.premises);
    let values = premises.iter().filter_map(|premise| required_value(signature, premise));
    found.values = values.filter_map(Term::metavariable).map(|var| var.name).collect();

    // A congruence has one step among its premises, and rebuilds its source around the result.
    let judgment = |formula: &model::Formula| formula.as_judgment().map(|(name, _)| name);
    let mut steps =
        premises.iter().filter(|premise| judgment(premise) == judgment(&reduction.rule.conclusion));

    if let (Some(step), None) = (steps.next(), steps.next())
        && let Some(inner) = survey.main_change(step)
        && let Some((before, after)) = inner.before.metavariable().zip(inner.after.metavariable())
        && !signature.is_value_variable(inner.after)
        && !found.values.contains(&after.name)
        && head(reduction.change.before) == head(reduction.change.after)
        && mentions(reduction.change.before, before)
    {
        found.stepped = Some(before.name);
    }
    found
}

/// `None` if the case is about an error, or evaluates something other than an expression.
fn arguments(
    signature: &Signature,
    slots: &[Term],
    args: &[Term],
    conditions: &Conditions,
    depth: usize,
) -> Option<Vec<Pattern>> {
    let argument = |(slot, arg)| match holds_program(signature, slot) {
        true if depth == DEEPEST => Some(Pattern::Any),
        true => pattern(signature, arg, conditions, depth + 1),
        false => (!is_evaluated(signature, arg, conditions)).then_some(Pattern::Any),
    };
    slots.iter().zip(args).map(argument).collect()
}

fn pattern(signature: &Signature, term: &Term, conditions: &Conditions, depth: usize) -> Option<Pattern> {
    let is_value = |term: &Term| {
        signature.is_value_variable(term)
            || term.metavariable().is_some_and(|var| conditions.values.contains(&var.name))
    };
    if let Some((name, args)) = term.as_cons() {
        let slots =
            signature.declarations(name).map(|found| found.args()).find(|slots| slots.len() == args.len());
        match slots {
            Some(slots) if signature.value_productions(name).next().is_some() => {
                return Some(Pattern::Form(name, arguments(signature, slots, args, conditions, depth)?));
            }
            _ if signature.error_productions(name).next().is_some() => return None,
            _ => {}
        }
    }
    Some(match &term.kind {
        TermKind::Plug { .. } => Pattern::Any,
        _ if is_evaluated(signature, term, conditions) => Pattern::Reducible,
        TermKind::Cons(..) => Pattern::Value,
        TermKind::Seq(_) | TermKind::Tuple(_) => {
            let is_open = |part: &Term| !is_value(part) && is_program_variable(signature, part);
            if term.any(is_value) && !term.any(is_open) { Pattern::Value } else { Pattern::Any }
        }
        _ if is_value(term) => Pattern::Value,
        _ if signature.category(term).is_some_and(|category| signature.holds_errors(category)) => {
            return None;
        }
        _ => Pattern::Any,
    })
}

fn is_evaluated(signature: &Signature, term: &Term, conditions: &Conditions) -> bool {
    term.any(|part| match part.metavariable() {
        Some(var) if conditions.stepped.is_some() => conditions.stepped == Some(var.name),
        _ => signature.is_hole(part),
    })
}

fn is_program_variable(signature: &Signature, term: &Term) -> bool {
    signature.category(term).is_some_and(|category| {
        signature.holds_values(category) || signature.programs == Some(signature.base(category))
    })
}

/// Whether a slot of a production holds an expression, or a sequence of them, outside any binder.
pub(crate) fn holds_program(signature: &Signature, slot: &Term) -> bool {
    match &slot.kind {
        TermKind::Seq(items) => items.iter().any(|item| holds_program(signature, item.term())),
        TermKind::Tuple(parts) => parts.iter().any(|part| holds_program(signature, part)),
        _ => is_program_variable(signature, slot),
    }
}

impl Pattern {
    pub fn has_reducible(&self) -> bool {
        match self {
            Pattern::Form(_, parts) => parts.iter().any(Pattern::has_reducible),
            other => *other == Pattern::Reducible,
        }
    }
}
