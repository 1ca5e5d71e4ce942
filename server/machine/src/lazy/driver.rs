//! Answers the pauses of lazy code, and so walks a function's process tree.

use model::{Budget, Origin, Relation, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Class, Domain, Ending, Observer, Question, Row, Shape, Stuck,
    class::{self, type_of},
    compile::compile,
    deepening::{Deepening, ending},
    runtime::{Request, Runtime},
    signs,
};
use crate::{
    Doubt,
    clause::Key,
    code::{Op, ProcId},
    engine::{Machine, Miss, Outcome, Refs, Tried, lazy::Pause},
    heap::{Head, Heap, Kind, Ref},
    signature::{ANY, Fit, INT},
};

/// The most work that one [`Driver::may_hold`] does.
const PROBE_WORK: u64 = 20_000;
const PROBE_DEPTH: u32 = 256;

pub struct Driver<'p> {
    machine: Machine<'p>,
    domain: &'p Domain<'p>,
    runtime: Runtime,
    entry: (ProcId, u32),
    /// The least result of each procedure that only counts.
    counting: FxHashMap<ProcId, u32>,
    /// In a probe: the depth from which a call that needs a choice of data gives an unknown instead.
    horizon: Option<u32>,
    /// Whether a probe has come to something that it cannot go past.
    lost: bool,
    /// Whether a probe has made up a result of which it knew nothing.
    vague: bool,
    reached: FxHashSet<Origin>,
}

/// The end of a path: a result, or the place where it is stuck.
type Leaf = Result<Ref, Stuck>;

