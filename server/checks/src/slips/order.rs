//! Two rules that step different operands of one operator, neither of which waits for the other.
//!
//! A calculus may mean that: under full β or in parallel, anything can step. So only an operator that
//! computes with the data of its operands, and needs values for both, is reported.

use model::{Code, Fault, Language, Rule, Symbol, Term};
use rustc_hash::FxHashMap;

use crate::signature::{Signature, alike};

const OVERLAPPING_STEPS: Code = model::code!(Warning, "overlapping-steps");

/// A rule that steps one operand of any term with its constructor.
struct Congruence<'a> {
    rule: &'a Rule,
    whole: &'a Term,
    operands: &'a [Term],
    place: usize,
}

#[derive(Default)]
struct Operator<'a> {
    congruences: Vec<Congruence<'a>>,
    redexes: Vec<&'a [Term]>,
}

pub(crate) fn check(signature: &Signature, language: &Language) -> Vec<Fault> {
    let (mut operators, mut order) = (FxHashMap::<Symbol, Operator>::default(), Vec::new());
    for rule in language.rules.iter().filter(|_| !signature.is_classic()) {
        let Some(step) = signature.step(&rule.conclusion) else { continue };
        for change in signature.components(&step) {
            let Some((name, operands)) = change.before.as_cons() else { continue };
            order.extend((!operators.contains_key(&name)).then_some(name));
            let operator = operators.entry(name).or_default();
            match stepped(signature, rule, change.before, change.after) {
                Some(place) => {
                    operator.congruences.push(Congruence { rule, whole: change.before, operands, place })
                }
                None => operator.redexes.push(operands),
            }
        }
    }
    order.iter().filter_map(|name| overlap(signature, &operators[name])).collect()
}

fn stepped(signature: &Signature, rule: &Rule, before: &Term, after: &Term) -> Option<usize> {
    let ((name, operands), (other, results)) = before.as_cons().zip(after.as_cons())?;
    let [premise] = &rule.premises[..] else { return None };
    let inner = signature.components(&signature.step(premise)?);
    let is_general = name == other && operands.iter().all(|operand| operand.as_var().is_some());
    let is_stepped =
        |(operand, result)| inner.iter().any(|it| alike(it.before, operand) && alike(it.after, result));
    operands.iter().zip(results).position(is_stepped).filter(|_| is_general)
}

fn overlap(signature: &Signature, operator: &Operator) -> Option<Fault> {
    const MOST_COMPARED: usize = 16;
    let congruences = || operator.congruences.iter().take(MOST_COMPARED);
    let ignores = |one: &Congruence, other: &Congruence| {
        one.operands.get(other.place).is_some_and(|operand| !signature.is_value_variable(operand))
    };
    let is_strict = |places: [usize; 2]| {
        operator.redexes.iter().any(|redex| {
            let operands = places.map(|place| redex.get(place).filter(|operand| signature.is_value(operand)));
            let is_data = |operand: &&Term| operand.as_cons().is_some_and(|(_, parts)| !parts.is_empty());
            operands.iter().all(Option::is_some) && operands.iter().flatten().any(is_data)
        })
    };
    let (left, right) = congruences().flat_map(|left| congruences().map(move |right| (left, right))).find(
        |(left, right)| {
            left.place < right.place
                && ignores(left, right)
                && ignores(right, left)
                && is_strict([left.place, right.place])
        },
    )?;
    let [first, second] = [left.place, right.place].map(|place| signature.show(&right.operands[place]));
    let message = format!(
        "this steps `{second}` in `{}` whether or not `{first}` is a value, so reduction is not deterministic",
        signature.show(right.whole)
    );
    let fault = Fault::new(OVERLAPPING_STEPS, right.rule.id.at(right.operands[left.place].node), message);
    let other = left.rule.id.at(left.rule.conclusion.node);
    Some(
        fault
            .help(format!("write a value in place of `{first}`"))
            .related(other, "this rule steps the other operand"),
    )
}
