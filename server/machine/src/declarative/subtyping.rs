//! Subsumption, reflexivity and transitivity.
//!
//! Run as written, these rules apply to every goal and never let a search end. Instead a term gets the
//! type that its own rule gives it, which must be *below* the type asked for. That constraint waits
//! while either side is unknown. Between known types it is a search for a chain of the other rules,
//! which visits no type twice.

use std::sync::Arc;

use model::{Rule, Symbol, Term, TermKind, Var};

use super::contexts;
use crate::{
    Program,
    clause::*,
    code::Op,
    engine::lab::Hook,
    procs::{arguments, concluding, of_rules, place_variables, plain, relation_of, rule_ref},
    variables::Occurrences,
};

/// The places of a judgment's two sides.
type Sides = (usize, usize);

fn variables(program: &Program, args: &[Term]) -> Option<Vec<Var>> {
    args.iter().map(|arg| arg.as_var().filter(|&var| program.is_general(var))).collect()
}

fn differences(first: &[Var], second: &[Var]) -> Vec<usize> {
    (0..first.len().min(second.len())).filter(|&at| first[at].name != second[at].name).collect()
}

fn all_different(variables: &[Var]) -> bool {
    variables.iter().enumerate().all(|(at, var)| !variables[..at].contains(var))
}

/// A rule of two premises over nothing but variables: each formula's judgment and variables.
fn schema(program: &Program, rule: &Rule) -> Option<[(Symbol, Vec<Var>); 3]> {
    let read = |formula: &model::Formula| {
        let (name, args) =
            formula.as_judgment().filter(|(name, args)| program.places(*name).len() == args.len())?;
        Some((name, variables(program, args).filter(|variables| all_different(variables))?))
    };
    let [first, second] = &rule.premises[..] else { return None };
    Some([read(&rule.conclusion)?, read(first)?, read(second)?])
}

fn transitivity(program: &Program, rule: &Rule) -> Option<Sides> {
    let [(name, whole), (second, one), (third, other)] = schema(program, rule)?;
    let ([left], [right]) = (&differences(&whole, &one)[..], &differences(&whole, &other)[..]) else {
        return None;
    };
    let linked = name == second
        && name == third
        && left != right
        && one[*left] == other[*right]
        && !whole.contains(&one[*left]);
    linked.then_some((*left.min(right), *left.max(right)))
}

fn is_reflexivity(program: &Program, rule: &Rule, (lower, upper): Sides) -> bool {
    let Some(mut variables) = rule.conclusion.as_judgment().and_then(|(_, args)| variables(program, args))
    else {
        return false;
    };
    let same = variables[lower] == variables[upper];
    variables.remove(upper);
    rule.premises.is_empty() && same && all_different(&variables)
}

struct Subsumption<'p> {
    rule: &'p Rule,
    /// The place of the type.
    place: usize,
    subtype: Symbol,
    sides: Sides,
    /// The rule's variables: those of its conclusion, of its typing premise, and of its subtyping premise.
    variables: [Vec<Var>; 3],
}

fn subsumption<'p>(program: &Program, rule: &'p Rule) -> Option<Subsumption<'p>> {
    let [(name, whole), first, second] = schema(program, rule)?;
    let ((same, typing), (subtype, related)) =
        if first.0 == name { (first, second) } else { (second, first) };
    let [place] = differences(&whole, &typing)[..] else { return None };
    let position = |var: Var| related.iter().position(|&other| other == var);
    let sides = (position(typing[place])?, position(whole[place])?);
    let closed = related.iter().all(|var| whole.contains(var) || *var == typing[place])
        && !whole.contains(&typing[place]);
    (same == name && subtype != name && closed).then_some(Subsumption {
        rule,
        place,
        subtype,
        sides,
        variables: [whole, typing, related],
    })
}

fn subsumption_of(program: &Program, judgment: Symbol) -> Option<Subsumption<'_>> {
    program.rules(judgment).iter().find_map(|rule| subsumption(program, rule))
}

/// A judgment that is transitive, or that a subsumption rule uses.
struct Order<'p> {
    name: Symbol,
    sides: Sides,
    reflexivity: Option<&'p Rule>,
    transitivity: Option<&'p Rule>,
}

