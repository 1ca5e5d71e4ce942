//! Lazy code for patterns and guards. It looks from left to right, and only where a pattern needs it.

use model::{Formula, FormulaKind, Prim, Relation, Symbol, Term, TermKind, Var};

use super::{
    compile::{Compiler, is_field},
    runtime::{Label, Request},
};
use crate::{
    clause::{Action, Binders, Clause, Definition, Way, any, named},
    code::Operand,
    heap::{Head, Kind},
    signature::{ANY, Signature, SortId},
    variables::Occurrences,
};

/// Whether no name that the clause's patterns bind could be taken for another. That is so if they have
/// one binder, and nothing outside it can hold such a name; or if the clause makes no use of its names.
pub fn keeps_names(signature: &Signature, clause: &model::Clause) -> bool {
    let mut binders = Vec::new();
    for pattern in &clause.patterns {
        pattern.walk(&mut |part| {
            if let TermKind::Bind { sort, binder, body } = &part.kind {
                binders.push((signature.named(Some(*sort)), binder.as_var(), body.as_var()));
            }
        });
    }
    let mut found = Occurrences::of_terms(clause.patterns.iter().chain([&clause.body]));
    clause.guard.iter().for_each(|guard| found.formula(guard));
    let is_unused = |name: &Option<Var>| name.is_some_and(|name| found.count(name.name) == 1);
    let is_alone = match binders[..] {
        [(names, Some(binder), Some(body))] => {
            let holders = Occurrences::of_terms(&clause.patterns).all.into_iter();
            holders.filter(|var| signature.can_hold(signature.named(var.category), names)).eq([binder, body])
        }
        _ => false,
    };
    is_alone || (clause.patterns.len() == 1 && binders.iter().all(|(_, name, _)| is_unused(name)))
}

impl Compiler<'_, '_> {
    pub fn is_known(&self, term: &Term) -> bool {
        !term.any(|part| part.kind == TermKind::Wildcard)
            && Occurrences::of_terms([term]).all.iter().all(|var| self.values.contains_key(&var.name))
    }

    /// A term that has no value makes a guard fail, where lazy code would be stuck.
    fn is_total(&self, term: &Term) -> bool {
        let mut total = true;
        term.walk(&mut |part| {
            total &= match &part.kind {
                TermKind::Prim(Prim::Lookup, parts) => is_field(&parts[1]),
                kind => !matches!(kind, TermKind::Call(..) | TermKind::Prim(Prim::Div | Prim::Mod, _)),
            }
        });
        self.is_known(term) && (total || self.is_question())
    }

    /// Matches a value of the sort. The parts of the pattern that have no lazy form are added to `left`.
    pub fn pattern(
        &mut self,
        value: Operand,
        pattern: &Term,
        sort: SortId,
        left: &mut Vec<(Operand, Term)>,
        otherwise: &mut Label,
    ) {
        let program = self.code.machine.program;
        let signature = &program.signature;
        let (head, parts) = match &pattern.kind {
            TermKind::Wildcard => return,
            TermKind::Var(_) | TermKind::Int(_) | TermKind::Str(_) | TermKind::Name { .. }
                if self.is_known(pattern) =>
            {
                let expected = self.argument(&pattern.unplaced());
                return self.require_equal(value, expected, otherwise);
            }
            TermKind::Var(var)
                if signature.within(sort, signature.named(var.category))
                    && program.given(var.name).is_none() =>
            {
                self.values.insert(var.name, value);
                return;
            }
            TermKind::Bool(truth) => (if *truth { Head::TRUE } else { Head::FALSE }, &[][..]),
            TermKind::Cons(name, parts) => (self.code.machine.head(*name, parts.len()), &parts[..]),
            TermKind::Tuple(parts) => (Head::TUPLE, &parts[..]),
            TermKind::Bind { sort: names, binder, body } if self.keeps_names => {
                let head = Head::new(Kind::Bind, signature.named(Some(*names)));
                let parts = self.code.expect(value, head, 2, otherwise);
                self.values.extend(binder.as_var().map(|name| (name.name, parts[0])));
                let slot = signature.slots(sort, head).get(1).map_or(ANY, |&slot| program.trusted(slot));
                return self.pattern(parts[1], body, slot, left, otherwise);
            }
            _ => return left.push((value, pattern.clone())),
        };
        let fields = self.code.expect(value, head, parts.len(), otherwise);
        for (at, (field, part)) in fields.into_iter().zip(parts).enumerate() {
            let slot = signature.slots(sort, head).get(at).map_or(ANY, |&slot| program.trusted(slot));
            self.pattern(field, part, slot, left, otherwise);
        }
    }

    pub fn finish_match(&mut self, left: Vec<(Operand, Term)>, otherwise: &mut Label) {
        if !left.is_empty() {
            let found = Occurrences::of_terms(left.iter().map(|(_, pattern)| pattern));
            self.attempt(left, Vec::new(), &found, &self.unbound(&found), otherwise);
        }
    }

