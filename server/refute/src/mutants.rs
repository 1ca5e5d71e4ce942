//! Small faults planted in a definition, one at a time, to see what its tests and properties notice.

use std::sync::Arc;

use model::{
    Formula, FormulaKind, Function, Grammar, Language, Mode, Origin, Production, Rule, Symbol, Term,
    TermKind, Var, role,
};
use notation::Printer;

use crate::roles::{self, Ends};

/// One edit to a definition as it is written.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// The rule, clause, production, premise or term that is changed.
    pub at: Origin,
    /// That of the rule, the function or the category.
    pub name: Option<Symbol>,
    pub slip: Slip,
    edit: Edit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slip {
    LostRule,
    LostPremise(Formula),
    /// The left side of a function's clause.
    LostClause(Term),
    /// A production of `Value` or `Context`.
    LostProduction(Production),
    /// A metavariable or a type is replaced, or the operands of a type change places.
    Swapped {
        old: Formula,
        new: Formula,
    },
    /// Only blame tries this, as a mend.
    AddedPremises(Vec<Formula>),
}

/// What takes the place of the item at an index.
#[derive(Clone, Debug)]
enum Edit {
    Rule(usize, Option<Rule>),
    Function(usize, Function),
    Production { line: usize, index: usize },
}

impl Mutant {
    /// `language` is the one that the mutant was made from.
    pub fn apply(&self, language: &Language) -> Language {
        let mut language = language.clone();
        match &self.edit {
            Edit::Rule(index, Some(rule)) => language.rules[*index] = Arc::new(rule.clone()),
            Edit::Rule(index, None) => _ = language.rules.remove(*index),
            Edit::Function(index, function) => language.functions[*index] = Arc::new(function.clone()),
            Edit::Production { line, index } => {
                Arc::make_mut(&mut language.grammar).categories[*line].productions.remove(*index);
            }
        }
        language
    }

    /// The rule at this index, with more premises.
    pub(crate) fn guarding(index: usize, rule: &Rule, premises: Vec<&Formula>) -> Mutant {
        let (mut edited, added) = (rule.clone(), Vec::from_iter(premises.into_iter().cloned()));
        edited.premises.extend_from_slice(&added);
        Mutant {
            at: rule.id.whole(),
            name: rule.name,
            slip: Slip::AddedPremises(added),
            edit: Edit::Rule(index, Some(edited)),
        }
    }

    /// The rule as it is after a swap.
    pub(crate) fn swapped(&self) -> Option<&Rule> {
        match (&self.slip, &self.edit) {
            (Slip::Swapped { .. }, Edit::Rule(_, rule)) => rule.as_ref(),
            _ => None,
        }
    }

    pub fn describe(&self, printer: &Printer) -> String {
        match &self.slip {
            Slip::LostRule => "the rule is lost".into(),
            Slip::LostPremise(premise) => format!("the premise `{}` is lost", printer.formula(premise)),
            Slip::LostClause(call) => format!("the clause for `{}` is lost", printer.term(call)),
            Slip::LostProduction(production) => format!("`{}` is lost", printer.production(production)),
            Slip::Swapped { old, new } => {
                format!("`{}` becomes `{}`", printer.formula(old), printer.formula(new))
            }
            Slip::AddedPremises(added) => {
                let shown: Vec<_> = added.iter().map(|it| format!("`{}`", printer.formula(it))).collect();
                format!("it also requires {}", shown.join(" and "))
            }
        }
    }
}

