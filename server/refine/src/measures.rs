//! Which functions the logic may speak of.
//!
//! A *measure* is first-order and terminates by structural recursion, which the size-change
//! principle decides: on every cycle of calls, some argument must become a part of itself. The
//! equations of such a function have a model, so assuming them proves nothing false.

use std::collections::BTreeSet;

use model::Budget;
use model::{Prim, Role, Symbol};
use rustc_hash::FxHashMap;

use crate::{
    bounds, coverage,
    logic::{Op, Sort},
    plain::{Head, Ty},
    program::{Expr, GlobalId, Kind, LocalId, Pattern, Program, Style, Tag},
};

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub arity: usize,
    pub recursive: bool,
    /// Its own recursion is structural, whatever the functions that it calls may do.
    pub structural: bool,
    /// It, or a function that it names, has recursion that is not structural, or opens data that may loop.
    pub may_loop: bool,
    /// Why a predicate may not use it.
    pub obstacle: Option<Obstacle>,
    /// It has a result for all arguments of its parameters' types.
    pub total: bool,
    /// The solver is given its definition, and not only its type.
    pub measure: bool,
    /// A number that none of its results is below.
    pub least: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Broken,
    HigherOrder,
    NotStructural,
    /// It opens a binder and returns a term, so two calls may give different names.
    Fresh,
    Calls(GlobalId),
}

pub(crate) fn classify(program: &Program, budget: &Budget) -> Vec<Traits> {
    let arities = program.globals.iter().map(|global| global.body.under_lambdas().0.len());
    let mut traits: Vec<Traits> = arities.map(|arity| Traits { arity, ..Traits::default() }).collect();
    let mut callees = vec![Vec::new(); traits.len()];
    for group in program.groups.iter().take_while(|_| !budget.is_cancelled()) {
        let (mut changes, mut obstacle, mut total) = (BTreeSet::new(), None, true);
        for &id in group {
            let global = &program.globals[id];
            let (parameters, body) = global.body.under_lambdas();
            let sizes =
                parameters.iter().enumerate().map(|(index, local)| (*local, (index, false))).collect();
            let mut scan = Scan {
                traits: &traits,
                budget,
                sizes,
                wholes: FxHashMap::default(),
                calls: Vec::new(),
                first_order: true,
                total: true,
                opens: false,
            };
            scan.expression(body);
            total &= scan.total || global.style == Style::Fun;
            obstacle = obstacle
                .or(global.broken.then_some(Obstacle::Broken))
                .or((!scan.first_order).then_some(Obstacle::HigherOrder))
                .or((scan.opens && Sort::of(&program.types, body.ty) == Sort::Value)
                    .then_some(Obstacle::Fresh));
            for (callee, edges) in scan.calls {
                callees[id].push(callee);
                if group.binary_search(&callee).is_ok() {
                    changes.insert(Change { from: id, to: callee, edges });
                } else {
                    total &= traits[callee].total;
                    obstacle = obstacle.or(traits[callee].obstacle.map(|own| match own {
                        Obstacle::Broken => own,
                        _ => Obstacle::Calls(callee),
                    }));
                }
            }
        }
        let (recursive, structural) = (!changes.is_empty(), terminates(changes, budget));
        let obstacle = obstacle.or((!structural).then_some(Obstacle::NotStructural));
        let total = total && obstacle.is_none();
        let mut may_loop = !structural;
        for &id in group {
            may_loop |= callees[id].iter().any(|callee| traits[*callee].may_loop);
            program.globals[id].body.walk(&mut |expr| {
                may_loop |= match &expr.kind {
                    Kind::Let { recursive, .. } => *recursive,
                    Kind::Match(scrutinee, _) => holds_loop(program, scrutinee.ty, &mut budget.part(1_000)),
                    _ => false,
                }
            });
        }
        for &id in group {
            traits[id] = Traits { recursive, structural, may_loop, obstacle, total, ..traits[id] };
        }
        if recursive && obstacle.is_none() {
            bounds::infer(program, group, &mut traits, budget);
        }
    }

    // The signature of any other function hides its body, as an annotation does.
    let by_nature = program.globals.iter().enumerate().filter(|(id, global)| {
        let result = program.types.head(global.body.under_lambdas().1.ty);
        let counts = traits[*id].recursive && matches!(result, Some(Head::Int | Head::Bool));
        matches!(global.role, Role::Named(_)) && (counts || global.style == Style::Paper)
    });
    let mentioned = program.mentions.iter().map(|mention| mention.global);
    let mut wanted: Vec<GlobalId> = by_nature.map(|(id, _)| id).chain(mentioned).collect();
    while let Some(id) = wanted.pop() {
        if traits[id].obstacle.is_none() && !std::mem::replace(&mut traits[id].measure, true) {
            wanted.extend(&callees[id]);
        }
    }
    traits
}

/// Whether the type has data in it that may loop. One too large to look through is taken to.
fn holds_loop(program: &Program, ty: Ty, budget: &mut Budget) -> bool {
    budget.spend(1).is_err()
        || matches!(program.types.head(ty), Some(Head::Data(name)) if program.data[&name].may_loop)
        || program.types.parts(ty).iter().any(|part| holds_loop(program, *part, budget))
}

/// The index of a parameter, and whether a value is a proper part of it or may be all of it.
type Size = (usize, bool);

/// For pairs of the caller's and the callee's parameters, whether the latter is strictly smaller.
type Edges = BTreeSet<(usize, usize, bool)>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    from: GlobalId,
    to: GlobalId,
    edges: Edges,
}

