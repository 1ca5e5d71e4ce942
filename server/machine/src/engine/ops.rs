//! What each built-in operation does.

use model::{Prim, Relation, TermKind};

use super::{Machine, Miss, Tried, arithmetic::MAX_LITERAL, require};
use crate::{
    Doubt,
    code::Op,
    heap::{Head, Heap, Kind, Ref},
    readback::Reader,
    signature::Fit,
};

impl Machine<'_> {
    #[inline]
    pub(super) fn operate(&mut self, op: Op, args: &[Ref]) -> Tried<Ref> {
        let done = |tried: Tried<()>| tried.map(|()| Heap::TRUE);
        match op {
            Op::Prim(prim) => self.primitive(prim, args),
            Op::Relation(relation) => done(self.relate(relation, args[0], args[1])),
            Op::Subst => self.substitute(args[0], args[1], args[2]),
            Op::Swap => match (self.known(args[2]), args.get(3)) {
                (Ok(term), _) => self.swap(args[0], args[1], term),
                (Err(_), Some(&result)) if !self.heap.is_unknown(result) => {
                    let term = self.swap(args[0], args[1], result)?;
                    self.unify(args[2], term).map(|()| result)
                }
                (Err(miss), _) => Err(miss),
            },
            Op::Plug => self.plug(args[0], args[1]),
            Op::Collect(head) => self.sequence(args[0]).and_then(|elements| self.collection(head, elements)),
            Op::Spread => self.members(args[0]).map(|members| self.heap.node(Head::TUPLE, &members)),
            Op::Members => self.members(args[0]).map(|members| self.heap.list(&members, Heap::NIL)),
            Op::Listed => {
                require(self.heap.head(self.known(args[0])?).is_collection())?;
                let elements = self.heap.payload(args[0]).to_vec();
                Ok(self.heap.list(&elements, Heap::NIL))
            }
            Op::Part => {
                self.sequence(args[1]).map(|elements| self.heap.node(self.heap.head(args[0]), &elements))
            }
            Op::Nth | Op::Without => {
                let (whole, at) = (self.known(args[0])?, self.index(args[1])? as usize);
                let element = *self.heap.children(whole).get(at).ok_or(Miss::Fail)?;
                if op == Op::Nth {
                    return Ok(element);
                }
                let mut rest = self.heap.payload(whole).to_vec();
                rest.remove(at);
                Ok(self.heap.node(self.heap.head(whole), &rest))
            }
            Op::Construct(head) => Ok(self.build(head, args)),
            Op::Settled => done(self.settled(args[0], args[1].max(args[2]))),
            Op::Children => {
                let children = self.heap.children(args[0]).to_vec();
                Ok(self.heap.list(&children, Heap::NIL))
            }
            Op::Rebuilt => self.sequence(args[1]).and_then(|children| self.rebuild(args[0], &children)),
            Op::Slot(sort) => self.slot(args[0], args[1], sort),
            Op::Ends if self.heap.is_unknown(args[1]) => {
                let last = self.index(args[0])? - 1;
                let last = self.heap.int(last);
                done(self.bind(args[1], last))
            }
            Op::Ends => done(require(self.order(args[0], args[1])?.is_gt())),
            Op::Continues if self.heap.is_unknown(args[1]) => {
                done(require(self.index(args[0])? <= self.upper_bound(args[1])))
            }
            Op::Continues => done(require(self.order(args[0], args[1])?.is_le())),
            Op::Other => done(require(args[0] != args[1])),
            Op::Identical => done(require(self.identical(args[0], args[1])?)),
            Op::Unseen => done(self.unseen(args[0], args[1])),
            Op::Unlike | Op::Alike => {
                let alike = args[1..].iter().any(|&other| self.heap.head(other) == self.heap.head(args[0]));
                done(require(alike == (op == Op::Alike)))
            }
            Op::Distinct(place) => done(self.distinct(args[0], place)),
            Op::Invent(sort) if self.heap.is_unknown(args[0]) => {
                let fresh = self.invent(sort);
                done(self.bind(args[0], fresh))
            }
            Op::Invent(_) => Ok(Heap::TRUE),
            Op::Resolve => self.resolve(args[0]),
            Op::Mark(bit) => {
                if !self.heap.is_open(args[0]) && self.doubts == self.frames[self.frame as usize].doubts {
                    *self.heap.flags_mut(args[0]) |= bit;
                }
                Ok(Heap::TRUE)
            }
            Op::Fits(sort) => done(require(self.fit(args[0], sort) == Fit::Yes)),
            Op::Given(sort) => match self.givens.get(&sort) {
                Some(&value) => Ok(self.get(value)),
                None => {
                    let root = self.program.root_of(sort);
                    Err(self.give_up(Doubt::Unrunnable(format!(
                        "it needs a value for `{root}`: add `given {root} = …`"
                    ))))
                }
            },
            Op::Hook(hook) => done(self.run_hook(hook, args)),
            Op::Printed => {
                self.branch.log = args[0];
                Ok(Heap::TRUE)
            }
            Op::Undefined => Err(Miss::Fail),
            Op::Broken => Err(self.give_up(Doubt::Incomplete)),
        }
    }

    fn unseen(&mut self, term: Ref, seen: Ref) -> Tried<()> {
        if self.heap.is_unknown(term) {
            // Any type will do, so a chain that goes straight to its end has been tried.
            let constrained = self.watchers(term).next().is_some();
            return Err(if constrained { self.give_up(Doubt::Guess(None)) } else { Miss::Fail });
        }
        for earlier in self.sequence(seen)? {
            require(!self.identical(term, earlier)?)?;
        }
        Ok(())
    }

    #[inline]
    fn primitive(&mut self, prim: Prim, args: &[Ref]) -> Tried<Ref> {
        match prim {
            Prim::Add | Prim::Sub | Prim::Mul | Prim::Div | Prim::Mod => self.arithmetic(prim, args),
            Prim::Neg => {
                let zero = self.heap.int(0);
                self.arithmetic(Prim::Sub, &[zero, args[0]])
            }
            Prim::Test(relation) => self.test(relation, args[0], args[1]).map(Heap::bool),
            Prim::Not => Ok(Heap::bool(self.heap.head(self.known(args[0])?) == Head::FALSE)),
            Prim::Concat => match self.heap.as_string(args[0]) {
                Some(left) if self.heap.len(args[0]) + self.heap.len(args[1]) <= MAX_LITERAL => {
                    self.work += u64::from(self.heap.len(args[0]) + self.heap.len(args[1]));
                    let right = self.heap.as_string(self.known(args[1])?).ok_or(Miss::Fail)?;
                    Ok(self.heap.string(&(left + &right)))
                }
                Some(_) => Err(Miss::TooLarge),
                None => self.sequence(args[0]).map(|front| self.heap.list(&front, args[1])),
            },
            Prim::Size => {
                let size = match self.heap.as_string(args[0]) {
                    Some(text) => text.chars().count(),
                    None if self.heap.head(args[0]).is_collection() => self.heap.len(args[0]) as usize,
                    None => self.members(args[0])?.len(),
                };
                Ok(self.heap.int(size as i64))
            }
            Prim::Text => {
                let text = match Reader::new(self).term(self.known(args[0])?).kind {
                    TermKind::Int(value) => value.to_string(),
                    TermKind::Bool(value) => value.to_string(),
                    TermKind::Name { text, .. } => text.to_string(),
                    TermKind::Str(text) => text,
                    _ => return Err(Miss::Fail),
                };
                Ok(self.heap.string(&text))
            }
            Prim::Lookup => self.lookup(args[0], args[1]),
            Prim::Update | Prim::Extend => {
                let value = args.get(2).copied().unwrap_or_else(|| self.heap.node(Head::TUPLE, &[]));
                self.update(args[0], args[1], value)
            }
            Prim::Append => self.append(args[0], args[1]),
            Prim::Domain => self.members(args[0]).and_then(|keys| self.collection(Head::SET, keys)),
            Prim::FreeNames => {
                let term = self.ground(args[0])?;
                self.free_names(term).and_then(|names| self.collection(Head::SET, names))
            }
            Prim::Union | Prim::Sum | Prim::Intersection | Prim::Difference => {
                self.combine(prim, args[0], args[1])
            }
            Prim::And | Prim::Or | Prim::If | Prim::Apply => unreachable!("{prim:?} compiles to a call"),
        }
    }

    #[inline]
    fn test(&mut self, relation: Relation, left: Ref, right: Ref) -> Tried<bool> {
        Ok(match relation {
            Relation::Equal => self.equal(left, right)?,
            Relation::Unequal => !self.equal(left, right)?,
            Relation::Less => self.order(left, right)?.is_lt(),
            Relation::AtMost => self.order(left, right)?.is_le(),
            Relation::Greater => self.order(left, right)?.is_gt(),
            Relation::AtLeast => self.order(left, right)?.is_ge(),
            Relation::In => self.contains(right, left)?,
            Relation::NotIn => !self.contains(right, left)?,
            Relation::Subset => {
                let Some(pairs) = self.within(left, right)? else { return Ok(false) };
                pairs.into_iter().try_fold(true, |all, (left, right)| Ok(all && self.equal(left, right)?))?
            }
            Relation::Fresh => {
                let (name, term) = (self.known(left)?, self.ground(right)?);
                !self.free_names(term)?.contains(&name)
            }
        })
    }

    /// Unlike a test, this may bind unknowns or constrain them.
    #[inline]
    fn relate(&mut self, relation: Relation, left: Ref, right: Ref) -> Tried<()> {
        match relation {
            Relation::Equal => self.unify(left, right),
            Relation::Subset => {
                let pairs = self.within(left, right)?.ok_or(Miss::Fail)?;
                pairs.into_iter().try_for_each(|(left, right)| self.unify(left, right))
            }
            Relation::Fresh => {
                let several = !self.heap.head(self.known(left)?).is(Kind::Atom);
                for name in if several { self.members(left)? } else { vec![left] } {
                    self.keep_fresh(self.known(name)?, right)?;
                }
                Ok(())
            }
            _ => require(self.test(relation, left, right)?),
        }
    }

    pub(super) fn record_undefined(&mut self, op: Op, args: &[Ref]) {
        let mut reader = Reader::new(self);
        let mut terms: Vec<_> = args.iter().map(|&arg| reader.term(arg)).collect();
        let kind = match (op, terms.pop()) {
            (Op::Undefined, Some(model::Term { kind: TermKind::Closure(name, args), .. })) => {
                TermKind::Call(name, args)
            }
            (Op::Prim(prim), Some(last)) => TermKind::Prim(prim, terms.into_iter().chain([last]).collect()),
            _ => return,
        };
        self.undefined = Some(kind.into());
    }
}
