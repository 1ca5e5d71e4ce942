//! Modes: every input of a premise, and every output of the conclusion, must get a value.
//!
//! Values start at the conclusion's inputs and spread through the premises, in any order. A type
//! that the rule mentions twice needs no source, since unification will find it.

use model::{Code, Fault, NodeId, Term, TermKind, code, role};
use rustc_hash::FxHashSet;

use super::flow::{Flow, Meta, Occurrence, Premise, PremiseKind, mentions, occurrences, split_pattern};
use super::{Findings, Sorts};

const UNSUPPLIED_INPUT: Code = code!(Warning, "unsupplied-input");
const UNBOUND_OUTPUT: Code = code!(Warning, "unbound-output");

/// One way to run a premise.
struct Direction {
    needs: Vec<Occurrence>,
    gives: Vec<Occurrence>,
}

pub(super) fn check(sorts: &Sorts, flow: &Flow, findings: &mut Findings) {
    let mut known = known_at_start(sorts, flow);
    let mut waiting: Vec<Vec<Direction>> = flow.premises.iter().map(|it| directions(flow, it)).collect();
    loop {
        let before = waiting.len();
        waiting.retain(|directions| {
            let ready = directions.iter().find(|it| it.needs.iter().all(|(meta, _)| known.contains(meta)));
            ready.map(|ready| known.extend(ready.gives.iter().map(|(meta, _)| *meta))).is_none()
        });
        if waiting.len() < before {
            continue;
        }
        let Some((meta, node)) = first_cause(&waiting, &known) else { break };
        known.insert(meta);
        if let Some(fault) = under_call(flow, meta, UNSUPPLIED_INPUT) {
            findings.blame(meta, fault);
            known.extend(occurrences(flow.inputs.iter().copied()).iter().map(|it| it.0));
            continue;
        }
        if let Some(fault) = repeated(flow, meta, node) {
            findings.blame(meta, fault);
            continue;
        }
        let fault = Fault::new(UNSUPPLIED_INPUT, flow.at(node), format!("nothing supplies {meta}"));
        let help = suggestion(flow, meta).unwrap_or_else(|| {
            "this premise needs its value: take it from the conclusion's inputs, or compute it in another premise"
                .into()
        });
        findings.blame(meta, fault.help(help));
    }
    for (meta, node) in occurrences(flow.outputs.iter().copied()) {
        if known.contains(&meta) || is_free_by_design(sorts, flow, meta) {
            continue;
        }
        if let Some(fault) = under_call(flow, meta, UNBOUND_OUTPUT) {
            findings.blame(meta, fault);
            continue;
        }
        let fault = Fault::new(UNBOUND_OUTPUT, flow.at(node), format!("nothing determines {meta}"));
        let help = suggestion(flow, meta).unwrap_or_else(|| {
            format!("write a `{}` here, or add a premise that computes {meta}", meta.sort)
        });
        findings.blame(meta, fault.help(help));
    }
}

fn known_at_start(sorts: &Sorts, flow: &Flow) -> FxHashSet<Meta> {
    let mut known = FxHashSet::default();
    flow.inputs.iter().for_each(|input| outside_calls(input, &mut known));
    let is_rule = flow.judgment.is_some();
    for term in flow.terms() {
        term.walk(&mut |term| {
            // A binder that is built, and not matched, gets a fresh name.
            if let TermKind::Bind { binder, .. } = &term.kind {
                known.extend(Meta::of(binder).filter(|binder| sorts.is_names(binder.sort)));
            }
            known.extend(Meta::of(term).filter(|meta| {
                sorts.is_given(meta.sort) || is_rule && sorts.is_guessable(meta.sort) && flow.count(*meta) > 1
            }));
        });
    }
    known
}

fn outside_calls(term: &Term, found: &mut FxHashSet<Meta>) {
    found.extend(Meta::of(term));
    if !matches!(term.kind, TermKind::Call(..)) {
        term.for_each_child(&mut |child| outside_calls(child, found));
    }
}

/// The fault for a metavariable without a value, if the inputs do mention it: that is then in a call.
fn under_call(flow: &Flow, meta: Meta, code: Code) -> Option<Fault> {
    let (_, node) = occurrences(flow.inputs.iter().copied()).into_iter().find(|it| it.0 == meta)?;
    let message = format!("nothing supplies {meta}: a function is not run backwards to match an input");
    Some(Fault::new(code, flow.at(node), message).help(
        "match the function's results instead; if it fills a hole, declare contexts with `[]`, and write `E[e]`",
    ))
}

