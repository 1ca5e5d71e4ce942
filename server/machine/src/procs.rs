//! The procedures of a machine: defined when first named, indexed and compiled when first called.

use std::sync::Arc;

use model::{Formula, FormulaKind, Function, Item, Mode, Rule, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

use crate::{
    Program, RuleRef,
    clause::*,
    code::{NO_MORE, Op, Proc, ProcId},
    declarative::{contexts, equations, focus, rests, subtyping},
    emit::emit,
    engine::Machine,
    heap::{Head, Kind},
    signature::ANY,
};

pub fn arity(function: &Function) -> usize {
    function.clauses.first().map_or(function.parameters.len(), |clause| clause.patterns.len())
}

impl Machine<'_> {
    pub fn proc(&mut self, key: Key) -> ProcId {
        if let Some(&proc) = self.code.by_key.get(&key) {
            return proc;
        }
        let program = self.program;
        let definition = match key {
            Key::Judgment(name, way) => {
                subtyping::judgment(program, name, way).unwrap_or_else(|| plain(program, name, way))
            }
            Key::Part(name, part, way) => subtyping::part(program, name, part, way),
            Key::Steps(name, way) => steps(program, name, way),
            Key::Focus(name) => focus::step(program, name),
            Key::Led(name) => focus::led(program, name),
            Key::Unfocus(name) => focus::refill(program, name),
            Key::Function(name) => function(program, name, self.explains),
            Key::Normal(head) => equations::constructor(program, head),
            Key::NormalCollection => equations::collection(program),
            Key::Renew => equations::renewal(program),
            Key::Member(sort) => contexts::membership(program, sort),
            Key::Split(sort) => contexts::split(program, sort),
            Key::Gap(category) => contexts::gap(category),
            Key::Span => span(),
            Key::Pick => pick(),
            Key::Position => position(),
            Key::Divide => divide(),
        };
        let proc = self.add_proc(Some(key), definition);
        self.code.by_key.insert(key, proc);
        proc
    }

    pub fn add_proc(&mut self, key: Option<Key>, mut definition: Definition) -> ProcId {
        let enumerates = self.enumerates && matches!(key, Some(Key::Judgment(..)));
        for clause in definition.clauses.iter_mut().filter(|_| enumerates) {
            clause.actions.retain(|action| !matches!(action, Action::Once));
        }
        let clauses = &definition.clauses;
        let telling = |at: usize| {
            let tells = |clause: &&Clause| {
                clause.uses.get(at) != Some(&Use::Output) && tells_apart(&clause.inputs[at])
            };
            clauses.iter().filter(tells).count()
        };
        let places = 0..clauses.first().map_or(0, |clause| clause.inputs.len());
        let principal = places.rev().max_by_key(|&at| telling(at)).filter(|&at| telling(at) > 0);
        let starts = vec![None; clauses.len()];
        self.code.procs.push(Proc {
            key,
            definition,
            principal,
            starts,
            index: FxHashMap::default(),
            decides: enumerates
                || matches!(key, Some(Key::Normal(_) | Key::Function(_) | Key::Led(_) | Key::Focus(_))),
            tree: None,
            driver: None,
        });
        self.code.procs.len() as ProcId - 1
    }

    /// A procedure of one clause.
    pub fn single(&mut self, clause: Clause) -> ProcId {
        let (results, records) = (clause.outputs.len(), clause.way == Way::Recording);
        self.add_proc(None, Definition { records, ..Definition::new(vec![clause], results) })
    }

    pub fn head(&mut self, name: Symbol, arity: usize) -> Head {
        self.signature.head(name, arity).unwrap_or_else(|| {
            let next = self.undeclared.len();
            let at = *self.undeclared_ids.entry((name, arity)).or_insert(next);
            self.undeclared.extend((at == next).then_some(name));
            Head::new(Kind::Node, self.signature.functor_count() + at as u32)
        })
    }

    /// Compiles the clauses that a principal argument with this head may fit, and lists them.
    #[cold]
    pub fn select(&mut self, proc: ProcId, head: Head) -> u32 {
        let all = 0..self.code.procs[proc as usize].starts.len();
        let first = self.list(proc, all.filter(|&at| self.may_fit(proc, at, head)).collect());
        self.code.procs[proc as usize].index.insert(head, first);
        first
    }

    /// Compiles the clauses, and returns where their list starts among the candidates.
    pub fn list(&mut self, proc: ProcId, clauses: Vec<usize>) -> u32 {
        let mut starts = Vec::new();
        for at in clauses {
            let start = self.code.procs[proc as usize].starts[at].unwrap_or_else(|| {
                let mut clause = self.code.procs[proc as usize].definition.clauses[at].clone();
                if self.steering.is_on() {
                    self.watch(proc, at, &mut clause);
                }
                emit(self, proc, &clause)
            });
            self.code.procs[proc as usize].starts[at] = Some(start);
            starts.push(start);
        }
        let first = self.code.candidates.len() as u32;
        self.code.candidates.extend(starts.into_iter().chain([NO_MORE]));
        first
    }

    fn may_fit(&self, proc: ProcId, clause: usize, head: Head) -> bool {
        let proc = &self.code.procs[proc as usize];
        let place = proc.principal.filter(|_| !head.is(Kind::Unknown));
        place.is_none_or(|place| self.may_match(&proc.definition.clauses[clause].inputs[place], head))
    }

    pub fn may_match(&self, pattern: &Term, head: Head) -> bool {
        match &pattern.kind {
            TermKind::Cons(name, _) => self.constructor(head) == Some(*name),
            TermKind::Bool(truth) => head == if *truth { Head::TRUE } else { Head::FALSE },
            TermKind::Var(var) => {
                self.signature.fit(self.signature.named(var.category), head) != crate::signature::Fit::No
            }
            TermKind::Seq(items) if items.is_empty() => head == Head::NIL,
            TermKind::Seq(items) if matches!(items[0], Item::One(_)) => head == Head::LINK,
            _ => true,
        }
    }

    pub fn constructor(&self, head: Head) -> Option<Symbol> {
        let undeclared =
            || self.undeclared.get(head.id().checked_sub(self.signature.functor_count())? as usize).copied();
        head.is(Kind::Node)
            .then(|| self.signature.functor(head).map(|functor| functor.name).or_else(undeclared))?
    }
}

