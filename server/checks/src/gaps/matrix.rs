//! Exhaustiveness of a constructor's cases, by splitting a matrix of patterns column by column.
//!
//! An argument of a closed, well-typed term is either reducible or one of the canonical forms of
//! its type. So `(if C e e)` and `(if (tt) E1 E2)` leave out exactly `(if (ff) _ _)`.

use model::{Budget, Stop, Term, TermKind};
use smallvec::SmallVec;

use super::patterns::{Pattern, holds_program};
use crate::signature::{Signature, any, head};
use crate::survey::{Survey, TypingRule};

/// More examples than this would not be read.
const MOST_WITNESSES: usize = 12;

/// What may stand at one position.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    /// With no type to list the values of, any pattern for a value is taken to cover them all.
    pub assigned: Option<&'a Term>,
    pub reducible: bool,
}

/// The patterns of a row, or the columns, that are still to be split. The next is last.
type Stack<T> = SmallVec<[T; 6]>;

/// Examples of arguments that no row matches.
pub(super) fn uncovered<'a>(
    survey: &Survey<'a>,
    rows: &[&[Pattern]],
    columns: &[Column<'a>],
    budget: &mut Budget,
) -> Result<Vec<Vec<Pattern>>, Stop> {
    let rows: Vec<Stack<&Pattern>> = rows.iter().map(|row| row.iter().rev().collect()).collect();
    let mut witnesses = split(survey, &rows, &columns.iter().rev().copied().collect::<Stack<_>>(), budget)?;
    witnesses.iter_mut().for_each(|witness| witness.reverse());
    Ok(witnesses)
}

fn split<'a>(
    survey: &Survey<'a>,
    rows: &[Stack<&Pattern>],
    columns: &[Column<'a>],
    budget: &mut Budget,
) -> Result<Vec<Vec<Pattern>>, Stop> {
    budget.spend(1 + (rows.len() * columns.len()) as u64)?;
    if rows.is_empty() {
        return Ok(vec![vec![Pattern::Any; columns.len()]]);
    }
    let covers = |(pattern, column): (&&Pattern, &Column)| match pattern {
        Pattern::Any => true,
        Pattern::Value => !column.reducible,
        _ => false,
    };
    if rows.iter().any(|row| row.iter().zip(columns).all(covers)) {
        return Ok(Vec::new());
    }
    let (column, rest) = columns.split_last().expect("a row with no columns covers everything");
    let next = rest.len();
    let mut witnesses = Vec::new();
    let mut branch = |case: Pattern, inner: &[Column<'a>], keeps: &dyn Fn(&Pattern) -> bool| {
        if witnesses.len() >= MOST_WITNESSES {
            return Ok(());
        }
        let kept = rows.iter().filter(|row| *row[next] == Pattern::Any || keeps(row[next]));
        let narrowed: Vec<_> = kept.map(|row| narrow(row, &case, inner.len())).collect();
        let columns: Stack<_> = rest.iter().chain(inner.iter().rev()).copied().collect();
        for mut witness in split(survey, &narrowed, &columns, budget)? {
            let parts = witness.drain(next..).rev().collect();
            witness.push(match case {
                Pattern::Form(name, _) => Pattern::Form(name, parts),
                _ => case.clone(),
            });
            witnesses.push(witness);
        }
        Ok(())
    };

    if rows.iter().all(|row| *row[next] == Pattern::Any) {
        branch(Pattern::Any, &[], &|_| true)?;
        return Ok(witnesses);
    }
    let forms = forms(survey, column, rows.iter().map(|row| row[next]));
    if forms.is_empty() {
        branch(Pattern::Value, &[], &|pattern| !pattern.has_reducible())?;
    }
    for form in &forms {
        let keeps = |pattern: &Pattern| match pattern {
            Pattern::Form(name, _) => *name == form.constructor,
            other => *other == Pattern::Value,
        };
        branch(Pattern::Form(form.constructor, Vec::new()), &inner_columns(survey, form), &keeps)?;
    }
    if column.reducible {
        branch(Pattern::Reducible, &[], &Pattern::has_reducible)?;
    }
    Ok(witnesses)
}

/// The row without its next pattern, and with that pattern's parts if the case has any.
fn narrow<'p>(row: &Stack<&'p Pattern>, case: &Pattern, parts: usize) -> Stack<&'p Pattern> {
    let mut narrowed = row.clone();
    match (narrowed.pop(), case) {
        (Some(Pattern::Form(_, inner)), Pattern::Form(..)) if inner.len() == parts => {
            narrowed.extend(inner.iter().rev())
        }
        _ => narrowed.extend(std::iter::repeat_n(&Pattern::Any, parts)),
    }
    narrowed
}

/// The canonical forms to split a column by: none, unless some row tells them apart.
fn forms<'a, 'p>(
    survey: &Survey<'a>,
    column: &Column,
    patterns: impl Iterator<Item = &'p Pattern>,
) -> SmallVec<[TypingRule<'a>; 4]> {
    let mut patterns = patterns.filter(|pattern| matches!(pattern, Pattern::Form(..))).peekable();
    let assigned = column.assigned.filter(|_| patterns.peek().is_some());
    let Some((assigned, name)) = assigned.zip(assigned.and_then(head)) else { return SmallVec::new() };
    let mut forms = survey.canonical_forms(name);
    forms.retain(|form| head(form.typing.assigned) != Some(name) || !clash(form.typing.assigned, assigned));
    forms.dedup_by_key(|form| form.constructor);
    let is_listed = |pattern: &Pattern| matches!(pattern, Pattern::Form(name, _) if forms.iter().any(|form| form.constructor == *name));
    if patterns.any(is_listed) { forms } else { SmallVec::new() }
}

/// Whether two types differ in a constructor, so that no term has both.
fn clash(one: &Term, other: &Term) -> bool {
    one.as_cons().zip(other.as_cons()).is_some_and(|((name, args), (other_name, others))| {
        name != other_name || args.iter().zip(others).any(|(one, other)| clash(one, other))
    })
}

/// The arguments of a canonical form. One that its production leaves lazy may still be reducible.
fn inner_columns<'a>(survey: &Survey<'a>, form: &TypingRule<'a>) -> Stack<Column<'a>> {
    let signature = survey.signature;
    let slots = signature.declarations(form.constructor).next().map_or(&[][..], |found| found.args());
    // If the form can step as well, the context around it takes over.
    let can_step = !survey.reductions(form.constructor).is_empty()
        || signature.productions(form.constructor).any(|found| signature.is_context(found.line.name));
    let column = |(position, slot): (usize, &Term)| {
        let listed =
            || signature.value_productions(form.constructor).filter_map(|found| found.args().get(position));
        let is_lazy = listed().any(|arg| !is_restricted(signature, arg));
        // A production such as `succ nv` admits only some of the values of the argument's type.
        let is_whole =
            listed().all(|arg| signature.category(arg).is_some_and(|sort| sort == model::role::VALUE));
        Column {
            assigned: survey.argument_type(form, position).filter(|_| is_lazy || is_whole),
            reducible: is_lazy && !can_step && holds_program(signature, slot),
        }
    };
    slots.iter().enumerate().map(column).collect()
}

/// Whether a pattern admits less than every expression.
pub(super) fn is_restricted(signature: &Signature, pattern: &Term) -> bool {
    any(pattern, &|part| {
        matches!(part.kind, TermKind::Cons(..))
            || signature
                .category(part)
                .is_some_and(|sort| signature.holds_values(sort) || signature.is_subset(sort))
    })
}
