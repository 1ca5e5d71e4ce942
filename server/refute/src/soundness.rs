//! Progress and preservation, for a language with the judgments `typeOf` and `step`.

use machine::Program;
use model::{
    Builtin, Formula, FormulaKind, Grammar, Item, Language, Mode, Relation, Rule, Symbol, Term, TermKind,
    Var, role,
};

use crate::{
    coverage,
    plan::{Claim, Plan},
    roles::{self, Ends},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Progress,
    Preservation,
}

/// What stands in one place of `typeOf`, when a state is typed.
#[derive(Clone, Debug)]
pub enum Role {
    /// The term, the type or another output.
    Own,
    /// An environment, with its empty value.
    Empty(Term),
    /// The typing of the store that is this term of the state.
    Typing { store: usize, cells_too: bool },
    /// This term of the state.
    State(usize),
    /// It is empty at first, and may then be anything.
    Growing(Term),
    /// It keeps the value that the case gives it.
    Fixed(Var),
}

/// Why programs do not run.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// No step rewrites the terms that are typed.
    OtherTerms,
    /// This part of the state has no empty value.
    NoStart(Var),
    /// This part of the state holds the rest of the program, and nothing types it.
    Stack(Var),
}

#[derive(Clone, Debug)]
pub struct Soundness {
    pub terms: Symbol,
    pub types: Symbol,
    pub term_place: usize,
    pub type_place: usize,
    pub roles: Vec<Role>,
    /// The first state, with a wildcard for the program. Empty if programs do not run.
    pub first: Vec<Term>,
    pub obstacle: Option<Obstacle>,
    /// Which term of a state is the program.
    pub subject: usize,
    /// For each term of a state: its place in `step`, and that of its next value.
    state_places: Vec<(usize, Option<usize>)>,
    step_places: usize,
    pub ends: Ends,
    /// The errors that are final states and no terms: no rule types them.
    pub untyped_errors: Vec<Symbol>,
    /// A store that the program's variables or locations refer to, and that no place of `typeOf` describes.
    /// Only the author then knows how a state is typed.
    pub untyped_heap: Option<Var>,
    /// Whether a step that overwrites a cell must keep the store's typing.
    pub cells_keep_types: bool,
    /// Where typing gives the least type only: `S <: T`, with wildcards for the two types.
    subtyping: Option<(Symbol, Vec<Term>)>,
}

pub fn variable(name: &str) -> Var {
    Var::named(Symbol::new(name))
}

pub fn term(var: Var) -> Term {
    TermKind::Var(var).into()
}

/// Whether the rule only passes a step on, as a rule for contexts does.
pub fn passes_on(rule: &Rule) -> bool {
    // `E[e] ⟶ E[e']` may lift a relation of another name.
    let lifts = |args: &[Term]| {
        let is_lifted = |term: &Term| {
            let inner = if let TermKind::Plug { term, .. } = &term.kind { term } else { term };
            inner.as_var().is_some_and(|var| args.iter().any(|arg| arg.as_var() == Some(var)))
        };
        rule.conclusion
            .as_judgment()
            .is_some_and(|(name, own)| name == role::STEP && own.iter().all(is_lifted))
    };
    let mut judgments = rule.premises.iter().filter_map(Formula::as_judgment);
    judgments.any(|(name, args)| name == role::STEP || lifts(args))
}

/// The category that this one is a subset of, or itself.
pub fn base(grammar: &Grammar, category: Option<Symbol>) -> Option<Symbol> {
    grammar.category(&category?).map(|line| grammar.widest(line.name))
}

/// The member with nothing in it, of a category of collections or lists.
fn empty(grammar: &Grammar, category: Option<Symbol>) -> Option<Term> {
    let Some(category) = category else { return Some(TermKind::Map(Vec::new()).into()) };
    let kind = match grammar.category(&category)?.builtin {
        Some(Builtin::Map(..)) => TermKind::Map(Vec::new()),
        Some(Builtin::Set(_)) => TermKind::Set(Vec::new()),
        Some(Builtin::Bag(_)) => TermKind::Bag(Vec::new()),
        Some(_) => return None,
        None => {
            let is_bare = |term: &Term| term.as_cons().is_some_and(|(_, args)| args.is_empty());
            let terms = || grammar.productions(&category).map(|production| &production.term);
            if terms().any(|term| matches!(term.kind, TermKind::Seq(_))) {
                TermKind::Seq(Vec::new())
            } else {
                terms().find(|term| is_bare(term)).filter(|_| !terms().all(is_bare))?.kind.clone()
            }
        }
    };
    Some(kind.into())
}

