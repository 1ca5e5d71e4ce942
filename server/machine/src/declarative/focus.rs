//! Running without searching from the root at each step.
//!
//! A congruence rule steps one part of a term and leaves the rest alone. Here it becomes a descent
//! that pushes the rest on a stack. The step returns that stack with the new subterm, and the next
//! step starts from there.

use std::sync::Arc;

use model::{FormulaKind, Rule, Symbol, Term, TermKind, Var};

use super::{contexts, rests::sharing_tails, subtyping};
use crate::{
    Program,
    clause::*,
    code::Op,
    explore::probe::{Listing, is_bag, sum},
    procs::place_variables,
    run::outlet::Outlet,
    variables::{Occurrences, replaced},
};

struct Congruence<'r> {
    /// Which premise steps the part.
    premise: usize,
    before: Var,
    after: &'r Term,
    /// The whole, once the part has stepped.
    result: &'r Term,
    /// A term that holds all else that `result` needs.
    frame: Term,
}

fn congruence<'r>(program: &Program, rule: &'r Rule, number: usize) -> Option<Congruence<'r>> {
    // An equation may apply to a frame once its part has stepped, so none can be set aside.
    let (name, outer) = rule.conclusion.as_judgment().filter(|_| program.equations.is_empty())?;
    let &(input, output) = program.transition(name).get(program.subject(name))?;
    let output = output?;
    let all = Occurrences::of_formulas(rule.formulas());
    rule.premises.iter().enumerate().find_map(|(premise, formula)| {
        let inner =
            formula.as_judgment().filter(|(other, args)| *other == name && args.len() == outer.len())?.1;
        let free = |term: &Term| {
            term.as_var().is_some_and(|var| all.count(var.name) == 2 && program.is_general(var))
        };
        let threaded = (0..outer.len())
            .all(|at| at == input || at == output || outer[at].as_var() == inner[at].as_var());
        let before = inner[input].as_var().filter(|_| threaded && inner.iter().all(free))?;
        let proper =
            outer[input].as_var().is_none() && Occurrences::of_terms([&outer[input]]).count(before.name) == 1;
        let congruent =
            replaced(&outer[input], before.name, &inner[output]).unplaced() == outer[output].unplaced();
        let kept = Occurrences::of_terms([&outer[input]])
            .distinct()
            .into_iter()
            .filter(|var| var.name != before.name);
        let frame = TermKind::Cons(
            Symbol::new(&format!("%frame {number}")),
            kept.map(|var| named(var.name)).collect(),
        );
        (proper && congruent).then(|| Congruence {
            premise,
            before,
            after: &inner[output],
            result: &outer[output],
            frame: frame.into(),
        })
    })
}

fn rules(program: &Program, judgment: Symbol) -> Vec<Arc<Rule>> {
    contexts::rules(program, judgment).iter().map(|(rule, _)| sharing_tails(program, rule)).collect()
}

/// To be run last, before the next state is built.
fn printing(outlet: Option<&Outlet>, rule: &Rule) -> Option<Action> {
    Some(Action::Op(Op::Printed, vec![outlet?.addition(rule)?], any()))
}

