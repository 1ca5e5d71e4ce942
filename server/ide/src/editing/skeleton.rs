//! Productions, judgments and whole rules as text with places to fill in.

use model::{
    Builtin, Category, Element, Grammar, Judgment, Mode, Place, Production, Symbol, Term, TermKind, Var, role,
};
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
    numbered(pieces)
}

fn numbered(mut pieces: Pieces) -> Pieces {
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

/// The sort of a bound name, and its metavariable.
type Binder = (Symbol, Symbol);

/// The metavariables of a production, each with the names that are bound in it.
fn scoped_slots(term: &Term, around: &[Binder], slots: &mut Vec<(Var, Vec<Binder>)>) {
    match &term.kind {
        TermKind::Var(var) => slots.push((*var, around.to_vec())),
        TermKind::Bind { sort, binder, body } => {
            let names = around.iter().copied().chain(binder.as_var().map(|var| (*sort, var.name)));
            scoped_slots(body, &names.collect::<Vec<_>>(), slots);
        }
        _ => term.for_each_child(&mut |child| scoped_slots(child, around, slots)),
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
    /// Each part that is a program gets a premise, which assumes the names that are bound in it.
    pub fn typing(&self, category: Symbol, production: &Production) -> Option<String> {
        let root = self.root(role::TYPE.into()).map_or("T", Symbol::as_str);
        if let Some(variable) = production.term.as_var() {
            let names = self.grammar.category(&variable.category?)?;
            let gamma = self.environment().filter(|_| names.builtin == Some(Builtin::Name))?.roots.first()?;
            let conclusion = self.judgment(role::TYPE_OF, category, &variable.name, root)?;
            return Some(self.rule(&[format!("{gamma}({}) = {root}", variable.name)], "T-Var", &conclusion));
        }
        let (pieces, name) = (production_pieces(production), production.term.as_cons()?.0);
        let mut slots = Vec::new();
        scoped_slots(&production.term, &[], &mut slots);
        let written = numbered(slots.iter().map(|(var, _)| (var.name.to_string(), true)).collect());
        let of = |wanted: Symbol| {
            let all = slots.iter().zip(&written);
            all.filter(move |((var, _), _)| self.grammar.category_of(*var) == Some(wanted))
        };
        let is_free = |name: &String| pieces.iter().all(|(piece, _)| piece != name);
        let mut types = (1..).map(|number| format!("{root}{number}")).filter(is_free);
        // The one type that a binding form holds is most often its variable's.
        let annotations: Vec<_> = of(role::TYPE.into()).collect();
        let mut annotation =
            annotations.first().filter(|_| annotations.len() == 1).map(|(_, it)| it.0.clone());
        let (mut assumed, mut premises) = (FxHashMap::default(), Vec::new());
        for ((_, binders), (part, _)) in of(category) {
            let mut entries = String::new();
            for binder in binders {
                let mut ty = || annotation.take().or_else(|| types.next()).unwrap_or_default();
                entries +=
                    assumed.entry(*binder).or_insert_with(|| self.assumption(*binder, &mut ty)).as_str();
            }
            premises.push(self.judgment_under(&entries, role::TYPE_OF, category, part, &types.next()?)?);
        }
        let result = Some(root.to_owned()).filter(is_free).or_else(|| types.next())?;
        let conclusion = self.judgment(role::TYPE_OF, category, &text(pieces.clone()), &result)?;
        Some(self.rule(&premises, &format!("T-{}", capitalised(&name)), &conclusion))
    }

    /// What follows the environment to add this name to it: nothing, if it has no entries of that sort.
    fn assumption(&self, (sort, name): Binder, ty: &mut dyn FnMut() -> String) -> String {
        if !self.grammar.lexicon.declared {
            return if sort == Grammar::TYPE_NAMES {
                format!(", {name}")
            } else {
                format!(", {name} : {}", ty())
            };
        }
        let Some(line) = self.environment() else { return String::new() };
        if matches!(line.builtin, Some(Builtin::Map(keys, _)) if keys == sort) {
            return format!(", {name}:{}", ty());
        }
        let has_slot = |elements: &[Element], category| {
            elements.iter().any(|it| matches!(it, Element::Slot(var) if var.category == Some(category)))
        };
        let mut forms = self
            .grammar
            .productions(&line.name)
            .filter_map(|it| it.notation.as_ref()?.elements.split_at_checked(1));
        let form = forms.find(|(first, entry)| has_slot(first, line.name) && has_slot(entry, sort));
        let mut pieces = Vec::new();
        let mut fill = |var: Var| match var.category {
            Some(category) if category == sort => name.to_string(),
            Some(category) if category == role::TYPE => ty(),
            _ => var.name.to_string(),
        };
        form.into_iter().for_each(|(_, entry)| notated(entry, &mut fill, &mut pieces));
        text(pieces)
    }

    /// The category of the assumptions of a typing.
    fn environment(&self) -> Option<&Category> {
        let places = self.grammar.judgment(role::TYPE_OF)?.places.iter();
        let mut lines = places.filter_map(|place| self.grammar.category(&place.var.category?));
        lines.find(|line| line.environment || matches!(line.builtin, Some(Builtin::Map(..))))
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

    fn judgment(&self, name: &str, category: Symbol, subject: &str, result: &str) -> Option<String> {
        self.judgment_under("", name, category, subject, result)
    }

    /// The judgment about `subject`, which is of the category, with this result and these added assumptions.
    fn judgment_under(
        &self,
        entries: &str,
        name: &str,
        category: Symbol,
        subject: &str,
        result: &str,
    ) -> Option<String> {
        if !self.grammar.lexicon.declared {
            return Some(match name {
                role::STEP => format!("{subject} --> {result}"),
                _ => {
                    let (first, store) = self
                        .assumptions
                        .split_at(self.assumptions.find('|').unwrap_or(self.assumptions.len()));
                    let gamma = first.split(',').next()?.trim_end();
                    format!("{} |- {subject} : {result}", format!("{gamma}{entries} {store}").trim_end())
                }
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
            _ if place.var.category == self.environment().map(|it| it.name) => {
                format!("{}{entries}", place.var.name)
            }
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
