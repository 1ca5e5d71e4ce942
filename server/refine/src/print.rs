//! Types, facts and patterns in the user's own names.

use model::{Functional, Module, Prim, Relation, Symbol, Term, TermKind, wording::either};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    logic::{Logic, Op, Var, Variable},
    plain::{Head, Node, Ty},
    program::{Pattern, Program, Tag},
    refined::{Arrow, Refined, Shape},
    spell::{self, Speller, verbatim},
};

/// The most facts that are listed, and the largest that is.
const MOST_FACTS: usize = 12;
const LARGEST_TERM: usize = 400;

/// The longest that a type's text grows before the rest is left out.
const LONGEST_TYPE: usize = 2_000;

/// Plain types, with one naming of their variables.
pub(crate) fn plain<const N: usize>(program: &Program, types: [Ty; N]) -> [String; N] {
    let mut printer = Printer::new(program, &[], None);
    types.map(|ty| printer.refined(&Refined::trivial(&program.types, ty)))
}

/// "`Leaf` or `Node _ _ _`"
pub(crate) fn cases(patterns: &[Pattern]) -> String {
    fn term(pattern: &Pattern) -> Term {
        Term::from(match pattern {
            Pattern::Case { tag, fields, .. } => match tag {
                Tag::Constructor(constructor) => {
                    TermKind::Cons(constructor.name, fields.iter().map(term).collect())
                }
                Tag::Bool(value) => TermKind::Bool(*value),
                _ => TermKind::Tuple(fields.iter().map(term).collect()),
            },
            Pattern::Record(fields) => {
                let fields = fields.iter().map(|(name, field)| (*name, term(field))).collect();
                TermKind::Functional(Box::new(Functional::Record { base: None, fields }))
            }
            _ => TermKind::Wildcard,
        })
    }
    if let [Pattern::Any] = patterns {
        return "some values".into();
    }
    either(&patterns.iter().map(|pattern| format!("`{}`", spell::fun(&term(pattern)))).collect::<Vec<_>>())
}

pub(crate) struct Printer<'a, 'c> {
    program: &'a Program<'c>,
    variables: &'a [Variable],
    /// `None` in a `.fun` file.
    speller: Option<&'a Speller<'a>>,
    names: FxHashMap<Var, String>,
    taken: FxHashSet<String>,
    type_variables: FxHashMap<Ty, String>,
    this: String,
    written: usize,
}

impl<'a, 'c> Printer<'a, 'c> {
    pub fn new(
        program: &'a Program<'c>,
        variables: &'a [Variable],
        speller: Option<&'a Speller<'a>>,
    ) -> Printer<'a, 'c> {
        let (names, taken, type_variables) = Default::default();
        Printer { program, variables, speller, names, taken, type_variables, this: String::new(), written: 0 }
    }

    pub fn term(&mut self, term: &Logic) -> String {
        if term.size > LARGEST_TERM {
            return "…".into();
        }
        let term = self.convert(term);
        self.spell(&term)
    }

