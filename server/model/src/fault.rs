//! Findings as data. They are placed and rendered late.

use std::fmt::Display;

use crate::{Origin, wording::did_you_mean};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// A kind of finding. Declare one with [`code!`](crate::code).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
}

/// Declares a [`Code`]. It does not compile until `docs/diagnostics/` has the code's page.
#[macro_export]
macro_rules! code {
    ($severity:ident, $name:literal) => {{
        const _: &str =
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnostics/", $name, ".md"));
        $crate::Code { name: $name, severity: $crate::Severity::$severity }
    }};
}

/// A finding. Readers, which run before there is a model, place theirs at a text range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault<At = Origin> {
    pub code: Code,
    pub at: At,
    /// What is wrong, in one line of plain text with the user's own text in backticks.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    pub related: Vec<(At, String)>,
}

impl<At> Fault<At> {
    pub fn new(code: Code, at: At, message: impl Into<String>) -> Fault<At> {
        Fault { code, at, message: message.into(), help: None, related: Vec::new() }
    }

    pub fn help(mut self, help: impl Into<String>) -> Fault<At> {
        self.help = Some(help.into());
        self
    }

    /// Offers what may be meant, if anything, in the place of the help so far.
    pub fn suggest(self, meant: Option<impl Display>) -> Fault<At> {
        Fault { help: meant.map(did_you_mean).or(self.help), ..self }
    }

    pub fn related(mut self, at: At, message: impl Into<String>) -> Fault<At> {
        self.related.push((at, message.into()));
        self
    }

    /// The same finding, placed in other terms. A related note that has no such place is left out.
    pub fn moved<To>(&self, to: impl Fn(&At) -> Option<To>) -> Option<Fault<To>> {
        let related = self.related.iter().filter_map(|(at, message)| Some((to(at)?, message.clone())));
        let (message, help) = (self.message.clone(), self.help.clone());
        Some(Fault { code: self.code, at: to(&self.at)?, message, help, related: related.collect() })
    }
}

/// The candidate that `word` is likeliest a misspelling of, for "did you mean".
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = word.chars().count();
    let allowed = (length / 3).clamp(usize::from(length > 1), 3);
    let folded = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
