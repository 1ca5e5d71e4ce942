//! The subjects of `.fun` files. Bounds and patterns are checked and lowered as more items of the file.

use std::sync::Arc;

use machine::lazy::Question;
use model::{
    Arm, Definition, Fault, FileId, Formula, FormulaKind, Functional, ItemId, Module, Namespace, NodeId,
    Prim, Role, Severity, Symbol, Term, TermKind, Type,
};
use rustc_hash::FxHashMap;

use crate::{
    Subject,
    subject::{Kind, has_integer},
    variable, variables,
};

/// How many aliases may stand for one another, and how many instances of data types a refinement may reach.
const MAX_TYPES: usize = 100;

/// Which part of a table is wanted, as the user wrote it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Narrowing<'t> {
    /// A boolean over the parameters, or a function of them.
    pub within: Option<&'t str>,
    /// A pattern.
    pub result: Option<&'t str>,
}

/// The module without the definitions that these do not reach.
pub fn needed_by(module: &Module, is_root: impl Fn(&Definition) -> bool) -> Module {
    let mentioned = |part: Module| {
        let mut names = Vec::new();
        part.renamed(&mut |space, name| {
            names.extend((space == Namespace::Definition).then_some(name));
            name
        });
        names
    };
    let alone = |definition: &Arc<Definition>| {
        mentioned(Module { data: Vec::new(), definitions: vec![definition.clone()] })
    };
    let named: FxHashMap<Symbol, _> =
        module.definitions.iter().rev().filter_map(|it| Some((it.name()?, it))).collect();
    let mut todo = mentioned(Module { data: module.data.clone(), definitions: Vec::new() });
    todo.extend(module.definitions.iter().filter(|it| is_root(it)).flat_map(alone));
    let needed = model::graph::reached(todo, |name| named.get(&name).into_iter().flat_map(|it| alone(it)));
    let is_needed =
        |it: &&Arc<Definition>| is_root(it) || it.name().is_some_and(|name| needed.contains(&name));
    Module {
        data: module.data.clone(),
        definitions: module.definitions.iter().filter(is_needed).cloned().collect(),
    }
}

/// An expression that has no errors, with all that it needs.
struct Checked {
    module: Module,
    body: Term,
    ty: Type,
}

fn check(module: &Module, file: FileId, expression: &str) -> Result<Checked, String> {
    let mut named = module.clone();
    named.definitions.retain(|definition| definition.name().is_some());
    let loaded = lower::fun::extend(file, &named, &format!("tabulate {}", expression.replace('\n', "\n ")));
    if let Some(fault) = loaded.faults.first() {
        return Err(fault.message.clone());
    }
    let module = Module::clone(&loaded.language.modules[0]);
    let needed = needed_by(&module, |definition| definition.role == Role::Tabulate);
    let at = needed
        .definitions
        .iter()
        .position(|it| it.role == Role::Tabulate)
        .ok_or("there is nothing to tabulate")?;
    let (ty, faults) = refine::plain_type(&needed, at);
    if let Some(Fault { message, help, at: place, .. }) =
        faults.iter().find(|it| it.code.severity == Severity::Error)
    {
        let owner = needed.definitions.iter().find(|it| it.id == place.item).and_then(|it| it.name());
        let owner = owner.map_or(String::new(), |name| format!("in `{name}`, "));
        return Err(format!(
            "{owner}{message}{}",
            help.as_ref().map_or(String::new(), |help| format!("; {help}"))
        ));
    }
    if let Some(name) =
        needed.definitions.iter().find(|it| it.body.kind == TermKind::Missing).and_then(|it| it.name())
    {
        return Err(format!("`{name}` has a syntax error"));
    }
    Ok(Checked { body: needed.definitions[at].body.clone(), module, ty })
}

fn bind(name: Symbol, value: Term, body: Term) -> Term {
    Term::from(Functional::Let { name: variable(name), recursive: false, value, body })
}

fn all(terms: impl IntoIterator<Item = Term>) -> Option<Term> {
    terms.into_iter().reduce(|left, right| Term::prim(Prim::And, [left, right]))
}

/// The expression as an operand.
pub(crate) fn operand(text: &str) -> String {
    match text.chars().all(|it| it.is_alphanumeric() || "_'".contains(it)) {
        true => text.into(),
        false if text.contains("//") => format!("({text}\n  )"),
        false => format!("({text})"),
    }
}

/// A parameter of the function at the head of the subject.
#[derive(Default)]
struct Parameter {
    /// What its lambda and its signature call it.
    names: Vec<Symbol>,
    types: Vec<Type>,
}

