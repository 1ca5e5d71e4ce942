//! From the engine's relations to tables of text.

use std::fmt::Write;

use model::{Budget, Origin, Term, TermKind, Var};
use notation::Printer;

use super::{Halt, MAX_BYTES, Run};
use crate::answer::{self, Row, Table};
use crate::script::{QueryId, Role};
use crate::tables::{Cell, Lineage, Rank, Relation, Store, Value};

/// How many of a row's base rows are looked at. Joins of joins can give it any number.
const MAX_ANCESTORS: usize = 32;

impl Run<'_, '_> {
    /// The first rows of a relation, under the column names of `query`.
    pub(super) fn render(
        &self,
        query: QueryId,
        relation: &Relation,
        max_rows: usize,
        budget: &mut Budget,
    ) -> Result<Table, Halt> {
        let shown = relation.len().min(max_rows);
        let cells = &relation.cells()[..shown * relation.width()];
        let bytes = cells.iter().map(|cell| size_of::<answer::Cell>() + self.tables.store.size(cell.value));
        let bytes = bytes.sum::<usize>() + shown * size_of::<Row>();
        if bytes > MAX_BYTES {
            return Err(Halt::TooLarge(format!(
                "its {shown} rows would take over {} MB as text",
                MAX_BYTES >> 20
            )));
        }
        let mut rows = Vec::with_capacity(shown);
        for index in 0..shown {
            // Answers pile up, so the budget bounds their memory too.
            budget.spend((bytes / shown / 2) as u64)?;
            let source = self.source(relation, index).map(|(_, origin)| origin);
            let mut related = Vec::new();
            self.for_each_ancestor(relation.lineage(index), |_, origin| {
                if Some(origin) != source && !related.contains(&origin) {
                    related.push(origin);
                }
            });
            rows.push(Row {
                cells: relation.row(index).iter().map(|&cell| self.cell(cell)).collect(),
                source,
                related,
            });
        }
        let columns = self.script.query(query).columns.iter().map(ToString::to_string).collect();
        Ok(Table { columns, rows, total: relation.len() })
    }

    /// What a row is most about: of the base rows that it was made from, a rule before a
    /// production before a declaration, and of those the one that gave its leftmost cell.
    pub(super) fn source(&self, relation: &Relation, index: usize) -> Option<(Rank, Origin)> {
        let (store, row) = (&self.tables.store, relation.row(index));
        let origins = || row.iter().filter_map(|cell| store.origin(cell.place));
        let mut best = None;
        self.for_each_ancestor(relation.lineage(index), |rank, origin| {
            // Of one item's formulas or productions, a cell is in the one whose node is nearest its own.
            let given = origins().enumerate().find(|(_, (_, cell))| cell.item == origin.item);
            let nearness = given.map(|(column, (_, cell))| (column, cell.node.0.abs_diff(origin.node.0)));
            let order = (rank, nearness.unwrap_or((usize::MAX, 0)));
            if best.is_none_or(|(best, _)| order < best) {
                best = Some((order, origin));
            }
        });
        best.map(|((rank, _), origin)| (rank, origin)).or_else(|| origins().next())
    }

    fn for_each_ancestor(&self, lineage: Lineage, mut visit: impl FnMut(Rank, Origin)) {
        let (mut next, mut open, mut visited) = (Some(lineage), Vec::new(), 0);
        while let Some(lineage) = next.filter(|_| visited < MAX_ANCESTORS) {
            visited += 1;
            next = match lineage {
                Lineage::Base(place) => {
                    self.tables
                        .store
                        .origin(place)
                        .into_iter()
                        .for_each(|(rank, origin)| visit(rank, origin));
                    open.pop()
                }
                Lineage::Joined(pair) => {
                    let [left, right] = self.joined[pair as usize];
                    open.push(right);
                    Some(left)
                }
            };
        }
    }

