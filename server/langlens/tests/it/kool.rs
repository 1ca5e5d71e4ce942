//! The shipped definition of KOOL, as someone who has only the binary uses it.

use expect_test::expect;

use crate::support::{Output, Project, repository};

fn example(verb: &str, name: &str, rest: &[&str]) -> Output {
    let path = repository().join("examples/kool").join(name);
    Project::new(&[]).run(&[&[verb, "kool", path.to_str().unwrap()], rest].concat())
}

fn on(program: &str, verb: &str, rest: &[&str]) -> Output {
    Project::new(&[("main.kool", program)]).run(&[&[verb, "kool", "main.kool"], rest].concat())
}

/// The lines that a program prints, and then what is said of its end.
fn run(program: &str) -> (i32, String) {
    let output = on(program, "run", &[]);
    (output.status, format!("{}{}", output.stdout, output.stderr).trim().replace('\n', " | "))
}

#[test]
fn the_definition_has_no_findings_and_an_extension_passes_its_tests() {
    let extension = repository().join("examples/kool/extension/repeat.lan");
    let project = Project::new(&[]);
    assert_eq!(project.run(&["check", "--json", extension.to_str().unwrap()]).stdout, "");
    let results = project.run(&["test", "--json", extension.to_str().unwrap()]).json();
    assert_eq!(results.iter().map(|it| &it["verdict"]).collect::<Vec<_>>(), ["passed", "passed"]);
}

