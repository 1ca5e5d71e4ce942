//! Every classic language of the corpus is read and compiled, and its well-typed programs are run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use machine::{Doubt, End, Program, RunOptions, Verdict};
use model::{Budget, FormulaKind, Grammar, Language, Symbol, Term, TermKind, role};
use notation::Printer;

use super::Conformance;

const FOLDERS: [&str; 5] = [
    "corpus/Example_queries/languages",
    "corpus/Lang-n-Check/languages",
    "corpus/Language_Tests/languages",
    "corpus/GSOS-Format/languages",
    "failing",
];

/// The one file that is not in the format: it gives a target to `-/-`.
const MALFORMED: &str = "testt-13.lan_";

/// The one file with a rule that cannot run, and the premise to blame: all its steps have labels but this.
const UNRUNNABLE: (&str, &str) = ("test3.lan_", "P1 --> P1'");

pub fn run(conformance: &mut Conformance) -> Result<()> {
    for folder in FOLDERS {
        let entries = fs::read_dir(conformance.shared.join("lang-sql").join(folder))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
        paths.retain(|path| {
            path.extension().is_some_and(|extension| extension == "lan" || extension == "lan_")
        });
        paths.sort();
        for path in paths {
            let name = format!("{folder}/{}", path.file_name().unwrap_or_default().display());
            conformance.case(&name, language(&name, &path));
        }
    }
    Ok(())
}

fn language(name: &str, path: &Path) -> Result<()> {
    let loaded = lower::load_text(&fs::read_to_string(path)?);
    let faults: Vec<&str> = loaded.faults.iter().map(|fault| fault.code.name).collect();
    if name.ends_with(MALFORMED) {
        ensure!(faults == ["syntax"], "expected one syntax error, found {faults:?}");
        return Ok(());
    }
    ensure!(faults.is_empty(), "it cannot be read: {}", loaded.faults[0].message);

    let language = lower::complete(&loaded.language);
    let program = Program::compile(&language);
    let faults = lower::completion_faults(&loaded.language);
    let blamed: Vec<&str> = faults.iter().map(|fault| loaded.text(fault.at)).collect();
    let expected = Vec::from_iter(name.ends_with(UNRUNNABLE.0).then_some(UNRUNNABLE.1));
    ensure!(blamed == expected, "{blamed:?} cannot run, but {expected:?} was expected");

    let breaks_progress = name.starts_with("failing/no_");
    let findings = checks::check_all(&loaded.language, &mut Budget::uncancellable(checks::BUDGET));
    let open_target = findings.iter().any(|fault| fault.code.name == "unbound-metavariable");
    let stuck = first_stuck(&language, &program, open_target, if breaks_progress { 2_000 } else { 30 })?;
    match stuck {
        Some(term) if name.contains("Lang-n-Check") => bail!("`{term}` has a type and gets stuck"),
        None if breaks_progress => bail!("no program gets stuck, but some should"),
        _ => Ok(()),
    }
}

/// Grows well-typed programs from smaller ones, runs each, and gives the first that gets stuck.
/// A run may end undecided only if the checks found an `open_target`: one that nothing binds.
fn first_stuck(
    language: &Language,
    program: &Program,
    open_target: bool,
    tries_per_form: usize,
) -> Result<Option<String>> {
    const TYPE_DEPTH: usize = 2;
    const LARGEST_PART: usize = 12;
    let grammar = &*language.grammar;
    let constructors = |category| -> Vec<&Term> {
        let terms = grammar.productions(category).map(|production| &production.term);
        terms.filter(|term| term.as_cons().is_some()).collect()
    };
    let forms = constructors(role::EXPRESSION);
    if grammar.judgment(role::TYPE_OF).is_none() {
        return Ok(None);
    }
    let printer = Printer::new(grammar);
    let mut source =
        Source { random: fastrand::Rng::with_seed(0), types: constructors(role::TYPE), typed: Vec::new() };
    let budget = || Budget::uncancellable(100_000);
    let has_type = |term: &Term| {
        let places = vec![TermKind::Map(Vec::new()).into(), term.clone(), TermKind::Wildcard.into()];
        let formula = FormulaKind::Judgment(role::TYPE_OF.into(), places).into();
        match machine::derive(program, &formula, &[], &mut budget()) {
            Verdict::Undecided(doubt) => bail!("typing `{}` is undecided: {doubt}", printer.term(term)),
            verdict => Ok(matches!(verdict, Verdict::Proved(_))),
        }
    };
    for form in forms.iter().cycle().take(forms.len() * tries_per_form) {
        let Some(term) = source.fill(form, None, TYPE_DEPTH).filter(|term| !source.typed.contains(term))
        else {
            continue;
        };
        if !has_type(&term)? {
            continue;
        }
        let Ok((state, given)) = machine::start(program, &term, &mut budget()) else {
            bail!("no first state")
        };
        let run =
            machine::run(program, &state, &given, RunOptions { max_steps: 20, trace: None }, &mut budget());
        match run.end {
            End::Stuck(_) => return Ok(Some(printer.term(&term))),
            End::Value | End::Error | End::OutOfSteps => {}
            End::Undecided(Doubt::Guess(_)) if open_target => {}
            end => bail!("`{}` ends as {end:?}", printer.term(&term)),
        }
        let mut size = 0;
        term.walk(&mut |_| size += 1);
        if size <= LARGEST_PART {
            source.typed.push(term);
        }
    }
    Ok(None)
}

struct Source<'a> {
    random: fastrand::Rng,
    types: Vec<&'a Term>,
    /// Closed programs that have a type, in the order in which they were found.
    typed: Vec<Term>,
}

impl Source<'_> {
    /// An instance of a production. `variable` is the innermost bound name.
    fn fill(&mut self, form: &Term, variable: Option<&Term>, depth: usize) -> Option<Term> {
        let kind = match &form.kind {
            TermKind::Cons(head, places) => TermKind::Cons(
                *head,
                places.iter().map(|place| self.fill(place, variable, depth)).collect::<Option<_>>()?,
            ),
            TermKind::Bind { sort, body, .. } => {
                let name = Term::from(TermKind::Name { sort: *sort, text: *sort });
                let body = self.fill(
                    body,
                    if *sort == Grammar::TERM_NAMES { Some(&name) } else { variable },
                    depth,
                )?;
                TermKind::Bind { sort: *sort, binder: Box::new(name), body: Box::new(body) }
            }
            TermKind::Var(var) if var.category? == role::TYPE => return self.sort(depth),
            TermKind::Var(var) if var.category? == role::EXPRESSION => {
                // Early programs are the small ones, and the likeliest to fit.
                let reach = self.random.usize(..=self.typed.len());
                let program = self.typed.get(self.random.usize(..=reach));
                return variable.filter(|_| self.random.bool()).or(program).cloned();
            }
            _ => return None,
        };
        Some(kind.into())
    }

    /// Many languages have no base type, so an opaque one ends the recursion.
    fn sort(&mut self, depth: usize) -> Option<Term> {
        match self.random.choice(&self.types).copied() {
            Some(form) if depth > 0 && self.random.bool() => self.fill(form, None, depth - 1),
            _ => Some(TermKind::Cons(Symbol::new("opaque"), Vec::new()).into()),
        }
    }
}
