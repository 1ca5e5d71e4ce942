//! Slips in grammar lines. Declared notation can have few of them, as it is checked when it is read.

use model::wording::counted;
use model::{Category, Code, Fault, Production, Term, TermKind, code, role};
use rustc_hash::FxHashMap;

use crate::signature::Signature;

const CONTEXT_HOLES: Code = code!(Warning, "context-holes");
const DUPLICATE_PRODUCTION: Code = code!(Warning, "duplicate-production");
const MISNAMED_CATEGORY: Code = code!(Warning, "misnamed-category");
const SHARED_METAVARIABLE: Code = code!(Warning, "shared-metavariable");

pub(crate) fn check(signature: &Signature) -> Vec<Fault> {
    let misnamed = misnamed(signature);
    if !signature.is_classic() {
        return misnamed;
    }
    let lines = &signature.grammar.categories;
    let mut faults = shared_metavariables(lines);
    // Until each letter has one meaning, the holes cannot be counted.
    if faults.is_empty() && !signature.partial {
        let contexts = lines.iter().filter(|line| role::CONTEXTS.contains(&line.name.as_str()));
        let productions = contexts.flat_map(|line| &line.productions);
        faults.extend(productions.filter_map(|production| holes(signature, production)));
    }
    [misnamed, faults, duplicates(signature)].concat()
}

/// The categories that miss a role only by being named in the plural, as papers name them.
fn misnamed(signature: &Signature) -> Vec<Fault> {
    let grammar = &signature.grammar;
    let roles = [role::TYPE, role::VALUE, role::ERROR].into_iter();
    let roles = roles.chain(signature.programs.is_none().then_some(role::EXPRESSION));
    let roles = roles.chain(role::CONTEXTS.into_iter().filter(|_| grammar.contexts().is_none()));
    let vacant = roles.filter(|role| !signature.partial && grammar.category(role).is_none());
    vacant
        .filter_map(|role| {
            let line = grammar.category(&format!("{role}s"))?;
            let message =
                format!("categories get their roles by name, so `{role}s` is not taken for `{role}`");
            Some(
                Fault::new(MISNAMED_CATEGORY, line.id.whole(), message)
                    .help(format!("rename it to `{role}`")),
            )
        })
        .collect()
}

fn shared_metavariables(lines: &[Category]) -> Vec<Fault> {
    let mut owners = FxHashMap::default();
    let declared = lines.iter().flat_map(|line| line.roots.iter().map(move |root| (*root, line)));
    declared
        .filter_map(|(root, line)| {
            let first: &Category = owners.entry(root).or_insert(line);
            (first.name != line.name).then(|| {
                let message =
                    format!("`{root}` already stands for `{}`, and so never for `{}`", first.name, line.name);
                Fault::new(SHARED_METAVARIABLE, line.id.whole(), message)
                    .help(format!("give `{}` a metavariable of its own", line.name))
                    .related(first.id.whole(), format!("`{root}` is declared here"))
            })
        })
        .collect()
}

fn duplicates(signature: &Signature) -> Vec<Fault> {
    let (mut seen, mut faults) = (FxHashMap::default(), Vec::new());
    for line in &signature.grammar.categories {
        for production in &line.productions {
            let first = *seen.entry((line.name, production.term.unplaced())).or_insert(production.origin);
            // Two files that extend one base may each add the same production.
            if first != production.origin && first.item.file == production.origin.item.file {
                let message = format!("`{}` already has `{}`", line.name, signature.show(&production.term));
                faults.push(
                    Fault::new(DUPLICATE_PRODUCTION, production.origin, message)
                        .help("remove it or, if it was copied to cover another case, finish the change")
                        .related(first, "the earlier production"),
                );
            }
        }
    }
    faults
}

fn holes(signature: &Signature, production: &Production) -> Option<Fault> {
    let (name, args) = production.term.as_cons()?;
    let has_hole = |term: &Term| term.any(|part| signature.is_hole(part));
    // An expression may hold a context as data, as a continuation does.
    let is_data = |index: usize| {
        signature.declarations(name).any(|found| found.args().get(index).is_some_and(has_hole))
    };
    let count = args.iter().enumerate().filter(|(index, arg)| has_hole(arg) && !is_data(*index)).count();
    // A category of the user's own, such as a list of arguments, may have the hole inside it.
    let may_hide_hole = |part: &Term| {
        let is_plain = |category| signature.holds_programs(category) || category == role::TYPE;
        matches!(part.kind, TermKind::Var(_)) && signature.category(part).is_some_and(|it| !is_plain(it))
    };
    let (found, help) = match count {
        0 if !production.term.any(may_hide_hole) => {
            ("no hole".to_owned(), "write the context's metavariable at the argument that is to be evaluated")
        }
        0 | 1 => return None,
        _ => {
            (counted(count, "hole"), "write one production for each, with `v` or `e` at the other arguments")
        }
    };
    let message =
        format!("the context `{}` has {found}, but needs exactly one", signature.show(&production.term));
    Some(Fault::new(CONTEXT_HOLES, production.origin, message).help(help))
}
