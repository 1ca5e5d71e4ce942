//! From a parse to the model's terms and formulas.

use std::rc::Rc;

use model::{Bounds, Formula, FormulaKind, NodeId, Prim, SourceMap, Symbol, Term, TermKind, Var};
use notation::scannerless::{Extent, Name, Piece, Shape, Suffix, Tree};
use notation::{Filling, Row};

use super::{Definition, Element, List, Meaning, Production, SortKind};

/// The function that a premise in a prover's own text calls, with that text and the terms that it quotes.
pub const PROVER_TEXT: &str = "{{}}";

pub(super) struct Lowering<'a> {
    definition: &'a Definition,
    /// Without one, every node is [`NodeId::WHOLE`], and readings can be compared.
    pub map: Option<&'a mut SourceMap>,
    /// The families that the ranges of the rule name, each with its first index.
    families: Vec<(Symbol, Suffix)>,
    /// The indices of the ranges around the current term.
    indices: Vec<Symbol>,
}

/// A comprehension that does not say its length has one that is named after its index.
pub(super) fn ends(index: Symbol, written: Option<(Suffix, Suffix)>) -> (Suffix, Suffix) {
    written
        .unwrap_or_else(|| (Suffix::Digits("1".into()), Suffix::Index(format!("|{index}|").as_str().into())))
}

/// The part of a suffix as a number.
pub(super) fn position(suffix: Suffix) -> Term {
    let variable = |index| Term::from(TermKind::Var(Var::named(index)));
    match suffix {
        Suffix::Digits(digits) => digits.parse().map_or(TermKind::Missing, TermKind::Int).into(),
        Suffix::Index(index) => variable(index),
        Suffix::Before(index) => {
            TermKind::Prim(Prim::Sub, vec![variable(index), TermKind::Int(1.into()).into()]).into()
        }
        Suffix::Mark(_) => TermKind::Missing.into(),
    }
}

fn bounds(Extent { index, ends: written }: Extent) -> Bounds {
    let (from, to) = ends(index, written);
    Bounds { index, from: position(from), to: position(to) }
}

impl List {
    pub(super) fn families(&self) -> Vec<Symbol> {
        self.item.iter().filter_map(Element::as_slot).map(|slot| slot.name).collect()
    }
}

fn pieces(tree: &Tree) -> &[Rc<Piece>] {
    match &tree.shape {
        Shape::List(pieces) => pieces,
        _ => &[],
    }
}

fn collect_families(tree: &Tree, around: &mut Vec<Extent>, families: &mut Vec<(Symbol, Suffix)>) {
    match &tree.shape {
        Shape::Name(name) => {
            for extent in around.iter() {
                let place = name.suffix.iter().position(|part| part.index() == Some(extent.index));
                let family = place.map(|place| (name.family(place), ends(extent.index, extent.ends).0));
                families.extend(family.filter(|family| !families.contains(family)));
            }
        }
        Shape::List(pieces) => {
            for piece in pieces {
                let outer = around.len();
                around.extend(piece.extent);
                piece.cells.iter().for_each(|cell| collect_families(cell, around, families));
                around.truncate(outer);
            }
        }
        _ => tree.children().for_each(|child| collect_families(child, around, families)),
    }
}

