//! The refinement checker: bidirectional, with subtyping as implication.
//!
//! The context is a stack of facts. Synthesis pushes what evaluating an expression teaches, and
//! gives a type that may mention the variables of those facts. Facts learnt on one path are
//! wrapped in that path's condition when it ends, and those of a lambda's body move into its type.
//! Nothing here calls a solver: what must be proved is collected as goals.

mod context;
mod expression;
mod goals;
mod instance;
mod matching;
mod rule;
mod subtype;
mod termination;
mod unfold;

use std::rc::Rc;

use model::{Budget, Fault, FileId, ItemId, Module, NodeId, Origin, Role, Stop, Symbol, wording::counted};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::goals::{Goal, Reason};
use self::{termination::Recursion, unfold::Definition};
use crate::{
    Analysis, Description, codes,
    logic::{Logic, Op, Sort, Var, Variable},
    measures::{self, Obstacle, Traits},
    plain::Head,
    print::Printer,
    program::{Expr, GlobalId, Kind, LocalId, Program, Style, Written, WrittenKind},
    refined::{Arrow, Refined, Substitution, substitute},
    spell::Speller,
};

/// The nodes of logic that one item may make. Nested definitions can double them at each level.
const WORK_PER_ITEM: u64 = 3_000_000;

/// A term larger than this is passed by name.
const LARGEST_ARGUMENT: usize = 64;

type Checked<T> = Result<T, Stop>;

/// What to report beside faults and obligations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watch {
    Nothing,
    /// The type of each top-level item.
    Items,
    /// The types of the watched nodes of this item.
    Nodes(ItemId),
}

pub(crate) struct Checker<'a> {
    program: &'a Program<'a>,
    traits: Vec<Traits>,
    speller: &'a Speller<'a>,
    budget: Budget<'a>,
    watch: Watch,
    watched: &'a [NodeId],

    variables: Vec<Variable>,
    /// Those of the variables that stand for what the logic cannot express, such as `{1, 2}`.
    opaque: FxHashSet<Var>,
    bindings: Vec<Option<(Logic, Refined)>>,
    /// What users of each global see, as a function of nothing. `None` if that is not known.
    exports: Vec<Option<Rc<Arrow>>>,
    /// The items with a predicate that calls what it may not. Their bodies are not checked.
    ill_formed: FxHashSet<ItemId>,
    /// The globals that have no export because they grew too large.
    abandoned: FxHashSet<GlobalId>,
    /// Only finished groups have one, so no promise is assumed in its own proof.
    definitions: Vec<Option<Definition>>,

    item: ItemId,
    style: Style,
    role: Role,
    /// The body of a measure is being turned into its definition.
    reflecting: bool,
    facts: Vec<Logic>,
    declared: Vec<Var>,
    goals: Vec<Goal>,
    recursions: Vec<Recursion>,
    /// The call that was synthesised last, to name its result after.
    last_call: Option<(NodeId, Symbol, Vec<Logic>)>,
    found: Analysis,
}

impl<'a> Checker<'a> {
    pub fn new(
        program: &'a Program<'a>,
        speller: &'a Speller<'a>,
        (watch, watched): (Watch, &'a [NodeId]),
        cancelled: model::Cancelled<'a>,
    ) -> Checker<'a> {
        let unnamed = Variable {
            name: "_".into(),
            sort: Sort::Value,
            temporary: true,
            arguments: Vec::new(),
            shape: None,
        };
        let budget = Budget::new(WORK_PER_ITEM, cancelled);
        Checker {
            program,
            traits: measures::classify(program, &budget),
            speller,
            budget,
            watch,
            watched,
            variables: vec![unnamed],
            opaque: FxHashSet::default(),
            bindings: vec![None; program.locals.len()],
            exports: vec![None; program.globals.len()],
            ill_formed: FxHashSet::default(),
            abandoned: FxHashSet::default(),
            definitions: vec![None; program.globals.len()],
            item: ItemId::default(),
            style: Style::Fun,
            role: Role::Expression,
            reflecting: false,
            facts: Vec::new(),
            declared: Vec::new(),
            goals: Vec::new(),
            recursions: Vec::new(),
            last_call: None,
            found: Analysis::default(),
        }
    }

