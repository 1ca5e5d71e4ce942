//! Terms and formulas in paper style, where a metavariable's name must tell its category.

use model::{
    Builtin, Formula, FormulaKind, Grammar, Judgment, Language, Prim, Relation, Symbol, Term, TermKind, Var,
    role,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Written;

pub(super) const GAMMA: &str = "Gamma";
const NO_NUMBERS: &str = "a number has no category in a classic grammar";

pub(super) struct Writer<'a> {
    pub grammar: &'a Grammar,
    /// The category and the arguments of each constructor, by its name and their number.
    pub constructors: FxHashMap<(Symbol, usize), (Symbol, &'a [Term])>,
    /// The categories of each judgment's places.
    pub places: FxHashMap<Symbol, Vec<Option<Symbol>>>,
    /// The `def`s that have been written.
    pub definitions: Vec<(Symbol, Term)>,
}

/// What the metavariables of one item or production are called, and the terms that a `def` names.
#[derive(Default)]
pub(super) struct Names {
    pub variables: FxHashMap<Symbol, String>,
    pub abbreviations: Vec<(Symbol, Term)>,
}

/// Each occurrence of a metavariable, with its own category or else that of its place.
type Found = Vec<(Var, Option<Symbol>)>;

impl<'a> Writer<'a> {
    pub fn new(language: &'a Language) -> Writer<'a> {
        let grammar = &*language.grammar;
        let mut constructors = FxHashMap::default();
        for line in grammar.categories.iter().filter(|line| line.subset_of.is_none()) {
            for (name, arguments) in line.productions.iter().filter_map(|it| it.term.as_cons()) {
                constructors.entry((name, arguments.len())).or_insert((line.name, arguments));
            }
        }
        let declared = |it: &Judgment| (it.name, it.places.iter().map(|place| place.var.category).collect());
        let mut writer =
            Writer { grammar, constructors, places: FxHashMap::default(), definitions: Vec::new() };
        let mut places: FxHashMap<Symbol, Vec<_>> = grammar.judgments.iter().map(declared).collect();
        // A relation that no line declares has the sorts of the terms that it is used with.
        for formula in language.rules.iter().flat_map(|rule| rule.formulas()) {
            formula.walk(&mut |formula| {
                let Some((name, terms)) = formula.as_judgment() else { return };
                for (place, term) in places.get_mut(&name).into_iter().flatten().zip(terms) {
                    *place = place.or_else(|| writer.sort(term).map(|sort| writer.grammar.widest(sort)));
                }
            });
        }
        writer.places = places;
        writer
    }

    pub fn sort(&self, term: &Term) -> Option<Symbol> {
        match &term.kind {
            TermKind::Cons(name, arguments) => Some(self.constructors.get(&(*name, arguments.len()))?.0),
            TermKind::Var(var) => self.grammar.category_of(*var),
            TermKind::Bind { body, .. } | TermKind::Subst { body, .. } => self.sort(body),
            _ => None,
        }
    }

    pub fn root(&self, category: Symbol) -> Written {
        let line =
            self.grammar.category(&category).ok_or_else(|| format!("no line declares `{category}`"))?;
        Ok(match line.roots.first() {
            _ if category == GAMMA => "Γ".into(),
            Some(root) => root.to_string(),
            None => format!("{category}Term"),
        })
    }

    pub fn formula_variables(&self, formula: &Formula, found: &mut Found) {
        formula.walk(&mut |formula| match &formula.kind {
            FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
                let places = self.places.get(name).into_iter().flatten();
                terms.iter().zip(places).for_each(|(term, sort)| self.variables(term, *sort, found));
            }
            FormulaKind::Relation(_, left, right) => {
                self.variables(left, self.sort(right).map(|it| self.grammar.widest(it)), found);
                self.variables(right, self.sort(left).map(|it| self.grammar.widest(it)), found);
            }
            FormulaKind::Is(term, category) => {
                self.variables(term, Some(self.grammar.widest(*category)), found)
            }
            _ => {}
        });
    }

    pub fn variables(&self, term: &Term, place: Option<Symbol>, found: &mut Found) {
        match &term.kind {
            TermKind::Var(var) => found.push((*var, var.category.or(place))),
            TermKind::Cons(name, arguments) => {
                let slots =
                    self.constructors.get(&(*name, arguments.len())).map_or(&[][..], |(_, slots)| slots);
                for (index, argument) in arguments.iter().enumerate() {
                    self.variables(argument, slots.get(index).and_then(|slot| self.sort(slot)), found);
                }
            }
            TermKind::Bind { sort, binder, body } => {
                self.variables(binder, Some(*sort), found);
                self.variables(body, place, found);
            }
            TermKind::Subst { body, new, old, .. } => {
                self.variables(body, place, found);
                [new, old].into_iter().for_each(|part| self.variables(part, None, found));
            }
            TermKind::Prim(Prim::Extend | Prim::Update, parts) => {
                let map = place.and_then(|it| self.grammar.category(&it)?.builtin);
                let entry = if let Some(Builtin::Map(key, value)) = map {
                    [Some(key), Some(value)]
                } else {
                    [None; 2]
                };
                let sorts = std::iter::once(place).chain(entry);
                parts.iter().zip(sorts).for_each(|(part, sort)| self.variables(part, sort, found));
            }
            _ => term.for_each_child(&mut |child| self.variables(child, None, found)),
        }
    }

    /// A metavariable keeps its name if that already tells its category.
    pub fn names(&self, mut found: Found) -> Written<Names> {
        found.sort_by_key(|(var, sort)| (var.category.is_none(), sort.is_none()));
        let mut seen = FxHashSet::default();
        found.retain(|(var, _)| seen.insert(var.name));
        let rooted = |(var, sort): (Var, Option<Symbol>)| {
            let named = || self.grammar.category_of(var).map(|it| self.grammar.widest(it));
            let sort = sort.or_else(named).ok_or_else(|| uncategorised(var.name))?;
            Ok((var.name, self.root(sort)?))
        };
        let mut rooted: Vec<_> = found.into_iter().map(rooted).collect::<Written<_>>()?;
        rooted.sort_by_key(|(name, _)| (name.len(), *name));
        let fits = |name: &str, root: &str| {
            name.trim_end_matches('\'').trim_end_matches(|it: char| it.is_ascii_digit()) == root
        };
        let mut names: FxHashMap<Symbol, String> = rooted
            .iter()
            .filter(|(name, root)| fits(name, root))
            .map(|(name, _)| (*name, name.to_string()))
            .collect();
        for (name, root) in rooted.iter().filter(|(name, root)| !fits(name, root)) {
            let is_alone = rooted.iter().filter(|(_, other)| other == root).count() == 1;
            let mut numbered = (1..).map(|number| format!("{root}{number}"));
            let free = numbered.find(|new| names.values().all(|taken| taken != new)).unwrap_or_default();
            names.insert(*name, if is_alone { root.clone() } else { free });
        }
        Ok(Names { variables: names, ..Names::default() })
    }

    pub fn formula(&self, formula: &Formula, names: &Names) -> Written {
        let term = |term| self.term(term, names);
        let joined = |parts: &[Formula], sign| -> Written {
            let parts = parts.iter().map(|part| self.formula(part, names)).collect::<Written<Vec<_>>>()?;
            Ok(format!("({})", parts.join(sign)))
        };
        Ok(match &formula.kind {
            FormulaKind::Judgment(name, terms) => form(*name, &self.terms(terms, names)?),
            FormulaKind::Steps(name, terms) => form(*name, &self.terms(terms, names)?).replace('⟶', "⟶*"),
            FormulaKind::Relation(relation, left, right) => {
                let sign = match relation {
                    Relation::Equal => "=",
                    Relation::Unequal => "≠",
                    Relation::In => "∈",
                    Relation::NotIn => "∉",
                    Relation::Fresh => "#",
                    _ => return Err(NO_NUMBERS.into()),
                };
                format!("{} {sign} {}", term(left)?, term(right)?)
            }
            FormulaKind::Is(member, category) => format!("{} ∈ {category}", term(member)?),
            FormulaKind::Not(inner) => format!("not ({})", self.formula(inner, names)?),
            FormulaKind::And(parts) => joined(parts, " ∧ ")?,
            FormulaKind::Or(parts) => joined(parts, " ∨ ")?,
            _ => return Err("a formula of this kind is not converted".into()),
        })
    }

    pub fn terms(&self, terms: &[Term], names: &Names) -> Written<Vec<String>> {
        terms.iter().map(|term| self.term(term, names)).collect()
    }

    pub fn term(&self, term: &Term, names: &Names) -> Written {
        let (all, unknown) =
            (|terms| self.terms(terms, names), || Err("a term of this kind is not converted".into()));
        if let Some((name, _)) = names.abbreviations.iter().rfind(|(_, body)| *body == term.unplaced()) {
            return Ok(name.to_string());
        }
        Ok(match &term.kind {
            // An unknown of a test keeps its name.
            TermKind::Var(var) => {
                names.variables.get(&var.name).cloned().unwrap_or_else(|| var.name.to_string())
            }
            TermKind::Name { text, .. } => text.to_string(),
            TermKind::Wildcard => "_".into(),
            TermKind::Hole => "[]".into(),
            TermKind::Map(entries) if entries.is_empty() => "∅".into(),
            TermKind::Int(_) => return Err(NO_NUMBERS.into()),
            TermKind::Cons(name, arguments) if arguments.is_empty() => name.to_string(),
            TermKind::Cons(name, arguments) | TermKind::Call(name, arguments) => {
                format!("{name}({})", all(arguments)?.join(", "))
            }
            TermKind::Bind { binder, body, .. } => {
                format!("{}. {}", self.term(binder, names)?, self.term(body, names)?)
            }
            TermKind::Subst { body, new, old, .. } => {
                format!("{}[{}/{}]", self.term(body, names)?, self.term(new, names)?, self.term(old, names)?)
            }
            TermKind::Prim(operation, parts) => match (operation, &all(parts)?[..]) {
                (Prim::Lookup, [map, key]) => format!("{map}({key})"),
                (Prim::Update, [map, key, value]) => format!("{map}[{key} ↦ {value}]"),
                (Prim::Extend, [map, key, value]) => format!("{map}, {key}:{value}"),
                (Prim::Extend, [map, key]) => format!("{map}, {key}"),
                (Prim::Domain, [map]) => format!("dom({map})"),
                _ => return unknown(),
            },
            _ => return unknown(),
        })
    }
}

pub(super) fn form(judgment: Symbol, places: &[String]) -> String {
    match (judgment.as_str(), places) {
        (role::TYPE_OF, [assumptions, term, ty]) => format!("{assumptions} ⊢ {term} : {ty}"),
        (role::SUBTYPE, [sub, sup]) => format!("{sub} <: {sup}"),
        (role::STEP, [from, to]) => format!("{from} ⟶ {to}"),
        (role::STEP, [from, label, to]) => format!("{from} —{label}→ {to}"),
        (role::STEP, [from, before, to, after]) => format!("{from} ; {before} ⟶ {to} ; {after}"),
        _ => format!("{judgment}({})", places.join(", ")),
    }
}

pub(super) fn uncategorised(metavariable: Symbol) -> String {
    format!("nothing tells the category of `{metavariable}`; add a grammar line for it")
}
