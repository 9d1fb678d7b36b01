//! `game.ron`, which marks a game's folder and holds what all its scenes share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::file::unreadable;
use super::format::record::Record;
use crate::assets::{locate, source};
use crate::core::Diagnostic;
use crate::data::Component;
use crate::reflect::{AssetPath, Reflect, Reflected};

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default, Component)]
struct Game {
    version: u32,
    title: String,
    icon: AssetPath,
    actions: BTreeMap<String, Vec<String>>,
    include: Vec<AssetPath>,
    notices: Vec<AssetPath>,
}

/// A game's folder, and what its `game.ron` says. Its paths are whole ones.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GameFile {
    /// An untitled scene has none.
    pub folder: Option<PathBuf>,
    /// The file, if the folder has one.
    pub path: Option<PathBuf>,
    /// Empty if it gives none.
    pub title: String,
    /// An image.
    pub icon: Option<PathBuf>,
    /// The names of the buttons for each input action that it adds or changes.
    pub actions: BTreeMap<String, Vec<String>>,
    /// Files and folders that are packed though nothing names them.
    pub include: Vec<PathBuf>,
    /// Text files with the licences of what the game uses.
    pub notices: Vec<PathBuf>,
    /// What was odd in the file.
    pub warnings: Vec<Diagnostic>,
}

impl GameFile {
    /// What the file is called.
    pub const NAME: &str = "game.ron";

    /// The game that the files in `folder` belong to: the nearest at or above it that has a
    /// `game.ron`, or else that folder alone.
    pub fn around(folder: Option<&Path>) -> Result<Self, Diagnostic> {
        let alone = Self { folder: folder.map(Path::to_owned), ..Self::default() };
        let is_inside =
            |above: &&Path| folder.map(source::is_on_disk) == Some(source::is_on_disk(above));
        let folders = folder.into_iter().flat_map(Path::ancestors).take_while(is_inside);
        for file in folders.filter_map(|folder| locate(&folder.join(Self::NAME))) {
            // The first release let a scene have this name.
            if !Self::is_a_scene(&file) {
                return Self::open(&file);
            }
        }
        Ok(alone)
    }

    /// Whether a file of this name is in fact a scene.
    pub fn is_a_scene(file: &Path) -> bool {
        let is_scene = |bytes: Vec<u8>| {
            let (text, _) = super::text::Encoding::decode(bytes).ok()?;
            let tree = super::text::Tree::file(&text).ok()?;
            let root = tree.root();
            Some(root.name().eq_ignore_ascii_case("Scene") || root.member("entities").is_some())
        };
        match source::read(file, MOST_BYTES) {
            Ok(bytes) => is_scene(bytes.into()).unwrap_or(false),
            Err(error) => error.kind() == std::io::ErrorKind::FileTooLarge,
        }
    }

    /// The text of each of its notices that can be read.
    pub fn notice_texts(&self) -> impl Iterator<Item = String> {
        self.notices.iter().filter_map(|file| source::read_text_file(file, MOST_BYTES).ok())
    }

    /// Reads one.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let bytes = source::read(path, MOST_BYTES).map_err(|error| unreadable(path, &error))?;
        let record =
            Record::read((path, bytes.into()), (Game::schema(), "a game's file"), VERSION)?;
        let game = Game::from_value(&record.value)
            .map_err(|error| Diagnostic::error(error.to_string()).in_file(path))?;
        let whole = |file: &AssetPath| source::beside(path, file.as_str());
        Ok(Self {
            folder: path.parent().map(Path::to_owned),
            path: Some(path.to_owned()),
            title: game.title,
            icon: Some(&game.icon).filter(|icon| !icon.is_empty()).map(whole),
            actions: game.actions,
            include: game.include.iter().map(whole).collect(),
            notices: game.notices.iter().map(whole).collect(),
            warnings: record.warnings,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens_whole() {
        let folder = Path::new("tests/frozen/game");
        let game = GameFile::around(Some(folder)).unwrap();
        assert_eq!(
            (&*game.title, game.icon),
            ("Café Coin Hunt", Some(folder.join("art/icon.png")))
        );
        assert_eq!(format!("{:?}", game.actions), r#"{"dash": ["C", "PadB"], "run": []}"#);
        assert_eq!(game.include, ["levels", "extra.ron"].map(|name| folder.join(name)));
        assert_eq!((game.notices, game.warnings), (vec![folder.join("credits.txt")], vec![]));
    }

    #[test]
    fn any_title_and_actions_read_as_the_ron_crate_writes_them() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(6));
        let file = folder.path().join(GameFile::NAME);
        for _ in 0..200 {
            let mut word = || String::from_iter([random.char('\0'..'\u{80}'), random.char(..)]);
            let title = word();
            let actions: BTreeMap<_, _> = (0..3).map(|n| (word(), vec![word(); n])).collect();
            let spelt = (ron::to_string(&title).unwrap(), ron::to_string(&actions).unwrap());
            std::fs::write(&file, format!("(title: {}, actions: {})", spelt.0, spelt.1)).unwrap();
            let game = GameFile::open(&file).unwrap();
            assert_eq!((game.title, game.actions), (title, actions));
        }
    }
}