impl Order<'_> {
    fn of(program: &Program, name: Symbol) -> Option<Order<'_>> {
        let rules = || program.rules(name).iter().map(Arc::as_ref);
        let transitive = rules().find_map(|rule| Some((rule, transitivity(program, rule)?)));
        let used = || {
            program
                .language
                .rules
                .iter()
                .find_map(|rule| subsumption(program, rule).filter(|found| found.subtype == name))
        };
        let sides = used().map(|found| found.sides).or(transitive.map(|(_, sides)| sides))?;
        let agrees = |found: &(&Rule, Sides)| found.1 == (sides.0.min(sides.1), sides.0.max(sides.1));
        let reflexivity = rules().find(|rule| is_reflexivity(program, rule, sides));
        Some(Order {
            name,
            sides,
            reflexivity,
            transitivity: transitive.filter(agrees).map(|(rule, _)| rule),
        })
    }

    fn waits(&self) -> Waits {
        Waits::ForBoth(self.sides.0 as u8, self.sides.1 as u8)
    }

    fn is_moded(&self, program: &Program) -> bool {
        program.places(self.name).iter().any(|place| place.mode == model::Mode::Out)
    }

    fn is_closure(&self) -> bool {
        self.reflexivity.is_some() && self.transitivity.is_some()
    }

    /// Whether each form of type has a rule that can relate it to itself.
    fn is_reflexive(&self, program: &Program) -> bool {
        let form = |term: &Term| (term.as_cons().map(|it| it.0), term.as_var().and_then(|it| it.category));
        let relates = |rule: &Rule, own: &Term| {
            let Some((_, args)) = rule.conclusion.as_judgment() else { return false };
            let is_own = |part: &model::Formula| part.as_judgment().is_some_and(|it| it.0 == self.name);
            let is_bound = own.as_cons().is_some() && !rule.premises.iter().any(|it| it.any(is_own));
            let is_any = |side: &Term| side.as_var().is_some_and(|var| program.is_general(var));
            let sides = [&args[self.sides.0], &args[self.sides.1]];
            sides.iter().all(|side| form(side) == form(own) || (is_bound && is_any(side)))
        };
        let types = program.signature.sort(program.places(self.name)[self.sides.0].sort).name;
        let is_related = |own: &Term| program.rules(self.name).iter().any(|rule| relates(rule, own));
        self.reflexivity.is_some()
            || types
                .is_some_and(|it| program.language.grammar.productions(&it).all(|it| is_related(&it.term)))
    }

    /// The constructor that the rule has on both sides, if it relates them by their parts.
    fn congruent_head<'r>(&self, rule: &'r Rule) -> Option<&'r Term> {
        let (_, args) = rule.conclusion.as_judgment()?;
        let (lower, upper) = (&args[self.sides.0], &args[self.sides.1]);
        let flat = |side: &Term| {
            let mut constructors = 0;
            side.walk(&mut |part| constructors += usize::from(part.as_cons().is_some()));
            constructors == 1
        };
        let is_own = |part: &model::Formula| part.as_judgment().is_some_and(|(name, _)| name == self.name);
        let recursive = rule.premises.iter().any(|premise| premise.any(is_own));
        (lower.as_cons()?.0 == upper.as_cons()?.0 && flat(lower) && flat(upper) && recursive).then_some(lower)
    }

    /// The rules that are alone in relating their constructor by its parts. Two uses of one in a chain
    /// could be one, since its premises compose.
    fn structural<'r>(&self, rules: &'r [(Arc<Rule>, Role)]) -> Vec<(&'r Arc<Rule>, &'r Term)> {
        let mut found: Vec<_> =
            rules.iter().filter_map(|(rule, _)| Some((rule, self.congruent_head(rule)?))).collect();
        let heads: Vec<_> = found.iter().map(|(_, side)| side.as_cons().map(|cons| cons.0)).collect();
        found.retain(|(_, side)| {
            heads.iter().filter(|&&head| head == side.as_cons().map(|cons| cons.0)).count() == 1
        });
        found
    }
}

/// Subtyping takes all its places as arguments, so that it can wait.
fn passing(way: Way) -> Way {
    if way == Way::Recording { way } else { Way::Passing }
}

fn call(name: Symbol, part: Part, way: Way, args: Vec<Term>) -> Action {
    Action::Call(Target::Key(Key::Part(name, part, way)), args, Vec::new())
}

fn shown(clause: Clause, rule: Option<&Rule>, judgment: Symbol, places: usize, role: Role) -> Clause {
    Clause { rule: rule.map(rule_ref), shown: Some(Shown { judgment, places, role }), ..clause }
}

