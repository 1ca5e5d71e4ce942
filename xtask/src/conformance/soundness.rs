//! The search gives each typed language of the corpus its known verdict, and none is vacuous.

use anyhow::{Result, bail, ensure};
use model::Budget;
use notation::Printer;
use refute::{Options, Subject, Verdict};

use super::Conformance;
use crate::corpus::{self, Entry, Soundness};

/// A sound language spends all of its budget, and there are nearly 200. `bench mutants` searches them for longer.
const WORK_IF_SOUND: u64 = refute::QUICK_WORK / 16;

pub fn run(conformance: &mut Conformance) -> Result<()> {
    for entry in corpus::languages(&conformance.shared)? {
        conformance.case(&entry.name, model::on_large_stack(|| language(&entry)));
    }
    Ok(())
}

fn language(entry: &Entry) -> Result<()> {
    let subject = Subject::new(&lower::complete(&corpus::load(&entry.path)?.language));
    let names: Vec<_> = subject.properties().iter().map(|property| property.name.as_str()).collect();
    let expected: &[_] = if entry.soundness == Soundness::Moot { &[] } else { &["progress", "preservation"] };
    ensure!(names == expected, "its properties are {names:?}");

    let work = if entry.soundness == Soundness::Sound { WORK_IF_SOUND } else { refute::QUICK_WORK };
    let properties = subject.properties().iter();
    let chosen =
        properties.filter(|it| entry.soundness != Soundness::BreaksProgress || it.name == "progress");
    for property in chosen {
        let search =
            refute::search(&subject, property, &Options::default(), &mut Budget::uncancellable(work));
        match search.verdict {
            Verdict::Passed => {}
            Verdict::Failed(case) if entry.soundness == Soundness::Sound => {
                let found = refute::explain(
                    &subject,
                    property,
                    &case,
                    &mut Budget::uncancellable(refute::EXPLAIN_WORK),
                );
                bail!(
                    "{} fails: {}",
                    property.name,
                    found.summary(&Printer::new(&subject.language().grammar))
                );
            }
            Verdict::Failed(_) => return Ok(()),
            verdict => bail!("{} is {verdict:?}", property.name),
        }
    }
    ensure!(matches!(entry.soundness, Soundness::Sound | Soundness::Moot), "no counterexample was found");
    Ok(())
}
