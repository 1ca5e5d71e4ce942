//! What each production is in the model: by its flags, by its homs, and else by its shape.

use model::{Relation, Term, TermKind};
use notation::scannerless::Atoms;
use notation::{Filling, Row};
use syntax::ott::{ast::Span, is_in_name};

use super::binders::{Holder, holders};
use super::declare::{Declarer, atoms, bad};
use super::notes::{quotations, runs};
use super::{Definition, Element, Hom, Meaning, Production, SortKind};

const SIGNED: [&str; 4] = ["int", "integer", "Z", "Z.t"];
const UNSIGNED: [&str; 4] = ["nat", "natural", "num", "N"];
const BRACKETS: [&str; 6] = ["{", "}", "[", "]", "(", ")"];
/// After the name that is replaced. `/` stands before it.
const REPLACED_BY: [&str; 8] = [":=", "|->", "~>", "->", "<-", "↦", "←", "\\"];

impl Declarer<'_> {
    /// Provers also represent names by numbers, so a sort that is bound, substituted for or a key is none.
    pub fn find_numbers(&mut self) {
        for index in 0..self.definition.sorts.len() {
            let sort = &self.definition.sorts[index];
            let types = || sort.homs.iter().filter(|hom| hom.is_for_prover()).map(|hom| hom.body.as_str());
            let mut operations = self.definition.substitutions.iter().chain(&self.definition.freevars);
            let is_number = match (sort.kind, atoms(sort)) {
                (SortKind::Indexvar, _) => true,
                (SortKind::Metavar, Some(atoms)) => atoms == Atoms::Numerals,
                (SortKind::Metavar, None) => {
                    types().next().is_some()
                        && types().all(|ty| SIGNED.contains(&ty) || UNSIGNED.contains(&ty))
                        && !self.definition.only_names_entries(index)
                }
                _ => false,
            };
            let numeric = is_number
                && (sort.kind == SortKind::Indexvar
                    || !(self.is_bound(index)
                        || operations.any(|it| it.variable == index)
                        || self.is_replaced(index)));
            // OCaml has no type of natural numbers, so its `int` counts only where nothing else speaks.
            let is_signed = |hom: &Hom| hom.is_for_prover() && SIGNED.contains(&hom.body.as_str());
            let is_named = sort.roots.iter().any(|root| UNSIGNED[..2].contains(&root.text.as_str()));
            let unsigned = numeric
                && (is_named || types().any(|ty| UNSIGNED.contains(&ty)))
                && !sort.homs.iter().any(|hom| hom.name != "ocaml" && is_signed(hom));
            let natural = unsigned || (numeric && !sort.homs.iter().any(is_signed));
            let sort = &mut self.definition.sorts[index];
            (sort.numeric, sort.natural, sort.unsigned) = (numeric, natural, unsigned);
        }
    }

    /// Whether a meta production has the shape of a substitution for members of the sort, which are also terms.
    fn is_replaced(&self, sort: usize) -> bool {
        let metas = self.definition.productions.iter().filter(|production| production.meta);
        let mut shapes = metas.filter_map(|it| self.definition.substitution_shaped(it));
        shapes
            .any(|[_, new, old]| old.slot.sort == sort && self.definition.has_variables(new.slot.sort, sort))
    }

    /// Whether no bindspec binds the names, though they stand where a binder would.
    fn may_lack_bindspec(&self, sort: usize, names: usize) -> bool {
        !self.is_bound(names) && self.definition.binder_shaped(sort, names).is_some()
    }

    pub fn give_meanings(&mut self) {
        let collectors = self.collectors();
        let (lower, tops): (Vec<usize>, Vec<usize>) = (0..self.written.len()).partition(|&index| {
            !self.definition.sorts[self.definition.productions[index].sort].within.is_empty()
        });
        for &index in &tops {
            let arguments = self.bound_arguments(index, &collectors);
            let production = &self.definition.productions[index];
            let (meaning, arguments) = self.meaning(production, arguments);
            let kind = match (meaning, production.slots().next()) {
                (Meaning::Same, Some(slot)) => TermKind::Var(self.definition.var(slot)),
                _ => TermKind::Cons(production.name, arguments),
            };
            let production = &mut self.definition.productions[index];
            (production.meaning, production.template) =
                (meaning, Term { node: production.origin.node, kind });
        }
        for index in lower {
            self.match_above(index, &tops);
        }
    }

    /// `bound` are the arguments that it has as a constructor.
    fn meaning(&self, production: &Production, bound: Vec<Term>) -> (Meaning, Vec<Term>) {
        let definition = &self.definition;
        let sort = &definition.sorts[production.sort];
        let plain = |meaning| (meaning, definition.arguments(production, &[]));
        let is_own = |element: &Element| {
            element.as_slot().is_some_and(|slot| definition.top(slot.sort) == production.sort)
        };
        match (production.meaning, &production.elements[..]) {
            (given @ (Meaning::Judgment(_) | Meaning::Function), _) => plain(given),
            (_, [open, inner, close])
                if is_own(inner)
                    && (production.meta || sort.kind == SortKind::Formula)
                    && (open.as_token(), close.as_token()) == (Some("("), Some(")")) =>
            {
                plain(Meaning::Same)
            }
            _ if sort.kind == SortKind::Formula => plain(condition(definition, production)),
            _ if production.meta => self.operation_of(production).unwrap_or_else(|| plain(Meaning::Opaque)),
            _ if sort.context.is_some() => plain(Meaning::Opaque),
            (_, [Element::Slot(slot)]) if is_included(definition, production, slot.sort) => {
                plain(Meaning::Same)
            }
            _ => (Meaning::Constructor, bound),
        }
    }

    fn operation_of(&self, production: &Production) -> Option<(Meaning, Vec<Term>)> {
        let definition = &self.definition;
        let all: Vec<Holder> = holders(production).collect();
        let kind = |holder: &Holder| definition.sorts[holder.slot.sort].kind;
        let is_own =
            |holder: &Holder| holder.list.is_none() && definition.top(holder.slot.sort) == production.sort;
        let columns = |holders: &[Holder]| holders.iter().map(|holder| definition.column(*holder)).collect();
        let texts = || production.homs.iter().filter(|hom| hom.is_for_prover()).map(|hom| hom.body.as_str());
        if let [context, term] = all[..]
            && let Some((whole, hole)) = definition.sorts[context.slot.sort].context
            && (whole, hole) == (production.sort, definition.top(term.slot.sort))
            && (definition.sorts[context.slot.sort].is_inferred
                || texts().next().is_none()
                || texts().any(|text| text.contains("appctx_")))
        {
            return Some((Meaning::Plug, columns(&all)));
        }
        if let ([only], Some(text)) = (&all[..], texts().next())
            && is_own(only)
            && text.trim_matches(|it: char| "()[] ".contains(it)) == only.slot.name.as_str()
        {
            return Some((Meaning::Same, Vec::new()));
        }
        let [body, new, old] = texts()
            .find_map(|text| self.substitution_in(production, text))
            .or_else(|| definition.substitution_shaped(production))?;
        let fits = all.len() == 3
            && is_own(&body)
            && new != body
            && kind(&old) == SortKind::Metavar
            && new.list == old.list
            && (new.slot.sort == old.slot.sort || definition.replaces(new.slot.sort, old.slot.sort))
            && !self.may_lack_bindspec(production.sort, old.slot.sort);
        fits.then(|| (Meaning::Substitution, columns(&[body, new, old])))
    }

    /// The body, the new and the old of `subst_t [[new]] [[x]] [[body]]` or `open_t_wrt_t [[x body]] [[new]]`.
    fn substitution_in<'p>(&self, production: &'p Production, text: &str) -> Option<[Holder<'p>; 3]> {
        let whole = Span { text, range: syntax::range(0, text.len()) };
        let function = runs(whole, is_in_name).next()?.text;
        let words = quotations(whole).flat_map(|quotation| runs(quotation, is_in_name));
        let named: Vec<Holder> =
            words.map(|word| self.holder(production, word.text)).collect::<Option<_>>()?;
        let is_declared = self
            .definition
            .substitutions
            .iter()
            .any(|it| !it.multiple && function.starts_with(it.name.as_str()));
        match named[..] {
            [old, body, new] if function.starts_with("open_") => Some([body, new, old]),
            [new, old, body] if is_declared => Some([body, new, old]),
            _ => None,
        }
    }

    /// A production of a subrule is the one of the top sort that is written like it.
    fn match_above(&mut self, index: usize, tops: &[usize]) {
        let definition = &self.definition;
        let (own, top) = (&definition.productions[index], definition.top(definition.productions[index].sort));
        let candidates = tops.iter().map(|&other| &definition.productions[other]);
        let alike =
            candidates.filter(|other| other.sort == top && definition.fits(&own.elements, &other.elements));
        let (meaning, template) = match alike.min_by_key(|other| other.meta != own.meta) {
            Some(other) => (other.meaning, renamed(definition, other, own)),
            None => {
                let (name, template) =
                    (definition.sorts[top].name, TermKind::Cons(own.name, definition.arguments(own, &[])));
                if let Some((item, range)) = self.place_of(index) {
                    let help =
                        "each production of a subrule repeats one of the sort above, with its slots narrowed";
                    self.report(
                        item,
                        bad(range, format!("no production of `{name}` is written like this")).help(help),
                    );
                }
                (Meaning::Opaque, template.into())
            }
        };
        let own = &mut self.definition.productions[index];
        (own.meaning, own.template) = (meaning, template);
    }
}

