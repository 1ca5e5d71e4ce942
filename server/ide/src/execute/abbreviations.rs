//! `def`s and given values, folded back into their names, so that a drawing reads as its test was written.

use model::{Symbol, Term, TermKind, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// A term this small is too likely to have arisen by itself, and is quick to read anyway.
const FEWEST_NODES: usize = 4;

pub(super) struct Abbreviations {
    names: FxHashMap<Term, Symbol>,
    /// Only a term of one of these sizes is looked up, so a deep one is not hashed at each level.
    sizes: FxHashSet<usize>,
}

impl Abbreviations {
    pub fn new<'t>(named: impl Iterator<Item = (Symbol, &'t Term)>) -> Abbreviations {
        let (mut all, mut sizes) = (FxHashMap::default(), FxHashSet::default());
        for (name, term) in named {
            let size = note_sizes(term, &mut Vec::new());
            if size >= FEWEST_NODES {
                sizes.insert(size);
                // Of two names for one term, such as Church's `zero` and `false`, either could mislead.
                all.entry(term.unplaced()).and_modify(|name| *name = None).or_insert(Some(name));
            }
        }
        let names = all.into_iter().filter_map(|(term, name)| Some((term, name?))).collect();
        Abbreviations { names, sizes }
    }

    /// These come before those that it has.
    pub fn prefer(&mut self, others: Abbreviations) {
        self.names.extend(others.names);
        self.sizes.extend(others.sizes);
    }

    pub fn fold(&self, term: &Term) -> Term {
        let (mut folded, mut sizes, mut next) = (term.unplaced(), Vec::new(), 0);
        note_sizes(term, &mut sizes);
        folded.walk_mut(&mut |part| {
            let size = sizes[next];
            let name = self.sizes.contains(&size).then(|| self.names.get(part)).flatten();
            next += if name.is_some() { size } else { 1 };
            name.into_iter().for_each(|name| part.kind = TermKind::Var(Var::named(*name)));
        });
        folded
    }
}

/// Notes the size of each part, in the order of a walk, and gives that of the whole.
fn note_sizes(term: &Term, sizes: &mut Vec<usize>) -> usize {
    let own = sizes.len();
    sizes.push(0);
    term.for_each_child(&mut |child| _ = note_sizes(child, sizes));
    sizes[own] = sizes.len() - own;
    sizes[own]
}
