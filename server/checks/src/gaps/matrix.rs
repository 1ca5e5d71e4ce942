//! Exhaustiveness of a constructor's cases, by splitting a matrix of patterns column by column.
//!
//! An argument of a closed, well-typed term is either reducible or one of the canonical forms of
//! its type. So `(if C e e)` and `(if (tt) E1 E2)` leave out exactly `(if (ff) _ _)`.

use model::matrix::{Case, Patterns, Row, Visit};
use model::{Stop, Term, TermKind};
use smallvec::SmallVec;

use super::patterns::{Pattern, holds_program};
use crate::signature::{Signature, head};
use crate::survey::{Survey, TypingRule};

/// What may stand at one position.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    /// With no type to list the values of, any pattern for a value is taken to cover them all.
    pub assigned: Option<&'a Term>,
    pub reducible: bool,
}

impl<'p, 'a> Patterns<'p> for Survey<'a> {
    type Pattern = Pattern;
    type Column = Column<'a>;

    const ANY: Pattern = Pattern::Any;
    /// More examples than this would not be read.
    const ENOUGH: usize = 12;

    fn covers(pattern: &Pattern, column: &Column) -> bool {
        *pattern == Pattern::Any || (*pattern == Pattern::Value && !column.reducible)
    }

    fn split(
        &self,
        column: &Column<'a>,
        patterns: &[&'p Pattern],
        visit: &mut Visit<'_, 'p, Pattern, Column<'a>>,
    ) -> Result<(), Stop> {
        let mut branch = |case: Pattern, parts: &[Column<'a>], keeps: &dyn Fn(&Pattern) -> bool| {
            let inside = |pattern: &'p Pattern| match pattern {
                Pattern::Form(_, inner) if inner.len() == parts.len() => inner.iter().collect(),
                _ => Row::from_elem(&Pattern::Any, parts.len()),
            };
            let kept = patterns.iter().enumerate().filter(|(_, it)| ***it == Pattern::Any || keeps(it));
            let example = &|parts| match case {
                Pattern::Form(name, _) => Pattern::Form(name, parts),
                _ => case.clone(),
            };
            visit(Case { parts, rows: &mut kept.map(|(row, pattern)| (row, inside(pattern))), example })
        };
        if patterns.iter().all(|pattern| **pattern == Pattern::Any) {
            return branch(Pattern::Any, &[], &|_| true);
        }
        let forms = forms(self, column, patterns.iter().copied());
        if forms.is_empty() {
            branch(Pattern::Value, &[], &|pattern| !pattern.has_reducible())?;
        }
        for form in &forms {
            let keeps = |pattern: &Pattern| match pattern {
                Pattern::Form(name, _) => *name == form.constructor,
                other => *other == Pattern::Value,
            };
            branch(Pattern::Form(form.constructor, Vec::new()), &inner_columns(self, form), &keeps)?;
        }
        if column.reducible {
            branch(Pattern::Reducible, &[], &Pattern::has_reducible)?;
        }
        Ok(())
    }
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
    forms.retain(|form| head(form.typing.assigned) != Some(name) || !form.typing.assigned.clashes(assigned));
    forms.dedup_by_key(|form| form.constructor);
    let is_listed = |pattern: &Pattern| matches!(pattern, Pattern::Form(name, _) if forms.iter().any(|form| form.constructor == *name));
    if patterns.any(is_listed) { forms } else { SmallVec::new() }
}

/// The arguments of a canonical form. One that its production leaves lazy may still be reducible.
fn inner_columns<'a>(survey: &Survey<'a>, form: &TypingRule<'a>) -> Row<Column<'a>> {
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
    pattern.any(|part| {
        matches!(part.kind, TermKind::Cons(..))
            || signature
                .category(part)
                .is_some_and(|sort| signature.holds_values(sort) || signature.is_subset(sort))
    })
}
