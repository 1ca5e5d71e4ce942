//! The formatter. It changes only blanks and the lengths of bars, so every comment stays, and it
//! leaves an item that has a syntax error as it is.

mod functions;
mod lines;
mod queries;

use std::path::Path;

use lower::{ItemKind, Outline, Style};
use syntax::lan::{self, Kind, Node};
use syntax::{Kind as _, range};
use text_size::{TextRange, TextSize};
use unicode_width::UnicodeWidthStr;

use super::{Edit, line_break, line_start};
use crate::Analysis;

const SHORTEST_BAR: usize = 3;
const BEFORE_ANNOTATIONS: usize = 4;
const TAB: usize = 4;

impl Analysis {
    /// In order, and none if the file is formatted.
    pub fn format(&self, path: &Path) -> Vec<Edit> {
        let (db, file, text) = (self.db(), self.file(path), self.text(path));
        // A program's blanks may mean something. A buffer that is not yet saved has no extension.
        if matches!(file.kind(db), db::Kind::Other | db::Kind::Ott) && path.extension().is_some() {
            Vec::new()
        } else if file.is_definition(db) {
            format_definition(text, db::outline(db, file))
        } else {
            format_script(text, file.kind(db))
        }
    }
}

pub(super) fn format_definition(text: &str, outline: &Outline) -> Vec<Edit> {
    let mut edits = tidy(text);
    for entry in &outline.entries {
        let item = Item { text, start: entry.range.start() };
        item.format(outline.style, entry.kind, &text[entry.range], &mut edits);
    }
    ordered(text, edits)
}

/// A `.lsql` or `.fun` file.
fn format_script(text: &str, kind: db::Kind) -> Vec<Edit> {
    let laid_out: Vec<Vec<Edit>> = match kind {
        // Columns are counted from line feeds.
        _ if text.split('\r').skip(1).any(|rest| !rest.starts_with('\n')) => Vec::new(),
        // Where a broken statement ends depends on the layout of those after it.
        db::Kind::Lsql => Vec::from_iter(sound(text, 0.into(), syntax::lsql::parse(text))),
        _ => (syntax::fun::items(text).into_iter())
            .filter_map(|item| sound(text, item.start(), syntax::fun::parse_item(&text[item])))
            .collect(),
    };
    let spans = laid_out.iter().filter_map(|edits| Some(edits.first()?.0.cover(edits.last()?.0)));
    let (spans, mut edits): (Vec<_>, _) = (spans.collect(), tidy(text));
    edits.retain(|(range, _)| {
        let next = spans.get(spans.partition_point(|span| span.end() <= range.start()));
        next.is_none_or(|span| range.start() < span.start())
    });
    edits.extend(laid_out.into_iter().flatten());
    ordered(text, edits)
}

fn sound<K: lines::Layout>(text: &str, offset: TextSize, parse: syntax::Parse<K>) -> Option<Vec<Edit>> {
    parse.faults.is_empty().then(|| lines::lay_out(text, offset, &parse.tree()))
}

fn ordered(text: &str, mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.retain(|(range, new)| text[*range] != *new);
    edits.sort_by_key(|(range, _)| (range.start(), range.end()));
    edits
}

/// No blanks end a line, no two blank lines meet, and one line break ends the file.
fn tidy(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    let last = text.trim_end_matches([' ', '\t', '\r', '\n']).len().max(first);
    let (mut at, mut after_blank) = (first, true);
    for line in text[first..last].split_inclusive('\n') {
        let whole = line.trim_end_matches(['\r', '\n']);
        let kept = whole.trim_end_matches([' ', '\t']).len();
        let end = if kept == 0 && after_blank { line.len() } else { whole.len() };
        edits.extend((kept < end).then(|| (range(at + kept, at + end), String::new())));
        (at, after_blank) = (at + line.len(), kept == 0);
    }
    let ending = if last == first { "" } else { line_break(text) };
    edits.push((range(last, text.len()), ending.into()));
    edits
}

/// The ranges of its tree count from `start`.
struct Item<'t> {
    text: &'t str,
    start: TextSize,
}

