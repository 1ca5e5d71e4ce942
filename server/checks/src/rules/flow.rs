//! A rule or a clause seen as a flow of values: what it is given, what each premise needs and
//! gives, and what it must produce.

use std::fmt;

use model::{
    Clause, Formula, FormulaKind, Grammar, ItemId, Mode, NodeId, Origin, Prim, Relation, Rule, Symbol, Term,
    TermKind,
};
use rustc_hash::FxHashMap;

/// The checks compare a rule's metavariables with each other. No rule that a person writes has more.
const MOST_OCCURRENCES: usize = 400;

/// A metavariable, or a whole family such as `e1, ..., en`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Meta {
    pub name: Symbol,
    pub sort: Symbol,
    pub family: bool,
}

impl Meta {
    /// The metavariable that the term is. Indices have no sort, and are left out.
    pub fn of(term: &Term) -> Option<Meta> {
        let (var, family) = (term.metavariable()?, matches!(term.kind, TermKind::Member { .. }));
        Some(Meta { name: var.name, sort: var.category?, family })
    }
}

impl fmt::Display for Meta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.family {
            let root = self.name.trim_end_matches(['\'', '′']);
            let primes = &self.name[root.len()..];
            write!(f, "`{root}1{primes}, ...`")
        } else {
            write!(f, "`{}`", self.name)
        }
    }
}

pub(super) type Occurrence = (Meta, NodeId);

pub(super) fn occurrences<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for term in terms {
        term.walk(&mut |term| found.extend(Meta::of(term).map(|meta| (meta, term.node))));
    }
    found
}

pub(super) fn mentions(terms: &[&Term], meta: Meta) -> bool {
    occurrences(terms.iter().copied()).iter().any(|(other, _)| *other == meta)
}

/// Splits a pattern's metavariables into those that matching determines, and those that must be
/// known first because the pattern computes with them.
pub(super) fn split_pattern(term: &Term, matched: &mut Vec<Occurrence>, needed: &mut Vec<Occurrence>) {
    match &term.kind {
        TermKind::Var(_) | TermKind::Member { .. } => matched.extend(occurrences([term])),
        TermKind::Prim(
            Prim::Sum | Prim::Union | Prim::Extend | Prim::Update | Prim::Concat | Prim::Append,
            parts,
        ) => parts.iter().for_each(|part| split_pattern(part, matched, needed)),
        TermKind::Prim(..) | TermKind::Call(..) | TermKind::Subst { .. } => {
            needed.extend(occurrences([term]))
        }
        _ => term.for_each_child(&mut |child| split_pattern(child, matched, needed)),
    }
}

/// An atomic premise.
pub(super) struct Premise<'a> {
    /// The terms that must be known.
    pub inputs: Vec<&'a Term>,
    /// The patterns that its results are matched with.
    pub outputs: Vec<&'a Term>,
    pub kind: PremiseKind,
    pub negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PremiseKind {
    /// A judgment with `@out`.
    Moded(Symbol),
    /// A judgment that runs in any mode. All its places are `outputs`.
    Modeless(Symbol),
    /// Both sides are `outputs`: either is matched with the other.
    Equation,
    Condition,
}

pub(super) struct Flow<'a> {
    pub item: ItemId,
    /// The judgment that a rule concludes.
    pub judgment: Option<Symbol>,
    pub inputs: Vec<&'a Term>,
    pub premises: Vec<Premise<'a>>,
    pub outputs: Vec<&'a Term>,
    counts: FxHashMap<Meta, usize>,
}

