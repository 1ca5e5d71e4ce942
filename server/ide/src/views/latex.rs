//! Sheets and figures as LaTeX, on `mathpartir`.

use std::fmt::Write;

use notation::tex::text;
use rustc_hash::FxHashSet;

use super::sheet::{Math, Sheet, SheetCategory, SheetClause, SheetGroup, SheetRule};
use crate::{Figure, Frame, Mark, Node};

const PACKAGES: &str = r"\usepackage{amsmath,amssymb,graphicx,mathpartir}";

/// `\lanFit` shrinks what is wider than the page.
const HELPERS: &str = r"\providecommand{\lanChar}[1]{\mbox{\ttfamily U+#1}}
\providecommand{\lanFit}[1]{\sbox0{$\displaystyle #1$}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
";

/// Productions share a line while they have no more characters than this.
const GRAMMAR_WIDTH: usize = 64;

/// TeX nests at most 255 groups, and `\inferrule*` takes about twenty for each level.
const DEEPEST_TREE: usize = 8;

/// About so many characters fit a line, when it is shrunk a little.
const WIDEST: usize = 120;

/// The commands that a text defines, and the body of a document that uses them all.
#[derive(Default)]
pub struct Latex {
    definitions: String,
    body: String,
    names: FxHashSet<String>,
}

impl Latex {
    pub fn of_sheet(sheet: &Sheet) -> Latex {
        let mut latex = Latex { body: format!("\\section*{{{}}}\n", text(&sheet.title)), ..Latex::default() };
        if !sheet.grammar.is_empty() {
            let grammar = latex.define("Grammar", &grammar(&sheet.grammar));
            _ = writeln!(latex.body, "\\subsection*{{Syntax}}\n{grammar}");
        }
        sheet.groups.iter().for_each(|group| latex.group(group));
        for (name, clauses) in &sheet.functions {
            let command = latex.define(&format!("Function {name}"), &function(clauses));
            _ = writeln!(latex.body, "\\subsection*{{{}}}\n{command}", text(name));
        }
        latex
    }

    /// Derivations and paths. A graph has no LaTeX.
    pub fn of_figures(figures: &[Figure]) -> Latex {
        let (mut latex, mut parts) = (Latex::default(), Vec::new());
        for figure in figures {
            match figure {
                Figure::Tree(root) => {
                    let mut trees = vec![root];
                    for number in 0.. {
                        let Some(&node) = trees.get(number) else { break };
                        let name = if number > 0 {
                            format!(r"\mathcal{{D}}_{{{number}}} = ")
                        } else {
                            String::new()
                        };
                        parts.push(format!("\\[\\lanFit{{{name}{}}}\\]", tree(node, 0, &mut trees)));
                    }
                }
                Figure::Steps { frames, .. } => {
                    let rules = std::iter::once(None).chain(frames.iter().map(|frame| Some(&frame.rule)));
                    let rows = frames.iter().zip(rules).map(|(frame, rule)| match rule {
                        None => format!("& {}", state(frame)),
                        Some(rule) => {
                            let name = rule.as_ref().map(|it| text(&it.name)).unwrap_or_default();
                            format!(r"\longrightarrow{{}} & {} && \textsc{{{name}}}", state(frame))
                        }
                    });
                    parts.push(aligned(rows));
                }
                Figure::Graph(_) | Figure::Text(_) => {}
            }
        }
        latex.body = latex.define("Derivation", &parts.join("\n")) + "\n";
        latex
    }

    pub fn macros(&self) -> String {
        format!("% Needs {PACKAGES}\n{HELPERS}\n{}", self.definitions)
    }

    pub fn document(&self) -> String {
        let Latex { definitions, body, .. } = self;
        format!(
            "\\documentclass{{article}}\n\\usepackage[margin=2.2cm]{{geometry}}\n{PACKAGES}\n\\allowdisplaybreaks\n\
             {HELPERS}\n{definitions}\n\\begin{{document}}\n{body}\\end{{document}}\n"
        )
    }

    /// Gives the command, whose name has only letters.
    fn define(&mut self, name: &str, meaning: &str) -> String {
        const DIGITS: [&str; 10] =
            ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];
        let letters = |name: &str| -> String {
            let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
            let letter = |(at, it): (usize, char)| match it.to_digit(10) {
                Some(digit) => DIGITS[digit as usize].to_owned(),
                None if at == 0 => it.to_ascii_uppercase().into(),
                None => it.into(),
            };
            words.flat_map(str::char_indices).map(letter).collect()
        };
        let mut command = format!(r"\lan{}", letters(name));
        while !self.names.insert(command.clone()) {
            command = format!(r"\lan{}", letters(&format!("{name} {}", self.names.len() + command.len())));
        }
        _ = writeln!(self.definitions, "\\newcommand{{{command}}}{{%\n{meaning}}}");
        command
    }

    fn group(&mut self, group: &SheetGroup) {
        let mut commands = Vec::new();
        for (index, rule) in group.rules.iter().enumerate() {
            let name = rule.name.clone().unwrap_or_else(|| format!("{} {}", group.name, index + 1));
            commands.push(format!(r"\lanFit{{{}}}", self.define(&format!("Rule {name}"), &inference(rule))));
        }
        let form =
            group.form.as_ref().map(|form| format!(r"\hfill\normalfont\normalsize\fbox{{${}$}}", form.tex));
        _ = writeln!(self.body, "\\subsection*{{{}{}}}", text(&group.name), form.unwrap_or_default());
        if !commands.is_empty() {
            let rules = format!("\\begin{{mathpar}}\n{}\n\\end{{mathpar}}", commands.join(" \\and\n"));
            let command = self.define(&format!("Judgment {}", group.name), &rules);
            _ = writeln!(self.body, "{command}");
        }
    }
}

fn inference(rule: &SheetRule) -> String {
    let premises: Vec<_> = rule.premises.iter().map(|premise| format!("{{{}}}", premise.tex)).collect();
    let premises = if premises.is_empty() { " ".into() } else { premises.join(r" \\ ") };
    let name = rule.name.as_ref().map(|name| format!("[{{{}}}]", text(name))).unwrap_or_default();
    format!("  \\inferrule{name}\n    {{{premises}}}\n    {{{}}}", conclusion(&rule.conclusion))
}

/// A long step is broken before its arrow.
fn conclusion(Math { tex, text, .. }: &Math) -> String {
    let is_whole = |part: &str| part.matches('{').count() == part.matches('}').count();
    match tex.find(r" \longrightarrow ").map(|arrow| tex.split_at(arrow)) {
        Some((from, to)) if text.chars().count() > WIDEST && is_whole(from) => {
            format!(r"{{{from}}} \\\\ {{{to}}}")
        }
        _ => format!("{{{tex}}}"),
    }
}

/// A long one is shrunk, to leave room for its arrow and the name of its rule.
fn state(Frame { parts, tex, .. }: &Frame) -> String {
    match parts.iter().map(|part| part.chars().count()).sum::<usize>() > GRAMMAR_WIDTH {
        true => format!(r"{{\linewidth=.75\linewidth\lanFit{{{tex}}}}}"),
        false => tex.clone(),
    }
}

fn width(node: &Node) -> usize {
    let above: usize = node.premises.iter().map(|premise| width(premise) + 3).sum();
    above.max(node.text.chars().count()) + node.rule.as_ref().map_or(0, |rule| rule.name.len())
}

/// Gives the name of a tree that is set apart.
fn apart<'n>(node: &'n Node, trees: &mut Vec<&'n Node>) -> String {
    trees.push(node);
    format!(r"\mathcal{{D}}_{{{}}}", trees.len() - 1)
}

