//! What the predicates of a classic file mean: which are judgments, with which modes, and which are built in.

use model::{
    Builtin, Fault, Formula, FormulaKind, Grammar, ItemId, Judgment, Language, Mode, Place, Prim, Relation,
    Rule, Symbol, Term, TermKind, Var, closest, role, wording::did_you_mean,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binders::extend;
use super::{CANNOT_RUN, for_each_atom, var};
use crate::classic::{extension, name};

/// A predicate's name and its number of arguments.
type Predicate = (Symbol, usize);

const PLAIN_STEP: usize = 2;
const LABELLED_STEP: usize = 3;
const STORE_STEP: usize = 4;

pub(super) struct Meanings<'a> {
    written: &'a Grammar,
    functions: FxHashSet<Predicate>,
    /// The predicates that some rule concludes, in order, each with its first rule.
    defined: Vec<(Predicate, ItemId)>,
    is_defined: FxHashSet<Predicate>,
    /// The number of arguments of the judgment that keeps each name. With another, a name is another judgment.
    arities: FxHashMap<Symbol, usize>,
    /// The predicates that premises use and no rule concludes.
    empty: Vec<(Predicate, ItemId)>,
    /// The category of stores, and that of their keys.
    store: Option<(Symbol, Symbol)>,
    /// The keys, where the grammar lists them.
    listed_keys: Vec<Term>,
    /// The categories of store typings.
    typings: FxHashSet<Symbol>,
}

