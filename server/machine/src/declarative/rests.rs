//! `s s1 ... sn` as a list and its rest. Where a clause only hands the range on whole, it shares the
//! list's tail, and neither counts nor copies it.

use model::{Formula, Item, Symbol, Term, TermKind, Var};

use crate::{
    Program,
    clause::{Action, Clause, var},
    procs::function_clause,
    variables::Occurrences,
};

/// The clause of a function or of an equation, whose inputs are `patterns`.
pub fn sharing_rests(program: &Program, written: &model::Clause, patterns: &[Term]) -> Clause {
    let mut clause = model::Clause { patterns: patterns.to_vec(), ..written.clone() };
    let mut sequences = Vec::new();
    patterns.iter().for_each(|pattern| find_sequences(pattern, &mut sequences));
    let mut unpacking = Vec::new();
    for (number, sequence) in sequences.into_iter().enumerate() {
        let TermKind::Seq(items) = &sequence.kind else { continue };
        let Some((last, front)) = items.split_last() else { continue };
        let Some((family, end)) = plain_range(last) else { continue };
        if front.iter().any(|item| matches!(item, Item::Range(..))) || !fills_its_sequences(program, family) {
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

/// The sequences that only constructors lie above.
fn find_sequences<'t>(pattern: &'t Term, found: &mut Vec<&'t Term>) {
    match &pattern.kind {
        TermKind::Seq(_) => found.push(pattern),
        TermKind::Cons(_, args) => args.iter().for_each(|arg| find_sequences(arg, found)),
        _ => {}
    }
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

/// Whether every sequence that can hold a member of the family holds nothing else, so none need be checked.
pub(super) fn fills_its_sequences(program: &Program, family: Var) -> bool {
    let (signature, grammar) = (&program.signature, &program.language.grammar);
    let own = signature.named(family.category);
    let mut fills = family.category.is_some() && program.trusted(own) == own;
    let lines = grammar.categories.iter().filter(|line| line.subset_of.is_none());
    for production in lines.flat_map(|line| &line.productions) {
        production.term.walk(&mut |part| {
            if let TermKind::Member { family: other, .. } = part.kind {
                let other = signature.named(other.category);
                fills &= other == own || !signature.overlap(other, own);
            }
        });
    }
    fills
}
