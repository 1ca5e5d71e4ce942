//! A definition as a paper would set it. The preview and the LaTeX export both show this.

use std::{path::Path, sync::Arc};

use db::{Db, File, Kind};
use indexmap::{IndexMap, IndexSet};
use model::{
    Builtin, Category, Clause, Grammar, ItemId, Judgment, Language, Origin, Rule, Symbol, Term, TermKind, Var,
};
use notation::Printer;

use crate::Analysis;

#[derive(Debug)]
pub struct Sheet {
    pub title: String,
    pub grammar: Vec<SheetCategory>,
    /// One for each judgment, and then the properties.
    pub groups: Vec<SheetGroup>,
    /// The clauses of each function, and then the equations.
    pub functions: Vec<(String, Vec<SheetClause>)>,
    /// How many judgments and clauses are left out.
    pub hidden: usize,
    /// Some item could not be read, and is missing.
    pub incomplete: bool,
}

/// TeX mathematics, and the same as the source would spell it.
#[derive(Debug)]
pub struct Math {
    pub tex: String,
    pub text: String,
    pub at: Option<Origin>,
}

#[derive(Debug)]
pub struct SheetCategory {
    pub name: String,
    pub roots: Math,
    /// Empty for a built-in category, of which `roots` says what it ranges over.
    pub productions: Vec<Math>,
    /// How many more it has.
    pub hidden: usize,
}

#[derive(Debug)]
pub struct SheetGroup {
    pub name: String,
    pub form: Option<Math>,
    pub rules: Vec<SheetRule>,
    /// How many more it has.
    pub hidden: usize,
}

#[derive(Debug)]
pub struct SheetRule {
    pub name: Option<String>,
    pub premises: Vec<Math>,
    pub conclusion: Math,
}

#[derive(Debug)]
pub struct SheetClause {
    pub left: Math,
    pub right: Math,
    pub guard: Option<Math>,
}

impl Analysis {
    /// With all that the definition inherits.
    pub fn sheet(&self, path: &Path) -> Sheet {
        self.sheet_within(path, usize::MAX)
    }

    /// With only so many productions of each category, judgments, rules of each judgment, and clauses.
    pub fn sheet_within(&self, path: &Path, most: usize) -> Sheet {
        let file = self.file(path);
        let language = db::language(self.db(), file);
        let setter = Setter { analysis: self, printer: printer(self.db(), file), most };
        let ((groups, more_groups), (functions, more_clauses)) =
            (setter.groups(language), setter.functions(language));
        Sheet {
            title: language.name.map_or_else(|| file.name(self.db()).to_string(), |name| name.to_string()),
            grammar: setter.grammar(&language.grammar),
            groups,
            functions,
            hidden: more_groups + more_clauses,
            incomplete: language.incomplete,
        }
    }
}

#[salsa::tracked]
fn grammar(db: &dyn Db, file: File) -> Arc<Grammar> {
    db::language(db, file).grammar.clone()
}

/// With the parser that it builds to check its parentheses, it outlives an edit to a rule.
#[salsa::tracked(no_eq)]
fn printer(db: &dyn Db, file: File) -> Printer {
    Printer::sharing(grammar(db, file).clone())
}

struct Setter<'a> {
    analysis: &'a Analysis,
    printer: &'a Printer,
    most: usize,
}

