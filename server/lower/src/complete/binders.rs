//! Gives every binder of a classic rule a variable of its own.
//!
//! In a classic rule `x` and `X` are placeholders, and a metavariable may stand for a whole binder:
//!
//! ```text
//! Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
//! ```
//!
//! Here `R` becomes `(x)R`, and the environment is extended with that same `x`. Each written or
//! implied binder, substitution and extension opens a *scope*. The scopes around the occurrences of
//! one metavariable must bind the same variable, so they are merged.

use model::{
    Fault, Formula, FormulaKind, Grammar, ItemId, NodeId, Prim, Relation, Rule, Symbol, Term, TermKind, Var,
    role,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CANNOT_RUN, for_each_atom, var};
use crate::classic::{extension, name};

/// The sorts of the variables that are bound in one argument, outermost first.
type Sorts = Vec<Symbol>;

/// What each argument of each constructor binds, by the constructor's name and number of arguments.
pub(super) struct Shapes(FxHashMap<(Symbol, usize), Vec<Sorts>>);

impl Shapes {
    pub fn new(grammar: &Grammar) -> Shapes {
        let mut shapes = FxHashMap::default();
        let declaring = grammar.categories.iter().filter(|category| category.subset_of.is_none());
        for production in declaring.flat_map(|category| &category.productions) {
            if let Some((name, arguments)) = production.term.as_cons() {
                let sorts = arguments.iter().map(|argument| under_binders(argument).0);
                shapes.entry((name, arguments.len())).or_insert_with(|| sorts.collect());
            }
        }
        Shapes(shapes)
    }

    pub fn binds(&self, sort: &str) -> bool {
        self.0.values().flatten().flatten().any(|bound| *bound == sort)
    }
}

fn under_binders(mut term: &Term) -> (Sorts, &Term) {
    let mut sorts = Vec::new();
    while let TermKind::Bind { sort, body, .. } = &term.kind {
        sorts.push(*sort);
        term = body;
    }
    (sorts, term)
}

/// `Gamma, x : T` or `Gamma, X` as an operation on the map `older`.
pub(super) fn extend(environment: &mut Term, older: Term, key: Term) {
    let value = environment.as_cons().into_iter().flat_map(|(_, arguments)| arguments).cloned();
    environment.kind = TermKind::Prim(Prim::Extend, [older, key].into_iter().chain(value).collect());
}

pub(super) fn open(written: &Rule, shapes: &Shapes) -> Result<Rule, Fault> {
    let mut rule = written.clone();
    let mut opener = Opener {
        id: rule.id,
        shapes,
        whole: whole_binders(written, shapes),
        scopes: Vec::new(),
        around: Vec::new(),
        ambient: None,
        concluding: true,
        occurrences: Vec::new(),
    };
    for_each_atom(&mut rule.conclusion, &mut |atom| opener.formula(atom));
    opener.concluding = false;
    rule.premises.iter_mut().for_each(|premise| for_each_atom(premise, &mut |atom| opener.formula(atom)));
    rule.premises.extend(opener.merge()?);
    opener.name_scopes(&mut rule);
    Ok(rule)
}

/// The metavariables that stand for whole binders: by their position or, failing that, by their use.
fn whole_binders(rule: &Rule, shapes: &Shapes) -> FxHashMap<Symbol, Sorts> {
    let (mut whole, mut placed, mut opened) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    for formula in rule.formulas() {
        if let Some((_, [environment, subject, _])) = formula.as_judgment() {
            opened.extend(subject.as_var().zip(extension(environment)));
        }
        formula.walk_terms(&mut |term| match &term.kind {
            TermKind::Cons(head, arguments) => {
                for (argument, sorts) in
                    arguments.iter().zip(shapes.0.get(&(*head, arguments.len())).into_iter().flatten())
                {
                    let (written, body) = under_binders(argument);
                    let Some(var) = body.as_var() else { continue };
                    placed.insert(var.name);
                    if written.len() < sorts.len() {
                        whole.entry(var.name).or_insert_with(|| sorts.clone());
                    }
                }
            }
            TermKind::Bind { body, .. } => placed.extend(body.as_var().map(|var| var.name)),
            TermKind::Subst { body, old, .. } => opened.extend(body.as_var().map(|var| (var, letter(old)))),
            _ => {}
        });
    }
    for (var, sort) in
        opened.into_iter().filter(|(var, _)| !placed.contains(&var.name) && !is_placeholder(var))
    {
        whole.entry(var.name).or_insert_with(|| vec![sort]);
    }
    whole
}

