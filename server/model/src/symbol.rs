//! Interned names.

use std::{cell::Cell, cmp::Ordering, fmt, hash::BuildHasher, ops::Deref};

use internment::Intern;
use rustc_hash::FxBuildHasher;

const REMEMBERED: usize = 1024;

thread_local! {
    /// The latest symbols, by the hash of their text. The shared table takes a lock.
    static RECENT: [Cell<Option<Symbol>>; REMEMBERED] = const { [const { Cell::new(None) }; REMEMBERED] };
}

/// A name that is copied, compared and hashed as one word. It sorts by its text.
///
/// The hash differs from run to run: never let the order of a hash table reach output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(Intern<String>);

impl Symbol {
    pub fn new(text: &str) -> Symbol {
        RECENT.with(|recent| {
            let slot = &recent[FxBuildHasher.hash_one(text) as usize % REMEMBERED];
            let symbol =
                slot.get().filter(|known| *known == text).unwrap_or_else(|| Symbol(Intern::from_ref(text)));
            slot.set(Some(symbol));
            symbol
        })
    }

    pub fn as_str(self) -> &'static str {
        Intern::<String>::as_ref(self.0).as_str()
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Symbol {
        Symbol::new(text)
    }
}

impl Deref for Symbol {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Symbol {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == *text
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Symbol) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Symbol) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
