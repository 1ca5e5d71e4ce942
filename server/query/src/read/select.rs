//! `SELECT` and `ROWS`.

use model::{Fault, Symbol};
use syntax::lsql::{Lsql, Node};

use super::expression::{INVALID, Scope, Wanted};
use super::{child, has_word, one_line, planner::Planner, token};
use crate::run::TOO_LARGE;
use crate::script::*;

/// `SELECT * FROM A, A` doubles a width, so a few definitions could reach any.
const MAX_COLUMNS: usize = 1000;

impl Planner {
    pub(super) fn row(&mut self, node: &Node) -> Option<QueryId> {
        let value = self.expression(&node.first_child()?, &Scope::default(), Wanted::Anything)?;
        Some(self.add(Plan::Row(value), vec![token(node, Lsql::Id)?.text().into()], node))
    }

    pub(super) fn select(&mut self, node: &Node) -> Option<QueryId> {
        let scope = self.scope(&child(node, Lsql::From)?)?;
        let output = self.output(node, &scope);
        let filters = child(node, Lsql::Where).map_or(Some(Vec::new()), |clause| {
            let mut filters = Vec::new();
            split(self.formula(&clause.first_child()?, &scope)?, &scope, &mut filters);
            Some(filters)
        });
        let keys = child(node, Lsql::GroupBy).into_iter().flat_map(|clause| syntax::own_tokens(&clause));
        let keys = keys.filter(|key| key.kind() == Lsql::Id);
        let group_by = keys.map(|key| self.required_column(key.text(), &key, &scope)).collect::<Option<_>>();
        let having = child(node, Lsql::Having).map_or(Some(None), |clause| {
            let formula = self.formula(&clause.first_child()?, &scope)?;
            Some(Some(Having { all: has_word(&clause, "ALL"), formula }))
        });
        let Output { names, columns, spread } = output?;
        let select = Select {
            sources: scope.sources,
            filters: filters?,
            group_by: group_by?,
            having: having?,
            columns,
            spread,
            distinct: has_word(node, "DISTINCT"),
        };
        Some(self.add(Plan::Select(Box::new(select)), names, node))
    }

    fn scope(&mut self, from: &Node) -> Option<Scope> {
        let sources = self.each(from.children(), Planner::query)?;
        let width: usize = sources.iter().map(|&source| self.columns(source).len()).sum();
        if sources.len() > Sources::BITS as usize || width > MAX_COLUMNS {
            let message =
                format!("a `FROM` may have at most {} tables and {MAX_COLUMNS} columns", Sources::BITS);
            return self.fail(Fault::new(TOO_LARGE, from.text_range(), message));
        }
        let mut scope = Scope { sources, ..Scope::default() };
        for (index, &source) in scope.sources.iter().enumerate() {
            scope.columns.extend(self.columns(source));
            scope.owners.resize(scope.columns.len(), index);
        }
        Some(scope)
    }

    fn output(&mut self, select: &Node, scope: &Scope) -> Option<Output> {
        if token(select, Lsql::Star).is_some() {
            let columns = (0..scope.columns.len()).map(Expr::Column).collect();
            return Some(Output { names: scope.columns.clone(), columns, spread: None });
        }
        let nodes = || select.children().filter(|child| child.kind() == Lsql::Column);
        let values = self.each(nodes(), |planner, column| {
            let wanted = match (spreading(column), has_word(column, "AS")) {
                (Some(_), _) | (_, false) => Wanted::Column,
                (None, true) => Wanted::Anything,
            };
            planner.expression(&column.first_child()?, scope, wanted)
        })?;
        let (mut output, mut last) = (Output::default(), Vec::new());
        for (column, value) in nodes().zip(values) {
            let name =
                token(&column, Lsql::Id).map_or_else(|| one_line(&column), |name| name.text().to_owned());
            let Some(numbered) = spreading(&column) else {
                output.names.push(Symbol::new(&name));
                output.columns.push(value);
                continue;
            };
            if output.spread.replace(Spread { list: value, numbered }).is_some() {
                let message = "a `SELECT` may have only one `AS ROWS` column";
                let fault = Fault::new(INVALID, column.text_range(), message);
                return self.fail(fault.help("spread one of the lists in a subquery"));
            }
            last.push(Symbol::new(&name));
            last.extend(numbered.then(|| Symbol::new(&format!("{name}-number"))));
        }
        output.names.extend(last);
        Some(output)
    }
}

#[derive(Default)]
struct Output {
    names: Vec<Symbol>,
    columns: Vec<Expr>,
    spread: Option<Spread>,
}

/// For an `AS ROWS` column, whether its elements are numbered.
fn spreading(column: &Node) -> Option<bool> {
    let word = syntax::own_tokens(column).find(|word| word.text().starts_with("ROW"))?;
    Some(!word.text().ends_with('*'))
}

fn split(formula: Logic<Atom>, scope: &Scope, filters: &mut Vec<Filter>) {
    if let Logic::And(parts) = formula {
        return parts.into_iter().for_each(|part| split(part, scope, filters));
    }
    let sides = match &formula {
        Logic::Atom(Atom::Equal(left, right)) => Some((reads(left, scope), reads(right, scope))),
        _ => None,
    };
    let joins = sides.filter(|&(left, right)| left != 0 && right != 0 && left & right == 0);
    filters.push(Filter { reads: formula_reads(&formula, scope), joins, formula });
}

fn formula_reads(formula: &Logic<Atom>, scope: &Scope) -> Sources {
    match formula {
        Logic::Atom(Atom::Equal(left, right) | Atom::Greater(left, right)) => {
            reads(left, scope) | reads(right, scope)
        }
        Logic::Atom(Atom::Is(value, _)) => reads(value, scope),
        Logic::Not(inner) => formula_reads(inner, scope),
        Logic::And(parts) | Logic::Or(parts) => {
            parts.iter().fold(0, |all, part| all | formula_reads(part, scope))
        }
    }
}

fn reads(value: &Expr, scope: &Scope) -> Sources {
    match value {
        Expr::Column(index) => 1 << scope.owners[*index],
        Expr::Literal(_) | Expr::Count => 0,
        // A row's place in the product is known only once every table has given its part.
        Expr::Position => Sources::MAX >> (Sources::BITS as usize - scope.sources.len()),
        Expr::List(parts) => parts.iter().fold(0, |all, part| all | reads(part, scope)),
        Expr::Unary(_, argument) => reads(argument, scope),
        Expr::Binary(_, arguments) => reads(&arguments[0], scope) | reads(&arguments[1], scope),
    }
}
