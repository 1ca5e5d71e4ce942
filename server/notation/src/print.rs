//! Terms and formulas as text, in the notation that the user declared.

mod formula;
pub(crate) mod layout;
pub(crate) mod writer;

use model::{Formula, FormulaKind, Grammar, Judgment, Production, Term, TermKind};

use layout::{Form, Layout};
use writer::{Caution, Room, Writer};

#[derive(Debug)]
pub struct Printer {
    layout: Layout,
}

impl Printer {
    pub fn new(grammar: &Grammar) -> Printer {
        Printer { layout: Layout::new(grammar) }
    }

    pub fn term(&self, term: &Term) -> String {
        let mut writer = Writer::new(&self.layout, Caution::Chosen(&[]));
        writer.term(term, Room::FREE);
        writer.text
    }

    pub fn formula(&self, formula: &Formula) -> String {
        let mut writer = Writer::new(&self.layout, Caution::Chosen(&[]));
        writer.formula(formula, Room::FREE);
        writer.text
    }

    /// The inputs of `step`, in its notation.
    pub fn state(&self, terms: &[Term]) -> String {
        let mut writer = Writer::new(&self.layout, Caution::Chosen(&[]));
        writer.state(terms);
        writer.text
    }

    /// As it is declared, without annotations.
    pub fn production(&self, production: &Production) -> String {
        let Some(notation) = &production.notation else { return self.term(&production.term) };
        let template = production.term.clone();
        let form = Form { template, elements: notation.elements.clone(), fixity: Default::default() };
        let mut writer = Writer::new(&self.layout, Caution::Chosen(&[]));
        writer.form(&form, &production.term, Room::FREE);
        writer.text
    }

    /// As it is declared, without annotations.
    pub fn judgment(&self, judgment: &Judgment) -> String {
        let places = judgment.places.iter().map(|place| TermKind::Var(place.var).into()).collect();
        let formula = FormulaKind::Judgment(judgment.name, places).into();
        let mut writer = Writer::new(&self.layout, Caution::Chosen(&[]));
        writer.formula(&formula, Room::FREE);
        writer.text
    }
}
