//! Expressions, patterns and types, from trees that have no syntax error.

use model::{
    Arm, Fault, Formula, FormulaKind, Functional, Module, NodeId, Prim, Relation, SourceMap, Symbol, Term,
    TermKind, Type, Var,
};
use rustc_hash::FxHashSet;
use syntax::{
    SYNTAX, TextRange,
    fun::{FunKind, Node, is_capitalised},
};

pub(super) struct Lowering {
    pub map: SourceMap,
    pub faults: Vec<Fault<TextRange>>,
    /// The local variables in scope.
    scope: Vec<Symbol>,
}

/// The node's own last word.
pub(super) fn word(node: &Node) -> Symbol {
    Symbol::new(
        syntax::own_tokens(node)
            .filter(|token| token.kind() == FunKind::Word)
            .last()
            .as_ref()
            .map_or("", |it| it.text()),
    )
}

pub(super) fn is_type(node: &Node) -> bool {
    use FunKind::*;
    matches!(node.kind(), NamedType | ArrowType | RefinedType | RecordType | GroupType)
}

/// A variable that no name of the user's can refer to.
fn anonymous() -> Term {
    TermKind::Var(Var::named(Symbol::new(&Module::MARK.to_string()))).into()
}

impl Lowering {
    pub fn new(whole: TextRange, faults: Vec<Fault<TextRange>>) -> Lowering {
        Lowering { map: SourceMap::new(whole), faults, scope: Vec::new() }
    }

    pub fn place(&mut self, node: &Node) -> NodeId {
        self.map.add(node.text_range())
    }

    fn placed(&mut self, node: &Node, kind: TermKind) -> Term {
        Term { node: self.place(node), kind }
    }

