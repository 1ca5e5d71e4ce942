//! Which functions only count. A call of one has a least value before anything is known of its arguments.

use model::{Function, Prim, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

/// The least value of a call that has not been seen to return.
const NEVER: u32 = u32::MAX;

pub fn least_results(functions: &[&Function]) -> FxHashMap<Symbol, u32> {
    let mut known: FxHashMap<Symbol, u32> = functions.iter().map(|function| (function.name, NEVER)).collect();
    loop {
        let of = |function: &&Function| {
            let each = function.clauses.iter().map(|clause| least(&clause.body, &known));
            // `None`, which is no bound, is less than any.
            Some((function.name, each.min().unwrap_or(Some(NEVER))?))
        };
        let next: FxHashMap<Symbol, u32> = functions.iter().filter_map(of).collect();
        if next == known {
            return known;
        }
        known = next;
    }
}

fn least(term: &Term, known: &FxHashMap<Symbol, u32>) -> Option<u32> {
    let both = |left: &Term, right: &Term| least(left, known).zip(least(right, known));
    match &term.kind {
        TermKind::Int(value) => u32::try_from(value).ok(),
        TermKind::Prim(prim, parts) => match (prim, &parts[..]) {
            (Prim::Add, [left, right]) => both(left, right).map(|(left, right)| left.saturating_add(right)),
            (Prim::Mul, [left, right]) => both(left, right).map(|_| 0),
            (Prim::If, [_, yes, no]) => both(yes, no).map(|(yes, no)| yes.min(no)),
            (Prim::Size | Prim::Mod, _) => Some(0),
            _ => None,
        },
        TermKind::Call(name, _) => known.get(name).copied(),
        _ => None,
    }
}
