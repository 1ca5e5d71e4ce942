//! On random functions, a complete table agrees with evaluation by value on every small input.

use fastrand::Rng;
use machine::{Program, evaluate};
use model::{Budget, Term, TermKind};

use crate::support::{language, subject, table};

const CASES: u64 = 150;

const HELPERS: &str = r"
data Nat = Z | S Nat
def add = \a b -> match a with | Z -> b | S k -> S (add k b)
def le = \a b -> match (a, b) with | (Z, _) -> true | (S _, Z) -> false | (S j, S k) -> le j k
def twice = \f x -> f (f x)
def even = \n -> n = Z || n = S (S Z)
";

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Nat,
    Bool,
    Int,
    List,
    Predicate,
}

const DATA: [Ty; 4] = [Ty::Nat, Ty::Bool, Ty::Int, Ty::List];

impl Ty {
    fn name(self) -> &'static str {
        ["Nat", "Bool", "Int", "List Bool", "(Int -> Bool)"][self as usize]
    }

    fn small(self) -> &'static [&'static str] {
        match self {
            Ty::Nat => &["Z", "(S Z)", "(S (S Z))", "(S (S (S Z)))"],
            Ty::Bool => &["true", "false"],
            Ty::Int => &["0", "1", "2", "(-1)", "4"],
            Ty::List => &["[]", "[true]", "[false]", "[true, false]", "[false, false, true]"],
            Ty::Predicate => &[r"(\n -> n > 0)", r"(\n -> n = 0)", r"(\n -> true)"],
        }
    }
}

struct Generator {
    rng: Rng,
    scope: Vec<Ty>,
}

impl Generator {
    fn variable(&mut self, ty: Ty) -> String {
        let fitting: Vec<usize> = (0..self.scope.len()).filter(|&at| self.scope[at] == ty).collect();
        match self.rng.choice(fitting).filter(|_| self.rng.u8(..6) > 0) {
            Some(at) => format!("v{at}"),
            None => self.rng.choice(ty.small()).unwrap().to_string(),
        }
    }

    /// `$0` and `$1` in the text are the new variables, and `$e` is an expression in their scope.
    fn under(&mut self, new: &[Ty], text: &str, ty: Ty, depth: u32) -> String {
        let first = self.scope.len();
        self.scope.extend(new);
        let body = self.expression(ty, depth);
        self.scope.truncate(first);
        text.replace("$0", &format!("v{first}"))
            .replace("$1", &format!("v{}", first + 1))
            .replace("$e", &body)
    }

    fn expression(&mut self, ty: Ty, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.variable(ty) };
        let (other, form) = (DATA[self.rng.usize(..4)], self.rng.u8(..14));
        let mut of = |ty| self.expression(ty, depth);
        let text = match (form, ty) {
            (0, _) => format!("if {} then {} else {}", of(Ty::Bool), of(ty), of(ty)),
            (1, _) => format!(
                "match {} with | Z -> {} | {}",
                of(Ty::Nat),
                of(ty),
                self.under(&[Ty::Nat], "S $0 -> $e", ty, depth)
            ),
            (2, _) => {
                let (list, rest) = (of(Ty::List), of(ty));
                format!(
                    "match {list} with | {} | [] -> {rest}",
                    self.under(&[Ty::Bool, Ty::List], "$0 :: $1 when $0 -> $e", ty, depth)
                )
            }
            (3, _) => {
                let (nat, list, first, last) = (of(Ty::Nat), of(Ty::List), of(ty), of(ty));
                let middle = self.under(&[Ty::Nat], "(S $0, _ :: _) -> $e", ty, depth);
                format!("match ({nat}, {list}) with | (S Z, true :: _) -> {first} | {middle} | _ -> {last}")
            }
            (4, _) => format!("({1}) {0}", of(other), self.under(&[other], r"\$0 -> $e", ty, depth)),
            (5, _) => format!("let r = {{ a = {}, b = {} }} in r.a", of(ty), of(other)),
            (6, _) => format!("twice ({1}) {0}", of(ty), self.under(&[ty], r"\$0 -> $e", ty, depth)),
            (7..10, Ty::Nat) => format!("S {}", of(Ty::Nat)),
            (_, Ty::Nat) => format!("add {} {}", of(Ty::Nat), of(Ty::Nat)),
            (7, Ty::Bool) => format!("le {} (S Z)", of(Ty::Nat)),
            (8, Ty::Bool) => format!("{} && !{}", of(Ty::Bool), of(Ty::Bool)),
            (9, Ty::Bool) => format!("{} = {}", of(other), of(other)),
            (10, Ty::Bool) => format!("even {}", of(Ty::Nat)),
            (11, Ty::Bool) => format!("{1} {0}", of(Ty::Int), self.variable(Ty::Predicate)),
            (_, Ty::Bool) => format!("{} < {}", of(Ty::Int), of(Ty::Int)),
            (7, Ty::Int) => format!("div {} {}", of(Ty::Int), of(Ty::Int)),
            (8, Ty::Int) => format!("{} * {}", of(Ty::Int), of(Ty::Int)),
            (9, Ty::Int) => format!("let rec go k = if k <= 0 then {} else go (k - 1) in go 2", of(Ty::Int)),
            (10 | 11, Ty::Int) => format!("{} + {}", of(Ty::Int), of(Ty::Int)),
            (_, Ty::Int) => format!("{} - {}", of(Ty::Int), of(Ty::Int)),
            _ => format!("{} :: {}", of(Ty::Bool), of(Ty::List)),
        };
        format!("({text})")
    }
}