impl Subject {
    /// An expression of a `.fun` file. If it is a function, its parameters are the inputs. `Err` says what
    /// is wrong with it, or with what it uses.
    pub fn expression(
        module: &Module,
        file: FileId,
        text: &str,
        narrowing: Narrowing,
    ) -> Result<Subject, String> {
        let text = text.trim();
        let Checked { module, body, mut ty } = check(module, file, text)?;
        let mut maker = Maker { module, file, instances: FxHashMap::default() };
        let (head, given) = body.spine();
        let (parameters, written) = maker.parameters(head);
        let count = written.checked_sub(given.len()).filter(|count| *count > 0).unwrap_or(usize::MAX);
        let names =
            input_names(parameters.get(given.len()..).unwrap_or_default(), arrows(&ty).len().min(count));
        let listed = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(" ");
        let lambda: String = names.iter().map(|name| format!("\\{name} -> ")).collect();
        let call = format!("{} {listed}", operand(text));
        let mut read = |option: &str, text: String| -> Result<Term, String> {
            let checked = check(&maker.module, file, &format!("{lambda}{text}"))
                .map_err(|why| format!("in {option}, {why}"))?;
            maker.module = checked.module;
            ty = more_special(&ty, &checked.ty, names.len());
            Ok(checked.body.lambdas().1.clone())
        };
        let within = narrowing.within.map(str::trim).map(|bound| {
            let mut words = bound.split(|it: char| !it.is_alphanumeric() && !"_'".contains(it));
            let is_function =
                bound.starts_with(['\\', 'λ']) || !words.any(|word| names.iter().any(|name| *name == word));
            let arguments =
                if is_function && !["true", "false"].contains(&bound) { listed.as_str() } else { "" };
            read("`--where`", format!("if {} {arguments} then {call} else {call}", operand(bound)))
        });
        let within = within.transpose()?;
        let result = narrowing
            .result
            .map(|it| read("`--result`", format!("match {call} with | {it} -> true | _ -> false")));
        let result = result.transpose()?;

        let inputs: Vec<(Symbol, Type)> =
            names.iter().copied().zip(arrows(&ty).into_iter().cloned()).collect();
        let hidden: Vec<Symbol> = (0..names.len()).map(|at| Symbol::new(&format!("%{at}"))).collect();
        let call = body.clone().applied(hidden.iter().copied().map(variable));
        let call = maker.define(&hidden, &names, call);
        let mut subject = Subject::new(text.into(), inputs, Kind::Function(call.clone()));
        let is_scalar = |at: usize| matches!(subject.inputs[at].1, Type::Named(_) | Type::Variable(..));
        let data: Vec<usize> = (0..names.len()).filter(|&at| !is_scalar(at)).collect();

        let arguments: Vec<Term> =
            given.iter().copied().cloned().chain(hidden.iter().copied().map(variable)).collect();
        for (at, parameter) in parameters.iter().enumerate().take(arguments.len()).skip(given.len()) {
            for condition in
                parameter.types.iter().filter_map(|ty| maker.valid(ty, &arguments[at])).collect::<Vec<_>>()
            {
                let condition = with_arguments(condition, &parameters[..at], &arguments);
                let on_data = data.iter().any(|&at| variables(&condition).contains(&hidden[at]));
                let formula = holds(maker.define(&hidden, &names, condition));
                if on_data { &mut subject.bounds } else { &mut subject.assumed }.push(formula);
            }
        }
        if let Some(Term { kind: TermKind::Prim(Prim::If, parts), .. }) = &within {
            // The parameters of a lambda stand for the inputs, so that its conjuncts can be told apart.
            let (own, inner) = parts[0].spine().0.lambdas();
            let own: Vec<Symbol> = own.iter().map(|(parameter, _)| name_of(parameter)).collect();
            let (own, bound) =
                if own.len() == names.len() && !own.is_empty() { (&own, inner) } else { (&names, &parts[0]) };
            for condition in bound.operands(Prim::And) {
                let on_data = data.iter().any(|&at| variables(condition).contains(&own[at]));
                let formula = holds(maker.define(own, &names, condition.clone()));
                if on_data { &mut subject.bounds } else { &mut subject.assumed }.push(formula);
            }
        }
        if let Some(Term { kind: TermKind::Functional(test), .. }) = result
            && let Functional::Match { arms, .. } = *test
        {
            subject.want(arms, &names, &call, &mut maker);
        }
        let mut language = lower::fun::extend(file, &maker.module, "").language;
        language.incomplete = false;
        maker.module.definitions.retain(|it| it.name().is_some_and(|name| !name.starts_with('%')));
        subject.source = Some((Arc::new(maker.module), file));
        Ok(subject.reaching(&language))
    }

