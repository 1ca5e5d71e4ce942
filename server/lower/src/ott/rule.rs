//! Lowers one rule, or the equations of one `fun`.

use std::rc::Rc;
use std::sync::Arc;

use model::{
    Cancelled, Clause, Code, Fault, Formula, FormulaKind, Function, Rule, Symbol, Term, TermKind, Type, code,
    wording::did_you_mean,
};
use notation::scannerless::{Goal, Piece, Shape, Tree};
use notation::{NO_PARSE, Read};
use syntax::ott::ast::{Part, Span};
use syntax::{TextRange, TextSize, is_blank};

use super::declare::{Declarer, bad};
use super::headers::FORMULA;
use super::notes::{Notes, part, quotations, runs};
use super::terms::{Lowering, PROVER_TEXT};
use super::{Definition, ItemKind, Meaning, Places, Source, Target, ambiguity, elements};
use crate::Item;

const CONCRETE_ATOM: Code = code!(Warning, "concrete-atom");
const DETACHED_PREMISE: Code = code!(Warning, "detached-premise");

/// The name on its bar is the first node of a rule that can be read.
pub(super) const NAME: model::NodeId = model::NodeId(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lowered {
    pub item: Item,
    pub places: Places,
    pub faults: Vec<Fault>,
    /// A `fun` has none.
    pub clauses: Tally,
}

/// Rules or clauses, as Ott counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub good: usize,
    pub bad: usize,
    /// Those of the good ones that have several parses, whether or not these differ in meaning.
    pub ambiguous: usize,
}

/// A premise or a conclusion that parses.
enum Line<'t> {
    Formula(Rc<Tree>),
    /// With the terms that it quotes.
    ProverText(Span<'t>, Vec<Rc<Tree>>),
}

struct Reader<'a> {
    source: Source<'a>,
    definition: &'a Definition,
    cancelled: Cancelled<'a>,
    notes: Notes,
    clauses: Tally,
}

/// Lowers an item that [has a body](ItemKind::has_body).
pub fn lower_item(source: Source, definition: &Definition, cancelled: Cancelled) -> Lowered {
    let (written, notes) = Notes::read(&source);
    let mut reader = Reader { source, definition, cancelled, notes, clauses: Tally::default() };
    let item = match source.kind {
        ItemKind::Fun => reader.function(&written),
        _ => reader.rule(&written),
    };
    let Reader { mut notes, clauses, .. } = reader;
    notes.quoted_names(&written, definition.parser.names());
    let item = item.filter(|_| !notes.sink.has_error()).unwrap_or(Item::Broken);
    let (places, faults) = notes.finish();
    Lowered { item, places, faults, clauses }
}

fn trimmed(span: Span) -> Span {
    let start = span.text.len() - span.text.trim_start_matches(is_blank).len();
    part(span, start, span.text.trim_end_matches(is_blank).len().max(start))
}

fn without_label(line: Span) -> Span {
    let label = line.text.strip_suffix("]]").and_then(|text| text.rfind("[[:"));
    label.map_or(line, |start| trimmed(part(line, 0, start)))
}

impl Line<'_> {
    fn trees(&self) -> &[Rc<Tree>] {
        match self {
            Line::Formula(tree) => std::slice::from_ref(tree),
            Line::ProverText(_, trees) => trees,
        }
    }

    fn formula(&self, lowering: &mut Lowering) -> Formula {
        match self {
            Line::Formula(tree) => lowering.formula(tree),
            Line::ProverText(text, trees) => {
                let node = lowering.place(text.range);
                let own = Term { node, kind: TermKind::Str(text.text.into()) };
                let arguments =
                    [own].into_iter().chain(trees.iter().map(|tree| lowering.term(tree))).collect();
                let call = Term { node, kind: TermKind::Call(PROVER_TEXT.into(), arguments) };
                Formula { node, kind: FormulaKind::Holds(Box::new(call)) }
            }
        }
    }
}

