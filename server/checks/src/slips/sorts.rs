//! Constructors and their arguments, in prefix form. Declared notation is checked as it is read.
//!
//! Sorts come from positions: a production says what each argument of its constructor is. The
//! letter of a metavariable is only a hint, which is trusted in names like `T`, `T1` and `T1'`.

mod complaints;

use model::wording::{article, counted};
use model::{
    Category, Code, Fault, Formula, FormulaKind, Grammar, ItemId, Rule, Symbol, Term, TermKind, Var, role,
};
use rustc_hash::FxHashMap;

pub(crate) use self::complaints::how_to_declare;
use crate::shapes::{NO_STEP_JUDGMENT, VALUE_JUDGMENT};
use crate::signature::{Declaration, RELATION, Signature};

pub(crate) const UNDECLARED: Code = model::code!(Warning, "undeclared-constructor");
pub(super) const ARGUMENT_COUNT: Code = model::code!(Warning, "argument-count");
const ARGUMENT_SORT: Code = model::code!(Warning, "argument-sort");

/// A rule with more slips than this is reported no further.
const MOST_FAULTS: usize = 10;

/// How `Gamma, x : T` is stored.
const TERM_EXTENSION: &str = "gammaAddx";

/// What a position holds. A part that is `None` may be anything.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot<'a> {
    pub category: Option<Symbol>,
    /// The position as its production writes it, which shows whether it has a binder.
    shape: Option<&'a Term>,
    /// Set where a binder cannot stand, although no production says so.
    plain: bool,
    /// The production that the position is in.
    owner: Option<Declaration<'a>>,
}

impl<'a> Slot<'a> {
    fn of(category: Option<Symbol>) -> Slot<'a> {
        Slot { category, plain: true, ..Slot::default() }
    }

    /// A binder may be written whole here, to be opened or substituted in.
    fn opened(self) -> Slot<'a> {
        Slot { category: self.category, ..Slot::default() }
    }

    pub fn is_binder(&self) -> Option<bool> {
        match self.shape {
            Some(shape) => Some(matches!(shape.kind, TermKind::Bind { .. })),
            None => self.plain.then_some(false),
        }
    }
}

pub(crate) struct Sorts<'a> {
    signature: &'a Signature,
    item: ItemId,
    /// In a production, each occurrence of a metavariable is independent.
    in_rule: bool,
    /// What its positions say of each metavariable, and the first of them.
    pub positions: FxHashMap<Symbol, (Slot<'a>, &'a Term)>,
    pub faults: Vec<Fault>,
}

pub(crate) fn of_rule<'a>(signature: &'a Signature, rule: &'a Rule) -> Sorts<'a> {
    let mut sorts = Sorts::new(signature, rule.id, true);
    if signature.is_classic() {
        sorts.formula(&rule.conclusion, Slot::of);
        // A premise may step a whole binder, which is to step under it.
        let opened = |category| Slot::of(category).opened();
        rule.premises.iter().for_each(|premise| premise.walk(&mut |part| sorts.formula(part, opened)));
        sorts.missing_binder(rule);
    }
    sorts
}

/// Checks the lines that pick from another category: `Value`, `Error` and `Context`.
pub(crate) fn check_grammar(signature: &Signature) -> Vec<Fault> {
    let lines = signature.grammar.categories.iter();
    let mut faults = Vec::new();
    for line in lines.filter(|line| signature.is_classic() && signature.is_subset(line.name)) {
        let base = Some(signature.base(line.name)).filter(|base| *base != line.name);
        for production in &line.productions {
            let Some((name, _)) = production.term.as_cons() else { continue };
            // What only a subset has is judged with the rules, which may build it at run time.
            if signature.declarations(name).next().is_some() || signature.is_context(line.name) {
                let mut sorts = Sorts::new(signature, production.origin.item, false);
                sorts.term(&production.term, Slot::of(base.filter(|_| !signature.is_context(line.name))));
                faults.append(&mut sorts.faults);
            }
        }
    }
    faults
}

