//! The log of a branch, read as a tree: the derivation so far.

use model::{Formula, FormulaKind, Mode, Place, role};
use rustc_hash::FxHashMap;

use crate::{
    Derivation, RuleRef,
    clause::{Role, Shown, Site},
    engine::Machine,
    heap::{Heap, Ref},
    readback::Reader,
};

/// How much of a derivation is kept.
const MAX_NODES: usize = 2000;
const MAX_HEIGHT: usize = 500;

pub struct Log<'m, 'p> {
    machine: &'m Machine<'p>,
    pub reader: Reader<'m, 'p>,
    /// Newest first.
    children: FxHashMap<Ref, Vec<Ref>>,
    nodes: usize,
}

impl<'m, 'p> Log<'m, 'p> {
    pub const ROOT: Ref = Heap::NIL;

    pub fn new(machine: &'m Machine<'p>) -> Log<'m, 'p> {
        let mut children: FxHashMap<Ref, Vec<Ref>> = FxHashMap::default();
        let mut entry = machine.log();
        while entry != Log::ROOT {
            children.entry(machine.heap.field(entry, 1)).or_default().push(entry);
            entry = machine.heap.field(entry, 2);
        }
        Log { machine, reader: Reader::new(machine), children, nodes: 0 }
    }

    pub fn site(&self, entry: Ref) -> &'m Site {
        let heap = &self.machine.heap;
        &self.machine.code.sites[heap.as_int(heap.field(entry, 0)).unwrap_or(0) as usize]
    }

    pub fn parent(&self, entry: Ref) -> Ref {
        self.machine.heap.field(entry, 1)
    }

    fn values(&self, entry: Ref) -> &'m [Ref] {
        &self.machine.heap.payload(entry)[3..]
    }

    /// The rules and premises under an entry, as they are written.
    pub fn under(&self, entry: Ref) -> Vec<Ref> {
        let mut under: Vec<Ref> = self.children.get(&entry).into_iter().flatten().rev().copied().collect();
        under.retain(|&child| {
            !matches!(self.site(child), Site::Held(_) | Site::Premise { position: Site::CONCLUSION, .. })
        });
        under.sort_by_key(
            |&child| if let Site::Premise { position, .. } = self.site(child) { *position } else { 0 },
        );
        under
    }

    pub fn held(&self, premise: Ref) -> Option<Ref> {
        self.children.get(&premise)?.iter().copied().find(|&child| matches!(self.site(child), Site::Held(_)))
    }

    /// What a rule concludes, or a premise asks.
    pub fn formula(&mut self, entry: Ref) -> Formula {
        match self.site(entry) {
            Site::Rule(_, shown) => {
                FormulaKind::Judgment(shown.judgment, self.reader.terms(self.values(entry))).into()
            }
            Site::Premise { formula, variables, .. } => {
                match (&formula.kind, &self.under(entry)[..], self.held(entry)) {
                    (FormulaKind::Judgment(..), [rule], _) => self.formula(*rule),
                    (_, _, Some(held)) if let Site::Held(variables) = self.site(held) => {
                        self.reader.instance(formula, variables, self.values(held))
                    }
                    _ => self.reader.instance(formula, variables, self.values(entry)),
                }
            }
            Site::Held(_) => self.formula(self.parent(entry)),
        }
    }

    fn role(&self, entry: Ref) -> Option<(Option<RuleRef>, Role)> {
        match (entry != Log::ROOT).then(|| self.site(entry))? {
            Site::Rule(rule, Shown { role, .. }) => Some((*rule, *role)),
            _ => None,
        }
    }

    /// The entry that shows this one: for a judgment, its rule.
    fn shown(&self, entry: Ref) -> Ref {
        match (self.site(entry), &self.under(entry)[..]) {
            (Site::Premise { formula, .. }, [rule]) if formula.as_judgment().is_some() => *rule,
            _ => entry,
        }
    }

    /// The premises of an entry. The frames of one context rule count as one use of it.
    fn premises(&self, mut entry: Ref) -> Vec<Ref> {
        loop {
            let premises: Vec<Ref> =
                self.under(entry).into_iter().map(|premise| self.shown(premise)).collect();
            match (self.role(entry), &premises[..]) {
                (Some((rule, Role::Frame)), [inner]) if self.role(*inner) == Some((rule, Role::Frame)) => {
                    entry = *inner
                }
                _ => return premises,
            }
        }
    }

    fn tree(&mut self, entry: Ref, height: usize) -> Derivation {
        let conclusion = self.formula(entry);
        if let (Some((_, Role::Subsumption)), Some(&typing)) =
            (self.role(entry), self.premises(entry).first())
            && self.formula(typing) == conclusion
        {
            return self.tree(typing, height);
        }
        self.nodes += 1;
        let rule = self.role(entry).and_then(|(rule, _)| rule);
        let mut derivation = Derivation { conclusion, rule, premises: Vec::new(), cut: false };
        for premise in self.premises(entry) {
            if self.nodes >= MAX_NODES || height >= MAX_HEIGHT || self.reader.is_spent() {
                derivation.cut = true;
                break;
            }
            derivation.premises.push(self.tree(premise, height + 1));
        }
        let conditions = &self.machine.program.language.grammar.conditions;
        let judged = |derivation: &Derivation| derivation.conclusion.as_judgment().map(|(name, _)| name);
        if let Some(condition) = judged(&derivation).filter(|name| conditions.contains(name)) {
            derivation.premises.retain(|premise| judged(premise).is_some_and(|name| name != condition));
        }
        derivation
    }

    pub fn derivation(&mut self) -> Derivation {
        let mut parts: Vec<Derivation> =
            self.premises(Log::ROOT).into_iter().map(|part| self.tree(part, 0)).collect();
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let conclusion = FormulaKind::And(parts.iter().map(|part| part.conclusion.clone()).collect()).into();
        Derivation { conclusion, rule: None, premises: parts, cut: false }
    }

    /// Whether the entry is a premise such as `C <: D`, which turns no term into another of its kind.
    fn is_side_condition(&self, entry: Ref) -> bool {
        let Site::Premise { formula, .. } = self.site(entry) else { return false };
        let grammar = &self.machine.program.language.grammar;
        let Some(judgment) = formula.as_judgment().and_then(|(name, _)| grammar.judgment(&name)) else {
            return false;
        };
        let base = |place: &Place| place.var.category.map(|name| grammar.widest(name));
        let in_state = |place: &Place| {
            grammar
                .judgment(role::STEP)
                .is_none_or(|step| step.places.iter().any(|own| base(own) == base(place)))
        };
        let is_result = |(at, place): (usize, &Place)| {
            judgment.places[..at].iter().any(|source| base(source) == base(place))
                && (in_state(place)
                    || (place.mode == Mode::Out && base(place).is_none_or(|it| it != role::TYPE)))
        };
        judgment.name != role::STEP && !judgment.places.iter().enumerate().any(is_result)
    }

    /// The rules from the root inwards, each once, along the premises that make steps of their own.
    pub fn spine(&self) -> Vec<RuleRef> {
        let mut rules: Vec<RuleRef> = Vec::new();
        let mut entry = Log::ROOT;
        loop {
            let steps = self.under(entry).into_iter().filter(|&premise| !self.is_side_condition(premise));
            let mut premises = steps.map(|premise| self.shown(premise));
            let Some((inner, (rule, _))) = premises.find_map(|premise| Some((premise, self.role(premise)?)))
            else {
                return rules;
            };
            rules.retain(|&earlier| Some(earlier) != rule);
            rules.extend(rule);
            entry = inner;
        }
    }
}