fn tells_apart(pattern: &Term) -> bool {
    matches!(pattern.kind, TermKind::Cons(..) | TermKind::Bool(_) | TermKind::Seq(_))
}

pub fn rule_ref(rule: &Rule) -> RuleRef {
    RuleRef { id: rule.id, name: rule.name }
}

/// The terms of a judgment's places, as the inputs and the outputs of a call in this way.
pub fn arguments(program: &Program, name: Symbol, way: Way, args: &[Term]) -> (Vec<Term>, Vec<Term>) {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (arg, place) in args.iter().zip(program.places(name)) {
        if way == Way::Strict && place.mode == Mode::Out { &mut outputs } else { &mut inputs }
            .push(arg.clone());
    }
    (inputs, outputs)
}

/// A variable for each place of a judgment.
pub fn place_variables(program: &Program, name: Symbol, prefix: &str) -> Vec<Term> {
    numbered_variables(prefix, program.places(name).len())
}

/// A clause that concludes the judgment of these terms.
pub fn concluding(
    program: &Program,
    name: Symbol,
    way: Way,
    args: &[Term],
    mut actions: Vec<Action>,
) -> Clause {
    let (inputs, outputs) = arguments(program, name, way, args);
    let mut uses = Vec::new();
    if way != Way::Strict {
        let use_of = |mode: Mode| if mode == Mode::Out { Use::Output } else { Use::Input };
        uses.extend(program.places(name).iter().map(|place| use_of(place.mode)));
        actions.push(Action::Once);
    }
    Clause { inputs, uses, actions, outputs, way, binders: Binders::AvoidingInputs, ..Clause::default() }
}

pub fn rule_clause(program: &Program, rule: &Rule, way: Way, role: Role) -> Clause {
    let (judgment, args) = rule.conclusion.as_judgment().expect("a program keeps only rules of judgments");
    Clause {
        rule: Some(rule_ref(rule)),
        shown: Some(Shown { judgment, places: args.len(), role }),
        ..concluding(
            program,
            judgment,
            way,
            args,
            rule.premises.iter().cloned().map(Action::Premise).collect(),
        )
    }
}

pub fn relation_of(program: &Program, name: Symbol, way: Way, clauses: Vec<Clause>) -> Definition {
    let (returned, passed): (Vec<_>, Vec<_>) =
        program.places(name).iter().partition(|place| way == Way::Strict && place.mode == Mode::Out);
    let sorts = |places: Vec<&crate::program::Place>| {
        places.iter().map(|place| program.trusted(place.sort)).collect()
    };
    Definition {
        clauses,
        results: returned.len(),
        sorts: sorts(passed),
        result_sorts: sorts(returned),
        costs: true,
        records: way == Way::Recording,
        ..Definition::default()
    }
}

pub fn plain(program: &Program, name: Symbol, way: Way) -> Definition {
    of_rules(program, name, way, &contexts::rules(program, name))
}

pub fn of_rules(program: &Program, name: Symbol, way: Way, rules: &[(Arc<Rule>, Role)]) -> Definition {
    let clauses = rules.iter().map(|(rule, role)| match way {
        Way::Strict => rule_clause(program, &rests::sharing_tails(program, rule), way, *role),
        _ => rule_clause(program, rule, way, *role),
    });
    relation_of(program, name, way, clauses.collect())
}

