//! Generated programs that are accepted never go wrong.
//!
//! Each program is made together with its meaning: a closure that checks every annotation as it
//! runs, and shares no code with the checker or the machine. Few names are used, so that shadowing
//! is common.

use std::rc::Rc;

use fastrand::Rng;

use super::check;
use crate::support::Project;

const PROGRAMS: usize = 1_500;
const NAMES: [&str; 3] = ["x", "y", "v"];

#[derive(Clone)]
enum Value {
    Int(i128),
    List(Vec<i128>),
    Function(Rc<dyn Fn(i128) -> Outcome<i128>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    List,
    Function,
}

/// A division by zero, or a broken refinement.
#[derive(Debug)]
struct Wrong;

type Outcome<T> = Result<T, Wrong>;
type Environment = Vec<Value>;
type Meaning<T> = Rc<dyn Fn(&Environment) -> Outcome<T>>;
type Program<T> = (String, Meaning<T>);

fn program<T>(text: String, meaning: impl Fn(&Environment) -> Outcome<T> + 'static) -> Program<T> {
    (text, Rc::new(meaning))
}

fn with(environment: &Environment, values: impl IntoIterator<Item = Value>) -> Environment {
    environment.iter().cloned().chain(values).collect()
}

fn demand(predicate: &Meaning<bool>, environment: &Environment, value: i128) -> Outcome<i128> {
    if predicate(&with(environment, [Value::Int(value)]))? { Ok(value) } else { Err(Wrong) }
}

struct Generator {
    random: Rng,
    scope: Vec<(&'static str, Kind)>,
}

impl Generator {
    fn binding<T>(&mut self, kind: Kind, inner: impl FnOnce(&mut Self) -> T) -> (&'static str, T) {
        let name = NAMES[self.random.usize(..NAMES.len())];
        (name, self.named(name, kind, inner))
    }

    fn named<T>(&mut self, name: &'static str, kind: Kind, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.push((name, kind));
        let result = inner(self);
        self.scope.pop();
        result
    }

    fn variable(&mut self, kind: Kind) -> Option<(String, usize)> {
        let visible = NAMES
            .iter()
            .chain(&["rest"])
            .filter_map(|name| self.scope.iter().rposition(|(own, _)| own == name));
        let index =
            self.random.choice(visible.filter(|index| self.scope[*index].1 == kind).collect::<Vec<_>>())?;
        Some((self.scope[index].0.into(), index))
    }

    fn leaf(&mut self) -> Program<i128> {
        let number = self.random.i128(-2..4);
        match self.variable(Kind::Int).filter(|_| self.random.u8(..4) > 0) {
            Some((name, index)) => {
                program(
                    name,
                    move |all| if let Value::Int(it) = all[index] { Ok(it) } else { unreachable!() },
                )
            }
            None => program(format!("({number})"), move |_| Ok(number)),
        }
    }

    fn compare(&mut self, (left, a): Program<i128>, (right, b): Program<i128>) -> Program<bool> {
        type Test = fn(&i128, &i128) -> bool;
        let tests: [(&str, Test); 5] =
            [("!=", i128::ne), (">", i128::gt), (">=", i128::ge), ("<", i128::lt), ("=", i128::eq)];
        let (sign, test) = tests[self.random.usize(..tests.len())];
        program(format!("{left} {sign} {right}"), move |all| Ok(test(&a(all)?, &b(all)?)))
    }

    /// A type of integers, and a predicate on the last value of an environment.
    fn refinement(&mut self) -> Program<bool> {
        let index = self.scope.len();
        let (name, (predicate, meaning)) = self.binding(Kind::Int, |this| {
            let value = move |all: &Environment| {
                if let Value::Int(it) = all[index] { Ok(it) } else { unreachable!() }
            };
            let (itself, bound) = (program(this.scope[index].0.into(), value), this.leaf());
            if this.random.u8(..4) == 0 {
                program("true".into(), |_| Ok(true))
            } else {
                this.compare(itself, bound)
            }
        });
        (format!("{{ {name} : Int | {predicate} }}"), meaning)
    }

