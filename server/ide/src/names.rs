//! Hovers on types, constructors and metavariables, and the way to their declarations.

use checks::{ConstructorFacts, Excerpt};
use db::File;
use model::wording::counted;
use model::{Origin, Term, TermKind, Var};
use text_size::{TextRange, TextSize};

use crate::{Analysis, Block, Hover, Location, features::Feature};

/// How many rules or forms one list shows.
const LISTED: usize = 12;

pub(crate) struct Names;

impl Feature for Names {
    fn hover(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Hover> {
        let range = word_at(file.text(analysis.db()), offset)?;
        let blocks: Vec<_> =
            facts_at(analysis, file, offset).into_iter().flat_map(|(_, blocks)| blocks).collect();
        (!blocks.is_empty()).then_some(Hover { range, blocks })
    }

    fn definition(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Location> {
        analysis.locate(facts_at(analysis, file, offset).first()?.0)
    }
}

/// For each meaning of the name at the offset: where it is declared, and what to say about it.
fn facts_at(analysis: &Analysis, file: File, offset: TextSize) -> Vec<(Origin, Vec<Block>)> {
    let db = analysis.db();
    if !file.is_language(db) {
        return Vec::new();
    }
    let language = db::language(db, file);
    let term_at = |origin| Some((origin, checks::term_at(language, origin)?));
    match db::origins_at(db, file, offset).into_iter().find_map(term_at) {
        Some((_, Term { kind: TermKind::Cons(name, _), .. })) => {
            let meanings = checks::constructor_facts(db::signature(db, file), language, *name);
            meanings.iter().map(|facts| (facts.declared, constructor(facts))).collect()
        }
        Some((origin, Term { kind: TermKind::Var(var) | TermKind::Member { family: var, .. }, .. })) => {
            metavariable(analysis, file, origin, *var).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn constructor(facts: &ConstructorFacts) -> Vec<Block> {
    let mut blocks = vec![Block::Code(format!("{} ::= {}", facts.category, facts.signature))];
    if !facts.roles.is_empty() {
        let roles: Vec<_> = facts.roles.iter().map(ToString::to_string).collect();
        blocks.push(Block::Text(format!("Role: {}", roles.join("; "))));
    }
    if facts.is_type {
        blocks.extend(list("canonical form", &facts.canonical_forms));
        blocks.extend(list("elimination form", &facts.elimination_forms));
        return blocks;
    }
    blocks.extend(list("typing rule", &facts.typing_rules));
    if !facts.reduction_rules.is_empty() {
        blocks.extend(list("reduction rule", &facts.reduction_rules));
    }
    blocks
}

fn list(noun: &str, excerpts: &[Excerpt]) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(counted(excerpts.len(), noun))];
    let shown: Vec<_> = excerpts.iter().take(LISTED).map(|excerpt| excerpt.text.as_str()).collect();
    if !shown.is_empty() {
        let gap = if shown.iter().any(|text| text.contains('\n')) { "\n\n" } else { "\n" };
        blocks.push(Block::Code(shown.join(gap)));
    }
    if excerpts.len() > LISTED {
        blocks.push(Block::Text(format!("and {} more", excerpts.len() - LISTED)));
    }
    blocks
}

fn metavariable(analysis: &Analysis, file: File, at: Origin, var: Var) -> Option<(Origin, Vec<Block>)> {
    let (signature, language) = (db::signature(analysis.db(), file), db::language(analysis.db(), file));
    let rule = language.rules.iter().chain(&language.properties).find(|rule| rule.id == at.item);
    let facts = checks::metavariable_facts(signature, rule.map(|rule| &**rule), var)?;
    let kind = if facts.binder { "a binder over" } else { "a metavariable of" };
    let reason = if facts.by_position { ", going by where it stands" } else { "" };
    Some((facts.declared, vec![Block::Text(format!("`{}`: {kind} `{}`{reason}", var.name, facts.category))]))
}

/// The word that the character at the offset is part of, or else that character, if it is no space.
pub(crate) fn word_at(text: &str, offset: TextSize) -> Option<TextRange> {
    let (before, after) = text.split_at_checked(offset.into())?;
    let first = after.chars().next().filter(|character| !character.is_whitespace())?;
    let in_word = |character: char| character.is_alphanumeric() || "_'-".contains(character);
    if !in_word(first) {
        return Some(TextRange::at(offset, TextSize::of(first)));
    }
    let end = TextSize::of(text) - TextSize::of(after.trim_start_matches(in_word));
    Some(TextRange::new(TextSize::of(before.trim_end_matches(in_word)), end))
}
