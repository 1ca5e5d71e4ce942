//! The machine's answers as pictures: trees, steps and graphs, in plain data.

use std::ops::Range;

use machine::{
    Counterexample, Derivation, Future, Path, Program, Proof, Reason, RuleRef, StateGraph, WhyNot,
};
use model::{Budget, Formula, Item, Origin, Term, TermKind, wording::counted};

use super::{layout::Page, painter::Painter};

/// The steps of a path that a figure has.
pub(super) const MOST_STEPS: usize = 6_400;
/// A formula with more TeX than this is shown as text.
const LONGEST_TEX: usize = 8_000;
/// The work that finding the redexes of one path may take.
const REDEX_WORK: u64 = 1_000_000;
/// A state of a graph is cut at this many characters.
const LONGEST_LABEL: usize = 600;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Figure {
    /// A derivation, or the attempt at one that got furthest.
    Tree(Node),
    /// `hidden` steps are left out before the last frame.
    Steps {
        frames: Vec<Frame>,
        hidden: u64,
    },
    Graph(Graph),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub text: String,
    pub tex: String,
    pub rule: Option<Cited>,
    pub mark: Option<Mark>,
    pub premises: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Held,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cited {
    pub name: String,
    pub at: Origin,
}

/// A state, and the rule by which a path leaves it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Its text, in which every second part is a redex.
    pub parts: Vec<String>,
    pub tex: String,
    pub rule: Option<Cited>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// The start is the first.
    pub states: Vec<(String, Standing)>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Inner,
    /// It has no step.
    Final,
    /// It may have steps that are not drawn.
    Open,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub rule: Option<Cited>,
    /// It is in the loop of a counterexample.
    pub in_loop: bool,
}

impl Node {
    fn gap(text: String, premises: Vec<Node>) -> Node {
        let tex = format!(r"\textrm{{{}}}", notation::tex::text(&text));
        Node { text, tex, rule: None, mark: None, premises }
    }
}