    pub(super) fn cell(&self, cell: Cell) -> answer::Cell {
        let store = &self.tables.store;
        let spelt = |printer| {
            let mut text = String::with_capacity(store.size(cell.value));
            Speller { store, printer, text: &mut text }.cell(cell);
            text
        };
        let text = spelt(None);
        let written =
            self.tables.printer().map(|printer| spelt(Some(printer))).filter(|written| *written != text);
        answer::Cell { text, written, origin: store.origin(cell.place).map(|(_, origin)| origin) }
    }
}

/// Writes cells in the classic shape or, given a printer, in the language's notation.
struct Speller<'s, 'a> {
    store: &'s Store<'a>,
    printer: Option<&'s Printer>,
    text: &'s mut String,
}

impl Speller<'_, '_> {
    fn cell(&mut self, cell: Cell) {
        if let Some(printer) = self.printer
            && let Some(term) = self.term(cell)
        {
            return self.text.push_str(&printer.term(&term));
        }
        let (store, parts) = (self.store, self.store.parts(cell));
        match store.value(cell.value) {
            Value::Null => self.text.push_str("NULL"),
            Value::Symbol(_) => self.text.push_str(store.name(cell.value).unwrap_or_default()),
            Value::Int(number) => _ = write!(self.text, "{number}"),
            Value::Role(Role::Conclusion) => self.text.push_str("CONCL"),
            Value::Role(Role::Premise) => self.text.push_str("PREM"),
            Value::List { .. } => {
                self.text.push('[');
                self.each(parts, [""].into_iter().chain(std::iter::repeat(" ; ")));
                self.text.push(']');
            }
            Value::Constructor { name, .. } => {
                self.text.push('(');
                self.cell(name.into());
                self.each(parts, std::iter::repeat(" "));
                self.text.push(')');
            }
            Value::Binder(_) => self.each(parts, ["(", ")"]),
            Value::Substitution(_) => {
                self.each(parts, ["", "[", "/"]);
                self.text.push(']');
            }
        }
    }

    fn each(&mut self, parts: &[Cell], prefixes: impl IntoIterator<Item = &'static str>) {
        for (&part, prefix) in parts.iter().zip(prefixes) {
            self.text.push_str(prefix);
            self.cell(part);
        }
    }

    /// The term that the cell shows, if it is one that has a notation. A binder has none by itself.
    fn term(&self, cell: Cell) -> Option<Term> {
        let written = self.store.site(cell.place).term;
        match (self.store.value(cell.value), written.map(|term| &term.kind)) {
            (Value::Symbol(_), Some(TermKind::Var(_) | TermKind::Member { .. }))
            | (Value::List { .. }, Some(TermKind::Seq(_) | TermKind::Hole))
            | (Value::Constructor { .. } | Value::Substitution(_), Some(_)) => written.cloned(),
            (Value::Constructor { .. }, None) => self.rebuilt(cell),
            _ => None,
        }
    }

    /// A term for a cell that a query computed, if it is plain enough to be sure of.
    fn rebuilt(&self, cell: Cell) -> Option<Term> {
        let store = self.store;
        let (value, parts) = (store.value(cell.value), store.parts(cell));
        let kind = match (value, store.site(cell.place).term) {
            (_, Some(written)) => return Some(written.clone()),
            (Value::Symbol(_), _) => TermKind::Var(Var::named(store.name(cell.value)?.into())),
            (Value::Constructor { name, .. }, _) => {
                let arguments = parts.iter().map(|&part| self.rebuilt(part)).collect::<Option<_>>()?;
                TermKind::Cons(store.name(name)?.into(), arguments)
            }
            (Value::Binder(_), _) => {
                let (binder, body) = (self.rebuilt(parts[0])?, self.rebuilt(parts[1])?);
                TermKind::Bind { sort: binder.as_var()?.category?, binder: binder.into(), body: body.into() }
            }
            _ => return None,
        };
        Some(kind.into())
    }
}
