//! The hooks by which a tactic steers the machine: what a call costs, and which unknowns are chosen at once.

use model::{Prim, Relation};
use rustc_hash::FxHashMap;

use super::{
    Part,
    order::{Profile, SHUFFLED},
    sorts::Sorts,
};
use crate::{
    Doubt, Program,
    clause::{Action, Clause, Key, any},
    code::{Callee, Code, NO_MORE, Op, Operand, ProcId},
    engine::{Alternative, Machine, Miss, Refs, Tried, require},
    heap::{Head, Heap, Kind, NONE, Ref, flag},
    signature::ANY,
};

/// How many calls one derivation may make while it is generated. It ends rules that loop.
const MAX_CALLS: u32 = 4096;

/// How many ways to guess the types in one term are enumerated.
const MAX_TYPINGS: u32 = 6;

/// The size of a solution is the number of rules and productions that it chose for unknowns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    /// Every solution up to this size, the likeliest first.
    Decide(u32),
    /// Every solution up to this size.
    Enumerate(u32),
    /// Solutions of about this size, in a random order.
    Random(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    /// Logs that this part was used.
    Used(u32),
    /// `[unknown, table]`: tries each value, or each key of the table if it is known.
    Choose,
    /// `[map, key, value]`: a map that is still unknown has one value for a key.
    Agree,
    /// Gives up while cases are being generated.
    Deciding,
    /// `[own type, type asked for]`: a random derivation mostly does without subsumption, so that types guide it.
    Equate,
}

pub struct Steering {
    pub(super) tactic: Option<Tactic>,
    pub(super) rng: fastrand::Rng,
    pub(super) sorts: Sorts,
    pub(super) parts: Vec<Part>,
    /// The case at hand.
    pub(super) root: Ref,
    /// Whether a rule counts the entries of a collection, so that one new key cannot stand for several.
    pub(super) counts: bool,
    /// How many solutions in a row have guessed types.
    typings: u32,
    /// The most calls on any branch of this derivation, and how many were made since one got so far.
    pub(super) stall: (u32, u32),
    /// Picks the rules that one random derivation favours.
    pub(super) salt: u32,
    /// Where in the candidates the room for shuffles starts, and how much is taken.
    pub(super) shuffled: (usize, usize),
    /// For a list of candidates, the same with the simplest first.
    pub(super) sorted: FxHashMap<u32, u32>,
    /// By the start of the clause.
    pub(super) profiles: FxHashMap<u32, Profile>,
}

impl Default for Steering {
    fn default() -> Steering {
        Steering {
            tactic: None,
            rng: fastrand::Rng::with_seed(0),
            sorts: Sorts::default(),
            parts: Vec::new(),
            root: Heap::NIL,
            counts: false,
            typings: 0,
            stall: (0, 0),
            salt: 0,
            shuffled: (0, 0),
            sorted: FxHashMap::default(),
            profiles: FxHashMap::default(),
        }
    }
}

impl Steering {
    pub(super) fn new(program: &Program, code: &mut Code, seed: u64) -> Steering {
        let shuffled = (code.candidates.len(), 0);
        code.candidates.resize(shuffled.0 + SHUFFLED, NO_MORE);
        let mut counts = false;
        program.walk_terms(&mut |term| counts |= matches!(term.kind, model::TermKind::Prim(Prim::Size, _)));
        Steering {
            tactic: Some(Tactic::Decide(0)),
            rng: fastrand::Rng::with_seed(seed),
            sorts: Sorts::new(program),
            counts,
            shuffled,
            ..Steering::default()
        }
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.tactic.is_some()
    }

    /// Returns the limit on cost.
    pub(super) fn adopt(&mut self, tactic: Tactic) -> u32 {
        self.tactic = Some(tactic);
        match tactic {
            Tactic::Decide(size) | Tactic::Enumerate(size) => size,
            Tactic::Random(size) => {
                (self.salt, self.shuffled.1, self.stall) = (self.rng.u32(..), 0, (0, 0));
                2 * size + 8
            }
        }
    }

    /// Orders weighted things at random, the heavier likelier first.
    pub(super) fn shuffle<T>(&mut self, weighted: &mut [(f32, T)]) {
        weighted.iter_mut().for_each(|(weight, _)| *weight = -self.rng.f32().ln() / *weight);
        weighted.sort_unstable_by(|first, second| first.0.total_cmp(&second.0));
    }

