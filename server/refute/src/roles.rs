//! Which judgments and categories play the roles of soundness, where their names do not say so.

use std::sync::Arc;

use model::{
    Builtin, Category, Element, Formula, FormulaKind, Grammar, Judgment, Language, Symbol, Term, TermKind,
    role,
};

use notation::Printer;

use crate::soundness::base;

// Names are compared in lower case, and without a plural's `s`.
const VALUES: [&str; 3] = ["value", "val", "v"];
const ANSWERS: [&str; 9] =
    ["answer", "an", "result", "final", "normal", "normalform", "nf", "whnf", "canonical"];
const ERRORS: [&str; 6] = ["error", "err", "exception", "exn", "failure", "blame"];
const TYPES: [&str; 4] = ["type", "typ", "ty", "tp"];

const TURNSTILES: [&str; 2] = ["⊢", "|-"];
const SMALL_STEPS: [&str; 12] = ["⟶", "-->", "→", "->", "⟼", "↦", "|->", "|-->", "⇝", "↝", "~>", "~~>"];
const OTHER_STEPS: [&str; 9] = ["⇓", "↓", "⇒", "=>", "⟹", "==>", "↠", "▷", "⊳"];

fn is_called(name: Symbol, names: &[&str]) -> bool {
    let name = name.to_lowercase();
    names.contains(&name.strip_suffix('s').unwrap_or(&name))
}

fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}

/// The first line of each category. One that `use … as` has prefixed belongs to another language.
fn categories(grammar: &Grammar) -> impl Iterator<Item = &Category> {
    let is_first = |line: &&Category| grammar.category(&line.name).is_some_and(|it| std::ptr::eq(it, *line));
    grammar.categories.iter().filter(|line| !line.name.contains('.')).filter(is_first)
}

fn has_hole(line: &Category) -> bool {
    line.productions.iter().any(|production| production.term.any(|term| term.kind == TermKind::Hole))
}

/// The categories that pick out some of the terms, as a subset or as a production of their own.
fn kinds_of(grammar: &Grammar, terms: Symbol) -> Vec<&Category> {
    let included = grammar.productions(&terms).filter_map(|it| it.term.as_var()?.category);
    let included: Vec<Symbol> = included.collect();
    let is_kind = |line: &&Category| line.subset_of == Some(terms) || included.contains(&line.name);
    categories(grammar)
        .filter(is_kind)
        .filter(|it| it.builtin != Some(Builtin::Name) && !has_hole(it))
        .collect()
}

/// Whether a term can be in both categories. Values are no computations, in a calculus that has `return v`.
fn share_terms(grammar: &Grammar, first: Symbol, second: Symbol) -> bool {
    let lines = |category: Symbol| grammar.categories.iter().filter(move |line| line.name == category);
    let terms = |category| lines(category).flat_map(|line| &line.productions).map(|it| &it.term);
    let [first, second] = [first, second].map(|category| {
        let included = |category| terms(category).filter_map(|term| term.as_var()?.category);
        let mut forms = model::graph::reached([grammar.widest(category)], included);
        let heads: Vec<Symbol> =
            forms.iter().flat_map(|&it| terms(it)).filter_map(|it| Some(it.as_cons()?.0)).collect();
        forms.extend(heads);
        forms
    });
    !first.is_disjoint(&second)
}

/// The terms at which a run may end.
#[derive(Clone, Debug, Default)]
pub struct Ends {
    pub values: Option<Symbol>,
    pub errors: Option<Symbol>,
    /// Other final terms, such as `Answer a ::= v | raise v`.
    pub answers: Option<Symbol>,
    /// A judgment such as `e val`, where no category lists the values.
    pub is_value: Option<Symbol>,
    /// Likewise `e err`.
    pub is_error: Option<Symbol>,
}

impl Ends {
    pub fn of(grammar: &Grammar, terms: Symbol) -> Ends {
        let exact = |name: &str| Some(grammar.category(name)?.name);
        if !grammar.lexicon.declared {
            return Ends { values: exact(role::VALUE), errors: exact(role::ERROR), ..Ends::default() };
        }
        let kinds = kinds_of(grammar, terms);
        let sole = |fits: &dyn Fn(&Category) -> bool| Some(only(kinds.iter().filter(|it| fits(it)))?.name);
        let called = |names: &[&str]| sole(&|line| is_called(line.name, names));
        let has_root = |line: &Category| line.roots.iter().any(|root| is_called(*root, &VALUES));
        let answers = called(&ANSWERS);
        let named = exact(role::VALUE).filter(|&values| share_terms(grammar, values, terms));
        let values = (named.or_else(|| called(&VALUES)))
            .or_else(|| sole(&|line| line.subset_of.is_some() && has_root(line)))
            .or(answers);
        let errors = exact(role::ERROR).or_else(|| called(&ERRORS));
        let judged = |names: &[&str]| {
            let fits = |judgment: &&Judgment| {
                let is_word = |it: &Element| matches!(it, Element::Token(word) if is_called(*word, names));
                matches!(judgment.places[..], [place] if place.var.category == Some(terms))
                    && (is_called(judgment.name, names) || elements(judgment).any(is_word))
            };
            Some(only(grammar.judgments.iter().filter(fits))?.name)
        };
        Ends {
            values,
            errors,
            answers: answers.filter(|_| answers != values),
            is_value: judged(&VALUES).or_else(|| judged(&ANSWERS)).filter(|_| values.is_none()),
            is_error: judged(&ERRORS).filter(|_| errors.is_none()),
        }
    }

