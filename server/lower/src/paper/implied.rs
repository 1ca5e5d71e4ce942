//! What a rule leaves unsaid, and only the whole of it tells: what `x fresh` avoids, that the
//! variable of a `∀` is its own, and the premise that a term such as `Γ1 ∘ Γ2` stands for.

use model::{Clause, Formula, FormulaKind, Grammar, Item, Mode, Relation, Rule, Symbol, Term, TermKind, Var};
use rustc_hash::FxHashSet;

pub(super) fn in_rule(grammar: &Grammar, rule: &mut Rule) {
    let mut spelling = Spelling::new(grammar, rule.formulas(), []);
    let places = rule.conclusion.as_judgment().and_then(|(name, _)| grammar.judgment(&name));
    let mut outputs = places.into_iter().flat_map(|judgment| &judgment.places).map(|it| it.mode == Mode::Out);
    let (mut before, mut after, mut given) = (Vec::new(), Vec::new(), Vec::new());
    rule.conclusion.for_each_term_mut(&mut |term| match outputs.next() {
        Some(true) => spelling.sides(term, &mut after),
        _ => {
            spelling.sides(term, &mut before);
            avoided(term, &mut given);
        }
    });
    for mut premise in std::mem::take(&mut rule.premises) {
        spelling.formula(&mut premise, &mut before, &mut given);
        before.push(premise);
    }
    before.append(&mut after);
    rule.premises = before;
}

/// In a property, a fresh name avoids all that the premises before it mention.
pub(super) fn in_property(grammar: &Grammar, property: &mut Rule) {
    let mut spelling = Spelling::new(grammar, property.formulas(), []);
    let (mut premises, mut given) = (Vec::new(), Vec::new());
    for mut premise in std::mem::take(&mut property.premises) {
        spelling.formula(&mut premise, &mut premises, &mut given);
        if !matches!(premise.kind, FormulaKind::Not(_) | FormulaKind::Relation(Relation::Fresh, ..)) {
            premise.for_each_term(&mut |term| avoided(term, &mut given));
        }
        premises.push(premise);
    }
    property.premises = premises;
    spelling.enclosed(&mut property.conclusion, &mut given);
}

pub(super) fn in_clause(grammar: &Grammar, clause: &mut Clause) {
    let mut spelling = Spelling::new(grammar, &clause.guard, clause.patterns.iter().chain([&clause.body]));
    let (mut guards, mut given) = (Vec::new(), Vec::new());
    for pattern in &mut clause.patterns {
        spelling.sides(pattern, &mut guards);
        avoided(pattern, &mut given);
    }
    if let Some(mut guard) = clause.guard.take() {
        spelling.formula(&mut guard, &mut guards, &mut given);
        guards.push(guard);
    }
    spelling.sides(&mut clause.body, &mut guards);
    clause.guard = match guards.len() {
        0 | 1 => guards.pop(),
        _ => Some(Formula { node: clause.node, kind: FormulaKind::And(guards) }),
    };
}

/// The parts of a pattern that a fresh name must not be free in.
fn avoided(pattern: &Term, found: &mut Vec<Term>) {
    let is_whole = || !pattern.any(|part| part.kind == TermKind::Wildcard);
    match &pattern.kind {
        TermKind::Var(var) if var.category.is_none() => {}
        TermKind::Var(_) | TermKind::Member { .. } | TermKind::Name { .. } | TermKind::Bind { .. }
            if is_whole() =>
        {
            found.push(pattern.unplaced())
        }
        TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
            for item in items {
                let Item::Range(element, bounds) = item else {
                    avoided(item.term(), found);
                    continue;
                };
                let mut parts = Vec::new();
                avoided(element, &mut parts);
                let ranged =
                    |part| Term::from(TermKind::Seq(vec![Item::Range(part, bounds.clone())])).unplaced();
                found.extend(parts.into_iter().map(ranged));
            }
        }
        _ => pattern.for_each_child(&mut |child| avoided(child, found)),
    }
}

struct Spelling<'g> {
    grammar: &'g Grammar,
    /// The metavariables of the item.
    taken: FxHashSet<Symbol>,
    /// Those of them that occur outside every `∀` that binds them.
    free: FxHashSet<Symbol>,
}

