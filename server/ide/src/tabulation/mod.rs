//! Tables in the editor: rows on hover, lenses, stuck inputs, what tests do not reach, and new tests.

mod jobs;
mod source;

use db::{Db, File, Kind};
use model::{
    Code, Fault, ItemId, Module, Origin, Role, Symbol, code,
    wording::{counted, shortened},
};
use tabulate::{Cause, Ending, Layout, Line};
use text_size::{TextRange, TextSize};

pub use self::source::{Asked, Unfit};
use self::{
    jobs::{Around, Listing, Rows, StuckClass, Tests, Unreached},
    source::{functions, items, module, source},
};
use crate::{
    Analysis, Block, Command, Depth, Diagnostic, Fix, Hover, Keyed, Lens, Report, Row, Section,
    features::Feature,
};

const STUCK: Code = code!(Warning, "stuck-input");
/// An editor dims what has this code.
pub const UNREACHED: Code = code!(Info, "untested");

/// How many rows a table has when it is opened, and how many of those a hover shows.
pub const FIRST_ROWS: u32 = 100;
const HOVER_ROWS: usize = 10;

/// The jobs of one `tabulate` item.
#[derive(PartialEq)]
struct Item {
    id: ItemId,
    rows: Keyed<Rows>,
    stuck: Keyed<StuckClass>,
}

#[salsa::tracked(returns(deref))]
fn tabulations(db: &dyn Db, file: File) -> Vec<Item> {
    let item = |id: ItemId| {
        let source = source(db, file, id)?;
        Some(Item {
            id,
            rows: Keyed::new(Rows(source.clone(), FIRST_ROWS)),
            stuck: Keyed::new(StuckClass(source)),
        })
    };
    if file.kind(db) == Kind::Lsql {
        Vec::new()
    } else {
        items(db, file).into_iter().filter_map(item).collect()
    }
}

#[salsa::tracked]
fn coverage(db: &dyn Db, file: File) -> Option<Keyed<Unreached>> {
    let module = module(db, file).filter(|_| !db::language(db, file).incomplete)?;
    let tested = tabulate::needed_by(module, |it| matches!(it.role, Role::Test(_)));
    (!tested.definitions.is_empty()).then(|| Keyed::new(Unreached(tested, file.id(db))))
}

/// The largest expressions that no test evaluates.
fn holes(analysis: &Analysis, file: File) -> Vec<(Origin, TextRange)> {
    let found =
        coverage(analysis.db(), file).as_ref().and_then(|job| analysis.demand(job)).unwrap_or_default();
    let mut holes: Vec<_> =
        found.iter().filter_map(|&hole| Some((hole, analysis.locate(hole)?.range))).collect();
    holes.sort_by_key(|(_, range)| (range.start(), std::cmp::Reverse(range.end())));
    holes.dedup_by(|later, earlier| earlier.1.contains_range(later.1));
    holes
}

/// Where the function's name is, in the item that defines it.
fn name_range(analysis: &Analysis, file: File, item: ItemId, name: Symbol) -> Option<TextRange> {
    let line = analysis.first_line(item)?;
    let text = &file.text(analysis.db())[line];
    let keyword = text.find(char::is_whitespace)?;
    let start = keyword + text[keyword..].find(name.as_str())?;
    Some(TextRange::at(line.start() + TextSize::new(start as u32), TextSize::of(name.as_str())))
}

fn is_function(analysis: &Analysis, file: File, item: ItemId) -> bool {
    functions(analysis.db(), file).iter().any(|(id, _)| *id == item)
}

