//! Refined instances for the type variables of a polymorphic function.
//!
//! Any instance is sound, since the arguments are then checked against it. The choice only decides
//! which safe programs are accepted.

use rustc_hash::FxHashMap;

use super::{Checked, Checker};
use crate::{
    logic::{Logic, Op},
    plain::{Head, Ty},
    program::{Expr, Kind, Style},
    refined::{Refined, Shape},
};

/// The most constructors of a value that are looked through for its elements.
const LARGEST_LITERAL: usize = 256;

#[derive(Default)]
pub(super) struct Choices {
    pub types: Vec<(Ty, Refined)>,
    /// The arguments that were evaluated early to learn their types, by position.
    pub evaluated: FxHashMap<usize, (Logic, Refined)>,
}

impl Checker<'_> {
    /// A variable that only one argument supplies values of, as the list does in `map f xs`, takes
    /// the type of those. Any other takes the type that is wanted of it in the result.
    pub(super) fn choices(
        &mut self,
        function: &Expr,
        ty: &Refined,
        arguments: &[Expr],
        wanted: Option<&Refined>,
    ) -> Checked<Choices> {
        let mut choices = Choices::default();
        // A function that loops has the type `List a -> a`, which at an empty `a` would promise `false`.
        let Some(id) = function.as_global().filter(|id| !self.traits[*id].may_loop && !self.reflecting)
        else {
            return Ok(choices);
        };
        let mut sources = Vec::new();
        supplied(ty, false, &mut sources);
        let is_sole = |variable: &Ty| sources.iter().filter(|source| *source == variable).count() == 1;
        // An argument may be evaluated ahead of those before it only if nothing has run by then.
        let (mut result, mut is_first) = (ty, true);
        for (index, argument) in arguments.iter().enumerate() {
            let Some(arrow) = result.arrow() else { break };
            result = &arrow.result;
            let is_supply = !arrow.parameter.is_refined_inside()
                && variables(&arrow.parameter).any(|(_, variable)| is_sole(&variable));
            let may_lead = is_first && index < self.traits[id].arity;
            let is_branching = matches!(argument.kind, Kind::If(_) | Kind::Match(..) | Kind::Let { .. });
            if !(is_supply && !is_branching && (may_lead || self.is_inert(argument))) {
                is_first &= self.is_inert(argument);
                continue;
            }
            let found = self.synthesise(argument)?;
            let value = self.name_of(argument, &found);
            let found = self.sharpened(&value, found);
            let parts = found.parts();
            let sole = variables(&arrow.parameter).filter(|(_, variable)| is_sole(variable));
            choices
                .types
                .extend(sole.filter_map(|(index, variable)| Some((variable, (*parts.get(index)?).clone()))));
            choices.evaluated.insert(index, (value, found));
        }
        // Where the logic knows the function's body, it needs no help from the instance.
        let is_opaque = self.program.globals[id].signature.is_some() || self.traits[id].recursive;
        if let Some(wanted) = wanted.filter(|_| is_opaque && self.style == Style::Fun) {
            match result.shape {
                Shape::Variable(variable) if !self.traits[id].measure && result.predicates.is_empty() => {
                    choices.types.push((variable, wanted.clone()))
                }
                _ => {
                    let parts = wanted.parts();
                    let open = variables(result)
                        .filter_map(|(index, variable)| Some((variable, *parts.get(index)?)));
                    choices.types.extend(open.map(|(variable, part)| (variable, part.clone())));
                }
            }
        }
        // Within its own recursion, a variable is not quantified.
        choices.types.retain(|(variable, ty)| !matches!(ty.shape, Shape::Variable(own) if own == *variable));
        Ok(choices)
    }

    /// Whether evaluating it runs no code.
    fn is_inert(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Int(_) | Kind::Bool(_) | Kind::Local(_) | Kind::Division(_) | Kind::Lambda(..) => true,
            Kind::Global(id) => self.traits[*id].arity > 0,
            Kind::Construct(_, parts) | Kind::Tuple(parts) => parts.iter().all(|part| self.is_inert(part)),
            Kind::Apply(function, arguments) => {
                let arity = match function.kind {
                    Kind::Global(id) => self.traits[id].arity,
                    Kind::Division(_) => 2,
                    _ => 0,
                };
                arguments.len() < arity && arguments.iter().all(|argument| self.is_inert(argument))
            }
            _ => false,
        }
    }

    /// If the facts spell a value out, as `[1, 2]`, adds to its type that it holds just those elements.
    pub(super) fn sharpened(&self, value: &Logic, mut ty: Refined) -> Refined {
        let Shape::Apply(Head::Data(name), parts) = &mut ty.shape else { return ty };
        let data = &self.program.data[name];
        if data.invariant || parts.is_empty() {
            return ty;
        }
        let mut facts = Vec::new();
        self.facts.iter().for_each(|fact| fact.split(&mut facts));
        let equations = facts.iter().filter(|fact| fact.op == Op::Equal);
        let spelling = |value: &Logic| {
            equations.clone().find(|fact| fact.parts[0] == *value).map(|fact| fact.parts[1].clone())
        };
        let types = &self.program.types;
        let (mut pending, mut elements) = (vec![value.clone()], vec![Vec::new(); parts.len()]);
        for _ in 0..LARGEST_LITERAL {
            let Some(value) = pending.pop() else {
                let sharpen = |(part, elements): (&Refined, Vec<Logic>)| {
                    let (mut part, this) = (part.clone(), Logic::leaf(Op::This, part.sort()));
                    let each = elements.iter().map(|element| this.equals(element));
                    let is_one = each
                        .reduce(|a, b| Logic::apply(Op::Or, [a, b]))
                        .unwrap_or_else(|| Logic::bool(false));
                    part.predicates.extend(part.arrow().is_none().then_some(is_one));
                    part
                };
                *parts = parts.iter().zip(elements).map(sharpen).collect();
                break;
            };
            let Op::Construct(constructor) = value.op else {
                let Some(spelt) = spelling(&value) else { break };
                pending.push(spelt);
                continue;
            };
            let Some((_, fields)) = self.program.constructors.get(&constructor.name) else { break };
            for (field, part) in fields.iter().zip(&value.parts) {
                let inner = types.parts(field.ty);
                if let Some(index) = data.parameters.iter().position(|own| *own == types.resolve(field.ty)) {
                    elements[index].push(part.clone());
                } else if types.head(field.ty) == Some(Head::Data(*name)) && inner == data.parameters {
                    pending.push(part.clone());
                } else if !inner.is_empty() {
                    return ty;
                }
            }
        }
        ty
    }
}

/// The arguments of a data type or a tuple that are bare type variables, by position.
fn variables(ty: &Refined) -> impl Iterator<Item = (usize, Ty)> {
    let parts = if let Shape::Apply(_, parts) = &ty.shape { &parts[..] } else { &[] };
    parts.iter().enumerate().filter_map(|(index, part)| match part.shape {
        Shape::Variable(variable) if part.predicates.is_empty() => Some((index, variable)),
        _ => None,
    })
}

/// Lists a type variable once for each place where the caller supplies its values.
fn supplied(ty: &Refined, is_supplied: bool, found: &mut Vec<Ty>) {
    match &ty.shape {
        Shape::Variable(variable) => found.extend(is_supplied.then_some(*variable)),
        Shape::Arrow(arrow) => {
            supplied(&arrow.parameter, !is_supplied, found);
            supplied(&arrow.result, is_supplied, found);
        }
        _ => ty.parts().into_iter().for_each(|part| supplied(part, is_supplied, found)),
    }
}
