//! Saved games: a small store of values by name.

use std::path::Path;

use serde_json::Value;

use super::kept_file::KeptFile;
use crate::assets::player_files::SavedValues;

const MOST_BYTES: usize = 1 << 20;
/// At 128 the file could be written, but not read.
const DEEPEST: usize = 100;

/// It is a resource. With no file, it lasts as long as the engine.
#[derive(Default)]
pub(crate) struct Saves {
    values: SavedValues,
    file: Option<KeptFile>,
    /// About what its file takes.
    bytes: usize,
    has_changed: bool,
}

fn bytes_of(key: &str, value: &Value) -> usize {
    key.len() + value.to_string().len() + r#""":,"#.len()
}

fn nests_within(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth > 0 && items.iter().all(|it| nests_within(it, depth - 1)),
        Value::Object(parts) => depth > 0 && parts.values().all(|it| nests_within(it, depth - 1)),
        _ => true,
    }
}

impl Saves {
    pub fn kept_in(folder: &Path) -> Self {
        let (file, values): (_, SavedValues) = KeptFile::open(folder);
        let bytes = values.iter().map(|(key, value)| bytes_of(key, value)).sum();
        Self { values, file: Some(file), bytes, has_changed: false }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    /// `Null` forgets the key.
    pub fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        if !nests_within(&value, DEEPEST) {
            return Err(format!(
                "{key:.40?} is not saved, as it nests past the limit of {DEEPEST}"
            ));
        }
        let old = self.values.get(key);
        if old.unwrap_or(&Value::Null) == &value {
            return Ok(());
        }
        let others = self.bytes - old.map_or(0, |old| bytes_of(key, old));
        if value.is_null() {
            self.values.remove(key);
            self.bytes = others;
        } else if others + bytes_of(key, &value) <= MOST_BYTES {
            self.bytes = others + bytes_of(key, &value);
            self.values.insert(key.to_owned(), value);
        } else {
            return Err(format!(
                "{key:.40?} is not saved, as all that is saved would pass the limit of 1 MiB"
            ));
        }
        self.has_changed = true;
        Ok(())
    }

    /// Writes all that a frame has changed as one.
    pub fn end_frame(&mut self) {
        if std::mem::take(&mut self.has_changed)
            && let Some(file) = &self.file
        {
            file.write(&self.values);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_too_deep_to_read_back_is_not_saved() {
        let folder = tempfile::tempdir().unwrap();
        let nested = |depth| (0..depth).fold(Value::from(1), |inner, _| vec![inner].into());
        let mut saves = Saves::kept_in(folder.path());
        saves.set("deep", nested(DEEPEST)).unwrap();
        assert!(saves.set("deeper", nested(DEEPEST + 1)).unwrap_err().contains("limit"));
        saves.end_frame();
        drop(saves);
        assert_eq!(Saves::kept_in(folder.path()).get("deep"), Some(&nested(DEEPEST)));
    }
}