/// Every mutant of a language that has not been completed, so that each is a slip of the pen.
pub fn mutants(language: &Language) -> Vec<Mutant> {
    let grammar = &*language.grammar;
    let mut found = Vec::new();
    for (line, category) in grammar.categories.iter().enumerate() {
        let is_values = |terms| Ends::of(grammar, terms).values == Some(category.name);
        let is_contexts = roles::contexts(grammar).is_some_and(|it| it.name == category.name);
        if category.name == role::VALUE || category.subset_of.is_some_and(is_values) || is_contexts {
            let losable =
                category.productions.iter().enumerate().filter(|(_, it)| it.term.kind != TermKind::Hole);
            found.extend(losable.map(|(index, production)| Mutant {
                at: production.origin,
                name: Some(category.name),
                slip: Slip::LostProduction(production.clone()),
                edit: Edit::Production { line, index },
            }));
        }
    }
    for (index, rule) in language.rules.iter().enumerate() {
        found.extend(of_rule(grammar, index, rule));
    }
    for (index, function) in language.functions.iter().enumerate() {
        found.extend(function.clauses.iter().enumerate().map(|(lost, clause)| {
            let mut rest = Function::clone(function);
            rest.clauses.remove(lost);
            Mutant {
                at: function.id.at(clause.node),
                name: Some(function.name),
                slip: Slip::LostClause(TermKind::Call(function.name, clause.patterns.clone()).into()),
                edit: Edit::Function(index, rest),
            }
        }));
    }
    found
}

pub fn of_rule(grammar: &Grammar, index: usize, rule: &Rule) -> Vec<Mutant> {
    let mutant = |at, slip, edited| Mutant { at, name: rule.name, slip, edit: Edit::Rule(index, edited) };
    let mut found = vec![mutant(rule.id.whole(), Slip::LostRule, None)];
    for (lost, premise) in rule.premises.iter().enumerate() {
        let mut rest = rule.clone();
        rest.premises.remove(lost);
        found.push(mutant(rule.id.at(premise.node), Slip::LostPremise(premise.clone()), Some(rest)));
    }
    let swaps = Swaps::new(grammar, rule);
    found.extend(swapping(index, rule, |formula| in_formula(formula, &|term| swaps.at(term))));
    found
}

/// The rule with one premise `S <: T` turned round.
pub fn reversals(grammar: &Grammar, index: usize, rule: &Rule) -> Vec<Mutant> {
    let subtype = roles::subtyping(grammar).map_or(role::SUBTYPE.into(), |judgment| judgment.name);
    swapping(index, rule, |formula| {
        let mut found = Vec::new();
        formula.walk(&mut |part| {
            if part.as_judgment().is_some_and(|(name, _)| name == subtype) && *formula != rule.conclusion {
                let mut reversed = formula.clone();
                reversed.walk_mut(&mut |other| {
                    if other == part
                        && let FormulaKind::Judgment(_, args) = &mut other.kind
                        && let [.., lower, upper] = &mut args[..]
                    {
                        std::mem::swap(lower, upper);
                    }
                });
                found.push(reversed);
            }
        });
        found
    })
}

/// The rule with a metavariable in place of a term of its category in an output: `Γ` for `Γ, x:T`.
pub fn prunings(grammar: &Grammar, index: usize, rule: &Rule) -> Vec<Mutant> {
    let pruned = |term: &Term| {
        let Some((name, args)) = term.as_cons() else { return Vec::new() };
        let is_alike = |var: &Var| {
            let mut productions = var.category.iter().flat_map(|it| grammar.productions(it));
            productions.any(|it| it.term.as_cons().is_some_and(|(other, _)| other == name))
        };
        args.iter().filter_map(Term::as_var).filter(is_alike).map(TermKind::Var).collect()
    };
    let inputs = |formula: &Formula| {
        let (name, args) = formula.as_judgment()?;
        let inputs =
            grammar.judgment(&name)?.places.iter().zip(args).filter(|(place, _)| place.mode != Mode::Out);
        Some(inputs.map(|(_, arg)| arg.clone()).collect::<Vec<_>>())
    };
    swapping(index, rule, |formula| {
        let mut found = if *formula == rule.conclusion { in_formula(formula, &pruned) } else { Vec::new() };
        // With less of an input, a rule may ask its own question again for ever.
        found.retain(|new| inputs(new) == inputs(formula));
        found
    })
}

