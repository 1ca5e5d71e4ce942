//! The term that a production stands for, with its binders.

use model::{Bounds, Builtin, Element, Fault, Grammar, Item, SourceMap, Symbol, Term, TermKind, Var};
use text_size::TextRange;

use super::marks::Marks;
use super::tokens::{Holder, Kind, Piece, Written, fault, pieces};
use crate::Span;
use crate::roots::{Roots, Subscript};
use crate::spelling::{excerpt, word_len};

/// A slot, a whole sequence or one member of it, as an annotation names it.
#[derive(Clone, Copy, PartialEq)]
enum Mention {
    Slot(Var),
    Family(Var),
    Member(Var),
    /// A name that the production binds without showing it, as `this`.
    Constant(Symbol),
}

struct Binding {
    sort: Symbol,
    binder: Mention,
    scope: Mention,
}

pub struct Template<'a> {
    pub written: &'a Written,
    pub grammar: &'a Grammar,
    pub roots: &'a Roots,
}

impl Template<'_> {
    fn sequence_of(&self, family: Var) -> Option<(usize, &Term, &Term)> {
        self.written.holders.iter().enumerate().find_map(|(place, holder)| match holder {
            Holder::Sequence { families, from, to } if families.iter().any(|(known, _)| *known == family) => {
                Some((place, from, to))
            }
            _ => None,
        })
    }

    /// The things that a list such as `this, x1, ..., xn` names.
    fn mentions(&self, pieces: &[Piece]) -> Result<Vec<(Mention, TextRange)>, Fault<TextRange>> {
        let mut mentions: Vec<(Mention, TextRange)> = Vec::new();
        let mut dotted = false;
        for piece in pieces {
            let is_slot = |var| {
                self.written
                    .holders
                    .iter()
                    .any(|holder| matches!(holder, Holder::Slot(slot, _) if *slot == var))
            };
            let mention = match piece.kind {
                Kind::Dots => {
                    dotted = true;
                    continue;
                }
                Kind::Token(token) if token == "," => continue,
                Kind::Token(token) if word_len(&token) == token.len() => Mention::Constant(token),
                Kind::Metavariable(found) if let Some(var) = found.var().filter(|var| is_slot(*var)) => {
                    Mention::Slot(var)
                }
                Kind::Metavariable(found) if self.sequence_of(found.family()).is_some() => {
                    match found.subscript {
                        Subscript::None => Mention::Family(found.family()),
                        _ => Mention::Member(found.family()),
                    }
                }
                _ => return Err(self.absent(piece.span)),
            };
            match (std::mem::take(&mut dotted), mentions.last_mut(), mention) {
                (true, Some((last, _)), Mention::Member(family)) if *last == mention => {
                    *last = Mention::Family(family)
                }
                _ => mentions.push((mention, piece.span.range)),
            }
        }
        Ok(mentions)
    }

    fn absent(&self, mention: Span) -> Fault<TextRange> {
        let joined = self.written.elements.iter().find_map(|element| match element {
            Element::Token(word)
                if word.contains(mention.text)
                    && word.chars().all(|c| self.roots.whole(&c.to_string()).is_some()) =>
            {
                Some(word)
            }
            _ => None,
        });
        let help =
            |word| format!("`{word}` is one word, and so a keyword: put blanks between its metavariables");
        joined.into_iter().fold(not_a_slot(mention), |fault, word| fault.help(help(word)))
    }

    /// The category of the names in a binder: its own, or the first that it can hold.
    fn names_in(&self, category: Symbol) -> Option<Symbol> {
        let mut reached = vec![category];
        let mut next = 0;
        while let Some(&category) = reached.get(next) {
            next += 1;
            if self.grammar.category(&category)?.builtin == Some(Builtin::Name) {
                return Some(category);
            }
            let mut productions: Vec<_> = self.grammar.productions(&category).collect();
            productions.sort_by_key(|production| production.term.as_var().is_none());
            for production in productions {
                production.term.walk(&mut |term| {
                    if let TermKind::Var(var) | TermKind::Member { family: var, .. } = term.kind {
                        reached.extend(var.category.filter(|inner| !reached.contains(inner)));
                    }
                });
            }
        }
        None
    }

    fn bindings(&self, arguments: Span) -> Result<Vec<Binding>, Fault<TextRange>> {
        let pieces = pieces(arguments, self.roots)?;
        let split = pieces
            .iter()
            .position(|piece| piece.span.text == "in")
            .filter(|&split| split > 0 && split + 1 < pieces.len());
        let split = split.ok_or_else(|| {
            fault(arguments.range, "expected binders and their scopes, as in `@bind(x in e)`")
        })?;
        let (binders, scopes) = (self.mentions(&pieces[..split])?, self.mentions(&pieces[split + 1..])?);
        let category = |mention| match mention {
            Mention::Slot(var) | Mention::Family(var) | Mention::Member(var) => var.category,
            Mention::Constant(_) => None,
        };
        let mut bindings = Vec::new();
        for &(scope, scope_range) in &scopes {
            if let Mention::Constant(word) = scope {
                let absent = not_a_slot(Span { text: &word, range: scope_range });
                if !self.written.elements.contains(&Element::Token(word)) {
                    return Err(absent);
                }
                return Err(fault(scope_range, format!("`{word}` is a keyword here, and no metavariable"))
                    .help("a metavariable is a root with digits or primes; or add this word to its category's roots"));
            }
            for &(binder, range) in &binders {
                let beside = || binders.iter().find_map(|(other, _)| category(*other)).or(category(scope));
                let sort = category(binder).or_else(beside).and_then(|category| self.names_in(category));
                let sort = sort.ok_or_else(|| {
                    fault(range, "this holds no names, so it cannot bind")
                        .help("a binder is of a category such as `Name x ::= name`")
                })?;
                let row = |mention| match mention {
                    Mention::Member(family) => self.sequence_of(family).map(|(place, ..)| place),
                    _ => None,
                };
                if row(binder).is_some() && row(binder) != row(scope) {
                    return Err(fault(range, "one member of a sequence can bind only in its own element")
                        .help("for all of them, write `x1, ..., xn`"));
                }
                if binder == scope {
                    return Err(fault(range, "a binder cannot be its own scope"));
                }
                bindings.push(Binding { sort, binder, scope });
            }
        }
        Ok(bindings)
    }

    pub fn distinct(&self, marks: &Marks, faults: &mut Vec<Fault<TextRange>>) -> Vec<Symbol> {
        let mut families = Vec::new();
        for &arguments in &marks.distinct {
            match pieces(arguments, self.roots).and_then(|pieces| self.mentions(&pieces)) {
                Err(fault) => faults.push(fault),
                Ok(mentions) => {
                    for (mention, range) in mentions {
                        match mention {
                            Mention::Family(family) | Mention::Member(family) => families.push(family.name),
                            _ => faults.push(fault(range, "`@distinct` names a metavariable of a sequence, as `l` in `l1:T1, ..., ln:Tn`")),
                        }
                    }
                }
            }
        }
        families
    }

    /// The arguments of the constructor: each slot that is no binder, inside its binders.
    pub fn arguments(
        &self,
        binds: &[Span],
        map: &mut SourceMap,
        faults: &mut Vec<Fault<TextRange>>,
    ) -> Vec<Term> {
        let mut bindings = Vec::new();
        for &arguments in binds {
            match self.bindings(arguments) {
                Ok(found) => bindings.extend(found),
                Err(fault) => faults.push(fault),
            }
        }
        let places: Vec<_> = self.written.vars().map(|(_, range, _)| map.add(range)).collect();
        let shapes = Shapes { template: self, bindings, places };
        let argument = |holder: &Holder| match holder {
            Holder::Slot(var, _) => shapes.scoped(Mention::Slot(*var)),
            Holder::Sequence { families, .. } => shapes.sequence(families),
        };
        self.written.holders.iter().filter_map(argument).collect()
    }
}

