//! Navigation and help with typing, as the protocol spells them.

use std::{collections::HashMap, path::Path};

use ide::{Class, Completion, Edit, Heading, Offer, TextRange, TextSize};
use tower_lsp_server::ls_types::{
    self as lsp, CompletionItemKind as Item, SemanticTokenType as Token, SymbolKind,
};

use super::convert::View;

/// A token's type is its position here.
const CLASSES: [(Class, Token, SymbolKind, Item); 10] = [
    (Class::Category, Token::TYPE, SymbolKind::ENUM, Item::ENUM),
    (Class::Constructor, Token::ENUM_MEMBER, SymbolKind::CONSTRUCTOR, Item::CONSTRUCTOR),
    (Class::Judgment, Token::KEYWORD, SymbolKind::INTERFACE, Item::INTERFACE),
    (Class::Rule, Token::METHOD, SymbolKind::METHOD, Item::METHOD),
    (Class::Function, Token::FUNCTION, SymbolKind::FUNCTION, Item::FUNCTION),
    (Class::Abbreviation, Token::MACRO, SymbolKind::CONSTANT, Item::CONSTANT),
    (Class::Variable, Token::VARIABLE, SymbolKind::VARIABLE, Item::VARIABLE),
    (Class::Table, Token::STRUCT, SymbolKind::STRUCT, Item::STRUCT),
    (Class::Column, Token::PROPERTY, SymbolKind::FIELD, Item::FIELD),
    (Class::Field, Token::PARAMETER, SymbolKind::FIELD, Item::FIELD),
];

fn row(class: Class) -> usize {
    CLASSES.iter().position(|row| row.0 == class).expect("every class has a row")
}

pub fn capabilities() -> lsp::ServerCapabilities {
    let legend = lsp::SemanticTokensLegend {
        token_types: CLASSES.iter().map(|row| row.1.clone()).collect(),
        token_modifiers: vec![lsp::SemanticTokenModifier::DECLARATION],
    };
    let full = Some(lsp::SemanticTokensFullOptions::Delta { delta: Some(true) });
    let rename =
        lsp::RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    lsp::ServerCapabilities {
        references_provider: Some(lsp::OneOf::Left(true)),
        document_highlight_provider: Some(lsp::OneOf::Left(true)),
        document_symbol_provider: Some(lsp::OneOf::Left(true)),
        workspace_symbol_provider: Some(lsp::OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        rename_provider: Some(lsp::OneOf::Right(rename)),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: Some(vec!["\\".into(), "@".into()]),
            ..Default::default()
        }),
        semantic_tokens_provider: Some(
            lsp::SemanticTokensOptions { legend, full, ..Default::default() }.into(),
        ),
        inlay_hint_provider: Some(lsp::OneOf::Left(true)),
        document_formatting_provider: Some(lsp::OneOf::Left(true)),
        document_on_type_formatting_provider: Some(lsp::DocumentOnTypeFormattingOptions {
            first_trigger_character: " ".into(),
            more_trigger_character: None,
        }),
        ..Default::default()
    }
}

