//! The two JSON files that a game keeps for its player: saved games, and settings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::source;
use crate::core::{Diagnostic, Position};

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 16 << 20;

/// What one of those files holds.
pub(crate) trait PlayerFile: Default + Serialize + DeserializeOwned {
    /// Its name, before `.json`.
    const STEM: &str;
}

pub(crate) type SavedValues = BTreeMap<String, serde_json::Value>;

impl PlayerFile for SavedValues {
    const STEM: &str = "saved";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Quality {
    #[default]
    #[serde(alias = "auto")]
    Auto,
    #[serde(alias = "low")]
    Low,
    #[serde(alias = "medium")]
    Medium,
    #[serde(alias = "high")]
    High,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Choices {
    pub fullscreen: bool,
    /// In percent.
    pub volume: u8,
    pub quality: Quality,
    /// The names of the buttons for each action that the player has changed.
    pub buttons: BTreeMap<String, Vec<String>>,
}

impl Default for Choices {
    fn default() -> Self {
        Self { fullscreen: false, volume: 100, quality: Quality::Auto, buttons: BTreeMap::new() }
    }
}

impl PlayerFile for Choices {
    const STEM: &str = "settings";
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    values: T,
}

pub(crate) fn encode(values: &impl PlayerFile) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Versioned { version: VERSION, values })
}

pub(crate) fn read<T: PlayerFile>(path: &Path) -> Result<T, Diagnostic> {
    let bytes = source::read(path, MOST_BYTES)
        .map_err(|error| Diagnostic::error(format!("it {}", source::unreadable(error))));
    bytes.and_then(|bytes| decode(&bytes)).map_err(|problem| problem.in_file(path))
}

/// None unless `path` is named as one of them, or as one that has been put aside.
pub(super) fn check(path: &Path) -> Option<Result<(), Diagnostic>> {
    path.extension().filter(|ending| ending.eq_ignore_ascii_case("json"))?;
    match path.file_prefix()?.to_str()? {
        SavedValues::STEM => Some(read::<SavedValues>(path).map(drop)),
        Choices::STEM => Some(read::<Choices>(path).map(drop)),
        _ => None,
    }
}

fn decode<T: PlayerFile>(bytes: &[u8]) -> Result<T, Diagnostic> {
    /// All that a newer version is sure to have.
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }

    let (text, _, has_lost_letters) = encoding_rs::UTF_8.decode(bytes);
    let Head { version } = parse(&text)?;
    if version > VERSION {
        let cause = format!("it is of version {version}, and this game reads up to {VERSION}");
        return Err(Diagnostic::error(cause));
    }
    if has_lost_letters {
        return Err(Diagnostic::error("it is not UTF-8, so some of its letters would be lost"));
    }
    parse(&text).map(|file: Versioned<T>| file.values)
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    serde_json::from_str(text).map_err(|error| {
        let told = error.to_string();
        let cause = told.rsplit_once(" at line ").map_or(told.as_str(), |(cause, _)| cause);
        let place = Position { line: error.line() as u32, column: (error.column() as u32).max(1) };
        Diagnostic::error(format!("it is damaged: {cause}")).at(place)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn version_1_opens_whole() {
        let saved: SavedValues = read(Path::new("tests/frozen/game/saved.json")).unwrap();
        let progress =
            json!({"at": {"$vector": [1.0, 2.0, -3.5]}, "keys": ["red", "blue"], "level": 3.0});
        assert_eq!(
            json!(saved),
            json!({"best": 12.5, "done": true, "name": "Zoë", "progress": progress})
        );
        let buttons = [("forward".into(), vec!["I".into(), "LeftStickUp".into()])].into();
        let choices = Choices { fullscreen: true, volume: 40, quality: Quality::Low, buttons };
        assert_eq!(read(Path::new("tests/frozen/game/settings.json")), Ok(choices));
    }

    #[test]
    fn typed_settings_are_read_and_lost_letters_are_not() {
        let typed = decode::<Choices>(br#"{"values": {"quality": "high"}, "version": 1}"#);
        assert_eq!(typed, Ok(Choices { quality: Quality::High, ..Choices::default() }));
        let latin = decode::<SavedValues>(b"{\"version\": 1, \"values\": {\"name\": \"Zo\xeb\"}}");
        assert!(latin.unwrap_err().message.contains("not UTF-8"));
    }

    fn any_text(random: &mut fastrand::Rng) -> String {
        [random.char('\0'..'\u{80}'), random.char(..)].iter().collect()
    }

    fn any_value(random: &mut fastrand::Rng) -> Value {
        match random.u8(..6) {
            0 => random.bool().into(),
            1 => random.i64(..).into(),
            2 => (f64::from(random.i32(..)) * random.f64()).into(),
            3 => any_text(random).into(),
            4 => (0..random.u8(..4)).map(|_| any_value(random)).collect(),
            _ => (0..random.u8(..4)).map(|_| (any_text(random), any_value(random))).collect(),
        }
    }

    #[test]
    fn any_saved_game_and_any_settings_read_back() {
        let random = &mut fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let saved: SavedValues =
                (0..3).map(|_| (any_text(random), any_value(random))).collect();
            assert_eq!(decode(&encode(&saved).unwrap()), Ok(saved));
            let qualities = [Quality::Auto, Quality::Low, Quality::Medium, Quality::High];
            let choices = Choices {
                fullscreen: random.bool(),
                volume: random.u8(..=100),
                quality: random.choice(qualities).unwrap(),
                buttons: [(any_text(random), vec![any_text(random)])].into(),
            };
            assert_eq!(decode(&encode(&choices).unwrap()), Ok(choices));
        }
    }
}
