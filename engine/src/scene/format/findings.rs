//! Problems found while reading, and their way from offsets to lines and columns.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::core::{Diagnostic, Position, Severity, likely_word};
use crate::reflect::AssetPath;
use crate::scene::limits;
use crate::scene::text::{Fault, Node, excerpt};

/// An offset in the file, and the id of the entity that lies there.
pub(in crate::scene) type Site = (usize, Option<Box<str>>);

/// Holds a bounded number of problems, so that no file can fill memory with them.
#[derive(Default)]
pub(in crate::scene) struct Findings {
    errors: Vec<(Site, String)>,
    warnings: Vec<(Site, String)>,
    unlisted: usize,
    /// Where each file that the text refers to is first named.
    pub(in crate::scene) assets: FxHashMap<AssetPath, Site>,
    /// Where in the file the text being read starts.
    origin: usize,
    entity: Option<String>,
}

impl Findings {
    /// What follows is about the text at `origin`, which is that of `entity`.
    pub(in crate::scene) fn enter(&mut self, origin: usize, entity: Option<&str>) {
        self.origin = origin;
        match (entity, &mut self.entity) {
            (Some(entity), Some(held)) => entity.clone_into(held),
            (entity, held) => *held = entity.map(str::to_owned),
        }
    }

    fn site(&self, at: usize) -> Site {
        (self.origin + at, self.entity.as_deref().map(Box::from))
    }

    fn add(&mut self, severity: Severity, at: usize, cause: impl FnOnce() -> String) {
        let site = self.site(at);
        let list = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        if list.len() < limits::DIAGNOSTICS {
            list.push((site, cause()));
        } else {
            self.unlisted += 1;
        }
    }

    pub(in crate::scene) fn error(&mut self, at: usize, cause: impl FnOnce() -> String) {
        self.add(Severity::Error, at, cause);
    }

    pub(in crate::scene) fn warn(&mut self, at: usize, cause: impl FnOnce() -> String) {
        self.add(Severity::Warning, at, cause);
    }

    pub(in crate::scene) fn fault(&mut self, fault: Fault) {
        self.error(fault.at, || fault.cause.into());
    }

    pub(super) fn wrong_shape(&mut self, node: Node<'_>, what: &str, expected: &str) {
        let found = excerpt(node.text());
        self.error(node.span().start, || format!("{what} must be {expected}, but is `{found}`"));
    }

    /// Warns of a member whose key is none of `known`.
    pub(super) fn unknown<'a>(
        &mut self,
        member: Node<'_>,
        what: impl FnOnce(&str) -> String,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        self.warn(member.key_span().start, || {
            let key = member.key();
            let what = what(&excerpt(&key));
            match likely_word(&key, known) {
                Some(word) => format!("{what}; did you mean `{word}`?"),
                None => format!("{what}; it is kept as it is"),
            }
        });
    }

    pub(super) fn repeated(&mut self, member: Node<'_>) {
        let cause = || format!("`{}` is given twice; remove one", excerpt(&member.key()));
        self.error(member.key_span().start, cause);
    }

    pub(super) fn note_asset(&mut self, path: &AssetPath, at: usize) {
        if !path.is_empty() && !self.assets.contains_key(path) {
            self.assets.insert(path.clone(), self.site(at));
        }
    }

    /// Adds what was found in a later part of the same file.
    pub(super) fn absorb(&mut self, later: Self) {
        self.unlisted += later.unlisted;
        for (list, more) in [(&mut self.errors, later.errors), (&mut self.warnings, later.warnings)]
        {
            list.extend(more);
            self.unlisted += list.len().saturating_sub(limits::DIAGNOSTICS);
            list.truncate(limits::DIAGNOSTICS);
        }
        for (path, site) in later.assets {
            self.assets.entry(path).or_insert(site);
        }
    }

    pub(in crate::scene) fn first_error(&self) -> Option<&str> {
        self.errors.first().map(|(_, cause)| cause.as_str())
    }

    pub(super) fn first_problem(&self) -> Option<&str> {
        self.first_error().or(self.warnings.first().map(|(_, cause)| cause.as_str()))
    }

    /// The errors if there are any, or else the warnings, in the order of `text`.
    pub(in crate::scene) fn report(self, text: &str, file: Option<&Path>) -> Vec<Diagnostic> {
        let (mut list, new): (_, fn(String) -> Diagnostic) = match self.errors.is_empty() {
            true => (self.warnings, Diagnostic::warning),
            false => (self.errors, Diagnostic::error),
        };
        list.sort_by_key(|((at, _), _)| *at);
        let (mut done, mut position) = (0, Position { line: 1, column: 1 });
        let mut report = Vec::with_capacity(list.len());
        for ((at, entity), cause) in list {
            advance(&mut position, text.get(done..at).unwrap_or_default());
            done = at;
            let mut diagnostic = new(cause).at(position);
            diagnostic.entity = entity;
            report.push(diagnostic);
        }
        if self.unlisted > 0 && report.len() >= limits::DIAGNOSTICS {
            report.push(new(format!("{} more problems are not listed", self.unlisted)));
        }
        for diagnostic in report.iter_mut() {
            diagnostic.file = file.map(Path::to_owned);
        }
        report
    }
}

fn advance(position: &mut Position, passed: &str) {
    let last_line = match passed.rsplit_once('\n') {
        Some((lines, last)) => {
            position.line += 1 + lines.bytes().filter(|byte| *byte == b'\n').count() as u32;
            position.column = 1;
            last
        }
        None => passed,
    };
    position.column += last_line.chars().count() as u32;
}
