//! The other ways in which papers write what the plain forms can say.
//!
//! Each loses to a form of the language's own that is written alike.

use model::{Associativity, Element, Judgment, Prim, Relation, Sign, Spelling, Symbol, Term, TermKind, role};

use super::{Forms, LAST_RESORT, known, left};
use crate::levels::{
    CLOSED, EXISTS, EXTENSION, FOR, Fixity, IMPLIES, NEGATION, POSTFIX, SUM, relation_token, solid,
};
use crate::mixfix;
use crate::print::layout::arrow;
use crate::read::table::{Action, Owner, Part, Rule, Shorthand, Slot, Template};
use crate::sorts::{Kind, Sort};
use crate::spelling::{DOTS, bracketed, negations};

/// The contents of a production's first few pairs of brackets may be left out.
const MOST_ELIDED: usize = 3;

impl Forms<'_> {
    fn shorthand(&mut self, sort: Sort, shape: &str, slots: &[Slot], meant: Shorthand) -> super::Added<'_> {
        self.add(sort, shape, slots, Action::Shorthand(meant)).cost(LAST_RESORT)
    }

    pub(super) fn quantifiers(&mut self) {
        let (formula, int) = (Slot::from(Sort::FORMULA), Slot::from(Sort::INT));
        for shape in ["_ implies _", "_ ⟹ _", "_ ⇒ _"] {
            self.shorthand(Sort::FORMULA, shape, &[formula; 2], Shorthand::Implies)
                .fixity(Fixity::infix(IMPLIES, Associativity::Right));
        }
        let domain = Slot { left: CLOSED, right: CLOSED, ..formula };
        for shape in ["_ for _", "_ for each _", "_ for all _", "_ ∀ _", "_ ( ∀ _ )"] {
            self.shorthand(
                Sort::FORMULA,
                shape,
                &[formula, domain],
                Shorthand::ForAll { domain_first: false },
            )
            .fixity(Fixity::postfix(FOR));
        }
        for shape in ["_ ∀ _ ∈ _ .. _", "_ ( ∀ _ ∈ _ .. _ )"] {
            self.add(Sort::FORMULA, shape, &[formula, int, int, int], Action::For)
                .fixity(Fixity::postfix(FOR))
                .cost(LAST_RESORT - 1);
        }
        let variables = self.list(Slot { left: CLOSED, right: CLOSED, ..Sort::TERM.into() });
        for (shape, slots, meant) in [
            ("∀ _ . _", &[domain, formula][..], Shorthand::ForAll { domain_first: true }),
            ("∀ _ . _", &[variables, formula], Shorthand::Generalised),
        ] {
            self.shorthand(Sort::FORMULA, shape, slots, meant).fixity(Fixity::prefix(EXISTS));
        }
        self.shorthand(Sort::FORMULA, "∀ _ ∈ _ .. _ . _", &[int, int, int, formula], Shorthand::ForIndex)
            .fixity(Fixity::prefix(EXISTS))
            .cost(LAST_RESORT - 1);
    }

    pub(super) fn conditions(&mut self) {
        let names = self.list(known(Sort::NAME));
        for shape in ["_ fresh", "_ is fresh", "_ are fresh", "fresh _"] {
            self.shorthand(Sort::FORMULA, shape, &[names], Shorthand::Fresh).in_rules_only();
        }
        for relation in [Relation::In, Relation::NotIn, Relation::Fresh] {
            let shape = format!("_ , _ {} _", relation_token(relation));
            let slots = [known(Sort::NAME), names, known(Sort::TERM)];
            self.shorthand(Sort::FORMULA, &shape, &slots, Shorthand::EachName(relation)).in_rules_only();
        }
        for (sign, negated) in [("∈", false), ("∉", true)] {
            for dots in ["...", ", ... ,"] {
                let (shape, slots) = (format!("_ {sign} _ {dots} _"), [Sort::TERM.into(); 3]);
                self.shorthand(Sort::FORMULA, &shape, &slots, Shorthand::Among { negated }).in_rules_only();
            }
        }
    }

    /// `[v/x]e`, `{v/x}e` and `e{v/x}`, with these pairs between the brackets.
    pub(super) fn other_substitutions(&mut self, pairs: Slot, sign: Sign) {
        let behind = Action::Subst(Spelling::Common { in_front: false, braces: true, sign });
        self.add(Sort::ANY, "_ { _ }", &[Sort::SYNTAX.into(), pairs], behind)
            .fixity(Fixity::postfix(POSTFIX))
            .sorting(super::Sorting::Carried)
            .cost(LAST_RESORT);
        for sort in self.sorts_where(|kind| kind == Kind::Syntax) {
            for (shape, braces) in [("[ _ ] _", false), ("{ _ } _", true)] {
                let meant = Shorthand::PrefixSubst(Spelling::Common { in_front: true, braces, sign });
                self.shorthand(sort, shape, &[pairs, self.sort_slot(sort)], meant)
                    .fixity(Fixity::prefix(NEGATION))
                    .cost(LAST_RESORT + 1);
            }
        }
    }

    /// `S ∖ x`
    pub(super) fn removal(&mut self, sort: Sort, element: Slot) {
        let meant = Shorthand::Without(self.table.sorts.kind(sort));
        self.shorthand(sort, "_ ∖ _", &[known(sort), Slot { known: true, ..element }], meant)
            .fixity(left(SUM));
    }

    /// `Γ1, Γ2`
    pub(super) fn concatenation(&mut self, sort: Sort, prim: Prim) {
        let newer = Slot { left: POSTFIX, right: POSTFIX, ..known(sort) };
        self.add(sort, "_ , _", &[known(sort), newer], Action::Prim(prim))
            .fixity(Fixity::postfix(EXTENSION))
            .cost(LAST_RESORT)
            .in_rules_only();
    }

    /// `S ≮: T`, and `e ↛`.
    pub(super) fn negated(&mut self, judgment: &Judgment, elements: &[Element], parts: &[Part]) {
        let step = arrow(judgment).filter(|_| judgment.name == role::STEP);
        let before_arrow = step.map(|arrow| solid(&elements[..arrow]).count());
        for (place, element) in solid(elements).enumerate() {
            let Element::Token(token) = element else { continue };
            for negation in negations(token) {
                let mut parts = parts.to_vec();
                parts[place] = self.table.token(&negation, Owner::BuiltIn);
                let ends =
                    [parts.len()].into_iter().chain((before_arrow == Some(place)).then_some(place + 1));
                for end in ends {
                    let meant = Shorthand::Negated { name: judgment.name, places: judgment.places.len() };
                    let rule = Rule::new(Sort::FORMULA, parts[..end].to_vec(), Action::Shorthand(meant));
                    self.table
                        .rules
                        .push(Rule { costs: [Some(LAST_RESORT), Some(LAST_RESORT), None], ..rule });
                }
            }
        }
    }

    /// After `judgment Γ = Γ1 ∘ Γ2`, the side `Γ1 ∘ Γ2` is a term that stands for the other.
    pub(super) fn sides(&mut self, judgment: &Judgment, elements: &[Element]) {
        let elements: Vec<Element> = solid(elements).cloned().collect();
        let (result, side, place) = match &elements[..] {
            [Element::Slot(var), Element::Token(sign), side @ ..] if *sign == "=" => (var, side, 0),
            [side @ .., Element::Token(sign), Element::Slot(var)] if *sign == "=" => {
                (var, side, judgment.places.len() - 1)
            }
            _ => return,
        };
        if side.iter().any(|element| matches!(element, Element::Token(_))) {
            let parts = self.table.plain_parts(side, Owner::Judgment);
            let meant = Action::Shorthand(Shorthand::Side { name: judgment.name, place });
            let rule = operator(self.table.slot(result.category).sort, parts, meant);
            self.table.rules.push(Rule { costs: [Some(LAST_RESORT), None, None], ..rule });
        }
    }

    /// The parts of a call to a function whose name shows where its arguments go.
    pub(super) fn mixfix(&mut self, name: &str, slots: &[Slot]) -> Option<Vec<Part>> {
        let pieces = mixfix::pieces(name)?;
        let mut slots = slots.iter();
        let part = |piece: &&str| match *piece {
            mixfix::PLACE => slots.next().copied().map(Part::Slot),
            mixfix::BLANK => None,
            token => Some(self.table.token(token, Owner::BuiltIn)),
        };
        Some(pieces.iter().filter_map(part).collect())
    }

    /// `class C extends D { ... }`: dots between a production's brackets match whatever is there.
    pub(super) fn elisions(&mut self) {
        let dots = self.table.token(DOTS, Owner::BuiltIn);
        let mut elided = Vec::new();
        for rule in self.table.rules.iter().filter(|rule| rule.declared) {
            let Action::Production(template) = &rule.action else { continue };
            let contents = self.bracketed(&rule.parts);
            for chosen in 1..1_usize << contents.len() {
                let left_out = |at: usize| {
                    contents.iter().enumerate().find(|(pair, it)| chosen >> pair & 1 == 1 && it.contains(&at))
                };
                let (mut parts, mut kept, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
                let mut names = template.names.iter();
                for (at, part) in rule.parts.iter().enumerate() {
                    match left_out(at) {
                        Some((_, inside)) => parts.extend((inside.start == at).then_some(dots)),
                        None => parts.push(*part),
                    }
                    let Part::Slot(slot) = part else { continue };
                    let (own, is_list) = (names.next(), self.table.sorts.kind(slot.sort) == Kind::List);
                    match left_out(at) {
                        Some(_) => hidden.extend(own.into_iter().flatten().map(|&name| (name, is_list))),
                        None => kept.extend(own.cloned()),
                    }
                }
                elided.extend(without(&template.term, &hidden).map(|term| Rule {
                    parts,
                    action: Action::Production(Box::new(Template { term, names: kept })),
                    costs: [Some(LAST_RESORT), Some(LAST_RESORT), None],
                    declared: false,
                    ..*rule
                }));
            }
        }
        self.table.rules.extend(elided);
    }

    /// The insides of the outermost brackets that hold a slot.
    fn bracketed(&self, parts: &[Part]) -> Vec<std::ops::Range<usize>> {
        let mut found = bracketed(parts.iter().map(|part| match part {
            Part::Token(token) => self.table.terminals[*token as usize].0.as_str(),
            Part::Slot(_) => "",
        }));
        found.retain(|inside| parts[inside.clone()].iter().any(|part| matches!(part, Part::Slot(_))));
        found.truncate(MOST_ELIDED);
        found
    }
}

