//! The model's grammar of a definition.

use std::collections::BTreeMap;

use model::{
    Associativity, Builtin, Category, Grammar, ItemId, Judgment, Mode, Notation, Place, Precedence, Sequence,
    Symbol, Term, TermKind, Var,
};
use notation::Signature;
use notation::scannerless::{Atoms, Custom};
use rustc_hash::FxHashMap;

use super::declare::atoms;
use super::roles::Modes;
use super::{Definition, Element, Meaning, Production, SortKind, tex};

/// `lines` are the items that declare sorts or add to them, and `frames` the terms of contexts' productions.
pub(super) fn build(
    definition: &Definition,
    lines: impl Iterator<Item = (ItemId, usize)>,
    modes: &Modes,
    customs: &[Custom],
    mut frames: FxHashMap<usize, Term>,
) -> Grammar {
    let mut grammar = Grammar { inferred: true, ..Grammar::default() };
    grammar.lexicon.declared = true;
    let mut line_of = FxHashMap::default();
    for (id, sort) in lines.filter(|(_, sort)| definition.category(*sort).is_some()) {
        line_of.insert(id, grammar.categories.len());
        let category = category(definition, id, sort, &mut grammar);
        grammar.categories.push(category);
    }
    let precedences = precedences(definition, customs);
    for (index, production) in definition.productions.iter().enumerate() {
        let is_own = production.template.as_cons().is_some_and(|(name, _)| name == production.name);
        if is_own && !matches!(production.meaning, Meaning::Constructor | Meaning::Plug) {
            let notation = production.notation(definition);
            grammar.operations.push(production.over(production.template.clone(), Some(notation)));
        }
        let name = match production.meaning {
            Meaning::Judgment(name) => Some(name),
            Meaning::Condition => Some(production.name),
            _ => None,
        };
        if let Some(name) = name {
            add_judgment(definition, production, name, modes.get(&index), &mut grammar);
            continue;
        }
        let Some(&line) = line_of.get(&production.origin.item).filter(|_| !production.meta) else { continue };
        let line = &mut grammar.categories[line];
        let term = match (frames.remove(&index), production.meaning) {
            (Some(frame), _) if frame.kind != TermKind::Missing => frame,
            (None, Meaning::Constructor | Meaning::Same) => production.template.clone(),
            _ => continue,
        };
        let Custom { level, groups_right, .. } = customs[index];
        let notation = line.subset_of.is_none().then(|| Notation {
            associativity: (level > 0).then_some(if groups_right {
                Associativity::Right
            } else {
                Associativity::Left
            }),
            precedence: precedences.get(&index).copied().unwrap_or_default(),
            ..production.notation(definition)
        });
        line.productions.push(production.over(term, notation));
    }
    let productions = grammar.categories.iter_mut().flat_map(|line| &mut line.productions);
    if let Some(first) = productions.flat_map(|production| &mut production.notation).next() {
        first.tex_of_tokens = tex::of_words(definition);
    }
    let mut numbers =
        definition.sorts.iter().filter(|it| it.numeric && it.kind == SortKind::Metavar).peekable();
    if numbers.peek().is_some() && numbers.all(|sort| sort.unsigned) {
        grammar.lexicon.tokens.push((Symbol::new("int"), "[0-9]+".into()));
    }
    grammar
}

impl Production {
    fn notation(&self, definition: &Definition) -> Notation {
        let mut elements = spaced(definition, &self.elements);
        if self.meaning == Meaning::Substitution {
            tighten(&mut elements);
        }
        Notation { elements, tex: tex::of_production(self), ..Notation::default() }
    }

    fn over(&self, term: Term, notation: Option<Notation>) -> model::Production {
        // As in a paper, the names that one list binds all differ.
        let mut distinct = Vec::new();
        term.walk(&mut |part| {
            if let TermKind::Bind { sort, binder, .. } = &part.kind
                && let TermKind::Seq(names) = &binder.kind
                && let Some(TermKind::Member { family, .. }) = names.first().map(|name| &name.term().kind)
                && family.category == Some(*sort)
            {
                distinct.push(family.name);
            }
        });
        model::Production { origin: self.origin, term, distinct, notation }
    }
}

fn category(definition: &Definition, id: ItemId, index: usize, grammar: &mut Grammar) -> Category {
    let sort = &definition.sorts[index];
    let mut category = Category::new(id, sort.category, sort.roots.iter().map(|root| root.text).collect());
    if sort.kind == SortKind::Indexvar {
        grammar.indices.append(&mut category.roots);
    }
    if sort.kind != SortKind::Nonterminal {
        category.builtin = Some(if sort.numeric { Builtin::Int } else { Builtin::Name });
        (category.natural, category.unsigned) = (sort.natural, sort.unsigned);
    }
    let pattern = match atoms(sort).filter(|_| !sort.numeric) {
        Some(Atoms::Lower) => Some("[a-z][A-Za-z0-9_']*"),
        Some(Atoms::Upper) => Some("[A-Z][A-Za-z0-9_']*"),
        _ => None,
    };
    grammar.lexicon.tokens.extend(pattern.map(|pattern| (sort.category, pattern.to_string())));
    let above = sort.within.last().copied().or(sort.context.map(|(whole, _)| definition.top(whole)));
    category.subset_of = above.filter(|above| *above != index).map(|above| definition.sorts[above].category);
    category.environment = category.subset_of.is_none() && definition.is_environment(index);
    category
}

