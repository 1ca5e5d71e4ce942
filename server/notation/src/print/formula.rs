//! Writes formulas.

use model::{
    Associativity, Element, Every, Formula, FormulaKind, Judgment, Prim, Relation, Symbol, Term, TermKind,
    Var, role,
};

use super::layout::{arrow, state};
use super::writer::{Room, Writer};
use crate::levels::{AND, EXISTS, FOR, Fixity, IMPLIES, NOT, OR, relation_token};
use crate::template::Parts;

fn places<'a>(judgment: &Judgment, args: &'a [Term]) -> Parts<'a> {
    Parts::named(judgment.places.iter().map(|place| place.var.name).zip(args))
}

impl<'a> Writer<'a, '_> {
    pub fn formula(&mut self, formula: &'a Formula, room: Room) {
        let declared = self.layout.declared;
        if let Some(every) = formula.as_every() {
            return self.every(every, room);
        }
        match &formula.kind {
            FormulaKind::Relation(Relation::Fresh, name, given)
                if matches!(given.kind, TermKind::Tuple(_)) =>
            {
                self.term(name, Room::FREE);
                self.space();
                self.put("fresh");
            }
            FormulaKind::Missing => self.put("…"),
            FormulaKind::Judgment(name, args) => self.judgment(*name, args, ""),
            FormulaKind::Steps(name, args) => self.judgment(*name, args, "*"),
            FormulaKind::Relation(relation, left, right) => {
                self.term(left, Room::FREE);
                self.spaced(if *relation == Relation::Unequal && !declared {
                    "!="
                } else {
                    relation_token(*relation)
                });
                self.term(right, Room::FREE);
            }
            FormulaKind::Is(term, category) if !declared && *category == role::VALUE => {
                self.spaced("value");
                self.term(term, Room::FREE);
            }
            FormulaKind::Is(term, category) => {
                self.term(term, Room::FREE);
                self.spaced("∈");
                self.put(category);
            }
            FormulaKind::Holds(term) => self.term(term, Room::FREE),
            FormulaKind::Not(inner) => self.fitted(Fixity::prefix(NOT), room, |writer, room| {
                writer.put("not");
                writer.space();
                writer.formula(inner, room.last(Fixity::prefix(NOT)));
            }),
            FormulaKind::And(parts) if parts.is_empty() => self.put("true"),
            FormulaKind::Or(parts) if parts.is_empty() => self.put("false"),
            FormulaKind::And(parts) => self.joined(parts, if declared { "∧" } else { "/\\" }, AND, room),
            FormulaKind::Or(parts) => self.joined(parts, if declared { "∨" } else { "or" }, OR, room),
            FormulaKind::Exists(vars, inner) => self.fitted(Fixity::prefix(EXISTS), room, |writer, room| {
                writer.put("∃");
                writer.variables(vars);
                writer.put(".");
                writer.space();
                writer.formula(inner, room.last(Fixity::prefix(EXISTS)));
            }),
            FormulaKind::For(inner, bounds) => self.fitted(Fixity::postfix(FOR), room, |writer, room| {
                writer.formula(inner, room.first(Fixity::postfix(FOR)));
                ["for", &bounds.index, "∈"].into_iter().for_each(|piece| writer.spaced(piece));
                writer.term(&bounds.from, Room::FREE);
                writer.put("..");
                writer.term(&bounds.to, Room::FREE);
            }),
        }
    }

    fn every(&mut self, Every { bound, domain, claim }: Every<'a>, room: Room) {
        let listed = |formula: &'a Formula| match &formula.kind {
            FormulaKind::Relation(Relation::In, element, _) if !bound.is_empty() => Some(element),
            _ => None,
        };
        let entry = match &domain.kind {
            FormulaKind::And(parts) if let [key, entry] = &parts[..] => listed(key).and(as_entry(entry)),
            _ => None,
        };
        let implication = Fixity::infix(IMPLIES, Associativity::Right);
        let fixity = if bound.is_empty() { implication } else { Fixity::prefix(EXISTS) };
        self.fitted(fixity, room, |writer, room| {
            writer.put(if bound.is_empty() { "" } else { "∀" });
            let is_range = entry.is_some() || listed(domain).is_some();
            match entry {
                Some([map, key, value]) => {
                    writer.term(key, Room::FREE);
                    writer.put(":");
                    writer.term(value, Room::FREE);
                    writer.spaced("∈");
                    writer.term(map, Room::FREE);
                }
                None if is_range => writer.formula(domain, Room::FREE),
                None => writer.variables(bound),
            }
            if !bound.is_empty() {
                writer.put(".");
                writer.space();
            }
            if !is_range {
                writer.formula(domain, Room::FREE.first(implication));
                writer.spaced("implies");
            }
            writer.formula(claim, room.last(if is_range { fixity } else { implication }));
        });
    }

    fn variables(&mut self, variables: &[Var]) {
        for (index, var) in variables.iter().enumerate() {
            self.comma(index > 0);
            self.put(&var.name);
        }
    }

    fn joined(&mut self, parts: &'a [Formula], token: &str, level: u32, room: Room) {
        let fixity = Fixity::infix(level, Associativity::Left);
        self.fitted(fixity, room, |writer, room| {
            for (index, part) in parts.iter().enumerate() {
                let room = if index + 1 < parts.len() { room.first(fixity) } else { room };
                if index > 0 {
                    writer.spaced(token);
                }
                writer.formula(part, if index > 0 { room.last(fixity) } else { room });
            }
        });
    }

    fn judgment(&mut self, name: Symbol, args: &'a [Term], star: &str) {
        let known = self.layout.judgments.get(&name).filter(|judgment| judgment.places.len() == args.len());
        let Some((judgment, notation)) = known.and_then(|known| Some((known, known.notation.as_ref()?)))
        else {
            return self.classic(name, args, star);
        };
        let parts = places(judgment, args);
        let elements = &notation.elements[..];
        let cut = arrow(judgment).filter(|_| !star.is_empty()).map_or(elements.len(), |arrow| arrow + 1);
        self.elements(&elements[..cut], &parts, Fixity::default(), Room::FREE);
        self.text.push_str(star);
        self.elements(&elements[cut..], &parts, Fixity::default(), Room::FREE);
    }

    pub fn state(&mut self, terms: &'a [Term]) {
        let slots =
            |elements: &[Element]| elements.iter().filter(|at| matches!(at, Element::Slot(_))).count();
        match self.layout.step().and_then(|step| Some((step, state(step)?))) {
            Some((step, elements)) if slots(elements) == terms.len() => {
                self.elements(elements, &places(step, terms), Fixity::default(), Room::FREE)
            }
            _ => self.between(terms, &vec![";"; terms.len().saturating_sub(1)]),
        }
    }

    fn between(&mut self, terms: &'a [Term], tokens: &[&str]) {
        for (index, term) in terms.iter().enumerate() {
            self.term(term, Room::FREE);
            if let Some(token) = tokens.get(index) {
                self.spaced(token);
            }
        }
    }

    fn classic(&mut self, name: Symbol, args: &'a [Term], star: &str) {
        let arrow = format!("-->{star}");
        match (name.as_str(), args) {
            (role::TYPE_OF, [environment, rest @ ..]) if matches!(rest.len(), 2 | 3) => {
                self.environment(environment);
                let tokens = &["|", "|-", ":"][3 - rest.len()..];
                self.spaced(tokens[0]);
                self.between(rest, &tokens[1..]);
            }
            (role::STEP, [_, _]) => self.between(args, &[&arrow]),
            (role::STEP, [_, _, _, _]) => self.between(args, &[";", &arrow, ";"]),
            (role::STEP | "nstep", [source, label, target @ ..])
                if target.len() == usize::from(name == role::STEP) =>
            {
                self.term(source, Room::FREE);
                self.space();
                self.put(if target.is_empty() { "-/-" } else { "--" });
                self.term(label, Room::FREE);
                self.put(&arrow);
                for target in target {
                    self.space();
                    self.term(target, Room::FREE);
                }
            }
            (role::SUBTYPE, [_, _]) => self.between(args, &["<:"]),
            ("value", [term]) => {
                self.spaced("value");
                self.term(term, Room::FREE);
            }
            _ => self.prefix(&name, args),
        }
    }

    fn environment(&mut self, environment: &'a Term) {
        match &environment.kind {
            TermKind::Cons(name, args) if *name == "gammaAddX" && args.is_empty() => self.put("Gamma, X"),
            TermKind::Cons(name, args) if *name == "gammaAddx" && args.len() == 1 => {
                self.put("Gamma, x : ");
                self.term(&args[0], Room::FREE);
            }
            TermKind::Map(entries) => {
                self.put("Gamma");
                self.comma(!entries.is_empty());
                self.items(entries, |writer, entry| match &entry.kind {
                    TermKind::Tuple(pair) if matches!(&pair[..], [_, value] if is_unit(value)) => {
                        writer.term(&pair[0], Room::FREE)
                    }
                    _ => writer.entry(entry, ":"),
                });
            }
            _ => self.term(environment, Room::FREE),
        }
    }
}

/// The map, the key and the value of `Γ(x) = T`.
fn as_entry(formula: &Formula) -> Option<[&Term; 3]> {
    let FormulaKind::Relation(Relation::Equal, lookup, value) = &formula.kind else { return None };
    let TermKind::Prim(Prim::Lookup, parts) = &lookup.kind else { return None };
    Some([parts.first()?, parts.get(1)?, value])
}

/// The value of an entry that is only a key, as `X` is in `Gamma, X`.
fn is_unit(term: &Term) -> bool {
    matches!(&term.kind, TermKind::Tuple(parts) if parts.is_empty())
}
