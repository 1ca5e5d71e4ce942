//! Rewrites a classic file in paper style.
//!
//! It prints the completed model, so the rules that classic style leaves implicit are written
//! out. `(abs T (x)E)` becomes `abs(T, x. E)`, which needs no precedence. The result is read
//! back, and offered only if it has no error.

use db::{Db, File};
use lower::{ItemKind, Style, Target};
use model::{
    Builtin, Category, Formula, FormulaKind, Grammar, Judgment, Language, Mode, Prim, Relation, Rule,
    Severity, Symbol, Term, TermKind, Var, role,
};
use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use super::complete::ANNOTATIONS;
use super::skeleton::{barred, capitalised};
use super::{apply, format::format_definition, line_break, line_end};
use crate::Fix;

/// On the file's first line and on its first item.
pub(super) fn to_paper(db: &dyn Db, file: File, cursor: TextRange) -> Option<Fix> {
    let (text, outline) = (file.text(db), file.is_definition(db).then(|| db::outline(db, file))?);
    let first = outline.entries.iter().find(|entry| entry.kind != ItemKind::Use)?;
    let is_at_top = cursor.start() <= line_end(text, 0.into()) || first.range.contains(cursor.start());
    let stands_alone = db::imports_of(db, file).iter().all(|(by, _)| by.target() == Target::Queries);
    if outline.style != Style::Classic || !is_at_top || !stands_alone || db::runnable(db, file).incomplete {
        return None;
    }
    let paper = converted(db, file)?;
    let loaded = lower::load(file.path(db), &paper, &mut |_| Ok(String::new()));
    if loaded.faults.iter().any(|fault| fault.code.severity == Severity::Error) {
        return None;
    }
    let paper = apply(&paper, format_definition(&paper, &lower::outline(file.id(db), &paper)));
    let edit = (TextRange::up_to(TextSize::of(text)), paper.replace('\n', line_break(text)));
    Some(Fix { title: "Convert this file to paper style".into(), edits: vec![edit] })
}

fn converted(db: &dyn Db, file: File) -> Option<String> {
    let (text, language) = (file.text(db), db::runnable(db, file));
    let (writer, entries) = (Writer::new(language), &db::outline(db, file).entries);
    let stem = file.name(db);
    let words = stem.trim_end_matches(".lan").split(|it: char| !it.is_alphanumeric());
    let name: String = words.map(capitalised).collect();
    let prefix = if name.starts_with(char::is_alphabetic) { "" } else { "Language" };
    let mut paper = format!("language {prefix}{name}\n\n");
    let rules: FxHashMap<_, _> = language.rules.iter().map(|rule| (rule.id, rule)).collect();
    let last_line = entries.iter().rfind(|entry| entry.kind == ItemKind::Grammar)?;
    let mut done = TextSize::default();
    for entry in entries {
        let end = line_end(text, entry.range.end());
        let has_own_line = text[TextRange::new(entry.range.end(), end)].trim_start().starts_with("//");
        let end = if has_own_line { end } else { entry.range.end() };
        paper += &comments(&text[TextRange::new(std::mem::replace(&mut done, end), end)]);
        match entry.kind {
            ItemKind::Use => paper += &format!("{}\n\n", &text[entry.range]),
            ItemKind::Grammar => {
                let lines = writer.grammar.categories.iter();
                for line in lines.filter(|line| line.id == entry.id && !is_implicit(line)) {
                    paper += &writer.line(line)?;
                }
            }
            ItemKind::Rule => {
                let rule = rules.get(&entry.id)?;
                paper += &writer.rule(rule, rule.name.map_or("", Symbol::as_str))?;
            }
            _ => return None,
        }
        if entry == last_line {
            let lines = entries.iter().filter(|it| it.kind == ItemKind::Grammar).map(|it| it.id).collect();
            paper += &writer.implicit_parts(language, &lines)?;
        }
    }
    Some(paper + &comments(&text[done.into()..]))
}

fn comments(text: &str) -> String {
    text.lines().filter_map(|line| Some(format!("{}\n", &line[line.find("//")?..]))).collect()
}

const GAMMA: &str = "Gamma";

fn is_implicit(line: &Category) -> bool {
    [GAMMA, Grammar::TERM_NAMES, Grammar::TYPE_NAMES].contains(&line.name.as_str())
}

struct Writer<'a> {
    grammar: &'a Grammar,
    /// The category and the arguments of each constructor, by its name and their number.
    constructors: FxHashMap<(Symbol, usize), (Symbol, &'a [Term])>,
    /// The categories of each judgment's places.
    places: FxHashMap<Symbol, Vec<Option<Symbol>>>,
}

