//! Properties in the editor: a short search after each edit, and a deep one on request.

use std::{
    hash::{Hash, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use db::{Db, File};
use model::{Code, Fault, FileId, ItemId, Language, Symbol, code, wording::counted};
use refute::{Case, Counterexample, Lack, Options, Subject};
use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use super::{
    examples::{blame_section, heading},
    finding::Finding,
    layout::Page,
    outcome::{self, Outcome},
    painter::Painter,
};
use crate::{
    Analysis, Command, Depth, Diagnostic, Fix, Job, Keyed, Lens, Location, Report, Section, Tools, Verdict,
    features::Feature,
};

const COUNTEREXAMPLE: Code = code!(Error, "counterexample");
const VACUOUS: Code = code!(Warning, "vacuous-property");
const UNTESTED: Code = code!(Info, "untested-soundness");
pub const UNUSED_RULE: Code = code!(Info, "unused-rule");

/// With more rules unused than this, the search was too short for the definition, and says nothing of any one.
const MAX_DIMMED: usize = 100;

/// The work of a deep search for each thread and property, in multiples of the short one's.
const DEEP_EFFORT: u64 = 200;

/// The last counterexample to each property of each file. It outlives the edit that mends it,
/// so that an undo brings it back at once.
#[derive(Default)]
pub(crate) struct Memory(Mutex<FxHashMap<FileId, Recollection>>);

#[derive(Clone, Default)]
struct Recollection {
    cases: FxHashMap<Symbol, Case>,
    /// The deep searches so far. Each may have found what a cached short one has missed.
    deep_searches: u64,
}

impl Memory {
    fn files(&self) -> MutexGuard<'_, FxHashMap<FileId, Recollection>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn options(&self, file: FileId, property: Symbol, seed: u64) -> Options {
        Options { seed, known: self.files().get(&file).and_then(|it| it.cases.get(&property).cloned()) }
    }

    fn keep(&self, file: FileId, outcomes: &[Outcome]) {
        let found =
            outcomes.iter().filter_map(|it| Some((it.name, it.counterexample.as_ref()?.case.clone())));
        self.files().entry(file).or_default().cases.extend(found);
    }
}

#[derive(Clone)]
struct ShortSearch {
    language: Keyed<Language>,
    file: FileId,
    deep_searches: u64,
    memory: Arc<Memory>,
}

impl ShortSearch {
    fn key(&self) -> (&Keyed<Language>, FileId, u64) {
        (&self.language, self.file, self.deep_searches)
    }
}

impl PartialEq for ShortSearch {
    fn eq(&self, other: &ShortSearch) -> bool {
        self.key() == other.key()
    }
}

impl Eq for ShortSearch {}

impl Hash for ShortSearch {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

struct Searched {
    outcomes: Vec<Outcome>,
    lack: Option<Lack>,
}

impl Job for ShortSearch {
    type Output = Searched;

    fn run(&self, _: &Tools, cancelled: &dyn Fn() -> bool) -> Searched {
        let subject = Subject::new(&self.language);
        let properties: Vec<_> =
            subject.properties().iter().map(|it| (it, self.memory.options(self.file, it.name, 0))).collect();
        let searches = refute::search_in_turn(&subject, &properties, refute::QUICK_WORK, false, cancelled);
        let outcome = |(property, search)| Outcome::new(&subject, property, search, cancelled);
        let outcomes: Vec<_> = subject.properties().iter().zip(searches).map(outcome).collect();
        if !cancelled() {
            self.memory.keep(self.file, &outcomes);
        }
        Searched { outcomes, lack: subject.lack().cloned() }
    }
}

/// The language without its tests, which no search reads. `None` if it has nothing to search, or
/// while a part of it cannot be read.
#[salsa::tracked(returns(as_ref))]
pub(super) fn searched(db: &dyn Db, file: File) -> Option<Keyed<Language>> {
    let written = db::language(db, file);
    let is_typed = !written.grammar.lexicon.declared || refute::is_typed(written);
    let has_claims = !written.properties.is_empty() || is_typed && !written.rules.is_empty();
    (file.is_language(db) && has_claims && !written.incomplete)
        .then(|| Keyed::new(Language { tests: Vec::new(), ..Language::clone(db::runnable(db, file)) }))
}

fn short_search(analysis: &Analysis, file: File) -> Option<Arc<Searched>> {
    let (language, memory) = (searched(analysis.db(), file)?.clone(), analysis.counterexamples.clone());
    let file = file.id(analysis.db());
    let deep_searches = memory.files().get(&file).map_or(0, |it| it.deep_searches);
    analysis.demand(&Keyed::new(ShortSearch { language, file, deep_searches, memory }))
}

/// The item of the lens that searches all of a file's properties.
fn everything(file: FileId) -> ItemId {
    ItemId { file, ..ItemId::default() }
}

fn first_line(analysis: &Analysis, file: File) -> Location {
    let text = file.text(analysis.db());
    analysis.location((file, TextRange::up_to(TextSize::of(text.lines().next().unwrap_or_default()))))
}

/// Where the file states a property, or else inherits it, or else starts.
pub(super) fn home(analysis: &Analysis, file: File, property: Option<ItemId>) -> Location {
    let db = analysis.db();
    let stated = property.and_then(|id| match id.file == file.id(db) {
        true => heading(analysis, id),
        false => analysis.locate(db::use_of(db, file, db.file_by_id(id.file))?),
    });
    stated.unwrap_or_else(|| first_line(analysis, file))
}

/// The likeliest suspect in this file: what it inherits may well be sound without its additions.
fn guilty(analysis: &Analysis, file: File, outcome: &Outcome) -> Location {
    let suspects = outcome.counterexample.iter().flat_map(|it| &it.blame).map(|it| it.origin);
    let mut own = suspects.filter(|origin| db::is_own(analysis.db(), file, origin.item));
    own.find_map(|origin| analysis.locate(origin)).unwrap_or_else(|| home(analysis, file, outcome.id))
}

fn shown(analysis: &Analysis, file: File, outcome: &Outcome, page: Page) -> Finding {
    Painter::with_grammar(analysis, file, page, &outcome.grammar).searched(outcome)
}

fn fault(analysis: &Analysis, file: File, outcome: &Outcome) -> Option<Diagnostic> {
    let name = outcome.name;
    match outcome.verdict() {
        Verdict::Failed => {
            let (finding, at) =
                (shown(analysis, file, outcome, Page::HOVER), guilty(analysis, file, outcome));
            let others = finding.blame.iter().filter_map(|blame| {
                let place = analysis.locate(blame.at).filter(|place| *place != at)?;
                Some((place, format!("or {}: {}", blame.rule, blame.evidence.as_ref()?)))
            });
            let stated = outcome.id.map(|_| home(analysis, file, outcome.id)).filter(|place| *place != at);
            let stated = stated.map(|place| (place, format!("or {name} itself claims too much")));
            let related = others.take(3).chain(stated).collect();
            let fault = Fault::new(COUNTEREXAMPLE, at, format!("{name} fails: {}", finding.reason?));
            Some(Fault { related, help: Some(finding.drawing).filter(|it| !it.is_empty()), ..fault })
        }
        // A language with no programs yet is only unfinished.
        Verdict::Vacuous if outcome.id.is_some() => {
            let message = format!("{name} is vacuous: a short search found no case that meets its premises");
            Some(Fault::new(VACUOUS, home(analysis, file, outcome.id), message))
        }
        _ => None,
    }
}

/// `test` items that fail now, and pass once the fault is mended.
fn saved(analysis: &Analysis, file: File, outcome: &Outcome, found: &Counterexample) -> String {
    let printer = notation::Printer::new(&outcome.grammar);
    let given: String = outcome.given(&printer).iter().map(|it| format!("  given {it}\n")).collect();
    let tests = &db::language(analysis.db(), file).tests;
    let names = (1..).map(|number| format!("{}_{number}", outcome.name));
    let names = names.filter(|name| tests.iter().all(|test| test.name != name.as_str()));
    let test = |(claim, name)| format!("test {name}: {}\n{given}", printer.formula(claim));
    found.claims.iter().zip(names).map(test).collect()
}

pub(crate) struct Properties;

impl Feature for Properties {
    fn depth(&self) -> Depth {
        Depth::Properties
    }

    fn diagnostics(&self, analysis: &Analysis, file: File) -> Vec<Diagnostic> {
        let Some(searched) = short_search(analysis, file) else { return Vec::new() };
        let outcomes = &searched.outcomes;
        let mut found: Vec<_> = outcomes.iter().filter_map(|it| fault(analysis, file, it)).collect();
        found.extend(searched.lack.iter().map(|lack| {
            let at = home(analysis, file, Some(lack.at));
            Fault::new(UNTESTED, at, lack.message.clone()).help(lack.help.clone())
        }));
        // A search that ended early says little about what it could have used.
        if outcomes.iter().all(|it| it.verdict() == Verdict::Passed) {
            let unused = outcome::unused(outcomes.iter()).into_iter().map(|it| it.origin);
            let own: Vec<_> = unused.filter(|origin| origin.item.file == file.id(analysis.db())).collect();
            let own = own.iter().copied().filter(|_| own.len() <= MAX_DIMMED);
            let message = "no case of a short search used this, so no property has tested it";
            found.extend(own.filter_map(|it| Some(Fault::new(UNUSED_RULE, analysis.locate(it)?, message))));
        }
        found
    }

    fn lenses(&self, analysis: &Analysis, file: File) -> Vec<Lens> {
        let Some(searched) = short_search(analysis, file) else { return Vec::new() };
        let outcomes = &searched.outcomes;
        let id = file.id(analysis.db());
        let lens = |range, item, state: String| Lens {
            range,
            title: format!("Search deeper: {state}"),
            command: Command::SearchDeeper,
            item,
        };
        let state = |outcome: &Outcome| match outcome.verdict() {
            Verdict::Passed => format!("passed {}", counted(outcome.search.effort.cases as usize, "case")),
            verdict => verdict.word().into(),
        };
        let (own, others): (Vec<_>, Vec<_>) =
            outcomes.iter().partition(|it| it.id.is_some_and(|it| it.file == id));
        let stated = |it: &Outcome| Some(lens(heading(analysis, it.id?)?.range, it.id?, state(it)));
        let states: Vec<_> = others.iter().map(|it| format!("{} {}", it.name, state(it))).collect();
        let rest = (!others.is_empty())
            .then(|| lens(first_line(analysis, file).range, everything(id), states.join(", ")));
        own.into_iter().filter_map(stated).chain(rest).collect()
    }

    fn fixes(&self, analysis: &Analysis, file: File, range: TextRange) -> Vec<Fix> {
        let Some(searched) = short_search(analysis, file) else { return Vec::new() };
        let outcomes = &searched.outcomes;
        let text = file.text(analysis.db());
        let fix = |outcome: &Outcome| {
            // A test cannot name what was added for the search.
            let found = outcome.counterexample.as_ref().filter(|it| !outcome.shows_additions(it))?;
            guilty(analysis, file, outcome).range.intersect(range)?;
            let tests = Some(saved(analysis, file, outcome, found)).filter(|it| !it.is_empty())?;
            let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
            Some(Fix {
                title: format!("Save the counterexample to {} as a test", outcome.name),
                edits: vec![(TextRange::empty(TextSize::of(text)), format!("{gap}{tests}"))],
            })
        };
        outcomes.iter().filter_map(fix).collect()
    }

    fn execute(&self, analysis: &Analysis, file: File, command: Command, item: ItemId) -> Option<Report> {
        let language = searched(analysis.db(), file).filter(|_| command == Command::SearchDeeper)?;
        let (id, memory) = (file.id(analysis.db()), &*analysis.counterexamples);
        let seed = memory.files().get(&id).map_or(0, |it| it.deep_searches) + 1;
        let outcomes: Vec<_> = analysis.watched(|cancelled, report| {
            let subject = Subject::new(language);
            let threads = std::thread::available_parallelism().map_or(1, usize::from);
            let is_chosen =
                |stated: Option<ItemId>| stated.filter(|it| it.file == id).unwrap_or(everything(id)) == item;
            let search = |property: &refute::Property| {
                let progress =
                    |cases: u64| report(format!("{}: {}", property.name, counted(cases as usize, "case")));
                progress(0);
                let (options, work) =
                    (memory.options(id, property.name, seed), refute::QUICK_WORK * DEEP_EFFORT);
                let search =
                    refute::search_deep(&subject, property, &options, threads, work, cancelled, &progress);
                Outcome::new(&subject, property, search, &|| false)
            };
            let chosen = subject.properties().iter().filter(|it| is_chosen(it.id));
            chosen
                .enumerate()
                .take_while(|(index, _)| *index == 0 || !cancelled())
                .map(|(_, it)| search(it))
                .collect()
        });
        memory.keep(id, &outcomes);
        memory.files().entry(id).or_default().deep_searches = seed;
        let sections = |outcome: &Outcome| {
            let finding = shown(analysis, file, outcome, Page::PANEL);
            let account = finding.reason.unwrap_or_else(|| outcome.extent());
            let heading = Some(format!("{} {}: {account}", outcome.name, finding.verdict.word()));
            let text = Some(finding.drawing).filter(|it| !it.is_empty());
            [Section { heading, text, figures: finding.figures, ..Section::default() }]
                .into_iter()
                .chain(blame_section(analysis, finding.blame))
        };
        Some(Report {
            title: "Search for counterexamples".into(),
            verdict: Some(outcomes.iter().map(Outcome::verdict).max()?),
            sections: outcomes.iter().flat_map(sections).collect(),
        })
    }
}
