//! What a paper-style grammar's names and rules are in the classic shape that tables show, so
//! that one query serves both styles. For a classic grammar all of it is the identity.

use model::{Builtin, Category, Grammar, Judgment, Mode, Rule, Symbol, Term, TermKind, Var, role};
use rustc_hash::{FxHashMap, FxHashSet};

const CONTEXT: &str = role::CONTEXTS[0];
const HOLE: &str = "C";

pub(super) struct Shape<'a> {
    pub grammar: &'a Grammar,
    pub paper: bool,
    /// The category that plays the part of `Expression`.
    pub programs: Symbol,
    /// The category of evaluation contexts, and the name that tables give it.
    contexts: Option<(Symbol, Symbol)>,
    /// The categories of names that are expressions (`x`) or types (`X`).
    object_variables: FxHashMap<Symbol, Symbol>,
    /// The constructors that extend an `@env` category, each with the position of the older part.
    pub extensions: FxHashMap<Symbol, usize>,
    /// The places that tables show, for the judgments where those are not all, or not in order.
    arrangements: FxHashMap<Symbol, Vec<usize>>,
    pub runtime: FxHashSet<Symbol>,
    roots: FxHashMap<Symbol, Symbol>,
}

impl<'a> Shape<'a> {
    pub fn new(grammar: &'a Grammar) -> Shape<'a> {
        let mut shape = Shape {
            grammar,
            paper: grammar.lexicon.declared,
            programs: role::EXPRESSION.into(),
            contexts: None,
            object_variables: FxHashMap::default(),
            extensions: FxHashMap::default(),
            arrangements: FxHashMap::default(),
            runtime: FxHashSet::default(),
            roots: FxHashMap::default(),
        };
        if shape.paper {
            shape.study();
        }
        shape
    }

    fn study(&mut self) {
        let grammar = self.grammar;
        self.programs = programs(grammar).unwrap_or(self.programs);
        self.contexts = grammar.contexts().map(|line| (line.name, CONTEXT.into()));
        self.roots =
            grammar.categories.iter().rev().filter_map(|line| Some((line.name, self.root(line)?))).collect();
        self.runtime = grammar.categories.iter().filter(|line| line.runtime).map(|line| line.name).collect();
        for (category, variable) in
            [(role::TYPE, Grammar::TYPE_NAMES), (self.programs.as_str(), Grammar::TERM_NAMES)]
        {
            for sort in self.included_names(category) {
                self.object_variables.insert(sort, variable.into());
            }
        }
        for line in grammar.categories.iter().filter(|line| line.environment) {
            for (name, arguments) in
                line.productions.iter().filter_map(|production| production.term.as_cons())
            {
                let older = arguments.iter().position(|argument| category(argument) == Some(line.name));
                self.extensions.extend(older.filter(|_| arguments.len() > 1).map(|older| (name, older)));
            }
        }
        for judgment in &grammar.judgments {
            let arrangement = match judgment.name.as_str() {
                role::TYPE_OF => Some(self.without_store_typing(judgment)),
                role::STEP => expression_first(judgment, self.programs),
                _ => None,
            };
            self.arrangements.extend(arrangement.map(|places| (judgment.name, places)));
        }
    }

    /// The categories of names that are members of this one, perhaps by way of others.
    fn included_names(&self, name: &str) -> Vec<Symbol> {
        let mut reached = vec![Symbol::new(name)];
        let mut next = 0;
        while let Some(&name) = reached.get(next) {
            for included in
                self.grammar.productions(&name).filter_map(|production| category(&production.term))
            {
                if !reached.contains(&included) {
                    reached.push(included);
                }
            }
            next += 1;
        }
        reached.retain(|name| self.builtin(Some(*name)) == Some(Builtin::Name));
        reached
    }

    fn builtin(&self, name: Option<Symbol>) -> Option<Builtin> {
        self.grammar.category(&name?)?.builtin
    }

    fn without_store_typing(&self, judgment: &Judgment) -> Vec<usize> {
        let is_store = |index: &usize| match self.builtin(judgment.places[*index].var.category) {
            Some(Builtin::Map(key, _)) => judgment.places.len() > 3 && self.runtime.contains(&key),
            _ => false,
        };
        (0..judgment.places.len()).filter(|index| !is_store(index)).collect()
    }

    /// The items for a judgment's places, as tables list them.
    pub fn arranged<'i, T>(
        &self,
        judgment: Symbol,
        items: &'i [T],
    ) -> impl DoubleEndedIterator<Item = &'i T> + use<'i, '_, 'a, T> {
        let order = self.arrangements.get(&judgment);
        let count = order.map_or(items.len(), Vec::len);
        (0..count).filter_map(move |index| items.get(order.map_or(index, |order| order[index])))
    }

    /// What tables call the category that the grammar, or a query, calls `name`.
    pub fn category_name(&self, name: Symbol) -> Symbol {
        if name == role::EXPRESSION {
            return self.programs;
        }
        self.contexts.filter(|(own, _)| *own == name).map_or(name, |(_, shown)| shown)
    }

    pub fn is_context(&self, category: Option<Symbol>) -> bool {
        self.contexts.is_some_and(|(own, _)| Some(own) == category)
    }

