//! Statements, definitions and set operators.
//!
//! A definition's body is resolved where its name is used, so one body can have several plans. A
//! function here answers `None` when a fault has been reported, by it or before it.

use std::{cell::Cell, sync::Arc};

use model::wording::shortened;
use model::{Code, Fault, FileId, ItemId, MAX_DEPTH, Origin, SourceMap, Symbol, closest, code};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::lsql::{Lsql, Node, Token};
use syntax::{ItemIds, TOO_DEEP, TextRange};

use super::{Document, child, has_word, one_line, token};
use crate::print::listed;
use crate::script::*;

const COLUMN_MISMATCH: Code = code!(Error, "column-mismatch");
const RECURSIVE: Code = code!(Error, "recursive-definition");

/// How much text may be resolved a second time because a name in it was defined anew.
const MAX_REPLANNED_BYTES: usize = 4 << 20;

pub(super) fn plan(file: FileId, root: &Node) -> Document {
    let mut planner = Planner::default();
    let (mut ids, mut results) = (ItemIds::new(file), 0);
    for node in root.children() {
        let text = one_line(&node);
        let name = defined_name(&node).map(|name| Symbol::new(name.text()));
        let kind = match (node.kind(), name) {
            (Lsql::Define, name) => StatementKind::Define(name.unwrap_or("".into())),
            (Lsql::Test, _) => StatementKind::Test,
            _ => StatementKind::Query,
        };
        let number = (node.kind() != Lsql::Define).then(|| {
            results += 1;
            results
        });
        let id = ids.next(syntax::key([name.as_deref().unwrap_or(&text)]));
        planner.document.maps.insert(id, SourceMap::new(node.text_range()));
        planner.names.extend(name);
        planner.script.statements.push(Statement {
            id,
            kind,
            number,
            text: shortened(&text),
            body: Body::Invalid,
        });
    }
    let nodes: Vec<Node> = root.children().collect();
    for (index, node) in nodes.iter().enumerate() {
        planner.statement(index, node);
    }
    for (index, node) in nodes.iter().enumerate() {
        if let StatementKind::Define(name) = planner.script.statements[index].kind
            && planner.definitions[&name].statement == index
        {
            // One that has been used owes nothing to the definitions that came after its last use.
            let reported = planner.definitions[&name].used.then_some(planner.document.faults.len());
            let query = planner.defined(name, node.text_range());
            planner.document.faults.truncate(reported.unwrap_or(usize::MAX));
            planner.script.definitions.push((name, query));
        }
        planner.document.subjects.push((node.text_range(), Subject::statement(index)));
    }
    Document { script: Arc::new(planner.script), ..planner.document }
}

/// The name of a `DEFINE`, even of a broken one.
fn defined_name(node: &Node) -> Option<Token> {
    let head = child(node, Lsql::Error).unwrap_or_else(|| node.clone());
    syntax::own_tokens(&head).nth(1).filter(|name| node.kind() == Lsql::Define && name.kind() == Lsql::Name)
}

fn body(statement: &Node) -> Option<Node> {
    statement.first_child().filter(|body| body.kind() != Lsql::Error)
}

#[derive(Clone)]
struct Definition {
    statement: usize,
    name: TextRange,
    body: Option<Node>,
    used: bool,
}

#[derive(Default)]
pub(super) struct Planner {
    pub script: Script,
    document: Document,
    /// The statement whose text is being read.
    current: usize,
    /// All the names that the script defines, anywhere.
    names: Vec<Symbol>,
    definitions: FxHashMap<Symbol, Definition>,
    /// What the names looked up so far mean, while none of them is defined anew.
    resolved: FxHashMap<Symbol, Option<QueryId>>,
    resolving: Vec<Symbol>,
    depth: usize,
    replanned: usize,
    doubts: Cell<usize>,
    plans: FxHashMap<(Plan, Vec<Symbol>), QueryId>,
    literals: FxHashMap<Literal, usize>,
    origins: FxHashMap<TextRange, Origin>,
    reported: FxHashSet<(TextRange, &'static str)>,
    mentioned: FxHashSet<TextRange>,
}

impl Planner {
    fn statement(&mut self, index: usize, node: &Node) {
        self.current = index;
        let body = body(node);
        self.script.statements[index].body = match self.script.statements[index].kind {
            StatementKind::Query => {
                body.and_then(|body| self.query(&body)).map_or(Body::Invalid, Body::Query)
            }
            StatementKind::Test => {
                body.and_then(|body| self.logic(&body, &mut Planner::claim)).map_or(Body::Invalid, Body::Test)
            }
            StatementKind::Define(name) => {
                let at = defined_name(node).map_or(node.text_range(), |name| name.text_range());
                // One that is replaced before any use is still checked.
                if self.definitions.get(&name).is_some_and(|old| !old.used) {
                    self.defined(name, at);
                }
                if self.resolved.contains_key(&name) {
                    self.resolved.clear();
                }
                self.definitions.insert(name, Definition { statement: index, name: at, body, used: false });
                Body::Invalid
            }
        };
    }

