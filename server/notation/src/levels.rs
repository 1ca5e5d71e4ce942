//! Precedence, which reading and printing share.
//!
//! A term has a level at each edge: that of the loosest operator which is open on that side, or
//! [`CLOSED`]. An operator limits only the edges that face it, so a prefix form may end any term.

use model::{
    Associativity, Element, Grammar, Notation, Precedence, Prim, Production, Symbol, Term, TermKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sorts::{Kind, Sort, Sorts};

/// Higher is looser.
pub type Level = u32;

pub const CLOSED: Level = 0;
/// Substitution, plugging, lookup and update.
pub const POSTFIX: Level = 1;
/// The edge of a form that ends in an operand of another sort.
pub const OPERAND: Level = 2;
pub const NEGATION: Level = 3;
pub const PRODUCT: Level = 4;
pub const SUM: Level = 5;
pub const EXTENSION: Level = 6;
pub const COMPARISON: Level = 7;
pub const NOT: Level = 8;
pub const AND: Level = 9;
pub const OR: Level = 10;
pub const IMPLIES: Level = 11;
pub const EXISTS: Level = 12;
pub const FOR: Level = 13;
pub const FIRST_DECLARED: Level = 16;
pub const FREE: Level = Level::MAX;

/// The built-in infix operators, all of which group to the left.
pub const INFIX: [(Prim, &str, Level); 12] = [
    (Prim::Mul, "*", PRODUCT),
    (Prim::Div, "/", PRODUCT),
    (Prim::Mod, "%", PRODUCT),
    (Prim::Add, "+", SUM),
    (Prim::Sub, "-", SUM),
    (Prim::Concat, "++", SUM),
    (Prim::Intersection, "∩", PRODUCT),
    (Prim::Union, "∪", SUM),
    (Prim::Sum, "⊎", SUM),
    (Prim::Difference, "∖", SUM),
    (Prim::And, "∧", AND),
    (Prim::Or, "∨", OR),
];

pub fn relation_token(relation: model::Relation) -> &'static str {
    use model::Relation::*;
    match relation {
        Equal => "=",
        Unequal => "≠",
        Less => "<",
        AtMost => "≤",
        Greater => ">",
        AtLeast => "≥",
        In => "∈",
        NotIn => "∉",
        Subset => "⊆",
        Fresh => "#",
    }
}

/// How one form sits between its neighbours.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Fixity {
    /// The level of its own left edge. Above [`CLOSED`], its first operand is at that edge.
    pub left: Level,
    /// Likewise, but [`OPERAND`] does not limit its last operand.
    pub right: Level,
    pub associativity: Option<Associativity>,
}

impl Fixity {
    pub const fn infix(level: Level, associativity: Associativity) -> Fixity {
        Fixity { left: level, right: level, associativity: Some(associativity) }
    }

    pub const fn prefix(level: Level) -> Fixity {
        Fixity { left: CLOSED, right: level, associativity: Some(Associativity::Right) }
    }

    pub const fn postfix(level: Level) -> Fixity {
        Fixity { left: level, right: CLOSED, associativity: Some(Associativity::Left) }
    }

    /// Of a function that is written as an operator: tighter than the language's own, and to the left.
    pub const fn of_operator(opens_left: bool, opens_right: bool) -> Fixity {
        match (opens_left, opens_right) {
            (true, true) => Fixity::infix(SUM, Associativity::Left),
            (true, false) => Fixity::postfix(POSTFIX),
            (false, true) => Fixity::prefix(NEGATION),
            (false, false) => Fixity { left: CLOSED, right: CLOSED, associativity: None },
        }
    }

    /// For printing: where no associativity says how a chain is read, none is written.
    pub fn unchained(self, otherwise: Associativity) -> Fixity {
        Fixity { associativity: self.associativity.or(Some(otherwise)), ..self }
    }

    pub fn opens_left(self) -> bool {
        self.left != CLOSED
    }