pub(super) fn operator(sort: Sort, parts: Vec<Part>, action: Action) -> Rule {
    let is_slot = |part: Option<&Part>| matches!(part, Some(Part::Slot(_)));
    let fixity = Fixity::of_operator(is_slot(parts.first()), is_slot(parts.last()));
    Rule::new(sort, parts, action).fixity(fixity)
}

/// The template with `_` for the hidden slots and families. `None` if a scope would lose its binder.
fn without(template: &Term, hidden: &[(Symbol, bool)]) -> Option<Term> {
    let hides = |term: &Term| {
        let mut found = false;
        term.walk(&mut |part| match &part.kind {
            TermKind::Var(var) => found |= var.category.is_some() && hidden.contains(&(var.name, false)),
            TermKind::Member { family, .. } => found |= hidden.contains(&(family.name, true)),
            _ => {}
        });
        found
    };
    let kind = match &template.kind {
        TermKind::Cons(name, args) => {
            TermKind::Cons(*name, args.iter().map(|arg| without(arg, hidden)).collect::<Option<_>>()?)
        }
        TermKind::Bind { sort, binder, body } => match without(body, hidden)? {
            body if body.kind == TermKind::Wildcard && (hides(binder) || is_constant(binder)) => body.kind,
            _ if hides(binder) => return None,
            body => TermKind::Bind { sort: *sort, binder: binder.clone(), body: Box::new(body) },
        },
        _ if hides(template) => TermKind::Wildcard,
        kind => kind.clone(),
    };
    Some(kind.into())
}

fn is_constant(binder: &Term) -> bool {
    matches!(binder.kind, TermKind::Name { .. })
}
