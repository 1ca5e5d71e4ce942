//! Refinement obligations in the editor: diagnostics, hovers, a lens and a quick fix.

mod evaluate;
mod fix;

use std::{path::Path, sync::Arc};

use db::{Db, File, Kind};
use model::wording::counted;
use model::{Claim, Fault, FileId, ItemId, NodeId, Origin, Severity};
use refine::{Answer, Obligation, Question};
use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

pub(crate) use self::evaluate::tested;
pub use self::evaluate::{Evaluated, Refusal};
use crate::{
    Analysis, Block, Command, Diagnostic, Fix, Hover, Job, Keyed, Lens, Location, Report, Row, Section,
    Tools, Verdict, features::Feature,
};

/// The questions of one item's obligations.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Proof(Vec<Question>);

impl Job for Proof {
    type Output = Vec<Answer>;

    fn run(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> Vec<Answer> {
        self.0.iter().map(|question| question.decide(&*tools.solver, cancelled)).collect()
    }

    fn lasts(answers: &Vec<Answer>) -> bool {
        !answers.iter().any(|answer| matches!(answer, Answer::Unknown(_)))
    }
}

/// What one item owes.
#[derive(PartialEq)]
struct Debts {
    item: ItemId,
    checked_in: FileId,
    obligations: Vec<Obligation>,
    proof: Keyed<Proof>,
}

#[derive(Default, PartialEq)]
struct Refinements {
    faults: Vec<Fault>,
    items: Vec<Debts>,
    /// What the items of the files that it extends owe, in this file's language.
    inherited: Vec<Debts>,
}

#[salsa::tracked]
fn refinements(db: &dyn Db, file: File) -> Refinements {
    let found = refine::analyse(db::language(db, file), file.id(db), &|| db.cancelled());
    let debts = |obligations: &[Obligation]| Debts {
        item: obligations[0].at.item,
        checked_in: file.id(db),
        proof: Keyed::new(Proof(obligations.iter().map(|obligation| obligation.question.clone()).collect())),
        obligations: obligations.to_vec(),
    };
    let all = found.obligations.chunk_by(|a, b| a.at.item == b.at.item).map(debts);
    let (items, inherited) = all.partition(|debts| debts.item.file == file.id(db));
    Refinements { faults: found.faults, items, inherited }
}

fn debts(analysis: &Analysis, item: ItemId) -> Option<&Debts> {
    let db = analysis.db();
    refinements(db, db.file_by_id(item.file)).items.iter().find(|debts| debts.item == item)
}

/// An obligation with the solver's answer.
struct Settled<'a> {
    obligation: &'a Obligation,
    fault: Option<Fault>,
}

impl Settled<'_> {
    fn verdict(&self) -> Verdict {
        match self.fault.as_ref().map(|fault| fault.code.severity) {
            None => Verdict::Passed,
            Some(Severity::Error) => Verdict::Failed,
            Some(_) => Verdict::Undecided,
        }
    }

    fn word(&self) -> &'static str {
        match self.verdict() {
            Verdict::Passed => "proved",
            Verdict::Failed => "refuted",
            Verdict::Undecided | Verdict::Vacuous => "undecided",
        }
    }
}

impl Debts {
    /// `None` while the solver is at work.
    fn settle(&self, analysis: &Analysis) -> Option<Vec<Settled<'_>>> {
        let answers: Arc<Vec<Answer>> = analysis.demand(&self.proof)?;
        let grammar = &db::language(analysis.db(), analysis.db().file_by_id(self.checked_in)).grammar;
        let settled = self.obligations.iter().zip(&*answers);
        Some(
            settled
                .map(|(obligation, answer)| Settled { obligation, fault: obligation.fault(answer, grammar) })
                .collect(),
        )
    }

    /// Leaves out the lint on side conditions, which is nothing to prove.
    fn settle_owed(&self, analysis: &Analysis) -> Option<Vec<Settled<'_>>> {
        Some(self.settle(analysis)?.into_iter().filter(|settled| settled.obligation.is_owed()).collect())
    }

    /// "2 of 3 obligations proved, 1 refuted"
    fn tally(&self, analysis: &Analysis) -> Option<String> {
        let owed = self.obligations.iter().filter(|obligation| obligation.is_owed()).count();
        let all = counted(Some(owed).filter(|owed| *owed > 0)?, "obligation");
        let Some(settled) = self.settle_owed(analysis) else { return Some(format!("Proving {all}…")) };
        let count = |word: &str| settled.iter().filter(|it| it.word() == word).count();
        let others = ["refuted", "undecided"].into_iter().filter(|word| count(word) > 0);
        let others: String = others.map(|word| format!(", {} {word}", count(word))).collect();
        Some(if others.is_empty() {
            format!("{all} proved")
        } else {
            format!("{} of {all} proved{others}", count("proved"))
        })
    }
}

