//! `s s1 ... sn` as a list and its rest. Where a clause only hands the range on whole, it shares the
//! list's tail, and neither counts nor copies it.

use std::sync::Arc;

use model::{Formula, Item, Mode, Prim, Rule, Symbol, Term, TermKind, Var};

use crate::{
    Program,
    clause::{Action, Clause, var},
    heap::Head,
    procs::function_clause,
    signature::{ANY, SortId},
    variables::Occurrences,
};

/// The clause of a function or of an equation, whose inputs are `patterns`, of these sorts.
pub fn sharing_rests(
    program: &Program,
    written: &model::Clause,
    patterns: &[Term],
    sorts: &[SortId],
) -> Clause {
    let mut clause = model::Clause { patterns: patterns.to_vec(), ..written.clone() };
    let mut sequences = Vec::new();
    find_sequences(program, patterns, sorts, &mut sequences);
    let mut unpacking = Vec::new();
    for (number, (sequence, sort)) in sequences.into_iter().enumerate() {
        let TermKind::Seq(items) = &sequence.kind else { continue };
        let Some((last, front)) = items.split_last() else { continue };
        let Some((family, end)) = plain_range(last) else { continue };
        if front.iter().any(|item| matches!(item, Item::Range(..))) || !holds_only(program, sort, family) {
            continue;
        }
        let tail = |at: usize| var(&format!("tail {number}.{at}"));
        let mut changed = clause.clone();
        changed.patterns.iter_mut().for_each(|pattern| replace_matched(pattern, sequence, &tail(0)));
        let mut hand_on = |term: &mut Term| {
            term.walk_mut(&mut |part| {
                if matches!(&part.kind, TermKind::Seq(all) if all.len() == 1 && plain_range(&all[0]) == Some((family, end))) {
                    *part = tail(front.len());
                }
            })
        };
        hand_on(&mut changed.body);
        changed.guard.iter_mut().for_each(|guard: &mut Formula| guard.for_each_term_mut(&mut hand_on));

        let elements = front.iter().map(Item::term);
        let mut left = Occurrences::of_terms(changed.patterns.iter().chain(elements).chain([&changed.body]));
        changed.guard.iter().for_each(|guard| left.formula(guard));
        if left.count(end) == 0 && left.count(crate::variables::family_name(family)) == 0 {
            let unpack =
                |(at, item): (usize, &Item)| Action::Uncons(tail(at), item.term().clone(), tail(at + 1));
            unpacking.extend(front.iter().enumerate().map(unpack));
            clause = changed;
        }
    }
    let mut clause = function_clause(&clause);
    clause.actions.splice(..0, unpacking);
    clause
}

/// The rule, for inputs that are known: a last range that it only hands on becomes a variable for the tail.
/// In `v1, ..., vk, e, e1, ..., en` that range would be matched anew for each place of `e`.
pub fn sharing_tails(program: &Program, rule: &Arc<Rule>) -> Arc<Rule> {
    let Some((name, args)) = rule.conclusion.as_judgment() else { return rule.clone() };
    let mut sequences = Vec::new();
    for (arg, place) in args.iter().zip(program.places(name)).filter(|(_, place)| place.mode != Mode::Out) {
        find_sequences(program, std::slice::from_ref(arg), &[place.sort], &mut sequences);
    }
    let mut shared = rule.clone();
    for (number, (sequence, sort)) in sequences.into_iter().enumerate() {
        let Some((front, last)) = last_range(sequence) else { continue };
        if front.is_empty() || !fits_any_tail(program, sort, &last) {
            continue;
        }
        let mut changed = Rule::clone(&shared);
        changed.conclusion.for_each_term_mut(&mut |term| {
            term.walk_mut(&mut |part| {
                if let Some((front, _)) = last_range(part).filter(|(_, other)| *other == last) {
                    let parts = vec![TermKind::Seq(front.to_vec()).into(), var(&format!("tail {number}"))];
                    *part = TermKind::Prim(Prim::Concat, parts).into();
                }
            })
        });
        let (own, left) = (Occurrences::of_terms([&last]), Occurrences::of_formulas(changed.formulas()));
        if own.all.iter().all(|var| left.count(var.name) == 0) {
            shared = Arc::new(changed);
        }
    }
    shared
}