/// The rule with each replacement that `swaps` has for one of its formulas.
fn swapping(index: usize, rule: &Rule, swaps: impl Fn(&Formula) -> Vec<Formula>) -> Vec<Mutant> {
    let mut found = Vec::new();
    for (place, old) in rule.formulas().enumerate() {
        for new in swaps(old) {
            let mut edited = rule.clone();
            *place.checked_sub(1).map_or(&mut edited.conclusion, |it| &mut edited.premises[it]) = new.clone();
            let (slip, edit) = (Slip::Swapped { old: old.clone(), new }, Edit::Rule(index, Some(edited)));
            found.push(Mutant { at: rule.id.at(old.node), name: rule.name, slip, edit });
        }
    }
    found
}

/// What the terms of one rule may be mistaken for.
struct Swaps<'a> {
    grammar: &'a Grammar,
    variables: Vec<Var>,
    /// The constructors of `Type`, with their places.
    types: Vec<(Symbol, &'a [Term])>,
}

impl<'a> Swaps<'a> {
    fn new(grammar: &'a Grammar, rule: &Rule) -> Swaps<'a> {
        let mut variables = Vec::new();
        for formula in rule.formulas() {
            formula.walk_terms(&mut |term| {
                variables.extend(term.as_var().filter(|var| !variables.contains(var)));
            });
        }
        let types = roles::types(grammar).into_iter().flat_map(|it| grammar.productions(it.as_str()));
        let types = types.filter_map(|it| it.term.as_cons()).collect();
        Swaps { grammar, variables, types }
    }

    fn at(&self, term: &Term) -> Vec<TermKind> {
        match &term.kind {
            TermKind::Var(var) => {
                let others = self.variables.iter().filter(|other| *other != var && self.alike(**other, *var));
                others.map(|other| TermKind::Var(*other)).collect()
            }
            TermKind::Cons(name, args) => match (self.types.iter().find(|it| it.0 == *name), &args[..]) {
                (Some(_), []) => {
                    let others =
                        self.types.iter().filter(|(other, places)| other != name && places.is_empty());
                    others.map(|(other, _)| TermKind::Cons(*other, Vec::new())).collect()
                }
                (Some((_, [first, second])), [left, right])
                    if first.as_var().zip(second.as_var()).is_some_and(|(a, b)| self.alike(a, b))
                        && left.unplaced() != right.unplaced() =>
                {
                    vec![TermKind::Cons(*name, vec![right.clone(), left.clone()])]
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// In prefix form only its letters tell a term (`E`) from a whole binder (`R`).
    fn alike(&self, first: Var, second: Var) -> bool {
        let letters = |var: Var| var.name.as_str().trim_end_matches(|it: char| !it.is_alphabetic());
        match self.grammar.lexicon.declared {
            true => first.category.is_some() && first.category == second.category,
            false => letters(first) == letters(second),
        }
    }
}

/// The formula, with each one replacement that `at` has for a part of it.
fn in_formula(formula: &Formula, at: &dyn Fn(&Term) -> Vec<TermKind>) -> Vec<Formula> {
    let (mut found, mut place) = (Vec::new(), 0);
    formula.for_each_term(&mut |term| {
        for new in within(term, at) {
            let mut edited = formula.clone();
            edited.for_each_term_mut(&mut replacing(place, new));
            found.push(edited);
        }
        place += 1;
    });
    found
}

/// The term, with each one swap at or below its root.
fn within(term: &Term, at: &dyn Fn(&Term) -> Vec<TermKind>) -> Vec<Term> {
    let mut found: Vec<_> = at(term).into_iter().map(|kind| Term { node: term.node, kind }).collect();
    let mut place = 0;
    term.for_each_child(&mut |child| {
        for new in within(child, at) {
            let mut edited = term.clone();
            edited.for_each_child_mut(&mut replacing(place, new));
            found.push(edited);
        }
        place += 1;
    });
    found
}

/// A visitor that puts `new` in place of the term that it sees at that position.
fn replacing(place: usize, new: Term) -> impl FnMut(&mut Term) {
    let mut seen = 0;
    move |term| {
        if seen == place {
            *term = new.clone();
        }
        seen += 1;
    }
}
