//! Help with typing: completion, hints, quick fixes and the formatter.

mod complete;
mod convert;
mod fixes;
mod format;
mod hints;
mod skeleton;

use text_size::{TextRange, TextSize};

pub use complete::{Completion, Completions, Offer};
pub(crate) use fixes::QuickFixes;
pub use hints::Hint;

/// A range, and the text to write in its place.
pub type Edit = (TextRange, String);

/// The edits are in order and do not overlap.
pub fn apply(text: &str, edits: impl IntoIterator<Item = (TextRange, impl AsRef<str>)>) -> String {
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        result.extend([&text[done..range.start().into()], new.as_ref()]);
        done = range.end().into();
    }
    result + &text[done..]
}

/// The kind that the text uses.
fn line_break(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

fn line_start(text: &str, offset: TextSize) -> TextSize {
    let mark = text.len() - text.trim_start_matches('\u{feff}').len();
    let before = &text[..offset.into()];
    TextSize::new(before.rfind('\n').map_or(mark.min(before.len()), |at| at + 1) as u32)
}

fn line_end(text: &str, offset: TextSize) -> TextSize {
    offset + TextSize::new(syntax::line_length(&text[offset.into()..]) as u32)
}