impl<'a> Meanings<'a> {
    pub fn new(language: &'a Language, completed: &Grammar) -> Meanings<'a> {
        let (mut defined, mut is_defined, mut arities) =
            (Vec::new(), FxHashSet::default(), FxHashMap::default());
        arities.insert(role::TYPE_OF.into(), 3);
        for rule in &language.rules {
            if let Some(predicate) =
                predicate(&rule.conclusion).filter(|predicate| is_defined.insert(*predicate))
            {
                defined.push((predicate, rule.id));
                arities.entry(predicate.0).or_insert(predicate.1);
            }
        }
        let step = Symbol::new(role::STEP);
        let usual = [STORE_STEP, PLAIN_STEP].into_iter().find(|&arity| is_defined.contains(&(step, arity)));
        let arity = arities.entry(step).or_insert(PLAIN_STEP);
        *arity = usual.unwrap_or(*arity);

        let maps = completed.categories.iter().filter_map(|category| match category.builtin {
            Some(Builtin::Map(keys, values)) if category.name != name::GAMMA => {
                Some((category.name, keys, values))
            }
            _ => None,
        });
        let (typings, stores): (Vec<_>, Vec<_>) = maps.partition(|(_, _, values)| *values == role::TYPE);
        let store = stores.first().map(|&(name, keys, _)| (name, keys));
        let keys = store.iter().flat_map(|(_, keys)| completed.productions(keys));
        let constructors = language.grammar.categories.iter().flat_map(|category| &category.productions);
        let constructors: FxHashSet<Symbol> =
            constructors.filter_map(|production| Some(production.term.as_cons()?.0)).collect();
        let functions = language.functions.iter().filter(|function| !constructors.contains(&function.name));
        let mut meanings = Meanings {
            written: &language.grammar,
            functions: functions.map(|function| (function.name, function.parameters.len())).collect(),
            defined,
            is_defined,
            arities,
            empty: Vec::new(),
            listed_keys: keys.map(|production| production.term.unplaced()).collect(),
            store,
            typings: typings.into_iter().map(|(name, ..)| name).collect(),
        };
        let mut seen = FxHashSet::default();
        for rule in &language.rules {
            let new = meanings.unconcluded(rule).into_iter().filter(|(predicate, _)| seen.insert(*predicate));
            meanings.empty.extend(new.map(|(predicate, _)| (predicate, rule.id)));
        }
        meanings
    }

    pub fn is_labelled(&self) -> bool {
        self.step_arity() == LABELLED_STEP
    }

    fn step_arity(&self) -> usize {
        self.arities[&role::STEP.into()]
    }

    fn has_store(&self) -> bool {
        self.step_arity() == STORE_STEP
    }

    /// The name of the judgment.
    fn name(&self, (name, arity): Predicate) -> Symbol {
        let threaded = name == role::STEP && arity == PLAIN_STEP && self.has_store();
        match self.arities.get(&name) {
            Some(&usual) if usual != arity && !threaded => Symbol::new(&format!("{name}/{arity}")),
            _ => name,
        }
    }

    fn is_built_in(&self, predicate: Predicate) -> bool {
        match (predicate.0.as_str(), predicate.1) {
            (name::VALUE, 1) | (name::NO_STEP, 2) => true,
            ("lookup" | "fresh", 3) | ("update", 4) => !self.is_defined.contains(&predicate),
            _ => false,
        }
    }

    pub fn judgments(&self) -> Vec<Judgment> {
        let step = ((role::STEP.into(), self.step_arity()), ItemId::default());
        let mut seen = FxHashSet::default();
        let all = self
            .defined
            .iter()
            .chain(&self.empty)
            .chain([&step])
            .filter(|(predicate, _)| !self.is_built_in(*predicate));
        let named = all
            .map(|&(predicate, id)| (self.name(predicate), predicate, id))
            .filter(|(name, ..)| seen.insert(*name));
        let judgment = |(name, (written, arity), id): (Symbol, Predicate, ItemId)| {
            let arity = if name == role::STEP { self.step_arity() } else { arity };
            Judgment { id, name, places: self.places(&written, arity), notation: None }
        };
        named.map(judgment).collect()
    }

    fn places(&self, predicate: &str, arity: usize) -> Vec<Place> {
        let declared = |name: &str| self.written.category(name).map(|category| category.name);
        let (types, stores) = (declared(role::TYPE), self.store.map(|(stores, _)| stores));
        let programs = declared(role::EXPRESSION).or(declared("Process"));
        let sorts = match (predicate, arity) {
            (role::TYPE_OF, 3) => vec![Some(name::GAMMA.into()), programs, types],
            (role::SUBTYPE, 2) => vec![types, types],
            (role::STEP, PLAIN_STEP) => vec![programs, programs],
            (role::STEP, LABELLED_STEP) => vec![programs, declared("Label"), programs],
            (role::STEP, STORE_STEP) => vec![programs, stores, programs, stores],
            _ => Vec::new(),
        };
        let stated =
            self.written.productions(name::RELATION).filter_map(|production| production.term.as_cons());
        let stated = stated
            .filter(|(head, sorts)| *head == predicate && sorts.len() == arity)
            .map(|(_, sorts)| sorts)
            .next();
        let inputs = match predicate {
            role::TYPE_OF => Some(arity.saturating_sub(1)),
            role::STEP => Some(arity / 2),
            _ => None,
        };
        let place = |index: usize| {
            let stated = stated.and_then(|sorts| declared(&sorts[index].as_var()?.name));
            let category = stated.or(sorts.get(index).copied().flatten());
            let mode = inputs.map_or(Mode::Any, |inputs| if index < inputs { Mode::In } else { Mode::Out });
            Place { var: Var { name: Symbol::new(&format!("t{}", index + 1)), category }, mode }
        };
        (0..arity).map(place).collect()
    }

    /// Fails on a rule that concludes what the grammar or the other rules decide.
    pub fn concludable(&self, rule: &Rule) -> Result<(), Fault> {
        let (message, help) = match predicate(&rule.conclusion).map(|(head, arity)| (head.as_str(), arity)) {
            Some((name::VALUE, 1)) => {
                ("a rule cannot conclude `value`", "add a production to the category `Value`")
            }
            Some((name::NO_STEP, 2)) => {
                ("a rule cannot conclude that there is no step", "that holds wherever no rule gives a step")
            }
            _ => return Ok(()),
        };
        Err(Fault::new(CANNOT_RUN, rule.id.at(rule.conclusion.node), message).help(help))
    }

    /// The premises that must hold, of predicates that no rule concludes.
    fn unconcluded<'r>(&self, rule: &'r Rule) -> Vec<(Predicate, &'r Formula)> {
        let premises = rule.premises.iter().filter_map(|premise| Some((predicate(premise)?, premise)));
        let is_step = |predicate: Predicate| self.name(predicate) == role::STEP;
        let has_rules = |predicate| self.is_defined.contains(&predicate) || is_step(predicate);
        premises.filter(|(predicate, _)| !has_rules(*predicate) && !self.is_built_in(*predicate)).collect()
    }

    pub fn undefined(&self, rule: &Rule) -> Vec<Fault> {
        let fault = |((name, arity), premise): (Predicate, &Formula)| {
            let help = match (
                self.arities.get(&name),
                closest(&name, self.arities.keys().map(|name| name.as_str())),
            ) {
                (Some(usual), _) if *usual != arity => {
                    format!("the rules of `{name}` give it {usual} arguments, not {arity}")
                }
                (_, Some(meant)) => did_you_mean(meant),
                _ => format!("add the rules of `{name}`"),
            };
            let message = format!("no rule concludes this `{name}`, so the rule never applies");
            Fault::new(CANNOT_RUN, rule.id.at(premise.node), message).help(help)
        };
        self.unconcluded(rule).into_iter().map(fault).collect()
    }

