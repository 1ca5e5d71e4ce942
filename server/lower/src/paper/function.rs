//! Metafunctions, and the refinement types of their signatures and of categories.

use model::wording::counted;
use model::{Fault, FormulaKind, Function, Grammar, Symbol, Type, Var};
use notation::{Context, Mode, Parser, Signature, mixfix};
use syntax::lan::ast;

use super::scope::{builtin_sort, category};
use super::{MALFORMED_ITEM, OpenScope, part};
use crate::Sink;

/// A sort that names no category is left open here, and reported by [`lower`].
pub(super) fn signature(grammar: &Grammar, written: &ast::Function) -> Signature {
    let sort = |written: &ast::Type| {
        let (ast::Type::Named(name) | ast::Type::Refined { base: name, .. }) = written;
        category(grammar, *name).ok()
    };
    let parameters = written.parameters.iter().map(sort).collect();
    Signature { name: written.name.text.into(), parameters, result: sort(&written.result) }
}

pub(super) fn lower(scope: &OpenScope, written: &ast::Function, sink: &mut Sink) -> Option<Function> {
    let mut locals = Vec::new();
    let types = written.parameters.iter().chain([&written.result]);
    let types: Vec<_> =
        types.map(|it| lower_type(&scope.grammar, &scope.parser, it, &mut locals, sink)).collect();
    let mut parameters: Vec<Type> = types.into_iter().collect::<Option<_>>()?;
    let result = parameters.pop()?;

    let name = Symbol::new(written.name.text);
    let places = mixfix::pieces(&name).map(|pieces| pieces.iter().filter(|it| **it == mixfix::PLACE).count());
    if let Some(places) = places.filter(|places| *places != parameters.len()) {
        let (places, sorts) = (counted(places, "place"), counted(parameters.len(), "parameter"));
        let message = format!("this notation has {places}, but the function has {sorts}");
        sink.report(
            Fault::new(MALFORMED_ITEM, written.name.range, message).help("write one `_` for each argument"),
        );
        return None;
    }
    let context = scope.rule_context();
    let read = |clause: &ast::Span| sink.read(|map| scope.parser.clause(name, *clause, &context, map));
    let clauses: Vec<_> = written.clauses.iter().map(read).collect();
    let mut clauses: Vec<model::Clause> = clauses.into_iter().collect::<Option<_>>()?;
    for clause in &mut clauses {
        let terms = clause.patterns.iter_mut().chain([&mut clause.body]);
        super::first_member::identify(terms.collect(), clause.guard.iter_mut().collect());
        super::implied::in_clause(&scope.grammar, clause);
    }
    Some(Function { id: sink.id, name, parameters, result, clauses })
}

/// A refinement's variable joins `locals`, since later types of the signature may mention it.
fn lower_type(
    grammar: &Grammar,
    parser: &Parser,
    written: &ast::Type,
    locals: &mut Vec<Var>,
    sink: &mut Sink,
) -> Option<Type> {
    match *written {
        ast::Type::Named(name) => sink.read(|_| category(grammar, name)).map(Type::Named),
        ast::Type::Refined { variable, base, predicate, .. } => {
            let (variable, sort) = (Symbol::new(variable.text), sink.read(|_| category(grammar, base))?);
            locals.retain(|local| local.name != variable);
            locals.push(Var { name: variable, category: Some(sort) });
            let context = Context { locals, ..Context::new(Mode::Rule) };
            let predicate = match predicate {
                Some(predicate) => sink.read(|map| parser.formula(predicate, &context, map))?,
                None => FormulaKind::And(Vec::new()).into(),
            };
            Some(Type::Refined { variable, base: Box::new(Type::Named(sort)), predicate })
        }
    }
}

/// The sole production of `Byte b ::= { k : Int | 0 ≤ k ∧ k < 256 }`.
pub(super) struct Refinement<'t> {
    written: ast::Type<'t>,
    builtin: ast::Span<'t>,
}

impl<'t> Refinement<'t> {
    /// The whole, the variable, the base and the predicate of a line that has this shape.
    fn parts(line: &ast::GrammarLine<'t>) -> Option<[ast::Span<'t>; 4]> {
        let [ast::Form { body, .. }] = line.productions[..] else { return None };
        let end = body.text.strip_prefix('{')?.strip_suffix('}')?.len() + 1;
        let colon = body.text.find(':')?;
        let bar = colon + body.text[colon..].find('|')?;
        Some([body, part(body, 1, colon), part(body, colon + 1, bar), part(body, bar + 1, end)])
    }

    pub fn of(line: &ast::GrammarLine<'t>) -> Option<Refinement<'t>> {
        let [body, variable, base, predicate] = Refinement::parts(line)?;
        let builtin = ast::Span { text: builtin_sort(base.text)?, range: base.range };
        Some(Refinement {
            written: ast::Type::Refined { range: body.range, variable, base, predicate: Some(predicate) },
            builtin,
        })
    }

    /// The production that the category has, its predicate aside.
    pub fn builtin(&self) -> ast::Span<'t> {
        self.builtin
    }
}

/// Gives the refined categories their predicates, which can be read only once there is a grammar.
pub(super) fn refine_categories(
    grammar: &mut Grammar,
    signatures: &[Signature],
    declarations: &mut [(ast::Item, Sink)],
) {
    let mut parser = None;
    for (item, sink) in declarations {
        let ast::Item::Grammar(line) = item else { continue };
        let Some(refinement) = Refinement::of(line) else {
            let base = Refinement::parts(line).map(|[_, _, base, _]| base);
            if let Some(base) = base.filter(|base| grammar.category(base.text).is_some()) {
                let message =
                    format!("a category can refine only `Int`, `Bool` or `String`, not `{}`", base.text);
                let help = "refine it in the signatures of the functions that need it";
                sink.report(Fault::new(notation::BAD_DECLARATION, base.range, message).help(help));
            }
            continue;
        };
        let parser = parser.get_or_insert_with(|| Parser::new(&grammar.clone().into(), signatures));
        let refined = lower_type(grammar, parser, &refinement.written, &mut Vec::new(), sink);
        if let Some(category) = grammar.categories.iter_mut().find(|category| category.id == sink.id) {
            category.refinement = refined;
        }
    }
}
