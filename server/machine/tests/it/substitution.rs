//! Substitution and equality, against a naive model with de Bruijn indices.

use model::{Budget, Symbol, Term, TermKind};

use crate::support::{BUDGET, Definition};

#[derive(Clone, Debug, PartialEq)]
pub enum Nameless {
    Free(Symbol),
    Bound(usize),
    Binder(Box<Nameless>),
    Node(Symbol, Vec<Nameless>),
    Number(String),
}

impl Nameless {
    pub fn of(term: &Term) -> Nameless {
        Nameless::within(term, &mut Vec::new())
    }

    fn within(term: &Term, scope: &mut Vec<Symbol>) -> Nameless {
        match &term.kind {
            TermKind::Name { text, .. } => scope
                .iter()
                .rev()
                .position(|name| name == text)
                .map_or(Nameless::Free(*text), Nameless::Bound),
            TermKind::Bind { binder, body, .. } => {
                let TermKind::Name { text, .. } = binder.kind else { panic!("{binder:?} is no name") };
                scope.push(text);
                let body = Nameless::within(body, scope);
                scope.pop();
                Nameless::Binder(Box::new(body))
            }
            TermKind::Cons(name, args) => {
                Nameless::Node(*name, args.iter().map(|arg| Nameless::within(arg, scope)).collect())
            }
            TermKind::Int(value) => Nameless::Number(value.to_string()),
            other => panic!("{other:?} is no lambda term"),
        }
    }

    /// The new term has no loose indices, so nothing needs shifting.
    fn substitute(&self, old: Symbol, new: &Nameless) -> Nameless {
        match self {
            Nameless::Free(name) if *name == old => new.clone(),
            Nameless::Binder(body) => Nameless::Binder(Box::new(body.substitute(old, new))),
            Nameless::Node(name, args) => {
                Nameless::Node(*name, args.iter().map(|arg| arg.substitute(old, new)).collect())
            }
            _ => self.clone(),
        }
    }
}

fn name(random: &mut fastrand::Rng, names: usize) -> Term {
    TermKind::Name { sort: "Name".into(), text: Symbol::new(&format!("a{}", random.usize(..names))) }.into()
}

pub fn lambda_term(random: &mut fastrand::Rng, names: usize, depth: usize) -> Term {
    let node = |name: &str, args: Vec<Term>| Term::from(TermKind::Cons(name.into(), args));
    match random.usize(..if depth == 0 { 3 } else { 12 }) {
        0 => node("num", vec![TermKind::Int(random.i32(-2..3).into()).into()]),
        1 | 2 => name(random, names),
        3..=6 => {
            let (binder, body) =
                (Box::new(name(random, names)), Box::new(lambda_term(random, names, depth - 1)));
            node("lam", vec![TermKind::Bind { sort: "Name".into(), binder, body }.into()])
        }
        choice => {
            let args = vec![lambda_term(random, names, depth - 1), lambda_term(random, names, depth - 1)];
            node(if choice == 7 { "add" } else { "app" }, args)
        }
    }
}

#[test]
fn substitution_agrees_with_de_bruijn_indices() {
    let definition = Definition::open("test-data/machine/lambda.lan");
    for seed in 0..1500 {
        let random = &mut fastrand::Rng::with_seed(seed);
        // Few names make clashes likely. Many use up the flags that names have to themselves.
        let names = [2, 4, 40][seed as usize % 3];
        let mut term = lambda_term(random, names, 7);
        let mut expected = Nameless::of(&term);
        for _ in 0..3 {
            let (new, old) = (lambda_term(random, names, 3), name(random, names));
            let Nameless::Free(text) = Nameless::of(&old) else { unreachable!() };
            expected = expected.substitute(text, &Nameless::of(&new));
            term = TermKind::Subst {
                body: Box::new(term),
                new: Box::new(new),
                old: Box::new(old),
                spelling: Default::default(),
            }
            .into();
        }
        let found =
            machine::evaluate(&definition.program, &term, &mut Budget::uncancellable(BUDGET)).unwrap();
        assert_eq!(Nameless::of(&found), expected, "seed {seed}");
    }
}

#[test]
fn equality_agrees_with_de_bruijn_indices() {
    let definition = Definition::open("test-data/machine/lambda.lan");
    let mut renamed = 0;
    for seed in 0..1500 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let left = lambda_term(random, 3, 3);
        let mut right = left.clone();
        right.walk_mut(&mut |part| {
            if matches!(part.kind, TermKind::Name { .. }) && random.usize(..3) == 0 {
                *part = name(random, 3);
            }
        });
        let expected = Nameless::of(&left) == Nameless::of(&right);
        renamed += usize::from(expected && left != right);
        let test = TermKind::Prim(model::Prim::Test(model::Relation::Equal), vec![left, right]).into();
        let found =
            machine::evaluate(&definition.program, &test, &mut Budget::uncancellable(BUDGET)).unwrap();
        assert_eq!(found.kind, TermKind::Bool(expected), "seed {seed}");
    }
    assert!(renamed > 30, "only {renamed} pairs differed in bound names alone");
}
