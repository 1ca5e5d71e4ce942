//! The code of each kind of premise.

use model::{Formula, FormulaKind, Item, Mode, Prim, Relation, Symbol, Term, TermKind};

use super::Emitter;
use crate::{
    clause::{Key, Way},
    code::{Instr, Op, Operand},
    heap::Head,
    signature::{ANY, SortId},
    variables::{Occurrences, conjuncts, index_range},
};

impl Emitter<'_, '_> {
    pub(super) fn formula(&mut self, formula: &Formula) {
        let way = self.way();
        match &formula.kind {
            FormulaKind::Missing => _ = self.op(Op::Broken, &[]),
            // The rules of a guide keep their own order.
            FormulaKind::Judgment(name, args) if self.leads(formula) => {
                self.judgment(Key::Judgment(*name, Way::Passing), *name, args, way)
            }
            FormulaKind::Judgment(name, args) => self.judgment(Key::Judgment(*name, way), *name, args, way),
            FormulaKind::Steps(name, args) => self.judgment(Key::Steps(*name, way), *name, args, way),
            FormulaKind::Relation(relation, left, right) => {
                if let Some(name) = self.invented(formula) {
                    let sort = name.metavariable().map_or(ANY, |var| self.sort_of(var));
                    let name = self.build(name, ANY);
                    self.op(Op::Invent(self.machine.signature.as_names(sort).unwrap_or(sort)), &[name]);
                }
                self.relation(*relation, left, right);
            }
            FormulaKind::Is(term, category) => {
                let src = self.build(term, ANY);
                self.push(Instr::Check { src, sort: self.machine.signature.named(Some(*category)) });
            }
            FormulaKind::Holds(term) => {
                let value = self.build(term, ANY);
                self.take_apart(value, Head::TRUE, 0);
            }
            FormulaKind::Not(_) if self.for_each_member(formula) => {}
            FormulaKind::Not(inner) => self.negation(inner),
            FormulaKind::Or(parts) => self.disjunction(parts),
            FormulaKind::For(inner, bounds) => self.for_each(inner, bounds),
            FormulaKind::And(parts) => match index_range(formula) {
                Some(bounds) if !self.values.contains_key(&bounds.index) => {
                    let spine = self.spine(&bounds);
                    self.pick(bounds.index, spine, &bounds.from);
                }
                _ => parts.iter().for_each(|part| self.formula(part)),
            },
            FormulaKind::Exists(..) => conjuncts(formula).into_iter().for_each(|part| self.formula(part)),
        }
    }

    fn judgment(&mut self, key: Key, name: Symbol, args: &[Term], way: Way) {
        let program = self.machine.program;
        let places = program.places(name);
        if places.len() != args.len() {
            return self.push(Instr::Fail);
        }
        let placed =
            || args.iter().zip(places).map(|(arg, place)| (arg, place.mode, program.trusted(place.sort)));
        let passed = || placed().filter(|(_, mode, _)| way != Way::Strict || *mode != Mode::Out);
        let waiting = self.computed.len();
        let mut values: Vec<Option<Operand>> =
            passed().map(|(arg, mode, sort)| (mode != Mode::Out).then(|| self.build(arg, sort))).collect();
        for (value, (arg, _, sort)) in values.iter_mut().zip(passed()).filter(|(value, _)| value.is_none()) {
            *value = Some(self.expected(arg, sort));
        }
        let proc = self.machine.proc(key);
        let values: Vec<Operand> = values.into_iter().flatten().collect();
        let first = self.call(proc, &values, self.smaller(passed().map(|(arg, ..)| arg)));
        // What could not be passed in is matched now, like any result.
        for later in self.computed.split_off(waiting) {
            self.pattern(later.value, &later.pattern, later.sort);
        }
        if way == Way::Strict {
            for (reg, (arg, _, sort)) in (first..).zip(placed().filter(|(_, mode, _)| *mode == Mode::Out)) {
                self.pattern(Operand::reg(reg), arg, sort);
            }
        }
    }

    /// What an output must be, as far as that is known before the call.
    fn expected(&mut self, pattern: &Term, sort: SortId) -> Operand {
        if pattern.as_var().is_some() || self.is_known(pattern) {
            return self.build(pattern, sort);
        }
        let value = self.fresh(sort);
        self.passed = true;
        self.pattern(value, pattern, sort);
        self.passed = false;
        value
    }

    fn relation(&mut self, kind: Relation, left: &Term, right: &Term) {
        let same = |term: &Term| Formula::relation(kind, left.clone(), term.clone());
        match (kind, &left.kind, &right.kind) {
            (Relation::Equal, TermKind::Set(_), TermKind::Set(_))
                if self.is_known(left) == self.is_known(right) =>
            {
                self.relation(Relation::Subset, left, right);
                self.relation(Relation::Subset, right, left);
            }
            (Relation::Equal, ..) => {
                let rank = |side: &Term| (self.is_known(side), !side.is_plain(), side.as_var().is_none());
                let (built, matched) = if rank(right) > rank(left) { (right, left) } else { (left, right) };
                let value = self.build(built, ANY);
                if self.is_known(matched) {
                    self.same(value, matched, ANY)
                } else {
                    self.pattern(value, matched, ANY)
                }
            }
            (Relation::In | Relation::NotIn, _, TermKind::Prim(Prim::Domain, map)) => {
                self.formula(&same(&map[0]))
            }
            (Relation::NotIn, _, TermKind::Prim(Prim::FreeNames, term)) => {
                self.relation(Relation::Fresh, left, &term[0])
            }
            (Relation::NotIn, _, TermKind::Prim(Prim::Union, parts)) => {
                parts.iter().for_each(|part| self.formula(&same(part)))
            }
            (Relation::In, _, TermKind::Set(items) | TermKind::Bag(items)) => {
                let list = self.build_list(items, ANY);
                self.element_of(list, left);
            }
            (Relation::In, ..) if !self.is_known(left) => {
                let whole = self.build(right, ANY);
                self.element_of(whole, left);
            }
            (Relation::Subset, TermKind::Set(items), _) => {
                let parent = self.parent.take();
                for item in items {
                    let member = Formula::relation(Relation::In, item.term().clone(), right.clone());
                    match item {
                        Item::One(_) => self.formula(&member),
                        Item::Range(_, bounds) => self.for_each(&member, bounds),
                    }
                }
                self.parent = parent;
            }
            _ => {
                let args = [self.build(left, ANY), self.build(right, ANY)];
                self.op(Op::Relation(kind), &args);
            }
        }
        self.learn(&Occurrences::of_terms([left, right]));
    }

    fn element_of(&mut self, whole: Operand, pattern: &Term) {
        let spread = self.op(Op::Spread, &[whole]);
        self.choose(spread, pattern);
    }
}
