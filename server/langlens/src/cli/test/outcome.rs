//! The result of one test or property, as text and as JSON.

use std::{path::Path, time::Duration};

use ide::{Analysis, Blame, Finding, Verdict};
use model::{ItemId, Origin, Symbol};
use serde_json::{Value, json};

use crate::cli::{paths, render, running};

const SHOWN_SUSPECTS: usize = 3;

pub struct Outcome<'a> {
    pub file: &'a Path,
    pub name: Symbol,
    /// `None` for a property that nobody stated.
    pub id: Option<ItemId>,
    pub finding: Finding,
    /// `None` for a test.
    pub search: Option<ide::Outcome>,
    pub time: Duration,
}

impl Outcome<'_> {
    pub fn text(&self, analysis: &Analysis) -> String {
        let line = format!("  {:<9}  {}", self.finding.verdict.word(), self.name);
        if self.finding.verdict == Verdict::Passed {
            return line + &self.search.as_ref().map(|it| format!(" ({})", it.extent())).unwrap_or_default();
        }
        let stated = self.id.and_then(|id| place(analysis, id.whole())).map(|it| format!(" ({it})"));
        let suspect = |blame: &Blame| {
            Some(format!("  {} ({}): {}", blame.rule, place(analysis, blame.at)?, blame.evidence.as_ref()?))
        };
        let suspects: Vec<_> = self.finding.blame.iter().filter_map(suspect).take(SHOWN_SUSPECTS).collect();
        let mut account = running::account(&self.finding);
        if !suspects.is_empty() {
            account += &render::printable(&format!("\n\nLikeliest at fault:\n{}", suspects.join("\n")));
        }
        let indent = |line: &str| if line.is_empty() { "\n".into() } else { format!("\n      {line}") };
        let account: String = account.lines().map(indent).collect();
        let gap = if self.finding.drawing.is_empty() { "" } else { "\n" };
        format!("{line}{}{account}{gap}", stated.unwrap_or_default())
    }

    pub fn json(&self, analysis: &Analysis) -> Value {
        let mut line = json!({
            "file": paths::shown(self.file),
            "name": self.name.as_str(),
            "kind": if self.search.is_some() { "property" } else { "test" },
            "verdict": self.finding.verdict.word(),
            "cases": u8::from(self.finding.verdict != Verdict::Undecided),
            "millis": self.time.as_millis(),
        });
        if let Some(outcome) = &self.search {
            let effort = &outcome.search.effort;
            line["cases"] = json!(effort.cases);
            line["stepped"] = json!(effort.stepped);
            line["undecidedCases"] = json!(effort.undecided);
            line["size"] = json!(effort.size);
            line["complete"] = json!(effort.complete);
            let added = [outcome.opaque.base_type, outcome.opaque.constant].into_iter().flatten();
            line["opaque"] = added.map(|name| name.as_str()).collect();
        }
        if let Some(reason) = &self.finding.reason {
            line["reason"] = json!(reason);
        }
        if self.finding.verdict == Verdict::Failed {
            let blame = self.finding.blame.iter().filter_map(|blame| {
                let (at, suspect) = match &blame.evidence {
                    Some(evidence) => (blame.at, json!({ "name": blame.rule, "evidence": evidence })),
                    None => (blame.at.item.whole(), json!({ "name": blame.rule })),
                };
                Some(render::located(analysis, &analysis.locate(at)?, suspect))
            });
            line["blame"] = blame.collect();
            line["counterexample"] = json!(running::account(&self.finding));
        }
        line
    }
}

/// `file:line`
pub fn place(analysis: &Analysis, origin: Origin) -> Option<String> {
    let at = analysis.locate(origin)?;
    let line = analysis.lines(&at.path).line_col(at.range.start()).line + 1;
    Some(format!("{}:{line}", paths::shown(&at.path)))
}

pub fn count(outcomes: &[Outcome], verdict: Verdict) -> usize {
    outcomes.iter().filter(|outcome| outcome.finding.verdict == verdict).count()
}
