//! How a file is laid out, so that what is added to it looks like the rest.

use crate::scene::text::{Kind, Node, Tree};

#[derive(Clone)]
pub(in crate::scene) struct Style {
    /// Empty in a file that keeps all its entities on one line.
    pub(super) newline: &'static str,
    /// What comes before an entity's id.
    pub(super) indent: Box<str>,
    /// What each level adds to the indent.
    pub(super) step: Box<str>,
}

impl Style {
    /// The style of a file in which `entities` and its first entry have these indents.
    pub(super) fn new(newline: &'static str, outer: Option<&str>, inner: Option<&str>) -> Self {
        let outer = outer.unwrap_or_default();
        let step = inner.and_then(|inner| inner.strip_prefix(outer)).unwrap_or(outer);
        let step = if step.is_empty() { "    " } else { step };
        let indent = inner.map_or_else(|| format!("{outer}{step}"), str::to_owned);
        Self { newline, indent: indent.into(), step: step.into() }
    }

    pub(super) fn one_line() -> Self {
        Self { newline: "", indent: " ".into(), step: "".into() }
    }

    /// `members` in brackets, a line each, where the brackets lie `depth` levels inside an entry.
    pub(in crate::scene) fn group(
        &self,
        brackets: [char; 2],
        depth: usize,
        members: &[String],
    ) -> String {
        let ([open, close], Self { newline, step, .. }) = (brackets, self);
        if members.is_empty() || newline.is_empty() {
            return format!("{open}{}{close}", members.join(", "));
        }
        let indent = format!("{}{}", self.indent, step.repeat(depth));
        let lines = members.iter().map(|member| format!("{indent}{step}{member},{newline}"));
        format!("{open}{newline}{}{indent}{close}", lines.collect::<String>())
    }

    /// The text of a new entry.
    pub(in crate::scene) fn entry(&self, key: &str, body: &str) -> String {
        format!("{}{key}: {body},{}", self.indent, self.newline)
    }

    /// An entry from anywhere, moved to this indent and these line ends.
    pub(in crate::scene) fn adopt(&self, entry: &str) -> String {
        let Ok(tree) = Tree::entry(entry) else { return entry.to_owned() };
        let root = tree.root();
        if self.newline.is_empty() || has_string_with_line_end(root) {
            return self.entry(root.key_text(), root.text());
        }
        let old = crate::scene::text::indent_before(entry, root.key_span().start);
        let mut lines = root.text().lines();
        let mut body = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            body.push_str(self.newline);
            let rest = old.and_then(|old| line.strip_prefix(old)).filter(|rest| !rest.is_empty());
            body.extend(rest.map_or(["", line], |rest| [&self.indent, rest]));
        }
        self.entry(root.key_text(), &body)
    }
}

fn has_string_with_line_end(node: Node<'_>) -> bool {
    node.key_text().contains('\n')
        || matches!(node.kind(), Kind::Text | Kind::Other) && node.text().contains('\n')
        || node.members().any(has_string_with_line_end)
}
