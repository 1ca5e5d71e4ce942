//! Rows as text, in the notation of their file.

use machine::lazy::{Domain, Row, Shape, Unknown};
use model::{Formula, FormulaKind, Prim, Symbol, Term, TermKind, Type, Var};
use notation::Printer;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Table, closures, conditions::Conditions, subject::Kind, variable, variables};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub inputs: Vec<String>,
    /// What the integers, strings and names of the inputs must keep.
    pub condition: Option<String>,
    /// [`Line::STUCK`] if there is none.
    pub result: String,
}

impl Line {
    pub const STUCK: &str = "fail";

    /// "m = 0, n = Succ _"
    pub fn class(&self, columns: &[String]) -> String {
        let named =
            |(column, input): (&String, &String)| (column != input).then(|| format!("{column} = {input}"));
        let parts: Vec<String> =
            columns.iter().zip(&self.inputs).filter_map(named).chain(self.condition.clone()).collect();
        if parts.is_empty() { "_".into() } else { parts.join(", ") }
    }
}

pub struct Speller<'a> {
    table: &'a Table<'a>,
    domain: &'a Domain<'a>,
    /// `None` for a `.fun` file.
    printer: Option<Printer>,
}

impl<'a> Speller<'a> {
    pub fn new(table: &'a Table<'a>, domain: &'a Domain<'a>) -> Speller<'a> {
        let subject = table.subject;
        Speller {
            table,
            domain,
            printer: subject.source.is_none().then(|| Printer::new(&subject.language.grammar)),
        }
    }

    pub fn term(&self, term: &Term) -> String {
        match (&self.printer, &term.kind) {
            (Some(_), TermKind::Prim(Prim::Test(relation), sides)) => self.formula(
                &FormulaKind::Relation(*relation, sides[0].clone().into(), sides[1].clone().into()).into(),
            ),
            (Some(printer), _) => printer.term(term),
            (None, _) => closures::spell(&self.table.subject.language, term),
        }
    }

    pub fn formula(&self, formula: &Formula) -> String {
        self.printer.as_ref().map(|printer| printer.formula(formula)).unwrap_or_default()
    }

    pub fn line(&self, row: &Row) -> Line {
        let (subject, class) = (self.table.subject, &row.class);
        let conditions = match class.facts[..] {
            [] => Conditions::default(),
            _ => self.table.conditions(self.domain, class),
        };
        let mut results: Vec<Term> = match &subject.kind {
            Kind::Function(_) => row.result.iter().cloned().collect(),
            Kind::Formula { outputs, .. } if outputs.is_empty() => vec![variable("true")],
            Kind::Formula { outputs, .. } => {
                outputs.iter().map(|output| self.table.on(output, &class.inputs)).collect()
            }
        };
        let mut inputs: Vec<Term> = subject.shown().into_iter().map(|at| class.inputs[at].clone()).collect();
        let mut tests: Vec<Term> = conditions.all.iter().map(|condition| condition.term()).collect();
        let mut unknowns = class.unknowns.clone();
        let calls = unknowns
            .iter_mut()
            .flat_map(|it| &mut it.calls)
            .flat_map(|(argument, result)| [argument, result]);
        let mut counts: FxHashMap<Symbol, usize> = FxHashMap::default();
        for term in inputs.iter_mut().chain(calls).chain(&mut tests).chain(&mut results) {
            conditions.inline(term);
            variables(term).into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
        }
        let names = self.names(&class.inputs, &unknowns, &counts);
        let spell = |term: &Term, is_input: bool| {
            self.term(&self.named(term, &names, if is_input { &unknowns } else { &[] }))
        };
        let all = |terms: &[Term], between: &str| {
            terms.iter().map(|it| spell(it, false)).collect::<Vec<_>>().join(between)
        };
        Line {
            inputs: inputs.iter().map(|input| spell(input, true)).collect(),
            condition: (!tests.is_empty())
                .then(|| all(&tests, if self.printer.is_some() { " ∧ " } else { " && " })),
            result: if results.is_empty() { Line::STUCK.into() } else { all(&results, ", ") },
        }
    }

    /// In a grammar, a name or a number may stand for a whole term, and so may a member of a subset.
    fn is_telling(&self, unknown: &Unknown) -> bool {
        let mut subsets =
            self.table.subject.language.grammar.categories.iter().filter(|it| it.subset_of.is_some());
        self.printer.is_some()
            && (matches!(*self.domain.shape(unknown.ty), Shape::Name(_) | Shape::Integer | Shape::Text)
                || subsets.any(|it| self.domain.id(&Type::Named(it.name)) == unknown.ty))
    }

    /// A name for each unknown that occurs twice, or whose sort tells something: that of its parameter, if it is a whole input.
    fn names(
        &self,
        inputs: &[Term],
        unknowns: &[Unknown],
        counts: &FxHashMap<Symbol, usize>,
    ) -> FxHashMap<Symbol, Symbol> {
        let parameters = &self.table.subject.inputs;
        let mut taken: FxHashSet<Symbol> = parameters.iter().map(|(name, _)| *name).collect();
        let mut next: FxHashMap<Symbol, usize> = FxHashMap::default();
        let mark = if self.printer.is_some() { "?" } else { "" };
        let name = |unknown: &Unknown| {
            let is_rest = *self.domain.shape(unknown.ty) == Shape::Sequence;
            if counts.get(&unknown.name).is_none_or(|count| *count < 2) && !self.is_telling(unknown) {
                return is_rest.then(|| (unknown.name, "…".into()));
            }
            let is_whole = |at: &usize| inputs[*at].as_var().is_some_and(|var| var.name == unknown.name);
            let whole = self.table.subject.shown().into_iter().find(is_whole);
            let is_narrower =
                |at: &usize| self.printer.is_some() && self.domain.id(&parameters[*at].1) != unknown.ty;
            let own = whole.filter(|at| !is_narrower(at)).map(|at| parameters[at].0).or_else(|| {
                let root = if is_rest { "rest".into() } else { self.domain.root(unknown.ty) };
                let number = next.entry(root).or_default();
                let numbered = std::iter::repeat_with(|| {
                    *number += 1;
                    Symbol::new(&format!("{mark}{root}{number}{}", if is_rest { "…" } else { "" }))
                });
                numbered.into_iter().find(|name| taken.insert(*name))
            });
            Some((unknown.name, own?))
        };
        unknowns.iter().filter_map(name).collect()
    }

    /// Each of `functions` that was called is shown as the table of those calls.
    fn named(&self, term: &Term, names: &FxHashMap<Symbol, Symbol>, functions: &[Unknown]) -> Term {
        let mut term = term.clone();
        term.walk_mut(&mut |part| {
            let Some(var) = part.as_var().filter(|var| var.name.starts_with('?')) else { return };
            let name = names.get(&var.name);
            part.kind = match functions.iter().find(|it| it.name == var.name && !it.calls.is_empty()) {
                Some(function) => {
                    let call = |(argument, result): &(Term, Term)| {
                        let (argument, result) =
                            (self.named(argument, names, &[]), self.named(result, names, functions));
                        format!("{} -> {}", self.term(&argument), self.term(&result))
                    };
                    let calls = function.calls.iter().map(call).collect::<Vec<_>>().join(", ");
                    let text = name.map_or_else(
                        || format!("{{ {calls} }}"),
                        |name| format!("({name} as {{ {calls} }})"),
                    );
                    variable(text.as_str()).kind
                }
                None => name.map_or(TermKind::Wildcard, |&name| TermKind::Var(Var { name, ..var })),
            };
        });
        term
    }
}

impl Table<'_> {
    /// The term with these values for the subject's inputs.
    pub(crate) fn on(&self, term: &Term, values: &[Term]) -> Term {
        let mut term = term.clone();
        term.substitute(&|name| {
            self.subject.inputs.iter().position(|it| it.0 == name).map(|at| values[at].clone())
        });
        term
    }
}
