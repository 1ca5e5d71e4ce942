//! Puts a language together from what it inherits and from its own items.

use std::sync::Arc;

use model::{Code, Fault, FileId, Function, ItemId, Language, Origin, Rule, Symbol, Test, closest, code};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Import, Item, Scope, Target, Use, paper};

pub const DUPLICATE_NAME: Code = code!(Error, "duplicate-name");
pub const NOT_INHERITED: Code = code!(Error, "not-inherited");

/// An item that restates an inherited one takes its place. Faults of imports come from
/// [`declare`](crate::declare).
pub fn assemble<'a>(
    scope: &Scope,
    imports: &[Import<Arc<Language>>],
    items: impl IntoIterator<Item = &'a Item>,
) -> (Language, Vec<Fault>) {
    let mut assembly = Assembly::new(scope);
    let usable = imports.iter().filter_map(|Import { by, found }| {
        let imported = found.as_ref().ok()?;
        let declared = scope.grammar.lexicon.declared;
        let same_style = imported.grammar.lexicon.declared == declared && (declared || by.alias.is_none());
        (same_style || by.target() == Target::Functions).then_some((by, &**imported))
    });
    let usable: Vec<(&Use, &Language)> = usable.collect();
    for &(by, imported) in &usable {
        let siblings = usable.iter().filter(|(other, _)| *other != by && other.alias == by.alias);
        let siblings: Vec<Contents> = siblings.map(|(_, language)| Contents::of(language)).collect();
        let kept = |id| !siblings.iter().any(|sibling| sibling.dropped(id));
        assembly.inherit(paper::inherit(scope, by, imported), by.alias, &kept);
        for module in &imported.modules {
            if !assembly.language.modules.contains(module) {
                assembly.language.modules.push(module.clone());
            }
        }
    }
    let mut faults: Vec<Fault> = items.into_iter().filter_map(|item| assembly.add(item)).collect();
    for (name, origin) in std::mem::take(&mut assembly.removals) {
        faults.extend(assembly.remove(name, origin));
    }
    let mut language = assembly.finish();
    crate::naturals::bound(&mut language);
    (language, faults)
}

struct Assembly {
    language: Language,
    rules: List<Rule>,
    properties: List<Rule>,
    functions: List<Function>,
    tests: List<Test>,
    propositions: List<model::Proposition>,
    own_equations: Vec<Arc<Function>>,
    own_start: Option<ItemId>,
    own_output: Option<ItemId>,
    removals: Vec<(Symbol, Origin)>,
}

impl Assembly {
    fn new(scope: &Scope) -> Assembly {
        let grammar = scope.grammar.clone();
        Assembly {
            language: Language {
                name: scope.name,
                grammar,
                incomplete: scope.incomplete,
                ..Language::default()
            },
            rules: List::new("rule"),
            properties: List::new("property"),
            functions: List::new("function"),
            tests: List::new("test"),
            propositions: List::new("proposition"),
            own_equations: Vec::new(),
            own_start: None,
            own_output: None,
            removals: Vec::new(),
        }
    }

    fn inherit(&mut self, inherited: Language, alias: Option<Symbol>, kept: &dyn Fn(ItemId) -> bool) {
        self.rules.inherit(inherited.rules, alias, kept);
        self.properties.inherit(inherited.properties, alias, kept);
        self.functions.inherit(inherited.functions, alias, kept);
        self.tests.inherit(inherited.tests, alias, kept);
        self.propositions.inherit(inherited.propositions, alias, kept);
        let language = &mut self.language;
        // An import that extends an earlier one goes before it, as this file goes before them all.
        let is_new = |equation: &Arc<Function>| kept(equation.id) && !language.equations.contains(equation);
        let new: Vec<_> = inherited.equations.into_iter().filter(is_new).collect();
        language.equations.splice(..0, new);
        language.start = inherited.start.or(language.start.take());
        language.output = inherited.output.or(language.output.take());
        language.incomplete |= inherited.incomplete;
    }

    fn add(&mut self, item: &Item) -> Option<Fault> {
        let once = |own: &mut Option<ItemId>, id, what: &str| {
            own.replace(id).map(|first| duplicate(format!("there is already {what}"), first, id))
        };
        match item {
            Item::Rule(rule) => return self.rules.add(rule),
            Item::Property(property) => return self.properties.add(property),
            Item::Function(function) => return self.functions.add(function),
            Item::Test(test) => return self.tests.add(test),
            Item::Start(start) => {
                self.language.start = Some(start.clone());
                return once(&mut self.own_start, start.id, "a `start`");
            }
            Item::Output(output) => {
                self.language.output = Some(output.clone());
                return once(&mut self.own_output, output.id, "an `output`");
            }
            Item::Equation(equation) => self.own_equations.push(equation.clone()),
            Item::Proposition(proposition) => self.propositions.add_alternative(proposition),
            Item::Remove(names) => self.removals.extend(names),
            Item::Tabulation(tabulation) => self.language.tabulations.push(tabulation.clone()),
            Item::Nothing => {}
            Item::Broken => self.language.incomplete = true,
        }
        None
    }

