//! Running a program: one step after another, each the first that applies near the last.

pub(crate) mod outlet;
mod printer;
mod stuck;

use model::{Budget, Formula, FormulaKind, Given, Symbol, Term, TermKind, role};

use crate::{
    Doubt, End, Failure, Program, Run, RunOptions, Status, Step,
    clause::{Action, Clause, Key, Way, any, numbered_variables, var},
    code::ProcId,
    derive::evaluate_all,
    engine::{Machine, Refs},
    explore::probe::Prober,
    heap::{Head, Heap, Ref},
    log::Log,
    procs::function_clause,
    readback::Reader,
    signature::ANY,
};
use outlet::Outlet;
use printer::Printer;
use stuck::why_stuck;

/// The work that reading a state's output may take, however little the run has left.
const OUTPUT_WORK: u64 = 1_000_000;

/// The steps of one judgment. A state is a tuple, kept in a root of the machine.
pub(crate) struct Stepper {
    pub judgment: Symbol,
    subject: usize,
    focus: ProcId,
    unfocus: ProcId,
    /// From two states and a log to the derivation of the step between them.
    witness: ProcId,
}

/// A run in progress. Its roots are the terms of the state, with only the focus in the program's place,
/// and then the frames around the focus.
pub(crate) struct Runner {
    roots: std::ops::Range<usize>,
    pub steps: u64,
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
        let why = format!("there is no judgment `@{judgment}` whose output can be its next input");
        return Err(Doubt::Unrunnable(why));
    } else if transition.len() != width {
        return Err(Doubt::Unrunnable(format!("a state of `@{judgment}` has {} terms", transition.len())));
    }
    Ok(())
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
        let found = machine.solve(self.witness, &[from, to, Heap::NIL], budget)?;
        Ok(Step { rules: if found { Log::new(machine).spine() } else { Vec::new() }, state })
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

/// Whether the language has equations and no steps, so that a program's result is its normal form.
fn only_rewrites(program: &Program) -> bool {
    !program.equations.is_empty() && program.places(role::STEP.into()).is_empty()
}

pub fn start_from(
    program: &Program,
    input: &model::Input,
    budget: &mut Budget,
) -> Result<(Vec<Term>, Vec<Given>), Failure> {
    match input {
        model::Input::Program(term) => start(program, term, budget),
        model::Input::State(state) => Ok((state.clone(), Vec::new())),
    }
}

/// The first state as `start` writes it, for one whose equations make it too large to read back.
fn unevaluated(
    program: &Program,
    start: &model::Start,
    term: &Term,
    budget: &mut Budget,
) -> Result<Vec<Term>, Failure> {
    let mut parts = Vec::new();
    start.program.walk(&mut |part| parts.extend(part.as_var().map(|_| part.clone())));
    let matched = vec![Action::Match(term.clone(), start.program.clone())];
    let values = evaluate_all(program, matched, &parts, &[], budget)?;
    let value = |name| {
        let at = parts.iter().position(|part| part.as_var().is_some_and(|var| var.name == name))?;
        Some(values[at].clone())
    };
    let mut state = start.state.clone();
    state.iter_mut().for_each(|term| term.substitute(&value));
    Ok(state)
}

