//! Which queries run after an edit.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use db::{Contents, Database, Db, Disk, Unreadable};
use salsa::Database as _;

const CLASSIC: &str = include_str!("../../../../examples/faulty/references.lan");
const QUERIES: &str = include_str!("../../../../examples/faulty/references.lsql");
const PAPER: &str = include_str!("../../../../examples/stlc.lan");
const PRECEDENCE: &str = include_str!("../../../../test-data/precedence.lan");

/// The queries that do an analysis's work, as opposed to cutting text up and placing findings.
const ANALYSES: [&str; 8] = [
    "declared",
    "lowered",
    "assembled",
    "own_signature",
    "grammar_slips",
    "slips",
    "language_findings",
    "verdicts",
];

struct Empty;

impl Disk for Empty {
    fn read(&self, _: &Path) -> Contents {
        Err(Unreadable::Missing)
    }
}

/// The analyses that checking the first file runs again after `old` becomes `new` in the last.
fn rerun(files: &[(&str, &str)], old: &str, new: &str) -> Vec<String> {
    let [cold, warm] = run(files, old, new, &ANALYSES);
    assert!(ANALYSES[..7].iter().all(|name| cold.iter().any(|ran| ran == name)), "a cold start ran {cold:?}");
    warm
}

/// Which of the `watched` queries run at first, and which after the edit.
fn run(files: &[(&str, &str)], old: &str, new: &str, watched: &[&str]) -> [Vec<String>; 2] {
    let executed = Arc::new(Mutex::new(Vec::new()));
    let log = executed.clone();
    let observe = move |event: salsa::Event| {
        if let salsa::EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key.ingredient_index());
        }
    };
    let mut db = Database::observed(Arc::new(Empty), Box::new(observe));
    let check = |db: &Database| {
        db::faults(db, db.file(Path::new(files[0].0)));
        let names =
            executed.lock().unwrap().drain(..).map(|it| db.ingredient_debug_name(it).into_owned()).collect();
        let mut names: Vec<String> = names;
        names.retain(|name| watched.contains(&name.as_str()));
        names.sort();
        names
    };
    for (path, text) in files {
        db.set_contents(Path::new(path), Ok((*text).into()));
    }
    let cold = check(&db);

    let (path, text) = files[files.len() - 1];
    assert!(text.contains(old));
    db.set_contents(Path::new(path), Ok(text.replacen(old, new, 1).into()));
    [cold, check(&db)]
}

fn rerun_classic(old: &str, new: &str) -> Vec<String> {
    rerun(&[("/a.lan", CLASSIC), ("/references.lsql", QUERIES), ("/a.lan", CLASSIC)], old, new)
}

fn rerun_queries(old: &str, new: &str) -> Vec<String> {
    rerun(&[("/a.lan", CLASSIC), ("/references.lsql", QUERIES)], old, new)
}

fn rerun_paper(old: &str, new: &str) -> Vec<String> {
    rerun(&[("/a.lan", PAPER)], old, new)
}

const NONE: [&str; 0] = [];

#[test]
fn an_edit_to_a_comment_reruns_no_analysis() {
    assert_eq!(rerun_classic("// A call-by-value", "// One more line.\n// A strict"), NONE);
    assert_eq!(rerun_classic("// Subtyping", ""), NONE);
    assert_eq!(rerun_paper("// Typing", "// How terms\n// get their types"), NONE);
    assert_eq!(rerun_queries("// No evaluation", "// Never.\n// No"), NONE);
}

#[test]
fn a_comment_inside_an_item_only_has_that_item_read_again() {
    assert_eq!(rerun_classic("<== T3 <: T1", "<== // contravariant\n  T3 <: T1"), ["lowered"]);
    assert_eq!(rerun_paper("T-Abs", "T-Abs  // annotated"), ["lowered"]);
    assert_eq!(rerun_paper("@var", "@var  // variables"), ["declared"]);
}

#[test]
fn a_new_first_rule_reruns_no_other_rules_lowering_or_checks() {
    let whole_language = ["assembled", "language_findings", "lowered", "slips", "verdicts"];
    assert_eq!(rerun_classic("// Errors", "(pred (unit)) --> (zero)."), whole_language);
    assert_eq!(
        rerun_paper("Γ(x) = T\n", "--- T-First\nΓ ⊢ true true : Bool\n\nΓ(x) = T\n"),
        whole_language[..4]
    );
}

#[test]
fn an_edit_to_a_rule_does_not_rebuild_the_parser() {
    assert_eq!(
        rerun_paper("else e2 ⟶ e1", "else e2 ⟶ e2"),
        ["assembled", "language_findings", "lowered", "slips"]
    );
    assert!(!rerun_paper("else e2 ⟶ e1", "else e2 ⟶").contains(&"declared".into()));
    assert!(rerun_paper("| false  ", "| nope  ").contains(&"declared".into()));
}

#[test]
fn an_edit_to_a_query_reruns_only_the_queries() {
    assert_eq!(rerun_queries("= C) IS EMPTY", "= E) IS EMPTY"), ["verdicts"]);
}

#[test]
fn an_edit_to_a_function_or_a_query_reads_only_that_item() {
    let functions = "def one = 1\ndef two = one + one\ndef three = two + one\n";
    let files = [("/a.lan", "language A\nuse \"a.fun\"\n"), ("/a.fun", functions)];
    let [cold, warm] = run(&files, "one + one", "2 * one", &["item", "lifted"]);
    assert_eq!((cold.len(), warm), (6, vec!["item".into(), "lifted".into()]));

    let [cold, warm] = run(&[("/a.lsql", QUERIES)], "= C) IS EMPTY", "= E) IS EMPTY", &["parsed"]);
    assert!(cold.len() > 2);
    assert_eq!(warm, ["parsed"]);
}