fn directions(flow: &Flow, premise: &Premise) -> Vec<Direction> {
    let direction = |inputs: &[&Term], outputs: &[&Term]| {
        let (mut gives, mut needs) = (Vec::new(), occurrences(inputs.iter().copied()));
        outputs.iter().for_each(|output| split_pattern(output, &mut gives, &mut needs));
        Direction { needs, gives }
    };
    if premise.negated {
        // What occurs only under `not` is quantified there. All else must come from outside.
        let outside = |meta: Meta| {
            let positive = flow.premises.iter().filter(|other| !other.negated).flat_map(Premise::terms);
            mentions(&positive.chain(flow.outputs.iter().copied()).collect::<Vec<_>>(), meta)
        };
        let mut needs = occurrences(premise.terms());
        needs
            .retain(|(meta, _)| outside(*meta) || flow.count(*meta) == 1 && mentions(&premise.inputs, *meta));
        return vec![Direction { needs, gives: Vec::new() }];
    }
    match (premise.kind, &premise.outputs[..]) {
        (PremiseKind::Equation, &[left, right]) => {
            let mut both = vec![direction(&[right], &[left]), direction(&[left], &[right])];
            // The likelier direction comes first, since it is the one that gets the blame.
            both.sort_by_key(|direction| direction.gives.is_empty());
            both
        }
        _ => vec![direction(&premise.inputs, &premise.outputs)],
    }
}

/// A missing value that no waiting premise would give; or, if they wait on each other, the first.
fn first_cause(waiting: &[Vec<Direction>], known: &FxHashSet<Meta>) -> Option<Occurrence> {
    let likeliest = || waiting.iter().filter_map(|directions| directions.first());
    let mut missing =
        likeliest().flat_map(|it| &it.needs).filter(|(meta, _)| !known.contains(meta)).peekable();
    let first = missing.peek().copied();
    let is_given = |meta: &Meta| likeliest().any(|it| it.gives.iter().any(|(given, _)| given == meta));
    missing.find(|(meta, _)| !is_given(meta)).or(first).copied()
}

/// One input of the conclusion may name another metavariable twice where it should name this one.
fn repeated(flow: &Flow, meta: Meta, node: NodeId) -> Option<Fault> {
    let (twice, at) = flow.inputs.iter().filter(|_| suggestion(flow, meta).is_none()).find_map(|input| {
        let operands =
            input.as_cons()?.1.iter().filter_map(|operand| Some((Meta::of(operand)?, operand.node)));
        let alike: Vec<Occurrence> = operands.filter(|(other, _)| other.sort == meta.sort).collect();
        (1..alike.len())
            .find(|&place| alike[..place].iter().any(|it| it.0 == alike[place].0))
            .map(|place| alike[place])
    })?;
    let fault = Fault::new(
        UNSUPPLIED_INPUT,
        flow.at(at),
        format!("nothing supplies {meta}, and {twice} stands here twice"),
    );
    Some(fault.help(format!("did you mean {meta}?")).related(flow.at(node), "this premise needs it"))
}

/// Whether an output that nothing determines is meant to range over its whole sort.
fn is_free_by_design(sorts: &Sorts, flow: &Flow, meta: Meta) -> bool {
    if flow.judgment.is_none() {
        return false;
    }
    // As the value received in `c?x.P —c?v→ P[v/x]`, which the label passes in.
    if flow.outputs.iter().filter(|output| mentions(&[output], meta)).count() > 1 {
        return true;
    }
    // `nil : List T` and `error : T` are as papers have them. A value of every type is not,
    // though one of every effect is.
    let is_whole_type = flow.judgment.is_some_and(|name| name == role::TYPE_OF)
        && (meta.sort == role::TYPE || flow.outputs.len() == 1)
        && flow.outputs.iter().any(|output| Meta::of(output) == Some(meta));
    sorts.is_guessable(meta.sort) && !(is_whole_type && flow.inputs.iter().any(|it| sorts.is_value_form(it)))
}

/// Another metavariable of the same sort that is used only once is likely what was meant.
fn suggestion(flow: &Flow, meta: Meta) -> Option<String> {
    let sources = flow.premises.iter().flat_map(|premise| &premise.outputs).chain(&flow.inputs);
    let (other, _) = occurrences(sources.copied())
        .into_iter()
        .find(|(other, _)| other.sort == meta.sort && *other != meta && flow.count(*other) == 1)?;
    Some(format!("did you mean {other}?"))
}
