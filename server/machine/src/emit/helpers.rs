//! Parts of a clause that become procedures of their own: branches, negations and disjunctions.

use model::{Formula, Symbol, Term, TermKind, Var};

use super::Emitter;
use crate::{
    clause::{Action, Binders, Clause, Definition, Use, Way, named, var},
    code::Operand,
    signature::ANY,
    variables::Occurrences,
};

/// The variables that a helper shares with the clause that calls it.
pub struct Shared {
    pub terms: Vec<Term>,
    uses: Vec<Use>,
    values: Vec<Operand>,
}

impl Emitter<'_, '_> {
    /// The way in which premises are called here. Where there is no entry to log under, none is kept.
    pub(super) fn way(&self) -> Way {
        if self.parent.is_none() && self.clause.way == Way::Recording {
            Way::Passing
        } else {
            self.clause.way
        }
    }

    /// The variables of which the clause has more occurrences than these.
    pub(super) fn outside(&self, found: &Occurrences) -> Vec<Var> {
        let elsewhere = |var: &Var| {
            self.values.contains_key(&var.name)
                || self.counts.get(&var.name).is_some_and(|&all| all > found.count(var.name))
        };
        found.distinct().into_iter().filter(elsewhere).collect()
    }

    /// Gives each variable a value. Ranges go along, since the helper may choose an index in one.
    pub(super) fn share(&mut self, mut variables: Vec<Var>) -> Shared {
        variables.retain(|var| self.machine.program.given(var.name).is_none());
        let starts = Occurrences::of_terms(self.ranges.iter().map(|(_, _, bounds)| &bounds.from)).distinct();
        let spines: Vec<Symbol> =
            self.spines.iter().copied().chain(self.ranges.iter().map(|range| range.1)).collect();
        let ends = self.extents.iter().filter_map(|extent| extent.bounds.to.as_var());
        let ends: Vec<Var> = ends.filter(|end| self.values.contains_key(&end.name)).collect();
        for extra in starts.into_iter().chain(ends).chain(spines.into_iter().map(Var::named)) {
            if !variables.iter().any(|var| var.name == extra.name) {
                variables.push(extra);
            }
        }
        let use_of = |var: &Var| if self.known.contains(&var.name) { Use::Input } else { Use::Output };
        Shared {
            terms: variables.iter().map(|var| named(var.name)).collect(),
            uses: variables.iter().map(use_of).collect(),
            values: variables.iter().map(|&var| self.variable(var, ANY)).collect(),
        }
    }

    /// A clause of a helper, whose inputs are its own and then the shared ones.
    pub(super) fn helper_clause(&self, shared: &Shared, own: Vec<Term>, actions: Vec<Action>) -> Clause {
        Clause {
            uses: own.iter().map(|_| Use::Input).chain(shared.uses.iter().copied()).collect(),
            inputs: own.into_iter().chain(shared.terms.iter().cloned()).collect(),
            actions,
            way: self.way(),
            binders: if self.clause.binders == Binders::Raw { Binders::Raw } else { Binders::Fresh },
            ranges: self.ranges.clone(),
            extents: Some(self.extents.clone()),
            rule: self.clause.rule,
            position: Some(self.position),
            ..Clause::default()
        }
    }

    pub(super) fn call_helper(
        &mut self,
        definition: Definition,
        own: &[Operand],
        shared: &Shared,
    ) -> Operand {
        let proc = self.machine.add_proc(None, definition);
        Operand::reg(self.call(proc, &[own, &shared.values].concat(), None))
    }

    pub(super) fn branch(&mut self, test: &Term, yes: &Term, no: &Term) -> Operand {
        let test = self.build(test, ANY);
        let shared = self.share(Occurrences::of_terms([yes, no]).distinct());
        let clauses = [(true, yes), (false, no)].map(|(truth, value)| Clause {
            outputs: vec![value.clone()],
            ..self.helper_clause(&shared, vec![TermKind::Bool(truth).into()], vec![Action::Commit])
        });
        self.call_helper(Definition::new(clauses.into(), 1).exclusive(), &[test], &shared)
    }

    pub(super) fn negation(&mut self, inner: &Formula) {
        let shared = self.share(self.outside(&Occurrences::of_formulas([inner])));
        let refute = vec![Action::Premise(inner.clone()), Action::Commit, Action::Fail];
        let clauses = [refute, vec![Action::Commit]]
            .map(|actions| Clause { way: Way::Passing, ..self.helper_clause(&shared, Vec::new(), actions) });
        self.call_helper(Definition::new(clauses.into(), 0).exclusive(), &[], &shared);
    }

    pub(super) fn disjunction(&mut self, parts: &[Formula]) {
        let shared = self.share(self.outside(&Occurrences::of_formulas(parts)));
        let clause =
            |part: &Formula| self.helper_clause(&shared, Vec::new(), vec![Action::Premise(part.clone())]);
        let definition = Definition {
            records: self.parent.is_some(),
            ..Definition::new(parts.iter().map(clause).collect(), 0)
        };
        self.call_helper(definition, &[], &shared);
    }

    /// A variable for a value, so that a term can mention it.
    pub(super) fn name_value(&mut self, value: Operand) -> Term {
        let term = var(&format!("value{}.{}", self.own, self.values.len()));
        let name = term.as_var().expect("just made").name;
        self.values.insert(name, value);
        self.known.insert(name);
        term
    }
}
