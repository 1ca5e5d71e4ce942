//! What a search has tried, in bounded room.

use rustc_hash::FxHashSet;

const MAX_DIGESTS: usize = 1 << 18;

/// Digests of terms. When it is full it forgets them all.
#[derive(Default)]
pub struct Seen(FxHashSet<u64>);

impl Seen {
    pub fn has(&self, digest: u64) -> bool {
        self.0.contains(&digest)
    }

    /// Returns whether it is new.
    pub fn add(&mut self, digest: u64) -> bool {
        if self.0.len() == MAX_DIGESTS {
            self.0.clear();
        }
        self.0.insert(digest)
    }
}
