//! `ide`'s answers as the protocol spells them.

use std::path::Path;

use ide::{Analysis, Block, Command, Report, TextRange, TextSize};
use model::{FileId, ItemId, Severity};
use serde_json::{Value, json};
use tower_lsp_server::ls_types as lsp;

use super::{documents::Documents, positions::Encoding};

pub const COMMANDS: [(Command, &str); 8] = [
    (Command::RunTest, "langlens.runTest"),
    (Command::RunQuery, "langlens.runQuery"),
    (Command::SearchDeeper, "langlens.searchDeeper"),
    (Command::ShowSmt, "langlens.showSmt"),
    (Command::RunProgram, "langlens.runProgram"),
    (Command::SearchProgram, "langlens.searchProgram"),
    (Command::Tabulate(ide::FIRST_ROWS), "langlens.tabulate"),
    (Command::Graph(ide::FIRST_STATES), "langlens.graph"),
];

/// A snapshot, with what is needed to speak of places in it.
pub struct View<'a> {
    pub analysis: &'a Analysis,
    pub documents: &'a Documents,
    pub encoding: Encoding,
}

impl View<'_> {
    pub fn offset(&self, path: &Path, position: lsp::Position) -> TextSize {
        self.encoding.offset(self.analysis.text(path), position)
    }

    pub fn range(&self, path: &Path, range: TextRange) -> lsp::Range {
        self.ranges(path)(range)
    }

    /// Looks the file up once, for many ranges.
    pub fn ranges(&self, path: &Path) -> impl Fn(TextRange) -> lsp::Range {
        let (encoding, lines) = (self.encoding, self.analysis.lines(path));
        move |range| encoding.range(lines, range)
    }

    pub fn location(&self, at: &ide::Location) -> Option<lsp::Location> {
        Some(lsp::Location::new(self.documents.uri(&at.path)?, self.range(&at.path, at.range)))
    }

    pub fn diagnostic(&self, diagnostic: &ide::Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.related.iter().filter_map(|(at, message)| {
            Some(lsp::DiagnosticRelatedInformation { location: self.location(at)?, message: message.clone() })
        });
        let dimmed = [ide::UNUSED_RULE, ide::UNREACHED].contains(&diagnostic.code);
        lsp::Diagnostic {
            range: self.range(&diagnostic.at.path, diagnostic.at.range),
            severity: Some(match diagnostic.code.severity {
                _ if dimmed => lsp::DiagnosticSeverity::HINT,
                Severity::Error => lsp::DiagnosticSeverity::ERROR,
                Severity::Warning => lsp::DiagnosticSeverity::WARNING,
                Severity::Info => lsp::DiagnosticSeverity::INFORMATION,
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.code.name.into())),
            tags: dimmed.then(|| vec![lsp::DiagnosticTag::UNNECESSARY]),
            source: Some("langlens".into()),
            message: match &diagnostic.help {
                Some(help) => format!("{}\n{help}", diagnostic.message),
                None => diagnostic.message.clone(),
            },
            related_information: Some(related.collect()).filter(|related: &Vec<_>| !related.is_empty()),
            ..lsp::Diagnostic::default()
        }
    }

    pub fn hover(&self, path: &Path, hover: ide::Hover) -> lsp::Hover {
        let value = hover.blocks.iter().map(markdown).collect::<Vec<_>>().join("\n\n");
        lsp::Hover {
            contents: lsp::HoverContents::Markup(lsp::MarkupContent {
                kind: lsp::MarkupKind::Markdown,
                value,
            }),
            range: Some(self.range(path, hover.range)),
        }
    }

    pub fn lens(&self, path: &Path, lens: ide::Lens) -> Option<lsp::CodeLens> {
        let (_, command) = COMMANDS.iter().find(|(command, _)| *command == lens.command)?;
        let owner = self.analysis.db().file_by_id(lens.item.file).path(self.analysis.db());
        let item = format!("{:x}-{}", lens.item.key, lens.item.occurrence);
        let arguments = vec![json!(self.documents.uri(owner)?), json!(item)];
        Some(lsp::CodeLens {
            range: self.range(path, lens.range),
            command: Some(lsp::Command::new(lens.title, (*command).into(), Some(arguments))),
            data: None,
        })
    }

    pub fn fix(&self, path: &Path, fix: ide::Fix) -> Option<lsp::CodeActionOrCommand> {
        let edits = (self.documents.uri(path)?, self.edits(path, fix.edits));
        Some(lsp::CodeActionOrCommand::CodeAction(lsp::CodeAction {
            title: fix.title,
            kind: Some(lsp::CodeActionKind::QUICKFIX),
            edit: Some(lsp::WorkspaceEdit::new([edits].into())),
            ..lsp::CodeAction::default()
        }))
    }

    pub fn creation(&self, file: ide::NewFile) -> Option<lsp::CodeActionOrCommand> {
        let uri = self.documents.uri(&file.path)?;
        let create =
            lsp::ResourceOp::Create(lsp::CreateFile { uri: uri.clone(), options: None, annotation_id: None });
        let write = lsp::TextDocumentEdit {
            text_document: lsp::OptionalVersionedTextDocumentIdentifier { uri, version: None },
            edits: vec![lsp::OneOf::Left(lsp::TextEdit::new(lsp::Range::default(), file.text))],
        };
        let changes =
            vec![lsp::DocumentChangeOperation::Op(create), lsp::DocumentChangeOperation::Edit(write)];
        let document_changes = Some(lsp::DocumentChanges::Operations(changes));
        Some(lsp::CodeActionOrCommand::CodeAction(lsp::CodeAction {
            title: file.title,
            kind: Some(lsp::CodeActionKind::QUICKFIX),
            edit: Some(lsp::WorkspaceEdit { document_changes, ..lsp::WorkspaceEdit::default() }),
            ..lsp::CodeAction::default()
        }))
    }

    pub fn report(&self, report: &Report) -> Value {
        let row = |row: &ide::Row| {
            let location = row.location.as_ref().and_then(|at| self.location(at));
            without_nulls(json!({ "cells": row.cells, "location": location }))
        };
        let section = |section: &ide::Section| {
            let mut object = json!({ "heading": section.heading, "text": section.text });
            if !section.figures.is_empty() {
                object["figures"] = section.figures.iter().map(|figure| self.figure(figure)).collect();
            }
            if !section.columns.is_empty() {
                object["columns"] = json!(section.columns);
                object["rows"] = section.rows.iter().map(row).collect();
                object["total"] = section.total.max(section.rows.len()).into();
            }
            without_nulls(object)
        };
        without_nulls(json!({
            "title": report.title,
            "verdict": report.verdict.map(ide::Verdict::word),
            "sections": report.sections.iter().map(section).collect::<Value>(),
        }))
    }
}