    /// Checks the items of `file`, and the rules and metafunctions that it inherits. Of the `.fun` files
    /// that it uses, it takes only the types.
    pub fn run(mut self, file: FileId) -> Analysis {
        let program = self.program;
        self.check_mentions();
        for group in &program.groups {
            if self.budget.is_cancelled() {
                return self.found;
            }
            for &id in group {
                self.declare_global(id);
            }
            for &id in group {
                self.global(id, group, file);
            }
            let definitions: Vec<_> = group.iter().map(|id| (*id, self.reflect(*id))).collect();
            for (id, definition) in definitions {
                self.definitions[id] = definition;
            }
        }
        for &(constructor, at) in program.declarations.iter().filter(|(_, at)| at.item.file == file) {
            self.start(at.item, Style::Fun, Role::Expression);
            let checked = self.check_fields(constructor, at.node);
            self.finish(at, checked);
        }
        for rule in &program.rules {
            self.start(rule.id, Style::Paper, Role::Expression);
            let checked = self.rule(rule);
            self.finish(rule.id.whole(), checked);
        }
        for (test, literals) in &program.literals {
            self.start(*test, Style::Paper, Role::Expression);
            let checked = literals.iter().try_for_each(|literal| self.literal(literal));
            self.finish(test.whole(), checked);
        }
        self.found
    }

    fn check_mentions(&mut self) {
        let Program { globals, groups, mentions, .. } = self.program;
        let mut group_of = FxHashMap::default();
        for (index, group) in groups.iter().enumerate() {
            group_of.extend(group.iter().map(|id| (globals[*id].at.item, index)));
        }
        for mention in mentions {
            let (global, traits) = (&globals[mention.global], self.traits[mention.global]);
            let why = match traits.obstacle {
                Some(Obstacle::Broken) => continue,
                _ if group_of.get(&mention.at.item) == group_of.get(&global.at.item) => {
                    "its own definition depends on that predicate".into()
                }
                Some(Obstacle::NotStructural) => {
                    "its recursion is not structural, so it may not terminate".into()
                }
                Some(Obstacle::HigherOrder) => "it makes, passes or calls a function value".into(),
                Some(Obstacle::Fresh) => "its result may hold a name that it picks afresh".into(),
                Some(Obstacle::Calls(callee)) => {
                    format!("it calls `{}`, which is no measure", globals[callee].name())
                }
                None if mention.arguments == traits.arity => continue,
                None => format!("it is defined with {}", counted(traits.arity, "parameter")),
            };
            let message = format!("`{}` cannot stand in a predicate: {why}", global.name());
            let help = "a predicate may call only first-order functions whose recursion is structural";
            self.found.faults.push(Fault::new(codes::ILL_FORMED, mention.at, message).help(help));
            self.ill_formed.insert(mention.at.item);
        }
        // A measure takes the fields of its arguments on trust, and a predicate proves nothing.
        for (name, at) in &self.program.constructions {
            let fields = self.program.constructors.get(name).map_or(&[][..], |(_, fields)| fields);
            if fields.iter().any(Written::has_predicate) {
                let name = Module::spelling(name);
                let message =
                    format!("a predicate cannot pass a new `{name}` to a function: it has a refined field");
                let help = "build it in a definition, which proves that the field fits, and call that";
                self.found.faults.push(Fault::new(codes::ILL_FORMED, *at, message).help(help));
                self.ill_formed.insert(at.item);
            }
        }
    }

    fn start(&mut self, item: ItemId, style: Style, role: Role) {
        (self.item, self.style, self.role) = (item, style, role);
        self.budget = self.budget.part(WORK_PER_ITEM);
        self.facts.clear();
        self.declared.clear();
        self.goals.clear();
        self.recursions.clear();
    }