impl<'a> Reader<'a> {
    fn span(&self, range: TextRange) -> Span<'a> {
        Span { text: &self.source.text[range], range }
    }

    fn formulas(&self) -> Goal {
        Goal::Sort(self.definition.by_root[&FORMULA.into()])
    }

    fn parse(&self, goal: Goal, Span { text, range }: Span) -> Read<Vec<Rc<Tree>>> {
        self.definition.parser.parse(goal, notation::Span { text, range }, self.cancelled)
    }

    /// The likeliest parse, with its words noted and its slips reported.
    fn accept(&mut self, parsed: Read<Vec<Rc<Tree>>>) -> Option<Rc<Tree>> {
        let trees = parsed.map_err(|fault| self.notes.sink.report(fault)).ok()?;
        if let Some(fault) = ambiguity::check(self.definition, &trees, self.source.text) {
            self.notes.sink.report(fault);
        }
        self.note(&trees[0], "".into());
        trees.into_iter().next()
    }

    fn clause(&mut self, parsed: Read<Vec<Rc<Tree>>>) -> Option<Line<'a>> {
        self.clauses.ambiguous += usize::from(parsed.as_ref().is_ok_and(|trees| trees.len() > 1));
        let line = self.accept(parsed).map(Line::Formula);
        self.count(line)
    }

    fn count(&mut self, line: Option<Line<'a>>) -> Option<Line<'a>> {
        *if line.is_some() { &mut self.clauses.good } else { &mut self.clauses.bad } += 1;
        line
    }

    fn premise(&mut self, line: Span<'a>) -> Option<Line<'a>> {
        let line = without_label(line);
        if !(line.text.starts_with("{{") && line.text.ends_with("}}")) {
            return self.clause(self.parse(self.formulas(), line));
        }
        let text = trimmed(part(line, 2, line.text.len() - 2));
        let trees: Vec<_> =
            quotations(text).map(|quoted| self.accept(self.parse(Goal::AnySort, trimmed(quoted)))).collect();
        self.count(trees.into_iter().collect::<Option<_>>().map(|trees| Line::ProverText(text, trees)))
    }

    fn conclusion(&mut self, line: Span<'a>, judgment: usize) -> Option<Line<'a>> {
        if !self.definition.admits_judgments {
            let fault =
                Fault::new(NO_PARSE, line.range, "no judgment is a `formula`, so no conclusion parses");
            return self.clause(Err(fault.help("add `| judgement :: :: judgement` to `formula`")));
        }
        let parsed = self.parse(Goal::Production(judgment), line).map_err(|fault| {
            if fault.code != NO_PARSE || self.parse(self.formulas(), line).is_err() {
                return fault;
            }
            let name = self.definition.productions[judgment].name;
            let message =
                format!("this is a formula, but not the judgment `{name}` that the rule is to define");
            Fault::new(NO_PARSE, line.range, message)
                .help("move the rule under the `defn` of what it concludes")
        });
        self.clause(parsed)
    }

    fn rule(&mut self, written: &Part<'a>) -> Option<Item> {
        if written.bar.is_none() {
            return self.detached(&written.clauses);
        }
        self.notes.sink.map.add(written.names.first().map_or(written.range, |name| name.range));
        let premises: Vec<_> = written.clauses.iter().map(|line| self.premise(*line)).collect();
        let is_judgment = |&(index, _): &(usize, Symbol)| {
            matches!(self.definition.productions[index].meaning, Meaning::Judgment(_))
        };
        // What is wrong with its `defn` is reported there.
        let (judgment, prefix) =
            self.definition.owners.get(&self.source.owner).copied().filter(is_judgment)?;
        let name =
            written.names.first().map(|name| (name.range, Symbol::new(&format!("{prefix}{}", name.text))));
        name.into_iter().for_each(|(range, name)| self.notes.declare(range, Target::Rule(name)));
        let conclusion = self.conclusion(written.conclusion?, judgment)?;
        let lines: Vec<Line> = premises.into_iter().collect::<Option<_>>()?;

        let mut lowering =
            Lowering::new(self.definition, lines.iter().chain([&conclusion]).flat_map(Line::trees));
        lowering.map = Some(&mut self.notes.sink.map);
        let mut premises = Vec::new();
        for line in &lines {
            match line.formula(&mut lowering) {
                Formula { kind: FormulaKind::And(parts), .. } => premises.extend(parts),
                premise => premises.push(premise),
            }
        }
        let conclusion = conclusion.formula(&mut lowering);
        Some(Item::Rule(Arc::new(Rule {
            id: self.source.id,
            name: name.map(|(_, name)| name),
            premises,
            conclusion,
        })))
    }

    /// Ott reads lines with no bar as one formula, and calls that a rule.
    fn detached(&mut self, lines: &[Span<'a>]) -> Option<Item> {
        let range = lines.first()?.range.cover(lines.last()?.range);
        let mut joined = " ".repeat(range.len().into());
        for line in lines {
            joined.replace_range(std::ops::Range::<usize>::from(line.range - range.start()), line.text);
        }
        let fault = Fault::new(DETACHED_PREMISE, range, "this has no bar, so it is part of no rule")
            .help("if it belongs to the rule below, delete the blank line between them");
        self.notes.sink.report(fault);
        self.clause(self.parse(self.formulas(), Span { text: &joined, range })).map(|_| Item::Nothing)
    }

    /// Its header is read again, since its ranges and its faults are kept here.
    fn function(&mut self, written: &Part<'a>) -> Option<Item> {
        let (definition, &[result, name]) = (self.definition, &written.names[..]) else { return None };
        let names = definition.parser.names();
        if definition.sort(result.text.into()).is_none() {
            self.notes.sink.report(Declarer::undeclared(result, "root", names.roots()));
            return None;
        }
        self.notes.mention(result.range, Target::Root(result.text.into()));
        let index = definition.owners.get(&self.source.owner).map(|(index, _)| *index);
        let full = index.map_or(name.text.into(), |index| definition.productions[index].name);
        self.notes.declare(name.range, Target::Production(full));
        elements::read(&written.elements, full, names, &mut self.notes)?;
        // As when it was declared, so that the production's origin leads here.
        self.notes.sink.origin(elements::range(&written.elements).unwrap_or(name.range));
        let signature = definition.signatures.iter().find(|signature| signature.name == full);
        let (Some(index), Some(signature)) = (index, signature) else {
            self.notes
                .sink
                .report(bad(name.range, format!("there is already a production named `{}`", name.text)));
            return None;
        };
        let clauses: Vec<_> = written.clauses.iter().map(|line| self.equation(*line, index)).collect();
        let named = |sort: &Option<Symbol>| sort.map_or(Type::Unstated, Type::Named);
        Some(Item::Function(Arc::new(Function {
            id: self.source.id,
            name: full,
            parameters: signature.parameters.iter().map(named).collect(),
            result: named(&signature.result),
            clauses: clauses.into_iter().collect::<Option<_>>()?,
        })))
    }

    fn equation(&mut self, line: Span<'a>, function: usize) -> Option<Clause> {
        const EQUALS: &str = "===";
        let Some(at) = line.text.find(EQUALS) else {
            self.notes.sink.report(Fault::new(
                NO_PARSE,
                line.range,
                "expected an equation, with `===` between its sides",
            ));
            return None;
        };
        let (left, right) =
            (trimmed(part(line, 0, at)), trimmed(part(line, at + EQUALS.len(), line.text.len())));
        let left = self.accept(self.parse(Goal::Production(function), left));
        let right = self.accept(self.parse(Goal::Sort(self.definition.productions[function].sort), right))?;
        let mut lowering = Lowering::new(self.definition, left.iter().chain([&right]));
        lowering.map = Some(&mut self.notes.sink.map);
        let TermKind::Call(_, patterns) = lowering.term(left.as_ref()?).kind else { return None };
        Some(Clause { node: lowering.place(line.range), patterns, guard: None, body: lowering.term(&right) })
    }

    /// Notes what each word of the tree is. The terminals of a list are those of `owner`.
    fn note(&mut self, tree: &Tree, owner: Symbol) {
        let (definition, span) = (self.definition, self.span(tree.range));
        match &tree.shape {
            _ if tree.range.is_empty() => {}
            Shape::Name(_) => self.notes.name(span, definition.parser.names()),
            Shape::Atom { sort, .. } => self.atom(span, definition.sorts[*sort].name),
            Shape::Form { production, operands, annotated } => {
                let name = definition.productions[*production].name;
                let start = if *annotated { name.len() + 2 } else { 0 };
                if *annotated {
                    self.notes.mention(part(span, 1, start - 1).range, Target::Production(name));
                }
                self.note_between(part(span, start, span.text.len()).range, operands.iter(), name);
            }
            Shape::List(pieces) => {
                self.note_tokens(tree.range, pieces.iter().map(|piece| piece.range), owner);
                pieces.iter().for_each(|piece| self.note_piece(piece, owner));
            }
        }
    }

    fn note_piece(&mut self, piece: &Piece, owner: Symbol) {
        let span = self.span(piece.range);
        let is_comprehension = piece.extent.is_some() && piece.last.is_empty();
        let end = span.text.rfind("//").filter(|_| is_comprehension).unwrap_or(span.text.len());
        self.notes.names_in(part(span, end, span.text.len()), self.definition.parser.names());
        self.note_between(part(span, 0, end).range, piece.cells.iter().chain(&piece.last), owner);
    }

    fn note_between<'t>(
        &mut self,
        range: TextRange,
        operands: impl Iterator<Item = &'t Rc<Tree>> + Clone,
        owner: Symbol,
    ) {
        self.note_tokens(range, operands.clone().map(|operand| operand.range), owner);
        operands.for_each(|operand| self.note(operand, owner));
    }

    fn note_tokens(&mut self, whole: TextRange, operands: impl Iterator<Item = TextRange>, owner: Symbol) {
        let mut at: TextSize = whole.start();
        for operand in operands.filter(|range| !range.is_empty()).chain([TextRange::empty(whole.end())]) {
            for token in runs(self.span(TextRange::new(at, operand.start())), |it| !is_blank(it)) {
                self.notes.mention(token.range, Target::Token(owner));
            }
            at = operand.end();
        }
    }

    /// A numeral is no misspelling, and neither is what `:concrete:` asks for.
    fn atom(&mut self, word: Span, sort: Symbol) {
        self.notes.mention(word.range, Target::Atom(sort));
        let before = &self.source.text[..word.range.start().into()];
        if word.text.starts_with(|it: char| it.is_ascii_digit())
            || before.rsplit('\n').next().is_some_and(|line| line.contains(":concrete:"))
        {
            return;
        }
        let message = format!(
            "{} is no symbolic name, so it stands for one particular `{sort}`",
            syntax::quote(word.text)
        );
        let help = match self.definition.parser.meant(word.text) {
            Some(meant) => did_you_mean(meant),
            None => "for any of them write a root with a suffix, and for this one put `:concrete:` before it"
                .to_string(),
        };
        self.notes.sink.report(Fault::new(CONCRETE_ATOM, word.range, message).help(help));
    }
}
