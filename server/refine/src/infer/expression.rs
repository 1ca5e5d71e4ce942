//! Plain types of expressions. The expected type is passed down, so that an error marks the
//! smallest part that is wrong.

use model::{Functional, NodeId, Prim, Symbol, Term, TermKind, Type, wording::counted};

use super::Inference;
use crate::{
    codes,
    logic::{Constructor, Op, Sort},
    plain::{Head, Scheme, Ty, Types},
    print,
    program::{Arm, Expr, Kind, LocalId},
};

fn name_of(term: &Term) -> Option<Symbol> {
    match term.kind {
        TermKind::Var(model::Var { name, .. }) | TermKind::Call(name, _) => Some(name),
        _ => None,
    }
}

impl Inference<'_, '_> {
    pub(super) fn expression(&mut self, term: &Term, ty: Ty) -> Expr {
        let node = self.place(term.node);
        let kind = match &term.kind {
            TermKind::Int(value) => self.typed(node, Kind::Int(value.clone()), Types::INT, ty),
            TermKind::Bool(value) => self.typed(node, Kind::Bool(*value), Types::BOOL, ty),
            TermKind::Str(text) => self.typed(
                node,
                Kind::Construct(Constructor::string(text).name, Vec::new()),
                Types::STRING,
                ty,
            ),
            TermKind::Var(_) | TermKind::Call(..) => self.name(term, ty),
            TermKind::Cons(name, arguments) => self.construct(node, *name, arguments, ty),
            TermKind::Tuple(parts) => {
                let types = self.parts(node, Head::Tuple, parts.len(), ty);
                Kind::Tuple(parts.iter().zip(types).map(|(part, ty)| self.expression(part, ty)).collect())
            }
            TermKind::Prim(Prim::Apply, _) => self.application(term, ty),
            TermKind::Prim(Prim::If, parts) => Kind::If(Box::new([
                self.expression(&parts[0], Types::BOOL),
                self.expression(&parts[1], ty),
                self.expression(&parts[2], ty),
            ])),
            TermKind::Prim(prim, parts) if let Some(op) = Op::of(*prim) => self.operator(node, op, parts, ty),
            TermKind::Functional(form) => self.form(node, form, ty),
            _ => self.missing(),
        };
        Expr { node, ty, kind }
    }

    fn missing(&mut self) -> Kind {
        self.item.errors += 1;
        Kind::Opaque(Vec::new())
    }

    fn typed(&mut self, node: NodeId, kind: Kind, found: Ty, expected: Ty) -> Kind {
        self.agree(node, found, expected);
        kind
    }

    fn unconstrained(&mut self, term: &Term) -> Expr {
        let ty = self.program.types.unknown();
        self.expression(term, ty)
    }

    /// The types under `head`, which `ty` must have.
    pub(super) fn parts(&mut self, node: NodeId, head: Head, count: usize, ty: Ty) -> Vec<Ty> {
        let types = &mut self.program.types;
        if types.head(ty) == Some(head) && types.parts(ty).len() == count {
            return types.parts(ty).to_vec();
        }
        let parts: Vec<Ty> = (0..count).map(|_| types.unknown()).collect();
        let whole = types.apply(head, parts.clone());
        self.agree(node, whole, ty);
        parts
    }

    fn name(&mut self, term: &Term, expected: Ty) -> Kind {
        let Some(name) = name_of(term) else { return self.missing() };
        let types = &mut self.program.types;
        let (kind, found) = if let Some((local, scheme)) =
            self.item.scope.get(&name).and_then(|all| all.last())
        {
            (Kind::Local(*local), types.instantiate(scheme))
        } else if let Some(&id) = self.names.get(&name) {
            (Kind::Global(id), types.instantiate(&self.program.globals[id].scheme))
        } else if let Some(op) = model::Module::division(&name).and_then(Op::of) {
            let by_divisor = types.arrow(Types::INT, Types::INT);
            (Kind::Division(op), types.arrow(Types::INT, by_divisor))
        } else if self.item.in_predicate && self.item.scope.contains_key(&name) {
            let help = format!("to speak of a parameter further right, name it: `({name} : …) -> …`");
            self.report_with(codes::UNBOUND, term.node, format!("`{name}` is not in scope here"), Some(help));
            return self.missing();
        } else {
            let known = self.item.bound.iter().chain(self.names.keys()).copied();
            self.unbound(term.node, "variable", name, known.chain(["div", "mod"].map(Symbol::new)).collect());
            return self.missing();
        };
        self.typed(self.place(term.node), kind, found, expected)
    }