#[test]
fn a_new_production_leaves_the_flow_of_other_rules_alone() {
    let [cold, warm] = run(&[("/a.lan", PRECEDENCE)], "| neg e", "| neg e | unit", &["flow_slips"]);
    assert!(!cold.is_empty());
    assert_eq!(warm, NONE);
}

#[test]
fn an_edit_to_an_inherited_rule_leaves_the_extensions_rules_alone() {
    let extension = "language More\nuse \"base.lan\"\n\n--- E-Skip\nif e then v else v ⟶ v\n";
    let rerun = rerun(&[("/more.lan", extension), ("/base.lan", PAPER)], "else e2 ⟶ e1", "else e2 ⟶ e2");
    assert_eq!(rerun, ["assembled", "assembled", "language_findings", "lowered", "slips"]);
}

#[test]
fn an_edit_to_a_production_reads_again_only_the_rules_with_its_keyword() {
    let read_again = |old, new| {
        rerun(&[("/a.lan", PRECEDENCE)], old, new).iter().filter(|name| *name == "lowered").count()
    };
    assert_eq!(read_again("| neg e", "| neg e | unit | swap(e1, e2)"), 0);
    assert_eq!(read_again("| ref e", "| ref e @reference"), 2);
}

/// Each line of the grammar is left out, and swapped with the next, and each associativity is turned round.
#[test]
fn after_an_edit_to_the_grammar_each_rule_is_what_a_cold_start_reads() {
    let path = Path::new("/a.lan");
    let read = |db: &mut Database, text: &str| {
        db.set_contents(path, Ok(text.into()));
        let items = db::bodies(db, db.file(path)).iter();
        items.map(|item| db::lowered(db, *item).clone()).collect::<Vec<_>>()
    };
    let lines: Vec<&str> = PRECEDENCE.split_inclusive('\n').collect();
    let mut variants = vec![PRECEDENCE.replace("@left", "@right"), PRECEDENCE.replace("@right", "@left")];
    for line in (0..lines.len()).filter(|line| lines[*line].trim_start().starts_with('|')) {
        let (mut without, mut swapped) = (lines.clone(), lines.clone());
        without.remove(line);
        swapped.swap(line, line + 1);
        variants.extend([without.concat(), swapped.concat()]);
    }
    let mut warm = Database::new(Arc::new(Empty));
    let first = read(&mut warm, PRECEDENCE);
    assert!(first.iter().all(|item| item.faults.is_empty()), "{first:?}");
    for text in variants {
        assert!(read(&mut warm, &text) == read(&mut Database::new(Arc::new(Empty)), &text), "{text}");
        assert!(read(&mut warm, PRECEDENCE) == first, "after {text}");
    }
}

const OTT: &str = "metavar x ::= {{ lex alphanum }}
grammar
t :: 't_' ::=
  | x :: :: var
  | \\ x . t :: :: lam (+ bind x in t +)
  | t t' :: :: app
  | t + t' :: :: plus
  | if t then t' :: :: when
  | if t then t' else t'' :: :: if
  | { t1 , .. , tn } :: :: tuple
  | unit :: :: unit
  | ( t ) :: S :: paren
indexvar n ::=
parsing
t_app left t_app
defns
J :: '' ::=
defn
t --> t' :: :: step :: 'E_' by

---- :: Beta
(\\x.t) t' --> t'

---- :: Left
t1 t2 t3 --> t1 + t2

---- :: If
if unit then t1 else t2 --> t1

---- :: Tuple
{t1, t2} --> t1
";

#[test]
fn an_edit_to_an_ott_production_reads_again_only_the_rules_with_its_terminals() {
    let read_again = |old, new| run(&[("/a.ott", OTT)], old, new, &["lowered"]).map(|names| names.len());
    assert_eq!(read_again("  | unit", "  | fix t :: :: fix\n  | unit"), [4, 0]);
    assert_eq!(read_again(":: plus", ":: sum"), [4, 1]);
}

/// Each line before the rules is left out, and swapped with the next.
#[test]
fn after_an_edit_to_an_ott_grammar_the_rules_are_what_a_cold_start_reads() {
    let path = Path::new("/a.ott");
    let read = |db: &mut Database, text: &str| {
        db.set_contents(path, Ok(text.into()));
        let file = db.file(path);
        let places =
            db::ott::entries(db, file).iter().map(|it| db::ott::places(db, it.id).unwrap().1.clone());
        (db::language(db, file).rules.clone(), db::faults(db, file).len(), places.collect::<Vec<_>>())
    };
    let (lines, mut warm) = (Vec::from_iter(OTT.split_inclusive('\n')), Database::new(Arc::new(Empty)));
    let first = read(&mut warm, OTT);
    assert_eq!(first.0.len(), 4);
    for line in 0..lines.iter().position(|line| line.starts_with("---")).unwrap() {
        let (mut without, mut swapped) = (lines.clone(), lines.clone());
        without.remove(line);
        swapped.swap(line, line + 1);
        for text in [without.concat(), swapped.concat()] {
            assert!(read(&mut warm, &text) == read(&mut Database::new(Arc::new(Empty)), &text), "{text}");
            assert!(read(&mut warm, OTT) == first, "after {text}");
        }
    }
}
