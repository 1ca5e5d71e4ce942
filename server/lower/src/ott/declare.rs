//! Reads the declarations of all the files together.

use std::sync::Arc;

use model::{Fault, ItemId, Severity, Symbol};
use notation::BAD_DECLARATION;
use notation::scannerless::{self, Atoms, Names, Parser, Priority};
use syntax::TextRange;
use syntax::ott::ast::{Part, Span};

use super::definition::hom;
use super::notes::Notes;
use super::{
    Definition, Element, ItemKind, Meaning, Options, Places, Sort, SortKind, Source, fixity, grammar, roles,
};

#[derive(Debug, PartialEq, Eq)]
pub struct Declared {
    pub definition: Arc<Definition>,
    /// A `fun` has none here: its own come from [`lower_item`](super::lower_item).
    pub places: Vec<(ItemId, Places)>,
    pub faults: Vec<Fault>,
}

/// A production as it is written, beside its place in the definition.
#[derive(Default)]
pub(super) struct Written<'a> {
    pub item: Option<usize>,
    /// Its name without its prefix.
    pub name: &'a str,
    pub words: &'a [Span<'a>],
    /// Each with its item.
    pub bindspecs: Vec<(usize, &'a [Span<'a>])>,
}

pub(super) struct Declarer<'a> {
    pub sources: &'a [Source<'a>],
    pub items: &'a [Part<'a>],
    pub notes: Vec<Notes>,
    pub options: &'a Options,
    pub definition: Definition,
    pub names: Names,
    /// The sort that each item declares or adds to.
    pub sorts: Vec<Option<usize>>,
    pub written: Vec<Written<'a>>,
    pub priorities: Vec<Priority>,
}

/// `sources` are the items that [declare](ItemKind::declares), of all the files, in order.
pub fn declare(sources: &[Source], options: &Options) -> Declared {
    let (items, notes): (Vec<Part>, Vec<Notes>) = sources.iter().map(Notes::read).unzip();
    let (definition, names, written, priorities) = Default::default();
    let sorts = vec![None; items.len()];
    let mut declarer =
        Declarer { sources, items: &items, notes, options, definition, names, sorts, written, priorities };
    declarer.declare_sorts();
    declarer.declare_productions();
    declarer.relate();
    declarer.find_numbers();
    declarer.definition.find_contexts();
    let roles = roles::assign(&mut declarer.definition, options);
    declarer.give_meanings();
    declarer.definition.frame_contexts();
    declarer.definition.find_extensions();
    declarer.find_slips();
    let customs = fixity::customs(&declarer.definition, &declarer.priorities);
    declarer.definition.parser = declarer.parser(&customs);
    let frames = declarer.frames();
    let Declarer { mut definition, notes, names, sorts, .. } = declarer;
    let lines = sources.iter().zip(sorts).filter_map(|(source, sort)| Some((source.id, sort?)));
    definition.grammar = Arc::new(grammar::build(&definition, lines, &roles, &customs, frames));
    definition.signatures = grammar::signatures(&definition);

    let (mut places, mut faults) = (Vec::new(), Vec::new());
    for ((source, item), mut notes) in sources.iter().zip(&items).zip(notes) {
        definition.incomplete |= notes.sink.faults.iter().any(|fault| fault.code.severity == Severity::Error);
        if source.kind != ItemKind::Fun {
            notes.quoted_names(item, &names);
            let (own, found) = notes.finish();
            places.push((source.id, own));
            faults.extend(found);
        }
    }
    Declared { definition: Arc::new(definition), places, faults }
}

pub(super) fn bad(range: TextRange, message: impl Into<String>) -> Fault<TextRange> {
    Fault::new(BAD_DECLARATION, range, message)
}

/// The classes of `lex` homs.
pub(super) const LEX: [(&str, Atoms); 4] = [
    ("alphanum", Atoms::Words),
    ("alphanum0", Atoms::Lower),
    ("Alphanum", Atoms::Upper),
    ("numeral", Atoms::Numerals),
];

pub(super) fn atoms(sort: &Sort) -> Option<Atoms> {
    let class =
        hom(&sort.homs, "lex").filter(|_| matches!(sort.kind, SortKind::Metavar | SortKind::Indexvar))?;
    LEX.iter().find(|(name, _)| *name == class).map(|(_, atoms)| *atoms)
}

fn part(element: &Element) -> scannerless::Part {
    match element {
        Element::Token(token) => scannerless::Part::Token(*token),
        Element::Slot(slot) => scannerless::Part::Slot(slot.sort),
        Element::List(list) => {
            let item = list.item.iter().map(part).collect();
            scannerless::Part::List { item, separator: list.separator, least: list.least }
        }
    }
}

impl<'a> Declarer<'a> {
    /// The items of these kinds, each with its place.
    pub fn items_of(
        &self,
        kinds: &'static [ItemKind],
    ) -> impl Iterator<Item = (usize, &'a Part<'a>)> + use<'a> {
        let sources = self.sources;
        self.items.iter().enumerate().filter(move |(item, _)| kinds.contains(&sources[*item].kind))
    }

    pub fn report(&mut self, item: usize, fault: Fault<TextRange>) {
        self.notes[item].sink.report(fault);
    }

    /// The range of a production's elements in its item.
    pub fn place_of(&self, production: usize) -> Option<(usize, TextRange)> {
        let item = self.written[production].item?;
        Some((item, self.notes[item].sink.map.range(self.definition.productions[production].origin.node)))
    }

    /// The fault of a name that nothing declares.
    pub fn undeclared(word: Span, noun: &str, known: impl Iterator<Item = Symbol>) -> Fault<TextRange> {
        let fault = bad(word.range, format!("there is no {noun} {}", syntax::quote(word.text)));
        fault
            .help("if another file declares it, list that file too")
            .suggest(model::closest(word.text, known.map(Symbol::as_str)))
    }

    fn parser(&self, customs: &[scannerless::Custom]) -> Parser {
        let Definition { sorts, productions, .. } = &self.definition;
        let sort = |sort: &Sort| scannerless::Sort {
            name: sort.name,
            atoms: atoms(sort),
            within: sort.within.clone(),
        };
        let productions =
            productions.iter().zip(customs).map(|(production, &custom)| scannerless::Production {
                name: production.name,
                sort: production.sort,
                parts: production.elements.iter().map(part).collect(),
                meta: production.meta && !production.sugar,
                is_goal: matches!(production.meaning, Meaning::Judgment(_) | Meaning::Function),
                custom,
            });
        let grammar = scannerless::Grammar {
            sorts: sorts.iter().map(sort).collect(),
            productions: productions.collect(),
            priorities: self.priorities.clone(),
        };
        Parser::new(grammar, self.names.clone())
    }
}