    /// The types of a constructor's fields, and that of its values.
    pub(super) fn constructor(&mut self, node: NodeId, name: Symbol) -> Option<(Vec<Ty>, Ty)> {
        let Some(declared) = self.constructors.get(&name) else {
            if self.declared.values().any(|data| data.broken) {
                self.item.errors += 1;
            } else {
                self.unbound(node, "constructor", name, self.constructors.keys().copied().collect());
            }
            return None;
        };
        self.item.errors += usize::from(self.declared[&declared.data].broken);
        let types = &mut self.program.types;
        let (mut fields, mut ty) = (Vec::new(), types.instantiate(&declared.scheme));
        while let (true, &[field, rest]) = (fields.len() < declared.arity, types.parts(ty)) {
            fields.push(field);
            ty = rest;
        }
        Some((fields, ty))
    }

    /// A constructor that lacks arguments is a function of them.
    fn construct(&mut self, node: NodeId, name: Symbol, arguments: &[Term], expected: Ty) -> Kind {
        let Some((fields, result)) = self.constructor(node, name) else { return self.missing() };
        let Some(lacking) = fields.get(arguments.len()..) else {
            let (wanted, given) = (counted(fields.len(), "argument"), arguments.len());
            self.report(
                codes::NOT_A_FUNCTION,
                node,
                format!("`{name}` takes {wanted}, but here it has {given}"),
            );
            return self.missing();
        };
        let types = &mut self.program.types;
        let found = lacking.iter().rev().fold(result, |result, field| types.arrow(*field, result));
        self.agree(node, found, expected);
        let given =
            arguments.iter().zip(&fields).map(|(argument, ty)| self.expression(argument, *ty)).collect();
        if lacking.is_empty() {
            return Kind::Construct(name, given);
        }
        let locals: Vec<LocalId> =
            fields.iter().map(|ty| self.program.local("x".into(), node, *ty)).collect();
        let uses =
            locals.iter().zip(&fields).map(|(local, ty)| Expr { node, ty: *ty, kind: Kind::Local(*local) });
        let mut expr = Expr { node, ty: result, kind: Kind::Construct(name, uses.collect()) };
        for (local, field) in locals.iter().zip(&fields).skip(arguments.len()).rev() {
            let ty = self.program.types.arrow(*field, expr.ty);
            expr = Expr { node, ty, kind: Kind::Lambda(*local, None, Box::new(expr)) };
        }
        for (local, value) in locals.into_iter().zip(given).rev() {
            let kind = Kind::Let { local, recursive: false, value: Box::new(value), body: Box::new(expr) };
            expr = Expr { node, ty: found, kind };
        }
        expr.kind
    }

    fn application(&mut self, term: &Term, expected: Ty) -> Kind {
        let (head, arguments) = term.spine();
        let function = self.unconstrained(head);
        let (mut ty, mut checked) = (function.ty, Vec::new());
        for argument in &arguments {
            if !matches!(self.program.types.head(ty), Some(Head::Arrow) | None) {
                let [text] = print::plain(self.program, [function.ty]);
                let message = match checked.len() {
                    0 => format!("this has type `{text}`, so it cannot be applied to an argument"),
                    taken => {
                        format!("this has type `{text}`, so it takes only {}", counted(taken, "argument"))
                    }
                };
                let infix = name_of(argument).filter(|name| model::Module::division(name).is_some());
                let help = infix.map(|name| format!("`{name}` goes before its arguments: `{name} a b`"));
                self.report_with(codes::NOT_A_FUNCTION, head.node, message, help);
                return self.missing();
            }
            let parts = self.parts(function.node, Head::Arrow, 2, ty);
            checked.push(self.expression(argument, parts[0]));
            ty = parts[1];
        }
        self.typed(self.place(term.node), Kind::Apply(Box::new(function), checked), ty, expected)
    }

    fn operator(&mut self, node: NodeId, op: Op, parts: &[Term], expected: Ty) -> Kind {
        let plain = |sort| if sort == Sort::Int { Types::INT } else { Types::BOOL };
        let (operand, result) = match op.signature() {
            Some((operand, result)) => (plain(operand), plain(result)),
            None => (self.program.types.unknown(), Types::BOOL),
        };
        let parts: Vec<Expr> = parts.iter().map(|part| self.expression(part, operand)).collect();
        let is_comparable = match self.program.types.head(operand) {
            Some(Head::Arrow) => false,
            Some(Head::Bool) => op.signature().is_some() || self.item.in_predicate || !self.item.core,
            _ => true,
        };
        if !is_comparable {
            self.agree(parts[0].node, operand, Types::INT);
        }
        self.typed(node, Kind::Op(op, parts), result, expected)
    }

