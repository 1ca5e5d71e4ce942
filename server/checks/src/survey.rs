//! The rules of a language, filed under the constructor that each is about.

use model::{Formula, FormulaKind, Grammar, Language, Relation, Rule, Symbol, Term, TermKind, role};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::shapes::{Change, Typing, assertions};
use crate::signature::{Signature, alike, head};

pub(crate) struct Survey<'a> {
    pub signature: &'a Signature,
    pub language: &'a Language,
    typings: FxHashMap<Symbol, SmallVec<[TypingRule<'a>; 1]>>,
    reductions: FxHashMap<Symbol, SmallVec<[Reduction<'a>; 2]>>,
    /// For each type constructor, the typing rules of the values that have it.
    forms: FxHashMap<Symbol, Vec<TypingRule<'a>>>,
    /// Type constructors that give different values different arguments, as `(vector N)` does.
    pub indexed: FxHashSet<Symbol>,
    /// The categories of the contexts that steps happen inside.
    pub entered: FxHashSet<Symbol>,
    /// Expressions that a step matches somewhere inside a state, as an abstract machine's do.
    pub driven: FxHashSet<Symbol>,
    /// Expressions that a step finds under a context inside its redex, as in `reset F[shift k. e]`.
    pub captured: FxHashSet<Symbol>,
    /// Some rule may step any expression, in a way that cannot be followed.
    pub steps_anything: bool,
    /// Likewise for typing.
    pub types_anything: bool,
    has_subsumption: bool,
    /// For each type constructor, those that a rule puts directly below it.
    subtypes: FxHashMap<Symbol, Vec<Symbol>>,
}

#[derive(Clone, Copy)]
pub(crate) struct TypingRule<'a> {
    pub rule: &'a Rule,
    pub constructor: Symbol,
    pub typing: Typing<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Reduction<'a> {
    pub rule: &'a Rule,
    pub change: Change<'a>,
}