const MOST_ROWS: u32 = 25_600;

/// Takes the size, which a table or a graph may be asked for with, off the arguments of a command.
pub fn with_rows(command: Command, arguments: &mut Vec<Value>) -> Command {
    let sized = match command {
        Command::Tabulate(_) => Command::Tabulate,
        Command::Graph(_) => Command::Graph,
        _ => return command,
    };
    let size = arguments.pop_if(|last| last.is_u64()).and_then(|size| size.as_u64());
    size.map_or(command, |size| sized(size.min(MOST_ROWS.into()) as u32))
}

/// Gives a table that may go on the command that asks for more of it.
pub fn with_more(mut report: Value, command: Command, asked: &lsp::ExecuteCommandParams) -> Value {
    let table = &report["sections"][0];
    if let Command::Tabulate(rows @ ..MOST_ROWS) = command
        && table["total"].as_u64() > table["rows"].as_array().map(|rows| rows.len() as u64)
    {
        let arguments = [&asked.arguments[..], &[json!(4 * rows.max(1))]].concat();
        report["more"] = json!(lsp::Command::new("More rows".into(), asked.command.clone(), Some(arguments)));
    }
    report
}

/// Reads what [`View::lens`] wrote.
pub fn item(file: FileId, text: &str) -> Option<ItemId> {
    let (key, occurrence) = text.split_once('-')?;
    Some(ItemId { file, key: u64::from_str_radix(key, 16).ok()?, occurrence: occurrence.parse().ok()? })
}

/// A report as a message, for an editor that has no view of its own for one.
pub fn summary(report: &Report) -> String {
    const ROWS: usize = 20;
    let mut lines = vec![match report.verdict {
        Some(verdict) => format!("{}: {}", report.title, verdict.word()),
        None => report.title.clone(),
    }];
    for section in &report.sections {
        lines.extend(section.heading.iter().chain(&section.text).cloned());
        lines.extend((!section.columns.is_empty()).then(|| section.columns.join("  ")));
        lines.extend(section.rows.iter().take(ROWS).map(|row| row.cells.join("  ")));
        lines.extend((section.total > ROWS).then(|| format!("and {} more", section.total - ROWS)));
    }
    lines.join("\n")
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

fn markdown(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("**{}**", escaped(text)),
        Block::Text(text) => text.lines().map(escaped).collect::<Vec<_>>().join("  \n"),
        Block::Code(code) => {
            let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            format!("{fence}lan\n{}\n{fence}", code.trim_end())
        }
    }
}

/// One line in which only paired backticks mean anything.
fn escaped(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    let parts: Vec<_> = text.trim().split('`').collect();
    // An empty part inside the line would put two backticks together, and shift the pairs.
    let paired = parts.len() % 2 == 1 && parts.iter().skip(1).rev().skip(1).all(|part| !part.is_empty());
    let plain = |part: &str| -> String {
        let escape = |it: char| "\\`*_[]<>&#|~!$=+-".contains(it).then_some('\\').into_iter().chain([it]);
        part.chars().flat_map(escape).collect()
    };
    if !paired {
        return plain(&text);
    }
    let part = |(index, part): (usize, &&str)| if index % 2 == 0 { plain(part) } else { format!("`{part}`") };
    parts.iter().enumerate().map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_is_never_markup() {
        let text = |text: &str| markdown(&Block::Text(text.into()));
        assert_eq!(text("`a*b` is [x](y) <b>"), r"`a*b` is \[x\](y) \<b\>");
        assert_eq!(text("`a`` <b> `c"), r"\`a\`\` \<b\> \`c");
        assert_eq!(text("` <b>"), r"\` \<b\>");
        assert_eq!(markdown(&Block::Code("```\n<b>".into())), "````lan\n```\n<b>\n````");
    }
}
