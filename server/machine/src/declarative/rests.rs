//! `s s1 ... sn` as a list and its rest. Where a clause only hands the range on whole, it shares the
//! list's tail, and neither counts nor copies it.

use model::{Formula, Item, Symbol, Term, TermKind, Var};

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
