//! Ott's files: what they lower to, how their clauses parse, and what is said of bad ones.

use std::fmt::Write;

use expect_test::{Expect, expect};
use lower::ott::{self, Loaded, Options, Target};
use model::{FileId, Grammar, Severity};
use notation::Printer;

const RECORDS: &str = include_str!("../../../../test-data/ott/records.ott");

fn load(texts: &[&str], options: &Options) -> Loaded {
    ott::load(&(0..).map(FileId).zip(texts.iter().copied()).collect::<Vec<_>>(), options)
}

fn faults(loaded: &Loaded, texts: &[&str]) -> String {
    let mut all = String::new();
    for fault in &loaded.faults {
        let marked = &texts[fault.at.item.file.0 as usize][loaded.range(fault.at)];
        let (marked, code) = (marked.lines().next().unwrap_or_default(), fault.code);
        writeln!(all, "{:?} {} at `{marked}`: {}", code.severity, code.name, fault.message).unwrap();
        fault.help.iter().for_each(|help| writeln!(all, "  {help}").unwrap());
    }
    all
}

/// It names the constructors and shows the binders.
fn prefix_printer() -> Printer {
    let mut grammar = Grammar::default();
    grammar.lexicon.declared = true;
    Printer::new(&grammar)
}

/// What each line lowers to as a premise, and what is said of it.
#[track_caller]
fn premises(lines: &[&str], expected: Expect) {
    let mut all = String::new();
    for line in lines {
        let text =
            format!("{RECORDS}defns K :: '' ::=\ndefn t ok :: :: ok :: '' by\n{line}\n---- :: it\nt ok\n");
        let loaded = load(&[&text], &Options::default());
        writeln!(all, "> {line}").unwrap();
        let rule = loaded.language.rules.last().filter(|rule| rule.name == Some("it".into()));
        for premise in rule.iter().flat_map(|rule| &rule.premises) {
            writeln!(all, "{}", prefix_printer().formula(premise)).unwrap();
        }
        all += &faults(&loaded, &[&text]);
    }
    expected.assert_eq(&all);
}

/// What is said of the fixture with each text replaced in turn.
#[track_caller]
fn edits(edits: &[(&str, &str)], expected: Expect) {
    let report = |(old, new): &(&str, &str)| {
        assert!(RECORDS.contains(old), "{old}");
        let text = RECORDS.replacen(old, new, 1);
        faults(&load(&[&text], &Options::default()), &[&text])
    };
    expected.assert_eq(&edits.iter().map(report).collect::<String>());
}

