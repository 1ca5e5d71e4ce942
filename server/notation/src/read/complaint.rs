//! Why a text has no reading, or more than one.

use model::wording::{did_you_mean, either};
use model::{Budget, Fault, Grammar, MAX_DEPTH, Stop, closest};
use text_size::TextRange;

use super::build::{Builder, Built, Fork, Outcome, Source};
use super::chart::Clash;
use super::lexer::{Leaf, Lexer, Reading};
use super::table::{Action, END, Owner, Part, Shorthand};
use super::{Mode, Span, plain};
use crate::print::layout::Layout;
use crate::print::writer::{Caution, Room, Writer};
use crate::sorts::{Kind, Sort};
use crate::spelling::{continues_word, excerpt, is_prime, prefix_length, word_len};
use crate::{AMBIGUOUS, NO_PARSE, TOO_DEEP};

const MOST_CHOICES: usize = 10;
/// How many nodes may be built again to compare readings.
const COMPARISONS: u64 = 2_000_000;

pub fn too_deep(range: TextRange) -> Fault<TextRange> {
    Fault::new(TOO_DEEP, range, format!("this nests more than {MAX_DEPTH} levels deep"))
        .help("split it into smaller parts")
}

pub fn too_ambiguous(range: TextRange) -> Fault<TextRange> {
    Fault::new(AMBIGUOUS, range, "the grammar reads this in too many ways to compare them")
        .help("give its operators `@left` or `@right`, or add parentheses")
}

/// What the items that wait at a position ask for.
fn expected(source: &Source, grammar: &Grammar, position: u32) -> Vec<String> {
    let Source { table, chart, .. } = *source;
    // Operands first, then the tokens that finish a form, then operators. Built-in ones are noise.
    let mut choices: Vec<(u8, String)> = Vec::new();
    let is_program = source.context.mode == Mode::Program;
    for item in chart.waiting_at(position) {
        let rule = &table.rules[item.rule as usize];
        let is_operator = item.dot == 1 && matches!(rule.parts[0], Part::Slot(_)) && rule.sort != Sort::GOAL;
        let rank = match (is_operator, rule.declared, &rule.action) {
            (
                _,
                _,
                Action::Dots
                | Action::Over
                | Action::EntryRange
                | Action::Shorthand(Shorthand::Negated { .. }),
            )
            | (true, _, Action::Judgment { steps: true, .. }) => {
                continue;
            }
            (_, false, Action::Shorthand(_) | Action::Production(_)) => 3,
            (false, ..) | (true, _, Action::Judgment { .. } | Action::Row { .. }) => 0,
            (true, true, _) => 1,
            (true, false, Action::Relations(relations)) if relations[..] == [model::Relation::Equal] => 2,
            (true, false, _) => 3,
        };
        let mut part = chart.next_part(item);
        if matches!(part, Part::Slot(slot) if slot.sort == Sort::GROUP) && item.from < position {
            choices.extend(expected_operands(source, item.from).into_iter().map(|choice| (0, choice)));
            continue;
        }
        while let Part::Slot(slot) = part
            && table.sorts.kind(slot.sort) == Kind::List
            && let Some(row) = table
                .rules
                .iter()
                .find(|rule| rule.sort == slot.sort && !matches!(rule.action, Action::Dots | Action::Over))
        {
            part = &row.parts[0];
        }
        if let Part::Slot(slot) = part
            && let Some(category) = table.sorts.category(slot.sort).filter(|_| is_program)
        {
            let words = plain::choices(grammar, category, &table.sorts.describe(slot.sort));
            choices.extend(words.into_iter().map(|choice| (rank, choice)));
            continue;
        }
        choices.push((
            rank,
            match part {
                Part::Token(END) => "the end".to_string(),
                Part::Token(terminal) => format!("`{}`", table.terminals[*terminal as usize].0),
                Part::Slot(slot) => table.sorts.describe(slot.sort),
            },
        ));
    }
    if choices.iter().any(|(rank, _)| *rank < 3) {
        choices.retain(|(rank, _)| *rank < 3);
    }
    choices.sort_by_cached_key(|(rank, choice)| (*rank, is_program && choice != "a name", choice.clone()));
    choices.dedup();
    if is_program && choices.iter().filter(|(rank, _)| *rank == 1).count() > plain::MOST_OPERATORS {
        choices.retain(|(rank, _)| *rank != 1);
        choices.push((1, "an operator".into()));
    }
    let mut distinct: Vec<String> = Vec::new();
    for (_, choice) in choices {
        if !distinct.contains(&choice) {
            distinct.push(choice);
        }
    }
    if distinct.len() > MOST_CHOICES {
        distinct.truncate(MOST_CHOICES - 1);
        distinct.push("another operator".to_string());
    }
    distinct
}

fn expected_operands(source: &Source, position: u32) -> Vec<String> {
    let slots =
        source.chart.waiting_at(position).iter().filter_map(|item| match source.chart.next_part(item) {
            Part::Slot(slot) => Some(source.table.sorts.describe(slot.sort)),
            Part::Token(_) => None,
        });
    let mut choices: Vec<String> = slots.collect();
    choices.sort();
    choices.dedup();
    choices
}

