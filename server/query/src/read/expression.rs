//! Expressions and formulas, over the columns of one `FROM`.

use model::{Code, Fault, Symbol, closest, code, wording::did_you_mean};
use syntax::lsql::{self, Lsql, Node, Token, WORDS};

use super::{has_word, planner::Planner, token};
use crate::print::listed;
use crate::script::*;

pub(super) const INVALID: Code = code!(Error, "invalid-query");
pub(crate) const NOT_A_COLUMN: Code = code!(Warning, "not-a-column");
const UNKNOWN_COLUMN: Code = code!(Error, "unknown-column");
const AMBIGUOUS_COLUMN: Code = code!(Error, "ambiguous-column");

#[derive(Default)]
pub(super) struct Scope {
    pub sources: Vec<QueryId>,
    pub columns: Vec<Symbol>,
    /// For each column, the index of its table.
    pub owners: Vec<usize>,
}

impl Scope {
    fn closest_column(&self, word: &str) -> Option<&'static str> {
        closest(word, self.columns.iter().map(|column| column.as_str()))
    }

    fn advice(&self, word: &str) -> String {
        let reserved = WORDS.iter().filter(|word| word.kind == Lsql::Macro).map(|word| word.text);
        match self.closest_column(word).or_else(|| closest(word, reserved)) {
            Some(meant) => did_you_mean(meant),
            None => format!("the columns here are {}", listed(&self.columns)),
        }
    }

    /// Whether the expression is a word or a number that is the same in every row.
    fn is_fixed(&self, node: &Node) -> bool {
        let word = node.first_token().filter(|_| node.kind() == Lsql::Atom);
        word.is_some_and(|word| word.kind() != Lsql::Macro && !self.columns.contains(&word.text().into()))
    }
}

/// What makes sense where a word stands. One that is no column is a symbol all the same.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Anything,
    Column,
    Predicate,
    /// Something that a cell may equal.
    Compared,
}

impl Planner {
    pub(super) fn formula(&mut self, node: &Node, scope: &Scope) -> Option<Logic<Atom>> {
        self.logic(node, &mut |planner, atom| match atom.kind() {
            Lsql::Comparison => planner.comparison(atom, scope),
            _ => planner.property(atom, scope),
        })
    }

    fn comparison(&mut self, node: &Node, scope: &Scope) -> Option<Atom> {
        let (left, right) = (node.first_child()?, node.last_child()?);
        let equal = token(node, Lsql::Equals).is_some();
        // Of two fixed words, the one that looks more like a column was meant for one.
        let is_near = |side: &Node| scope.closest_column(&side.to_string()).is_some();
        let suspect = (scope.is_fixed(&left) && scope.is_fixed(&right)).then(|| {
            if token(&left, Lsql::Id).is_none() || (is_near(&right) && !is_near(&left)) {
                &right
            } else {
                &left
            }
        });
        let [left, right] = [(&left, &right), (&right, &left)].map(|(side, other)| {
            let wanted = match other.text() == "predname" {
                _ if !equal || suspect == Some(side) => Wanted::Column,
                true => Wanted::Predicate,
                false => Wanted::Compared,
            };
            self.expression(side, scope, wanted)
        });
        Some(if equal { Atom::Equal(left?, right?) } else { Atom::Greater(left?, right?) })
    }

    fn property(&mut self, node: &Node, scope: &Scope) -> Option<Atom> {
        let value = self.expression(&node.first_child()?, scope, Wanted::Column)?;
        let property = match syntax::own_tokens(node).last()?.text() {
            "BOUND" => Property::Bound,
            "CONSTANT" => Property::Constant,
            "CONSTRUCTED" => Property::Constructed,
            "SKELETON" => Property::Skeleton,
            _ if has_word(node, "VAR") => Property::Variable(self.category(node)),
            _ => Property::DerivedBy(self.category(node)?),
        };
        Some(Atom::Is(value, property))
    }

    pub(super) fn expression(&mut self, node: &Node, scope: &Scope, wanted: Wanted) -> Option<Expr> {
        match node.kind() {
            Lsql::Atom => return self.atom(&node.first_token()?, scope, wanted),
            Lsql::Literal => return self.fixed(&node.first_token()?),
            Lsql::Call => return self.call(node, scope),
            _ => {}
        }
        let mut parts =
            self.each(node.children(), |planner, part| planner.expression(part, scope, Wanted::Anything))?;
        Some(match node.kind() {
            Lsql::Constructor => {
                Expr::Binary(Binary::Constructor, Box::new([parts.remove(0), Expr::List(parts)]))
            }
            Lsql::Binder => Expr::Unary(Unary::Binder, Box::new(Expr::List(parts))),
            Lsql::Substitution => Expr::Unary(Unary::Substitution, Box::new(Expr::List(parts))),
            _ => Expr::List(parts),
        })
    }

    fn atom(&mut self, word: &Token, scope: &Scope, wanted: Wanted) -> Option<Expr> {
        let text = word.text();
        if word.kind() == Lsql::Macro {
            let (function, index) = match text {
                "stepSource" | "lstepSource" | "subtypeLeft" => (Binary::Nth, 0),
                "lstepTarget" => (Binary::Nth, 2),
                "typeExp" => (Binary::Last, 1),
                "typeOutput" => (Binary::Last, 0),
                _ => (Binary::Nth, 1),
            };
            let args = Expr::Column(self.required_column("args", word, scope)?);
            return Some(Expr::Binary(function, Box::new([args, self.literal(Literal::Int(index))])));
        }
        if word.kind() == Lsql::Id && scope.columns.contains(&text.into()) {
            return self.required_column(text, word, scope).map(Expr::Column);
        }
        if word.kind() == Lsql::Id && !scope.sources.is_empty() {
            self.check_symbol(word, scope, wanted);
        }
        self.fixed(word)
    }

