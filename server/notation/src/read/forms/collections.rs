//! The forms of sets, bags, maps and environments.

use super::super::table::{Action, Owner, Part, Rule, Slot};
use super::{Forms, LAST_RESORT, YIELDS, known, optional};
use crate::levels::{EXTENSION, Fixity, POSTFIX, solid};
use crate::sorts::{Kind, Sort};
use crate::spelling::{DOTS, EMPTY_SEQUENCE};
use model::{Associativity, Element, Prim, Relation, Symbol, TermKind};

impl Forms<'_> {
    pub(super) fn collections(&mut self) {
        let elements = self.sorts_where(|kind| matches!(kind, Kind::Syntax | Kind::Name));
        for element in elements.into_iter().chain([Sort::INT, Sort::STRING]) {
            let sorts = &mut self.table.sorts;
            let declared =
                sorts.all().any(|set| matches!(sorts.kind(set), Kind::Set(of) if sorts.slot(of) == element));
            if let (Some(category), false) = (sorts.category(element), declared) {
                sorts.collection(Kind::Set(category), None);
            }
        }
        for sort in self.table.sorts.all() {
            match self.table.sorts.kind(sort) {
                Kind::Set(element) | Kind::Bag(element) => {
                    let element = self.slot(element);
                    let list = self.list(element);
                    self.collection(sort, element, list);
                    self.infix(sort, Prim::Intersection, [sort; 2]);
                    self.infix(sort, Prim::Difference, [sort; 2]);
                }
                Kind::Map(key, value) => self.map(sort, self.slot(key), self.slot(value)),
                _ => {}
            }
        }
        for category in &self.grammar.categories {
            let sort = self.table.sorts.of(category.name);
            for production in category.productions.iter().filter(|production| production.notation.is_some()) {
                let TermKind::Seq(items) = &production.term.kind else { continue };
                self.infix(sort, Prim::Concat, [sort; 2]);
                self.size(sort);
                for shape in ["( )", EMPTY_SEQUENCE, "·"] {
                    self.add(sort, shape, &[], Action::Constant(TermKind::Seq(Vec::new()))).cost(LAST_RESORT);
                }
                if let Some(TermKind::Member { family, .. }) = items.first().map(|item| &item.term().kind) {
                    self.membership(self.table.slot(family.category), sort);
                }
            }
        }
    }

    /// What maps, sets and bags have in common.
    fn collection(&mut self, sort: Sort, element: Slot, list: Slot) {
        let literal = Action::Collection(self.table.sorts.kind(sort));
        let cost = if self.table.sorts.category(sort).is_some() { YIELDS } else { 2 * YIELDS };
        self.add(sort, "∅", &[], literal.clone()).cost(cost);
        self.add(sort, "{ _ }", &[optional(list)], literal).cost(cost);
        self.infix(sort, Prim::Union, [sort; 2]);
        self.infix(sort, Prim::Sum, [sort; 2]);
        self.size(sort);
        self.membership(element, sort);
        self.removal(sort, element);
        self.relation(Relation::Subset, [self.sort_slot(sort); 2]);
    }

    fn set_of(&self, element: Sort) -> Sort {
        let sorts = &self.table.sorts;
        let found =
            sorts.all().find(|&set| matches!(sorts.kind(set), Kind::Set(of) if sorts.slot(of) == element));
        found.unwrap_or(Sort::ANY)
    }

    fn lookup(&mut self, sort: Sort, key: Slot, value: Slot) {
        self.add(value.sort, "_ ( _ )", &[known(sort), key], Action::Prim(Prim::Lookup))
            .fixity(Fixity::postfix(POSTFIX));
        for shape in ["_ : _ ∈ _", "( _ : _ ) ∈ _", "_ ↦ _ ∈ _"] {
            self.add(Sort::FORMULA, shape, &[key, value, known(sort)], Action::HasEntry).cost(YIELDS);
        }
    }

    /// `X <: T ∈ Γ`, with the sign of the production `Γ, X <: T`. A lookup could not tell two entries for one kind of name apart.
    fn signed_entries(&mut self, name: Symbol, sort: Sort) {
        let notations = self.grammar.productions(&name).filter_map(|production| production.notation.as_ref());
        let entries: Vec<(Symbol, Symbol, Symbol)> = notations
            .filter_map(|notation| match solid(&notation.elements).collect::<Vec<_>>()[..] {
                [
                    Element::Slot(_),
                    Element::Token(_),
                    Element::Slot(key),
                    Element::Token(sign),
                    Element::Slot(value),
                ] => Some((key.category?, *sign, value.category?)),
                _ => None,
            })
            .collect();
        for &(key, sign, value) in &entries {
            if ![":", "↦", "_"].contains(&sign.as_str())
                && entries.iter().filter(|it| it.0 == key).count() == 1
            {
                let slots = [self.slot(key), self.slot(value), known(sort)];
                for shape in [format!("_ {sign} _ ∈ _"), format!("( _ {sign} _ ) ∈ _")] {
                    self.add(Sort::FORMULA, &shape, &slots, Action::HasEntry).cost(YIELDS);
                }
            }
        }
    }

    pub(super) fn map(&mut self, sort: Sort, key: Slot, value: Slot) {
        let map = self.sort_slot(sort);
        let rows = ["_ ↦ _", "_ : _", "_ := _"].map(|shape| self.parts(shape, &[key, value]));
        let (entries, additions) = (self.list_of(&rows, 0), self.list_of(&rows, 1));
        self.collection(sort, key, entries);
        self.lookup(sort, key, value);
        let keys = self.set_of(key.sort);
        self.builtin_call(keys, "dom", map, Prim::Domain);
        if keys != Sort::ANY {
            self.infix(sort, Prim::Difference, [sort, keys]);
        }
        self.add(sort, "_ [ _ ]", &[map, additions], Action::Entries(Prim::Update))
            .fixity(Fixity::postfix(POSTFIX));
        let extension = Fixity::infix(EXTENSION, Associativity::Right);
        self.add(sort, "_ , _", &[map, additions], Action::Entries(Prim::Extend)).fixity(extension);
        self.concatenation(sort, Prim::Sum);
        let assumptions = self.table.sorts.assumptions(sort);
        self.assumptions.push((sort, assumptions));
        self.add(assumptions, "_", &[entries], Action::Collection(self.table.sorts.kind(sort)))
            .cost(LAST_RESORT);
    }

    pub(super) fn environments(&mut self) {
        let grammar = self.grammar;
        let mut names: Vec<Symbol> = grammar
            .categories
            .iter()
            .filter(|category| category.environment)
            .map(|category| category.name)
            .collect();
        names.sort();
        names.dedup();
        for name in names {
            let sort = self.table.sorts.slot(name);
            let mut keys = Vec::new();
            for (_, args) in grammar.productions(&name).filter_map(|production| production.term.as_cons()) {
                let others = args.iter().filter_map(|arg| arg.as_var()?.category).filter(|of| *of != name);
                let slots: Vec<Slot> = others.map(|category| self.slot(category)).collect();
                if let [key, value, ..] = slots[..] {
                    self.lookup(sort, key, value);
                }
                if let Some(&key) = slots.first().filter(|key| !keys.contains(&key.sort)) {
                    keys.push(key.sort);
                    self.membership(key, sort);
                }
            }
            self.signed_entries(name, sort);
            self.entry_ranges(sort);
            self.concatenation(sort, Prim::Append);
            let domain = if let [key] = keys[..] { self.set_of(key) } else { Sort::NAMES };
            self.builtin_call(domain, "dom", self.sort_slot(sort), Prim::Domain);
        }
    }

    /// `Γ, x1:T1, ..., xn:Tn`, for each production such as `Γ, x:T`.
    fn entry_ranges(&mut self, sort: Sort) {
        let dots = self.table.token(DOTS, Owner::BuiltIn);
        let ranged = |rule: &Rule| match &rule.parts[..] {
            [Part::Slot(older), separator @ Part::Token(_), ..]
                if older.sort == sort && matches!(rule.slots().count(), 2 | 3) =>
            {
                let parts = [&rule.parts, &[*separator, dots][..], &rule.parts[1..]].concat();
                let costs = [Some(0), None, None];
                Some(Rule { parts, action: Action::EntryRange, costs, declared: false, ..rule.clone() })
            }
            _ => None,
        };
        let own = |rule: &&Rule| rule.sort == sort && matches!(rule.action, Action::Production(_));
        let ranges: Vec<Rule> = self.table.rules.iter().filter(own).filter_map(ranged).collect();
        self.table.rules.extend(ranges);
    }
}
