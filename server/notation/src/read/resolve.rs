//! What is settled after parsing: the words of programs, and sums of integer metavariables.

use model::{Fault, Grammar, MAX_DEPTH, NodeId, Prim, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;
use text_size::TextRange;

use super::Definition;
use super::build::{Outcome, Word};
use crate::TOO_DEEP;
use crate::levels::{INFIX, constructors, solid};
use crate::sorts::{Sort, Sorts};

/// How many nodes abbreviations may add to one text. Each can double the one before.
pub const MAX_EXPANSION: usize = 1_000_000;

/// Gives a bound name the sort of its binder, and expands each abbreviation that no binder hides.
pub struct Names<'a> {
    sorts: &'a Sorts,
    words: &'a FxHashMap<NodeId, Word>,
    definitions: &'a [Definition],
    bound: FxHashMap<Symbol, Vec<Symbol>>,
    expanded: usize,
    too_deep: bool,
}

impl<'a> Names<'a> {
    pub fn new(
        sorts: &'a Sorts,
        words: &'a FxHashMap<NodeId, Word>,
        definitions: &'a [Definition],
    ) -> Names<'a> {
        Names { sorts, words, definitions, bound: FxHashMap::default(), expanded: 0, too_deep: false }
    }

    pub fn finish(self, range: TextRange) -> Outcome<()> {
        let excess = match (self.too_deep, self.expanded > MAX_EXPANSION) {
            (false, false) => return Ok(()),
            (true, _) => format!("nests more than {MAX_DEPTH} levels deep"),
            (_, true) => format!("has more than {MAX_EXPANSION} parts"),
        };
        Err(Box::new(Fault::new(
            TOO_DEEP,
            range,
            format!("with its abbreviations written out, this {excess}"),
        )))
    }

    /// The name that the word is, if a binder of a sort that fits has it in scope.
    fn bound_name(&self, text: Symbol, slot: Sort) -> Option<TermKind> {
        let sorts = self.bound.get(&text)?;
        let sort = *sorts.iter().rev().find(|&&sort| self.sorts.within(self.sorts.of(sort), slot))?;
        Some(TermKind::Name { sort, text })
    }

    pub fn resolve(&mut self, term: &mut Term, depth: usize) {
        match &mut term.kind {
            TermKind::Bind { sort, binder, body } => {
                let (sort, mut names) = (*sort, Vec::new());
                binder.walk_mut(&mut |part| match (&part.kind, self.words.get(&part.node)) {
                    (&TermKind::Name { sort: of, text }, _) if of == sort => names.push(text),
                    (&TermKind::Var(var), Some(Word { definition: Some(_), .. })) => {
                        part.kind = TermKind::Name { sort, text: var.name };
                        names.push(var.name);
                    }
                    _ => {}
                });
                names.iter().for_each(|name| self.bound.entry(*name).or_default().push(sort));
                self.resolve(body, depth + 1);
                for name in names {
                    self.bound.entry(name).or_default().pop();
                }
            }
            &mut (TermKind::Name { text, .. } | TermKind::Var(model::Var { name: text, .. })) => {
                let Some(word) = self.words.get(&term.node) else { return };
                match (self.bound_name(text, word.slot), word.definition) {
                    (Some(name), _) => term.kind = name,
                    (None, Some(definition)) => self.expand(term, definition, depth),
                    (None, None) => {}
                }
            }
            _ => match self.hidden_literal(term) {
                Some(name) => term.kind = name,
                None => term.for_each_child_mut(&mut |child| self.resolve(child, depth + 1)),
            },
        }
    }

    /// An abbreviation of a number was read with the constructor of numbers around it.
    fn hidden_literal(&self, term: &Term) -> Option<TermKind> {
        let (_, [inner]) = term.as_cons()? else { return None };
        let word = self
            .words
            .get(&inner.node)
            .filter(|word| matches!(word.slot, Sort::INT | Sort::STRING | Sort::BOOL))?;
        word.definition.and_then(|_| self.bound_name(inner.as_var()?.name, Sort::TERM))
    }

    fn expand(&mut self, term: &mut Term, definition: usize, depth: usize) {
        if self.expanded <= MAX_EXPANSION && !self.too_deep {
            let node = term.node;
            *term = self.definitions[definition].term.clone();
            self.place(term, node, depth);
        }
    }

    fn place(&mut self, term: &mut Term, node: NodeId, depth: usize) {
        term.node = node;
        self.expanded += 1;
        self.too_deep |= depth > MAX_DEPTH;
        term.for_each_child_mut(&mut |child| self.place(child, node, depth + 1));
    }
}

/// The language's own operators that are written like arithmetic, and its constructors of numbers.
#[derive(Debug, Default)]
pub struct Arithmetic {
    operators: FxHashMap<Symbol, Prim>,
    /// The productions such as `e1 op e2`, and those of a lone sign that can stand in their middle.
    infixes: Vec<Symbol>,
    signs: FxHashMap<Symbol, Prim>,
    numbers: Vec<Symbol>,
}

impl Arithmetic {
    pub fn new(grammar: &Grammar, sorts: &Sorts) -> Arithmetic {
        use model::Element::{Slot, Token};
        let mut arithmetic = Arithmetic::default();
        for (name, _, _, notation) in constructors(grammar, sorts) {
            match solid(&notation.elements).collect::<Vec<_>>()[..] {
                [Slot(var)] if var.category.is_some_and(|of| sorts.of(of) == Sort::INT) => {
                    arithmetic.numbers.push(name)
                }
                [Slot(_), Token(token), Slot(_)] => {
                    arithmetic.operators.extend(operation(token).map(|prim| (name, prim)))
                }
                [Slot(_), Slot(_), Slot(_)] => arithmetic.infixes.push(name),
                [Token(token)] => arithmetic.signs.extend(operation(token).map(|prim| (name, prim))),
                _ => {}
            }
        }
        arithmetic
    }

    /// Where a rule computes a term, the least sort wins: `n1 + n2` is a number, and no sum of two.
    pub fn compute(&self, term: &mut Term) {
        term.for_each_child_mut(&mut |child| self.compute(child));
        let TermKind::Cons(name, operands) = &term.kind else { return };
        let (prim, left, right) = match &operands[..] {
            [left, right] => (self.operators.get(name), left, right),
            [left, sign, right] if self.infixes.contains(name) => {
                (sign.as_cons().and_then(|(sign, _)| self.signs.get(&sign)), left, right)
            }
            _ => return,
        };
        let Some(&prim) = prim else { return };
        let (Some((number, [left])), Some((other, [right]))) = (left.as_cons(), right.as_cons()) else {
            return;
        };
        let literal = |term: &Term| matches!(term.kind, TermKind::Int(_) | TermKind::Wildcard);
        if number == other && self.numbers.contains(&number) && !(literal(left) && literal(right)) {
            let sum = Term { node: term.node, kind: TermKind::Prim(prim, vec![left.clone(), right.clone()]) };
            term.kind = TermKind::Cons(number, vec![sum]);
        }
    }
}

fn operation(token: &str) -> Option<Prim> {
    let token = match token {
        "×" => "*",
        "−" => "-",
        other => other,
    };
    INFIX.iter().find(|(_, known, _)| *known == token && "+-*/%".contains(token)).map(|&(prim, ..)| prim)
}
