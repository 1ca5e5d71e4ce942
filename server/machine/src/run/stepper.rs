//! The steps of a judgment, taken at a focus that moves through the state.

use model::{Budget, Formula, FormulaKind, Symbol, Term, TermKind};

use crate::{
    Doubt, Program, Step,
    clause::{Action, Clause, Key, Way, any, numbered_variables},
    code::ProcId,
    engine::{Machine, Refs},
    explore::probe::successors,
    heap::{Head, Heap, Ref},
    log::Log,
    readback::Reader,
};

/// The steps of one judgment. A state is a tuple, kept in a root of the machine.
pub(crate) struct Stepper {
    pub judgment: Symbol,
    pub(super) subject: usize,
    focus: ProcId,
    unfocus: ProcId,
    /// From two states and a log to the derivation of the step between them.
    witness: ProcId,
    /// From the terms of a state and a log to each next state, with its derivation.
    successors: ProcId,
}

/// A run in progress. Its roots are the terms of the state, with only the focus in the program's place,
/// and then the frames around the focus.
pub(crate) struct Runner {
    pub(super) roots: std::ops::Range<usize>,
    pub steps: u64,
}

impl Stepper {
    /// `width` is the number of terms in the caller's states.
    pub fn new(machine: &mut Machine, judgment: Symbol, width: usize) -> Result<Stepper, Doubt> {
        let program = machine.program;
        check_steps(program, judgment, width)?;
        let (from, to) = (numbered_variables("from", width), numbered_variables("to", width));
        let step = Action::Premise(step_formula(program, judgment, &from, &to));
        let states = vec![TermKind::Tuple(from).into(), TermKind::Tuple(to).into()];
        Ok(Stepper {
            judgment,
            subject: program.subject(judgment),
            focus: machine.proc(Key::Focus(judgment)),
            unfocus: machine.proc(Key::Unfocus(judgment)),
            successors: machine.single(successors(program, judgment, Way::Recording)),
            witness: machine
                .single(Clause { way: Way::Recording, ..Clause::new(states, vec![step], Vec::new()) }),
        })
    }

    pub fn start(&self, machine: &mut Machine, state: &[Ref]) -> Runner {
        let first = machine.roots.len();
        machine.roots.extend(state.iter().copied().chain([Heap::NIL]));
        Runner { roots: first..machine.roots.len(), steps: 0 }
    }

    /// Moves the focus out by one frame, if there is one.
    #[inline]
    fn pop(&self, machine: &mut Machine, runner: &Runner, budget: &mut Budget) -> Result<bool, Doubt> {
        let (focus, stack) = (runner.roots.start + self.subject, runner.roots.end - 1);
        if machine.heap.head(machine.roots[stack]) != Head::LINK {
            return Ok(false);
        }
        let args = [machine.heap.field(machine.roots[stack], 0), machine.roots[focus]];
        if !machine.solve(self.unfocus, &args, budget)? {
            return Err(Doubt::Unrunnable("a step made a term that its production forbids".into()));
        }
        machine.roots[focus] = machine.results[0];
        machine.roots[stack] = machine.heap.field(machine.roots[stack], 1);
        Ok(true)
    }

