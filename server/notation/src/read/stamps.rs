//! What the reading of a rule depends on, as a hash. Most productions start with a keyword, and a change to
//! one of those cannot touch a text that lacks the word.

use std::hash::{Hash, Hasher};

use model::Grammar;
use rustc_hash::{FxHashMap, FxHasher};

use super::table::{Part, Rule, Slot, Table};
use crate::levels::{FIRST_DECLARED, Fixity, Level};
use crate::spelling::{is_plain_word, words};

/// A text that one parser reads in [`Mode::Rule`](super::Mode::Rule) is read alike by any other that gives it
/// the same stamp. That says nothing of a text that has a fault: its message may mention any production.
pub struct Stamps {
    common: FxHasher,
    by_word: FxHashMap<&'static str, FxHasher>,
}

impl Stamps {
    pub(super) fn new(grammar: &Grammar, table: &Table, definitions: &[super::Definition]) -> Stamps {
        let mut stamps = Stamps { common: FxHasher::default(), by_word: FxHashMap::default() };
        let (mut symbols, mut keywords) = (Vec::new(), Vec::new());
        for terminal @ (text, owner) in &table.terminals {
            let keyword = Some(text.as_str()).filter(|text| is_plain_word(text));
            match keyword {
                Some(_) => owner.hash(stamps.hasher(keyword)),
                None => symbols.push(terminal),
            }
            keywords.push(keyword);
        }
        let ranks = Ranks::new(&table.rules);
        for rule in &table.rules {
            let keyword = match rule.parts.first() {
                Some(Part::Token(first)) => keywords[*first as usize],
                _ => None,
            };
            hash_rule(rule, table, &ranks, stamps.hasher(keyword));
        }
        let mut constants: Vec<_> = table.constants.iter().collect();
        constants.sort();
        symbols.sort();
        let common = &mut stamps.common;
        (symbols, constants, &table.sorts, definitions).hash(common);
        (&grammar.judgments, &grammar.indices, &grammar.lexicon).hash(common);
        for line in &grammar.categories {
            (line.name, &line.roots, line.builtin, line.runtime, table.sorts.of(line.name)).hash(common);
        }
        stamps
    }

    fn hasher(&mut self, keyword: Option<&'static str>) -> &mut FxHasher {
        keyword.map_or(&mut self.common, |keyword| self.by_word.entry(keyword).or_default())
    }

    pub fn of(&self, text: &str) -> u64 {
        let mut hasher = self.common.clone();
        words(text).for_each(|word| self.by_word.get(word).map(Hasher::finish).hash(&mut hasher));
        hasher.finish()
    }
}

/// Without the numbers of its terminals and levels, which a new production shifts.
fn hash_rule(rule: &Rule, table: &Table, ranks: &Ranks, hasher: &mut FxHasher) {
    let Rule { sort, sorting, parts, action, fixity, costs, declared, injects, dangles, depth } = rule;
    let fixity = Fixity { left: ranks.left(fixity.left), right: ranks.right(fixity.right), ..*fixity };
    (sort, sorting, parts.len(), action, fixity, costs, declared, injects, dangles, depth).hash(hasher);
    for part in parts {
        match *part {
            Part::Token(terminal) => table.terminals[terminal as usize].0.hash(hasher),
            Part::Slot(slot) => {
                Slot { left: ranks.left(slot.left), right: ranks.right(slot.right), ..slot }.hash(hasher)
            }
        }
    }
}

/// Numbers the declared levels so that each edge keeps its order with each limit. A form that starts with a
/// token has neither a left edge nor a limit on a right one, so it moves no other's rank.
struct Ranks {
    left_edges: Vec<Level>,
    right_limits: Vec<Level>,
}

impl Ranks {
    fn new(rules: &[Rule]) -> Ranks {
        let sorted = |mut levels: Vec<Level>| {
            levels.sort_unstable();
            levels.dedup();
            levels
        };
        Ranks {
            left_edges: sorted(rules.iter().map(|rule| rule.fixity.left).collect()),
            right_limits: sorted(rules.iter().flat_map(Rule::slots).map(|slot| slot.right).collect()),
        }
    }

    fn left(&self, level: Level) -> Level {
        level.min(FIRST_DECLARED) + self.left_edges.partition_point(|&edge| edge <= level) as Level
    }

    fn right(&self, level: Level) -> Level {
        level.min(FIRST_DECLARED) + self.right_limits.partition_point(|&limit| limit < level) as Level
    }
}
