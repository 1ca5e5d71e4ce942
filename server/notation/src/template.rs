//! Between the slots of a notation and the term of its production.
//!
//! A production's term is a template: reading fills it, and printing takes a term apart by it.

use model::{Bounds, Item, NodeId, Symbol, Term, TermKind};

/// One element of a written sequence, or a range of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub node: NodeId,
    pub cells: Vec<Term>,
    pub bounds: Option<Bounds>,
}

impl Row {
    pub fn item(&self, term: Term) -> Item {
        match &self.bounds {
            None => Item::One(term),
            Some(bounds) => Item::Range(term, Box::new(bounds.clone())),
        }
    }

    /// The row as an element: its one cell, or a tuple of them.
    pub fn into_item(mut self) -> Item {
        let term = match self.cells.len() {
            1 => self.cells.remove(0),
            _ => Term { node: self.node, kind: TermKind::Tuple(std::mem::take(&mut self.cells)) },
        };
        self.item(term)
    }
}

/// What was written in the slots of one production.
#[derive(Default)]
pub struct Filling {
    pub slots: Vec<(Symbol, Term)>,
    /// The families of each sequence, and its rows.
    pub sequences: Vec<(Vec<Symbol>, Vec<Row>)>,
}

impl Filling {
    pub fn fill(mut self, template: &Term, node: NodeId) -> Term {
        let mut current = vec![0; self.sequences.len()];
        self.part(template, node, &mut current, true)
    }

    fn column(&self, family: Symbol) -> Option<(usize, usize)> {
        self.sequences.iter().enumerate().find_map(|(sequence, (families, _))| {
            Some((sequence, families.iter().position(|known| *known == family)?))
        })
    }

    /// A binder may be needed again, for another scope. All else is used once and can be moved.
    fn part(&mut self, template: &Term, node: NodeId, current: &mut [usize], once: bool) -> Term {
        let take = |term: &mut Term| match once {
            true => std::mem::replace(term, TermKind::Missing.into()),
            false => term.clone(),
        };
        let kind = match &template.kind {
            TermKind::Var(var) => match self.slots.iter_mut().find(|(name, _)| *name == var.name) {
                Some((_, term)) => return take(term),
                None => TermKind::Missing,
            },
            TermKind::Member { family, .. } => match self.column(family.name) {
                Some((sequence, cell)) => {
                    return take(&mut self.sequences[sequence].1[current[sequence]].cells[cell]);
                }
                None => TermKind::Missing,
            },
            TermKind::Bind { sort, binder, body } => TermKind::Bind {
                sort: *sort,
                binder: Box::new(self.part(binder, node, current, false)),
                body: Box::new(self.part(body, node, current, once)),
            },
            TermKind::Cons(name, parts) => {
                TermKind::Cons(*name, parts.iter().map(|part| self.part(part, node, current, once)).collect())
            }
            TermKind::Tuple(parts) => {
                TermKind::Tuple(parts.iter().map(|part| self.part(part, node, current, once)).collect())
            }
            TermKind::Seq(items) => {
                let element = items.first().map(Item::term);
                TermKind::Seq(element.map_or(Vec::new(), |element| self.items(element, current, once)))
            }
            other => other.clone(),
        };
        Term { node, kind }
    }

    fn items(&mut self, element: &Term, current: &mut [usize], once: bool) -> Vec<Item> {
        let Some((sequence, _)) = own_family(element).and_then(|family| self.column(family)) else {
            return Vec::new();
        };
        let outer = current[sequence];
        let items = (0..self.sequences[sequence].1.len()).map(|row| {
            current[sequence] = row;
            let term = self.part(element, self.sequences[sequence].1[row].node, current, once);
            self.sequences[sequence].1[row].item(term)
        });
        let items = items.collect();
        current[sequence] = outer;
        items
    }
}

/// A family of the sequence that the template is an element of.
fn own_family(element: &Term) -> Option<Symbol> {
    match &element.kind {
        TermKind::Member { family, .. } => Some(family.name),
        TermKind::Bind { body, .. } => own_family(body),
        TermKind::Tuple(parts) => parts.iter().find_map(own_family),
        _ => None,
    }
}

