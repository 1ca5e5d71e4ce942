//! The model checker against the meaning of formulas, on small random graphs.

use std::path::Path;

use machine::{Counterexample, Exploration, Future, Limits, check_ltl};
use model::{Budget, Connective, Ltl, Modality, Term, TermKind};

use crate::support::Definition;

const ATOMS: [&str; 2] = ["p", "q"];
/// The naive check tries every lasso of up to so many states.
const LONGEST_LASSO: usize = 7;

struct Graph {
    edges: Vec<Vec<usize>>,
    labels: Vec<[bool; 2]>,
}

impl Graph {
    fn random(random: &mut fastrand::Rng) -> Graph {
        let size = random.usize(1..=4);
        let edges =
            (0..size).map(|_| (0..random.usize(0..=2)).map(|_| random.usize(..size)).collect()).collect();
        Graph { edges, labels: (0..size).map(|_| [random.bool(), random.bool()]).collect() }
    }

    /// As a bag of one element, whose steps are cached, or as a plain term.
    fn definition(&self, as_bag: bool) -> (Definition, Term) {
        let state =
            |node: usize| if as_bag { format!("S ⊎ {{at({node})}}") } else { format!("at({node})") };
        let sorts = if as_bag { "Part P ::= at(z)\nState S ::= bag P" } else { "State S ::= at(z)" };
        let mut text =
            format!("language Graph\n{sorts}\nInteger z ::= int\njudgment S ⟶ S' @step @out(S')\n");
        for (from, targets) in self.edges.iter().enumerate() {
            targets.iter().for_each(|&to| text += &format!("\n---\n{} ⟶ {}\n\n", state(from), state(to)));
        }
        for (atom, name) in ATOMS.iter().enumerate() {
            let nodes = (0..self.labels.len()).filter(|&node| self.labels[node][atom]).chain([99]);
            nodes.for_each(|node| text += &format!("proposition {name}: {}\n", state(node)));
        }
        let definition = Definition::of(lower::load(Path::new("graph.lan"), &text, &mut |_| unreachable!()));
        let first = definition.term(if as_bag { "{at(0)}" } else { "at(0)" });
        (definition, first)
    }

    fn successors(&self, node: usize) -> Vec<usize> {
        if self.edges[node].is_empty() { vec![node] } else { self.edges[node].clone() }
    }

    /// Where the formula holds along a path whose last node goes back to the one at `back`.
    fn holds(&self, formula: &Ltl, path: &[usize], back: usize) -> Vec<bool> {
        let next = |at: usize| if at + 1 == path.len() { back } else { at + 1 };
        let each = |holds: &dyn Fn(usize) -> bool| (0..path.len()).map(holds).collect();
        let future = |at: usize| std::iter::successors(Some(at), move |&at| Some(next(at))).take(path.len());
        match formula {
            Ltl::Truth(truth) => each(&|_| *truth),
            Ltl::Atom(name, _) => each(&|at| self.labels[path[at]][usize::from(*name == ATOMS[1])]),
            Ltl::Unary(modality, inner) => {
                let a = self.holds(inner, path, back);
                each(&|at| match modality {
                    Modality::Not => !a[at],
                    Modality::Next => a[next(at)],
                    Modality::Always => future(at).all(|at| a[at]),
                    Modality::Eventually => future(at).any(|at| a[at]),
                })
            }
            Ltl::Binary(connective, left, right) => {
                let (a, b) = (self.holds(left, path, back), self.holds(right, path, back));
                each(&|at| match connective {
                    Connective::And => a[at] && b[at],
                    Connective::Or => a[at] || b[at],
                    Connective::Implies => !a[at] || b[at],
                    Connective::Iff => a[at] == b[at],
                    Connective::Until => future(at).find(|&at| b[at] || !a[at]).is_some_and(|at| b[at]),
                    Connective::WeakUntil => future(at).find(|&at| b[at] || !a[at]).is_none_or(|at| b[at]),
                    Connective::Release => future(at).find(|&at| a[at] || !b[at]).is_none_or(|at| b[at]),
                })
            }
        }
    }

