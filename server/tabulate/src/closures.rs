//! Values of a `.fun` file as text. A closure is turned back into a lambda, with what it holds put in.

use model::{Formula, FormulaKind, Function, Functional, Language, Module, Prim, Symbol, Term, TermKind};
use refine::spell_fun;
use rustc_hash::FxHashSet;

use crate::{variable, variables};

/// How many lambdas and matches one value may write out.
const MAX_FORMS: usize = 200;

pub fn spell(language: &Language, term: &Term) -> String {
    let taken = variables(term).into_iter().collect();
    Unlifter { language, taken, enclosing: Vec::new(), left: MAX_FORMS }.text(term)
}

struct Unlifter<'a> {
    language: &'a Language,
    /// The names that a binder must not take.
    taken: FxHashSet<Symbol>,
    enclosing: Vec<Enclosing>,
    left: usize,
}

/// A lifted lambda that is being written.
struct Enclosing {
    function: Symbol,
    /// How many of its parameters stand for the variables around it.
    captured: usize,
    name: Symbol,
    is_recursive: bool,
}

/// A definition has one mark in its name, and what was lifted out of one has more.
fn is_lifted(name: Symbol) -> bool {
    name.matches(Module::MARK).count() > 1 + usize::from(name.contains("#prelude"))
}

impl<'a> Unlifter<'a> {
    fn text(&mut self, term: &Term) -> String {
        self.loose(term).unwrap_or_else(|| spell_fun(&self.operand(term)))
    }

    /// A term that the plain printer knows, in which the other forms are parenthesised text.
    fn operand(&mut self, term: &Term) -> Term {
        let mut term = term.clone();
        self.simplify(&mut term);
        term
    }

    fn simplify(&mut self, term: &mut Term) {
        if let Some(text) = self.loose(term) {
            *term = variable(format!("({text})").as_str());
            return;
        }
        let is_tuple = matches!(term.kind, TermKind::Tuple(_));
        term.for_each_child_mut(&mut |child| match is_tuple.then(|| self.loose(child)).flatten() {
            Some(bare) => *child = variable(bare.as_str()),
            None => self.simplify(child),
        });

        term.kind = match std::mem::replace(&mut term.kind, TermKind::Missing) {
            TermKind::Closure(name, mut held) => {
                match self.enclosing.iter_mut().find(|it| it.function == name) {
                    Some(own) => {
                        own.is_recursive = true;
                        TermKind::Call(own.name, held.split_off(own.captured.min(held.len())))
                    }
                    None => TermKind::Call(name, held),
                }
            }
            TermKind::Prim(Prim::Apply, mut parts) => match parts.remove(0) {
                Term { kind: TermKind::Call(name, held), .. } => TermKind::Call(name, [held, parts].concat()),
                function => variable(format!("({})", applied(&spell_fun(&function), parts)).as_str()).kind,
            },
            TermKind::Prim(Prim::Lookup, mut parts) => TermKind::from(Functional::Field {
                name: Symbol::new(&spell_fun(&parts[1])),
                record: parts.remove(0),
            }),
            TermKind::Prim(Prim::Update, parts) => {
                let [record, name, value] = [0, 1, 2].map(|at| spell_fun(&parts[at]));
                variable(format!("{{ {record} with {name} = {value} }}").as_str()).kind
            }
            kind => kind,
        };
    }

    /// The text of a form that reaches as far right as it can.
    fn loose(&mut self, term: &Term) -> Option<String> {
        let (TermKind::Closure(name, held) | TermKind::Call(name, held)) = &term.kind else { return None };
        if self.enclosing.iter().any(|it| it.function == *name) {
            return None;
        }
        let function = self.language.functions.iter().find(|it| it.name == *name && is_lifted(it.name))?;
        let Some(left) = self.left.checked_sub(1) else { return Some("…".into()) };
        self.left = left;
        let outer = self.taken.clone();
        let text = match term.kind {
            TermKind::Closure(..) => self.lambda(function, held),
            _ => self.cases(function, held),
        };
        self.taken = outer;
        text
    }

    fn fresh(&mut self, stem: &str) -> Symbol {
        let stem =
            Some(Module::spelling(stem)).filter(|it| it.starts_with(char::is_alphabetic)).unwrap_or("x");
        let is_defined =
            |name: &str| self.language.functions.iter().any(|it| Module::spelling(&it.name) == name);
        let names = (0..)
            .map(|number| Symbol::new(&if number == 0 { stem.into() } else { format!("{stem}{number}") }));
        let name = names
            .into_iter()
            .find(|name| !self.taken.contains(name) && !is_defined(name))
            .unwrap_or(stem.into());
        self.taken.insert(name);
        name
    }