    fn finish(&mut self, at: Origin, checked: Checked<()>) {
        self.budget = self.budget.part(WORK_PER_ITEM);
        if self.state_goals().and(checked).is_err() {
            let fault = Fault::new(codes::UNDECIDED, at, "the facts here grow too large to check")
                .help("give the functions that this uses signatures: each stands in for a body");
            self.found.faults.push(fault);
        }
    }

    /// Publishes the type of a global that has one before its body is checked.
    fn declare_global(&mut self, id: GlobalId) {
        let global = &self.program.globals[id];
        let ty = match &global.signature {
            _ if self.ill_formed.contains(&global.at.item) => return,
            Some(signature) => self.refined(signature),
            None if self.traits[id].recursive && !global.broken => self.stated_type(&global.body),
            None => return,
        };
        self.exports[id] = Some(Rc::new(Arrow::new(Arrow::UNNAMED, Refined::scalar(Head::Tuple), ty)));
    }

    fn global(&mut self, id: GlobalId, group: &[GlobalId], file: FileId) {
        let global = &self.program.globals[id];
        self.start(global.at.item, global.style, global.role);
        let is_own = match self.watch {
            Watch::Nodes(item) => item == self.item,
            Watch::Nothing if global.style == Style::Paper => true,
            _ => self.item.file == file && self.item.occurrence != Module::PRELUDE,
        };
        let (mut is_blocked, mut checked) = (global.broken || self.ill_formed.contains(&self.item), Ok(()));
        global.body.walk(&mut |expr| {
            if let Kind::Global(used) = expr.kind
                && self.exports[used].is_none()
            {
                is_blocked = true;
                if self.abandoned.contains(&used) {
                    checked = Err(Stop::Spent);
                }
            }
        });
        match self.exports[id].clone() {
            _ if is_blocked => {}
            Some(_) if !is_own => {}
            Some(export) => {
                let unproved = self.traits[id].recursive && !self.traits[id].structural;
                checked = if unproved {
                    let target = (group.len() == 1).then_some(Kind::Global(id));
                    self.check_recursive(global.name(), global.at.node, target, &global.body, &export.result)
                } else {
                    self.check(&global.body, &export.result, &Reason::Promise(global.name()))
                };
            }
            None => {
                checked = self.synthesise(&global.body).map(|result| {
                    let (locals, facts) = (self.declared.split_off(0), self.facts.split_off(0));
                    let unit = Refined::scalar(Head::Tuple);
                    self.exports[id] =
                        Some(Rc::new(Arrow { locals, facts, ..Arrow::new(Arrow::UNNAMED, unit, result) }));
                });
            }
        }
        self.abandoned.extend(checked.is_err().then_some(id));
        if !is_own {
            return;
        }
        if let Some(export) = self.exports[id].clone()
            && self.watch != Watch::Nothing
        {
            let (ty, name) = (
                self.printer().refined(&export.result),
                matches!(global.role, Role::Named(_)).then(|| global.name()),
            );
            self.found.descriptions.push(Description {
                at: global.at,
                is_item: true,
                name,
                ty,
                facts: Vec::new(),
            });
        }
        self.finish(global.at, checked);
    }

    fn is_watched(&self, node: NodeId) -> bool {
        self.watch == Watch::Nodes(self.item)
            && !self.reflecting
            && node != NodeId::WHOLE
            && self.watched.contains(&node)
    }

    /// Notes the type at a node, and the first `known` facts.
    fn describe(&mut self, node: NodeId, ty: &Refined, known: usize) {
        // Of any other term in a `.lan` file, the category says all that its type would.
        if self.style == Style::Paper && ty.sort() != Sort::Int {
            return;
        }
        let mut printer = self.printer();
        let (facts, ty) = (printer.facts(&self.facts[..known]), printer.refined(ty));
        self.found.descriptions.push(Description {
            at: self.item.at(node),
            is_item: false,
            name: None,
            ty,
            facts,
        });
    }

