//! What an editor can ask about a file, and the features that answer.

use std::path::Path;

use db::File;
use model::ItemId;
use text_size::{TextRange, TextSize};

use crate::{Analysis, Depth, Diagnostic, Location};

const FEATURES: &[&dyn Feature] = &[
    &crate::names::Names,
    &crate::queries::Queries,
    &crate::symbols::Navigation,
    &crate::editing::QuickFixes,
    &crate::execute::Examples,
    &crate::execute::Properties,
    &crate::refinement::Refinement,
    &crate::tabulation::Tabulation,
];

const FEATURES_OF_OTT: &[&dyn Feature] = &[
    &crate::ott::Ott,
    &crate::symbols::Navigation,
    &crate::names::Names,
    &crate::editing::QuickFixes,
    &crate::ott::Search,
];

/// One module's share of the answers.
pub(crate) trait Feature: Sync {
    /// The least depth that includes this feature's diagnostics.
    fn depth(&self) -> Depth {
        Depth::Static
    }

    /// The findings of tier 2. Every job that the feature needs is demanded here.
    fn diagnostics(&self, _: &Analysis, _: File) -> Vec<Diagnostic> {
        Vec::new()
    }

    fn hover(&self, _: &Analysis, _: File, _: TextSize) -> Option<Hover> {
        None
    }

    fn definition(&self, _: &Analysis, _: File, _: TextSize) -> Option<Location> {
        None
    }

    fn lenses(&self, _: &Analysis, _: File) -> Vec<Lens> {
        Vec::new()
    }

    fn fixes(&self, _: &Analysis, _: File, _: TextRange) -> Vec<Fix> {
        Vec::new()
    }

    /// `None` if the item is not this feature's.
    fn execute(&self, _: &Analysis, _: File, _: Command, _: ItemId) -> Option<Report> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    pub blocks: Vec<Block>,
}

/// Plain text, never markup. In a heading or a text, backticks enclose code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Heading(String),
    Text(String),
    Code(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    pub range: TextRange,
    pub title: String,
    pub command: Command,
    pub item: ItemId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    RunTest,
    RunQuery,
    SearchDeeper,
    ShowSmt,
    RunProgram,
    SearchProgram,
    /// With the most rows to show.
    Tabulate(u32),
    /// With the most states to draw.
    Graph(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<(TextRange, String)>,
}

/// The result of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub title: String,
    pub verdict: Option<Verdict>,
    pub sections: Vec<Section>,
}

/// Ordered so that the verdict on several things is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    Undecided,
    /// Nothing met the premises of a property.
    Vacuous,
    Failed,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::Undecided => "undecided",
            Verdict::Vacuous => "vacuous",
            Verdict::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub heading: Option<String>,
    pub text: Option<String>,
    /// The same as `text`, for an editor that draws.
    pub figures: Vec<crate::Figure>,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// How many rows there are, of which `rows` may be only the first.
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub cells: Vec<String>,
    pub location: Option<Location>,
}

impl Analysis {
    /// A program in a defined language is not read as a definition.
    pub(crate) fn features(&self, file: File) -> &'static [&'static dyn Feature] {
        match db::program_language(self.db(), file) {
            Some(_) => &[&crate::execute::Programs],
            None if file.kind(self.db()) == db::Kind::Ott => FEATURES_OF_OTT,
            None => FEATURES,
        }
    }

    pub fn hover(&self, path: &Path, offset: TextSize) -> Option<Hover> {
        let file = self.file(path);
        self.features(file).iter().filter_map(|feature| feature.hover(self, file, offset)).reduce(
            |mut all, next| {
                all.range = all.range.intersect(next.range).unwrap_or(all.range);
                all.blocks.extend(next.blocks);
                all
            },
        )
    }

    pub fn definition(&self, path: &Path, offset: TextSize) -> Option<Location> {
        let file = self.file(path);
        self.features(file).iter().find_map(|feature| feature.definition(self, file, offset))
    }

    pub fn lenses(&self, path: &Path) -> Vec<Lens> {
        self.lenses_within(path, Depth::Properties)
    }

    /// Only those whose titles need no job beyond `depth`.
    pub fn lenses_within(&self, path: &Path, depth: Depth) -> Vec<Lens> {
        let file = self.file(path);
        let features = self.features(file).iter().filter(|feature| feature.depth() <= depth);
        let mut lenses: Vec<_> = features.flat_map(|feature| feature.lenses(self, file)).collect();
        lenses.sort_by_key(|lens| lens.range.start());
        lenses
    }

    pub fn fixes(&self, path: &Path, range: TextRange) -> Vec<Fix> {
        let file = self.file(path);
        self.features(file).iter().flat_map(|feature| feature.fixes(self, file, range)).collect()
    }

    /// Carries out a lens's command. `None` if the item is gone.
    pub fn execute(&self, command: Command, item: ItemId) -> Option<Report> {
        let file = self.db().file_by_id(item.file);
        self.features(file).iter().find_map(|feature| feature.execute(self, file, command, item))
    }
}
