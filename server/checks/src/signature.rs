//! An index of a grammar: who declares each constructor, and how the categories relate.

use std::fmt;
use std::sync::{Arc, OnceLock};

use model::{Category, Formula, Grammar, Production, Symbol, Term, TermKind, Var, role};
use notation::Printer;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::rules::Sorts;

/// The classic category whose productions declare judgments.
pub(crate) const RELATION: &str = "Relation";

pub struct Signature {
    pub(crate) grammar: Arc<Grammar>,
    /// A grammar line could not be read, so what seems undeclared may not be.
    pub(crate) partial: bool,
    /// The category that values are drawn from: `Expression`, under whatever name.
    pub(crate) programs: Option<Symbol>,
    /// The line and position of each production that a constructor heads.
    headed: FxHashMap<Symbol, SmallVec<[(u32, u32); 4]>>,
    bases: FxHashMap<Symbol, Symbol>,
    /// For each category, those that it includes by a production that is a lone metavariable.
    includes: FxHashMap<Symbol, Inclusions>,
    /// The categories that have a production with an argument of their own.
    pub(crate) recursive: FxHashSet<Symbol>,
    /// The categories of the usual classic metavariables, which would each take a search by prefix.
    usual: FxHashMap<Symbol, Option<Symbol>>,
    contexts: FxHashSet<Symbol>,
    values: FxHashSet<Symbol>,
    errors: FxHashSet<Symbol>,
    /// Made on first use: most languages have nothing to report.
    printer: OnceLock<Printer>,
    sorts: OnceLock<Sorts>,
}

#[derive(Default)]
struct Inclusions {
    direct: Vec<Symbol>,
    /// The bases of all that is included, however indirectly.
    bases: OnceLock<FxHashSet<Symbol>>,
}

/// A production, with the line that it is on.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'a> {
    pub line: &'a Category,
    pub production: &'a Production,
}

impl<'a> Declaration<'a> {
    pub fn args(&self) -> &'a [Term] {
        self.production.term.as_cons().map_or(&[], |(_, args)| args)
    }
}

impl PartialEq for Signature {
    fn eq(&self, other: &Signature) -> bool {
        self.partial == other.partial && self.grammar == other.grammar
    }
}

impl Eq for Signature {}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signature").field("partial", &self.partial).finish_non_exhaustive()
    }
}

impl Signature {
    pub fn new(grammar: Arc<Grammar>) -> Signature {
        let mut signature = Signature {
            grammar: grammar.clone(),
            partial: false,
            programs: None,
            headed: FxHashMap::default(),
            bases: FxHashMap::default(),
            includes: FxHashMap::default(),
            recursive: FxHashSet::default(),
            usual: usual_names(&grammar),
            contexts: FxHashSet::default(),
            values: FxHashSet::default(),
            errors: FxHashSet::default(),
            printer: OnceLock::new(),
            sorts: OnceLock::new(),
        };
        for (index, line) in (0..).zip(&grammar.categories).filter(|(_, line)| line.name != RELATION) {
            for (position, production) in (0..).zip(&line.productions) {
                match &production.term.kind {
                    TermKind::Cons(name, _) => {
                        signature.headed.entry(*name).or_default().push((index, position))
                    }
                    TermKind::Var(var) => signature
                        .includes
                        .entry(line.name)
                        .or_default()
                        .direct
                        .extend(grammar.category_of(*var)),
                    _ => {}
                }
            }
            let is_own = |term: &Term| signature.category(term) == Some(line.name);
            if line.productions.iter().any(|production| production.term.any(is_own)) {
                signature.recursive.insert(line.name);
            }
            let has_hole = |production: &Production| production.term.any(|term| term.kind == TermKind::Hole);
            if role::CONTEXTS.contains(&line.name.as_str()) || line.productions.iter().any(has_hole) {
                signature.contexts.insert(line.name);
            }
        }
        signature.values = signature.included(role::VALUE.into());
        signature.errors = signature.included(role::ERROR.into());
        signature.bases = grammar
            .categories
            .iter()
            .filter_map(|line| Some((line.name, signature.find_base(line)?)))
            .collect();
        signature.programs = signature.find_programs();
        signature
    }

    /// The signature of a grammar that lacks a line, because the line could not be read.
    pub fn partial(grammar: Arc<Grammar>) -> Signature {
        Signature { partial: true, ..Signature::new(grammar) }
    }

