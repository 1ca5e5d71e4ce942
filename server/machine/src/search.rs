//! The search for a derivation.
//!
//! Depth first is quickest, but a rule that loops would hide every answer behind it. So a second machine
//! runs beside the first, at an eighth of its pace, with a limit on cost that keeps growing.

use model::{Budget, Formula, FormulaKind, Given, Symbol, Term};

use crate::{
    Doubt, Program,
    clause::{Action, Clause, Way, named},
    code::ProcId,
    engine::{Machine, Outcome},
    heap::{Heap, Ref},
    variables::Occurrences,
};

const SLICE: u64 = 1 << 12;
const DEPTH_FIRST_SHARE: u64 = 8;

impl<'p> Machine<'p> {
    pub fn with_givens(
        program: &'p Program,
        givens: &[Given],
        budget: &mut Budget,
    ) -> Result<Machine<'p>, Doubt> {
        let mut machine = Machine::new(program);
        for given in givens {
            let value = machine.load(std::slice::from_ref(&given.value), budget)?[0];
            let value = machine.constant(value);
            machine.givens.insert(program.signature.named(Some(given.category)), value);
        }
        Ok(machine)
    }

    /// Evaluates terms onto the heap. They last until the machine next runs.
    pub fn load(&mut self, terms: &[Term], budget: &mut Budget) -> Result<Vec<Ref>, Doubt> {
        let proc = self.single(Clause::new(Vec::new(), Vec::new(), terms.to_vec()));
        if !self.solve(proc, &[], budget)? {
            return Err(Doubt::Unrunnable("a term in it has no value".into()));
        }
        self.resolved_results()
    }

    pub fn resolved_results(&mut self) -> Result<Vec<Ref>, Doubt> {
        self.results
            .clone()
            .into_iter()
            .map(|result| self.resolve(result).map_err(|_| Doubt::OutOfMemory))
            .collect()
    }
}

/// The unknowns of a question that an answer gives values to: all but those inside a negation.
pub fn unknowns(question: &Formula) -> Vec<Symbol> {
    fn add(formula: &Formula, found: &mut Occurrences) {
        match &formula.kind {
            FormulaKind::Not(_) => {}
            FormulaKind::Exists(_, inner) => add(inner, found),
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter().for_each(|part| add(part, found))
            }
            _ => found.formula(formula),
        }
    }
    let mut found = Occurrences::default();
    add(question, &mut found);
    found.distinct().iter().map(|var| var.name).filter(|name| name.starts_with('?')).collect()
}

/// A machine with a question put to it.
pub struct Inquiry<'p> {
    pub machine: Machine<'p>,
    proc: ProcId,
    way: Way,
}

impl<'p> Inquiry<'p> {
    fn new(
        program: &'p Program,
        question: &Formula,
        givens: &[Given],
        way: Way,
        budget: &mut Budget,
    ) -> Result<Self, Doubt> {
        let mut machine = Machine::with_givens(program, givens, budget)?;
        let outputs = unknowns(question).into_iter().map(named).collect();
        let proc = machine.single(Clause {
            way,
            ..Clause::new(Vec::new(), vec![Action::Premise(question.clone())], outputs)
        });
        let mut inquiry = Inquiry { machine, proc, way };
        inquiry.restart();
        Ok(inquiry)
    }

    pub fn restart(&mut self) {
        self.machine.begin(self.proc, if self.way == Way::Recording { &[Heap::NIL] } else { &[] });
    }
}

/// Returns whether the question has a derivation, and the machine that found out.
pub fn search<'p>(
    program: &'p Program,
    question: &Formula,
    givens: &[Given],
    way: Way,
    budget: &mut Budget,
) -> Result<(bool, Inquiry<'p>), Doubt> {
    let conclude = |found: bool, inquiry: Inquiry<'p>| {
        let negates = question.any(|part| matches!(part.kind, FormulaKind::Not(_)));
        // A rule that could not be read might have been the one that applies.
        match inquiry.machine.doubt().filter(|_| !found) {
            Some(doubt) => Err(doubt),
            None if program.language.incomplete && (!found || negates) => Err(Doubt::Incomplete),
            None => Ok((found, inquiry)),
        }
    };
    let mut depth_first = Some(Inquiry::new(program, question, givens, way, budget)?);
    let mut deepening: Option<Inquiry> = None;
    loop {
        if let Some(mut inquiry) = depth_first.take() {
            match inquiry.machine.resume(budget, SLICE * DEPTH_FIRST_SHARE) {
                Outcome::Solved => return conclude(true, inquiry),
                Outcome::Exhausted => return conclude(false, inquiry),
                Outcome::Paused => depth_first = Some(inquiry),
                Outcome::Stopped(Doubt::OutOfMemory) => {}
                Outcome::Stopped(doubt) => return Err(doubt),
            }
        }
        let mut inquiry = match deepening.take() {
            Some(inquiry) => inquiry,
            None => {
                let mut inquiry = Inquiry::new(program, question, givens, way, budget)?;
                inquiry.machine.cost_limit = 1;
                inquiry
            }
        };
        let until = budget.left().saturating_sub(SLICE);
        loop {
            match inquiry.machine.resume(budget, SLICE) {
                Outcome::Solved => return conclude(true, inquiry),
                Outcome::Exhausted
                    if inquiry.machine.was_cut_short() && inquiry.machine.doubt().is_some() =>
                {
                    let limit = &mut inquiry.machine.cost_limit;
                    *limit = limit.saturating_add(1 + *limit / 4).min(u32::MAX - 1);
                    inquiry.restart();
                }
                Outcome::Exhausted => return conclude(false, inquiry),
                Outcome::Paused => break,
                Outcome::Stopped(doubt) => return Err(doubt),
            }
            if budget.left() < until {
                break;
            }
        }
        deepening = Some(inquiry);
    }
}
