//! Expressions and formulas on one row. A function that does not apply gives NULL.

use model::{Grammar, Symbol};

use super::Run;
use crate::script::{Atom, Binary, Expr, Literal, Logic, Property, Unary};
use crate::tables::{Cell, PlaceId, Value};

/// The longest that a computed list may print. Without a limit, `[a ; a]` doubles it at no cost.
pub(super) const MAX_SIZE: usize = 200_000;

pub(super) struct Row<'c> {
    pub cells: &'c [Cell],
    pub count: u64,
    pub position: u64,
}

impl Run<'_, '_> {
    pub(super) fn satisfies(&mut self, formula: &Logic<Atom>, row: &Row) -> bool {
        match formula {
            Logic::Atom(Atom::Equal(left, right)) => {
                let left = self.evaluate(left, row);
                !left.is_null() && left.value == self.evaluate(right, row).value
            }
            Logic::Atom(Atom::Greater(left, right)) => {
                let (left, right) = (self.evaluate(left, row), self.evaluate(right, row));
                self.integer(left).zip(self.integer(right)).is_some_and(|(left, right)| left > right)
            }
            Logic::Atom(Atom::Is(value, property)) => {
                let cell = self.evaluate(value, row);
                self.has(cell, *property)
            }
            Logic::Not(inner) => !self.satisfies(inner, row),
            Logic::And(parts) => parts.iter().all(|part| self.satisfies(part, row)),
            Logic::Or(parts) => parts.iter().any(|part| self.satisfies(part, row)),
        }
    }

    fn has(&mut self, cell: Cell, property: Property) -> bool {
        let store = &self.tables.store;
        match (property, store.value(cell.value)) {
            (Property::Bound, Value::Binder(_)) | (Property::Constructed, Value::Constructor { .. }) => true,
            (Property::Constant, Value::Constructor { .. }) => store.parts(cell).is_empty(),
            (Property::Skeleton, Value::Constructor { .. }) => {
                self.work += store.size(cell.value) as u64;
                store.parts(cell).iter().all(|&argument| self.is_bare(argument))
            }
            (Property::DerivedBy(category), Value::Constructor { name, .. }) => {
                self.tables.production(category, name).is_some()
            }
            (Property::Variable(category), Value::Symbol(_)) => self.tables.is_variable(cell, category),
            _ => false,
        }
    }

    /// Whether it is a variable, or binders around one.
    fn is_bare(&self, cell: Cell) -> bool {
        match self.tables.store.value(cell.value) {
            Value::Binder(_) => self.is_bare(self.tables.store.parts(cell)[1]),
            value => matches!(value, Value::Symbol(_)),
        }
    }

    #[inline]
    pub(super) fn evaluate(&mut self, value: &Expr, row: &Row) -> Cell {
        self.work += 1;
        match value {
            Expr::Column(index) => row.cells[*index],
            Expr::Literal(index) => self.literals[*index],
            _ => self.compute_cell(value, row).unwrap_or(Cell::NULL),
        }
    }

    fn compute_cell(&mut self, value: &Expr, row: &Row) -> Option<Cell> {
        match value {
            Expr::Column(_) | Expr::Literal(_) => Some(self.evaluate(value, row)),
            Expr::Count => Some(self.tables.store.literal(Literal::Int(row.count)).into()),
            Expr::Position => Some(self.tables.store.literal(Literal::Int(row.position)).into()),
            Expr::List(elements) => {
                let mark = self.tables.store.pending.len();
                for element in elements {
                    let cell = self.evaluate(element, row);
                    self.tables.store.pending.push(cell);
                }
                let store = &mut self.tables.store;
                let placed = store.pending[mark..]
                    .iter()
                    .map(|cell| cell.place)
                    .find(|&place| place != PlaceId::NOWHERE);
                let list = store.list(mark, store.site(placed.unwrap_or(PlaceId::NOWHERE)).computed());
                self.bounded(list)
            }
            Expr::Unary(function, argument) => {
                let argument = self.evaluate(argument, row);
                self.unary(*function, argument)
            }
            Expr::Binary(function, arguments) => {
                let (first, second) = (self.evaluate(&arguments[0], row), self.evaluate(&arguments[1], row));
                self.binary(*function, first, second)
            }
        }
    }