    pub fn opens_right(self) -> bool {
        self.right > OPERAND
    }

    /// The loosest right edge that the first operand may have.
    pub fn first_limit(self) -> Level {
        match self.opens_left() {
            true => self.left - Level::from(self.associativity == Some(Associativity::Right)),
            false => FREE,
        }
    }

    /// The loosest left edge that the last operand may have.
    pub fn last_limit(self) -> Level {
        match self.opens_right() {
            true => self.right - Level::from(self.associativity == Some(Associativity::Left)),
            false => FREE,
        }
    }
}

/// The elements that reading sees.
pub fn solid(elements: &[Element]) -> impl DoubleEndedIterator<Item = &Element> + Clone {
    elements.iter().filter(|element| **element != Element::Space)
}

/// The `,` or `;` beside the sequence at `place` that is left out with it, as in `f(e, e1, ..., en)`.
pub fn adjoining(solids: &[&Element], place: usize, fixity: Fixity) -> Option<usize> {
    let Element::Sequence(sequence) = solids[place] else { return None };
    let is = |element: &Element, text: &str| matches!(element, Element::Token(token) if *token == text);
    let at_edge = (place == 0 && fixity.opens_left()) || (place + 1 == solids.len() && fixity.opens_right());
    // `(e)` groups, so a tuple of one keeps its comma.
    if at_edge || (solids.len() == 5 && is(solids[0], "(")) {
        return None;
    }
    let separator = solid(&sequence.separator).next().filter(|it| is(it, ",") || is(it, ";"))?;
    let is_taken = |at: &usize| *at > 0 && matches!(solids[at - 1], Element::Sequence(_));
    let before = place.checked_sub(1).filter(|at| !is_taken(at));
    [Some(place + 1), before].into_iter().flatten().find(|&at| solids.get(at) == Some(&separator))
}

/// Each production that makes a constructor, with its sort.
pub fn constructors<'g>(
    grammar: &'g Grammar,
    sorts: &'g Sorts,
) -> impl Iterator<Item = (Symbol, Sort, &'g Production, &'g Notation)> {
    grammar.categories.iter().flat_map(move |category| {
        let sort = sorts.of(category.name);
        category.productions.iter().filter(move |_| sorts.kind(sort) == Kind::Syntax).filter_map(
            move |production| {
                Some((production.term.as_cons()?.0, sort, production, production.notation.as_ref()?))
            },
        )
    })
}

/// The fixity of each constructor.
pub fn fixities(grammar: &Grammar, sorts: &Sorts) -> FxHashMap<Symbol, Fixity> {
    let mut seen = FxHashSet::default();
    let forms: Vec<_> = constructors(grammar, sorts).filter(|(name, ..)| seen.insert(*name)).collect();
    let notations: Vec<_> = forms.iter().map(|&(name, _, _, notation)| (name, notation)).collect();
    let groups = groups(&notations);
    let loosest = FIRST_DECLARED + groups.len() as Level;
    let anchors: FxHashSet<Symbol> = (notations.iter())
        .filter_map(|(_, notation)| match notation.precedence {
            Precedence::With(anchor) | Precedence::Below(anchor) => Some(anchor),
            _ => None,
        })
        .collect();
    let mut fixities = FxHashMap::default();
    for (group, level) in groups.iter().zip(FIRST_DECLARED..) {
        let shared = group.iter().find_map(|&member| notations[member].1.associativity);
        for &member in group {
            let (name, sort, production, notation) = forms[member];
            let elements = solid(&notation.elements);
            let (first, last) = (elements.clone().next(), elements.clone().next_back());
            let opens = |edge| edge_sort(edge, sorts).is_some_and(|slot| sorts.compete(slot, sort));
            let left = if opens(first.and_then(first_of)) { level } else { CLOSED };
            let scope_is_last = matches!(last, Some(Element::Slot(var)) if is_scope(&production.term, *var));
            let placed = notation.precedence != Precedence::Listed || anchors.contains(&name);
            let right = match last.and_then(last_of) {
                edge if opens(edge) && left == CLOSED && scope_is_last && !placed => loosest,
                edge if opens(edge) => level,
                edge => match edge_sort(edge, sorts).map(|slot| sorts.kind(slot)) {
                    None | Some(Kind::Name | Kind::Fixed(_)) => CLOSED,
                    Some(_) => OPERAND,
                },
            };
            // A sequence at one edge takes all the operands there are, so the other edge cannot nest.
            let associativity = match (first, last) {
                (_, Some(Element::Sequence(_))) => Some(Associativity::Right),
                (Some(Element::Sequence(_)), _) => Some(Associativity::Left),
                _ => notation.associativity.or(shared),
            };
            fixities.insert(name, Fixity { left, right, associativity });
        }
    }
    fixities
}

