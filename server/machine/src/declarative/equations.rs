//! Equations. A constructor that has some is a function, whose last clause builds it as it is.

use model::{Language, Term, TermKind};
use rustc_hash::FxHashMap;

use crate::{
    Program,
    clause::numbered_variables,
    clause::*,
    code::Op,
    heap::Head,
    procs::function_clause,
    signature::{ANY, Signature},
};

/// A language's equations, by the head that they rewrite.
#[derive(Default)]
pub struct Equations {
    by_head: FxHashMap<Head, Vec<model::Clause>>,
    /// Those of maps, sets and bags together, since an operation's result may be any of them.
    pub of_collections: Vec<model::Clause>,
}

impl Equations {
    pub fn new(language: &Language, signature: &Signature) -> Equations {
        let mut equations = Equations::default();
        for clause in language.equations.iter().flat_map(|equation| &equation.clauses) {
            let head = clause.patterns[0].as_cons().and_then(|(name, args)| signature.head(name, args.len()));
            match head {
                Some(head) => equations.by_head.entry(head).or_default().push(clause.clone()),
                None => equations.of_collections.push(clause.clone()),
            }
        }
        equations
    }

    pub fn is_empty(&self) -> bool {
        self.by_head.is_empty() && self.of_collections.is_empty()
    }

    pub fn of_bags(&self) -> impl Iterator<Item = &model::Clause> {
        self.of_collections
            .iter()
            .filter(|equation| equation.patterns[0].any(|part| matches!(part.kind, TermKind::Bag(_))))
    }

    pub fn rewrite(&self, head: Head) -> bool {
        if head.is_collection() { !self.of_collections.is_empty() } else { self.by_head.contains_key(&head) }
    }
}

/// From a constructor's arguments to its normal form.
pub fn constructor(program: &Program, head: Head) -> Definition {
    let slots = program.signature.slots(ANY, head);
    let equation = |written: &model::Clause| {
        let args = written.patterns[0].as_cons().map_or(&[][..], |(_, args)| args);
        let mut clause = super::rests::sharing_rests(program, written, args, slots);
        clause.actions.push(Action::Commit);
        clause
    };
    let args = numbered_variables("argument", slots.len());
    let stays = vec![Action::Op(Op::Construct(head), args.clone(), var("term"))];
    let clauses = program.equations.by_head[&head].iter().map(equation);
    let clauses = clauses.chain([Clause::new(args, stays, vec![var("term")])]).collect();
    let sorts = slots.iter().map(|&slot| program.trusted(slot)).collect();
    Definition { sorts, ..Definition::new(clauses, 1).exclusive() }
}

/// The empty collection of the kind that the pattern matches.
fn kind_of(pattern: &Term) -> Option<Term> {
    match &pattern.kind {
        TermKind::Bag(_) => Some(TermKind::Bag(Vec::new()).into()),
        TermKind::Set(_) => Some(TermKind::Set(Vec::new()).into()),
        TermKind::Prim(model::Prim::Sum | model::Prim::Union, parts) => parts.iter().find_map(kind_of),
        TermKind::Var(_) | TermKind::Wildcard => None,
        _ => Some(TermKind::Map(Vec::new()).into()),
    }
}

/// From a map, set or bag to its normal form.
pub fn collection(program: &Program) -> Definition {
    let equation = |written: &model::Clause| {
        let (mut clause, pattern) = (function_clause(written), &written.patterns[0]);
        let alike =
            Action::Op(Op::Alike, [var("whole")].into_iter().chain(kind_of(pattern)).collect(), any());
        clause.actions.splice(..0, [alike, Action::Match(var("whole"), pattern.clone())]);
        clause.actions.push(Action::Commit);
        Clause { inputs: vec![var("whole")], ..clause }
    };
    let stays = Clause::new(vec![var("whole")], Vec::new(), vec![var("whole")]);
    let clauses = program.equations.of_collections.iter().map(equation).chain([stays]).collect();
    Definition::new(clauses, 1).exclusive().waiting(Waits::ForEither(0, 0))
}

/// From `[result, first, second]` to the normal form of what a substitution or a plugging made of two
/// normal terms. Only the nodes that it rebuilt are visited.
pub fn renewal(program: &Program) -> Definition {
    let with_sources = |term: Term| vec![term, var("first"), var("second")];
    let renew = |old: Term, new: Term| Action::Call(Target::Own, with_sources(old), vec![new]);
    let clause = |input: Term, actions: Vec<Action>, output: Term| Clause {
        binders: Binders::Raw,
        ..Clause::new(with_sources(input), actions, vec![output])
    };
    let settled = Action::Op(Op::Settled, with_sources(var("term")), any());
    let mut clauses = vec![clause(var("term"), vec![settled, Action::Commit], var("term"))];
    let link = vec![
        Action::Uncons(var("term"), var("element"), var("rest")),
        Action::Commit,
        renew(var("element"), var("new element")),
        renew(var("rest"), var("new rest")),
        Action::Cons(var("new element"), var("new rest"), var("new")),
    ];
    clauses.push(clause(var("term"), link, var("new")));
    for (&head, equations) in &program.equations.by_head {
        let Some((name, args)) = equations[0].patterns[0].as_cons() else { continue };
        let (old, new) = (numbered_variables("old", args.len()), numbered_variables("new", args.len()));
        let parts = old.iter().zip(&new).map(|(old, new)| renew(old.clone(), new.clone()));
        let whole = Action::Call(Target::Key(Key::Normal(head)), new.clone(), vec![var("new")]);
        let actions = [Action::Commit].into_iter().chain(parts).chain([whole]).collect();
        clauses.push(clause(TermKind::Cons(name, old).into(), actions, var("new")));
    }
    let other = vec![
        Action::Op(Op::Children, vec![var("term")], var("children")),
        renew(var("children"), var("new children")),
        Action::Op(Op::Rebuilt, vec![var("term"), var("new children")], var("rebuilt")),
        Action::Call(Target::Key(Key::NormalCollection), vec![var("rebuilt")], vec![var("new")]),
    ];
    clauses.push(clause(var("term"), other, var("new")));
    Definition::new(clauses, 1).exclusive().waiting(Waits::ForEither(0, 0))
}
