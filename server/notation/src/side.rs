//! One side of a judgment such as `Γ = Γ1 ∘ Γ2`, used as a term.
//!
//! It is read as a call that no function answers. Lowering gives the rule a premise for it.

use model::{Symbol, Term, TermKind};

const MARK: &str = "= ";

/// `places` has a hole for the side that the term stands for.
pub(crate) fn term(judgment: Symbol, places: Vec<Term>) -> TermKind {
    TermKind::Call(format!("{MARK}{judgment}").as_str().into(), places)
}

/// The judgment, its terms, and which of them the side stands for.
pub fn of(term: &Term) -> Option<(Symbol, &[Term], usize)> {
    let TermKind::Call(name, places) = &term.kind else { return None };
    let judgment = name.strip_prefix(MARK)?.into();
    Some((
        judgment,
        places,
        places.iter().position(|place| place.kind == TermKind::Hole && place.node == term.node)?,
    ))
}
