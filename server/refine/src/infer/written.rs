//! Written types: their names, and whether their predicates are well formed.

use model::{Data, FormulaKind, NodeId, Symbol, Type, wording::counted};

use super::Inference;
use crate::{
    codes,
    plain::{Head, Ty, Types},
    program::{Written, WrittenKind},
};

impl Inference<'_, '_> {
    pub(super) fn written(&mut self, ty: &Type) -> Written {
        match ty {
            Type::Unstated => self.unreadable(),
            Type::Named(name) => plain(match name.as_str() {
                Type::INT => Types::INT,
                Type::BOOL => Types::BOOL,
                _ => Types::STRING,
            }),
            Type::Variable(node, name) => self.type_variable(*node, *name),
            Type::Data(node, name, arguments) => self.data(*node, *name, arguments),
            Type::Tuple(parts) => self.applied(Head::Tuple, parts),
            Type::Record(fields) => {
                let mut fields: Vec<_> =
                    fields.iter().map(|(name, field)| (*name, self.written(field))).collect();
                fields.sort_by_key(|(name, _)| *name);
                let row = fields.iter().map(|(name, field)| (*name, field.ty));
                let ty = self.program.types.record(row, Types::NO_FIELDS);
                Written { ty, kind: WrittenKind::Parts(fields.into_iter().map(|(_, field)| field).collect()) }
            }
            Type::Arrow { name, parameter, result } => self.scoped(|this| {
                let parameter = this.written(parameter);
                let local = name.map(|name| this.bind(name, NodeId::WHOLE, parameter.ty.into()));
                let result = this.written(result);
                let ty = this.program.types.arrow(parameter.ty, result.ty);
                Written { ty, kind: WrittenKind::Arrow(local, Box::new([parameter, result])) }
            }),
            Type::Refined { variable, base, predicate } => {
                let base = self.written(base);
                let (FormulaKind::Holds(predicate), false) = (&predicate.kind, self.item.plain) else {
                    return base;
                };
                let errors = self.item.errors;
                let outer = std::mem::replace(&mut self.item.in_predicate, true);
                let (local, predicate) = self.scoped(|this| {
                    (
                        this.bind(*variable, NodeId::WHOLE, base.ty.into()),
                        this.expression(predicate, Types::BOOL),
                    )
                });
                if self.item.errors == errors
                    && let Err((node, message)) = self.program.admit_predicate(self.item.id, &predicate)
                {
                    self.report(codes::ILL_FORMED, node, message);
                }
                self.item.in_predicate = outer;
                if self.item.errors > errors {
                    return base;
                }
                Written {
                    ty: base.ty,
                    kind: WrittenKind::Refined(local, Box::new(base), Box::new(predicate)),
                }
            }
        }
    }

    /// Stands for a type that has an error.
    fn unreadable(&mut self) -> Written {
        self.item.errors += 1;
        plain(self.program.types.unknown())
    }

    fn applied(&mut self, head: Head, parts: &[Type]) -> Written {
        let parts: Vec<Written> = parts.iter().map(|part| self.written(part)).collect();
        let ty = self.program.types.apply(head, parts.iter().map(|part| part.ty).collect());
        Written { ty, kind: WrittenKind::Parts(parts) }
    }

    fn type_variable(&mut self, node: NodeId, name: Symbol) -> Written {
        if let Some(argument) = self.item.arguments.iter().find(|(own, _)| *own == name) {
            let argument = argument.1.clone();
            return if self.pay_for(&argument) { argument } else { self.unreadable() };
        }
        if let Some((_, ty)) = self.item.type_variables.iter().find(|(own, _)| *own == name) {
            return plain(*ty);
        }
        if self.item.closed {
            let known = self.item.type_variables.iter().map(|(name, _)| *name).collect();
            self.unbound(node, "type parameter", name, known);
            return self.unreadable();
        }
        let ty = self.program.types.parameter(name);
        self.item.type_variables.push((name, ty));
        plain(ty)
    }

    /// Aliases can double a type at each level, so each copy is paid for.
    fn pay_for(&self, written: &Written) -> bool {
        self.program.types.step()
            && match &written.kind {
                WrittenKind::Plain => true,
                WrittenKind::Parts(parts) => parts.iter().all(|part| self.pay_for(part)),
                WrittenKind::Arrow(_, parts) => parts.iter().all(|part| self.pay_for(part)),
                WrittenKind::Refined(_, base, _) => self.pay_for(base),
            }
    }

    fn data(&mut self, node: NodeId, name: Symbol, arguments: &[Type]) -> Written {
        let Some(&data) = self.declared.get(&name) else {
            let built_in = ["Int", "Bool", "String"].map(Symbol::new);
            self.unbound(node, "type", name, self.declared.keys().copied().chain(built_in).collect());
            return self.unreadable();
        };
        if data.parameters.len() != arguments.len() {
            let (wanted, given) = (counted(data.parameters.len(), "type argument"), arguments.len());
            self.report(codes::MISMATCH, node, format!("`{name}` takes {wanted}, but here it has {given}"));
            return self.unreadable();
        }
        match &data.alias {
            Some(alias) => self.expand(node, data, alias, arguments),
            None => self.applied(Head::Data(name), arguments),
        }
    }

    fn expand(&mut self, node: NodeId, data: &Data, alias: &Type, arguments: &[Type]) -> Written {
        if data.id == self.item.id || self.item.aliases.iter().any(|(name, _)| *name == data.name) {
            if data.id == self.item.id {
                let message =
                    format!("`{}` stands for a type that holds itself: declare it with `data`", data.name);
                let at = data.id.at(self.place(node));
                self.faults.push(model::Fault::new(codes::ILL_FORMED, at, message));
            }
            return self.unreadable();
        }
        if !(0..100).all(|_| self.program.types.step()) {
            return self.unreadable();
        }
        let arguments: Vec<Written> = arguments.iter().map(|argument| self.written(argument)).collect();
        let arguments = data.parameters.iter().copied().zip(arguments).collect();
        let outer =
            (std::mem::replace(&mut self.item.arguments, arguments), std::mem::take(&mut self.item.scope));
        self.item.aliases.push((data.name, node));
        let written = self.written(alias);
        self.item.aliases.pop();
        (self.item.arguments, self.item.scope) = outer;
        written
    }
}

fn plain(ty: Ty) -> Written {
    Written { ty, kind: WrittenKind::Plain }
}
