//! The grammar as tables: which heads each sort has, and the sorts of their arguments.

use model::{Builtin, Grammar, Item, Symbol, Term, TermKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::heap::{Head, Kind, flag};

pub type SortId = u32;

/// The sort of every term.
pub const ANY: SortId = 0;
pub const INT: SortId = 1;
const STRING: SortId = 2;
const BOOL: SortId = 3;
/// Lists that stand only for their length: that of a range.
pub const SPINE: SortId = 4;

/// Whether a term with some head belongs to a sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    Yes,
    No,
    /// It depends on the arguments.
    Deep,
}

#[derive(Clone)]
pub struct Form {
    pub head: Head,
    pub slots: Vec<SortId>,
    pub fit: Fit,
}

#[derive(Clone, Default)]
pub struct Sort {
    /// `None` for the sort of a sequence, tuple or binder inside a production.
    pub name: Option<Symbol>,
    pub forms: Vec<Form>,
    by_head: FxHashMap<Head, (Fit, u32)>,
    /// The productions that say which terms of a `Deep` form are members.
    pub patterns: Vec<Term>,
    /// The sort that it is a subset of, or itself.
    pub base: SortId,
    /// Whether constructors that no production declares count as members.
    lenient: bool,
    /// The flag that remembers that a node is a member, or 0.
    pub cache: u32,
    /// For a sort of names: whether some binder binds them.
    pub bindable: bool,
    /// For a sort of integers: whether none that is made up may be negative.
    pub natural: bool,
    /// The sorts of the names that a member can hold.
    holds: Vec<SortId>,
}

/// Where a constructor of an environment keeps its parts.
#[derive(Clone, Copy)]
pub struct Entry {
    pub older: u32,
    pub key: u32,
    pub value: Option<u32>,
}

#[derive(Clone)]
pub struct Functor {
    pub name: Symbol,
    pub slots: Vec<SortId>,
    pub entry: Option<Entry>,
    /// A hole below it belongs to a context that it stores.
    pub seals: bool,
    /// For each `@distinct` family: the slot of its sequence, and its place in an element's tuple.
    /// For a family of binders: the slot of their scope, and how many binders come before them.
    pub distinct: Vec<(u32, Option<u32>)>,
}

#[derive(Default)]
pub struct Signature {
    pub sorts: Vec<Sort>,
    functors: Vec<Functor>,
    by_name: FxHashMap<Symbol, SortId>,
    heads: FxHashMap<(Symbol, usize), Head>,
}

impl Signature {
    pub fn new(grammar: &Grammar) -> Signature {
        let mut signature = Signature::default();
        signature.add_sort(None);
        for (name, builtin) in [("int", Builtin::Int), ("string", Builtin::String), ("bool", Builtin::Bool)] {
            let sort = signature.declare(name.into());
            signature.add_builtin(sort, builtin);
        }
        signature.shape(grammar, &TermKind::Seq(Vec::new()).into());
        for category in &grammar.categories {
            signature.declare(category.name);
        }
        for category in grammar.categories.iter().filter(|category| category.subset_of.is_some()) {
            let sort = signature.named(Some(category.name));
            signature.sorts[sort as usize].base = signature.named(category.subset_of);
        }
        for (alias, sort) in [("Int", INT), ("String", STRING), ("Bool", BOOL)] {
            signature.by_name.entry(alias.into()).or_insert(sort);
        }
        for name in [Grammar::TERM_NAMES, Grammar::TYPE_NAMES] {
            if signature.named(Some(name.into())) == ANY {
                let sort = signature.declare(name.into());
                signature.add_builtin(sort, Builtin::Name);
                signature.sorts[sort as usize].bindable = true;
            }
        }
        let mut inclusions = Vec::new();
        let mut patterns = Vec::new();
        let (bases, subsets): (Vec<_>, Vec<_>) =
            grammar.categories.iter().partition(|c| c.subset_of.is_none());
        for category in bases.into_iter().chain(subsets) {
            let sort = signature.named(Some(category.name));
            let base = signature.sort(sort).base;
            signature.sorts[sort as usize].natural = category.natural;
            match category.builtin {
                Some(builtin) => signature.add_builtin(sort, builtin),
                None => signature.sorts[sort as usize].lenient = base == sort && !grammar.lexicon.declared,
            }
            for production in &category.productions {
                match &production.term.kind {
                    TermKind::Var(var) => inclusions.push((sort, signature.named(grammar.category_of(*var)))),
                    TermKind::Cons(name, args) if !signature.heads.contains_key(&(*name, args.len())) => {
                        let head = signature.add_functor(grammar, sort, category.environment, production);
                        let slots = signature.slots(ANY, head).to_vec();
                        signature.add_form(base, Form { head, slots, fit: Fit::Yes });
                        if base != sort {
                            patterns.push((sort, &production.term));
                        }
                    }
                    TermKind::Seq(_) | TermKind::Tuple(_) if category.subset_of.is_none() => {
                        inclusions.push((sort, signature.shape(grammar, &production.term)));
                    }
                    _ => patterns.push((sort, &production.term)),
                }
            }
        }
        signature.include(&inclusions);
        for (sort, pattern) in patterns {
            signature.add_pattern(grammar, sort, pattern);
        }
        signature.include(&inclusions);
        signature.finish();
        signature
    }