#[test]
fn a_program_runs_however_it_was_saved() {
    let program = std::fs::read_to_string(repository().join("examples/kool/lists.kool")).unwrap();
    let saved = format!("\u{feff}{}", program.trim().replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(run(&saved), (0, "none | 1 2 3 4 5 6 . | 1".into()));
}

#[test]
fn a_search_finds_the_lost_update_and_synchronized_mends_it() {
    let balances = |output: Output| {
        let mut found: Vec<u8> =
            output.json().iter().filter_map(|it| it["output"][0].as_str()?.parse().ok()).collect();
        found.sort_unstable();
        found
    };
    assert_eq!(balances(example("search", "account.kool", &["--final", "--json"])), [5, 10, 15]);
    let program = std::fs::read_to_string(repository().join("examples/kool/account.kool")).unwrap();
    let mended = program.replace("  method deposit", "  synchronized method deposit");
    assert_eq!(balances(on(&mended, "search", &["--final", "--json"])), [15]);
}

#[test]
fn formulas_see_labels_and_deadlocks() {
    let exclusion = r"[] ~ (at(1, critical) /\ at(2, critical))";
    assert_eq!(example("ltl", "peterson.kool", &[exclusion]).status, 0);
    let program = std::fs::read_to_string(repository().join("examples/kool/peterson.kool")).unwrap();
    assert_eq!(on(&program.replace("3 - me", "me"), "ltl", &[exclusion]).status, 1);
    assert_eq!(example("ltl", "transfer.kool", &["[] ~ deadlock"]).status, 1);
    assert_eq!(example("ltl", "transfer.kool", &[r"<> (done \/ deadlock)"]).status, 0);
}

#[test]
fn the_finer_points_of_the_language() {
    let program = r#"
class A is
  var x;
  method A is x <- "A's"; end
  method mine is return x; end
  synchronized method loose is release self; return "released early"; end
end
class B extends A is
  var x;
  method B is super(); x <- "B's"; return 0; end
  method both is return self.mine + " " + x; end
end
class Box is var item; method put(x) is item <- x; return self; end end
class Main is
  method say(word) is console << word; end
  method parent is spawn self.say("1.1"); self.say("1"); end
  method run is
    var i;
    console << (new B).both << (new A).loose << -7.toString.length;
    try (new A).A; catch e console << e; end
    try new Integer; catch e console << e; end
    try -7.toString; catch e console << e; end
    i <- "outer";
    (new Box).put(nil).put(1).put(nil);
    try for i <- 1 to 3 do throw i; od catch e console << e << i; end
    console << "é\t\"".length << 7 / -2 << -7 / -2 << -7 % -2 << nil = nil << 1 = true;
    acquire "k"; acquire "k"; release "k"; release "k";
    try release "k"; catch e console << e; end
    spawn self.parent; spawn self.say("2");
  end
end
(new Main).run;"#;
    expect![[r#"(0, "A's B's | released early | -1 | NoSuchMethod | WrongType | WrongType | 1 | outer | 3 | -3 | 3 | -1 | true | false | LockNotHeld | 1 | 1.1 | 2")"#]].assert_eq(&format!("{:?}", run(program)));
}

#[test]
fn a_deep_recursion_may_come_before_the_first_state() {
    let program = "class Sum is
      method upTo(n) is if n = 0 then console << \"deep\"; return 0; fi return 1 + (2 * 0 + (0 + self.upTo(n - 1))); end
    end console << (new Sum).upTo(2100)";
    assert_eq!(run(program), (0, "deep | 2100".into()));
}

#[test]
fn a_bad_end_is_reported_after_what_was_printed() {
    let ends = [
        "console << 1 << 2.frobnicate",
        "class M is method go is spawn 1 / 0; console << \"goes on\"; end end (new M).go",
        "(new Semaphore(0)).wait",
    ];
    expect![[r#"
        [
            (
                1,
                "1 | the program ended in an error after 1 step: uncaught(0, NoSuchMethod), cause(0, \"Integer has no method frobnicate\")",
            ),
            (
                1,
                "goes on | the program ended in an error after 2 steps: uncaught(1, DivisionByZero), cause(1, \"line 1\")",
            ),
            (
                1,
                "the program ended in an error after 1 step: deadlock",
            ),
        ]
    "#]]
    .assert_debug_eq(&ends.map(run));
}

#[test]
fn an_uncaught_error_has_its_line_and_what_was_missing() {
    let bodies = [
        "self.goo;",
        "self + 1;",
        "self.go(1);",
        "try 1.a; catch e super.go; end",
        "for i <- 1 to 2 do new N; od",
        "y <- 1;",
        "try throw 1; catch e\n throw e; end",
    ];
    let said = bodies.map(|body| {
        let (_, said) = run(&format!("class M is synchronized method go is\n {body} end end (new M).go"));
        said.split_once(": ").unwrap().1.to_owned() + "\n"
    });
    expect![[r#"
        uncaught(0, NoSuchMethod), cause(0, "line 2: M has no method goo")
        uncaught(0, NoSuchMethod), cause(0, "line 2: M has no method +")
        uncaught(0, WrongArity), cause(0, "line 2: the arity of M.go is 0, not 1")
        uncaught(0, NoSuchMethod), cause(0, "line 2: super has no method go")
        uncaught(0, NoSuchClass), cause(0, "line 2: there is no class N")
        uncaught(0, NoSuchVariable), cause(0, "line 2: there is no variable y")
        uncaught(0, Integer), cause(0, "line 3")
    "#]]
    .assert_eq(&said.concat());
}

#[test]
fn a_statement_with_no_rule_is_stuck_unless_it_is_said_to_wait() {
    let extension = "language More\nuse \"kool\"\nStatement s ::= ... | pause e;    @pause\n";
    let project = Project::new(&[
        ("more.lan", extension),
        ("waits.lan", &format!("{extension}Waiting g ::= ... | pause v; ▸ K\n")),
        ("main.kool", "class M is method go is\n pause 1; end end (new M).go"),
    ]);
    let said = ["more.lan", "waits.lan"].map(|language| project.run(&["run", language, "main.kool"]).stderr);
    expect![[r#"
        the program ended in an error after 0 steps: stuck(0, pause 1;), cause(0, "line 2: no rule or equation applies")
        the program ended in an error after 0 steps: deadlock
    "#]]
    .assert_eq(&said.concat());
    assert_eq!(project.run(&["ltl", "more.lan", "main.kool", "[] ~ deadlock"]).status, 1);
}

#[test]
fn ill_formed_classes_are_rejected() {
    let classes = [
        "class Error is end",
        "class A extends Z is end",
        "class A extends B is end class B extends C is end class C extends B is end",
        "class A extends String is end",
        "class A is var x, y; var x; end",
        "class A is method m is end synchronized method m(x) is end end",
        "class A is method +(x) is end method +(y) is end end",
        "class A is method m(x) is var x; end end",
    ];
    let said = classes.map(|classes| run(&format!("class Fine is end\n{classes} console << 1")));
    assert!(said.iter().all(|(status, _)| *status == 1));
    expect![[r#"
        the program ended in an error after 0 steps: rejected("line 2: there are two classes named Error")
        the program ended in an error after 0 steps: rejected("line 2: class A extends Z, which is no class")
        the program ended in an error after 0 steps: rejected("line 2: class B is its own ancestor")
        the program ended in an error after 0 steps: rejected("line 2: class A cannot extend String")
        the program ended in an error after 0 steps: rejected("line 2: class A has two fields named x")
        the program ended in an error after 0 steps: rejected("line 2: class A has two methods named m")
        the program ended in an error after 0 steps: rejected("line 2: class A defines an operator twice")
        the program ended in an error after 0 steps: rejected("line 2: class A has a method with two variables named x")
    "#]].assert_eq(&said.map(|(_, said)| said + "\n").concat());
}

#[test]
fn a_syntax_error_has_its_line_and_column() {
    let output = on("class A is\n  method m is\n    return 1\n  end\nend\nnew A", "run", &[]);
    assert_eq!(output.status, 2);
    expect![[r#"
        error[no-parse]: expected `;` or an operator, found `end`
         --> main.kool:4:3
          |
        4 |   end
          |   ^^^

    "#]]
    .assert_eq(&output.stderr);
    assert!(on("1 < 2 < 3", "run", &[]).stderr.contains("help: add parentheses\n"));
}

#[test]
fn a_syntax_error_is_told_in_plain_words() {
    let said = |program| on(program, "run", &[]).stderr.lines().next().unwrap().to_owned() + "\n";
    expect![[r#"
        error[no-parse]: expected an expression after `+`
        error[no-parse]: expected a name, `%`, `*`, `+`, `-`, `/`, `<<`, `<=`, `<` or another operator, found `7`
        error[no-parse]: expected a name list, found `;`
    "#]]
    .assert_eq(&["1 +", "class A is method 7 is end end 1", "class A is var; end 1"].map(said).concat());
}

#[test]
fn a_trace_has_the_line_of_each_step() {
    let program = "class M is var x;
      method one is
        console << 0; return 1; end
      method go is
        spawn console << 2;
        x <- self.one;
        console << x; end end
    (new M).go";
    let found = on(&program.replace('\n', "\r\n"), "search", &["--trace", "--json"]).json();
    let steps = found[0]["trace"].as_array().unwrap().iter();
    let mut steps: Vec<_> =
        steps.map(|it| (it["line"].as_u64().unwrap(), it["rule"].as_str().unwrap())).collect();
    steps.sort_unstable();
    assert_eq!(steps, [(3, "output"), (5, "output"), (5, "spawn"), (6, "write"), (7, "output"), (7, "read")]);
    assert!(on(program, "search", &["--output", "0"]).stdout.contains("2  output, line 3  "));
}

#[test]
fn a_misspelt_label_gets_a_warning() {
    let warning = example("ltl", "peterson.kool", &["[] ~ at(critcal)"]).stderr;
    assert!(warning.starts_with("warning[absent-name]") && warning.contains("mean `critical`"), "{warning}");
    assert_eq!(
        example("ltl", "peterson.kool", &[r"<> at(critical) \/ <> uncaught(_, WrongType)"]).stderr,
        ""
    );
}

#[test]
fn an_output_is_asked_for_item_by_item() {
    let status = |program, item| on(program, "search", &["--output", item]).status;
    assert_eq!([status("console << \"\"", ""), status("1", "")], [0, 1]);
    assert_eq!([status(r#"console << "1\n2""#, "1\n2"), status("console << 1 << 2", "1\n2")], [0, 1]);
}

#[test]
fn what_never_ends_stops_at_a_limit_with_what_was_found() {
    let endless =
        |body: &str| format!("class M is var x; method go is console << 7; {body} end end (new M).go");
    let output = on(&endless("while true do od"), "run", &["--budget", "0.5"]);
    assert_eq!((output.status, &*output.stdout), (2, "7\n"), "{output:?}");
    let counting = endless("x <- 0; while true do x <- x + 1; od");
    let output = on(&counting, "run", &["--steps", "50"]);
    assert_eq!((output.status, &*output.stdout), (2, "7\n"));
    let output = on(&counting, "search", &["--final", "--states", "50", "--json"]);
    assert_eq!((output.status, &output.json()[0]["complete"]), (2, &false.into()));
}
