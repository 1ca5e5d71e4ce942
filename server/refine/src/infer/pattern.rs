//! Plain types of patterns.

use model::{Functional, Term, TermKind, wording::counted};

use super::Inference;
use crate::{
    codes,
    logic::Constructor,
    plain::{Head, Ty, Types},
    program::{Pattern, Tag},
};

impl Inference<'_, '_> {
    /// `outer` is how many names were bound before the whole pattern.
    pub(super) fn pattern(&mut self, term: &Term, ty: Ty, outer: usize) -> Pattern {
        let node = term.node;
        let (pattern, found) = match &term.kind {
            TermKind::Wildcard => return Pattern::Any,
            TermKind::Var(var) => {
                if self.item.bound[outer..].contains(&var.name) {
                    self.report(codes::REDEFINED, node, format!("this pattern binds `{}` twice", var.name));
                }
                return Pattern::variable(self.bind(var.name, node, ty.into()));
            }
            TermKind::Int(value) => (Pattern::int(value), Types::INT),
            TermKind::Bool(value) => (Pattern::bool(*value), Types::BOOL),
            TermKind::Str(text) => (Pattern::string(text), Types::STRING),
            TermKind::Tuple(parts) => {
                let types = self.parts(node, Head::Tuple, parts.len(), ty);
                return Pattern::tuple(self.patterns(parts, types, outer));
            }
            TermKind::Cons(name, parts) => {
                let Some((fields, found)) = self.constructor(node, *name) else {
                    return self.unreadable_pattern(parts, outer);
                };
                if fields.len() != parts.len() {
                    let (wanted, given) = (counted(fields.len(), "field"), parts.len());
                    self.report(
                        codes::MISMATCH,
                        node,
                        format!("`{name}` has {wanted}, but this pattern has {given}"),
                    );
                    return self.unreadable_pattern(parts, outer);
                }
                self.agree(node, found, ty);
                let family = Some(self.program.data[&self.constructors[name].data].tags.clone());
                let tag = Tag::Constructor(Constructor { name: *name, arity: parts.len() });
                return Pattern::Case { tag, family, fields: self.patterns(parts, fields, outer) };
            }
            TermKind::Functional(form) if let Functional::Record { fields, .. } = &**form => {
                let types = self.row(node, fields, true, ty);
                let fields = fields
                    .iter()
                    .zip(types)
                    .map(|((name, field), ty)| (*name, self.pattern(field, ty, outer)));
                return Pattern::Record(fields.collect());
            }
            _ => return self.unreadable_pattern(&[], outer),
        };
        self.agree(node, found, ty);
        pattern
    }

    fn patterns(&mut self, parts: &[Term], types: Vec<Ty>, outer: usize) -> Vec<Pattern> {
        parts.iter().zip(types).map(|(part, ty)| self.pattern(part, ty, outer)).collect()
    }

    /// Still binds the variables, so that the arm's body gets no errors for them.
    fn unreadable_pattern(&mut self, parts: &[Term], outer: usize) -> Pattern {
        self.item.errors += 1;
        let types = parts.iter().map(|_| self.program.types.unknown()).collect();
        self.patterns(parts, types, outer);
        Pattern::Any
    }
}