impl Painter<'_> {
    /// Only a panel has room for figures, so nothing else pays for them.
    pub fn figures(&self, draw: impl FnOnce() -> Vec<Figure>) -> Vec<Figure> {
        if self.page == Page::PANEL { draw() } else { Vec::new() }
    }

    pub fn proof_figures(&self, proof: &Proof) -> Vec<Figure> {
        let main = match &proof.path {
            Some(path) => self.stepper(path),
            None => self.derivation_figure(&proof.derivation),
        };
        let values = proof
            .unknowns
            .iter()
            .map(|(name, value)| Figure::Text(format!("{name} = {}", self.whole_term(value))));
        std::iter::once(main).chain(values).collect()
    }

    pub fn derivation_figure(&self, derivation: &Derivation) -> Figure {
        Figure::Tree(self.derived(derivation))
    }

    fn derived(&self, derivation: &Derivation) -> Node {
        let premises = derivation.premises.iter().map(|premise| self.derived(premise));
        Node {
            rule: derivation.rule.map(|rule| self.cited(rule)),
            premises: premises.chain(derivation.cut.then(|| Node::gap("⋮".into(), Vec::new()))).collect(),
            ..self.node(&derivation.conclusion, None)
        }
    }

    pub fn why_not_figures(&self, why: &WhyNot) -> Vec<Figure> {
        let mut node = self.node(&why.goal, Some(Mark::Failed));
        for (index, attempt) in why.attempts.iter().enumerate().rev() {
            if why.omitted > 0 && index + 1 == why.attempts.len() / 2 {
                node = Node::gap(format!("⋮ {}", counted(why.omitted, "more rule")), vec![node]);
            }
            let held = attempt.held.iter().map(|premise| self.node(premise, Some(Mark::Held)));
            node = Node {
                rule: Some(Cited { at: attempt.premise, ..self.cited(attempt.rule) }),
                premises: held.chain([node]).collect(),
                ..self.node(&attempt.goal, Some(Mark::Failed))
            };
        }
        let evidence = match &why.reason {
            Reason::Holds(proof) => self.proof_figures(proof),
            Reason::Unreached { path, .. } => vec![self.stepper(path)],
            _ => Vec::new(),
        };
        std::iter::once(Figure::Tree(node)).chain(evidence).collect()
    }

    fn node(&self, formula: &Formula, mark: Option<Mark>) -> Node {
        self.analysis.db().unwind_if_revision_cancelled();
        let text = self.formula(formula);
        let tex = brief(self.printer().tex_formula(&self.folded(formula)), &text);
        Node { text, tex, rule: None, mark, premises: Vec::new() }
    }

    fn cited(&self, rule: RuleRef) -> Cited {
        Cited { name: self.rule(rule), at: rule.id.whole() }
    }

    fn worker(&self, step: &machine::Step) -> Option<Cited> {
        step.rules.last().map(|rule| self.cited(*rule))
    }

    pub fn stepper(&self, path: &Path) -> Figure {
        let steps = &path.steps[..path.steps.len().min(MOST_STEPS)];
        let (program, mut budget) = (Program::compile(self.language()), Budget::uncancellable(REDEX_WORK));
        let first: Vec<_> = path.from.iter().map(Term::unplaced).collect();
        let (mut frames, mut state) = (Vec::new(), &first);
        for step in steps {
            let is_local = step.rules.last().is_some_and(|rule| !self.has_context(*rule));
            let redex = is_local.then(|| machine::redex(&program, state, &step.state, &mut budget)).flatten();
            let redex = redex.filter(|term| !matches!(term.kind, TermKind::Bag(_) | TermKind::Set(_)));
            let mut parts = Vec::new();
            for (old, new) in state.iter().zip(&step.state).filter(|(old, new)| old != new) {
                parts.extend(changed(old, new, redex.as_ref()));
            }
            // A step that changes nothing still has a redex, and the stores are not part of it.
            parts.extend(state.iter().filter(|term| Some(*term) == redex.as_ref()));
            if let Some(found) = parts.iter().find(|part| Some(**part) == redex.as_ref()) {
                parts = vec![found];
            }
            frames.push(self.frame(state, &parts, self.worker(step)));
            state = &step.state;
        }
        let hidden = path.length - steps.len() as u64;
        frames.push(self.frame(state, &[], None));
        frames.extend((hidden > 0).then(|| self.frame(&path.to, &[], None)));
        Figure::Steps { frames, hidden }
    }

    /// Whether the rule rewrites a whole program, as `E[abort] ⟶ …` does.
    fn has_context(&self, rule: RuleRef) -> bool {
        let mut rules = self.language().rules.iter().filter(|it| it.id == rule.id);
        rules.any(|rule| rule.conclusion.any_term(|term| matches!(term.kind, TermKind::Plug { .. })))
    }

    fn frame(&self, state: &[Term], redexes: &[&Term], rule: Option<Cited>) -> Frame {
        self.analysis.db().unwind_if_revision_cancelled();
        let state = super::painter::without_empty_stores(state);
        let (text, mut ranges) = self.printer().marked_state(state, redexes);
        ranges.sort_by_key(|range| range.start);
        let (mut parts, mut at) = (Vec::new(), 0);
        for Range { start, end } in ranges {
            if start >= at {
                parts.extend([&text[at..start], &text[start..end]]);
                at = end;
            }
        }
        parts.push(&text[at..]);
        let parts: Vec<_> = parts.into_iter().map(|part| self.page.clip(part.into())).collect();
        Frame { tex: brief(self.printer().tex_state(state), &parts.concat()), parts, rule }
    }

    fn label(&self, state: &[Term]) -> String {
        Page { longest: LONGEST_LABEL, ..self.page }.clip(self.state(state))
    }

    pub fn graph(&self, graph: &StateGraph) -> Graph {
        let mut states: Vec<_> =
            graph.states.iter().map(|state| (self.label(state), Standing::Final)).collect();
        graph.steps.iter().for_each(|(from, ..)| states[*from].1 = Standing::Inner);
        states[graph.expanded..].iter_mut().for_each(|(_, standing)| *standing = Standing::Open);
        let edge = |&(from, to, rule): &(usize, usize, Option<RuleRef>)| Edge {
            from,
            to,
            rule: rule.map(|rule| self.cited(rule)),
            in_loop: false,
        };
        Graph { states, edges: graph.steps.iter().map(edge).collect() }
    }

    /// The run of a counterexample with its loop, and then its steps.
    pub fn lasso_figures(&self, Counterexample { prefix, then }: &Counterexample) -> Vec<Figure> {
        /// Of the prefix, and of the loop.
        const DRAWN: usize = 150;
        let mut graph =
            Graph { states: vec![(self.label(&prefix.from), Standing::Inner)], edges: Vec::new() };
        let mut follow = |path: &Path, in_loop: bool| {
            let mut add = |state: &[Term], rule| {
                let to = graph.states.len();
                graph.states.push((self.label(state), Standing::Inner));
                graph.edges.push(Edge { from: to - 1, to, rule, in_loop });
            };
            let shown = &path.steps[..path.steps.len().min(DRAWN)];
            shown.iter().for_each(|step| add(&step.state, self.worker(step)));
            if let hidden @ 1.. = path.length as usize - shown.len() {
                add(&path.to, Some(Cited { name: counted(hidden, "step"), at: Origin::default() }));
            }
            graph.states.len() - 1
        };
        let knot = follow(prefix, false);
        let mut steppers = vec![self.stepper(prefix)];
        match then {
            Future::Loop(cycle) => {
                follow(cycle, true);
                graph.states.truncate(graph.states.len().max(knot + 2) - 1);
                graph.edges.last_mut().into_iter().for_each(|edge| edge.to = knot);
                steppers.extend([Figure::Text("then for ever:".into()), self.stepper(cycle)]);
            }
            Future::Stop => {
                graph.states[knot].1 = Standing::Final;
                graph.edges.push(Edge { from: knot, to: knot, rule: None, in_loop: true });
            }
            Future::Any => graph.states[knot].1 = Standing::Open,
        }
        std::iter::once(Figure::Graph(graph)).chain(steppers).collect()
    }
}

