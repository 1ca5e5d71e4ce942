//! Scopes: a bound name must not leave its binder.
//!
//! Matching `λx. e` opens the binder, and from then on `e` is *open*: it may mention `x`. So may
//! what premises compute from it. An open metavariable may reach the conclusion's outputs only
//! under a binder of `x`, under a substitution for `x`, or beside `x` itself, as in a closure.

use model::{Code, Fault, NodeId, Prim, Term, TermKind, code, role};
use rustc_hash::FxHashSet;

use super::flow::{Flow, Meta, Occurrence, Premise, PremiseKind, mentions, occurrences};
use super::{Findings, Sorts};

const ESCAPING_VARIABLE: Code = code!(Warning, "escaping-variable");

pub(super) fn check(sorts: &Sorts, flow: &Flow, findings: &mut Findings) {
    for (name, binder) in opened_binders(sorts, flow) {
        let scope = Scope { sorts, name };
        let open = scope.open_metavariables(flow);
        let exposed = scope.exposed(&flow.outputs);
        let leaks: Vec<_> = exposed.iter().filter(|(meta, _)| open.contains(meta)).collect();
        let escape = |node, message: String| {
            Fault::new(ESCAPING_VARIABLE, flow.at(node), message).related(flow.at(binder), "it is bound here")
        };
        let carries_name = exposed.iter().find(|(meta, _)| *meta == name);
        match (leaks.first(), carries_name) {
            (Some((meta, node)), None) => {
                let fault = escape(*node, format!("{name} escapes its binder: {meta} may mention it"));
                let help = format!(
                    "substitute for {name}, bind it again, or add the premise `{} ∉ fv({})`",
                    name.name, meta.name
                );
                findings.blame(*meta, fault.help(help));
            }
            (None, Some((_, node))) if is_alone(flow, name) => {
                let fault = escape(*node, format!("{name} escapes its binder"));
                findings.blame(name, fault.help("outside its binder, a bound name means nothing"));
            }
            _ => {}
        }
        for premise in &flow.premises {
            let Some((environment, (meta, node))) = scope.unextended(flow, premise, &open) else { continue };
            let message =
                format!("{name} escapes its binder: {meta} may mention it, and {environment} lacks it");
            findings.blame(meta, escape(node, message).help(format!("extend {environment} with {name}")));
        }
    }
}

/// Whether the name is all that an output holds, so that nothing beside it could be its scope.
fn is_alone(flow: &Flow, name: Meta) -> bool {
    matches!(flow.outputs[..], [output] if Meta::of(output) == Some(name))
}

/// The names whose binders the rule matches. A name that an input also has free is not opened.
fn opened_binders(sorts: &Sorts, flow: &Flow) -> Vec<Occurrence> {
    let results = flow.premises.iter().filter(|it| !it.negated).flat_map(|premise| &premise.outputs);
    let mut binders: Vec<Occurrence> = Vec::new();
    for pattern in flow.inputs.iter().chain(results) {
        pattern.walk(&mut |term| {
            let TermKind::Bind { binder, .. } = &term.kind else { return };
            for (name, node) in occurrences([&**binder]) {
                if sorts.is_names(name.sort) && binders.iter().all(|(other, _)| *other != name) {
                    binders.push((name, node));
                }
            }
        });
    }
    binders.retain(|&(name, _)| Scope { sorts, name }.exposed(&flow.inputs).iter().all(|it| it.0 != name));
    binders
}

struct Scope<'a> {
    sorts: &'a Sorts,
    name: Meta,
}

