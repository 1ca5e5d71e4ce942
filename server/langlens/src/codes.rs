//! The codes of findings, each of which has a page.

use include_dir::{Dir, include_dir};

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../docs/diagnostics");

pub fn all() -> Vec<&'static str> {
    let mut codes: Vec<_> = PAGES.files().filter_map(|page| page.path().file_stem()?.to_str()).collect();
    codes.sort_unstable();
    codes
}

/// If there is no such code, the one that may be meant.
pub fn page(code: &str) -> Result<&'static [u8], Option<&'static str>> {
    let page = PAGES.get_file(format!("{code}.md")).ok_or_else(|| model::closest(code, all()))?;
    Ok(page.contents())
}