    fn remove(&mut self, name: Symbol, origin: Origin) -> Option<Fault> {
        let Assembly { rules, properties, functions, tests, propositions, .. } = self;
        let removed =
            rules.remove(name) | properties.remove(name) | functions.remove(name) | tests.remove(name);
        if removed | propositions.remove(name) | self.language.incomplete {
            return None;
        }
        let lists = [&rules.inherited, &properties.inherited, &functions.inherited, &tests.inherited];
        let names = lists.into_iter().flat_map(FxHashMap::keys).map(|name| name.as_str());
        let help = "`remove` names a rule, function, test or property of a file that this one uses";
        let fault = Fault::new(NOT_INHERITED, origin, format!("nothing named `{name}` is inherited"));
        Some(fault.help(help).suggest(closest(&name, names)))
    }

    fn finish(mut self) -> Language {
        self.own_equations.append(&mut self.language.equations);
        Language {
            rules: self.rules.finish(),
            properties: self.properties.finish(),
            functions: self.functions.finish(),
            tests: self.tests.finish(),
            propositions: self.propositions.finish(),
            equations: self.own_equations,
            ..self.language
        }
    }
}

fn duplicate(message: String, first: ItemId, second: ItemId) -> Fault {
    Fault::new(DUPLICATE_NAME, second.whole(), message).related(first.whole(), "the first one")
}

/// What an import holds. If two imports extend one file, what either of them dropped from it stays out.
struct Contents {
    files: FxHashSet<FileId>,
    items: FxHashSet<ItemId>,
}

impl Contents {
    fn of(language: &Language) -> Contents {
        let items: FxHashSet<ItemId> =
            (language.rules.iter().chain(&language.properties).map(|rule| rule.id))
                .chain(language.functions.iter().map(|function| function.id))
                .chain(language.equations.iter().map(|equation| equation.id))
                .chain(language.propositions.iter().map(|proposition| proposition.id))
                .chain(language.tests.iter().map(|test| test.id))
                .chain(language.grammar.categories.iter().map(|category| category.id))
                .collect();
        Contents { files: items.iter().map(|id| id.file).collect(), items }
    }

    fn dropped(&self, id: ItemId) -> bool {
        self.files.contains(&id.file) && !self.items.contains(&id)
    }
}

trait Named {
    fn id(&self) -> ItemId;
    fn name(&self) -> Option<Symbol>;
}

macro_rules! named {
    ($($item:ty),*) => {$(
        impl Named for $item {
            fn id(&self) -> ItemId {
                self.id
            }

            fn name(&self) -> Option<Symbol> {
                self.name.into()
            }
        }
    )*};
}

named!(Rule, Function, model::Proposition, Test);

/// The items of one kind. A removed item leaves a gap, so that positions hold.
struct List<T> {
    noun: &'static str,
    items: Vec<Option<Arc<T>>>,
    /// Where each inherited name is.
    inherited: FxHashMap<Symbol, Vec<usize>>,
    /// What two imports both inherit is taken once.
    seen: FxHashSet<(ItemId, Option<Symbol>, Option<Symbol>)>,
    own: FxHashMap<Symbol, ItemId>,
}

impl<T: Named> List<T> {
    fn new(noun: &'static str) -> List<T> {
        let (inherited, seen, own) = Default::default();
        List { noun, items: Vec::new(), inherited, seen, own }
    }

    /// Of two imports' items with one name, the later import's stays.
    fn inherit(&mut self, items: Vec<Arc<T>>, alias: Option<Symbol>, kept: impl Fn(ItemId) -> bool) {
        let earlier = self.items.len();
        for item in items {
            if !kept(item.id()) || !self.seen.insert((item.id(), item.name(), alias)) {
                continue;
            }
            if let Some(name) = item.name() {
                let places = self.inherited.entry(name).or_default();
                places.extract_if(.., |place| *place < earlier).for_each(|place| self.items[place] = None);
                places.push(self.items.len());
            }
            self.items.push(Some(item));
        }
    }

    fn add(&mut self, item: &Arc<T>) -> Option<Fault> {
        let mut place = self.items.len();
        let mut fault = None;
        if let Some(name) = item.name() {
            let first = *self.own.entry(name).or_insert(item.id());
            if first != item.id() {
                let message = format!("there is already a {} named `{name}`", self.noun);
                fault = Some(duplicate(message, first, item.id()).help("rename one of them"));
            } else if let Some(places) = self.inherited.get_mut(&name) {
                place = places.first().copied().unwrap_or(place);
                places.drain(..).for_each(|old| self.items[old] = None);
            }
        }
        match self.items.get_mut(place) {
            Some(gap) => *gap = Some(item.clone()),
            None => self.items.push(Some(item.clone())),
        }
        fault
    }

    /// It stands beside the others of its name.
    fn add_alternative(&mut self, item: &Arc<T>) {
        self.items.push(Some(item.clone()));
    }

    fn remove(&mut self, name: Symbol) -> bool {
        let Some(places) = self.inherited.get(&name) else { return false };
        places.iter().for_each(|&place| self.items[place] = None);
        true
    }

    fn finish(self) -> Vec<Arc<T>> {
        self.items.into_iter().flatten().collect()
    }
}
