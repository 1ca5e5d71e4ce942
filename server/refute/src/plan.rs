//! How a property is tested: which premises generate its cases, and what is asked of each.

use std::sync::Arc;

use model::{
    Builtin, Category, Formula, FormulaKind, Grammar, Item, ItemId, Language, Mode, Prim, Relation, Rule,
    Symbol, Term, TermKind, Var, role,
};
use rustc_hash::FxHashSet;

use crate::{
    families::{Family, families, holder, indices, well_formed},
    soundness::{Half, Soundness},
};

#[derive(Clone, Debug)]
pub struct Plan {
    /// A case has a value for each. Those of the `given` categories come last.
    pub variables: Vec<Var>,
    pub categories: Vec<Option<Symbol>>,
    /// Whether the premises compute each variable from the others.
    pub computed: Vec<bool>,
    /// Whether each is a map that the other terms look their names up in, such as a store. A table is not.
    pub ambient: Vec<bool>,
    pub given: Vec<Symbol>,
    /// They run with unknowns for the variables.
    pub premises: Vec<Formula>,
    pub families: Vec<Family>,
    /// The rules that make steps.
    pub steps: FxHashSet<ItemId>,
    pub claim: Claim,
}

#[derive(Clone, Debug)]
pub enum Claim {
    Stated(Stated),
    Sound(Box<Soundness>, Half),
}

#[derive(Clone, Debug)]
pub struct Stated {
    /// The premises that evaluate, and so run on ground cases.
    pub later: Vec<Formula>,
    /// The variables that those give values to.
    pub results: Vec<Var>,
    /// It comes after the equations of the families.
    pub conclusion: Vec<Formula>,
}

impl Plan {
    pub fn new(language: &Language, mut variables: Vec<Var>, premises: Vec<Formula>, claim: Claim) -> Plan {
        let grammar = &language.grammar;
        let mut given = Vec::new();
        for line in grammar.categories.iter().filter(|line| line.given) {
            let name = *line.roots.first().unwrap_or(&line.name);
            variables.retain(|var| var.name != name);
            variables.push(Var { name, category: Some(line.name) });
            given.push(line.name);
        }
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for premise in &premises {
            outputs(premise, grammar, &mut written);
            if let Some((name, args)) = premise.as_judgment() {
                let inputs = placed(grammar, name, args).filter(|(_, mode)| *mode != Mode::Out);
                inputs.for_each(|(arg, _)| add_variables(arg, &mut read));
            }
        }
        let computed = variables.iter().map(|var| has(&written, var) && !has(&read, var)).collect();
        let categories: Vec<_> = variables.iter().map(|&var| category(grammar, var)).collect();
        let is_map = |line: &Category| !line.given && matches!(line.builtin, Some(Builtin::Map(..)));
        let ambient =
            categories.iter().map(|it| it.and_then(|it| grammar.category(&it)).is_some_and(is_map)).collect();
        let mut stepping = vec![Symbol::new(role::STEP)];
        if let Claim::Stated(stated) = &claim {
            let repeated =
                |it: &Formula| if let FormulaKind::Steps(name, _) = it.kind { Some(name) } else { None };
            stepping.extend(stated.later.iter().filter_map(repeated));
        }
        let is_step =
            |rule: &&Arc<Rule>| rule.conclusion.as_judgment().is_some_and(|it| stepping.contains(&it.0));
        let steps = language.rules.iter().filter(is_step).map(|rule| rule.id).collect();
        Plan { variables, categories, computed, ambient, given, premises, families: Vec::new(), steps, claim }
    }