fn brief(tex: String, text: &str) -> String {
    let plain = || notation::tex::text(&Page::HOVER.clip(text.into()));
    if tex.len() <= LONGEST_TEX { tex } else { format!(r"\textrm{{{}}}", plain()) }
}

/// The redex, if it is on the way to all that differs; or else the smallest parts that hold the differences.
fn changed<'t>(mut old: &'t Term, mut new: &Term, redex: Option<&Term>) -> Vec<&'t Term> {
    use TermKind::{Bag, Bind, Cons, Seq, Set, Tuple};
    // A binder's scope and a row of a sequence are not written as terms of their own.
    let mut whole = old;
    while Some(old) != redex {
        match (&old.kind, &new.kind) {
            (Bag(gone), Bag(come)) | (Set(gone), Set(come)) => {
                return gone.iter().filter(|item| !come.contains(item)).map(Item::term).collect();
            }
            (Cons(one, _), Cons(other, _)) if one == other => {}
            (Bind { .. }, Bind { .. }) | (Seq(_), Seq(_)) | (Tuple(_), Tuple(_)) => {}
            _ => break,
        }
        let (mut before, mut after) = (Vec::new(), Vec::new());
        old.for_each_child(&mut |child| before.push(child));
        new.for_each_child(&mut |child| after.push(child));
        let is_alike = before.len() == after.len();
        let differences: Vec<_> = before.into_iter().zip(after).filter(|(old, new)| old != new).collect();
        let ([pair], true) = (&differences[..], is_alike) else { break };
        (old, new) = *pair;
        if !matches!(old.kind, Bind { .. } | Seq(_) | Tuple(_)) {
            whole = old;
        }
    }
    vec![whole]
}