/// The template of `other`, over the slots of `own`.
pub(super) fn renamed(definition: &Definition, other: &Production, own: &Production) -> Term {
    let mut filling = Filling::default();
    for pair in other.holders().zip(own.holders()) {
        match pair {
            (Element::Slot(old), Element::Slot(slot)) => {
                filling.slots.push((old.name, definition.cell(Holder { slot, list: None })))
            }
            (Element::List(old), Element::List(list)) => {
                let slots = list.item.iter().filter_map(Element::as_slot);
                let cells = slots.map(|slot| definition.cell(Holder { slot, list: Some(list) })).collect();
                filling.sequences.push((
                    old.families(),
                    vec![Row { node: own.origin.node, cells, bounds: Some(list.bounds()) }],
                ));
            }
            _ => {}
        }
    }
    filling.fill(&other.template, own.origin.node)
}

/// Whether a production that is this sort alone needs no node of its own.
fn is_included(definition: &Definition, production: &Production, inner: usize) -> bool {
    let sort = &definition.sorts[inner];
    matches!(sort.kind, SortKind::Metavar | SortKind::Nonterminal)
        && !sort.numeric
        && definition.top(inner) != production.sort
}

impl Definition {
    /// A production of `sort` in which one of the names stands beside a part. That may be a binder, which a
    /// substitution would then go under.
    fn binder_shaped(&self, sort: usize, names: usize) -> Option<&Production> {
        self.productions_of(sort).find(|production| {
            let has = |wanted: usize| production.slots().any(|slot| self.top(slot.sort) == wanted);
            !production.meta && has(names) && has(sort)
        })
    }

