//! Running a program: one step after another, each the first that applies near the last.

mod big_step;
pub(crate) mod outlet;
mod printer;
mod start;
mod stepper;
mod stuck;

use model::{Budget, FormulaKind, Given, Symbol, Term, TermKind, role};

use crate::{
    Doubt, End, Program, Run, RunOptions, Status,
    clause::{Action, Clause, var},
    engine::Machine,
    explore::probe::Prober,
    heap::Ref,
    procs::function_clause,
    readback::Reader,
    signature::ANY,
};
use outlet::Outlet;
use printer::Printer;
pub use start::{start, start_from};
pub(crate) use stepper::{Runner, Stepper, check_steps, read_state, step_formula};
use stuck::why_stuck;

/// The work that reading a state's output may take, however little the run has left.
const OUTPUT_WORK: u64 = 1_000_000;

/// Whether the language has equations and no steps, so that a program's result is its normal form.
fn only_rewrites(program: &Program) -> bool {
    !program.equations.is_empty() && program.places(role::STEP.into()).is_empty()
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
    if program.language.big_step_place().is_some() {
        return big_step::evaluate(run, program, givens, budget);
    }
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
    let is_big = gives_values(program, stepper.judgment);
    let max_steps = if is_big { options.max_steps.min(1) } else { options.max_steps };
    while stepped == Ok(true) && runner.steps < max_steps {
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
    if stepped? && !(is_big && runner.steps > 0) && stepper.advance(&mut machine, &mut runner, budget)? {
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

/// Whether each step ends at a value, as with `e ⇓ v`. The value may evaluate to itself for ever.
pub(crate) fn gives_values(program: &Program, judgment: Symbol) -> bool {
    let (_, output) = program.transition(judgment)[program.subject(judgment)];
    let values = program.signature.named(Some(role::VALUE.into()));
    values != ANY && output.is_some_and(|output| program.places(judgment)[output].sort == values)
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
