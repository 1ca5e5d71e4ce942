//! Decision trees, which choose among the clauses of a function or of a constructor's equations by the
//! heads at any depth of the arguments. A tree grows only where calls go.

use model::{Term, TermKind};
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

#[derive(Clone, Copy)]
pub enum Decision {
    /// Where the clauses to try start in [`Code::candidates`](crate::code::Code::candidates).
    Clauses(u32),
    Switch(u32),
}

pub struct Switch {
    path: Path,
    branches: FxHashMap<Head, Decision>,
    /// The clauses that may still fit, and the heads that have been seen on the way here.
    clauses: Vec<usize>,
    seen: Vec<(Path, Head)>,
}

fn pattern_at<'c>(clause: &'c Clause, path: &[u32]) -> Option<&'c Term> {
    let argument = clause.inputs.get(path[0] as usize)?;
    path[1..].iter().try_fold(argument, |pattern, &at| pattern.as_cons()?.1.get(at as usize))
}

impl Machine<'_> {
    /// Where the clauses that may fit the arguments start.
    #[inline]
    pub(super) fn decide(&mut self, proc: ProcId, args: &[Ref]) -> u32 {
        let mut decision = self.code.procs[proc as usize].tree.unwrap_or_else(|| self.plant(proc));
        loop {
            let at = match decision {
                Decision::Clauses(first) => return first,
                Decision::Switch(at) => at as usize,
            };
            let switch = &self.code.switches[at];
            let argument = args[switch.path[0] as usize];
            let node = switch.path[1..].iter().fold(argument, |node, &child| self.heap.child(node, child));
            let head = self.heap.head(node);
            decision = match switch.branches.get(&head) {
                Some(&decision) => decision,
                None => self.add_branch(proc, at, head),
            };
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
        let decision = if head.is(Kind::Unknown) {
            Decision::Clauses(self.list(proc, clauses))
        } else {
            let all = &self.code.procs[proc as usize].definition.clauses;
            clauses.retain(|&at| pattern_at(&all[at], path).is_none_or(|it| self.may_match(it, head)));
            seen.push((path.clone(), head));
            self.grow(proc, clauses, seen)
        };
        self.code.switches[switch].branches.insert(head, decision);
        decision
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
            }
            next = next.or(doubts.into_iter().flatten().next());
        }
        match next.filter(|_| clauses.len() > 1) {
            None => Decision::Clauses(self.list(proc, clauses)),
            Some(path) => {
                self.code.switches.push(Switch { path, branches: FxHashMap::default(), clauses, seen });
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
            (TermKind::Var(_) | TermKind::Cons(..) | TermKind::Bool(_) | TermKind::Seq(_), None) => {
                doubts.push(Some(path.clone()));
            }
            _ => doubts.push(None),
        }
    }
}
