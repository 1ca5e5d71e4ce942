//! Terms that are left stuck: by an elimination form that misses a canonical form, or by an
//! argument that must be a value and that nothing evaluates.

use model::wording::either;
use model::{Budget, Code, Fault, Origin, Stop, Symbol, Term, TermKind, Var, role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::matrix::{Column, is_restricted};
use super::patterns::{Case, CaseKind, Pattern, cases, holds_program};
use crate::signature::{Declaration, Signature, head};
use crate::survey::{Survey, TypingRule};

const MISSING_CASE: Code = model::code!(Warning, "missing-case");
pub(super) const MISSING_CONTEXT: Code = model::code!(Warning, "missing-context");

/// The work for one constructor. Beyond it nothing is reported, since splitting can be exponential.
const MOST_WORK: u64 = 200_000;

/// A wider form is not split, so that the recursion stays shallow.
const MOST_ARGUMENTS: usize = 256;

/// How many stuck terms one message names.
const MOST_LISTED: usize = 4;

pub(super) fn check(survey: &Survey, budget: &mut Budget) -> Vec<Fault> {
    let signature = survey.signature;
    let mut faults = Vec::new();
    if !survey.steps_programs() || survey.steps_anything {
        return faults;
    }
    let inside_out = inside_out_frames(signature);
    for line in signature.grammar.categories.iter().filter(|line| !signature.is_subset(line.name)) {
        // Statements are held to this only if their expressions are evaluated in place.
        let heads = || line.productions.iter().filter_map(|production| production.term.as_cons());
        let is_framed = |name| signature.productions(name).any(|found| signature.is_context(found.line.name));
        let holds_programs = signature.holds_programs(line.name);
        if !holds_programs && !heads().any(|(name, _)| is_framed(name)) {
            continue;
        }
        for production in &line.productions {
            let Some((name, args)) = production.term.as_cons() else { continue };
            let is_followed =
                !inside_out.contains(&name) && (!holds_programs || !survey.driven.contains(&name));
            if !is_followed || args.is_empty() || args.len() > MOST_ARGUMENTS {
                continue;
            }
            let mut allowance = budget.part(MOST_WORK);
            faults.extend(
                check_form(survey, name, Declaration { line, production }, &mut allowance)
                    .unwrap_or_default(),
            );
            if budget.spend(MOST_WORK - allowance.left()).is_err() {
                break;
            }
        }
    }
    if !survey.has_strategy() {
        faults.retain(|fault| fault.code != MISSING_CONTEXT);
    }
    faults
}

/// The constructors of frames that are written `E[[] e]`, which no index lists.
fn inside_out_frames(signature: &Signature) -> FxHashSet<Symbol> {
    let lines = signature.grammar.categories.iter().filter(|line| signature.is_context(line.name));
    let plugged =
        lines.flat_map(|line| &line.productions).filter_map(|production| match &production.term.kind {
            TermKind::Plug { term, .. } => term.as_cons(),
            _ => None,
        });
    plugged.map(|(name, _)| name).collect()
}

fn check_form(
    survey: &Survey,
    name: Symbol,
    declared: Declaration,
    budget: &mut Budget,
) -> Result<Vec<Fault>, Stop> {
    let signature = survey.signature;
    let slots = declared.args();
    let Some(cases) = cases(survey, name, slots) else { return Ok(Vec::new()) };
    // With no case but its contexts, it is a `stuck-expression`.
    if survey.reductions(name).is_empty() && cases.iter().all(|case| case.kind == CaseKind::Frame) {
        return Ok(Vec::new());
    }
    let rows: Vec<&[Pattern]> = cases.iter().map(|case| case.patterns.as_slice()).collect();
    let typings = survey.typings(name);
    let mut witnesses = Vec::new();
    for typing in typings.iter().map(Some).chain(typings.is_empty().then_some(None)) {
        for witness in
            model::matrix::uncovered(survey, rows.iter().copied(), &columns(survey, slots, typing), budget)?
        {
            if !witnesses.contains(&witness) {
                witnesses.push(witness);
            }
        }
    }
    let (mut waiting, stuck): (Vec<_>, Vec<_>) =
        witnesses.into_iter().partition(|witness| witness.iter().any(Pattern::has_reducible));
    let gap = Gap { signature, name, declared, cases: &cases };
    let mut faults = Vec::from_iter(gap.missing_case(&stuck));

    // Blame first the arguments that are the only ones left to evaluate, from left to right.
    waiting.reverse();
    waiting.sort_by_key(|witness| witness.iter().filter(|pattern| pattern.has_reducible()).count());
    let mut blamed = Vec::new();
    for witness in waiting {
        let positions = || (0..witness.len()).filter(|position| witness[*position].has_reducible());
        // No context can help a term that would be stuck once it was evaluated.
        let is_hopeless = stuck.iter().any(|other| other.iter().zip(&witness).all(|(a, b)| leads_to(b, a)));
        if !is_hopeless && !positions().any(|position| blamed.contains(&position)) {
            blamed.extend(positions().next());
            faults.extend(positions().next().map(|position| gap.missing_context(&witness, position)));
        }
    }
    Ok(faults)
}

/// Whether every value that the first pattern evaluates to matches the second.
fn leads_to(pattern: &Pattern, stuck: &Pattern) -> bool {
    match (pattern, stuck) {
        (_, Pattern::Any | Pattern::Value) => true,
        (Pattern::Form(name, parts), Pattern::Form(other, others)) => {
            name == other && parts.iter().zip(others).all(|(part, other)| leads_to(part, other))
        }
        _ => false,
    }
}

fn columns<'a>(survey: &Survey<'a>, slots: &[Term], typing: Option<&TypingRule<'a>>) -> Vec<Column<'a>> {
    let signature = survey.signature;
    let column = |(position, slot)| Column {
        assigned: typing.and_then(|typing| survey.argument_type(typing, position)),
        reducible: holds_program(signature, slot) && !is_restricted(signature, slot),
    };
    let mut columns: Vec<Column> = slots.iter().enumerate().map(column).collect();
    // Two vectors of one length are both empty or both not, which columns cannot say.
    let is_indexed =
        |column: &Column| column.assigned.and_then(head).is_some_and(|head| survey.indexed.contains(&head));
    columns.iter_mut().filter(|column| is_indexed(column)).skip(1).for_each(|column| column.assigned = None);
    columns
}

/// A constructor whose cases leave something out.
struct Gap<'a> {
    signature: &'a Signature,
    name: Symbol,
    declared: Declaration<'a>,
    cases: &'a [Case<'a>],
}

