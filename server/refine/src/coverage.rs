//! The values that no arm of a `match` fits, by Maranget's algorithm over a matrix of patterns.

use model::Symbol;
use rustc_hash::FxHashMap;

use crate::program::{Arm, Kind, Pattern, Tag};

/// The most missing cases that are listed.
const LISTED: usize = 4;

/// The search ran out of steps: matrices exist that need exponentially many.
pub(crate) struct TooHard;

/// Some patterns for values that no unguarded arm fits. There are none if the arms are exhaustive.
pub(crate) fn missing(arms: &[Arm]) -> Result<Vec<Pattern>, TooHard> {
    let unguarded =
        |arm: &&Arm| arm.guard.as_ref().is_none_or(|guard| matches!(guard.kind, Kind::Bool(true)));
    let rows = arms.iter().filter(unguarded).map(|arm| vec![&arm.pattern]).collect();
    Ok(uncovered(rows, 1, &mut 1_000_000)?.into_iter().flatten().collect())
}

/// The columns are in reverse, so that the first is the cheapest to take off.
type Row<'a> = Vec<&'a Pattern>;

const ANY: &Pattern = &Pattern::Any;

fn uncovered(rows: Vec<Row<'_>>, width: usize, fuel: &mut usize) -> Result<Vec<Vec<Pattern>>, TooHard> {
    *fuel = fuel.checked_sub(1 + rows.len() * width).ok_or(TooHard)?;
    if rows.is_empty() {
        return Ok(vec![vec![Pattern::Any; width]]);
    }
    if rows.iter().any(|row| row.iter().all(|pattern| matches!(essence(pattern), Some(Pattern::Any)))) {
        return Ok(Vec::new());
    }
    let split: Vec<(&Pattern, Row<'_>)> =
        rows.into_iter().filter_map(|mut row| Some((essence(row.pop()?)?, row))).collect();

    let mut names: Vec<Symbol> = Vec::new();
    let mut family = None;
    let mut by_tag: FxHashMap<Option<&Tag>, Vec<_>> = FxHashMap::default();
    for row @ (first, _) in &split {
        let tag = if let Pattern::Case { tag, .. } = first { Some(tag) } else { None };
        by_tag.entry(tag).or_default().push(row);
        match first {
            Pattern::Record(fields) => names.extend(fields.iter().map(|(name, _)| *name)),
            Pattern::Case { family: Some(tags), .. } => family = Some(tags),
            _ => {}
        }
    }
    names.sort_unstable();
    names.dedup();
    let tags: Vec<Option<&Tag>> = family.map_or_else(|| vec![None], |tags| tags.iter().map(Some).collect());

    let mut found = Vec::new();
    for tag in tags {
        let arity = tag.map_or(names.len(), Tag::arity);
        let fitting = tag.map(Some).into_iter().chain([None]).filter_map(|tag| by_tag.get(&tag)).flatten();
        let rows = fitting.map(|(first, rest)| {
            let fields: Row<'_> = match first {
                Pattern::Case { fields, .. } => fields.iter().collect(),
                Pattern::Record(fields) => {
                    let field =
                        |name| fields.iter().find(|(own, _)| own == name).map_or(ANY, |(_, field)| field);
                    names.iter().map(field).collect()
                }
                _ => vec![ANY; arity],
            };
            rest.iter().copied().chain(fields.into_iter().rev()).collect()
        });
        for mut row in uncovered(rows.collect(), width - 1 + arity, fuel)? {
            let fields = row.split_off(width - 1).into_iter().rev();
            row.push(match tag {
                Some(tag) => Pattern::Case { tag: tag.clone(), family: None, fields: fields.collect() },
                None if names.is_empty() => Pattern::Any,
                None => Pattern::Record(names.iter().copied().zip(fields).collect()),
            });
            found.push(row);
        }
        if found.len() >= LISTED {
            found.truncate(LISTED);
            break;
        }
    }
    Ok(found)
}

/// The part of a pattern that tests anything, or `None` if nothing says which values it fits.
fn essence(pattern: &Pattern) -> Option<&Pattern> {
    match pattern {
        Pattern::Bind(_, inner) | Pattern::Open(_, inner) | Pattern::Within { inner, .. } => essence(inner),
        Pattern::Like(_) => None,
        Pattern::Any | Pattern::Case { .. } | Pattern::Record(_) => Some(pattern),
    }
}
