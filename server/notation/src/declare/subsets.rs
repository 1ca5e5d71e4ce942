//! Categories whose productions already parse in an earlier one, as those of `Value` and `Context` do.

use std::{borrow::Cow, cell::LazyCell, sync::Arc};

use model::{Category, Element, Grammar, Production, SourceMap, Symbol, Term, TermKind, role};
use rustc_hash::FxHashSet;

use super::keyworded::{Keyworded, keyword};
use super::tokens::{Kind, Piece, fault};
use super::{Body, Entry, Line};
use crate::levels::{anchor, solid};
use crate::read::general::General;
use crate::spelling::words;
use crate::{Read, Span};

/// The parent of a long line that must be a subset is the one in which its first so many forms all parse.
const SAMPLE: usize = 24;

const HOLES: [&str; 6] = ["[]", "[·]", "[•]", "[.]", "[_]", "•"];

/// Marks the productions that are the hole. Where `[]` is the empty list too, only a category with
/// the role of contexts has it as its hole.
fn mark_holes(grammar: &Grammar, lines: &mut [Line]) {
    let brackets = [Element::Token("[".into()), Element::Token("]".into())];
    let is_nil = |production: &Production| {
        production.notation.as_ref().is_some_and(|it| solid(&it.elements).eq(&brackets))
    };
    let terms = grammar.categories.iter().filter(|category| category.productions.iter().any(is_nil));
    let has_nil = terms
        .into_iter()
        .any(|category| [role::EXPRESSION, role::TYPE, role::VALUE].contains(&&*category.name));
    for line in lines {
        let is_context = role::CONTEXTS.contains(&&*grammar.categories[line.category].name);
        for body in &mut line.bodies {
            let is = |hole: &str| body.span.text.chars().filter(|c| !c.is_whitespace()).eq(hole.chars());
            body.is_hole = is("□") || (is("[]") && !has_nil) || (is_context && HOLES.into_iter().any(is));
        }
    }
}

/// The text of a production as the parser of rules takes it: its quotes become blanks.
fn unquoted<'t>(body: &Body<'t>) -> Cow<'t, str> {
    let is_quoted = |piece: &Piece| piece.span.text.starts_with('"');
    let mut text = Cow::from(body.span.text);
    for piece in body.pieces.iter().filter(|piece| is_quoted(piece)) {
        let range = std::ops::Range::<usize>::from(piece.span.range - body.span.range.start());
        text.to_mut().replace_range(range, &piece.span.text.replace('"', " "));
    }
    text
}

fn pattern(parser: &General, parent: Symbol, body: &Body, map: &mut SourceMap) -> Read<Term> {
    if body.is_hole {
        return Ok(Term { node: map.add(body.span.range), kind: TermKind::Hole });
    }
    let text = unquoted(body);
    // In `Value v ::= "none"` the quotes may also be those of a string.
    let text = if text == body.span.text || parser.accepts(parent, &text) { &text } else { body.span.text };
    parser.pattern(parent, Span { text, ..body.span }, map)
}

fn set_parent(grammar: &mut Grammar, name: Symbol, parent: Option<Symbol>) {
    grammar
        .categories
        .iter_mut()
        .filter(|category| category.name == name)
        .for_each(|category| category.subset_of = parent);
}

/// Whether a judgment or a production of another category has a slot of the category.
fn has_slots(grammar: &Grammar, name: Symbol) -> bool {
    let mut found = grammar
        .judgments
        .iter()
        .flat_map(|judgment| &judgment.places)
        .any(|place| place.var.category == Some(name));
    for category in
        grammar.categories.iter().filter(|category| category.name != name && category.subset_of.is_none())
    {
        for production in &category.productions {
            production.term.walk(&mut |term| {
                found |= matches!(term.kind, TermKind::Var(var) | TermKind::Member { family: var, .. } if var.category == Some(name));
            });
        }
    }
    found
}