/// What is too deep or too wide goes by a name, and joins `trees`.
fn tree<'n>(node: &'n Node, depth: usize, trees: &mut Vec<&'n Node>) -> String {
    let mark = match node.mark {
        Some(Mark::Held) => r"\checkmark\;",
        Some(Mark::Failed) => r"\times\;",
        None => "",
    };
    let conclusion = format!("{{{mark}{}}}", node.tex);
    if node.rule.is_none() && node.premises.is_empty() {
        return conclusion;
    } else if depth == DEEPEST_TREE {
        return apart(node, trees);
    }
    let is_crowded = node.premises.len() > 1 && width(node) > WIDEST;
    let premise = |premise: &'n Node| match is_crowded
        && !premise.premises.is_empty()
        && width(premise) > WIDEST / node.premises.len()
    {
        true => apart(premise, trees),
        false => tree(premise, depth + 1, trees),
    };
    let premises: Vec<_> = node.premises.iter().map(premise).collect();
    let premises = if premises.is_empty() { " ".into() } else { premises.join(r" \qquad ") };
    let name = node.rule.as_ref().map(|rule| format!("[right={{{}}}]", text(&rule.name))).unwrap_or_default();
    format!("\n{:1$}\\inferrule*{name}{{{premises}}}{{{conclusion}}}", "", 2 * depth + 2)
}

fn grammar(categories: &[SheetCategory]) -> String {
    let mut rows = Vec::new();
    for category in categories {
        let name = format!(r"& \textrm{{{}}} \quad", text(&category.name));
        if category.productions.is_empty() {
            let (roots, range) = category.roots.tex.split_once(r" \in ").unwrap_or((&category.roots.tex, ""));
            rows.push(format!(r"{name} & {roots} & \mathrel{{\makebox[1.6em]{{$\in$}}}} {range}"));
        }
        let mut width = 0;
        for (index, production) in category.productions.iter().enumerate() {
            let (tex, length) = (&production.tex, production.text.chars().count() + 3);
            width += length;
            match rows.last_mut() {
                Some(row) if index > 0 && width <= GRAMMAR_WIDTH => _ = write!(row, r" \;\mid\; {{{tex}}}"),
                _ if index == 0 => {
                    let roots = &category.roots.tex;
                    rows.push(format!(r"{name} & {roots} & \mathrel{{\makebox[1.6em]{{$::=$}}}} {{{tex}}}"));
                }
                _ => {
                    rows.push(format!(r"&&& \mathrel{{\makebox[1.6em]{{$\mid$}}}} {{{tex}}}"));
                    width = length;
                }
            }
        }
    }
    format!("\\begin{{alignat*}}{{2}}\n  {}\n\\end{{alignat*}}", rows.join(" \\\\\n  "))
}

fn function(clauses: &[SheetClause]) -> String {
    let clause = |SheetClause { left, right, guard }: &SheetClause| {
        let guard = guard.as_ref().map(|it| format!(r" \quad \textrm{{if }} {}", it.tex)).unwrap_or_default();
        format!(r"\lanFit{{{} = {}{guard}}}", left.tex, right.tex)
    };
    let lines: Vec<_> = clauses.iter().map(clause).collect();
    format!("\\begin{{flushleft}}\\lineskip=3pt\n  {}\n\\end{{flushleft}}", lines.join(" \\\\\n  "))
}

fn aligned(rows: impl Iterator<Item = String>) -> String {
    format!("\\begin{{align*}}\n  {}\n\\end{{align*}}", rows.collect::<Vec<_>>().join(" \\\\\n  "))
}