#[test]
fn each_small_input_is_in_one_row_and_has_its_result() {
    let (mut complete, mut compared, mut rows_in_all) = (0, 0, 0);
    for seed in 0..CASES {
        let mut rng = Rng::with_seed(seed);
        let parameters = [DATA[rng.usize(..4)], [Ty::Nat, Ty::Int, Ty::List, Ty::Predicate][rng.usize(..4)]];
        let (result, mut generator) = (DATA[rng.usize(..4)], Generator { rng, scope: parameters.into() });
        let body = format!("({}, {})", generator.expression(result, 3), generator.expression(Ty::Bool, 2));
        let pairs = parameters[0]
            .small()
            .iter()
            .flat_map(|a| parameters[1].small().iter().map(move |b| format!("({a}, {b})\n")));
        let [first, second] = parameters.map(Ty::name);
        let text =
            format!("{HELPERS}def f (v0 : {first}) (v1 : {second}) = {body}\n{}", pairs.collect::<String>());

        let budget = || Budget::uncancellable(100_000);
        let subject = subject(&text, "f", "", "");
        let (rows, summary) = table(&subject).rows(60, &mut Budget::uncancellable(40_000));
        complete += u64::from(summary.is_complete());
        rows_in_all += rows.len();
        let language = language(&text);
        let subject = subject.knowing(&language);
        let (program, table) = (Program::compile(&language), table(&subject));
        for pair in language.modules[0].definitions.iter().filter(|it| it.role == model::Role::Expression) {
            let Ok(Term { kind: TermKind::Tuple(inputs), .. }) =
                evaluate(&program, &lower::fun::entry(pair), &mut budget())
            else {
                panic!("the inputs are a pair");
            };
            let results: Vec<_> =
                rows.iter().filter_map(|row| table.result_of(row, &inputs, &mut budget())).collect();
            assert!(
                results.len() <= 1 && (results.len() == 1 || !summary.is_complete()),
                "{} rows, seed {seed}: {body}",
                results.len()
            );
            // A run by value may be stuck on a part that a lazy one does not need.
            let by_value = evaluate(&program, &TermKind::Call("f".into(), inputs).into(), &mut budget());
            if let (Ok(value), [result]) = (by_value, &results[..]) {
                assert_eq!(result.as_ref(), Some(&value), "seed {seed}: {body}");
                compared += 1;
            }
        }
    }
    assert!(
        complete > CASES / 2 && compared > 1_000 && rows_in_all > 500,
        "{complete}, {compared}, {rows_in_all}"
    );
}
