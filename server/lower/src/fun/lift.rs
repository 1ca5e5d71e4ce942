//! Lambda lifting: from definitions to the first-order clauses that the machine runs.
//!
//! Each lambda, `let` and `match` becomes a function whose first parameters are its free variables.
//! These functions, and the definitions themselves, have marked names that only this file uses, so
//! that a `.lan` file which replaces a function cannot break a promise of this one. The plain name
//! of a definition is a function that calls the marked one.

use std::{collections::BTreeSet, sync::Arc};

use model::{
    Arm, Claim, Clause, Definition, FileId, Formula, FormulaKind, Function, Functional, Item, ItemId, Module,
    NodeId, Prim, Relation, Role, Symbol, Term, TermKind, Test, Type, Var,
};
use rustc_hash::FxHashMap;

/// The call that evaluates a definition which has no parameters, such as a lone expression.
pub fn entry(definition: &Definition) -> Term {
    Term { node: definition.node, kind: TermKind::Call(marked(definition), Vec::new()) }
}

fn marked(definition: &Definition) -> Symbol {
    let ItemId { file, key, occurrence } = definition.id;
    match definition.name() {
        Some(name) => in_file(&name, file),
        None => in_file(&format!("{0}{key}{0}{occurrence}", Module::MARK), file),
    }
}

fn in_file(name: &str, file: FileId) -> Symbol {
    Symbol::new(&format!("{name}{}{}", Module::MARK, file.0))
}

/// All that the lifting of one definition needs of the others.
#[derive(PartialEq)]
pub struct Interface {
    /// The file and the arity of each definition.
    globals: FxHashMap<Symbol, (FileId, usize)>,
    arities: FxHashMap<Symbol, usize>,
    aliases: FxHashMap<Symbol, Option<Type>>,
}

/// What one definition becomes.
#[derive(Clone, PartialEq)]
pub struct Lifted {
    pub(super) functions: Vec<Arc<Function>>,
    pub(super) test: Option<Arc<Test>>,
}

impl Interface {
    /// Of several items with one name, the first counts.
    pub fn of(module: &Module) -> Interface {
        let global = |it: &Arc<Definition>| Some((it.name()?, (it.id.file, it.body.lambdas().0.len())));
        let constructors = module.data.iter().rev().flat_map(|data| &data.constructors);
        Interface {
            globals: module.definitions.iter().rev().filter_map(global).collect(),
            arities: constructors.map(|constructor| (constructor.name, constructor.fields.len())).collect(),
            aliases: module.data.iter().rev().map(|data| (data.name, data.alias.clone())).collect(),
        }
    }

    pub fn lift(&self, definition: &Definition) -> Lifted {
        let (item, owner) = (definition.id, marked(definition));
        let mut lifter =
            Lifter { interface: self, functions: Vec::new(), item, owner, made: 0, scope: Vec::new() };
        let (parameters, body) = if definition.name().is_some() {
            definition.body.lambdas()
        } else {
            (Vec::new(), &definition.body)
        };
        let (patterns, body) =
            lifter.scoped(|this| (parameters.iter().map(|it| this.bind(it.0)).collect(), this.term(body)));
        lifter.define(owner, vec![Clause { node: NodeId::WHOLE, patterns, guard: None, body }]);
        let mut test = None;
        match definition.role {
            Role::Named(name) if item.occurrence == 0 => lifter.publish(name, definition),
            Role::Test(name) => {
                let claim = Claim::Holds(lifter.claim(&definition.body));
                test = Some(Arc::new(Test { id: item, name, claim, given: Vec::new() }));
            }
            _ => {}
        }
        Lifted { functions: lifter.functions, test }
    }
}

struct Lifter<'a> {
    interface: &'a Interface,
    functions: Vec<Arc<Function>>,
    item: ItemId,
    owner: Symbol,
    /// The names made up for this item.
    made: usize,
    /// What each local stands for: a variable that no other hides, or the closure of a `let rec`.
    scope: Vec<(Symbol, Term)>,
}

fn variable(name: Symbol) -> Term {
    TermKind::Var(Var::named(name)).into()
}