fn steps(program: &Program, name: Symbol, way: Way) -> Definition {
    let whole = place_variables(program, name, "place");
    let (mut none, mut first, mut rest) =
        (whole.clone(), place_variables(program, name, "middle"), whole.clone());
    for (input, output) in program.transition(name) {
        first[input] = whole[input].clone();
        if let Some(output) = output {
            (none[output], rest[input]) = (whole[input].clone(), first[output].clone());
        }
    }
    let (inputs, outputs) = arguments(program, name, way, &rest);
    let more = vec![
        Action::Premise(FormulaKind::Judgment(name, first).into()),
        Action::Call(Target::Own, inputs, outputs),
    ];
    let clauses =
        vec![concluding(program, name, way, &none, Vec::new()), concluding(program, name, way, &whole, more)];
    relation_of(program, name, way, clauses)
}

pub fn function_clause(clause: &model::Clause) -> Clause {
    let guard = clause.guard.iter().cloned().map(|guard: Formula| Action::Premise(guard));
    Clause {
        way: Way::Passing,
        binders: Binders::AvoidingInputs,
        ..Clause::new(clause.patterns.clone(), guard.collect(), vec![clause.body.clone()])
    }
}

fn function(program: &Program, name: Symbol, explains: bool) -> Definition {
    let function = program.function(name).expect("a call to a function that is not there does not compile");
    let arity = arity(function);
    let fitting = function.clauses.iter().filter(|clause| clause.patterns.len() == arity);
    let sort =
        |at: usize| function.parameters.get(at).map_or(ANY, |stated| program.signature.named(stated.sort()));
    let sorts: Vec<_> = (0..arity).map(|at| program.trusted(sort(at))).collect();
    let shared = |clause: &model::Clause| {
        crate::declarative::rests::sharing_rests(program, clause, &clause.patterns, &sorts)
    };
    let mut clauses: Vec<Clause> = fitting.map(shared).collect();
    clauses.iter_mut().for_each(|clause| clause.actions.push(Action::Commit));
    if explains {
        let args: Vec<Term> = (0..arity).map(|at| var(&at.to_string())).collect();
        let record = Action::Op(Op::Undefined, vec![TermKind::Closure(name, args.clone()).into()], any());
        clauses.push(Clause::new(args, vec![record], vec![any()]));
    }
    Definition { sorts, costs: true, ..Definition::new(clauses, 1).exclusive() }
}

fn span() -> Definition {
    let (index, last) = (var("index"), var("last"));
    let ends = vec![Action::Op(Op::Ends, vec![index.clone(), last.clone()], any())];
    let goes_on = vec![
        Action::Op(Op::Continues, vec![index.clone(), last.clone()], any()),
        Action::Uncons(var("spine"), any(), var("links")),
        Action::Call(Target::Own, vec![var("links"), successor(index.clone()), last.clone()], Vec::new()),
    ];
    let clauses = vec![
        Clause::new(vec![nil(), index.clone(), last.clone()], ends, Vec::new()),
        Clause::new(vec![var("spine"), index, last], goes_on, Vec::new()),
    ];
    Definition::new(clauses, 0).waiting(Waits::ForEither(0, 2))
}

/// From `[whole, index]` to that index and each later one, while `has` holds. It leaves `rest`.
fn counting(has: Action, rest: Term) -> Definition {
    let inputs = vec![var("whole"), var("index")];
    let later = Action::Call(Target::Own, vec![rest, successor(var("index"))], vec![var("later")]);
    let clauses = vec![
        Clause::new(inputs.clone(), vec![has.clone()], vec![var("index")]),
        Clause::new(inputs, vec![has, later], vec![var("later")]),
    ];
    Definition::new(clauses, 1).waiting(Waits::ForEither(0, 0))
}

fn pick() -> Definition {
    counting(Action::Uncons(var("whole"), any(), var("links")), var("links"))
}

fn position() -> Definition {
    counting(Action::Op(Op::Nth, vec![var("whole"), var("index")], any()), var("whole"))
}

fn divide() -> Definition {
    let dealing = |to: &str, outputs: [&str; 2]| {
        let actions = vec![
            Action::Uncons(var("list"), var("element"), var("rest")),
            Action::Call(Target::Own, vec![var("rest")], vec![var("left"), var("right")]),
            Action::Cons(var("element"), var(to), var("longer")),
        ];
        Clause::new(vec![var("list")], actions, outputs.map(var).into())
    };
    let empty = Clause::new(vec![nil()], Vec::new(), vec![nil(), nil()]);
    let clauses = vec![empty, dealing("left", ["longer", "right"]), dealing("right", ["left", "longer"])];
    Definition::new(clauses, 2).waiting(Waits::ForEither(0, 0))
}
