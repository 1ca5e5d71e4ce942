//! Files as lists of items, each of which is parsed, lowered and memoised alone.

use std::hash::Hasher;

use model::{FileId, ItemId};
use rustc_hash::{FxHashMap, FxHasher};

/// The key of an [`ItemId`]: the hash of an item's kind and name or, if it has no name, of its tokens.
pub fn key<'a>(words: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = FxHasher::default();
    words.into_iter().for_each(|word| hasher.write(word.as_bytes()));
    hasher.finish()
}

/// Numbers the items of one file, in order.
pub struct ItemIds {
    file: FileId,
    seen: FxHashMap<u64, u32>,
}

impl ItemIds {
    pub fn new(file: FileId) -> ItemIds {
        ItemIds { file, seen: FxHashMap::default() }
    }

    pub fn next(&mut self, key: u64) -> ItemId {
        let count = self.seen.entry(key).or_default();
        *count += 1;
        ItemId { file: self.file, key, occurrence: *count - 1 }
    }
}