    pub fn query(&mut self, node: &Node) -> Option<QueryId> {
        if self.depth >= MAX_DEPTH {
            let message = format!("definitions nest more than {MAX_DEPTH} levels deep here");
            return self.fail(Fault::new(TOO_DEEP, node.text_range(), message));
        }
        self.depth += 1;
        let query = match node.kind() {
            Lsql::Table => self.table(node),
            Lsql::Combination => self.combination(node),
            Lsql::Select => self.select(node),
            Lsql::Rows => self.row(node),
            _ => node.first_child().and_then(|inner| self.query(&inner)),
        };
        self.depth -= 1;
        self.document
            .subjects
            .push((node.text_range(), Subject { statement: self.current, part: Some(query?) }));
        query
    }

    fn table(&mut self, node: &Node) -> Option<QueryId> {
        let word = node.first_token()?;
        if let Some(base) = Base::named(word.text()) {
            let columns = base.columns().iter().map(|&name| name.into()).collect();
            return Some(self.add(Plan::Base(base), columns, node));
        }
        let name = Symbol::new(word.text());
        if let Some(definition) = self.definitions.get(&name) {
            self.document.links.push((node.text_range(), definition.name));
            return self.defined(name, node.text_range());
        }
        self.mention(&word, MentionKind::Table);
        let category = self.add(Plan::Category(name), vec!["term".into()], node);
        self.resolved.insert(name, Some(category));
        Some(category)
    }

    fn defined(&mut self, name: Symbol, at: TextRange) -> Option<QueryId> {
        if let Some(&query) = self.resolved.get(&name) {
            return query;
        }
        if let Some(start) = self.resolving.iter().position(|&open| open == name) {
            let cycle: Vec<&str> =
                self.resolving[start..].iter().chain([&name]).map(|name| name.as_str()).collect();
            let message =
                format!("`{name}` is defined in terms of itself: {}", shortened(&cycle.join(" → ")));
            let help = "a definition's names are looked up when it is used, so give this one a new name";
            return self.fail(Fault::new(RECURSIVE, at, message).help(help));
        }
        let definition = self.definitions.get_mut(&name)?;
        let again = std::mem::replace(&mut definition.used, true);
        let (statement, body) = (definition.statement, definition.body.clone()?);
        self.replanned += if again { usize::from(body.text_range().len()) } else { 0 };
        if again && self.replanned > MAX_REPLANNED_BYTES {
            let message = "too many definitions are read again because a name that they use is redefined";
            return self
                .fail(Fault::new(crate::run::TOO_LARGE, at, message).help("give each a name of its own"));
        }
        let user = std::mem::replace(&mut self.current, statement);
        self.resolving.push(name);
        let query = self.query(&body);
        self.resolving.pop();
        self.current = user;
        if !again {
            self.script.statements[statement].body = query.map_or(Body::Invalid, Body::Query);
        }
        self.resolved.insert(name, query);
        query
    }

    fn combination(&mut self, node: &Node) -> Option<QueryId> {
        let operands = self.each(node.children(), Planner::query)?;
        let columns = self.columns(operands[0]).to_vec();
        let mut rest = Vec::new();
        for (word, &operand) in syntax::own_tokens(node).zip(&operands[1..]) {
            if self.columns(operand) != columns {
                let message = format!(
                    "`{}` needs the same columns on both sides, but has {} on the left and {} on the right",
                    word.text(),
                    listed(&columns),
                    listed(self.columns(operand)),
                );
                let fault = Fault::new(COLUMN_MISMATCH, word.text_range(), message);
                return self.fail_over(
                    &[operands[0], operand],
                    fault.help("rename or reorder them with `SELECT … AS`"),
                );
            }
            let combinator = match word.text() {
                "UNION" => Combinator::Union,
                "EXCEPT" => Combinator::Except,
                _ => Combinator::Intersect,
            };
            rest.push((combinator, operand));
        }
        Some(self.add(Plan::Combination(operands[0], rest), columns, node))
    }

    pub fn logic<A>(
        &mut self,
        node: &Node,
        atom: &mut dyn FnMut(&mut Planner, &Node) -> Option<A>,
    ) -> Option<Logic<A>> {
        if matches!(node.kind(), Lsql::Comparison | Lsql::Property) {
            return atom(self, node).map(Logic::Atom);
        }
        let mut parts = self.each(node.children(), |planner, part| planner.logic(part, atom))?;
        match node.kind() {
            Lsql::And => Some(Logic::And(parts)),
            Lsql::Or => Some(Logic::Or(parts)),
            Lsql::Not => Some(Logic::Not(Box::new(parts.pop()?))),
            _ => parts.pop(),
        }
    }