    /// The last few facts that would tell the user something, each fit to be a conjunct.
    pub fn facts(&mut self, facts: &[Logic]) -> Vec<String> {
        let mut conjuncts = Vec::new();
        facts.iter().for_each(|fact| fact.split(&mut conjuncts));
        conjuncts.retain(|fact| fact.size <= LARGEST_TERM && self.is_telling(fact));
        let skipped = conjuncts.len().saturating_sub(MOST_FACTS);
        let mut texts: Vec<String> = Vec::from_iter((skipped > 0).then(|| "…".into()));
        for fact in &conjuncts[skipped..] {
            let text = self.conjunct(fact);
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts
    }

    /// Facts that only wire up the checker's own variables are not.
    fn is_telling(&self, fact: &Logic) -> bool {
        let is_wiring = |op: &Op| match op {
            Op::Select(..) | Op::Any | Op::Bind | Op::Member(_) => true,
            Op::Construct(constructor) => constructor.record_fields().is_some(),
            Op::Var(var) => {
                self.variables[*var].temporary
                    && self.variables[*var].arguments.is_empty()
                    && self.speller.is_some()
            }
            _ => false,
        };
        let names_a_quotient = self.speller.is_none()
            && fact.op == Op::Equal
            && matches!(fact.parts[1].op, Op::Div | Op::Mod)
            && fact.parts[0].as_var().is_some_and(|var| self.variables[var].temporary);
        let is_trivial = fact.op == Op::Equal && fact.parts[0] == fact.parts[1];
        !names_a_quotient && !is_trivial && !fact.has(&is_wiring)
    }

    fn conjunct(&mut self, fact: &Logic) -> String {
        let term = self.convert(fact);
        if spell::is_loose(&term) { format!("({})", self.spell(&term)) } else { self.spell(&term) }
    }

    fn spell(&self, term: &Term) -> String {
        self.speller.map_or_else(|| spell::fun(term), |speller| speller.term(term))
    }

    /// Variables that share a source name are told apart by primes.
    fn name(&mut self, var: Var) -> String {
        if let Some(name) = self.names.get(&var) {
            return name.clone();
        }
        let mut name = self.variables[var].name.to_string();
        while !self.taken.insert(name.clone()) {
            name.push('\'');
        }
        self.names.insert(var, name.clone());
        name
    }

    fn convert(&mut self, logic: &Logic) -> Term {
        let mut parts: Vec<Term> = logic.parts.iter().map(|part| self.convert(part)).collect();
        let prim = match &logic.op {
            Op::Add => Prim::Add,
            Op::Sub => Prim::Sub,
            Op::Mul => Prim::Mul,
            Op::Div => Prim::Div,
            Op::Mod => Prim::Mod,
            Op::Neg => Prim::Neg,
            Op::Not => Prim::Not,
            Op::If => Prim::If,
            Op::Equal => Prim::Test(Relation::Equal),
            Op::Unequal => Prim::Test(Relation::Unequal),
            Op::Less => Prim::Test(Relation::Less),
            Op::AtMost => Prim::Test(Relation::AtMost),
            Op::Greater => Prim::Test(Relation::Greater),
            Op::AtLeast => Prim::Test(Relation::AtLeast),
            Op::Builtin(prim) => *prim,
            Op::And | Op::All | Op::Or | Op::Any => {
                let prim = if matches!(logic.op, Op::And | Op::All) { Prim::And } else { Prim::Or };
                let joined =
                    parts.into_iter().reduce(|left, right| TermKind::Prim(prim, vec![left, right]).into());
                return joined.unwrap_or_else(|| TermKind::Missing.into());
            }
            Op::Var(var) => return self.variable(*var),
            Op::This => return verbatim(&self.this),
            Op::Int(value) => return TermKind::Int(value.clone()).into(),
            Op::Bool(value) => return TermKind::Bool(*value).into(),
            Op::Box | Op::Unbox => return parts.remove(0),
            Op::Exists => {
                return verbatim(&format!("(∃{}. {})", self.spell(&parts[0]), self.spell(&parts[1])));
            }
            Op::Construct(constructor) => return spell::constructed(*constructor, parts),
            Op::Is(constructor) => {
                parts.push(spell::constructed(
                    *constructor,
                    vec![TermKind::Wildcard.into(); constructor.arity],
                ));
                Prim::Test(Relation::Equal)
            }
            Op::Member(category) => return verbatim(&format!("{} ∈ {category}", self.spell(&parts[0]))),
            Op::Select(_, index) => return verbatim(&format!("{}.{}", self.spell(&parts[0]), index + 1)),
            Op::Call(id) | Op::Unfolds(id) => {
                return TermKind::Call(self.program.globals[*id].name(), parts).into();
            }
            Op::Field(name) => return Term::from(Functional::Field { record: parts.remove(0), name: *name }),
            Op::Implies => return Term::from(Functional::Implies([parts.remove(0), parts.remove(0)])),
            Op::Bind => {
                let (binder, body) = (Box::new(parts.remove(0)), Box::new(parts.remove(0)));
                return TermKind::Bind { sort: Symbol::new(""), binder, body }.into();
            }
        };
        TermKind::Prim(prim, parts).into()
    }

    /// The result of a call is shown as the call, unless that would be long or stand for two.
    fn variable(&mut self, var: Var) -> Term {
        let Variable { name, arguments, .. } = &self.variables[var];
        self.written += 1;
        if arguments.is_empty() || self.written > 10 * LARGEST_TERM {
            return verbatim(&self.name(var));
        }
        TermKind::Call(*name, arguments.iter().map(|argument| self.convert(argument)).collect()).into()
    }

    pub fn refined(&mut self, ty: &Refined) -> String {
        let mut text = String::new();
        self.write(ty, true, &mut text);
        text
    }

    /// In a `result`, what is said of the checker's own variables is left out.
    fn conjuncts<'t>(&self, ty: &'t Refined, result: bool) -> Vec<&'t Logic> {
        let is_temporary = |op: &Op| matches!(op, Op::Var(var) if self.variables[*var].temporary);
        let is_shown =
            |predicate: &&Logic| !(predicate.is_true() || (result && predicate.has(&is_temporary)));
        ty.predicates.iter().filter(is_shown).filter(|_| ty.arrow().is_none()).collect()
    }

    fn mentions(&self, ty: &Refined, result: bool, var: Var) -> bool {
        self.conjuncts(ty, result).iter().any(|conjunct| conjunct.has(&|op| *op == Op::Var(var)))
            || match ty.arrow() {
                Some(arrow) => {
                    self.mentions(&arrow.parameter, false, var) || self.mentions(&arrow.result, result, var)
                }
                None => ty.parts().into_iter().any(|part| self.mentions(part, result, var)),
            }
    }

    fn write(&mut self, ty: &Refined, result: bool, out: &mut String) {
        if out.len() > LONGEST_TYPE {
            return out.extend((!out.ends_with('…')).then_some('…'));
        }
        let conjuncts = self.conjuncts(ty, result);
        if conjuncts.is_empty() {
            return self.write_shape(&ty.shape, result, out);
        }
        let used: Vec<String> =
            conjuncts.iter().flat_map(|each| each.variables()).map(|var| self.name(var)).collect();
        let mut this = ty.name.map_or("v".into(), |name| name.to_string());
        while used.contains(&this) {
            this.push('\'');
        }
        out.push_str(&format!("{{ {this} : "));
        // Where the whole is known, saying it again of each part is noise.
        let is_exact = ty.singleton().is_some_and(|whole| matches!(whole.op, Op::Construct(_)));
        match &ty.shape {
            Shape::Apply(Head::Tuple, parts) if is_exact => {
                let parts = parts.iter().map(|part| part.shape.clone().into()).collect();
                self.write_shape(&Shape::Apply(Head::Tuple, parts), result, out)
            }
            shape => self.write_shape(shape, result, out),
        }
        self.this = this;
        let predicate = self.term(&Logic::all(conjuncts.into_iter().cloned()));
        out.push_str(&format!(" | {predicate} }}"));
    }

    fn write_shape(&mut self, shape: &Shape, result: bool, out: &mut String) {
        match shape {
            Shape::Variable(ty) => out.push_str(&self.type_variable(*ty)),
            Shape::Arrow(arrow) => self.write_arrow(arrow, result, out),
            Shape::Record(fields, rest) => {
                let fields =
                    fields.iter().map(|(name, field)| (name.to_string(), self.refined(field))).collect();
                let text = spell::record(fields, ":");
                let is_open = self.program.types.head(*rest).is_none();
                out.push_str(&if is_open {
                    format!("{}, .. }}", text.trim_end_matches('}').trim_end())
                } else {
                    text
                });
            }
            Shape::Apply(Head::Tuple, parts) => {
                out.push('(');
                for (index, part) in parts.iter().enumerate() {
                    out.push_str(if index > 0 { ", " } else { "" });
                    self.write(part, result, out);
                }
                out.push(')');
            }
            Shape::Apply(head, parts) => {
                out.push_str(match head {
                    Head::Int => "Int",
                    Head::Bool => "Bool",
                    Head::Data(name) | Head::Sort(name) => Module::spelling(name),
                    _ => "String",
                });
                for part in parts.iter() {
                    let is_applied =
                        matches!(&part.shape, Shape::Apply(Head::Data(_), inner) if !inner.is_empty());
                    let grouped =
                        part.arrow().is_some() || (is_applied && self.conjuncts(part, result).is_empty());
                    out.push(' ');
                    self.write_grouped(part, grouped, result, out);
                }
            }
        }
    }

    fn write_grouped(&mut self, ty: &Refined, grouped: bool, result: bool, out: &mut String) {
        out.extend(grouped.then_some('('));
        self.write(ty, result, out);
        out.extend(grouped.then_some(')'));
    }

    fn write_arrow(&mut self, arrow: &Arrow, result: bool, out: &mut String) {
        let is_named =
            arrow.variable != Arrow::UNNAMED && self.mentions(&arrow.result, result, arrow.variable);
        if is_named && self.speller.is_none() {
            out.push_str(&format!("({} : ", self.name(arrow.variable)));
            self.write(&arrow.parameter, false, out);
            out.push(')');
        } else {
            self.write_grouped(&arrow.parameter, arrow.parameter.arrow().is_some(), false, out);
        }
        out.push_str(if self.speller.is_some() && arrow.result.arrow().is_some() { ", " } else { " -> " });
        self.write(&arrow.result, result, out);
    }

    fn type_variable(&mut self, ty: Ty) -> String {
        if let Some(name) = self.type_variables.get(&ty) {
            return name.clone();
        }
        let stated = match self.program.types.node(ty) {
            Node::Parameter(name) => name.map(|name| name.to_string()),
            _ => None,
        };
        let invented = ('a'..='z')
            .map(String::from)
            .chain((self.type_variables.len()..).map(|number| format!("t{number}")));
        let mut names = stated.into_iter().chain(invented);
        let name =
            names.find(|name| !self.type_variables.values().any(|taken| taken == name)).unwrap_or_default();
        self.type_variables.insert(ty, name.clone());
        name
    }
}