/// The chart of `source` must have been made with `position` inspected.
pub fn stuck(source: &Source, lexer: &Lexer, grammar: &Grammar, position: u32) -> Fault<TextRange> {
    let Source { table, lattice, chart, span, .. } = *source;
    let describe = |sort| table.sorts.describe(sort);
    let at = lattice.offset(position).min(span.text.len());
    match chart.clash {
        Some(Clash::Misplaced { from, end, sort }) => {
            let (range, wanted) = (source.range(from, end), either(&expected_operands(source, from)));
            let message =
                format!("expected {wanted}, but {} is {}", excerpt(source.text(range)), describe(sort));
            return Fault::new(NO_PARSE, range, message);
        }
        Some(Clash::Compared { from, end, sorts: [left, right] }) if at == span.text.len() => {
            let message = format!("this compares {} with {}", describe(left), describe(right));
            return Fault::new(NO_PARSE, source.range(from, end), message);
        }
        _ => {}
    }
    let choices = expected(source, grammar, position);
    let wanted = if choices.is_empty() { "another kind of term".into() } else { either(&choices) };
    let Some(edge) = lattice.from(position).iter().max_by_key(|edge| edge.end) else {
        return unreadable(source, lexer, grammar, at, &wanted);
    };
    if edge.reading == Reading::Terminal(END) {
        let before = lattice.edges.iter().rev().find(|edge| edge.to == position);
        let Some(before) = before else {
            return Fault::new(NO_PARSE, span.range, format!("expected {wanted}"));
        };
        let range = source.range(before.from, before.end);
        return Fault::new(
            NO_PARSE,
            range,
            format!("expected {wanted} after {}", excerpt(source.text(range))),
        );
    }
    let found = span.part(at, edge.end as usize);
    let readings = || lattice.from(position).iter().map(|edge| edge.reading);
    let sort = readings().find_map(|reading| match reading {
        Reading::Leaf(Leaf::Metavariable | Leaf::Definition(_), sort, _) => {
            Some(format!(", {}", describe(sort)))
        }
        _ => None,
    });
    let message = format!("expected {wanted}, found {}{}", excerpt(found.text), sort.unwrap_or_default());
    let fault = Fault::new(NO_PARSE, found.range, message);
    let is_word = readings().any(|reading| matches!(reading, Reading::Leaf(Leaf::Name, ..)));
    match closest(found.text, keywords(source)).filter(|_| is_word && found.text.len() > 2) {
        Some(keyword) => fault.help(did_you_mean(keyword)),
        None if wanted == describe(Sort::FORMULA) && !grammar.judgments.is_empty() => {
            let printer = crate::Printer::new(grammar);
            let forms: Vec<_> = grammar
                .judgments
                .iter()
                .take(MOST_CHOICES)
                .map(|it| excerpt(&printer.judgment(it)))
                .collect();
            fault.help(format!("a judgment is written {}", either(&forms)))
        }
        None => fault,
    }
}

fn keywords<'a>(source: &Source<'a>) -> impl Iterator<Item = &'a str> {
    let own = source.table.terminals.iter().filter(|(_, owner)| *owner != Owner::BuiltIn);
    let functions = source.table.rules.iter().filter_map(|rule| match rule.action {
        Action::Call(name) => Some(name.as_str()),
        _ => None,
    });
    own.map(|(text, _)| text.as_str()).filter(|text| word_len(text) > 0).chain(functions)
}