impl Item<'_> {
    fn format(&self, style: Style, kind: ItemKind, source: &str, edits: &mut Vec<Edit>) {
        let has_layout = matches!(kind, ItemKind::Grammar | ItemKind::Rule | ItemKind::Property);
        if !has_layout || !source.contains('\n') || !self.starts_line(TextSize::default()) {
            return;
        }
        let parse = lan::parse(style, kind, source);
        match kind {
            _ if !parse.faults.is_empty() => {}
            ItemKind::Grammar => edits.extend(self.productions(&parse.tree()).unwrap_or_default()),
            _ => edits.extend(self.bar(&parse.tree()).unwrap_or_default()),
        }
    }

    /// What precedes the offset on its line.
    fn before(&self, offset: TextSize) -> &str {
        let offset = self.start + offset;
        &self.text[TextRange::new(line_start(self.text, offset), offset)]
    }

    fn starts_line(&self, offset: TextSize) -> bool {
        self.before(offset).chars().all(syntax::is_blank)
    }

    fn column(&self, offset: TextSize) -> usize {
        let mut parts = self.before(offset).trim_start_matches('\u{feff}').split('\t');
        let first = parts.next().unwrap_or_default().width();
        parts.fold(first, |column, part| (column / TAB + 1) * TAB + part.width())
    }

    fn blanks_before(&self, offset: TextSize, count: usize) -> Edit {
        let before = self.before(offset);
        let blanks = TextSize::of(before) - TextSize::of(before.trim_end_matches([' ', '\t']));
        (TextRange::at(self.start + offset - blanks, blanks), " ".repeat(count))
    }

    /// The bar is as long as the longest line of its rule, and one blank precedes the name.
    fn bar(&self, tree: &Node) -> Option<Vec<Edit>> {
        let own =
            |kind| tree.children_with_tokens().find(|child| child.kind() == kind).map(|it| it.text_range());
        let bar = own(Kind::Bar)?;
        let formulas = tree.children().filter(|it| matches!(it.kind(), Kind::Premise | Kind::Conclusion));
        let tokens = formulas.flat_map(|it| it.descendants_with_tokens()).filter_map(|it| it.into_token());
        let ends: Vec<_> =
            tokens.filter(|it| !it.kind().is_trivia()).map(|it| it.text_range().end()).collect();
        let breaks =
            |pair: &[TextSize]| self.text[TextRange::new(pair[0], pair[1]) + self.start].contains('\n');
        let line_ends = ends.windows(2).filter(|pair| breaks(pair)).map(|pair| &pair[0]).chain(ends.last());
        let widest = line_ends.map(|end| self.column(*end)).max()?;
        let length = widest.saturating_sub(self.column(bar.start())).max(SHORTEST_BAR);
        let dash = self.text[bar + self.start].chars().next()?;
        let mut edits = vec![(bar + self.start, dash.to_string().repeat(length))];
        edits.extend(own(Kind::RuleName).map(|name| self.blanks_before(name.start(), 1)));
        Some(edits)
    }

    /// A `|` that starts a line goes under the `=` of `::=`. The annotations of the productions
    /// that have a line to themselves start in one column.
    fn productions(&self, tree: &Node) -> Option<Vec<Edit>> {
        let parts: Vec<_> = tree.children_with_tokens().filter(|it| !it.kind().is_trivia()).collect();
        let margin =
            self.column(parts.iter().find(|it| it.kind() == Kind::DefinedAs)?.text_range().end()) - 1;
        let breaks = |from, to| self.text[TextRange::new(from, to) + self.start].contains('\n');
        let (mut edits, mut annotated) = (Vec::new(), Vec::new());
        for (index, pair) in parts.windows(2).enumerate() {
            let (sign, production) = (pair[0].text_range(), pair[1].text_range());
            let leads = match pair[0].kind() {
                Kind::DefinedAs => true,
                Kind::Pipe => index > 0 && breaks(parts[index - 1].text_range().end(), sign.start()),
                _ => false,
            };
            if leads && pair[0].kind() == Kind::Pipe {
                edits.push(self.blanks_before(sign.start(), margin));
            }
            if !leads || breaks(sign.end(), production.start()) {
                continue;
            }
            edits.push(self.blanks_before(production.start(), 1));
            let is_alone =
                parts.get(index + 2).is_none_or(|it| breaks(production.end(), it.text_range().start()));
            let annotation =
                pair[1].as_node().and_then(|it| it.children().find(|it| it.kind() == Kind::Annotation));
            if let Some(at) = annotation.map(|it| it.text_range().start())
                && let body = self.text[TextRange::new(production.start(), at) + self.start]
                    .trim_end_matches([' ', '\t'])
                && is_alone
                && !body.contains(['\n', '\t'])
                && !body.is_empty()
            {
                annotated.push((at, body.width()));
            }
        }
        let widest = annotated.iter().map(|(_, width)| *width).max().unwrap_or_default();
        let align = |(at, width)| self.blanks_before(at, widest - width + BEFORE_ANNOTATIONS);
        edits.extend(annotated.into_iter().map(align));
        Some(edits)
    }
}