    fn boolean(&mut self, depth: u32) -> Program<bool> {
        if depth == 0 || self.random.u8(..3) > 0 {
            let (left, right) = (self.int(depth), self.leaf());
            return self.compare(left, right);
        }
        let ((left, a), (right, b)) = (self.boolean(depth - 1), self.boolean(depth - 1));
        match self.random.bool() {
            true => program(format!("({left} && !({right}))"), move |all| Ok(a(all)? && !b(all)?)),
            false => program(format!("({left} || {right})"), move |all| Ok(a(all)? || b(all)?)),
        }
    }

    fn list(&mut self, depth: u32) -> Program<Vec<i128>> {
        if let Some((name, index)) = self.variable(Kind::List).filter(|_| self.random.bool()) {
            return program(name, move |all| {
                if let Value::List(it) = &all[index] { Ok(it.clone()) } else { unreachable!() }
            });
        }
        let Some(depth) = depth.checked_sub(1) else { return program("[]".into(), |_| Ok(Vec::new())) };
        let ((test, c), (first, a), (rest, b)) = (self.boolean(0), self.int(depth), self.list(depth));
        let text = format!("(if {test} then {first} :: {rest} else {rest})");
        program(text, move |all| if c(all)? { Ok([vec![a(all)?], b(all)?].concat()) } else { b(all) })
    }

    fn function(&mut self, depth: u32) -> Program<Rc<dyn Fn(i128) -> Outcome<i128>>> {
        if let Some((name, index)) = self.variable(Kind::Function) {
            return program(name, move |all| {
                if let Value::Function(it) = &all[index] { Ok(it.clone()) } else { unreachable!() }
            });
        }
        let (parameter, requires) = self.refinement();
        let (name, ((body, a), (result, promises))) =
            self.binding(Kind::Int, |this| (this.int(depth), this.refinement()));
        let is_stated = self.random.u8(..3) == 0;
        let lambda = format!("(\\{name} : {parameter} -> {body})");
        let text =
            if is_stated { format!("({lambda} : ({name} : {parameter}) -> {result})") } else { lambda };
        program(text, move |all| {
            let (all, requires, a, promises) = (all.clone(), requires.clone(), a.clone(), promises.clone());
            Ok(Rc::new(move |argument| {
                let inner = with(&all, [Value::Int(demand(&requires, &all, argument)?)]);
                if is_stated { demand(&promises, &inner, a(&inner)?) } else { a(&inner) }
            }) as Rc<dyn Fn(i128) -> Outcome<i128>>)
        })
    }