    pub fn has_values(&self) -> bool {
        self.values.or(self.is_value).is_some()
    }

    /// The ways in which a program can be at its end.
    pub fn of_program(&self, program: &Term) -> Vec<Formula> {
        let categories = [self.values, self.errors, self.answers].into_iter().flatten();
        let members = categories.map(|category| FormulaKind::Is(Box::new(program.clone()), category));
        let judgments = [self.is_value, self.is_error].into_iter().flatten();
        members
            .chain(judgments.map(|name| FormulaKind::Judgment(name, vec![program.clone()])))
            .map(Formula::from)
            .collect()
    }

    /// Those that do not have their role's name, each as "`Val` as Value".
    pub fn guesses(&self, grammar: &Grammar) -> Vec<String> {
        let categories = [(self.values, role::VALUE), (self.errors, role::ERROR), (self.answers, "final")];
        let category =
            |(name, role): (Option<Symbol>, &str)| Some(guess(&name.filter(|it| *it != role)?, role));
        let judgments = [(self.is_value, role::VALUE), (self.is_error, role::ERROR)];
        let judgment = |(name, role): (Option<Symbol>, &str)| {
            Some(guess(&Printer::new(grammar).judgment(grammar.judgment(&name?)?), role))
        };
        categories
            .into_iter()
            .filter_map(category)
            .chain(judgments.into_iter().filter_map(judgment))
            .collect()
    }
}

fn guess(part: &str, role: &str) -> String {
    format!("`{part}` as {role}")
}

/// The category of evaluation contexts.
pub fn contexts(grammar: &Grammar) -> Option<&Category> {
    grammar.contexts().or_else(|| only(categories(grammar).filter(|line| has_hole(line))))
}

pub fn types(grammar: &Grammar) -> Option<Symbol> {
    let called = || only(categories(grammar).filter(|line| is_called(line.name, &TYPES)));
    Some(grammar.category(role::TYPE).or_else(called)?.name)
}

pub fn subtyping(grammar: &Grammar) -> Option<&Judgment> {
    let fits = |judgment: &&Judgment| has_token(judgment, &["<:"]) && !judgment.name.contains('.');
    grammar.judgment(role::SUBTYPE).or_else(|| only(grammar.judgments.iter().filter(fits)))
}

fn elements(judgment: &Judgment) -> impl DoubleEndedIterator<Item = &Element> {
    judgment.notation.iter().flat_map(|notation| &notation.elements)
}

fn is_token(element: &Element, tokens: &[&str]) -> bool {
    matches!(element, Element::Token(token) if tokens.contains(&token.as_str()))
}

fn has_token(judgment: &Judgment, tokens: &[&str]) -> bool {
    elements(judgment).any(|element| is_token(element, tokens))
}

/// The category of `e`, in a judgment that has `e : T`.
fn typed_terms(grammar: &Grammar, judgment: &Judgment) -> Option<Symbol> {
    let before = elements(judgment).rev().skip_while(|element| !is_token(element, &[":"]));
    let mut slots = before.filter_map(|it| if let Element::Slot(var) = it { Some(var) } else { None });
    base(grammar, slots.next()?.category)
}

/// Whether the judgment has terms of this category on both sides.
fn rewrites(grammar: &Grammar, judgment: &Judgment, terms: Option<Symbol>) -> bool {
    judgment.places.iter().filter(|place| base(grammar, place.var.category) == terms).count() > 1
}

/// The judgments with rules that have the role, or else those that look as if they could.
fn candidates<'l>(language: &'l Language, role: &str, fits: &dyn Fn(&Judgment) -> bool) -> Vec<&'l Judgment> {
    let is_named = language.grammar.judgment(role).is_some();
    let has_rules = |judgment: &&Judgment| {
        language
            .rules
            .iter()
            .any(|rule| rule.conclusion.as_judgment().is_some_and(|it| it.0 == judgment.name))
    };
    let is_candidate = |judgment: &&Judgment| match is_named {
        true => judgment.name == role,
        false => {
            ![role::TYPE_OF, role::STEP, role::SUBTYPE].contains(&judgment.name.as_str())
                && !judgment.name.contains('.')
                && !language.grammar.conditions.contains(&judgment.name)
                && fits(judgment)
        }
    };
    language.grammar.judgments.iter().filter(is_candidate).filter(has_rules).collect()
}