/// From `[state…, stack, normal]` to `[state…, stack]`. `normal` is a subterm known to have no step.
pub fn step(program: &Program, judgment: Symbol) -> Definition {
    let transition = program.transition(judgment);
    let (subject, on_bags) = (program.subject(judgment), is_bag(program, judgment));
    let clause = |args: &[Term], mut actions: Vec<Action>, stack: Term| {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for &(input, output) in &transition {
            let kept = var(&format!("kept{input}"));
            inputs.push(if output.is_some() { args[input].clone() } else { kept.clone() });
            outputs.push(output.map_or(kept.clone(), |output| args[output].clone()));
            if output.is_none() {
                actions.insert(0, Action::Match(kept, args[input].clone()));
            }
        }
        let uses = inputs.iter().map(|_| Use::Input).chain([Use::Hidden; 2]).collect();
        inputs.extend([var("stack"), var("normal")]);
        outputs.push(stack);
        Clause { inputs, uses, actions, outputs, binders: Binders::AvoidingInputs, ..Clause::default() }
    };
    let (mut clauses, outlet) = (Vec::new(), Outlet::of(program, judgment));
    if subtyping::judgment(program, judgment, Way::Strict).is_some() {
        let args = place_variables(program, judgment, "place");
        clauses.push(clause(
            &args,
            vec![Action::Premise(FormulaKind::Judgment(judgment, args.clone()).into())],
            var("stack"),
        ));
    }
    for (number, rule) in
        rules(program, judgment).iter().enumerate().filter(|_| clauses.is_empty()).collect::<Vec<_>>()
    {
        let Some((_, args)) = rule.conclusion.as_judgment() else { continue };
        if on_bags && leader(&args[0]).is_some() {
            continue;
        }
        let mut actions: Vec<Action> = rule.premises.iter().cloned().map(Action::Premise).collect();
        let Some(found) = congruence(program, rule, number) else {
            actions.extend(printing(outlet.as_ref(), rule));
            clauses.push(clause(args, actions, var("stack")));
            continue;
        };
        actions.remove(found.premise);
        let part = named(found.before.name);
        actions.insert(0, Action::Op(Op::Other, vec![part.clone(), var("normal")], any()));
        let mut descent = clause(args, actions, var("deeper"));
        descent.outputs = (0..=transition.len()).map(|at| var(&format!("result{at}"))).collect();
        let mut below = descent.inputs[..transition.len()].to_vec();
        below[subject] = part;
        below.extend([var("pushed"), nil()]);
        descent.actions.push(Action::Cons(found.frame, var("stack"), var("pushed")));
        descent.actions.push(Action::Call(Target::Own, below, descent.outputs.clone()));
        clauses.push(descent);
    }
    if on_bags {
        let (bag, position) = (var("bag"), var("position"));
        let actions = vec![
            Action::Call(Target::Key(Key::Position), vec![bag.clone(), int(0)], vec![position.clone()]),
            Action::Op(Op::Nth, vec![bag.clone(), position.clone()], var("element")),
            Action::Call(
                Target::Key(Key::Led(judgment)),
                vec![var("element"), bag.clone(), position],
                vec![var("next")],
            ),
        ];
        clauses.insert(0, clause(&[bag, var("next")], actions, var("stack")));
    }
    let sorts =
        transition.iter().map(|&(input, _)| program.trusted(program.places(judgment)[input].sort)).collect();
    Definition { sorts, ..Definition::new(clauses, transition.len() + 1) }
}

/// The first element that a pattern of bags lists, and the pattern of all the others.
fn leader(pattern: &Term) -> Option<(Term, Term)> {
    let Listing { listed, rest } = Listing::of(pattern)?;
    let (first, others) = listed.split_first()?;
    let others = TermKind::Bag(others.iter().cloned().map(model::Item::One).collect());
    Some((first.clone(), sum(rest.into_iter().chain([others.into()]))))
}

/// A run on a bag gives the turn to its least element that can take it, whatever the order of the rules.
pub fn led(program: &Program, judgment: Symbol) -> Definition {
    let outlet = Outlet::of(program, judgment);
    let clause = |rule: &Rule| {
        let (_, [from, to]) = rule.conclusion.as_judgment()? else { return None };
        let ((first, others), whole) = (leader(from)?, vec![var("bag"), var("position")]);
        let without = Action::Op(Op::Without, whole.clone(), others);
        let premises = rule.premises.iter().cloned().map(Action::Premise);
        let actions = [without].into_iter().chain(premises).chain(printing(outlet.as_ref(), rule)).collect();
        let clause = Clause::new([first].into_iter().chain(whole).collect(), actions, vec![to.clone()]);
        Some(Clause { binders: Binders::AvoidingInputs, ..clause })
    };
    Definition::new(
        contexts::rules(program, judgment).iter().filter_map(|(rule, _)| clause(rule)).collect(),
        1,
    )
}

/// From `[frame, term]` to the term in that frame.
pub fn refill(program: &Program, judgment: Symbol) -> Definition {
    let rules = rules(program, judgment);
    let clause = |found: Congruence| {
        let after = found.after.as_var().map_or_else(any, |var| named(var.name));
        Clause::new(vec![found.frame, after], Vec::new(), vec![found.result.clone()])
    };
    let found = rules.iter().enumerate().filter_map(|(number, rule)| congruence(program, rule, number));
    Definition::new(found.map(clause).collect(), 1)
}