impl Gap<'_> {
    fn missing_case(&self, witnesses: &[Vec<Pattern>]) -> Option<Fault> {
        let show = |witness: &Vec<Pattern>| self.signature.show(&numbered(self.example(self.name, witness)));
        let examples: Vec<String> = witnesses.iter().map(show).collect();
        let help =
            format!("add a rule for `{}`; if it has no result, step it to an error", examples.first()?);
        let mut listed: Vec<String> =
            examples.iter().take(MOST_LISTED).map(|text| format!("`{text}`")).collect();
        listed.extend(examples.get(MOST_LISTED).map(|_| "others".to_owned()));
        let message = format!("no rule steps {}, so a program can get stuck there", either(&listed));
        let first = self.cases.iter().find(|case| case.kind == CaseKind::Reduction);
        let at = first.map_or(self.declared.production.origin, |case| case.at);
        Some(Fault::new(MISSING_CASE, at, message).help(help))
    }

    fn missing_context(&self, witness: &[Pattern], position: usize) -> Fault {
        let signature = self.signature;
        let demand = self
            .cases
            .iter()
            .filter(|case| case.kind != CaseKind::Frame)
            .chain(self.cases)
            .find(|case| matches!(case.patterns[position], Pattern::Value | Pattern::Form(..)));
        let argument = |case: &Case| Some(case.at.item.at(case.written.as_cons()?.1[position].node));
        let at: Origin = demand.and_then(argument).unwrap_or(self.declared.production.origin);

        let (mut name, mut patterns, mut position) = (self.name, witness, position);
        while let Pattern::Form(inner, parts) = &patterns[position] {
            (name, patterns) = (*inner, parts);
            position = parts.iter().position(Pattern::has_reducible).unwrap_or_default();
        }
        let slots = self.slots(name);
        let subject = match signature.is_classic() {
            true => format!("argument {} of `{name}`", position + 1),
            false if slots[position].as_var().is_none() => {
                format!("each element of `{}`", signature.title(name))
            }
            false => format!("`{}` in `{}`", signature.show(&slots[position]), signature.title(name)),
        };
        let help = match (signature.grammar.contexts(), slots[position].as_var()) {
            (Some(contexts), Some(_)) => {
                let frame = self.frame(name, patterns, position, contexts.name);
                format!("add `{}` to `{}`", signature.show(&frame), contexts.name)
            }
            (Some(contexts), None) => format!("add a production to `{}` with its hole there", contexts.name),
            (None, _) => "add a rule that steps this argument, or a context with its hole there".to_owned(),
        };
        let message = format!("{subject} must be a value here, but no context evaluates it");
        Fault::new(MISSING_CONTEXT, at, message).help(help)
    }

    fn slots(&self, name: Symbol) -> &[Term] {
        match self.signature.declarations(name).next() {
            Some(found) if name != self.name => found.args(),
            _ => self.declared.args(),
        }
    }

    /// A term that the patterns match, written over the production's own metavariables.
    fn example(&self, name: Symbol, patterns: &[Pattern]) -> Term {
        let listed = self.signature.value_productions(name).next().filter(|_| name != self.name);
        let slots = listed.map(|found| found.args()).filter(|args| args.len() == patterns.len());
        let argument = |(pattern, slot): (&Pattern, &Term)| match pattern {
            Pattern::Form(inner, parts) => self.example(*inner, parts),
            Pattern::Value if slot.as_var().is_some() => self.variable(role::VALUE, "V"),
            _ => slot.clone(),
        };
        TermKind::Cons(name, patterns.iter().zip(slots.unwrap_or(self.slots(name))).map(argument).collect())
            .into()
    }

    /// The context that would evaluate one argument.
    fn frame(&self, name: Symbol, patterns: &[Pattern], hole: usize, contexts: Symbol) -> Term {
        let classic = |letter: &str| Term::from(TermKind::Var(Var::named(letter.into())));
        let is_classic = self.signature.is_classic();
        let argument = |(position, (pattern, slot)): (usize, (&Pattern, &Term))| match pattern {
            _ if position == hole => self.variable(&contexts, "C"),
            Pattern::Value | Pattern::Form(..) if is_classic => classic("v"),
            Pattern::Value | Pattern::Form(..) if slot.as_var().is_some() => self.variable(role::VALUE, "v"),
            _ if is_classic => classic("e"),
            _ => slot.clone(),
        };
        TermKind::Cons(name, patterns.iter().zip(self.slots(name)).enumerate().map(argument).collect()).into()
    }

    fn variable(&self, category: &str, otherwise: &str) -> Term {
        TermKind::Var(self.signature.root(category).unwrap_or_else(|| Var::named(otherwise.into()))).into()
    }
}

/// Tells apart the metavariables that a production repeats, since in a rule they would be one.
fn numbered(mut term: Term) -> Term {
    let stem = |var: Var| var.name.as_str().trim_end_matches(|c: char| c.is_ascii_digit());
    let mut counts = FxHashMap::<&str, (usize, usize)>::default();
    let mut names = FxHashSet::default();
    let mut is_repeated = false;
    term.walk(&mut |part| {
        // A classic `x` is a placeholder, and an index belongs to its range.
        if let Some(var) = part.as_var().filter(|var| {
            var.category.is_some() || stem(*var).starts_with(char::is_uppercase) && var.name != "X"
        }) {
            counts.entry(stem(var)).or_default().0 += 1;
            is_repeated |= !names.insert(var.name);
        }
    });
    term.walk_mut(&mut |part| {
        if let TermKind::Var(var) = &mut part.kind
            && let Some((2.., next)) = counts.get_mut(stem(*var)).filter(|_| is_repeated)
        {
            *next += 1;
            var.name = Symbol::new(&format!("{}{next}", stem(*var)));
        }
    });
    term
}