    /// A rule whose binders are already explicit.
    pub fn rule(&self, rule: &mut Rule) {
        let mut store = self.has_store().then(empty_map);
        if let FormulaKind::Judgment(head, arguments) = &mut rule.conclusion.kind {
            if let Some(entry) = arguments.first_mut().and_then(assumed_entry) {
                rule.premises.insert(0, entry);
            }
            if *head == role::STEP && self.has_store() && arguments.len() == PLAIN_STEP {
                thread(arguments, &mut rule.premises);
            }
            if *head == role::STEP && arguments.len() == STORE_STEP {
                store = Some(arguments[1].clone());
            }
        }
        self.sort_keys(rule);
        self.formulas(rule, store);
    }

    pub fn property(&self, rule: &mut Rule) {
        self.formulas(rule, self.has_store().then(|| store_var(0)));
    }

    pub fn clause(&self, rule: &mut Rule) {
        self.formulas(rule, self.has_store().then(empty_map));
    }

    /// A formula of a test: its names are a program's, and `Gamma` is empty.
    pub fn question(&self, formula: &mut Formula) {
        let store = self.has_store().then(empty_map);
        for_each_atom(formula, &mut |atom| {
            if let FormulaKind::Judgment(head, arguments) = &mut atom.kind
                && let (true, Some(environment)) = (*head == role::TYPE_OF, arguments.first_mut())
            {
                if let Some(sort) = extension(environment) {
                    extend(environment, empty_map(), TermKind::Name { sort, text: sort }.into());
                } else if environment.as_var().is_some_and(|var| var.name == name::GAMMA) {
                    environment.kind = empty_map().kind;
                }
            }
            atom.for_each_term_mut(&mut |term| term.walk_mut(&mut |term| self.call(term)));
            self.atom(atom, &store);
        });
    }

    /// The inputs of `step`, of which a test may leave out the store.
    pub fn state(&self, state: &mut Vec<Term>) {
        state.iter_mut().for_each(|term| term.walk_mut(&mut |term| self.call(term)));
        if self.has_store() && state.len() == 1 {
            state.push(empty_map());
        }
    }

    /// `store` is what a step that is written without one starts from.
    fn formulas(&self, rule: &mut Rule, store: Option<Term>) {
        let mut concluded = FxHashSet::default();
        rule.conclusion.walk_terms(&mut |term| concluded.extend(term.as_var().map(|var| var.name)));
        let in_typing = concluded.contains(&name::GAMMA.into());
        let mut complete = |term: &mut Term| {
            self.call(term);
            let TermKind::Var(var) = &mut term.kind else { return };
            let category = self.written.category_of(*var);
            if category.is_some_and(|category| category == role::VALUE) {
                var.category = category;
            }
            // Locations and variables are different keys, so one map serves as `Gamma` and as `Sigma`.
            let is_typing = category.map_or(var.name == "Sigma", |category| self.typings.contains(&category));
            if is_typing && in_typing && !concluded.contains(&var.name) {
                var.name = name::GAMMA.into();
            }
        };
        for formula in std::iter::once(&mut rule.conclusion).chain(&mut rule.premises) {
            formula.for_each_term_mut(&mut |term| term.walk_mut(&mut complete));
            for_each_atom(formula, &mut |atom| self.atom(atom, &store));
        }
    }

    /// `(size E)` is a call, if `size` is a function.
    fn call(&self, term: &mut Term) {
        if let TermKind::Cons(head, arguments) = &mut term.kind
            && self.functions.contains(&(*head, arguments.len()))
        {
            term.kind = TermKind::Call(*head, std::mem::take(arguments));
        }
    }

