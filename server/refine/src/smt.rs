//! Queries in SMT-LIB, and the values that come back.
//!
//! Every name is generated, in order of first use. No text of the user's reaches the solver, and
//! two obligations that differ only in their names are the same query.

use std::{fmt::Write, hash::BuildHasher};

use indexmap::{IndexMap, IndexSet};
use model::BigInt;
use rustc_hash::FxBuildHasher;

use crate::{
    Query,
    logic::{Constructor, Logic, Op, Sort},
};

/// `call`, whose arguments are variables, is defined as `body`.
pub(crate) struct Recursive {
    pub call: Logic,
    pub body: Logic,
}

/// Stands for the hash in the names of recursive definitions, until that is known.
const HASH: &str = "@";

/// Asks for a case where the facts hold and the claim does not, with the values of `shown` there.
/// It also gives the constructors, by number.
pub(crate) fn query<'a>(
    facts: impl Iterator<Item = &'a Logic>,
    definitions: &[Recursive],
    claim: &Logic,
    shown: &[Logic],
) -> (Query, Vec<Constructor>) {
    let mut writer = Writer::default();
    let mut assertions = writer.definitions(definitions);
    for fact in facts {
        let _ = writeln!(assertions, "(assert {})", writer.text(fact));
    }
    let _ = writeln!(assertions, "(assert (not {}))", writer.text(claim));
    let shown: Vec<String> = shown.iter().map(|term| writer.text(term)).collect();

    let mut script = String::new();
    if writer.has_values {
        // Z3 4.8 keeps a data type's first declaration after its scope ends, so each shape has its own name.
        let arities: Vec<usize> = writer.constructors.iter().map(|constructor| constructor.arity).collect();
        let name = format!("V{:x}", FxBuildHasher.hash_one(&arities));
        let _ = write!(script, "(declare-datatypes (({name} 0)) (((other (id Int))");
        script.push_str(" (int (int.0 Int)) (bool (bool.0 Bool))");
        for (number, arity) in arities.into_iter().enumerate() {
            let fields: String = (0..arity).map(|index| format!(" (c{number}.{index} {name})")).collect();
            let _ = write!(script, " (c{number}{fields})");
        }
        let _ = writeln!(script, ")))\n(define-sort V () {name})");
    }
    for (number, ((_, parameters), result)) in writer.symbols.iter().enumerate() {
        let parameters: Vec<&str> = parameters.iter().map(|sort| sort_name(*sort)).collect();
        let _ = writeln!(script, "(declare-fun x{number} ({}) {})", parameters.join(" "), sort_name(*result));
    }
    script.push_str(&assertions);
    // The solver's usual engine gives up on most quantifiers that it could eliminate.
    script.push_str(if writer.has_quantifier {
        "(check-sat-using (then qe smt))\n"
    } else {
        "(check-sat)\n"
    });
    if !definitions.is_empty() {
        script = script.replace(HASH, &format!("_{:x}", FxBuildHasher.hash_one(&script)));
    }
    (Query { script, shown: shown.join(" ") }, writer.constructors.into_iter().collect())
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Int => "Int",
        Sort::Bool => "Bool",
        Sort::Value => "V",
    }
}

#[derive(Default)]
struct Writer {
    /// The variables and the uninterpreted functions, with their sorts.
    symbols: IndexMap<(Op, Vec<Sort>), Sort, FxBuildHasher>,
    constructors: IndexSet<Constructor, FxBuildHasher>,
    defined: IndexSet<Op, FxBuildHasher>,
    has_values: bool,
    has_quantifier: bool,
}

impl Writer {
    fn definitions(&mut self, definitions: &[Recursive]) -> String {
        let (mut heads, mut bodies) = (String::new(), String::new());
        for Recursive { call, body } in definitions {
            heads.push('(');
            self.head(call, &mut heads);
            let parameters: String = call
                .parts
                .iter()
                .map(|part| format!("({} {})", self.text(part), sort_name(part.sort)))
                .collect();
            let _ = write!(heads, " ({parameters}) Bool)");
            let _ = write!(bodies, "\n  {}", self.text(body));
        }
        if heads.is_empty() { heads } else { format!("(define-funs-rec ({heads}) ({bodies}))\n") }
    }

