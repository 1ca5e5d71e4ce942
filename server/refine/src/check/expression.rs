//! Synthesis and checking of expressions.

use model::{Fault, Role, Symbol};

use super::{Checked, Checker, Reason, instance::Choices};
use crate::{
    codes,
    logic::{Constructor, Logic, Op, Sort},
    plain::{Head, Ty},
    program::{Expr, GlobalId, Kind, LocalId, Style, Written},
    refined::{Arrow, Refined, Shape},
};

impl Checker<'_> {
    /// Evaluates an expression for its term.
    pub(super) fn value(&mut self, expr: &Expr) -> Checked<Logic> {
        let ty = self.synthesise(expr)?;
        Ok(self.name_of(expr, &ty))
    }

    pub(super) fn name_of(&mut self, expr: &Expr, ty: &Refined) -> Logic {
        // What the type of a variable says is among the facts already.
        if let (Kind::Local(_), Some(term)) = (&expr.kind, ty.singleton()) {
            return term;
        }
        let first_new = self.variables.len();
        let term = self.name(ty);
        if let Some((_, name, arguments)) = self.last_call.take().filter(|(node, ..)| *node == expr.node)
            && let Some(variable) = self.variables.get_mut(first_new)
        {
            (variable.name, variable.arguments) = (name, arguments);
        }
        term
    }

    fn values(&mut self, parts: &[Expr]) -> Checked<Vec<Logic>> {
        parts.iter().map(|part| self.value(part)).collect()
    }

    pub(super) fn synthesise(&mut self, expr: &Expr) -> Checked<Refined> {
        self.synthesise_toward(expr, None)
    }

    /// `wanted` says what the parts of a constructed value should be.
    fn synthesise_toward(&mut self, expr: &Expr, wanted: Option<(&Refined, &Reason)>) -> Checked<Refined> {
        self.budget.spend(1)?;
        let known = self.facts.len();
        let ty = match &expr.kind {
            Kind::Int(value) => self.trivial(expr).exactly(&Logic::int(value.clone())),
            Kind::Bool(value) => self.trivial(expr).exactly(&Logic::bool(*value)),
            Kind::Local(_) | Kind::Global(_) | Kind::Division(_) => {
                let ty = self.reference(expr)?;
                self.instance(expr, ty, &[])
            }
            Kind::Op(op, parts) => {
                let term = self.operation(op, parts)?;
                self.trivial(expr).exactly(&term)
            }
            Kind::Apply(function, arguments) => self.application(expr, function, arguments, wanted)?,
            Kind::Lambda(local, annotation, body) => self.lambda(*local, annotation.as_ref(), body)?,
            Kind::Let { body, .. } => {
                self.binding(expr)?;
                self.synthesise(body)?
            }
            Kind::If(_) | Kind::Match(..) => self.join(expr)?,
            Kind::Annotated(inner, _) | Kind::Owes(inner, ..) if self.reflecting => self.synthesise(inner)?,
            Kind::Annotated(inner, written) => {
                let ty = self.refined(written);
                self.check(inner, &ty, &Reason::Annotation)?;
                ty
            }
            Kind::Owes(inner, written, _) | Kind::Has(inner, written) => {
                let (value, sort) = (self.value(inner)?, self.refined(written));
                if let Kind::Owes(_, _, name) = &expr.kind {
                    self.require(expr.node, &value, &sort, &Reason::Sort(*name))?;
                }
                self.assume(sort.of(&value));
                self.trivial(expr).exactly(&value)
            }
            Kind::Construct(name, arguments) => self.construct(expr, *name, arguments, wanted)?,
            Kind::Tuple(parts) => {
                let (mut values, mut types) = (Vec::new(), Vec::new());
                let wanted_parts = wanted.map_or(Vec::new(), |(ty, _)| ty.parts());
                for (index, part) in parts.iter().enumerate() {
                    let (value, ty) =
                        self.part(part, wanted_parts.get(index).copied().zip(wanted.map(|w| w.1)))?;
                    values.push(value);
                    types.push(ty);
                }
                let tuple = Logic::apply(Op::Construct(Constructor::tuple(parts.len())), values);
                Refined::from(Shape::Apply(Head::Tuple, types.into())).exactly(&tuple)
            }
            Kind::Record(base, fields) => self.record(expr, base.as_deref(), fields, wanted)?,
            Kind::Field(record, name) => {
                let ty = self.synthesise(record)?;
                let field = Logic::apply(Op::Field(*name), [self.name_of(record, &ty)]);
                ty.field(*name).cloned().unwrap_or_else(|| self.trivial(expr)).exactly(&field)
            }
            Kind::Returns(callees) if callees.iter().all(|id| self.traits[*id].total) => {
                self.trivial(expr).exactly(&Logic::bool(true))
            }
            Kind::Returns(_) => self.trivial(expr),
            Kind::Opaque(parts) => {
                self.values(parts)?;
                let ty = self.trivial(expr);
                let value = self.declare(None, &ty);
                self.opaque.extend(value.as_var());
                ty.exactly(&value)
            }
        };
        if self.is_watched(expr.node) {
            self.describe(expr.node, &ty, known);
        }
        Ok(ty)
    }

    /// Evaluates an expression that is to have a type, and gives the type that it has.
    fn part(&mut self, expr: &Expr, wanted: Option<(&Refined, &Reason)>) -> Checked<(Logic, Refined)> {
        let ty = match wanted {
            Some((wanted, reason))
                if passes_down(expr) && (wanted.arrow().is_some() || wanted.is_refined_inside()) =>
            {
                self.check(expr, wanted, reason)?;
                wanted.clone()
            }
            _ => self.synthesise_toward(expr, wanted)?,
        };
        Ok((self.name_of(expr, &ty), ty))
    }

    fn argument(&mut self, expr: &Expr, wanted: &Refined, reason: &Reason) -> Checked<Logic> {
        let is_checked = passes_down(expr) && (wanted.arrow().is_some() || wanted.is_refined_inside());
        let (value, found) = self.part(expr, Some((wanted, reason)))?;
        if !is_checked {
            self.conform(expr.node, &value, &found, wanted, reason)?;
        }
        Ok(value)
    }

    pub(super) fn check(&mut self, expr: &Expr, wanted: &Refined, reason: &Reason) -> Checked<()> {
        if passes_down(expr) && self.is_watched(expr.node) {
            self.describe(expr.node, wanted, self.facts.len());
        }
        self.hypothetically(|this| match (&expr.kind, wanted.arrow()) {
            (Kind::Lambda(local, annotation, body), Some(arrow)) => {
                let function = this.declare(None, wanted);
                this.require(expr.node, &function, wanted, reason)?;
                let value = this.bind(*local, arrow.parameter.clone());
                if let Some(annotation) = annotation {
                    let stated = this.refined(annotation);
                    let node = this.program.locals[*local].node;
                    this.conform(node, &value, &arrow.parameter, &stated, &Reason::Annotation)?;
                    if stated.arrow().is_some() {
                        this.bindings[*local] = Some((value.clone(), stated));
                    }
                }
                let result = this.call(arrow, Some(&value))?;
                this.check(body, &result, reason)
            }
            (Kind::Let { body, .. }, _) => {
                this.binding(expr)?;
                this.check(body, wanted, reason)
            }
            (Kind::If(_) | Kind::Match(..), _) => {
                this.branches(expr, &mut |this, branch| this.check(branch, wanted, reason))
            }
            _ => {
                let found = this.synthesise_toward(expr, Some((wanted, reason)))?;
                let value = this.name_of(expr, &found);
                this.conform(expr.node, &value, &found, wanted, reason)
            }
        })
    }

    /// Calls `visit` on each branch of an `if` or a `match`, on its own path.
    fn branches(
        &mut self,
        expr: &Expr,
        visit: &mut dyn FnMut(&mut Self, &Expr) -> Checked<()>,
    ) -> Checked<()> {
        match &expr.kind {
            Kind::If(parts) => {
                let condition = self.value(&parts[0])?.at(Sort::Bool);
                self.under(&condition, |this| visit(this, &parts[1]))?;
                self.under(&condition.negated(), |this| visit(this, &parts[2]))
            }
            Kind::Match(scrutinee, arms) => self.arms(scrutinee, arms, visit),
            _ => visit(self, expr),
        }
    }

    /// The result is a new variable, which on each path equals that branch's value.
    fn join(&mut self, expr: &Expr) -> Checked<Refined> {
        let ty = self.trivial(expr);
        if ty.arrow().is_some() && self.role == Role::Expression && matches!(expr.kind, Kind::If(_)) {
            let message = "an `if` between functions needs a stated type";
            let fault = Fault::new(codes::MISMATCH, self.item.at(expr.node), message);
            self.found.faults.push(fault.help("write it as `(if … : TYPE)`"));
            return Ok(ty);
        }
        let result = self.declare(None, &ty);
        self.branches(expr, &mut |this, branch| {
            let value = this.argument(branch, &ty, &Reason::Branch)?;
            this.assume(result.equals(&value));
            Ok(())
        })?;
        Ok(ty.exactly(&result))
    }

    fn binding(&mut self, expr: &Expr) -> Checked<()> {
        let Kind::Let { local, recursive, value, .. } = &expr.kind else { return Ok(()) };
        if !recursive {
            let ty = self.synthesise(value)?;
            self.bind(*local, ty);
            return Ok(());
        }
        let (ty, declared) = (self.stated_type(value), &self.program.locals[*local]);
        // The promise is not yet a fact: only a use of the name, which must return, teaches it.
        let itself = self.declare(Some(declared.name), &ty);
        self.bind_to(*local, itself, ty.clone());
        let body = match &value.kind {
            Kind::Annotated(inner, _) => inner,
            _ => value,
        };
        self.check_recursive(declared.name, declared.node, Some(Kind::Local(*local)), body, &ty)
    }

    fn lambda(&mut self, local: LocalId, annotation: Option<&Written>, body: &Expr) -> Checked<Refined> {
        let parameter = self.parameter_type(local, annotation);
        self.hypothetically(|this| {
            let variable = this.bind(local, parameter.clone()).as_var().unwrap_or(Arrow::UNNAMED);
            let (facts, declared) = (this.facts.len(), this.declared.len());
            let result = this.synthesise(body)?;
            let (facts, locals) = (this.facts.split_off(facts), this.declared.split_off(declared));
            Ok(Arrow { variable, parameter, locals, facts, result }.into())
        })
    }

    fn operation(&mut self, op: &Op, parts: &[Expr]) -> Checked<Logic> {
        let values = match (op, parts) {
            (Op::And | Op::Or | Op::Implies, [left, right]) => {
                let left = self.value(left)?.at(Sort::Bool);
                let path = if *op == Op::Or { left.negated() } else { left.clone() };
                vec![left, self.under(&path, |this| this.value(right))?]
            }
            _ => self.values(parts)?,
        };
        if let (Op::Div | Op::Mod, [_, divisor]) = (op, parts) {
            self.require(divisor.node, &values[1], &non_zero(), &Reason::Divisor)?;
        }
        let term = Logic::apply(op.clone(), values);
        if *op == Op::Builtin(model::Prim::Size) {
            self.assume(Logic::apply(Op::AtLeast, [term.clone(), Logic::int(0)]));
        }
        Ok(term)
    }

    /// The type of a name, with its type variables still in it.
    fn reference(&mut self, expr: &Expr) -> Checked<Refined> {
        let ty = match &expr.kind {
            Kind::Local(local) => match self.bindings[*local].clone() {
                Some((_, ty)) if ty.arrow().is_some() => ty,
                Some((value, mut ty)) => {
                    // The rest is among the facts, and would pile up along a chain of `let`s.
                    if ty.predicates.len() > 8 {
                        ty.predicates.clear();
                    }
                    return Ok(Refined { name: None, ..ty }.exactly(&value));
                }
                None => return Ok(self.trivial(expr)),
            },
            Kind::Global(id) => self.global_type(*id)?,
            Kind::Division(op) => return Ok(self.division(op)),
            _ => return self.synthesise(expr),
        };
        self.budget.spend(ty.size() as u64)?;
        Ok(ty)
    }

    /// The type of a name where it is used.
    fn instance(&self, name: &Expr, ty: Refined, chosen: &[(Ty, Refined)]) -> Refined {
        match name.kind {
            Kind::Global(_) => ty.instantiate(&self.program.types, name.ty, chosen),
            Kind::Local(_) if ty.arrow().is_some() => ty.instantiate(&self.program.types, name.ty, chosen),
            _ => ty,
        }
    }

    fn global_type(&mut self, id: GlobalId) -> Checked<Refined> {
        let (global, traits) = (&self.program.globals[id], self.traits[id]);
        // A definition must hold even where a call fails, and so where its promise says nothing.
        let ty = match self.exports[id].clone().filter(|_| traits.total || !self.reflecting) {
            Some(export) => self.call(&export, None)?,
            None => Refined::trivial(&self.program.types, global.scheme.ty),
        };
        let is_scalar = Sort::of(&self.program.types, global.body.under_lambdas().1.ty) != Sort::Value;
        let is_known = traits.measure || traits.arity == 0 || (global.style == Style::Paper && is_scalar);
        Ok(if is_known { self.as_function(id, &ty, Vec::new()) } else { ty })
    }

    /// Adds to a global's type that its result is `f(arguments)`.
    fn as_function(&mut self, id: GlobalId, ty: &Refined, mut arguments: Vec<Logic>) -> Refined {
        let Some(arrow) = ty.arrow() else {
            return self.bounded(id, ty.clone()).exactly(&self.global_call(id, arguments));
        };
        if arguments.len() == self.traits[id].arity {
            return ty.clone();
        }
        let mut variable = arrow.variable;
        if variable == Arrow::UNNAMED {
            self.declare(Some(arrow.parameter.name.unwrap_or_else(|| "x".into())), &arrow.parameter);
            variable = self.declared.pop().unwrap_or(variable);
        }
        arguments.push(Logic::leaf(Op::Var(variable), self.variables[variable].sort));
        let result = self.as_function(id, &arrow.result, arguments);
        let (locals, facts) = (arrow.locals.clone(), arrow.facts.clone());
        Arrow { variable, parameter: arrow.parameter.clone(), locals, facts, result }.into()
    }

    /// `(a : Int) -> (b : { n | n != 0 }) -> ∃r. r = div a b ∧ { v | v = r }`
    fn division(&mut self, op: &Op) -> Refined {
        let int = Refined::scalar(Head::Int);
        let [dividend, divisor, result] =
            [Some("a".into()), Some("b".into()), None].map(|name| self.declare(name, &int));
        let vars = self.declared.split_off(self.declared.len() - 3);
        let quotient = Logic::apply(op.clone(), [dividend.clone(), divisor.clone()]);
        let named = &mut self.variables[vars[2]];
        (named.name, named.arguments) =
            (if *op == Op::Div { "div" } else { "mod" }.into(), vec![dividend, divisor]);
        let inner = Arrow {
            locals: vec![vars[2]],
            facts: vec![result.equals(&quotient)],
            ..Arrow::new(vars[1], non_zero(), int.clone().exactly(&result))
        };
        Arrow::new(vars[0], int, inner.into()).into()
    }

    fn application(
        &mut self,
        expr: &Expr,
        function: &Expr,
        arguments: &[Expr],
        wanted: Option<(&Refined, &Reason)>,
    ) -> Checked<Refined> {
        let known = self.facts.len();
        let general = self.reference(function)?;
        // A divisor that may be 0 is the caller's fault, and not that of the arguments.
        let wanted = wanted.filter(|(_, reason)| !matches!(reason, Reason::Divisor)).map(|(ty, _)| ty);
        let Choices { types, mut evaluated } = self.choices(function, &general, arguments, wanted)?;
        let mut ty = self.instance(function, general, &types);
        let name = match function.kind {
            Kind::Local(local) => Some(self.program.locals[local].name),
            Kind::Global(id) => Some(self.program.globals[id].name()),
            _ => None,
        };
        if self.is_watched(function.node) {
            self.describe(function.node, &ty, known);
        }
        let reason =
            if matches!(function.kind, Kind::Division(_)) { Reason::Divisor } else { Reason::Argument(name) };
        let mut values = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let Some(arrow) = ty.arrow().cloned() else { return Ok(self.trivial(expr)) };
            values.push(match evaluated.remove(&index) {
                Some((value, found)) => {
                    self.conform(argument.node, &value, &found, &arrow.parameter, &reason)?;
                    value
                }
                None => self.argument(argument, &arrow.parameter, &reason)?,
            });
            self.note_call(&function.kind, &values)?;
            ty = self.call(&arrow, values.last())?;
        }
        // The result of `div` was made before its dividend was known.
        if let (Reason::Divisor, Some(var)) = (reason, ty.singleton().and_then(|term| term.as_var())) {
            self.variables[var].arguments = values.clone();
        }
        self.last_call = name.map(|name| (expr.node, name, values));
        Ok(ty)
    }

    /// The types of the fields of a `.fun` constructor, in a value of the type `ty`.
    pub(super) fn fields(&mut self, name: Symbol, ty: &Refined) -> Option<Vec<Refined>> {
        let (data, fields) = self.program.constructors.get(&name)?;
        let is_its_type = matches!(ty.shape, Shape::Apply(Head::Data(own), _) if own == *data);
        let parameters = self.program.data[data].parameters.iter().copied();
        let chosen: Vec<_> = parameters.zip(ty.parts().into_iter().cloned()).collect();
        let types = &self.program.types;
        is_its_type.then(|| {
            fields.iter().map(|field| self.refined(field).instantiate(types, field.ty, &chosen)).collect()
        })
    }

    fn construct(
        &mut self,
        expr: &Expr,
        name: Symbol,
        arguments: &[Expr],
        wanted: Option<(&Refined, &Reason)>,
    ) -> Checked<Refined> {
        let ty = match wanted {
            Some((Refined { shape: shape @ Shape::Apply(Head::Data(_), _), .. }, _)) => shape.clone().into(),
            _ => self.trivial(expr),
        };
        let own = Reason::Argument(Some(name));
        let reason = wanted.filter(|_| ty.is_refined_inside()).map_or(&own, |(_, reason)| reason);
        let values = match self.fields(name, &ty) {
            Some(fields) => (arguments.iter().zip(&fields))
                .map(|(argument, field)| self.argument(argument, field, reason))
                .collect::<Checked<_>>()?,
            None => self.values(arguments)?,
        };
        Ok(ty.exactly(&Logic::apply(Op::Construct(Constructor { name, arity: values.len() }), values)))
    }

    fn record(
        &mut self,
        expr: &Expr,
        base: Option<&Expr>,
        fields: &[(Symbol, Expr)],
        wanted: Option<(&Refined, &Reason)>,
    ) -> Checked<Refined> {
        let base = base.map(|base| self.part(base, None)).transpose()?;
        let mut given = Vec::new();
        for (name, field) in fields {
            given.push((
                *name,
                self.part(field, wanted.and_then(|(ty, reason)| Some((ty.field(*name)?, reason))))?,
            ));
        }
        let (row, rest) = self.program.types.fields(expr.ty);
        let (mut values, mut types) = (Vec::new(), Vec::new());
        for (name, ty) in &row {
            let kept = base.as_ref().and_then(|(value, ty)| {
                Some((Logic::apply(Op::Field(*name), [value.clone()]), ty.field(*name)?.clone()))
            });
            let (value, ty) =
                match given.iter().find(|(own, _)| own == name).map(|(_, part)| part.clone()).or(kept) {
                    Some(part) => part,
                    None => {
                        let ty = Refined::trivial(&self.program.types, *ty);
                        (self.fresh(None, &ty), ty)
                    }
                };
            values.push(value);
            types.push((*name, ty));
        }
        let ty = Refined::from(Shape::Record(types.into(), rest));
        let record = self.declare(None, &ty);
        if self.program.types.head(rest).is_some() {
            let names: Vec<&str> = row.iter().map(|(name, _)| name.as_str()).collect();
            self.assume(
                record.equals(&Logic::apply(Op::Construct(Constructor::record(&names)), values.clone())),
            );
        }
        for ((name, _), value) in row.iter().zip(&values) {
            self.assume(Logic::apply(Op::Field(*name), [record.clone()]).equals(value));
        }
        Ok(ty.exactly(&record))
    }

    pub(super) fn global_call(&self, id: GlobalId, arguments: Vec<Logic>) -> Logic {
        let (parameters, body) = self.program.globals[id].body.under_lambdas();
        let sort = |ty| Sort::of(&self.program.types, ty);
        // A broken definition, or a call that was reported, may not have the arity that it should.
        let mut arguments = arguments.into_iter().chain(std::iter::repeat_with(|| Logic::int(0)));
        let parts = parameters
            .iter()
            .zip(&mut arguments)
            .map(|(local, term)| term.at(sort(self.program.locals[*local].ty)));
        Logic::raw(Op::Call(id), sort(body.ty), parts.collect())
    }

    /// A predicate as a term. It is never run, so it owes nothing and teaches nothing.
    pub(super) fn term(&self, expr: &Expr) -> Logic {
        let terms = |parts: &[Expr]| parts.iter().map(|part| self.term(part)).collect::<Vec<_>>();
        let term = match &expr.kind {
            Kind::Int(value) => Logic::int(value.clone()),
            Kind::Bool(value) => Logic::bool(*value),
            Kind::Local(local) if let Some((value, _)) = &self.bindings[*local] => value.clone(),
            Kind::Global(id) => self.global_call(*id, Vec::new()),
            Kind::Apply(function, parts) if let Kind::Global(id) = function.kind => {
                self.global_call(id, terms(parts))
            }
            Kind::Apply(function, parts) if let Kind::Division(op) = &function.kind => {
                Logic::apply(op.clone(), terms(parts))
            }
            Kind::Op(op, parts) => Logic::apply(op.clone(), terms(parts)),
            Kind::If(parts) => Logic::apply(Op::If, terms(&parts[..])),
            Kind::Construct(name, parts) => {
                Logic::apply(Op::Construct(Constructor { name: *name, arity: parts.len() }), terms(parts))
            }
            Kind::Tuple(parts) => Logic::apply(Op::Construct(Constructor::tuple(parts.len())), terms(parts)),
            Kind::Field(record, name) => Logic::apply(Op::Field(*name), [self.term(record)]),
            Kind::Annotated(inner, _) | Kind::Owes(inner, ..) | Kind::Has(inner, _) => self.term(inner),
            // `Program::admit_predicate` has refused every other form.
            _ => Logic::leaf(Op::Var(Arrow::UNNAMED), Sort::Value),
        };
        match Sort::of(&self.program.types, expr.ty) {
            Sort::Value => term,
            sort => term.at(sort),
        }
    }
}

/// Whether checking passes the wanted type on to the expression's parts.
fn passes_down(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Lambda(..) | Kind::Let { .. } | Kind::If(_) | Kind::Match(..))
}

fn non_zero() -> Refined {
    let predicate = Logic::apply(Op::Unequal, [Logic::leaf(Op::This, Sort::Int), Logic::int(0)]);
    Refined { name: Some("n".into()), predicates: vec![predicate], ..Refined::scalar(Head::Int) }
}