    fn atom(&self, formula: &mut Formula, store: &Option<Term>) {
        let (FormulaKind::Judgment(head, arguments) | FormulaKind::Steps(head, arguments)) =
            &mut formula.kind
        else {
            return;
        };
        let predicate = (*head, arguments.len());
        if !self.is_built_in(predicate) {
            if let (role::STEP, PLAIN_STEP, Some(store)) = (head.as_str(), arguments.len(), store) {
                arguments.insert(1, store.clone());
                arguments.push(TermKind::Wildcard.into());
            }
            *head = self.name(predicate);
            return;
        }
        let node = formula.node;
        let prim = |prim, operands: &[&Term]| Term {
            node,
            kind: TermKind::Prim(prim, operands.iter().copied().cloned().collect()),
        };
        formula.kind = match (head.as_str(), &arguments[..]) {
            (name::VALUE, [term]) => FormulaKind::Is(Box::new(term.clone()), role::VALUE.into()),
            (name::NO_STEP, [source, label]) => {
                let step = self.name((role::STEP.into(), LABELLED_STEP));
                let kind = FormulaKind::Judgment(
                    step,
                    vec![source.clone(), label.clone(), TermKind::Wildcard.into()],
                );
                FormulaKind::Not(Box::new(Formula { node, kind }))
            }
            ("lookup", [map, key, value]) => {
                FormulaKind::relation(Relation::Equal, prim(Prim::Lookup, &[map, key]), value.clone())
            }
            ("update", [old, key, value, new]) => {
                FormulaKind::relation(Relation::Equal, new.clone(), prim(Prim::Update, &[old, key, value]))
            }
            ("fresh", [map, _, key]) => self.fresh(key, prim(Prim::Domain, &[map])),
            _ => return,
        };
    }

    /// `key` is not in `domain`. It is a new name, or else any of the keys that the grammar lists.
    fn fresh(&self, key: &Term, domain: Term) -> FormulaKind {
        let absent = FormulaKind::relation(Relation::NotIn, key.clone(), domain);
        if self.listed_keys.is_empty() {
            return absent;
        }
        let choice = |listed: &Term| {
            let mut listed = listed.clone();
            listed.walk_mut(&mut |term| {
                term.kind = term.as_var().map_or(term.kind.clone(), |_| TermKind::Wildcard)
            });
            Formula { node: key.node, kind: FormulaKind::relation(Relation::Equal, key.clone(), listed) }
        };
        let choices = FormulaKind::Or(self.listed_keys.iter().map(choice).collect());
        FormulaKind::And([choices, absent].map(|kind| Formula { node: key.node, kind }).into())
    }

    /// Gives the key of each `fresh` its category of names, from which the machine picks.
    fn sort_keys(&self, rule: &mut Rule) {
        let Some((_, keys)) = self.store.filter(|_| self.listed_keys.is_empty()) else { return };
        let picked = rule.premises.iter().filter_map(|premise| match premise.as_judgment()? {
            (head, [_, _, key]) if head == "fresh" && self.is_built_in((head, 3)) => Some(key.as_var()?.name),
            _ => None,
        });
        let picked: FxHashSet<Symbol> = picked.collect();
        let mut sort = |term: &mut Term| match &mut term.kind {
            TermKind::Var(var) if picked.contains(&var.name) => var.category = Some(keys),
            _ => {}
        };
        for formula in std::iter::once(&mut rule.conclusion).chain(&mut rule.premises) {
            formula.for_each_term_mut(&mut |term| term.walk_mut(&mut sort));
        }
    }
}

fn predicate(formula: &Formula) -> Option<Predicate> {
    formula.as_judgment().map(|(head, arguments)| (head, arguments.len()))
}

fn empty_map() -> Term {
    TermKind::Map(Vec::new()).into()
}

/// No written metavariable starts in lower case, so this clashes with none.
fn store_var(number: usize) -> Term {
    var(&format!("h{number}"), None)
}

/// Passes a store from a step's source through its premises to its target.
fn thread(conclusion: &mut Vec<Term>, premises: &mut [Formula]) {
    let mut number = 0;
    for premise in premises {
        if let FormulaKind::Judgment(head, arguments) = &mut premise.kind
            && *head == role::STEP
            && arguments.len() == PLAIN_STEP
        {
            arguments.insert(1, store_var(number));
            number += 1;
            arguments.push(store_var(number));
        }
    }
    conclusion.insert(1, store_var(0));
    conclusion.push(store_var(number));
}

/// Turns `Gamma, x : T` in a conclusion into `Gamma`, and gives the premise that it has that entry.
fn assumed_entry(environment: &mut Term) -> Option<Formula> {
    let TermKind::Prim(Prim::Extend, operands) = &environment.kind else { return None };
    let kind = match &operands[..] {
        [older, key, value] => {
            let entry = TermKind::Prim(Prim::Lookup, vec![older.clone(), key.clone()]);
            FormulaKind::relation(Relation::Equal, entry.into(), value.clone())
        }
        [older, key] => FormulaKind::relation(Relation::In, key.clone(), older.clone()),
        _ => return None,
    };
    environment.kind = operands[0].kind.clone();
    Some(Formula { node: environment.node, kind })
}
