//! Bindspecs, and the term that a production stands for.

use model::{Bounds, Item, Symbol, Term, TermKind, Var};
use syntax::ott::ast::Span;

use super::declare::{Declarer, bad};
use super::terms::position;
use super::{Definition, Element, List, Production, Slot, SortKind};

/// A slot of a production, or the whole column of one in a list.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Holder<'p> {
    pub slot: &'p Slot,
    pub list: Option<&'p List>,
}

pub(super) struct Binding<'p> {
    /// Of the names that are bound.
    sort: usize,
    binder: Holder<'p>,
    scope: Holder<'p>,
}

/// A binder function, with a sort that it has cases for and the sort of the names that it gives.
pub(super) struct Collector<'a> {
    name: &'a str,
    sort: usize,
    names: Option<usize>,
}

/// A name in a bindspec, with the binder function that is applied to it.
type Operand<'a> = (Option<&'a str>, Span<'a>);

enum Spec<'a> {
    Bind { binders: Vec<Operand<'a>>, scope: Span<'a> },
    Case { function: &'a str, names: Vec<Operand<'a>> },
    Malformed(syntax::TextRange),
}

fn specs<'a>(words: &[Span<'a>]) -> Vec<Spec<'a>> {
    let text = |place: usize| words.get(place).map_or("", |word| word.text);
    let starts = |&place: &usize| {
        place == 0
            || matches!(text(place), "bind" | "names" | "distinctnames")
            || (text(place + 1) == "=" && text(place) != ")")
    };
    let starts: Vec<usize> = (0..words.len()).filter(starts).chain([words.len()]).collect();
    let spec = |pair: &[usize]| match &words[pair[0]..pair[1]] {
        [bind, set @ .., within, scope] if bind.text == "bind" && within.text == "in" => {
            Some(Spec::Bind { binders: operands(set), scope: *scope })
        }
        [function, equals, set @ ..] if equals.text == "=" => {
            Some(Spec::Case { function: function.text, names: operands(set) })
        }
        // These say which names differ, which neither Ott nor the model heeds.
        [first, ..] if matches!(first.text, "names" | "distinctnames") => None,
        words => super::elements::range(words).map(Spec::Malformed),
    };
    starts.windows(2).filter_map(spec).collect()
}

/// Of dots only the first end counts, and of a comprehension only the item.
fn operands<'a>(set: &[Span<'a>]) -> Vec<Operand<'a>> {
    let operand = |part: &[Span<'a>]| match part {
        [function, open, rest @ ..] if open.text == "(" => {
            Some((Some(function.text), *rest.iter().find(|word| word.text != "</")?))
        }
        _ => Some((None, *part.iter().find(|word| !matches!(word.text, "</" | "{}" | "("))?)),
    };
    set.split(|word| word.text == "union").filter_map(operand).collect()
}

pub(super) fn holders(production: &Production) -> impl Iterator<Item = Holder<'_>> {
    production.elements.iter().flat_map(|element| {
        let list = if let Element::List(list) = element { Some(list) } else { None };
        element.flattened().iter().filter_map(Element::as_slot).map(move |slot| Holder { slot, list })
    })
}

