//! Deciding a formula, and evaluating a term.

use model::{Budget, Formula, FormulaKind, Given, Term};

use crate::{
    Doubt, Failure, Program, Proof, Reason, Verdict, WhyNot,
    clause::{Action, Clause, Way},
    engine::Machine,
    explain::why_not,
    explore::reach::reaches,
    log::Log,
    readback::Reader,
    search::{search, unknowns},
};

pub fn derive(program: &Program, question: &Formula, givens: &[Given], budget: &mut Budget) -> Verdict {
    decide(program, question, givens, budget).unwrap_or_else(Verdict::Undecided)
}

fn decide(
    program: &Program,
    question: &Formula,
    givens: &[Given],
    budget: &mut Budget,
) -> Result<Verdict, Doubt> {
    if let FormulaKind::Not(denied) = &question.kind {
        let found = match reaches(program, denied, givens, budget) {
            Some(verdict) => {
                if let Verdict::Proved(proof) = verdict? {
                    Some(proof)
                } else {
                    None
                }
            }
            None => prove(program, denied, givens, budget)?,
        };
        return Ok(match found {
            Some(proof) => {
                Verdict::Refuted(WhyNot::plainly(question.clone(), Reason::Holds(Box::new(proof))))
            }
            None => Verdict::Proved(Proof::plainly(question.clone())),
        });
    }
    if let Some(verdict) = reaches(program, question, givens, budget) {
        return verdict;
    }
    Ok(match search(program, question, givens, Way::Recording, budget)? {
        (true, inquiry) => Verdict::Proved(proof(&inquiry.machine, question)),
        (false, inquiry) => Verdict::Refuted(why_not(inquiry, question, givens, budget)),
    })
}

/// A derivation, or `None` if there surely is none.
pub(crate) fn prove(
    program: &Program,
    question: &Formula,
    givens: &[Given],
    budget: &mut Budget,
) -> Result<Option<Proof>, Doubt> {
    let (found, inquiry) = search(program, question, givens, Way::Recording, budget)?;
    Ok(found.then(|| proof(&inquiry.machine, question)))
}

fn proof(machine: &Machine, question: &Formula) -> Proof {
    let mut log = Log::new(machine);
    let names = unknowns(question);
    names.iter().zip(&machine.results).for_each(|(&name, &value)| log.reader.call(value, name));
    let unknowns = names.into_iter().zip(log.reader.terms(&machine.results)).collect();
    Proof { unknowns, derivation: log.derivation(), path: None }
}

pub fn evaluate(program: &Program, term: &Term, budget: &mut Budget) -> Result<Term, Failure> {
    Ok(evaluate_all(program, Vec::new(), std::slice::from_ref(term), &[], budget)?.remove(0))
}

/// The values of the terms, after the actions.
pub(crate) fn evaluate_all(
    program: &Program,
    actions: Vec<Action>,
    terms: &[Term],
    givens: &[Given],
    budget: &mut Budget,
) -> Result<Vec<Term>, Failure> {
    let clause = Clause::new(Vec::new(), actions, terms.to_vec());
    let mut undefined = None;
    // Keeping track of what failed is slower, so it is done only after something has.
    for explains in [false, true] {
        let mut machine = Machine::with_givens(program, givens, budget).map_err(Failure::Undecided)?;
        machine.explains = explains;
        let proc = machine.single(clause.clone());
        if machine.solve(proc, &[], budget).map_err(Failure::Undecided)? {
            return Ok(Reader::new(&machine).terms(&machine.results));
        }
        undefined = machine.undefined;
    }
    Err(Failure::Undefined(undefined.or_else(|| terms.first().cloned()).unwrap_or_else(crate::clause::any)))
}

impl Proof {
    /// Of a formula that has no rule.
    pub(crate) fn plainly(conclusion: Formula) -> Proof {
        let derivation = crate::Derivation { conclusion, rule: None, premises: Vec::new(), cut: false };
        Proof { unknowns: Vec::new(), derivation, path: None }
    }
}

impl WhyNot {
    pub(crate) fn plainly(goal: Formula, reason: Reason) -> WhyNot {
        WhyNot { attempts: Vec::new(), omitted: 0, goal, reason }
    }
}
