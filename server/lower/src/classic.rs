//! Classic grammar lines and rules, lowered as they are written: tables show them so.
//!
//! Nothing is checked against the grammar, and the implicit rules are left to [`complete`](crate::complete).

use std::sync::Arc;

use model::{
    BigInt, Category, Fault, Formula, FormulaKind, Grammar, Production, Relation, Rule, Symbol, Term,
    TermKind, Var, role,
};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::lan::{Kind, Node, ast};
use syntax::{SYNTAX, TextRange};

use crate::{Item, Scope, Sink, Use};

/// The constructors and predicates that stand for the fixed forms of classic files.
pub(crate) mod name {
    pub const GAMMA: &str = "Gamma";
    pub const ADD_TERM: &str = "gammaAddx";
    pub const ADD_TYPE: &str = "gammaAddX";
    pub const VALUE: &str = "value";
    pub const NO_STEP: &str = "nstep";
    pub const RELATION: &str = "Relation";
}

/// The sort of variable that an environment adds, if it adds one.
pub(crate) fn extension(environment: &Term) -> Option<Symbol> {
    match environment.as_cons()? {
        (head, [_]) if head == name::ADD_TERM => Some(Grammar::TERM_NAMES.into()),
        (head, []) if head == name::ADD_TYPE => Some(Grammar::TYPE_NAMES.into()),
        _ => None,
    }
}

/// All that a classic rule needs of its scope: the number of parameters of each function that no constructor hides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Functions(FxHashMap<Symbol, usize>);

impl Functions {
    pub fn of(scope: &Scope) -> Functions {
        let mut arities: FxHashMap<Symbol, usize> = scope.arities().collect();
        for production in scope.grammar.categories.iter().flat_map(|category| &category.productions) {
            if let Some((name, _)) = production.term.as_cons() {
                arities.remove(&name);
            }
        }
        Functions(arities)
    }
}

pub(crate) struct Line {
    category: Category,
    /// It starts with `...`, and so adds to an inherited category instead of replacing it.
    extends: bool,
}

/// The productions that could be read.
pub(crate) fn grammar_line(tree: &Node, text: &str, sink: &mut Sink) -> Option<Line> {
    let mut reader = Reader { text, sink, functions: &Functions::default() };
    let mut names = children(tree, Kind::Name).map(|name| reader.symbol(name.text_range()));
    let mut category = Category::new(reader.sink.id, names.next()?, names.collect());
    for node in children(tree, Kind::Production).filter_map(|production| production.first_child()) {
        let term = reader.term(&node);
        if let (true, Some((_, arguments))) = (category.name == name::RELATION, term.as_cons()) {
            let is_name =
                |term: &&Term| term.as_var().is_some_and(|var| var.name.starts_with(char::is_uppercase));
            for argument in arguments.iter().filter(|argument| !is_name(argument)) {
                let at = reader.sink.map.range(argument.node);
                reader.sink.report(Fault::new(
                    SYNTAX,
                    at,
                    "a relation's argument must be the name of a category",
                ));
            }
        }
        let origin = category.id.at(term.node);
        category.productions.push(Production { origin, term, distinct: Vec::new(), notation: None });
    }
    Some(Line { category, extends: token(tree, Kind::Dots).is_some() })
}

pub(crate) fn grammar(imports: &[(&Use, &Scope)], lines: Vec<Line>) -> Grammar {
    let restated: FxHashSet<Symbol> =
        lines.iter().filter(|line| !line.extends).map(|line| line.category.name).collect();
    let mut seen = FxHashSet::default();
    let inherited = imports.iter().flat_map(|(_, scope)| &scope.grammar.categories);
    let kept = inherited.filter(|category| !restated.contains(&category.name) && seen.insert(category.id));
    let mut categories: Vec<Category> =
        kept.cloned().chain(lines.into_iter().map(|line| line.category)).collect();

    let is_subset = |name: &str| [role::VALUE, role::ERROR].contains(&name) || role::CONTEXTS.contains(&name);
    let programs = categories.iter().find(|category| category.name == role::EXPRESSION);
    let programs = programs.or(categories.iter().find(|category| !is_subset(&category.name)));
    let programs = programs.map(|category| category.name);
    for category in categories.iter_mut().filter(|category| is_subset(&category.name)) {
        category.subset_of = programs;
    }
    Grammar { categories, ..Grammar::default() }
}

/// The tree has no faults.
pub(crate) fn rule(tree: &Node, text: &str, functions: &Functions, sink: &mut Sink) -> Item {
    let mut reader = Reader { text, sink, functions };
    let (mut conclusion, mut premises) = (FormulaKind::Missing.into(), Vec::new());
    for part in tree.children() {
        let Some(node) = part.first_child() else { continue };
        let formula = reader.formula(&node);
        if part.kind() == Kind::Premise {
            premises.push(formula);
        } else if formula.as_judgment().is_some() {
            conclusion = formula;
        } else {
            let message = "only a premise can be a comparison or a negation";
            reader.sink.report(Fault::new(SYNTAX, node.text_range(), message));
        }
    }
    let name = ast::rule_name(tree, text).map(|name| name.text.into());
    Item::Rule(Arc::new(Rule { id: sink.id, name, premises, conclusion }))
}