    fn refuse(&mut self, node: &Node, message: impl Into<String>) -> TermKind {
        self.faults.push(Fault::new(SYNTAX, node.text_range(), message));
        TermKind::Missing
    }

    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = inner(self);
        self.scope.truncate(outer);
        result
    }

    pub fn term(&mut self, node: &Node) -> Term {
        let children: Vec<Node> = node.children().collect();
        let operator = syntax::own_tokens(node).next().map_or(FunKind::End, |token| token.kind());
        let kind = match (node.kind(), &children[..]) {
            (FunKind::Name, _) => match word(node) {
                name if self.scope.contains(&name) => TermKind::Var(Var::named(name)),
                name if is_capitalised(&name) => TermKind::Cons(name, Vec::new()),
                name => TermKind::Call(name, Vec::new()),
            },
            (FunKind::Group, [inner]) if inner.kind() != FunKind::Annotated => return self.term(inner),
            (FunKind::Group, [inner]) => self.term(inner).kind,
            (FunKind::Lambda, [parameter, body]) => self.scoped(|this| this.lambda(parameter, body)),
            (FunKind::Annotated, [ty, term] | [term, ty]) if is_type(ty) => {
                TermKind::from(Functional::Annotated { term: self.term(term), annotation: self.ty(ty) })
            }
            (FunKind::Let, [name, value, body]) => {
                let recursive = syntax::own_tokens(node).any(|token| token.kind() == FunKind::Keyword);
                self.scoped(|this| this.binding(name, recursive, value, body))
            }
            (FunKind::If, parts) => {
                TermKind::Prim(Prim::If, parts.iter().map(|part| self.term(part)).collect())
            }
            (FunKind::Match, [scrutinee, arms @ ..]) => {
                let scrutinee = self.term(scrutinee);
                TermKind::from(Functional::Match {
                    scrutinee,
                    arms: arms.iter().filter_map(|arm| self.arm(arm)).collect(),
                })
            }
            (FunKind::Binary, [left, right]) if operator != FunKind::Cons => {
                let parts = [self.term(left), self.term(right)];
                match infix(operator) {
                    Some(prim) => TermKind::Prim(prim, parts.into()),
                    None => TermKind::from(Functional::Implies(parts)),
                }
            }
            (FunKind::Prefix, [operand]) => TermKind::Prim(
                if operator == FunKind::Bang { Prim::Not } else { Prim::Neg },
                vec![self.term(operand)],
            ),
            (FunKind::Apply, [function, argument]) => match (self.term(function), self.term(argument)) {
                (Term { kind: TermKind::Cons(name, mut parts), .. }, argument) => {
                    parts.push(argument);
                    TermKind::Cons(name, parts)
                }
                (function, argument) => TermKind::Prim(Prim::Apply, vec![function, argument]),
            },
            (FunKind::Field, [record]) => {
                TermKind::from(Functional::Field { record: self.term(record), name: word(node) })
            }
            _ => self.value(node, &children, Self::term),
        };
        self.placed(node, kind)
    }

    /// The forms that are the same in expressions and in patterns.
    fn value(&mut self, node: &Node, children: &[Node], part: fn(&mut Self, &Node) -> Term) -> TermKind {
        let list = |name: &str, parts| TermKind::Cons(Symbol::new(name), parts);
        let first = syntax::own_tokens(node).next();
        match (node.kind(), first.as_ref().map(|token| (token.kind(), token.text())), children) {
            (FunKind::Literal, Some((FunKind::Number, digits)), _) => {
                const MOST_DIGITS: usize = 100_000;
                match Some(digits)
                    .filter(|digits| digits.len() <= MOST_DIGITS)
                    .and_then(|digits| digits.parse().ok())
                {
                    Some(value) => TermKind::Int(value),
                    None => self.refuse(node, format!("a number may have at most {MOST_DIGITS} digits")),
                }
            }
            (FunKind::Literal, Some((FunKind::Text, quoted)), _) => TermKind::Str(notation::unquote(quoted)),
            (FunKind::Literal, Some((kind, _)), _) => TermKind::Bool(kind == FunKind::True),
            (FunKind::Group, _, parts) => {
                TermKind::Tuple(parts.iter().map(|each| part(self, each)).collect())
            }
            (FunKind::List, _, []) => list("Nil", Vec::new()),
            (FunKind::List, _, [last]) => {
                let end = self.placed(node, list("Nil", Vec::new()));
                list("Cons", vec![part(self, last), end])
            }
            (FunKind::List, _, parts) | (FunKind::Binary, Some((FunKind::Cons, _)), parts) => {
                list("Cons", parts.iter().map(|each| part(self, each)).collect())
            }
            (FunKind::Record, _, parts) => {
                let (base, entries) = parts.split_at(usize::from(parts[0].kind() != FunKind::Entry));
                let base = base.first().map(|base| part(self, base));
                TermKind::from(Functional::Record { base, fields: self.entries(entries, part) })
            }
            _ => self.refuse(node, "this is not a pattern"),
        }
    }

    /// `x` alone is short for `x = x`.
    fn entries<T>(&mut self, entries: &[Node], value: fn(&mut Self, &Node) -> T) -> Vec<(Symbol, T)> {
        let (mut fields, mut seen) = (Vec::new(), FxHashSet::default());
        for (name, last) in entries.iter().filter_map(|entry| entry.first_child().zip(entry.last_child())) {
            if seen.insert(word(&name)) {
                fields.push((word(&name), value(self, &last)));
            } else {
                self.refuse(&name, format!("the field `{}` is given twice", word(&name)));
            }
        }
        fields
    }

    fn pattern(&mut self, node: &Node) -> Term {
        let children: Vec<Node> = node.children().collect();
        let kind = match (node.kind(), &children[..]) {
            (FunKind::Name, _) if word(node) == "_" => TermKind::Wildcard,
            (FunKind::Name, _) if is_capitalised(&word(node)) => TermKind::Cons(word(node), Vec::new()),
            (FunKind::Name, _) => return self.variable(node),
            (FunKind::Group, [inner]) => return self.pattern(inner),
            (FunKind::Prefix, [operand])
                if syntax::own_tokens(node).any(|token| token.kind() == FunKind::Minus) =>
            {
                match self.pattern(operand).kind {
                    TermKind::Int(value) => TermKind::Int(-value),
                    _ => self.refuse(node, "this is not a pattern"),
                }
            }
            (FunKind::Apply, [head, field]) => match (self.pattern(head).kind, self.pattern(field)) {
                (TermKind::Cons(name, mut fields), field) => {
                    fields.push(field);
                    TermKind::Cons(name, fields)
                }
                (TermKind::Missing, _) => TermKind::Missing,
                _ => self.refuse(
                    head,
                    "only a constructor, which has a capital letter, takes fields in a pattern",
                ),
            },
            (FunKind::Record, [base, ..]) if base.kind() != FunKind::Entry => {
                self.refuse(node, "this is not a pattern")
            }
            _ => self.value(node, &children, Self::pattern),
        };
        self.placed(node, kind)
    }

    fn variable(&mut self, name: &Node) -> Term {
        self.scope.push(word(name));
        self.placed(name, TermKind::Var(Var::named(word(name))))
    }

    fn arm(&mut self, arm: &Node) -> Option<Arm> {
        let (pattern, body) = arm.first_child().zip(arm.last_child())?;
        let guard = pattern.next_sibling().filter(|next| *next != body);
        Some(self.scoped(|this| Arm {
            pattern: this.pattern(&pattern),
            guard: guard.map(|guard| this.term(&guard)),
            body: this.term(&body),
        }))
    }

    /// `match scrutinee with pattern -> body`
    fn take_apart(&mut self, scrutinee: Term, pattern: &Node, body: &Node) -> TermKind {
        let arm = Arm { pattern: self.pattern(pattern), guard: None, body: self.term(body) };
        TermKind::from(Functional::Match { scrutinee, arms: vec![arm] })
    }

    fn lambda(&mut self, parameter: &Node, body: &Node) -> TermKind {
        let (mut parameter, mut annotation) = (parameter.clone(), Type::Unstated);
        loop {
            match (parameter.kind(), &parameter.children().collect::<Vec<_>>()[..]) {
                (FunKind::Group, [inner]) => parameter = inner.clone(),
                (FunKind::Annotated, [inner, ty]) if annotation == Type::Unstated => {
                    (parameter, annotation) = (inner.clone(), self.ty(ty));
                }
                _ => break,
            }
        }
        if parameter.kind() == FunKind::Name {
            return TermKind::from(Functional::Lambda {
                parameter: self.variable(&parameter),
                annotation,
                body: self.term(body),
            });
        }
        let whole = self.placed(&parameter, anonymous().kind);
        let body = self.take_apart(whole.clone(), &parameter, body).into();
        TermKind::from(Functional::Lambda { parameter: whole, annotation, body })
    }

    fn binding(&mut self, name: &Node, recursive: bool, value: &Node, body: &Node) -> TermKind {
        let is_function = |value: &Node| {
            let mut inner = std::iter::successors(Some(value.clone()), |outer| {
                outer
                    .children()
                    .find(|child| !is_type(child))
                    .filter(|_| matches!(outer.kind(), FunKind::Annotated | FunKind::Group))
            });
            inner.any(|inner| inner.kind() == FunKind::Lambda)
        };
        if recursive && !(name.kind() == FunKind::Name && is_function(value)) {
            return self
                .refuse(name, "`let rec` must give a name to a function, as in `let rec f = \\x -> …`");
        }
        if name.kind() != FunKind::Name {
            let value = self.term(value);
            return self.take_apart(value, name, body);
        }
        let early = recursive.then(|| self.variable(name));
        let value = self.term(value);
        let name = early.unwrap_or_else(|| self.variable(name));
        TermKind::from(Functional::Let { name, recursive, value, body: self.term(body) })
    }

    pub fn ty(&mut self, node: &Node) -> Type {
        let children: Vec<Node> = node.children().collect();
        let named = |entry: &Node| {
            entry.first_child().zip(entry.last_child()).filter(|_| entry.kind() == FunKind::Entry)
        };
        match (node.kind(), &children[..]) {
            (FunKind::NamedType, arguments) => match (word(node).as_str(), arguments) {
                ("Int", []) => Type::Named(Type::INT.into()),
                ("Bool", []) => Type::Named(Type::BOOL.into()),
                ("String", []) => Type::Named(Type::STRING.into()),
                (name, _) if !is_capitalised(name) => Type::Variable(self.place(node), name.into()),
                (name, _) => Type::Data(
                    self.place(node),
                    name.into(),
                    arguments.iter().map(|it| self.ty(it)).collect(),
                ),
            },
            (FunKind::GroupType, [inner]) => self.ty(inner),
            (FunKind::GroupType, parts) => Type::Tuple(parts.iter().map(|part| self.ty(part)).collect()),
            (FunKind::RecordType, entries) => Type::Record(self.entries(entries, Self::ty)),
            (FunKind::ArrowType, [parameter, result]) => self.scoped(|this| {
                let (name, parameter) =
                    named(parameter).map_or((None, parameter.clone()), |(name, ty)| (Some(word(&name)), ty));
                let parameter = Box::new(this.ty(&parameter));
                this.scope.extend(name);
                Type::Arrow { name, parameter, result: Box::new(this.ty(result)) }
            }),
            (FunKind::RefinedType, [entry, predicate]) if let Some((name, base)) = named(entry) => self
                .scoped(|this| {
                    let (variable, base) = (word(&name), Box::new(this.ty(&base)));
                    this.scope.push(variable);
                    let predicate = this.term(predicate);
                    let predicate =
                        Formula { node: predicate.node, kind: FormulaKind::Holds(Box::new(predicate)) };
                    Type::Refined { variable, base, predicate }
                }),
            _ => Type::Unstated,
        }
    }
}

fn infix(operator: FunKind) -> Option<Prim> {
    Some(match operator {
        FunKind::Or => Prim::Or,
        FunKind::And => Prim::And,
        FunKind::Equal => Prim::Test(Relation::Equal),
        FunKind::Unequal => Prim::Test(Relation::Unequal),
        FunKind::Less => Prim::Test(Relation::Less),
        FunKind::AtMost => Prim::Test(Relation::AtMost),
        FunKind::Greater => Prim::Test(Relation::Greater),
        FunKind::AtLeast => Prim::Test(Relation::AtLeast),
        FunKind::Plus => Prim::Add,
        FunKind::Minus => Prim::Sub,
        FunKind::Star => Prim::Mul,
        _ => return None,
    })
}