/// The judgments that may be the typing of terms.
pub fn typings(language: &Language) -> Vec<&Judgment> {
    let (grammar, types) = (&*language.grammar, types(&language.grammar));
    candidates(language, role::TYPE_OF, &|judgment| {
        let typed = judgment.places.iter().filter(|place| types.is_some() && place.var.category == types);
        typed_terms(grammar, judgment).is_some_and(|terms| Some(terms) != types)
            || (has_token(judgment, &TURNSTILES) && typed.count() == 1 && judgment.places.len() > 2)
    })
}

pub fn is_typed(language: &Language) -> bool {
    !typings(language).is_empty()
}

/// The judgments that may be the evaluation of terms, in small steps or big ones.
pub fn reductions(language: &Language) -> Vec<&Judgment> {
    let (grammar, types, typings) = (&*language.grammar, types(&language.grammar), typings(language));
    candidates(language, role::STEP, &|judgment| {
        let sorts = || judgment.places.iter().map(|place| base(grammar, place.var.category));
        let has_arrow = has_token(judgment, &SMALL_STEPS) || has_token(judgment, &OTHER_STEPS);
        !typings.contains(&judgment)
            && (has_token(judgment, &OTHER_STEPS[..2])
                || (has_arrow && sorts().any(|sort| sort != types && rewrites(grammar, judgment, sort))))
    })
}

/// If just one judgment types the terms that just one rewrites in small steps, gives the two their roles'
/// names. Says which it has renamed, and which were chosen before.
pub fn name_judgments(language: &mut Language) -> Vec<String> {
    let (grammar, reductions) = (&*language.grammar, reductions(language));
    let is_pair = |(typing, step): &(&Judgment, &Judgment)| {
        let terms = typed_terms(grammar, typing).filter(|&terms| rewrites(grammar, step, Some(terms)));
        terms.is_some() && (step.name == role::STEP || has_token(step, &SMALL_STEPS))
    };
    let pairs = typings(language).into_iter().flat_map(|it| reductions.iter().map(move |step| (it, *step)));
    let pair = only(pairs.filter(is_pair)).into_iter();
    let roles = pair.flat_map(|(typing, step)| [(typing.clone(), role::TYPE_OF), (step.clone(), role::STEP)]);
    let renamed: Vec<_> = roles.filter(|(judgment, role)| judgment.name != *role).collect();
    let chosen = inferred_choices(grammar);
    let name = |(judgment, role): &(Judgment, &str)| {
        let shown = Printer::new(&language.grammar).judgment(judgment);
        rename(language, judgment.name, (*role).into());
        guess(&shown, role)
    };
    chosen.into_iter().chain(renamed.iter().map(name)).collect()
}

/// The roles that were inferred for a judgment, where another has places of the same categories.
fn inferred_choices(grammar: &Grammar) -> Vec<String> {
    let sorts = |it: &Judgment| it.places.iter().map(|it| base(grammar, it.var.category)).collect::<Vec<_>>();
    let choice = |role: &str| {
        let taken = grammar.judgment(role).filter(|_| grammar.inferred)?;
        let mut others =
            grammar.judgments.iter().filter(|it| it.name != role && !grammar.conditions.contains(&it.name));
        others
            .any(|other| sorts(other) == sorts(taken))
            .then(|| guess(&Printer::new(grammar).judgment(taken), role))
    };
    [role::TYPE_OF, role::STEP].into_iter().filter_map(choice).collect()
}

fn rename(language: &mut Language, old: Symbol, new: Symbol) {
    let judgments = Arc::make_mut(&mut language.grammar).judgments.iter_mut();
    judgments.filter(|judgment| judgment.name == old).for_each(|judgment| judgment.name = new);
    let mut formulas: Vec<&mut Formula> = Vec::new();
    for rule in language.rules.iter_mut().chain(&mut language.properties).map(Arc::make_mut) {
        formulas.extend(rule.premises.iter_mut().chain([&mut rule.conclusion]));
    }
    for function in language.functions.iter_mut().chain(&mut language.equations).map(Arc::make_mut) {
        formulas.extend(function.clauses.iter_mut().flat_map(|clause| &mut clause.guard));
    }
    while let Some(formula) = formulas.pop() {
        match &mut formula.kind {
            FormulaKind::Judgment(name, _) | FormulaKind::Steps(name, _) if *name == old => *name = new,
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
                formulas.push(inner)
            }
            FormulaKind::And(parts) | FormulaKind::Or(parts) => formulas.extend(parts),
            _ => {}
        }
    }
}
