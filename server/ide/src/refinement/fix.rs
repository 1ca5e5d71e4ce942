//! The quick fix that gives a rule the premises that it lacks.

use refine::Obligation;
use text_size::{TextRange, TextSize};

use crate::{Analysis, Fix};

/// They go just above the rule's bar, with its indentation and its kind of line break.
pub(super) fn add_premises(analysis: &Analysis, obligation: &Obligation) -> Option<Fix> {
    let premises = Some(&obligation.premises).filter(|premises| !premises.is_empty())?;
    let rule = analysis.locate(obligation.at.item.whole())?;
    let text = &analysis.text(&rule.path)[rule.range];
    let lines = text.split_inclusive('\n').scan(rule.range.start(), |start, line| {
        *start += TextSize::of(line);
        Some((*start - TextSize::of(line), line))
    });
    let (start, bar) = lines.into_iter().find(|(_, line)| line.trim_start().starts_with("---"))?;
    let (indent, end) =
        (&bar[..bar.len() - bar.trim_start().len()], if bar.ends_with("\r\n") { "\r\n" } else { "\n" });
    let added = premises.iter().map(|premise| format!("{indent}{premise}{end}")).collect();
    let title = format!("Add the premise `{}`", premises.join(" ∧ "));
    Some(Fix { title, edits: vec![(TextRange::empty(start), added)] })
}
