//! Parts of a clause that become procedures of their own: branches, negations and disjunctions.

use model::{Every, Formula, FormulaKind, Prim, Relation, Symbol, Term, TermKind, Var};

use super::Emitter;
use crate::{
    clause::{Action, Binders, Clause, Definition, Target, Use, Waits, Way, named, nil, var},
    code::{Op, Operand},
    signature::ANY,
    variables::{Occurrences, conjuncts},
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

    /// Runs `∀x ∈ S. F` for one member after another. Unlike a negation, that can make the members, and
    /// leaves their derivations. Returns whether the formula is of this kind.
    pub(super) fn for_each_member(&mut self, formula: &Formula) -> bool {
        let Some(Every { bound, domain, claim }) = formula.as_every() else { return false };
        let domain = conjuncts(domain);
        let Some(FormulaKind::Relation(Relation::In, member, whole)) = domain.first().map(|it| &it.kind)
        else {
            return false;
        };
        let is_entry = |formula: &&Formula| match &formula.kind {
            FormulaKind::Relation(Relation::Equal, left, _) => {
                matches!(left.kind, TermKind::Prim(Prim::Lookup, _))
            }
            _ => false,
        };
        if bound.is_empty() || !domain[1..].iter().all(is_entry) {
            return false;
        }
        let whole = match &whole.kind {
            TermKind::Prim(Prim::Domain, map) => self.build(&map[0], ANY),
            _ => self.build(whole, ANY),
        };
        let members = self.op(Op::Members, &[whole]);
        let mut variables = self.outside(&Occurrences::of_formulas([formula]));
        variables.retain(|var| !bound.contains(var));
        let shared = self.share(variables);
        let rest: Vec<Term> = [var("tail")].into_iter().chain(shared.terms.iter().cloned()).collect();
        let step = |actions: Vec<Action>| {
            let first = Action::Uncons(var("list"), var("member"), var("tail"));
            let next = Action::Call(Target::Own, rest.clone(), Vec::new());
            self.helper_clause(&shared, vec![var("list")], [vec![first], actions, vec![next]].concat())
        };
        let entries = || domain[1..].iter().copied().cloned();
        let holds = entries().chain([claim.clone()]).map(Action::Premise);
        let fits = [Formula::relation(Relation::Equal, var("member"), (**member).clone())]
            .into_iter()
            .chain(entries());
        let passed_over = FormulaKind::Not(Box::new(FormulaKind::And(fits.collect()).into()));
        let clauses = vec![
            self.helper_clause(&shared, vec![nil()], Vec::new()),
            step([Action::Match(var("member"), (**member).clone())].into_iter().chain(holds).collect()),
            step(vec![Action::Premise(passed_over.into())]),
        ];
        let definition = Definition { records: self.parent.is_some(), ..Definition::new(clauses, 0) };
        self.call_helper(definition.waiting(Waits::ForEither(0, 0)), &[members], &shared);
        true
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
