//! An obligation, its outcome, and the finding that the two make.

use model::{Fault, Grammar, NodeId, Origin, Term, TermKind};

use crate::{
    Answer, Doubt, Query, Solver,
    check::Reason,
    codes,
    logic::Constructor,
    mould::{Declared, Mould},
    smt::{self, Sexp},
    spell::{self, Speller},
};

/// Something that must be proved. It is plain data, with no part of the checker in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obligation {
    pub at: Origin,
    pub purpose: Purpose,
    pub question: Question,
    /// The facts that bear on the claim, as the user would write them.
    pub known: Vec<String>,
    pub claim: String,
    /// Premises that would settle it, if it is a rule's.
    pub premises: Vec<String>,
    pub(crate) failure: String,
    /// The name of each term of a witness, and its type.
    pub(crate) shown: Vec<(String, Mould)>,
    /// Each constructor of the query that gives the witness, and its data type.
    pub(crate) constructors: Vec<(Constructor, Option<Declared>)>,
    pub(crate) is_paper: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    Predicate,
    /// A result keeps the promise of its function's signature.
    Promise,
    /// The cases that a `match` leaves out cannot arise.
    Cases,
    /// A function terminates, or some result keeps its promise. Only if the first query is exact
    /// does a model of it show that none does.
    Attainable {
        is_exact: bool,
    },
    /// A literal in a test is of its refined sort. Only a failure is worth showing.
    Literal,
    /// Not an obligation but a lint: these side conditions can hold. "Proved" is the finding.
    Possible(Vec<NodeId>),
}

/// What the solver is asked about an obligation. It holds no names and no places.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// The obligation holds if any one of these is unsatisfiable.
    pub(crate) proofs: Vec<Query>,
    pub(crate) witness: Witness,
}

/// What a model of the first proof is worth.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Witness {
    Exact,
    /// It may misjudge a measure, so the witness must come from this query.
    From(Query),
    /// It may misjudge a value whose construction the logic does not follow.
    Unreliable,
}

impl Question {
    pub fn decide(&self, solver: &dyn Solver, cancelled: &dyn Fn() -> bool) -> Answer {
        let mut answers = self.proofs.iter().map(|query| solver.solve(query, cancelled));
        let first = answers.next().unwrap_or(Answer::Unsatisfiable);
        if first == Answer::Unsatisfiable || answers.any(|other| other == Answer::Unsatisfiable) {
            return Answer::Unsatisfiable;
        }
        let (reason, remedy) = match (&first, &self.witness) {
            (Answer::Satisfiable(_), Witness::From(query)) => match solver.solve(query, cancelled) {
                witness @ Answer::Satisfiable(_) => return witness,
                _ => (
                    "Z3 found neither a proof nor a witness",
                    "if it takes an induction, state what is needed in the signature of the measure",
                ),
            },
            (Answer::Satisfiable(_), Witness::Unreliable) => (
                "the solver does not follow how collections and substitutions are built",
                "state what is needed as a premise or a guard",
            ),
            _ => return first,
        };
        Answer::Unknown(Doubt { reason: reason.into(), remedy: remedy.into() })
    }
}

impl Obligation {
    /// Whether it counts among the things to prove.
    pub fn is_owed(&self) -> bool {
        !matches!(self.purpose, Purpose::Possible(_) | Purpose::Literal)
    }

    pub fn is_promise(&self) -> bool {
        self.purpose == Purpose::Promise
    }

    /// Its queries as one script for any SMT-LIB solver. It is proved if one is `unsat`.
    pub fn smt(&self) -> String {
        self.question.proofs.iter().map(|query| format!("(push 1)\n{}(pop 1)\n", query.script)).collect()
    }

    /// `known ⇒ claim`
    pub fn implication(&self) -> String {
        let (and, implies) = if self.is_paper { (" ∧ ", "⇒") } else { (" && ", "==>") };
        let known = if self.known.is_empty() { "true".into() } else { self.known.join(and) };
        format!("{known} {implies} {}", self.claim)
    }

