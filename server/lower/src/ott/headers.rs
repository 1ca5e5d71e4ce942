//! The sorts of a definition and their productions. Here files are merged.

use model::{Fault, Origin, Symbol, TermKind};
use notation::scannerless::Names;
use rustc_hash::FxHashMap;
use syntax::ott::ast::{Part, Span};

use super::declare::{Declarer, Written, bad};
use super::notes::homs;
use super::slips::{DROPPED_ROOT, SHARED_NAME};
use super::{Element, ItemKind, Meaning, Production, Root, Slot, Sort, SortKind, Target, elements};
use crate::DUPLICATE_NAME;

pub(super) const FORMULA: &str = "formula";
const JUDGEMENT: &str = "judgement";
const USER_SYNTAX: &str = "user_syntax";

/// The tables of the parser grow with the square of these.
const MOST_SORTS: usize = 2000;
const MOST_PRODUCTIONS: usize = 10_000;

const MERGE_HELP: &str = "to join the two, merge the files, as `ott -merge true` does";

impl<'a> Declarer<'a> {
    pub fn declare_sorts(&mut self) {
        use ItemKind::*;
        for (item, written) in self.items_of(&[Metavar, Indexvar, Nonterminal, Defns]) {
            let kind = self.sources[item].kind;
            let roots: Vec<(Span, &Part)> = match kind {
                Defns => written.names.first().map(|name| (*name, &self.items[item])).into_iter().collect(),
                _ => written.roots.iter().filter_map(|root| Some((*root.names.first()?, root))).collect(),
            };
            let Some(&(first, _)) = roots.first() else { continue };
            let sort_kind = match (kind, first.text) {
                (Metavar, _) => SortKind::Metavar,
                (Indexvar, _) => SortKind::Indexvar,
                (Defns, _) | (_, FORMULA) => SortKind::Formula,
                (_, "terminals") => SortKind::Terminals,
                _ => SortKind::Nonterminal,
            };
            let earlier = self.definition.by_root.get(&first.text.into()).copied().filter(|&earlier| {
                let earlier = &self.definition.sorts[earlier];
                earlier.name == first.text && earlier.kind == sort_kind && matches!(kind, Nonterminal | Defns)
            });
            self.sorts[item] = match earlier {
                Some(earlier) => Some(self.merge_header(item, earlier, &roots)),
                None => self.new_sort(item, sort_kind, &roots),
            };
        }
        for name in [FORMULA, JUDGEMENT, USER_SYNTAX].map(Symbol::new) {
            if !self.definition.by_root.contains_key(&name) {
                self.definition.by_root.insert(name, self.definition.sorts.len());
                self.definition.sorts.push(sort(name, SortKind::Formula, Origin::default()));
            }
        }
        let mut roots = Vec::new();
        for (index, sort) in self.definition.sorts.iter().enumerate() {
            let is_supplied = sort.origin == Origin::default();
            let own = sort.roots.iter().map(|root| root.text).chain(is_supplied.then_some(sort.name));
            roots.extend(own.map(|root| (root, index, sort.kind == SortKind::Indexvar)));
        }
        self.names = Names::new(roots);
    }

    fn duplicate(&mut self, item: usize, word: Span, message: String, first: Origin, help: &str) {
        let sink = &mut self.notes[item].sink;
        let fault = Fault::new(DUPLICATE_NAME, sink.origin(word.range), message).help(help);
        sink.faults.push(if first == Origin::default() {
            fault
        } else {
            fault.related(first, "the first one")
        });
    }

    fn new_sort(&mut self, item: usize, kind: SortKind, roots: &[(Span, &Part)]) -> Option<usize> {
        let (index, written, first) = (self.definition.sorts.len(), &self.items[item], roots[0].0);
        if index >= MOST_SORTS {
            self.report(item, bad(first.range, format!("a definition can have at most {MOST_SORTS} sorts")));
            return None;
        }
        let prefix = written.names.get(usize::from(self.sources[item].kind == ItemKind::Defns));
        self.definition.sorts.push(Sort {
            homs: homs(&written.homs),
            prefix: prefix.map_or("", |prefix| prefix.text).into(),
            ..sort(first.text.into(), kind, self.sources[item].id.whole())
        });
        roots.iter().for_each(|&(word, root)| self.add_root(item, index, word, root));
        Some(index)
    }

