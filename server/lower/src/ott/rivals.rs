//! Where several judgments have the shape of typing, or of reduction, their rules show which ones only
//! serve another or repeat it.

use model::{Rule, Symbol, Term, role};

use super::{Definition, Meaning, Options, Owner};
use crate::Item;

/// A judgment with the shape of a role that another judgment about the same terms has too.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Rival {
    pub production: usize,
    /// The productions of the others.
    pub others: Vec<usize>,
    /// For a reduction, the places of the state before and after.
    pub transition: Option<Vec<(usize, usize)>>,
}

impl Definition {
    /// Whether [`revised`] needs the rules of this `defn`.
    pub fn is_contested(&self, owner: Owner) -> bool {
        let production = self.owners.get(&owner).map(|(production, _)| *production);
        self.rivals.iter().any(|rival| Some(rival.production) == production)
    }
}

/// The options to declare the definition with again, if its rules show that a role went to the wrong
/// judgment. `items` are those that are [contested](Definition::is_contested).
pub fn revised<'a>(
    definition: &Definition,
    options: &Options,
    items: impl IntoIterator<Item = &'a Item>,
) -> Option<Options> {
    let rule = |item: &'a Item| if let Item::Rule(rule) = item { Some(&**rule) } else { None };
    let contest = Contest { definition, rules: items.into_iter().filter_map(rule).collect() };
    let unfit: Vec<usize> =
        definition.rivals.iter().filter(|it| contest.is_unfit(it)).map(|it| it.production).collect();
    let has_role = |&it: &usize| [role::TYPE_OF, role::STEP].contains(&contest.name(it).as_str());
    let names = || unfit.iter().map(|&it| definition.productions[it].name).collect();
    unfit.iter().any(has_role).then(|| Options { unfit: names(), ..options.clone() })
}

struct Contest<'a> {
    definition: &'a Definition,
    rules: Vec<&'a Rule>,
}

impl Contest<'_> {
    fn name(&self, production: usize) -> Symbol {
        match &self.definition.productions[production] {
            super::Production { meaning: Meaning::Judgment(name), .. } => *name,
            other => other.name,
        }
    }

    fn rules_of(&self, production: usize) -> impl Iterator<Item = &Rule> {
        let name = self.name(production);
        self.rules
            .iter()
            .copied()
            .filter(move |it| it.conclusion.as_judgment().is_some_and(|it| it.0 == name))
    }

    fn uses(&self, user: usize, used: usize) -> bool {
        let name = self.name(used);
        let mut premises = self.rules_of(user).flat_map(|rule| &rule.premises);
        premises.any(|premise| premise.any(|it| it.as_judgment().is_some_and(|it| it.0 == name)))
    }

    fn is_unfit(&self, rival: &Rival) -> bool {
        let own = rival.production;
        let others = || self.definition.rivals.iter().filter(|it| rival.others.contains(&it.production));
        let wraps = |outer: usize, inner: usize| self.uses(outer, inner) && !self.uses(inner, outer);
        if self.rules_of(own).next().is_none() {
            return others().any(|other| self.rules_of(other.production).next().is_some());
        }
        match rival.transition {
            // `|- e : T` for whole programs leaves the work to `G |- e : T`.
            None => !self.uses(own, own) && others().any(|other| wraps(own, other.production)),
            Some(_) if self.takes_many_steps(rival) => others().any(|other| !self.takes_many_steps(other)),
            // `e ~> e'` at the head is only a part of `e --> e'`.
            Some(_) => others().any(|other| wraps(other.production, own) && !self.takes_many_steps(other)),
        }
    }

    /// Whether a rule takes no step, or one after another.
    fn takes_many_steps(&self, rival: &Rival) -> bool {
        let builds_on_steps = rival.others.iter().any(|&it| self.uses(rival.production, it))
            || self.rules_of(rival.production).any(|it| self.evaluates_operands(it));
        self.rules_of(rival.production).any(|rule| {
            let steps: Vec<_> = rule.premises.iter().filter_map(|premise| self.states(premise)).collect();
            let stays =
                self.states(&rule.conclusion).is_some_and(|(from, to)| from == to && steps.is_empty());
            let goes_on = |at: usize| steps[..at].iter().any(|(_, reached)| *reached == steps[at].0);
            (stays && builds_on_steps) || (0..steps.len()).any(goes_on)
        })
    }

    fn evaluates_operands(&self, rule: &Rule) -> bool {
        rule.premises.iter().filter_map(|premise| self.states(premise)).count() > 1
    }

    fn states(&self, step: &model::Formula) -> Option<(Vec<Term>, Vec<Term>)> {
        let (name, terms) = step.as_judgment()?;
        let rival = self.definition.rivals.iter().find(|it| self.name(it.production) == name)?;
        let pair =
            |&(from, to): &(usize, usize)| Some((terms.get(from)?.unplaced(), terms.get(to)?.unplaced()));
        rival.transition.as_ref()?.iter().map(pair).collect()
    }
}
