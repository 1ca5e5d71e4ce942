//! How the premises of a rule are laid out: side by side, or after its conclusion.

use model::{Formula, FormulaKind, Item, SourceMap, Symbol, Term, TermKind};
use syntax::lan::ast::Span;

use super::{OpenScope, part, pieces};
use crate::Sink;

const MOST_ON_A_LINE: usize = 32;
const GAPS_TRIED: usize = 4;
const CONDITIONS: [&str; 4] = ["if", "where", "when", "provided"];

/// Reports every line that cannot be read, and not only the first.
pub(super) fn above_bar(scope: &OpenScope, lines: &[Span], sink: &mut Sink) -> Option<Vec<Formula>> {
    let read = |line: &Span| sink.read(|map| side_by_side(scope, *line, &["  ", "\t"], map));
    let lines: Vec<_> = lines.iter().map(read).collect();
    Some(lines.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The conclusion and the premises of `F  if G, H`.
pub(super) fn on_one_line(scope: &OpenScope, line: Span, sink: &mut Sink) -> Option<(Formula, Vec<Formula>)> {
    let cuts = pieces::cuts(line, &CONDITIONS).into_iter().map(|(before, after)| (before, Some(after)));
    let read = |(conclusion, conditions): (Span, Option<Span>), map: &mut SourceMap| {
        let conclusion = part(conclusion, 0, conclusion.text.trim_end_matches(',').len());
        let conclusion = scope.parser.conclusion(conclusion, &scope.rule_context(), map)?;
        let premises = conditions.map(|conditions| side_by_side(scope, conditions, &["  ", "\t", ","], map));
        Ok((conclusion, premises.transpose()?.unwrap_or_default()))
    };
    let reading = pieces::first_reading([(line, None)].into_iter().chain(cuts), read, &mut sink.map)?;
    reading.map_err(|fault| sink.report(fault)).ok()
}

/// The premises of a line. Where it is not one formula, one of the gaps may end one.
fn side_by_side(
    scope: &OpenScope,
    mut line: Span,
    gaps: &[&str],
    map: &mut SourceMap,
) -> notation::Read<Vec<Formula>> {
    let context = scope.rule_context();
    let mut premises = Vec::new();
    loop {
        let fault = match scope.parser.formula(line, &context, map) {
            Ok(last) if ends_in_range(line.text) => {
                return Ok(under_range(premises, last));
            }
            Ok(last) => return Ok(premises.into_iter().chain([last]).collect()),
            Err(fault) if premises.len() == MOST_ON_A_LINE => return Err(fault),
            Err(fault) => fault,
        };
        let read = usize::from(fault.at.end() - line.range.start()).min(line.text.len());
        let is_gap = |&at: &usize| {
            let (before, after) = line.text.split_at(at);
            !before.ends_with(char::is_whitespace) && gaps.iter().any(|gap| after.starts_with(gap))
        };
        let found = line.text[..read].char_indices().rev().map(|(at, _)| at).filter(is_gap);
        let first = found
            .take(GAPS_TRIED)
            .find_map(|gap| Some((scope.parser.formula(part(line, 0, gap), &context, map).ok()?, gap)));
        let (first, gap) = first.ok_or(fault)?;
        premises.push(first);
        line = part(line, gap + usize::from(line.text[gap..].starts_with(',')), line.text.len());
    }
}

/// Whether a range, if the premise has one, follows its formula.
fn ends_in_range(premise: &str) -> bool {
    let has = |word| pieces::occurrences(premise, word).any(|(at, depth)| at > 0 && depth <= 1);
    has("for") || has("∀")
}

/// A `for` that ends a line covers the earlier premises on it that mention what it ranges over.
fn under_range(mut earlier: Vec<Formula>, mut last: Formula) -> Vec<Formula> {
    if let FormulaKind::For(_, bounds) = &last.kind {
        for premise in earlier.iter_mut().filter(|premise| mentions(premise, bounds.index)) {
            premise.kind = FormulaKind::For(Box::new(premise.clone()), bounds.clone());
        }
    } else if let Some(every) = last.as_every() {
        let covered = |premise: &mut Formula| every.bound.iter().any(|var| mentions(premise, var.name));
        let claims: Vec<Formula> = earlier.extract_if(.., covered).chain([every.claim.clone()]).collect();
        if claims.len() > 1 {
            let claim = Formula { node: last.node, kind: FormulaKind::And(claims) };
            last.kind = FormulaKind::every(every.bound.to_vec(), every.domain.clone(), claim, last.node);
        }
    }
    earlier.push(last);
    earlier
}

/// Whether the variable occurs, other than as the index of a range of the formula's own.
fn mentions(formula: &Formula, name: Symbol) -> bool {
    fn in_term(term: &Term, name: Symbol) -> bool {
        let mut found = term.as_var().is_some_and(|var| var.name == name);
        match &term.kind {
            TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
                let is_free = |item: &&Item| !matches!(item, Item::Range(_, bounds) if bounds.index == name);
                found |= items.iter().filter(is_free).any(|item| in_term(item.term(), name));
            }
            _ => term.for_each_child(&mut |child| found |= in_term(child, name)),
        }
        found
    }
    let mut found = false;
    if !matches!(&formula.kind, FormulaKind::For(_, bounds) if bounds.index == name) {
        formula.for_each_term(&mut |term| found |= in_term(term, name));
    }
    found
}