impl<'a> Survey<'a> {
    pub fn new(signature: &'a Signature, language: &'a Language) -> Survey<'a> {
        let mut survey = Survey {
            signature,
            language,
            typings: FxHashMap::default(),
            reductions: FxHashMap::default(),
            forms: FxHashMap::default(),
            indexed: FxHashSet::default(),
            entered: FxHashSet::default(),
            driven: FxHashSet::default(),
            captured: FxHashSet::default(),
            steps_anything: false,
            types_anything: false,
            has_subsumption: false,
            subtypes: FxHashMap::default(),
        };
        for rule in &language.rules {
            if let Some(typing) = signature.typing(&rule.conclusion) {
                survey.add_typing(rule, typing);
            } else if let Some((lower, upper)) = compared(&rule.conclusion)
                && let Some(((lower, _), (upper, _))) = lower.as_cons().zip(upper.as_cons())
            {
                survey.subtypes.entry(upper).or_default().push(lower);
            }
        }
        // `E[e] ⟶ E[e']` may leave the work to another judgment, whose rules then count as steps.
        let mut stepping = vec![Symbol::new(role::STEP)];
        let mut done = 0;
        while let Some(&judgment) = stepping.get(done) {
            done += 1;
            let mut rules = language.rules.iter().filter(|rule| concludes(rule, judgment)).peekable();
            survey.steps_anything |= judgment != role::STEP && rules.peek().is_none();
            for rule in rules {
                stepping.extend(survey.add_step(rule).filter(|other| !stepping.contains(other)));
            }
        }
        survey
    }

    fn add_typing(&mut self, rule: &'a Rule, typing: Typing<'a>) {
        let Some((constructor, _)) = typing.subject.as_cons() else {
            let mut premises = rule.premises.iter().filter_map(|premise| self.signature.typing(premise));
            let retypes = premises.any(|premise| alike(premise.subject, typing.subject));
            self.has_subsumption |= retypes && rule.premises.iter().any(is_subtyping);
            // A rule that switches to another typing judgment types only what that one does.
            let is_typing = |premise: &Formula| {
                let judgment =
                    premise.as_judgment().and_then(|(name, _)| self.signature.grammar.judgment(&name));
                judgment.is_some_and(|judgment| self.signature.typing_places(judgment).is_some())
            };
            let is_general = self.is_any_program(typing.subject)
                || self.signature.category(typing.subject).is_some_and(|sort| sort == role::VALUE);
            self.types_anything |= is_general && !retypes && !rule.premises.iter().any(is_typing);
            // `Γ ⊢ b : Bool` is a rule for each production of the category of `b`.
            if let Some(category) =
                self.signature.category(typing.subject).filter(|_| !is_general && !retypes)
            {
                let productions = self.signature.grammar.productions(category.as_str());
                for constructor in productions.filter_map(|production| head(&production.term)) {
                    self.file_typing(TypingRule { rule, constructor, typing });
                }
            }
            return;
        };
        self.file_typing(TypingRule { rule, constructor, typing });
    }

    fn file_typing(&mut self, found: TypingRule<'a>) {
        let TypingRule { constructor, typing, .. } = found;
        self.typings.entry(constructor).or_default().push(found);
        if let Some((head, args)) = typing.assigned.as_cons()
            && self.signature.value_productions(constructor).next().is_some()
        {
            self.forms.entry(head).or_default().push(found);
            self.indexed.extend(args.iter().any(|arg| arg.as_cons().is_some()).then_some(head));
        }
    }

    /// Files a step, and returns the judgment to which it hands a whole expression, if it does.
    fn add_step(&mut self, rule: &'a Rule) -> Option<Symbol> {
        let signature = self.signature;
        let change = self.main_change(&rule.conclusion)?;
        if !signature.is_classic() {
            let targets = signature.transition(&rule.conclusion)?.changes;
            self.entered.extend(targets.iter().filter_map(|part| match &part.after.kind {
                TermKind::Plug { context, .. } => signature.category(context),
                _ => None,
            }));
        }
        if self.is_any_program(change.before) {
            let handed = assertions(&rule.premises).into_iter().find(|premise| {
                self.main_change(premise).is_some_and(|inner| alike(inner.before, change.before))
            });
            self.steps_anything |= handed.is_none();
            return Some(handed?.as_judgment()?.0);
        }
        if let Some((constructor, _)) = change.before.as_cons() {
            self.reductions.entry(constructor).or_default().push(Reduction { rule, change });
        }
        change.before.walk(&mut |part| {
            if let TermKind::Plug { term, .. } = &part.kind {
                self.captured.extend(term.as_cons().map(|(name, _)| name));
            }
        });
        if !self.is_program(change.before) {
            for part in signature.transition(&rule.conclusion)?.changes {
                part.before.walk(&mut |term| self.driven.extend(term.as_cons().map(|(name, _)| name)));
            }
        }
        None
    }

    /// The part of a step that is about the program, as opposed to its store or its stack.
    pub fn main_change<'f>(&self, formula: &'f Formula) -> Option<Change<'f>> {
        let parts = self.signature.components(&self.signature.transition(formula)?);
        match parts.as_slice() {
            [only] => Some(*only),
            _ => parts.iter().find(|part| self.is_program(part.before)).or(parts.first()).copied(),
        }
    }

    fn is_program(&self, term: &Term) -> bool {
        self.signature.sort(term).is_some_and(|sort| self.signature.holds_programs(sort))
    }

    /// Whether the term is a metavariable that matches every expression.
    fn is_any_program(&self, term: &Term) -> bool {
        term.as_var().is_some_and(|var| match self.signature.category(term) {
            Some(category) => Some(category) == self.signature.programs,
            None => {
                self.signature.is_classic()
                    && var.name != Grammar::TERM_NAMES
                    && var.name != Grammar::TYPE_NAMES
            }
        })
    }

    /// Whether every item was read, so that what is not here is really missing.
    pub fn is_complete(&self) -> bool {
        !self.language.incomplete && !self.signature.partial
    }

    /// Whether the category holds evaluation contexts, and not just terms with a hole.
    pub fn evaluates_in(&self, category: Symbol) -> bool {
        // A `Context` line may be built from frames of another category.
        let is_unclear = self.entered.is_empty() || self.signature.grammar.contexts().is_some();
        self.signature.is_context(category) && (is_unclear || self.entered.contains(&category))
    }

    pub fn typings(&self, constructor: Symbol) -> &[TypingRule<'a>] {
        self.typings.get(&constructor).map_or(&[], |found| found)
    }

    pub fn reductions(&self, constructor: Symbol) -> &[Reduction<'a>] {
        self.reductions.get(&constructor).map_or(&[], |found| found)
    }

    /// Whether the left side of some reduction has the constructor anywhere.
    pub fn is_in_redex(&self, constructor: Symbol) -> bool {
        let is_it = |term: &Term| term.as_cons().is_some_and(|(name, _)| name == constructor);
        self.reductions.values().flatten().any(|found| found.change.before.any(is_it))
    }

    /// Whether the rules give types to expressions at all.
    pub fn types_programs(&self) -> bool {
        self.typings.values().any(|found| self.is_program(found[0].typing.subject))
    }

    /// Whether expressions are meant to step to values. Contexts say so before any reduction does.
    pub fn steps_programs(&self) -> bool {
        let signature = self.signature;
        let has_step = signature.is_classic() || signature.grammar.judgment(role::STEP).is_some();
        let is_begun =
            self.reductions.is_empty() && self.driven.is_empty() && !self.language.rules.is_empty();
        signature.grammar.category(role::VALUE).is_some()
            && (is_begun && has_step && signature.has_frames()
                || self.reductions.values().any(|found| self.is_program(found[0].change.before)))
    }

    /// Whether there is an order of evaluation, and not just axioms that may apply anywhere.
    pub fn has_strategy(&self) -> bool {
        let mut premises =
            self.reductions.values().flatten().flat_map(|found| assertions(&found.rule.premises));
        self.signature.grammar.contexts().is_some()
            || self.signature.has_frames()
            || premises.any(|premise| self.signature.step(premise).is_some())
    }

    /// Whether some rule evaluates a part all the way to a value in one premise.
    pub fn is_big_step(&self) -> bool {
        let premises = self.reductions.values().flatten().flat_map(|found| assertions(&found.rule.premises));
        let mut steps = premises.filter(|premise| self.signature.step(premise).is_some());
        steps.any(|step| {
            self.main_change(step).is_some_and(|change| {
                change.after.as_cons().is_some() || self.signature.is_value(change.after)
            })
        })
    }

    /// The typing rules of the canonical forms of a type, with those of its subtypes.
    pub fn canonical_forms(&self, head: Symbol) -> SmallVec<[TypingRule<'a>; 4]> {
        let mut heads: SmallVec<[Symbol; 2]> = SmallVec::from_slice(&[head]);
        let mut done = 0;
        while let Some(&upper) = heads.get(done).filter(|_| self.has_subsumption) {
            done += 1;
            for &lower in self.subtypes.get(&upper).into_iter().flatten() {
                if !heads.contains(&lower) {
                    heads.push(lower);
                }
            }
        }
        heads.iter().filter_map(|head| self.forms.get(head)).flatten().copied().collect()
    }

    /// The type that a typing rule requires of an argument, if the rule writes its constructor.
    pub fn argument_type(&self, found: &TypingRule<'a>, position: usize) -> Option<&'a Term> {
        let arg = found.typing.subject.as_cons()?.1.get(position)?;
        let premises = assertions(&found.rule.premises);
        let mut typings = premises.iter().filter_map(|premise| self.signature.typing(premise));
        let assigned = typings.find(|typing| alike(typing.subject, arg))?.assigned;
        // An algorithmic rule finds the type first, and tests it after.
        let tested = premises.iter().filter_map(|premise| match &premise.kind {
            FormulaKind::Relation(Relation::Equal, left, right) => Some((&**left, &**right)),
            _ => compared(premise),
        });
        let bounds = tested.filter(|(left, _)| alike(left, assigned)).map(|(_, right)| right);
        std::iter::once(assigned).chain(bounds).find(|term| matches!(term.kind, TermKind::Cons(..)))
    }
}

pub(crate) fn concludes(rule: &Rule, judgment: Symbol) -> bool {
    rule.conclusion.as_judgment().is_some_and(|(name, _)| name == judgment)
}

pub(crate) fn is_subtyping(formula: &Formula) -> bool {
    compared(formula).is_some()
}

/// The two sides of `T1 <: T2`.
fn compared(formula: &Formula) -> Option<(&Term, &Term)> {
    match formula.as_judgment()? {
        (name, [.., lower, upper]) if name == role::SUBTYPE => Some((lower, upper)),
        _ => None,
    }
}