fn not_a_slot(span: Span) -> Fault<TextRange> {
    fault(span.range, format!("{} does not occur in this production", excerpt(span.text)))
}

struct Shapes<'a> {
    template: &'a Template<'a>,
    bindings: Vec<Binding>,
    /// The node of each variable.
    places: Vec<model::NodeId>,
}

impl Shapes<'_> {
    fn index(&self, family: Var) -> Symbol {
        let taken = |name: &&str| {
            let is_named = |part: &Term| part.as_var().is_some_and(|var| var.name == *name);
            self.template
                .sequence_of(family)
                .is_some_and(|(_, from, to)| from.any(is_named) || to.any(is_named))
        };
        ["i", "j", "k"].into_iter().find(|name| !taken(name)).unwrap_or("i").into()
    }

    fn range(&self, family: Var, element: Term) -> Term {
        let bounds = self.template.sequence_of(family).map(|(_, from, to)| Bounds {
            index: self.index(family),
            from: from.clone(),
            to: to.clone(),
        });
        let node = element.node;
        Term {
            node,
            kind: TermKind::Seq(
                bounds.map(|bounds| Item::Range(element, Box::new(bounds))).into_iter().collect(),
            ),
        }
    }

    fn term(&self, mention: Mention, sort: Symbol) -> Term {
        let place = |var, in_sequence| {
            (self.template.written.vars().zip(&self.places))
                .find(|((known, _, is_family), _)| (*known, *is_family) == (var, in_sequence))
                .map_or(model::NodeId::WHOLE, |(_, node)| *node)
        };
        match mention {
            Mention::Slot(var) => Term { node: place(var, false), kind: TermKind::Var(var) },
            Mention::Constant(text) => TermKind::Name { sort, text }.into(),
            Mention::Family(family) => self.range(family, self.term(Mention::Member(family), sort)),
            Mention::Member(family) => {
                let index = Box::new(TermKind::Var(Var::named(self.index(family))).into());
                Term { node: place(family, true), kind: TermKind::Member { family, index } }
            }
        }
    }

    fn wrap(&self, body: Term, applies: impl Fn(&Binding) -> bool) -> Term {
        self.bindings.iter().rev().filter(|binding| applies(binding)).fold(
            body,
            |body, &Binding { sort, binder, .. }| {
                let binder = Box::new(self.term(binder, sort));
                Term { node: body.node, kind: TermKind::Bind { sort, binder, body: Box::new(body) } }
            },
        )
    }

    /// The slot or member inside its binders, or nothing if it is a binder itself.
    fn scoped(&self, mention: Mention) -> Option<Term> {
        let is = |other: Mention| {
            other == mention || matches!((other, mention), (Mention::Family(a), Mention::Member(b)) if a == b)
        };
        let binds = self.bindings.iter().any(|binding| is(binding.binder));
        (!binds).then(|| self.wrap(self.term(mention, "".into()), |binding| is(binding.scope)))
    }

    fn sequence(&self, families: &[(Var, TextRange)]) -> Option<Term> {
        let mut cells: Vec<Term> =
            families.iter().filter_map(|(family, _)| self.scoped(Mention::Member(*family))).collect();
        let node = cells.first()?.node;
        let element =
            if cells.len() == 1 { cells.remove(0) } else { Term { node, kind: TermKind::Tuple(cells) } };
        Some(self.range(families[0].0, element))
    }
}
