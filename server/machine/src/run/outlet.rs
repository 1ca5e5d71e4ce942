//! An output that only grows, and that no rule looks at.
//!
//! A run takes the items of such an output out of its state as they come. So they can be shown at once, and
//! adding one does not copy those before it.

use model::{Formula, FormulaKind, Prim, Relation, Rule, Symbol, Term, TermKind};

use crate::{
    Program,
    declarative::contexts,
    engine::Machine,
    explore::probe::Listing,
    heap::{Head, Ref},
    variables::{Occurrences, conjuncts},
};

#[derive(Clone, Copy)]
enum Hop {
    /// To this argument of this constructor.
    Argument(Symbol, usize),
    /// To the one element of a bag that has this constructor.
    Element(Symbol),
}

/// The way from a state to its output.
pub struct Outlet<'p> {
    program: &'p Program,
    judgment: Symbol,
    /// Which term of the state holds it.
    pub term: usize,
    hops: Vec<Hop>,
}

/// The part of a rule that is or holds the output, and how many hops are left from there.
type Holder = (Term, usize);

fn hops_to(pattern: &Term, output: Symbol) -> Option<Vec<Hop>> {
    let after = |hop: Hop, rest: Vec<Hop>| [vec![hop], rest].concat();
    match &pattern.kind {
        TermKind::Var(var) => (var.name == output).then(Vec::new),
        TermKind::Cons(name, args) => {
            let (at, rest) = among(args, output)?;
            Some(after(Hop::Argument(*name, at), rest))
        }
        _ => {
            let Listing { listed, rest } = Listing::of(pattern)?;
            let [element] = rest.map(|_| &listed[..])? else { return None };
            Some(after(Hop::Element(element.as_cons()?.0), hops_to(element, output)?))
        }
    }
}

/// The pattern that leads to the output, if the others fit anything.
fn among(patterns: &[Term], output: Symbol) -> Option<(usize, Vec<Hop>)> {
    let (at, hops) = patterns.iter().enumerate().find_map(|(at, it)| Some((at, hops_to(it, output)?)))?;
    let is_plain = |term: &Term| matches!(term.kind, TermKind::Var(_) | TermKind::Wildcard);
    patterns.iter().enumerate().all(|(other, pattern)| other == at || is_plain(pattern)).then_some((at, hops))
}

/// `O ++ a ++ b` as `O` and `a ++ b`.
fn base_and_addition(term: Term) -> (Term, Option<Term>) {
    let TermKind::Prim(Prim::Concat, parts) = &term.kind else { return (term, None) };
    let (base, earlier) = base_and_addition(parts[0].clone());
    let join = |earlier| TermKind::Prim(Prim::Concat, vec![earlier, parts[1].clone()]).into();
    (base, Some(earlier.map_or_else(|| parts[1].clone(), join)))
}

impl<'p> Outlet<'p> {
    pub fn of(program: &'p Program, judgment: Symbol) -> Option<Outlet<'p>> {
        let [clause] = &program.language.output.as_ref()?.clauses[..] else { return None };
        let variables = Occurrences::of_terms(&clause.patterns);
        let always_fits = clause.guard.is_none()
            && clause.patterns.len() == program.transition(judgment).len()
            && variables.all.iter().all(|&var| variables.count(var.name) == 1 && program.is_general(var));
        let (term, hops) = among(&clause.patterns, clause.body.as_var().filter(|_| always_fits)?.name)?;
        let outlet = Outlet { program, judgment, term, hops };
        let rules_append = contexts::rules(program, judgment).iter().all(|(rule, _)| {
            let sides = outlet.sides(&rule.conclusion);
            sides.is_some_and(|sides| outlet.only_appends(&outlet.hops, sides, &rule.premises))
        });
        (rules_append && outlet.equations_append()).then_some(outlet)
    }

    /// What the rule adds to the output, if it does so itself and of parts that it is given.
    pub fn addition(&self, rule: &Rule) -> Option<Term> {
        let (from, to) = self.sides(&rule.conclusion)?;
        let (base, addition) = base_and_addition(self.holder(&self.hops, to)?.0);
        let mut known = Occurrences::of_formulas(&rule.premises);
        let args = rule.conclusion.as_judgment()?.1;
        self.program.transition(self.judgment).iter().for_each(|&(input, _)| known.term(&args[input]));
        let is_known = Occurrences::of_terms(&addition).all.iter().all(|var| known.count(var.name) > 0);
        addition.filter(|_| {
            is_known && base.as_var() == self.holder(&self.hops, from).and_then(|it| it.0.as_var())
        })
    }

    /// The terms that hold the output before and after a step.
    fn sides<'f>(&self, step: &'f Formula) -> Option<(&'f Term, &'f Term)> {
        let (_, args) = step.as_judgment().filter(|(name, _)| *name == self.judgment)?;
        let (input, output) = self.program.transition(self.judgment)[self.term];
        Some((args.get(input)?, args.get(output?)?))
    }

