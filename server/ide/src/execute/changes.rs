//! Paths through large states, told by what each step changes.

use std::hash::{Hash, Hasher};

use machine::{Counterexample, Future, Misbehaviour, Path, Status};
use model::wording::counted;
use model::{Item, Term, TermKind};
use rustc_hash::{FxHashMap, FxHasher};

use super::{
    finding::{Finding, rules_of_steps},
    painter::Painter,
};

/// A part that both sides of a change have is left out if it has more nodes than this.
const LARGEST_SHOWN: usize = 8;
/// A state of a trace is cut at this many characters.
const LONGEST_STATE: usize = 400;

impl Painter<'_> {
    /// The first state, and then each step.
    pub fn changes(&self, path: &Path) -> Vec<String> {
        let first = format!("from  {}", shortened(self.state(&path.from)));
        [first].into_iter().chain(self.steps(path, 0)).collect()
    }

    /// Each step's number, rule and change. So many steps came before.
    fn steps(&self, path: &Path, before: u64) -> Vec<String> {
        let shown = &path.steps[..path.steps.len().min(self.page.lines / 2)];
        let sources = [&path.from].into_iter().chain(shown.iter().map(|step| &step.state));
        let label = |(from, step): (&Vec<Term>, &machine::Step)| {
            let line = self.line_of(from, &step.state).map(|line| format!(", line {line}"));
            self.rule_of(step).unwrap_or_default() + &line.unwrap_or_default()
        };
        let labels: Vec<String> = sources.clone().zip(shown).map(label).collect();
        let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        let line = |(((number, label), from), step): (((u64, &String), &Vec<Term>), &machine::Step)| {
            format!("{number:>4}  {label:width$}  {}", self.change(from, &step.state))
        };
        let mut lines: Vec<String> = (before + 1..).zip(&labels).zip(sources).zip(shown).map(line).collect();
        let hidden = path.length as usize - shown.len();
        lines.extend((hidden > 0).then(|| format!("      and {}", counted(hidden, "more step"))));
        lines
    }

    /// The rule that did a step's work.
    pub fn rule_of(&self, step: &machine::Step) -> Option<String> {
        step.rules.last().map(|rule| self.rule(*rule))
    }

    /// The first line of the program's file in what a step changes. Where the definition has a marker of its own
    /// for the line that runs, the lines of code that is still to come do not count.
    pub fn line_of(&self, from: &[Term], to: &[Term]) -> Option<u64> {
        let mut holders = self.line_holders.clone();
        let has_marker = holders.iter().any(|holder| holder.wraps.is_none());
        holders.retain(|holder| holder.wraps.is_none() || !has_marker);
        let line = |term: &Term| {
            let (name, parts) = term.as_cons()?;
            let holder = holders.iter().find(|holder| holder.constructor == name)?;
            let TermKind::Int(line) = &parts.get(holder.place)?.kind else { return None };
            u64::try_from(line).ok()
        };
        let mut first = None;
        for (old, new) in from.iter().zip(to).filter(|(old, new)| !holders.is_empty() && old != new) {
            difference(old, new).0.walk(&mut |part| first = first.or_else(|| line(part)));
        }
        first
    }

    fn change(&self, from: &[Term], to: &[Term]) -> String {
        let told = |(old, new): (&Term, &Term)| {
            let (old, new) = difference(old, new);
            let side = |own: &Term, other: &Term| shortened(self.term(&without_common_parts(own, other)));
            format!("{}  ⟶  {}", side(&old, &new), side(&new, &old))
        };
        let changes: Vec<String> = from.iter().zip(to).filter(|(old, new)| old != new).map(told).collect();
        if changes.is_empty() { "nothing changes".into() } else { changes.join(";  ") }
    }

    fn lasso(&self, Counterexample { prefix, then }: &Counterexample) -> Vec<String> {
        let (mut lines, last) = (self.changes(prefix), shortened(self.state(&prefix.to)));
        match then {
            Future::Loop(cycle) => {
                lines.push("then for ever:".into());
                lines.extend(self.steps(cycle, prefix.length));
            }
            Future::Stop => lines.push(format!("then no rule applies, and this repeats for ever: {last}")),
            Future::Any => lines.push("then anything: the formula is already false".into()),
        }
        lines
    }

    /// An item of an output, as a program prints it.
    pub fn item(&self, item: &Term) -> String {
        match &item.kind {
            TermKind::Str(text) => text.clone(),
            _ => self.whole_term(item),
        }
    }

    /// An output, as a test writes it.
    pub fn output(&self, items: &[Term]) -> String {
        if items.is_empty() { "()".into() } else { self.listed(items) }
    }

    fn listed(&self, terms: &[Term]) -> String {
        terms.iter().map(|term| self.whole_term(term)).collect::<Vec<_>>().join(", ")
    }

    pub fn status(&self, Status { name, parameters, arguments }: &Status) -> String {
        let shown = |(parameter, argument): (&Term, &Term)| match (parameter.as_var(), &argument.kind) {
            (Some(var), model::TermKind::Seq(_)) => self.printer().value(var, argument),
            _ => self.whole_term(argument),
        };
        let shown: Vec<String> = parameters.iter().zip(arguments).map(shown).collect();
        if shown.is_empty() { name.to_string() } else { format!("{name}({})", shown.join(", ")) }
    }

    pub fn misbehaved(&self, states: u64, how: &Misbehaviour) -> Finding {
        let among = counted(states as usize, "state");
        let (reason, drawing, path) = match how {
            Misbehaviour::Falsifies(found) => {
                let last = if let Future::Loop(cycle) = &found.then { cycle } else { &found.prefix };
                ("the formula is false of this run".into(), self.lasso(found), Some(last))
            }
            Misbehaviour::AlsoOutputs(items, path) => {
                (format!("it can also output `{}`", self.output(items)), self.changes(path), Some(path))
            }
            Misbehaviour::NeverOutputs(items) => (
                format!("no run ends with the output `{}`, in all {among}", self.output(items)),
                Vec::new(),
                None,
            ),
            Misbehaviour::Unreached => (format!("no state fits, in all {among}"), Vec::new(), None),
        };
        let blame = self.blame(path.map(rules_of_steps).unwrap_or_default());
        let figures = self.figures(|| match how {
            Misbehaviour::Falsifies(found) => self.lasso_figures(found),
            _ => path.map(|path| self.stepper(path)).into_iter().collect(),
        });
        Finding { drawing: self.page.join(drawing), figures, blame, ..Finding::failed(reason) }
    }
}

