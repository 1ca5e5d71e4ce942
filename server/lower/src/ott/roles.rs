//! Which judgments are typing, reduction and subtyping. Ott does not say, but their shapes do.

use model::{Mode, Symbol, Type, role};
use rustc_hash::FxHashMap;

use super::rivals::Rival;
use super::{Definition, Element, Meaning, Options, Production, SortKind};

/// The modes of the judgments that have any, by production.
pub(super) type Modes = FxHashMap<usize, Vec<Mode>>;

const CATEGORIES: [&str; 10] = [
    role::EXPRESSION,
    role::TYPE,
    role::VALUE,
    role::ERROR,
    role::CONTEXTS[0],
    role::CONTEXTS[1],
    "Relation",
    Type::INT,
    Type::BOOL,
    Type::STRING,
];

/// With values on their right, these evaluate. Otherwise they have too many uses.
const BIG_ARROWS: [&str; 10] = ["=>", "==>", "⇒", "⟹", "⇓", "↓", "\\/", "\\||/", "||", "evalsto"];

/// Each is set beside each other, rule by rule. Later ones go by their shapes alone.
const MOST_RIVALS: usize = 32;

struct Candidate {
    production: usize,
    /// The sorts that it may be about.
    subjects: Vec<usize>,
    /// Those inside the configurations that it steps.
    parts: Vec<usize>,
    modes: Vec<Mode>,
    /// For a reduction, the places of the state before and after.
    transition: Option<Vec<(usize, usize)>>,
    /// Of two that are about one sort, the higher wins.
    merit: u8,
}

/// Gives the sorts and judgments that have roles the model's names for them.
pub(super) fn assign(definition: &mut Definition, options: &Options) -> Modes {
    let chosen = |name: Option<Symbol>| {
        let name = name?;
        let named = definition.owners.iter().filter(|(owner, (index, _))| {
            let production = &definition.productions[*index];
            matches!(production.meaning, Meaning::Judgment(_))
                && (owner.defn == name || production.name == name)
        });
        named.map(|(_, (index, _))| *index).min()
    };
    let [typed, stepped, subtyped] = [options.typing, options.reduction, options.subtyping].map(chosen);
    let candidates =
        |choice: Option<usize>, read: fn(&Definition, usize, bool) -> Option<Candidate>| -> Vec<Candidate> {
            let is_free = |index: &usize| {
                ![typed, stepped, subtyped].contains(&Some(*index))
                    && !options.unfit.contains(&definition.productions[*index].name)
            };
            match choice {
                Some(index) => read(definition, index, true).into_iter().collect(),
                None => judgments(definition)
                    .filter(is_free)
                    .filter_map(|index| read(definition, index, false))
                    .collect(),
            }
        };
    let (typings, steps) = (candidates(typed, typing), candidates(stepped, reduction));
    let rivals = [&typings, &steps].into_iter().flat_map(|all| rivals(all)).collect();
    let is_about = |candidates: &[Candidate], sort| candidates.iter().any(|it| it.holds(sort));
    let subjects = typings.iter().chain(&steps).flat_map(|candidate| candidate.subjects.iter().copied());
    let subject = subjects.rev().max_by_key(|&sort| {
        let found = [(&typings, typed), (&steps, stepped)]
            .map(|(all, choice)| usize::from(is_about(all, sort)) * (1 + 2 * usize::from(choice.is_some())));
        let merit = steps.iter().filter(|it| it.subjects.contains(&sort)).map(|it| it.merit).max();
        (
            found[0] + found[1],
            values(definition, sort).is_some(),
            merit,
            definition.productions_of(sort).count(),
        )
    });
    let best = |candidates: Vec<Candidate>, choice: Option<usize>| {
        let fitting = candidates
            .into_iter()
            .filter(|it| choice.is_some() || subject.is_some_and(|sort| it.holds(sort)));
        fitting.rev().max_by_key(|candidate| candidate.merit)
    };
    let (typing, step) = (best(typings, typed), best(steps, stepped));
    let result_sort = |it: &Candidate| {
        let place = it.modes.iter().position(|mode| *mode == Mode::Out)?;
        sorts(definition, &definition.productions[it.production].elements)[place]
    };
    let types = typing.as_ref().and_then(result_sort).filter(|&sort| Some(sort) != subject);
    let subtyping = subtyped.or_else(|| {
        judgments(definition).find(|&it| types.is_some_and(|sort| compares(definition, it, sort)))
    });
    let values = subject.and_then(|subject| values(definition, subject));
    let contexts = definition
        .sorts
        .iter()
        .position(|sort| subject.is_some_and(|subject| sort.context == Some((subject, subject))));

    let sorts = [
        (subject, role::EXPRESSION),
        (types, role::TYPE),
        (values, role::VALUE),
        (contexts, role::CONTEXTS[0]),
    ];
    for (index, sort) in definition.sorts.iter_mut().enumerate() {
        sort.category = named(sort.category, index, &sorts, &CATEGORIES);
    }
    let [typing_at, step_at] = [&typing, &step].map(|found| found.as_ref().map(|it| it.production));
    let roles = [(typing_at, role::TYPE_OF), (step_at, role::STEP), (subtyping, role::SUBTYPE)];
    for (index, production) in definition.productions.iter_mut().enumerate() {
        if let Meaning::Judgment(name) = &mut production.meaning {
            *name = named(*name, index, &roles, &roles.map(|(_, name)| name));
        }
    }
    definition.rivals = rivals;
    typing.into_iter().chain(step).map(|it| (it.production, it.modes)).collect()
}