pub(super) fn is_placeholder(var: &Var) -> bool {
    var.name == Grammar::TERM_NAMES || var.name == Grammar::TYPE_NAMES
}

fn letter(term: &Term) -> Symbol {
    term.as_var().filter(is_placeholder).map_or(Grammar::TERM_NAMES.into(), |var| var.name)
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    /// `(x)E`
    Written,
    /// Around a metavariable that stands for a whole binder.
    Implied,
    Substitution,
    Extension,
    /// A premise such as `R --> R'` opens all its binders alike.
    Premise,
}

struct Scope {
    opening: Opening,
    letter: Symbol,
    /// The letter of a substitution says nothing of the sort.
    sort: Option<Symbol>,
    /// The scope that it was merged into, or itself.
    parent: usize,
}

struct Occurrence {
    name: Symbol,
    node: NodeId,
    /// Outermost first.
    around: Vec<usize>,
    /// How many of those are substitutions directly on it.
    substitutions: usize,
    ambient: Option<usize>,
    concluding: bool,
}

struct Opener<'a> {
    id: ItemId,
    shapes: &'a Shapes,
    whole: FxHashMap<Symbol, Sorts>,
    scopes: Vec<Scope>,
    around: Vec<usize>,
    /// The scope of the whole formula.
    ambient: Option<usize>,
    concluding: bool,
    occurrences: Vec<Occurrence>,
}

/// Stands for a scope's variable until the scopes are merged and named.
fn marker(scope: usize) -> TermKind {
    TermKind::Closure(Symbol::new(""), vec![TermKind::Int(scope.into()).into()])
}

fn marked(term: &Term) -> Option<usize> {
    match &term.kind {
        TermKind::Closure(name, arguments) if name.is_empty() => match &arguments.first()?.kind {
            TermKind::Int(scope) => scope.try_into().ok(),
            _ => None,
        },
        _ => None,
    }
}