fn drawn(columns: &[String], lines: &[Line]) -> Block {
    let short = |line: &Line| Line {
        inputs: line.inputs.iter().map(|input| shortened(input)).collect(),
        condition: line.condition.clone(),
        result: shortened(&line.result),
    };
    let lines: Vec<Line> = lines.iter().map(short).collect();
    let layout = Layout::new(columns, &lines);
    Block::Code(
        [layout.heading()]
            .into_iter()
            .chain(lines.iter().map(|it| layout.line(it)))
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

fn size(listing: &Listing) -> String {
    match listing.summary.ending {
        Ending::Enough => format!("more than {}", counted(listing.lines.len(), "row")),
        _ => listing.summary.sentence(),
    }
}

pub(crate) struct Tabulation;

impl Feature for Tabulation {
    fn depth(&self) -> Depth {
        Depth::Examples
    }

    fn diagnostics(&self, analysis: &Analysis, file: File) -> Vec<Diagnostic> {
        let stuck = |item: &Item| {
            analysis.demand(&item.rows);
            let (title, class, stuck) = analysis.demand(&item.stuck)?.as_ref().clone()?;
            let why = match stuck.cause {
                Cause::NoClause(name) if name.contains(Module::MARK) => "a `match` has no arm for it".into(),
                Cause::NoClause(name) => format!("no clause of `{name}` fits"),
                Cause::DivisionByZero => "it divides by zero".into(),
                Cause::Undefined => "a term has no value".into(),
            };
            let message = format!("`{}` is stuck on `{class}`: {why}", shortened(&title));
            let mut fault = Fault::new(STUCK, analysis.locate(item.id.whole())?, message);
            fault.related.extend(analysis.locate(stuck.at).map(|at| (at, "the run stops here".into())));
            Some(fault)
        };
        let dimmed =
            |(_, range)| Fault::new(UNREACHED, analysis.location((file, range)), "no test looks at this");
        let stuck = tabulations(analysis.db(), file).iter().filter_map(stuck);
        stuck.chain(holes(analysis, file).into_iter().map(dimmed)).collect()
    }

    fn hover(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Hover> {
        let (db, waiting) = (analysis.db(), analysis.clone().waiting());
        let item = db::origins_at(db, file, offset).first()?.item;
        let (language, whole) = (db::runnable(db, file), analysis.locate(item.whole())?.range);
        if let Some(test) = language.tests.iter().find(|test| test.id == item) {
            let job = Around(language.clone(), module(db, file).map(|_| item.file), test.clone());
            let around = waiting.demand(&Keyed::new(job))?.as_ref().clone()?;
            let heading = Block::Text(format!("These inputs of `{}` take the same path:", around.function));
            return Some(Hover {
                range: whole,
                blocks: vec![heading, drawn(&around.columns, &[around.line])],
            });
        }
        let (rows, range) = match tabulations(db, file).iter().find(|it| it.id == item) {
            Some(item) => (item.rows.clone(), whole),
            None => {
                let (_, name) = functions(db, file).into_iter().find(|(id, _)| *id == item)?;
                let range = name_range(analysis, file, item, name).filter(|range| range.contains(offset))?;
                (Keyed::new(Rows(source(db, file, item)?, HOVER_ROWS as u32)), range)
            }
        };
        let listing = waiting.demand(&rows)?;
        let listing = listing.as_ref().as_ref().ok()?;
        let shown = &listing.lines[..listing.lines.len().min(HOVER_ROWS)];
        let mut blocks =
            vec![Block::Text(format!("Its table has {}.", size(listing))), drawn(&listing.columns, shown)];
        blocks.extend(
            (shown.len() < listing.lines.len()).then(|| Block::Text("The lens opens the rest.".into())),
        );
        Some(Hover { range, blocks })
    }

    fn lenses(&self, analysis: &Analysis, file: File) -> Vec<Lens> {
        let lens = |item: ItemId, title: String| {
            Some(Lens {
                range: analysis.first_line(item)?,
                title,
                command: Command::Tabulate(FIRST_ROWS),
                item,
            })
        };
        let of_item = |item: &Item| match analysis.demand(&item.rows).as_deref() {
            Some(Ok(listing)) => lens(item.id, format!("Open table: {}", size(listing))),
            _ => lens(item.id, "Open table".into()),
        };
        let functions =
            if file.kind(analysis.db()) == Kind::Lsql { Vec::new() } else { functions(analysis.db(), file) };
        let of_functions = functions.into_iter().filter_map(|(item, _)| lens(item, "Tabulate".into()));
        tabulations(analysis.db(), file).iter().filter_map(of_item).chain(of_functions).collect()
    }

    fn fixes(&self, analysis: &Analysis, file: File, range: TextRange) -> Vec<Fix> {
        let (db, waiting) = (analysis.db(), analysis.clone().waiting());
        let Some(item) = db::origins_at(db, file, range.start()).first().map(|origin| origin.item) else {
            return Vec::new();
        };
        let is_item = tabulations(db, file).iter().any(|it| it.id == item);
        if !is_item && !is_function(analysis, file, item) {
            return Vec::new();
        }
        let fix = |holes: Option<Vec<Origin>>, purpose: &str| {
            let tests = waiting.demand(&Keyed::new(Tests(source(db, file, item)?, holes)))?;
            let (title, suite) = tests.as_ref().as_ref().filter(|(_, suite)| !suite.claims.is_empty())?;
            let items = suite.items(title, &analysis.test_names(file.path(db))).join("\n");
            let whole = analysis.locate(item.whole())?.range;
            let line_end =
                file.text(db)[whole.end().into()..].lines().next().map_or(TextSize::new(0), TextSize::of);
            let end = if file.text(db)[whole].ends_with('\n') { whole.end() } else { whole.end() + line_end };
            let title = format!("Add {} {purpose}", counted(suite.claims.len(), "test"));
            Some(Fix { title, edits: vec![(TextRange::empty(end), format!("\n\n{items}"))] })
        };
        let on_heading =
            is_item || analysis.first_line(item).is_some_and(|line| line.contains(range.start()));
        let own: Vec<_> = holes(&waiting, file).into_iter().filter(|(hole, _)| hole.item == item).collect();
        let reaching = (!own.is_empty()
            && (on_heading || own.iter().any(|(_, hole)| hole.intersect(range).is_some())))
        .then(|| {
            let all = coverage(db, file).as_ref().and_then(|job| waiting.demand(job)).unwrap_or_default();
            fix(
                Some(all.iter().copied().filter(|hole| hole.item == item).collect()),
                "to reach what no test looks at",
            )
        });
        let each = on_heading.then(|| fix(None, "from the table, one for each result"));
        reaching.into_iter().chain(each).flatten().collect()
    }

    fn execute(&self, analysis: &Analysis, file: File, command: Command, item: ItemId) -> Option<Report> {
        let Command::Tabulate(rows) = command else { return None };
        let listing = analysis.demand(&Keyed::new(Rows(source(analysis.db(), file, item)?, rows)))?;
        let listing = match &*listing {
            Ok(listing) => listing,
            Err(why) => {
                let sections = vec![Section { heading: Some(why.clone()), ..Section::default() }];
                return Some(Report { title: "There is no table".into(), verdict: None, sections });
            }
        };
        let layout = Layout::new(&listing.columns, &listing.lines);
        let section = Section {
            figures: Vec::new(),
            heading: Some(size(listing)),
            text: None,
            columns: layout.columns(),
            rows: listing
                .lines
                .iter()
                .map(|line| Row { cells: layout.cells(line), location: None })
                .collect(),
            total: listing.lines.len() + usize::from(listing.summary.may_go_on()),
        };
        Some(Report { title: format!("tabulate {}", listing.title), verdict: None, sections: vec![section] })
    }
}