impl Candidate {
    fn holds(&self, sort: usize) -> bool {
        self.subjects.contains(&sort) || self.parts.contains(&sort)
    }
}

/// The sorts in a configuration such as `c ::= < e , s >`.
fn parts(definition: &Definition, whole: usize) -> Vec<usize> {
    let mut forms = definition.productions_of(whole).filter(|it| !it.meta);
    let only = forms.next().filter(|_| forms.next().is_none());
    only.into_iter().flat_map(Production::slots).map(|slot| slot.sort).collect()
}

fn rivals(candidates: &[Candidate]) -> Vec<Rival> {
    let candidates = &candidates[..candidates.len().min(MOST_RIVALS)];
    let covers = |a: &Candidate, b: &Candidate| b.subjects.iter().any(|&sort| a.holds(sort));
    let rival = |own: &Candidate| {
        let others = candidates.iter().filter(|it| it.production != own.production);
        let others = others.filter(|it| covers(own, it) || covers(it, own)).map(|it| it.production);
        Rival { production: own.production, others: others.collect(), transition: own.transition.clone() }
    };
    candidates.iter().map(rival).filter(|rival| !rival.others.is_empty()).collect()
}

/// Whether the place takes all the members of its top sort, and not just the values, say.
fn is_wide(definition: &Definition, production: usize, place: usize) -> bool {
    let slot = definition.productions[production].holders().nth(place).and_then(Element::as_slot);
    slot.is_none_or(|slot| definition.top(slot.sort) == slot.sort)
}

/// What has no role may not have the name of one.
fn named(own: Symbol, index: usize, roles: &[(Option<usize>, &str)], reserved: &[&str]) -> Symbol {
    match roles.iter().find(|(holder, _)| *holder == Some(index)) {
        Some((_, name)) => Symbol::new(name),
        None if reserved.contains(&own.as_str()) => format!("{own}′").as_str().into(),
        None => own,
    }
}

fn judgments(definition: &Definition) -> impl Iterator<Item = usize> {
    let all = definition.productions.iter().enumerate();
    all.filter(|(_, production)| matches!(production.meaning, Meaning::Judgment(_))).map(|(index, _)| index)
}

/// The top sort of each slot. A list has none.
fn sorts(definition: &Definition, elements: &[Element]) -> Vec<Option<usize>> {
    let holders = elements.iter().filter(|element| element.as_token().is_none());
    holders.map(|element| element.as_slot().map(|slot| definition.top(slot.sort))).collect()
}

fn is_syntax(definition: &Definition, sort: usize) -> bool {
    definition.sorts[sort].kind == SortKind::Nonterminal
}

/// The place of `T` in `… e : T …`.
fn type_place(definition: &Definition, production: usize) -> Option<usize> {
    let elements = &definition.productions[production].elements;
    let is_typing = |run: &[Element]| {
        matches!(run, [Element::Slot(subject), Element::Token(colon), Element::Slot(result)]
            if (*colon == ":" || *colon == "::")
                && definition.top(subject.sort) != definition.top(result.sort)
                && is_syntax(definition, subject.sort)
                && is_syntax(definition, result.sort))
    };
    Some(sorts(definition, &elements[..elements.windows(3).rposition(is_typing)? + 2]).len())
}

/// `… e : T`, perhaps with more outputs, such as an effect. One that `is_chosen` needs only two places.
fn typing(definition: &Definition, production: usize, is_chosen: bool) -> Option<Candidate> {
    let places = sorts(definition, &definition.productions[production].elements);
    let shaped = type_place(definition, production)
        .filter(|_| !is_symmetric(definition, &definition.productions[production].elements));
    let result = shaped.or(places.len().checked_sub(1).filter(|_| is_chosen))?;
    let subject = places[result.checked_sub(1)?].filter(|_| places[result].is_some())?;
    let modes = (0..places.len()).map(|place| if place < result { Mode::In } else { Mode::Out }).collect();
    let merit =
        2 * u8::from(is_wide(definition, production, result - 1)) + u8::from(result + 1 == places.len());
    let candidate =
        Candidate { production, subjects: vec![subject], parts: Vec::new(), modes, transition: None, merit };
    is_syntax(definition, subject).then_some(candidate)
}