    fn add_sort(&mut self, name: Option<Symbol>) -> SortId {
        let base = self.sorts.len() as SortId;
        self.sorts.push(Sort { name, base, ..Sort::default() });
        base
    }

    fn declare(&mut self, name: Symbol) -> SortId {
        if !self.by_name.contains_key(&name) {
            let sort = self.add_sort(Some(name));
            self.by_name.insert(name, sort);
        }
        self.by_name[&name]
    }

    /// Returns whether the sort gained anything.
    fn add_form(&mut self, sort: SortId, form: Form) -> bool {
        let sort = &mut self.sorts[sort as usize];
        match sort.by_head.get_mut(&form.head) {
            Some((fit, index)) if *fit == Fit::Deep && form.fit == Fit::Yes => {
                (*fit, sort.forms[*index as usize].fit) = (Fit::Yes, Fit::Yes);
            }
            Some(_) => return false,
            None => {
                sort.by_head.insert(form.head, (form.fit, sort.forms.len() as u32));
                sort.forms.push(form);
            }
        }
        true
    }

    fn add_builtin(&mut self, sort: SortId, builtin: Builtin) {
        let forms = match builtin {
            Builtin::Name => vec![(Head::new(Kind::Atom, sort), vec![])],
            Builtin::Int => vec![(Head::INT, vec![]), (Head::BIG, vec![])],
            Builtin::String => vec![(Head::STR, vec![])],
            Builtin::Bool => vec![(Head::FALSE, vec![]), (Head::TRUE, vec![])],
            Builtin::Map(key, value) => {
                vec![(Head::MAP, vec![self.named(Some(key)), self.named(Some(value))])]
            }
            Builtin::Set(element) => vec![(Head::SET, vec![self.named(Some(element))])],
            Builtin::Bag(element) => vec![(Head::BAG, vec![self.named(Some(element))])],
        };
        for (head, slots) in forms {
            self.add_form(sort, Form { head, slots, fit: Fit::Yes });
        }
    }

    fn add_functor(
        &mut self,
        grammar: &Grammar,
        sort: SortId,
        env: bool,
        production: &model::Production,
    ) -> Head {
        let (name, args) = production.term.as_cons().expect("the caller saw a constructor");
        let mut slots: Vec<SortId> = args.iter().map(|arg| self.shape(grammar, arg)).collect();
        if self.sort(sort).base != sort {
            // A constructor that only a subset lists is not confined to the subset.
            slots.iter_mut().for_each(|slot| *slot = self.sort(*slot).base);
        }
        let entry = slots.iter().position(|&slot| env && slot == sort).and_then(|older| {
            let mut others = (0..slots.len() as u32).filter(|&index| index != older as u32);
            Some(Entry { older: older as u32, key: others.next()?, value: others.next() })
        });
        let mut distinct = Vec::new();
        let listed = |term: &Term| matches!(&term.kind, TermKind::Member { family, .. } if production.distinct.contains(&family.name));
        for (slot, arg) in (0..).zip(args) {
            let (mut scope, mut depth) = (arg, 0);
            while let TermKind::Bind { binder, body, .. } = &scope.kind {
                if matches!(&binder.kind, TermKind::Seq(names) if names.last().map(Item::term).is_some_and(listed))
                {
                    distinct.push((slot, Some(depth)));
                }
                (scope, depth) = (body, depth + 1);
            }
            let TermKind::Seq(items) = &arg.kind else { continue };
            match items.last().map(Item::term) {
                Some(Term { kind: TermKind::Tuple(parts), .. }) => {
                    distinct.extend(
                        (0..).zip(parts).filter(|(_, part)| listed(part)).map(|(at, _)| (slot, Some(at))),
                    );
                }
                Some(element) if listed(element) => distinct.push((slot, None)),
                _ => {}
            }
        }
        let head = Head::new(Kind::Node, self.functor_count());
        self.heads.insert((name, args.len()), head);
        self.functors.push(Functor { name, slots, entry, seals: false, distinct });
        head
    }