    /// The soundness that `programs` is a plan for, if this is a stated property that runs the same cases.
    pub fn as_running<'p>(&self, programs: &'p Plan) -> Option<&'p Soundness> {
        let (Claim::Stated(stated), Claim::Sound(soundness, _)) = (&self.claim, &programs.claim) else {
            return None;
        };
        let is_typing =
            |premise: &Formula| premise.as_judgment().is_some_and(|(name, _)| name == role::TYPE_OF);
        let runs = stated.later.iter().any(|premise| matches!(premise.kind, FormulaKind::Steps(..)));
        let alike = self.categories == programs.categories && self.variables.len() == 2 + self.given.len();
        (runs && alike && soundness.runs() && self.premises.iter().any(is_typing)).then_some(soundness)
    }

    /// Whether the two generate the same cases, whatever they call their variables.
    pub fn has_cases_of(&self, other: &Plan) -> bool {
        let arguments = |plan: &Plan, premise: &Formula| {
            let renamed = |name: Symbol| {
                let at = plan.variables.iter().position(|var| var.name == name)?;
                Some(TermKind::Var(self.variables[at]).into())
            };
            let (judgment, args) = premise.as_judgment()?;
            let mut args: Vec<Term> = args.iter().map(Term::unplaced).collect();
            args.iter_mut().for_each(|arg| arg.substitute(&renamed));
            Some((judgment, args))
        };
        let is_alike = |(own, others): (&Formula, &Formula)| {
            arguments(self, own).is_some_and(|own| arguments(other, others) == Some(own))
        };
        (&self.categories, self.premises.len()) == (&other.categories, other.premises.len())
            && self.premises.iter().zip(&other.premises).all(is_alike)
    }

    /// Whether the property compares two runs from different states, as non-interference does.
    pub fn compares_runs(&self, grammar: &Grammar) -> bool {
        let Claim::Stated(Stated { later, .. }) = &self.claim else { return false };
        let start = |run: &Formula| {
            let (FormulaKind::Judgment(name, args) | FormulaKind::Steps(name, args)) = &run.kind else {
                return None;
            };
            let inputs = placed(grammar, *name, args).filter(|(_, mode)| *mode != Mode::Out);
            Some((*name, inputs.map(|(arg, _)| arg.unplaced()).collect::<Vec<_>>()))
        };
        let is_own =
            |term: &Term| !term.any(|part| part.as_var().is_some_and(|var| !has(&self.variables, &var)));
        match &later.iter().filter_map(start).collect::<Vec<_>>()[..] {
            [first, second] => first.0 == second.0 && first.1 != second.1 && second.1.iter().all(is_own),
            _ => false,
        }
    }

    /// The position of the first variable that is of a `given` category.
    pub fn first_given(&self) -> usize {
        self.variables.len() - self.given.len()
    }

    /// The premises about the `given` categories alone, and the others, if there are both.
    pub fn stages(&self) -> Option<(Vec<Formula>, Vec<Formula>)> {
        let own = &self.variables[..self.first_given()];
        let is_own = |term: &Term| match &term.kind {
            TermKind::Var(var) => has(own, var),
            kind => matches!(kind, TermKind::Member { .. }),
        };
        let (table, rest): (Vec<_>, Vec<_>) =
            self.premises.iter().cloned().partition(|premise| !premise.any_term(is_own));
        (!self.given.is_empty() && !table.is_empty() && !rest.is_empty()).then_some((table, rest))
    }

    /// The formulas that judge a case.
    pub fn tested(&self) -> Vec<Formula> {
        match &self.claim {
            Claim::Stated(stated) => stated.later.iter().chain(&stated.conclusion).cloned().collect(),
            Claim::Sound(soundness, _) => vec![soundness.step().0],
        }
    }

    pub fn of(property: &Rule, language: &Language) -> Plan {
        let grammar = &language.grammar;
        let is_shared = shared(property);
        let ranging = |formula: &Formula| {
            let mut found = Vec::new();
            formula.for_each_term(&mut |term| add_variables(term, &mut found));
            found.retain(|var| is_shared(var) && (var.category.is_some() || !grammar.lexicon.declared));
            found
        };
        let (mut variables, mut results) = (Vec::new(), Vec::new());
        let (mut premises, mut later) = (Vec::new(), Vec::new());
        for premise in property.premises.iter().flat_map(Formula::conjuncts) {
            let mut own = ranging(premise);
            let waits = own.iter().any(|var| has(&results, var)) || evaluates(premise, &variables, language);
            own.retain(|var| !has(&variables, var) && !has(&results, var));
            let mut made = Vec::new();
            outputs(premise, grammar, &mut made);
            picked(premise, &results, &mut made);
            for var in own {
                if waits && has(&made, &var) { &mut results } else { &mut variables }.push(var);
            }
            if waits { &mut later } else { &mut premises }.push(premise.clone());
        }
        let mut witnesses = Vec::new();
        property.conclusion.walk(&mut |part| match &part.kind {
            FormulaKind::Exists(bound, _) => witnesses.extend(bound),
            _ => outputs(part, grammar, &mut witnesses),
        });
        let shapes = shapes(&property.conclusion, &[&variables[..], &results].concat());
        shapes.iter().for_each(|shape| add_variables(shape, &mut witnesses));
        for var in ranging(&property.conclusion) {
            if !has(&variables, &var) && !has(&results, &var) && !has(&witnesses, &var) {
                variables.push(var);
            }
        }
        // `not v ⟶ _` is about every `v`, and only a ground term can be run.
        for denied in property.conclusion.conjuncts() {
            if let FormulaKind::Not(inner) = &denied.kind
                && let Some((name, args)) = inner.as_judgment().filter(|(name, _)| *name == role::STEP)
            {
                let inputs = placed(grammar, name, args).filter(|(_, mode)| *mode == Mode::In);
                let mut own = Vec::new();
                inputs.for_each(|(arg, _)| add_variables(arg, &mut own));
                own.retain(|var| var.category.is_some() && !has(&variables, var) && !has(&results, var));
                variables.extend(own);
            }
        }

        let conclusion = std::slice::from_ref(&property.conclusion);
        let mut made = Vec::new();
        property
            .conclusion
            .walk(&mut |part| output_terms(part, grammar, &mut |term| add_families(term, &mut made)));
        shapes.iter().for_each(|shape| add_families(shape, &mut made));
        property.conclusion.walk(&mut |part| {
            if let FormulaKind::Exists(bound, _) = &part.kind {
                made.extend(bound);
            }
        });
        let mut generated = families(&[&premises, conclusion].concat());
        let (given, mut evaluated) = (families(&premises), families(&later));
        let is_among = |all: &[Family], family: &Family| all.iter().any(|other| other.var == family.var);
        generated.retain(|it| is_among(&given, it) || !(is_among(&evaluated, it) || has(&made, &it.var)));
        evaluated.retain(|family| !is_among(&generated, family));
        let equations = |families: &[Family]| families.iter().map(Family::equation).collect::<Vec<_>>();
        let mut premises = [equations(&generated), premises].concat();
        let later = [equations(&generated), later, equations(&evaluated)].concat();
        variables
            .extend(generated.iter().map(|it| holder(it.var)).chain(indices(&premises, &grammar.indices)));
        premises.extend(well_formed(&property.conclusion, grammar, &|var| has(&variables, &var)));
        let counts = indices(&later, &grammar.indices).into_iter().filter(|var| !has(&variables, var));
        results.extend(evaluated.iter().map(|it| holder(it.var)).chain(counts));
        let families = [generated, evaluated].concat();
        let conclusion = [&equations(&families), conclusion].concat();
        let claim = Claim::Stated(Stated { later, results, conclusion });
        Plan { families, ..Plan::new(language, variables, premises, claim) }
    }
}