pub type Column<'t> = Vec<(&'t Term, Option<&'t Bounds>)>;

/// The parts of a term, by the slots that they are written in.
#[derive(Default)]
pub struct Parts<'t> {
    /// They are those of a judgment, and not of a production.
    pub are_places: bool,
    /// The families of the sequences that are `_` as a whole.
    pub open: Vec<Symbol>,
    slots: Vec<(Symbol, &'t Term)>,
    members: Vec<(Symbol, &'t Term)>,
    columns: Vec<(Symbol, Column<'t>)>,
}

impl<'t> Parts<'t> {
    pub fn of(template: &Term, term: &'t Term) -> Parts<'t> {
        let mut parts = Parts::default();
        parts.split(template, term);
        parts
    }

    pub fn named(slots: impl IntoIterator<Item = (Symbol, &'t Term)>) -> Parts<'t> {
        Parts { are_places: true, slots: slots.into_iter().collect(), ..Parts::default() }
    }

    pub fn slot(&self, name: Symbol) -> Option<&'t Term> {
        self.slots.iter().find(|(known, _)| *known == name).map(|(_, term)| *term)
    }

    pub fn column(&self, family: Symbol) -> &[(&'t Term, Option<&'t Bounds>)] {
        self.columns.iter().find(|(known, _)| *known == family).map_or(&[], |(_, column)| column)
    }

    fn split(&mut self, template: &Term, term: &'t Term) {
        match (&template.kind, &term.kind) {
            (TermKind::Var(var), _) => self.slots.push((var.name, term)),
            (TermKind::Member { family, .. }, _) => self.members.push((family.name, term)),
            (TermKind::Cons(_, slots), TermKind::Cons(_, terms) | TermKind::Call(_, terms))
            | (TermKind::Tuple(slots), TermKind::Tuple(terms)) => {
                slots.iter().zip(terms).for_each(|(slot, term)| self.split(slot, term));
            }
            (TermKind::Cons(_, slots), TermKind::Subst { body, new, old, .. }) => {
                slots.iter().zip([body, new, old]).for_each(|(slot, term)| self.split(slot, term));
            }
            (TermKind::Bind { binder, body, .. }, TermKind::Bind { binder: name, body: scope, .. }) => {
                self.split(binder, name);
                self.split(body, scope);
            }
            // An unknown stands for the binder and its scope together.
            (TermKind::Bind { body, .. }, _) => self.split(body, term),
            (TermKind::Tuple(slots), _) => slots.iter().for_each(|slot| self.split(slot, term)),
            (TermKind::Seq(element), TermKind::Seq(items)) => {
                let rows = items.iter().map(|item| match item {
                    Item::One(term) => (term, None),
                    Item::Range(term, bounds) => (term, Some(&**bounds)),
                });
                self.split_rows(element, rows);
            }
            (TermKind::Seq(element), kind) => {
                let family = element.first().and_then(|element| own_family(element.term()));
                self.open.extend(family.filter(|_| *kind == TermKind::Wildcard));
                self.split_rows(element, [(term, None)].into_iter())
            }
            _ => {}
        }
    }

    fn split_rows(&mut self, element: &[Item], rows: impl Iterator<Item = (&'t Term, Option<&'t Bounds>)>) {
        let Some(element) = element.first() else { return };
        let mut columns: Vec<(Symbol, Column<'t>)> = Vec::new();
        for (index, (term, bounds)) in rows.enumerate() {
            let row = Parts::of(element.term(), term);
            for (family, cell) in row.members {
                match columns.iter_mut().find(|(known, _)| *known == family) {
                    Some((_, column)) if column.len() > index => {}
                    Some((_, column)) => column.push((cell, bounds)),
                    None => columns.push((family, vec![(cell, bounds)])),
                }
            }
            if index == 0 {
                self.slots.extend(row.slots);
                self.columns.extend(row.columns);
            }
        }
        self.columns.extend(columns);
    }
}