    fn printer(&self) -> Printer<'_, 'a> {
        Printer::new(self.program, &self.variables, (self.style == Style::Paper).then_some(self.speller))
    }

    fn trivial(&self, expr: &Expr) -> Refined {
        Refined::trivial(&self.program.types, expr.ty)
    }

    /// A substitution that gives each of the variables a new copy.
    fn renaming(&mut self, variables: &[Var], mut substitution: Substitution) -> Substitution {
        for &var in variables {
            let mut copy = self.variables[var].clone();
            copy.arguments.iter_mut().for_each(|argument| *argument = substitute(argument, &substitution));
            substitution.insert(var, self.variable(copy));
        }
        substitution
    }

    /// The result of a call, whose facts are assumed.
    fn call(&mut self, arrow: &Arrow, argument: Option<&Logic>) -> Checked<Refined> {
        let argument = argument.filter(|_| arrow.variable != Arrow::UNNAMED);
        if argument.is_none() && arrow.locals.is_empty() && arrow.facts.is_empty() {
            return Ok(arrow.result.clone());
        }
        let parameter = argument.map(|argument| (arrow.variable, argument.clone()));
        let substitution = self.renaming(&arrow.locals, parameter.into_iter().collect());
        for fact in &arrow.facts {
            let fact = substitute(fact, &substitution);
            self.budget.spend(fact.size as u64)?;
            self.assume(fact);
        }
        let result = arrow.result.substitute(&substitution);
        self.budget.spend((result.size() + arrow.locals.len()) as u64)?;
        Ok(result)
    }

    fn refined(&mut self, written: &Written) -> Refined {
        let types = &self.program.types;
        match &written.kind {
            WrittenKind::Plain => Refined::trivial(types, written.ty),
            WrittenKind::Parts(parts) => {
                let mut parts = parts.iter();
                Refined::assemble(types, written.ty, &mut |ty| match parts.next() {
                    Some(part) => self.refined(part),
                    None => Refined::trivial(types, ty),
                })
            }
            WrittenKind::Arrow(local, parts) => {
                let parameter = self.refined(&parts[0]);
                let variable = local.map_or(Arrow::UNNAMED, |local| self.parameter(local, &parameter));
                Arrow::new(variable, parameter, self.refined(&parts[1])).into()
            }
            WrittenKind::Refined(local, base, predicate) => {
                let mut ty = self.refined(base);
                self.bindings[*local] = Some((Logic::leaf(Op::This, ty.sort()), ty.clone()));
                ty.name = Some(self.program.locals[*local].name);
                self.term(predicate).at(Sort::Bool).split(&mut ty.predicates);
                ty
            }
        }
    }

    /// Binds a local to the variable of an arrow.
    fn parameter(&mut self, local: LocalId, ty: &Refined) -> Var {
        let value = self.declare(Some(self.program.locals[local].name), ty);
        self.bindings[local] = Some((value, ty.clone()));
        self.declared.pop().unwrap_or(Arrow::UNNAMED)
    }

    /// What the annotations in a recursive function say of it.
    fn stated_type(&mut self, expr: &Expr) -> Refined {
        match &expr.kind {
            Kind::Annotated(_, written) => self.refined(written),
            Kind::Lambda(local, annotation, body) => {
                let parameter = self.parameter_type(*local, annotation.as_ref());
                let variable = self.parameter(*local, &parameter);
                Arrow::new(variable, parameter, self.stated_type(body)).into()
            }
            _ => self.trivial(expr),
        }
    }

    fn parameter_type(&mut self, local: LocalId, annotation: Option<&Written>) -> Refined {
        match annotation {
            Some(written) => self.refined(written),
            None => Refined::trivial(&self.program.types, self.program.locals[local].ty),
        }
    }
}