fn field(name: Symbol) -> Term {
    TermKind::Name { sort: Functional::FIELD_NAMES.into(), text: name }.into()
}

/// Calls a function that takes `arity` arguments with any number of them.
fn call(name: Symbol, arity: usize, mut arguments: Vec<Term>) -> Term {
    if arguments.len() < arity {
        return TermKind::Closure(name, arguments).into();
    }
    let extra = arguments.split_off(arity);
    Term::from(TermKind::Call(name, arguments)).applied(extra)
}

impl Lifter<'_> {
    fn define(&mut self, name: Symbol, clauses: Vec<Clause>) {
        let parameters = vec![Type::Unstated; clauses.first().map_or(0, |clause| clause.patterns.len())];
        self.functions.push(Arc::new(Function {
            id: self.item,
            name,
            parameters,
            result: Type::Unstated,
            clauses,
        }));
    }

    /// Defines the plain name, with the sorts that a `.lan` file needs to read a call of it.
    fn publish(&mut self, name: Symbol, definition: &Definition) {
        let aliases = &self.interface.aliases;
        let resolve = |ty| {
            let under = std::iter::successors(Some(ty), |ty: &&Type| match ty {
                Type::Refined { base, .. } => Some(&**base),
                Type::Data(_, name, _) => aliases.get(name)?.as_ref(),
                _ => None,
            });
            under.take(100).last().unwrap_or(ty)
        };
        let (written, body) = definition.body.lambdas();
        let (mut parameters, mut result) = (Vec::new(), resolve(&definition.signature));
        if let (Type::Unstated, TermKind::Functional(form)) = (result, &body.kind)
            && let Functional::Annotated { annotation, .. } = &**form
        {
            parameters.extend(written.iter().map(|(_, ty)| resolve(ty)));
            result = resolve(annotation);
        }
        while let (Type::Arrow { parameter, result: rest, .. }, ..100) = (result, parameters.len()) {
            parameters.push(resolve(parameter));
            result = resolve(rest);
        }
        parameters.extend(written.iter().skip(parameters.len()).map(|(_, ty)| resolve(ty)));
        let sort = |ty: &Type| ty.sort().map_or(Type::Unstated, Type::Named);
        let patterns: Vec<Term> = parameters.iter().map(|_| variable(self.new_name("x"))).collect();
        let body = call(self.owner, written.len(), patterns.clone());
        let clauses = vec![Clause { node: NodeId::WHOLE, patterns, guard: None, body }];
        let parameters = parameters.into_iter().map(sort).collect();
        self.functions.push(Arc::new(Function {
            id: self.item,
            name,
            parameters,
            result: sort(result),
            clauses,
        }));
    }

    /// The sides of a test's comparison are named first, so that a failure shows their values.
    fn claim(&mut self, term: &Term) -> Formula {
        let kind = match &term.kind {
            TermKind::Prim(Prim::And, parts) => {
                FormulaKind::And(parts.iter().map(|part| self.claim(part)).collect())
            }
            TermKind::Prim(Prim::Test(relation), parts) => {
                let relate = |relation, left, right| Formula::relation(relation, left, right);
                let [left, right] = ["left", "right"].map(|side| variable(self.new_name(side)));
                FormulaKind::And(vec![
                    relate(Relation::Equal, left.clone(), self.term(&parts[0])),
                    relate(Relation::Equal, right.clone(), self.term(&parts[1])),
                    relate(*relation, left, right),
                ])
            }
            _ => FormulaKind::Holds(Box::new(self.term(term))),
        };
        Formula { node: term.node, kind }
    }

    fn new_name(&mut self, stem: &str) -> Symbol {
        self.made += 1;
        Symbol::new(&format!("{stem}{}{}", Module::MARK, self.made))
    }

    fn new_function(&mut self) -> Symbol {
        self.new_name(self.owner.as_str())
    }

    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = inner(self);
        self.scope.truncate(outer);
        result
    }

    /// Every variable gets a name of its own, so that a lifted function's parameters all differ.
    fn bind(&mut self, binder: &Term) -> Term {
        let name = binder.as_var().map_or_else(|| Symbol::new("_"), |var| var.name);
        let own = variable(self.new_name(&name));
        self.scope.push((name, own.clone()));
        Term { node: binder.node, ..own }
    }

    /// Makes a function of the clauses, with the variables that they use from outside as its first
    /// parameters, and gives those variables.
    fn close(&mut self, name: Symbol, mut clauses: Vec<Clause>) -> Vec<Term> {
        let mut free = BTreeSet::new();
        for clause in &clauses {
            let (mut used, mut bound) = (BTreeSet::new(), BTreeSet::new());
            let note = |set: &mut BTreeSet<Symbol>, term: &Term| {
                term.walk(&mut |part| set.extend(part.as_var().map(|var| var.name)))
            };
            clause.patterns.iter().for_each(|pattern| note(&mut bound, pattern));
            note(&mut used, &clause.body);
            clause.guard.iter().for_each(|guard| {
                guard.walk(&mut |part| match &part.kind {
                    FormulaKind::Relation(_, pattern, _) => note(&mut bound, pattern),
                    FormulaKind::Holds(condition) => note(&mut used, condition),
                    _ => {}
                })
            });
            free.extend(used.difference(&bound).copied());
        }
        let free: Vec<Term> = free.into_iter().map(variable).collect();
        for clause in &mut clauses {
            clause.patterns.splice(..0, free.iter().cloned());
        }
        self.define(name, clauses);
        free
    }

    fn term(&mut self, term: &Term) -> Term {
        let (head, arguments) = term.spine();
        let mut arguments: Vec<Term> = arguments.into_iter().map(|argument| self.term(argument)).collect();
        let lifted = match &head.kind {
            TermKind::Var(var) => match self.scope.iter().rfind(|(name, _)| *name == var.name) {
                Some((_, meaning)) => meaning.clone().applied(arguments),
                None => TermKind::Missing.into(),
            },
            TermKind::Call(name, _) => match (self.interface.globals.get(name), Module::division(name)) {
                (Some(&(file, arity)), _) => call(in_file(name, file), arity, arguments),
                (None, Some(division)) => {
                    self.saturate(2, arguments, |parts| TermKind::Prim(division, parts))
                }
                (None, None) => TermKind::Missing.into(),
            },
            TermKind::Cons(name, parts) => {
                arguments.splice(..0, parts.iter().map(|part| self.term(part)).collect::<Vec<_>>());
                let arity = self.interface.arities.get(name).copied().unwrap_or(arguments.len());
                self.saturate(arity, arguments, |parts| TermKind::Cons(*name, parts))
            }
            TermKind::Functional(form) => self.form(head, form).applied(arguments),
            TermKind::Tuple(parts) => {
                TermKind::Tuple(parts.iter().map(|part| self.term(part)).collect()).into()
            }
            TermKind::Prim(own, parts) => {
                Term::prim(*own, parts.iter().map(|part| self.term(part)).collect::<Vec<_>>())
                    .applied(arguments)
            }
            _ => head.clone(),
        };
        Term { node: term.node, ..lifted }
    }

    /// A constructor or an operation that lacks arguments is a closure.
    fn saturate(&mut self, arity: usize, arguments: Vec<Term>, make: impl Fn(Vec<Term>) -> TermKind) -> Term {
        if arguments.len() == arity {
            return make(arguments).into();
        }
        let patterns: Vec<Term> = (0..arity).map(|_| variable(self.new_name("x"))).collect();
        let (name, body) = (self.new_function(), make(patterns.clone()).into());
        self.define(name, vec![Clause { node: NodeId::WHOLE, patterns, guard: None, body }]);
        call(name, arity, arguments)
    }

    fn form(&mut self, whole: &Term, form: &Functional) -> Term {
        match form {
            Functional::Lambda { .. } => {
                let (name, clause) = (self.new_function(), self.function_clause(whole));
                TermKind::Closure(name, self.close(name, vec![clause])).into()
            }
            Functional::Let { name, recursive: true, value, body } => self.scoped(|this| {
                let mut captured = BTreeSet::new();
                value.walk(&mut |part| {
                    let meaning =
                        part.as_var().and_then(|var| this.scope.iter().rfind(|(own, _)| *own == var.name));
                    meaning.iter().for_each(|(_, term)| {
                        term.walk(&mut |used| captured.extend(used.as_var().map(|var| var.name)))
                    });
                });
                let (function, captured) =
                    (this.new_function(), Vec::from_iter(captured.into_iter().map(variable)));
                this.scope.extend(
                    name.as_var().map(|var| (var.name, TermKind::Closure(function, captured.clone()).into())),
                );
                let mut clause = this.function_clause(value);
                clause.patterns.splice(..0, captured);
                this.define(function, vec![clause]);
                this.term(body)
            }),
            Functional::Let { name, value, body, .. } => self.cases(value, [(name, None, body)]),
            Functional::Match { scrutinee, arms } => self.cases(
                scrutinee,
                arms.iter().map(|Arm { pattern, guard, body }| (pattern, guard.as_ref(), body)),
            ),
            Functional::Annotated { term, .. } => self.term(term),
            Functional::Record { base: None, fields } => {
                let entries =
                    fields.iter().map(|(name, value)| TermKind::Tuple(vec![field(*name), self.term(value)]));
                TermKind::Map(entries.map(|entry| Item::One(entry.into())).collect()).into()
            }
            Functional::Record { base: Some(base), fields } => {
                let base = self.term(base);
                fields.iter().fold(base, |record, (name, value)| {
                    Term::prim(Prim::Update, [record, field(*name), self.term(value)])
                })
            }
            Functional::Field { record, name } => Term::prim(Prim::Lookup, [self.term(record), field(*name)]),
            Functional::Implies([premise, conclusion]) => {
                Term::prim(Prim::Or, [Term::prim(Prim::Not, [self.term(premise)]), self.term(conclusion)])
            }
        }
    }

    fn function_clause(&mut self, lambda: &Term) -> Clause {
        let (parameters, body) = lambda.lambdas();
        let (patterns, body) =
            self.scoped(|this| (parameters.iter().map(|it| this.bind(it.0)).collect(), this.term(body)));
        Clause { node: lambda.node, patterns, guard: None, body }
    }

    fn cases<'t>(
        &mut self,
        scrutinee: &Term,
        arms: impl IntoIterator<Item = (&'t Term, Option<&'t Term>, &'t Term)>,
    ) -> Term {
        let (name, scrutinee) = (self.new_function(), self.term(scrutinee));
        let clauses = arms.into_iter().map(|(pattern, guard, body)| {
            self.scoped(|this| {
                let mut conditions = Vec::new();
                let patterns = vec![this.pattern(pattern, &mut conditions)];
                conditions.extend(guard.map(|guard| Formula {
                    node: guard.node,
                    kind: FormulaKind::Holds(Box::new(this.term(guard))),
                }));
                let guard = (!conditions.is_empty()).then(|| FormulaKind::And(conditions).into());
                Clause { node: pattern.node, patterns, guard, body: this.term(body) }
            })
        });
        let clauses = clauses.collect();
        let mut arguments = self.close(name, clauses);
        arguments.push(scrutinee);
        TermKind::Call(name, arguments).into()
    }

    /// A record is a map, so its fields are matched by equations in the guard.
    fn pattern(&mut self, pattern: &Term, conditions: &mut Vec<Formula>) -> Term {
        let mut parts = |parts: &[Term]| parts.iter().map(|part| self.pattern(part, conditions)).collect();
        let kind = match &pattern.kind {
            TermKind::Cons(name, fields) => TermKind::Cons(*name, parts(fields)),
            TermKind::Tuple(fields) => TermKind::Tuple(parts(fields)),
            TermKind::Var(_) => return self.bind(pattern),
            TermKind::Functional(form) if let Functional::Record { fields, .. } = &**form => {
                let record = variable(self.new_name("record"));
                for (name, inner) in fields {
                    let (place, value) =
                        (conditions.len(), Term::prim(Prim::Lookup, [record.clone(), field(*name)]));
                    let inner = self.pattern(inner, conditions);
                    conditions.insert(place, Formula::relation(Relation::Equal, inner, value));
                }
                record.kind
            }
            other => other.clone(),
        };
        Term { node: pattern.node, kind }
    }
}
