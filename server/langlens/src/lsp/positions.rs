//! Between byte offsets and the protocol's lines and columns. No other module converts.

use ide::{TextRange, TextSize};
use line_index::{LineIndex, WideEncoding};
use tower_lsp_server::ls_types::{Position, Range};

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    /// A position past the end of a line or of the text means that end. One inside a character
    /// means its start.
    pub fn offset(self, text: &str, position: Position) -> TextSize {
        let mut lines = text.split_inclusive('\n');
        let mut offset: TextSize = lines.by_ref().take(position.line as usize).map(TextSize::of).sum();
        let mut column = 0;
        for character in lines.next().unwrap_or_default().trim_end_matches(['\n', '\r']).chars() {
            column += self.width(character);
            if column > position.character as usize {
                break;
            }
            offset += TextSize::of(character);
        }
        offset
    }

    fn width(self, character: char) -> usize {
        match self {
            Encoding::Utf8 => character.len_utf8(),
            Encoding::Utf16 => character.len_utf16(),
        }
    }

    /// Converts many offsets in one pass over the text. One that goes back counts as the one before it.
    pub fn in_order(self, text: &str) -> impl FnMut(TextSize) -> Position {
        let (mut passed, mut position) = (TextSize::default(), Position::default());
        move |offset| {
            let offset = offset.max(passed);
            for character in text[TextRange::new(passed, offset)].chars() {
                position = match character {
                    '\n' => Position::new(position.line + 1, 0),
                    _ => Position::new(position.line, position.character + self.width(character) as u32),
                };
            }
            passed = offset;
            position
        }
    }

    pub fn text_range(self, text: &str, range: Range) -> TextRange {
        TextRange::empty(self.offset(text, range.start)).cover_offset(self.offset(text, range.end))
    }

    pub fn range(self, lines: &LineIndex, range: TextRange) -> Range {
        Range::new(self.position(lines, range.start()), self.position(lines, range.end()))
    }

    fn position(self, lines: &LineIndex, offset: TextSize) -> Position {
        let place = lines.line_col(offset);
        let wide = lines.to_wide(WideEncoding::Utf16, place).filter(|_| self == Encoding::Utf16);
        Position::new(place.line, wide.map_or(place.col, |wide| wide.col))
    }
}
