//! Grammar lines, and what a classic file leaves unsaid.

use model::{Builtin, Category, Grammar, ItemId, Language, Mode, Symbol, Term, TermKind, role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Written;
use super::writer::{GAMMA, Names, Writer, form, uncategorised};
use crate::editing::{complete::ANNOTATIONS, skeleton::barred};

/// As the only production of a category, such a word is no keyword unless it is quoted.
const BUILT_IN_SORTS: [&str; 4] = ["name", "int", "string", "bool"];

pub(super) fn is_implicit(line: &Category) -> bool {
    [GAMMA, Grammar::TERM_NAMES, Grammar::TYPE_NAMES].contains(&line.name.as_str())
}

impl Writer<'_> {
    pub fn line(&self, line: &Category) -> Written {
        let head = format!("{} {} ::=", line.name, self.root(line.name)?);
        match line.builtin {
            Some(Builtin::Map(keys, values)) => {
                return Ok(format!("{head} map {} {}\n", self.root(keys)?, self.root(values)?));
            }
            Some(_) => return Ok(format!("{head} name @runtime\n")),
            None => {}
        }
        let is_context = self.grammar.contexts().is_some_and(|it| it.name == line.name);
        let has_hole = line.productions.iter().any(|it| it.term.kind == TermKind::Hole);
        let mut forms = Vec::from_iter((is_context && !has_hole).then(|| "[]".to_owned()));
        for production in &line.productions {
            // Each occurrence of a metavariable in a production stands for itself.
            let (mut term, mut written) = (production.term.clone(), Vec::new());
            term.walk_mut(&mut |term| {
                if let TermKind::Var(var) = &mut term.kind {
                    written.push(var.name);
                    var.name = Symbol::new(&written.len().to_string());
                }
            });
            let mut found = Vec::new();
            self.variables(&term, Some(self.grammar.widest(line.name)), &mut found);
            if let Some((var, _)) = found.iter().find(|(_, sort)| sort.is_none()) {
                return Err(uncategorised(
                    var.name.parse().map_or(var.name, |number: usize| written[number - 1]),
                ));
            }
            let names = self.names(found)?;
            let mut form = self.term(&term, &names)?;
            if line.productions.len() == 1 && BUILT_IN_SORTS.contains(&form.as_str()) {
                form = format!("\"{form}\"");
            }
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
        Ok(if forms.is_empty() { String::new() } else { format!("{head} {}\n\n", forms.join(separator)) })
    }

    fn binding(&self, term: &Term, names: &Names) -> Option<String> {
        let TermKind::Bind { binder, body, .. } = &term.kind else { return None };
        let mut body = &**body;
        while let TermKind::Bind { body: inner, .. } = &body.kind {
            body = inner;
        }
        Some(format!(" @bind({} in {})", self.term(binder, names).ok()?, self.term(body, names).ok()?))
    }

    /// The names, the environment and the judgments, and the rules that come from grammar lines.
    pub fn implicit_parts(&self, language: &Language, lines: &FxHashSet<ItemId>) -> Written {
        let mut sorts = FxHashSet::default();
        for production in self.grammar.categories.iter().flat_map(|line| &line.productions) {
            production.term.walk(&mut |it| sorts.extend(self.sort(it)));
        }
        let [has_variables, has_type_names] =
            [Grammar::TERM_NAMES, Grammar::TYPE_NAMES].map(|names| sorts.contains(&Symbol::new(names)));
        let mut text = String::from("Name x ::= name\n");
        text.extend(has_type_names.then_some("TypeName X ::= name\n"));
        text.extend(self.root(role::TYPE.into()).ok().map(|ty| match has_type_names {
            true => format!("Env Γ ::= ∅ | Γ, x:{ty} | Γ, X @env\n"),
            false => format!("Env Γ ::= map x {ty}\n"),
        }));
        text += "\n";
        for judgment in &self.grammar.judgments {
            let mut seen = FxHashMap::<Symbol, usize>::default();
            let place = |category: &Option<Symbol>| {
                let category = category.ok_or_else(|| unsorted(judgment.name))?;
                let count = seen.entry(category).and_modify(|count| *count += 1).or_default();
                Ok(self.root(category)? + &"'".repeat(*count))
            };
            let places: Vec<_> = self.places[&judgment.name].iter().map(place).collect::<Written<_>>()?;
            let outputs = judgment.places.iter().zip(&places).filter(|(place, _)| place.mode == Mode::Out);
            let outputs: Vec<_> = outputs.map(|(_, name)| name.as_str()).collect();
            let modes =
                if outputs.is_empty() { String::new() } else { format!(" @out({})", outputs.join(", ")) };
            text += &format!("judgment {}    @{}{modes}\n", form(judgment.name, &places), judgment.name);
        }
        text += "\n";
        let mut taken: FxHashSet<String> =
            language.rules.iter().filter_map(|it| Some(it.name?.to_string())).collect();
        let mut unused = |stem: &str| {
            let mut names =
                std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
            names.find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        let mut has_contexts = false;
        for rule in language.rules.iter().filter(|rule| lines.contains(&rule.id)) {
            match rule.name.map_or("", Symbol::as_str) {
                "context" => has_contexts = true,
                "error-context" => text += &self.rule(rule, &unused("E-Error"))?,
                _ if has_variables => text += &self.rule(rule, &unused("T-Var"))?,
                _ => {}
            }
        }
        if let Some(contexts) = self.grammar.contexts().filter(|_| has_contexts) {
            let (hole, step) = (self.root(contexts.name)?, role::STEP.into());
            let roots = self.places[&step].iter().map(|it| self.root(it.ok_or_else(|| unsorted(step))?));
            let mut inner: Vec<String> = roots.collect::<Written<_>>()?;
            let half = inner.len() / 2;
            inner[half..].iter_mut().for_each(|name| name.push('\''));
            let mut outer = inner.clone();
            [0, half].into_iter().for_each(|place| outer[place] = format!("{hole}[{}]", inner[place]));
            text += &(barred(&[form(step, &inner)], &unused("E-Context"), &form(step, &outer)) + "\n");
        }
        Ok(text)
    }
}

fn unsorted(judgment: Symbol) -> String {
    format!("nothing tells the categories of the arguments of `{judgment}`; give them in a `Relation` line")
}