    fn check_symbol(&mut self, word: &Token, scope: &Scope, wanted: Wanted) {
        let text = word.text();
        let role = ["CONCL", "PREM"].into_iter().find(|role| role.eq_ignore_ascii_case(text));
        let near = || role.or_else(|| scope.closest_column(text));
        match wanted {
            // If a table is misspelt, that is the one thing to say.
            Wanted::Column if self.doubt(&scope.sources).is_some() => {}
            Wanted::Column => {
                let message = format!("`{text}` is not a column here, so it is read as a symbol");
                self.report(Fault::new(NOT_A_COLUMN, word.text_range(), message).help(scope.advice(text)));
            }
            Wanted::Predicate => self.mention(word, MentionKind::Predicate),
            _ if let Some(near) = near() => self.mention(word, MentionKind::NearColumn(near.into())),
            Wanted::Compared => self.mention(word, MentionKind::Compared),
            Wanted::Anything => {}
        }
    }

    fn fixed(&mut self, word: &Token) -> Option<Expr> {
        let literal = match (word.kind(), word.text()) {
            (Lsql::Int, digits) => match digits.parse() {
                Ok(number) => Literal::Int(number),
                Err(_) => {
                    return self.fail(Fault::new(INVALID, word.text_range(), "this integer is too large"));
                }
            },
            (_, "CONCL") => Literal::Role(Role::Conclusion),
            (_, "PREM") => Literal::Role(Role::Premise),
            (_, text) => Literal::Symbol(text.into()),
        };
        Some(self.literal(literal))
    }

    /// The index of the column `name`, which `word` is or needs.
    pub(super) fn required_column(&mut self, name: &str, word: &Token, scope: &Scope) -> Option<usize> {
        let mut found =
            (0..).zip(&scope.columns).filter(|(_, column)| **column == name).map(|(index, _)| index);
        let needed =
            if word.text() == name { String::new() } else { format!(", which `{}` reads", word.text()) };
        match (found.next(), found.next()) {
            (Some(index), None) => Some(index),
            (Some(_), Some(_)) => {
                let message = format!("more than one column after `FROM` is named `{name}`{needed}");
                let fault = Fault::new(AMBIGUOUS_COLUMN, word.text_range(), message);
                self.fail(fault.help("rename one with `AS` in a subquery"))
            }
            (None, _) => {
                let message = format!("no table after `FROM` has a column `{name}`{needed}");
                let fault = Fault::new(UNKNOWN_COLUMN, word.text_range(), message);
                self.fail_over(&scope.sources, fault.help(scope.advice(name)))
            }
        }
    }

    fn call(&mut self, node: &Node, scope: &Scope) -> Option<Expr> {
        let name = node.first_token()?;
        let arguments: Vec<Node> = node.children().collect();
        let unary = |planner: &mut Planner, function, wanted| {
            Some(Expr::Unary(function, Box::new(planner.expression(&arguments[0], scope, wanted)?)))
        };
        let binary = |planner: &mut Planner, function, wanted| {
            let first = planner.expression(&arguments[0], scope, wanted);
            let second = planner.expression(&arguments[1], scope, Wanted::Column);
            Some(Expr::Binary(function, Box::new([first?, second?])))
        };
        match (name.text(), &arguments[..]) {
            ("COUNT", []) => Some(Expr::Count),
            ("POSITION", []) => Some(Expr::Position),
            ("GET-OPNAME", [_]) => unary(self, Unary::Opname, Wanted::Column),
            ("GET-ARGS", [_]) => unary(self, Unary::Args, Wanted::Column),
            ("GET-BOUND-VAR", [_]) => unary(self, Unary::BoundVar, Wanted::Column),
            ("GET-BOUND-TERM", [_]) => unary(self, Unary::BoundTerm, Wanted::Column),
            ("GET-VARS", [_]) => unary(self, Unary::Vars, Wanted::Anything),
            ("ADD-PRIME", [_]) => unary(self, Unary::Prime, Wanted::Anything),
            ("NTH", [_, _]) => binary(self, Binary::Nth, Wanted::Column),
            ("LAST", [_, _]) => binary(self, Binary::Last, Wanted::Column),
            ("ADD-INDEX", [_, _]) => binary(self, Binary::Index, Wanted::Anything),
            ("ADD-PRIME-AT", [_, _]) => binary(self, Binary::PrimeAt, Wanted::Column),
            ("GET-SKELETON", [_, category]) => match self.category(category) {
                Some(category) => unary(self, Unary::Skeleton(category), Wanted::Anything),
                None => {
                    self.fail(Fault::new(INVALID, category.text_range(), "expected the name of a category"))
                }
            },
            (function, _) => {
                let message = format!("`{function}` has the wrong number of arguments");
                self.fail(Fault::new(INVALID, node.text_range(), message).help(lsql::word(function)?.help))
            }
        }
    }
}