    fn equations(&self, constructor: Symbol) -> impl Iterator<Item = &'p model::Clause> {
        let clauses = self.program.language.equations.iter().flat_map(|equation| &equation.clauses);
        clauses.filter(move |clause| clause.patterns[0].as_cons().is_some_and(|it| it.0 == constructor))
    }

    fn equations_append(&self) -> bool {
        (0..self.hops.len()).all(|at| {
            let appends = |clause: &model::Clause| {
                self.only_appends(
                    &self.hops[at..],
                    (&clause.patterns[0], &clause.body),
                    clause.guard.as_slice(),
                )
            };
            match self.hops[at] {
                Hop::Argument(constructor, _) => self.equations(constructor).all(appends),
                Hop::Element(_) => self.program.equations.of_bags().all(appends),
            }
        })
    }

    /// Whether no equations can give the element this constructor.
    fn never_becomes(&self, element: &Term, constructor: Symbol) -> bool {
        let (mut todo, mut seen) = (vec![element], Vec::new());
        while let Some(term) = todo.pop() {
            let Some((name, _)) = term.as_cons().filter(|it| it.0 != constructor) else { return false };
            if !seen.contains(&name) {
                seen.push(name);
                todo.extend(self.equations(name).map(|clause| &clause.body));
            }
        }
        true
    }

    fn holder(&self, hops: &[Hop], term: &Term) -> Option<Holder> {
        match hops {
            [hop, rest @ ..] if term.as_var().is_none() => match *hop {
                Hop::Argument(constructor, at) => {
                    self.holder(rest, term.as_cons().filter(|it| it.0 == constructor)?.1.get(at)?)
                }
                Hop::Element(constructor) => {
                    let Listing { mut listed, rest: others } = Listing::of(term)?;
                    listed.retain(|element| !self.never_becomes(element, constructor));
                    match &listed[..] {
                        [] => Some((others?, hops.len())),
                        [element] if element.as_cons().is_some() => self.holder(rest, element),
                        _ => None,
                    }
                }
            },
            _ => Some((term.clone(), hops.len())),
        }
    }

    /// Whether the output goes from one side to the other, perhaps through steps among the premises, with
    /// nothing but additions at its end, and with no other use.
    fn only_appends(&self, hops: &[Hop], (from, to): (&Term, &Term), premises: &[Formula]) -> bool {
        let premises: Vec<&Formula> = premises.iter().flat_map(conjuncts).collect();
        let mut uses = Occurrences::of_formulas(premises.iter().copied().filter(|it| !self.looks_past(it)));
        [from, to].into_iter().for_each(|side| uses.term(side));
        let variable = |(term, left): Holder| {
            let var =
                term.as_var().filter(|&var| uses.count(var.name) == 2 && self.program.is_general(var))?;
            Some((var.name, left))
        };
        let held_in = |hops, term| self.holder(hops, term).and_then(variable);
        let Some(mut current) = held_in(hops, from) else { return false };
        for (before, after) in premises.iter().filter_map(|premise| self.sides(premise)) {
            if held_in(&self.hops, before) == Some(current) {
                let Some(next) = held_in(&self.hops, after) else { return false };
                current = next;
            }
        }
        self.holder(hops, to).and_then(|(term, left)| variable((base_and_addition(term).0, left)))
            == Some(current)
    }

    /// Whether the premise only asks if a bag has an element of some other constructor than the output's.
    fn looks_past(&self, premise: &Formula) -> bool {
        let Some(&Hop::Element(own)) = self.hops.iter().find(|hop| matches!(hop, Hop::Element(_))) else {
            return false;
        };
        match &premise.kind {
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) => self.looks_past(inner),
            FormulaKind::Relation(Relation::In | Relation::NotIn, element, bag) => {
                let is_bag = |var: model::Var| {
                    let forms =
                        &self.program.signature.sort(self.program.signature.named(var.category)).forms;
                    forms.iter().any(|form| form.head == Head::BAG)
                };
                bag.as_var().is_some_and(is_bag) && self.never_becomes(element, own)
            }
            _ => false,
        }
    }

    /// The nodes from the term down to its output, each with the place of the next. `None` unless the term has
    /// just one output, and that is a sequence.
    fn descend(&self, machine: &Machine, mut node: Ref) -> Option<(Vec<(Ref, usize)>, Ref)> {
        let (heap, mut above) = (&machine.heap, Vec::new());
        let has = |node: Ref, name| machine.constructor(heap.head(node)) == Some(name);
        for &hop in &self.hops {
            let at = match hop {
                Hop::Argument(constructor, at) => has(node, constructor).then_some(at)?,
                Hop::Element(constructor) => {
                    let mut places =
                        heap.children(node).iter().enumerate().filter(|it| has(*it.1, constructor));
                    places.next().filter(|_| places.next().is_none())?.0
                }
            };
            above.push((node, at));
            node = *heap.children(node).get(at)?;
        }
        matches!(heap.head(node), Head::NIL | Head::LINK).then_some((above, node))
    }

    pub fn read(&self, machine: &Machine, term: Ref) -> Option<Ref> {
        self.descend(machine, term).map(|(_, output)| output)
    }

    /// The term with another output. A bag stays in order, as no other element has the constructor.
    pub fn write(&self, machine: &mut Machine, term: Ref, output: Ref) -> Ref {
        let Some((above, _)) = self.descend(machine, term) else { return term };
        above.into_iter().rev().fold(output, |child, (node, at)| {
            let mut children = machine.heap.payload(node).to_vec();
            children[at] = child;
            machine.heap.node(machine.heap.head(node), &children)
        })
    }
}
