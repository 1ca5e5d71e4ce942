//! The forms that every language has beside its own: formulas, arithmetic, substitution, maps and sets.

mod collections;
mod shorthands;

use model::{Associativity, Grammar, Judgment, Prim, Relation, Sign, Spelling, Symbol, TermKind, role};

use super::Signature;
use super::table::{Action, Cost, Goal, MODES, Owner, Part, Rule, Slot, Sorting, Table};
use crate::levels::{
    AND, CLOSED, COMPARISON, EXISTS, FOR, Fixity, INFIX, Level, NEGATION, NOT, OR, POSTFIX, relation_token,
};
use crate::print::layout::{arrow, state};
use crate::sorts::{Kind, Sort};

/// Makes a built-in form lose to a declared one that is written alike.
const YIELDS: Cost = 1;
/// Makes it win.
const PREVAILS: Cost = -4;
/// A leading `not` negates, whatever else it could mean.
const NEGATES: Cost = -1000;
const LAST_RESORT: Cost = 8;

const NOT_IN_PROGRAMS: [Option<Cost>; MODES] = [Some(0), Some(0), None];

const ORDERS: [Relation; 4] = [Relation::Less, Relation::AtMost, Relation::Greater, Relation::AtLeast];

struct Forms<'a> {
    table: &'a mut Table,
    grammar: &'a Grammar,
    /// For each sort of maps, the sort that takes `x:T, y:U` too.
    assumptions: Vec<(Sort, Sort)>,
}

pub fn add(table: &mut Table, grammar: &Grammar, signatures: Option<&[Signature]>) {
    let mut forms = Forms { table, grammar, assumptions: Vec::new() };
    forms.groups();
    forms.literals(signatures.unwrap_or(&[]));
    let Some(signatures) = signatures else { return forms.frames() };
    forms.collections();
    forms.numbers();
    forms.substitution();
    forms.contexts();
    forms.environments();
    forms.functions(signatures);
    forms.formulas();
    forms.quantifiers();
    forms.conditions();
    grammar.judgments.iter().for_each(|judgment| forms.judgment(judgment));
    forms.elisions();
}

fn left(level: Level) -> Fixity {
    Fixity::infix(level, Associativity::Left)
}

fn known(sort: Sort) -> Slot {
    Slot { known: true, ..sort.into() }
}

fn optional(slot: Slot) -> Slot {
    Slot { optional: true, ..slot }
}

