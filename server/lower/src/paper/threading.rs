//! A judgment that is declared again gains places, and inherited items are rewritten to fill them.
//!
//! A new input is handed to every premise. A new input and a new output of one category are a
//! *state*: it goes into the first premise, from each premise to the next, and out of the last.
//! So `e ⟶ e'` above `E[e] ⟶ E[e']` becomes `e | μ ⟶ e' | μ'` above `E[e] | μ ⟶ E[e'] | μ'`.
//! A new output alone is a *log*: the conclusion's is the premises' put together.

use std::sync::Arc;

use model::{
    Bounds, Builtin, Claim, Code, Fault, Formula, FormulaKind, Grammar, Judgment, Language, Mode, Prim,
    Relation, Rule, Symbol, Term, TermKind, Var, code, role,
};
use rustc_hash::{FxHashMap, FxHashSet};

const CHANGED_JUDGMENT: Code = code!(Error, "changed-judgment");

/// What a new place carries: its category, and which of the judgment's new places of that category it is.
type Channel = (Symbol, usize);

#[derive(Clone, Copy)]
enum Place {
    /// The old place at this position.
    Old(usize),
    In(Channel, Var),
    /// The state after.
    Out(Channel, Var),
    Log(Channel, Var),
}

/// Rewrites a language's items for the judgments of `grammar`, which extends its own.
pub(super) fn thread(mut language: Language, grammar: &Grammar) -> Language {
    let changed = language.grammar.judgments.iter().filter_map(|old| {
        let new = grammar.judgment(&old.name).filter(|new| new.id != old.id)?;
        Some((old.name, layout(grammar, old, new)))
    });
    let (mut layouts, mut broken) = (FxHashMap::default(), false);
    for (name, layout) in changed {
        broken |= layout.map(|layout| layouts.insert(name, layout)).is_err();
    }
    if broken {
        return Language { grammar: language.grammar, incomplete: true, ..Language::default() };
    }
    if layouts.is_empty() {
        return language;
    }
    let threading = Threading { grammar, layouts };
    for rule in &mut language.rules {
        threading.rule(Arc::make_mut(rule));
    }
    for property in &mut language.properties {
        threading.property(Arc::make_mut(property));
    }
    for proposition in language.propositions.iter_mut().map(Arc::make_mut) {
        threading.state(&language.grammar, &mut proposition.state, |_| TermKind::Wildcard.into());
        proposition.guard.iter_mut().for_each(|guard| Weaver::new(&threading, []).aside(guard));
    }
    let functions = language.functions.iter_mut().chain(&mut language.equations);
    for clause in functions.flat_map(|function| &mut Arc::make_mut(function).clauses) {
        clause.guard.iter_mut().for_each(|guard| Weaver::new(&threading, []).aside(guard));
    }
    let initial = |var| initial(grammar, var);
    for test in &mut language.tests {
        match &mut Arc::make_mut(test).claim {
            Claim::Holds(formula) => Weaver::new(&threading, []).aside(formula),
            Claim::Only(formulas) => formulas.iter_mut().for_each(|it| Weaver::new(&threading, []).aside(it)),
            Claim::Stuck(state) => threading.state(&language.grammar, state, initial),
            Claim::Behaves(program, claimed) => {
                if let model::Input::State(state) = program {
                    threading.state(&language.grammar, state, initial);
                }
                if let model::Behaviour::Reaches(state) = claimed {
                    threading.state(&language.grammar, state, |_| TermKind::Wildcard.into());
                }
            }
        }
    }
    if let Some(start) = &mut language.start {
        threading.state(&language.grammar, &mut Arc::make_mut(start).state, initial);
    }
    if let Some(output) = language.output.as_mut().map(Arc::make_mut) {
        for clause in &mut output.clauses {
            threading.state(&language.grammar, &mut clause.patterns, |_| TermKind::Wildcard.into());
            output.parameters.resize(clause.patterns.len(), model::Type::Unstated);
        }
    }
    language
}

/// Why inherited rules cannot be rewritten for the judgment as it is declared again.
pub(super) fn fault(grammar: &Grammar, old: &Judgment, new: &Judgment) -> Option<Fault> {
    layout(grammar, old, new).err()
}

/// What a place holds when nothing has been put in it: the empty collection, or else anything.
pub(super) fn initial(grammar: &Grammar, place: Var) -> Term {
    let empty = |sort: Symbol| match grammar.category(&sort)?.builtin {
        Some(Builtin::Map(..)) => Some(TermKind::Map(Vec::new())),
        Some(Builtin::Set(_)) => Some(TermKind::Set(Vec::new())),
        Some(Builtin::Bag(_)) => Some(TermKind::Bag(Vec::new())),
        Some(Builtin::Int) => Some(TermKind::Int(0.into())),
        Some(Builtin::String) => Some(TermKind::Str(String::new())),
        Some(Builtin::Name | Builtin::Bool) => None,
        None => {
            let mut shapes = grammar.productions(sort.as_str()).filter_map(|it| match &it.term.kind {
                TermKind::Seq(_) => Some(TermKind::Seq(Vec::new())),
                TermKind::Cons(name, slots) if slots.is_empty() => Some(TermKind::Cons(*name, Vec::new())),
                _ => None,
            });
            shapes.next().filter(|_| shapes.next().is_none())
        }
    };
    place.category.and_then(empty).unwrap_or(TermKind::Wildcard).into()
}

