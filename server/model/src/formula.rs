//! Formulas: premises, conclusions, guards and the claims of tests.

use crate::{Bounds, NodeId, Symbol, Term, Var};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub node: NodeId,
    pub kind: FormulaKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FormulaKind {
    /// Broken text, already reported.
    Missing,
    /// The terms are in the order in which the judgment's places are written.
    Judgment(Symbol, Vec<Term>),
    /// `e ⟶* e'`: zero or more steps of a judgment whose outputs have the sorts of its inputs.
    Steps(Symbol, Vec<Term>),
    Relation(Relation, Box<Term>, Box<Term>),
    /// The term belongs to the category.
    Is(Box<Term>, Symbol),
    /// The term evaluates to the boolean `true`.
    Holds(Box<Term>),
    /// A metavariable that occurs nowhere else in the rule is quantified inside the negation.
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Exists(Vec<Var>, Box<Formula>),
    /// `F for i ∈ 1..n`
    For(Box<Formula>, Box<Bounds>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// An element of a sequence, set or bag; a key of a map or an environment.
    In,
    /// With a name that nothing else determines on its left, it picks one fresh name.
    NotIn,
    /// Of sets, bags or maps.
    Subset,
    /// `x # e`: the name is not free in the term. It picks a fresh name as `NotIn` does.
    /// `x fresh` has a `Tuple` of all that the rule is given on its right.
    Fresh,
}

impl Relation {
    /// The comparison that holds where this one does not.
    pub fn opposite(self) -> Option<Relation> {
        use Relation::*;
        let pairs = [(Equal, Unequal), (Less, AtLeast), (Greater, AtMost)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == self).map(|pair| pair.1)
    }
}

/// `∀x ∈ S. F` or `F implies G`: the claim holds wherever the domain does.
#[derive(Clone, Copy, Debug)]
pub struct Every<'a> {
    pub bound: &'a [Var],
    pub domain: &'a Formula,
    pub claim: &'a Formula,
}

impl FormulaKind {
    pub fn relation(relation: Relation, left: Term, right: Term) -> FormulaKind {
        FormulaKind::Relation(relation, Box::new(left), Box::new(right))
    }

    /// An [`Every`] is kept as `not ∃bound. domain ∧ not claim`.
    pub fn every(bound: Vec<Var>, domain: Formula, claim: Formula, node: NodeId) -> FormulaKind {
        let placed = |kind| Box::new(Formula { node, kind });
        let exception = FormulaKind::And(vec![domain, *placed(FormulaKind::Not(Box::new(claim)))]);
        FormulaKind::Not(placed(FormulaKind::Exists(bound, placed(exception))))
    }
}

impl From<FormulaKind> for Formula {
    fn from(kind: FormulaKind) -> Formula {
        Formula { node: NodeId::WHOLE, kind }
    }
}

/// Writes the shared and the mutable traversal from one list of cases.
macro_rules! terms {
    ($name:ident $(<$life:lifetime>)?, $($mutable:tt)?) => {
        /// Calls `visit` on each outermost term, those of subformulas too, from left to right.
        pub fn $name$(<$life>)?(&$($life)? $($mutable)? self, visit: &mut dyn FnMut(&$($life)? $($mutable)? Term)) {
            use FormulaKind::*;
            match &$($mutable)? self.kind {
                Missing => {}
                Judgment(_, terms) | Steps(_, terms) => {
                    for term in terms {
                        visit(term);
                    }
                }
                Relation(_, left, right) => {
                    visit(left);
                    visit(right);
                }
                Is(term, _) | Holds(term) => visit(term),
                Not(inner) | Exists(_, inner) => inner.$name(visit),
                And(parts) | Or(parts) => {
                    for part in parts {
                        part.$name(visit);
                    }
                }
                For(inner, bounds) => {
                    inner.$name(visit);
                    visit(&$($mutable)? bounds.from);
                    visit(&$($mutable)? bounds.to);
                }
            }
        }
    };
}

impl Formula {
    pub fn relation(relation: Relation, left: Term, right: Term) -> Formula {
        FormulaKind::relation(relation, left, right).into()
    }

    terms!(for_each_term<'a>,);
    terms!(for_each_term_mut, mut);

    /// Calls `visit` on this formula and on all its subformulas, parents first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Formula)) {
        visit(self);
        match &self.kind {
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
                inner.walk(visit)
            }
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter().for_each(|part| part.walk(visit))
            }
            _ => {}
        }
    }

    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Formula)) {
        visit(self);
        match &mut self.kind {
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
                inner.walk_mut(visit)
            }
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter_mut().for_each(|part| part.walk_mut(visit))
            }
            _ => {}
        }
    }

    /// Whether `test` holds of this formula or of a subformula.
    pub fn any(&self, test: impl Fn(&Formula) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    /// Whether `test` holds of some term or subterm.
    pub fn any_term(&self, test: impl Fn(&Term) -> bool) -> bool {
        let mut found = false;
        self.for_each_term(&mut |term| found = found || term.any(&test));
        found
    }

    /// Calls `visit` on every term and subterm.
    pub fn walk_terms<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        self.for_each_term(&mut |term| term.walk(visit));
    }

    /// The parts of a conjunction, however it nests, and under `∃` too.
    pub fn conjuncts(&self) -> Vec<&Formula> {
        self.conjuncts_but(|_| false)
    }

    /// Likewise, but what `is_whole` holds of is not taken apart.
    pub fn conjuncts_but(&self, is_whole: fn(&Formula) -> bool) -> Vec<&Formula> {
        match &self.kind {
            _ if is_whole(self) => vec![self],
            FormulaKind::And(parts) => parts.iter().flat_map(|part| part.conjuncts_but(is_whole)).collect(),
            FormulaKind::Exists(_, inner) => inner.conjuncts_but(is_whole),
            _ => vec![self],
        }
    }

    pub fn as_every(&self) -> Option<Every<'_>> {
        let FormulaKind::Not(inner) = &self.kind else { return None };
        let FormulaKind::Exists(bound, exception) = &inner.kind else { return None };
        let FormulaKind::And(parts) = &exception.kind else { return None };
        let [domain, Formula { kind: FormulaKind::Not(claim), .. }] = &parts[..] else { return None };
        Some(Every { bound, domain, claim })
    }

    pub fn as_judgment(&self) -> Option<(Symbol, &[Term])> {
        match &self.kind {
            FormulaKind::Judgment(name, args) => Some((*name, args)),
            _ => None,
        }
    }
}