impl Forms<'_> {
    /// The parts of a shape such as `_ ( _ )`, with a slot for each `_`.
    fn parts(&mut self, shape: &str, slots: &[Slot]) -> Vec<Part> {
        let mut slots = slots.iter().copied();
        let part = |word| match word {
            "_" => slots.next().map(Part::Slot),
            _ => Some(self.table.token(word, Owner::BuiltIn)),
        };
        shape.split(' ').filter_map(part).collect()
    }

    /// Adds a form that rules and tests may use, but not programs.
    fn add(&mut self, sort: Sort, shape: &str, slots: &[Slot], action: Action) -> Added<'_> {
        let parts = self.parts(shape, slots);
        self.table.rules.push(Rule { costs: NOT_IN_PROGRAMS, ..Rule::new(sort, parts, action) });
        let last = self.table.rules.len() - 1;
        Added(&mut self.table.rules[last])
    }

    /// Rows between commas. Each makes the term `depth` deeper.
    fn list_of(&mut self, rows: &[Vec<Part>], depth: u32) -> Slot {
        let comma = self.parts(",", &[]);
        let model = Rule { costs: NOT_IN_PROGRAMS, depth, ..Rule::new(Sort::GOAL, Vec::new(), Action::Same) };
        self.table.list(rows, &comma, &model)
    }

    fn list(&mut self, element: Slot) -> Slot {
        self.list_of(&[vec![Part::Slot(element)]], 0)
    }

    fn sorts_where(&self, test: impl Fn(Kind) -> bool) -> Vec<Sort> {
        self.table.sorts.all().filter(|&sort| test(self.table.sorts.kind(sort))).collect()
    }

    fn slot(&self, category: Symbol) -> Slot {
        self.table.slot(Some(category))
    }

    fn sort_slot(&self, sort: Sort) -> Slot {
        Slot { category: self.table.sorts.category(sort), ..sort.into() }
    }

    fn groups(&mut self) {
        // Filed under `ANY`, which every slot of a term admits.
        let group = self.add(Sort::ANY, "( _ )", &[Sort::GROUP.into()], Action::Same);
        group.cost(YIELDS).sorting(Sorting::Carried).in_programs();
    }

    fn literals(&mut self, signatures: &[Signature]) {
        let sorts = &self.table.sorts;
        let categories = self.grammar.categories.iter().map(|category| Some(category.name));
        let mentioned =
            signatures.iter().flat_map(|signature| signature.parameters.iter().chain([&signature.result]));
        if categories.chain(mentioned.copied()).flatten().any(|category| sorts.of(category) == Sort::BOOL) {
            for value in [true, false] {
                let literal =
                    self.add(Sort::BOOL, &value.to_string(), &[], Action::Constant(TermKind::Bool(value)));
                literal.cost(YIELDS).in_programs();
            }
        }
        if self.grammar.categories.iter().any(|category| category.subset_of.is_some()) {
            for shape in ["[ ]", "□"] {
                self.add(Sort::ANY, shape, &[], Action::Constant(TermKind::Hole)).cost(LAST_RESORT);
            }
        }
    }

    fn infix(&mut self, sort: Sort, prim: Prim, operands: [Sort; 2]) {
        for &(_, token, level) in INFIX.iter().filter(|(known, ..)| *known == prim) {
            let slots = operands.map(|operand| self.sort_slot(operand));
            self.add(sort, &format!("_ {token} _"), &slots, Action::Prim(prim)).fixity(left(level));
        }
    }

    fn size(&mut self, sort: Sort) {
        self.add(Sort::INT, "| _ |", &[known(sort)], Action::Prim(Prim::Size)).cost(YIELDS);
    }

    fn relation(&mut self, relation: Relation, slots: [Slot; 2]) -> Added<'_> {
        let shape = format!("_ {} _", relation_token(relation));
        self.add(Sort::FORMULA, &shape, &slots, Action::Relations(vec![relation])).cost(YIELDS)
    }

    fn membership(&mut self, element: Slot, whole: Sort) {
        for relation in [Relation::In, Relation::NotIn] {
            self.relation(relation, [element, self.sort_slot(whole)]);
        }
    }

    fn numbers(&mut self) {
        let (int, boolean) = (self.sort_slot(Sort::INT), self.sort_slot(Sort::BOOL));
        for prim in [Prim::Mul, Prim::Div, Prim::Mod, Prim::Add, Prim::Sub] {
            self.infix(Sort::INT, prim, [Sort::INT; 2]);
        }
        self.add(Sort::INT, "- _", &[int], Action::Prim(Prim::Neg))
            .fixity(Fixity::prefix(NEGATION))
            .cost(YIELDS);
        self.infix(Sort::STRING, Prim::Concat, [Sort::STRING; 2]);
        self.size(Sort::STRING);
        for relation in ORDERS {
            self.relation(relation, [int; 2]);
            self.relation(relation, [known(Sort::STRING); 2]);
        }
        for pair in [&ORDERS[..2], &ORDERS[2..]] {
            for (&first, &second) in
                pair.iter().flat_map(|first| pair.iter().map(move |second| (first, second)))
            {
                let shape = format!("_ {} _ {} _", relation_token(first), relation_token(second));
                self.add(Sort::FORMULA, &shape, &[int; 3], Action::Relations(vec![first, second]));
            }
        }
        self.add(Sort::FORMULA, "_ ∈ _ .. _", &[int; 3], Action::InRange);
        if self.table.rules.iter().any(|rule| rule.action == Action::Constant(TermKind::Bool(true))) {
            for relation in ORDERS.into_iter().chain([Relation::Equal, Relation::Unequal]) {
                let shape = format!("_ {} _", relation_token(relation));
                let comparison = self.add(Sort::BOOL, &shape, &[int; 2], Action::Prim(Prim::Test(relation)));
                comparison.fixity(left(COMPARISON)).cost(LAST_RESORT);
            }
            for (prim, token, level) in
                [(Prim::And, "∧", AND), (Prim::And, "and", AND), (Prim::Or, "∨", OR), (Prim::Or, "or", OR)]
            {
                let shape = format!("_ {token} _");
                self.add(Sort::BOOL, &shape, &[boolean; 2], Action::Prim(prim))
                    .fixity(left(level))
                    .cost(LAST_RESORT);
            }
            for shape in ["¬ _", "not _"] {
                self.add(Sort::BOOL, shape, &[boolean], Action::Prim(Prim::Not))
                    .fixity(Fixity::prefix(NOT))
                    .cost(YIELDS);
            }
        }
    }

    fn builtin_call(&mut self, sort: Sort, name: &str, operand: Slot, prim: Prim) {
        self.add(sort, &format!("{name} ( _ )"), &[operand], Action::Prim(prim)).cost(2 * YIELDS);
    }

    fn substitution(&mut self) {
        let sorts = &self.table.sorts;
        let mut pairs = Vec::new();
        for name in self.sorts_where(|kind| kind == Kind::Name) {
            let holders = self.sorts_where(|kind| kind == Kind::Syntax);
            let holders: Vec<Sort> =
                holders.into_iter().filter(|&holder| sorts.within(name, holder)).collect();
            let holders = if holders.is_empty() { vec![name] } else { holders };
            pairs.extend(holders.into_iter().map(|holder| [self.sort_slot(holder), self.sort_slot(name)]));
        }
        let sequences = self.table.rules.iter().filter_map(|rule| match &rule.action {
            Action::Production(template) if matches!(template.term.kind, TermKind::Seq(_)) => Some(rule.sort),
            _ => None,
        });
        let sequences: Vec<Sort> = sequences.collect();
        let rows: Vec<_> = pairs.iter().map(|pair| self.parts("_ / _", pair)).collect();
        let list = self.list_of(&rows, 0);
        self.other_substitutions(list, Sign::Slash);
        for sign in [Sign::Assign, Sign::MapsTo] {
            let shape = format!("_ {} _", sign.token());
            let rows: Vec<_> = pairs.iter().map(|&[new, old]| self.parts(&shape, &[old, new])).collect();
            let assigned = self.list_of(&rows, 0);
            self.other_substitutions(assigned, sign);
            let action = Action::Subst(Spelling::Common { in_front: false, braces: false, sign });
            // Any form of the language's own that is written alike wins.
            self.add(Sort::ANY, "_ [ _ ]", &[Sort::SYNTAX.into(), assigned], action)
                .fixity(Fixity::postfix(POSTFIX))
                .sorting(Sorting::Carried)
                .cost(LAST_RESORT);
        }
        let mut add = |shape, slots: &[Slot], costs| {
            let rule = self.add(Sort::ANY, shape, slots, Action::Subst(Spelling::default()));
            rule.fixity(Fixity::postfix(POSTFIX)).sorting(Sorting::Carried).0.costs = costs;
        };
        // In a test, `a[i/j]` is more likely the language's own indexing and division.
        add("_ [ _ ]", &[Sort::SYNTAX.into(), list], [Some(PREVAILS), Some(LAST_RESORT), None]);
        for (new, old) in sequences.iter().flat_map(|new| sequences.iter().map(move |old| (*new, *old))) {
            add("_ [ _ / _ ]", &[Sort::SYNTAX.into(), known(new), known(old)], [Some(0), None, None]);
        }
        self.builtin_call(Sort::NAMES, "fv", Sort::TERM.into(), Prim::FreeNames);
        self.builtin_call(Sort::STRING, "text", Sort::TERM.into(), Prim::Text);
        self.relation(Relation::Fresh, [Sort::NAME.into(), Sort::TERM.into()]);
    }

    /// The categories in whose terms the hole of a context stands.
    fn holes(&self, context: Symbol, seen: &mut Vec<Symbol>, found: &mut Vec<Sort>) {
        if seen.contains(&context) {
            return;
        }
        seen.push(context);
        for production in
            self.grammar.productions(&context).filter(|production| production.notation.is_none())
        {
            let sort = self.table.sorts.slot(context);
            production.term.walk(&mut |term| match term.kind {
                TermKind::Hole => {
                    // The hole of a frame may be of another sort than the frame.
                    let other = (!std::ptr::eq(term, &production.term)).then_some(Sort::TERM);
                    for sort in other.into_iter().chain([sort]) {
                        found.extend((!found.contains(&sort)).then_some(sort));
                    }
                }
                TermKind::Var(var) | TermKind::Member { family: var, .. } => {
                    var.category.into_iter().for_each(|inner| self.holes(inner, seen, found));
                }
                _ => {}
            });
        }
    }

    /// `F[E]` in the production of a context.
    fn frames(&mut self) {
        for sort in self.sorts_where(|kind| matches!(kind, Kind::Subset(_))) {
            let plug = self.add(Sort::ANY, "_ [ _ ]", &[known(sort), Sort::TERM.into()], Action::Plug);
            plug.fixity(Fixity::postfix(POSTFIX)).cost(LAST_RESORT);
        }
    }

    fn contexts(&mut self) {
        for sort in self.sorts_where(|kind| matches!(kind, Kind::Subset(_))) {
            let Some(category) = self.table.sorts.category(sort) else { continue };
            let mut holes = Vec::new();
            self.holes(category, &mut Vec::new(), &mut holes);
            for hole in holes {
                let slots = [known(sort), self.sort_slot(hole)];
                let plug = self.add(self.table.sorts.slot(category), "_ [ _ ]", &slots, Action::Plug);
                plug.fixity(Fixity::postfix(POSTFIX)).cost(if hole == Sort::TERM {
                    LAST_RESORT
                } else {
                    PREVAILS
                });
            }
        }
    }

    fn functions(&mut self, signatures: &[Signature]) {
        for Signature { name, parameters, result } in signatures {
            let slots: Vec<Slot> = parameters.iter().map(|category| self.table.slot(*category)).collect();
            let arguments = self
                .parts(&["(", &vec!["_"; slots.len()].join(" , "), ")"].join(" ").replace("  ", " "), &slots);
            let call = match self.mixfix(name, &slots) {
                Some(parts) => parts,
                None => [vec![self.table.token(name, Owner::BuiltIn)], arguments].concat(),
            };
            let result = self.table.slot(*result);
            let sort = if result.sort == Sort::TERM { Sort::ANY } else { result.sort };
            let rule = shorthands::operator(sort, call.clone(), Action::Call(*name));
            self.table.rules.push(Rule { costs: NOT_IN_PROGRAMS, ..rule });
            for shape in ["= _", "= _ when _"] {
                let parts = [call.clone(), self.parts(shape, &[result, Sort::FORMULA.into()])].concat();
                self.table.add_goal(Goal::Clause(*name), parts, Action::Operands);
            }
        }
    }

    fn formulas(&mut self) {
        let (formula, term) = (Slot::from(Sort::FORMULA), Slot::from(Sort::TERM));
        for relation in [Relation::Equal, Relation::Unequal] {
            self.relation(relation, [term; 2]).sorting(Sorting::Comparing);
        }
        self.add(Sort::FORMULA, "_", &[known(Sort::BOOL)], Action::Holds).cost(2 * YIELDS);
        for sort in self.sorts_where(|kind| matches!(kind, Kind::Syntax | Kind::Subset(_) | Kind::Name)) {
            let is_named =
                |name: &Symbol| self.grammar.category(name).is_some_and(|line| !line.is_implicit());
            let Some(category) = self.table.sorts.category(sort).filter(is_named) else { continue };
            let subject =
                if let Kind::Subset(_) = self.table.sorts.kind(sort) { self.slot(category) } else { term };
            let subject = Slot { category: None, ..subject };
            for (token, negated) in [("∈", false), ("∉", true)] {
                let action = Action::Is { category, negated };
                self.add(Sort::FORMULA, &format!("_ {token} {category}"), &[subject], action)
                    .cost(2 * LAST_RESORT);
            }
        }
        self.add(Sort::FORMULA, "not _", &[formula], Action::Not).fixity(Fixity::prefix(NOT)).cost(NEGATES);
        self.add(Sort::FORMULA, "¬ _", &[formula], Action::Not).fixity(Fixity::prefix(NOT)).cost(LAST_RESORT);
        for (shape, action, level) in [
            ("_ ∧ _", Action::And, AND),
            ("_ and _", Action::And, AND),
            ("_ ∨ _", Action::Or, OR),
            ("_ or _", Action::Or, OR),
        ] {
            self.add(Sort::FORMULA, shape, &[formula; 2], action).fixity(left(level));
        }
        let variables = self.list(Slot { left: CLOSED, right: CLOSED, ..term });
        self.add(Sort::FORMULA, "∃ _ . _", &[variables, formula], Action::Exists)
            .fixity(Fixity::prefix(EXISTS));
        for shape in ["_ ... _", "_ , ... , _", "_ ∧ ... ∧ _"] {
            let end = Slot { left: NOT, right: NOT, ..formula };
            self.add(Sort::FORMULA, shape, &[end; 2], Action::Each).0.costs = [Some(YIELDS), None, None];
        }
        let int = Slot::from(Sort::INT);
        for shape in ["_ for _ ∈ _ .. _", "_ for each _ ∈ _ .. _", "_ for all _ ∈ _ .. _"] {
            self.add(Sort::FORMULA, shape, &[formula, int, int, int], Action::For)
                .fixity(Fixity::postfix(FOR));
        }
    }

    fn judgment(&mut self, judgment: &Judgment) {
        let Some(notation) = &judgment.notation else { return };
        let grammar = self.grammar;
        let mut add = |elements: &[model::Element], steps: bool| {
            let mut parts = self.table.plain_parts(elements, Owner::Judgment);
            for part in &mut parts {
                if let Part::Slot(slot) = part
                    && let Some(&(_, wider)) = self.assumptions.iter().find(|(map, _)| *map == slot.sort)
                {
                    slot.sort = wider;
                }
            }
            if !steps {
                self.negated(judgment, elements, &parts);
                self.sides(judgment, elements);
            }
            let action = Action::Judgment { name: judgment.name, steps };
            let rule = Rule::new(Sort::FORMULA, parts, action);
            self.table.rules.push(Rule { declared: true, costs: NOT_IN_PROGRAMS, ..rule });
        };
        add(&notation.elements, false);
        if let Some(starred) = starred(grammar, judgment) {
            add(&starred, true);
        }
        if judgment.name == role::STEP {
            let whole = state(judgment).map(|elements| self.table.plain_parts(elements, Owner::Judgment));
            let first =
                judgment.places.first().map(|place| vec![Part::Slot(self.table.slot(place.var.category))]);
            for parts in whole.clone().into_iter().chain(first.filter(|first| Some(first) != whole.as_ref()))
            {
                self.table.add_goal(Goal::State, parts, Action::Operands);
            }
        }
    }
}