/// The judgment, if it has one of these rules or one of them uses it.
pub fn judgment(program: &Program, name: Symbol, way: Way) -> Option<Definition> {
    let whole = place_variables(program, name, "place");
    if let Some(found) = subsumption_of(program, name) {
        let [conclusion, typing, related] =
            found.variables.map(|variables| variables.iter().map(|var| named(var.name)).collect::<Vec<_>>());
        let (inputs, outputs) = arguments(program, name, way, &typing);
        let sort = program.places(name)[found.place].sort;
        let unknown = |term: &Term| {
            let category = program.signature.sort(sort).name;
            TermKind::Var(Var { category, ..term.as_var().expect("named above") }).into()
        };
        let typed = |terms: Vec<Term>| -> Vec<Term> {
            let is_type = |term: &Term| *term == typing[found.place] || *term == conclusion[found.place];
            terms.into_iter().map(|term| if is_type(&term) { unknown(&term) } else { term }).collect()
        };
        let sides = typed(vec![typing[found.place].clone(), conclusion[found.place].clone()]);
        let equate = matches!(way, Way::Passing | Way::Guided)
            .then(|| Action::Op(Op::Hook(Hook::Equate), sides, any()));
        let mut actions = [
            Action::Call(Target::Key(Key::Part(name, Part::Direct, way)), typed(inputs), outputs),
            call(found.subtype, Part::Below, passing(way), typed(related)),
        ];
        if way == Way::Guided {
            actions.reverse();
        }
        let actions = equate.into_iter().chain(actions).collect();
        let clause = shown(
            concluding(program, name, way, &conclusion, actions),
            Some(found.rule),
            name,
            whole.len(),
            Role::Subsumption,
        );
        return Some(Definition { costs: false, ..relation_of(program, name, way, vec![clause]) });
    }
    let Some(order) = Order::of(program, name) else { return formation(program, name, way) };
    let actions = match (order.reflexivity, order.transitivity) {
        (Some(_), Some(_)) => call(name, Part::Below, passing(way), whole.clone()),
        (None, Some(_)) => {
            call(name, Part::Chain(false), passing(way), [whole.clone(), vec![nil()]].concat())
        }
        (_, None) => call(name, Part::Direct, passing(way), whole.clone()),
    };
    let definition =
        relation_of(program, name, way, vec![concluding(program, name, way, &whole, vec![actions])]);
    Some(Definition {
        costs: false,
        waits: if order.is_moded(program) || order.is_closure() { Waits::Never } else { order.waits() },
        ..definition
    })
}

/// Whether the judgment is a subtyping that waits until both sides are known.
pub fn waits(program: &Program, name: Symbol) -> bool {
    Order::of(program, name).is_some_and(|order| order.is_closure() || !order.is_moded(program))
}

/// A judgment that only checks one type, as `Γ ⊢ T ok` does, waits for it. Under subsumption most types
/// are unknown at first, and it would list them all before their bounds are known.
fn formation(program: &Program, name: Symbol, way: Way) -> Option<Definition> {
    let typing = model::role::TYPE_OF.into();
    let types = program.places(typing)[subsumption_of(program, typing)?.place].sort;
    let places = program.places(name);
    let [at] = (0..places.len()).filter(|&at| places[at].sort == types).collect::<Vec<_>>()[..] else {
        return None;
    };
    let takes_apart = |rule: &Arc<Rule>| {
        let var = rule.conclusion.as_judgment().and_then(|(_, args)| args[at].as_var());
        var.is_none_or(|var| program.signature.named(var.category) != types)
    };
    (places.iter().all(|place| place.mode != model::Mode::Out) && program.rules(name).iter().all(takes_apart))
        .then(|| plain(program, name, way).waiting(Waits::ForEither(at as u8, at as u8)))
}

pub fn part(program: &Program, name: Symbol, part: Part, way: Way) -> Definition {
    let mut rules = contexts::rules(program, name);
    let of = |rules: &[(Arc<Rule>, Role)]| of_rules(program, name, way, rules);
    let subsumes = subsumption_of(program, name).map(|found| found.rule.id);
    let Some(order) = Order::of(program, name).filter(|_| subsumes.is_none()) else {
        rules.retain(|(rule, _)| Some(rule.id) != subsumes);
        return of(&rules);
    };
    if part == Part::Direct {
        return of(&rules);
    }
    rules.retain(|(rule, _)| {
        [order.reflexivity, order.transitivity].iter().flatten().all(|special| special.id != rule.id)
    });
    let structural = order.structural(&rules);
    let is_structural = |rule: &Arc<Rule>| structural.iter().any(|(other, _)| Arc::ptr_eq(other, rule));
    match part {
        Part::Below => below(program, &order, way, structural.iter().map(|(_, side)| *side)),
        Part::Chain(used) => chain(program, &order, way, used),
        _ => of(&rules
            .iter()
            .filter(|(rule, _)| is_structural(rule) == (part == Part::Structural))
            .cloned()
            .collect::<Vec<_>>()),
    }
}

