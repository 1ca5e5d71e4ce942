//! `use "f.lan" as F`: a grammar whose names cannot clash with another's.

use model::{Builtin, Element, Grammar, Notation, Precedence, Symbol, Term, TermKind, Var};

/// Puts `prefix.` before the name of each category, root, constructor and judgment.
pub fn qualify(grammar: &Grammar, prefix: &str) -> Grammar {
    let qualifier = Qualifier { grammar, prefix };
    let mut qualified = grammar.clone();
    for category in &mut qualified.categories {
        category.roots.iter_mut().chain([&mut category.name]).for_each(|name| qualifier.name(name));
        category.subset_of.iter_mut().for_each(|name| qualifier.name(name));
        match &mut category.builtin {
            Some(Builtin::Map(key, value)) => {
                [key, value].into_iter().for_each(|name| qualifier.category(name))
            }
            Some(Builtin::Set(element) | Builtin::Bag(element)) => qualifier.category(element),
            _ => {}
        }
        for production in &mut category.productions {
            production.term.walk_mut(&mut |term| qualifier.term(term));
            production.notation.iter_mut().for_each(|notation| qualifier.notation(notation));
        }
    }
    for judgment in &mut qualified.judgments {
        qualifier.name(&mut judgment.name);
        judgment.places.iter_mut().for_each(|place| qualifier.var(&mut place.var));
        judgment.notation.iter_mut().for_each(|notation| qualifier.notation(notation));
    }
    qualified.lexicon.tokens.iter_mut().for_each(|(sort, _)| qualifier.category(sort));
    qualified
}

struct Qualifier<'a> {
    grammar: &'a Grammar,
    prefix: &'a str,
}

impl Qualifier<'_> {
    fn name(&self, name: &mut Symbol) {
        *name = Symbol::new(&format!("{}.{name}", self.prefix));
    }

    /// `int` and its like belong to no language.
    fn category(&self, name: &mut Symbol) {
        if self.grammar.category(name).is_some() {
            self.name(name);
        }
    }

    fn var(&self, var: &mut Var) {
        var.category.iter_mut().for_each(|name| self.category(name));
    }

    fn term(&self, term: &mut Term) {
        match &mut term.kind {
            TermKind::Cons(name, _) => self.name(name),
            TermKind::Name { sort, .. } | TermKind::Bind { sort, .. } => self.category(sort),
            TermKind::Var(var) | TermKind::Member { family: var, .. } => self.var(var),
            _ => {}
        }
    }

    fn notation(&self, notation: &mut Notation) {
        if let Precedence::With(name) | Precedence::Above(name) | Precedence::Below(name) =
            &mut notation.precedence
        {
            self.name(name);
        }
        self.elements(&mut notation.elements);
    }

    fn elements(&self, elements: &mut [Element]) {
        for element in elements {
            match element {
                Element::Slot(var) => self.var(var),
                Element::Sequence(sequence) => self.elements(&mut sequence.row),
                Element::Token(_) | Element::Space => {}
            }
        }
    }
}