/// The notation of `e ⟶* e'`, if the judgment's outputs can be its inputs again.
fn starred(grammar: &Grammar, judgment: &Judgment) -> Option<Vec<model::Element>> {
    let mut elements = judgment.notation.as_ref()?.elements.clone();
    let arrow = arrow(judgment)?;
    let inputs =
        elements[..arrow].iter().filter(|element| matches!(element, model::Element::Slot(_))).count();
    let categories: Vec<_> = judgment.places.iter().map(|place| place.var.category).collect();
    let model::Element::Token(token) = elements[arrow] else { return None };
    let token = model::Element::Token(format!("{token}*").as_str().into());
    let taken =
        |other: &Judgment| other.notation.as_ref().is_some_and(|other| other.elements.contains(&token));
    if !categories[..inputs].ends_with(&categories[inputs..]) || grammar.judgments.iter().any(taken) {
        return None;
    }
    elements[arrow] = token;
    Some(elements)
}

/// A rule that was just added, to be adjusted.
struct Added<'a>(&'a mut Rule);

impl Added<'_> {
    fn cost(self, cost: Cost) -> Self {
        self.0.costs = self.0.costs.map(|applies| applies.map(|_| cost));
        self
    }

    fn in_rules_only(self) {
        self.0.costs = [self.0.costs[0], None, None];
    }

    fn in_programs(self) {
        self.0.costs = [self.0.costs[0]; MODES];
    }

    fn fixity(self, fixity: Fixity) -> Self {
        *self.0 = self.0.clone().fixity(fixity);
        self
    }

    fn sorting(self, sorting: Sorting) -> Self {
        self.0.sorting = sorting;
        self
    }
}