    /// The sort of one slot of a production.
    fn shape(&mut self, grammar: &Grammar, term: &Term) -> SortId {
        let (head, slots) = match &term.kind {
            TermKind::Var(var) | TermKind::Member { family: var, .. } => {
                return self.named(grammar.category_of(*var));
            }
            TermKind::Tuple(parts) => {
                (Head::TUPLE, parts.iter().map(|part| self.shape(grammar, part)).collect())
            }
            TermKind::Seq(items) => {
                let element = items.last().map_or(ANY, |item| self.shape(grammar, item.term()));
                (Head::LINK, vec![element, self.sorts.len() as SortId])
            }
            TermKind::Bind { sort, binder, body } => {
                let names = self.named(Some(*sort));
                self.sorts[names as usize].bindable = true;
                let binder = match self.shape(grammar, binder) {
                    ANY if binder.as_var().is_some() => names,
                    other => other,
                };
                (Head::new(Kind::Bind, names), vec![binder, self.shape(grammar, body)])
            }
            _ => return ANY,
        };
        let sort = self.add_sort(None);
        if head == Head::LINK {
            self.add_form(sort, Form { head: Head::NIL, slots: vec![], fit: Fit::Yes });
        }
        self.add_form(sort, Form { head, slots, fit: Fit::Yes });
        sort
    }

    fn add_pattern(&mut self, grammar: &Grammar, sort: SortId, pattern: &Term) {
        let heads = match &pattern.kind {
            TermKind::Cons(name, args) => vec![self.heads[&(*name, args.len())]],
            TermKind::Hole => vec![Head::HOLE],
            TermKind::Seq(_) => vec![Head::NIL, Head::LINK],
            TermKind::Tuple(_) => vec![Head::TUPLE],
            TermKind::Int(_) => vec![Head::INT, Head::BIG],
            TermKind::Str(_) => vec![Head::STR],
            TermKind::Bool(value) => vec![if *value { Head::TRUE } else { Head::FALSE }],
            _ => vec![],
        };
        for head in heads {
            let slots = self.slots(self.sorts[sort as usize].base, head).to_vec();
            let total = match &pattern.kind {
                TermKind::Cons(_, args) => {
                    args.iter().zip(&slots).all(|(arg, &slot)| self.covers(grammar, arg, slot))
                }
                kind => matches!(kind, TermKind::Hole | TermKind::Bool(_)),
            };
            self.add_form(sort, Form { head, slots, fit: if total { Fit::Yes } else { Fit::Deep } });
        }
        self.sorts[sort as usize].patterns.push(pattern.clone());
    }

    /// Whether the pattern matches every term of the sort.
    fn covers(&self, grammar: &Grammar, pattern: &Term, sort: SortId) -> bool {
        let all = |head: Head, parts: &[&Term]| {
            let slots = self.slots(sort, head);
            slots.len() >= parts.len()
                && parts.iter().zip(slots).all(|(part, &slot)| self.covers(grammar, part, slot))
        };
        match &pattern.kind {
            TermKind::Wildcard => true,
            TermKind::Var(var) | TermKind::Member { family: var, .. } => {
                // A subset may still gain forms, so only its name tells.
                let wanted = self.named(grammar.category_of(*var));
                wanted == sort || (self.sort(wanted).base == wanted && self.within(sort, wanted))
            }
            TermKind::Bind { sort: names, body, .. } => {
                let slots = self.slots(sort, Head::new(Kind::Bind, self.named(Some(*names))));
                slots.get(1).is_some_and(|&slot| self.covers(grammar, body, slot))
            }
            TermKind::Tuple(parts) => all(Head::TUPLE, &parts.iter().collect::<Vec<_>>()),
            TermKind::Seq(items) => {
                matches!(&items[..], [Item::Range(element, _)] if all(Head::LINK, &[element]))
            }
            _ => false,
        }
    }

