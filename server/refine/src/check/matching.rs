//! `match`, and the clauses of metafunctions: what each arm knows, and whether one must fit.

use model::{Fault, NodeId, Stop, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checked, Checker, Reason};
use crate::{
    codes, coverage,
    logic::{Constructor, Logic, Op, Sort},
    plain::Head,
    print,
    program::{Arm, Expr, LocalId, Pattern, Style, Tag, Written},
    refined::Refined,
};

/// What holds once a pattern has fitted.
#[derive(Default)]
struct Fit {
    conditions: Vec<Logic>,
    bindings: Vec<(LocalId, Logic, Option<Refined>)>,
    /// The parts whose possible tags an earlier arm has listed, each with the path to it.
    opened: FxHashSet<(Logic, Logic)>,
}

/// Arms that give one part the same name share a variable, so that a witness shows it once.
type Names = FxHashMap<(Symbol, Logic), Logic>;

impl Checker<'_> {
    /// Calls `visit` on each arm's body, on the path where it is the first to fit.
    pub(super) fn arms(
        &mut self,
        scrutinee: &Expr,
        arms: &[Arm],
        visit: &mut dyn FnMut(&mut Self, &Expr) -> Checked<()>,
    ) -> Checked<()> {
        let ty = self.synthesise(scrutinee)?;
        let value = self.name_of(scrutinee, &ty);
        self.check_opened(scrutinee.node, &ty)?;
        let is_constrained = self.constrains(&value) || arms.iter().any(|arm| arm.guard.is_some());
        let (mut paths, mut names, mut fit) = (Vec::new(), Names::default(), Fit::default());
        for arm in arms {
            self.test(&arm.pattern, &value, Some(&ty), &Logic::bool(true), &mut fit);
            let fits = Logic::all(fit.conditions.drain(..));
            let guard = self.under(&fits, |this| {
                this.bind_parts(std::mem::take(&mut fit.bindings), &mut names);
                arm.locals.iter().for_each(|local| drop(this.bind_plainly(*local)));
                let guard = arm.guard.as_ref().map(|guard| this.value(guard)).transpose()?;
                let guard = guard.map_or(Logic::bool(true), |guard| guard.at(Sort::Bool));
                this.under(&guard, |this| visit(this, &arm.body))?;
                Ok(guard)
            })?;
            paths.push(self.enter(Logic::all([fits, guard]).negated()));
        }
        if !self.reflecting {
            if self.style == Style::Fun {
                self.missing_cases(scrutinee.node, value, arms, is_constrained)?;
            }
            // The `match` has a result, so this last path was not taken.
            self.assume(Logic::bool(false));
        }
        paths.into_iter().rev().for_each(|path| self.leave(path));
        Ok(())
    }

    /// Whether anything is known of the value, which might then rule out a case.
    fn constrains(&self, value: &Logic) -> bool {
        let is_open = |part: &Logic| part.as_var().is_some();
        let is_tuple = matches!(value.op, Op::Construct(tuple) if tuple.name == Constructor::TUPLE);
        let variables = value.variables();
        let mentions = |fact: &Logic| fact.has(&|op| matches!(op, Op::Var(var) if variables.contains(var)));
        !(is_open(value) || (is_tuple && value.parts.iter().all(is_open))) || self.facts.iter().any(mentions)
    }

    fn missing_cases(
        &mut self,
        node: NodeId,
        value: Logic,
        arms: &[Arm],
        is_constrained: bool,
    ) -> Checked<()> {
        let (cases, is_certain) = match coverage::missing(arms, &self.budget) {
            Ok(cases) if cases.is_empty() => return Ok(()),
            Ok(cases) => {
                (cases, !is_constrained && !arms.iter().any(|arm| self.meets_refinement(&arm.pattern)))
            }
            Err(Stop::Spent) => (vec![Pattern::Any], false),
            Err(Stop::Cancelled) => return Err(Stop::Cancelled),
        };
        let reason = Reason::Cases(print::cases(&cases));
        if !is_certain {
            return self.claim(node, Logic::bool(false), Some(value), reason);
        }
        let fault = Fault::new(codes::INCOMPLETE_MATCH, self.item.at(node), reason.failure(None, ""));
        self.found.faults.push(fault.help(Reason::ADD_AN_ARM));
        Ok(())
    }

    fn meets_refinement(&self, pattern: &Pattern) -> bool {
        let Pattern::Case { tag, fields, .. } = pattern else { return false };
        let declared = match tag {
            Tag::Constructor(constructor) => self.program.constructors.get(&constructor.name),
            _ => None,
        };
        declared.is_some_and(|(_, declared)| declared.iter().any(Written::has_predicate))
            || fields.iter().any(|field| self.meets_refinement(field))
    }

    fn bind_parts(&mut self, bindings: Vec<(LocalId, Logic, Option<Refined>)>, names: &mut Names) {
        for (local, value, ty) in bindings {
            let declared = &self.program.locals[local];
            let ty = ty.unwrap_or_else(|| Refined::trivial(&self.program.types, declared.ty));
            // A definition reads better to the solver with no names, and a witness with the user's.
            let named = if self.reflecting {
                value.at(ty.sort())
            } else {
                let key = (declared.name, value.at(ty.sort()));
                names.entry(key).or_insert_with(|| self.declare(Some(declared.name), &ty)).clone()
            };
            self.assume(Refined::from(ty.shape.clone()).exactly(&value).of(&named));
            self.assume(ty.of(&named));
            self.bind_to(local, named, ty);
        }
    }

    /// Adds to `fit` what it takes for the pattern to fit `value`, which exists if `reached` holds.
    fn test(
        &mut self,
        pattern: &Pattern,
        value: &Logic,
        ty: Option<&Refined>,
        reached: &Logic,
        fit: &mut Fit,
    ) {
        match pattern {
            Pattern::Any => {}
            Pattern::Bind(local, inner) => {
                fit.bindings.push((*local, value.clone(), ty.cloned()));
                self.test(inner, value, ty, reached, fit);
            }
            Pattern::Case { tag, family, fields } => {
                if let Some(family) =
                    family.as_ref().filter(|_| fit.opened.insert((reached.clone(), value.clone())))
                {
                    let some_tag = Logic::apply(Op::Any, family.iter().map(|tag| has_tag(value, tag)));
                    self.assume(reached.implies(some_tag));
                }
                let (constructor, types) = match tag {
                    Tag::Constructor(constructor) => {
                        (*constructor, ty.and_then(|ty| self.fields(constructor.name, ty)))
                    }
                    _ => (
                        Constructor::tuple(fields.len()),
                        ty.map(|ty| ty.parts().into_iter().cloned().collect()),
                    ),
                };
                let reached = Logic::all([reached.clone(), has_tag(value, tag)]);
                fit.conditions.push(has_tag(value, tag));
                for (index, field) in fields.iter().enumerate() {
                    let part = Logic::apply(Op::Select(constructor, index), [value.clone()]);
                    self.test_part(
                        field,
                        &part,
                        types.as_ref().and_then(|types| types.get(index)),
                        &reached,
                        fit,
                    );
                }
            }
            Pattern::Record(fields) => {
                for (name, field) in fields {
                    let part = Logic::apply(Op::Field(*name), [value.clone()]);
                    self.test_part(field, &part, ty.and_then(|ty| ty.field(*name)), reached, fit);
                }
            }
            Pattern::Within { inner, sort } => {
                let belongs = self.refined(sort).of(value);
                self.assume(reached.implies(belongs));
                self.test(inner, value, ty, reached, fit);
            }
            Pattern::Open(local, inner) => {
                let name = self.bind_plainly(*local);
                let body = self.declare(None, &Refined::scalar(Head::Tuple));
                self.assume(reached.implies(value.equals(&Logic::apply(Op::Bind, [name, body.clone()]))));
                self.test(inner, &body, None, reached, fit);
            }
            Pattern::Like(locals) => {
                locals.iter().for_each(|local| drop(self.bind_plainly(*local)));
                // Where it does not fit, this unknown is false, and so nothing is learnt.
                let fits = self.declare(None, &Refined::scalar(Head::Bool));
                fit.conditions.push(fits);
            }
        }
    }

    fn test_part(
        &mut self,
        pattern: &Pattern,
        value: &Logic,
        ty: Option<&Refined>,
        reached: &Logic,
        fit: &mut Fit,
    ) {
        if let Some(ty) = ty {
            self.assume(reached.implies(ty.of(value)));
        }
        self.test(pattern, value, ty, reached, fit);
    }
}

fn has_tag(value: &Logic, tag: &Tag) -> Logic {
    match tag {
        Tag::Constructor(constructor) => Logic::apply(Op::Is(*constructor), [value.clone()]),
        Tag::Tuple(arity) => Logic::apply(Op::Is(Constructor::tuple(*arity)), [value.clone()]),
        Tag::Int(number) => value.at(Sort::Int).equals(&Logic::int(number.clone())),
        Tag::Bool(true) => value.at(Sort::Bool),
        Tag::Bool(false) => value.at(Sort::Bool).negated(),
        Tag::Member(category) => Logic::apply(Op::Member(*category), [value.clone()]),
    }
}