impl<'p> Driver<'p> {
    pub fn new(domain: &'p Domain<'p>, question: &Question) -> Driver<'p> {
        let mut machine = Machine::new(domain.program);
        let mut runtime = Runtime::new(&mut machine);
        let entry = compile(&mut machine, &mut runtime, question);
        let functions: Vec<_> =
            runtime.functions.keys().filter_map(|&name| domain.program.function(name)).collect();
        let counting = signs::least_results(&functions)
            .iter()
            .map(|(name, least)| (runtime.functions[name], *least))
            .collect();
        Driver {
            machine,
            domain,
            runtime,
            entry,
            counting,
            horizon: None,
            lost: false,
            vague: false,
            reached: FxHashSet::default(),
        }
    }

    /// The terms that were evaluated so far, if the question has them watched.
    pub fn reached(&self) -> &FxHashSet<Origin> {
        &self.reached
    }

    /// Gives the observer the rows within the class, shallow ones first. The first pass goes `depth` deep.
    pub fn table(
        &mut self,
        start: &Class,
        depth: u32,
        observer: &mut dyn Observer,
        budget: &mut Budget,
    ) -> Ending {
        self.horizon = None;
        self.passes(start, Deepening::new(depth), observer, budget).unwrap_or_else(Ending::Partial)
    }

    fn passes(
        &mut self,
        start: &Class,
        mut deepening: Deepening,
        observer: &mut dyn Observer,
        budget: &mut Budget,
    ) -> Result<Ending, Doubt> {
        let (remembers, mut seen) = (self.runtime.hides_depth, FxHashSet::default());
        loop {
            deepening.start(budget);
            self.machine.cost_limit = deepening.limit;
            let mut more = self.begin(start)?;
            while more && let Some(leaf) = self.next_leaf(observer, budget, 0)? {
                if (remembers || deepening.is_new(&self.machine))
                    && let Some(row) = self.row(leaf, observer, budget)?
                    && (!remembers || seen.insert(class::fingerprint(&row.class)))
                    && !observer.row(Some(row), budget)
                {
                    return Ok(Ending::Enough);
                }
                more = self.machine.retreat();
            }
            if let Some(ending) = ending(&self.machine)? {
                return Ok(ending);
            }
            deepening.deepen(budget, false);
        }
    }

    /// Whether the question's assumptions may hold for an instance of the class. `false` is certain.
    /// Data is split only to the depth of `horizon`.
    pub fn may_hold(
        &mut self,
        class: &Class,
        horizon: u32,
        observer: &mut dyn Observer,
        budget: &mut Budget,
    ) -> bool {
        (self.horizon, self.lost, self.machine.cost_limit) = (Some(horizon), false, PROBE_DEPTH);
        self.vague = false;
        let floor = budget.left().saturating_sub(PROBE_WORK);
        let found = self.begin(class).and_then(|more| match more {
            true => self.next_leaf(observer, budget, floor),
            false => Ok(None),
        });
        !matches!(found, Ok(None)) || self.machine.doubt().is_some()
    }

    /// Whether the last [`Driver::may_hold`] went by less than a bound on a count, so that a farther
    /// horizon is likely to tell more.
    pub fn was_vague(&self) -> bool {
        self.vague || self.lost
    }

    /// Returns whether the class may have an instance.
    fn begin(&mut self, class: &Class) -> Result<bool, Doubt> {
        self.machine.begin_at(self.entry.0, self.entry.1);
        match class::load(&mut self.machine, self.domain, class) {
            Err(Miss::TooLarge) => Err(Doubt::OutOfMemory),
            loaded => Ok(loaded.is_ok()),
        }
    }

    fn row(
        &mut self,
        leaf: Leaf,
        observer: &mut dyn Observer,
        budget: &mut Budget,
    ) -> Result<Option<Row>, Doubt> {
        let (class, mut results, work) = class::read(&mut self.machine, &self.runtime, leaf.ok().as_slice());
        budget.spend(work)?;
        let is_judged = observer.sees_all() || !class.facts.is_empty();
        Ok((!is_judged || observer.admits(&class, budget))
            .then(|| Row { class, result: leaf.map(|_| results.remove(0)) }))
    }

    /// `None` when the pass is over. It gives up when only `floor` is left of the budget.
    fn next_leaf(
        &mut self,
        observer: &mut dyn Observer,
        budget: &mut Budget,
        floor: u64,
    ) -> Result<Option<Leaf>, Doubt> {
        loop {
            match self.machine.resume(budget, PROBE_WORK) {
                Outcome::Paused if budget.left() >= floor && !self.lost => {}
                Outcome::Paused => return Err(model::Stop::Spent.into()),
                Outcome::Stopped(doubt) => return Err(doubt),
                Outcome::Solved | Outcome::Exhausted => return Ok(None),
            }
            let tried = match self.machine.pause() {
                None => continue,
                Some(Pause::Case(unknown, head)) => self.case(unknown, head),
                Some(Pause::Ask(request, args)) => match self.runtime.requests[request as usize] {
                    Request::Done => return Ok(Some(Ok(args[0]))),
                    Request::Stuck(stuck) if self.machine.log() == Heap::TRUE => return Ok(Some(Err(stuck))),
                    Request::Chosen => chosen(&mut self.machine, &self.runtime, observer, budget),
                    request => self.serve(request, &args),
                },
            };
            match tried {
                Ok(()) => {}
                Err(Miss::TooLarge) => return Err(Doubt::OutOfMemory),
                Err(_) if self.machine.retreat() => {}
                Err(_) => return Ok(None),
            }
        }
    }

    fn serve(&mut self, request: Request, args: &[Ref]) -> Tried<()> {
        let machine = &mut self.machine;
        match request {
            Request::Input(index) => machine.answer(machine.roots[index], false),
            Request::Begin => {
                machine.remember(Heap::TRUE);
                machine.pass();
            }
            Request::Apply { tail } => return self.apply(args[0], args[1], tail),
            Request::Calls => machine.answer(class::calls(&machine.heap, args[0]), false),
            Request::NewCall => {
                let Shape::Function(_, ty) = *self.domain.shape(type_of(&machine.heap, args[0])) else {
                    return Err(Miss::Fail);
                };
                if has_function(&machine.heap, self.domain, args[1]) {
                    let why = "an unknown function is given a function, which no table can list";
                    return Err(machine.abandon(Doubt::Unrunnable(why.into())));
                }
                let result = class::unknown(&mut machine.heap, self.domain, ty);
                class::add_call(machine, args[0], args[1], result);
                machine.answer(result, true);
            }
            Request::Compare => return self.compare(args[0], args[1], args[2]),
            Request::Descend => {
                let heap = &mut machine.heap;
                let is_data = !heap.is_unknown(args[0]) && heap.head(args[0]) != Head::CLOSURE;
                let parts = if is_data { heap.children(args[0]) } else { &[] };
                let open: Refs = parts.iter().copied().filter(|&part| heap.is_open(part)).collect();
                let rest = open.iter().rev().fold(args[1], |rest, &part| heap.push_front(part, rest));
                machine.answer(rest, false);
            }
            Request::Settle => match machine.obstacle() {
                Some(_) if self.horizon.is_some_and(|horizon| machine.depth() >= horizon) => {
                    self.lost = true;
                }
                Some(unknown) => return guess(machine, &self.runtime, unknown),
                None => machine.pass(),
            },
            Request::Reached(origin) => {
                self.reached.insert(origin);
                machine.pass();
            }
            Request::Stuck(_) | Request::Chosen | Request::Done => return Err(Miss::Fail),
        }
        Ok(())
    }

    fn case(&mut self, unknown: Ref, head: Head) -> Tried<()> {
        let ty = type_of(&self.machine.heap, unknown);
        let is_boolean = matches!(head, Head::TRUE | Head::FALSE);
        match self.domain.as_sort(ty) {
            Some(sort) if self.machine.signature.fit(sort, head) == Fit::No => {
                self.machine.pass();
                Ok(())
            }
            Some(sort)
                if is_boolean && (sort == ANY || ty == self.domain.id(&Type::Named(Type::BOOL.into()))) =>
            {
                self.machine.branch_on(unknown, Some(&[Heap::TRUE, Heap::FALSE]), self.runtime.chosen)
            }
            _ => self.split(unknown),
        }
    }

    fn split(&mut self, unknown: Ref) -> Tried<()> {
        let (machine, domain) = (&mut self.machine, self.domain);
        let ty = type_of(&machine.heap, unknown);
        if self.horizon.is_some_and(|horizon| machine.depth() >= horizon || ty.0 == ANY) {
            return self.look_no_further();
        }
        let fresh = |machine: &mut Machine, types: &[super::TypeId]| -> Refs {
            types.iter().map(|&ty| class::unknown(&mut machine.heap, domain, ty)).collect()
        };
        let values = match &*domain.shape(ty) {
            Shape::Data(constructors) => (constructors.iter())
                .map(|(name, fields)| {
                    let (head, fields) = (machine.head(*name, fields.len()), fresh(machine, fields));
                    machine.heap.node(head, &fields)
                })
                .collect(),
            Shape::Tuple(parts) => {
                let parts = fresh(machine, parts);
                vec![machine.heap.node(Head::TUPLE, &parts)]
            }
            Shape::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|&(name, ty)| (name, fresh(machine, &[ty])[0])).collect();
                vec![class::record(machine, fields)?]
            }
            Shape::Function(..) => {
                return Err(machine.abandon(Doubt::Unrunnable("it compares functions".into())));
            }
            _ => return guess(machine, &self.runtime, unknown),
        };
        machine.branch_on(unknown, Some(&values), self.runtime.chosen)
    }

    /// Ends the current call of a probe with a result that could be anything that the call can give.
    fn look_no_further(&mut self) -> Tried<()> {
        let machine = &mut self.machine;
        let least = self.counting.get(&machine.current_proc());
        self.vague |= least.is_none();
        self.lost = machine.current_proc() == self.entry.0;
        if self.lost {
            return Ok(());
        }
        let value = machine.heap.unknown(if least.is_some() { INT } else { ANY });
        if let Some(&least) = least {
            let least = machine.heap.int(least.into());
            machine.apply_op(Op::Relation(Relation::AtLeast), &[value, least])?;
        }
        machine.answer(value, true);
        Ok(())
    }

    fn apply(&mut self, function: Ref, argument: Ref, tail: bool) -> Tried<()> {
        let machine = &mut self.machine;
        if machine.heap.is_unknown(function) {
            return match (&*self.domain.shape(type_of(&machine.heap, function)), self.horizon) {
                (Shape::Function(..), _) => {
                    machine.answer_by(self.runtime.consult, &[function, argument], tail)
                }
                (_, Some(_)) => self.look_no_further(),
                _ => Err(machine.abandon(Doubt::Guess(None))),
            };
        }
        let mut held = Refs::from_slice(machine.heap.children(function));
        held.push(argument);
        let strict = machine.heap.as_int(held[0]).filter(|_| machine.heap.head(function) == Head::CLOSURE);
        let strict = strict.and_then(|proc| machine.code.procs.get(proc as usize));
        let Some((Some(Key::Function(name)), arity)) = strict.map(|it| (it.key, it.definition.sorts.len()))
        else {
            return Err(machine.abandon(Doubt::Incomplete));
        };
        if held.len() <= arity {
            let closure = machine.heap.node(Head::CLOSURE, &held);
            machine.answer(closure, tail);
            return Ok(());
        }
        match self.runtime.functions.get(&name) {
            Some(&proc) => machine.answer_by(proc, &held[1..], tail),
            None => Err(machine.abandon(Doubt::Incomplete)),
        }
    }

    fn compare(&mut self, left: Ref, right: Ref, rest: Ref) -> Tried<()> {
        let heap = &self.machine.heap;
        let head = heap.head(left);
        let is_scalar = |node: Ref| {
            matches!(*self.domain.shape(type_of(heap, node)), Shape::Integer | Shape::Text | Shape::Name(_))
        };
        let is_literal =
            |node: Ref| if heap.is_unknown(node) { is_scalar(node) } else { !heap.head(node).has_children() };
        // An unknown of no sort is the result of a test, or in a probe that of any call.
        let must_split = |&(node, other): &(Ref, Ref)| {
            heap.is_unknown(node) && !is_scalar(node) && !(type_of(heap, node).0 == ANY && is_literal(other))
        };
        let pairs: Vec<(Ref, Ref)> = if left == right {
            Vec::new()
        } else if let Some((unknown, other)) = [(left, right), (right, left)].into_iter().find(must_split) {
            return match heap.head(other) {
                head @ (Head::TRUE | Head::FALSE) => self.case(unknown, head),
                _ => self.split(unknown),
            };
        } else if head == Head::CLOSURE {
            return Err(self.machine.abandon(Doubt::Unrunnable("it compares functions".into())));
        } else if heap.is_unknown(right) || !matches!(head.kind(), Kind::Node | Kind::Map) {
            let test = Op::Prim(model::Prim::Test(Relation::Equal));
            vec![(self.machine.apply_op(test, &[left, right])?, Heap::TRUE)]
        } else if head == heap.head(right) && heap.len(left) == heap.len(right) {
            heap.payload(left).iter().copied().zip(heap.payload(right).iter().copied()).collect()
        } else {
            self.machine.answer(Heap::FALSE, false);
            return Ok(());
        };
        let heap = &mut self.machine.heap;
        let next = pairs
            .iter()
            .rev()
            .fold(rest, |rest, &(left, right)| heap.raw(Head::TUPLE, 0, &[left, right, rest]));
        self.machine.answer(if next == Heap::NIL { Heap::TRUE } else { next }, false);
        Ok(())
    }
}

