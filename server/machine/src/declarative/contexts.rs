//! Subsets and evaluation contexts, from their productions.

use std::sync::Arc;

use model::{Formula, FormulaKind, Mode, Relation, Rule, Symbol, Term, TermKind, Var};

use super::rests::{holds_only, plain_range, slots_of};
use crate::{
    Program,
    clause::*,
    code::Op,
    heap::Head,
    signature::{ANY, Fit, SortId},
    variables::{Occurrences, replaced},
};

/// The production as a pattern whose variables are all different, and clash with none of a rule's.
fn pattern(program: &Program, production: &Term) -> Term {
    let grammar = &program.language.grammar;
    let mut pattern = production.unplaced();
    let mut indices = Vec::new();
    production.walk(&mut |part| {
        if let TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) =
            &part.kind
        {
            indices.extend(items.iter().filter_map(|item| match item {
                model::Item::Range(_, bounds) => Some(bounds.index),
                model::Item::One(_) => None,
            }));
        }
    });
    let mut count = 0;
    pattern.walk_mut(&mut |part| match &mut part.kind {
        TermKind::Var(var) if indices.contains(&var.name) => {}
        TermKind::Var(var) if grammar.lexicon.declared && var.category.is_none() => {
            var.name = Symbol::new(&format!("%index {}", var.name));
        }
        TermKind::Var(var) | TermKind::Member { family: var, .. } => {
            count += 1;
            let category = grammar.category_of(*var);
            let sort = program.signature.named(category);
            // In prefix form a letter is only a hint, unless it names a subset.
            let telling = grammar.lexicon.declared || program.trusted(sort) != sort;
            *var = Var {
                name: Symbol::new(&format!("%{}.{count}", var.name)),
                category: category.filter(|_| telling),
            };
        }
        _ => {}
    });
    pattern
}

fn is_context(program: &Program, sort: SortId) -> bool {
    let has_hole = |pattern: &Term| pattern.any(|part| part.kind == TermKind::Hole);
    sort != ANY
        && (program.signature.fit(sort, Head::HOLE) == Fit::Yes
            || program.signature.sort(sort).patterns.iter().any(has_hole))
}

/// A production of a context with `%inner` where its hole is, and the sort of the context that
/// stood there, unless that was the hole itself.
fn frame(program: &Program, production: &Term) -> (Term, Option<SortId>) {
    let mut frame = pattern(program, production);
    let mut contexts: Vec<Var> = Occurrences::of_terms([&frame]).all;
    contexts.retain(|var| is_context(program, program.signature.named(var.category)));
    let mut literal = false;
    frame.walk_mut(&mut |part| {
        if part.kind == TermKind::Hole {
            (*part, literal) = (var("inner"), true);
        }
    });
    match contexts.last().filter(|_| !literal) {
        Some(last) => {
            (replaced(&frame, last.name, &var("inner")), Some(program.signature.named(last.category)))
        }
        None => (frame, None),
    }
}

fn filled(frame: &Term, with: &Term) -> Term {
    replaced(frame, "%inner".into(), with)
}

/// If the pattern has `v1, ..., vk, middle, e1, ..., en`: puts `%list` in its place, and returns the call that
/// takes that apart into `%gapped` and `middle`. Ranges would count and record both sides.
fn around_gap(program: &Program, pattern: &mut Term, middle: &Term) -> Option<Action> {
    let (uses, mut call) = (Occurrences::of_terms([&*pattern]), None);
    let family = |item: &model::Item| Some(plain_range(item).filter(|(_, end)| uses.count(*end) == 1)?.0);
    let TermKind::Cons(name, args) = &mut pattern.kind else { return None };
    let sorts = slots_of(program, *name, args);
    for (arg, &sort) in args.iter_mut().zip(sorts) {
        if let TermKind::Seq(items) = &arg.kind
            && let [before, model::Item::One(one), after] = &items[..]
            && let Some((before, after)) = family(before).zip(family(after))
            && one == middle
            && holds_only(program, sort, after)
        {
            *arg = var("list");
            let results = vec![var("gapped"), middle.clone()];
            call = Some(Action::Call(Target::Key(Key::Gap(before.category)), vec![var("list")], results));
        }
    }
    call
}

pub fn gap(category: Option<Symbol>) -> Definition {
    let passed = Term::from(TermKind::Var(Var { name: "%passed".into(), category }));
    let here = vec![
        Action::Uncons(var("list"), var("element"), var("rest")),
        Action::Cons(TermKind::Hole.into(), var("rest"), var("gapped")),
    ];
    let later = vec![
        Action::Uncons(var("list"), passed.clone(), var("rest")),
        Action::Call(Target::Own, vec![var("rest")], vec![var("gapped rest"), var("element")]),
        Action::Cons(passed, var("gapped rest"), var("gapped")),
    ];
    let clause = |actions| Clause::new(vec![var("list")], actions, vec![var("gapped"), var("element")]);
    Definition::new(vec![clause(here), clause(later)], 2).waiting(Waits::ForEither(0, 0))
}