    /// The weight of a choice with this many parts, where `room` is the size that it should come to.
    /// Each derivation favours some choices and shuns others, which makes rare mixtures less rare.
    pub(super) fn weight(&self, choice: u32, parts: u32, room: f32) -> f32 {
        let favour = [0.15, 1.0, 1.0, 3.0][((choice ^ self.salt).wrapping_mul(0x9E37_79B9) >> 30) as usize];
        favour
            * match parts {
                0 => 1.0,
                _ if room < parts as f32 => 0.02 / parts as f32,
                _ => room * parts.min(2) as f32,
            }
    }
}

impl Machine<'_> {
    /// Makes a rule or a function's clause log its uses.
    pub fn watch(&mut self, proc: ProcId, at: usize, clause: &mut Clause) {
        let part = match (self.code.procs[proc as usize].key, clause.rule) {
            (Some(Key::Function(name)), _) => self.program.function(name).and_then(|function| {
                Some(Part { origin: function.id.at(function.clauses.get(at)?.node), name: Some(name) })
            }),
            (_, Some(rule)) if clause.shown.is_some() => {
                Some(Part { origin: rule.id.whole(), name: rule.name })
            }
            _ => None,
        };
        let Some(part) = part else { return };
        let parts = &mut self.steering.parts;
        let id = parts.iter().position(|&known| known == part).unwrap_or_else(|| {
            parts.push(part);
            parts.len() - 1
        });
        clause.actions.push(Action::Op(Op::Hook(Hook::Used(id as u32)), Vec::new(), any()));
    }

    /// Charges for a call that is about to try the candidates from `first`. Returns those to try.
    pub(in crate::engine) fn steer(&mut self, id: ProcId, args: &[Ref], first: u32) -> Tried<u32> {
        self.branch.progress += 1;
        let is_lookup = self.is_lookup(id);
        if self.is_generating() && (self.branch.progress > MAX_CALLS || (is_lookup && self.repeats(id, args)))
        {
            return Err(self.give_up(Doubt::Guess(None)));
        }
        self.end_if_stalled()?;
        let proc = &self.code.procs[id as usize];
        if proc.definition.exclusive {
            return Ok(first);
        }
        let subject = match proc.principal {
            Some(place) => args[place],
            None => args.iter().copied().find(|&arg| self.heap.is_unknown(arg)).unwrap_or(Heap::NIL),
        };
        let caller = &self.frames[self.frame as usize];
        // A rule that asks about its own subject again could do so for ever.
        let circles = |place: usize| {
            caller.proc == id
                && caller.arity as usize == args.len()
                && self.get(Operand::reg(place as u32)) == subject
        };
        if !self.heap.is_unknown(subject) {
            if proc.principal.is_some_and(circles) {
                self.deepen()?;
                return Ok(self.order_clauses(id, first, 0));
            }
            return Ok(first);
        } else if proc.principal.is_none()
            && self.code.candidates[first as usize + 1] == NO_MORE
            && caller.proc != id
        {
            return Ok(first);
        } else if is_lookup && caller.proc != id {
            // Picking an entry adds nothing to the term.
            return Ok(self.order_clauses(id, first, 0));
        }
        let source = self.source(subject);
        if source != subject {
            return self.try_offers(source, NONE).map(|()| first);
        }
        let owed = self.owed(subject);
        self.charge(1, owed)?;
        Ok(self.order_clauses(id, first, owed))
    }

    /// Adds to the cost, and fails unless `owed` more would fit too.
    pub(super) fn charge(&mut self, price: u32, owed: u32) -> Tried<()> {
        self.branch.cost += price;
        self.branch.peak = self.branch.peak.max(self.branch.cost + owed);
        if self.branch.cost + owed > self.cost_limit {
            self.doubts += 1;
            self.cut_short = true;
            return Err(Miss::Fail);
        }
        Ok(())
    }

    /// The unknown that this one is a substitution into, or itself. Choosing that one makes both known.
    pub(super) fn source(&self, unknown: Ref) -> Ref {
        let (mut source, mut renamed) = (unknown, unknown);
        for goal in self.heap.links(self.branch.pending, NONE).filter(|&goal| self.is_waiting(goal)) {
            let (body, substitutes) = match self.callee(goal) {
                Callee::Op(Op::Subst) => (2, true),
                Callee::Op(Op::Swap) => (4, false),
                _ => continue,
            };
            if self.heap.child(goal, 5) == renamed && self.heap.is_unknown(self.heap.child(goal, body)) {
                renamed = self.heap.child(goal, body);
                source = if substitutes { renamed } else { source };
            }
        }
        source
    }

    /// How many other terms like this one the case still lacks. Types are mostly inferred, and so are free.
    pub(super) fn owed(&mut self, subject: Ref) -> u32 {
        let base = |unknown: Ref| self.signature.sort(self.heap.head(unknown).id()).base;
        let (sorts, sort) = (&self.steering.sorts, self.heap.head(subject).id());
        if self.is_type(subject) || sorts.is_flat(sort) || sorts.is_chain(sort) {
            return 0;
        }
        let (mut found, mut todo) = (Refs::new(), Refs::from_slice(&[self.steering.root]));
        while let Some(node) = todo.pop().map(|node| self.heap.follow(node)) {
            self.work += 1;
            if !self.heap.is_unknown(node) {
                todo.extend(
                    self.heap.children(node).iter().copied().filter(|&child| self.heap.is_open(child)),
                );
            } else if base(node) == base(subject) && node != subject && !found.contains(&node) {
                found.push(node);
            }
        }
        found.len() as u32
    }

    pub(super) fn is_type(&self, unknown: Ref) -> bool {
        self.steering.sorts.is_type(self.signature, self.heap.head(unknown).id())
    }

    /// Where the guesses of types start, of those that came after the last other part of the case.
    fn type_guesses(&self) -> Option<usize> {
        let guesses =
            self.choices.iter().enumerate().rev().filter_map(|(at, choice)| match choice.alternative {
                Alternative::Values { unknown, .. } => Some((at, unknown)),
                _ => None,
            });
        let sort = |unknown: Ref| self.heap.head(unknown).id();
        let is_detail = |unknown: Ref| {
            self.is_type(unknown)
                || self.signature.sort(sort(unknown)).name.is_none()
                || self.steering.sorts.is_flat(sort(unknown))
        };
        let trailing = guesses.take_while(|&(_, unknown)| is_detail(unknown));
        let (first, _) = trailing.filter(|&(_, unknown)| self.is_type(unknown)).last()?;
        (self.choices[first].branch.cost > 0).then_some(first)
    }

    /// At a solution. Under subtyping one term has endless typings, of which a few must do.
    pub(super) fn ration_typings(&mut self) {
        let Some(Tactic::Enumerate(_)) = self.steering.tactic else { return };
        match self.type_guesses() {
            Some(first) if self.steering.typings >= MAX_TYPINGS => {
                self.choices.truncate(first);
                self.steering.typings = 0;
                self.give_up(Doubt::Guess(None));
            }
            Some(_) => self.steering.typings += 1,
            None => self.steering.typings = 0,
        }
    }

    fn is_generating(&self) -> bool {
        !matches!(self.steering.tactic, Some(Tactic::Decide(_)))
    }

    /// The size that the next choice should come to, in a random derivation.
    pub(super) fn room(&self, owed: u32) -> Option<f32> {
        let Some(Tactic::Random(size)) = self.steering.tactic else { return None };
        Some((size as f32 - (self.branch.cost + owed) as f32) / (1.0 + 0.5 * owed as f32))
    }

    /// A goal has been put off. If it waits for one of a few values, trying them now prunes sooner.
    pub(in crate::engine) fn hurry(&mut self, callee: Callee, held: &[Ref], on: &[Ref]) {
        let (unknowns, table) = match callee {
            Callee::Op(Op::Prim(Prim::Lookup)) => {
                if self.heap.is_unknown(held[0]) {
                    self.put_off(
                        Callee::Op(Op::Hook(Hook::Agree)),
                        &[held[0], held[1], held[2], Heap::TRUE],
                        &[],
                    );
                }
                (&held[1..2], held[0])
            }
            Callee::Op(Op::Relation(Relation::In)) => (&held[..1], held[1]),
            Callee::Op(Op::Prim(Prim::Update | Prim::Extend)) => (&held[1..2], Heap::FALSE),
            Callee::Op(Op::Relation(Relation::Unequal | Relation::NotIn)) => (on, Heap::FALSE),
            Callee::Proc(proc) if self.code.procs[proc as usize].definition.exclusive => (on, Heap::FALSE),
            _ => return,
        };
        for &unknown in unknowns.iter().rev() {
            let sort = self.heap.head(unknown).id();
            let listed = |form: &crate::signature::Form| matches!(form.head.kind(), Kind::Node | Kind::Atom);
            let sorts = &self.steering.sorts;
            if self.heap.is_unknown(unknown)
                && (sorts.is_flat(sort) || (sorts.is_chain(sort) && self.is_generating()))
                && self.signature.sort(sort).forms.iter().all(listed)
            {
                self.put_off(Callee::Op(Op::Hook(Hook::Choose)), &[unknown, table, Heap::TRUE], &[]);
            }
        }
    }

    pub(in crate::engine) fn run_hook(&mut self, hook: Hook, args: &[Ref]) -> Tried<()> {
        match hook {
            Hook::Used(part) => {
                let shape = self.shape();
                self.branch.log = self.heap.raw(Head::NOTE, 0, &[part, shape, self.branch.log]);
                Ok(())
            }
            Hook::Choose if self.heap.is_unknown(args[0]) => self.try_offers(args[0], args[1]),
            Hook::Agree if self.heap.is_unknown(args[0]) => self.agree(args[0], args[1], args[2]),
            Hook::Deciding if self.steering.is_on() && self.is_generating() => {
                Err(self.give_up(Doubt::Guess(None)))
            }
            Hook::Equate if self.skips_subsumption(args[1]) => self.unify(args[0], args[1]),
            Hook::Choose | Hook::Agree | Hook::Deciding | Hook::Equate => Ok(()),
        }
    }

    /// A hash of the heads of what the clause has matched and computed, but for contexts.
    fn shape(&self) -> u32 {
        let arity = self.frames[self.frame as usize].arity as usize;
        let written = &self.regs[self.base..][arity..self.code.live[self.pc as usize - 1] as usize];
        let terms = written.iter().map(|&node| self.heap.follow(node));
        terms.filter(|&node| self.heap.flags(node) & flag::HOLE == 0).fold(0, |hash: u32, node| {
            let head = self.heap.head(node);
            hash.wrapping_mul(251).wrapping_add(if head.is(Kind::Node) {
                head.id() + 16
            } else {
                head.kind() as u32
            })
        })
    }

    fn agree(&mut self, map: Ref, key: Ref, value: Ref) -> Tried<()> {
        for absent in self.absent_keys(map) {
            require(!self.identical(absent, key)?)?;
        }
        let is_lookup = |&goal: &Ref| self.callee(goal) == Callee::Op(Op::Prim(Prim::Lookup));
        let lookups: Vec<Refs> = self.watchers(map).filter(is_lookup).map(|goal| self.held(goal)).collect();
        for held in lookups {
            if held[0] == map && self.identical(held[1], key)? {
                self.unify(held[2], value)?;
            }
        }
        let sort = self.signature.slots(self.heap.head(map).id(), Head::MAP).get(1).copied().unwrap_or(ANY);
        let sorted = self.heap.unknown(sort);
        self.unify(value, sorted)
    }

    /// Makes a choice among priced values, and fails into it. The instruction then runs again.
    pub(super) fn choose_among(&mut self, unknown: Ref, offers: &[(Ref, u32)], owed: u32) -> Tried<()> {
        let priced: Refs = offers
            .iter()
            .map(|&(value, price)| self.heap.raw(Head::CLOSURE, 0, &[value, price, owed]))
            .collect();
        let tuple = self.heap.raw(Head::TUPLE, 0, &priced);
        self.push_choice(Alternative::Values { unknown, tuple, next: 0, pc: self.pc - 1 });
        Err(Miss::Fail)
    }

    /// Charges for one of those values, and returns it.
    pub(in crate::engine) fn pay(&mut self, offer: Ref) -> Tried<Ref> {
        self.work += 4;
        self.charge(self.heap.field(offer, 1), self.heap.field(offer, 2))?;
        Ok(self.heap.field(offer, 0))
    }
}