#[test]
fn declarations_become_categories_and_judgments() {
    let loaded = load(&[RECORDS], &Options::default());
    assert_eq!(faults(&loaded, &[RECORDS]), "");
    let (grammar, printer, mut text) = (&loaded.language.grammar, prefix_printer(), String::new());
    for line in &grammar.categories {
        let marks = [line.builtin.map(|it| format!("{it:?}")), line.subset_of.map(|it| format!("in {it}"))];
        let marks: Vec<_> =
            marks.into_iter().flatten().chain(line.environment.then(|| "env".into())).collect();
        writeln!(text, "{} {:?} {}", line.name, line.roots, marks.join(" ")).unwrap();
        line.productions.iter().for_each(|it| writeln!(text, "  {}", printer.term(&it.term)).unwrap());
    }
    for judgment in &grammar.judgments {
        let modes: Vec<_> = judgment.places.iter().map(|place| place.mode).collect();
        writeln!(text, "{} {modes:?}", judgment.name).unwrap();
    }
    expect![[r#"
        termvar [termvar, x, y] Name
        label [label, l] Name
        numeral [numeral, k] Int
        i [] Int
        Type [type, T] 
          (T_num)
          (T_arrow T1 T2)
          (T_record ((l1, T1), ..., (l|i|, T|i|)))
        Expression [term, t] 
          x
          (t_num k)
          (t_lam T (x)t)
          (t_app t1 t2)
          (t_plus t1 t2)
          (t_cons t1 t2)
          (t_record ((l1, t1), ..., (ln, tn)))
          (t_tuple (t1, ..., tn))
          (t_field t l)
          (t_let t1 (p)t2)
          (t_fix ((x1, ..., xn))t)
        pattern [pattern, p] 
          x
          (p_tuple (p1, ..., pn))
        Value [value, v] in Expression
          (t_num k)
          (t_lam T (x)t)
          (t_record ((l1, v1), ..., (ln, vn)))
        Context [E] in Expression
          (t_app [] t)
          (t_app v [])
        G [G] env
          (G_empty)
          (G_more G x T)
        formula_lookup [Any, Any, Any]
        typeOf [In, In, Out]
        step [In, Out]
    "#]]
    .assert_eq(&text);
}

#[test]
fn rules_and_functions_print_in_the_files_notation() {
    let loaded = load(&[RECORDS], &Options::default());
    let (printer, mut text) = (Printer::new(&loaded.language.grammar), String::new());
    for rule in &loaded.language.rules {
        let formulas: Vec<_> = rule.formulas().map(|formula| printer.formula(formula)).collect();
        writeln!(text, "{}: {}", rule.name.unwrap(), formulas.join("  if  ")).unwrap();
    }
    for clause in &loaded.language.functions[0].clauses {
        writeln!(text, "{} gives {}", printer.term(&clause.patterns[0]), printer.term(&clause.body)).unwrap();
    }
    expect![[r#"
        J_T_var: G |- x : T  if  x : T in G
        J_T_record: G |- {l1 = t1, ..., l|i| = t|i|} : {l1 : T1, ..., l|i| : T|i|}  if  G |- ti : Ti for i ∈ 1..|i|
        J_T_field: G |- t.lj : Tj  if  G |- t : {l1 : T1, ..., ln : Tn}
        J_T_left: |- 1 : Num
        J_R_beta: (\x : T. t) v --> [x |-> v]t
        J_R_context: E[t] --> E[t']  if  t --> t'
        J_R_erase: t --> erase t'  if  {{}}("small [[t]]", t)  if  not t = t' ∨ t' --> t
        x gives 1
        t1 + t2 gives size (t1) + size (t2)
    "#]].assert_eq(&text);
    assert_eq!((loaded.rules.good, loaded.clauses.good, loaded.clauses.bad), (7, 13, 0));
}

#[test]
fn names_priorities_and_meta_productions() {
    premises(
        &[
            "t1'=tn-1",
            "t1 + t2 + t3 t4 = 12",
            "\\x:Num. t1 t2 = t1 \\y:T. t2",
            "(:t_plus: t1 + t2) = :concrete: \\x:Num. x",
            "t{t1/x1, .., tn/xn} = let <x, y> = t in fix x y => size(t)",
            "G, x:T |- v : T   , y:T |- v : T",
        ],
        expect![[r#"
            > t1'=tn-1
            t1' = tn-1
            > t1 + t2 + t3 t4 = 12
            (t_plus (t_plus t1 t2) (t_app t3 t4)) = (t_num 12)
            > \x:Num. t1 t2 = t1 \y:T. t2
            (t_lam (T_num) (x)(t_app t1 t2)) = (t_app t1 (t_lam T (y)t2))
            > (:t_plus: t1 + t2) = :concrete: \x:Num. x
            (t_plus t1 t2) = (t_lam (T_num) (x)x)
            > t{t1/x1, .., tn/xn} = let <x, y> = t in fix x y => size(t)
            t[t1/x1, ..., tn/xn] = (t_let t ((p_tuple (x, y)))(t_fix ((x, y))t_size(t)))
            > G, x:T |- v : T   , y:T |- v : T
            (G_more G x T) |- v : T
            (G_more (G_empty) y T) |- v : T
        "#]],
    );
}

#[test]
fn lists() {
    premises(
        &[
            "{} = {l=t, l1=t1, .., lm=tm, l'=v}",
            "<t0, ..., tn-1> = {</ li=t // i IN 0..n-1 />}",
            "t1 --> t1' .. tn --> tn'   tj = t1",
            "every j. tj = t",
            "<t> = t",
            "<t1, .., vn> = t",
            "{</ li=ti // i IN 2..n />} = t",
        ],
        expect![[r#"
            > {} = {l=t, l1=t1, .., lm=tm, l'=v}
            (t_record ()) = (t_record ((l, t), (l1, t1), ..., (lm, tm), (l', v)))
            > <t0, ..., tn-1> = {</ li=t // i IN 0..n-1 />}
            (t_tuple (t0, ..., t_{n-1})) = (t_record ((l0, t), ..., (l_{n-1}, t)))
            > t1 --> t1' .. tn --> tn'   tj = t1
            tk --> tk' for k ∈ 1..n
            tj = t1
            > every j. tj = t
            formula_every(j, formula_equal(tj, t))
            > <t> = t
            Error no-parse at `t`: expected at least 2 items here, for `t_tuple`
            > <t1, .., vn> = t
            Error no-parse at `t1, .., vn`: `t1, .., vn` is no range: its two ends must differ in one index only
            > {</ li=ti // i IN 2..n />} = t
            Error no-parse at `/`: expected `// i />`, `+`, `.`, `::`, `{` or a `term`, found `/`
        "#]],
    );
}

#[test]
fn a_clause_that_does_not_parse_is_marked_at_its_token() {
    premises(
        &["t -->", "G |- t : t", "t --> t % why", "G |- t : Nume", ":t_ap: t t = t", "{{ [[t +]] }}"],
        expect![[r#"
            > t -->
            Error no-parse at `-->`: expected a `term` after `-->`
            > G |- t : t
            Error no-parse at `t`: expected a `type`, found `t`, a `term`
            > t --> t % why
            Error no-parse at `%`: expected the end of the line, `+`, `..`, `.`, `::`, `\/`, `{` or one of 2 others, found `%`
              among rules, a comment must have a line of its own
            > G |- t : Nume
            Error no-parse at `Nume`: expected a `type`, found `Nume`
              did you mean `Num`?
            > :t_ap: t t = t
            Error no-parse at `:t_ap:`: expected a `formula` or the end of the line, found `:t_ap:`
              did you mean `:t_app:`?
            > {{ [[t +]] }}
            Error no-parse at `+`: expected a `term` after `+`
        "#]],
    );
}

#[test]
fn only_parses_that_differ_in_meaning_get_a_warning() {
    premises(
        &["t1 t2 t3 = t", "G |- t : T1 -> T2 -> T3", "t = t \\/ t = t1 \\/ t = t2", "erse t = t"],
        expect![[r#"
            > t1 t2 t3 = t
            (t_app (t_app t1 t2) t3) = t
            Warning ambiguous at `t1 t2 t3`: `t1 t2 t3` can be read in two ways: as `(t1 t2) t3` and as `t1 (t2 t3)`
              the first is taken; to choose, add parentheses or a `parsing` line
            > G |- t : T1 -> T2 -> T3
            G |- t : (T_arrow T1 (T_arrow T2 T3))
            Warning ambiguous at `T1 -> T2 -> T3`: `T1 -> T2 -> T3` can be read in two ways: as `T1 -> (T2 -> T3)` and as `(T1 -> T2) -> T3`
              the first is taken; to choose, add parentheses or a `parsing` line
            > t = t \/ t = t1 \/ t = t2
            t = t ∨ t = t1 ∨ t = t2
            > erse t = t
            (t_app erse t) = t
            Warning concrete-atom at `erse`: `erse` is no symbolic name, so it stands for one particular `termvar`
              did you mean `erase`?
        "#]],
    );
}

#[test]
fn slips_that_ott_accepts() {
    edits(
        &[
            ("x : T in G\n---", "x : T in G\n\n---"),
            (":: context", ":: beta"),
            ("lex numeral", "lex numerals"),
            ("| t . l ", "| tern1 . l "),
            ("  | every i", "  | t1 --> t2 :: :: step\n  | every i"),
            ("metavar label, l", "metavar other, label' ::=\nmetavar more, label' ::=\nmetavar label, l"),
        ],
        expect![[r#"
            Warning detached-premise at `x : T in G`: this has no bar, so it is part of no rule
              if it belongs to the rule below, delete the blank line between them
            Warning duplicate-name at `beta`: there is already a rule named `J_R_beta`
              rename one of them
            Warning unknown-lex at `lex numerals`: Ott knows no class `numerals`, so this admits no atom
              did you mean `numeral`?
            Error no-parse at `1`: expected a `term`, found `1`
            Error no-parse at `1`: expected a `term`, found `1`
            Warning misspelt-root at `tern1`: `tern1` is a terminal, but is one edit from the root `term`
              did you mean `term1`? If it is a keyword, list it in `terminals`
            Error no-parse at `.`: expected `:`, `+`, `::`, `{` or a `term`, found `.`
            Warning ambiguous at `t1 --> t2`: `formula_step` is written like the judgment `J_reduce`, so such a premise has two parses
              delete it: `judgement` already admits every judgment
            Warning ambiguous at `t --> t'`: `t --> t'` can be read in two ways: as `J_reduce` and as `formula_step`
              the first is taken; to choose, put `:name:` before the term, or write the two productions differently
            Warning ambiguous at `t' --> t`: `t' --> t` can be read in two ways: as `J_reduce` and as `formula_step`
              the first is taken; to choose, put `:name:` before the term, or write the two productions differently
            Warning duplicate-name at `label'`: `label'` is already a root of `other`
              rename one of them
        "#]],
    );
}

#[test]
fn declarations_that_ott_refuses() {
    edits(
        &[
            ("t1 '::' t2 ", "t '::' t "),
            ("< t1 , .... , tn >", "< t1 , .... , x >"),
            (":: cons", ":: plus"),
            ("bind x in t +)", "bind y in t +)"),
            ("| { l1 = v1 , .. , ln = vn } ", "| { v } "),
            ("v <:: t", "v <:: t\n  t <:: v"),
            ("| v __ ", "| v E "),
            ("t_plus <= t_app", "t_plus <= t_ap"),
            ("bind x in t +)", "bind x in +)"),
            ("size(x) === 1", "size(x) = 1"),
            ("t x :: fv", "trm x :: fv"),
            ("t --> erase t'", "G |- t : T"),
        ],
        expect![[r#"
            Error bad-declaration at `t`: `t` stands twice in this production
              tell them apart by suffixes, as in `t1` and `t2`
            Error bad-declaration at `....`: the two sides of these dots must differ in one index only
              write them as in `t1 , .. , tn`, after `indexvar n ::=`
            Error duplicate-name at `plus`: there is already a production named `t_plus`
              rename one of them
            Error bad-declaration at `y`: `y` does not occur in this production
            Error bad-declaration at `{ v }`: no production of `term` is written like this
              each production of a subrule repeats one of the sort above, with its slots narrowed
            Error bad-declaration at `t <:: v`: this makes `t` a subrule of itself
            Error bad-declaration at `v E`: a production of a context must hold `__` exactly once
              a context is one frame deep, as in `| __ t`
            Error bad-declaration at `t_ap`: there is no production `t_ap`
              did you mean `t_app`?
            Error bad-declaration at `bind x in`: expected `bind x in t`, or `f = x` for a binder function
            Error no-parse at `size(x) = 1`: expected an equation, with `===` between its sides
            Error bad-declaration at `trm`: there is no root `trm`
              did you mean `term`?
            Error no-parse at `G |- t : T`: this is a formula, but not the judgment `J_reduce` that the rule is to define
              move the rule under the `defn` of what it concludes
        "#]],
    );
}

#[test]
fn merging_joins_rules_and_judgments_under_their_first_headers() {
    let more = "grammar\nterm, t, u :: 'other_' ::=\n | stop :: :: stop\n
defns J :: 'K_' ::=\ndefn t1 --> t2 :: :: reduce :: 'S_' by\n\n---- :: stop\nstop --> 0\n
funs Sizes ::=\nfun size ( t1 ) :: t :: size by\nsize(stop) === 0\n";
    let files = [RECORDS, more];
    let merged = load(&files, &Options { merge: true, ..Options::default() });
    let rule = merged.language.rules.last().unwrap();
    assert_eq!((rule.name, rule.id.file), (Some("J_R_stop".into()), FileId(1)));
    assert_eq!(prefix_printer().formula(&rule.conclusion), "(t_stop) --> (t_num 0)");
    assert_eq!(merged.language.functions[0].clauses.len(), 3);
    expect![[r#"
        Warning dropped-root at `u`: merging drops the root `u`: only the first header of `term` counts
          add it to that header, or delete it here
    "#]]
    .assert_eq(&faults(&merged, &files));
    expect![[r#"
        Error duplicate-name at `term`: `term` is declared twice
          to join the two, merge the files, as `ott -merge true` does
        Error duplicate-name at `J`: `J` is declared twice
          to join the two, merge the files, as `ott -merge true` does
        Error duplicate-name at `reduce`: `J_reduce` is declared twice
          to join the two, merge the files, as `ott -merge true` does
    "#]]
    .assert_eq(&faults(&load(&files, &Options::default()), &files));
}

#[test]
fn options_choose_the_roles() {
    let text = format!("{RECORDS}defns K :: '' ::=\ndefn t yields v :: :: big :: '' by\n");
    let loaded = load(&[&text], &Options { reduction: Some("big".into()), ..Options::default() });
    let names: Vec<_> = loaded.language.grammar.judgments.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["formula_lookup", "typeOf", "J_reduce", "step"]);
}

#[test]
fn replacing_the_mentions_of_a_root_renames_it() {
    let before = load(&[RECORDS], &Options::default());
    for (root, new) in [("t", "u"), ("x", "z"), ("n", "q"), ("i", "h"), ("T", "S")] {
        let mentions = before.places.values().flat_map(|(start, places)| {
            let own = places.mentions.iter().filter(|mention| mention.target == Target::Root(root.into()));
            own.map(move |mention| mention.range + start)
        });
        let mut text = RECORDS.to_string();
        mentions.for_each(|range| text.replace_range(std::ops::Range::<usize>::from(range), new));
        let after = load(&[&text], &Options::default());
        assert_eq!((faults(&after, &[&text]).as_str(), after.clauses), ("", before.clauses));
        assert!(after.definition.sort(root.into()).is_none() && !text.contains(&format!("[[{root}]]")));
    }
}

#[test]
fn an_edit_to_a_rule_or_a_comment_leaves_the_declarations_and_the_other_rules_equal() {
    let text = format!("% more\n{}", RECORDS.replace("E[t] --> E[t']", "E[t]  -->  t'"));
    let [before, after] = [RECORDS, &text].map(|text| load(&[text], &Options::default()));
    assert_eq!(before.definition, after.definition);
    let pairs = before.language.rules.iter().zip(&after.language.rules);
    let changed: Vec<_> = pairs.filter(|(old, new)| old != new).map(|(old, _)| old.name.unwrap()).collect();
    assert_eq!(changed, ["J_R_context"]);
}

#[test]
fn a_file_as_people_save_it_means_the_same() {
    let clean = load(&[RECORDS], &Options::default());
    for text in [
        RECORDS.replace('\n', "\r\n"),
        format!("\u{feff}{}", RECORDS.trim_end()),
        RECORDS.replace("  ", "\t"),
    ] {
        assert_eq!(load(&[&text], &Options::default()).language, clean.language);
    }
}

#[test]
fn a_damaged_file_has_its_faults_inside_it() {
    let words: Vec<&str> = RECORDS.split_inclusive([' ', '\n']).collect();
    let solid: Vec<usize> = (0..words.len()).filter(|&word| words[word] != " ").collect();
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..200 {
        let mut changed = words.clone();
        for _ in 0..random.usize(1..5) {
            let [to, from] = [(); 2].map(|()| solid[random.usize(..solid.len())]);
            changed[to] = [words[from], "", "λ"][random.usize(..3)];
        }
        let text = changed.concat();
        let loaded = load(&[&text], &Options { merge: random.bool(), ..Options::default() });
        faults(&loaded, &[&text]);
        let has_error = loaded.faults.iter().any(|fault| fault.code.severity == Severity::Error);
        assert_eq!(has_error, loaded.language.incomplete, "{text}");
    }
}

#[test]
fn an_item_of_a_list_may_be_written_as_nothing() {
    let text = RECORDS
        .replace("  | G , x : T ", "  | [ G1 ; .. ; Gn ] :: :: all\n  | G , x : T ")
        .replace("\n|- 1", "\n[; G;] |- 1");
    let loaded = load(&[&text], &Options::default());
    let conclusion = prefix_printer().formula(&loaded.language.rules[3].conclusion);
    assert_eq!(conclusion, "(G_all ((G_empty), G, (G_empty))) |- (t_num 1) : (T_num)");
}