/// The items before the range that ends a sequence, and that range as a sequence of its own.
fn last_range(term: &Term) -> Option<(&[Item], Term)> {
    let TermKind::Seq(items) = &term.kind else { return None };
    let (last @ Item::Range(..), front) = items.split_last()? else { return None };
    Some((front, Term::from(TermKind::Seq(vec![last.clone()])).unplaced()))
}

/// Whether every sequence of the sort fits the pattern, as all of `l=e` fit `l1=e1, ..., ln=en`.
fn fits_any_tail(program: &Program, sort: SortId, pattern: &Term) -> bool {
    let signature = &program.signature;
    let TermKind::Seq(items) = &pattern.kind else { return false };
    let [Item::Range(element, bounds)] = &items[..] else { return false };
    let Some(&element_sort) = signature.slots(program.trusted(sort), Head::LINK).first() else {
        return false;
    };
    let (parts, sorts) = match &element.kind {
        TermKind::Tuple(parts) => (&parts[..], signature.slots(element_sort, Head::TUPLE)),
        _ => (std::slice::from_ref(element), std::slice::from_ref(&element_sort)),
    };
    let mut families = Vec::new();
    let fits = |(part, &sort): (&Term, &SortId)| match &part.kind {
        TermKind::Member { family, index } if !families.contains(&family.name) => {
            families.push(family.name);
            index.as_var().is_some_and(|index| index.name == bounds.index)
                && signature.within(program.trusted(sort), signature.named(family.category))
        }
        _ => false,
    };
    bounds.from.kind == TermKind::Int(1.into())
        && bounds.to.as_var().is_some()
        && parts.len() == sorts.len()
        && parts.iter().zip(sorts).all(fits)
}

/// The sequences that only constructors lie above, with their sorts.
fn find_sequences<'t>(
    program: &Program,
    patterns: &'t [Term],
    sorts: &[SortId],
    found: &mut Vec<(&'t Term, SortId)>,
) {
    for (pattern, &sort) in patterns.iter().zip(sorts) {
        match &pattern.kind {
            TermKind::Seq(_) => found.push((pattern, sort)),
            TermKind::Cons(name, args) => {
                find_sequences(program, args, slots_of(program, *name, args), found)
            }
            _ => {}
        }
    }
}

pub(super) fn slots_of<'p>(program: &'p Program, constructor: Symbol, args: &[Term]) -> &'p [SortId] {
    let head = program.signature.head(constructor, args.len());
    head.map_or(&[], |head| program.signature.slots(ANY, head))
}

fn replace_matched(pattern: &mut Term, sequence: &Term, by: &Term) {
    if pattern == sequence {
        *pattern = by.clone();
    } else if let TermKind::Cons(_, args) = &mut pattern.kind {
        args.iter_mut().for_each(|arg| replace_matched(arg, sequence, by));
    }
}

/// The family and the last index of `s1 ... sn`.
pub(super) fn plain_range(item: &Item) -> Option<(Var, Symbol)> {
    let Item::Range(Term { kind: TermKind::Member { family, index }, .. }, bounds) = item else {
        return None;
    };
    let is_plain = index.as_var()?.name == bounds.index && bounds.from.kind == TermKind::Int(1.into());
    is_plain.then_some((*family, bounds.to.as_var()?.name))
}

/// Whether any element of a sequence of this sort can be a member of the family, so none need be checked.
pub(super) fn holds_only(program: &Program, sequences: SortId, family: Var) -> bool {
    let signature = &program.signature;
    let element = signature.slots(program.trusted(sequences), Head::LINK).first();
    element
        .is_some_and(|&element| signature.within(program.trusted(element), signature.named(family.category)))
}
