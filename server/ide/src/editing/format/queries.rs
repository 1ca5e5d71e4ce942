//! The layout of Lang-SQL: the clauses of a `SELECT` stand one under another.

use rowan::SyntaxElement;
use syntax::lsql::{Lsql, Lsql::*, Node, Token};

use super::lines::{Break, Layout, STEP, Start};

impl Layout for Lsql {
    fn is_spaced(left: &Token, right: &Token) -> bool {
        let within = |token: &Token| token.parent().map(|node| node.kind());
        match (left.kind(), right.kind()) {
            (Open | OpenBracket | Slash, _) | (_, Close | CloseBracket | Comma | Semicolon | Slash) => false,
            (_, Open | OpenBracket) if matches!(within(right), Some(Call | Substitution)) => false,
            _ => (left.kind(), within(left)) != (Close, Some(Binder)),
        }
    }

    fn joint(node: &Node, before: Lsql, part: &SyntaxElement<Lsql>, start: Start) -> (Break, usize) {
        let (column, is_operator) = (start.column, part.as_token().is_some());
        let past = |opening: &str| column + opening.len();
        match (node.kind(), before, part.kind()) {
            (Script, ..) => (Break::Always, 0),
            (Define, Equals, _) => (Break::Together, STEP),
            (Select, _, From | Where | GroupBy | Having) => (Break::Together, column),
            (Select, Comma, _) => (Break::IfFull, past("SELECT ")),
            (Select, ..) => (Break::Never, past("SELECT ")),
            (From, Comma, _) => (Break::IfFull, past("FROM ")),
            (Combination, ..) if is_operator => (Break::Together, column),
            (And | Or, ..) if is_operator => {
                let in_clause = node.ancestors().find(|it| !matches!(it.kind(), And | Or));
                let hangs = in_clause.is_some_and(|it| matches!(it.kind(), Where | Having));
                (Break::IfFull, if hangs { start.indent + STEP } else { column })
            }
            (Comparison, ..) if is_operator && node.first_child().is_some_and(|it| is_query(it.kind())) => {
                (Break::IfFull, column)
            }
            (Combination | And | Or | Comparison | Property, ..) | (_, _, Close | CloseBracket) => {
                (Break::Never, column)
            }
            (Parentheses | List, ..) => (Break::Never, past("(")),
            _ => (Break::Never, column + STEP),
        }
    }

    fn is_chain(self) -> bool {
        false
    }
}

fn is_query(kind: Lsql) -> bool {
    matches!(kind, Table | Parentheses | Combination | Select | Rows)
}