impl Setter<'_> {
    fn grammar(&self, grammar: &Grammar) -> Vec<SheetCategory> {
        let mut categories = IndexMap::<Symbol, SheetCategory>::new();
        for line in grammar.categories.iter().filter(|line| !line.is_implicit()) {
            let category = categories.entry(line.name).or_insert_with(|| SheetCategory {
                name: line.name.to_string(),
                roots: self.roots(grammar, line),
                productions: Vec::new(),
                hidden: 0,
            });
            let room = self.most - category.productions.len();
            category.hidden += line.productions.len().saturating_sub(room);
            category.productions.extend(line.productions.iter().take(room).map(|production| Math {
                tex: self.printer.tex_production(production),
                text: self.printer.production(production),
                at: Some(production.origin),
            }));
        }
        categories.into_values().collect()
    }

    fn roots(&self, grammar: &Grammar, category: &Category) -> Math {
        let variable = |name: Symbol| self.printer.tex_term(&TermKind::Var(Var::named(name)).into());
        let sort = |name: Symbol| {
            variable(grammar.category(&name).and_then(|it| it.roots.first()).map_or(name, |it| *it))
        };
        let lines = grammar.categories.iter().filter(|line| line.name == category.name);
        let roots: IndexSet<Symbol> = lines.flat_map(|line| line.roots.iter().copied()).collect();
        let tex = roots.iter().map(|root| variable(*root)).collect::<Vec<_>>().join(", ");
        let range = category.builtin.map(|builtin| match builtin {
            Builtin::Name => r"\textrm{names}".into(),
            Builtin::Int if category.unsigned => r"\mathbb{N}".into(),
            Builtin::Int => r"\mathbb{Z}".into(),
            Builtin::String => r"\textrm{strings}".into(),
            Builtin::Bool => r"\{\mathsf{true}, \mathsf{false}\}".into(),
            Builtin::Map(key, value) => format!(r"{} \rightharpoonup {}", sort(key), sort(value)),
            Builtin::Set(element) => format!(r"\textrm{{sets of }} {}", sort(element)),
            Builtin::Bag(element) => format!(r"\textrm{{bags of }} {}", sort(element)),
        });
        let text = roots.iter().map(|root| root.as_str()).collect::<Vec<_>>().join(", ");
        let tex = range.into_iter().fold(tex, |roots, range| format!(r"{roots} \in {range}"));
        Math { tex, text, at: Some(category.id.whole()) }
    }

    /// The first judgments and the properties, and how many more judgments there are.
    fn groups(&self, language: &Language) -> (Vec<SheetGroup>, usize) {
        let written = language.grammar.judgments.iter().filter(|it| it.notation.is_some());
        let written = written.filter(|it| !language.grammar.conditions.contains(&it.name));
        let mut groups: IndexMap<Symbol, _> = written.map(|it| (it.name, (Some(it), Vec::new()))).collect();
        for rule in &language.rules {
            let Some((name, _)) = rule.conclusion.as_judgment() else { continue };
            groups.entry(name).or_default().1.push(rule.clone());
        }
        let shown = groups.iter().take(self.most).map(|(name, (form, rules))| self.group(name, *form, rules));
        let properties = Some(&language.properties).filter(|all| !all.is_empty());
        let properties = properties.map(|all| self.group("properties", None, all));
        (shown.chain(properties).collect(), groups.len().saturating_sub(self.most))
    }

    fn group(&self, name: &str, judgment: Option<&Judgment>, rules: &[Arc<Rule>]) -> SheetGroup {
        let form = |it| Math {
            tex: self.printer.tex_judgment(it),
            text: self.printer.judgment(it),
            at: Some(it.id.whole()),
        };
        SheetGroup {
            name: name.into(),
            form: judgment.map(form),
            rules: rules.iter().take(self.most).map(|rule| self.rule(rule)).collect(),
            hidden: rules.len().saturating_sub(self.most),
        }
    }

    fn rule(&self, rule: &Rule) -> SheetRule {
        self.analysis.db().unwind_if_revision_cancelled();
        SheetRule {
            name: rule.name.map(|name| name.to_string()),
            premises: rule.premises.iter().map(|premise| self.formula(rule.id, premise)).collect(),
            conclusion: self.formula(rule.id, &rule.conclusion),
        }
    }

    /// The first clauses and equations, and how many more there are.
    fn functions(&self, language: &Language) -> (Vec<(String, Vec<SheetClause>)>, usize) {
        let db = self.analysis.db();
        let written = language.functions.iter().filter(|it| db.file_by_id(it.id.file).kind(db) != Kind::Fun);
        let of_functions =
            written.flat_map(|it| it.clauses.iter().map(|clause| (Some(it.name), it.id, clause)));
        let equations = language.equations.iter().filter_map(|it| Some((None, it.id, it.clauses.first()?)));
        let all: Vec<_> = of_functions.chain(equations).collect();
        let (shown, hidden) = all.split_at(all.len().min(self.most));
        let clause = |&(function, id, clause): &(Option<Symbol>, ItemId, &Clause)| {
            let call = function.map(|name| TermKind::Call(name, clause.patterns.clone()).into());
            Some(self.clause(id, call.as_ref().or(clause.patterns.first())?, clause))
        };
        let functions = shown.chunk_by(|a, b| a.0 == b.0).map(|clauses| {
            (
                clauses[0].0.as_deref().unwrap_or("equations").into(),
                clauses.iter().filter_map(clause).collect(),
            )
        });
        (functions.collect(), hidden.len())
    }

    fn clause(&self, item: ItemId, left: &Term, clause: &Clause) -> SheetClause {
        let at = Some(item.at(clause.node));
        let term = |term| Math { tex: self.printer.tex_term(term), text: self.printer.term(term), at };
        let guard = clause.guard.as_ref().map(|guard| self.formula(item, guard));
        SheetClause { left: term(left), right: term(&clause.body), guard }
    }

    fn formula(&self, item: ItemId, formula: &model::Formula) -> Math {
        let (tex, text) = (self.printer.tex_formula(formula), self.printer.formula(formula));
        Math { tex, text, at: Some(item.at(formula.node)) }
    }
}
