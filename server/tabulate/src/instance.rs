//! Small inputs of a class.

use machine::lazy::{Class, Domain, Driver, Row, Shape, TypeId};
use model::{BigInt, Budget, Functional, Symbol, Term, TermKind};
use refine::spell_fun;

use crate::{
    Table,
    conditions::Conditions,
    linear::{Linear, integer},
    solve::{Solved, Values},
    table::Judge,
    variable,
};

/// The work that it may take to find a part of a class that is surely within the bounds.
const NARROWING_WORK: u64 = 200_000;

impl Table<'_> {
    /// A value for each input that is in the class and within the bounds. A function is text.
    pub(crate) fn instance(&self, domain: &Domain, class: &Class, budget: &mut Budget) -> Option<Vec<Term>> {
        let mut narrowed = None;
        if self.subject.is_function() && !self.subject.bounds.is_empty() {
            let mut first = |row: Option<Row>, _: &mut Budget| {
                narrowed = row.map(|row| row.class);
                false
            };
            let mut judge = Judge::new(self, domain);
            judge.sink = Some(&mut first);
            let mut own = budget.part(NARROWING_WORK);
            Driver::new(domain, &self.question(&self.subject.bounds, None))
                .table(class, 1, &mut judge, &mut own);
            budget.spend(NARROWING_WORK - own.left()).ok()?;
            narrowed.as_ref()?;
        }
        let class = narrowed.as_ref().unwrap_or(class);
        let conditions = self.conditions(domain, class);
        let Solved::Possible(values) = self.solve(&conditions, budget) else { return None };
        let filler = Filler { domain, class, conditions, values };
        class.inputs.iter().map(|input| filler.fill(input)).collect()
    }
}

struct Filler<'a> {
    domain: &'a Domain<'a>,
    class: &'a Class,
    conditions: Conditions,
    values: Values,
}

impl Filler<'_> {
    fn fill(&self, term: &Term) -> Option<Term> {
        let mut term = term.clone();
        self.conditions.inline(&mut term);
        self.replace(&mut term).then_some(term)
    }

    fn replace(&self, term: &mut Term) -> bool {
        if let Some(var) = term.as_var() {
            return self.value(var.name).map(|value| *term = value).is_some();
        }
        let mut filled = true;
        if let TermKind::Seq(items) = &mut term.kind {
            let is_rest = |name| {
                self.class
                    .unknowns
                    .iter()
                    .any(|it| it.name == name && *self.domain.shape(it.ty) == Shape::Sequence)
            };
            items.pop_if(|last| last.term().as_var().is_some_and(|var| is_rest(var.name)));
        }
        term.for_each_child_mut(&mut |child| filled &= self.replace(child));
        if let TermKind::Prim(..) = term.kind {
            *term = Linear::of(term, &Default::default()).term();
        }
        filled
    }

    fn value(&self, name: Symbol) -> Option<Term> {
        let unknown = self.class.unknowns.iter().find(|unknown| unknown.name == name)?;
        let number = self.values.numbers.get(&name);
        if let Some(literal) = number.and_then(|number| self.values.literal(number)) {
            return Some(literal.clone());
        }
        let suffix = number
            .filter(|it| **it != BigInt::ZERO)
            .map(|it| it.to_string().replace('-', "0"))
            .unwrap_or_default();
        match (&*self.domain.shape(unknown.ty), number) {
            (Shape::Integer, Some(number)) => Some(integer(number.clone())),
            (Shape::Text, Some(_)) => {
                let texts =
                    (0..).map(|more| Term::from(TermKind::Str(format!("{}{suffix}", "a".repeat(more)))));
                texts.into_iter().find(|text| !self.values.is_literal(text))
            }
            (&Shape::Name(sort), _) => {
                let name = |more| {
                    Symbol::new(&format!("{}{suffix}{}", self.domain.root(unknown.ty), "'".repeat(more)))
                };
                (0..)
                    .map(|more| Term::from(TermKind::Name { sort, text: name(more) }))
                    .find(|it| !self.values.is_literal(it))
            }
            (Shape::Function(..), _) if let Some((last, others)) = unknown.calls.split_last() => {
                let text = |term: &Term| self.fill(term).map(|value| spell_fun(&value));
                let branch = |(argument, result): &(Term, Term)| {
                    Some(format!("if x = {} then {} else ", text(argument)?, text(result)?))
                };
                let branches: String = others.iter().map(branch).collect::<Option<_>>()?;
                let parameter = if others.is_empty() { "_" } else { "x" };
                let otherwise = text(&last.1)?;
                Some(variable(format!("(\\{parameter} -> {branches}{otherwise})").as_str()))
            }
            _ => self.smallest(unknown.ty),
        }
    }

    fn smallest(&self, ty: TypeId) -> Option<Term> {
        fn as_text(term: &mut Term) {
            term.for_each_child_mut(&mut as_text);
            if let TermKind::Functional(form) = &term.kind
                && let Functional::Lambda { body, .. } = &**form
            {
                *term = variable(format!("(\\_ -> {})", spell_fun(body)).as_str());
            }
        }
        let mut value = self.domain.smallest(ty)?;
        as_text(&mut value);
        Some(value)
    }
}
