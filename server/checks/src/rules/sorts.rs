//! What the grammar says of sorts, indexed; and the one check of sorts that reading cannot make.

use model::{Builtin, Code, Fault, Grammar, ItemId, Mode, Symbol, Term, TermKind, code, graph, role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Meta;

const IDLE_SUBSTITUTION: Code = code!(Warning, "idle-substitution");

type Relation = FxHashMap<Symbol, FxHashSet<Symbol>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sorts {
    /// The category that a subset is drawn from.
    parents: FxHashMap<Symbol, Symbol>,
    /// For each sort of names, the categories whose members can have such a name free.
    holders: Relation,
    /// For each map or environment, the sorts of its keys.
    keys: Relation,
    guessable: FxHashSet<Symbol>,
    given: FxHashSet<Symbol>,
    /// The constructors that head a production of `Value`.
    values: FxHashSet<Symbol>,
}

impl Sorts {
    pub(crate) fn new(grammar: &Grammar) -> Sorts {
        let mut sorts = Sorts::default();
        let mut users = Relation::default();
        for category in &grammar.categories {
            let mut parts = Vec::new();
            match category.builtin {
                Some(Builtin::Map(key, value)) => {
                    parts.extend([key, value]);
                    sorts.keys.entry(category.name).or_default().insert(key);
                }
                Some(Builtin::Set(element) | Builtin::Bag(element)) => parts.push(element),
                _ => {}
            }
            for production in &category.productions {
                free_sorts(&production.term, &mut parts);
                if let (true, Some((_, slots))) = (category.environment, production.term.as_cons()) {
                    let key = slots.iter().filter_map(Meta::of).find(|slot| slot.sort != category.name);
                    sorts.keys.entry(category.name).or_default().extend(key.map(|key| key.sort));
                }
            }
            if let Some(parent) = category.subset_of {
                sorts.parents.insert(category.name, parent);
            }
            if category.given {
                sorts.given.insert(category.name);
            }
            for part in parts {
                users.entry(part).or_default().insert(category.name);
            }
        }
        for names in grammar.categories.iter().filter(|category| category.builtin == Some(Builtin::Name)) {
            let holders =
                graph::reached([names.name], |sort| users.get(&sort).into_iter().flatten().copied());
            sorts.holders.insert(names.name, holders);
        }
        sorts.guessable = sorts.find_guessable(grammar);
        let values = grammar.productions(role::VALUE).filter_map(|production| production.term.as_cons());
        sorts.values = values.map(|(name, _)| name).collect();
        sorts
    }

    /// Types, and whatever else a judgment assigns to its subject: kinds, effects, levels.
    fn find_guessable(&self, grammar: &Grammar) -> FxHashSet<Symbol> {
        let mut guessable = FxHashSet::from_iter([Symbol::from(role::TYPE)]);
        for judgment in grammar.judgments.iter().filter(|judgment| judgment.name != role::STEP) {
            let sorts = |mode| {
                let places = judgment.places.iter().filter(move |place| place.mode == mode);
                places.filter_map(|place| place.var.category).map(|sort| self.base(sort))
            };
            let assigned = sorts(Mode::Out).filter(|sort| sorts(Mode::In).all(|input| input != *sort));
            guessable.extend(assigned.filter(|sort| {
                *sort != role::EXPRESSION
                    && *sort != role::VALUE
                    && grammar.category(sort).is_some_and(|category| category.builtin.is_none())
            }));
        }
        // The effects in `A ! Δ` are as open as the type that holds them.
        let mut parts = Vec::new();
        let productions = guessable.iter().flat_map(|sort| grammar.productions(sort));
        productions.for_each(|production| free_sorts(&production.term, &mut parts));
        let is_set =
            |sort: &Symbol| matches!(grammar.category(sort).and_then(|it| it.builtin), Some(Builtin::Set(_)));
        guessable.extend(parts.into_iter().filter(is_set));
        guessable
    }

    /// The category itself, or the one that it is a subset of.
    pub(super) fn base(&self, sort: Symbol) -> Symbol {
        std::iter::successors(Some(sort), |sort| self.parents.get(sort).copied())
            .take(self.parents.len() + 1)
            .last()
            .unwrap_or(sort)
    }

    pub(super) fn can_hold(&self, sort: Symbol, names: Symbol) -> bool {
        self.holders.get(&names).is_some_and(|holders| holders.contains(&sort))
    }

    pub(super) fn is_names(&self, sort: Symbol) -> bool {
        self.holders.contains_key(&sort)
    }

    pub(super) fn is_environment(&self, sort: Symbol) -> bool {
        self.keys.contains_key(&sort)
    }

    pub(super) fn is_keyed_by(&self, sort: Symbol, names: Symbol) -> bool {
        self.keys.get(&sort).is_some_and(|keys| keys.contains(&names))
    }

    /// Whether papers let unification find a member of this sort.
    pub(super) fn is_guessable(&self, sort: Symbol) -> bool {
        self.guessable.contains(&self.base(sort))
    }

    pub(super) fn is_given(&self, sort: Symbol) -> bool {
        self.given.contains(&sort)
    }

    pub(super) fn is_value_form(&self, term: &Term) -> bool {
        term.as_cons().is_some_and(|(name, _)| self.values.contains(&name))
    }

    /// Reports `T[v/x]` where no `T` has an `x` in it.
    pub(super) fn check_substitution(&self, item: ItemId, term: &Term) -> Option<Fault> {
        let TermKind::Subst { body, old, .. } = &term.kind else { return None };
        let (body, old) = (Meta::of(body)?, Meta::of(old)?);
        (self.is_names(old.sort) && !self.can_hold(body.sort, old.sort)).then(|| {
            let message =
                format!("substituting for {old} changes nothing: no `{}` holds a `{}`", body.sort, old.sort);
            Fault::new(IDLE_SUBSTITUTION, item.at(term.node), message)
                .help(format!("substitute for a name of a sort that can occur in {body}"))
        })
    }
}

/// The sorts of a production's slots, but for those that only bind.
fn free_sorts(term: &Term, sorts: &mut Vec<Symbol>) {
    match &term.kind {
        TermKind::Bind { body, .. } => free_sorts(body, sorts),
        _ => {
            sorts.extend(Meta::of(term).map(|slot| slot.sort));
            term.for_each_child(&mut |child| free_sorts(child, sorts));
        }
    }
}
