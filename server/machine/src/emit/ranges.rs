//! Sequences written with dots, their families, and premises that hold for each index.
//!
//! A range is a relation between a list, the members of its families, and a spine: a list with one
//! link for each index. Ranges with the same ends share a spine, so what one learns of its length
//! reaches the others link by link, before the length is known as a number.

use model::{Bounds, Formula, Item, Symbol, Term, TermKind, Var};

use super::Emitter;
use crate::{
    clause::{Action, Definition, Key, Target, Waits, any, named, nil, successor, var},
    code::{Op, Operand},
    heap::{Head, Heap},
    signature::{ANY, INT, SPINE, SortId},
    variables::{Occurrences, family_name},
};

impl Emitter<'_, '_> {
    pub(super) fn range_of(&self, family: Var) -> Option<(Symbol, Bounds)> {
        let name = family_name(family);
        self.ranges.iter().find(|range| range.0 == name).map(|(_, spine, bounds)| (*spine, bounds.clone()))
    }

    /// Whether the index has a value, or a range to take one from.
    pub(super) fn can_index(&self, family: Var, index: &Term) -> bool {
        Occurrences::of_terms([index]).all.iter().all(|var| self.values.contains_key(&var.name))
            || self.range_of(family).is_some()
    }

    pub(super) fn over(
        &self,
        bounds: &Bounds,
        indices: &mut Vec<Symbol>,
        holds: impl FnOnce(&mut Vec<Symbol>) -> bool,
    ) -> bool {
        let ends = self.is_known_with(&bounds.from, indices) && self.is_known_with(&bounds.to, indices);
        indices.push(bounds.index);
        let holds = ends && holds(indices);
        indices.pop();
        holds
    }

    pub(super) fn member(&mut self, family: Var, index: &Term) -> Operand {
        if let (Some(free), Some((spine, bounds))) = (index.as_var(), self.range_of(family))
            && !self.values.contains_key(&free.name)
        {
            self.pick(free.name, spine, &bounds.from);
        }
        let args = [self.variable(Var::named(family_name(family)), ANY), self.build(index, INT)];
        self.require_member(family.name, index, args[1]);
        self.op(Op::Slot(self.machine.signature.named(family.category)), &args)
    }

    /// Tries the index at each value that the spine covers.
    pub(super) fn pick(&mut self, index: Symbol, spine: Symbol, from: &Term) {
        let args = [self.variable(Var::named(spine), SPINE), self.build(from, INT)];
        let proc = self.machine.proc(Key::Pick);
        let picked = self.call(proc, &args, None);
        self.pattern(Operand::reg(picked), &named(index), ANY);
    }

    pub(super) fn spine(&mut self, bounds: &Bounds) -> Symbol {
        let name = match (&bounds.from.kind, bounds.to.as_var()) {
            (TermKind::Int(from), Some(to)) => Symbol::new(&format!("%{from}..{}", to.name)),
            _ => Symbol::new(&format!("%spine{}.{}", self.own, self.values.len())),
        };
        if !self.values.contains_key(&name) {
            let args = [
                self.variable(Var::named(name), SPINE),
                self.build(&bounds.from, INT),
                self.build(&bounds.to, INT),
            ];
            let proc = self.machine.proc(Key::Span);
            self.call(proc, &args, None);
            self.spines.push(name);
        }
        name
    }

    /// Relates `list` to the range's elements, followed by `rest`.
    fn range(&mut self, list: Operand, rest: Operand, element: &Term, bounds: &Bounds, builds: bool) {
        let spine = self.spine(bounds);
        let mut element = element.clone();
        let mut families = Vec::new();
        element.walk_mut(&mut |part| match &part.kind {
            TermKind::Member { family, index }
                if index.as_var().is_some_and(|var| var.name == bounds.index) =>
            {
                // A family that nothing else mentions need not be kept, unless a derivation shows it.
                if self.counts.get(&family_name(*family)) == Some(&1) && self.parent.is_none() {
                    part.kind = TermKind::Var(Var {
                        name: Symbol::new(&format!("%each {}", family.name)),
                        ..*family
                    });
                } else {
                    families.push(family_name(*family));
                }
            }
            _ => {}
        });
        let mut variables = Occurrences::of_terms([&element]).distinct();
        variables.retain(|var| var.name != bounds.index && !var.name.starts_with("%each "));
        let shared = self.share(variables);
        let index = named(bounds.index);
        let next = [var("tail"), var("links"), successor(index.clone()), var("rest")];
        let step = vec![
            Action::Uncons(var("spine"), any(), var("links")),
            Action::Uncons(var("list"), element, var("tail")),
            Action::Call(
                Target::Own,
                next.into_iter().chain(shared.terms.iter().cloned()).collect(),
                Vec::new(),
            ),
        ];
        // A list that is being built tells nothing, so there the spine's end must leave no choice behind.
        let (whole, end) = match builds {
            true => (var("list"), vec![Action::Once, Action::Match(var("list"), var("rest"))]),
            false => (var("rest"), Vec::new()),
        };
        let clauses = vec![
            self.helper_clause(&shared, vec![whole, nil(), any(), var("rest")], end),
            self.helper_clause(&shared, vec![var("list"), var("spine"), index, var("rest")], step),
        ];
        let own = [list, self.values[&spine], self.build(&bounds.from, INT), rest];
        self.call_helper(Definition::new(clauses, 0).waiting(Waits::ForEither(0, 1)), &own, &shared);
        self.ranges.extend(families.into_iter().map(|family| (family, spine, bounds.clone())));
    }

