//! The values that no arm of a `match` fits.

use model::{
    Budget, Stop, Symbol,
    matrix::{self, Case, Patterns, Row, Visit},
};
use rustc_hash::FxHashMap;

use crate::program::{Arm, Kind, Pattern, Tag};

const WORK: u64 = 1_000_000;

/// Some patterns for values that no unguarded arm fits. There are none if the arms are exhaustive.
pub(crate) fn missing(arms: &[Arm], outer: &Budget) -> Result<Vec<Pattern>, Stop> {
    let unguarded =
        |arm: &&Arm| arm.guard.as_ref().is_none_or(|guard| matches!(guard.kind, Kind::Bool(true)));
    let rows = arms.iter().filter(unguarded).map(|arm| std::slice::from_ref(&arm.pattern));
    let examples = matrix::uncovered(&Arms, rows, &[()], &mut outer.part(WORK))?;
    Ok(examples.into_iter().flatten().take(Arms::ENOUGH).collect())
}

struct Arms;

impl<'p> Patterns<'p> for Arms {
    type Pattern = Pattern;
    /// A pattern carries its own family.
    type Column = ();

    const ANY: Pattern = Pattern::Any;
    const ENOUGH: usize = 4;

    fn covers(pattern: &Pattern, (): &()) -> bool {
        matches!(essence(pattern), Some(Pattern::Any))
    }

    fn split(
        &self,
        (): &(),
        patterns: &[&'p Pattern],
        visit: &mut Visit<'_, 'p, Pattern, ()>,
    ) -> Result<(), Stop> {
        const ANY: &Pattern = &Pattern::Any;
        let mut names: Vec<Symbol> = Vec::new();
        let mut family = None;
        let mut by_tag: FxHashMap<Option<&Tag>, Vec<_>> = FxHashMap::default();
        for (row, pattern) in patterns.iter().enumerate().filter_map(|(row, it)| Some((row, essence(it)?))) {
            let tag = if let Pattern::Case { tag, .. } = pattern { Some(tag) } else { None };
            by_tag.entry(tag).or_default().push((row, pattern));
            match pattern {
                Pattern::Record(fields) => names.extend(fields.iter().map(|(name, _)| *name)),
                Pattern::Case { family: Some(tags), .. } => family = Some(tags),
                _ => {}
            }
        }
        names.sort_unstable();
        names.dedup();

        for tag in family.map_or_else(|| vec![None], |tags| tags.iter().map(Some).collect()) {
            let arity = tag.map_or(names.len(), Tag::arity);
            let inside = |pattern: &'p Pattern| match pattern {
                Pattern::Case { fields, .. } => fields.iter().collect(),
                Pattern::Record(fields) => {
                    let field =
                        |name| fields.iter().find(|(own, _)| own == name).map_or(ANY, |(_, field)| field);
                    names.iter().map(field).collect()
                }
                _ => Row::from_elem(ANY, arity),
            };
            let fitting =
                tag.map(Some).into_iter().chain([None]).filter_map(|tag| by_tag.get(&tag)).flatten();
            let example = &|fields| match tag {
                Some(tag) => Pattern::Case { tag: tag.clone(), family: None, fields },
                None if names.is_empty() => Pattern::Any,
                None => Pattern::Record(names.iter().copied().zip(fields).collect()),
            };
            let rows = &mut fitting.map(|&(row, pattern)| (row, inside(pattern)));
            visit(Case { parts: &vec![(); arity], rows, example })?;
        }
        Ok(())
    }
}

/// The part of a pattern that tests anything, or `None` if nothing says which values it fits.
fn essence(pattern: &Pattern) -> Option<&Pattern> {
    match pattern {
        Pattern::Bind(_, inner) | Pattern::Open(_, inner) | Pattern::Within { inner, .. } => essence(inner),
        Pattern::Like(_) => None,
        Pattern::Any | Pattern::Case { .. } | Pattern::Record(_) => Some(pattern),
    }
}
