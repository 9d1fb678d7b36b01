//! RON as text. Nothing here knows what a scene is, and nothing rewrites more than it must.

mod encoding;
mod lexer;
pub(super) mod literal;
mod parser;
mod splice;
mod tree;

use std::borrow::Cow;

pub(super) use encoding::Encoding;
pub(super) use lexer::{comments_end, line_end};
pub(super) use splice::{Splices, indent_before, newline_before};
pub(super) use tree::{Kind, Node, Tree};

use super::limits;

/// A problem at an offset in some text.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    pub(super) at: usize,
    pub(super) cause: Box<str>,
}

impl Fault {
    pub(super) fn new(at: usize, cause: impl Into<Box<str>>) -> Self {
        Self { at, cause: cause.into() }
    }

    pub(super) fn too_many_entities(at: usize) -> Self {
        Self::new(at, format!("there are more entities than the limit of {}", limits::ENTITIES))
    }
}

/// As much of `text` as fits in a one-line message.
pub(super) fn excerpt(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 60;
    let mut characters = text.char_indices().enumerate();
    match characters.find(|(count, (_, character))| *count == LONGEST || character.is_control()) {
        Some((_, (end, _))) => format!("{}...", text.split_at(end).0).into(),
        None => text.into(),
    }
}