    /// The production whose lack of a bindspec keeps this one from being a substitution.
    pub(crate) fn unmarked_binder(&self, production: &Production) -> Option<&Production> {
        let [_, new, old] = self.substitution_shaped(production)?;
        let binds = |it: &&Production| !it.template.any(|term| matches!(term.kind, TermKind::Bind { .. }));
        let binder = self.binder_shaped(production.sort, old.slot.sort).filter(binds);
        binder.filter(|_| self.has_variables(new.slot.sort, old.slot.sort))
    }

    /// The flag that a constructor has the shape for, and what it would then be.
    pub(crate) fn missing_flag(&self, production: &Production) -> Option<(char, &'static str)> {
        let is_own = |slot: &super::Slot| slot.sort == production.sort;
        match &production.elements[..] {
            _ if production.meaning != Meaning::Constructor => None,
            [open, Element::Slot(inner), close] => (is_own(inner)
                && (open.as_token(), close.as_token()) == (Some("("), Some(")")))
                .then_some(('S', "parentheses")),
            _ => (self.substitution_shaped(production))
                .filter(|[body, new, old]| {
                    is_own(body.slot) && self.has_variables(new.slot.sort, old.slot.sort)
                })
                .map(|_| ('M', "a substitution")),
        }
    }

    /// Whether a member of `sort` can stand wherever one of `names` is a term, as `v` can in `e ::= x | v`.
    fn replaces(&self, sort: usize, names: usize) -> bool {
        let includes = |it: &&Production| {
            !it.meta && matches!(it.elements[..], [Element::Slot(slot)] if slot.sort == sort)
        };
        self.has_variables(sort, names)
            || self.productions.iter().filter(includes).any(|it| self.has_variables(it.sort, names))
    }