impl Scope<'_> {
    fn open_metavariables(&self, flow: &Flow) -> FxHashSet<Meta> {
        let (mut open, mut seen) = (FxHashSet::default(), FxHashSet::from_iter([self.name]));
        self.match_patterns(&flow.inputs, false, &mut open, &mut seen);
        for premise in flow.premises.iter().filter(|premise| !premise.negated) {
            let inherits = match premise.kind {
                PremiseKind::Moded(judgment) => {
                    // An environment that takes the name closes a value over it, but not a type.
                    self.any_open(&premise.inputs, &open)
                        && (judgment == role::TYPE_OF || !mentions(&premise.inputs, self.name))
                }
                PremiseKind::Equation => self.any_open(&premise.outputs, &open),
                PremiseKind::Modeless(_) | PremiseKind::Condition => false,
            };
            self.match_patterns(&premise.outputs, inherits, &mut open, &mut seen);
        }
        // A side condition on both the name and the metavariable is taken to keep them apart.
        for premise in flow.premises.iter().filter(|it| it.negated || !is_computation(it)) {
            let terms: Vec<_> = premise.terms().collect();
            if mentions(&terms, self.name) {
                open.retain(|meta| !mentions(&terms, *meta));
            }
        }
        open
    }

    /// Notes which of the patterns' new metavariables are open. All are, if the matched term is.
    fn match_patterns(
        &self,
        patterns: &[&Term],
        term_is_open: bool,
        open: &mut FxHashSet<Meta>,
        seen: &mut FxHashSet<Meta>,
    ) {
        let outside = self.exposed(patterns);
        let mut inside = Vec::new();
        for pattern in patterns {
            pattern.walk(&mut |term| match &term.kind {
                TermKind::Bind { binder, body, .. } if mentions(&[binder], self.name) => {
                    inside.extend(occurrences([&**body]))
                }
                _ => {}
            });
        }
        for (meta, _) in outside.iter().chain(&inside) {
            let is_open = term_is_open || outside.iter().all(|(other, _)| other != meta);
            if seen.insert(*meta) && is_open && self.may_mention(*meta) {
                open.insert(*meta);
            }
        }
    }

    fn may_mention(&self, meta: Meta) -> bool {
        !self.sorts.is_names(meta.sort) && self.sorts.can_hold(meta.sort, self.name.sort)
    }

    fn any_open(&self, terms: &[&Term], open: &FxHashSet<Meta>) -> bool {
        self.exposed(terms).iter().any(|(meta, _)| open.contains(meta))
    }

    /// The metavariables that the terms hold outside any scope of the name.
    fn exposed(&self, terms: &[&Term]) -> Vec<Occurrence> {
        let mut found = Vec::new();
        terms.iter().for_each(|term| self.collect_exposed(term, &mut found));
        found
    }

    fn collect_exposed(&self, term: &Term, found: &mut Vec<Occurrence>) {
        match &term.kind {
            TermKind::Bind { binder, .. } if mentions(&[binder], self.name) => {}
            TermKind::Subst { new, old, .. } if mentions(&[old], self.name) => {
                self.collect_exposed(new, found)
            }
            // What a function makes of its arguments is not known here.
            TermKind::Call(..) | TermKind::Prim(Prim::Size, _) => {}
            _ => {
                found.extend(Meta::of(term).map(|meta| (meta, term.node)));
                term.for_each_child(&mut |child| self.collect_exposed(child, found));
            }
        }
    }

    /// A premise that judges an open term in the conclusion's own environment, which has no
    /// entry for the name: that environment, and the open term.
    fn unextended(
        &self,
        flow: &Flow,
        premise: &Premise,
        open: &FxHashSet<Meta>,
    ) -> Option<(Meta, (Meta, NodeId))> {
        let places = match premise.kind {
            PremiseKind::Moded(judgment) if judgment != role::STEP => &premise.inputs,
            PremiseKind::Modeless(_) => &premise.outputs,
            _ => return None,
        };
        let exposed = self.exposed(places);
        let is_keyed = |meta: &Meta| self.sorts.is_keyed_by(meta.sort, self.name.sort);
        let is_inherited = |meta: &Meta| flow.inputs.iter().any(|input| Meta::of(input) == Some(*meta));
        let environment = places.iter().filter_map(|place| Meta::of(place)).find(is_keyed)?;
        if exposed.iter().any(|(meta, _)| *meta == self.name || is_keyed(meta) && !is_inherited(meta)) {
            return None;
        }
        Some((environment, exposed.into_iter().find(|(meta, _)| open.contains(meta))?))
    }
}

fn is_computation(premise: &Premise) -> bool {
    match premise.kind {
        PremiseKind::Moded(_) | PremiseKind::Equation => true,
        PremiseKind::Condition => false,
        // `x notFreeIn e` keeps the name apart; `Γ, X ⊢ T type` only brings it into scope.
        PremiseKind::Modeless(_) => premise.outputs.iter().any(|place| Meta::of(place).is_none()),
    }
}