    /// Takes one step. Returns whether there was one.
    pub fn advance(
        &self,
        machine: &mut Machine,
        runner: &mut Runner,
        budget: &mut Budget,
    ) -> Result<bool, Doubt> {
        let mut doubt = None;
        let normal = machine.roots.len();
        machine.roots.push(Heap::NIL);
        let mut attempt = || loop {
            let mut args = Refs::from_slice(&machine.roots[runner.roots.clone()]);
            args.push(machine.roots[normal]);
            match machine.solve(self.focus, &args, budget) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(stop @ (Doubt::Stopped(_) | Doubt::OutOfMemory)) => return Err(stop),
                Err(other) => doubt = Some(other),
            }
            machine.roots[normal] = machine.roots[runner.roots.start + self.subject];
            if !self.pop(machine, runner, budget)? {
                return doubt.take().map_or(Ok(false), Err);
            }
        };
        let stepped = attempt();
        machine.roots.pop();
        if !stepped? {
            return Ok(false);
        }
        for (at, root) in runner.roots.clone().enumerate() {
            let (result, is_stack) = (machine.results[at], root + 1 == runner.roots.end);
            machine.roots[root] =
                if is_stack { result } else { machine.resolve(result).map_err(|_| Doubt::OutOfMemory)? };
        }
        runner.steps += 1;
        if machine.roots[runner.roots.start..runner.roots.end - 1]
            .iter()
            .any(|&term| machine.heap.is_open(term))
        {
            return Err(Doubt::Guess(None));
        }
        self.pop(machine, runner, budget).map(|_| true)
    }

    /// The whole state, as a tuple. The runner stays where it is.
    pub fn state(&self, machine: &mut Machine, runner: &Runner, budget: &mut Budget) -> Result<Ref, Doubt> {
        let first = machine.roots.len();
        machine.roots.extend_from_within(runner.roots.clone());
        let copy = Runner { roots: first..machine.roots.len(), steps: 0 };
        let mut popped = Ok(true);
        while popped == Ok(true) {
            popped = self.pop(machine, &copy, budget);
        }
        let terms = machine.roots.split_off(first);
        popped.map(|_| machine.heap.node(Head::TUPLE, &terms[..terms.len() - 1]))
    }

    /// The step between two states, with the rules that make it.
    pub fn describe(
        &self,
        machine: &mut Machine,
        from: Ref,
        to: Ref,
        budget: &mut Budget,
    ) -> Result<Step, Doubt> {
        let state = read_state(machine, to);
        machine.roots.push(from);
        let found = machine.solve(self.witness, &[from, to, Heap::NIL], budget);
        let from = machine.roots.pop().unwrap_or(from);
        let found = found? || self.retake(machine, from, &state, budget)?;
        Ok(Step { rules: if found { Log::new(machine).spine() } else { Vec::new() }, state })
    }

    /// A step that opens a binder makes another name each time, so it is known only by how its result is spelt.
    fn retake(
        &self,
        machine: &mut Machine,
        from: Ref,
        to: &[Term],
        budget: &mut Budget,
    ) -> Result<bool, Doubt> {
        let args: Refs = machine.heap.payload(from).iter().copied().chain([Heap::NIL]).collect();
        let mut solved = machine.solve(self.successors, &args, budget)?;
        while solved && Reader::new(machine).terms(&machine.results) != to {
            solved = machine.solve_again(budget)?;
        }
        Ok(solved)
    }

    /// Takes one step, and tells it.
    pub fn traced(
        &self,
        machine: &mut Machine,
        runner: &mut Runner,
        budget: &mut Budget,
    ) -> Result<Option<Step>, Doubt> {
        let before = self.state(machine, runner, budget)?;
        machine.roots.push(before);
        let after = self
            .advance(machine, runner, budget)
            .and_then(|stepped| stepped.then(|| self.state(machine, runner, budget)).transpose());
        let before = machine.roots.pop().unwrap_or(before);
        after?.map(|after| self.describe(machine, before, after, budget)).transpose()
    }
}

pub(crate) fn read_state(machine: &Machine, state: Ref) -> Vec<Term> {
    Reader::new(machine).terms(machine.heap.payload(state))
}

/// The judgment from one state to another. What is no part of a state may be anything.
pub(crate) fn step_formula(program: &Program, judgment: Symbol, from: &[Term], to: &[Term]) -> Formula {
    let mut args = vec![any(); program.places(judgment).len()];
    for (at, (input, output)) in program.transition(judgment).into_iter().enumerate() {
        args[input] = from[at].clone();
        if let (Some(output), Some(term)) = (output, to.get(at)) {
            args[output] = term.clone();
        }
    }
    FormulaKind::Judgment(judgment, args).into()
}

/// Whether the judgment makes steps between states of so many terms.
pub(crate) fn check_steps(program: &Program, judgment: Symbol, width: usize) -> Result<(), Doubt> {
    let transition = program.transition(judgment);
    if transition.iter().all(|(_, output)| output.is_none()) {
        let why = format!(
            "there is no judgment `@{judgment}` whose output can be its next input; `derive` takes any judgment"
        );
        return Err(Doubt::Unrunnable(why));
    } else if transition.len() != width {
        return Err(Doubt::Unrunnable(format!("a state of `@{judgment}` has {} terms", transition.len())));
    }
    Ok(())
}
