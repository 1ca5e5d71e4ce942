//! What a slip of the pen leaves in a rule: a metavariable that is there once too seldom, or once too often.

use model::{Grammar, Mode, Rule, Term, Var, role};

use crate::soundness::{Soundness, base};

pub struct Oddities<'a> {
    grammar: &'a Grammar,
    soundness: Option<&'a Soundness>,
}

/// Each occurrence of a metavariable or a family.
fn occurrences<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Vec<Var> {
    terms.into_iter().flat_map(Term::metavariables).collect()
}

fn count(among: &[Var], var: Var) -> usize {
    among.iter().filter(|other| other.name == var.name).count()
}

fn terms(rule: &Rule) -> Vec<&Term> {
    let mut found = Vec::new();
    rule.formulas().for_each(|formula| formula.for_each_term(&mut |term| found.push(term)));
    found
}

/// Whether the result of the step has a term that only its premises give.
pub fn looks_up(grammar: &Grammar, soundness: &Soundness, step: &Rule) -> bool {
    let Some((_, args)) = step.conclusion.as_judgment() else { return false };
    let source = occurrences([&args[soundness.source_place()]]);
    let is_term = |var: Var| var.category.is_some() && base(grammar, var.category) == Some(soundness.terms);
    occurrences(args).into_iter().any(|var| is_term(var) && count(&source, var) == 0)
}

impl<'a> Oddities<'a> {
    pub fn new(grammar: &'a Grammar, soundness: Option<&'a Soundness>) -> Oddities<'a> {
        Oddities { grammar, soundness }
    }

    /// An oddity of a typing or reduction rule that is seldom meant.
    pub fn glaring(&self, rule: &Rule) -> Option<String> {
        let (soundness, (judgment, args)) = (self.soundness?, rule.conclusion.as_judgment()?);
        let subject = match judgment.as_str() {
            role::TYPE_OF => soundness.term_place,
            role::STEP if soundness.runs() => soundness.source_place(),
            _ => return None,
        };
        let is_term = |var: &Var| match self.grammar.category_of(*var) {
            None => !self.grammar.lexicon.declared && var.name.starts_with(['E', 'R']),
            category => base(self.grammar, category) == Some(soundness.terms),
        };
        let (all, parts) = (occurrences(terms(rule)), occurrences([&args[subject]]));
        let mut plain = Vec::new();
        args[subject].walk(&mut |part| plain.extend(part.as_var().filter(is_term)));
        if let Some(var) = plain.iter().find(|var| count(&plain, **var) > 1) {
            return Some(format!("it applies only where the two parts called `{}` are equal", var.name));
        }
        let is_alone = |var: &Var| is_term(var) && count(&all, *var) == 1;
        if judgment == role::TYPE_OF {
            let is_leaf = args[subject].as_var().is_some();
            let untyped = parts.into_iter().find(is_alone).filter(|_| !is_leaf)?;
            return Some(format!("no premise gives `{}` a type", untyped.name));
        }
        let places = self.grammar.judgment(&judgment)?.places.iter().zip(args);
        let results = occurrences(places.filter(|(place, _)| place.mode == Mode::Out).map(|(_, arg)| arg));
        Some(format!("nothing determines `{}`", results.into_iter().find(is_alone)?.name))
    }

    /// How often the rule needs a metavariable that neither its inputs nor its premises give a value.
    fn guessed(&self, rule: &Rule) -> usize {
        let (mut known, mut needed) = (Vec::new(), Vec::new());
        for (at, formula) in rule.formulas().enumerate() {
            let Some((name, args)) = formula.as_judgment() else {
                formula.for_each_term(&mut |term| known.push(term));
                continue;
            };
            for (place, arg) in self.grammar.judgment(&name).into_iter().flat_map(|it| &it.places).zip(args) {
                if (place.mode == Mode::Out) == (at == 0) { &mut needed } else { &mut known }.push(arg);
            }
        }
        let known = occurrences(known);
        occurrences(needed).into_iter().filter(|var| count(&known, *var) == 0).count()
    }

    /// How odd the rule is. Nearly every swap makes a rule that is right odder.
    pub fn measure(&self, rule: &Rule) -> usize {
        let terms = terms(rule);
        let all = occurrences(terms.iter().copied());
        let mut twins = 0;
        for term in terms {
            term.walk(&mut |part| {
                let args = part.as_cons().into_iter().flat_map(|(_, args)| args);
                let vars: Vec<Var> = args.filter_map(Term::as_var).collect();
                twins += vars.iter().filter(|var| count(&vars, **var) > 1).count();
            });
        }
        let alone = all.iter().filter(|var| count(&all, **var) == 1).count();
        alone + twins + self.guessed(rule) + 4 * usize::from(self.glaring(rule).is_some())
    }
}
