//! The rules that search a list of entries, such as `G ::= empty | G , x : T`. The newest entry for a key wins.

use model::{Formula, FormulaKind, Grammar, Prim, Production, Relation, Symbol, Term, TermKind, Var};

use super::conditions::{Case, words};

pub(super) struct List {
    /// The condition's name, for the rules that call it again.
    condition: Symbol,
    whole: Var,
    empties: Vec<Term>,
    entries: Vec<Entry>,
    /// Whether the machine's own lookup finds its entries.
    is_environment: bool,
}

/// One way to add to the list.
struct Entry {
    /// The longer list, over [`List::whole`] and the parts.
    pattern: Term,
    /// The key comes first.
    parts: Vec<Var>,
    words: Vec<String>,
}

impl List {
    /// `sought` are the places of the condition.
    pub fn of(grammar: &Grammar, condition: Symbol, whole: Var, sought: &[Var]) -> Option<List> {
        let sort = whole.category?;
        let is_environment = grammar.category(&sort)?.environment;
        let mut list = List { condition, whole, empties: Vec::new(), entries: Vec::new(), is_environment };
        for production in grammar.productions(&sort) {
            let (name, slots) = flat(production)?;
            if slots.is_empty() {
                list.empties.push(production.term.unplaced());
                continue;
            }
            let (older, parts): (Vec<Var>, Vec<Var>) =
                slots.iter().partition(|slot| slot.category == Some(sort));
            if older.len() != 1 || parts.is_empty() {
                return None;
            }
            let pattern = |part: &dyn Fn(Var) -> Term| {
                let slot = |&slot: &Var| if slot == older[0] { Term::from(whole) } else { part(slot) };
                Term::from(TermKind::Cons(name, slots.iter().map(slot).collect()))
            };
            // In `G , assumption` the forms of an assumption are the entries, unless a whole one is sought.
            let is_sought = sought.len() == 2 && sought[0].category == parts[0].category;
            let inner = parts[0].category.filter(|_| parts.len() == 1 && !is_sought);
            let forms: Vec<&Production> = inner.iter().flat_map(|sort| grammar.productions(sort)).collect();
            if forms.is_empty() {
                list.entries.push(Entry::new(production, pattern(&|slot| Term::from(own(slot))), &parts)?);
            }
            for form in forms {
                let (name, parts) = flat(form)?;
                let entry = TermKind::Cons(name, parts.iter().map(|part| Term::from(own(*part))).collect());
                list.entries.push(Entry::new(form, pattern(&|_| entry.clone().into()), &parts)?);
                list.is_environment = false;
            }
        }
        (!list.empties.is_empty() && !list.entries.is_empty()).then_some(list)
    }

    /// `x : T in G`, whose entry is `written` so and whose list comes last, or `G ( x ) = T`. Where the
    /// first part is a term, as in `S <: T in C`, the list is a set, and no entry `hides` another.
    pub fn lookup(
        &self,
        parts: &[Var],
        written: &[&str],
        comes_last: bool,
        hides: bool,
    ) -> Option<Vec<Case>> {
        let sorts = |parts: &[Var]| parts.iter().map(|part| part.category).collect::<Vec<_>>();
        let fitting: Vec<&Entry> =
            self.entries.iter().filter(|it| sorts(&it.parts) == sorts(parts)).collect();
        let alike = |entry: &&&Entry| entry.words.windows(written.len().max(1)).any(|run| run == written);
        let wanted = match fitting[..] {
            [only] if written.is_empty() => only,
            _ => *fitting.iter().find(alike)?,
        };
        let terms = |list: Term, parts: &[Var]| {
            let mut terms: Vec<Term> = parts.iter().copied().map(Term::from).collect();
            terms.insert(if comes_last { parts.len() } else { 0 }, list);
            terms
        };
        if let ([key, value], true) = (parts, self.is_environment && self.keyed(parts[0]).count() == 1) {
            let found = Term::prim(Prim::Lookup, [Term::from(self.whole), Term::from(*key)]);
            let premise = Formula::relation(Relation::Equal, found, Term::from(*value));
            return Some(vec![(vec![premise], terms(Term::from(self.whole), parts))]);
        }
        let older = |entry: &Entry| {
            let differs = (hides && std::ptr::eq(entry, wanted)).then(|| entry.differs(parts[0]));
            let premises = differs.into_iter().chain([self.again(terms(Term::from(self.whole), parts))]);
            (premises.collect(), terms(entry.pattern.clone(), parts))
        };
        let newest = (Vec::new(), terms(wanted.pattern.clone(), &wanted.parts));
        Some(std::iter::once(newest).chain(self.entries.iter().map(older)).collect())
    }

