//! Productions, judgments and whole rules as text with places to fill in.

use model::{Element, Grammar, Judgment, Mode, Place, Production, Symbol, Term, TermKind, Var, role};
use rustc_hash::FxHashMap;

/// Those marked `true` are places.
pub(super) type Pieces = Vec<(String, bool)>;

/// As it is declared, but no two places have one name. In prefix form each parenthesis is a piece.
pub(super) fn production_pieces(production: &Production) -> Pieces {
    let mut pieces = Vec::new();
    match &production.notation {
        Some(notation) => notated(&notation.elements, &mut |var| var.name.to_string(), &mut pieces),
        None => prefixed(&production.term, &mut pieces),
    }
    let mut counts = FxHashMap::<String, (usize, usize)>::default();
    for (name, _) in pieces.iter().filter(|(_, is_place)| *is_place) {
        counts.entry(name.clone()).or_default().0 += 1;
    }
    for (name, _) in pieces.iter_mut().filter(|(_, is_place)| *is_place) {
        if let Some((2.., last)) = counts.get_mut(name) {
            *last += 1;
            *name += &last.to_string();
        }
    }
    pieces
}

pub(super) fn judgment_pieces(judgment: &Judgment, fill: impl Fn(&Place) -> String) -> Pieces {
    let (mut places, mut pieces) = (judgment.places.iter(), Vec::new());
    if let Some(notation) = &judgment.notation {
        notated(&notation.elements, &mut |_| places.next().map(&fill).unwrap_or_default(), &mut pieces);
    }
    pieces
}

fn notated(elements: &[Element], fill: &mut dyn FnMut(Var) -> String, pieces: &mut Pieces) {
    for element in elements {
        match element {
            Element::Token(token) => pieces.push((token.to_string(), false)),
            Element::Space => pieces.push((" ".into(), false)),
            Element::Slot(var) => pieces.push((fill(*var), true)),
            Element::Sequence(sequence) => notated(&sequence.row, fill, pieces),
        }
    }
}

fn prefixed(term: &Term, pieces: &mut Pieces) {
    match &term.kind {
        TermKind::Cons(name, arguments) => {
            pieces.extend([("(".into(), false), (name.to_string(), false)]);
            for argument in arguments {
                pieces.push((" ".into(), false));
                prefixed(argument, pieces);
            }
            pieces.push((")".into(), false));
        }
        TermKind::Bind { binder, body, .. } => {
            pieces.push((format!("({})", binder.as_var().map_or("x", |var| var.name.as_str())), false));
            prefixed(body, pieces);
        }
        _ => pieces.push((term.as_var().map_or("_", |var| var.name.as_str()).into(), true)),
    }
}

pub(super) fn text(pieces: Pieces) -> String {
    pieces.into_iter().map(|(text, _)| text).collect()
}

/// Writes the rules of one grammar. Its lines end in line feeds.
pub(super) struct Rules<'a> {
    pub grammar: &'a Grammar,
    /// What precedes `|-` in a classic file.
    pub assumptions: &'a str,
}

impl Rules<'_> {
    /// Each part that is a program gets a premise.
    pub fn typing(&self, category: Symbol, production: &Production) -> Option<String> {
        let (pieces, name) = (production_pieces(production), production.term.as_cons()?.0);
        let root = self.root(role::TYPE.into()).map_or("T", Symbol::as_str);
        let mut slots = Vec::new();
        production.term.walk(&mut |term| slots.extend(term.as_var()));
        slots.retain(|var| self.grammar.category_of(*var) == Some(category));
        let places: Vec<&str> = pieces.iter().filter(|it| it.1).map(|it| it.0.as_str()).collect();
        let is_part = |place: &&&str| {
            slots.iter().any(|var| {
                place.strip_prefix(&*var.name).is_some_and(|it| it.parse::<u8>().is_ok() || it.is_empty())
            })
        };
        let mut types = (1..).map(|it| format!("{root}{it}")).filter(|it| !places.contains(&it.as_str()));
        let premise = |part: &&str| self.judgment(role::TYPE_OF, category, part, &types.next()?);
        let premises: Vec<_> = places.iter().filter(is_part).map(premise).collect::<Option<_>>()?;
        let conclusion = self.judgment(role::TYPE_OF, category, &text(pieces.clone()), root)?;
        Some(self.rule(&premises, &format!("T-{}", capitalised(&name)), &conclusion))
    }

    pub fn reduction(&self, category: Symbol, name: Option<&str>, source: &str) -> Option<String> {
        let target = format!("{}'", self.root(category)?);
        let name = name.map(|name| format!("E-{}", capitalised(name))).unwrap_or_default();
        Some(self.rule(&[], &name, &self.judgment(role::STEP, category, source, &target)?))
    }

    /// The rule that steps inside a context.
    pub fn context(&self) -> Option<String> {
        let contexts = self.grammar.contexts()?;
        let (hole, category) = (contexts.roots.first()?, contexts.subset_of?);
        let term = self.root(category)?;
        let premise = self.judgment(role::STEP, category, &term, &format!("{term}'"))?;
        let (source, target) = (format!("{hole}[{term}]"), format!("{hole}[{term}']"));
        Some(self.rule(&[premise], "E-Context", &self.judgment(role::STEP, category, &source, &target)?))
    }

    fn root(&self, category: Symbol) -> Option<Symbol> {
        self.grammar.category(&category)?.roots.first().copied()
    }

    /// The judgment about `subject`, which is of the category, with this result.
    fn judgment(&self, name: &str, category: Symbol, subject: &str, result: &str) -> Option<String> {
        if !self.grammar.lexicon.declared {
            return Some(match name {
                role::STEP => format!("{subject} --> {result}"),
                _ => format!("{} |- {subject} : {result}", self.assumptions),
            });
        }
        let judgment = self.grammar.judgment(name)?;
        let outcome = if name == role::STEP { category } else { role::TYPE.into() };
        let input =
            judgment.places.iter().find(|it| it.mode != Mode::Out && it.var.category == Some(category))?;
        let output = judgment.places.iter().rfind(|it| it.var.category == Some(outcome) && *it != input)?;
        let fill = |place: &Place| match place {
            _ if place == input => subject.into(),
            _ if place == output => result.into(),
            _ => place.var.name.to_string(),
        };
        Some(text(judgment_pieces(judgment, fill)))
    }

    fn rule(&self, premises: &[String], name: &str, conclusion: &str) -> String {
        match premises {
            _ if self.grammar.lexicon.declared => barred(premises, name, conclusion),
            [] => format!("{conclusion}.\n"),
            _ => format!("{conclusion} <== {}.\n", premises.join(" /\\ ")),
        }
    }
}

pub(super) fn barred(premises: &[String], name: &str, conclusion: &str) -> String {
    let lines = premises.iter().map(String::as_str).chain([conclusion]);
    let width = lines.map(unicode_width::UnicodeWidthStr::width).fold(3, usize::max);
    let bar = format!("{} {name}", "-".repeat(width));
    premises.iter().map(String::as_str).chain([bar.trim_end(), conclusion, ""]).collect::<Vec<_>>().join("\n")
}

pub(super) fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
