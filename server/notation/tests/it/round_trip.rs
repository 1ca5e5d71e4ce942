//! Printing a term and reading it again gives the same term, and no pair of parentheses is idle.

use fastrand::Rng;
use model::{Builtin, Grammar, Item, Symbol, Term, TermKind};
use notation::Mode;

use crate::support::{JAVA, Language, RECORDS, STLC, SYSTEM_F, WHILE, describe};

/// Operators of every fixity, tokens that serve twice, and operands side by side.
const AWKWARD: &str = r#"
index n
Expression e ::= x | z @num | e ! @factorial | !e @deref | e1 ^ e2 @power @right | e1 e2 @app @left
    | - e @neg | e1 - e2 @minus @left | e1 -- e2 @apart @with(minus) | e1 < e2 @less | pair e1 e2 @pair
    | e1 ? e2 : e3 @choose @right | e : T @ascribe | e1, e2 @comma @left | [e1, ..., en] @list
    | let x = e1 in e2 @let @bind(x in e2) | e1 in e2 @member | e1 where x = e2 @where @bind(x in e1)
Type T ::= Int | T list @listType | T1 * ... * Tn @product | T1 → T2 @arrow @right
Name x ::= name
Number z ::= int
"#;

struct Generator<'a> {
    grammar: &'a Grammar,
    rng: Rng,
}

impl Generator<'_> {
    fn term(&mut self, category: Symbol, depth: usize) -> Term {
        match self.grammar.category(&category).unwrap().builtin {
            Some(Builtin::Name) => {
                let text = format!("{}{}", category.to_lowercase(), self.rng.u8(..3));
                return TermKind::Name { sort: category, text: text.as_str().into() }.into();
            }
            Some(Builtin::Int) => return TermKind::Int(self.rng.i32(-3..9).into()).into(),
            Some(Builtin::String) => {
                return TermKind::Str(["", "a \"b\"\n", "\\"][self.rng.usize(..3)].into()).into();
            }
            _ => {}
        }
        let all: Vec<&Term> =
            self.grammar.productions(&category).map(|production| &production.term).collect();
        let template = if depth == 0 { all[0] } else { all[self.rng.usize(..all.len())] };
        let length = match template.as_cons() {
            Some((name, _)) if name == "product" => self.rng.usize(2..4),
            _ => self.rng.usize(..3),
        };
        self.fill(template, depth.saturating_sub(1), length)
    }

    fn fill(&mut self, template: &Term, depth: usize, length: usize) -> Term {
        match &template.kind {
            TermKind::Var(var) | TermKind::Member { family: var, .. } => {
                self.term(var.category.unwrap(), depth)
            }
            TermKind::Seq(element) => TermKind::Seq(
                (0..length).map(|_| Item::One(self.fill(element[0].term(), depth, length))).collect(),
            )
            .into(),
            _ => {
                let mut term = template.unplaced();
                term.for_each_child_mut(&mut |child| *child = self.fill(child, depth, length));
                term
            }
        }
    }
}

/// The text without each of its pairs of parentheses in turn.
fn with_one_pair_less(text: &str) -> Vec<String> {
    let (mut open, mut variants) = (Vec::new(), Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            '(' => open.push(at),
            ')' => {
                let start = open.pop().unwrap();
                let inner = &text[start + 1..at];
                // Those around a negative number, or an ascription that is applied, are there for the reader.
                let is_ascription = inner.contains(" : ") && text[at + 1..].starts_with(' ');
                if inner.parse::<i32>().is_err() && !is_ascription {
                    variants.push(format!("{} {inner} {}", &text[..start], &text[at + 1..]));
                }
            }
            _ => {}
        }
    }
    variants
}

fn round_trips(language: &Language, category: &str) {
    for seed in 0..400 {
        let mut generator = Generator { grammar: &language.grammar, rng: Rng::with_seed(seed) };
        let term = generator.term(category.into(), 1 + seed as usize % 4);
        let text = language.printer.term(&term);
        let show = |term: &Term| language.structure().term(term);
        for mode in [Mode::Test, Mode::Program] {
            match language.term(mode, category, &text) {
                Ok(read) => {
                    assert!(read.unplaced() == term, "seed {seed}: {text}\n{}\n{}", show(&term), show(&read))
                }
                Err(fault) => panic!("seed {seed}: {text}\n{}\n{}", show(&term), describe(&fault, &text)),
            }
        }
        for shorter in with_one_pair_less(&text) {
            let same =
                language.term(Mode::Test, category, &shorter).is_ok_and(|read| read.unplaced() == term);
            assert!(!same, "seed {seed}: {text} can be {shorter}");
        }
    }
}

#[test]
fn lambda_calculi() {
    round_trips(&Language::new(STLC), "Expression");
    round_trips(&Language::new(STLC).extend(SYSTEM_F).extend(RECORDS), "Expression");
}

#[test]
fn commands() {
    round_trips(&Language::new(WHILE), "Command");
}

#[test]
fn classes() {
    round_trips(&Language::new(JAVA), "Class");
}

#[test]
fn an_awkward_grammar() {
    round_trips(&Language::new(AWKWARD), "Expression");
}