fn map_of(grammar: &Grammar, category: Option<Symbol>) -> Option<(Symbol, Symbol)> {
    match grammar.category(&category?)?.builtin? {
        Builtin::Map(keys, values) => Some((keys, values)),
        _ => None,
    }
}

/// Whether the category is a map or a set of names that binders bind, and so is empty for a closed program.
fn has_bound_keys(grammar: &Grammar, category: Option<Symbol>) -> bool {
    let builtin = category.and_then(|name| grammar.category(&name)?.builtin);
    let Some(Builtin::Map(keys, _) | Builtin::Set(keys)) = builtin else { return false };
    let binds = |part: &Term| matches!(part.kind, TermKind::Bind { sort, .. } if sort == keys);
    grammar.categories.iter().flat_map(|line| &line.productions).any(|production| production.term.any(binds))
}

fn typing_conclusions(language: &Language) -> impl Iterator<Item = &[Term]> {
    let conclusions = language.rules.iter().filter_map(|rule| rule.conclusion.as_judgment());
    conclusions.filter(|(name, _)| *name == role::TYPE_OF).map(|(_, args)| args)
}

/// Whether a step takes an unevaluated term out of this place of `step`, and puts it in the program's place.
fn is_stack(language: &Language, place: usize, program: Option<usize>, terms: Symbol) -> bool {
    let grammar = &*language.grammar;
    let category = grammar.judgment(role::STEP).and_then(|step| step.places[place].var.category);
    let line = category.and_then(|name| grammar.category(&name)).filter(|_| grammar.lexicon.declared);
    let is_list = line.is_some_and(|it| it.builtin.is_none() && !it.environment && it.name != terms);
    let parts = |term: &Term| {
        let mut found = Vec::new();
        term.walk(&mut |part| found.extend(part.as_var().filter(|var| var.category == Some(terms))));
        found
    };
    let resumes = |args: &[Term]| {
        program.is_some_and(|at| parts(&args[at]).iter().any(|var| parts(&args[place]).contains(var)))
    };
    let mut conclusions = language.rules.iter().filter_map(|rule| rule.conclusion.as_judgment());
    is_list && conclusions.any(|(name, args)| name == role::STEP && resumes(args))
}

/// The state is empty but for the program, which is a wildcard.
fn first_state(grammar: &Grammar, state: &[Var], subject: usize) -> Result<Vec<Term>, Obstacle> {
    let first = |(at, var): (usize, &Var)| match at == subject {
        true => Ok(TermKind::Wildcard.into()),
        false => empty(grammar, var.category).ok_or(Obstacle::NoStart(*var)),
    };
    state.iter().enumerate().map(first).collect()
}

impl Soundness {
    pub fn of(language: &Language, program: &Program) -> Option<Soundness> {
        let grammar = &*language.grammar;
        let places = &grammar.judgment(role::TYPE_OF)?.places;
        typing_conclusions(language).next()?;
        let sort = |at: usize| base(grammar, places[at].var.category);
        let last = |fits: &dyn Fn(usize) -> bool| (0..places.len()).rev().find(|&at| fits(at));
        let is_type = |at: usize| sort(at).is_some() && sort(at) == roles::types(grammar);
        let is_output = |at: usize| places[at].mode == Mode::Out;
        let type_place = last(&|at| is_type(at) && is_output(at))
            .or_else(|| (0..places.len()).find(|&at| is_output(at)))
            .or_else(|| last(&is_type))
            .or_else(|| last(&|_| true).filter(|_| grammar.lexicon.declared && places.len() > 1))?;
        let step = grammar.judgment(role::STEP).map_or(&[][..], |step| &step.places);
        let state_places = program.state_places(role::STEP.into());
        let state: Vec<Var> = state_places.iter().map(|&(at, _)| step[at].var).collect();
        let rewritten = |terms: Option<Symbol>| {
            (0..state.len())
                .find(|&at| state_places[at].1.is_some() && base(grammar, state[at].category) == terms)
        };
        let values = base(grammar, Some(role::VALUE.into()));
        let is_input = |at: usize| at != type_place && !is_output(at);
        let term_place = last(&|at| is_input(at) && sort(at).is_some() && sort(at) == values)
            .or_else(|| last(&|at| is_input(at) && sort(at).is_some_and(|name| name == role::EXPRESSION)))
            .or_else(|| last(&|at| is_input(at) && rewritten(sort(at)).is_some()))
            .or_else(|| last(&is_input))?;
        let (terms, subject) = (sort(term_place)?, rewritten(sort(term_place)));
        let first = subject.ok_or(Obstacle::OtherTerms).and_then(|at| {
            let is_typed = |var: &Var| places.iter().any(|place| place.var.category == var.category);
            let others = state.iter().zip(&state_places).filter(|(var, _)| !is_typed(var));
            let mut stacks = others.filter(|(_, own)| is_stack(language, own.0, state_places[at].1, terms));
            stacks.next().map_or_else(|| first_state(grammar, &state, at), |it| Err(Obstacle::Stack(*it.0)))
        });
        let mut soundness = Soundness {
            terms,
            types: sort(type_place)?,
            term_place,
            type_place,
            roles: Vec::new(),
            obstacle: first.as_ref().err().copied(),
            first: first.unwrap_or_default(),
            subject: subject.unwrap_or(0),
            state_places,
            step_places: step.len(),
            ends: Ends::of(grammar, terms),
            untyped_errors: Vec::new(),
            untyped_heap: None,
            cells_keep_types: false,
            subtyping: None,
        };
        let state: Vec<Option<Symbol>> = state.iter().map(|var| var.category).collect();
        for (at, place) in places.iter().enumerate() {
            let is_own = at == term_place || !is_input(at);
            let role = if is_own { Role::Own } else { soundness.role(language, place.var, &state) };
            soundness.roles.push(role);
        }
        if grammar.lexicon.declared {
            let typed = |head: Symbol| {
                typing_conclusions(language)
                    .any(|args| args[term_place].as_cons().is_some_and(|(name, _)| name == head))
            };
            let errors = soundness.ends.errors.into_iter().flat_map(|it| grammar.productions(it.as_str()));
            let errors = errors.filter_map(|production| production.term.as_cons());
            soundness.untyped_errors = errors.map(|(head, _)| head).filter(|&head| !typed(head)).collect();
            soundness.untyped_heap = soundness.find_untyped_heap(grammar, &typed);
            soundness.subtyping = soundness.find_subtyping(language);
            soundness.cells_keep_types = soundness.shares_store_typing(language);
        }
        Some(soundness)
    }