impl<'a> Declarer<'a> {
    /// The slot with this name, or the column that it is a member of.
    pub fn holder<'p>(&self, production: &'p Production, word: &str) -> Option<Holder<'p>> {
        let name = self.names.whole(word).pop()?;
        let is_member = |holder: &Holder| {
            holder.list.is_some()
                && (0..=name.suffix.len()).any(|index| name.family(index) == holder.slot.name)
        };
        let lone = holders(production).find(|holder| holder.list.is_none() && holder.slot.name == word);
        lone.or_else(|| holders(production).find(is_member))
    }

    fn specs_of(&self, production: usize) -> impl Iterator<Item = (usize, Spec<'a>)> {
        let bindspecs = self.written[production].bindspecs.iter();
        bindspecs.flat_map(|&(item, words)| specs(words).into_iter().map(move |spec| (item, spec)))
    }

    /// Whether a bindspec names a slot of the sort.
    pub fn is_bound(&self, sort: usize) -> bool {
        let mut words =
            self.written.iter().flat_map(|written| &written.bindspecs).flat_map(|(_, words)| *words);
        words.any(|word| self.names.whole(word.text).iter().any(|name| name.sort == sort))
    }

    pub fn collectors(&self) -> Vec<Collector<'a>> {
        let mut collectors: Vec<Collector> = Vec::new();
        for (index, production) in self.definition.productions.iter().enumerate() {
            for (_, spec) in self.specs_of(index) {
                let Spec::Case { function, names } = spec else { continue };
                let direct = names.iter().filter(|(applied, _)| applied.is_none());
                let names = direct
                    .filter_map(|(_, word)| self.holder(production, word.text))
                    .map(|it| it.slot.sort)
                    .next();
                collectors.push(Collector { name: function, sort: production.sort, names });
            }
        }
        collectors
    }

    /// The model binds every name of a sort in a pattern. That is what the function gives if it has
    /// cases wherever such a name can stand.
    fn collected(&self, function: &str, pattern: usize, collectors: &[Collector]) -> Option<usize> {
        let cases = || collectors.iter().filter(|case| case.name == function);
        let names = cases().find_map(|case| case.names)?;
        let (mut reached, mut next) = (vec![self.definition.top(pattern)], 0);
        while let Some(&sort) = reached.get(next) {
            next += 1;
            for slot in self.definition.productions_of(sort).filter(|it| !it.meta).flat_map(Production::slots)
            {
                if slot.sort == names && !cases().any(|case| case.sort == sort) {
                    return None;
                }
                if !reached.contains(&slot.sort) {
                    reached.push(slot.sort);
                }
            }
        }
        Some(names)
    }

    /// The production's arguments inside their binders. Reports the bindspecs that are wrong or left out.
    pub fn bound_arguments(&mut self, index: usize, collectors: &[Collector]) -> Vec<Term> {
        let production = &self.definition.productions[index];
        let (mut bindings, mut faults, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for (item, spec) in self.specs_of(index) {
            let mut find = |word: Span<'a>| {
                let found = self.holder(production, word.text);
                let stranger = || {
                    bad(word.range, format!("{} does not occur in this production", syntax::quote(word.text)))
                };
                faults.extend(found.is_none().then(|| (item, stranger())));
                found
            };
            let (binders, scope) = match spec {
                Spec::Case { names, .. } => {
                    names.into_iter().for_each(|(_, word)| _ = find(word));
                    continue;
                }
                Spec::Malformed(range) => {
                    faults
                        .push((item, bad(range, "expected `bind x in t`, or `f = x` for a binder function")));
                    continue;
                }
                Spec::Bind { binders, scope } => (binders, find(scope)),
            };
            for (function, word) in binders {
                let (Some(binder), Some(scope)) = (find(word), scope) else { continue };
                let sort = match function {
                    Some(function) => self.collected(function, binder.slot.sort, collectors),
                    None => Some(binder.slot.sort)
                        .filter(|&sort| self.definition.sorts[sort].kind == SortKind::Metavar),
                };
                let crosses = |other: &Binding| other.binder == scope || other.scope == binder;
                match sort.filter(|_| binder != scope && !bindings.iter().any(crosses)) {
                    Some(sort) => bindings.push(Binding { sort, binder, scope }),
                    None => unread.push((item, word.range)),
                }
            }
        }
        let arguments = self.definition.arguments(production, &bindings);
        faults.into_iter().for_each(|(item, fault)| self.report(item, fault));
        for (item, range) in unread {
            self.definition.unread_binders.push(self.notes[item].sink.origin(range));
        }
        arguments
    }
}

impl List {
    pub(super) fn bounds(&self) -> Bounds {
        let is_end = |name: &&str| {
            [self.ends.0, self.ends.1].iter().any(|end| end.index().is_some_and(|it| it == *name))
        };
        let index: Symbol = ["i", "j", "k"].into_iter().find(|name| !is_end(name)).unwrap_or("i").into();
        Bounds { index, from: position(self.ends.0), to: position(self.ends.1) }
    }

    fn of(&self, element: Term) -> Term {
        Term { node: element.node, kind: TermKind::Seq(vec![Item::Range(element, Box::new(self.bounds()))]) }
    }
}

impl Definition {
    /// The slot, or one member of its column.
    pub(super) fn cell(&self, Holder { slot, list }: Holder) -> Term {
        let kind = list.map_or(TermKind::Var(self.var(slot)), |list| TermKind::Member {
            family: self.var(slot),
            index: Box::new(TermKind::Var(Var::named(list.bounds().index)).into()),
        });
        Term { node: slot.node, kind }
    }

    /// The slot, or its whole column.
    pub(super) fn column(&self, holder: Holder) -> Term {
        holder.list.map_or_else(|| self.cell(holder), |list| list.of(self.cell(holder)))
    }

    /// Each slot and list that is no binder, inside its binders.
    pub(super) fn arguments(&self, production: &Production, bindings: &[Binding]) -> Vec<Term> {
        let scoped = |holder: Holder| {
            let around = bindings.iter().rev().filter(|binding| binding.scope == holder);
            let bind = |body: Term, binding: &Binding| {
                let is_beside = binding.binder.list == holder.list;
                let binder =
                    Box::new(if is_beside { self.cell(binding.binder) } else { self.column(binding.binder) });
                let sort = self.sorts[binding.sort].category;
                Term { node: body.node, kind: TermKind::Bind { sort, binder, body: Box::new(body) } }
            };
            (!bindings.iter().any(|binding| binding.binder == holder))
                .then(|| around.fold(self.cell(holder), bind))
        };
        let argument = |element: &Element| match element {
            Element::Token(_) => None,
            Element::Slot(slot) => scoped(Holder { slot, list: None }),
            Element::List(list) => {
                let slots = list.item.iter().filter_map(Element::as_slot);
                let mut cells: Vec<Term> =
                    slots.filter_map(|slot| scoped(Holder { slot, list: Some(list) })).collect();
                let node = cells.first()?.node;
                Some(list.of(if cells.len() == 1 {
                    cells.remove(0)
                } else {
                    Term { node, kind: TermKind::Tuple(cells) }
                }))
            }
        };
        production.elements.iter().filter_map(argument).collect()
    }
}
