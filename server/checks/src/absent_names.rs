//! Names that a question about states has, and that no state can have.

use model::{
    Behaviour, Claim, Code, Fault, Formula, Language, NodeId, Symbol, Term, TermKind, closest, code,
};
use rustc_hash::FxHashSet;

const ABSENT_NAME: Code = code!(Warning, "absent-name");

fn names_in<'t>(terms: impl IntoIterator<Item = &'t Term>, visit: &mut dyn FnMut(Symbol, NodeId)) {
    for term in terms {
        term.walk(&mut |part| {
            if let TermKind::Name { text, .. } = part.kind {
                visit(text, part.node);
            }
        });
    }
}

/// All that could bring a name into a state, or compare one with its own.
fn terms_of(language: &Language) -> Vec<&Term> {
    let mut formulas: Vec<&Formula> = language.rules.iter().flat_map(|rule| rule.formulas()).collect();
    let mut terms = Vec::new();
    for clause in language.functions.iter().chain(&language.equations).flat_map(|it| &it.clauses) {
        terms.extend(clause.patterns.iter().chain([&clause.body]));
        formulas.extend(&clause.guard);
    }
    for proposition in &language.propositions {
        terms.extend(&proposition.parameters);
        formulas.extend(&proposition.guard);
    }
    if let Some(start) = &language.start {
        terms.extend(start.state.iter().chain(start.given.iter().map(|given| &given.value)));
    }
    formulas.into_iter().for_each(|formula| formula.for_each_term(&mut |term| terms.push(term)));
    terms
}

/// A warning for each free name of the question that is neither in the program nor in the definition.
pub fn absent_names<'t>(
    language: &Language,
    program: impl IntoIterator<Item = &'t Term>,
    mut question: Behaviour,
) -> Vec<Fault<NodeId>> {
    let (mut asked, mut known) = (Vec::new(), FxHashSet::default());
    let question: Vec<&Term> = question.terms_mut().into_iter().map(|term| &*term).collect();
    names_in(question.iter().copied(), &mut |name, node| asked.push((name, node)));
    if asked.is_empty() || language.incomplete {
        return Vec::new();
    }
    let mut binders = Vec::new();
    for term in question {
        term.walk(&mut |part| {
            if let TermKind::Bind { binder, .. } = &part.kind {
                binders.push(&**binder);
            }
        });
    }
    let mut add = |name, _| _ = known.insert(name);
    names_in(program, &mut add);
    names_in(terms_of(language).into_iter().chain(binders), &mut add);
    let mut candidates: Vec<&str> = known.iter().map(|name| name.as_str()).collect();
    candidates.sort_unstable();
    let warning = |(name, node): (Symbol, NodeId)| {
        let message = format!("no state has the name `{name}`: neither the program nor the definition does");
        let fault = Fault::new(ABSENT_NAME, node, message);
        fault.suggest(closest(&name, candidates.iter().copied()))
    };
    asked.into_iter().filter(|(name, _)| !known.contains(name)).map(warning).collect()
}

pub(crate) fn check_tests(language: &Language) -> Vec<Fault> {
    let mut faults = Vec::new();
    for test in &language.tests {
        // An output that is never printed fails its test anyway.
        if let Claim::Behaves(input, question @ (Behaviour::Satisfies(_) | Behaviour::Reaches(_))) =
            &test.claim
        {
            let program = input.terms().iter().chain(test.given.iter().map(|given| &given.value));
            let found = absent_names(language, program, question.clone());
            faults.extend(found.iter().filter_map(|fault| fault.moved(|&node| Some(test.id.at(node)))));
        }
    }
    faults
}