impl Opener<'_> {
    fn scope(&mut self, opening: Opening, letter: Symbol, sort: Option<Symbol>) -> usize {
        self.scopes.push(Scope { opening, letter, sort, parent: self.scopes.len() });
        self.scopes.len() - 1
    }

    fn formula(&mut self, formula: &mut Formula) {
        self.ambient =
            (!self.concluding).then(|| self.scope(Opening::Premise, Grammar::TERM_NAMES.into(), None));
        let FormulaKind::Judgment(head, arguments) = &mut formula.kind else {
            return formula.for_each_term_mut(&mut |term| self.term(term, 0));
        };
        if let [environment, rest @ ..] = &mut arguments[..]
            && let Some(sort) = extension(environment)
        {
            environment.for_each_child_mut(&mut |term| self.term(term, 0));
            let scope = self.scope(Opening::Extension, sort, Some(sort));
            self.ambient = Some(scope);
            extend(environment, var(name::GAMMA, None), marker(scope).into());
            return rest.iter_mut().for_each(|term| self.term(term, 0));
        }
        let is_fixed =
            [role::TYPE_OF, role::STEP, role::SUBTYPE, name::VALUE, name::NO_STEP].contains(&head.as_str());
        for argument in arguments {
            if is_fixed { self.term(argument, 0) } else { self.undeclared(argument) }
        }
    }

    /// `substitutions` counts those directly around the term. The innermost fills the outermost binder.
    fn term(&mut self, term: &mut Term, substitutions: usize) {
        let shapes = self.shapes;
        match &mut term.kind {
            TermKind::Var(var) if is_placeholder(var) => {
                let mut visible =
                    self.around.iter().rev().chain(&self.ambient).map(|&scope| (scope, &self.scopes[scope]));
                let binds = |scope: &Scope| {
                    scope.letter == var.name && !matches!(scope.opening, Opening::Implied | Opening::Premise)
                };
                match visible.find(|(_, scope)| binds(scope)) {
                    Some((scope, _)) => term.kind = marker(scope),
                    // A free `x` is any variable, but a free `X` is any type.
                    None if var.name == Grammar::TERM_NAMES => var.category = Some(var.name),
                    None => {}
                }
            }
            TermKind::Var(var) => {
                let (around, ambient, concluding) = (self.around.clone(), self.ambient, self.concluding);
                self.occurrences.push(Occurrence {
                    name: var.name,
                    node: term.node,
                    around,
                    substitutions,
                    ambient,
                    concluding,
                });
            }
            TermKind::Cons(head, arguments) => match shapes.0.get(&(*head, arguments.len())) {
                Some(shape) => {
                    arguments.iter_mut().zip(shape).for_each(|(term, sorts)| self.argument(term, sorts))
                }
                None => arguments.iter_mut().for_each(|term| self.undeclared(term)),
            },
            TermKind::Call(_, arguments) => arguments.iter_mut().for_each(|term| self.undeclared(term)),
            TermKind::Bind { .. } => self.argument(term, &[]),
            TermKind::Subst { body, new, old, .. } => {
                let outside = self.around.len() - substitutions;
                let later = self.around.split_off(outside);
                self.term(new, 0);
                let scope = self.scope(Opening::Substitution, letter(old), None);
                old.kind = marker(scope);
                self.around.push(scope);
                self.around.extend(later);
                self.term(body, substitutions + 1);
                self.around.remove(outside);
            }
            _ => term.for_each_child_mut(&mut |child| self.term(child, 0)),
        }
    }

    /// An argument whose shape no production gives.
    fn undeclared(&mut self, term: &mut Term) {
        let sorts = term.as_var().and_then(|var| self.whole.get(&var.name)).cloned().unwrap_or_default();
        self.argument(term, &sorts);
    }

    /// An argument in which the grammar binds variables of these sorts.
    fn argument(&mut self, term: &mut Term, sorts: &[Symbol]) {
        let mut opening = Opening::Written;
        if let (Some(&sort), Some(_)) = (sorts.first(), term.as_var()) {
            let body = Box::new(term.clone());
            term.kind = TermKind::Bind { sort, binder: Box::new(var(&sort, None)), body };
            opening = Opening::Implied;
        }
        let TermKind::Bind { sort, binder, body } = &mut term.kind else { return self.term(term, 0) };
        let letter = *sort;
        *sort = sorts.first().copied().unwrap_or(letter);
        let scope = self.scope(opening, letter, Some(*sort));
        binder.kind = marker(scope);
        self.around.push(scope);
        self.argument(body, sorts.get(1..).unwrap_or_default());
        self.around.pop();
    }

    fn root(&self, mut scope: usize) -> usize {
        while self.scopes[scope].parent != scope {
            scope = self.scopes[scope].parent;
        }
        scope
    }

    /// How many of the scopes around it each metavariable depends on: those that it is always in.
    fn depths(&self) -> FxHashMap<Symbol, usize> {
        let mut depths: FxHashMap<Symbol, (bool, usize)> = FxHashMap::default();
        for occurrence in self.occurrences.iter().filter(|at| at.concluding || !at.around.is_empty()) {
            let depth = (!occurrence.concluding, occurrence.around.len());
            depths.entry(occurrence.name).and_modify(|least| *least = depth.min(*least)).or_insert(depth);
        }
        let whole = self.whole.iter().map(|(name, sorts)| (*name, sorts.len()));
        depths.into_iter().map(|(name, (_, depth))| (name, depth)).chain(whole).collect()
    }

    /// Merges the scopes, and gives the premises that keep a metavariable out of those that it does not depend on.
    fn merge(&mut self) -> Result<Vec<Formula>, Fault> {
        let depths = self.depths();
        let mut first: FxHashMap<(Symbol, usize), usize> = FxHashMap::default();
        let mut apart = FxHashSet::default();
        let mut premises = Vec::new();
        for Occurrence { name, node, around, substitutions, ambient, concluding } in
            std::mem::take(&mut self.occurrences)
        {
            let origin = self.id.at(node);
            let fault = |message: String, help: &str| Err(Fault::new(CANNOT_RUN, origin, message).help(help));
            let depth = depths.get(&name).copied().unwrap_or(0);
            if around.len() < depth && ambient.is_none() {
                let message = format!("`{name}` stands for a binder, but is used here as a term");
                return fault(message, &format!("substitute for its variable, as in `{name}[V/x]`"));
            }
            let (outer, own) = around.split_at(around.len().saturating_sub(depth));
            if substitutions > depth {
                let message =
                    format!("`{name}` is not a binder here, so it has no variable to substitute for");
                return fault(message, "give its constructor's production a binder, such as `(x)E`");
            }
            for (level, scope) in own.iter().rev().copied().chain(ambient).take(depth).enumerate() {
                let (kept, merged) =
                    (self.root(*first.entry((name, level)).or_insert(scope)), self.root(scope));
                let (one, other) = (self.scopes[kept].sort, self.scopes[merged].sort);
                if let Some((one, other)) = one.zip(other).filter(|(one, other)| one != other) {
                    let message = format!("`{name}` binds `{one}`, but is opened here with `{other}`");
                    return fault(message, "`x` is an expression's variable, and `X` a type's");
                }
                self.scopes[kept].sort = one.or(other);
                self.scopes[merged].parent = kept;
            }
            for &scope in outer.iter().filter(|&&scope| self.scopes[scope].opening == Opening::Written) {
                if concluding && apart.insert((scope, name)) {
                    premises.push(Formula {
                        node,
                        kind: FormulaKind::relation(Relation::Fresh, marker(scope).into(), var(&name, None)),
                    });
                }
            }
        }
        Ok(premises)
    }

    /// Puts a variable in the place of each marker, and picks a fresh one for an extension that opens no binder.
    fn name_scopes(&self, rule: &mut Rule) {
        let mut taken = FxHashSet::default();
        for formula in rule.formulas() {
            formula.walk_terms(&mut |term| taken.extend(term.as_var().map(|var| var.name)));
        }
        let is_binder = |scope: &Scope| matches!(scope.opening, Opening::Written | Opening::Implied);
        let bound: FxHashSet<usize> = (0..self.scopes.len())
            .filter(|&scope| is_binder(&self.scopes[scope]))
            .map(|scope| self.root(scope))
            .collect();
        let mut picks = Vec::new();
        for premise in &rule.premises {
            premise.walk_terms(&mut |term| {
                if let TermKind::Prim(Prim::Extend, operands) = &term.kind
                    && let [older, key, ..] = &operands[..]
                    && marked(key).is_some_and(|scope| !bound.contains(&self.root(scope)))
                {
                    let domain = TermKind::Prim(Prim::Domain, vec![older.clone()]).into();
                    picks.push(Formula {
                        node: term.node,
                        kind: FormulaKind::relation(Relation::NotIn, key.clone(), domain),
                    });
                }
            });
        }
        rule.premises.splice(0..0, picks);

        let mut names: FxHashMap<usize, Var> = FxHashMap::default();
        let mut counts: FxHashMap<Symbol, usize> = FxHashMap::default();
        let mut rename = |term: &mut Term| {
            let Some(root) = marked(term).map(|scope| self.root(scope)) else { return };
            let sort = self.scopes[root].sort.unwrap_or(self.scopes[root].letter);
            term.kind = TermKind::Var(*names.entry(root).or_insert_with(|| {
                let (mut name, count) = (sort, counts.entry(sort).or_default());
                while !taken.insert(name) {
                    *count += 1;
                    name = Symbol::new(&format!("{sort}{count}"));
                }
                Var { name, category: Some(sort) }
            }));
        };
        for formula in std::iter::once(&mut rule.conclusion).chain(&mut rule.premises) {
            formula.for_each_term_mut(&mut |term| term.walk_mut(&mut rename));
        }
    }
}