/// The first constructor of each level is the anchor of the others, and stands below that of the level before.
fn precedences(definition: &Definition, customs: &[Custom]) -> FxHashMap<usize, Precedence> {
    let mut levels: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (index, production) in definition.productions.iter().enumerate() {
        let sort = &definition.sorts[production.sort];
        if production.meaning == Meaning::Constructor
            && sort.kind == SortKind::Nonterminal
            && sort.within.is_empty()
        {
            levels.entry(customs[index].level).or_default().push(index);
        }
    }
    levels.remove(&0);
    let (mut precedences, mut tighter) = (FxHashMap::default(), None);
    for members in levels.into_values() {
        let anchor = definition.productions[members[0]].name;
        precedences.extend(tighter.replace(anchor).map(|tighter| (members[0], Precedence::Below(tighter))));
        precedences.extend(members[1..].iter().map(|&member| (member, Precedence::With(anchor))));
    }
    precedences
}

/// A place of a judgment is one term, so a list gets a category of sequences.
fn add_judgment(
    definition: &Definition,
    production: &Production,
    name: Symbol,
    modes: Option<&Vec<Mode>>,
    grammar: &mut Grammar,
) {
    let mut arguments = production.template.as_cons().map_or(&[][..], |(_, arguments)| arguments).iter();
    let mut elements = spaced(definition, &production.elements);
    let mut places = Vec::new();
    for element in &mut elements {
        let var = match element {
            model::Element::Slot(var) => Some(*var).filter(|_| arguments.next().is_some()),
            model::Element::Sequence(sequence)
                if sequence.row.iter().any(|it| matches!(it, model::Element::Slot(_))) =>
            {
                let list = Symbol::new(&format!("{}#{}", production.name, places.len() + 1));
                let var = Var { name: list, category: Some(list) };
                let notation = Notation {
                    elements: vec![std::mem::replace(element, model::Element::Slot(var))],
                    ..Notation::default()
                };
                let mut category = Category::new(production.origin.item, list, Vec::new());
                category
                    .productions
                    .extend(arguments.next().map(|term| production.over(term.clone(), Some(notation))));
                grammar.categories.push(category);
                Some(var)
            }
            _ => None,
        };
        let mode = modes.and_then(|modes| modes.get(places.len()).copied()).unwrap_or(Mode::Any);
        places.extend(var.map(|var| Place { var, mode }));
    }
    let notation = Some(Notation { elements, tex: tex::of_production(production), ..Notation::default() });
    grammar.conditions.extend((production.meaning == Meaning::Condition).then_some(name));
    grammar.judgments.push(Judgment { id: production.origin.item, name, places, notation });
}

/// Ott needs a blank between all the words of a production. A paper has none inside brackets, or before a comma.
fn spaced(definition: &Definition, elements: &[Element]) -> Vec<model::Element> {
    let mut spaced = Vec::new();
    let last = elements.last().and_then(Element::as_token);
    let count = |token: &str| elements.iter().filter(|element| element.as_token() == Some(token)).count();
    let angled = count("<") == count(">");
    for (place, element) in elements.iter().enumerate() {
        let opens = |token: &str| matches!(token, "(" | "[" | "{" | "\\" | "λ" | "Λ" | "!" | "⟨");
        let closes = |token: &str| matches!(token, ")" | "]" | "}" | "," | "." | ";" | "⟩");
        let before = place.checked_sub(1).map(|before| elements[before].as_token());
        let is_selection =
            before == Some(Some(".")) && place == 2 && elements[0].as_token().is_none() && last.is_none();
        let is_in_angles = angled && (before == Some(Some("<")) || element.as_token() == Some(">"));
        if before.is_some_and(|before| !before.is_some_and(opens))
            && !element.as_token().is_some_and(closes)
            && !is_selection
            && !is_in_angles
        {
            spaced.push(model::Element::Space);
        }
        spaced.push(match element {
            Element::Token(token) => model::Element::Token(*token),
            Element::Slot(slot) => model::Element::Slot(definition.var(slot)),
            Element::List(list) => {
                let lead = list.separator.filter(|token| !closes(token)).map(|_| model::Element::Space);
                let separator = lead
                    .into_iter()
                    .chain(list.separator.map(model::Element::Token))
                    .chain([model::Element::Space]);
                model::Element::Sequence(Sequence {
                    row: self::spaced(definition, &list.item),
                    separator: separator.collect(),
                })
            }
        });
    }
    spaced
}

/// A substitution is set as `[v/x]e` or `e{x := v}`.
fn tighten(elements: &mut Vec<model::Element>) {
    let is_tight =
        |it: &model::Element| matches!(it, model::Element::Token(token) if "/[]{}".contains(token.as_str()));
    let tight: Vec<bool> = elements.iter().map(is_tight).collect();
    let mut beside = (0..tight.len()).map(|at| tight[at.saturating_sub(1)..].iter().take(3).any(|it| *it));
    elements.retain(|element| beside.next() == Some(false) || *element != model::Element::Space);
}

pub(super) fn signatures(definition: &Definition) -> Vec<Signature> {
    let is_call = |it: &&Production| matches!(it.meaning, Meaning::Function | Meaning::Opaque);
    let own = definition.productions.iter().filter(is_call).filter_map(|production| {
        let (name, arguments) = production.template.as_cons().filter(|(name, _)| *name == production.name)?;
        let parameters =
            arguments.iter().map(|argument| argument.as_var().and_then(|var| var.category)).collect();
        Some(Signature { name, parameters, result: definition.category(production.sort) })
    });
    own.collect()
}
