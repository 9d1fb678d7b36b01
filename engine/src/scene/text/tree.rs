//! Where each value lies in a text. The text itself stays the only copy of the data.

use std::borrow::Cow;
use std::ops::Range;

use super::literal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scene) enum Kind {
    Number,
    Text,
    /// An identifier alone: `true`, `None`, `Cube`.
    Word,
    /// Parentheses round named fields.
    Struct,
    /// Any other parentheses, empty ones included.
    Tuple,
    List,
    Map,
    /// A character, bytes or a range, which only unknown fields hold.
    Other,
}

/// Offsets fit in 32 bits because of the limit on a file's size.
#[derive(Clone, Copy)]
pub(super) struct Item {
    kind: Kind,
    key: (u32, u32),
    start: u32,
    open: u32,
    end: u32,
    /// Just past the comma that follows, or else `end`.
    past_comma: u32,
    /// The index of the first item that is not inside this one.
    after: u32,
}

impl Item {
    pub(super) fn starting(key: Range<usize>, start: usize) -> Self {
        let (key, start) = ((key.start as u32, key.end as u32), start as u32);
        Self { kind: Kind::Other, key, start, open: start, end: start, past_comma: start, after: 0 }
    }

    pub(super) fn close(&mut self, kind: Kind, open: usize, end: usize, after: usize) {
        let (open, end, after) = (open as u32, end as u32, after as u32);
        *self = Self { kind, open, end, past_comma: end, after, ..*self };
    }

    pub(super) fn end_with_comma(&mut self, past_comma: usize) {
        self.past_comma = past_comma as u32;
    }
}

/// The values of a text, each before those inside it. There is always at least one.
pub(in crate::scene) struct Tree<'a> {
    pub(super) text: &'a str,
    pub(super) items: Vec<Item>,
}

impl Tree<'_> {
    pub(in crate::scene) fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }
}

/// One value, with the key that it has in its struct or map.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Node<'a> {
    tree: &'a Tree<'a>,
    index: usize,
}

impl<'a> Node<'a> {
    fn item(self) -> &'a Item {
        &self.tree.items[self.index]
    }

    fn slice(self, range: Range<usize>) -> &'a str {
        self.tree.text.get(range).unwrap_or_default()
    }

    /// The whole text that this value is part of.
    pub(in crate::scene) fn source(self) -> &'a str {
        self.tree.text
    }

    pub(in crate::scene) fn kind(self) -> Kind {
        self.item().kind
    }

    pub(in crate::scene) fn span(self) -> Range<usize> {
        self.item().start as usize..self.item().end as usize
    }

    pub(in crate::scene) fn text(self) -> &'a str {
        self.slice(self.span())
    }

    pub(in crate::scene) fn key_span(self) -> Range<usize> {
        self.item().key.0 as usize..self.item().key.1 as usize
    }

    /// From the key to the comma, where there are such.
    pub(in crate::scene) fn member_span(self) -> Range<usize> {
        let key = self.key_span();
        let start = if key.is_empty() { self.span().start } else { key.start };
        start..self.item().past_comma as usize
    }

    pub(in crate::scene) fn has_comma(self) -> bool {
        self.item().past_comma > self.item().end
    }

    /// What lies between a group's brackets.
    pub(in crate::scene) fn inside(self) -> Range<usize> {
        self.item().open as usize + 1..self.span().end.saturating_sub(1)
    }

    pub(in crate::scene) fn key_text(self) -> &'a str {
        self.slice(self.key_span())
    }

    /// The key's text, whether it is an identifier or a string.
    pub(in crate::scene) fn key(self) -> Cow<'a, str> {
        let key = self.key_text();
        literal::string(key).unwrap_or_else(|| key.strip_prefix("r#").unwrap_or(key).into())
    }

    /// A word, or the name before parentheses.
    pub(in crate::scene) fn name(self) -> &'a str {
        let name = self.slice(self.span().start..self.item().open as usize);
        let name = name.split(|c: char| c == '/' || c.is_whitespace()).next().unwrap_or_default();
        name.strip_prefix("r#").unwrap_or(name)
    }

    pub(in crate::scene) fn string(self) -> Option<Cow<'a, str>> {
        literal::string(self.text()).filter(|_| self.kind() == Kind::Text)
    }

    pub(in crate::scene) fn members(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let end = self.item().after as usize;
        let at = move |index| (index < end).then_some(Node { tree: self.tree, index });
        std::iter::successors(at(self.index + 1), move |node| at(node.item().after as usize))
    }

    /// The member with this key, in any letter case.
    pub(in crate::scene) fn member(self, key: &str) -> Option<Node<'a>> {
        self.members().find(|member| member.key().eq_ignore_ascii_case(key))
    }

    pub(in crate::scene) fn is_empty(self) -> bool {
        self.members().next().is_none()
    }

    /// Whether this can stand for a struct: named fields, `()`, or a name alone.
    pub(in crate::scene) fn is_struct(self) -> bool {
        self.kind() == Kind::Struct || self.kind() == Kind::Tuple && self.is_empty()
    }

    pub(in crate::scene) fn is_none(self) -> bool {
        self.kind() == Kind::Word && self.text().eq_ignore_ascii_case("None")
    }

    /// The value inside, if this is `Some(..)`.
    pub(in crate::scene) fn inside_some(self) -> Option<Node<'a>> {
        if self.kind() != Kind::Tuple || !self.name().eq_ignore_ascii_case("Some") {
            return None;
        }
        self.members().next().filter(|_| self.members().nth(1).is_none())
    }

    /// The value inside any `Some(..)`, or else this one.
    pub(in crate::scene) fn plain(mut self) -> Node<'a> {
        while let Some(inside) = self.inside_some() {
            self = inside;
        }
        self
    }
}
