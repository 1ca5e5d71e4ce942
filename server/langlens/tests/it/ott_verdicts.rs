//! The verdicts on Ott definitions in the styles that people write them in, with no `.lan` file.

use crate::support::{Output, Project, codes};

const LAMBDA: &str = include_str!("../../../../test-data/ott/lambda.ott");
const TUPLES: &str = include_str!("../../../../test-data/ott/tuples.ott");
const NUMBERS: &str = include_str!("../../../../test-data/ott/numbers.ott");

const SOUND: [&str; 2] = ["passed", "passed"];
const UNDECIDED: [&str; 2] = ["undecided", "undecided"];
const STEP: &str = "defn\ne --> e' :: :: step :: 'S_' by\n";
const CONGRUENCES: &str = "e1 --> e1'\n---- :: app1";
const PROGRAM: &str = r"(\y:Bool. if y then false else y) (if true then true else false)";

#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn ask(text: &str, command: &str, arguments: &[&str]) -> Output {
    Project::new(&[("it.ott", text)]).run(&[&[command, "it.ott"], arguments].concat())
}

/// Of progress and of preservation.
fn verdicts(text: &str) -> Vec<String> {
    let results = ask(text, "test", &["--json", "--effort=0.1"]).json();
    results.iter().map(|it| it["verdict"].as_str().unwrap().to_owned()).collect()
}

/// The definition has no finding, is sound and runs, and a fault in its rule for application is found.
#[track_caller]
fn assert_works(text: &str, substitution: &str) {
    assert_eq!(ask(text, "check", &["--json"]).stdout, "");
    assert_eq!(verdicts(text), SOUND);
    let run = ask(text, "run", &["-e", PROGRAM, "--steps=20"]);
    assert!(run.status == 0 && run.stdout.trim().ends_with("false"), "{run:?}");
    assert_eq!(verdicts(&edited(text, &[(substitution, "v")]))[1], "failed");
}

/// The typing, the axioms of reduction with `~>`, and its other rules.
fn parts() -> (&'static str, String, String) {
    let (typing, rules) = LAMBDA.split_once(STEP).unwrap();
    let (axioms, others) = rules.split_once(CONGRUENCES).unwrap();
    let axioms = format!("defn\ne ~> e' :: :: reduce :: 'R_' by\n{}", axioms.replace("-->", "~>"));
    (typing, axioms, format!("{CONGRUENCES}{others}"))
}

#[test]
fn a_head_reduction_is_not_the_step() {
    let (typing, axioms, others) = parts();
    assert_works(&format!("{typing}{axioms}{STEP}\ne ~> e'\n---- :: head\ne --> e'\n\n{others}"), "e {v/x}");
}

#[test]
fn a_closure_is_not_the_step() {
    let closure = "\ndefn\ne ~> e' :: :: reduces :: 'M_' by\n\n---- :: none\ne ~> e\n\n\
                   e1 --> e2\ne2 ~> e3\n---- :: more\ne1 ~> e3\n";
    assert_works(&(edited(LAMBDA, &[(":: step ::", ":: one ::")]) + closure), "e {v/x}");
}

#[test]
fn a_pass_says_which_of_two_reductions_it_is_about() {
    let report = |text: &str| ask(text, "test", &["--effort=0.1", "--only=progress"]).stdout;
    let second = report(&format!("{LAMBDA}\n{}", parts().1.replace(":: reduce ::", ":: other ::")));
    assert!(second.contains("taking `e --> e'` as step") && !report(LAMBDA).contains("taking"), "{second}");
}

#[test]
fn a_typing_of_values_or_of_programs_is_not_the_typing() {
    for first in [
        "|- v : T :: :: value :: '' by\n\nempty |- v : T\n---- :: closed\n|- v : T",
        "|- e : T :: :: whole :: '' by\n\nempty |- e : Bool\n---- :: closed\n|- e : Bool",
    ] {
        let text = edited(LAMBDA, &[("defn\nG |-", &format!("defn\n{first}\n\ndefn\nG |-"))]);
        assert_eq!(verdicts(&edited(&text, &[("e {v/x}", r"\x:T.e")]))[1], "failed");
        let results = ask(&text, "test", &["--json", "--effort=0.1"]).json();
        let count = |key: &str| results[0][key].as_u64().unwrap();
        assert!(count("stepped") > 10 && count("cases") > count("stepped") + 10, "{results:?}");
    }
}

#[test]
fn an_effect_is_not_the_type() {
    let with_effect = |line: &str| match line.split_once(" :: :: typing") {
        Some((form, rest)) => format!("{form} ! q :: :: typing{rest}\n"),
        None if line.contains("|-") => format!("{line} ! q\n"),
        None => format!("{line}\n"),
    };
    let text: String = LAMBDA.lines().map(with_effect).collect();
    assert_works(
        &edited(&text, &[("formula ::", "q :: 'q_' ::=\n  | pure :: :: pure\nformula ::")]),
        "e {v/x}",
    );
}

