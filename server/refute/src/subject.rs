//! A language under test, and its properties.

use std::sync::Arc;

use machine::{
    Program,
    lab::{Answer, Tactic},
};
use model::{
    Budget, Element, FormulaKind, ItemId, Language, Notation, Production, Rule, Symbol, Term, TermKind, role,
};

use crate::{
    Lack, Mutant, Opaque,
    lack::lack,
    plan::{Claim, Plan},
    roles,
    soundness::{Half, Soundness},
    tester::Tester,
};

/// A language is taken to have no well-typed term if this size and this much work show none.
const SMALLEST_TERM: u32 = 8;
const SMALLEST_TERM_WORK: u64 = 50_000;

pub struct Subject {
    pub(crate) program: Program,
    language: Language,
    opaque: Opaque,
    guesses: Vec<String>,
    lack: Option<Lack>,
    properties: Vec<Property>,
    /// How to generate well-typed programs.
    pub(crate) programs: Option<Plan>,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: Symbol,
    /// `None` for one that nobody stated.
    pub id: Option<ItemId>,
    pub(crate) plan: Plan,
}

impl Subject {
    /// The language must be one that the machine can run: a classic one, completed.
    pub fn new(language: &Language) -> Subject {
        let (mut language, mut opaque) = (language.clone(), Opaque::default());
        let mut guesses = roles::name_judgments(&mut language);
        let mut program = Program::compile(&language);
        if let Some(soundness) = Soundness::of(&language, &program) {
            if !program.has_closed_member(soundness.types) {
                opaque.base_type = Some(add_constant(&mut language, &[soundness.types], "Opaque"));
                program = Program::compile(&language);
            }
            if has_no_term(&program, &soundness.plan(&language, Half::Progress)) {
                let ty = *(opaque.base_type)
                    .get_or_insert_with(|| add_constant(&mut language, &[soundness.types], "Opaque"));
                let categories: Vec<_> = [soundness.terms].into_iter().chain(soundness.ends.values).collect();
                let constant = add_constant(&mut language, &categories, "opaque");
                language.rules.extend(axioms(&soundness, constant, ty).map(Arc::new));
                opaque.constant = Some(constant);
                program = Program::compile(&language);
            }
        }
        let stated = |rule: &Arc<Rule>| Property {
            name: rule.name.unwrap_or_else(|| "property".into()),
            id: Some(rule.id),
            plan: Plan::of(rule, &language),
        };
        let mut properties: Vec<Property> = language.properties.iter().map(stated).collect();
        let soundness = Soundness::of(&language, &program);
        for (name, half) in [("progress", Half::Progress), ("preservation", Half::Preservation)] {
            if let Some(soundness) = soundness.as_ref().filter(|soundness| soundness.runs())
                && (soundness.ends.has_values()
                    || (half == Half::Preservation && language.grammar.lexicon.declared))
                && (half == Half::Progress || soundness.untyped_heap.is_none())
                && properties.iter().all(|property| property.name != name)
            {
                properties.push(Property {
                    name: name.into(),
                    id: None,
                    plan: soundness.plan(&language, half),
                });
            }
        }
        let lack = lack(&language, soundness.as_ref());
        guesses.extend(soundness.iter().flat_map(|it| it.ends.guesses(&language.grammar)));
        let programs = soundness.map(|soundness| soundness.plan(&language, Half::Progress));
        Subject { program, language, opaque, guesses, lack, properties, programs }
    }

    /// The same properties, of the language with one slip.
    pub(crate) fn mutated(&self, mutant: &Mutant) -> Subject {
        let language = mutant.apply(&self.language);
        Subject {
            program: Program::compile(&language),
            language,
            opaque: self.opaque,
            guesses: Vec::new(),
            lack: None,
            properties: self.properties.clone(),
            programs: self.programs.clone(),
        }
    }

    pub(crate) fn soundness(&self) -> Option<&Soundness> {
        if let Claim::Sound(soundness, _) = &self.programs.as_ref()?.claim { Some(soundness) } else { None }
    }

    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    /// With the [opaque](Subject::opaque) additions.
    pub fn language(&self) -> &Language {
        &self.language
    }

    /// The roles that the unasked properties give to parts with other names, each as "`Val` as Value".
    pub fn guesses(&self) -> &[String] {
        &self.guesses
    }

    pub fn lack(&self) -> Option<&Lack> {
        self.lack.as_ref()
    }

    pub fn opaque(&self) -> Opaque {
        self.opaque
    }
}

fn has_no_term(program: &Program, plan: &Plan) -> bool {
    let mut tester = Tester::new(program, plan, 0);
    let mut budget = Budget::uncancellable(SMALLEST_TERM_WORK);
    (1..=SMALLEST_TERM).all(|size| {
        tester.lab.enter_apart();
        let case = tester.blank();
        tester.generate(case, Tactic::Enumerate(size));
        let answer = tester.lab.next(u64::MAX, &mut budget);
        tester.lab.leave();
        !matches!(answer, Ok(Answer::Solved | Answer::Doubtful(_)))
    })
}

/// Adds a production with no arguments to each of the categories, and returns its name.
fn add_constant(language: &mut Language, categories: &[Symbol], stem: &str) -> Symbol {
    let grammar = Arc::make_mut(&mut language.grammar);
    let stem = match (grammar.lexicon.declared, stem) {
        (false, "Opaque") => "opaqueType",
        _ => stem,
    };
    let is_taken = |name: &Symbol| {
        let mut productions = grammar.categories.iter().flat_map(|category| &category.productions);
        productions.any(|production| {
            let mut elements = production.notation.iter().flat_map(|notation| &notation.elements);
            production.term.as_cons().is_some_and(|(head, _)| head == *name)
                || elements.any(|element| *element == Element::Token(*name))
        })
    };
    let mut names = (0..).map(|primes| Symbol::new(&format!("{stem}{}", "_".repeat(primes))));
    let name = names.find(|name| !is_taken(name)).expect("a grammar is finite");
    let declared = grammar.lexicon.declared;
    for &category in categories {
        let Some(line) = grammar.categories.iter_mut().find(|line| line.name == category) else { continue };
        let notation = || Notation { elements: vec![Element::Token(name)], ..Notation::default() };
        line.productions.push(Production {
            origin: line.id.whole(),
            term: TermKind::Cons(name, Vec::new()).into(),
            distinct: Vec::new(),
            notation: (declared && line.subset_of.is_none()).then(notation),
        });
    }
    name
}

/// That the constant has the type, and is a value.
fn axioms(soundness: &Soundness, constant: Symbol, ty: Symbol) -> impl Iterator<Item = Rule> {
    let term = Term::from(TermKind::Cons(constant, Vec::new()));
    let mut args = vec![Term::from(TermKind::Wildcard); soundness.roles.len()];
    args[soundness.term_place] = term.clone();
    args[soundness.type_place] = TermKind::Cons(ty, Vec::new()).into();
    let is_value = soundness.ends.is_value.map(|name| FormulaKind::Judgment(name, vec![term]));
    let axiom = move |conclusion: FormulaKind| Rule {
        id: ItemId::default(),
        name: Some(constant),
        premises: Vec::new(),
        conclusion: conclusion.into(),
    };
    [FormulaKind::Judgment(role::TYPE_OF.into(), args)].into_iter().chain(is_value).map(axiom)
}
