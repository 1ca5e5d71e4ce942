//! Terms and formulas as text, in the notation that the user declared.
//!
//! Precedence decides most parentheses. Where a neighbouring token or operand could also be read
//! as part of a term, the parser decides: the text keeps those that it needs to be read back.

mod formula;
pub(crate) mod layout;
mod omissions;
mod substitution;
pub(crate) mod trace;
pub(crate) mod writer;

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use model::{Formula, FormulaKind, Grammar, Judgment, NodeId, Production, SourceMap, Term, TermKind};

use crate::{Context, Mode, Parser, Span, tex::Typesetter};
use layout::{Form, Layout};
use trace::Trace;
use writer::{Caution, Room, Writer};

/// With more doubtful terms than this, they all get parentheses if any needs them.
const MOST_TRIALS: usize = 32;

#[derive(Debug)]
pub struct Printer {
    layout: Layout,
    grammar: Arc<Grammar>,
    parser: OnceLock<Parser>,
}

/// How a text compares with what it was printed from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fidelity {
    Unreadable,
    Different,
    Same,
}

impl Printer {
    pub fn new(grammar: &Grammar) -> Printer {
        Printer::sharing(Arc::new(grammar.clone()))
    }

    pub fn sharing(grammar: Arc<Grammar>) -> Printer {
        Printer { layout: Layout::new(&grammar), grammar, parser: OnceLock::new() }
    }

    pub fn term(&self, term: &Term) -> String {
        self.grouped_term(term).0
    }

    /// A term that a metavariable stands for. A sequence is written as its category declares.
    pub fn value(&self, of: model::Var, term: &Term) -> String {
        self.write(&[], |writer| writer.slot(of, Some(term), Room::FREE, false)).0
    }

    pub fn formula(&self, formula: &Formula) -> String {
        self.grouped_formula(formula).0
    }

    /// The inputs of `step`, in its notation.
    pub fn state(&self, terms: &[Term]) -> String {
        self.grouped_state(terms).0
    }

    /// A state, and where each of its subterms `parts` stands in the text.
    pub fn marked_state(&self, terms: &[Term], parts: &[&Term]) -> (String, Vec<Range<usize>>) {
        let (text, trace) = self.traced(&self.grouped_state(terms).1, |writer| match terms {
            [term] => writer.term(term, Room::FREE),
            _ => writer.state(terms),
        });
        let marked =
            trace.terms.iter().filter(|(term, _)| parts.iter().any(|part| std::ptr::eq(*part, *term)));
        let ranges = marked.map(|(_, pieces)| trace.bytes(&text, pieces)).collect();
        (text, ranges)
    }

    pub fn tex_term(&self, term: &Term) -> String {
        self.tex(&self.grouped_term(term).1, |writer| writer.term(term, Room::FREE))
    }

    pub fn tex_formula(&self, formula: &Formula) -> String {
        self.tex(&self.grouped_formula(formula).1, |writer| writer.formula(formula, Room::FREE))
    }

    pub fn tex_state(&self, terms: &[Term]) -> String {
        match terms {
            [term] => self.tex_term(term),
            _ => self.tex(&self.grouped_state(terms).1, |writer| writer.state(terms)),
        }
    }

    pub fn tex_production(&self, production: &Production) -> String {
        let Some(form) = declared_form(production) else { return self.tex_term(&production.term) };
        self.tex(&[], |writer| writer.form(&form, &production.term, Room::FREE))
    }

    pub fn tex_judgment(&self, judgment: &Judgment) -> String {
        self.tex_formula(&declared_formula(judgment))
    }