    fn unary(&mut self, function: Unary, cell: Cell) -> Option<Cell> {
        let store = &mut self.tables.store;
        match (function, store.value(cell.value)) {
            (Unary::Opname, Value::Constructor { name, .. }) => Some(cell.with(name)),
            (Unary::Args, Value::Constructor { parts, .. }) => Some(cell.with(parts)),
            (Unary::BoundVar, Value::Binder(_)) => Some(store.parts(cell)[0]),
            (Unary::BoundTerm, Value::Binder(_)) => Some(store.parts(cell)[1]),
            (Unary::Binder, Value::List { .. }) => Some(store.wrap(Value::Binder, cell)),
            (Unary::Substitution, Value::List { .. }) => Some(store.wrap(Value::Substitution, cell)),
            (Unary::Skeleton(category), Value::Symbol(_)) => self.skeleton(category, cell),
            (_, Value::Null | Value::Int(_) | Value::Role(_)) => None,
            (Unary::Vars, _) => {
                let mark = store.pending.len();
                self.push_variables(cell);
                let store = &mut self.tables.store;
                Some(store.list(mark, store.site(cell.place).computed()))
            }
            (Unary::Prime, _) => {
                let primed = self.primed(cell);
                self.bounded(primed)
            }
            _ => None,
        }
    }

    fn binary(&mut self, function: Binary, first: Cell, second: Cell) -> Option<Cell> {
        let index = self.integer(second).map(|index| usize::try_from(index).unwrap_or(usize::MAX));
        let store = &mut self.tables.store;
        match (function, store.value(first.value)) {
            (Binary::Nth, _) => store.elements(first).get(index?).copied(),
            (Binary::Last, _) => store.elements(first).iter().rev().nth(index?).copied(),
            (Binary::Index, Value::Symbol(_)) => Some(self.suffixed(first, Some(index?))),
            (Binary::PrimeAt, Value::Constructor { .. }) => {
                let index = index?;
                Some(self.mapped(first, &mut |run, at, part| {
                    if at == index { run.primed(part) } else { part }
                }))
            }
            (Binary::Constructor, _) if !second.is_null() => Some(store.constructor(first.value, second)),
            _ => None,
        }
    }

    fn bounded(&mut self, cell: Cell) -> Option<Cell> {
        self.overgrown |= self.tables.store.size(cell.value) > MAX_SIZE;
        (!self.overgrown).then_some(cell)
    }

    fn integer(&self, cell: Cell) -> Option<u64> {
        match self.tables.store.value(cell.value) {
            Value::Int(number) => Some(number),
            _ => None,
        }
    }

    fn push_variables(&mut self, cell: Cell) {
        self.work += 1;
        let skipped = match self.tables.store.value(cell.value) {
            Value::Symbol(_) => return self.tables.store.pending.push(cell),
            Value::Binder(_) => 1,
            _ => 0,
        };
        for index in skipped..self.tables.store.parts(cell).len() {
            self.push_variables(self.tables.store.parts(cell)[index]);
        }
    }

    fn primed(&mut self, cell: Cell) -> Cell {
        match self.tables.store.name(cell.value) {
            Some(Grammar::TERM_NAMES | Grammar::TYPE_NAMES) => cell,
            Some(_) => self.suffixed(cell, None),
            None => self.mapped(cell, &mut |run, _, part| run.primed(part)),
        }
    }

    fn skeleton(&mut self, category: Symbol, name: Cell) -> Option<Cell> {
        let production = self.tables.production(category, name.value)?;
        Some(self.mapped(production, &mut Run::numbered))
    }

    /// A metavariable, or binders around one, with the position appended.
    fn numbered(&mut self, position: usize, cell: Cell) -> Cell {
        let store = &self.tables.store;
        match (store.value(cell.value), store.name(cell.value)) {
            (Value::Binder(_), _) => self
                .mapped(cell, &mut |run, at, part| if at == 1 { run.numbered(position, part) } else { part }),
            (_, None | Some(Grammar::TERM_NAMES | Grammar::TYPE_NAMES)) => cell,
            (_, Some(_)) => self.suffixed(cell, Some(position)),
        }
    }

    /// The symbol with a number appended or, given none, a prime.
    fn suffixed(&mut self, symbol: Cell, number: Option<usize>) -> Cell {
        let store = &mut self.tables.store;
        let value = *self.suffixed.entry((symbol.value, number)).or_insert_with(|| {
            let name = store.name(symbol.value).unwrap_or_default();
            self.work += name.len() as u64;
            store.text(number.map_or_else(|| format!("{name}'"), |number| format!("{name}{number}")).into())
        });
        store.leaf(value, store.site(symbol.place).computed())
    }

    /// The same kind of value, with each part replaced.
    fn mapped(&mut self, cell: Cell, replace: &mut dyn FnMut(&mut Self, usize, Cell) -> Cell) -> Cell {
        let (mark, count) = (self.tables.store.pending.len(), self.tables.store.parts(cell).len());
        self.work += count as u64;
        for index in 0..count {
            let part = replace(self, index, self.tables.store.parts(cell)[index]);
            self.tables.store.pending.push(part);
        }
        if count == 0 { cell } else { self.tables.store.rebuild(cell, mark) }
    }
}