/// The first state of a program, and the values that it gives.
pub fn start(
    program: &Program,
    term: &Term,
    budget: &mut Budget,
) -> Result<(Vec<Term>, Vec<Given>), Failure> {
    if let Some(start) = &program.language.start {
        let matched = || vec![Action::Match(term.clone(), start.program.clone())];
        let values: Vec<Term> = start.given.iter().map(|given| given.value.clone()).collect();
        let values = evaluate_all(program, matched(), &values, &[], budget)?;
        let givens: Vec<Given> =
            start.given.iter().zip(values).map(|(given, value)| Given { value, ..*given }).collect();
        let state = evaluate_all(program, matched(), &start.state, &givens, budget)?;
        let mut is_cut = false;
        state.iter().for_each(|term| term.walk(&mut |part| is_cut |= part.kind == TermKind::Missing));
        return Ok((if is_cut { unevaluated(program, start, term, budget)? } else { state }, givens));
    }
    let step = role::STEP.into();
    if only_rewrites(program) {
        return Ok((vec![term.clone()], Vec::new()));
    }
    let empty = |(at, (input, _)): (usize, (usize, Option<usize>))| {
        let sort = program.signature.sort(program.places(step)[input].sort);
        let nullary = sort.forms.iter().find(|form| form.slots.is_empty() || form.head.is_collection());
        Ok(match nullary.map(|form| (form.head, program.signature.functor(form.head))) {
            _ if at == program.subject(step) => return Ok(term.clone()),
            Some((Head::MAP, _)) => TermKind::Map(Vec::new()),
            Some((Head::SET, _)) => TermKind::Set(Vec::new()),
            Some((Head::BAG, _)) => TermKind::Bag(Vec::new()),
            Some((Head::NIL, _)) => TermKind::Seq(Vec::new()),
            Some((_, Some(functor))) => TermKind::Cons(functor.name, Vec::new()),
            _ if sort.name.is_none() => TermKind::Map(Vec::new()),
            _ => {
                return Err(Failure::Undecided(Doubt::Unrunnable(
                    "the first state is not known: add a `start` item".into(),
                )));
            }
        }
        .into())
    };
    Ok((program.transition(step).into_iter().enumerate().map(empty).collect::<Result<_, _>>()?, Vec::new()))
}

pub fn run(
    program: &Program,
    state: &[Term],
    givens: &[Given],
    options: RunOptions,
    budget: &mut Budget,
) -> Run {
    run_printing(program, (state, givens), options, None, budget)
}

/// If the output only grows and no trace is asked for, `print` gets the first items of [`Run::output`] as they are made.
pub fn run_printing(
    program: &Program,
    (state, givens): (&[Term], &[Given]),
    options: RunOptions,
    print: Option<&mut dyn FnMut(Term)>,
    budget: &mut Budget,
) -> Run {
    let mut run = Run { end: End::Normal, steps: 0, state: state.to_vec(), output: None };
    run.end = run_into(&mut run, program, givens, (options, print), budget).unwrap_or_else(End::Undecided);
    run
}

fn run_into(
    run: &mut Run,
    program: &Program,
    givens: &[Given],
    (mut options, print): (RunOptions, Option<&mut dyn FnMut(Term)>),
    budget: &mut Budget,
) -> Result<End, Doubt> {
    let mut machine = Machine::with_givens(program, givens, budget)?;
    if only_rewrites(program) {
        let normal = machine.load(&run.state, budget)?;
        run.state = Reader::new(&machine).terms(&normal);
        return Ok(End::Normal);
    }
    let stepper = Stepper::new(&mut machine, role::STEP.into(), run.state.len())?;
    let first = machine.load(&run.state, budget)?;
    let mut runner = stepper.start(&mut machine, &first);
    let mut printer = Outlet::of(program, stepper.judgment).map(|it| Printer::new(&mut machine, it, print));
    let mut stepped = Ok(true);
    while stepped == Ok(true) && runner.steps < options.max_steps {
        stepped = match &mut options.trace {
            Some(trace) => {
                stepper.traced(&mut machine, &mut runner, budget).map(|step| step.map(&mut **trace).is_some())
            }
            None => {
                printer.iter_mut().for_each(|printer| printer.drain(&mut machine, &runner));
                stepper.advance(&mut machine, &mut runner, budget)
            }
        };
    }
    if let Some(mut printer) = printer {
        if let Err(Doubt::Stopped(_) | Doubt::OutOfMemory) = stepped {
            printer.salvage(&mut machine, &runner);
        }
        printer.restore(&mut machine, &runner);
    }
    run.steps = runner.steps;
    // Putting the term back together is bounded by the work already done, so a spent budget allows it.
    let last = stepper.state(&mut machine, &runner, &mut Budget::uncancellable(u64::MAX))?;
    run.state = read_state(&machine, last);
    let kept = machine.roots.len();
    machine.roots.push(last);
    if let Some(output) = &program.language.output {
        // A run that a limit stopped has printed something too.
        let budget = &mut Budget::uncancellable(budget.left().clamp(OUTPUT_WORK, 100 * OUTPUT_WORK));
        let mut found = Vec::new();
        for clause in &output.clauses {
            found.extend(solutions(&mut machine, function_clause(clause), kept, budget)?.concat());
        }
        run.output = Some(items(found));
    }
    if stepped? && stepper.advance(&mut machine, &mut runner, budget)? {
        return Ok(End::OutOfSteps);
    }
    let errors = errors(&mut machine, stepper.judgment, kept, budget)?;
    if !errors.is_empty() {
        return Ok(End::Failed(errors));
    }
    let term = machine.heap.field(machine.roots[kept], stepper.subject as u32);
    match finished(&mut machine, term, budget)? {
        Some(role::VALUE) => Ok(End::Value),
        Some(_) => Ok(End::Error),
        None if program.language.incomplete => Err(Doubt::Incomplete),
        None if !holds_values(program, stepper.judgment) => Ok(End::Normal),
        None => {
            Ok(End::Stuck(why_stuck(program, stepper.judgment, &run.state, givens, budget).map(Box::new)))
        }
    }
}