    pub fn variable_name(&self, var: Var) -> Symbol {
        if self.is_context(var.category) { HOLE.into() } else { var.name }
    }

    /// The metavariable that stands for the category in productions. Only contexts get `C`, so
    /// that a class in `(C) E` is not taken for the hole.
    pub fn root(&self, line: &Category) -> Option<Symbol> {
        if self.is_context(Some(line.name)) {
            return Some(HOLE.into());
        }
        let free = line.roots.iter().copied().find(|root| self.contexts.is_none() || *root != HOLE);
        free.or_else(|| line.roots.first().map(|root| Symbol::new(&format!("{root}0"))))
    }

    /// What stands for `category` in a production of `line`. In a context, a value is `v`.
    pub fn root_in(&self, line: Symbol, category: Symbol) -> Option<Symbol> {
        let is_value = self.is_context(Some(line)) && category == role::VALUE;
        if is_value { Some("v".into()) } else { self.roots.get(&category).copied() }
    }

    /// `x` or `X`, if the category is that of the names of expressions or of types.
    pub fn object_variable(&self, sort: Option<Symbol>) -> Option<Symbol> {
        self.object_variables.get(&sort?).copied()
    }

    /// The category of a metavariable of which only the name is known.
    pub fn category_of(&self, name: &str) -> Option<Symbol> {
        if !self.paper {
            return self.grammar.category_of(Var::named(name.into()));
        }
        let root = name.trim_end_matches(|c: char| c.is_numeric() || matches!(c, '\'' | '′' | '_'));
        let contexts = self.contexts.filter(|_| root == HOLE).map(|(own, _)| own);
        let declares = |line: &&Category| line.roots.iter().any(|declared| *declared == root);
        contexts.or_else(|| Some(self.grammar.categories.iter().find(declares)?.name))
    }

    pub fn declares_operators(&self, line: &Category) -> bool {
        match self.paper {
            true => line.subset_of.is_none(),
            false => ![role::VALUE, role::ERROR, CONTEXT, super::RELATION].contains(&line.name.as_str()),
        }
    }

    /// Whether classic files leave this rule unwritten: the typing of variables, a step inside a
    /// context, or an error's escape from one.
    pub fn is_implicit(&self, rule: &Rule) -> bool {
        let Some((name, terms)) = rule.conclusion.as_judgment().filter(|_| self.paper) else { return false };
        let terms = || self.arranged(name, terms);
        if name == role::TYPE_OF {
            let subject = terms().rev().nth(1).and_then(category);
            return self.object_variable(subject).is_some_and(|variable| variable == Grammar::TERM_NAMES);
        }
        let Some((_, inner)) = terms().next().and_then(|source| self.plugged(source)) else { return false };
        let goes_on = |term: &Term| self.plugged(term).is_some_and(|(_, term)| term.as_var().is_some());
        let escapes = |term: &Term| term.unplaced() == inner.unplaced();
        let congruence =
            inner.as_var().is_some() && !rule.premises.is_empty() && terms().skip(1).any(goes_on);
        name == role::STEP && (congruence || (self.is_error(inner) && terms().skip(1).any(escapes)))
    }

    fn is_error(&self, term: &Term) -> bool {
        let mut heads =
            self.grammar.productions(role::ERROR).filter_map(|production| production.term.as_cons());
        category(term).is_some_and(|name| name == role::ERROR)
            || term.as_cons().is_some_and(|(name, _)| heads.any(|(head, _)| head == name))
    }

    /// The two parts of `E[t]`, where `E` is a metavariable for any evaluation context.
    pub fn plugged<'t>(&self, term: &'t Term) -> Option<(Var, &'t Term)> {
        let TermKind::Plug { context, term } = &term.kind else { return None };
        context.as_var().filter(|var| self.is_context(var.category)).map(|var| (var, &**term))
    }
}

pub(super) fn category(term: &Term) -> Option<Symbol> {
    term.as_var()?.category
}

/// `Expression`, or else the category that values belong to, or else the one that is typed.
fn programs(grammar: &Grammar) -> Option<Symbol> {
    let typed = || grammar.judgment(role::TYPE_OF)?.places.iter().rev().nth(1)?.var.category;
    let named = grammar.category(role::EXPRESSION).map(|line| line.name);
    named.or_else(|| grammar.category(role::VALUE)?.subset_of).or_else(typed)
}

/// For a step from one state to another, such as `μ | e ⟶ μ' | e'`: each with its expression first.
fn expression_first(step: &Judgment, programs: Symbol) -> Option<Vec<usize>> {
    let (before, after) = step.places.split_at(step.places.len() / 2);
    let mirrored = before.len() == after.len()
        && before
            .iter()
            .zip(after)
            .all(|(old, new)| old.mode != Mode::Out && old.var.category == new.var.category);
    let expression = before.iter().position(|place| place.var.category == Some(programs));
    let expression = expression.filter(|_| mirrored)?;
    let half = [expression].into_iter().chain((0..before.len()).filter(|&index| index != expression));
    Some(half.clone().chain(half.map(|index| index + before.len())).collect())
}