/// Decides which of the new categories are subsets, and of what.
pub fn find(grammar: &mut Grammar, lines: &mut [Line]) {
    mark_holes(grammar, lines);
    let mut known: FxHashSet<Symbol> = ["(", ")", "[", "]", "□"].into_iter().map(Symbol::new).collect();
    let mut candidates = Vec::new();
    for (index, category) in grammar.categories.iter().enumerate() {
        let is_first = grammar.category(&category.name).is_some_and(|first| std::ptr::eq(first, category));
        let line = lines.iter().find(|line| line.category == index && is_first && category.builtin.is_none());
        let is_whole = category.environment || [role::EXPRESSION, role::TYPE].contains(&&*category.name);
        if let Some(line) = line.filter(|line| !is_whole && !line.bodies.is_empty()) {
            let mut pieces = line.bodies.iter().flat_map(|body| &body.pieces);
            let is_spelt =
                |token: Symbol| known.contains(&token) || token.chars().all(|c| c.is_ascii_digit());
            let familiar = pieces.all(|piece| !matches!(piece.kind, Kind::Token(token) if !is_spelt(token)));
            if familiar || has_role(category.name) || line.bodies.iter().any(|body| body.is_hole) {
                candidates.push((category.name, line));
            }
        }
        for notation in category.productions.iter().filter_map(|production| production.notation.as_ref()) {
            known.extend(notation.tokens());
        }
    }
    candidates.iter().for_each(|&(name, _)| set_parent(grammar, name, Some(name)));
    // The parent of a role may be among the other candidates.
    candidates.sort_by_key(|&(name, _)| has_role(name));
    for (name, line) in candidates {
        let parent = parent(grammar, name, line);
        set_parent(grammar, name, parent);
    }
}

fn has_role(name: Symbol) -> bool {
    [role::VALUE, role::ERROR].iter().chain(&role::CONTEXTS).any(|role| name == *role)
}

fn parent(grammar: &Grammar, name: Symbol, line: &Line) -> Option<Symbol> {
    let is_context =
        line.bodies.iter().any(|body| body.is_hole) && line.bodies.iter().all(|body| !body.named);
    let is_context = is_context && (has_role(name) || line.bodies.len() > 1);
    // A role says that it is a subset, wherever its parent is declared.
    let earlier =
        &grammar.categories[..if has_role(name) { grammar.categories.len() } else { line.category }];
    let mut parents: Vec<Symbol> = Vec::new();
    for category in
        earlier.iter().filter(|category| category.builtin.is_none() && category.subset_of.is_none())
    {
        parents.extend((!parents.contains(&category.name)).then_some(category.name));
    }
    parents.sort_by_key(|parent| *parent != role::EXPRESSION);
    let forms: Vec<&Body> = line.bodies.iter().filter(|body| !body.is_hole).collect();
    let has_hole = forms.len() < line.bodies.len();
    // Nothing could use such a category but as a subset, so what does not parse is a slip.
    let is_meant = has_role(name) && (has_hole || !has_slots(grammar, name));
    if is_meant
        && let Some(sample) = forms.get(..SAMPLE)
        && let Some((SAMPLE, parent)) = best_fit(grammar, &parents, sample)
    {
        return Some(parent);
    }
    let (fitting, parent) = best_fit(grammar, &parents, &forms)?;
    let whole = fitting == forms.len() && (!has_hole || is_context);
    (whole || (is_meant && (has_hole || fitting > 0))).then_some(parent)
}

/// A parser without the productions that start with a keyword which none of the forms has.
fn parser_for(grammar: &Grammar, forms: &[&Body]) -> General {
    let written: FxHashSet<&str> = forms.iter().flat_map(|body| words(body.span.text)).collect();
    let notations = grammar.categories.iter().flat_map(|line| &line.productions).flat_map(|it| &it.notation);
    let anchors: FxHashSet<Symbol> = notations.filter_map(|it| anchor(it.precedence)).collect();
    let is_needed = |production: &&Production| {
        let Some((notation, (name, _))) = production.notation.as_ref().zip(production.term.as_cons()) else {
            return true;
        };
        let sets_levels = anchor(notation.precedence).is_some() || anchors.contains(&name);
        sets_levels || keyword(notation).is_none_or(|word| written.contains(word.as_str()))
    };
    let line = |line: &Category| Category {
        productions: line.productions.iter().filter(is_needed).cloned().collect(),
        roots: line.roots.clone(),
        refinement: None,
        ..*line
    };
    let needed = Grammar {
        categories: grammar.categories.iter().map(line).collect(),
        indices: grammar.indices.clone(),
        lexicon: grammar.lexicon.clone(),
        ..Grammar::default()
    };
    General::new(Arc::new(needed), None)
}

/// The least of the parents in which the most forms parse, and how many do.
fn best_fit(grammar: &Grammar, parents: &[Symbol], forms: &[&Body]) -> Option<(usize, Symbol)> {
    let parser = parser_for(grammar, forms);
    let sorts = parser.sorts();
    let mut best: Option<(usize, Symbol)> = None;
    for &parent in parents {
        let is_least = |known| sorts.within(sorts.of(parent), sorts.of(known));
        if best.is_some_and(|(most, known)| most == forms.len() && !is_least(known)) {
            continue;
        }
        // An ambiguous production still belongs here. It is reported when it is read.
        let fits = |body: &&Body| {
            parser.accepts(parent, &unquoted(body))
                || (body.span.text.contains('"') && parser.accepts(parent, body.span.text))
        };
        let fitting = forms.iter().copied().filter(fits).count();
        if best.is_none_or(|(most, known)| fitting > most || (fitting == most && is_least(known))) {
            best = Some((fitting, parent));
        }
    }
    best
}

