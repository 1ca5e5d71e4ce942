//! The machine's answers in the user's notation: derivations, paths, and why a judgment fails.

use db::File;
use machine::{Derivation, Path, Proof, Reason, RuleRef, Step, WhyNot};
use model::wording::counted;
use model::{Formula, FormulaKind, Prim, Term, TermKind};
use notation::Printer;

use super::{
    abbreviations::Abbreviations,
    layout::{Page, Tree},
};
use crate::Analysis;

const LOOKALIKE: &str = "a name in it is fresh, and so is none that you can write; use `_` or `?x` for it";

pub(super) struct Painter<'a> {
    pub analysis: &'a Analysis,
    file: File,
    printer: Printer,
    abbreviations: Abbreviations,
    pub line_holders: Vec<model::LineHolder>,
    pub page: Page,
}

impl<'a> Painter<'a> {
    pub fn new(analysis: &'a Analysis, file: File, page: Page) -> Painter<'a> {
        Painter::with_grammar(analysis, file, page, &db::runnable(analysis.db(), file).grammar)
    }

    pub fn with_grammar(
        analysis: &'a Analysis,
        file: File,
        page: Page,
        grammar: &model::Grammar,
    ) -> Painter<'a> {
        let printer = Printer::new(grammar);
        let definitions = &db::scope(analysis.db(), file).definitions;
        let abbreviations = Abbreviations::new(definitions.iter().map(|it| (it.name, &it.term)));
        Painter {
            line_holders: grammar.line_holders().collect(),
            analysis,
            file,
            printer,
            abbreviations,
            page,
        }
    }