/// The role of the category, `Value` or `Error`, that the term belongs to.
pub(crate) fn finished(
    machine: &mut Machine,
    term: Ref,
    budget: &mut Budget,
) -> Result<Option<&'static str>, Doubt> {
    let term = machine.constant(term);
    for category in [role::VALUE, role::ERROR] {
        if machine.signature.named(Some(category.into())) != ANY {
            let is = Action::Premise(FormulaKind::Is(Box::new(var("term")), category.into()).into());
            let proc = machine.single(Clause::new(vec![var("term")], vec![is], Vec::new()));
            if machine.solve(proc, &[machine.constants[term.index()]], budget)? {
                return Ok(Some(category));
            }
        }
    }
    Ok(None)
}

/// Whether the program's place in a state can hold a `Value`. If not, no last state is stuck.
pub(crate) fn holds_values(program: &Program, judgment: Symbol) -> bool {
    let (input, _) = program.transition(judgment)[program.subject(judgment)];
    let values = program.signature.named(Some(role::VALUE.into()));
    values != ANY && program.signature.overlap(program.places(judgment)[input].sort, values)
}

/// The items of an output: a sequence stands for its elements.
pub(crate) fn items(values: Vec<Term>) -> Vec<Term> {
    let spread = |value: Term| match &value.kind {
        TermKind::Seq(items) => items.iter().map(|item| item.term().clone()).collect(),
        _ => vec![value],
    };
    values.into_iter().flat_map(spread).collect()
}

/// The `@error` propositions that hold of the state in this root.
fn errors(
    machine: &mut Machine,
    judgment: Symbol,
    root: usize,
    budget: &mut Budget,
) -> Result<Vec<Status>, Doubt> {
    let (program, mut errors) = (machine.program, Vec::new());
    for proposition in program.language.propositions.iter().filter(|it| it.is_error) {
        let clause = Prober::new(program, judgment).instances(proposition).whole;
        for arguments in solutions(machine, clause, root, budget)? {
            let status = Status::of(proposition, arguments);
            errors.extend((!errors.contains(&status)).then_some(status));
        }
    }
    Ok(errors)
}

/// The outputs of the clause, for each way that it fits the state in this root.
fn solutions(
    machine: &mut Machine,
    clause: Clause,
    root: usize,
    budget: &mut Budget,
) -> Result<Vec<Vec<Term>>, Doubt> {
    let state = machine.heap.payload(machine.roots[root]).to_vec();
    let mut found = Vec::new();
    if clause.inputs.len() == state.len() {
        let proc = machine.single(clause);
        let mut solved = machine.solve(proc, &state, budget)?;
        while solved {
            found.push(Reader::new(machine).terms(&machine.results));
            solved = machine.solve_again(budget)?;
        }
    }
    Ok(found)
}