fn first_of(element: &Element) -> Option<&Element> {
    match element {
        Element::Sequence(sequence) => solid(&sequence.row).next(),
        _ => Some(element),
    }
}

fn last_of(element: &Element) -> Option<&Element> {
    match element {
        Element::Sequence(sequence) => solid(&sequence.row).next_back(),
        _ => Some(element),
    }
}

fn edge_sort(edge: Option<&Element>, sorts: &Sorts) -> Option<Sort> {
    match edge? {
        Element::Slot(var) => Some(sorts.slot(var.category?)),
        _ => None,
    }
}

fn is_scope(template: &Term, var: model::Var) -> bool {
    template.any(|term| matches!(&term.kind, TermKind::Bind { body, .. } if body.as_var() == Some(var)))
}

/// The production whose level this one is set by.
pub fn anchor(precedence: Precedence) -> Option<Symbol> {
    match precedence {
        Precedence::With(anchor) | Precedence::Above(anchor) | Precedence::Below(anchor) => Some(anchor),
        Precedence::Listed => None,
    }
}

/// The forms of each level, tightest first. One whose anchor is missing comes last.
fn groups(forms: &[(Symbol, &Notation)]) -> Vec<Vec<usize>> {
    let (listed, mut waiting): (Vec<usize>, Vec<usize>) =
        (0..forms.len()).partition(|&form| forms[form].1.precedence == Precedence::Listed);
    let mut groups: Vec<Vec<usize>> = listed.into_iter().map(|form| vec![form]).collect();
    let mut placed: FxHashSet<Symbol> = groups.iter().map(|group| forms[group[0]].0).collect();
    let awaited: FxHashSet<Symbol> = forms.iter().filter_map(|(_, it)| anchor(it.precedence)).collect();
    while !waiting.is_empty() {
        let before = waiting.len();
        waiting.retain(|&form| {
            let precedence = forms[form].1.precedence;
            let Some(anchor) = anchor(precedence).filter(|anchor| placed.contains(anchor)) else {
                return true;
            };
            placed.insert(forms[form].0);
            let holds_anchor = |group: &Vec<usize>| group.iter().any(|&member| forms[member].0 == anchor);
            let Some(place) = groups.iter().position(holds_anchor) else { return true };
            match precedence {
                Precedence::With(_) => groups[place].push(form),
                Precedence::Above(_) => groups.insert(place, vec![form]),
                _ => {
                    let sibling = |group: &&Vec<usize>| forms[group[0]].1.precedence == precedence;
                    let earlier = groups[place + 1..].iter().take_while(sibling).count();
                    groups.insert(place + 1 + earlier, vec![form]);
                }
            }
            false
        });
        if waiting.len() == before {
            // Only one that is an anchor itself can free others.
            let freeing = waiting.iter().position(|&form| awaited.contains(&forms[form].0));
            for form in waiting.drain(..freeing.map_or(before, |at| at + 1)) {
                placed.insert(forms[form].0);
                groups.push(vec![form]);
            }
        }
    }
    groups
}
