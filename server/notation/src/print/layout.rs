//! What printing needs to know of a grammar.

use model::{Associativity, Element, Grammar, Judgment, Mode, Production, Symbol, Term, TermKind, role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::levels::{CLOSED, Fixity, NEGATION, OPERAND, constructors, fixities, solid};
use crate::sorts::Sorts;

#[derive(Debug)]
pub struct Form {
    pub category: Option<Symbol>,
    pub template: Term,
    pub elements: Vec<Element>,
    pub fixity: Fixity,
}

#[derive(Debug)]
pub struct Layout {
    pub declared: bool,
    pub constructors: FxHashMap<Symbol, Form>,
    pub operations: FxHashMap<Symbol, Form>,
    /// By the name of a category of sequences.
    pub sequences: FxHashMap<Symbol, Form>,
    pub judgments: FxHashMap<Symbol, Judgment>,
    /// How often each token occurs. One that occurs once cannot be mistaken.
    pub tokens: FxHashMap<Symbol, usize>,
    /// The starts of tokens that end in a sign, each with a sign that would continue it.
    pub clusters: FxHashSet<(&'static str, char)>,
    /// Some operator starts or ends with a token that has another use, as `-` may.
    pub shares_operators: bool,
    pub has_not: bool,
    /// What `@tex` gives: for the elements of a notation, and for single tokens.
    pub tex: FxHashMap<Vec<Element>, Symbol>,
    pub tex_of_tokens: FxHashMap<Symbol, Symbol>,
}

impl Layout {
    pub fn new(grammar: &Grammar) -> Layout {
        let sorts = Sorts::new(grammar);
        let fixities = fixities(grammar, &sorts);
        let mut layout = Layout {
            declared: grammar.lexicon.declared,
            constructors: FxHashMap::default(),
            operations: grammar.operations.iter().filter_map(operation).collect(),
            sequences: FxHashMap::default(),
            judgments: grammar.judgments.iter().map(|judgment| (judgment.name, judgment.clone())).collect(),
            tokens: FxHashMap::default(),
            clusters: FxHashSet::default(),
            shares_operators: false,
            has_not: false,
            tex: FxHashMap::default(),
            tex_of_tokens: FxHashMap::default(),
        };
        for (name, sort, production, notation) in constructors(grammar, &sorts) {
            let (template, elements) = (production.term.clone(), notation.elements.clone());
            layout.constructors.entry(name).or_insert(Form {
                category: sorts.category(sort),
                template,
                elements,
                fixity: fixities[&name],
            });
        }
        for category in &grammar.categories {
            for production in &category.productions {
                let Some(notation) = &production.notation else { continue };
                layout.note(notation);
                if let TermKind::Seq(_) = production.term.kind {
                    let (template, elements) = (production.term.clone(), notation.elements.clone());
                    layout.sequences.insert(
                        category.name,
                        Form { category: Some(category.name), template, elements, fixity: Fixity::default() },
                    );
                }
            }
        }
        for notation in grammar.judgments.iter().filter_map(|judgment| judgment.notation.as_ref()) {
            layout.note(notation);
        }
        let operations = grammar.operations.iter().filter_map(|operation| operation.notation.as_ref());
        layout.tex.extend(operations.filter_map(|it| Some((it.elements.clone(), it.tex?))));
        let is_shared =
            |end: Option<&Element>| matches!(end, Some(Element::Token(token)) if layout.tokens[token] > 1);
        layout.shares_operators = layout.constructors.values().any(|Form { elements, fixity, .. }| {
            (fixity.opens_right() && is_shared(elements.first()))
                || (fixity.opens_left() && is_shared(elements.last()))
        });
        for token in layout.tokens.keys().map(|token| token.as_str()).chain(["//"]) {
            let is_sign = |c: char| c.is_ascii_punctuation();
            let cuts = token.char_indices().map(|(at, next)| (&token[..at], next));
            layout.clusters.extend(cuts.filter(|(start, next)| start.ends_with(is_sign) && is_sign(*next)));
        }
        layout.has_not = layout.tokens.contains_key(&"not".into());
        layout
    }

    fn note(&mut self, notation: &model::Notation) {
        self.count(&notation.elements);
        self.tex.extend(notation.tex.map(|tex| (notation.elements.clone(), tex)));
        self.tex_of_tokens.extend(notation.tex_of_tokens.iter().copied());
    }

    fn count(&mut self, elements: &[Element]) {
        for element in elements {
            match element {
                Element::Token(token) => *self.tokens.entry(*token).or_default() += 1,
                Element::Sequence(sequence) => {
                    self.count(&sequence.row);
                    self.count(&sequence.separator);
                }
                Element::Slot(_) | Element::Space => {}
            }
        }
    }

    /// Whether one of two juxtaposed operands needs parentheses that only a person would miss, as those
    /// of `(e : T) v`, `(fun x ↦ c) v` and `lin (T1 × T2)` are. `outer` is the fixity of the juxtaposition.
    pub fn blurs(&self, operand: &Term, solids: &[&Element], place: usize, outer: Fixity) -> bool {
        let [Element::Slot(_), Element::Slot(_)] = solids else { return false };
        operand.as_cons().and_then(|(name, _)| self.constructors.get(&name)).is_some_and(|form| {
            let own: Vec<_> = solid(&form.elements).collect();
            match place {
                0 => {
                    let binds =
                        || form.template.any(|part| matches!(part.kind, model::TermKind::Bind { .. }));
                    form.fixity.right == OPERAND && (form.fixity.opens_left() || binds())
                }
                _ => {
                    outer.right == OPERAND
                        && matches!(own[..], [Element::Slot(_), Element::Token(_), Element::Slot(_)])
                }
            }
        })
    }

    pub fn step(&self) -> Option<&Judgment> {
        self.judgments.get(&role::STEP.into())
    }
}

/// It has no precedence, so it takes only operands that need none.
fn operation(production: &Production) -> Option<(Symbol, Form)> {
    let (template, elements) = (production.term.clone(), production.notation.as_ref()?.elements.clone());
    let level = |edge: Option<&Element>| {
        if matches!(edge, Some(Element::Token(_)) | None) { CLOSED } else { NEGATION }
    };
    let fixity = Fixity {
        left: level(elements.first()),
        right: level(elements.last()),
        associativity: Some(Associativity::Left),
    };
    Some((template.as_cons()?.0, Form { category: None, template, elements, fixity }))
}

/// The place, among a judgment's elements, of the arrow between its inputs and its outputs.
pub fn arrow(judgment: &Judgment) -> Option<usize> {
    let elements = &judgment.notation.as_ref()?.elements;
    let slots: Vec<usize> =
        (0..elements.len()).filter(|&at| matches!(elements[at], Element::Slot(_))).collect();
    let inputs = match judgment.places.iter().position(|place| place.mode == Mode::Out) {
        Some(inputs) => inputs,
        None => slots.len() / 2,
    };
    let between = slots.get(inputs.checked_sub(1)?)? + 1..*slots.get(inputs)?;
    let tokens: Vec<usize> = between.filter(|&at| matches!(elements[at], Element::Token(_))).collect();
    // In `⟨e, σ⟩ ⟶ ⟨e', σ'⟩` the arrow is in the middle, and in `⟨e, σ⟩ ⟶ e'` it is last.
    let opens =
        |&at: &usize| matches!(&elements[at], Element::Token(token) if "⟨<([{⟦".contains(token.as_str()));
    let closes =
        |&at: &usize| matches!(&elements[at], Element::Token(token) if "⟩>)]}⟧".contains(token.as_str()));
    tokens.iter().copied().find(|at| !opens(at) && !closes(at))
}

/// The elements before the arrow: how a state is written.
pub fn state(judgment: &Judgment) -> Option<&[Element]> {
    let before = &judgment.notation.as_ref()?.elements[..arrow(judgment)?];
    solid(before).next().map(|_| before.strip_suffix(&[Element::Space]).unwrap_or(before))
}