    fn include(&mut self, inclusions: &[(SortId, SortId)]) {
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for &(outer, inner) in inclusions {
                let Sort { forms, patterns, .. } = self.sorts[inner as usize].clone();
                for form in forms {
                    grew |= self.add_form(outer, form);
                }
                let own = &mut self.sorts[outer as usize].patterns;
                let had: FxHashSet<&Term> = own.iter().collect();
                let new: Vec<Term> = patterns.into_iter().filter(|pattern| !had.contains(pattern)).collect();
                grew |= !new.is_empty();
                own.extend(new);
            }
        }
    }

    fn finish(&mut self) {
        let deep = self.sorts.iter_mut().filter(|sort| sort.forms.iter().any(|form| form.fit == Fit::Deep));
        let (contexts, others): (Vec<_>, Vec<_>) =
            deep.partition(|sort| sort.by_head.contains_key(&Head::HOLE));
        for (index, sort) in (0..flag::CACHED_SUBSETS).zip(others.into_iter().chain(contexts)) {
            sort.cache = flag::FIRST_CACHED << (2 * index);
        }
        for index in 0..self.functors.len() {
            let head = Head::new(Kind::Node, index as u32 + Head::RESERVED);
            let is_context = |sort: &Sort| sort.by_head.contains_key(&Head::HOLE);
            let is_frame = self.sorts.iter().any(|sort| is_context(sort) && sort.by_head.contains_key(&head));
            self.functors[index].seals =
                !is_frame && self.functors[index].slots.iter().any(|&slot| is_context(self.sort(slot)));
        }
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for index in 0..self.sorts.len() {
                let mut holds = self.sorts[index].holds.clone();
                for form in &self.sorts[index].forms {
                    holds.extend(form.head.is(Kind::Atom).then_some(form.head.id()));
                    for &slot in &form.slots {
                        holds.extend(if slot == ANY { &[ANY] } else { &self.sort(slot).holds[..] });
                    }
                }
                holds.sort_unstable();
                holds.dedup();
                grew |= holds.len() > self.sorts[index].holds.len();
                self.sorts[index].holds = holds;
            }
        }
    }

    #[inline]
    pub fn sort(&self, sort: SortId) -> &Sort {
        &self.sorts[sort as usize]
    }

    pub fn named(&self, category: Option<Symbol>) -> SortId {
        category.and_then(|name| self.by_name.get(&name)).copied().unwrap_or(ANY)
    }

    /// The first functor id that the grammar leaves free.
    pub fn functor_count(&self) -> u32 {
        self.functors.len() as u32 + Head::RESERVED
    }

    pub fn head(&self, name: Symbol, arity: usize) -> Option<Head> {
        self.heads.get(&(name, arity)).copied()
    }

    #[inline]
    pub fn functor(&self, head: Head) -> Option<&Functor> {
        head.is(Kind::Node).then(|| self.functors.get(head.id().wrapping_sub(Head::RESERVED) as usize))?
    }

    /// The sorts of the arguments that a member of the sort has under this head, as far as known.
    pub fn slots(&self, sort: SortId, head: Head) -> &[SortId] {
        if let Some(functor) = self.functor(head) {
            return &functor.slots;
        }
        let sort = self.sort(sort);
        sort.by_head.get(&head).map_or(&[], |&(_, index)| &sort.forms[index as usize].slots)
    }

    #[inline(always)]
    pub fn fit(&self, sort: SortId, head: Head) -> Fit {
        match self.sort(sort).by_head.get(&head) {
            Some(&(fit, _)) => fit,
            None if sort == ANY => Fit::Yes,
            None if self.sort(sort).lenient && head.is(Kind::Node) && head.id() >= self.functor_count() => {
                Fit::Yes
            }
            None => Fit::No,
        }
    }

    pub fn within(&self, inner: SortId, outer: SortId) -> bool {
        let fits = |form: &Form| self.fit(outer, form.head) == Fit::Yes;
        inner == outer || outer == ANY || (inner != ANY && self.sort(inner).forms.iter().all(fits))
    }

    pub fn overlap(&self, first: SortId, second: SortId) -> bool {
        first == ANY || self.sort(first).forms.iter().any(|form| self.fit(second, form.head) != Fit::No)
    }

    /// The sort of the names that are all of the sort's members.
    pub fn as_names(&self, sort: SortId) -> Option<SortId> {
        match &self.sort(sort).forms[..] {
            [form] if form.head.is(Kind::Atom) => Some(form.head.id()),
            _ => None,
        }
    }

    pub fn can_hold(&self, sort: SortId, names: SortId) -> bool {
        sort == ANY || self.sort(sort).holds.iter().any(|&held| held == names || held == ANY)
    }
}