    /// `x in dom ( G )`
    pub fn has_key(&self, key: Var) -> Option<Vec<Case>> {
        self.keyed(key).next()?;
        if self.is_environment {
            return Some(self.of_domain(Relation::In, key));
        }
        let newest = |entry: &Entry| (Vec::new(), vec![Term::from(entry.parts[0]), entry.pattern.clone()]);
        Some(self.keyed(key).map(newest).chain(self.past_other_keys(key)).collect())
    }

    /// `x notin dom ( G )`
    pub fn lacks_key(&self, key: Var) -> Option<Vec<Case>> {
        self.keyed(key).next()?;
        if self.is_environment {
            return Some(self.of_domain(Relation::NotIn, key));
        }
        let ends = self.empties.iter().map(|empty| (Vec::new(), vec![Term::from(key), empty.clone()]));
        Some(ends.chain(self.past_other_keys(key)).collect())
    }

    /// `uniq G`
    pub fn uniqueness(&self) -> Option<Vec<Case>> {
        let longer = |entry: &Entry| {
            let is_new = self.in_domain(Relation::NotIn, entry.parts[0]);
            (vec![is_new, self.again(vec![Term::from(self.whole)])], vec![entry.pattern.clone()])
        };
        let ends = self.empties.iter().map(|empty| (Vec::new(), vec![empty.clone()]));
        self.is_environment.then(|| ends.chain(self.entries.iter().map(longer)).collect())
    }

    fn keyed(&self, key: Var) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.has(key))
    }

    fn again(&self, terms: Vec<Term>) -> Formula {
        FormulaKind::Judgment(self.condition, terms).into()
    }

    fn in_domain(&self, relation: Relation, key: Var) -> Formula {
        Formula::relation(relation, Term::from(key), Term::prim(Prim::Domain, [Term::from(self.whole)]))
    }

    fn of_domain(&self, relation: Relation, key: Var) -> Vec<Case> {
        vec![(vec![self.in_domain(relation, key)], vec![Term::from(key), Term::from(self.whole)])]
    }

    fn past_other_keys(&self, key: Var) -> impl Iterator<Item = Case> {
        self.entries.iter().map(move |entry| {
            let differs = entry.has(key).then(|| entry.differs(key));
            let premises =
                differs.into_iter().chain([self.again(vec![Term::from(key), Term::from(self.whole)])]);
            (premises.collect(), vec![Term::from(key), entry.pattern.clone()])
        })
    }
}

impl Entry {
    fn new(production: &Production, pattern: Term, parts: &[Var]) -> Option<Entry> {
        let words = words(&production.notation.as_ref()?.elements)?;
        Some(Entry { pattern, parts: parts.iter().copied().map(own).collect(), words })
    }

    fn has(&self, key: Var) -> bool {
        self.parts.first().is_some_and(|first| first.category == key.category)
    }

    fn differs(&self, key: Var) -> Formula {
        Formula::relation(Relation::Unequal, Term::from(key), Term::from(self.parts[0]))
    }
}

/// A constructor whose arguments are all metavariables.
fn flat(production: &Production) -> Option<(Symbol, Vec<Var>)> {
    let (name, slots) = production.term.as_cons()?;
    Some((name, slots.iter().map(Term::as_var).collect::<Option<_>>()?))
}

/// A name that no place of a condition has: Ott's suffixes have no subscripts.
fn own(slot: Var) -> Var {
    Var { name: Symbol::new(&format!("{}₀", slot.name)), ..slot }
}
