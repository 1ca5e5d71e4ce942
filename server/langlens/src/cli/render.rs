//! Findings as source excerpts, and as JSON.

use std::io::{IsTerminal, stderr, stdout};

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};
use ide::{Analysis, Diagnostic, Location, TextRange, TextSize};
use line_index::{LineIndex, WideEncoding};
use model::{Fault, Severity};
use serde_json::{Value, json};

use super::paths::shown;

/// A snippet costs as much as all the text between its marks, so those further apart get one each.
const NEAR_BYTES: u32 = 16 << 10;

/// A named text.
struct Source<'a> {
    name: String,
    text: &'a str,
    lines: &'a LineIndex,
}

impl<'a> Source<'a> {
    fn of(analysis: &'a Analysis, at: &Location) -> Source<'a> {
        Source { name: shown(&at.path), text: analysis.text(&at.path), lines: analysis.lines(&at.path) }
    }

    /// Only the lines that hold the marks, so that an excerpt costs nothing for the file's size.
    fn snippet(self, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
        let whole = marks.iter().map(|mark| mark.range).reduce(TextRange::cover).unwrap_or_default();
        let first = self.lines.line_col(whole.start());
        let start = usize::from(whole.start()) - first.col as usize;
        let end = usize::from(whole.end());
        let end = self.text[end..].find('\n').map_or(self.text.len(), |length| end + length);
        let annotation = |mark: &Mark<'a>| {
            let range = (mark.range - TextSize::new(start as u32)).into();
            match mark.label {
                Some(label) => AnnotationKind::Context.span(range).label(label),
                None => AnnotationKind::Primary.span(range),
            }
        };
        Snippet::source(&self.text[start..end])
            .path(self.name)
            .line_start(first.line as usize + 1)
            .annotations(marks.iter().map(annotation))
    }
}

/// The finding's own place has no label.
struct Mark<'a> {
    range: TextRange,
    label: Option<&'a str>,
}

pub fn excerpt(analysis: &Analysis, diagnostic: &Diagnostic) -> String {
    let mut files = vec![(&diagnostic.at, vec![Mark { range: diagnostic.at.range, label: None }])];
    for (at, label) in &diagnostic.related {
        let mark = Mark { range: at.range, label: Some(label) };
        let is_near =
            |other: &Location| u32::from(other.range.start()).abs_diff(at.range.start().into()) < NEAR_BYTES;
        match files.iter_mut().find(|(first, _)| first.path == at.path && is_near(first)) {
            Some((_, marks)) => marks.push(mark),
            None => files.push((at, vec![mark])),
        }
    }
    render(diagnostic, files.iter().map(|(at, marks)| Source::of(analysis, at).snippet(marks)).collect())
}

/// A finding in a text that is in no file, such as an argument.
pub fn inline(name: &str, text: &str, fault: &Fault<TextRange>) -> String {
    let related = fault.related.iter().map(|(range, label)| Mark { range: *range, label: Some(label) });
    let marks: Vec<_> = std::iter::once(Mark { range: fault.at, label: None }).chain(related).collect();
    let lines = LineIndex::new(text);
    render(fault, vec![Source { name: name.into(), text, lines: &lines }.snippet(&marks)])
}

fn render<'a, At>(fault: &'a Fault<At>, snippets: Vec<Snippet<'a, Annotation<'a>>>) -> String {
    let level = match fault.code.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let group = level.primary_title(&fault.message).id(fault.code.name).elements(snippets);
    let group = group.elements(fault.help.iter().map(|help| Level::HELP.message(printable(help))));
    let coloured = stdout().is_terminal() && stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
}

/// A file's text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

pub fn json(analysis: &Analysis, diagnostic: &Diagnostic) -> Value {
    let related =
        diagnostic.related.iter().map(|(at, message)| located(analysis, at, json!({ "message": message })));
    let severity = match diagnostic.code.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "info",
    };
    let fields = json!({
        "severity": severity,
        "code": diagnostic.code.name,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "related": related.collect::<Vec<_>>(),
    });
    located(analysis, &diagnostic.at, fields)
}

/// Adds a place to an object. Lines and columns count from 1, and columns count characters.
pub fn located(analysis: &Analysis, at: &Location, mut object: Value) -> Value {
    let lines = analysis.lines(&at.path);
    object["file"] = shown(&at.path).into();
    for (offset, line, column) in
        [(at.range.start(), "line", "column"), (at.range.end(), "endLine", "endColumn")]
    {
        let place = lines.line_col(offset);
        object[line] = (place.line + 1).into();
        object[column] =
            (lines.to_wide(WideEncoding::Utf32, place).map_or(place.col, |it| it.col) + 1).into();
    }
    object
}
