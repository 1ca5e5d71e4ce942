//! A machine for testing properties: it generates terms from rules, and asks questions about them
//! in the middle of doing so.
//!
//! Questions nest. Each has stacks of its own over the one heap, and leaving it undoes all that it
//! bound and made. Nothing is collected, so a [`Node`] lasts until its level is left.

mod course;
mod fill;
mod offers;
mod order;
mod packed;
mod sketch;
mod sorts;
mod steer;

pub use fill::Filling;
use model::{Budget, Formula, Origin, Stop, Symbol, Term, TermKind, Var};
pub use packed::Packed;
pub use sketch::Outline;
pub use steer::Tactic;
pub(crate) use steer::{Hook, Steering};

use super::{Branch, Choice, Frame, Machine, Outcome, Undo};
use crate::{
    Doubt, Program,
    clause::{Action, Clause, Use, Way},
    code::ProcId,
    heap::{Head, Heap, Kind, NONE, Ref},
    readback::Reader,
};

pub type Node = Ref;

#[derive(Clone, Copy, Debug)]
pub struct Query(ProcId);

/// What a query's inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// Unknowns, or terms with unknowns, that the formulas give values to.
    Open,
    /// The same, if they are mostly unknown. Premises then run in the order that guides the search best.
    Sought,
    /// Known terms. What is expected of a judgment's outputs guides its search.
    Checked,
    /// Known terms, from which outputs are computed.
    Evaluated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Solved,
    /// There is surely no other solution.
    Exhausted,
    /// There is no other solution within the limit on size.
    CutShort,
    /// Some branch was given up.
    Doubtful(Doubt),
    OutOfFuel,
}

/// A rule, or one clause of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub origin: Origin,
    pub name: Option<Symbol>,
}

/// One use of a part.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// An index into [`Lab::parts`].
    pub part: u32,
    /// A hash of the outermost constructors of the term that it was used on.
    pub shape: u32,
}

#[derive(Default)]
struct Stacks {
    regs: Vec<Ref>,
    frames: Vec<Frame>,
    choices: Vec<Choice>,
    trail: Vec<Undo>,
    woken: Vec<Ref>,
}

/// A question that waits for a nested one.
struct Level {
    stacks: Stacks,
    place: (u32, usize, u32),
    branch: Branch,
    doubts: (u32, Option<Doubt>, bool),
    tactic: Option<Tactic>,
    cost_limit: u32,
    root: Ref,
    top: Ref,
    solved: bool,
}

pub struct Lab<'p> {
    machine: Machine<'p>,
    outer: Vec<Level>,
    spare: Vec<Stacks>,
    /// Whether the current question stands at a solution.
    solved: bool,
    /// Whether some question has run into a part of the definition that is broken, or has no meaning.
    met_gap: bool,
    /// The constants that hold the values of the given categories.
    givens: Vec<usize>,
    /// It has no premise, so it only runs the goals that wait.
    nothing: Query,
    literals: packed::Literals,
}