fn below<'r>(
    program: &Program,
    order: &Order,
    way: Way,
    congruent: impl Iterator<Item = &'r Term>,
) -> Definition {
    let whole = place_variables(program, order.name, "place");
    let (lower, upper) = (whole[order.sides.0].clone(), whole[order.sides.1].clone());
    let clause = |actions: Vec<Action>| concluding(program, order.name, way, &whole, actions);
    let reflexive = |actions| shown(clause(actions), order.reflexivity, order.name, whole.len(), Role::Plain);
    // Where a structural rule compares the parts, making the wholes equal would only repeat its answers.
    // It has those answers only if each part is below itself.
    let congruent = order.is_reflexive(program).then_some(congruent).into_iter().flatten();
    let simple =
        congruent.filter(|side| Occurrences::of_terms([*side]).all.iter().all(|var| var.category.is_some()));
    let heads = simple
        .filter_map(Term::as_cons)
        .map(|(name, args)| TermKind::Cons(name, vec![nil(); args.len()]).into());
    let unlike = Action::Op(Op::Unlike, [lower.clone()].into_iter().chain(heads).collect(), any());
    let clauses = vec![
        reflexive(vec![Action::Op(Op::Identical, vec![lower.clone(), upper.clone()], any())]),
        reflexive(vec![unlike, Action::Match(lower, upper)]),
        clause(vec![call(order.name, Part::Chain(false), way, [whole.clone(), vec![nil()]].concat())]),
    ];
    Definition { waits: order.waits(), costs: false, ..relation_of(program, order.name, way, clauses) }
}

/// It takes one more argument: the types that the chain has passed.
fn chain(program: &Program, order: &Order, way: Way, used: bool) -> Definition {
    let (name, (lower, upper)) = (order.name, order.sides);
    let whole = place_variables(program, name, "place");
    let clause = |actions: Vec<Action>| {
        let mut clause = concluding(program, name, way, &whole, actions);
        clause.inputs.push(var("seen"));
        clause
    };
    let sort = program.signature.sort(program.places(name)[upper].sort).name;
    let middle = Term::from(TermKind::Var(Var { name: "%middle".into(), category: sort }));
    let via = |part: Part, changes: Option<Action>, used: bool| {
        let (mut first, mut rest) = (whole.clone(), whole.clone());
        (first[upper], rest[lower]) = (middle.clone(), middle.clone());
        rest.push(var("passed"));
        let mut actions = vec![
            call(name, part, way, first),
            Action::Cons(whole[lower].clone(), var("seen"), var("passed")),
            Action::Op(Op::Unseen, vec![middle.clone(), var("passed")], any()),
        ];
        if order.transitivity.is_none() {
            // Such a chain stands for several subsumptions in a row, which seldom type anything new.
            actions.insert(0, Action::Op(Op::Hook(Hook::Deciding), Vec::new(), any()));
        }
        if part == Part::Unstructural {
            // A record of unknown width would never look like one that the chain has passed.
            actions.insert(actions.len() - 2, Action::Measure);
        }
        actions.extend(changes.into_iter().chain([call(name, Part::Chain(used), way, rest)]));
        shown(clause(actions), order.transitivity, name, whole.len(), Role::Plain)
    };
    let mut clauses = vec![clause(vec![call(name, Part::Unstructural, way, whole.clone())])];
    if used {
        let sides = vec![middle.clone(), whole[lower].clone()];
        clauses.push(via(Part::Unstructural, Some(Action::Op(Op::Alike, sides.clone(), any())), true));
        clauses.push(via(Part::Unstructural, Some(Action::Op(Op::Unlike, sides, any())), false));
    } else {
        clauses.insert(0, clause(vec![call(name, Part::Structural, way, whole.clone())]));
        clauses.push(via(Part::Unstructural, None, false));
        clauses.push(via(Part::Structural, None, true));
    }
    relation_of(program, name, way, clauses)
}