    fn int(&mut self, depth: u32) -> Program<i128> {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.random.u8(..6) > 0) else {
            return self.leaf();
        };
        match self.random.u8(..12) {
            0 | 1 => {
                let ((left, a), (right, b), factor) =
                    (self.int(depth), self.int(depth), self.random.i128(-2..3));
                let meaning = move |all: &Environment| Ok(a(all)? + factor * b(all)?);
                program(format!("({left} + ({factor}) * {right})"), meaning)
            }
            2 | 3 => {
                let ((left, a), (right, b), is_div) = (self.leaf(), self.int(depth), self.random.bool());
                let divide = if is_div { i128::checked_div_euclid } else { i128::checked_rem_euclid };
                let text = format!("({} {left} {right})", if is_div { "div" } else { "mod" });
                program(text, move |all| divide(a(all)?, b(all)?).ok_or(Wrong))
            }
            4 | 5 => {
                let ((test, c), (yes, a), (no, b)) = (self.boolean(depth), self.int(depth), self.int(depth));
                program(
                    format!("(if {test} then {yes} else {no})"),
                    move |all| if c(all)? { a(all) } else { b(all) },
                )
            }
            6 => {
                let ((value, a), (name, (body, b))) =
                    (self.int(depth), self.binding(Kind::Int, |this| this.int(depth)));
                program(format!("(let {name} = {value} in {body})"), move |all| {
                    b(&with(all, [Value::Int(a(all)?)]))
                })
            }
            7 => {
                let ((value, f), (name, (body, b))) =
                    (self.function(depth), self.binding(Kind::Function, |this| this.int(depth + 1)));
                program(format!("(let {name} = {value} in {body})"), move |all| {
                    b(&with(all, [Value::Function(f(all)?)]))
                })
            }
            8 => {
                let ((function, f), (argument, a)) = (self.function(depth), self.int(depth));
                program(format!("({function} {argument})"), move |all| f(all)?(a(all)?))
            }
            9 => {
                let ((inner, a), (ty, holds)) = (self.int(depth), self.refinement());
                program(format!("({inner} : {ty})"), move |all| demand(&holds, all, a(all)?))
            }
            10 => {
                let (list, xs) = self.list(depth + 1);
                match self.random.bool() {
                    true => program(format!("(length {list})"), move |all| Ok(xs(all)?.len() as i128)),
                    false => {
                        program(format!("(head {list})"), move |all| xs(all)?.first().copied().ok_or(Wrong))
                    }
                }
            }
            _ => {
                let ((list, xs), (empty, a)) = (self.list(depth + 1), self.int(depth));
                let (name, (other, b)) =
                    self.binding(Kind::Int, |this| this.named("rest", Kind::List, |this| this.int(depth)));
                program(
                    format!("(match {list} with | [] -> {empty} | {name} :: rest -> {other})"),
                    move |all| match &xs(all)?[..] {
                        [] => a(all),
                        [first, rest @ ..] => b(&with(all, [Value::Int(*first), Value::List(rest.to_vec())])),
                    },
                )
            }
        }
    }
}

#[test]
fn accepted_programs_never_go_wrong() {
    let scope = vec![("x", Kind::Int), ("y", Kind::Int)];
    let mut generator = Generator { random: Rng::with_seed(2027), scope };
    let programs: Vec<Program<i128>> = (0..PROGRAMS).map(|_| generator.int(3)).collect();
    let line = |(body, _): &Program<i128>| format!("(\\x : Int -> \\y : Int -> {body})");
    let findings = check(&programs.iter().map(|program| line(program) + "\n").collect::<String>());
    assert!(findings.iter().all(|it| it["code"] == "refuted" || it["code"] == "undecided"), "{findings:?}");

    let (mut calls, mut values, mut risky, mut caught) = (String::new(), String::new(), 0, 0);
    for (number, program @ (body, meaning)) in (1..).zip(&programs) {
        let run = |x, y| meaning(&vec![Value::Int(x), Value::Int(y)]);
        let wrong = (-3..=3).flat_map(|x| (-3..=3).map(move |y| (x, y))).find(|(x, y)| run(*x, *y).is_err());
        if findings.iter().any(|finding| finding["line"] == number) {
            caught += usize::from(wrong.is_some());
            continue;
        }
        assert_eq!(wrong, None, "this was accepted: {}", line(program));
        risky += usize::from(["div", "mod", "head", "|"].iter().any(|word| body.contains(word)));
        let (x, y) = (generator.random.i128(-9..9), generator.random.i128(-9..9));
        calls += &format!("{} ({x}) ({y})\n", line(program));
        values += &format!("{}\n", run(x, y).unwrap());
    }
    assert!(risky > PROGRAMS / 10 && caught > PROGRAMS / 10, "too little was tested: {risky}, {caught}");
    assert_eq!(Project::new(&[("a.fun", &calls)]).run(&["run", "a.fun"]).stdout, values);
}

#[test]
fn evaluation_and_the_solver_agree_on_division() {
    let (mut calls, mut claims) = (Vec::new(), String::new());
    for (a, b) in (-7..=7_i64).flat_map(|a| [-3, -2, -1, 1, 2, 3].map(|b| (a, b))) {
        calls.extend([
            (format!("div ({a}) ({b})"), a.div_euclid(b)),
            (format!("mod ({a}) ({b})"), a.rem_euclid(b)),
        ]);
    }
    let file: String = calls.iter().map(|(call, _)| format!("{call}\n")).collect();
    let printed = Project::new(&[("a.fun", &file)]).run(&["run", "a.fun"]).stdout;
    assert_eq!(printed, calls.iter().map(|(_, value)| format!("{value}\n")).collect::<String>());
    for ((call, _), value) in calls.iter().zip(printed.lines()) {
        claims += &format!("({call} : {{ v : Int | v = {value} }})\n");
    }
    assert!(check(&claims).is_empty());
}
