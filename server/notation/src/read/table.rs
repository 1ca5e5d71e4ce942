//! A grammar compiled for the chart parser: rules over terminals and sorts.

use model::{Element, Grammar, Prim, Relation, Sequence, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

use super::index::Index;
use super::{Mode, Signature};
use crate::levels::{FREE, Fixity, Level, adjoining, fixities, solid};
use crate::sorts::{Kind, Sort, Sorts};
use crate::spelling::DOTS;

pub type Terminal = u32;
pub type RuleId = u32;
/// Of two readings the cheaper wins, and two that cost the same are an ambiguity.
pub type Cost = i32;

pub const END: Terminal = 0;
pub const MODES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Token(Terminal),
    Slot(Slot),
}

impl Part {
    pub fn terminal(&self) -> Option<Terminal> {
        match self {
            Part::Token(terminal) => Some(*terminal),
            Part::Slot(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Slot {
    pub sort: Sort,
    /// What an unknown in this slot ranges over.
    pub category: Option<Symbol>,
    /// The loosest edges that the operand may have.
    pub left: Level,
    pub right: Level,
    pub optional: bool,
    /// `_` does not fit, for nothing would say which form is meant.
    pub known: bool,
    /// The operand may not end in an `if` without `else`: that one takes the `else`.
    pub finished: bool,
}

impl From<Sort> for Slot {
    fn from(sort: Sort) -> Slot {
        Slot { sort, category: None, left: FREE, right: FREE, optional: false, known: false, finished: false }
    }
}

/// What a rule makes of its operands.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Action {
    /// Its one operand: parentheses, or a whole text.
    Same,
    Production(Box<Template>),
    /// The first row of a list, or one more.
    Row {
        first: bool,
    },
    Dots,
    /// `ei^{i∈1..n}`: the row before it is a range.
    Over,
    Constant(TermKind),
    Prim(Prim),
    Call(Symbol),
    /// `e[v/x]`, or `e[x := v]`.
    Subst(model::Spelling),
    Plug,
    /// A map, a set or a bag.
    Collection(Kind),
    /// A map with more entries.
    Entries(Prim),
    /// An ordered environment with a range of entries: the older one, and the cells of the two ends.
    EntryRange,
    Judgment {
        name: Symbol,
        steps: bool,
    },
    Relations(Vec<Relation>),
    InRange,
    HasEntry,
    Is {
        category: Symbol,
        negated: bool,
    },
    Holds,
    Not,
    And,
    Or,
    Exists,
    For,
    /// `F1 ... Fn`
    Each,
    /// Its operands, for the caller to sort out.
    Operands,
    Shorthand(Shorthand),
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Shorthand {
    Implies,
    /// `∀x ∈ S. F`, or `F for x ∈ S`.
    ForAll {
        domain_first: bool,
    },
    /// `∀x. F`
    Generalised,
    /// `∀i ∈ 1..n. F`
    ForIndex,
    Fresh,
    /// `x, y ∉ S`
    EachName(Relation),
    /// `t ∈ t1, ..., tn`
    Among {
        negated: bool,
    },
    /// `S ≮: T`. Places that are not written match anything.
    Negated {
        name: Symbol,
        places: usize,
    },
    /// `[v/x]e`
    PrefixSubst(model::Spelling),
    /// `S ∖ x`
    Without(Kind),
    /// A judgment without the place that stands alone beside its `=`.
    Side {
        name: Symbol,
        place: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Template {
    pub term: Term,
    /// For each slot, its variable or the families of its sequence.
    pub names: Vec<Vec<Symbol>>,
}

/// How the sort of a reading is found.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Sorting {
    Fixed,
    /// It is that of the first operand.
    Carried,
    /// It is fixed, and the two operands must be of sorts that overlap.
    Comparing,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub sort: Sort,
    pub sorting: Sorting,
    pub parts: Vec<Part>,
    pub action: Action,
    pub fixity: Fixity,
    /// By mode. `None` where the rule does not apply.
    pub costs: [Option<Cost>; MODES],
    /// Whether the user declared it.
    pub declared: bool,
    /// It makes a term of an integer, a string or a boolean, and is not written at all.
    pub injects: bool,
    /// Another production continues it, as `if … else` does `if`.
    pub dangles: bool,
    /// How much deeper than its operands its term is.
    pub depth: u32,
}

impl Rule {
    pub fn new(sort: Sort, parts: Vec<Part>, action: Action) -> Rule {
        Rule {
            sort,
            sorting: Sorting::Fixed,
            parts,
            action,
            fixity: Fixity::default(),
            costs: [Some(0); MODES],
            declared: false,
            injects: false,
            dangles: false,
            depth: 1,
        }
    }

    /// Limits the operands at the edges.
    pub fn fixity(mut self, fixity: Fixity) -> Rule {
        self.fixity = fixity;
        if let Some(Part::Slot(slot)) = self.parts.first_mut() {
            slot.right = slot.right.min(fixity.first_limit());
        }
        if let Some(Part::Slot(slot)) = self.parts.last_mut() {
            slot.left = slot.left.min(fixity.last_limit());
        }
        self
    }

    pub fn slots(&self) -> impl DoubleEndedIterator<Item = &Slot> {
        self.parts.iter().filter_map(|part| match part {
            Part::Slot(slot) => Some(slot),
            Part::Token(_) => None,
        })
    }

    /// The parts that can come first, once those before them are left out.
    pub fn leading(&self) -> impl Iterator<Item = (usize, &Part)> {
        let optional = self.parts.iter().take_while(|part| matches!(part, Part::Slot(slot) if slot.optional));
        self.parts.iter().enumerate().take(optional.count() + 1)
    }
}

/// Whose a terminal is. A later kind includes the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    BuiltIn,
    Judgment,
    /// If it is a word, no name may be spelt like it.
    Production,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Sort(Sort),
    Clause(Symbol),
    State,
}

#[derive(Debug)]
pub struct Table {
    pub sorts: Sorts,
    pub rules: Vec<Rule>,
    pub terminals: Vec<(Symbol, Owner)>,
    terminal_ids: FxHashMap<Symbol, Terminal>,
    pub goals: FxHashMap<Goal, Vec<RuleId>>,
    /// For each sort that can be written as nothing, a rule that says so.
    pub empty: FxHashMap<Sort, RuleId>,
    /// The names that productions bind by themselves, as `this`, with their categories.
    pub constants: FxHashMap<&'static str, Symbol>,
    pub index: Index,
    /// The cost of an operand that is written as nothing.
    pub omission: Cost,
}

impl Table {
    /// The sorts of the grammar, and no rules.
    pub fn bare(grammar: &Grammar) -> Table {
        Table {
            sorts: Sorts::new(grammar),
            rules: Vec::new(),
            terminals: vec![("".into(), Owner::BuiltIn)],
            terminal_ids: FxHashMap::default(),
            goals: FxHashMap::default(),
            empty: FxHashMap::default(),
            constants: FxHashMap::default(),
            index: Index::default(),
            omission: 1,
        }
    }

    /// With no signatures at all it reads only patterns: the productions of subsets.
    pub fn new(grammar: &Grammar, signatures: Option<&[Signature]>) -> Table {
        let mut table = Table::bare(grammar);
        table.add_productions(grammar);
        table.mark_dangling();
        super::forms::add(&mut table, grammar, signatures);
        for sort in table.sorts.all() {
            if table.sorts.is_term(sort) || matches!(sort, Sort::TERM | Sort::FORMULA) {
                let slot = Slot { category: table.sorts.category(sort), ..sort.into() };
                table.add_goal(Goal::Sort(sort), vec![Part::Slot(slot)], Action::Same);
            }
        }
        table.yield_to_separators();
        table.find_empty();
        table.index = Index::new(&table);
        table
    }

    pub fn token(&mut self, text: &str, owner: Owner) -> Part {
        self.interned_token(Symbol::new(text), owner)
    }

    fn interned_token(&mut self, text: Symbol, owner: Owner) -> Part {
        let terminal = *self.terminal_ids.entry(text).or_insert(self.terminals.len() as Terminal);
        match self.terminals.get_mut(terminal as usize) {
            Some((_, known)) => *known = owner.max(*known),
            None => self.terminals.push((text, owner)),
        }
        Part::Token(terminal)
    }

    pub fn owner(&self, text: &str) -> Option<Owner> {
        self.terminal(text).map(|terminal| self.terminals[terminal as usize].1)
    }

    pub fn terminal(&self, text: &str) -> Option<Terminal> {
        self.terminal_ids.get(&text.into()).copied()
    }

    pub fn slot(&self, category: Option<Symbol>) -> Slot {
        Slot { category, ..category.map_or(Sort::TERM, |category| self.sorts.slot(category)).into() }
    }

    pub fn add_goal(&mut self, goal: Goal, mut parts: Vec<Part>, action: Action) {
        parts.push(Part::Token(END));
        self.goals.entry(goal).or_default().push(self.rules.len() as RuleId);
        self.rules.push(Rule { depth: 0, ..Rule::new(Sort::GOAL, parts, action) });
    }

    /// The parts for elements that hold no sequence.
    pub fn plain_parts(&mut self, elements: &[Element], owner: Owner) -> Vec<Part> {
        let part = |element: &Element| match element {
            Element::Token(text) => Some(self.interned_token(*text, owner)),
            Element::Slot(var) => Some(Part::Slot(self.slot(var.category))),
            Element::Sequence(_) | Element::Space => None,
        };
        elements.iter().filter_map(part).collect()
    }

    /// A sort of one or more rows, any of which but the first may be dots.
    pub fn list(&mut self, rows: &[Vec<Part>], separator: &[Part], model: &Rule) -> Slot {
        let sort = self.sorts.list();
        let dots = self.token(DOTS, Owner::BuiltIn);
        let longer = |last: &[Part]| [&[Part::Slot(sort.into())], separator, last].concat();
        let rule = |parts, action| Rule { sort, parts, action, ..model.clone() };
        for row in rows {
            self.rules.push(rule(row.clone(), Action::Row { first: true }));
            self.rules.push(rule(longer(row), Action::Row { first: false }));
        }
        self.rules.push(Rule {
            costs: [Some(0), None, None],
            declared: false,
            ..rule(longer(&[dots]), Action::Dots)
        });
        let [hat, open, within, to, close] =
            ["^", "{", "∈", "..", "}"].map(|text| self.token(text, Owner::BuiltIn));
        let int = Part::Slot(Sort::INT.into());
        let parts = vec![Part::Slot(sort.into()), hat, open, int, within, int, to, int, close];
        self.rules.push(Rule { costs: [Some(0), None, None], declared: false, ..rule(parts, Action::Over) });
        sort.into()
    }

    fn add_productions(&mut self, grammar: &Grammar) {
        let fixities = fixities(grammar, &self.sorts);
        for category in &grammar.categories {
            let sort = self.sorts.of(category.name);
            if self.sorts.kind(sort) != Kind::Syntax {
                continue;
            }
            for production in &category.productions {
                let Some(notation) = &production.notation else { continue };
                let fixity = match &production.term.kind {
                    TermKind::Cons(name, _) => fixities[name],
                    TermKind::Seq(_) => Fixity::default(),
                    _ => continue,
                };
                let mut rule = Rule { declared: true, ..Rule::new(sort, Vec::new(), Action::Same) };
                if notation.runtime || category.runtime {
                    rule.costs[Mode::Program as usize] = None;
                }
                self.add_production(rule, &production.term, &notation.elements, fixity);
            }
        }
    }

    fn add_production(&mut self, mut rule: Rule, term: &Term, elements: &[Element], fixity: Fixity) {
        let solids: Vec<&Element> = solid(elements).collect();
        let (count, mut names) = (solids.len(), Vec::new());
        rule.parts.reserve(count);
        let separators: Vec<_> = (0..count).map(|place| adjoining(&solids, place, fixity)).collect();
        for (place, &element) in solids.iter().enumerate().filter(|(at, _)| !separators.contains(&Some(*at)))
        {
            let part = match element {
                Element::Sequence(sequence) => {
                    names.push(slot_names(&sequence.row));
                    let edge = match place {
                        0 if fixity.opens_left() => Some((fixity.left, fixity.left)),
                        _ if place + 1 == count && fixity.opens_right() => {
                            Some((fixity.right, fixity.right - 1))
                        }
                        _ => None,
                    };
                    let mut list = self.sequence(sequence, edge, &rule);
                    if let Some(at) = separators[place] {
                        list = self.with_separator(list, solids[at], at < place, &rule);
                    }
                    Part::Slot(Slot { optional: count > 1 || term.as_cons().is_none(), ..list })
                }
                Element::Slot(var) => {
                    names.push(vec![var.name]);
                    Part::Slot(self.slot(var.category))
                }
                Element::Token(text) => self.interned_token(*text, Owner::Production),
                Element::Space => continue,
            };
            rule.parts.push(part);
        }
        let is = |part: &Part, text| matches!(part, Part::Token(token) if self.terminals[*token as usize].0 == text);
        let cost = match &rule.parts[..] {
            [Part::Slot(slot)] => {
                rule.injects = matches!(slot.sort, Sort::INT | Sort::STRING | Sort::BOOL);
                2
            }
            // Parentheses around one term group it, and make no tuple of one.
            [open, Part::Slot(_), close] if is(open, "(") && is(close, ")") => 2,
            _ => 0,
        };
        rule.costs = rule.costs.map(|applies| applies.map(|_| cost));
        rule.depth = template_depth(term);
        term.walk(&mut |part| {
            if let TermKind::Name { sort, text } = part.kind {
                self.constants.insert(text.as_str(), sort);
            }
        });
        // The rows of a list at an edge have their own limits.
        let limited = rule.clone().fixity(fixity);
        for (part, limited) in rule.parts.iter_mut().zip(limited.parts) {
            if !matches!(limited, Part::Slot(slot) if self.sorts.kind(slot.sort) == Kind::List) {
                *part = limited;
            }
        }
        let action = Action::Production(Box::new(Template { term: term.unplaced(), names }));
        self.rules.push(Rule { fixity, action, ..rule });
    }

    /// At an edge, a sequence has the level of its production, and a left edge of its own.
    fn sequence(&mut self, sequence: &Sequence, edge: Option<(Level, Level)>, owner: &Rule) -> Slot {
        let mut row = self.plain_parts(&sequence.row, Owner::Production);
        let separator = self.plain_parts(&sequence.separator, Owner::Production);
        let mut model = Rule { parts: Vec::new(), depth: 0, ..owner.clone() };
        if let Some((level, left)) = edge {
            for place in [0, row.len() - 1] {
                if let Part::Slot(slot) = &mut row[place] {
                    (slot.left, slot.right) = (level - 1, level - 1);
                }
            }
            model.fixity.left = left;
        }
        Slot { left: edge.map_or(FREE, |(_, left)| left), ..self.list(&[row], &separator, &model) }
    }

    /// A list and the separator beside it, so that the two can be left out together.
    fn with_separator(&mut self, list: Slot, separator: &Element, leads: bool, owner: &Rule) -> Slot {
        let mut parts = self.plain_parts(std::slice::from_ref(separator), Owner::Production);
        parts.insert(usize::from(leads), Part::Slot(Slot { optional: true, ..list }));
        let sort = self.sorts.list();
        self.rules.push(Rule { sort, parts, action: Action::Same, depth: 0, ..owner.clone() });
        sort.into()
    }

    fn mark_dangling(&mut self) {
        let alike = |first: &Part, second: &Part| match (first, second) {
            (Part::Slot(first), Part::Slot(second)) => first.sort == second.sort,
            _ => first == second,
        };
        // A prefix form starts with a token or with an operand of another sort.
        let start = |rule: &Rule| (rule.sort, rule.parts.first().and_then(Part::terminal));
        let mut by_start: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (id, rule) in self.rules.iter().enumerate() {
            by_start.entry(start(rule)).or_default().push(id);
        }
        for short in 0..self.rules.len() {
            let fixity = self.rules[short].fixity;
            if !fixity.opens_right() || fixity.opens_left() {
                continue;
            }
            let len = self.rules[short].parts.len();
            for &long in &by_start[&start(&self.rules[short])] {
                let (parts, longer) = (&self.rules[short].parts, &self.rules[long]);
                if matches!(longer.parts.get(len), Some(Part::Token(_)))
                    && parts.iter().zip(&longer.parts).all(|(first, second)| alike(first, second))
                    && let Part::Slot(slot) = &mut self.rules[long].parts[len - 1]
                {
                    slot.finished = true;
                    self.rules[short].dangles = true;
                }
            }
        }
    }

    /// Where `,` is an operator too, `[a, b]` still has two elements.
    fn yield_to_separators(&mut self) {
        let continued = self.rules.iter().filter(|rule| rule.action == Action::Dots && rule.parts.len() == 3);
        let separators: Vec<Part> = continued.map(|rule| rule.parts[1]).collect();
        for rule in &mut self.rules {
            let is_operator = matches!(rule.action, Action::Production(_)) && rule.fixity.opens_left();
            if is_operator && rule.parts.get(1).is_some_and(|token| separators.contains(token)) {
                rule.costs = rule.costs.map(|cost| cost.map(|cost| cost + 1));
            }
        }
    }

    /// Marks as optional each slot whose category can be written as nothing.
    fn find_empty(&mut self) {
        loop {
            let before = self.empty.len();
            for (rule, id) in self.rules.iter().zip(0..).filter(|(rule, _)| rule.declared) {
                let absent = |part: &Part| matches!(part, Part::Slot(slot) if slot.optional || self.empty.contains_key(&slot.sort));
                if self.sorts.kind(rule.sort) == Kind::Syntax && rule.parts.iter().all(absent) {
                    for sort in self.sorts.all() {
                        if self.sorts.kind(sort) == Kind::Syntax && self.sorts.within(rule.sort, sort) {
                            self.empty.entry(sort).or_insert(id);
                        }
                    }
                }
            }
            if self.empty.len() == before {
                break;
            }
        }
        let explicit = |rule: &&mut Rule| {
            !matches!(rule.action, Action::Row { .. })
                && (rule.declared || rule.sort == Sort::GOAL || matches!(rule.action, Action::Call(_)))
        };
        for part in self.rules.iter_mut().filter(explicit).flat_map(|rule| &mut rule.parts) {
            if let Part::Slot(slot) = part {
                slot.optional |= self.empty.contains_key(&slot.sort);
            }
        }
    }
}

fn slot_names(elements: &[Element]) -> Vec<Symbol> {
    let name = |element: &Element| match element {
        Element::Slot(var) => Some(var.name),
        _ => None,
    };
    elements.iter().filter_map(name).collect()
}

fn template_depth(term: &Term) -> u32 {
    let mut deepest = None;
    term.for_each_child(&mut |child| deepest = deepest.max(Some(template_depth(child))));
    match term.kind {
        TermKind::Var(_) | TermKind::Member { .. } => 0,
        _ => deepest.unwrap_or(0) + 1,
    }
}
