//! Every closed term of a classic grammar by size, typed afterwards. It shares only the machine with the search.

use std::ops::ControlFlow::{self, Break, Continue};

use machine::{End, Program, RunOptions, Verdict};
use model::{Budget, Formula, FormulaKind, Grammar, Language, Symbol, Term, TermKind, Var, role};

const WORK: u64 = 100_000;

/// A grammar with few terms has none left long before this.
const LARGEST: usize = 40;

/// It breaks with whether a counterexample was found.
type Flow = ControlFlow<bool>;

/// Whether some term breaks progress, or preservation in its first step.
pub fn refutes(language: &Language, expired: &dyn Fn() -> bool) -> bool {
    let (program, terms) = (Program::compile(language), Terms { grammar: &language.grammar, expired });
    let mut check = |term: Term| if is_counterexample(&program, term) { Break(true) } else { Continue(()) };
    (1..=LARGEST).try_for_each(|size| terms.of(role::EXPRESSION.into(), size, &[], &mut check)) == Break(true)
}

fn is_counterexample(program: &Program, term: Term) -> bool {
    let budget = || Budget::uncancellable(WORK);
    let unknown = |name: &str| Term::from(TermKind::Var(Var::named(name.into())));
    let typing = |term, ty| {
        Formula::from(FormulaKind::Judgment(
            role::TYPE_OF.into(),
            vec![TermKind::Map(Vec::new()).into(), term, ty],
        ))
    };
    let derive = |formula: Formula| machine::derive(program, &formula, &[], &mut budget());
    let Verdict::Proved(mut proof) = derive(typing(term.clone(), unknown("?T"))) else { return false };
    let options = RunOptions { max_steps: 1, trace: None };
    if matches!(
        machine::run(program, std::slice::from_ref(&term), &[], options, &mut budget()).end,
        End::Stuck(_)
    ) {
        return true;
    }
    let Some((_, ty)) = proof.unknowns.pop() else { return false };
    let step = FormulaKind::Judgment(role::STEP.into(), vec![term, unknown("?next")]);
    let ill_typed = FormulaKind::Not(Box::new(typing(unknown("?next"), rigid(ty))));
    matches!(derive(FormulaKind::And(vec![step.into(), ill_typed.into()]).into()), Verdict::Proved(_))
}

/// The type with a constant for each unknown, so that a step which narrows it is noticed.
fn rigid(mut ty: Term) -> Term {
    let mut count = 0;
    ty.walk_mut(&mut |part| {
        count += 1;
        match part.kind {
            TermKind::Var(var) => part.kind = TermKind::Cons(var.name, Vec::new()),
            TermKind::Wildcard => part.kind = TermKind::Cons(Symbol::new(&format!("?{count}")), Vec::new()),
            _ => {}
        }
    });
    ty
}

struct Terms<'a> {
    grammar: &'a Grammar,
    expired: &'a dyn Fn() -> bool,
}

impl Terms<'_> {
    /// The members of a category that have `size` nodes, and no free names but those in `scope`.
    fn of(&self, category: Symbol, size: usize, scope: &[Term], visit: &mut dyn FnMut(Term) -> Flow) -> Flow {
        if (self.expired)() {
            return Break(false);
        }
        let names = if category == role::TYPE { Grammar::TYPE_NAMES } else { Grammar::TERM_NAMES };
        let fits =
            |name: &&Term| size == 1 && matches!(name.kind, TermKind::Name { sort, .. } if sort == names);
        scope.iter().filter(fits).cloned().try_for_each(&mut *visit)?;
        let mut forms = self.grammar.productions(category.as_str()).filter_map(|it| it.term.as_cons());
        forms.try_for_each(|(head, places)| {
            self.filled(places, size - 1, scope, &[], &mut |args| visit(TermKind::Cons(head, args).into()))
        })
    }

    fn filled(
        &self,
        places: &[Term],
        size: usize,
        scope: &[Term],
        done: &[Term],
        visit: &mut dyn FnMut(Vec<Term>) -> Flow,
    ) -> Flow {
        let [first, rest @ ..] = places else {
            return if size == 0 { visit(done.to_vec()) } else { Continue(()) };
        };
        let least = if rest.is_empty() { size.max(1) } else { 1 };
        (least..=size.saturating_sub(rest.len())).try_for_each(|share| {
            self.place(first, share, scope, &mut |arg| {
                self.filled(rest, size - share, scope, &[done, &[arg]].concat(), visit)
            })
        })
    }

    fn place(&self, place: &Term, size: usize, scope: &[Term], visit: &mut dyn FnMut(Term) -> Flow) -> Flow {
        match &place.kind {
            &TermKind::Bind { sort, ref body, .. } => {
                let name =
                    Term::from(TermKind::Name { sort, text: Symbol::new(&format!("{sort}{}", scope.len())) });
                self.place(body, size, &[scope, std::slice::from_ref(&name)].concat(), &mut |body| {
                    visit(
                        TermKind::Bind { sort, binder: Box::new(name.clone()), body: Box::new(body) }.into(),
                    )
                })
            }
            TermKind::Var(Var { category: Some(category), .. }) => self.of(*category, size, scope, visit),
            _ => Continue(()),
        }
    }
}