fn has_function(heap: &Heap, domain: &Domain, term: Ref) -> bool {
    let (mut todo, mut seen) = (vec![term], FxHashSet::default());
    while let Some(node) = todo.pop().map(|node| heap.follow(node)) {
        match heap.head(node) {
            Head::CLOSURE => return true,
            _ if !heap.is_unknown(node) => {
                todo.extend(heap.children(node).iter().filter(|&&it| seen.insert(it)))
            }
            _ if matches!(*domain.shape(type_of(heap, node)), Shape::Function(..)) => return true,
            _ => {}
        }
    }
    false
}

/// Tries an unknown of a sort at each of its forms, or else at the values that the machine would guess.
pub fn guess(machine: &mut Machine, runtime: &Runtime, unknown: Ref) -> Tried<()> {
    let forms = machine.forms(machine.heap.head(unknown).id());
    machine.branch_on(unknown, forms.as_deref(), runtime.chosen)
}

/// Drops the branch that a choice has just opened, unless the observer admits it.
pub fn chosen(
    machine: &mut Machine,
    runtime: &Runtime,
    observer: &mut dyn Observer,
    budget: &mut Budget,
) -> Tried<()> {
    if !machine.identify()? {
        judge(machine, runtime, observer, budget)?;
        machine.pass();
    }
    Ok(())
}

pub fn judge(
    machine: &mut Machine,
    runtime: &Runtime,
    observer: &mut dyn Observer,
    budget: &mut Budget,
) -> Tried<()> {
    if !observer.sees_all() && machine.facts().is_empty() {
        return Ok(());
    }
    let (class, _, work) = class::read(machine, runtime, &[]);
    // A budget that is spent stops the machine when it next runs.
    if budget.spend(work).is_err() || observer.admits(&class, budget) { Ok(()) } else { Err(Miss::Fail) }
}
