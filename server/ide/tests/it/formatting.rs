//! The formatter.

use expect_test::expect;
use ide::apply;

use crate::editing::{LISTS, RECORDS, ask};
use crate::support::{CLASSIC, PAPER, QUERIES};

fn formatted(name: &str, text: &str) -> String {
    ask(name, text, |it, path, _| apply(text, it.format(path)))
}

#[test]
fn the_formatter_aligns_productions_and_fits_bars() {
    let text = "\n\nlanguage L  \nTerm t ::=   z @zero // none\n| s t   @next\n\t| t1 + t2 @sum @left\n\n\n\
        judgment t ⇓ t' @out(t')\n\nt ⇓ t'  \n---     Next // one more\ns t ⇓ s t'\n\n--------\nz ⇓ z";
    expect![[r#"
        language L
        Term t ::= z          @zero // none
                 | s t        @next
                 | t1 + t2    @sum @left

        judgment t ⇓ t' @out(t')

        t ⇓ t'
        ---------- Next // one more
        s t ⇓ s t'

        -----
        z ⇓ z
    "#]]
    .assert_eq(&formatted("/a.lan", text));
    assert_eq!(
        formatted("/a.lan", &text.replace('\n', "\r\n")),
        formatted("/a.lan", text).replace('\n', "\r\n")
    );
}

#[test]
fn the_formatter_leaves_a_program_alone() {
    let text = "a  \n\n\n--------\nb";
    assert_eq!(formatted("/a.kool", text), text);
}

/// The text with its layout disturbed. One in three is also broken.
pub fn disturbed(text: &str, random: &mut fastrand::Rng) -> String {
    let breaks = random.u8(..3) == 0;
    let line = |line: &str| match random.u8(..16) {
        0 => format!("{line} \t\n"),
        1 => format!("{line}  // note {}\n", random.u16(..)),
        2 => format!("// --- | @note {}\n{line}\n", random.u16(..)),
        3 if line.is_empty() => "\n \n\n".into(),
        4 if breaks => line.chars().take(random.usize(..40)).chain(['\n']).collect(),
        5..10 if line.starts_with("---") => format!("---   {}\n", line.trim_start_matches('-')),
        5..10 if line.trim_start().starts_with('|') => {
            format!("\t{}\n", line.trim_start().replacen("    @", " @", 1))
        }
        _ => format!("{line}\n"),
    };
    let text: String = text.lines().map(line).collect();
    match random.u8(..5) {
        0 => text.replace('\n', "\r\n"),
        1 => format!("\u{feff}{}", text.trim_end()),
        _ => text,
    }
}

/// With blanks and line breaks added, and lines joined. It may well mean something else.
fn respaced(text: &str, random: &mut fastrand::Rng) -> String {
    let joins = random.bool();
    let mut result = String::new();
    for line in text.lines() {
        let has_comment = |line: &str| line.contains("//") || line.contains('#');
        let is_joined = joins && line.starts_with(' ') && !result.lines().last().is_some_and(has_comment);
        result.push(if is_joined && !has_comment(line) { ' ' } else { '\n' });
        for piece in line.split_inclusive(' ') {
            result += piece;
            match random.u8(..24) {
                _ if has_comment(line) || !piece.ends_with(' ') => {}
                0 if !joins => result += &format!("\n{}", " ".repeat(random.usize(1..8))),
                1..4 => result += "  ",
                _ => {}
            }
        }
    }
    result
}

#[test]
fn formatting_keeps_comments_and_meaning_and_is_idempotent() {
    let files = [
        ("/a.lan", PAPER),
        ("/a.lan", RECORDS),
        ("/a.lan", CLASSIC),
        ("/a.lsql", QUERIES),
        ("/a.fun", LISTS),
        ("/a.fun", include_str!("../../../../test-data/refine/refinements.fun")),
        ("/a.fun", include_str!("../../../../examples/tabulation/terms.fun")),
        ("/a.lsql", include_str!("../../../shipped/checks/binders.lsql")),
    ];
    let comments = |text: &str| -> Vec<String> {
        text.lines()
            .filter_map(|line| Some(line[line.find("//").or(line.find('#'))?..].trim_end().into()))
            .collect()
    };
    for seed in 0..80 {
        let (name, text) = files[seed % files.len()];
        let random = &mut fastrand::Rng::with_seed(seed as u64);
        let text = if name.ends_with("lan") { text.into() } else { respaced(text, random) };
        let before = disturbed(&text, random);
        let after = formatted(name, &before);
        assert_ne!(after, before, "seed {seed}");
        assert_eq!(formatted(name, &after), after, "seed {seed}");
        assert_eq!(comments(&after), comments(&before), "seed {seed}");
        let meaning = |text: &str| {
            ask(name, text, |it, path, _| {
                let (db, file) = (it.db(), it.file(path));
                let codes: Vec<_> = it.reading_findings(path).iter().map(|it| it.code.name).collect();
                (
                    db::language(db, file).clone(),
                    name.ends_with("lsql").then(|| db::script(db, file).clone()),
                    codes,
                )
            })
        };
        assert!(meaning(&after) == meaning(&before), "seed {seed}:\n{before}");
    }
}

#[test]
fn the_clauses_of_a_query_stand_one_under_another() {
    let text = "  DEFINE A=SELECT NTH( args,0 )AS a,[ (abs T (x) E [V / x]) ;b ] AS b FROM rule TEST A IS EMPTY
DEFINE B = SELECT a // first
// of all
FROM ( SELECT * FROM A
WHERE a=b
AND NOT(b IS VAR)) GROUP BY a


TEST (SELECT GET-OPNAME(term) AS opname FROM Expression WHERE term IS CONSTRUCTED) CONTAINS (SELECT GET-OPNAME(typeExp) AS opname FROM conclusions WHERE predname = typeOf AND typeExp IS CONSTRUCTED AND typeOutput IS CONSTRUCTED AND rulename = Beta)";
    expect![[r#"
        DEFINE A = SELECT NTH(args, 0) AS a, [(abs T (x)E[V/x]); b] AS b FROM rule
        TEST A IS EMPTY
        DEFINE B =
          SELECT a // first
          // of all
          FROM (SELECT *
                FROM A
                WHERE a = b
                  AND NOT (b IS VAR))
          GROUP BY a

        TEST (SELECT GET-OPNAME(term) AS opname FROM Expression WHERE term IS CONSTRUCTED)
             CONTAINS (SELECT GET-OPNAME(typeExp) AS opname
                       FROM conclusions
                       WHERE predname = typeOf AND typeExp IS CONSTRUCTED AND typeOutput IS CONSTRUCTED
                         AND rulename = Beta)
    "#]]
    .assert_eq(&formatted("/a.lsql", text));
    let broken = "SELECT  a  FROM\nTEST  A  IS  EMPTY\n";
    assert_eq!(formatted("/a.lsql", broken), broken);
}

#[test]
fn functions_are_spaced_and_indented_by_their_structure() {
    let text = r"def f:( n:Int )->{r:Int|r>= -n}=\ n->match (n,[1,2]) with
| (0,x::_)->match x with   // inner
        | 1-> -1
        # last
        | _->{a=1,b}.a
| _->let m=n*2 in
              if m>1 then 1 else if m>0 then 2
   else 3
def  broken  =  (1 +
test a-b :f 1=2
data Long = AVeryLongConstructorName Int Int Int | AnotherVeryLongConstructorName Int Int | YetAnotherLongConstructorName Int
def g = \x -> match x with | AVeryLongConstructorName a b c -> a + b + c | AnotherVeryLongConstructorName a b -> a | _ -> 0
def place : (x : Int) -> (xs : List Int) -> { ys : List Int | length ys = length xs + 1 } = \x xs -> match xs with | _ -> xs
";
    expect![[r#"
        def f : (n : Int) -> { r : Int | r >= -n } = \n -> match (n, [1, 2]) with
          | (0, x :: _) -> match x with   // inner
            | 1 -> -1
            # last
            | _ -> { a = 1, b }.a
          | _ -> let m = n * 2 in
            if m > 1 then 1
            else if m > 0 then 2
            else 3
        def  broken  =  (1 +
        test a-b: f 1 = 2
        data Long = AVeryLongConstructorName Int Int Int | AnotherVeryLongConstructorName Int Int
          | YetAnotherLongConstructorName Int
        def g = \x -> match x with
          | AVeryLongConstructorName a b c -> a + b + c
          | AnotherVeryLongConstructorName a b -> a
          | _ -> 0
        def place : (x : Int) -> (xs : List Int) -> { ys : List Int | length ys = length xs + 1 } = \x xs ->
          match xs with | _ -> xs
    "#]]
    .assert_eq(&formatted("/a.fun", text));
}