    fn form(&mut self, node: NodeId, form: &Functional, ty: Ty) -> Kind {
        match form {
            Functional::Lambda { parameter, annotation, body } => self.scoped(|this| {
                let written = (*annotation != Type::Unstated).then(|| this.written(annotation));
                let parts = this.parts(node, Head::Arrow, 2, ty);
                if let Some(written) = &written {
                    this.agree(parameter.node, written.ty, parts[0]);
                }
                let local = this.bind_term(parameter, parts[0].into());
                Kind::Lambda(local, written, Box::new(this.expression(body, parts[1])))
            }),
            Functional::Let { name, recursive, value, body } => self.scoped(|this| {
                let (local, value) = this.binding(name, *recursive, value);
                let body = Box::new(this.expression(body, ty));
                Kind::Let { local, recursive: *recursive, value: Box::new(value), body }
            }),
            Functional::Match { scrutinee, arms } => {
                let scrutinee = self.unconstrained(scrutinee);
                let arms = arms.iter().map(|arm| {
                    self.scoped(|this| Arm {
                        pattern: this.pattern(&arm.pattern, scrutinee.ty, this.item.bound.len()),
                        locals: Vec::new(),
                        guard: arm.guard.as_ref().map(|guard| this.expression(guard, Types::BOOL)),
                        body: this.expression(&arm.body, ty),
                    })
                });
                let arms = arms.collect();
                Kind::Match(Box::new(scrutinee), arms)
            }
            Functional::Annotated { term, annotation } => {
                let written = self.written(annotation);
                let (inner, found) = (self.expression(term, written.ty), written.ty);
                self.typed(node, Kind::Annotated(Box::new(inner), written), found, ty)
            }
            Functional::Record { base, fields } => {
                let base = base.as_ref().map(|base| Box::new(self.expression(base, ty)));
                let types = self.row(node, fields, base.is_some(), ty);
                let fields =
                    fields.iter().zip(types).map(|((name, value), ty)| (*name, self.expression(value, ty)));
                Kind::Record(base, fields.collect())
            }
            Functional::Field { record, name } => {
                let record = self.unconstrained(record);
                let types = &mut self.program.types;
                let (field, rest) = (types.unknown(), types.unknown());
                let row = types.apply(Head::Field(*name), vec![field, rest]);
                if !types.unify(row, record.ty) {
                    let [text] = print::plain(self.program, [record.ty]);
                    self.report(codes::MISMATCH, node, format!("`{text}` has no field `{name}`"));
                }
                self.typed(node, Kind::Field(Box::new(record), *name), field, ty)
            }
            Functional::Implies(parts) => self.operator(node, Op::Implies, parts, ty),
        }
    }

    /// The types of some fields of the record type `ty`. If it is `open`, it may have others.
    pub(super) fn row(&mut self, node: NodeId, fields: &[(Symbol, Term)], open: bool, ty: Ty) -> Vec<Ty> {
        let types = &mut self.program.types;
        let parts: Vec<Ty> = fields.iter().map(|_| types.unknown()).collect();
        let rest = if open { types.unknown() } else { Types::NO_FIELDS };
        let row = types.record(fields.iter().map(|(name, _)| *name).zip(parts.iter().copied()), rest);
        self.agree(node, row, ty);
        parts
    }

    fn bind_term(&mut self, name: &Term, scheme: Scheme) -> LocalId {
        self.bind(name.as_var().map_or("_".into(), |var| var.name), name.node, scheme)
    }

    /// Only a function is polymorphic, so that every other variable has one sort in the logic.
    fn binding(&mut self, name: &Term, recursive: bool, value: &Term) -> (LocalId, Expr) {
        let is_lambda =
            matches!(&value.kind, TermKind::Functional(form) if matches!(**form, Functional::Lambda { .. }));
        self.program.types.level += u32::from(is_lambda);
        let ty = self.program.types.unknown();
        let early = recursive.then(|| self.bind_term(name, ty.into()));
        let value = self.expression(value, ty);
        self.program.types.level -= u32::from(is_lambda);
        let scheme = if is_lambda { self.program.types.generalize(ty) } else { ty.into() };
        let Some(local) = early else { return (self.bind_term(name, scheme), value) };
        if let Some(entry) = self.item.scope.entry(self.program.locals[local].name).or_default().last_mut() {
            entry.1 = scheme;
        }
        (local, value)
    }
}