pub fn membership(program: &Program, sort: SortId) -> Definition {
    let own = program.signature.sort(sort);
    let mark = |bit: u32| Action::Op(Op::Mark(bit), vec![var("term")], any());
    let whole = |actions: Vec<Action>| Clause {
        binders: Binders::Raw,
        ..Clause::new(vec![var("term")], actions, Vec::new())
    };
    let by_pattern = |production: &Term| {
        let mut pattern = pattern(program, production);
        let gap = around_gap(program, &mut pattern, &TermKind::Hole.into());
        let actions = gap.into_iter().chain([mark(own.cache), Action::Once]).collect();
        Clause { inputs: vec![pattern, var("term")], ..whole(actions) }
    };
    let mut clauses: Vec<Clause> = own.patterns.iter().map(by_pattern).collect();
    for actions in [
        vec![Action::Op(Op::Fits(sort), vec![var("term")], any()), Action::Once],
        vec![mark(own.cache << 1), Action::Fail],
    ] {
        clauses.push(Clause { inputs: vec![any(), var("term")], ..whole(actions) });
    }
    Definition {
        sorts: vec![own.base, own.base]
            .into_iter()
            .map(|base| if base == sort { ANY } else { base })
            .collect(),
        ..Definition::new(clauses, 0)
    }
    .waiting(Waits::ForEither(0, 0))
}

pub fn split(program: &Program, sort: SortId) -> Definition {
    let clause = |production: &Term| match frame(program, production) {
        (mut frame, None) => {
            let gap = around_gap(program, &mut frame, &var("inner"));
            let context = replaced(&filled(&frame, &TermKind::Hole.into()), "%list".into(), &var("gapped"));
            Clause::new(vec![frame], Vec::from_iter(gap), vec![context, var("inner")])
        }
        (frame, Some(inner)) => {
            let deeper = Action::Call(
                Target::Key(Key::Split(inner)),
                vec![var("inner")],
                vec![var("context"), var("term")],
            );
            Clause::new(vec![frame.clone()], vec![deeper], vec![filled(&frame, &var("context")), var("term")])
        }
    };
    let clauses = program.signature.sort(sort).patterns.iter().map(clause).collect();
    Definition { sorts: vec![program.trusted(sort)], ..Definition::new(clauses, 2) }
        .waiting(Waits::ForEither(0, 0))
}

/// The rules of a judgment, with a rule that steps inside a context turned into one for each frame.
/// So it neither loops on the empty context nor finds a step once for each way to divide its context.
pub fn rules(program: &Program, judgment: Symbol) -> Vec<(Arc<Rule>, Role)> {
    let mut rules = Vec::new();
    for rule in program.rules(judgment) {
        let Some((context, inner)) = plugged_input(program, rule) else {
            rules.push((rule.clone(), Role::Plain));
            continue;
        };
        if let Some(frames) = by_frames(program, rule, context) {
            rules.extend(frames.into_iter().map(|rule| (Arc::new(rule), Role::Frame)));
        } else if needs_a_frame(program, rule, inner) {
            let mut rule = Rule::clone(rule);
            rule.premises.insert(
                0,
                Formula::relation(Relation::Unequal, TermKind::Var(context).into(), TermKind::Hole.into()),
            );
            rules.push((Arc::new(rule), Role::Plain));
        } else {
            rules.push((rule.clone(), Role::Plain));
        }
    }
    rules
}

fn plugged_input<'r>(program: &Program, rule: &'r Rule) -> Option<(Var, &'r Term)> {
    let (name, args) = rule.conclusion.as_judgment()?;
    args.iter().zip(program.places(name)).find_map(|(arg, place)| match &arg.kind {
        TermKind::Plug { context, term } if place.mode != Mode::Out => Some((context.as_var()?, &**term)),
        _ => None,
    })
}

/// Whether, with the empty context, the rule would ask its own question or step a term to itself.
fn needs_a_frame(program: &Program, rule: &Rule, inner: &Term) -> bool {
    let Some((name, args)) = rule.conclusion.as_judgment() else { return false };
    let has = |args: &[Term], output: bool| {
        let mut placed = args.iter().zip(program.places(name));
        placed.any(|(arg, place)| (place.mode == Mode::Out) == output && arg.unplaced() == inner.unplaced())
    };
    has(args, true)
        || rule
            .premises
            .iter()
            .filter_map(|premise| premise.as_judgment())
            .any(|(other, args)| other == name && has(args, false))
}

fn by_frames(program: &Program, rule: &Rule, context: Var) -> Option<Vec<Rule>> {
    let [premise] = &rule.premises[..] else { return None };
    let ((name, outer), (same, inner)) = (rule.conclusion.as_judgment()?, premise.as_judgment()?);
    let unplugged = |term: &'_ Term| match &term.kind {
        TermKind::Plug { context: around, term } if around.as_var() == Some(context) => term.as_var(),
        _ => term.as_var(),
    };

    let threaded = |(outer, inner): (&Term, &Term)| {
        inner.as_var().is_some_and(|var| unplugged(outer) == Some(var) && program.is_general(var))
    };
    if name != same || outer.len() != inner.len() || !outer.iter().zip(inner).all(threaded) {
        return None;
    }
    let sort = program.signature.named(context.category);
    let productions =
        program.signature.sort(sort).patterns.iter().filter(|production| production.kind != TermKind::Hole);
    let for_frame = |production: &Term| {
        let (frame, below) = frame(program, production);
        let place = |(outer, inner): (&Term, &Term)| {
            if outer.as_var().is_some() { outer.clone() } else { filled(&frame, inner) }
        };
        let conclusion = FormulaKind::Judgment(name, outer.iter().zip(inner).map(place).collect()).into();
        below.is_none_or(|below| below == sort).then(|| Rule { conclusion, ..rule.clone() })
    };
    productions.map(for_frame).collect()
}