#[test]
fn contexts_need_no_contextrules() {
    let (typing, axioms, _) = parts();
    let contexts = "E :: 'E_' ::=\n  | [ ] :: :: hole\n  | E e :: :: l\n  | v E :: :: r\n  \
                    | if E then e1 else e2 :: :: if\nformula ::";
    let typing = edited(
        typing,
        &[("formula ::", contexts), ("  | e1 e2 ::", "  | E [ e ] :: M :: plug\n  | e1 e2 ::")],
    );
    assert_works(&format!("{typing}{axioms}{STEP}\ne ~> e'\n---- :: inside\nE[e] --> E[e']\n"), "e {v/x}");
}

#[test]
fn frames_need_no_contextrules() {
    let frames =
        "F :: 'F_' ::=\n  | [] e :: :: l\n  | v [ ] :: :: r\n  | if [] then e1 else e2 :: :: if\nformula ::";
    let axioms = LAMBDA.split_once(CONGRUENCES).unwrap().0;
    let text =
        edited(axioms, &[("formula ::", frames), ("  | e1 e2 ::", "  | F [ e ] :: M :: plug\n  | e1 e2 ::")]);
    assert_works(&(text + "e --> e'\n---- :: inside\nF[e] --> F[e']\n"), "e {v/x}");
}

#[test]
fn a_run_of_big_steps_ends_at_its_value() {
    let rules = "defn\ne ==> v :: :: eval :: 'B_' by\n\n---- :: value\nv ==> v\n\n\
                 e1 ==> \\x:T.e\ne2 ==> v\ne {v/x} ==> v'\n---- :: app\ne1 e2 ==> v'\n\n\
                 e ==> true\ne1 ==> v\n---- :: yes\nif e then e1 else e2 ==> v\n\n\
                 e ==> false\ne2 ==> v\n---- :: no\nif e then e1 else e2 ==> v\n";
    let text = format!("{}{rules}", parts().0);
    assert_works(&text, "e {v/x}");
    let found = ask(&text, "search", &["-e", PROGRAM]).stdout;
    assert!(found.contains("Solution 1: false") && found.contains("1 final state"), "{found}");
}

#[test]
fn the_sorts_tell_which_side_of_a_substitution_is_the_name() {
    let text = edited(LAMBDA, &[("e1 { e2 / x }", "e1 [ x / e2 ]"), ("e {v/x}", "e[x/v]")]);
    assert_works(&text, "e[x/v]");
}

#[test]
fn an_environment_may_be_split() {
    let text = edited(
        LAMBDA,
        &[
            (":: cons\n", ":: cons\n  | G , G' :: M :: join\n"),
            ("| x : T in G ::", "| x notin dom ( G ) ::"),
            ("x : T in G\n---- :: var\nG |-", "x notin dom(G2)\n---- :: var\nG1, x:T, G2 |-"),
        ],
    );
    assert_works(&text, "e {v/x}");
}

#[test]
fn a_hom_may_ask_for_a_value() {
    let text = edited(
        LAMBDA,
        &[
            (":: in\n", ":: in\n  | e done :: :: done {{ coq (is_v_of_e [[e]]) }}\n"),
            ("e --> e'\n---- :: app2\nv e --> v e'", "e1 done\ne --> e'\n---- :: app2\ne1 e --> e1 e'"),
        ],
    );
    assert_eq!(verdicts(&text), SOUND);
    let steps =
        |term: &str| ask(&text, "derive", &[&format!("{term} (if true then true else true) --> _")]).status;
    assert_eq!([steps("true"), steps("(true true)")], [0, 1]);
}

#[test]
fn a_missing_flag_or_bindspec_is_named_and_is_no_counterexample() {
    for (old, new, help) in [
        ("( e ) :: S", "( e ) ::", "`:: S ::`"),
        (":: M :: subst", ":: :: subst", "`:: M ::`"),
        ("(+ bind x in e +)", "", r"to `\ x : T . e`"),
    ] {
        let text = edited(LAMBDA, &[(old, new)]);
        assert_eq!(verdicts(&text), UNDECIDED);
        let report = ask(&text, "check", &[]).stdout;
        assert!(report.contains(help), "{report}");
    }
}

#[test]
fn free_names_need_bindspecs() {
    let text = edited(LAMBDA, &[(":: in\n", ":: in\n  | x notin fv ( e ) :: :: fresh\n")]);
    let status = |text: &str| ask(text, "derive", &[r"y notin fv(\y:Bool. y)"]).status;
    assert_eq!([status(&text), status(&edited(&text, &[("(+ bind x in e +)", "")]))], [0, 2]);
}

#[test]
fn list_forms_are_as_long_as_their_dots_say() {
    assert_eq!(ask(TUPLES, "check", &["--json"]).stdout, "");
    assert_eq!(verdicts(TUPLES), SOUND);
    let holds = |formula: &str| ask(TUPLES, "derive", &[formula]).status == 0;
    assert!(holds("empty |- let (a, b) = (unit, {}) in b : {}"));
    assert!(!holds("empty |- () : _"));
    assert!(
        holds("empty |- {a = unit, b = unit} : _") && !holds("empty |- {a = unit, b = unit, a = unit} : _")
    );
    assert!(holds("b in a b") && !holds("c in a b") && holds("c notin a b") && !holds("b notin a b"));
}