impl<'a> Sorts<'a> {
    fn new(signature: &'a Signature, item: ItemId, in_rule: bool) -> Sorts<'a> {
        Sorts { signature, item, in_rule, positions: FxHashMap::default(), faults: Vec::new() }
    }

    fn declared(&self, category: &str) -> Option<Symbol> {
        self.signature.grammar.category(category).map(|line| line.name)
    }

    fn formula(&mut self, formula: &'a Formula, state: fn(Option<Symbol>) -> Slot<'a>) {
        let (name, args) = match &formula.kind {
            FormulaKind::Judgment(name, args) => (*name, args.as_slice()),
            FormulaKind::Relation(_, left, right) => {
                return [left, right].into_iter().for_each(|side| self.term(side, Slot::default()));
            }
            _ => return,
        };
        match (name.as_str(), args) {
            (role::TYPE_OF, [environment, subject, assigned]) => self.typing(environment, subject, assigned),
            (role::SUBTYPE, _) => args.iter().for_each(|side| self.term(side, self.type_slot(side).opened())),
            (VALUE_JUDGMENT, [term]) => self.term(term, Slot::of(self.signature.programs).opened()),
            (role::STEP | NO_STEP_JUDGMENT, _) => self.step(formula, name, args, state),
            _ => self.predicate(formula, name, args),
        }
    }

    fn typing(&mut self, environment: &'a Term, subject: &'a Term, assigned: &'a Term) {
        let extension = environment.as_cons().map(|(name, args)| (name.as_str(), args));
        if let Some((TERM_EXTENSION, [bound])) = extension {
            self.term(bound, self.type_slot(bound));
        }
        // Statements, and types with their kinds, may use the same turnstile.
        let slots = (Slot::of(self.evident_sort(subject)), self.type_slot(assigned));
        // An extension opens the subject, and the type too if that is a binder.
        let slots = if extension.is_some() { (slots.0.opened(), slots.1.opened()) } else { slots };
        self.term(subject, slots.0);
        self.term(assigned, slots.1);
    }

    /// Where a type is due, so may be a kind, a scheme or an effect: anything but an expression.
    fn type_slot(&self, term: &Term) -> Slot<'a> {
        let is_program = |sort| self.signature.holds_programs(sort);
        let may_be_other = match term.as_cons() {
            Some((name, _)) => self
                .signature
                .declarations(name)
                .any(|found| !is_program(found.line.name) && found.line.name != role::TYPE),
            None => self.evident_sort(term).is_none_or(|sort| !is_program(sort) && sort != role::TYPE),
        };
        Slot::of(self.declared(role::TYPE).filter(|_| !may_be_other))
    }

    fn step(
        &mut self,
        formula: &'a Formula,
        name: Symbol,
        args: &'a [Term],
        state: fn(Option<Symbol>) -> Slot<'a>,
    ) {
        if self.relation(name).is_some_and(|places| places.len() == args.len()) {
            return self.predicate(formula, name, args);
        }
        let is_labelled = args.len() == 3 || name == NO_STEP_JUDGMENT;
        let is_small_step = is_labelled || self.signature.has_frames();
        let mut slots = vec![state(None); args.len()];
        if is_labelled && args.len() > 1 {
            slots[1] = Slot::of(self.declared("Label"));
        }
        // A big step may end in a result of another sort.
        if name == role::STEP && is_small_step {
            for place in 0..args.len() / 2 {
                slots[place + args.len().div_ceil(2)] = state(self.evident_sort(&args[place]));
            }
        }
        args.iter().zip(slots).for_each(|(arg, slot)| self.term(arg, slot));
    }

    fn predicate(&mut self, formula: &'a Formula, name: Symbol, args: &'a [Term]) {
        let places = self.relation(name);
        if let Some(places) = places.filter(|places| places.len() != args.len()) {
            let message = format!(
                "`{name}` takes {}, but here it has {}",
                counted(places.len(), "argument"),
                args.len()
            );
            let names: Vec<String> = places.iter().map(|place| self.signature.show(place)).collect();
            let help = format!("`{RELATION}` declares it as `({name} {})`", names.join(" "));
            self.faults.push(Fault::new(ARGUMENT_COUNT, self.item.at(formula.node), message).help(help));
        }
        let places = places.filter(|places| places.len() == args.len()).unwrap_or_default();
        for (index, arg) in args.iter().enumerate() {
            let category = places.get(index).and_then(Term::as_var).and_then(|var| self.declared(&var.name));
            self.term(arg, Slot::of(category).opened());
        }
    }