/// How two logs of the place's sort are put together.
fn joiner(grammar: &Grammar, place: Var) -> Option<Prim> {
    match initial(grammar, place).kind {
        TermKind::Map(_) | TermKind::Set(_) => Some(Prim::Union),
        TermKind::Bag(_) => Some(Prim::Sum),
        TermKind::Int(_) => Some(Prim::Add),
        TermKind::Str(_) | TermKind::Seq(_) => Some(Prim::Concat),
        _ => None,
    }
}

/// For each place of `new`, where its term comes from. Places are paired by name, and then in order.
fn layout(grammar: &Grammar, old: &Judgment, new: &Judgment) -> Result<Vec<Place>, Fault> {
    let fault = |message: String, help: &str| {
        Fault::new(CHANGED_JUDGMENT, new.id.whole(), message)
            .help(help)
            .related(old.id.whole(), "as first declared")
    };
    let mut kept: Vec<Option<usize>> =
        new.places.iter().map(|place| old.places.iter().position(|it| it.var == place.var)).collect();
    for (position, place) in old.places.iter().enumerate() {
        if kept.contains(&Some(position)) {
            continue;
        }
        let fits = |(other, kept): &(&model::Place, &mut Option<usize>)| {
            let turned = matches!((other.mode, place.mode), (Mode::In, Mode::Out) | (Mode::Out, Mode::In));
            kept.is_none() && other.var.category == place.var.category && !turned
        };
        let Some((_, kept)) = new.places.iter().zip(&mut kept).find(fits) else {
            let message = format!("`{}` has lost its place `{}`", new.name, place.var.name);
            return Err(fault(message, "keep every place, or give the new judgment another name"));
        };
        *kept = Some(position);
    }

    let added = |is_output: bool, var: Var, before: usize| {
        let places = new.places.iter().zip(&kept).take(before).filter(|(_, kept)| kept.is_none());
        places
            .filter(|(it, _)| (it.mode == Mode::Out) == is_output && it.var.category == var.category)
            .count()
    };
    let place = |(position, (model::Place { var, mode }, kept)): (usize, (&model::Place, &Option<usize>))| {
        let channel = (var.category.unwrap_or(var.name), added(*mode == Mode::Out, *var, position));
        Ok(match kept {
            Some(old) => Place::Old(*old),
            None if *mode != Mode::Out => Place::In(channel, *var),
            None if channel.1 < added(false, *var, usize::MAX) => Place::Out(channel, *var),
            None if joiner(grammar, *var).is_some() => Place::Log(channel, *var),
            None => {
                let message = format!("inherited rules cannot tell the new output `{}`", var.name);
                let help =
                    "add an input of its category too, or make it a sequence, set, bag, map or integer";
                return Err(fault(message, help));
            }
        })
    };
    new.places.iter().zip(&kept).enumerate().map(place).collect()
}

struct Threading<'a> {
    grammar: &'a Grammar,
    layouts: FxHashMap<Symbol, Vec<Place>>,
}

impl Threading<'_> {
    fn rule(&self, rule: &mut Rule) {
        let mut weaver = Weaver::new(self, rule.formulas());
        let Some((name, terms)) = rule.conclusion.as_judgment() else { return };
        let layout = self.layouts.get(&name);
        weaver.lend_old_places(name, terms);
        for place in layout.into_iter().flatten() {
            if let Place::In(channel, var) = *place {
                let first = weaver.fresh(var);
                weaver.current.insert(channel, TermKind::Var(first).into());
            }
        }
        let before = weaver.current.clone();
        rule.premises.iter_mut().for_each(|premise| weaver.premise(premise));
        let (Some(layout), FormulaKind::Judgment(_, terms)) = (layout, &mut rule.conclusion.kind) else {
            return;
        };
        let fill = |place: &Place| match *place {
            Place::Old(position) => terms[position].clone(),
            Place::In(channel, _) => before[&channel].clone(),
            Place::Out(channel, _) => weaver.current[&channel].clone(),
            Place::Log(channel, var) => {
                weaver.logs.remove(&channel).unwrap_or_else(|| initial(self.grammar, var))
            }
        };
        *terms = layout.iter().map(fill).collect();
    }

    /// The property is claimed for every value of the new inputs, the same in all its formulas.
    fn property(&self, property: &mut Rule) {
        let mut weaver = Weaver::new(self, property.formulas());
        weaver.quantifies = true;
        property.premises.iter_mut().chain([&mut property.conclusion]).for_each(|it| weaver.aside(it));
    }

    /// Adds the new inputs of `step` to a state.
    fn state(&self, old: &Grammar, state: &mut Vec<Term>, fill: impl Fn(Var) -> Term) {
        let (Some(step), Some(layout)) = (old.judgment(role::STEP), self.layouts.get(&role::STEP.into()))
        else {
            return;
        };
        let inputs = (0..step.places.len()).filter(|position| step.places[*position].mode != Mode::Out);
        let mut kept: FxHashMap<usize, Term> = inputs.zip(state.drain(..)).collect();
        state.extend(layout.iter().filter_map(|place| match *place {
            Place::Old(position) => kept.remove(&position),
            Place::In(_, var) => Some(fill(var)),
            Place::Out(..) | Place::Log(..) => None,
        }));
    }
}