    fn claim(&mut self, node: &Node) -> Option<Claim> {
        let vague: &[&str] = match node.kind() {
            Lsql::Comparison => &["the left query", "the right query"],
            _ => &["the query"],
        };
        let queries = self.each(node.children(), Planner::query)?;
        let mut operands = node.children().zip(&queries).zip(vague).map(|((node, &query), &vague)| {
            let text = one_line(&node);
            Operand { query, label: if text.len() <= 40 { format!("`{text}`") } else { vague.to_owned() } }
        });
        let left = operands.next()?;
        let Some(right) = operands.next() else {
            return Some(if has_word(node, "EMPTY") { Claim::Empty(left) } else { Claim::Distinct(left) });
        };
        let word = syntax::own_tokens(node).next()?;
        let (ours, theirs) = (self.columns(left.query), self.columns(right.query));
        if ours.len() != theirs.len() {
            let message = format!(
                "`{}` needs as many columns on both sides, but has {} on the left and {} on the right",
                word.text(),
                listed(ours),
                listed(theirs),
            );
            return self.fail_over(&queries, Fault::new(COLUMN_MISMATCH, word.text_range(), message));
        }
        Some(match word.text() {
            "CONTAINS" => Claim::Contains(left, right),
            "DISJOINT" => Claim::Disjoint(left, right),
            _ => Claim::Equal(left, right),
        })
    }

    /// Reads all the nodes, even after one has failed, so that each fault is reported.
    pub fn each<T>(
        &mut self,
        nodes: impl Iterator<Item = Node>,
        mut read: impl FnMut(&mut Planner, &Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        let all: Vec<Option<T>> = nodes.map(|node| read(self, &node)).collect();
        all.into_iter().collect()
    }

    pub fn columns(&self, query: QueryId) -> &[Symbol] {
        &self.script.query(query).columns
    }

    pub fn add(&mut self, plan: Plan, columns: Vec<Symbol>, node: &Node) -> QueryId {
        let key = (plan, columns);
        if let Some(&known) = self.plans.get(&key) {
            return known;
        }
        let id = QueryId(self.script.queries.len());
        let at = self.origin(node.text_range());
        self.script.queries.push(Query { plan: key.0.clone(), columns: key.1.clone(), at });
        self.plans.insert(key, id);
        id
    }

    pub fn literal(&mut self, literal: Literal) -> Expr {
        Expr::Literal(*self.literals.entry(literal).or_insert_with(|| {
            self.script.literals.push(literal);
            self.script.literals.len() - 1
        }))
    }

    pub fn mention(&mut self, word: &Token, kind: MentionKind) {
        if self.mentioned.insert(word.text_range()) {
            let at = self.origin(word.text_range());
            self.script.mentions.push(Mention { name: word.text().into(), at, kind });
        }
    }

    /// The category named by the node's own `Name` token.
    pub fn category(&mut self, node: &Node) -> Option<Symbol> {
        let word = token(node, Lsql::Name)?;
        self.mention(&word, MentionKind::Category);
        Some(word.text().into())
    }

    fn origin(&mut self, range: TextRange) -> Origin {
        let item: ItemId = self.script.statements[self.current].id;
        let map = self.document.maps.entry(item).or_insert_with(|| SourceMap::new(range));
        *self.origins.entry(range).or_insert_with(|| item.at(map.add(range)))
    }

    /// If one of the queries is read as a category but looks like a defined name, a line that says so.
    pub fn doubt(&self, queries: &[QueryId]) -> Option<String> {
        if self.doubts.replace(self.doubts.get() + 1) >= MAX_SUGGESTIONS {
            return None;
        }
        queries.iter().find_map(|&query| {
            let Plan::Category(name) = self.script.query(query).plan else { return None };
            if self.names.contains(&name) {
                return Some(format!("`{name}` is read as a category here, since its `DEFINE` comes later"));
            }
            let meant = closest(&name, self.names.iter().map(|name| name.as_str()))?;
            Some(format!("`{name}` is not defined, so it is read as a category; did you mean `{meant}`?"))
        })
    }

    pub fn report(&mut self, fault: Fault<TextRange>) {
        if self.reported.insert((fault.at, fault.code.name)) {
            self.document.faults.push(fault);
        }
    }

    pub fn fail<T>(&mut self, fault: Fault<TextRange>) -> Option<T> {
        self.report(fault);
        None
    }

    /// Fails over the columns of these queries, whose cause may be a misspelt table.
    pub fn fail_over<T>(&mut self, queries: &[QueryId], fault: Fault<TextRange>) -> Option<T> {
        self.fail(Fault { help: self.doubt(queries).or(fault.help), ..fault })
    }
}