struct Reader<'a> {
    text: &'a str,
    sink: &'a mut Sink,
    functions: &'a Functions,
}

impl Reader<'_> {
    fn formula(&mut self, node: &Node) -> Formula {
        let id = self.sink.map.add(node.text_range());
        let mut judgment = |name: &str| FormulaKind::Judgment(name.into(), self.terms(node));
        let kind = match node.kind() {
            Kind::Typing => judgment(role::TYPE_OF),
            Kind::Step => judgment(role::STEP),
            Kind::NoStep => judgment(name::NO_STEP),
            Kind::Subtyping => judgment(role::SUBTYPE),
            Kind::IsValue => judgment(name::VALUE),
            Kind::Negation => match node.first_child() {
                Some(inner) => FormulaKind::Not(Box::new(self.formula(&inner))),
                None => FormulaKind::Missing,
            },
            Kind::Compare => {
                let relation = match token(node, Kind::Comparison).map_or("", |range| &self.text[range]) {
                    "=" => Relation::Equal,
                    "<" => Relation::Less,
                    ">" => Relation::Greater,
                    "<=" | "≤" => Relation::AtMost,
                    ">=" | "≥" => Relation::AtLeast,
                    _ => Relation::Unequal,
                };
                let [left, right] = self.operands(node);
                FormulaKind::Relation(relation, left, right)
            }
            _ => match node.first_child() {
                Some(predicate) => {
                    FormulaKind::Judgment(self.word(&predicate, Kind::Lower), self.terms(&predicate))
                }
                None => FormulaKind::Missing,
            },
        };
        Formula { node: id, kind }
    }

    fn term(&mut self, node: &Node) -> Term {
        let range = node.text_range();
        let id = self.sink.map.add(range);
        let kind = match node.kind() {
            Kind::Variable => TermKind::Var(Var::named(self.symbol(range))),
            Kind::Constructor | Kind::Call => self.application(node),
            Kind::Binder => {
                let at = token(node, Kind::Placeholder).unwrap_or(range);
                let sort = self.symbol(at);
                let binder =
                    Box::new(Term { node: self.sink.map.add(at), kind: TermKind::Var(Var::named(sort)) });
                let [body] = self.operands(node);
                TermKind::Bind { sort, binder, body }
            }
            Kind::Substitution => {
                let [body, new, old] = self.operands(node);
                TermKind::Subst { body, new, old, spelling: Default::default() }
            }
            Kind::Environment => match token(node, Kind::Placeholder).map(|range| &self.text[range]) {
                None => TermKind::Var(Var::named(name::GAMMA.into())),
                Some(Grammar::TERM_NAMES) => TermKind::Cons(name::ADD_TERM.into(), self.terms(node)),
                Some(_) => TermKind::Cons(name::ADD_TYPE.into(), Vec::new()),
            },
            _ => self.text[range].parse::<BigInt>().map_or(TermKind::Hole, TermKind::Int),
        };
        Term { node: id, kind }
    }

    /// `(f a b)` is a call if `f` is a function, and `f(a, b)` must be one.
    fn application(&mut self, node: &Node) -> TermKind {
        let (name, arguments) = (self.word(node, Kind::Lower), self.terms(node));
        let fault = |message: String| Fault::new(SYNTAX, node.text_range(), message);
        match self.functions.0.get(&name) {
            Some(&arity) if arity == arguments.len() => return TermKind::Call(name, arguments),
            Some(arity) => {
                let given = arguments.len();
                self.sink.report(fault(format!(
                    "wrong number of arguments for `{name}`: expected {arity}, found {given}"
                )));
            }
            None if node.kind() == Kind::Call => {
                let help = format!("a constructor's name goes inside the parentheses: `({name} …)`");
                self.sink.report(fault(format!("there is no function `{name}`")).help(help));
            }
            None => {}
        }
        TermKind::Cons(name, arguments)
    }

    fn terms(&mut self, node: &Node) -> Vec<Term> {
        node.children()
            .filter(|child| child.kind() != Kind::StoreTyping)
            .map(|child| self.term(&child))
            .collect()
    }

    fn operands<const N: usize>(&mut self, node: &Node) -> [Box<Term>; N] {
        let mut terms = self.terms(node).into_iter();
        std::array::from_fn(|_| Box::new(terms.next().unwrap_or(TermKind::Missing.into())))
    }

    fn word(&self, node: &Node, kind: Kind) -> Symbol {
        self.symbol(token(node, kind).unwrap_or_default())
    }

    fn symbol(&self, range: TextRange) -> Symbol {
        Symbol::new(if &self.text[range] == "Γ" { name::GAMMA } else { &self.text[range] })
    }
}

fn children(node: &Node, kind: Kind) -> impl Iterator<Item = Node> {
    node.children().filter(move |child| child.kind() == kind)
}

fn token(node: &Node, kind: Kind) -> Option<TextRange> {
    node.first_child_or_token_by_kind(&|found| found == kind).map(|child| child.text_range())
}
