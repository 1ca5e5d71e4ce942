//! The built-in checks on the corpus: its known faults are found, and nothing else is reported.

use std::fs;
use std::path::Path;

use anyhow::Result;
use model::Budget;

use super::Conformance;

const FOLDERS: [&str; 5] = [
    "corpus/Example_queries/languages",
    "corpus/GSOS-Format/languages",
    "corpus/Lang-n-Check/languages",
    "corpus/Language_Tests/languages",
    "failing",
];

/// A code, and the line of each finding that has it.
type Due = (&'static str, &'static [usize]);

/// What is wrong with the language with references even after its three mistakes are mended.
const REFERENCES: &[Due] = &[
    ("stuck-expression", &[1, 1]),
    ("no-typing-rule", &[1]),
    ("undeclared-constructor", &[3; 9]),
    ("argument-sort", &[31, 33, 35]),
    ("lost-allocation", &[31]),
    ("unused-subtyping", &[38]),
];
const UNDER_LAMBDA: Due = ("evaluation-under-binder", &[8]);
const ERROR_TYPE: Due = ("error-type", &[26]);
const VARIANCE: Due = ("reference-variance", &[43]);

pub fn run(conformance: &mut Conformance) -> Result<()> {
    for folder in FOLDERS {
        let entries = fs::read_dir(conformance.shared.join("lang-sql").join(folder))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|found| found == "lan" || found == "lan_"));
        paths.sort();
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let listed = if folder.contains("Lang-n-Check") { Vec::new() } else { due(&name) };
            let mut expected: Vec<_> =
                listed.iter().flat_map(|(code, lines)| lines.iter().map(|line| (*line, *code))).collect();
            expected.sort();
            conformance.equal(&format!("{folder}/{name}"), findings(&path)?, expected);
        }
    }
    Ok(())
}

/// The faults of a language outside `Lang-n-Check`, whose languages are all sound.
fn due(name: &str) -> Vec<Due> {
    let under_binder = |lines: &'static [usize]| vec![("evaluation-under-binder", lines)];
    let unbound = |lines: &'static [usize]| ("unbound-metavariable", lines);
    match name {
        "fpl_with_mistakes" => [REFERENCES, &[UNDER_LAMBDA, ERROR_TYPE, VARIANCE]].concat(),
        "fpl_fixed_testA" => [REFERENCES, &[ERROR_TYPE, VARIANCE]].concat(),
        "fpl_fixed_tests_A_B" | "contravariant_ref" => [REFERENCES, &[VARIANCE]].concat(),
        "fpl_fixed_tests_A_B_C" => REFERENCES.to_vec(),

        "stlc_cbv_exc" => vec![unbound(&[17])],
        "fpl_cbv" => vec![unbound(&[91])],
        "fpl_cbv_with_grammar_of_dependent_types" | "functional_with_dependent_types" => {
            vec![unbound(&[91]), ("dependent-type", &[2])]
        }
        "dependent_type" => vec![("dependent-type", &[2])],
        "error_at_fixed_type" => vec![("error-type", &[74])],
        "error_type_from_premise" => vec![unbound(&[17]), ("error-type", &[21])],

        "strong_stlc_cbv" | "eval_under_let" | "eval_under_type_binder" => under_binder(&[5]),
        "strong_stlc_cbv_let" => under_binder(&[5; 2]),
        "strong_stlc_cbv_letrecWithType" => under_binder(&[5; 3]),
        "strong_stlc_cbv_let_and_letrec" => under_binder(&[5; 4]),

        "no_principal_context" | "no_argument_context" => vec![("missing-context", &[33])],
        "no_value_context" => vec![("missing-context", &[3])],
        "no_if_false" => vec![("missing-case", &[43])],
        "no_head_nil" => vec![("missing-case", &[65])],

        // Its rules use the label `(b)`, which its `Label` line lacks.
        "process_algebra_CCSparallel" => vec![("undeclared-constructor", &[8, 9, 9, 10, 10])],
        // A process is used as a label.
        "test5" => vec![("argument-sort", &[4])],
        "test8" => vec![("argument-sort", &[7])],
        "test6" => vec![("undeclared-constructor", &[13; 3])],
        "test9" | "testt-11" | "testt-12" => vec![unbound(&[7])],
        "free_target_variable" => vec![unbound(&[11])],
        _ => Vec::new(),
    }
}

fn findings(path: &Path) -> Result<Vec<(usize, &'static str)>> {
    let text = fs::read_to_string(path)?;
    let loaded = lower::load_text(&text);
    let faults = checks::check_all(&loaded.language, &mut Budget::uncancellable(checks::BUDGET));
    let line = |fault: &model::Fault| text[..loaded.range(fault.at).start().into()].matches('\n').count() + 1;
    let mut found: Vec<_> = faults.iter().map(|fault| (line(fault), fault.code.name)).collect();
    found.sort();
    Ok(found)
}