/// The arrow of one small step, or a nonterminal of such arrows.
fn is_arrow(definition: &Definition, element: &Element) -> bool {
    let is_token = |element: &Element| {
        let token =
            element.as_token().filter(|token| !token.contains(['*', '+', '<']) && !token.contains(">>"));
        token.is_some_and(|token| {
            ["->", "~>", "→", "⟶", "↝", "⇝", "↦", "⟼"].iter().any(|arrow| token.contains(arrow))
        })
    };
    let is_labelled = |slot: &super::Slot| {
        let mut forms = definition.productions_of(slot.sort).peekable();
        forms.peek().is_some()
            && forms
                .all(|form| form.slots().all(|it| it.sort != slot.sort) && form.elements.iter().any(is_token))
    };
    is_token(element) || element.as_slot().is_some_and(is_labelled)
}

/// An arrow, after which come the sorts of a run of the places before it. Any places between are labels.
fn reduction(definition: &Definition, production: usize, is_chosen: bool) -> Option<Candidate> {
    let elements = &definition.productions[production].elements;
    // `G |- e : T ~> e'` elaborates.
    (is_chosen || type_place(definition, production).is_none() || is_symmetric(definition, elements))
        .then_some(())?;
    let name = definition.productions[production].name.to_lowercase();
    let is_named = name.contains("reduc") || name.ends_with("red") || name.ends_with("step");
    let split = |at: usize| {
        let is_step = is_chosen || is_arrow(definition, &elements[at]);
        (is_step || elements[at].as_token().is_some_and(|token| BIG_ARROWS.contains(&token))).then_some(())?;
        let (before, after) = (sorts(definition, &elements[..at]), sorts(definition, &elements[at..]));
        let labels = (0..after.len())
            .find(|&labels| before.windows(after.len() - labels).any(|run| *run == after[labels..]))?;
        let state = &after[labels..];
        let inputs = state.len() + before.windows(state.len()).rposition(|run| run == state)?;
        let modes =
            (0..before.len() + after.len()).map(|place| if place < inputs { Mode::In } else { Mode::Out });
        let subjects: Vec<usize> =
            state.iter().flatten().copied().filter(|&sort| is_syntax(definition, sort)).collect();
        let transition: Vec<_> = (inputs - state.len()..inputs).zip(before.len() + labels..).collect();
        // `e --> v` takes all its steps at once.
        let is_small = transition.iter().all(|&(_, after)| is_wide(definition, production, after));
        (is_step || !is_small).then_some(())?;
        let merit = 6 * u8::from(is_small)
            + 3 * u8::from(is_named)
            + u8::from(inputs == state.len())
            + u8::from(before.len() == state.len());
        let (modes, transition) = (modes.collect(), Some(transition));
        let parts = subjects.iter().flat_map(|&sort| parts(definition, sort)).collect();
        Some((state.len(), Candidate { production, subjects, parts, modes, transition, merit }))
    };
    (0..elements.len()).filter_map(split).max_by_key(|(state, _)| *state).map(|(_, candidate)| candidate)
}

/// `s : e --> s' : e'`, whose colons make no typing.
fn is_symmetric(definition: &Definition, elements: &[Element]) -> bool {
    let places = sorts(definition, elements);
    (2..=places.len() / 2).any(|width| places.windows(width).filter(|run| places.ends_with(run)).count() > 1)
}

/// `… T1 <: T2`
fn compares(definition: &Definition, production: usize, types: usize) -> bool {
    matches!(&definition.productions[production].elements[..], [.., Element::Slot(lower), Element::Token(token), Element::Slot(upper)]
        if *token == "<:" && lower.sort == types && upper.sort == types)
}

/// The subrule that is named like values.
fn values(definition: &Definition, subject: usize) -> Option<usize> {
    let is_value = |root: &str| ["v", "V", "val", "value", "values"].contains(&root);
    let has_constructors =
        |sort| definition.productions_of(sort).any(|production: &Production| !production.meta);
    (0..definition.sorts.len()).find(|&index| {
        let sort = &definition.sorts[index];
        sort.within.last() == Some(&subject)
            && sort.roots.iter().any(|root| is_value(&root.text))
            && has_constructors(index)
    })
}