    /// One that writes each given value as its root, as the rules do.
    pub fn given(&self, grammar: &model::Grammar, values: &[(model::Symbol, &Term)]) -> Painter<'a> {
        let mut painter = Painter::with_grammar(self.analysis, self.file, self.page, grammar);
        painter.abbreviations.prefer(Abbreviations::new(values.iter().copied()));
        painter
    }

    pub fn printer(&self) -> &Printer {
        &self.printer
    }

    pub fn term(&self, term: &Term) -> String {
        self.page.clip(self.whole_term(&self.abbreviations.fold(term)))
    }

    /// A result, which is neither abbreviated nor clipped.
    pub fn whole_term(&self, term: &Term) -> String {
        self.printer.term(term)
    }

    pub fn formula(&self, formula: &Formula) -> String {
        self.page.clip(self.printer.formula(&self.folded(formula)))
    }

    pub fn folded(&self, formula: &Formula) -> Formula {
        let mut formula = formula.clone();
        formula.for_each_term_mut(&mut |term| *term = self.abbreviations.fold(term));
        formula
    }

    pub fn language(&self) -> &'a model::Language {
        db::runnable(self.analysis.db(), self.file)
    }

    pub fn state(&self, state: &[Term]) -> String {
        let state: Vec<_> = state.iter().map(|term| self.abbreviations.fold(term)).collect();
        self.page.clip(self.whole_state(&state))
    }

    pub fn whole_state(&self, state: &[Term]) -> String {
        self.printer.state(without_empty_stores(state))
    }

    /// A rule's name or, if it has none, where it is.
    pub fn rule(&self, rule: RuleRef) -> String {
        let place = || {
            let at = self.analysis.locate(rule.id.whole())?;
            let line = self.analysis.lines(&at.path).line_col(at.range.start()).line + 1;
            let file = at.path.file_name()?.display();
            let here = rule.id.file == self.file.id(self.analysis.db());
            Some(if here { format!("line {line}") } else { format!("{file}:{line}") })
        };
        rule.name.map(|name| name.to_string()).or_else(place).unwrap_or_else(|| "implicit".into())
    }

    /// The derivation or the steps, and then the value of each unknown.
    pub fn proof(&self, proof: &Proof) -> Vec<String> {
        let mut lines = match &proof.path {
            Some(path) => self.path(path),
            None => self.tree(&proof.derivation).draw(self.page),
        };
        if !proof.unknowns.is_empty() {
            lines.push(String::new());
        }
        lines.extend(
            proof.unknowns.iter().map(|(name, value)| format!("{name} = {}", self.whole_term(value))),
        );
        lines
    }

    fn tree(&self, derivation: &Derivation) -> Tree {
        let mut children: Vec<_> = derivation.premises.iter().map(|premise| self.tree(premise)).collect();
        if derivation.cut {
            children.push(Tree::leaf("⋮".into()));
        }
        Tree {
            text: self.formula(&derivation.conclusion),
            rule: derivation.rule.map(|it| self.rule(it)),
            children,
        }
    }

    pub fn path(&self, path: &Path) -> Vec<String> {
        let shown = &path.steps[..path.steps.len().min(self.page.lines / 2)];
        let mut rows = vec![(self.first_state(&path.from), None)];
        rows.extend(shown.iter().map(|step| self.step(step)));
        let hidden = path.length as usize - shown.len();
        if hidden > 0 {
            rows.push((format!("⟶* {}", self.state(&path.to)), Some(counted(hidden, "more step"))));
        }
        self.page.labelled(rows)
    }

    pub fn first_state(&self, state: &[Term]) -> String {
        format!("   {}", self.state(state))
    }

    /// The state after a step, and the rule that did the work with those that it was used within.
    pub fn step(&self, step: &Step) -> (String, Option<String>) {
        let mut names = step.rules.iter().rev().map(|rule| self.rule(*rule));
        let label = names.next().map(|worker| match names.collect::<Vec<_>>().join(", ") {
            around if around.is_empty() => worker,
            around => format!("{worker} (in {around})"),
        });
        (format!("⟶  {}", self.state(&step.state)), label)
    }

    /// Why a judgment fails, in one line.
    pub fn reason(&self, why: &WhyNot) -> String {
        self.page.brief().clip(self.whole_reason(why))
    }

    fn whole_reason(&self, why: &WhyNot) -> String {
        let goal = self.formula(&why.goal);
        let rule =
            why.attempts.last().map(|attempt| format!(" ({})", self.rule(attempt.rule))).unwrap_or_default();
        match &why.reason {
            Reason::NoRule => format!("no rule concludes `{goal}`"),
            Reason::Mismatch { expected, found } if expected.unplaced() == found.unplaced() => {
                format!("`{}` only looks as expected{rule}: {LOOKALIKE}", self.term(found))
            }
            Reason::Mismatch { expected, found } => {
                format!("expected `{}`, found `{}`, in `{goal}`{rule}", self.term(expected), self.term(found))
            }
            Reason::False => format!("`{goal}` is false{rule}"),
            Reason::Undefined(term) => self.undefined(term, "`") + &rule,
            Reason::Holds(proof) => format!("`{}` holds{rule}", self.formula(&proof.derivation.conclusion)),
            Reason::Unreached { states, loops: true, .. } => {
                format!("it loops through {}, and none fits", counted(*states as usize, "state"))
            }
            Reason::Unreached { path, .. } => {
                let stop = format!("it stops at `{}`", self.state(&path.to));
                match &why.goal.kind {
                    FormulaKind::Steps(_, terms) if terms.len() == 2 * path.to.len() => {
                        let goal = &terms[path.to.len()..];
                        match goal.iter().zip(&path.to).all(|(goal, last)| goal.unplaced() == last.unplaced())
                        {
                            true => format!("{stop}, which only looks as expected: {LOOKALIKE}"),
                            false => format!("{stop}, and never reaches `{}`", self.state(goal)),
                        }
                    }
                    _ => stop,
                }
            }
        }
    }

    pub fn undefined(&self, term: &Term, quote: &str) -> String {
        let quoted = |term| format!("{quote}{}{quote}", self.term(term));
        match &term.kind {
            TermKind::Prim(Prim::Lookup, operands) if let [map, key] = &operands[..] => {
                format!("{} has no entry in {}", quoted(key), quoted(map))
            }
            _ => format!("{} has no value", quoted(term)),
        }
    }

    /// The attempt that got furthest, from the question down to the premise that failed.
    pub fn why_not(&self, why: &WhyNot) -> Vec<String> {
        let (notes, evidence) = match &why.reason {
            Reason::NoRule => (vec!["no rule's conclusion fits".into()], None),
            Reason::Mismatch { expected, found } => {
                let found = format!("found     {}", self.term(found));
                (vec![format!("expected  {}", self.term(expected)), found], None)
            }
            Reason::False => (vec!["this is false".into()], None),
            Reason::Undefined(term) => (vec![self.undefined(term, "")], None),
            Reason::Holds(proof) => (Vec::new(), Some(self.proof(proof))),
            Reason::Unreached { path, .. } => (Vec::new(), Some(self.path(path))),
        };
        let brief = self.page.brief();
        let failed = |goal| format!("✗ {}", brief.clip(self.formula(goal)));
        let passed = |premise| Tree::leaf(format!("✓ {}", brief.clip(self.formula(premise))));
        let mut tree = Tree::leaf(failed(&why.goal));
        let (outer, inner) = ends(&why.attempts, self.page.lines.min(100) / 4);
        let omitted = why.omitted + why.attempts.len() - outer.len() - inner.len();
        let shown: Vec<_> = outer.iter().chain(inner).collect();
        for (index, attempt) in shown.into_iter().enumerate().rev() {
            if omitted > 0 && index + 1 == outer.len() {
                tree = Tree {
                    text: format!("⋮ {}", counted(omitted, "more rule")),
                    rule: None,
                    children: vec![tree],
                };
            }
            let children = attempt.held.iter().map(passed).chain([tree]).collect();
            tree = Tree { text: failed(&attempt.goal), rule: Some(self.rule(attempt.rule)), children };
        }
        let mut lines = tree.outline(self.page);
        let margin = lines.last().and_then(|line| line.chars().position(|it| it == '✗')).unwrap_or(0) + 2;
        lines.extend(notes.into_iter().map(|note| format!("{:margin$}{}", "", brief.clip(note))));
        if let Some(evidence) = evidence {
            lines.push(String::new());
            lines.extend(evidence);
        }
        lines
    }
}

/// Stores are left out while all are empty, as they may be in a program.
pub(super) fn without_empty_stores(state: &[Term]) -> &[Term] {
    let empty = |store: &Term| matches!(&store.kind, TermKind::Map(entries) if entries.is_empty());
    match state {
        [_, stores @ ..] if stores.iter().all(empty) => &state[..1],
        _ => state,
    }
}

/// The two halves of a chain, without its middle if it is longer than `most`.
fn ends<T>(chain: &[T], most: usize) -> (&[T], &[T]) {
    let kept = chain.len().min(most);
    (&chain[..kept / 2], &chain[chain.len() - kept.div_ceil(2)..])
}
