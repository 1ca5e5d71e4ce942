//! What the checker needs of a solver, and a memo in front of one.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// A question for an SMT solver. It holds no name of the user's, and no position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    /// SMT-LIB: declarations, assertions and one check.
    pub script: String,
    /// The terms to ask `get-value` about if the answer is `sat`. It may be empty.
    pub shown: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Unsatisfiable,
    /// With the solver's reply to `get-value`.
    Satisfiable(String),
    Unknown(Doubt),
}

/// Why a question is open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub reason: String,
    /// What might settle it.
    pub remedy: String,
}

pub trait Solver: Send + Sync {
    fn solve(&self, query: &Query, cancelled: &dyn Fn() -> bool) -> Answer;
}

/// Settles nothing.
pub struct NoSolver;

impl Solver for NoSolver {
    fn solve(&self, _: &Query, _: &dyn Fn() -> bool) -> Answer {
        Answer::Unknown(Doubt { reason: "there is no solver".into(), remedy: "give the analysis one".into() })
    }
}

/// Remembers a solver's answers by the content of the query. Doubts are not remembered.
pub struct Memo<S> {
    solver: S,
    answers: Mutex<Generations>,
}

/// An answer that is not asked for while a whole generation fills is forgotten.
#[derive(Default)]
struct Generations {
    young: FxHashMap<Query, Answer>,
    old: FxHashMap<Query, Answer>,
    young_bytes: usize,
}

const GENERATION_BYTES: usize = 32 << 20;

impl<S> Memo<S> {
    pub fn new(solver: S) -> Memo<S> {
        Memo { solver, answers: Mutex::default() }
    }
}

impl<S: Solver> Solver for Memo<S> {
    fn solve(&self, query: &Query, cancelled: &dyn Fn() -> bool) -> Answer {
        let lock = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = lock().young.get(query) {
            return answer.clone();
        }
        let remembered = lock().old.remove(query);
        let answer = remembered.unwrap_or_else(|| self.solver.solve(query, cancelled));
        if !matches!(answer, Answer::Unknown(_)) {
            let mut answers = lock();
            answers.young_bytes += query.script.len();
            if answers.young_bytes > GENERATION_BYTES {
                *answers = Generations { old: std::mem::take(&mut answers.young), ..Generations::default() };
            }
            answers.young.insert(query.clone(), answer.clone());
        }
        answer
    }
}