impl View<'_> {
    pub fn edits(&self, path: &Path, edits: impl IntoIterator<Item = Edit>) -> Vec<lsp::TextEdit> {
        let range = self.ranges(path);
        edits.into_iter().map(|(at, text)| lsp::TextEdit::new(range(at), text)).collect()
    }

    pub fn highlights(&self, path: &Path, at: lsp::Position) -> Vec<lsp::DocumentHighlight> {
        let highlight = |mention: ide::Mention| lsp::DocumentHighlight {
            range: self.range(path, mention.range),
            kind: Some(match mention.declares {
                true => lsp::DocumentHighlightKind::WRITE,
                false => lsp::DocumentHighlightKind::READ,
            }),
        };
        self.analysis.highlights(path, self.offset(path, at)).into_iter().map(highlight).collect()
    }

    /// A file that was never formatted has an edit on most lines, and those cost more to send than its text.
    pub fn formatting(&self, path: &Path) -> Vec<lsp::TextEdit> {
        const MOST_EDITS: usize = 500;
        let edits = self.analysis.format(path);
        if edits.len() <= MOST_EDITS {
            return self.edits(path, edits);
        }
        let text = self.analysis.text(path);
        self.edits(path, [(TextRange::up_to(TextSize::of(text)), ide::apply(text, edits))])
    }

    #[expect(deprecated, reason = "the field must be given")]
    pub fn headings(&self, path: &Path, headings: Vec<Heading>) -> Vec<lsp::DocumentSymbol> {
        let range = self.ranges(path);
        let symbol = |heading: Heading| lsp::DocumentSymbol {
            name: heading.name,
            detail: None,
            kind: CLASSES[row(heading.class)].2,
            tags: None,
            deprecated: None,
            range: range(heading.range),
            selection_range: range(heading.focus),
            children: (!heading.children.is_empty()).then(|| self.headings(path, heading.children)),
        };
        headings.into_iter().map(symbol).collect()
    }

    pub fn symbols(&self, query: &str) -> Vec<lsp::WorkspaceSymbol> {
        let symbol = |(heading, at): (Heading, ide::Location)| {
            Some(lsp::WorkspaceSymbol {
                name: heading.name,
                kind: CLASSES[row(heading.class)].2,
                tags: None,
                container_name: None,
                location: lsp::OneOf::Left(self.location(&at)?),
                data: None,
            })
        };
        self.analysis.workspace_symbols(query).into_iter().filter_map(symbol).collect()
    }

    pub fn folds(&self, path: &Path) -> Vec<lsp::FoldingRange> {
        let fold = |fold: TextRange| {
            let lsp::Range { start, end } = self.range(path, fold);
            let is_comment = self.analysis.text(path)[fold].trim_start().starts_with(['/', '#']);
            let kind = is_comment.then_some(lsp::FoldingRangeKind::Comment);
            lsp::FoldingRange { start_line: start.line, end_line: end.line, kind, ..Default::default() }
        };
        self.analysis.folds(path).into_iter().map(fold).collect()
    }

    pub fn rename(&self, path: &Path, at: lsp::Position, new: &str) -> Result<lsp::WorkspaceEdit, String> {
        let mut changes = HashMap::<_, Vec<_>>::new();
        for places in
            self.analysis.rename(path, self.offset(path, at), new)?.chunk_by(|a, b| a.0.path == b.0.path)
        {
            let path = &places[0].0.path;
            let uri = self.documents.uri(path).ok_or("a file that must change has no URI")?;
            changes.insert(uri, self.edits(path, places.iter().map(|(at, text)| (at.range, text.clone()))));
        }
        Ok(lsp::WorkspaceEdit::new(changes))
    }

    /// A client that cannot show why it is disabled gets no action.
    pub fn conversion(
        &self,
        path: &Path,
        range: TextRange,
        shows_disabled: bool,
    ) -> Option<lsp::CodeActionOrCommand> {
        let mut action = lsp::CodeAction {
            title: "Convert this file to paper style".into(),
            kind: Some(lsp::CodeActionKind::REFACTOR_REWRITE),
            ..Default::default()
        };
        match self.analysis.conversion(path, range)? {
            Ok(edit) => {
                action.edit = Some(lsp::WorkspaceEdit::new(
                    [(self.documents.uri(path)?, self.edits(path, [edit]))].into(),
                ))
            }
            Err(reason) if shows_disabled => action.disabled = Some(lsp::CodeActionDisabled { reason }),
            Err(_) => return None,
        }
        Some(action.into())
    }

    pub fn completions(&self, path: &Path, at: lsp::Position, snippets: bool) -> lsp::CompletionList {
        let found = self.analysis.completions(path, self.offset(path, at));
        let range = self.range(path, found.range);
        let item = |(rank, item): (usize, Completion)| {
            let is_snippet = snippets && item.pieces.iter().any(|(_, is_place)| *is_place);
            let text = match is_snippet {
                true => snippet(&item.pieces),
                false => item.pieces.into_iter().map(|(text, _)| text).collect(),
            };
            lsp::CompletionItem {
                label: item.label,
                kind: Some(match item.offer {
                    Offer::Name(class) => CLASSES[row(class)].3,
                    Offer::Keyword => Item::KEYWORD,
                    Offer::Symbol => Item::OPERATOR,
                }),
                detail: Some(item.detail).filter(|detail| !detail.is_empty()),
                filter_text: Some(item.key),
                sort_text: Some(format!("{rank:03}")),
                insert_text_format: is_snippet.then_some(lsp::InsertTextFormat::SNIPPET),
                text_edit: Some(lsp::TextEdit::new(range, text).into()),
                ..Default::default()
            }
        };
        let items = found.items.into_iter().enumerate().map(item).collect();
        lsp::CompletionList { is_incomplete: found.is_cut_short, items }
    }

    pub fn tokens(&self, path: &Path) -> Vec<lsp::SemanticToken> {
        let (mut position, mut previous) =
            (self.encoding.in_order(self.analysis.text(path)), lsp::Position::default());
        let token = |mention: &ide::Mention| {
            let (start, end) = (position(mention.range.start()), position(mention.range.end()));
            let previous = std::mem::replace(&mut previous, start);
            lsp::SemanticToken {
                delta_line: start.line - previous.line,
                delta_start: start.character
                    - if start.line == previous.line { previous.character } else { 0 },
                length: end.character.saturating_sub(start.character),
                token_type: row(mention.class()) as u32,
                token_modifiers_bitset: mention.declares.into(),
            }
        };
        self.analysis.semantic_tokens(path).map(token).collect()
    }

    pub fn hints(&self, path: &Path, range: lsp::Range) -> Vec<lsp::InlayHint> {
        let hint = |hint: ide::Hint| lsp::InlayHint {
            position: self.range(path, TextRange::empty(hint.at)).start,
            label: hint.label.into(),
            kind: Some(if hint.is_type { lsp::InlayHintKind::TYPE } else { lsp::InlayHintKind::PARAMETER }),
            text_edits: None,
            tooltip: None,
            padding_left: Some(hint.is_type),
            padding_right: Some(!hint.is_type),
            data: None,
        };
        let range = self.encoding.text_range(self.analysis.text(path), range);
        self.analysis.hints(path, range).into_iter().map(hint).collect()
    }
}

/// In which a user's `$`, `}` and `\` stay text.
fn snippet(pieces: &[(String, bool)]) -> String {
    let mut places = 0;
    let piece = |(text, is_place): &(String, bool)| {
        let text = text.replace('\\', r"\\").replace('$', r"\$").replace('}', r"\}");
        places += usize::from(*is_place);
        if *is_place { format!("${{{places}:{text}}}") } else { text }
    };
    pieces.iter().map(piece).collect()
}
