//! The side conditions whose notation says what they mean: lookups and freshness.

use model::{Builtin, Element, Formula, Grammar, Judgment, Prim, Relation, Symbol, Term, TermKind, Var};

use super::lists::List;

/// One rule of a condition: its premises, and the terms that it concludes.
pub(super) type Case = (Vec<Formula>, Vec<Term>);

/// The rules of a condition, if its notation is one that papers agree on.
pub(super) fn infer(grammar: &Grammar, judgment: &Judgment) -> Option<Vec<Case>> {
    let places: Vec<Var> = judgment.places.iter().map(|place| place.var).collect();
    let words = words(&judgment.notation.as_ref()?.elements)?;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let condition = Condition { grammar, name: judgment.name, places: &places };
    condition.membership(&words).or_else(|| super::sequences::condition(grammar, &words, &places))
}

/// The tokens in one spelling, without brackets, and `_` for each place.
pub(super) fn words(elements: &[Element]) -> Option<Vec<String>> {
    let mut words: Vec<String> = Vec::new();
    for element in elements {
        let token = match element {
            Element::Token(token) => {
                token.trim_matches(['`', '(', ')', '{', '}']).trim_start_matches('\\').to_lowercase()
            }
            Element::Slot(_) => "_".into(),
            Element::Space => continue,
            Element::Sequence(_) => return None,
        };
        let word = match token.as_str() {
            "" => continue,
            "in" | "isin" | "elem" | "∈" if words.pop_if(|last| last == "not").is_some() => "notin",
            "isin" | "elem" | "∈" => "in",
            "∉" | "notelem" | "not_in" => "notin",
            "domain" => "dom",
            "ftv" | "fvs" => "fv",
            "==" => "=",
            other => other,
        };
        words.push(word.into());
    }
    Some(words)
}

struct Condition<'a> {
    grammar: &'a Grammar,
    name: Symbol,
    places: &'a [Var],
}

impl Condition<'_> {
    fn term(&self, place: usize) -> Term {
        Term::from(self.places[place])
    }

    fn terms(&self) -> Vec<Term> {
        self.places.iter().copied().map(Term::from).collect()
    }

    fn is(&self, place: usize, builtin: Builtin) -> bool {
        let category = self.places[place].category.and_then(|name| self.grammar.category(&name));
        category.is_some_and(|category| category.builtin == Some(builtin))
    }

    /// Whether the first place is a name, and some bindspec says where such names are not free. None is
    /// needed where a name never stands beside a part of its term.
    fn knows_binders(&self) -> bool {
        let names = self.places[0].category;
        let terms = || {
            self.grammar
                .categories
                .iter()
                .flat_map(|line| line.productions.iter().map(move |it| (line, &it.term)))
        };
        let binds = |term: &Term| matches!(term.kind, TermKind::Bind { sort, .. } if Some(sort) == names);
        let has = |term: &Term, sort| term.any(|part| part.as_var().is_some_and(|var| var.category == sort));
        self.is(0, Builtin::Name)
            && (terms().any(|(_, term)| term.any(binds))
                || !terms()
                    .any(|(line, term)| !line.environment && has(term, names) && has(term, Some(line.name))))
    }

    fn when(&self, premise: Formula) -> Vec<Case> {
        vec![(vec![premise], self.terms())]
    }

    fn membership(&self, words: &[&str]) -> Option<Vec<Case>> {
        let list = |place: usize| List::of(self.grammar, self.name, *self.places.get(place)?, self.places);
        match *words {
            ["_", "_", "=" | ":", "_"] => list(0)?.lookup(&self.places[1..], &[], false, true),
            ["uniq" | "unique" | "distinct", "_"] | ["distinct", "dom", "_"] => list(0)?.uniqueness(),
            ["_", "in", "dom", "_"] => list(1)?.has_key(self.places[0]),
            ["_", "notin" | "#", "dom", "_"] => list(1)?.lacks_key(self.places[0]),
            ["_", "in", "_"] => list(1)?.has_key(self.places[0]),
            ["_", "notin", "_"] => list(1)?.lacks_key(self.places[0]),
            ["_", "notin", "fv", "_"] | ["_", "#", "_"] | ["_", "fresh", "in" | "for", "_"] => self
                .knows_binders()
                .then(|| self.when(Formula::relation(Relation::Fresh, self.term(0), self.term(1)))),
            ["_", "in", "fv", "_"] => self.knows_binders().then(|| {
                self.when(Formula::relation(
                    Relation::In,
                    self.term(0),
                    Term::prim(Prim::FreeNames, [self.term(1)]),
                ))
            }),
            [ref entry @ .., "in", "_"] if !entry.contains(&"not") => {
                let (_, parts) = self.places.split_last().filter(|(_, parts)| !parts.is_empty())?;
                list(parts.len())?.lookup(
                    parts,
                    entry,
                    true,
                    self.is(0, Builtin::Name) || self.is(0, Builtin::Int),
                )
            }
            _ => None,
        }
    }
}
