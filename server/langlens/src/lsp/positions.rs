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

pub struct Positions<'a> {
    pub text: &'a str,
    pub lines: &'a LineIndex,
    pub encoding: Encoding,
}

impl Positions<'_> {
    /// A position past the end of a line or of the text means that end. One inside a character
    /// means its start.
    pub fn offset(&self, position: Position) -> TextSize {
        let Some(line) = self.lines.line(position.line) else { return TextSize::of(self.text) };
        let (mut offset, mut column) = (line.start(), 0);
        for character in self.text[line].trim_end_matches(['\n', '\r']).chars() {
            column += match self.encoding {
                Encoding::Utf8 => character.len_utf8(),
                Encoding::Utf16 => character.len_utf16(),
            };
            if column > position.character as usize {
                break;
            }
            offset += TextSize::of(character);
        }
        offset
    }

    pub fn text_range(&self, range: Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }

    fn position(&self, offset: TextSize) -> Position {
        let place = self.lines.line_col(offset);
        let wide =
            self.lines.to_wide(WideEncoding::Utf16, place).filter(|_| self.encoding == Encoding::Utf16);
        Position::new(place.line, wide.map_or(place.col, |wide| wide.col))
    }
}
