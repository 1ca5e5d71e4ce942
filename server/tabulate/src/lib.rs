//! A function or a formula as a table, and what follows from its rows: inverses, tests and neighbourhoods.
//!
//! A [`Subject`] says what to tabulate. The machine drives it (`machine::lazy`), and this crate judges
//! the conditions on integers, keeps the search within bounds, and spells the rows.

mod closures;
mod conditions;
mod coverage;
mod functional;
mod instance;
mod layout;
mod linear;
mod membership;
mod solve;
mod spell;
mod subject;
mod suite;
mod table;

pub use coverage::{Neighbourhood, neighbourhood, unreached};
pub use functional::{Narrowing, needed_by};
pub use layout::Layout;
pub use machine::{
    Doubt,
    lazy::{Cause, Ending, Row, Stuck},
};
pub use spell::Line;
pub use subject::Subject;
pub use suite::{Choice, Suite};
pub use table::{Summary, Table};

use model::{Symbol, Term, TermKind, Var};

fn variable(name: impl Into<Symbol>) -> Term {
    TermKind::Var(Var::named(name.into())).into()
}

/// Each occurrence of a variable, from left to right.
fn variables(term: &Term) -> Vec<Symbol> {
    let mut found = Vec::new();
    term.walk(&mut |part| found.extend(part.as_var().map(|var| var.name)));
    found
}
