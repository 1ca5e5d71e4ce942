//! Rules, properties, functions, tests and `def`s.

use model::{Claim, Formula, Function, Rule, Symbol, Test, Type};

use super::Written;
use super::writer::{Names, Writer};
use crate::editing::skeleton::barred;

impl Writer<'_> {
    pub fn rule(&self, rule: &Rule, name: &str) -> Written {
        let mut found = Vec::new();
        rule.formulas().for_each(|formula| self.formula_variables(formula, &mut found));
        let names = self.names(found)?;
        let premises: Vec<_> =
            rule.premises.iter().map(|it| self.formula(it, &names)).collect::<Written<_>>()?;
        Ok(barred(&premises, name, &self.formula(&rule.conclusion, &names)?) + "\n")
    }

    pub fn property(&self, property: &Rule) -> Written {
        let body = self.rule(property, "")?.trim_end().replace('\n', "\n  ");
        Ok(format!("property {}:\n  {body}\n\n", property.name.map_or("", Symbol::as_str)))
    }

    /// Both styles write a signature alike.
    pub fn function(&self, function: &Function, signature: &str) -> Written {
        let sort = |ty: &Type| if let Type::Named(category) = ty { Some(*category) } else { None };
        let mut text = format!("{signature}\n");
        for clause in &function.clauses {
            let mut found = Vec::new();
            let terms = clause.patterns.iter().chain([&clause.body]);
            for (term, ty) in terms.zip(function.parameters.iter().chain([&function.result])) {
                self.variables(term, sort(ty), &mut found);
            }
            clause.guard.iter().for_each(|guard| self.formula_variables(guard, &mut found));
            let names = self.names(found)?;
            let patterns = self.terms(&clause.patterns, &names)?.join(", ");
            text += &format!("  {}({patterns}) = {}", function.name, self.term(&clause.body, &names)?);
            if let Some(guard) = &clause.guard {
                text += &format!("  when {}", self.formula(guard, &names)?);
            }
            text += "\n";
        }
        Ok(text + "\n")
    }

    pub fn test(&self, test: &Test, source: &str) -> Written {
        let names = self.abbreviations(source);
        let formula = |formula: &Formula| self.formula(formula, &names);
        let claim = match &test.claim {
            Claim::Holds(claim) => formula(claim)?,
            Claim::Only(all) => {
                format!("only {}", all.iter().map(formula).collect::<Written<Vec<_>>>()?.join(" or "))
            }
            Claim::Stuck(state) => format!("stuck {}", self.terms(state, &names)?.join(" ; ")),
            Claim::Behaves(..) => return Err("a test about all runs is not converted".into()),
        };
        Ok(format!("test {}: {claim}\n\n", test.name))
    }

    pub fn definition(&mut self, definition: &notation::Definition, source: &str) -> Written {
        let body = self.term(&definition.term, &self.abbreviations(source))?;
        self.definitions.push((definition.name, definition.term.unplaced()));
        Ok(format!("def {} = {body}\n\n", definition.name))
    }

    /// The model has each `def` written out, so those that the item's text names are folded again.
    fn abbreviations(&self, source: &str) -> Names {
        let words: Vec<_> = source.split(|it: char| !it.is_alphanumeric() && !"_-'".contains(it)).collect();
        let named = self.definitions.iter().filter(|(name, _)| words.contains(&name.as_str()));
        Names { abbreviations: named.cloned().collect(), ..Names::default() }
    }
}
