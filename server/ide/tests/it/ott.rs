//! Navigation, hovers and renames in the files of an Ott definition, and in the `.lan` file that runs it.

use std::path::Path;

use expect_test::expect;
use ide::{Analysis, Block, Location, TextSize};

use crate::support::Memory;

pub const FILES: [(&str, &str); 3] = [
    ("/core.ott", include_str!("../../../../examples/ott/core.ott")),
    ("/pairs.ott", include_str!("../../../../examples/ott/pairs.ott")),
    ("/pairs.lan", include_str!("../../../../examples/ott/pairs.lan")),
];

/// The place of the `^` in a text that the file has.
fn at<'a>(analysis: &Analysis, path: &'a str, marked: &str) -> (&'a Path, TextSize) {
    let (path, (before, after)) = (Path::new(path), marked.split_once('^').unwrap());
    let start = analysis.text(path).find(&[before, after].concat()).unwrap();
    (path, TextSize::new((start + before.len()) as u32))
}

fn line(analysis: &Analysis, place: &Location) -> String {
    let number = analysis.lines(&place.path).line_col(place.range.start()).line as usize;
    let words: Vec<_> = analysis.text(&place.path).lines().nth(number).unwrap().split_whitespace().collect();
    format!("{}: {}\n", place.path.display(), words.join(" "))
}

#[test]
fn names_lead_to_their_declarations() {
    let analysis = Memory::with(&FILES).host().analysis();
    let marks = [
        ("/pairs.ott", "^G |- t1 : T1"),
        ("/pairs.ott", "<^v1, v2>)"),
        ("/pairs.ott", "^swap(v)"),
        ("/pairs.ott", "swap(v) ^-->"),
        ("/core.ott", "t_plus <= ^t_app"),
        ("/pairs.lan", "fst(^swap("),
        ("/pairs.lan", "^formula_tops"),
    ];
    let declaration = |(path, marked)| {
        let (path, offset) = at(&analysis, path, marked);
        line(&analysis, &analysis.definition(path, offset).expect(marked))
    };
    expect![[r#"
        /core.ott: env, G {{ tex \Gamma }} :: 'G_' ::= {{ com typing environments }}
        /core.ott: value, v :: 'v_' ::= {{ com values }}
        /pairs.ott: | swap ( t ) :: :: swap
        /core.ott: t --> t' :: :: step :: 'E_' {{ com one step }} by
        /core.ott: | t1 t2 :: :: app {{ com application }}
        /pairs.ott: | swap ( t ) :: :: swap
        /core.ott: | n3 tops n1 and n2 :: :: tops
    "#]]
    .assert_eq(&marks.map(declaration).concat());
}

#[test]
fn a_hover_says_what_was_inferred() {
    let analysis = Memory::with(&FILES).host().analysis();
    let hover = |marked| {
        let (path, offset) = at(&analysis, "/core.ott", marked);
        let text = |(Block::Heading(text) | Block::Text(text) | Block::Code(text))| text + "\n";
        analysis.hover(path, offset).expect(marked).blocks.into_iter().map(text).collect::<String>()
    };
    let marks = ["x : T ^in G\n", "n3 ^tops n1 and n2\n", "^v t -->", "G ^|- n", "^max(n1"];
    expect![[r#"
        x : T in G    :: formula_lookup
        `x : T in G` holds if `G(x) = T`

        n3 tops n1 and n2    :: formula_tops
        `n3 tops n1 and n2` holds if `n1 ≥ n2 ∧ n3 = n1 ∨ n1 < n2 ∧ n3 = n2`

        value, v ::=
          | n
          | \ x : T . t
          | < v1 , v2 >
        values
        Role: `Value`
        `v`: a metavariable of `Value`

        G |- t : T    :: typing
        typing
        Role: `typeOf`

        max ( t1 , t2 )    :: t_max
        the greater of two numbers
        Expression ::= max (t1, t2)
        Role: elimination form of `Num`
        1 typing rule
        G |- max (t1, t2) : Num  when  G |- t1 : Num  ∧  G |- t2 : Num
        3 reduction rules
        max (n1, n2) --> n3  when  n3 tops n1 and n2
        max (t1, t2) --> max (t1', t2)  when  t1 --> t1'
        max (v, t) --> max (v, t')  when  t --> t'
    "#]]
    .assert_eq(&marks.map(hover).join("\n"));
}

/// How many places of each file a rename changes.
fn renamed(path: &str, marked: &str, new: &str) -> Result<[usize; 3], String> {
    let analysis = Memory::with(&FILES).host().analysis();
    let (path, offset) = at(&analysis, path, marked);
    let edits = analysis.rename(path, offset, new)?;
    Ok(FILES.map(|(path, _)| edits.iter().filter(|(at, _)| *at.path == *Path::new(path)).count()))
}

#[test]
fn a_rename_reaches_every_file() {
    assert_eq!(renamed("/core.ott", "t_plus <= ^t_app", "apply"), Ok([5, 0, 0]));
    assert_eq!(renamed("/core.ott", ":: ^tops", "greater"), Ok([1, 0, 1]));
    assert_eq!(renamed("/core.ott", "num, ^n ::=", "k"), Ok([22, 0, 8]));
    assert_eq!(renamed("/pairs.ott", "| ^swap (", "turn"), Ok([0, 5, 1]));
    assert_eq!(renamed("/pairs.ott", "fst(<^v1", "v3"), Ok([0, 2, 0]));
    assert!(renamed("/pairs.ott", "fst(<^v1", "v2").is_err());
    assert!(renamed("/core.ott", "num, ^n ::=", "t").is_err());
}

#[test]
fn the_outline_nests_productions_and_rules() {
    let analysis = Memory::with(&FILES).host().analysis();
    let heading = |heading: &ide::Heading| {
        let children: Vec<&str> = heading.children.iter().map(|child| child.name.as_str()).collect();
        format!("{:?} {}: {}\n", heading.class, heading.name, children.join(" "))
    };
    expect![[r#"
        Category term: pair fst snd swap flipped
        Category value: pair
        Category type: product
        Judgment typing: pair fst snd swap
        Judgment step: pair1 pair2 fst fst1 snd snd1 swap swap1
    "#]]
    .assert_eq(&analysis.outline(Path::new("/pairs.ott")).iter().map(heading).collect::<String>());
}

#[test]
fn tokens_do_not_overlap_and_the_preview_has_every_rule() {
    let (analysis, path) = (Memory::with(&FILES).host().analysis(), Path::new("/pairs.ott"));
    let tokens: Vec<_> = analysis.semantic_tokens(path).map(|token| token.range).collect();
    assert!(tokens.len() > 100 && tokens.is_sorted_by(|a, b| a.end() <= b.start()));
    let rules: usize = analysis.sheet(path).groups.iter().map(|group| group.rules.len()).sum();
    assert_eq!(rules, FILES.iter().map(|(_, text)| text.matches("---- ::").count()).sum());
}

#[test]
fn quick_fixes_write_ott() {
    let slipped = FILES[0].1.replace("G |- t1 + t2 : Num", "G |- t1 + t1 : Num");
    let analysis = Memory::with(&[("/core.ott", &slipped)]).host().analysis();
    let (path, offset) = at(&analysis, "/core.ott", "t1 + ^t1 : Num");
    let fixes = analysis.fixes(path, ide::TextRange::empty(offset));
    let written: Vec<&str> = fixes.iter().flat_map(|fix| &fix.edits).map(|(_, text)| text.as_str()).collect();
    assert_eq!(written, ["t2", "% allow(unsupplied-input)\n"]);
}
