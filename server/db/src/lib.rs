//! Memoises each step from text to findings, with salsa.
//!
//! The steps themselves are plain functions of other crates. Between a file's text and anything
//! costly stands a cheap query whose result holds no offsets and so seldom changes:
//!
//! ```text
//! text ─► outline ─┬─► declarations ─► scope ─┐
//!                  └─► item ──────────────────┴─► lowered ─► meaning ─┬─► slips
//!                                                                     └─► language ─► checks, verdicts
//! ```
//!
//! This crate does no I/O: it reads files through a [`Disk`].

mod definition;
mod files;
mod findings;
pub mod functional;
mod imports;
mod items;
pub mod ott;
mod places;
mod programs;
mod queries;

pub use definition::{language, runnable, scope};
pub use files::{Contents, Database, Db, Disk, File, Kind, Unreadable, with_line_feeds};
pub use findings::{faults, is_own, item_slips, reading_faults, signature, sources, unrunnable};
pub use imports::{attached_queries, definitions, imports as imports_of, queried_languages, use_of};
pub use items::{Item, bodies, lowered, outline};
pub use lower::normalize;
pub use places::{
    Span, allows, bare_declarations, body, is_allowed, item_ranges, lines, origins_at, place, source_map,
};
pub use programs::{program_extensions, program_language};
pub use queries::{Verdicts, answer_faults, document, script, script_tree, verdicts};

/// Runs an analysis on a budget that an edit cancels.
pub fn with_budget<T>(db: &dyn Db, work: u64, analysis: impl FnOnce(&mut model::Budget) -> T) -> T {
    analysis(&mut model::Budget::new(work, &|| db.cancelled()))
}