    fn unbound(&self, found: &Occurrences) -> Vec<Symbol> {
        found.distinct().iter().map(|var| var.name).filter(|name| !self.values.contains_key(name)).collect()
    }

    pub fn guard(&mut self, guard: &Formula, otherwise: &mut Label) {
        if let Some(test) = self.as_test(guard) {
            let value = self.value(&test);
            return self.require(value, otherwise);
        }
        // A later premise may supply what an earlier one needs, and only ordinary code sees to that.
        let parts = crate::variables::conjuncts(guard);
        for (at, part) in parts.iter().enumerate() {
            match (self.as_test(part), &part.kind) {
                (Some(_), _) => self.guard(part, otherwise),
                (None, FormulaKind::Relation(Relation::Equal, left, right))
                    if (self.is_total(left) && right.is_plain())
                        || (self.is_total(right) && left.is_plain()) =>
                {
                    let (pattern, term) = if self.is_total(right) { (left, right) } else { (right, left) };
                    let (value, mut left) = (self.argument(term), Vec::new());
                    self.pattern(value, pattern, ANY, &mut left, otherwise);
                    self.finish_match(left, otherwise);
                }
                _ => {
                    let rest = &parts[at..];
                    let outside = rest.iter().copied().filter(|it| !matches!(it.kind, FormulaKind::Not(_)));
                    let outputs = self.unbound(&Occurrences::of_formulas(outside));
                    let actions = rest.iter().map(|&part| Action::Premise(part.clone())).collect();
                    let found = Occurrences::of_formulas(rest.iter().copied());
                    return self.attempt(Vec::new(), actions, &found, &outputs, otherwise);
                }
            }
        }
    }

    /// The formula as a boolean term, if it only tests values that are known.
    fn as_test(&self, formula: &Formula) -> Option<Term> {
        use Relation::*;
        let join = |prim: Prim, parts: &[Formula]| {
            let tests: Vec<Term> = parts.iter().map(|part| self.as_test(part)).collect::<Option<_>>()?;
            let none = TermKind::Bool(prim == Prim::And).into();
            Some(
                tests
                    .into_iter()
                    .rev()
                    .fold(none, |rest, test| TermKind::Prim(prim, vec![test, rest]).into()),
            )
        };
        match &formula.kind {
            FormulaKind::Holds(term) if self.is_known(term) => Some(Term::clone(term)),
            FormulaKind::Relation(
                relation @ (Equal | Unequal | Less | AtMost | Greater | AtLeast),
                left,
                right,
            ) if self.is_total(left) && self.is_total(right) => Some(
                TermKind::Prim(Prim::Test(*relation), vec![Term::clone(left), Term::clone(right)]).into(),
            ),
            FormulaKind::Not(inner) => Some(TermKind::Prim(Prim::Not, vec![self.as_test(inner)?]).into()),
            FormulaKind::And(parts) => join(Prim::And, parts),
            FormulaKind::Or(parts) => join(Prim::Or, parts),
            _ => None,
        }
    }

    /// Runs ordinary code that matches each value against its pattern, and then the actions. `found`
    /// has the variables of these, and `outputs` those that it is to give values to.
    pub fn attempt(
        &mut self,
        mut given: Vec<(Operand, Term)>,
        mut actions: Vec<Action>,
        found: &Occurrences,
        outputs: &[Symbol],
        otherwise: &mut Label,
    ) {
        let shared =
            found.distinct().into_iter().filter_map(|it| Some((*self.values.get(&it.name)?, named(it.name))));
        given.splice(..0, shared);
        let (values, patterns): (Vec<Operand>, Vec<Term>) = given.into_iter().unzip();
        values.iter().for_each(|&value| self.code.force_all(value));
        let truth = |value: bool| Term::from(TermKind::Bool(value));
        let refused = Clause::new(
            vec![any(); values.len()],
            vec![Action::Commit],
            vec![truth(false); outputs.len() + 1],
        );
        let calls = |term: &Term| term.any(|part| matches!(part.kind, TermKind::Call(..)));
        let may_recurse = |action: &Action| match action {
            Action::Match(term, _) => calls(term),
            _ => true,
        };
        self.code.runtime.hides_depth |= patterns.iter().any(calls) || actions.iter().any(may_recurse);
        actions.push(Action::Commit);
        let results = [truth(true)].into_iter().chain(outputs.iter().copied().map(named)).collect();
        let fits =
            Clause { way: Way::Passing, binders: Binders::Fresh, ..Clause::new(patterns, actions, results) };
        let definition = Definition::new(vec![fits, refused], outputs.len() + 1).exclusive();
        let proc = self.code.machine.add_proc(None, definition);
        self.code.call(proc, &values, false);
        let results = self.code.receive(outputs.len() + 1);
        self.code.ask(Request::Settle, &[]);
        self.require(results[0], otherwise);
        self.values.extend(outputs.iter().copied().zip(results[1..].iter().copied()));
    }
}
