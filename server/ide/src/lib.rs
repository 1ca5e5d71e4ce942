//! What an editor or the command line asks about definitions, answered as plain data.
//!
//! A [`Host`] takes edits, and an [`Analysis`] is a snapshot that answers questions. This crate
//! knows nothing of LSP and does no I/O: files come through a [`Disk`], solvers through [`Tools`].

mod diagnostics;
mod editing;
mod execute;
mod features;
mod host;
mod jobs;
mod names;
mod ott;
mod queries;
mod refinement;
mod symbols;
mod tabulation;
mod views;
mod watch;

use std::{path::Path, sync::Arc};

pub use db::{Contents, Disk, File, Kind, Unreadable, normalize, ott::Listing, with_line_feeds};
pub use diagnostics::{Depth, leaves_open, merge};
pub use editing::{Completion, Completions, Edit, Hint, Offer, apply};
pub use execute::{Blame, Evaluation, Finding, Limit, Page, Reading, Runner, Watch};
pub use execute::{Bounds, Checked, Found, Goal, Searched, Visit};
pub use execute::{Case, Cited, Edge, FIRST_STATES, Figure, Frame, Graph, Mark, Node, Standing};
pub use execute::{Hunt, Hunter, Mutation, Outcome, Remark, UNUSED_RULE};
pub use features::{Block, Command, Fix, Hover, Lens, Report, Row, Section, Verdict};
pub use host::{Analysis, Host};
pub use jobs::{Job, Keyed, Tools};
pub use lower::shipped;
pub use ott::NewFile;
pub use refinement::{Evaluated, Refusal, Typed};
pub use salsa::CancellationToken;
pub use symbols::{Class, Heading, Mention};
pub use tabulation::{Asked, FIRST_ROWS, UNREACHED, Unfit};
pub use text_size::{TextRange, TextSize};
pub use views::{
    latex::Latex,
    sheet::{Math, Sheet, SheetCategory, SheetClause, SheetGroup, SheetRule},
};
pub use watch::Watcher;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: Arc<Path>,
    pub range: TextRange,
}

pub type Diagnostic = model::Fault<Location>;