/// What each metavariable of one rule or production is called.
type Names = FxHashMap<Symbol, String>;

impl<'a> Writer<'a> {
    fn new(language: &'a Language) -> Writer<'a> {
        let grammar = &*language.grammar;
        let mut constructors = FxHashMap::default();
        for line in grammar.categories.iter().filter(|line| line.subset_of.is_none()) {
            for (name, arguments) in line.productions.iter().filter_map(|it| it.term.as_cons()) {
                constructors.entry((name, arguments.len())).or_insert((line.name, arguments));
            }
        }
        let declared = |it: &Judgment| (it.name, it.places.iter().map(|place| place.var.category).collect());
        let mut writer = Writer { grammar, constructors, places: FxHashMap::default() };
        let mut places: FxHashMap<Symbol, Vec<_>> = grammar.judgments.iter().map(declared).collect();
        // A relation that no line declares has the sorts of the terms that it is used with.
        for formula in language.rules.iter().flat_map(|rule| rule.formulas()) {
            formula.walk(&mut |formula| {
                let Some((name, terms)) = formula.as_judgment() else { return };
                for (place, term) in places.get_mut(&name).into_iter().flatten().zip(terms) {
                    *place = place.or_else(|| writer.sort(term).map(|sort| writer.widest(sort)));
                }
            });
        }
        writer.places = places;
        writer
    }

    fn sort(&self, term: &Term) -> Option<Symbol> {
        match &term.kind {
            TermKind::Cons(name, arguments) => Some(self.constructors.get(&(*name, arguments.len()))?.0),
            TermKind::Var(var) => self.grammar.category_of(*var),
            TermKind::Bind { body, .. } | TermKind::Subst { body, .. } => self.sort(body),
            _ => None,
        }
    }

    fn widest(&self, category: Symbol) -> Symbol {
        self.grammar.category(&category).and_then(|line| line.subset_of).unwrap_or(category)
    }

    fn root(&self, category: Symbol) -> Option<String> {
        Some(match self.grammar.category(&category)?.roots.first() {
            _ if category == GAMMA => "Γ".into(),
            Some(root) => root.to_string(),
            None => format!("{category}Term"),
        })
    }

    fn line(&self, line: &Category) -> Option<String> {
        let head = format!("{} {} ::=", line.name, self.root(line.name)?);
        match line.builtin {
            Some(Builtin::Map(keys, values)) => {
                return Some(format!("{head} map {} {}\n", self.root(keys)?, self.root(values)?));
            }
            Some(_) => return Some(format!("{head} name @runtime\n")),
            None => {}
        }
        let is_context = self.grammar.contexts().is_some_and(|it| it.name == line.name);
        let has_hole = line.productions.iter().any(|it| it.term.kind == TermKind::Hole);
        let mut forms = Vec::from_iter((is_context && !has_hole).then(|| "[]".to_owned()));
        for production in &line.productions {
            // Each occurrence of a metavariable in a production stands for itself.
            let (mut term, mut count) = (production.term.clone(), 0);
            term.walk_mut(&mut |term| {
                if let TermKind::Var(var) = &mut term.kind {
                    count += 1;
                    var.name = Symbol::new(&count.to_string());
                }
            });
            let mut found = Vec::new();
            self.variables(&term, Some(self.widest(line.name)), &mut found);
            let names = self.names(found)?;
            let mut form = self.term(&term, &names)?;
            if let Some((name, _)) = term.as_cons().filter(|_| line.subset_of.is_none()) {
                let is_shared = self.constructors.keys().filter(|(other, _)| *other == name).count() > 1;
                let is_free = !is_shared && ANNOTATIONS.split(' ').all(|it| name != it);
                form.extend(is_free.then(|| format!(" @{name}")));
                let mut binds = Vec::new();
                term.walk(&mut |part| binds.extend(self.binding(part, &names)));
                form.extend(binds);
            }
            forms.push(form);
        }
        let separator = if line.subset_of.is_some() && forms.len() <= 4 { " | " } else { "\n  | " };
        Some(format!("{head} {}\n\n", forms.join(separator)))
    }

    fn binding(&self, term: &Term, names: &Names) -> Option<String> {
        let TermKind::Bind { binder, body, .. } = &term.kind else { return None };
        let mut body = &**body;
        while let TermKind::Bind { body: inner, .. } = &body.kind {
            body = inner;
        }
        Some(format!(" @bind({} in {})", self.term(binder, names)?, self.term(body, names)?))
    }

    /// The names, the environment and the judgments, and the rules that come from grammar lines.
    fn implicit_parts(&self, language: &Language, lines: &FxHashSet<model::ItemId>) -> Option<String> {
        let mut sorts = FxHashSet::default();
        for production in self.grammar.categories.iter().flat_map(|line| &line.productions) {
            production.term.walk(&mut |it| sorts.extend(self.sort(it)));
        }
        let [has_variables, has_type_names] =
            [Grammar::TERM_NAMES, Grammar::TYPE_NAMES].map(|names| sorts.contains(&Symbol::new(names)));
        let mut text = String::from("Name x ::= name\n");
        text.extend(has_type_names.then_some("TypeName X ::= name\n"));
        text.extend(self.root(role::TYPE.into()).map(|ty| match has_type_names {
            true => format!("Env Γ ::= ∅ | Γ, x:{ty} | Γ, X @env\n"),
            false => format!("Env Γ ::= map x {ty}\n"),
        }));
        text += "\n";
        for judgment in &self.grammar.judgments {
            let mut seen = FxHashMap::<Symbol, usize>::default();
            let place = |category: &Option<Symbol>| {
                let count = seen.entry((*category)?).and_modify(|count| *count += 1).or_default();
                Some(self.root((*category)?)? + &"'".repeat(*count))
            };
            let places: Vec<_> = self.places[&judgment.name].iter().map(place).collect::<Option<_>>()?;
            let outputs = judgment.places.iter().zip(&places).filter(|(place, _)| place.mode == Mode::Out);
            let outputs: Vec<_> = outputs.map(|(_, name)| name.as_str()).collect();
            let modes =
                if outputs.is_empty() { String::new() } else { format!(" @out({})", outputs.join(", ")) };
            text += &format!("judgment {}    @{}{modes}\n", form(judgment.name, &places), judgment.name);
        }
        text += "\n";
        let (mut errors, mut has_contexts) = (0, false);
        for rule in language.rules.iter().filter(|rule| lines.contains(&rule.id)) {
            match rule.name?.as_str() {
                "context" => has_contexts = true,
                "error-context" => {
                    errors += 1;
                    text += &self.rule(rule, &format!("E-Error{errors}"))?;
                }
                _ if has_variables => text += &self.rule(rule, "T-Var")?,
                _ => {}
            }
        }
        if let Some(contexts) = self.grammar.contexts().filter(|_| has_contexts) {
            let (hole, step) = (self.root(contexts.name)?, role::STEP.into());
            let roots = self.places[&step].iter().map(|category| self.root((*category)?));
            let mut inner: Vec<String> = roots.collect::<Option<_>>()?;
            let half = inner.len() / 2;
            inner[half..].iter_mut().for_each(|name| name.push('\''));
            let mut outer = inner.clone();
            [0, half].into_iter().for_each(|place| outer[place] = format!("{hole}[{}]", inner[place]));
            text += &(barred(&[form(step, &inner)], "E-Context", &form(step, &outer)) + "\n");
        }
        Some(text)
    }

    fn rule(&self, rule: &Rule, name: &str) -> Option<String> {
        let mut found = Vec::new();
        for formula in rule.formulas() {
            formula.walk(&mut |formula| match &formula.kind {
                FormulaKind::Judgment(name, terms) => {
                    let places = self.places.get(name).into_iter().flatten();
                    terms.iter().zip(places).for_each(|(term, sort)| self.variables(term, *sort, &mut found));
                }
                FormulaKind::Relation(_, left, right) => {
                    self.variables(left, self.sort(right).map(|it| self.widest(it)), &mut found);
                    self.variables(right, self.sort(left).map(|it| self.widest(it)), &mut found);
                }
                FormulaKind::Is(term, category) => {
                    self.variables(term, Some(self.widest(*category)), &mut found)
                }
                _ => {}
            });
        }
        let names = self.names(found)?;
        let premises: Vec<_> =
            rule.premises.iter().map(|it| self.formula(it, &names)).collect::<Option<_>>()?;
        Some(barred(&premises, name, &self.formula(&rule.conclusion, &names)?) + "\n")
    }

    /// Each occurrence of a metavariable, with its own category or else that of its place.
    fn variables(&self, term: &Term, place: Option<Symbol>, found: &mut Vec<(Var, Option<Symbol>)>) {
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
            TermKind::Subst { body, new, old } => {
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
    fn names(&self, mut found: Vec<(Var, Option<Symbol>)>) -> Option<Names> {
        found.sort_by_key(|(var, sort)| (var.category.is_none(), sort.is_none()));
        let mut seen = FxHashSet::default();
        found.retain(|(var, _)| seen.insert(var.name));
        let rooted = |(var, sort): (Var, Option<Symbol>)| {
            let named = || self.grammar.category_of(var).map(|it| self.widest(it));
            Some((var.name, self.root(sort.or_else(named)?)?))
        };
        let mut rooted: Vec<_> = found.into_iter().map(rooted).collect::<Option<_>>()?;
        rooted.sort_by_key(|(name, _)| (name.len(), *name));
        let fits = |name: &str, root: &str| {
            name.trim_end_matches('\'').trim_end_matches(|it: char| it.is_ascii_digit()) == root
        };
        let mut names: Names = rooted
            .iter()
            .filter(|(name, root)| fits(name, root))
            .map(|(name, _)| (*name, name.to_string()))
            .collect();
        for (name, root) in rooted.iter().filter(|(name, root)| !fits(name, root)) {
            let is_alone = rooted.iter().filter(|(_, other)| other == root).count() == 1;
            let mut numbered = (1..).map(|number| format!("{root}{number}"));
            let free = numbered.find(|new| names.values().all(|taken| taken != new))?;
            names.insert(*name, if is_alone { root.clone() } else { free });
        }
        Some(names)
    }

    fn formula(&self, formula: &Formula, names: &Names) -> Option<String> {
        let term = |term| self.term(term, names);
        let joined = |parts: &[Formula], sign| {
            let parts = parts.iter().map(|part| self.formula(part, names)).collect::<Option<Vec<_>>>()?;
            Some(format!("({})", parts.join(sign)))
        };
        Some(match &formula.kind {
            FormulaKind::Judgment(name, terms) => {
                form(*name, &terms.iter().map(term).collect::<Option<Vec<_>>>()?)
            }
            FormulaKind::Relation(relation, left, right) => {
                let sign = match relation {
                    Relation::Equal => "=",
                    Relation::Unequal => "≠",
                    Relation::In => "∈",
                    Relation::NotIn => "∉",
                    Relation::Fresh => "#",
                    _ => return None,
                };
                format!("{} {sign} {}", term(left)?, term(right)?)
            }
            FormulaKind::Is(member, category) => format!("{} ∈ {category}", term(member)?),
            FormulaKind::Not(inner) => format!("not ({})", self.formula(inner, names)?),
            FormulaKind::And(parts) => joined(parts, " ∧ ")?,
            FormulaKind::Or(parts) => joined(parts, " ∨ ")?,
            _ => return None,
        })
    }

    fn term(&self, term: &Term, names: &Names) -> Option<String> {
        let all = |terms: &[Term]| terms.iter().map(|it| self.term(it, names)).collect::<Option<Vec<_>>>();
        Some(match &term.kind {
            TermKind::Var(var) => names.get(&var.name)?.clone(),
            TermKind::Wildcard => "_".into(),
            TermKind::Hole => "[]".into(),
            TermKind::Cons(name, arguments) if arguments.is_empty() => name.to_string(),
            TermKind::Cons(name, arguments) => format!("{name}({})", all(arguments)?.join(", ")),
            TermKind::Bind { binder, body, .. } => {
                format!("{}. {}", self.term(binder, names)?, self.term(body, names)?)
            }
            TermKind::Subst { body, new, old } => {
                format!("{}[{}/{}]", self.term(body, names)?, self.term(new, names)?, self.term(old, names)?)
            }
            TermKind::Prim(operation, parts) => match (operation, &all(parts)?[..]) {
                (Prim::Lookup, [map, key]) => format!("{map}({key})"),
                (Prim::Update, [map, key, value]) => format!("{map}[{key} ↦ {value}]"),
                (Prim::Extend, [map, key, value]) => format!("{map}, {key}:{value}"),
                (Prim::Extend, [map, key]) => format!("{map}, {key}"),
                (Prim::Domain, [map]) => format!("dom({map})"),
                _ => return None,
            },
            _ => return None,
        })
    }
}

fn form(judgment: Symbol, places: &[String]) -> String {
    match (judgment.as_str(), places) {
        (role::TYPE_OF, [assumptions, term, ty]) => format!("{assumptions} ⊢ {term} : {ty}"),
        (role::SUBTYPE, [sub, sup]) => format!("{sub} <: {sup}"),
        (role::STEP, [from, to]) => format!("{from} ⟶ {to}"),
        (role::STEP, [from, label, to]) => format!("{from} —{label}→ {to}"),
        (role::STEP, [from, before, to, after]) => format!("{from} ; {before} ⟶ {to} ; {after}"),
        _ => format!("{judgment}({})", places.join(", ")),
    }
}