    fn role(&self, language: &Language, place: Var, state: &[Option<Symbol>]) -> Role {
        let grammar = &*language.grammar;
        let Some(nothing) = empty(grammar, place.category) else {
            return Role::Fixed(Var {
                name: Symbol::new(&format!("{}{}", place.name, self.roles.len())),
                ..place
            });
        };
        let others = || (0..self.first.len()).filter(|&at| at != self.subject);
        if let Some(at) = others().find(|&at| state[at] == place.category) {
            return Role::State(at);
        }
        let keys =
            map_of(grammar, place.category).filter(|(_, values)| *values == self.types).map(|(keys, _)| keys);
        let typed = |store: usize| {
            let (locations, contents) = map_of(grammar, state[store])?;
            // A classic file has one environment, for variables and for locations.
            if keys? != locations && grammar.lexicon.declared {
                return None;
            }
            // Where a location has the very type that the typing gives it, that is not the type of its contents.
            let is_direct = |args: &[Term]| {
                let held = args[self.term_place].as_cons().and_then(|(_, args)| args.first()?.as_var());
                held.is_some_and(|var| var.category == Some(locations))
                    && args[self.type_place].as_var().is_some()
            };
            let cells_too = base(grammar, Some(contents)) == Some(self.terms)
                && !typing_conclusions(language).any(is_direct);
            Some(Role::Typing { store, cells_too })
        };
        let is_first = self.roles.iter().all(|role| matches!(role, Role::Own | Role::Fixed(_)));
        let is_runtime = |keys: Symbol| grammar.category(&keys).is_some_and(|line| line.runtime);
        let is_environment =
            is_first && !map_of(grammar, place.category).is_some_and(|(keys, _)| is_runtime(keys));
        let is_constant =
            is_environment || others().next().is_none() || has_bound_keys(grammar, place.category);
        others().find_map(typed).unwrap_or(if is_constant {
            Role::Empty(nothing)
        } else {
            Role::Growing(nothing)
        })
    }

    /// Whether each typing rule hands the store's typing on as it is. One that splits or changes it may
    /// allow a cell to change its type.
    fn shares_store_typing(&self, language: &Language) -> bool {
        let typings = self.roles.iter().enumerate().filter(|(_, role)| matches!(role, Role::Typing { .. }));
        let is_shared = |place: usize, rule: &Rule| {
            let typing = |formula: &Formula| {
                formula
                    .as_judgment()
                    .filter(|(name, _)| *name == role::TYPE_OF)
                    .map(|it| it.1[place].as_var())
            };
            let Some(own) = typing(&rule.conclusion) else { return true };
            let differs = |part: &Formula| typing(part).is_some_and(|other| other != own);
            own.is_some() && !rule.premises.iter().any(|premise| premise.any(differs))
        };
        typings.into_iter().all(|(place, _)| language.rules.iter().all(|rule| is_shared(place, rule)))
    }

