//! `use "f.lan" as F`: puts `F.` before every name that the imported language declares.

use std::sync::Arc;

use model::{Formula, FormulaKind, Function, Grammar, Language, Rule, Symbol, Term, TermKind, Type, Var};
use notation::{Definition, Signature};
use rustc_hash::FxHashSet;

/// The rules and functions only. Tests, properties and programs stay with their own language.
pub(super) fn language(imported: &Language, prefix: Symbol) -> Language {
    let renaming = Renaming::new(&imported.grammar, prefix);
    Language {
        grammar: Arc::new(notation::qualify(&imported.grammar, &prefix)),
        rules: imported.rules.iter().map(|rule| Arc::new(renaming.rule(rule))).collect(),
        functions: imported.functions.iter().map(|function| Arc::new(renaming.function(function))).collect(),
        equations: imported.equations.iter().map(|equation| Arc::new(renaming.function(equation))).collect(),
        incomplete: imported.incomplete,
        ..Language::default()
    }
}

pub(super) struct Renaming {
    prefix: Symbol,
    /// Built-in sorts are not among them, and keep their names.
    categories: FxHashSet<Symbol>,
}

impl Renaming {
    pub fn new(grammar: &Grammar, prefix: Symbol) -> Renaming {
        Renaming { prefix, categories: grammar.categories.iter().map(|category| category.name).collect() }
    }

    pub fn signature(&self, signature: &Signature) -> Signature {
        let mut signature = signature.clone();
        self.name(&mut signature.name);
        signature.parameters.iter_mut().chain([&mut signature.result]).flatten().for_each(|it| self.sort(it));
        signature
    }

    pub fn definition(&self, definition: &Definition) -> Definition {
        let mut definition = definition.clone();
        self.name(&mut definition.name);
        self.term(&mut definition.term);
        definition.sort.iter_mut().for_each(|sort| self.sort(sort));
        definition
    }

    fn rule(&self, rule: &Rule) -> Rule {
        let mut rule = rule.clone();
        rule.name.iter_mut().for_each(|name| self.name(name));
        rule.premises.iter_mut().chain([&mut rule.conclusion]).for_each(|formula| self.formula(formula));
        rule
    }

    fn function(&self, function: &Function) -> Function {
        let mut function = function.clone();
        self.name(&mut function.name);
        function.parameters.iter_mut().chain([&mut function.result]).for_each(|stated| self.stated(stated));
        for clause in &mut function.clauses {
            clause.patterns.iter_mut().chain([&mut clause.body]).for_each(|term| self.term(term));
            clause.guard.iter_mut().for_each(|guard| self.formula(guard));
        }
        function
    }

    fn stated(&self, stated: &mut Type) {
        match stated {
            Type::Named(sort) => self.sort(sort),
            Type::Refined { base, predicate, .. } => {
                self.stated(base);
                self.formula(predicate);
            }
            _ => {}
        }
    }

    fn formula(&self, formula: &mut Formula) {
        formula.for_each_term_mut(&mut |term| self.term(term));
        formula.walk_mut(&mut |part| match &mut part.kind {
            FormulaKind::Judgment(name, _) | FormulaKind::Steps(name, _) => self.name(name),
            FormulaKind::Is(_, sort) => self.sort(sort),
            FormulaKind::Exists(vars, _) => vars.iter_mut().for_each(|var| self.var(var)),
            _ => {}
        });
    }

    fn term(&self, term: &mut Term) {
        term.walk_mut(&mut |term| match &mut term.kind {
            TermKind::Var(var) | TermKind::Member { family: var, .. } => self.var(var),
            TermKind::Name { sort, .. } | TermKind::Bind { sort, .. } => self.sort(sort),
            // The data of a `.fun` file belong to no grammar, and have nothing to be kept apart from.
            TermKind::Cons(name, _) if !self.categories.is_empty() => self.name(name),
            TermKind::Call(name, _) | TermKind::Closure(name, _) => self.name(name),
            _ => {}
        });
    }

    fn var(&self, var: &mut Var) {
        var.category.iter_mut().for_each(|sort| self.sort(sort));
    }

    fn sort(&self, sort: &mut Symbol) {
        if self.categories.contains(sort) {
            self.name(sort);
        }
    }

    fn name(&self, name: &mut Symbol) {
        *name = Symbol::new(&format!("{}.{name}", self.prefix));
    }
}