impl<'a> Flow<'a> {
    /// `None` if a part of the rule could not be read, or the rule is too large to check.
    pub fn of_rule(grammar: &Grammar, rule: &'a Rule) -> Option<Flow<'a>> {
        let (name, terms) = rule.conclusion.as_judgment()?;
        let (inputs, outputs) = by_mode(grammar, name, terms)?;
        Flow::new(grammar, rule.id, Some(name), inputs, &rule.premises, outputs)
    }

    pub fn of_clause(grammar: &Grammar, item: ItemId, clause: &'a Clause) -> Option<Flow<'a>> {
        let inputs = clause.patterns.iter().collect();
        Flow::new(grammar, item, None, inputs, clause.guard.as_slice(), vec![&clause.body])
    }

    fn new(
        grammar: &Grammar,
        item: ItemId,
        judgment: Option<Symbol>,
        inputs: Vec<&'a Term>,
        formulas: &'a [Formula],
        outputs: Vec<&'a Term>,
    ) -> Option<Flow<'a>> {
        let mut premises = Vec::new();
        for formula in formulas {
            flatten(grammar, formula, false, &mut premises)?;
        }
        let mut flow = Flow { item, judgment, inputs, premises, outputs, counts: FxHashMap::default() };
        let broken = flow.terms().any(|term| term.any(|part| part.kind == TermKind::Missing));
        let all = occurrences(flow.terms());
        for (meta, _) in &all {
            *flow.counts.entry(*meta).or_default() += 1;
        }
        (!broken && all.len() <= MOST_OCCURRENCES).then_some(flow)
    }

    pub fn terms(&self) -> impl Iterator<Item = &'a Term> {
        let premises = self.premises.iter().flat_map(Premise::terms);
        self.inputs.iter().copied().chain(premises).chain(self.outputs.iter().copied())
    }

    pub fn count(&self, meta: Meta) -> usize {
        self.counts.get(&meta).copied().unwrap_or(0)
    }

    pub fn at(&self, node: NodeId) -> Origin {
        self.item.at(node)
    }
}

impl<'a> Premise<'a> {
    pub fn terms(&self) -> impl Iterator<Item = &'a Term> {
        self.inputs.iter().chain(&self.outputs).copied()
    }
}

/// A judgment's terms as those that are no outputs, and the outputs.
pub(super) fn by_mode<'a>(
    grammar: &Grammar,
    name: Symbol,
    terms: &'a [Term],
) -> Option<(Vec<&'a Term>, Vec<&'a Term>)> {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (place, term) in grammar.judgment(&name)?.places.iter().zip(terms) {
        if place.mode == Mode::Out { outputs.push(term) } else { inputs.push(term) }
    }
    Some((inputs, outputs))
}

fn flatten<'a>(
    grammar: &Grammar,
    formula: &'a Formula,
    negated: bool,
    premises: &mut Vec<Premise<'a>>,
) -> Option<()> {
    let (kind, inputs, outputs) = match &formula.kind {
        FormulaKind::Missing => return None,
        FormulaKind::Not(inner) => return flatten(grammar, inner, true, premises),
        FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
            return flatten(grammar, inner, negated, premises);
        }
        FormulaKind::And(parts) | FormulaKind::Or(parts) => {
            return parts.iter().try_for_each(|part| flatten(grammar, part, negated, premises));
        }
        FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
            match by_mode(grammar, *name, terms)? {
                (all, outputs) if outputs.is_empty() => (PremiseKind::Modeless(*name), Vec::new(), all),
                (inputs, outputs) => (PremiseKind::Moded(*name), inputs, outputs),
            }
        }
        FormulaKind::Relation(Relation::Equal, left, right) => {
            (PremiseKind::Equation, Vec::new(), vec![&**left, right])
        }
        // Membership picks an element; freshness picks a name.
        FormulaKind::Relation(Relation::In | Relation::NotIn | Relation::Fresh, left, right) => {
            (PremiseKind::Condition, vec![&**right], vec![&**left])
        }
        FormulaKind::Relation(_, left, right) => (PremiseKind::Condition, vec![&**left, right], Vec::new()),
        FormulaKind::Is(term, _) | FormulaKind::Holds(term) => {
            (PremiseKind::Condition, vec![&**term], Vec::new())
        }
    };
    premises.push(Premise { inputs, outputs, kind, negated });
    Some(())
}
