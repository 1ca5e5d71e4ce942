//! `@line`: the lines of a program's file, as parts of the program.

use model::{Grammar, SourceMap, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

/// Puts each term whose category has a wrapper for lines into it.
pub(super) fn number(grammar: &Grammar, program: &mut Term, text: &str, map: &SourceMap) {
    let mut wrappers: FxHashMap<Symbol, (Symbol, usize)> = FxHashMap::default();
    for holder in grammar.line_holders() {
        let Some(category) = &holder.wraps else { continue };
        let constructors = grammar.productions(category).filter_map(|production| production.term.as_cons());
        wrappers.extend(constructors.map(|(name, _)| (name, (holder.constructor, holder.place))));
    }
    if !wrappers.is_empty() {
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |term: &Term| 1 + breaks.partition_point(|&at| at < map.range(term.node).start().into());
        wrap(program, &wrappers, &line);
    }
}

fn wrap(term: &mut Term, wrappers: &FxHashMap<Symbol, (Symbol, usize)>, line: &dyn Fn(&Term) -> usize) {
    term.for_each_child_mut(&mut |child| wrap(child, wrappers, line));
    if let Some(&(wrapper, place)) = term.as_cons().and_then(|(name, _)| wrappers.get(&name)) {
        let (node, line) = (term.node, TermKind::Int(line(term).into()).into());
        let mut parts = vec![std::mem::replace(term, TermKind::Missing.into())];
        parts.insert(place, line);
        *term = Term { node, kind: TermKind::Cons(wrapper, parts) };
    }
}
