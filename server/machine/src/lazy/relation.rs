//! The solutions of a formula, each once up to renaming.

use model::{Budget, Formula, Term, TermKind, Var};
use rustc_hash::FxHashSet;

use super::{
    Ending, Observer, Row, class,
    deepening::Deepening,
    driver::{chosen, guess, judge},
    records::without_records,
    runtime::{Block, Request, Runtime, declare},
    shares,
    unique::has_one_derivation_each,
};
use crate::{
    Doubt, Program,
    clause::{Action, Clause, Use, Way, any},
    code::{Instr, ProcId},
    engine::{Machine, Miss, Outcome},
    heap::Heap,
};

/// How many rules are tried between two looks at the facts, if those are all that the observer sees.
const SLICE: u64 = 1 << 10;

/// Formulas to solve in this order, and the unknowns of theirs that are the inputs of a row.
#[derive(Clone, Debug)]
pub struct Solutions {
    pub formulas: Vec<Formula>,
    pub unknowns: Vec<Var>,
}

/// Gives the observer a row for each solution, shallow ones first. Its result is `true`.
pub fn solutions(
    program: &Program,
    question: &Solutions,
    observer: &mut dyn Observer,
    budget: &mut Budget,
) -> Ending {
    let is_unique = has_one_derivation_each(program, question);
    let is_counted = is_unique && observer.only_counts() && !observer.sees_all();
    let plain = is_counted.then(|| without_records(program, question)).flatten();
    let plain = plain.map(|(language, question)| (Program::compile(&language), question));
    let (program, question) =
        plain.as_ref().map_or((program, question), |(program, question)| (program, question));
    let (mut search, mut deepening) = (Search::new(program, question, is_unique), Deepening::new(1));
    loop {
        deepening.start(budget);
        let ending = match deepening.is_unfair() {
            true => shares::count(program, question, &deepening, observer, budget),
            false => search.pass(&deepening, observer, budget),
        };
        match ending {
            Ok(Some(ending)) => return ending,
            Ok(None) => deepening.deepen(budget, plain.is_some()),
            Err(doubt) => return Ending::Partial(doubt),
        }
    }
}

pub struct Search<'a> {
    pub machine: Machine<'a>,
    runtime: Runtime,
    entry: (ProcId, u32),
    question: &'a Solutions,
    /// The fingerprints of the rows that could come again.
    seen: FxHashSet<(u64, u64)>,
}

impl<'a> Search<'a> {
    pub fn new(program: &'a Program, question: &'a Solutions, is_unique: bool) -> Search<'a> {
        let mut machine = Machine::new(program);
        machine.enumerates = is_unique;
        let mut runtime = Runtime::new(&mut machine);
        let entry = compile(&mut machine, &mut runtime, question);
        Search { machine, runtime, entry, question, seen: FxHashSet::default() }
    }

    /// `None` if a deeper pass may find more.
    pub fn pass(
        &mut self,
        deepening: &Deepening,
        observer: &mut dyn Observer,
        budget: &mut Budget,
    ) -> Result<Option<Ending>, Doubt> {
        let Search { machine, runtime, entry, question, seen } = self;
        let (sees_all, only_counts) = (observer.sees_all(), observer.only_counts());
        machine.cost_limit = deepening.limit;
        machine.begin_at(entry.0, entry.1);
        for var in &question.unknowns {
            let unknown = machine.heap.unknown(machine.signature.named(var.category));
            machine.keep(unknown);
        }
        // A class that was refused may be refused again at the next alternative, before that runs.
        let mut refused = false;
        loop {
            let slice = if sees_all { 1 } else { SLICE };
            match machine.resume(budget, if refused { 0 } else { slice }) {
                Outcome::Paused => {}
                Outcome::Stopped(doubt) => return Err(doubt),
                Outcome::Solved | Outcome::Exhausted => break,
            }
            let request = machine.request().map(|request| runtime.requests[request as usize]);
            let tried = match request {
                Some(Request::Input(index)) => {
                    machine.answer(machine.roots[index], false);
                    Ok(())
                }
                Some(Request::Chosen) => {
                    // A guess at a part that no row shows may give a row again.
                    machine.remember(Heap::TRUE);
                    chosen(machine, runtime, observer, budget)
                }
                Some(_) if let Some(unknown) = machine.obstacle() => guess(machine, runtime, unknown),
                Some(_) => {
                    let may_repeat = !machine.enumerates || machine.log() == Heap::TRUE;
                    let go_on = if !may_repeat && !deepening.is_new(machine) {
                        true
                    } else if !may_repeat && only_counts && !sees_all && !machine.has_goals() {
                        observer.row(None, budget)
                    } else {
                        let (class, _, work) = class::read(machine, runtime, &[]);
                        budget.spend(work)?;
                        let is_row = (class.facts.is_empty() && !sees_all || observer.admits(&class, budget))
                            && (!may_repeat || seen.insert(class::fingerprint(&class)));
                        !is_row
                            || observer
                                .row(Some(Row { class, result: Ok(TermKind::Bool(true).into()) }), budget)
                    };
                    if !go_on {
                        return Ok(Some(Ending::Enough));
                    }
                    Err(Miss::Fail)
                }
                None if machine.is_tentative() => Ok(()),
                None => judge(machine, runtime, observer, budget),
            };
            refused = request.is_none() && tried.is_err();
            match tried {
                Ok(()) => {}
                Err(Miss::TooLarge) => return Err(Doubt::OutOfMemory),
                Err(_) if machine.retreat() => {}
                Err(_) => break,
            }
        }
        super::deepening::ending(machine)
    }
}

fn compile(machine: &mut Machine, runtime: &mut Runtime, question: &Solutions) -> (u32, u32) {
    // With another action between them, the premises keep their order.
    let in_turn = |formula: &Formula| [Action::Match(any(), any()), Action::Premise(formula.clone())];
    let inputs: Vec<Term> = question.unknowns.iter().map(|&var| TermKind::Var(var).into()).collect();
    let clause = Clause {
        way: Way::Passing,
        uses: vec![Use::Output; inputs.len()],
        ..Clause::new(inputs, question.formulas.iter().flat_map(in_turn).collect(), Vec::new())
    };
    let (proc, entry) = (machine.single(clause), declare(machine));
    let mut code = Block::new(machine, runtime, 0);
    let input = |index: usize| {
        code.ask(Request::Input(index), &[]);
        code.receive(1)[0]
    };
    let inputs: Vec<_> = (0..question.unknowns.len()).map(input).collect();
    code.call(proc, &inputs, false);
    code.ask(Request::Done, &[]);
    code.push(Instr::Fail);
    (entry, code.finish(entry))
}