    /// Typing that checks subtypes in its premises, and has no subsumption, lets a step make the type smaller.
    fn find_subtyping(&self, language: &Language) -> Option<(Symbol, Vec<Term>)> {
        let grammar = &*language.grammar;
        let typed = |formula: &Formula| {
            formula.as_judgment().filter(|(name, _)| *name == role::TYPE_OF)?.1[self.term_place].as_var()
        };
        let subsumes = |rule: &Rule| {
            typed(&rule.conclusion).is_some_and(|var| rule.premises.iter().any(|it| typed(it) == Some(var)))
        };
        let judgment = roles::subtyping(grammar).filter(|_| !language.rules.iter().any(|it| subsumes(it)))?;
        let typings = language.rules.iter().map(|rule| &rule.conclusion);
        let mut typings = typings.filter(|it| it.as_judgment().is_some_and(|it| it.0 == role::TYPE_OF));
        let reached = coverage::reached(language, vec![typings.next()?.clone()]);
        reached
            .rules
            .iter()
            .find(|it| it.conclusion.as_judgment().is_some_and(|it| it.0 == judgment.name))?;
        let is_type = |var: Var| base(grammar, var.category) == Some(self.types);
        judgment.places.iter().filter(|place| is_type(place.var)).count().eq(&2).then_some(())?;
        let args = judgment.places.iter().map(|place| match is_type(place.var) {
            true => Some(TermKind::Wildcard.into()),
            false => empty(grammar, place.var.category),
        });
        Some((judgment.name, args.collect::<Option<_>>()?))
    }

    /// `typed` says whether some rule types a constructor.
    fn find_untyped_heap(&self, grammar: &Grammar, typed: &dyn Fn(Symbol) -> bool) -> Option<Var> {
        let places = &grammar.judgment(role::STEP)?.places;
        let is_variable = |keys: Symbol| {
            grammar.productions(&self.terms).any(|production| {
                let name = match production.term.as_cons() {
                    Some((head, [location])) if !typed(head) => location,
                    _ => &production.term,
                };
                name.as_var().is_some_and(|var| var.category == Some(keys))
            })
        };
        let has_variables = |store: &Var| match store.category.and_then(|name| grammar.category(&name)) {
            Some(line) if line.environment => (grammar.productions(&line.name))
                .filter_map(|it| it.term.as_cons())
                .filter_map(|(_, args)| {
                    args.iter().filter_map(|arg| arg.as_var()?.category).find(|it| *it != line.name)
                })
                .any(is_variable),
            _ => map_of(grammar, store.category).is_some_and(|(keys, _)| is_variable(keys)),
        };
        let is_described = |at: usize| {
            let describes =
                |role: &Role| matches!(*role, Role::Typing { store, .. } | Role::State(store) if store == at);
            self.roles.iter().any(describes)
        };
        let stores = self
            .state_places
            .iter()
            .enumerate()
            .filter(|&(at, (_, next))| next.is_some() && !is_described(at));
        stores.map(|(_, &(place, _))| places[place].var).find(has_variables)
    }

    pub fn runs(&self) -> bool {
        !self.first.is_empty()
    }

    /// A case is a program, its type, and then the fixed places.
    pub fn plan(&self, language: &Language, half: Half) -> Plan {
        let program = Var { category: Some(self.terms), ..variable("the program") };
        let ty = Var { category: Some(self.types), ..Soundness::ty() };
        let mut variables = vec![program, ty];
        let mut initial = |role: &Role| match role {
            Role::Own => TermKind::Wildcard.into(),
            Role::Empty(nothing) | Role::Growing(nothing) => nothing.clone(),
            Role::Typing { .. } => TermKind::Map(Vec::new()).into(),
            Role::State(at) => self.first[*at].clone(),
            Role::Fixed(var) => {
                variables.push(*var);
                term(*var)
            }
        };
        let places = self.roles.iter().map(&mut initial).collect();
        let premise = self.typing(places, term(program), term(ty));
        Plan::new(language, variables, vec![premise], Claim::Sound(Box::new(self.clone()), half))
    }

    pub fn ty() -> Var {
        variable("its type")
    }

    fn typing(&self, mut places: Vec<Term>, subject: Term, ty: Term) -> Formula {
        (places[self.term_place], places[self.type_place]) = (subject, ty);
        FormulaKind::Judgment(role::TYPE_OF.into(), places).into()
    }

    /// The place of the program in `step`.
    pub fn source_place(&self) -> usize {
        self.state_places[self.subject].0
    }

