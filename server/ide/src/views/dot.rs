//! Graphs as Graphviz reads them.

use std::fmt::Write;

use crate::{Graph, Standing};

impl Graph {
    pub fn dot(&self) -> String {
        let mut dot = String::from("digraph {\n  node [shape=box, style=rounded];\n");
        for (index, (text, standing)) in self.states.iter().enumerate() {
            let start = if index == 0 { ", penwidth=2" } else { "" };
            let look = match standing {
                Standing::Inner => "",
                Standing::Final => ", peripheries=2",
                Standing::Open => ", style=\"rounded,dashed\"",
            };
            _ = writeln!(dot, "  s{index} [label={}{start}{look}];", quoted(text));
        }
        for edge in &self.edges {
            let label = quoted(edge.rule.as_ref().map_or("", |rule| &rule.name));
            let look = if edge.in_loop { ", color=red, penwidth=2" } else { "" };
            _ = writeln!(dot, "  s{} -> s{} [label={label}{look}];", edge.from, edge.to);
        }
        dot + "}\n"
    }
}

/// In a label, a backslash and an ampersand both start an escape.
fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', r"\n")
    )
}
