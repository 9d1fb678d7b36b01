//! Taking in what somebody else has done to the file, field by field.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::edit::Done;
use super::format::{COMPONENTS, Entry, patch};
use super::text::Node;
use super::{Document, Edit, EntityId};
use crate::core::Diagnostic;

/// Whose change stands where both changed the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The unsaved edits.
    Mine,
    /// The file.
    Theirs,
}

/// Why the scene is still as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MergeError {
    /// The file is half written or broken.
    Unreadable(Vec<Diagnostic>),
    /// Both sides changed each of these.
    Clashes(Vec<String>),
    /// Together, the two sides' changes make no valid scene, for this reason.
    Incompatible(String),
}

/// The text at each path of an entry, down to components' fields. A group's own text is `()`.
type Fields = BTreeMap<Vec<String>, String>;

impl Document {
    /// Reads the file again and lays the unsaved edits over it, as the only step of a new history.
    /// Where both changed one field, `prefer` decides, or with no preference nothing happens.
    pub fn merge_from_disk(&mut self, prefer: Option<Side>) -> Result<(), MergeError> {
        let Some(path) = self.path() else { return Ok(()) };
        let mut merged = Self::open(path, &self.registry).map_err(MergeError::Unreadable)?;
        let (mut clashes, mut unreadable) = (Vec::new(), None);
        let outcome = merged.edit("Unsaved edits", |edit| {
            // From the file's end backwards, so that a moved entry finds the one that follows it.
            let mut changed: Vec<_> = self.unsaved.iter().collect();
            changed
                .sort_by_key(|(id, _)| std::cmp::Reverse(self.sheet.get(**id).map(|it| it.place)));
            for (id, base) in changed {
                edit.lay_over(self, *id, base.as_ref(), prefer, &mut clashes)?;
            }
            unreadable = edit.lay_terrains_over(self, prefer, &mut clashes).err();
            Ok(())
        });
        if let Some(problem) = unreadable {
            return Err(MergeError::Unreadable(vec![problem]));
        }
        if prefer.is_none() && !clashes.is_empty() {
            return Err(MergeError::Clashes(clashes));
        }
        outcome.map_err(|cause| MergeError::Incompatible(cause.to_string()))?;
        *self = merged;
        Ok(())
    }
}

impl Edit<'_> {
    fn lay_over(
        &mut self,
        edited: &Document,
        id: EntityId,
        base: Option<&Arc<Entry>>,
        prefer: Option<Side>,
        clashes: &mut Vec<String>,
    ) -> Done {
        let (mine, theirs) = (edited.sheet.get(id), self.sheet.get(id).cloned());
        let [was, own, other] =
            [base, mine, theirs.as_ref()].map(|entry| entry.map(|it| fields(it)));
        let label = [edited.label(id), self.label(id)].into_iter().find(|it| !it.is_empty());
        let label = label.unwrap_or_default().to_owned();
        let mut mine_stands = |what: String| {
            clashes.push(format!("{label}: {what}"));
            prefer == Some(Side::Mine)
        };
        let text = match (&own, &theirs, &other) {
            (Some(own), Some(theirs), Some(other)) => {
                Some(self.blend(theirs, [&was.unwrap_or_default(), own, other], mine_stands))
            }
            (None, None, _) => return Ok(()),
            _ if was != other
                && !mine_stands("deleted on one side and changed on the other".into()) =>
            {
                return Ok(());
            }
            _ => mine.map(|mine| self.sheet.style.adopt(&mine.text)),
        };
        let (Some(text), Some(mine)) = (text, mine) else {
            self.replace(id, None);
            return Ok(());
        };
        let was_moved = base.is_none_or(|base| base.place != mine.place);
        let next = edited.sheet.after(mine.place).and_then(|next| self.sheet.get(next.id));
        let moved = next.filter(|_| was_moved).and_then(|next| self.sheet.place_before(next.place));
        let place = moved
            .or(theirs.map(|it| it.place))
            .unwrap_or_else(|| self.sheet.place_for(&mine.spelling));
        self.store(place, text)
    }

    fn blend(
        &self,
        theirs: &Entry,
        [was, own, other]: [&Fields; 3],
        mut mine_stands: impl FnMut(String) -> bool,
    ) -> String {
        let mut text = theirs.text.to_string();
        let paths: std::collections::BTreeSet<_> = was.keys().chain(own.keys()).collect();
        let mut settled: Option<&Vec<String>> = None;
        for path in paths {
            if settled.is_some_and(|whole| path.starts_with(whole)) {
                continue;
            }
            let [before, mine, now] = [was, own, other].map(|side| under(side, path));
            if mine == before || mine == now {
                continue;
            }
            // A component that both still have is blended by its fields.
            if path.len() == 2 && own.contains_key(path) && other.contains_key(path) {
                continue;
            }
            settled = Some(path);
            let what = path[usize::from(path.len() > 1)..].join(".");
            if now != before && !mine_stands(what) {
                continue;
            }
            fn keys(path: &[String]) -> Vec<&str> {
                path.iter().map(String::as_str).collect()
            }
            if mine.is_empty() {
                text = patch::remove(&text, &keys(path));
            }
            for (path, ron) in own.range(path.clone()..).take(mine.len()) {
                text = patch::set(&text, &self.sheet.style, &keys(path), ron);
            }
        }
        text
    }
}

/// What lies at `path` and inside it, without the spacing between numbers.
fn under<'a>(fields: &'a Fields, path: &[String]) -> Vec<(&'a [String], String)> {
    let inside = fields.range(path.to_vec()..).take_while(|(at, _)| at.starts_with(path));
    let plain = |ron: &str| {
        if ron.contains('"') { ron.to_owned() } else { ron.split_whitespace().collect() }
    };
    inside.map(|(at, ron)| (at.as_slice(), plain(ron))).collect()
}

fn fields(entry: &Entry) -> Fields {
    fn collect(group: Node<'_>, outer: &[String], found: &mut Fields) {
        for member in group.members() {
            let key = member.key();
            // Components keep their case, since it is written; fields are always lower case.
            let key = if outer.len() == 1 { key.into_owned() } else { key.to_ascii_lowercase() };
            let (path, node) = ([outer, &[key]].concat(), member.plain());
            if path == [COMPONENTS] {
                collect(node, &path, found);
            } else if path.len() == 2 && node.is_struct() {
                collect(node, &path, found);
                found.insert(path, "()".into());
            } else {
                found.insert(path, node.text().to_owned());
            }
        }
    }
    let mut found = Fields::new();
    entry.with_node(&[], |entity| collect(entity, &[], &mut found));
    found
}