fn category(grammar: &Grammar, var: Var) -> Option<Symbol> {
    let named = |name: &str| grammar.category(name).map(|line| line.name);
    let guessed =
        || named(&var.name).or_else(|| named(role::EXPRESSION)).filter(|_| !grammar.lexicon.declared);
    let index = || grammar.indices.contains(&var.name).then(|| model::Type::INT.into());
    grammar.category_of(var).or_else(index).or_else(guessed)
}

fn has(variables: &[Var], var: &Var) -> bool {
    variables.iter().any(|other| other.name == var.name)
}

fn add_variables(term: &Term, found: &mut Vec<Var>) {
    term.walk(&mut |part| {
        if let Some(var) = part.as_var().filter(|var| !has(found, var)) {
            found.push(var);
        }
    });
}

fn add_families(term: &Term, found: &mut Vec<Var>) {
    term.walk(&mut |part| {
        if let TermKind::Member { family, .. } = part.kind {
            found.push(family);
        }
    });
}

/// Whether a variable occurs outside all negations, or in more than one.
fn shared(property: &Rule) -> impl Fn(&Var) -> bool {
    fn scopes(formula: &Formula, found: &mut Vec<Vec<Var>>) {
        match &formula.kind {
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter().for_each(|part| scopes(part, found))
            }
            FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => scopes(inner, found),
            kind => {
                let at = if let FormulaKind::Not(_) = kind { found.len() } else { 0 };
                found.resize(found.len().max(at + 1), Vec::new());
                formula.for_each_term(&mut |term| add_variables(term, &mut found[at]));
            }
        }
    }
    let mut found = vec![Vec::new()];
    property.formulas().for_each(|formula| scopes(formula, &mut found));
    move |var| has(&found[0], var) || found.iter().filter(|scope| has(scope, var)).count() > 1
}

fn placed<'a>(
    grammar: &'a Grammar,
    name: Symbol,
    args: &'a [Term],
) -> impl Iterator<Item = (&'a Term, Mode)> {
    let places = grammar.judgment(&name).map_or(&[][..], |judgment| &judgment.places);
    args.iter().zip(places).map(|(arg, place)| (arg, place.mode))
}

