//! Which functions only count. A call of one is at least 0 before anything is known of its arguments.

use model::{BigInt, Function, Prim, Symbol, Term, TermKind};
use rustc_hash::FxHashSet;

pub fn counting(functions: &[&Function]) -> FxHashSet<Symbol> {
    let mut names: FxHashSet<Symbol> = functions.iter().map(|function| function.name).collect();
    loop {
        let counts = |function: &Function| function.clauses.iter().all(|it| is_natural(&it.body, &names));
        let kept: FxHashSet<Symbol> = functions.iter().filter(|it| counts(it)).map(|it| it.name).collect();
        if kept.len() == names.len() {
            return kept;
        }
        names = kept;
    }
}

fn is_natural(term: &Term, counting: &FxHashSet<Symbol>) -> bool {
    let all = |parts: &[Term]| parts.iter().all(|part| is_natural(part, counting));
    match &term.kind {
        TermKind::Int(value) => *value >= BigInt::ZERO,
        TermKind::Prim(Prim::Add | Prim::Mul, parts) => all(parts),
        TermKind::Prim(Prim::If, parts) => all(&parts[1..]),
        TermKind::Prim(Prim::Size | Prim::Mod, _) => true,
        TermKind::Call(name, _) => counting.contains(name),
        _ => false,
    }
}