    /// Keeps the rows whose result the arms take to `true`.
    fn want(&mut self, arms: Vec<Arm>, names: &[Symbol], call: &Term, maker: &mut Maker) {
        let is_numeric = arms.iter().any(|arm| has_integer(&arm.pattern) || arm.guard.is_some());
        let with_result: Vec<Symbol> = names.iter().copied().chain([Question::RESULT.into()]).collect();
        let test = Term::from(Functional::Match { scrutinee: variable(Question::RESULT), arms });
        let mut test = maker.define(&with_result, &with_result, test);
        self.wanted = Some(holds(test.clone()));
        test.substitute(&|name| (name == Question::RESULT).then(|| call.clone()));
        self.implied.extend(is_numeric.then(|| holds(test)));
    }
}

/// A name for each input: its parameter's own if that will do, or else `x1`, `x2`, ….
fn input_names(parameters: &[Parameter], count: usize) -> Vec<Symbol> {
    let mut names: Vec<Symbol> = Vec::new();
    for at in 0..count {
        let is_fit = |name: &Symbol| {
            !names.contains(name) && name.starts_with(char::is_alphabetic) && !name.contains(Module::MARK)
        };
        let own = parameters.get(at).and_then(|it| it.names.iter().copied().find(is_fit));
        names
            .extend(own.or_else(|| (at + 1..).map(|number| Symbol::new(&format!("x{number}"))).find(is_fit)));
    }
    names
}

/// Binds the earlier parameters that a refinement mentions.
fn with_arguments(mut condition: Term, earlier: &[Parameter], arguments: &[Term]) -> Term {
    for (parameter, value) in earlier.iter().zip(arguments).rev() {
        for &name in &parameter.names {
            if variables(&condition).contains(&name) {
                condition = bind(name, value.clone(), condition);
            }
        }
    }
    condition
}

fn holds(term: Term) -> Formula {
    FormulaKind::Holds(Box::new(term)).into()
}

fn arrows(mut ty: &Type) -> Vec<&Type> {
    let mut parameters = Vec::new();
    while let Type::Arrow { parameter, result, .. } = ty {
        parameters.push(&**parameter);
        ty = result;
    }
    parameters
}

/// Of two types of one function, the one whose first parameters have fewer variables.
fn more_special(first: &Type, second: &Type, count: usize) -> Type {
    let open = |ty: &Type| {
        let mut found = 0;
        arrows(ty)
            .iter()
            .take(count)
            .for_each(|it| it.walk(&mut |part| found += usize::from(matches!(part, Type::Variable(..)))));
        found
    };
    if open(second) < open(first) { second } else { first }.clone()
}

/// Adds definitions to a module.
struct Maker {
    module: Module,
    file: FileId,
    /// The definition that checks the refinements inside each instance of a data type.
    instances: FxHashMap<Type, Symbol>,
}

impl Maker {
    fn add(&mut self, name: Symbol, parameters: &[Symbol], body: Term) -> Term {
        let lambda = |body, name: &Symbol| {
            Term::from(Functional::Lambda { parameter: variable(*name), annotation: Type::Unstated, body })
        };
        // A `let` keeps a body that is a lambda from adding to the parameters.
        let body = parameters.iter().rev().fold(bind("%".into(), TermKind::Bool(true).into(), body), lambda);
        let id = ItemId { file: self.file, key: self.module.definitions.len() as u64, occurrence: 1 };
        let definition =
            Definition { id, role: Role::Named(name), node: NodeId::WHOLE, signature: Type::Unstated, body };
        let entry = lower::fun::entry(&definition);
        self.module.definitions.push(Arc::new(definition));
        entry
    }

    /// A call, in the form that runs, of a new function on these variables.
    fn define(&mut self, parameters: &[Symbol], arguments: &[Symbol], body: Term) -> Term {
        let mut call =
            self.add(Symbol::new(&format!("%part{}", self.module.definitions.len())), parameters, body);
        if let TermKind::Call(_, given) = &mut call.kind {
            given.extend(arguments.iter().copied().map(variable));
        }
        call
    }

    fn unaliased(&self, ty: &Type) -> Type {
        let expand = |ty: &Type| {
            let Type::Data(_, name, arguments) = ty else { return None };
            let data = self.module.data.iter().find(|data| data.name == *name)?;
            Some(data.instance(data.alias.as_ref()?, arguments))
        };
        std::iter::successors(Some(ty.clone()), expand).take(MAX_TYPES).last().unwrap_or(Type::Unstated)
    }