    fn text(&mut self, term: &Logic) -> String {
        let mut text = String::new();
        self.write(term, &mut text);
        text
    }

    fn write(&mut self, term: &Logic, out: &mut String) {
        self.has_values |= term.sort == Sort::Value;
        if term.op == Op::Exists {
            self.has_quantifier = true;
            let _ =
                write!(out, "(exists (({} {})) ", self.text(&term.parts[0]), sort_name(term.parts[0].sort));
            self.write(&term.parts[1], out);
            return out.push(')');
        }
        let is_applied = !term.parts.is_empty();
        out.extend(is_applied.then_some('('));
        self.head(term, out);
        for part in &term.parts {
            out.push(' ');
            self.write(part, out);
        }
        out.extend(is_applied.then_some(')'));
    }

    fn head(&mut self, term: &Logic, out: &mut String) {
        let mut number = |constructor: &Constructor| self.constructors.insert_full(*constructor).0;
        let _ = match &term.op {
            Op::Int(value) if *value < BigInt::ZERO => write!(out, "(- {})", value.magnitude()),
            Op::Int(value) => write!(out, "{value}"),
            Op::Bool(value) => write!(out, "{value}"),
            Op::Construct(constructor) => write!(out, "c{}", number(constructor)),
            Op::Is(constructor) => write!(out, "(_ is c{})", number(constructor)),
            Op::Select(constructor, index) => write!(out, "c{}.{index}", number(constructor)),
            op @ Op::Unfolds(_) => write!(out, "d{}{HASH}", self.defined.insert_full(op.clone()).0),
            Op::Box => out.write_str(if term.parts[0].sort == Sort::Int { "int" } else { "bool" }),
            Op::Unbox => out.write_str(if term.sort == Sort::Int { "int.0" } else { "bool.0" }),
            op if let Some(name) = theory_name(op) => out.write_str(name),
            op => {
                let key = (op.clone(), term.parts.iter().map(|part| part.sort).collect());
                write!(out, "x{}", self.symbols.insert_full(key, term.sort).0)
            }
        };
    }
}

fn theory_name(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Add => "+",
        Op::Sub | Op::Neg => "-",
        Op::Mul => "*",
        Op::Div => "div",
        Op::Mod => "mod",
        Op::Equal => "=",
        Op::Unequal => "distinct",
        Op::Less => "<",
        Op::AtMost => "<=",
        Op::Greater => ">",
        Op::AtLeast => ">=",
        Op::Not => "not",
        Op::And | Op::All => "and",
        Op::Or | Op::Any => "or",
        Op::Implies => "=>",
        Op::If => "ite",
        _ => return None,
    })
}

/// An S-expression of the solver's.
#[derive(Clone, Debug)]
pub(crate) enum Sexp<'a> {
    Atom(&'a str),
    List(Vec<Sexp<'a>>),
}

/// The values in an answer to `get-value`, which is a list of pairs of a term and its value.
pub(crate) fn values(answer: &str) -> Vec<Sexp<'_>> {
    let mut open: Vec<Vec<Sexp<'_>>> = vec![Vec::new()];
    for piece in answer.split_inclusive(['(', ')']) {
        let words = piece.trim_end_matches(['(', ')']).split_whitespace().map(Sexp::Atom);
        open.last_mut().into_iter().for_each(|list| list.extend(words.clone()));
        if piece.ends_with('(') {
            open.push(Vec::new());
        } else if piece.ends_with(')') && open.len() > 1 {
            let list = open.pop().map(Sexp::List);
            open.last_mut().into_iter().for_each(|outer| outer.extend(list.clone()));
        }
    }
    let Some(Sexp::List(pairs)) = open.swap_remove(0).pop() else { return Vec::new() };
    let value = |pair| match pair {
        Sexp::List(mut pair) => pair.pop(),
        Sexp::Atom(_) => None,
    };
    pairs.into_iter().filter_map(value).collect()
}