/// Threads the premises of one item, from the first to the last.
struct Weaver<'a> {
    threading: &'a Threading<'a>,
    taken: FxHashSet<Symbol>,
    current: FxHashMap<Channel, Term>,
    logs: FxHashMap<Channel, Term>,
    /// Whether an input that nothing supplies is a new metavariable, and not empty.
    quantifies: bool,
    /// The range of the `for` that is being threaded.
    range: Option<Bounds>,
}

impl<'a> Weaver<'a> {
    fn new<'f>(threading: &'a Threading, formulas: impl IntoIterator<Item = &'f Formula>) -> Weaver<'a> {
        let mut taken = FxHashSet::default();
        for formula in formulas {
            formula.walk_terms(&mut |term| taken.extend(term.metavariable().map(|var| var.name)));
        }
        let (current, logs) = Default::default();
        Weaver { threading, taken, current, logs, quantifies: false, range: None }
    }

    /// A conclusion that already had a place of some category supplies the premises that gain one.
    fn lend_old_places(&mut self, name: Symbol, terms: &[Term]) {
        let Some(judgment) = self.threading.grammar.judgment(&name) else { return };
        let layout = self.threading.layouts.get(&name);
        for (position, place) in judgment.places.iter().enumerate().filter(|(_, it)| it.mode != Mode::Out) {
            let Place::Old(position) = layout.map_or(Place::Old(position), |layout| layout[position]) else {
                continue;
            };
            if let Some((sort, term)) = place.var.category.zip(terms.get(position)) {
                self.current.entry((sort, 0)).or_insert_with(|| term.clone());
            }
        }
    }

    fn fresh(&mut self, like: Var) -> Var {
        let mut name = like.name.to_string();
        while !self.taken.insert(Symbol::new(&name)) {
            name.push('\'');
        }
        Var { name: Symbol::new(&name), ..like }
    }

    fn input(&mut self, channel: Channel, var: Var) -> Term {
        if self.quantifies && !self.current.contains_key(&channel) {
            let var = self.fresh(var);
            self.current.insert(channel, TermKind::Var(var).into());
        }
        self.current.get(&channel).cloned().unwrap_or_else(|| initial(self.threading.grammar, var))
    }