    pub fn state(&self) -> Vec<Var> {
        (0..self.first.len()).map(|at| variable(&format!("state {at}"))).collect()
    }

    /// A step from [`Soundness::state`], and the state that it leads to.
    pub fn step(&self) -> (Formula, Vec<Term>) {
        let mut args = vec![Term::from(TermKind::Wildcard); self.step_places];
        let mut next = Vec::new();
        for (&(input, output), var) in self.state_places.iter().zip(self.state()) {
            args[input] = term(var);
            if let Some(output) = output {
                args[output] = term(variable(&format!("?next{}", "'".repeat(next.len()))));
            }
            next.push(args[output.unwrap_or(input)].clone());
        }
        (FormulaKind::Judgment(role::STEP.into(), args).into(), next)
    }

    /// The program of [`Soundness::state`] is a value or an error.
    pub fn is_finished(&self) -> Formula {
        FormulaKind::Or(self.ends.of_program(&term(self.state()[self.subject]))).into()
    }

    /// The first state reaches the second, which is so many steps away.
    pub fn steps(&self, from: &[Term], to: &[Term], length: usize) -> Formula {
        let mut args = vec![Term::from(TermKind::Wildcard); self.step_places];
        for (at, &(input, output)) in self.state_places.iter().enumerate() {
            args[input] = from[at].clone();
            if let Some(output) = output {
                args[output] = to[at].clone();
            }
        }
        let judgment = if length == 1 { FormulaKind::Judgment } else { FormulaKind::Steps };
        judgment(role::STEP.into(), args).into()
    }

    /// The terms of the state that are stores with a typing.
    pub fn stores(&self) -> impl Iterator<Item = usize> + '_ {
        self.roles
            .iter()
            .filter_map(|role| if let Role::Typing { store, .. } = role { Some(*store) } else { None })
    }

    /// The type of each of so many cells, in [`Soundness::is_typed`].
    pub fn cell_types(&self, count: usize) -> Vec<Var> {
        (1..=count).map(|number| self.cell_type(number)).collect()
    }

    fn cell_type(&self, number: usize) -> Var {
        Var { category: Some(self.types), ..variable(&format!("?T{number}")) }
    }

    /// [`Soundness::state`] has the case's type, under some typing of its stores, which have so many
    /// cells. The variables are those of the cells: each location, and then its contents.
    pub fn is_typed(&self, sizes: &[usize]) -> (Vec<Formula>, Vec<Var>) {
        let (state, mut sizes) = (self.state(), sizes.iter());
        let (mut cells, mut contents) = (Vec::new(), Vec::new());
        let mut place = |(at, role): (usize, &Role)| match role {
            Role::Own => TermKind::Wildcard.into(),
            Role::Empty(nothing) => nothing.clone(),
            Role::State(at) => term(state[*at]),
            Role::Growing(_) => term(variable(&format!("?place{at}"))),
            Role::Fixed(var) => term(*var),
            Role::Typing { cells_too, .. } => {
                let entry = |_| {
                    let number = cells.len() / 2 + 1;
                    let [location, content] =
                        ["location", "content"].map(|part| variable(&format!("{part} {number}")));
                    let ty = term(self.cell_type(number));
                    cells.extend([location, content]);
                    contents.extend(cells_too.then(|| (term(content), ty.clone())));
                    Item::One(TermKind::Tuple(vec![term(location), ty]).into())
                };
                TermKind::Map((0..sizes.next().copied().unwrap_or(0)).map(entry).collect()).into()
            }
        };
        let places: Vec<Term> = self.roles.iter().enumerate().map(&mut place).collect();
        let program = (term(state[self.subject]), term(Soundness::ty()));
        let mut formulas = Vec::new();
        for (at, (subject, ty)) in contents.into_iter().chain([program]).enumerate() {
            let Some((subtype, args)) = &self.subtyping else {
                formulas.push(self.typing(places.clone(), subject, ty));
                continue;
            };
            let least = term(Var { category: Some(self.types), ..variable(&format!("?S{}", at + 1)) });
            let mut args = args.clone();
            let sides = args.iter_mut().filter(|arg| arg.kind == TermKind::Wildcard);
            sides.zip([&least, &ty]).for_each(|(arg, side)| *arg = side.clone());
            let same = FormulaKind::Relation(Relation::Equal, Box::new(least.clone()), Box::new(ty));
            formulas.push(self.typing(places.clone(), subject, least));
            formulas.push(
                FormulaKind::Or(vec![same.into(), FormulaKind::Judgment(*subtype, args).into()]).into(),
            );
        }
        (formulas, cells)
    }
}