impl<'p> Lab<'p> {
    /// The last terms of each case will be the values of the `given` categories.
    pub fn new(program: &'p Program, given: &[Symbol], seed: u64) -> Lab<'p> {
        let mut machine = Machine::new(program);
        machine.collect_at = Ref::MAX;
        machine.steering = Steering::new(program, &mut machine.code, seed);
        let mut name = |term: &Term| {
            if let TermKind::Name { sort, text } = term.kind {
                machine.written_name(program.signature.named(Some(sort)), text);
            }
        };
        for rule in program.language.rules.iter().chain(&program.language.properties) {
            rule.formulas().for_each(|formula| formula.walk_terms(&mut name));
        }
        let mut hold = |&category: &Symbol| {
            let operand = machine.constant(Heap::NIL);
            machine.givens.insert(program.signature.named(Some(category)), operand);
            operand.index()
        };
        let givens = given.iter().map(&mut hold).collect();
        let nothing = Query(machine.single(Clause::default()));
        let literals = packed::Literals::default();
        Lab {
            machine,
            outer: Vec::new(),
            spare: Vec::new(),
            solved: false,
            met_gap: false,
            givens,
            nothing,
            literals,
        }
    }

    pub fn rng(&mut self) -> &mut fastrand::Rng {
        &mut self.machine.steering.rng
    }

    pub fn query(&mut self, how: Inputs, inputs: &[Var], formulas: &[Formula], outputs: &[Term]) -> Query {
        let patterns = inputs.iter().map(|&var| TermKind::Var(var).into()).collect();
        let actions = formulas.iter().cloned().map(Action::Premise).collect();
        let way = match how {
            Inputs::Evaluated => Way::Strict,
            Inputs::Sought if !self.machine.program.guides().is_empty() => Way::Guided,
            _ => Way::Passing,
        };
        Query(self.machine.single(Clause {
            uses: vec![
                if matches!(how, Inputs::Open | Inputs::Sought) { Use::Output } else { Use::Input };
                inputs.len()
            ],
            way,
            ..Clause::new(patterns, actions, outputs.to_vec())
        }))
    }

    fn swap_stacks(&mut self, stacks: &mut Stacks) {
        let machine = &mut self.machine;
        std::mem::swap(&mut machine.regs, &mut stacks.regs);
        std::mem::swap(&mut machine.frames, &mut stacks.frames);
        std::mem::swap(&mut machine.choices, &mut stacks.choices);
        std::mem::swap(&mut machine.trail, &mut stacks.trail);
        std::mem::swap(&mut machine.woken, &mut stacks.woken);
    }

    /// Starts a level that has the waiting goals of this one.
    pub fn enter(&mut self) {
        let mut stacks = self.spare.pop().unwrap_or_default();
        self.swap_stacks(&mut stacks);
        let machine = &mut self.machine;
        self.outer.push(Level {
            stacks,
            place: (machine.frame, machine.base, machine.pc),
            branch: machine.branch,
            doubts: (machine.doubts, machine.reason.take(), machine.cut_short),
            tactic: machine.steering.tactic,
            cost_limit: machine.cost_limit,
            root: machine.steering.root,
            top: machine.heap.top(),
            solved: self.solved,
        });
        machine.branch.log = Heap::NIL;
    }

    /// Starts a level that shares no unknown with this one.
    pub fn enter_apart(&mut self) {
        self.enter();
        self.machine.branch.pending = Heap::NIL;
    }

    pub fn leave(&mut self) {
        let Some(mut level) = self.outer.pop() else { return };
        self.machine.undo(0);
        self.machine.woken.clear();
        self.swap_stacks(&mut level.stacks);
        self.spare.push(level.stacks);
        let machine = &mut self.machine;
        machine.heap.words.truncate(level.top.max(machine.floor) as usize);
        (machine.frame, machine.base, machine.pc) = level.place;
        (machine.doubts, machine.reason, machine.cut_short) = level.doubts;
        (machine.branch, machine.cost_limit, self.solved) = (level.branch, level.cost_limit, level.solved);
        machine.steering.tactic = level.tactic;
        self.focus(level.root);
    }

    /// Makes this tuple the case at hand: its names are those in use, and it ends with the given values.
    pub fn focus(&mut self, case: Node) {
        self.machine.steering.root = case;
        let values = self.machine.heap.children(case).iter().rev();
        for (&constant, &value) in self.givens.iter().rev().zip(values) {
            self.machine.constants[constant] = value;
        }
    }

    /// Puts a question. What this level has bound stays bound, unless the question has no solution.
    pub fn ask(&mut self, query: Query, args: &[Node], tactic: Tactic) {
        let machine = &mut self.machine;
        let (trail, woken) = (std::mem::take(&mut machine.trail), std::mem::take(&mut machine.woken));
        let branch = Branch { progress: 0, cost: 0, peak: 0, ..machine.branch };
        machine.begin(query.0, args);
        (machine.trail, machine.woken, machine.branch) = (trail, woken, branch);
        machine.frames[0].end = args.len() as u32;
        machine.cost_limit = machine.steering.adopt(tactic);
        self.solved = false;
    }

    /// Runs on to the next solution, trying at most `fuel` clauses.
    pub fn next(&mut self, fuel: u64, budget: &mut Budget) -> Result<Answer, Stop> {
        let machine = &mut self.machine;
        if self.solved {
            machine.ration_typings();
        }
        let outcome = match std::mem::take(&mut self.solved) && !machine.backtrack() {
            true => Outcome::Exhausted,
            false => machine.resume(budget, fuel),
        };
        self.solved = outcome == Outcome::Solved;
        self.met_gap |= !self.solved && machine.reason == Some(Doubt::Incomplete);
        Ok(match outcome {
            Outcome::Solved => Answer::Solved,
            Outcome::Paused => Answer::OutOfFuel,
            Outcome::Stopped(Doubt::Stopped(stop)) => return Err(stop),
            Outcome::Stopped(doubt) => {
                machine.work = 0;
                Answer::Doubtful(doubt)
            }
            Outcome::Exhausted => match machine.doubt() {
                Some(_) if machine.cut_short => Answer::CutShort,
                Some(doubt) => Answer::Doubtful(doubt),
                None => Answer::Exhausted,
            },
        })
    }

    pub fn has_met_gap(&self) -> bool {
        self.met_gap
    }

    /// The outputs of the solution.
    pub fn results(&self) -> &[Node] {
        &self.machine.results
    }

    /// The size of the solution.
    pub fn solution_size(&self) -> u32 {
        self.machine.branch.peak
    }

    /// What this level's solutions used, in the reverse of the order in which the uses were complete.
    pub fn events(&self) -> impl Iterator<Item = Event> + '_ {
        let heap = &self.machine.heap;
        let live = |entry: Ref| (entry != Heap::NIL).then_some(entry);
        std::iter::successors(live(self.machine.branch.log), move |&entry| live(heap.field(entry, 2)))
            .map(|entry| Event { part: heap.field(entry, 0), shape: heap.field(entry, 1) })
    }