impl<'a> Lowering<'a> {
    /// `trees` are all those of one rule.
    pub fn new<'t>(
        definition: &'a Definition,
        trees: impl IntoIterator<Item = &'t Rc<Tree>>,
    ) -> Lowering<'a> {
        let mut families = Vec::new();
        trees.into_iter().for_each(|tree| collect_families(tree, &mut Vec::new(), &mut families));
        Lowering { definition, map: None, families, indices: Vec::new() }
    }

    pub fn place(&mut self, range: syntax::TextRange) -> NodeId {
        self.map.as_mut().filter(|_| !range.is_empty()).map_or(NodeId::WHOLE, |map| map.add(range))
    }

    /// A name with an index is a member of a family only where some range of the rule names that family.
    fn variable(&self, name: &Name, node: NodeId) -> TermKind {
        let is_index = self.definition.sorts[name.sort].kind == SortKind::Indexvar;
        let category = self.definition.category(name.sort).filter(|_| !is_index);
        let counted_by = |index: &Symbol| name.suffix.iter().position(|part| part.index() == Some(*index));
        let is_member = |&place: &usize| {
            let (own, part) = (name.family(place), name.suffix[place]);
            self.families
                .iter()
                .any(|&(family, first)| family == own && (part.index().is_some() || part == first))
        };
        let outside = || (0..name.suffix.len()).filter(|_| !self.families.is_empty()).find(is_member);
        match self.indices.iter().rev().find_map(counted_by).or_else(outside) {
            None => TermKind::Var(Var { name: name.text(), category }),
            Some(place) => {
                let mut index = position(name.suffix[place]);
                index.walk_mut(&mut |part| part.node = node);
                TermKind::Member {
                    family: Var { name: name.family(place), category },
                    index: Box::new(index),
                }
            }
        }
    }

    fn within<T>(&mut self, piece: &Piece, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.indices.len();
        self.indices.extend(piece.extent.map(|extent| extent.index));
        let result = read(self);
        self.indices.truncate(outer);
        result
    }

    fn row(&mut self, piece: &Piece) -> Row {
        let cells = self.within(piece, |this| piece.cells.iter().map(|cell| this.term(cell)).collect());
        Row { node: self.place(piece.range), cells, bounds: piece.extent.map(bounds) }
    }

    fn fill(&mut self, production: &Production, operands: &[Rc<Tree>], node: NodeId) -> Term {
        let mut filling = Filling::default();
        for (holder, operand) in production.holders().zip(operands) {
            match holder {
                Element::Slot(slot) => filling.slots.push((slot.name, self.term(operand))),
                Element::List(list) => {
                    let rows = pieces(operand).iter().map(|piece| self.row(piece)).collect();
                    filling.sequences.push((list.families(), rows));
                }
                Element::Token(_) => {}
            }
        }
        filling.fill(&production.template, node)
    }

    /// A formula that stands inside a term, or under a quantifier, is a call.
    pub fn term(&mut self, tree: &Tree) -> Term {
        let definition = self.definition;
        if let Shape::Form { production, operands, .. } = &tree.shape
            && definition.productions[*production].meaning == Meaning::Same
        {
            return self.term(&operands[0]);
        }
        let node = self.place(tree.range);
        let kind = match &tree.shape {
            Shape::Name(name) => self.variable(name, node),
            Shape::Atom { sort, text } => match (&definition.sorts[*sort], text.parse()) {
                (sort, Ok(number)) if sort.numeric => TermKind::Int(number),
                (sort, _) => TermKind::Name { sort: sort.category, text: *text },
            },
            Shape::List(_) => TermKind::Missing,
            Shape::Form { production, operands, .. } => {
                let production = &definition.productions[*production];
                let filled = self.fill(production, operands, node);
                let TermKind::Cons(name, arguments) = filled.kind else { return filled };
                operation(production.meaning, name, arguments)
            }
        };
        Term { node, kind }
    }

    pub fn formula(&mut self, tree: &Tree) -> Formula {
        let Shape::Form { production, operands, .. } = &tree.shape else {
            let term = self.term(tree);
            return Formula { node: term.node, kind: FormulaKind::Holds(Box::new(term)) };
        };
        let production = &self.definition.productions[*production];
        if production.meaning == Meaning::Same {
            return self.formula(&operands[0]);
        }
        let node = self.place(tree.range);
        let mut arguments = || match self.fill(production, operands, node).kind {
            TermKind::Cons(_, arguments) => arguments,
            _ => Vec::new(),
        };
        let kind = match production.meaning {
            Meaning::Judgment(name) => FormulaKind::Judgment(name, arguments()),
            Meaning::Condition => FormulaKind::Judgment(production.name, arguments()),
            Meaning::Relation(relation) => FormulaKind::Relation(
                relation,
                Box::new(self.term(&operands[0])),
                Box::new(self.term(&operands[1])),
            ),
            Meaning::Not => FormulaKind::Not(Box::new(self.formula(&operands[0]))),
            Meaning::And | Meaning::Or => self.joined(operands, production.meaning == Meaning::And),
            _ => FormulaKind::Holds(Box::new(Term {
                node,
                kind: TermKind::Call(production.name, arguments()),
            })),
        };
        Formula { node, kind }
    }

    fn joined(&mut self, operands: &[Rc<Tree>], all: bool) -> FormulaKind {
        let mut parts = Vec::new();
        for operand in operands {
            let found = match &operand.shape {
                Shape::List(pieces) => pieces.iter().map(|piece| self.each(piece, all)).collect(),
                _ => vec![self.formula(operand)],
            };
            for part in found {
                match part.kind {
                    FormulaKind::And(inner) if all => parts.extend(inner),
                    FormulaKind::Or(inner) if !all => parts.extend(inner),
                    _ => parts.push(part),
                }
            }
        }
        if all { FormulaKind::And(parts) } else { FormulaKind::Or(parts) }
    }

    /// That `all` the formulas of the piece hold, or else some.
    fn each(&mut self, piece: &Piece, all: bool) -> Formula {
        let inner = self.within(piece, |this| this.formula(&piece.cells[0]));
        let Some(extent) = piece.extent else { return inner };
        let node = self.place(piece.range);
        let dual =
            |formula| if all { formula } else { Formula { node, kind: FormulaKind::Not(Box::new(formula)) } };
        dual(Formula { node, kind: FormulaKind::For(Box::new(dual(inner)), Box::new(bounds(extent))) })
    }
}

fn operation(meaning: Meaning, name: Symbol, arguments: Vec<Term>) -> TermKind {
    let arguments = match meaning {
        Meaning::Constructor => return TermKind::Cons(name, arguments),
        Meaning::Substitution => <[Term; 3]>::try_from(arguments).map(|parts| {
            let [body, new, old] = parts.map(Box::new);
            TermKind::Subst { body, new, old, spelling: model::Spelling::Declared(name) }
        }),
        Meaning::Append => return TermKind::Prim(Prim::Append, arguments),
        Meaning::Entries(constructor) => <[Term; 2]>::try_from(arguments)
            .map(|[older, entries]| super::environments::extended(older, constructor, entries).kind),
        Meaning::Plug => <[Term; 2]>::try_from(arguments).map(|parts| {
            let [context, term] = parts.map(Box::new);
            TermKind::Plug { context, term }
        }),
        _ => Err(arguments),
    };
    arguments.unwrap_or_else(|arguments| TermKind::Call(name, arguments))
}
