//! The smallest changes to a text that add, replace or remove a value, in the text's own style.

use std::ops::Range;

use super::lexer::line_end;
use super::tree::Node;

/// Replacements in one text, none of which overlap.
#[derive(Default)]
pub(in crate::scene) struct Splices(Vec<(Range<usize>, String)>);

impl Splices {
    pub(in crate::scene) fn replace(&mut self, range: Range<usize>, with: impl Into<String>) {
        self.0.push((range, with.into()));
    }

    pub(in crate::scene) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// Adds `member` as the last in `group`: on a line of its own if the last one has that.
    pub(in crate::scene) fn append(&mut self, group: Node<'_>, member: &str) {
        let text = group.source();
        let Some(last) = group.members().last() else {
            return self.fill(group, member);
        };
        let span = last.member_span();
        if !last.has_comma() {
            self.add(span.end, ",");
        }
        let comma = if last.has_comma() { "," } else { "" };
        match (indent_before(text, span.start), line_end(text, span.end)) {
            (Some(indent), Some(end)) => {
                self.add(end, format!("{indent}{member}{comma}{}", newline_before(text, end)));
            }
            _ => self.add(span.end, format!(" {member}{comma}")),
        }
    }

    /// Adds the first member of an empty group.
    fn fill(&mut self, group: Node<'_>, member: &str) {
        let (text, inside) = (group.source(), group.inside());
        match (line_end(text, inside.start), indent_before(text, inside.end)) {
            (Some(end), Some(indent)) => {
                let step = if indent.starts_with('\t') { "\t" } else { "    " };
                self.add(end, format!("{indent}{step}{member},{}", newline_before(text, end)));
            }
            _ => self.add(inside.start, member),
        }
    }

    /// Adds `member` just before `next`, but above the comments on the lines before that.
    pub(in crate::scene) fn insert(&mut self, group: Node<'_>, next: Node<'_>, member: &str) {
        let (text, start) = (group.source(), next.member_span().start);
        let earlier = group.members().map(|node| node.member_span().end);
        let gap = earlier.take_while(|end| *end <= start).last().unwrap_or(group.inside().start);
        match (indent_before(text, start), line_end(text, gap)) {
            (Some(indent), Some(end)) => {
                self.add(end, format!("{indent}{member},{}", newline_before(text, end)));
            }
            _ => self.add(start, format!("{member}, ")),
        }
    }

    /// Removes a member of `group`, with its line if it has one to itself. Comments round it stay.
    pub(in crate::scene) fn remove(&mut self, group: Node<'_>, member: Node<'_>) {
        let (text, span) = (group.source(), member.member_span());
        let before = text.get(..span.start).unwrap_or_default();
        let after = text.get(span.end..).unwrap_or_default();
        let spaces = after.len() - after.trim_start_matches([' ', '\t']).len();
        let rest = after.trim_start_matches([' ', '\t', '\r']);
        let lead = before.trim_end_matches([' ', '\t']);
        let range = match indent_before(text, span.start) {
            Some(_) if rest.starts_with('\n') => lead.len()..text.len() - rest.len() + 1,
            Some(_) => span.start..span.end + spaces,
            None if member.has_comma() && !rest.starts_with(['\n', ')', ']', '}']) => {
                span.start..span.end + spaces
            }
            None if member.has_comma() => lead.len()..span.end,
            None => {
                let mut ends = group.members().map(|other| other.member_span().end);
                let comma = ends.any(|end| end == lead.len());
                lead.len() - usize::from(comma)..span.end
            }
        };
        self.replace(range, "");
    }

    /// `text` with the replacements made.
    pub(in crate::scene) fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| range.start);
        let added: usize = self.0.iter().map(|(_, with)| with.len()).sum();
        let mut result = String::with_capacity(text.len() + added);
        let mut done = 0;
        for (range, with) in &self.0 {
            result.push_str(text.get(done..range.start).unwrap_or_default());
            result.push_str(with);
            done = range.end;
        }
        result.push_str(text.get(done..).unwrap_or_default());
        result
    }
}

/// The spaces before `at`, if nothing else comes before it on its line.
pub(in crate::scene) fn indent_before(text: &str, at: usize) -> Option<&str> {
    let before = text.get(..at)?;
    let lead = before.trim_end_matches([' ', '\t']);
    before.get(lead.len()..).filter(|_| lead.is_empty() || lead.ends_with('\n'))
}

/// The line end that finishes just before `at`.
pub(in crate::scene) fn newline_before(text: &str, at: usize) -> &'static str {
    if text.get(..at).is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}
