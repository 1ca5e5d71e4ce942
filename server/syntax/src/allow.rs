//! `// allow(code)` comments, which say that a warning is meant.

use rowan::{TextRange, TextSize};

use crate::{line_length, range};

/// One code of an `allow` comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow {
    pub code: String,
    /// Where the code is written.
    pub at: TextRange,
    /// The item that it silences the code in.
    pub item: TextRange,
}

impl Allow {
    pub fn permits(&self, code: &str, start: TextSize) -> bool {
        self.code == code && self.item.contains_inclusive(start)
    }
}

/// The codes allowed in a file whose items have these ranges, in order. `comment` starts a comment.
///
/// A comment belongs to the item that it is in or that ends on its line, or else to the next item.
pub fn allows(text: &str, comment: &str, items: &[TextRange]) -> Vec<Allow> {
    let mut found = Vec::new();
    let mut read = 0;
    for (start, opening) in text.match_indices("allow(") {
        if start < read || !text[..start].trim_end_matches([' ', '\t']).ends_with(comment) {
            continue;
        }
        let mut at = start + opening.len();
        read = at + line_length(&text[at..]);
        let Some((codes, _)) = text[at..read].split_once(')') else { continue };
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |index| index + 1);
        let next = items.partition_point(|item| usize::from(item.end()) <= start);
        let ended = items[..next].last().filter(|item| usize::from(item.end()) > line_start);
        let Some(&item) = ended.or(items.get(next)) else { continue };
        for written in codes.split(',') {
            let code = written.trim();
            let code_start = at + written.len() - written.trim_start().len();
            found.push(Allow { code: code.into(), at: range(code_start, code_start + code.len()), item });
            at += written.len() + 1;
        }
    }
    found
}
