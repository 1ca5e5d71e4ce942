//! Decision trees, which choose among the clauses of a function or of a constructor's equations by the
//! heads at any depth of the arguments, and by guards that compare two integers.
//! A tree grows only where calls go.

use model::{FormulaKind, Relation, Symbol, Term, TermKind};
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Machine;
use crate::{
    clause::{Action, Clause},
    code::ProcId,
    heap::{Head, Kind, Ref},
    signature::{ANY, Fit, SortId},
    variables::Occurrences,
};

/// An argument, and then a child at each level.
type Path = SmallVec<[u32; 4]>;

/// A path, in the form that is quickest to follow.
struct Place {
    argument: u32,
    children: Box<[u32]>,
}

impl Place {
    fn of(path: &[u32]) -> Place {
        Place { argument: path[0], children: path[1..].into() }
    }
}

/// No term has this head.
const VACANT: Head = Head::new(Kind::Goal, 0);

#[derive(Clone, Copy)]
pub enum Decision {
    /// Where the clauses to try start in [`Code::candidates`](crate::code::Code::candidates).
    Clauses(u32),
    Switch(u32),
    Comparison(u32),
}

pub struct Switch {
    path: Path,
    place: Place,
    /// Most switches meet few heads, and a scan of those is quicker than a hash.
    first: [(Head, Decision); 4],
    others: FxHashMap<Head, Decision>,
    /// The clauses that may still fit, and the heads that have been seen on the way here.
    clauses: Vec<usize>,
    seen: Vec<(Path, Head)>,
}

enum Side {
    At(Place),
    Literal(i64),
}

/// The guard of a clause whose patterns are sure to fit.
pub struct Comparison {
    sides: [Side; 2],
    /// The decision if the left is less, equal and greater; and if either is no small integer.
    branches: [Decision; 3],
    otherwise: u32,
}

fn path_to(pattern: &Term, name: Symbol) -> Option<Path> {
    match &pattern.kind {
        TermKind::Var(var) => (var.name == name).then(Path::new),
        TermKind::Cons(_, args) => path_among(args, name),
        _ => None,
    }
}

fn path_among(patterns: &[Term], name: Symbol) -> Option<Path> {
    (0..)
        .zip(patterns)
        .find_map(|(at, pattern)| Some([at].into_iter().chain(path_to(pattern, name)?).collect()))
}

/// The sides of a clause's only guard, and whether it holds if the left is less, equal and greater.
fn comparison(clause: &Clause) -> Option<([Side; 2], [bool; 3])> {
    let [Action::Premise(guard), Action::Commit, ..] = &clause.actions[..] else { return None };
    let FormulaKind::Relation(relation, left, right) = &guard.kind else { return None };
    let side = |term: &Term| match &term.kind {
        TermKind::Int(value) => value.to_i64().map(Side::Literal),
        _ => path_among(&clause.inputs, term.as_var()?.name).map(|path| Side::At(Place::of(&path))),
    };
    let holds = match relation {
        Relation::Less => [true, false, false],
        Relation::AtMost => [true, true, false],
        Relation::Greater => [false, false, true],
        Relation::AtLeast => [false, true, true],
        _ => return None,
    };
    Some(([side(left)?, side(right)?], holds))
}

fn pattern_at<'c>(clause: &'c Clause, path: &[u32]) -> Option<&'c Term> {
    let argument = clause.inputs.get(path[0] as usize)?;
    path[1..].iter().try_fold(argument, |pattern, &at| pattern.as_cons()?.1.get(at as usize))
}

