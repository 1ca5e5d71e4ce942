//! `e1, ..., en`: the range that two ends describe.

use model::{Bounds, Formula, FormulaKind, NodeId, Symbol, Term, TermKind, Var};

use crate::roots::Roots;
use crate::template::Row;

/// Makes one row of the two ends, which must differ in one index and in nothing else.
pub fn range(mut first: Row, mut last: Row, roots: &Roots) -> Option<Row> {
    if first.bounds.is_some() {
        return None;
    }
    let mut used = Vec::new();
    for cell in first.cells.iter().chain(&last.cells) {
        cell.walk(&mut |term| {
            used.extend(term.as_var().filter(|var| var.category.is_none()).map(|var| var.name))
        });
    }
    let names = ["i", "j", "k"].into_iter().map(String::from).chain((1..).map(|number| format!("i{number}")));
    let index = names.map(|name| Symbol::new(&name)).find(|name| !used.contains(name))?;
    let mut ends = Ends { roots, index, found: None };
    for (first, last) in first.cells.iter_mut().zip(&mut last.cells) {
        ends.generalise(first, last);
    }
    let (from, to) = ends.found?;
    let alike = first.cells.iter().map(Term::unplaced).eq(last.cells.iter().map(Term::unplaced));
    alike.then_some(Row { bounds: Some(Bounds { index, from, to }), ..first })
}

/// Whether the ends are those of `en, ..., e1`, which would be empty where a paper means it reversed.
pub fn descends(bounds: &Bounds) -> bool {
    match (&bounds.from.kind, &bounds.to.kind) {
        (TermKind::Int(from), TermKind::Int(to)) => from > to,
        (_, TermKind::Int(to)) => *to <= 1.into(),
        _ => false,
    }
}

/// `F1 ... Fn` as `Fi for i ∈ 1..n`.
pub fn each(mut first: Formula, mut last: Formula, roots: &Roots) -> Option<FormulaKind> {
    let [from, to] = [&mut first, &mut last].map(|formula| {
        let mut cells = Vec::new();
        formula.for_each_term_mut(&mut |term| cells.push(std::mem::replace(term, TermKind::Missing.into())));
        Row { node: formula.node, cells, bounds: None }
    });
    if !same_frame(&first, &last) {
        return None;
    }
    let Row { cells, bounds, .. } = range(from, to, roots)?;
    let mut bounds = bounds?;
    // Premises have no order.
    if descends(&bounds) {
        std::mem::swap(&mut bounds.from, &mut bounds.to);
    }
    let mut cells = cells.into_iter();
    first.for_each_term_mut(&mut |term| cells.next().into_iter().for_each(|cell| *term = cell));
    Some(FormulaKind::For(Box::new(first), Box::new(bounds)))
}

/// Whether two formulas, whose terms are taken out, are the same.
fn same_frame(first: &Formula, last: &Formula) -> bool {
    match (&first.kind, &last.kind) {
        (FormulaKind::Not(first), FormulaKind::Not(last)) => same_frame(first, last),
        (first, last) => first == last,
    }
}

struct Ends<'a> {
    roots: &'a Roots,
    index: Symbol,
    found: Option<(Term, Term)>,
}

impl Ends<'_> {
    /// The family of `e1`, `en` or, as the index itself, `1` and `n`; and its position.
    fn member(&self, term: &Term) -> Option<(Option<Var>, Term)> {
        let (family, mut position) = match &term.kind {
            TermKind::Member { family, index } => (Some(*family), (**index).clone()),
            TermKind::Var(var) if self.roots.index(&var.name).is_some() => {
                (None, TermKind::Var(Var::named(var.name)).into())
            }
            TermKind::Var(var) => {
                let found = self.roots.whole(&var.name)?;
                (Some(found.family()), found.position()?)
            }
            TermKind::Int(_) => (None, term.clone()),
            _ => return None,
        };
        position.walk_mut(&mut |part| part.node = term.node);
        Some((family, position))
    }

    fn generalise(&mut self, first: &mut Term, last: &mut Term) {
        if let (Some((family, from)), Some((other, to))) = (self.member(first), self.member(last)) {
            let agrees = |(known_from, known_to): &(Term, Term)| {
                known_from.unplaced() == from.unplaced() && known_to.unplaced() == to.unplaced()
            };
            if family == other && from.unplaced() != to.unplaced() && self.found.as_ref().is_none_or(agrees) {
                let index = TermKind::Var(Var::named(self.index));
                first.kind = match family {
                    Some(family) => TermKind::Member {
                        family,
                        index: Box::new(Term { node: NodeId::WHOLE, kind: index }),
                    },
                    None => index,
                };
                last.kind = first.kind.clone();
                self.found.get_or_insert((from, to));
            }
            return;
        }
        let mut others = Vec::new();
        last.for_each_child_mut(&mut |child| others.push(std::mem::replace(child, TermKind::Missing.into())));
        let mut pairs = others.iter_mut();
        first.for_each_child_mut(&mut |child| {
            pairs.next().into_iter().for_each(|other| self.generalise(child, other))
        });
        let mut others = others.into_iter();
        last.for_each_child_mut(&mut |child| others.next().into_iter().for_each(|other| *child = other));
    }
}