    fn is_falsified(&self, formula: &Ltl, path: &mut Vec<usize>) -> bool {
        self.successors(path[path.len() - 1]).into_iter().any(|next| {
            if (0..path.len()).any(|back| path[back] == next && !self.holds(formula, path, back)[0]) {
                return true;
            }
            path.push(next);
            let falsified = path.len() <= LONGEST_LASSO && self.is_falsified(formula, path);
            path.pop();
            falsified
        })
    }

    fn check(&self, formula: &Ltl, Counterexample { prefix, then }: &Counterexample) {
        let nodes =
            |path: &machine::Path| path.steps.iter().map(|step| node(&step.state[0])).collect::<Vec<_>>();
        let mut path = [vec![node(&prefix.from[0])], nodes(prefix)].concat();
        let back = path.len() - 1;
        match then {
            Future::Loop(cycle) => path.extend(nodes(cycle)),
            Future::Stop => path.push(path[back]),
            Future::Any => panic!("every path of a finite graph loops"),
        }
        assert!(path[0] == 0 && path.windows(2).all(|pair| self.successors(pair[0]).contains(&pair[1])));
        assert_eq!(path.pop(), Some(path[back]));
        assert_eq!(*then == Future::Stop, self.edges[path[back]].is_empty());
        assert!(!self.holds(formula, &path, back)[0]);
    }
}

fn node(state: &Term) -> usize {
    let mut found = 0;
    state.walk(&mut |part| {
        if let TermKind::Int(number) = &part.kind {
            found = number.try_into().unwrap();
        }
    });
    found
}

fn formula(random: &mut fastrand::Rng, depth: usize) -> String {
    match random.usize(..if depth == 0 { 1 } else { 8 }) {
        0 => ["p", "q", "p", "q", "p", "q", "True", "False"][random.usize(..8)].into(),
        1..=3 => format!("{} {}", ["~", "O", "[]", "<>"][random.usize(..4)], formula(random, depth - 1)),
        _ => {
            let connective = ["/\\", "\\/", "->", "<->", "U", "R", "W"][random.usize(..7)];
            format!("({} {connective} {})", formula(random, depth - 1), formula(random, depth - 1))
        }
    }
}

#[test]
fn verdicts_agree_with_a_naive_evaluation_and_counterexamples_are_real() {
    let mut verdicts = [0; 2];
    for seed in 0..60 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let graph = Graph::random(random);
        let (definition, first) = graph.definition(seed % 2 == 0);
        let exploration =
            Exploration { state: &[first], givens: &[], limits: Limits::DEFAULT, progress: &drop };
        for _ in 0..25 {
            let text = formula(random, 3);
            let formula = lower::read_ltl(&definition.loaded.scope, &text).unwrap().0;
            let budget = &mut Budget::uncancellable(u64::MAX);
            let found = check_ltl(&definition.program, exploration, &formula, budget).verdict.unwrap();
            assert_eq!(found.is_some(), graph.is_falsified(&formula, &mut vec![0]), "seed {seed}: {text}");
            found.iter().for_each(|found| graph.check(&formula, found));
            verdicts[usize::from(found.is_some())] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 300), "{verdicts:?}");
}

#[test]
fn operators_group_as_they_do_in_maude() {
    let (definition, _) = Graph { edges: vec![vec![]], labels: vec![[true; 2]] }.definition(false);
    let read = |text| lower::read_ltl(&definition.loaded.scope, text).unwrap().0;
    assert_eq!(read(r"~p/\q \/ p U []q -> p->q"), read(r"((((~ p) /\ q) \/ p) U ([] q)) -> (p -> q)"));
    assert_eq!(read("□ (p → ◇ ¬q)"), read("[] (p -> <> ~ q)"));
}