/// Reads the productions of each subset as patterns over its parent.
pub fn read(grammar: &mut Grammar, lines: &mut [Line], entries: &mut [Entry]) {
    let read = patterns(grammar, lines, entries);
    for (category, productions) in read {
        grammar.categories[category].productions = productions;
    }
    for line in lines {
        if grammar.categories[line.category].subset_of.is_some() {
            expand_frames(grammar, line, &entries[line.entry]);
        }
    }
}

fn patterns(grammar: &Grammar, lines: &mut [Line], entries: &mut [Entry]) -> Vec<(usize, Vec<Production>)> {
    let keyworded = LazyCell::new(|| Keyworded::new(grammar));
    // A message may mention any production.
    let whole = LazyCell::new(|| General::new(Arc::new(grammar.clone()), None));
    let mut read = Vec::new();
    for line in lines.iter_mut() {
        let Some(parent) = grammar.categories[line.category].subset_of else { continue };
        let entry = &mut entries[line.entry];
        line.faults.clear();
        let plain: Vec<_> =
            line.bodies.iter().map(|body| keyworded.pattern(parent, body, entry.map)).collect();
        let others: Vec<_> =
            line.bodies.iter().zip(&plain).filter(|(_, term)| term.is_none()).map(|it| it.0).collect();
        let parser = LazyCell::new(|| parser_for(grammar, &others));
        let mut productions = Vec::with_capacity(line.bodies.len());
        for (body, plain) in line.bodies.iter().zip(plain) {
            let mut parsed = || {
                pattern(&parser, parent, body, entry.map)
                    .or_else(|_| pattern(&whole, parent, body, entry.map))
            };
            match plain.map_or_else(&mut parsed, Ok) {
                Ok(term) => {
                    let origin = entry.id.at(entry.map.add(body.span.range));
                    productions.push(Production { origin, term, distinct: Vec::new(), notation: None });
                }
                Err(fault) => {
                    let name = grammar.categories[line.category].name;
                    let help = format!(
                        "`{name}` is a subset of `{parent}`, so each of its productions must be one of those"
                    );
                    line.faults.push(if fault.help.is_some() { fault } else { fault.help(help) });
                }
            }
        }
        read.push((line.category, productions));
    }
    read
}

/// Writes out `F[E]` and `E[F]`, where `F` is a category of frames: one production for each frame.
fn expand_frames(grammar: &mut Grammar, line: &mut Line, entry: &Entry) {
    let frames = |term: &Term| {
        let all: Vec<&Term> =
            grammar.productions(term.as_var()?.category?.as_str()).map(|it| &it.term).collect();
        let is_frame =
            |frame: &&Term| frame.as_cons().is_some() && frame.any(|part| part.kind == TermKind::Hole);
        all.iter().all(is_frame).then_some(all)
    };
    let has_plug = |it: &Production| it.term.any(|part| matches!(part.kind, TermKind::Plug { .. }));
    if !grammar.categories[line.category].productions.iter().any(has_plug) {
        return;
    }
    let mut expanded = Vec::new();
    for production in &grammar.categories[line.category].productions {
        let plugged = match &production.term.kind {
            TermKind::Plug { context, term } => {
                frames(context).map(|all| (all, term)).or(frames(term).map(|all| (all, context)))
            }
            _ => None,
        };
        match plugged {
            Some((frames, inner)) => expanded.extend(frames.into_iter().map(|frame| {
                let mut term = frame.clone();
                term.walk_mut(&mut |part| part.node = production.term.node);
                fill_hole(&mut term, inner);
                Production { term, ..production.clone() }
            })),
            None if has_plug(production) => {
                let message = "a production can only plug a context into a frame, as in `F[E]`";
                let help = "a frame has one constructor and a hole, as in `Frame F ::= [] e | v []`";
                line.faults.push(fault(entry.map.range(production.origin.node), message).help(help));
            }
            None => expanded.push(production.clone()),
        }
    }
    grammar.categories[line.category].productions = expanded;
}

fn fill_hole(term: &mut Term, inner: &Term) {
    match term.kind {
        TermKind::Hole => *term = inner.clone(),
        _ => term.for_each_child_mut(&mut |child| fill_hole(child, inner)),
    }
}
