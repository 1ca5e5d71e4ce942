//! `// allow(code)`

use std::path::Path;

use ide::Depth;

use crate::support::{CLASSIC, Memory, QUERIES};

fn codes_with(old: &str, new: &str) -> Vec<&'static str> {
    let host = Memory::with(&[("/a.lan", &CLASSIC.replace(old, new)), ("/references.lsql", QUERIES)]).host();
    host.analysis().diagnostics(Path::new("/a.lan"), Depth::Quick).iter().map(|it| it.code.name).collect()
}

#[test]
fn a_comment_silences_a_warning_of_its_own_item() {
    let others = ["failed-test", "evaluation-under-binder", "reference-variance"];
    assert_eq!(codes_with("// Errors", "// allow(self-step, error-type)"), others);
    assert_eq!(
        codes_with(
            "E : (nat).\nGamma | Sigma |- (try",
            "E : (nat). // allow(error-type)\nGamma | Sigma |- (try"
        ),
        others
    );
    assert!(codes_with("// Subtyping", "// allow(error-type)").contains(&"error-type"));
}

#[test]
fn an_error_cannot_be_silenced() {
    let codes = codes_with("Context C", "// allow(failed-test, evaluation-under-binder)\nContext C");
    assert_eq!(codes, ["failed-test", "error-type", "reference-variance"]);
}