    /// Also returns how many lambdas the function is written with.
    fn parameters(&self, head: &Term) -> (Vec<Parameter>, usize) {
        let named = |name: &Symbol| self.module.definitions.iter().find(|it| it.name() == Some(*name));
        let (mut signature, body) = match &head.kind {
            TermKind::Call(name, _) if let Some(it) = named(name) => {
                (self.unaliased(&it.signature), &it.body)
            }
            _ => (Type::Unstated, head),
        };
        let written = body.lambdas().0;
        let mut parameters: Vec<Parameter> = written
            .iter()
            .map(|(parameter, ty)| Parameter {
                names: vec![name_of(parameter)],
                types: vec![Type::clone(ty)],
            })
            .collect();
        for at in 0..MAX_TYPES {
            let Type::Arrow { name, parameter, result } = signature else { break };
            parameters.resize_with(parameters.len().max(at + 1), Parameter::default);
            parameters[at].names.extend(name);
            parameters[at].types.push(*parameter);
            signature = self.unaliased(&result);
        }
        (parameters, written.len())
    }

    fn is_refined(&self, ty: &Type, seen: &mut Vec<Symbol>) -> bool {
        let mut found = false;
        ty.walk(&mut |part| match part {
            Type::Refined { .. } => found = true,
            Type::Data(_, name, _) if !seen.contains(name) => {
                seen.push(*name);
                for data in self.module.data.iter().filter(|data| data.name == *name) {
                    let mut parts = data.constructors.iter().flat_map(|it| &it.fields).chain(&data.alias);
                    found |= parts.any(|part| self.is_refined(part, seen));
                }
            }
            _ => {}
        });
        found
    }

    /// A boolean that says whether the value keeps the refinements of the type. `None` if it has none.
    fn valid(&mut self, ty: &Type, value: &Term) -> Option<Term> {
        if !self.is_refined(ty, &mut Vec::new()) {
            return None;
        }
        match self.unaliased(ty) {
            Type::Refined { variable, base, predicate } => {
                let FormulaKind::Holds(predicate) = predicate.kind else { return None };
                all(self.valid(&base, value).into_iter().chain([bind(variable, value.clone(), *predicate)]))
            }
            Type::Tuple(parts) => {
                let arms = vec![self.arm(&parts, TermKind::Tuple)];
                Some(Term::from(Functional::Match { scrutinee: value.clone(), arms }))
            }
            Type::Record(fields) => all(fields.iter().filter_map(|(name, ty)| {
                self.valid(ty, &Term::from(Functional::Field { record: value.clone(), name: *name }))
            })),
            Type::Data(_, name, arguments) => {
                let (key, count) = (Type::Data(NodeId::WHOLE, name, arguments.clone()), self.instances.len());
                if !self.instances.contains_key(&key) && count < MAX_TYPES {
                    let data = self.module.data.iter().find(|data| data.name == name)?.clone();
                    let checker = Symbol::new(&format!("%valid{count}"));
                    self.instances.insert(key.clone(), checker);
                    let arm = |constructor: &model::Constructor| {
                        let fields: Vec<Type> =
                            constructor.fields.iter().map(|it| data.instance(it, &arguments)).collect();
                        self.arm(&fields, |parts| TermKind::Cons(constructor.name, parts))
                    };
                    let arms = data.constructors.iter().map(arm).collect();
                    self.add(
                        checker,
                        &["%value".into()],
                        Term::from(Functional::Match { scrutinee: variable("%value"), arms }),
                    );
                }
                Some(
                    Term::from(TermKind::Call(*self.instances.get(&key)?, Vec::new()))
                        .applied([value.clone()]),
                )
            }
            _ => None,
        }
    }

    fn arm(&mut self, fields: &[Type], pattern: impl FnOnce(Vec<Term>) -> TermKind) -> Arm {
        let parts: Vec<Term> = (0..fields.len()).map(|at| variable(format!("%field{at}").as_str())).collect();
        let body = all(fields.iter().zip(&parts).filter_map(|(ty, part)| self.valid(ty, part)));
        Arm {
            pattern: pattern(parts).into(),
            guard: None,
            body: body.unwrap_or_else(|| TermKind::Bool(true).into()),
        }
    }
}

fn name_of(parameter: &Term) -> Symbol {
    parameter.as_var().map_or("_".into(), |var| var.name)
}