    /// Ott lets two sorts share a root that is the name of neither, until a production uses it.
    fn add_root(&mut self, item: usize, index: usize, word: Span, written: &Part) {
        let (text, sorts) = (Symbol::new(word.text), &self.definition.sorts);
        let earlier = self.definition.by_root.get(&text).copied();
        let is_index = |sort: usize| sorts[sort].kind == SortKind::Indexvar;
        let wins = earlier.is_none_or(|earlier| is_index(earlier) && !is_index(index));
        if let Some(earlier) = earlier.filter(|&earlier| is_index(earlier) == is_index(index)) {
            let other = &sorts[earlier];
            let first =
                other.roots.iter().find(|root| root.text == text).map_or(other.origin, |root| root.origin);
            let message = format!("`{text}` is already a root of `{}`", other.name);
            let is_name = other.name == text && sorts[index].name == text && earlier != index;
            let code = if is_name { DUPLICATE_NAME } else { SHARED_NAME };
            let sink = &mut self.notes[item].sink;
            let fault = Fault::new(code, sink.origin(word.range), message).help("rename one of them");
            sink.faults.push(fault.related(first, "the first one"));
            if is_name {
                // Two categories may not have one name.
                self.definition.sorts[index].category = format!("{text}#{index}").as_str().into();
            }
            if is_name || earlier == index {
                return;
            }
        }
        if wins {
            self.definition.by_root.insert(text, index);
        }
        self.notes[item].declare(word.range, Target::Root(text));
        let origin = self.notes[item].sink.origin(word.range);
        self.definition.sorts[index].roots.push(Root { text, origin, homs: homs(&written.homs) });
    }

    /// The first header wins.
    fn merge_header(&mut self, item: usize, earlier: usize, roots: &[(Span, &Part)]) -> usize {
        let Sort { name, origin, .. } = self.definition.sorts[earlier];
        if !self.options.merge {
            self.duplicate(item, roots[0].0, format!("`{name}` is declared twice"), origin, MERGE_HELP);
        }
        for &(word, _) in roots {
            if self.definition.sorts[earlier].roots.iter().any(|root| root.text == word.text) {
                self.notes[item].declare(word.range, Target::Root(word.text.into()));
            } else if self.options.merge {
                let sink = &mut self.notes[item].sink;
                let message = format!(
                    "merging drops the root `{}`: only the first header of `{name}` counts",
                    word.text
                );
                let fault = Fault::new(DROPPED_ROOT, sink.origin(word.range), message);
                sink.faults.push(
                    fault
                        .help("add it to that header, or delete it here")
                        .related(origin, "the first header"),
                );
            }
        }
        earlier
    }

    pub fn declare_productions(&mut self) {
        let mut blocks: FxHashMap<Symbol, usize> = FxHashMap::default();
        for (item, written) in
            self.items_of(&[ItemKind::Nonterminal, ItemKind::Defns, ItemKind::Defn, ItemKind::Fun])
        {
            let source = self.sources[item];
            match (source.kind, self.sorts[item], &written.names[..]) {
                (ItemKind::Nonterminal, Some(sort), _) => {
                    for entry in &written.entries {
                        self.production(
                            item,
                            sort,
                            entry,
                            entry.names[0],
                            self.definition.sorts[sort].prefix,
                        );
                    }
                }
                (ItemKind::Defns, Some(sort), _) => _ = blocks.insert(source.owner.block, sort),
                (ItemKind::Defn, _, &[name, prefix]) => match blocks.get(&source.owner.block) {
                    Some(&block) => self.owner(item, block, name, Some(prefix)),
                    None => self.report(
                        item,
                        bad(name.range, "this `defn` is in no `defns` block")
                            .help("put `defns Name :: '' ::=` before it"),
                    ),
                },
                (ItemKind::Fun, _, &[result, name]) => {
                    if let Some(&sort) = self.definition.by_root.get(&result.text.into()) {
                        self.owner(item, sort, name, None);
                    }
                }
                _ => {}
            }
        }
        self.supply(blocks.into_values().collect());
    }

    /// A `defn`, which has a prefix for its rules, or a `fun`.
    fn owner(&mut self, item: usize, sort: usize, name: Span<'a>, rules: Option<Span>) {
        let (owner, prefix) = (self.sources[item].owner, self.definition.sorts[sort].prefix);
        if let Some(&(first, _)) = self.definition.owners.get(&owner) {
            let Production { name: full, origin, .. } = self.definition.productions[first];
            self.notes[item].declare(name.range, Target::Production(full));
            elements::read(&self.items[item].elements, full, &self.names, &mut self.notes[item]);
            if !self.options.merge {
                self.duplicate(item, name, format!("`{full}` is declared twice"), origin, MERGE_HELP);
            }
            return;
        }
        let Some(index) = self.production(item, sort, &self.items[item], name, prefix) else { return };
        let production = &mut self.definition.productions[index];
        production.meaning =
            if rules.is_some() { Meaning::Judgment(production.name) } else { Meaning::Function };
        production.meta = rules.is_none();
        let prefix = format!("{prefix}{}", rules.map_or("", |rules| rules.text));
        self.definition.owners.insert(owner, (index, prefix.as_str().into()));
    }