    /// Whether a member of `names`, alone, is one of `sort`.
    fn has_variables(&self, sort: usize, names: usize) -> bool {
        let is_variable = |production: &Production| matches!(production.elements[..], [Element::Slot(slot)] if slot.sort == names);
        self.productions_of(self.top(sort)).any(is_variable)
    }

    /// `{ new / x } body`, `body [ x := new ]` and their like. Other operations are written so too,
    /// and only the sorts of the three tell them apart.
    pub(super) fn substitution_shaped<'p>(&self, production: &'p Production) -> Option<[Holder<'p>; 3]> {
        let is_bracket =
            |element: &Element| element.as_token().is_some_and(|token| BRACKETS.contains(&token));
        let (body, inner) = match &production.elements[..] {
            [open, inner @ .., close, Element::Slot(body)] if is_bracket(open) && is_bracket(close) => {
                (body, inner)
            }
            [Element::Slot(body), open, inner @ .., close] if is_bracket(open) && is_bracket(close) => {
                (body, inner)
            }
            _ => return None,
        };
        let (inner, list) = match inner {
            [Element::List(list)] => (&list.item[..], Some(list)),
            _ => (inner, None),
        };
        let [Element::Slot(first), Element::Token(token), Element::Slot(second)] = inner else { return None };
        let (new, old) = match token.as_str() {
            "/" => (first, second),
            token if REPLACED_BY.contains(&token) => (second, first),
            _ => return None,
        };
        // Some write `[ x / new ]`. Only a name can be replaced.
        let is_name = |slot: &super::Slot| self.sorts[slot.sort].kind == SortKind::Metavar;
        let (new, old) = if matches!(token.as_str(), "/" | "\\") && is_name(new) && !is_name(old) {
            (old, new)
        } else {
            (new, old)
        };
        let says_otherwise = production.homs.iter().any(|hom| {
            hom.is_for_prover() && hom.body.contains("[[") && !hom.body.to_lowercase().contains("subst")
        });
        (!says_otherwise).then_some([
            Holder { slot: body, list: None },
            Holder { slot: new, list },
            Holder { slot: old, list },
        ])
    }
}

/// The meaning of a production of `formula`.
fn condition(definition: &Definition, production: &Production) -> Meaning {
    let is_formula =
        |element: &Element| element.as_slot().is_some_and(|slot| definition.category(slot.sort).is_none());
    let meaning = match &production.elements[..] {
        [only] if is_formula(only) => Some(Meaning::Same),
        [Element::List(list)] if matches!(&list.item[..], [only] if is_formula(only)) => {
            Some(list.separator.map_or(Some(Meaning::And), |token| connective(&token))).flatten()
        }
        [Element::Token(not), inner] if is_formula(inner) => {
            ["not", "~", "¬", "!"].contains(&not.as_str()).then_some(Meaning::Not)
        }
        [not, open, inner, close] if is_formula(inner) => {
            let tokens = [not, open, close].map(Element::as_token);
            matches!(tokens, [Some("not" | "~" | "¬" | "!"), Some("("), Some(")")]).then_some(Meaning::Not)
        }
        [left, Element::Token(token), right] if is_formula(left) && is_formula(right) => connective(token),
        [Element::Slot(left), Element::Token(token), Element::Slot(right)]
            if definition.top(left.sort) == definition.top(right.sort) =>
        {
            let is_equation = |it: &Relation| matches!(it, Relation::Equal | Relation::Unequal);
            crate::meaning::comparison(token).filter(is_equation).map(Meaning::Relation)
        }
        _ => None,
    };
    let holds_formulas = production.elements.iter().flat_map(Element::flattened).any(is_formula);
    meaning.unwrap_or(if holds_formulas { Meaning::Opaque } else { Meaning::Condition })
}

fn connective(token: &str) -> Option<Meaning> {
    match token {
        "/\\" | "∧" | "&&" | "&" | "and" | "," => Some(Meaning::And),
        "\\/" | "∨" | "||" | "or" => Some(Meaning::Or),
        _ => None,
    }
}