pub(crate) struct Refinement;

/// What inference finds without the solver.
pub(crate) fn type_errors(analysis: &Analysis, file: File) -> impl Iterator<Item = Diagnostic> {
    let is_typed = file.kind(analysis.db()) == Kind::Fun;
    let faults = is_typed.then(|| &refinements(analysis.db(), file).faults);
    faults.into_iter().flatten().filter_map(|fault| analysis.place(fault))
}

impl Feature for Refinement {
    /// Those of the files that it uses too, since it relies on their promises.
    fn diagnostics(&self, analysis: &Analysis, file: File) -> Vec<Diagnostic> {
        let (mut found, mut broken_here) = (Vec::new(), Vec::new());
        let unproved = |items: &[Debts]| -> Vec<Fault> {
            let settled = items.iter().filter_map(|debts| debts.settle(analysis)).flatten();
            settled.filter_map(|settled| settled.fault).collect()
        };
        for source in db::sources(analysis.db(), file)
            .into_iter()
            .filter(|source| source.kind(analysis.db()) != Kind::Lsql)
        {
            let Refinements { faults, items, inherited } = refinements(analysis.db(), source);
            found.extend(faults.iter().cloned().chain(unproved(items)));
            let name = db::language(analysis.db(), source).name;
            broken_here.extend(unproved(inherited).into_iter().map(|fault| (fault, name)));
        }
        let mut places: FxHashSet<Origin> = found.iter().map(|fault| fault.at).collect();
        for (fault, name) in broken_here.into_iter().filter(|(fault, _)| places.insert(fault.at)) {
            let heir = name.map_or("a file that uses this one".into(), |name| format!("`{name}`"));
            found.push(Fault { message: format!("as {heir} inherits it, {}", fault.message), ..fault });
        }
        found.iter().filter_map(|fault| analysis.place(fault)).collect()
    }