    /// The finding, if this answer to its queries makes one.
    pub fn fault(&self, answer: &Answer, grammar: &Grammar) -> Option<Fault> {
        let values = match (&self.purpose, answer) {
            (Purpose::Possible(nodes), Answer::Unsatisfiable) => {
                let fault = Fault::new(codes::IMPOSSIBLE_RULE, self.at, &self.failure)
                    .help(format!("no values satisfy `{}`", self.known.join(" ∧ ")));
                let others = nodes.iter().filter(|node| **node != self.at.node);
                return Some(
                    others.fold(fault, |fault, node| fault.related(self.at.item.at(*node), "with this")),
                );
            }
            (Purpose::Possible(_), _) | (_, Answer::Unsatisfiable) => return None,
            (_, Answer::Unknown(doubt)) => return Some(self.undecided(doubt)),
            (Purpose::Attainable { is_exact: false }, _) => {
                let reason =
                    "no argument shrinks at each call, and no result was found that keeps the promise".into();
                return Some(self.undecided(&Doubt { reason, remedy: Self::MAKE_IT_TERMINATE.into() }));
            }
            (_, Answer::Satisfiable(values)) => values,
        };
        let witness = self.witness(values, grammar);
        let witness: Vec<String> = witness.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let witness =
            if witness.is_empty() { String::new() } else { format!(" (witness: `{}`)", witness.join(", ")) };
        let (code, message, help) = match (&self.purpose, &self.premises[..]) {
            (Purpose::Cases, _) => {
                (codes::INCOMPLETE_MATCH, self.failure.clone(), Some(Reason::ADD_AN_ARM.into()))
            }
            (Purpose::Attainable { .. }, _) => {
                (codes::REFUTED, self.failure.clone(), Some(Self::MAKE_IT_TERMINATE.into()))
            }
            (Purpose::Literal, _) => (codes::REFUTED, self.failure.clone(), None),
            (_, premises) => (
                codes::REFUTED,
                format!("{}: `{}` fails", self.failure, self.implication()),
                (!premises.is_empty()).then(|| format!("add the premise `{}`", premises.join(" ∧ "))),
            ),
        };
        Some(Fault { help, ..Fault::new(code, self.at, message + &witness) })
    }

    const MAKE_IT_TERMINATE: &str =
        "recurse on a part of an argument or on a smaller natural number, or else promise less";

    fn undecided(&self, doubt: &Doubt) -> Fault {
        let what = match self.purpose {
            Purpose::Cases => "whether this `match` has an arm for each value that it can meet".into(),
            Purpose::Attainable { .. } => "whether this function's promise can be kept".into(),
            _ => format!("whether `{}`", self.implication()),
        };
        Fault::new(codes::UNDECIDED, self.at, format!("undecided {what}: {}", doubt.reason))
            .help(&doubt.remedy)
    }

    /// The values in a satisfiable answer, by name, leaving out those that could be anything.
    pub fn witness(&self, values: &str, grammar: &Grammar) -> Vec<(String, String)> {
        let speller = Speller::new(grammar);
        let mut witness = Vec::new();
        for ((name, mould), value) in self.shown.iter().zip(smt::values(values)) {
            let term = self.value(&value, mould, &mut Vec::new(), &mut 200);
            if term.kind != TermKind::Wildcard {
                witness.push((
                    name.clone(),
                    if self.is_paper { speller.term(&term) } else { spell::fun(&term) },
                ));
            }
        }
        witness.sort();
        witness
    }

    /// A value of the solver's as a term. Its one sort of data lets it fill a place that does not
    /// matter with a value of another type, which shows as `_`.
    fn value<'s>(
        &self,
        value: &Sexp<'s>,
        mould: &Mould,
        shared: &mut Vec<(&'s str, Sexp<'s>)>,
        room: &mut usize,
    ) -> Term {
        *room = room.saturating_sub(1);
        let (head, parts) = match value {
            Sexp::Atom(head) => (*head, &[][..]),
            Sexp::List(parts) if let [Sexp::Atom(head), parts @ ..] = &parts[..] => (*head, parts),
            Sexp::List(_) => ("", &[][..]),
        };
        let constructor =
            head.strip_prefix('c').and_then(|number| self.constructors.get(number.parse::<usize>().ok()?));
        Term::from(match (head, parts) {
            _ if *room == 0 => TermKind::Wildcard,
            ("let", [Sexp::List(bindings), body]) => {
                shared.extend(bindings.iter().filter_map(|binding| match binding {
                    Sexp::List(pair) if let [Sexp::Atom(name), value] = &pair[..] => {
                        Some((*name, value.clone()))
                    }
                    _ => None,
                }));
                return self.value(body, mould, shared, room);
            }
            _ if let Some((_, value)) = shared.iter().find(|(name, _)| *name == head) => {
                return self.value(&value.clone(), mould, shared, room);
            }
            ("int", [inner]) if matches!(mould, Mould::Any | Mould::Int) => {
                return self.value(inner, mould, shared, room);
            }
            ("bool", [inner]) if matches!(mould, Mould::Any | Mould::Bool) => {
                return self.value(inner, mould, shared, room);
            }
            ("true" | "false", []) => TermKind::Bool(head == "true"),
            ("-", [Sexp::Atom(digits)]) if let Ok(value) = digits.parse::<model::BigInt>() => {
                TermKind::Int(-value)
            }
            (digits, []) if let Ok(value) = digits.parse() => TermKind::Int(value),
            _ if let Some((constructor, declared)) = constructor
                && let Some(fields) = mould.fields(*constructor, declared.as_ref()) =>
            {
                let parts =
                    parts.iter().zip(&fields).map(|(part, field)| self.value(part, field, shared, room));
                return spell::constructed(*constructor, parts.collect());
            }
            _ => TermKind::Wildcard,
        })
    }
}
