//! Slips in declarations that Ott accepts without a word.

use model::wording::{did_you_mean, either};
use model::{Code, Fault, Symbol, code};
use rustc_hash::FxHashMap;
use syntax::ott::ast::{Span, without_quotes};
use syntax::ott::is_in_name;

use super::ambiguity::AMBIGUOUS;
use super::declare::{Declarer, LEX};
use super::definition::is_for_prover;
use super::{Element, ItemKind, Meaning, SortKind};

pub(super) const DROPPED_ROOT: Code = code!(Warning, "dropped-root");
pub(super) const SHARED_NAME: Code = code!(Warning, "duplicate-name");
const MISSPELT_ROOT: Code = code!(Warning, "misspelt-root");
const UNKNOWN_HOM: Code = code!(Warning, "unknown-hom");
const UNKNOWN_LEX: Code = code!(Warning, "unknown-lex");

const HOMS: [&str; 12] = [
    "tex",
    "com",
    "coq",
    "isa",
    "hol",
    "lem",
    "lex",
    "ocaml",
    "coq-equality",
    "repr-locally-nameless",
    "tex-preamble",
    "phantom",
];

/// Most shorter keywords are one edit from some root.
const SHORTEST_WORD: usize = 3;

impl Declarer<'_> {
    pub fn find_slips(&mut self) {
        self.unknown_classes();
        self.misspelt_roots();
        self.misspelt_homs();
        self.repeated_judgments();
    }

    fn unknown_classes(&mut self) {
        for (item, written) in self.items_of(&[ItemKind::Metavar, ItemKind::Indexvar]) {
            let classes = LEX.map(|(name, _)| name);
            for hom in
                written.homs.iter().filter(|hom| hom.name.text == "lex" && !classes.contains(&hom.body.text))
            {
                let message =
                    format!("Ott knows no class {}, so this admits no atom", syntax::quote(hom.body.text));
                let help = match model::closest(hom.body.text, classes) {
                    Some(meant) => did_you_mean(meant),
                    None => format!("write {}", either(&classes.map(|name| format!("`{name}`")))),
                };
                self.report(
                    item,
                    Fault::new(UNKNOWN_LEX, hom.name.range.cover(hom.body.range), message).help(help),
                );
            }
        }
    }

    /// Each version of Ott has more homs, so a name counts as wrong only if it is one edit from a usual one.
    fn misspelt_homs(&mut self) {
        for (item, written) in self.items.iter().enumerate() {
            let mut parts = vec![written];
            while let Some(part) = parts.pop() {
                parts.extend(part.roots.iter().chain(&part.entries));
                for name in part.homs.iter().map(|hom| hom.name) {
                    let is_known = HOMS.contains(&name.text) || is_for_prover(name.text);
                    let near = HOMS.iter().find(|known| is_one_edit(known, name.text));
                    let Some(meant) = near.filter(|_| !is_known) else { continue };
                    let message = format!("Ott knows no hom `{}`, and refuses the file", name.text);
                    self.report(item, Fault::new(UNKNOWN_HOM, name.range, message).help(did_you_mean(meant)));
                }
            }
        }
    }

    /// A keyword shows that it is meant by standing in a second production, as in `terminals`, or in
    /// the name of its own.
    fn misspelt_roots(&mut self) {
        let mut uses: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, production) in self.definition.productions.iter().enumerate() {
            for token in production.elements.iter().flat_map(Element::flattened).filter_map(Element::as_token)
            {
                let users = uses.entry(token).or_default();
                users.extend((users.last() != Some(&index)).then_some(index));
            }
        }
        let sorts = self
            .definition
            .sorts
            .iter()
            .filter(|sort| matches!(sort.kind, SortKind::Metavar | SortKind::Nonterminal));
        let roots: Vec<Symbol> = sorts.flat_map(|sort| &sort.roots).map(|root| root.text).collect();
        let mut found = Vec::new();
        for (production, written) in self.definition.productions.iter().zip(&self.written) {
            let Some(item) =
                written.item.filter(|_| self.definition.sorts[production.sort].kind != SortKind::Terminals)
            else {
                continue;
            };
            for &word in written.words.iter().filter(|word| without_quotes(**word) == **word) {
                let is_lone = uses.get(word.text).is_some_and(|users| users.len() == 1);
                if is_lone && !written.name.to_lowercase().contains(&word.text.to_lowercase()) {
                    found.extend(misspelt(word, &roots).map(|fault| (item, fault)));
                }
            }
        }
        found.into_iter().for_each(|(item, fault)| self.report(item, fault));
    }

    fn repeated_judgments(&mut self) {
        let definition = &self.definition;
        let judgments: Vec<_> =
            definition.productions.iter().filter(|it| matches!(it.meaning, Meaning::Judgment(_))).collect();
        for (production, written) in definition.productions.iter().zip(&self.written) {
            let is_condition = matches!(production.meaning, Meaning::Condition | Meaning::Relation(_));
            let Some(item) = written.item.filter(|_| is_condition) else { continue };
            let Some(judgment) =
                judgments.iter().find(|it| definition.fits(&production.elements, &it.elements))
            else {
                continue;
            };
            let message = format!(
                "`{}` is written like the judgment `{}`, so such a premise has two parses",
                production.name, judgment.name
            );
            let fault =
                Fault::new(AMBIGUOUS, production.origin, message).related(judgment.origin, "the judgment");
            self.notes[item]
                .sink
                .faults
                .push(fault.help("delete it: `judgement` already admits every judgment"));
        }
    }
}

/// An edit touches at most two letters, and the words are alike around those. Most pairs fail that at once.
fn is_one_edit(one: &str, other: &str) -> bool {
    let front = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let back = one.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
    let is_near = front + back + 2 >= one.len().max(other.len()) || !one.is_ascii() || !other.is_ascii();
    is_near && strsim::osa_distance(one, other) == 1
}

fn misspelt(word: Span, roots: &[Symbol]) -> Option<Fault<syntax::TextRange>> {
    let stem = word.text.trim_end_matches(|it: char| it.is_ascii_digit() || it == '\'');
    let suffix = &word.text[stem.len()..];
    let shortest = if suffix.is_empty() { SHORTEST_WORD } else { 1 };
    if stem.len() < shortest || !stem.starts_with(char::is_alphabetic) || !stem.chars().all(is_in_name) {
        return None;
    }
    let near = roots.iter().filter(|root| root.len() >= shortest && root.len().abs_diff(stem.len()) <= 1);
    let meant =
        near.filter(|root| is_one_edit(root, stem)).min_by_key(|root| !root.eq_ignore_ascii_case(stem))?;
    let message = format!("`{}` is a terminal, but is one edit from the root `{meant}`", word.text);
    let help = format!("did you mean `{meant}{suffix}`? If it is a keyword, list it in `terminals`");
    Some(Fault::new(MISSPELT_ROOT, word.range, message).help(help))
}
