//! A declaration that cannot be read leaves its words unknown. Each use of one would only repeat that fault.

use std::cell::LazyCell;

use model::Symbol;
use notation::Roots;
use rustc_hash::FxHashSet;

use super::Scope;
use crate::Sink;

impl Scope {
    /// Notes the words and symbols of the broken declarations that nothing else declares.
    pub(crate) fn lose(&mut self, declarations: &[&str]) {
        let roots = LazyCell::new(|| Roots::new(&self.grammar));
        let functions = LazyCell::new(|| FxHashSet::from_iter(self.signatures.iter().map(|it| it.name)));
        for declaration in declarations {
            let mut rest = declaration.split_once(char::is_whitespace).map_or("", |(_, rest)| rest);
            while let Some(first) = rest.chars().next() {
                let (word, after) = rest.split_at(notation::word_len(rest).max(first.len_utf8()));
                let is_common =
                    first.is_whitespace() || first.is_numeric() || "()[]{},;:=._'".contains(first);
                let is_known = |word| functions.contains(&word) || self.vocabulary.is_keyword(word);
                if !is_common && !is_known(word.into()) && roots.whole(word).is_none() {
                    self.lost.insert(word.into());
                }
                rest = after;
            }
        }
    }

    /// Takes out the faults of an item that are at such a word.
    pub(crate) fn muffle(&self, text: &str, sink: &mut Sink) {
        let is_lost = |at: model::Origin| {
            text.get(std::ops::Range::<usize>::from(sink.map.range(at.node)))
                .is_some_and(|word| self.lost.contains(&Symbol::new(word)))
        };
        if !self.lost.is_empty() {
            sink.faults.retain(|fault| fault.code != notation::NO_PARSE || !is_lost(fault.at));
        }
    }
}
