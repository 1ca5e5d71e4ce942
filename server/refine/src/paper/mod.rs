//! From the metafunctions and rules of a `.lan` file to a [`Program`].
//!
//! A function becomes lambdas around one `match`, and a rule a list of conditions. What the logic
//! cannot express, such as a judgment or a substitution, becomes an opaque value whose parts are
//! still checked.

mod clause;
mod formula;
mod sorts;
mod term;

use std::rc::Rc;

use model::{
    Claim, Fault, Formula, FormulaKind, Function, ItemId, Language, Mode, NodeId, Role, Symbol, Term,
    TermKind, Test, Type, Var, graph::components,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::{
    sorts::Slot,
    term::{Key, Position},
};
use crate::{
    codes,
    logic::Op,
    plain::{Ty, Types},
    program::{Expr, Global, GlobalId, Kind, LocalId, Program, Rule, Style, Tag, Written, WrittenKind},
};

/// Adds all the language's own functions, and those of its rules that are `wanted`.
pub(crate) fn translate(
    language: &Language,
    wanted: &dyn Fn(ItemId) -> bool,
    program: &mut Program,
    faults: &mut Vec<Fault>,
) {
    let defined: FxHashMap<ItemId, GlobalId> =
        (program.globals.iter().map(|global| global.at.item).zip(0..)).collect();
    let (first, first_mention) = (program.globals.len(), program.mentions.len());
    let own: Vec<&Function> =
        language.functions.iter().map(|it| &**it).filter(|it| !defined.contains_key(&it.id)).collect();
    let imported = language.functions.iter().filter_map(|it| Some((it.name, *defined.get(&it.id)?)));
    let functions = imported.chain(own.iter().map(|function| function.name).zip(first..)).collect();
    let declared = language.grammar.categories.iter().filter(|category| category.subset_of.is_none());
    let productions =
        declared.flat_map(|category| &category.productions).filter_map(|it| it.term.as_cons()).collect();
    let (types, refinements, families, item) = Default::default();
    let mut this =
        Translation { language, program, faults, functions, productions, types, refinements, families, item };

    own.iter().for_each(|function| this.declare(function));
    for category in &language.grammar.categories {
        this.refine_category(category);
    }
    let by_categories: Vec<GlobalId> =
        this.program.mentions[first_mention..].iter().map(|it| it.global).collect();
    let mut edges = Vec::new();
    for (id, function) in (first..).zip(own) {
        let mentions = this.program.mentions.len();
        this.function(id, function);
        let mut used: Vec<GlobalId> = this.program.mentions[mentions..].iter().map(|it| it.global).collect();
        this.program.globals[id].body.walk(&mut |expr| used.extend(expr.as_global()));
        edges.push(used.into_iter().filter_map(|id| id.checked_sub(first)).collect());
    }
    let roots: Vec<usize> = by_categories.into_iter().filter_map(|id| id.checked_sub(first)).collect();
    let groups = components(&edges, &roots).into_iter();
    this.program.groups.extend(groups.map(|group| group.into_iter().map(|index| first + index).collect()));

    let hides_calls = !language.grammar.lexicon.declared && !language.functions.is_empty();
    let any_may_owe = hides_calls || !this.refinements.is_empty();
    for rule in language.rules.iter().filter(|rule| wanted(rule.id) && (any_may_owe || computes(rule))) {
        this.rule(rule);
    }
    if !this.refinements.is_empty() {
        language.tests.iter().filter(|test| wanted(test.id)).for_each(|test| this.test(test));
    }
}

/// Whether the rule has anything to check, where no sort is refined.
fn computes(rule: &model::Rule) -> bool {
    rule.formulas().any(|formula| {
        !matches!(formula.kind, FormulaKind::Judgment(..))
            || formula.any_term(|term| matches!(term.kind, TermKind::Call(..) | TermKind::Prim(..)))
    })
}

struct Translation<'a, 'c> {
    language: &'a Language,
    program: &'a mut Program<'c>,
    faults: &'a mut Vec<Fault>,
    functions: FxHashMap<Symbol, GlobalId>,
    /// The slots of each constructor.
    productions: FxHashMap<Symbol, &'a [Term]>,
    types: FxHashMap<Symbol, Ty>,
    refinements: FxHashMap<Symbol, Rc<Written>>,
    families: FxHashMap<Symbol, Option<Rc<[Tag]>>>,
    item: Item,
}

/// The state within one rule, clause or signature.
#[derive(Default)]
struct Item {
    id: ItemId,
    /// The metavariables in order of first use, with their categories.
    locals: indexmap::IndexMap<Key, (LocalId, Option<Symbol>), rustc_hash::FxBuildHasher>,
    /// The names of the metavariables and families that matching or an equation gives a value.
    bound: FxHashSet<Symbol>,
    /// The sides of equations that are patterns.
    patterns: FxHashSet<*const Term>,
    /// Those of the bound names that an equation computes, and that so must be shown to be of their sort.
    computed: FxHashSet<Symbol>,
    /// The names that are matched in a place of their own refined sort, which vouches for them.
    vouched: FxHashSet<Symbol>,
    /// The metavariables of a refined sort that are matched in any other place.
    narrowed: Vec<(Key, NodeId)>,
    /// That an index is within its range, for each range.
    ranges: Vec<Expr>,
    in_predicate: bool,
    /// Whether the formula so far might fail in a way that its translation does not show.
    inexact: bool,
    /// The functions that it calls.
    callees: Vec<GlobalId>,
    broken: bool,
}

impl Translation<'_, '_> {
    fn start(&mut self, id: ItemId) {
        self.item = Item { id, ..Item::default() };
    }

    fn declare(&mut self, function: &Function) {
        let mut ty = self.plain(function.result.sort());
        let mut body = Expr::opaque(NodeId::WHOLE, ty);
        for parameter in function.parameters.iter().rev() {
            let from = self.plain(parameter.sort());
            let name =
                if let Type::Refined { variable, .. } = parameter { *variable } else { Symbol::new("") };
            let local = self.program.local(name, NodeId::WHOLE, from);
            ty = self.program.types.arrow(from, ty);
            body = Expr { node: NodeId::WHOLE, ty, kind: Kind::Lambda(local, None, Box::new(body)) };
        }
        let (at, role, scheme) = (function.id.whole(), Role::Named(function.name), ty.into());
        self.program.globals.push(Global {
            at,
            role,
            style: Style::Paper,
            signature: None,
            scheme,
            body,
            broken: false,
        });
    }

    fn function(&mut self, id: GlobalId, function: &Function) {
        self.start(function.id);
        let signature = self.signature(&function.parameters, &function.result);
        let mut broken = self.item.broken;
        let mut arms = Vec::new();
        for clause in &function.clauses {
            self.start(function.id);
            arms.push(self.clause(function, clause));
            broken |= self.item.broken;
        }
        let Program { globals, locals, .. } = &mut *self.program;
        let global = &mut globals[id];
        let parameters = global.body.under_lambdas().0.into_iter();
        let parameters = parameters.map(|local| Expr {
            node: NodeId::WHOLE,
            ty: locals[local].ty,
            kind: Kind::Local(local),
        });
        let scrutinee =
            Expr { node: NodeId::WHOLE, ty: Types::STRING, kind: Kind::Tuple(parameters.collect()) };
        let mut body = &mut global.body;
        while let Expr { kind: Kind::Lambda(_, _, inner), .. } = body {
            body = inner;
        }
        body.kind = Kind::Match(Box::new(scrutinee), arms);
        (global.signature, global.broken) = (Some(signature), broken);
    }

    /// A parameter's variable is in scope in the types after it.
    fn signature(&mut self, parameters: &[Type], result: &Type) -> Written {
        let [first, rest @ ..] = parameters else { return self.written(result) };
        let parameter = self.written(first);
        let local = match first {
            Type::Refined { variable, base, .. } => Some(self.rebind(*variable, base.sort())),
            _ => None,
        };
        let result = self.signature(rest, result);
        let ty = self.program.types.arrow(parameter.ty, result.ty);
        Written { ty, kind: WrittenKind::Arrow(local, Box::new([parameter, result])) }
    }

    fn rebind(&mut self, name: Symbol, category: Option<Symbol>) -> LocalId {
        self.item.locals.shift_remove(&(name, None));
        self.local(Var { name, category }, None)
    }

    fn written(&mut self, ty: &Type) -> Written {
        let Type::Refined { variable, base, predicate } = ty else {
            let refined = self.refinement(ty.sort());
            return refined.map_or_else(
                || Written { ty: self.plain(ty.sort()), kind: WrittenKind::Plain },
                Rc::unwrap_or_clone,
            );
        };
        let (local, base) = (self.rebind(*variable, base.sort()), self.written(base));
        let in_scope = self.item.locals.len();
        self.item.in_predicate = true;
        let expr = self.formula(predicate);
        self.item.in_predicate = false;
        let stray = self.item.locals.split_off(in_scope).into_keys().next();
        let refusal = match stray {
            Some((name, _)) => Err((predicate.node, format!("`{name}` is not in scope in this predicate"))),
            None => {
                self.program.admit_predicate(self.item.id, &expr).map_err(|(node, why)| (node, why.into()))
            }
        };
        if let Err((node, message)) = refusal {
            self.report(codes::ILL_FORMED, node, message);
            return base;
        }
        Written { ty: base.ty, kind: WrittenKind::Refined(local, Box::new(base), Box::new(expr)) }
    }

    fn report(&mut self, code: model::Code, node: NodeId, message: String) {
        self.item.broken = true;
        self.faults.push(Fault::new(code, self.item.id.at(node), message));
    }

    fn rule(&mut self, rule: &model::Rule) {
        let Some((judgment, places)) = rule.conclusion.as_judgment() else { return };
        self.start(rule.id);
        let slots = self.places(judgment, places.len());
        let is_output = |index: usize| slots[index].1 == Mode::Out;
        let inputs = places.iter().enumerate().filter(|(index, _)| !is_output(*index));
        inputs.for_each(|(_, term)| self.bind(term));
        let premises: Vec<_> = rule.premises.iter().flat_map(conjuncts).collect();
        self.find_flow(&premises);

        let (mut conditions, mut outputs) = (Vec::new(), Vec::new());
        for (index, term) in places.iter().enumerate() {
            if is_output(index) {
                outputs.push(self.term(term, slots[index].0, Position::Built));
            } else {
                let input = self.term(term, slots[index].0, Position::Matched);
                conditions.push(boolean(term.node, Kind::Opaque(vec![input])));
            }
        }
        for premise in &premises {
            conditions.push(self.formula(premise));
        }
        conditions.splice(..0, self.sort_facts(&[]));
        conditions.extend(self.sort_debts());
        let compares = |premise: &&&Formula| {
            premise.any(|part| matches!(part.kind, FormulaKind::Relation(..) | FormulaKind::Holds(_)))
        };
        let locals = self.item.locals.iter();
        let rule = Rule {
            id: rule.id,
            locals: locals.clone().map(|(_, (local, _))| *local).collect(),
            members: locals.filter(|((_, index), _)| index.is_some()).map(|(_, (local, _))| *local).collect(),
            side_conditions: premises.iter().filter(compares).map(|premise| premise.node).collect(),
            conditions,
            outputs,
        };
        self.program.rules.extend((!self.item.broken).then_some(rule));
    }

    /// A test is run, so it owes only that its literals are of their sorts, as the rules assume.
    fn test(&mut self, test: &Test) {
        self.start(test.id);
        let mut parts = Vec::new();
        match &test.claim {
            Claim::Holds(formula) => parts.push(self.formula(formula)),
            Claim::Only(formulas) => parts.extend(formulas.iter().map(|formula| self.formula(formula))),
            Claim::Stuck(terms) => parts.extend(self.built(terms)),
            Claim::Behaves(input, _) => parts.extend(self.built(input.terms())),
        }
        for given in &test.given {
            parts.push(self.term(&given.value, Slot::Sort(Some(given.category)), Position::Built));
        }
        let mut outputs = Vec::new();
        for part in &parts {
            part.walk(&mut |expr| {
                if matches!(&expr.kind, Kind::Owes(inner, ..) if matches!(inner.kind, Kind::Int(_))) {
                    outputs.push(expr.clone());
                }
            });
        }
        self.program.literals.push((test.id, outputs));
    }

    fn built(&mut self, terms: &[Term]) -> Vec<Expr> {
        terms.iter().map(|term| self.term(term, Slot::Sort(None), Position::Built)).collect()
    }

    fn places(&self, judgment: Symbol, count: usize) -> Vec<(Slot<'static>, Mode)> {
        let declared = self.language.grammar.judgment(&judgment).map_or(&[][..], |judgment| &judgment.places);
        let places = declared.iter().map(|place| (Slot::Sort(place.var.category), place.mode));
        places.chain(std::iter::repeat((Slot::Sort(None), Mode::Any))).take(count).collect()
    }

    /// That each metavariable which matching binds, those in `except` aside, belongs to its refined sort.
    fn sort_facts(&self, except: &[LocalId]) -> Vec<Expr> {
        let Item { locals, computed, vouched, narrowed, .. } = &self.item;
        let is_owed = |name: &Symbol| {
            computed.contains(name)
                || (!vouched.contains(name) && narrowed.iter().any(|((own, _), _)| own == name))
        };
        let matched =
            locals.iter().filter(|((name, _), (local, _))| !is_owed(name) && !except.contains(local));
        let facts = matched.filter_map(|(_, (local, category))| {
            let member = self.use_of(*local, NodeId::WHOLE);
            let known = Expr {
                kind: Kind::Has(Box::new(member.clone()), self.refinement(*category)?),
                ..member.clone()
            };
            Some(boolean(NodeId::WHOLE, Kind::Op(Op::Equal, vec![known, member])))
        });
        facts.collect()
    }

    /// Matching tests no predicate, so a metavariable that no place vouches for owes its own.
    fn sort_debts(&self) -> Vec<Expr> {
        let Item { locals, computed, vouched, narrowed, ranges, .. } = &self.item;
        let mut seen = FxHashSet::default();
        let owing = narrowed
            .iter()
            .filter(|(key, _)| !vouched.contains(&key.0) && !computed.contains(&key.0) && seen.insert(key));
        let debts = owing.filter_map(|(key, node)| {
            let (local, category) = locals[key];
            let debt = self.owes(*node, self.use_of(local, NodeId::WHOLE), category?)?;
            if key.1.is_none() || ranges.is_empty() {
                return Some(debt);
            }
            let in_range = joined(NodeId::WHOLE, Op::Or, ranges.iter().cloned());
            Some(boolean(NodeId::WHOLE, Kind::Op(Op::Implies, vec![in_range, debt])))
        });
        debts.collect()
    }

    /// A condition that always holds, but owes that `value` is of the refined sort.
    fn owes(&self, node: NodeId, value: Expr, category: Symbol) -> Option<Expr> {
        let sort = self.refinement(Some(category))?;
        let owes = Expr { node, ty: sort.ty, kind: Kind::Owes(Box::new(value.clone()), sort, category) };
        Some(boolean(NodeId::WHOLE, Kind::Op(Op::Equal, vec![owes, value])))
    }
}

fn boolean(node: NodeId, kind: Kind) -> Expr {
    Expr { node, ty: Types::BOOL, kind }
}

/// Joins conditions with `And` or `Or`.
fn joined(node: NodeId, op: Op, parts: impl IntoIterator<Item = Expr>) -> Expr {
    let joined =
        parts.into_iter().reduce(|left, right| boolean(node, Kind::Op(op.clone(), vec![left, right])));
    joined.unwrap_or_else(|| boolean(node, Kind::Bool(op == Op::And)))
}

/// What an `∃` binds is not in scope outside it.
fn conjuncts(formula: &Formula) -> Vec<&Formula> {
    formula.conjuncts_but(|part| matches!(part.kind, FormulaKind::Exists(..)))
}