    fn relation(&self, name: Symbol) -> Option<&'a [Term]> {
        let mut declared =
            self.signature.grammar.productions(RELATION).filter_map(|found| found.term.as_cons());
        declared.find(|(found, _)| *found == name).map(|(_, places)| places)
    }

    /// The sort of a term whose constructor has only one, or of a metavariable with a telling name.
    fn evident_sort(&self, term: &Term) -> Option<Symbol> {
        let sort = match &term.kind {
            TermKind::Var(var) => self.hint(*var)?,
            TermKind::Cons(name, args) => {
                let fitting =
                    self.signature.declarations(*name).filter(|found| found.args().len() == args.len());
                let mut sorts = fitting.map(|found| found.line.name);
                sorts.next().filter(|first| sorts.all(|other| other == *first))?
            }
            _ => return None,
        };
        Some(self.widest(sort))
    }

    /// A term of a category that `Expression` includes may step to any expression.
    fn widest(&self, sort: Symbol) -> Symbol {
        let mut wider = self.signature.grammar.categories.iter().map(|line| line.name);
        let includes =
            |outer: &Symbol| self.signature.fits(sort, *outer) && !self.signature.fits(*outer, sort);
        self.signature.base(wider.find(includes).unwrap_or(sort))
    }

    fn hint(&self, var: Var) -> Option<Symbol> {
        let category = self.signature.grammar.category_of(var)?;
        let stem = var.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '\'' || c == '_');
        let has_root = |line: &Category| line.name == category && line.roots.iter().any(|root| *root == stem);
        (var.name == "v" || self.signature.grammar.categories.iter().any(has_root)).then_some(category)
    }

    fn term(&mut self, term: &'a Term, slot: Slot<'a>) {
        match &term.kind {
            _ if self.faults.len() >= MOST_FAULTS => {}
            TermKind::Var(var) => self.variable(term, *var, slot),
            TermKind::Cons(name, args) => self.constructor(term, *name, args, slot),
            TermKind::Bind { sort, body, .. } => self.binder(term, *sort, body, slot),
            TermKind::Subst { body, new, old, .. } => {
                self.substitution(term, body, new, old);
                self.term(body, slot.opened());
                self.term(new, Slot::of(None));
            }
            _ => term.for_each_child(&mut |child| self.term(child, Slot::default())),
        }
    }

    /// Any letter may follow the `/`, but not a constructor, and not the two sides swapped.
    fn substitution(&mut self, term: &Term, body: &Term, new: &Term, old: &Term) {
        if is_name(old) || !(is_name(new) || old.as_cons().is_some()) {
            return;
        }
        let [body, new, old] = [body, new, old].map(|part| self.signature.show(part));
        let message = format!("this replaces `{old}` by `{new}`, but only a variable can be replaced");
        let help = format!("the new term goes first, as in `{body}[{old}/x]`");
        self.faults.push(Fault::new(ARGUMENT_SORT, self.item.at(term.node), message).help(help));
    }

    /// A substitution in an argument that binds nothing, in a rule that has no variable of its own.
    fn missing_binder(&mut self, rule: &'a Rule) {
        let (mut names, mut replaced, mut found) = (0, 0, None);
        rule.conclusion.walk_terms(&mut |term| match &term.kind {
            TermKind::Subst { body, old, .. } if is_name(old) => {
                replaced += 1;
                let slot = body.as_var().and_then(|var| self.positions.get(&var.name)).map(|(slot, _)| slot);
                let plain = slot.filter(|slot| slot.is_binder() == Some(false));
                found = found.or(plain.and_then(|slot| Some((term, body, old, slot.owner?, slot.shape?))));
            }
            _ => names += usize::from(is_name(term)),
        });
        let Some((term, body, old, owner, shape)) = found.filter(|_| names == replaced) else { return };
        if self.faults.is_empty() && rule.premises.iter().all(|premise| !premise.any_term(is_name)) {
            let [body, old, production, shape] =
                [body, old, &owner.production.term, shape].map(|part| self.signature.show(part));
            let message =
                format!("this replaces `{old}` in `{body}`, but `{production}` binds no variable there");
            self.faults.push(
                Fault::new(ARGUMENT_SORT, self.item.at(term.node), message)
                    .help(format!("write that argument of the production as `({old}){shape}`"))
                    .related(owner.production.origin, "the production"),
            );
        }
    }

    fn binder(&mut self, term: &'a Term, sort: Symbol, body: &'a Term, slot: Slot<'a>) {
        let shape = match slot.shape.map(|shape| &shape.kind) {
            Some(TermKind::Bind { sort: due, body: shape, .. }) if *due == sort => Some(&**shape),
            None if !slot.plain => None,
            _ => {
                let found = if sort == Grammar::TERM_NAMES {
                    "binds a term variable"
                } else {
                    "binds a type variable"
                };
                self.mismatch(term, found, slot);
                None
            }
        };
        self.term(body, Slot { shape, plain: false, ..slot });
    }

    fn variable(&mut self, term: &'a Term, var: Var, slot: Slot<'a>) {
        if is_name(term) {
            return;
        }
        // In a context, `e` and `E` stand for any argument at all.
        let hint = self.hint(var).filter(|hint| self.in_rule || Some(*hint) != self.signature.programs);
        let is_hole = hint.is_some_and(|hint| self.signature.is_context(hint));
        if let Some((hint, due)) = hint.zip(slot.category) {
            let is_known = self.signature.grammar.category(&self.signature.base(hint)).is_some();
            // A context may reach into statements or lists of arguments, but not into a type.
            let may_hold_hole = is_hole && due != role::TYPE;
            if is_known && !may_hold_hole && !self.signature.overlap(hint, due) {
                return self.mismatch(term, &format!("is {}", a(&hint)), slot);
            }
        }
        if slot.is_binder() == Some(true) && hint.is_some_and(|hint| self.signature.is_subset(hint)) {
            return self.mismatch(term, "has no binder", slot);
        }
        if self.in_rule {
            self.record(term, var, slot);
        }
    }

    /// Holds the positions of one metavariable to one sort.
    fn record(&mut self, term: &'a Term, var: Var, slot: Slot<'a>) {
        let (known, first) = self.positions.entry(var.name).or_insert((slot, term));
        let (name, first_at) = (var.name, self.item.at(first.node));
        let sorts =
            known.category.zip(slot.category).filter(|(one, other)| !self.signature.overlap(*one, *other));
        let (message, help) = match (sorts, known.is_binder(), slot.is_binder()) {
            (Some((one, other)), ..) => (
                format!("`{name}` stands for {} here, but for {} before", a(&other), a(&one)),
                "check the order of the arguments, or use two metavariables".to_owned(),
            ),
            (_, Some(true), Some(false)) => (
                format!("`{name}` stands for a binder, but here its variable is not bound"),
                format!("substitute for the variable, as in `{name}[V/x]`, or extend `Gamma` with it"),
            ),
            (_, Some(false), Some(true)) => (
                format!("`{name}` stands for a binder here, but for a plain term before"),
                format!("write the binder, as in `(x){name}`"),
            ),
            _ => {
                let category = known.category.or(slot.category);
                if known.is_binder().is_none() {
                    (*known, *first) = (slot, term);
                }
                known.category = category;
                return;
            }
        };
        let fault = Fault::new(ARGUMENT_SORT, self.item.at(term.node), message);
        self.faults.push(fault.help(help).related(first_at, format!("the earlier `{name}`")));
    }

    fn constructor(&mut self, term: &'a Term, name: Symbol, args: &'a [Term], slot: Slot<'a>) {
        let signature = self.signature;
        let fits = |found: &Declaration| slot.category.is_none_or(|due| signature.fits(found.line.name, due));
        let rank = |found: &Declaration| {
            let misfits =
                || found.args().iter().zip(args).filter(|(shape, arg)| !self.may_fill(shape, arg)).count();
            (!fits(found), found.args().len() != args.len(), misfits())
        };
        let mut declarations = signature.declarations(name);
        let best = match declarations.clone().nth(1) {
            Some(_) => declarations.min_by_key(rank),
            None => declarations.next(),
        };
        // A namesake of another sort and another arity is not what was meant.
        let Some(found) = best.filter(|found| fits(found) || found.args().len() == args.len()) else {
            self.undeclared(term, name, slot);
            return args.iter().for_each(|arg| self.term(arg, Slot::default()));
        };
        if !fits(&found) {
            self.mismatch(term, &format!("is {}", a(&found.line.name)), slot);
        } else if slot.is_binder() == Some(true) {
            self.mismatch(term, "has no binder", slot);
        }
        if found.args().len() != args.len() {
            let due = counted(found.args().len(), "argument");
            let message = format!("`{name}` takes {due}, but here it has {}", args.len());
            let help =
                format!("`{}` declares it as `{}`", found.line.name, signature.show(&found.production.term));
            let fault = Fault::new(ARGUMENT_COUNT, self.item.at(term.node), message).help(help);
            self.faults.push(fault.related(found.production.origin, "the production"));
            return args.iter().for_each(|arg| self.term(arg, Slot::default()));
        }
        for (shape, arg) in found.args().iter().zip(args) {
            let category = self.slot_category(shape);
            // A position that the production leaves to an undeclared letter may hold a binder.
            let shape = Some(shape).filter(|shape| category.is_some() || shape.as_var().is_none());
            self.term(arg, Slot { category, shape, plain: false, owner: Some(found) });
        }
    }

    fn slot_category(&self, shape: &Term) -> Option<Symbol> {
        match &shape.kind {
            TermKind::Bind { body, .. } => self.slot_category(body),
            _ => self.signature.category(shape).and_then(|category| self.declared(&category)),
        }
    }

    fn may_fill(&self, shape: &Term, arg: &Term) -> bool {
        let sorts = self.slot_category(shape).zip(self.evident_sort(arg));
        sorts.is_none_or(|(due, found)| self.signature.overlap(found, due))
    }
}

/// Whether the term is `x` or `X`.
fn is_name(term: &Term) -> bool {
    term.as_var().is_some_and(|var| var.name == Grammar::TERM_NAMES || var.name == Grammar::TYPE_NAMES)
}

/// "an `Expression`"
fn a(category: &str) -> String {
    format!("{} `{category}`", article(category))
}