    fn hover(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Hover> {
        let db = analysis.db();
        let origins = db::origins_at(db, file, offset);
        let (item, nodes) =
            (origins.first()?.item, origins.iter().map(|origin| origin.node).collect::<Vec<NodeId>>());
        let described = refine::describe(db::language(db, file), item, &nodes, &|| db.cancelled())?;
        let mut blocks = vec![Block::Code(described.ty)];
        if !described.facts.is_empty() {
            blocks.extend([Block::Text("Known here:".into()), Block::Code(described.facts.join("\n"))]);
        }
        if let Some(debts) = debts(analysis, item) {
            let settled = debts.settle_owed(analysis).unwrap_or_default();
            for here in
                settled.iter().filter(|settled| settled.obligation.at == described.at && !described.is_item)
            {
                blocks.push(Block::Text(format!(
                    "Obligation {}: `{}`",
                    here.word(),
                    here.obligation.implication()
                )));
            }
            let is_kept = settled.iter().any(|it| it.obligation.is_promise())
                && settled.iter().all(|it| it.fault.is_none());
            let tally = debts.tally(analysis).filter(|_| described.is_item);
            blocks.extend(tally.map(|tally| {
                Block::Text(if is_kept { format!("It keeps its promise: {tally}.") } else { tally })
            }));
        }
        Some(Hover { range: analysis.locate(described.at)?.range, blocks })
    }

    fn lenses(&self, analysis: &Analysis, file: File) -> Vec<Lens> {
        let lens = |debts: &Debts| {
            let range = analysis.first_line(debts.item)?;
            Some(Lens { range, title: debts.tally(analysis)?, command: Command::ShowSmt, item: debts.item })
        };
        refinements(analysis.db(), file).items.iter().filter_map(lens).collect()
    }

    fn fixes(&self, analysis: &Analysis, file: File, range: TextRange) -> Vec<Fix> {
        let is_near = |at: Origin| analysis.locate(at).is_some_and(|at| at.range.intersect(range).is_some());
        let near = refinements(analysis.db(), file).items.iter().filter(|debts| is_near(debts.item.whole()));
        let settled = near.filter_map(|debts| debts.settle_owed(analysis)).flatten();
        let unproved = settled.filter(|settled| settled.fault.is_some() && is_near(settled.obligation.at));
        let mut fixes: Vec<Fix> =
            unproved.filter_map(|settled| fix::add_premises(analysis, settled.obligation)).collect();
        fixes.dedup();
        fixes
    }

    fn execute(&self, analysis: &Analysis, _: File, command: Command, item: ItemId) -> Option<Report> {
        let debts = debts(analysis, item).filter(|_| command == Command::ShowSmt)?;
        let settled = debts.settle_owed(analysis)?;
        let row = |settled: &Settled| Row {
            cells: vec![settled.word().into(), settled.obligation.implication()],
            location: analysis.locate(settled.obligation.at),
        };
        let (columns, rows) =
            (vec!["verdict".into(), "obligation".into()], settled.iter().map(row).collect());
        let scripts = settled.iter().map(|settled| Section {
            heading: Some(format!("{}: {}", settled.word(), settled.obligation.implication())),
            text: Some(settled.obligation.smt()),
            ..Section::default()
        });
        Some(Report {
            title: debts.tally(analysis)?,
            verdict: settled.iter().map(Settled::verdict).max(),
            sections: [Section { columns, rows, total: settled.len(), ..Section::default() }]
                .into_iter()
                .chain(scripts)
                .collect(),
        })
    }
}

/// Why a term or formula from outside the definition is not of the language, if a literal in it
/// breaks a refined sort. The rules were proved on the assumption that none does.
pub(crate) fn broken_sort(analysis: &Analysis, file: File, claim: &dyn Fn() -> Claim) -> Option<String> {
    let language = db::language(analysis.db(), file);
    let owed = refine::literals(language, file.id(analysis.db()), claim);
    let questions: Vec<Question> = owed.iter().map(|obligation| obligation.question.clone()).collect();
    let answers = analysis.demand(&Keyed::new(Proof(Some(questions).filter(|all| !all.is_empty())?)))?;
    let faults = owed.iter().zip(&*answers).filter_map(|(it, answer)| it.fault(answer, &language.grammar));
    faults.filter(|fault| fault.code == refine::codes::REFUTED).map(|fault| fault.message).next()
}

/// An item with its type.
pub struct Typed {
    pub at: Location,
    /// Its name, or else its text on one line.
    pub subject: String,
    pub ty: String,
}

impl Analysis {
    /// The type of each definition, metafunction and lone expression, in file order.
    pub fn types(&self, path: &Path) -> Vec<Typed> {
        let (db, file) = (self.db(), self.file(path));
        let language = db::language(db, file);
        let typed = |described: refine::Description| {
            let at = self.locate(described.at)?;
            let subject = match described.name {
                Some(name) => name.to_string(),
                None => self.text(path)[at.range].lines().map(str::trim).collect::<Vec<_>>().join(" "),
            };
            Some(Typed { at, subject, ty: described.ty })
        };
        let described = refine::types(language, file.id(db), &|| db.cancelled());
        let mut types: Vec<Typed> = described.into_iter().filter_map(typed).collect();
        types.sort_by_key(|typed| typed.at.range.start());
        types
    }

    /// Each obligation of the file, with where it arises.
    pub fn obligations(&self, path: &Path) -> Vec<(Location, &Obligation)> {
        let all = refinements(self.db(), self.file(path)).items.iter().flat_map(|debts| &debts.obligations);
        let mut owed: Vec<_> =
            all.filter(|it| it.is_owed()).filter_map(|it| Some((self.locate(it.at)?, it))).collect();
        owed.sort_by_key(|(at, _)| at.range.start());
        owed
    }
}