impl<'g> Spelling<'g> {
    fn new<'a>(
        grammar: &'g Grammar,
        formulas: impl IntoIterator<Item = &'a Formula>,
        terms: impl IntoIterator<Item = &'a Term>,
    ) -> Spelling<'g> {
        let mut spelling = Spelling { grammar, taken: FxHashSet::default(), free: FxHashSet::default() };
        terms.into_iter().for_each(|term| spelling.note_term(term, &[]));
        formulas.into_iter().for_each(|formula| spelling.note(formula, &[]));
        spelling
    }

    fn note_term(&mut self, term: &Term, bound: &[Var]) {
        term.walk(&mut |part| {
            self.taken.extend(part.as_var().map(|var| var.name));
            self.free.extend(part.as_var().filter(|var| !bound.contains(var)).map(|var| var.name));
        });
    }

    fn note(&mut self, formula: &Formula, bound: &[Var]) {
        match (formula.as_every(), &formula.kind) {
            (Some(every), _) => {
                let bound = [bound, every.bound].concat();
                [every.domain, every.claim].into_iter().for_each(|part| self.note(part, &bound));
            }
            (_, FormulaKind::And(parts) | FormulaKind::Or(parts)) => {
                parts.iter().for_each(|it| self.note(it, bound))
            }
            (_, FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _)) => {
                self.note(inner, bound)
            }
            _ => formula.for_each_term(&mut |term| self.note_term(term, bound)),
        }
    }

    /// A metavariable that the item does not have, with as few primes as may be.
    fn unused(&mut self, like: Var) -> Var {
        let mut name = like.name;
        while !self.taken.insert(name) {
            name = format!("{name}'").as_str().into();
        }
        Var { name, ..like }
    }

    /// Puts a new metavariable for each side of a judgment, and adds the judgment to the premises.
    fn sides(&mut self, term: &mut Term, premises: &mut Vec<Formula>) {
        if let TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) =
            &mut term.kind
        {
            return items.iter_mut().for_each(|item| self.sides_of_item(item, premises));
        }
        term.for_each_child_mut(&mut |child| self.sides(child, premises));
        let Some((name, terms, place)) = notation::side::of(term) else { return };
        let Some(like) = self.grammar.judgment(&name).and_then(|judgment| judgment.places.get(place)) else {
            return;
        };
        let mut terms = terms.to_vec();
        term.kind = TermKind::Var(self.unused(like.var));
        terms[place] = term.clone();
        premises.push(Formula { node: term.node, kind: FormulaKind::Judgment(name, terms) });
    }

    fn sides_of_item(&mut self, item: &mut Item, premises: &mut Vec<Formula>) {
        match item {
            Item::One(term) => self.sides(term, premises),
            Item::Range(term, bounds) => {
                let mut each = Vec::new();
                self.sides(term, &mut each);
                for mut premise in each {
                    let results = self.results(std::slice::from_ref(&premise));
                    premise.for_each_term_mut(&mut |term| as_members(term, &results, bounds.index));
                    as_members(term, &results, bounds.index);
                    premises.push(Formula {
                        node: premise.node,
                        kind: FormulaKind::For(Box::new(premise), bounds.clone()),
                    });
                }
            }
        }
    }

    /// The metavariables that [`Spelling::sides`] made for these premises.
    fn results(&self, premises: &[Formula]) -> Vec<Var> {
        let mut found = Vec::new();
        for premise in premises {
            let is_new = |term: &Term| term.node == premise.node;
            premise.for_each_term(&mut |term| found.extend(term.as_var().filter(|_| is_new(term))));
        }
        found
    }

    /// A formula whose new premises must stay with it, as under `not`. Returns their new metavariables.
    fn enclosed(&mut self, formula: &mut Formula, given: &mut Vec<Term>) -> Vec<Var> {
        let mut premises = Vec::new();
        self.formula(formula, &mut premises, given);
        let results = self.results(&premises);
        if !premises.is_empty() {
            premises.push(formula.clone());
            let all = Formula { node: formula.node, kind: FormulaKind::And(premises) };
            formula.kind = FormulaKind::Exists(results.clone(), Box::new(all));
        }
        results
    }

    fn formula(&mut self, formula: &mut Formula, premises: &mut Vec<Formula>, given: &mut Vec<Term>) {
        if let Some(every) = formula.as_every() {
            let (mut bound, mut parts) = (every.bound.to_vec(), [every.domain.clone(), every.claim.clone()]);
            for var in &mut bound {
                if self.free.insert(var.name) {
                    continue;
                }
                let (old, new) = (*var, self.unused(*var));
                parts.iter_mut().for_each(|part| rename(part, old, new));
                *var = new;
            }
            let [mut domain, mut claim] = parts;
            self.enclosed(&mut domain, given);
            self.enclosed(&mut claim, given);
            formula.kind = FormulaKind::every(bound, domain, claim, formula.node);
            return;
        }
        match &mut formula.kind {
            FormulaKind::Relation(Relation::Fresh, name, others)
                if others.kind == TermKind::Tuple(Vec::new()) =>
            {
                let is_other = |part: &&Term| {
                    !part.any(|inner| inner.kind == name.unplaced().kind)
                        || matches!(part.kind, TermKind::Bind { .. })
                };
                let mut seen = FxHashSet::default();
                let distinct = given.iter().filter(|part| seen.insert(*part));
                others.kind = TermKind::Tuple(distinct.filter(is_other).cloned().collect());
                given.extend(name.as_var().map(|_| name.unplaced()));
            }
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) => drop(self.enclosed(inner, given)),
            FormulaKind::For(inner, bounds) => {
                let results = self.enclosed(inner, given);
                if let (FormulaKind::Exists(_, all), false) = (&mut inner.kind, results.is_empty()) {
                    all.for_each_term_mut(&mut |term| as_members(term, &results, bounds.index));
                    **inner = (**all).clone();
                }
            }
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter_mut().for_each(|part| drop(self.enclosed(part, given)))
            }
            _ => formula.for_each_term_mut(&mut |term| self.sides(term, premises)),
        }
    }
}

/// Under a range, each round needs its own result.
fn as_members(term: &mut Term, results: &[Var], index: Symbol) {
    term.walk_mut(&mut |part| {
        if let Some(family) = part.as_var().filter(|var| results.contains(var)) {
            let family = Var { name: format!("{}″", family.name).as_str().into(), ..family };
            part.kind = TermKind::Member { family, index: Box::new(TermKind::Var(Var::named(index)).into()) };
        }
    });
}

fn rename(formula: &mut Formula, old: Var, new: Var) {
    match &mut formula.kind {
        FormulaKind::Exists(bound, _) if bound.contains(&old) => {}
        FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
            rename(inner, old, new)
        }
        FormulaKind::And(parts) | FormulaKind::Or(parts) => {
            parts.iter_mut().for_each(|it| rename(it, old, new))
        }
        _ => formula.for_each_term_mut(&mut |term| {
            term.walk_mut(&mut |part| {
                if part.as_var() == Some(old) {
                    part.kind = TermKind::Var(new);
                }
            })
        }),
    }
}
