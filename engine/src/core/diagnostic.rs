//! Problems in people's files, each with its file, place and cause.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

/// Whether a problem keeps a file from opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The file opens, and saving it loses nothing.
    Warning,
    /// The file is refused.
    Error,
}

/// A place in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters, from 1.
    pub column: u32,
}

/// One problem, worded for the person who has to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the file still opens.
    pub severity: Severity,
    /// The file that holds the problem, unless it was never saved.
    pub file: Option<PathBuf>,
    /// Where in the file.
    pub position: Option<Position>,
    /// The id, as written in the scene, of the entity concerned.
    pub entity: Option<Box<str>>,
    /// The cause in plain words.
    pub message: String,
}

impl Diagnostic {
    /// A problem that refuses its file.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, file: None, position: None, entity: None, message }
    }

    /// A problem that still lets its file open.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// The first of the problems for which a scene was refused.
    pub(crate) fn first_of(problems: Vec<Self>) -> Self {
        problems.into_iter().next().unwrap_or_else(|| Self::error("the scene cannot be read"))
    }

    /// Names the file.
    #[must_use]
    pub fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Names the place.
    #[must_use]
    pub fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Names the entity.
    #[must_use]
    pub fn about(self, entity: &str) -> Self {
        Self { entity: Some(entity.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some(at)) => write!(f, "{}:{}:{}: ", file.display(), at.line, at.column)?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(at)) => write!(f, "line {}, column {}: ", at.line, at.column)?,
            (None, None) => {}
        }
        let severity = match self.severity {
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        write!(f, "{severity}: {}", self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// The word in `known` that `typed` is most likely a misspelling of.
pub fn likely_word<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let slips_allowed = (typed.chars().count() / 3).clamp(1, 3);
    known
        .into_iter()
        .filter(|word| word.len().abs_diff(typed.len()) <= 4 * slips_allowed)
        .map(|word| (strsim::osa_distance(&typed, &word.to_lowercase()), word))
        .filter(|(slips, _)| *slips <= slips_allowed)
        .min_by_key(|(slips, _)| *slips)
        .map(|(_, word)| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diagnostic_reads_as_file_place_and_cause() {
        let problem = Diagnostic::warning("no such parent")
            .in_file("yard.ron")
            .at(Position { line: 9, column: 17 });
        assert_eq!(problem.to_string(), "yard.ron:9:17: warning: no such parent");
    }

    #[test]
    fn only_a_near_word_is_suggested() {
        let known = ["Material", "Mesh", "Light"];
        assert_eq!(likely_word("Materail", known), Some("Material"));
        assert_eq!(likely_word("Loot", known), None);
    }
}