    fn production(
        &mut self,
        item: usize,
        sort: usize,
        entry: &'a Part<'a>,
        own: Span<'a>,
        prefix: Symbol,
    ) -> Option<usize> {
        let name = Symbol::new(&format!("{prefix}{}", own.text));
        if self.definition.productions.len() >= MOST_PRODUCTIONS {
            self.report(
                item,
                bad(own.range, format!("a definition can have at most {MOST_PRODUCTIONS} productions")),
            );
            return None;
        }
        let is_terminal = self.definition.sorts[sort].kind == SortKind::Terminals;
        if let Some(first) = self.definition.production(name).filter(|_| !is_terminal) {
            let message = format!("there is already a production named `{name}`");
            self.duplicate(item, own, message, first.origin, "rename one of them");
            return None;
        }
        let notes = &mut self.notes[item];
        notes.declare(own.range, Target::Production(name));
        let elements = elements::read(&entry.elements, name, &self.names, notes)?;
        let has = |flag| entry.flags.iter().any(|written| written.text == flag);
        let production = Production {
            origin: notes.sink.origin(elements::range(&entry.elements).unwrap_or(own.range)),
            meta: has("M") || has("S"),
            sugar: has("S"),
            homs: homs(&entry.homs),
            ..production(name, sort, elements)
        };
        let bindspecs = entry.bindspecs.iter().map(|words| (item, &words[..])).collect();
        Some(
            self.add(
                production,
                Written { item: Some(item), name: own.text, words: &entry.elements, bindspecs },
            ),
        )
    }

    fn add(&mut self, production: Production, written: Written<'a>) -> usize {
        self.definition.by_name.entry(production.name).or_insert(self.written.len());
        self.definition.productions.push(production);
        self.written.push(written);
        self.written.len() - 1
    }

    /// Adds the productions that nobody writes.
    fn supply(&mut self, mut blocks: Vec<usize>) {
        let [formula, judgement, user_syntax] =
            [FORMULA, JUDGEMENT, USER_SYNTAX].map(|root| self.definition.by_root[&root.into()]);
        blocks.sort();
        blocks.iter().for_each(|&block| self.chain(judgement, block));
        let uses = |production: &Production, sort| production.slots().any(|slot| slot.sort == sort);
        if self.definition.productions.iter().any(|production| uses(production, user_syntax)) {
            for sort in 0..self.definition.sorts.len() {
                if self.definition.category(sort).is_some() {
                    self.chain(user_syntax, sort);
                }
            }
        }
        if !self.sorts.contains(&Some(formula)) {
            self.chain(formula, judgement);
        }
        let is_for_judgments = |it: &Production| matches!(it.elements[..], [Element::Slot(slot)] if slot.sort == judgement || blocks.contains(&slot.sort));
        let admits = self.definition.productions_of(formula).any(is_for_judgments);
        self.definition.admits_judgments = admits;
    }

    fn chain(&mut self, outer: usize, inner: usize) {
        let [outer_name, name] = [outer, inner].map(|sort| self.definition.sorts[sort].name);
        let slot = Element::Slot(Slot { name, sort: inner, node: Default::default() });
        self.add(
            production(format!("{outer_name}_{name}").as_str().into(), outer, vec![slot]),
            Written::default(),
        );
    }
}

fn sort(name: Symbol, kind: SortKind, origin: Origin) -> Sort {
    let (roots, homs, within) = Default::default();
    Sort {
        name,
        category: name,
        kind,
        roots,
        homs,
        origin,
        within,
        context: None,
        numeric: false,
        natural: false,
        unsigned: false,
        is_inferred: false,
        prefix: "".into(),
    }
}

fn production(name: Symbol, sort: usize, elements: Vec<Element>) -> Production {
    let (origin, homs, meta, sugar) = Default::default();
    let (meaning, template) = (Meaning::Constructor, TermKind::Missing.into());
    Production { name, sort, origin, elements, meta, sugar, homs, meaning, template }
}