impl Machine<'_> {
    /// Where the clauses that may fit the arguments start.
    #[inline(always)]
    pub(super) fn decide(&mut self, proc: ProcId, args: &[Ref]) -> u32 {
        let mut decision = self.code.procs[proc as usize].tree.unwrap_or_else(|| self.plant(proc));
        loop {
            decision = match decision {
                Decision::Clauses(first) => return first,
                Decision::Switch(at) => {
                    let switch = &self.code.switches[at as usize];
                    let head = self.heap.head(self.node_at(args, &switch.place));
                    let scanned = switch.first.iter().find(|branch| branch.0 == head).map(|branch| branch.1);
                    match scanned.or_else(|| switch.others.get(&head).copied()) {
                        Some(decision) => decision,
                        None => self.add_branch(proc, at as usize, head),
                    }
                }
                Decision::Comparison(at) => {
                    let Comparison { sides, branches, otherwise } = &self.code.comparisons[at as usize];
                    match (self.side(args, &sides[0]), self.side(args, &sides[1])) {
                        (Some(left), Some(right)) => branches[(left.cmp(&right) as isize + 1) as usize],
                        _ => return *otherwise,
                    }
                }
            };
        }
    }

    #[inline(always)]
    fn node_at(&self, args: &[Ref], place: &Place) -> Ref {
        place.children.iter().fold(args[place.argument as usize], |node, &child| self.heap.child(node, child))
    }

    #[inline(always)]
    fn side(&self, args: &[Ref], side: &Side) -> Option<i64> {
        match side {
            Side::At(place) => self.heap.as_int(self.node_at(args, place)),
            Side::Literal(value) => Some(*value),
        }
    }

    #[cold]
    fn plant(&mut self, proc: ProcId) -> Decision {
        let clauses = (0..self.code.procs[proc as usize].starts.len()).collect();
        let root = self.grow(proc, clauses, Vec::new());
        *self.code.procs[proc as usize].tree.insert(root)
    }

    #[cold]
    fn add_branch(&mut self, proc: ProcId, switch: usize, head: Head) -> Decision {
        let Switch { path, clauses, seen, .. } = &self.code.switches[switch];
        let (mut clauses, mut seen) = (clauses.clone(), seen.clone());
        let decision = if head.is(Kind::Unknown) && self.enumerates {
            seen.push((path.clone(), head));
            self.grow(proc, clauses, seen)
        } else if head.is(Kind::Unknown) {
            Decision::Clauses(self.list(proc, clauses))
        } else {
            let all = &self.code.procs[proc as usize].definition.clauses;
            clauses.retain(|&at| self.may_fit_at(&all[at], path, head));
            seen.push((path.clone(), head));
            self.grow(proc, clauses, seen)
        };
        let Switch { first, others, .. } = &mut self.code.switches[switch];
        match first.iter_mut().find(|branch| branch.0 == VACANT) {
            Some(branch) => *branch = (head, decision),
            None => _ = others.insert(head, decision),
        }
        decision
    }

    fn may_fit_at(&self, clause: &Clause, path: &[u32], head: Head) -> bool {
        let Some(pattern) = pattern_at(clause, path) else { return true };
        // A context that is taken from the term has the term's head, unless it is empty.
        if let TermKind::Plug { context, .. } = &pattern.kind
            && let Some(context) = context.as_var()
            && clause.uses.is_empty()
            && Occurrences::of_terms(&clause.inputs).count(context.name) == 1
        {
            let sort = self.signature.named(context.category);
            return [head, Head::HOLE].into_iter().any(|head| self.signature.fit(sort, head) != Fit::No);
        }
        self.may_match(pattern, head)
    }

    fn grow(&mut self, proc: ProcId, mut clauses: Vec<usize>, seen: Vec<(Path, Head)>) -> Decision {
        let definition = &self.code.procs[proc as usize].definition;
        let mut next = None;
        for (position, &at) in clauses.iter().enumerate() {
            let clause = &definition.clauses[at];
            let mut doubts = Vec::new();
            for (place, pattern) in (0..).zip(&clause.inputs) {
                let sort = definition.sorts.get(place as usize).copied().unwrap_or(ANY);
                self.doubts_of(pattern, sort, &mut Path::from_slice(&[place]), &seen, &mut doubts);
            }
            let variables = Occurrences::of_terms(&clause.inputs);
            let linear = variables.distinct().len() == variables.all.len();
            if doubts.is_empty() && linear && matches!(clause.actions.first(), Some(Action::Commit)) {
                clauses.truncate(position + 1);
                break;
            } else if let Some((sides, holds)) =
                comparison(clause).filter(|_| position == 0 && doubts.is_empty() && linear)
            {
                let (yes, no) = (
                    Decision::Clauses(self.list(proc, vec![at])),
                    self.grow(proc, clauses[1..].to_vec(), seen),
                );
                let (branches, otherwise) =
                    (holds.map(|holds| if holds { yes } else { no }), self.list(proc, clauses));
                self.code.comparisons.push(Comparison { sides, branches, otherwise });
                return Decision::Comparison(self.code.comparisons.len() as u32 - 1);
            }
            next = next.or(doubts.into_iter().flatten().next());
        }
        match next.filter(|_| clauses.len() > 1) {
            None => Decision::Clauses(self.list(proc, clauses)),
            Some(path) => {
                self.code.switches.push(Switch {
                    place: Place::of(&path),
                    path,
                    first: [(VACANT, Decision::Clauses(0)); 4],
                    others: FxHashMap::default(),
                    clauses,
                    seen,
                });
                Decision::Switch(self.code.switches.len() as u32 - 1)
            }
        }
    }

    /// Adds each part of the pattern that could still fail, with its path if a head there would tell more.
    fn doubts_of(
        &self,
        pattern: &Term,
        sort: SortId,
        path: &mut Path,
        seen: &[(Path, Head)],
        doubts: &mut Vec<Option<Path>>,
    ) {
        let head = seen.iter().find(|(other, _)| other == path).map(|(_, head)| *head);
        match (&pattern.kind, head) {
            (TermKind::Wildcard, _) | (TermKind::Bool(_), Some(_)) => {}
            (TermKind::Var(var), _) if self.program.given(var.name).is_some() => doubts.push(None),
            (TermKind::Var(var), _) if self.signature.within(sort, self.signature.named(var.category)) => {}
            (TermKind::Var(var), Some(head)) => {
                let fit = self.signature.fit(self.signature.named(var.category), head);
                doubts.extend((fit != Fit::Yes).then_some(None));
            }
            (TermKind::Cons(name, args), Some(head))
                if self.signature.head(*name, args.len()) == Some(head) =>
            {
                for ((at, arg), &slot) in (0..).zip(args).zip(self.signature.slots(sort, head)) {
                    path.push(at);
                    self.doubts_of(arg, self.program.trusted(slot), path, seen, doubts);
                    path.pop();
                }
            }
            (
                TermKind::Var(_)
                | TermKind::Cons(..)
                | TermKind::Bool(_)
                | TermKind::Seq(_)
                | TermKind::Plug { .. },
                None,
            ) => {
                doubts.push(Some(path.clone()));
            }
            _ => doubts.push(None),
        }
    }
}