    /// A classic `Value` line claims to pick from `Expression` even where no line has that name.
    fn find_base(&self, line: &Category) -> Option<Symbol> {
        let claimed = line.subset_of?;
        if self.grammar.category(&claimed).is_some() {
            return Some(claimed);
        }
        let heads = line.productions.iter().filter_map(|production| production.term.as_cons());
        let mut owners = heads.flat_map(|(name, _)| self.productions(name)).map(|found| found.line);
        owners.find(|owner| owner.subset_of.is_none()).map(|owner| owner.name)
    }

    fn find_programs(&self) -> Option<Symbol> {
        let declared = |name| self.grammar.category(name).map(|line| line.name);
        let Some(value) = declared(role::VALUE) else { return declared(role::EXPRESSION) };
        let base = self.base(value);
        let mut names = self.grammar.categories.iter().map(|line| line.name);
        (Some(base).filter(|base| *base != value))
            .or_else(|| declared(role::EXPRESSION))
            .or_else(|| names.find(|name| *name != value && self.included(*name).contains(&value)))
    }

    /// The category itself, and all that it includes.
    pub(crate) fn included(&self, category: Symbol) -> FxHashSet<Symbol> {
        model::graph::reached([category], |next| {
            self.includes.get(&next).into_iter().flat_map(|found| &found.direct).copied()
        })
    }

    /// The category that a subset such as `Value` picks from. Any other is its own base.
    pub(crate) fn base(&self, mut category: Symbol) -> Symbol {
        // A bounded walk, because nothing here rules out a cycle of subsets.
        for _ in 0..self.bases.len() {
            let Some(base) = self.bases.get(&category) else { break };
            category = *base;
        }
        category
    }

    /// Whether a term of the category `inner` may stand where `outer` is due.
    pub(crate) fn fits(&self, inner: Symbol, outer: Symbol) -> bool {
        if inner == outer {
            return true;
        }
        let (base, outer_base) = (self.base(inner), self.base(outer));
        let includes = |outer| {
            let bases = || self.included(outer).into_iter().map(|part| self.base(part)).collect();
            self.includes.get(&outer).is_some_and(|found| found.bases.get_or_init(bases).contains(&base))
        };
        base == outer_base || includes(outer_base) || includes(outer)
    }

    /// Whether one term may belong to both categories.
    pub(crate) fn overlap(&self, one: Symbol, other: Symbol) -> bool {
        self.fits(one, other) || self.fits(other, one)
    }