    /// Threads a formula whose new outputs are of no interest.
    fn aside(&mut self, formula: &mut Formula) {
        match &mut formula.kind {
            FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
                let Some(layout) = self.threading.layouts.get(name) else { return };
                let fill = |place: &Place| match *place {
                    Place::Old(position) => terms[position].clone(),
                    Place::In(channel, var) => self.input(channel, var),
                    Place::Out(..) | Place::Log(..) => TermKind::Wildcard.into(),
                };
                *terms = layout.iter().map(fill).collect();
            }
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
                self.aside(inner)
            }
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter_mut().for_each(|part| self.aside(part))
            }
            _ => {}
        }
    }

    fn premise(&mut self, formula: &mut Formula) {
        if self.new_outputs(formula).is_empty() {
            return self.aside(formula);
        }
        match &mut formula.kind {
            FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
                self.judgment(*name, terms)
            }
            FormulaKind::Exists(_, inner) => self.premise(inner),
            FormulaKind::And(parts) => parts.iter_mut().for_each(|part| self.premise(part)),
            FormulaKind::Or(branches) => self.branches(branches),
            FormulaKind::For(..) => self.repetition(formula),
            _ => self.aside(formula),
        }
    }

    fn new_outputs(&self, formula: &Formula) -> Vec<Place> {
        let mut outputs = Vec::new();
        formula.walk(&mut |formula| {
            if let FormulaKind::Judgment(name, _) | FormulaKind::Steps(name, _) = &formula.kind {
                let layout = self.threading.layouts.get(name).into_iter().flatten();
                outputs.extend(layout.filter(|place| matches!(place, Place::Out(..) | Place::Log(..))));
            }
        });
        outputs
    }

    fn judgment(&mut self, name: Symbol, terms: &mut Vec<Term>) {
        let layout = &self.threading.layouts[&name];
        let fill = |place: &Place| match *place {
            Place::Old(position) => terms[position].clone(),
            Place::In(channel, var) => self.input(channel, var),
            Place::Out(_, var) | Place::Log(_, var) => self.intermediate(var),
        };
        *terms = layout.iter().map(fill).collect();
        for (place, term) in layout.iter().zip(terms.iter().cloned()) {
            match *place {
                Place::Out(channel, _) => drop(self.current.insert(channel, term)),
                Place::Log(channel, var) => {
                    let joined = match self.logs.remove(&channel).zip(joiner(self.threading.grammar, var)) {
                        Some((earlier, join)) => TermKind::Prim(join, vec![earlier, term]).into(),
                        None => term,
                    };
                    self.logs.insert(channel, joined);
                }
                Place::Old(_) | Place::In(..) => {}
            }
        }
    }

    /// A new metavariable or, under a `for`, a member of a new family.
    fn intermediate(&mut self, like: Var) -> Term {
        let var = self.fresh(like);
        match &self.range {
            Some(bounds) => member(var, index_of(bounds)),
            None => TermKind::Var(var).into(),
        }
    }

    /// The value so far of a state or a log, with the metavariable that it is named after.
    fn carried(&mut self, place: Place) -> Option<(&mut Term, Var)> {
        let (values, channel, var) = match place {
            Place::Out(channel, var) => (&mut self.current, channel, var),
            Place::Log(channel, var) => (&mut self.logs, channel, var),
            Place::Old(_) | Place::In(..) => return None,
        };
        Some((values.entry(channel).or_insert_with(|| initial(self.threading.grammar, var)), var))
    }

    /// Each branch starts from the same values, and ends by equating its own with common ones.
    fn branches(&mut self, branches: &mut [Formula]) {
        let mut ends = Vec::new();
        for place in distinct(branches.iter().flat_map(|branch| self.new_outputs(branch))) {
            let Some((_, var)) = self.carried(place) else { continue };
            ends.push((place, self.intermediate(var)));
        }
        let before = (self.current.clone(), self.logs.clone());
        for branch in branches {
            (self.current, self.logs) = before.clone();
            self.premise(branch);
            let mut parts = vec![branch.clone()];
            for (place, end) in &ends {
                parts.extend(
                    self.carried(*place)
                        .map(|(value, _)| equal(end.clone(), std::mem::replace(value, end.clone()))),
                );
            }
            branch.kind = FormulaKind::And(parts);
        }
    }

    /// Round `i` takes each value from member `i - 1` of a new family, and leaves it in member `i`.
    fn repetition(&mut self, formula: &mut Formula) {
        let places = distinct(self.new_outputs(formula));
        let FormulaKind::For(body, bounds) = &mut formula.kind else { return };
        let previous =
            |index: Term| Term::from(TermKind::Prim(Prim::Sub, vec![index, TermKind::Int(1.into()).into()]));
        let (mut parts, mut families) = (Vec::new(), Vec::new());
        for place in places {
            let Some((_, var)) = self.carried(place) else { continue };
            let family = self.fresh(var);
            let Some((value, _)) = self.carried(place) else { continue };
            let first = std::mem::replace(value, member(family, previous(index_of(bounds))));
            parts.push(equal(member(family, previous(bounds.from.clone())), first));
            families.push((place, family));
        }
        let outer = self.range.replace((**bounds).clone());
        self.premise(body);
        self.range = outer;
        let mut round = vec![(**body).clone()];
        for (place, family) in families {
            let Some((value, _)) = self.carried(place) else { continue };
            let last = std::mem::replace(value, member(family, bounds.to.clone()));
            round.push(equal(member(family, index_of(bounds)), last));
        }
        body.kind = FormulaKind::And(round);
        parts.push(formula.clone());
        formula.kind = FormulaKind::And(parts);
    }
}

/// One place for each channel.
fn distinct(places: impl IntoIterator<Item = Place>) -> Vec<Place> {
    let mut seen = FxHashSet::default();
    let is_new = |place: &Place| matches!(place, Place::Out(it, _) | Place::Log(it, _) if seen.insert(*it));
    places.into_iter().filter(is_new).collect()
}

fn index_of(bounds: &Bounds) -> Term {
    TermKind::Var(Var::named(bounds.index)).into()
}

fn member(family: Var, index: Term) -> Term {
    TermKind::Member { family, index: Box::new(index) }.into()
}

fn equal(left: Term, right: Term) -> Formula {
    Formula::relation(Relation::Equal, left, right)
}
