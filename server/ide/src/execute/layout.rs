//! Trees as text of fixed width: with bars as in a paper where that fits, and else as an outline.

use unicode_width::UnicodeWidthStr;

/// How much room a drawing has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page {
    /// A tree that is wider than this becomes an outline.
    pub columns: usize,
    /// A drawing is cut after this many lines.
    pub lines: usize,
    /// A longer term or formula loses its middle.
    pub longest: usize,
}

impl Page {
    pub const HOVER: Page = Page { columns: 88, lines: 40, longest: 240 };
    pub const PANEL: Page = Page { columns: 120, lines: 1_000, longest: 2_000 };

    pub fn terminal(columns: usize) -> Page {
        Page { columns, lines: 10_000, longest: 10_000 }
    }

    /// For a why-not, which repeats much of one term on every line.
    pub(super) fn brief(self) -> Page {
        Page { longest: self.longest.min(1_000), ..self }
    }

    pub(super) fn clip(self, text: String) -> String {
        if text.chars().nth(self.longest).is_none() {
            return text;
        }
        let characters: Vec<char> = text.chars().collect();
        let (head, tail) =
            (&characters[..self.longest / 2], &characters[characters.len() - self.longest / 2..]);
        format!("{} … {}", String::from_iter(head), String::from_iter(tail))
    }

    /// Lines with their labels in one column, to the right of all those that fit the page.
    pub(super) fn labelled(self, rows: Vec<(String, Option<String>)>) -> Vec<String> {
        let widths = rows.iter().filter(|(_, label)| label.is_some()).map(|(text, _)| text.width());
        let column = widths.filter(|width| *width < self.columns).max().unwrap_or(0);
        let line = |(text, label): (String, Option<String>)| match label {
            Some(label) => format!("{}   {label}", pad(&text, column)),
            None => text,
        };
        rows.into_iter().map(line).collect()
    }

    pub(super) fn join(self, mut lines: Vec<String>) -> String {
        if lines.len() > self.lines {
            let hidden = lines.len() - self.lines + 1;
            let start = self.lines / 2;
            lines.splice(start..start + hidden, [format!("⋮ {hidden} more lines")]);
        }
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }
}

pub(super) struct Tree {
    pub text: String,
    /// The name on the bar. With no name and no children there is no bar.
    pub rule: Option<String>,
    pub children: Vec<Tree>,
}

impl Tree {
    pub fn leaf(text: String) -> Tree {
        Tree { text, rule: None, children: Vec::new() }
    }

    pub fn draw(&self, page: Page) -> Vec<String> {
        self.stacked(page.columns).map_or_else(|| self.outline(page), |block| block.lines)
    }

    /// The root first, and each child on a branch below its parent.
    pub fn outline(&self, page: Page) -> Vec<String> {
        let mut rows = Vec::new();
        self.branches("", "", 0, &mut rows);
        page.labelled(rows)
    }

    fn branches(&self, first: &str, rest: &str, depth: usize, rows: &mut Vec<(String, Option<String>)>) {
        // Indentation without end would make the text quadratic in the depth.
        const DEEPEST: usize = 60;
        rows.push((format!("{first}{}", self.text), self.rule.clone()));
        if depth == DEEPEST && !self.children.is_empty() {
            return rows.push((format!("{rest}└─ ⋮"), None));
        }
        for (index, child) in self.children.iter().enumerate() {
            let (branch, trunk) =
                if index + 1 == self.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            child.branches(&format!("{rest}{branch}"), &format!("{rest}{trunk}"), depth + 1, rows);
        }
    }

    /// Premises side by side over a bar, if that takes no more than `columns`.
    fn stacked(&self, columns: usize) -> Option<Block> {
        let width = self.text.width();
        if width > columns {
            return None;
        }
        let mut block = Block::default();
        for child in &self.children {
            block.append(child.stacked(columns)?);
            if block.width() > columns {
                return None;
            }
        }
        let centred = (block.from + block.to).div_ceil(2);
        let overhang = width.div_ceil(2).saturating_sub(centred);
        block.indent(overhang);
        let from = centred + overhang - width.div_ceil(2);
        if self.rule.is_some() || !self.children.is_empty() {
            let start = if self.children.is_empty() { from } else { from.min(block.from) };
            let bar = "─".repeat(block.to.max(from + width) - start);
            let name = self.rule.as_deref().unwrap_or_default();
            block.lines.push(format!("{:start$}{bar} {name}", ""));
        }
        block.lines.push(format!("{:from$}{}", "", self.text));
        (block.from, block.to) = (from, from + width);
        (block.width() <= columns).then_some(block)
    }
}

/// Lines of text, whose last holds conclusions in the columns `from..to`.
#[derive(Default)]
struct Block {
    lines: Vec<String>,
    from: usize,
    to: usize,
}

impl Block {
    fn width(&self) -> usize {
        self.lines.iter().map(|line| line.width()).max().unwrap_or(0)
    }

    fn indent(&mut self, columns: usize) {
        self.lines.iter_mut().for_each(|line| line.insert_str(0, &" ".repeat(columns)));
        self.from += columns;
        self.to += columns;
    }

    /// Sets `right` beside this block, with their last lines level, as near as their outlines allow.
    fn append(&mut self, mut right: Block) {
        const GAP: usize = 3;
        if self.lines.is_empty() {
            return *self = right;
        }
        let margin = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let level = self.lines.iter().rev().zip(right.lines.iter().rev());
        let shift = level.map(|(left, right)| (left.width() + GAP).saturating_sub(margin(right))).max();
        right.indent(shift.unwrap_or(0));
        let taller = right.lines.len().saturating_sub(self.lines.len());
        self.lines.splice(..0, vec![String::new(); taller]);
        for (left, right) in self.lines.iter_mut().rev().zip(right.lines.iter().rev()) {
            *left = pad(left, margin(right)) + &right[margin(right)..];
        }
        self.to = right.to;
    }
}

fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}