    /// What the clause's variables stand for: the first parameters for `held`, and the others for new names.
    fn open(&mut self, clause: &model::Clause, held: &[Term]) -> Vec<(Symbol, Term)> {
        let known = clause
            .patterns
            .iter()
            .zip(held)
            .filter_map(|(it, value)| Some((it.as_var()?.name, value.clone())));
        let mut meanings: Vec<(Symbol, Term)> = known.collect();
        let mut bound: Vec<Symbol> = clause.patterns[held.len()..].iter().flat_map(variables).collect();
        if let Some(guard) = &clause.guard {
            guard.walk(&mut |part| {
                if let FormulaKind::Relation(_, pattern, _) = &part.kind {
                    bound.extend(variables(pattern));
                }
            });
        }
        meanings.extend(bound.into_iter().map(|name| (name, variable(self.fresh(&name)))));
        meanings
    }

    fn lambda(&mut self, function: &Function, held: &[Term]) -> Option<String> {
        let clause = function.clauses.first()?;
        let own = self.language.functions.iter().filter(|other| other.id == function.id);
        // A `let rec` holds what it captures, and the closures of it inside itself hold just that.
        let mut captured = held.len();
        for other in own.flat_map(|other| &other.clauses) {
            other.body.walk(&mut |part| match &part.kind {
                TermKind::Closure(name, first) if *name == function.name => {
                    captured = captured.min(first.len())
                }
                _ => {}
            });
        }
        let name = self.fresh("go");
        let meanings = self.open(clause, &held[..captured]);
        self.enclosing.push(Enclosing { function: function.name, captured, name, is_recursive: false });
        let parameters: Vec<String> =
            clause.patterns[captured..].iter().map(|it| self.text(&put(it, &meanings))).collect();
        let lambda = format!("\\{} -> {}", parameters.join(" "), self.text(&put(&clause.body, &meanings)));
        let is_recursive = self.enclosing.pop().is_some_and(|own| own.is_recursive);
        let rest: Vec<Term> = held[captured..].iter().map(|it| self.operand(it)).collect();
        Some(match (is_recursive, rest.is_empty()) {
            (true, _) => {
                format!("let rec {name} = {lambda} in {}", applied(&name, rest))
            }
            (false, true) => lambda,
            (false, false) => applied(&format!("({lambda})"), rest),
        })
    }

    fn cases(&mut self, function: &Function, arguments: &[Term]) -> Option<String> {
        let (scrutinee, held) = arguments.split_last()?;
        let (scrutinee, mut arms) = (self.text(scrutinee), String::new());
        for (at, clause) in function.clauses.iter().enumerate() {
            let meanings = self.open(clause, held);
            let guards: Vec<&Formula> = match clause.guard.as_ref().map(|guard| &guard.kind) {
                Some(FormulaKind::And(parts)) => parts.iter().collect(),
                _ => Vec::new(),
            };
            let pattern = self.text(&put(&with_records(clause.patterns.last()?, &guards), &meanings));
            let body = put(&clause.body, &meanings);
            if function.clauses.len() == 1 && guards.is_empty() {
                return Some(format!("let {pattern} = {scrutinee} in {}", self.text(&body)));
            }
            arms += &format!(" | {pattern}");
            for guard in guards {
                if let FormulaKind::Holds(test) = &guard.kind {
                    arms += &format!(" when {}", spell_fun(&self.operand(&put(test, &meanings))));
                }
            }
            let is_last = at + 1 == function.clauses.len();
            let body = if is_last { self.text(&body) } else { spell_fun(&self.operand(&body)) };
            arms += &format!(" -> {body}");
        }
        Some(format!("match {scrutinee} with{arms}"))
    }
}

/// The text of an application, whose function is already text.
pub fn applied(function: &str, arguments: Vec<Term>) -> String {
    format!("{function}{}", spell_fun(&TermKind::Call("".into(), arguments).into()))
}

fn put(term: &Term, meanings: &[(Symbol, Term)]) -> Term {
    let mut term = term.clone();
    term.substitute(&|name| meanings.iter().find(|it| it.0 == name).map(|it| it.1.clone()));
    term
}

/// Lifting leaves a variable for the pattern of a record, and an equation in the guard for each field.
fn with_records(pattern: &Term, guards: &[&Formula]) -> Term {
    let mut pattern = pattern.clone();
    pattern.substitute(&|record| {
        let field = |guard: &&Formula| match &guard.kind {
            FormulaKind::Relation(_, inner, value)
                if let TermKind::Prim(Prim::Lookup, parts) = &value.kind
                    && parts[0].as_var().is_some_and(|var| var.name == record) =>
            {
                Some((Symbol::new(&spell_fun(&parts[1])), with_records(inner, guards)))
            }
            _ => None,
        };
        let fields: Vec<(Symbol, Term)> = guards.iter().filter_map(field).collect();
        (!fields.is_empty())
            .then(|| TermKind::Functional(Box::new(Functional::Record { base: None, fields })).into())
    });
    pattern
}