#[test]
fn natural_numbers_stay_natural() {
    let side = include_str!("../../../../test-data/ott/numbers.lan");
    let project = Project::new(&[("numbers.ott", NUMBERS), ("numbers.lan", side)]);
    let results = project.run(&["test", "--json", "numbers.lan"]).json();
    assert_eq!(results.len(), side.matches("\ntest ").count());
    assert!(results.iter().all(|it| it["verdict"] == "passed"), "{results:?}");
    assert_eq!(project.run(&["run", "numbers.ott", "-e", "a := 2"]).stdout, "empty, a |-> 2; 2\n");

    let hom = "{{ coq ([[n1]] - [[n2]] = [[n3]]) }}";
    let status = |edit, formula| ask(&edited(NUMBERS, &[edit]), "derive", &[formula]).status;
    assert_eq!([status((hom, ""), "2 - 1 = 1"), status((hom, ""), "1 - 2 = ?n")], [0, 2]);
    assert_eq!(status(("coq nat", "coq Z"), "1 - 2 = -1"), 0);
    assert_eq!(status((hom, "{{ coq (([[n1]] - [[n2]]) mod 256 = [[n3]]) }}"), "2 - 1 = 1"), 2);
}

#[test]
fn keys_and_labels_are_names_though_a_prover_numbers_them() {
    let store = edited(NUMBERS, &[("x ::= {{ lex alphanum }}", "x ::= {{ coq nat }}")]);
    assert_eq!(ask(&store, "run", &["-e", "a := 2"]).stdout, "empty, a |-> 2; 2\n");
    let record = edited(TUPLES, &[("k ::= {{ lex alphanum }}", "k ::=")]);
    assert_eq!(ask(&record, "run", &["-e", "{a = {}, b = unit}.b"]).stdout, "unit\n");
}

#[test]
fn a_rule_picks_a_location_that_the_store_lacks() {
    let forms = [
        ("  | ! x ", "  | new e :: :: new\n  | ! x "),
        ("  | n > 0 ", "  | x notin dom ( s ) :: :: fresh\n  | n > 0 "),
        (":: 'E_' by\n", ":: 'E_' by\n\nx notin dom(s)\n---- :: new\ns ; new n --> s, x |-> n ; ! x\n"),
    ];
    let run = ask(&edited(NUMBERS, &forms), "run", &["-e", "new 4"]);
    assert!(run.status == 0 && run.stdout.ends_with("|-> 4; 4\n"), "{run:?}");
}

#[test]
fn a_numeral_that_is_a_terminal_is_explained() {
    let found =
        ask(&edited(NUMBERS, &[("  | 0                   :: S :: zero\n", "")]), "check", &["--json"]);
    assert!(
        codes(&found.json()).contains(&"no-parse") && found.stdout.contains("`0` as a terminal"),
        "{found:?}"
    );
}

#[test]
fn tex_homs_are_typeset_unless_they_need_more_than_mathematics() {
    let text = edited(
        LAMBDA,
        &[
            ("G :: 'G_'", r"G {{ tex \Gamma }} :: 'G_'"),
            (":: :: app\n  |", ":: :: app {{ tex [[e2]] \\triangleright [[e1]] }}\n  |"),
            (":: :: bool", r":: :: bool {{ tex \input{bool} }}"),
            (":: :: arr", r":: :: arr {{ tex ^^5cinput [[T1]] }}"),
            (":: :: cons", r":: :: cons {{ tex \myCons{[[G]]} }}"),
            (
                "formula ::",
                "terminals :: 'terminals_' ::=\n  | --> :: :: step {{ tex \\leadsto }}\nformula ::",
            ),
        ],
    );
    let tex = ask(&text, "export", &["--latex"]).stdout;
    for wanted in [r"{\Gamma} \vdash", r"{{e_{2}} \triangleright {e_{1}}}", r"\leadsto", r"e\{v/x\}"] {
        assert!(tex.contains(wanted), "{wanted} in {tex}");
    }
    assert!(!tex.contains("input") && !tex.contains("myCons") && !tex.contains("formula"), "{tex}");
}

#[test]
fn a_substitution_in_paper_style_keeps_its_spelling() {
    let file = include_str!("../../../../examples/stlc.lan");
    for (written, tex) in [
        ("[v/x]e", "[v/x]e"),
        ("e{v/x}", r"e\{v/x\}"),
        ("{x ↦ v}e", r"\{x \mapsto v\}e"),
        ("e[x := v]", r"e[x \mathrel{{:}{=}} v]"),
    ] {
        let project = Project::new(&[("stlc.lan", &edited(file, &[("e[v/x]", written)]))]);
        let exported = project.run(&["export", "--latex", "stlc.lan"]).stdout;
        assert!(exported.contains(tex), "{tex} in {exported}");
    }
}