/// Adds the variables that a formula gives values to, once its others have them.
fn outputs(formula: &Formula, grammar: &Grammar, found: &mut Vec<Var>) {
    output_terms(formula, grammar, &mut |term| add_variables(term, found));
}

fn output_terms(formula: &Formula, grammar: &Grammar, visit: &mut dyn FnMut(&Term)) {
    match &formula.kind {
        FormulaKind::Judgment(name, args) | FormulaKind::Steps(name, args) => {
            let results = placed(grammar, *name, args).filter(|(_, mode)| *mode == Mode::Out);
            results.for_each(|(arg, _)| visit(arg));
        }
        FormulaKind::Relation(Relation::Equal, left, right) => {
            for (side, other) in [(left, right), (right, left)] {
                if !side.computes() && other.computes() {
                    visit(side);
                }
            }
        }
        FormulaKind::Or(parts) => parts.iter().for_each(|part| output_terms(part, grammar, visit)),
        _ => {}
    }
}

/// Adds the variables that pick a member or a key of a result, as `a` does in `μ'(a) = v`.
fn picked(premise: &Formula, results: &[Var], found: &mut Vec<Var>) {
    let is_result = |whole: &Term| {
        let mut own = Vec::new();
        add_variables(whole, &mut own);
        own.iter().any(|var| has(results, var))
    };
    if let FormulaKind::Relation(Relation::In, member, whole) = &premise.kind
        && is_result(whole)
    {
        add_variables(member, found);
    }
    premise.walk_terms(&mut |term| match &term.kind {
        TermKind::Prim(Prim::Lookup, parts) if is_result(&parts[0]) => add_variables(&parts[1], found),
        _ => {}
    });
}

/// The patterns that a conclusion matches with a term of the premises, as in `e = E[raise v]`.
fn shapes<'f>(conclusion: &'f Formula, known: &[Var]) -> Vec<&'f Term> {
    let mut found = Vec::new();
    conclusion.walk(&mut |part| {
        let FormulaKind::Relation(Relation::Equal, left, right) = &part.kind else { return };
        for (shape, other) in [(left, right), (right, left)] {
            if !shape.computes() && other.as_var().is_some_and(|var| has(known, &var)) {
                found.push(&**shape);
            }
        }
    });
    found
}

/// Whether the premise computes results from a term that earlier premises make.
fn evaluates(premise: &Formula, made: &[Var], language: &Language) -> bool {
    let is_made = |term: &Term, all: bool| {
        let mut found = Vec::new();
        add_variables(term, &mut found);
        found.iter().any(|var| has(made, var)) && (!all || found.iter().all(|var| has(made, var)))
    };
    match &premise.kind {
        FormulaKind::Steps(name, args) => {
            placed(&language.grammar, *name, args).any(|(arg, mode)| mode != Mode::Out && is_made(arg, false))
        }
        FormulaKind::Judgment(name, args) => {
            let modes: Vec<_> = placed(&language.grammar, *name, args).collect();
            let is_new = |&(arg, mode): &(&Term, Mode)| mode == Mode::Out && !is_made(arg, true);
            let inputs = (0..modes.len()).filter(|&at| modes[at].1 != Mode::Out);
            let subject = inputs.rev().max_by_key(|&at| patterns(language, *name, at));
            let is_typing = *name == role::TYPE_OF;
            modes.iter().any(is_new) && subject.is_some_and(|at| is_made(&args[at], is_typing))
        }
        FormulaKind::Relation(Relation::Equal, left, right) => {
            [(left, right), (right, left)].into_iter().any(|(side, other)| {
                let is_result = side.as_var().is_some_and(|var| !has(made, &var));
                is_result
                    && matches!(other.kind, TermKind::Call(..) | TermKind::Subst { .. })
                    && is_made(other, false)
            })
        }
        _ => false,
    }
}

/// How many rules of the judgment take this place apart.
fn patterns(language: &Language, judgment: Symbol, place: usize) -> usize {
    let conclusions = language.rules.iter().filter_map(|rule| rule.conclusion.as_judgment());
    let terms = conclusions.filter(|(name, _)| *name == judgment).filter_map(|(_, args)| args.get(place));
    terms
        .filter(|term| match &term.kind {
            TermKind::Seq(items) => matches!(items.first(), Some(Item::One(_))),
            kind => matches!(kind, TermKind::Cons(..) | TermKind::Plug { .. }),
        })
        .count()
}