fn shortened(text: String) -> String {
    model::wording::cut(text, LONGEST_STATE)
}

/// Two collections without the elements that they share. Other terms stay whole.
fn difference(old: &Term, new: &Term) -> (Term, Term) {
    use TermKind::{Bag, Map, Set};
    let (mut old, mut new) = (old.clone(), new.clone());
    if let (Bag(gone) | Set(gone) | Map(gone), Bag(come) | Set(come) | Map(come)) =
        (&mut old.kind, &mut new.kind)
    {
        let mut take = |item: &Item| come.iter().position(|other| other == item).map(|at| come.remove(at));
        gone.retain(|item| take(item).is_none());
    }
    (old, new)
}

/// A part of a term, with a hash that is made of its children's: hashing each part whole would be quadratic.
struct Part<'t> {
    term: &'t Term,
    hash: u64,
    nodes: usize,
}

/// Adds the term and then its parts, in the order of a walk. Returns its hash.
fn list_parts<'t>(term: &'t Term, parts: &mut Vec<Part<'t>>) -> u64 {
    let (at, mut hasher) = (parts.len(), FxHasher::default());
    parts.push(Part { term, hash: 0, nodes: 0 });
    term.for_each_child(&mut |child| list_parts(child, parts).hash(&mut hasher));
    let nodes = parts.len() - at;
    match nodes {
        1 => term.hash(&mut hasher),
        _ => term.as_cons().map(|(name, _)| name).hash(&mut hasher),
    }
    parts[at] = Part { term, hash: hasher.finish(), nodes };
    parts[at].hash
}

fn without_common_parts(own: &Term, other: &Term) -> Term {
    /// `parts` starts with the term's own, and is left at those after it.
    fn elide(term: &mut Term, parts: &mut &[Part], common: &FxHashMap<u64, &Term>) {
        // Only a whole term can be left out, and not a binder's scope or a row of a sequence.
        if matches!(term.kind, TermKind::Cons(..) | TermKind::Map(_))
            && common.get(&parts[0].hash) == Some(&&*term)
        {
            (term.kind, *parts) = (TermKind::Missing, &parts[parts[0].nodes..]);
        } else {
            *parts = &parts[1..];
            term.for_each_child_mut(&mut |child| elide(child, parts, common));
        }
    }
    let (mut own_parts, mut other_parts, mut shown) = (Vec::new(), Vec::new(), own.clone());
    list_parts(own, &mut own_parts);
    list_parts(other, &mut other_parts);
    let large = other_parts.iter().filter(|part| part.nodes > LARGEST_SHOWN);
    elide(&mut shown, &mut &own_parts[..], &large.map(|part| (part.hash, part.term)).collect());
    shown
}