/// No token starts at the offset.
fn unreadable(
    source: &Source,
    lexer: &Lexer,
    grammar: &Grammar,
    at: usize,
    wanted: &str,
) -> Fault<TextRange> {
    let (span, mode) = (source.span, source.context.mode);
    let rest = &span.text[at..];
    let first = rest.chars().next().map_or(0, char::len_utf8);
    let fault = |found: Span, message: String| Fault::new(NO_PARSE, found.range, message);
    if mode == Mode::Program && lexer.comment(rest).is_some() {
        return fault(span.part(at, at + first), "this comment is never closed".to_string());
    }
    if rest.starts_with('"') {
        return fault(span.part(at, at + first), "this string does not end on its line".to_string());
    }
    if word_len(rest) == 0 {
        let found = span.part(at, at + first);
        let fault = fault(found, format!("expected {wanted}, found `{}`", found.text.escape_debug()));
        return match found.text == "?" && mode == Mode::Rule {
            true => fault.help("unknowns such as `?e` belong in tests: in a rule, write a metavariable"),
            false => fault,
        };
    }
    let word =
        span.part(at, at + first + prefix_length(&rest[first..], |c| continues_word(c) || is_prime(c)));
    let fault = match mode {
        Mode::Rule => fault(word, format!("{} is neither a keyword nor a metavariable", excerpt(word.text))),
        _ => fault(word, format!("expected {wanted}, found {}", excerpt(word.text))),
    };
    let stem = word.text.trim_end_matches(|c: char| is_prime(c) || c.is_numeric());
    let roots = grammar.categories.iter().flat_map(|category| &category.roots).map(|root| root.as_str());
    let index = roots
        .clone()
        .filter_map(|root| stem.strip_prefix(root))
        .find(|index| matches!(*index, "i" | "j" | "k" | "m" | "n"));
    let is_rule = mode == Mode::Rule;
    let root = stem.split_once('_').map(|(root, _)| root.into()).filter(|_| is_rule);
    let subscripted = root.and_then(|root| grammar.categories.iter().find(|it| it.roots.contains(&root)));
    if let Some(category) = subscripted.filter(|_| closest(word.text, keywords(source)).is_none()) {
        return fault.help(format!(
            "a subscript is digits or a declared index; for a word, add `{stem}` to the roots of `{}`",
            category.name
        ));
    }
    match (
        index.filter(|_| is_rule),
        closest(word.text, keywords(source)).or(closest(stem, roots).filter(|_| is_rule)),
    ) {
        (Some(index), _) => fault.help(format!("if `{index}` is an index, declare it: `index {index}`")),
        (None, Some(meant)) => fault.help(did_you_mean(meant)),
        (None, None) if is_rule && expects_name(source, at) => fault.help(format!(
            "for the program's name `{0}`, write it in backticks, or add `def {0} = {0}`",
            word.text
        )),
        (None, None) if is_rule => fault.help(format!("expected {wanted}")),
        (None, None) => fault,
    }
}

/// Whether a form of the language's own has a slot for a name at the offset.
fn expects_name(source: &Source, at: usize) -> bool {
    let Source { table, chart, lattice, .. } = *source;
    let is_name = |part: &Part| matches!(part, Part::Slot(slot) if table.sorts.kind(slot.sort) == Kind::Name);
    lattice.offset(chart.inspected) == at
        && (chart.waiting_at(chart.inspected).iter())
            .any(|item| table.rules[item.rule as usize].declared && is_name(chart.next_part(item)))
}

/// Fails if the other reading at some fork means something else.
pub fn ambiguity(source: &Source, grammar: &Grammar, forks: &[Fork]) -> Outcome<()> {
    let mut budget = Budget::new(COMPARISONS, source.context.cancelled);
    // Inner forks come later, and make the shorter message.
    for fork in forks.iter().rev() {
        let (node, slot) = fork.within;
        let mut work = 0;
        let mut read = |swap| {
            let mut builder = Builder::new(*source, None, swap);
            let built = builder.build(node, slot);
            work += builder.size;
            built
        };
        if let (Ok(first), Ok(second)) = (read(None), read(Some(fork.swap)))
            && first != second
        {
            return Err(Box::new(ambiguous(source, grammar, node, [first, second])));
        }
        budget.spend(work as u64).map_err(|stop| stopped(stop, source.span.range))?;
    }
    Ok(())
}

fn ambiguous(source: &Source, grammar: &Grammar, node: u32, readings: [Built; 2]) -> Fault<TextRange> {
    let node = source.chart.nodes[node as usize];
    let range = source.range(node.from, node.end);
    let show = |layout: &Layout| {
        let mut shown = readings.each_ref().map(|reading| {
            let mut writer = Writer::new(layout, Caution::Explicit);
            write(&mut writer, reading);
            writer.text
        });
        shown.sort();
        shown
    };
    let (mut shown, mut help) =
        (show(&Layout::new(grammar)), "add parentheses, or give the production `@left` or `@right`");
    if source.context.mode == Mode::Program {
        help = "add parentheses";
    }
    if shown[0] == shown[1] {
        // Prefix form names the productions and judgments that are written alike.
        let unwritten = Grammar { lexicon: grammar.lexicon.clone(), ..Grammar::default() };
        shown = show(&Layout::new(&unwritten));
        help = "two forms are written alike: change one, or name an unknown after its category";
    }
    let [first, second] = shown.map(|text| excerpt(&text));
    let message =
        format!("{} can be read in two ways: as {first} and as {second}", excerpt(source.text(range)));
    Fault::new(AMBIGUOUS, range, message).help(help)
}

fn write<'a>(writer: &mut Writer<'a, '_>, built: &'a Built) {
    match built {
        Built::Term(term) => writer.term(term, Room::FREE),
        Built::Formula(formula) => writer.formula(formula, Room::FREE),
        Built::Rows(_) => {}
        Built::Operands(operands) => {
            for (index, operand) in operands.iter().enumerate() {
                writer.comma(index > 0);
                write(writer, operand);
            }
        }
    }
}

pub(super) fn stopped(stop: Stop, range: TextRange) -> Fault<TextRange> {
    match stop {
        Stop::Spent => too_ambiguous(range),
        Stop::Cancelled => Fault::new(NO_PARSE, range, "the reading of this was cancelled"),
    }
}