    pub(super) fn build_list(&mut self, items: &[Item], sort: SortId) -> Operand {
        let element_sort = self.slot_sort(sort, Head::LINK, 0);
        let one = |emitter: &mut Self, item: &Item| match item {
            Item::One(term) => Some(emitter.build(term, element_sort)),
            Item::Range(..) => None,
        };
        let ones: Vec<Option<Operand>> = items.iter().map(|item| one(self, item)).collect();
        let mut list = self.constant(|_| Heap::NIL);
        for (item, one) in items.iter().zip(ones).rev() {
            list = match (item, one) {
                (Item::Range(element, bounds), _) => {
                    let longer = self.fresh(sort);
                    self.range(longer, list, element, bounds, true);
                    self.op(Op::Resolve, &[longer])
                }
                (Item::One(_), element) => self.node(Head::LINK, &[element.expect("built above"), list]),
            };
        }
        list
    }

    pub(super) fn match_list(&mut self, list: Operand, items: &[Item], sort: SortId) {
        let nil = self.constant(|_| Heap::NIL);
        let rest = self.match_front(list, items, sort, Some(nil));
        if rest != nil {
            self.take_apart(rest, Head::NIL, 0);
        }
    }

    /// Matches the start of a list, and returns the rest. A last range runs as far as `end`, if given.
    pub(super) fn match_front(
        &mut self,
        mut list: Operand,
        items: &[Item],
        sort: SortId,
        end: Option<Operand>,
    ) -> Operand {
        for (at, item) in items.iter().enumerate() {
            match item {
                Item::One(term) => {
                    let first = self.take_apart(list, Head::LINK, 2);
                    self.pattern(Operand::reg(first), term, self.slot_sort(sort, Head::LINK, 0));
                    list = Operand::reg(first + 1);
                }
                Item::Range(element, bounds) => {
                    let rest = end.filter(|_| at + 1 == items.len()).unwrap_or_else(|| self.fresh(sort));
                    self.range(list, rest, element, bounds, false);
                    self.learn(&Occurrences::of_terms([&TermKind::Seq(vec![item.clone()]).into()]));
                    list = rest;
                }
            }
        }
        list
    }

    /// An index that occurs only inside is chosen anew for each round.
    pub(super) fn for_each(&mut self, inner: &Formula, bounds: &Bounds) {
        let spine = self.spine(bounds);
        let found = Occurrences::of_formulas([inner]);
        let outside = self.outside(&found);
        let mut variables = found.distinct();
        let mut indices = Vec::new();
        inner.walk_terms(&mut |term| {
            if let TermKind::Member { index, .. } = &term.kind {
                indices.extend(index.as_var());
            }
        });
        variables.retain(|var| var.name != bounds.index && (!indices.contains(var) || outside.contains(var)));
        let shared = self.share(variables);
        let index = named(bounds.index);
        let next = [var("links"), successor(index.clone())];
        let step = vec![
            Action::Uncons(var("spine"), any(), var("links")),
            Action::Premise(inner.clone()),
            Action::Call(
                Target::Own,
                next.into_iter().chain(shared.terms.iter().cloned()).collect(),
                Vec::new(),
            ),
        ];
        let clauses = vec![
            self.helper_clause(&shared, vec![nil(), any()], Vec::new()),
            self.helper_clause(&shared, vec![var("spine"), index], step),
        ];
        let definition = Definition { records: self.parent.is_some(), ..Definition::new(clauses, 0) };
        let own = [self.values[&spine], self.build(&bounds.from, INT)];
        self.call_helper(definition.waiting(Waits::ForEither(0, 0)), &own, &shared);
        inner.walk_terms(&mut |term| match &term.kind {
            TermKind::Member { family, index }
                if index.as_var().is_some_and(|var| var.name == bounds.index) =>
            {
                self.ranges.push((family_name(*family), spine, bounds.clone()));
            }
            _ => {}
        });
    }
}