    fn tex<'a>(&'a self, grouped: &[bool], write: impl FnOnce(&mut Writer<'a, '_>)) -> String {
        let (text, trace) = self.traced(grouped, write);
        Typesetter::set(&self.layout, &text, &trace).trim_end().into()
    }

    fn traced<'a>(
        &'a self,
        grouped: &[bool],
        write: impl FnOnce(&mut Writer<'a, '_>),
    ) -> (String, Trace<'a>) {
        let mut writer = Writer::new(&self.layout, Caution::Chosen(grouped));
        writer.trace = Some(Trace::default());
        write(&mut writer);
        (writer.text, writer.trace.unwrap_or_default())
    }

    fn grouped_term(&self, term: &Term) -> Grouped {
        let check = |text: &str| {
            let category = term.as_cons().and_then(|(name, _)| self.layout.constructors.get(&name)?.category);
            let (context, mut map) = (context(|visit| term.walk(visit)), SourceMap::new(Default::default()));
            let read = self.parser().pattern(category, Span::whole(text), &context, &mut map);
            read.ok().map(|(read, _)| outline(|visit| read.walk(visit)) == outline(|visit| term.walk(visit)))
        };
        self.readable(|caution| self.write(caution, |writer| writer.term(term, Room::FREE)), check)
    }

    fn grouped_formula(&self, formula: &Formula) -> Grouped {
        let check = |text: &str| {
            let (context, mut map) =
                (context(|visit| formula.walk_terms(visit)), SourceMap::new(Default::default()));
            let read = self.parser().formula(Span::whole(text), &context, &mut map).ok()?;
            Some(outline(|visit| read.walk_terms(visit)) == outline(|visit| formula.walk_terms(visit)))
        };
        self.readable(|caution| self.write(caution, |writer| writer.formula(formula, Room::FREE)), check)
    }

    fn grouped_state(&self, terms: &[Term]) -> Grouped {
        if let [term] = terms {
            return self.grouped_term(term);
        }
        let check = |text: &str| {
            let (context, mut map) =
                (context(|visit| walk_all(terms, visit)), SourceMap::new(Default::default()));
            let read = self.parser().state(Span::whole(text), &context, &mut map).ok()?;
            Some(outline(|visit| walk_all(&read, visit)) == outline(|visit| walk_all(terms, visit)))
        };
        self.readable(|caution| self.write(caution, |writer| writer.state(terms)), check)
    }

    /// As it is declared, without annotations.
    pub fn production(&self, production: &Production) -> String {
        let Some(form) = declared_form(production) else { return self.term(&production.term) };
        let mut writer = Writer::new(&self.layout, Caution::Chosen(&[]));
        writer.form(&form, &production.term, Room::FREE);
        writer.text
    }

    /// As it is declared, without annotations.
    pub fn judgment(&self, judgment: &Judgment) -> String {
        self.formula(&declared_formula(judgment))
    }

    fn parser(&self) -> &Parser {
        self.parser.get_or_init(|| Parser::new(&self.grammar, &[]))
    }

    /// The text, and how many doubtful terms it has.
    fn write<'a>(&'a self, grouped: &[bool], write: impl FnOnce(&mut Writer<'a, '_>)) -> (String, usize) {
        let mut writer = Writer::new(&self.layout, Caution::Chosen(grouped));
        write(&mut writer);
        (writer.text, writer.doubts)
    }

    fn readable(
        &self,
        write: impl Fn(&[bool]) -> (String, usize),
        check: impl Fn(&str) -> Option<bool>,
    ) -> Grouped {
        let (plain, doubts) = write(&[]);
        if doubts == 0 || !self.layout.declared {
            return (plain, Vec::new());
        }
        let fidelity = |text: &str| match check(text) {
            None => Fidelity::Unreadable,
            Some(false) => Fidelity::Different,
            Some(true) => Fidelity::Same,
        };
        let as_it_is = fidelity(&plain);
        if as_it_is == Fidelity::Same {
            return (plain, Vec::new());
        }
        let mut grouped = vec![true; doubts];
        let best = fidelity(&write(&grouped).0);
        if best <= as_it_is {
            return (plain, Vec::new());
        }
        for doubt in 0..if doubts <= MOST_TRIALS { doubts } else { 0 } {
            grouped[doubt] = false;
            grouped[doubt] = fidelity(&write(&grouped).0) < best;
        }
        (write(&grouped).0, grouped)
    }
}

/// A text, and which of its doubtful terms have parentheses.
type Grouped = (String, Vec<bool>);

fn declared_form(production: &Production) -> Option<Form> {
    let (template, elements) = (production.term.clone(), production.notation.as_ref()?.elements.clone());
    Some(Form { category: None, template, elements, fixity: Default::default() })
}

fn declared_formula(judgment: &Judgment) -> Formula {
    let places = judgment.places.iter().map(|place| TermKind::Var(place.var).into()).collect();
    Formula { node: NodeId::WHOLE, kind: FormulaKind::Judgment(judgment.name, places) }
}

fn walk_all<'t>(terms: &'t [Term], visit: &mut dyn FnMut(&'t Term)) {
    terms.iter().for_each(|term| term.walk(visit));
}

/// Text with metavariables is read as a rule, and all else as a test.
fn context<'t>(walk: impl FnOnce(&mut dyn FnMut(&'t Term))) -> Context<'static> {
    let mut mode = Mode::Test;
    walk(&mut |term| match &term.kind {
        TermKind::Var(var) | TermKind::Member { family: var, .. } if !var.name.starts_with('?') => {
            mode = Mode::Rule
        }
        _ => {}
    });
    Context::new(mode)
}

/// The shape of the tree, which is all that parentheses can change.
fn outline<'t>(walk: impl FnOnce(&mut dyn FnMut(&'t Term))) -> Vec<(Option<model::Symbol>, usize)> {
    let mut outline = Vec::new();
    walk(&mut |term| {
        let mut children = 0;
        term.for_each_child(&mut |_| children += 1);
        outline.push((term.as_cons().map(|(name, _)| name), children));
    });
    outline
}