    /// Every production that the constructor heads, in file order.
    pub(crate) fn productions(&self, name: Symbol) -> impl Iterator<Item = Declaration<'_>> + Clone {
        self.headed.get(&name).into_iter().flatten().map(|&(line, position)| {
            let line = &self.grammar.categories[line as usize];
            Declaration { line, production: &line.productions[position as usize] }
        })
    }

    /// The productions that declare the constructor, as opposed to those that only pick it.
    pub(crate) fn declarations(&self, name: Symbol) -> impl Iterator<Item = Declaration<'_>> + Clone {
        self.productions(name).filter(|found| !self.is_subset(found.line.name))
    }

    pub(crate) fn value_productions(&self, name: Symbol) -> impl Iterator<Item = Declaration<'_>> {
        self.productions(name).filter(|found| self.values.contains(&found.line.name))
    }

    pub(crate) fn error_productions(&self, name: Symbol) -> impl Iterator<Item = Declaration<'_>> {
        self.productions(name).filter(|found| self.errors.contains(&found.line.name))
    }

    /// Whether programs cannot write the constructor.
    pub(crate) fn is_runtime(&self, name: Symbol) -> bool {
        self.declarations(name).any(|found| found.production.notation.as_ref().is_some_and(|it| it.runtime))
    }

    pub(crate) fn constructors(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.headed.keys().copied()
    }

    pub(crate) fn is_subset(&self, category: Symbol) -> bool {
        self.bases.contains_key(&category) || self.is_context(category)
    }

    pub(crate) fn is_context(&self, category: Symbol) -> bool {
        self.contexts.contains(&category)
    }

    /// Whether the category is `Value`, or a part of it.
    pub(crate) fn holds_values(&self, category: Symbol) -> bool {
        self.values.contains(&category)
    }

    pub(crate) fn holds_errors(&self, category: Symbol) -> bool {
        self.errors.contains(&category)
    }

    pub(crate) fn holds_programs(&self, category: Symbol) -> bool {
        self.programs.is_some_and(|programs| self.fits(category, programs))
    }

    /// Whether some evaluation context is more than the bare hole.
    pub(crate) fn has_frames(&self) -> bool {
        let lines = self.grammar.categories.iter().filter(|line| self.is_context(line.name));
        lines.flat_map(|line| &line.productions).any(|production| production.term.kind != TermKind::Hole)
    }

    pub(crate) fn is_classic(&self) -> bool {
        !self.grammar.lexicon.declared
    }

    /// The category of a term that is a metavariable.
    pub(crate) fn category(&self, term: &Term) -> Option<Symbol> {
        let var = term.metavariable()?;
        var.category
            .or_else(|| self.usual.get(&var.name).copied().unwrap_or_else(|| self.grammar.category_of(var)))
    }

    /// The category of a metavariable, or the first that declares the term's constructor.
    pub(crate) fn sort(&self, term: &Term) -> Option<Symbol> {
        match &term.kind {
            TermKind::Cons(name, _) => {
                let found = self.declarations(*name).next().or_else(|| self.productions(*name).next());
                found.map(|found| found.line.name)
            }
            TermKind::Subst { body: inner, .. } | TermKind::Plug { context: inner, .. } => self.sort(inner),
            _ => self.category(term),
        }
    }

    pub(crate) fn is_value_variable(&self, term: &Term) -> bool {
        self.category(term).is_some_and(|category| self.holds_values(category))
    }

    /// Whether the term stands for the rest of an evaluation context.
    pub(crate) fn is_hole(&self, term: &Term) -> bool {
        match self.category(term) {
            Some(category) => self.is_context(category),
            // A classic `Context` line need not declare its `C`.
            None => term.kind == TermKind::Hole || term.as_var().is_some_and(|var| var.name == "C"),
        }
    }

    /// Whether the pattern matches only values, judging by the grammar alone.
    pub(crate) fn is_value(&self, term: &Term) -> bool {
        let Some((name, args)) = term.as_cons() else { return self.is_value_variable(term) };
        let values: SmallVec<[bool; 8]> = args.iter().map(|arg| self.is_value(arg)).collect();
        self.value_productions(name).any(|found| {
            let mut pairs = found.args().iter().zip(&values);
            pairs.all(|(slot, is_value)| *is_value || !self.is_value_variable(slot))
        })
    }

    pub(crate) fn sorts(&self) -> &Sorts {
        self.sorts.get_or_init(|| Sorts::new(&self.grammar))
    }

    pub(crate) fn printer(&self) -> &Printer {
        self.printer.get_or_init(|| Printer::sharing(self.grammar.clone()))
    }

    /// A term for a message, in the user's notation.
    pub(crate) fn show(&self, term: &Term) -> String {
        model::wording::shortened(&self.printer().term(term))
    }

    pub(crate) fn show_formula(&self, formula: &Formula) -> String {
        self.printer().formula(formula)
    }

    /// What to call a constructor: its name where the user writes that, and else its production.
    pub(crate) fn title(&self, name: Symbol) -> String {
        match self.declarations(name).next() {
            Some(found) if !self.is_classic() => self.printer().production(found.production),
            _ => name.to_string(),
        }
    }

    /// The first metavariable root of the category, for use in a suggestion.
    pub(crate) fn root(&self, category: &str) -> Option<Var> {
        let line = self.grammar.category(category)?;
        Some(Var { name: *line.roots.first()?, category: Some(line.name) })
    }
}

fn usual_names(grammar: &Grammar) -> FxHashMap<Symbol, Option<Symbol>> {
    let roots = grammar.categories.iter().flat_map(|line| &line.roots).map(|root| root.as_str());
    let stems = ["v", "e", "R"].into_iter().chain(roots.take(16)).filter(|_| !grammar.lexicon.declared);
    let names =
        stems.flat_map(|stem| ["", "1", "2", "3", "4"].map(|index| Symbol::new(&format!("{stem}{index}"))));
    names.map(|name| (name, grammar.category_of(Var::named(name)))).collect()
}

pub(crate) fn head(term: &Term) -> Option<Symbol> {
    term.as_cons().map(|(name, _)| name)
}

pub(crate) fn mentions(term: &Term, var: Var) -> bool {
    term.any(|part| part.metavariable().is_some_and(|found| found.name == var.name))
}

/// Whether two terms are written alike, wherever they are.
pub(crate) fn alike(one: &Term, other: &Term) -> bool {
    match (&one.kind, &other.kind) {
        (TermKind::Var(one), TermKind::Var(other)) => one.name == other.name,
        (TermKind::Cons(name, args), TermKind::Cons(other_name, others)) => {
            name == other_name
                && args.len() == others.len()
                && args.iter().zip(others).all(|(a, b)| alike(a, b))
        }
        (kind, other_kind) => {
            std::mem::discriminant(kind) == std::mem::discriminant(other_kind)
                && one.unplaced() == other.unplaced()
        }
    }
}
