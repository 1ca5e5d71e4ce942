//! Joins lowered items into a language, and lowers whole files with no database.

use std::sync::Arc;

use model::{Fault, FileId, Function, ItemId, Language, Origin, Symbol};
use rustc_hash::FxHashMap;
use syntax::{TextRange, TextSize};

use super::rule::NAME;
use super::slips::SHARED_NAME;
use super::{
    Definition, Entry, ItemKind, Options, Places, Source, Tally, declare, lower_item, outline, revised,
};
use crate::Item;

pub struct Loaded {
    pub language: Arc<Language>,
    pub definition: Arc<Definition>,
    /// In the order of the files' ids and of their text.
    pub faults: Vec<Fault>,
    pub rules: Tally,
    pub clauses: Tally,
    /// Where each item starts in its file, and its ranges from there.
    pub places: FxHashMap<ItemId, (TextSize, Places)>,
}

/// `items` are those of all the files, in order.
pub fn assemble<'a>(
    definition: &Definition,
    items: impl IntoIterator<Item = &'a Item>,
) -> (Language, Vec<Fault>) {
    let grammar = definition.grammar.clone();
    let mut language = Language { grammar, incomplete: definition.incomplete, ..Language::default() };
    let (mut faults, mut named) = (Vec::new(), FxHashMap::<Symbol, ItemId>::default());
    for item in items {
        match item {
            Item::Rule(rule) => {
                let earlier = rule.name.map(|name| (name, *named.entry(name).or_insert(rule.id)));
                if let Some((name, first)) = earlier.filter(|(_, first)| *first != rule.id) {
                    let fault = Fault::new(
                        SHARED_NAME,
                        rule.id.at(NAME),
                        format!("there is already a rule named `{name}`"),
                    );
                    faults.push(fault.help("rename one of them").related(first.at(NAME), "the first one"));
                }
                language.rules.push(rule.clone());
            }
            Item::Function(function) => {
                match language.functions.iter_mut().find(|it| it.name == function.name) {
                    Some(first) => extend(Arc::make_mut(first), function),
                    None => language.functions.push(function.clone()),
                }
            }
            Item::Broken => language.incomplete = true,
            _ => {}
        }
    }
    (language, faults)
}

/// A function has one item, in which the nodes of merged equations mean nothing.
fn extend(first: &mut Function, more: &Function) {
    first.clauses.extend(more.clauses.iter().map(|clause| model::Clause {
        node: model::NodeId::WHOLE,
        patterns: clause.patterns.iter().map(model::Term::unplaced).collect(),
        guard: None,
        body: clause.body.unplaced(),
    }));
}

pub fn load(files: &[(FileId, &str)], options: &Options) -> Loaded {
    let entries: Vec<(Entry, &str)> = files
        .iter()
        .flat_map(|&(file, text)| outline(file, text).into_iter().map(move |entry| (entry, text)))
        .collect();
    let declaring = entries.iter().filter(|(entry, _)| entry.kind.declares());
    let sources: Vec<Source> = declaring.map(|(entry, text)| entry.declaration(text)).collect();
    let draft = declare(&sources, options);
    let contested =
        entries.iter().filter(|(it, _)| it.kind.has_body() && draft.definition.is_contested(it.owner));
    let contested: Vec<Item> = contested
        .map(|(entry, text)| lower_item(entry.source(text), &draft.definition, model::NEVER).item)
        .collect();
    let declared = revised(&draft.definition, options, &contested).map_or(draft, |it| declare(&sources, &it));
    let (definition, mut faults) = (declared.definition, declared.faults);
    let mut declarations: FxHashMap<ItemId, Places> = declared.places.into_iter().collect();
    let (mut items, mut places) = (Vec::new(), FxHashMap::default());
    let (mut rules, mut clauses) = (Tally::default(), Tally::default());
    for (entry, text) in &entries {
        let own = declarations.remove(&entry.id).unwrap_or_else(|| {
            let lowered = lower_item(entry.source(text), &definition, model::NEVER);
            let Tally { good, bad, ambiguous } = lowered.clauses;
            clauses = Tally {
                good: clauses.good + good,
                bad: clauses.bad + bad,
                ambiguous: clauses.ambiguous + ambiguous,
            };
            match (entry.kind, &lowered.item) {
                (ItemKind::Fun, _) => {}
                (_, Item::Broken) => rules.bad += 1,
                _ => (rules.good, rules.ambiguous) = (rules.good + 1, rules.ambiguous + ambiguous.min(1)),
            }
            faults.extend(lowered.faults);
            items.push(lowered.item);
            lowered.places
        });
        places.insert(entry.id, (entry.range.start(), own));
    }
    let (language, more) = assemble(&definition, &items);
    faults.extend(more);
    let mut loaded =
        Loaded { language: Arc::new(language), definition, faults: Vec::new(), rules, clauses, places };
    faults.sort_by_key(|fault| (fault.at.item.file, loaded.range(fault.at).start()));
    loaded.faults = faults;
    loaded
}

impl Loaded {
    /// The range in the origin's own file.
    pub fn range(&self, origin: Origin) -> TextRange {
        self.places
            .get(&origin.item)
            .map_or(TextRange::default(), |(start, places)| places.map.range(origin.node) + start)
    }
}