    pub fn parts(&self) -> &[Part] {
        &self.machine.steering.parts
    }

    pub fn unknown(&mut self, category: Option<Symbol>) -> Node {
        self.machine.heap.unknown(self.machine.signature.named(category))
    }

    pub fn tuple(&mut self, parts: &[Node]) -> Node {
        self.machine.heap.node(Head::TUPLE, parts)
    }

    pub fn children(&self, node: Node) -> &[Node] {
        let heap = &self.machine.heap;
        let node = heap.follow(node);
        if heap.is_unknown(node) { &[] } else { heap.children(node) }
    }

    /// The term with no unknowns in it, if it has none without a value.
    pub fn ground(&mut self, node: Node) -> Option<Node> {
        self.machine.resolve(node).ok().filter(|&node| !self.machine.heap.is_open(node))
    }

    /// Whether the terms are one unknown.
    pub fn is_same(&self, first: Node, second: Node) -> bool {
        self.machine.heap.follow(first) == self.machine.heap.follow(second)
    }

    /// The number of nodes in the term, with shared parts counted each time, unless it is over the limit.
    pub fn size(&self, node: Node, limit: usize) -> Option<usize> {
        let mut todo = super::Refs::from_slice(&[node]);
        for size in 0..=limit {
            let Some(node) = todo.pop() else { return Some(size) };
            todo.extend_from_slice(self.children(node));
        }
        None
    }

    pub fn constructor(&self, node: Node) -> Option<Symbol> {
        self.machine.constructor(self.machine.heap.head(self.machine.heap.follow(node)))
    }

    /// Whether the term has no free name of a sort that binders bind.
    pub fn is_closed(&mut self, node: Node) -> bool {
        let machine = &mut self.machine;
        let free = machine.free_names(node);
        free.is_ok_and(|free| {
            free.iter().all(|&atom| !machine.signature.sort(machine.heap.head(atom).id()).bindable)
        })
    }

    /// Whether a program could write the term.
    pub fn is_source(&self, node: Node) -> bool {
        let head = self.machine.heap.head(self.machine.heap.follow(node));
        !self.machine.steering.sorts.is_runtime(head)
            && self.children(node).iter().all(|&child| self.is_source(child))
    }

    /// Whether the term may belong to the category, as far as the heads of its parts tell.
    pub fn may_belong(&self, node: Node, category: Option<Symbol>) -> bool {
        let Machine { heap, signature, .. } = &self.machine;
        let mut todo = vec![(node, signature.named(category))];
        while let Some((node, sort)) = todo.pop() {
            let head = heap.head(node);
            if signature.fit(sort, head) == crate::signature::Fit::No {
                return false;
            } else if head.is(Kind::Node) || head.is(Kind::Bind) {
                todo.extend(
                    heap.children(node).iter().copied().zip(signature.slots(sort, head).iter().copied()),
                );
            }
        }
        true
    }

    pub fn read(&self, nodes: &[Node]) -> Vec<Term> {
        Reader::new(&self.machine).terms(nodes)
    }

    /// The formula with these values for its variables.
    pub fn instance(&self, formula: &Formula, variables: &[Var], values: &[Node]) -> Formula {
        let names: Vec<Symbol> = variables.iter().map(|var| var.name).collect();
        Reader::new(&self.machine).instance(formula, &names, values)
    }

    /// Evaluates ground terms into this level, as a tuple.
    pub fn load(&mut self, terms: &[Term], budget: &mut Budget) -> Result<Option<Node>, Stop> {
        let query = self.query(Inputs::Checked, &[], &[], &[TermKind::Tuple(terms.to_vec()).into()]);
        self.ask(query, &[], Tactic::Decide(0));
        let solved = self.next(u64::MAX, budget)? == Answer::Solved;
        let result = self.results().first().copied().unwrap_or(NONE);
        Ok(solved.then(|| self.ground(result)).flatten())
    }
}

impl Program {
    /// Whether the category has a member with no free name that a program can write.
    pub fn has_closed_member(&self, category: Symbol) -> bool {
        sorts::Sorts::new(self).is_inhabited(self.signature.named(Some(category)))
    }

    /// For each input of the judgment: its place, and that of the output that replaces it in a step.
    pub fn state_places(&self, judgment: Symbol) -> Vec<(usize, Option<usize>)> {
        self.transition(judgment)
    }
}
