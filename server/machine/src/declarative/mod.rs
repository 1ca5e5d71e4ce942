//! Rules as papers write them do not always run as they stand. These modules know such rules by their
//! shape, and give clauses with the same meaning that do.

pub mod contexts;
pub mod equations;
pub mod focus;
pub mod guides;
pub mod rests;
pub mod subtyping;
