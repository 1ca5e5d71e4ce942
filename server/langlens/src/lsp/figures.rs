//! Figures and sheets, as the extension's views read them.

use ide::{Cited, Figure, Latex, Mark, Math, Node, Sheet, Standing};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::Location;

use super::convert::View;

impl View<'_> {
    pub fn origin(&self, origin: model::Origin) -> Option<Location> {
        self.location(&self.analysis.locate(origin)?)
    }

    fn cited(&self, rule: &Option<Cited>) -> Value {
        let located = |rule: &Cited| (rule.at != Default::default()).then(|| self.origin(rule.at)).flatten();
        rule.as_ref().map(|rule| json!({ "name": rule.name, "location": located(rule) })).into()
    }

    /// Parents first, and flat, because readers of JSON limit its depth.
    fn nodes(&self, node: &Node, depth: usize, nodes: &mut Vec<Value>) {
        let mark = node.mark.map(|mark| if mark == Mark::Held { "held" } else { "failed" });
        let rule = self.cited(&node.rule);
        nodes.push(json!({ "depth": depth, "text": node.text, "tex": node.tex, "rule": rule, "mark": mark }));
        node.premises.iter().for_each(|premise| self.nodes(premise, depth + 1, nodes));
    }

    pub fn figure(&self, figure: &Figure) -> Value {
        let latex = || Latex::of_figures(std::slice::from_ref(figure)).document();
        match figure {
            Figure::Text(text) => json!({ "kind": "text", "text": text }),
            Figure::Tree(root) => {
                let mut nodes = Vec::new();
                self.nodes(root, 0, &mut nodes);
                json!({ "kind": "tree", "nodes": nodes, "latex": latex() })
            }
            Figure::Steps { frames, hidden } => {
                let frames =
                    frames.iter().map(|it| json!({ "parts": it.parts, "rule": self.cited(&it.rule) }));
                json!({ "kind": "steps", "frames": frames.collect::<Value>(), "hidden": hidden, "latex": latex() })
            }
            Figure::Graph(graph) => {
                let state = |(text, standing): &(String, Standing)| json!({ "text": text, "final": *standing == Standing::Final, "open": *standing == Standing::Open });
                let edge = |it: &ide::Edge| json!({ "from": it.from, "to": it.to, "rule": self.cited(&it.rule), "inLoop": it.in_loop });
                json!({
                    "kind": "graph",
                    "states": graph.states.iter().map(state).collect::<Value>(),
                    "edges": graph.edges.iter().map(edge).collect::<Value>(),
                    "dot": graph.dot(),
                })
            }
        }
    }

    pub fn sheet(&self, sheet: &Sheet) -> Value {
        let math = |it: &Math| json!({ "tex": it.tex, "text": it.text, "location": it.at.and_then(|at| self.origin(at)) });
        let all = |all: &[Math]| all.iter().map(math).collect::<Value>();
        let category = |it: &ide::SheetCategory| {
            let parts = [("roots", math(&it.roots)), ("productions", all(&it.productions))];
            with_parts(json!({ "name": it.name, "hidden": it.hidden }), parts)
        };
        let rule = |it: &ide::SheetRule| {
            let parts = [("premises", all(&it.premises)), ("conclusion", math(&it.conclusion))];
            with_parts(json!({ "name": it.name }), parts)
        };
        let group = |it: &ide::SheetGroup| {
            let parts =
                [("form", it.form.as_ref().map(math).into()), ("rules", it.rules.iter().map(rule).collect())];
            with_parts(json!({ "name": it.name, "hidden": it.hidden }), parts)
        };
        let clause = |it: &ide::SheetClause| {
            let guard = it.guard.as_ref().map(math).into();
            with_parts(json!({}), [("left", math(&it.left)), ("right", math(&it.right)), ("guard", guard)])
        };
        let function = |(name, clauses): &(String, Vec<_>)| {
            with_parts(json!({ "name": name }), [("clauses", clauses.iter().map(clause).collect())])
        };
        let parts = [
            ("grammar", sheet.grammar.iter().map(category).collect()),
            ("groups", sheet.groups.iter().map(group).collect()),
            ("functions", sheet.functions.iter().map(function).collect()),
        ];
        with_parts(
            json!({ "title": sheet.title, "incomplete": sheet.incomplete, "hidden": sheet.hidden }),
            parts,
        )
    }
}

/// Moves the parts in, where `json!` would copy them at each level.
fn with_parts<const N: usize>(mut object: Value, parts: [(&str, Value); N]) -> Value {
    parts.into_iter().for_each(|(key, part)| object[key] = part);
    object
}