fn terminates(calls: BTreeSet<Change>, budget: &Budget) -> bool {
    const MOST_PATHS: usize = 5_000;
    let mut paths = calls.clone();
    let mut pending: Vec<Change> = calls.iter().cloned().collect();
    while let Some(path) = pending.pop() {
        let repeats = path.from == path.to && compose(&path.edges, &path.edges) == path.edges;
        let shrinks = path.edges.iter().any(|(from, to, strict)| from == to && *strict);
        if (repeats && !shrinks) || paths.len() > MOST_PATHS || budget.is_cancelled() {
            return false;
        }
        for call in calls.iter().filter(|call| call.from == path.to) {
            let longer = Change { from: path.from, to: call.to, edges: compose(&path.edges, &call.edges) };
            if paths.insert(longer.clone()) {
                pending.push(longer);
            }
        }
    }
    true
}

fn compose(first: &Edges, second: &Edges) -> Edges {
    let mut edges = Edges::new();
    for &(from, middle, strict) in first {
        let next = second.iter().filter(|edge| edge.0 == middle);
        edges.extend(next.map(|&(_, to, also)| (from, to, strict || also)));
    }
    let implied = |&(from, to, strict): &(usize, usize, bool)| !strict && edges.contains(&(from, to, true));
    edges.iter().copied().filter(|edge| !implied(edge)).collect()
}

struct Scan<'a> {
    budget: &'a Budget<'a>,
    traits: &'a [Traits],
    sizes: FxHashMap<LocalId, Size>,
    /// The constructors that patterns took apart, by the variables of their fields.
    wholes: FxHashMap<(Symbol, Vec<LocalId>), Size>,
    calls: Vec<(GlobalId, Edges)>,
    first_order: bool,
    total: bool,
    opens: bool,
}

impl Scan<'_> {
    fn expression(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Global(id) => self.call(*id, &[]),
            Kind::Apply(function, arguments) => {
                match function.kind {
                    Kind::Global(id) => self.call(id, arguments),
                    Kind::Division(_) if arguments.len() == 2 => {}
                    _ => {
                        self.first_order = false;
                        self.expression(function);
                    }
                }
                return arguments.iter().for_each(|argument| self.expression(argument));
            }
            Kind::Lambda(..) | Kind::Division(_) | Kind::Let { recursive: true, .. } => {
                self.first_order = false
            }
            Kind::Let { local, value, .. } => self.sizes.extend(self.size(value).map(|size| (*local, size))),
            Kind::Match(scrutinee, arms) => {
                self.total &= coverage::missing(arms, self.budget).is_ok_and(|missing| missing.is_empty());
                arms.iter().for_each(|arm| self.matched(&arm.pattern, scrutinee));
            }
            Kind::Opaque(_) | Kind::Op(Op::Builtin(Prim::Lookup | Prim::Sum | Prim::Text), _) => {
                self.total = false
            }
            _ => {}
        }
        expr.for_each_child(&mut |child| self.expression(child));
    }

    fn call(&mut self, callee: GlobalId, arguments: &[Expr]) {
        self.first_order &= arguments.len() == self.traits[callee].arity;
        let sizes = arguments
            .iter()
            .enumerate()
            .filter_map(|(to, argument)| self.size(argument).map(|(from, strict)| (from, to, strict)));
        self.calls.push((callee, sizes.collect()));
    }

    fn size(&self, expr: &Expr) -> Option<Size> {
        match &expr.kind {
            Kind::Local(local) => self.sizes.get(local).copied(),
            Kind::Construct(name, fields) => {
                let local =
                    |field: &Expr| if let Kind::Local(local) = field.kind { Some(local) } else { None };
                self.wholes.get(&(*name, fields.iter().map(local).collect::<Option<_>>()?)).copied()
            }
            Kind::Field(record, _) => self.size(record).map(|(index, _)| (index, true)),
            Kind::Annotated(inner, _) | Kind::Owes(inner, ..) | Kind::Has(inner, _) => self.size(inner),
            _ => None,
        }
    }

    fn matched(&mut self, pattern: &Pattern, scrutinee: &Expr) {
        if let (Pattern::Case { tag: Tag::Tuple(_), fields, .. }, Kind::Tuple(parts)) =
            (pattern, &scrutinee.kind)
        {
            fields.iter().zip(parts).for_each(|(field, part)| self.matched(field, part));
        } else if let Some(size) = self.size(scrutinee) {
            self.parts_of(pattern, size);
        }
    }

    fn parts_of(&mut self, pattern: &Pattern, size: Size) {
        let smaller = (size.0, true);
        match pattern {
            Pattern::Any => {}
            Pattern::Bind(local, inner) => {
                self.sizes.insert(*local, size);
                self.parts_of(inner, size);
            }
            Pattern::Within { inner, .. } => self.parts_of(inner, size),
            Pattern::Open(_, inner) => {
                self.opens = true;
                self.parts_of(inner, smaller);
            }
            Pattern::Case { tag, fields, .. } => {
                let local =
                    |field: &Pattern| if let Pattern::Bind(local, _) = field { Some(*local) } else { None };
                if let (Tag::Constructor(constructor), Some(locals)) =
                    (tag, fields.iter().map(local).collect::<Option<Vec<_>>>())
                    && !locals.is_empty()
                {
                    self.wholes.insert((constructor.name, locals), size);
                }
                fields.iter().for_each(|field| self.parts_of(field, smaller))
            }
            Pattern::Record(fields) => fields.iter().for_each(|(_, field)| self.parts_of(field, smaller)),
            Pattern::Like(locals) => self.sizes.extend(locals.iter().map(|local| (*local, size))),
        }
    }
}
