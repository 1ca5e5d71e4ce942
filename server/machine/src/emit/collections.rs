//! Maps, sets and bags, as terms and as patterns.

use model::{Formula, FormulaKind, Item, Prim, Relation, Term, TermKind};

use super::Emitter;
use crate::{
    clause::{Key, int},
    code::{Instr, Op, Operand},
    heap::Head,
    signature::ANY,
};

/// A collection pattern as the elements that it lists and the parts that it adds them to.
#[derive(Default)]
struct Summands<'t> {
    listed: Vec<Item>,
    others: Vec<&'t Term>,
    is_map: bool,
    is_set: bool,
    is_sum: bool,
    /// Whether the parts may have elements in common.
    overlaps: bool,
}

impl<'t> Summands<'t> {
    fn add(&mut self, term: &'t Term) {
        match &term.kind {
            TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
                self.is_map |= matches!(term.kind, TermKind::Map(_));
                self.is_set |= matches!(term.kind, TermKind::Set(_));
                self.listed.extend_from_slice(items);
            }
            TermKind::Prim(prim @ (Prim::Sum | Prim::Union), parts) => {
                self.overlaps |= *prim == Prim::Union;
                self.is_sum |= *prim == Prim::Sum;
                parts.iter().for_each(|part| self.add(part));
            }
            TermKind::Prim(Prim::Extend | Prim::Update, parts) if parts.len() >= 2 => {
                let value = parts.get(2).cloned().unwrap_or_else(|| TermKind::Tuple(Vec::new()).into());
                self.is_map = true;
                self.listed.push(Item::One(TermKind::Tuple(vec![parts[1].clone(), value]).into()));
                self.add(&parts[0]);
            }
            _ => self.others.push(term),
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn build_collection(&mut self, head: Head, items: &[Item]) -> Operand {
        if items.is_empty() {
            return self.node(head, &[]);
        }
        let list = self.build_list(items, ANY);
        self.op(Op::Collect(head), &[list])
    }

    /// Matches the pattern against each element of a tuple or collection in turn. Returns its position.
    pub(super) fn choose(&mut self, whole: Operand, pattern: &Term) -> Operand {
        let (proc, zero) = (self.machine.proc(Key::Position), self.build(&int(0), ANY));
        let position = Operand::reg(self.call(proc, &[whole, zero], None));
        let element = self.op(Op::Nth, &[whole, position]);
        self.pattern(element, pattern, ANY);
        position
    }

    /// Returns whether the pattern is one that says how to divide a collection.
    pub(super) fn match_collection(&mut self, mut value: Operand, term: &Term) -> bool {
        let mut summands = Summands::default();
        summands.add(term);
        let (known, rests): (Vec<&Term>, Vec<&Term>) =
            summands.others.iter().partition(|part| self.is_known(part));
        let ranges = summands.listed.iter().filter(|item| matches!(item, Item::Range(..)));
        let parts = rests.len() + ranges.clone().count();
        if (parts > 1 && summands.overlaps) || rests.first().is_some_and(|rest| std::ptr::eq(*rest, term)) {
            return false;
        }
        let whole = value;
        for part in known {
            let part = self.build(part, ANY);
            self.op(Op::Relation(Relation::Subset), &[part, value]);
            value = self.op(Op::Prim(Prim::Difference), &[value, part]);
        }
        // `{a, b}` may be a set of one. Beside `⊎`, each element is taken out for good.
        let repeats = summands.is_set && !summands.is_sum;
        for item in &summands.listed {
            let Item::One(element) = item else { continue };
            let from = if repeats { whole } else { value };
            let position = self.choose(from, element);
            let others = self.op(Op::Without, &[from, position]);
            value = if repeats { self.op(Op::Prim(Prim::Intersection), &[value, others]) } else { others };
        }
        if parts == 0 {
            let (size, zero) = (self.op(Op::Prim(Prim::Size), &[value]), self.build(&int(0), ANY));
            self.push(Instr::Unify(size, zero));
        } else if summands.overlaps && !summands.is_map {
            // The rest of a union may hold any of the elements that were taken out, too.
            let taken = self.op(Op::Prim(Prim::Difference), &[whole, value]);
            let (again, _) = self.divide(taken);
            value = self.op(Op::Prim(Prim::Union), &[value, again]);
        }
        let mut values = Vec::new();
        for _ in 1..parts {
            let (part, rest) = self.divide(value);
            values.push(part);
            value = rest;
        }
        values.push(value);
        self.rests.extend(rests.iter().filter_map(|rest| Some(rest.as_var()?.name)));
        rests.iter().zip(&values).for_each(|(rest, &value)| self.pattern(value, rest, ANY));
        for (range, &value) in ranges.zip(&values[rests.len()..]) {
            self.match_elements(value, range, summands.is_map);
        }
        true
    }

    /// Tries each way to divide a collection in two.
    fn divide(&mut self, whole: Operand) -> (Operand, Operand) {
        let (proc, list) = (self.machine.proc(Key::Divide), self.op(Op::Listed, &[whole]));
        let first = self.call(proc, &[list], None);
        [first, first + 1].map(|part| self.op(Op::Part, &[whole, Operand::reg(part)])).into()
    }

    /// A range takes the elements in their sorted order, unless its keys are known and have their own.
    fn match_elements(&mut self, value: Operand, range: &Item, is_map: bool) {
        if let Item::Range(Term { kind: TermKind::Tuple(entry), .. }, bounds) = range
            && let (true, [key, element]) = (is_map, &entry[..])
        {
            let keys = Term::from(TermKind::Set(vec![Item::Range(key.clone(), bounds.clone())]));
            if self.is_known(&keys) {
                let map = self.name_value(value);
                let domain = TermKind::Prim(Prim::Domain, vec![map.clone()]).into();
                let lookup = TermKind::Prim(Prim::Lookup, vec![map, key.clone()]).into();
                let each = Box::new(Formula::relation(Relation::Equal, lookup, element.clone()));
                let parent = self.parent.take();
                self.formula(&Formula::relation(Relation::Equal, domain, keys));
                self.formula(&FormulaKind::For(each, bounds.clone()).into());
                self.parent = parent;
                return;
            }
        }
        let list = self.op(Op::Listed, &[value]);
        self.match_list(list, std::slice::from_ref(range), ANY);
    }
}
