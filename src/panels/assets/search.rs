//! Which files are shown, the best match first.

use std::path::{Path, PathBuf};

use khora_engine::reflect::AssetKind;

use crate::session::short_name;

/// What the list of folders has chosen.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Shelf {
    #[default]
    All,
    Favourites,
    BuiltIn,
    /// With the folders inside it.
    Folder(PathBuf),
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Filter {
    pub shelf: Shelf,
    pub kind: Option<AssetKind>,
    pub query: String,
}

/// How one word of a query is found in a file, the best way first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    FirstWord,
    Word,
    StartOfWord,
    Inside,
    /// In its ending, or its folder's name.
    Around,
    /// Its letters are in the name, in order.
    Scattered,
}

pub(super) fn is_built_in(file: &Path) -> bool {
    !file.has_root()
}

impl Filter {
    pub fn apply(&self, files: &[PathBuf], favourites: &[PathBuf]) -> Vec<PathBuf> {
        let is_on_shelf = |file: &PathBuf| match &self.shelf {
            Shelf::All => true,
            Shelf::Favourites => favourites.contains(file),
            Shelf::BuiltIn => is_built_in(file),
            Shelf::Folder(folder) => file.starts_with(folder),
        };
        let shown = files.iter().filter(|it| {
            is_on_shelf(it) && (self.kind.is_none() || AssetKind::of(it) == self.kind)
        });
        let query = words(&self.query);
        let mut ranked: Vec<_> =
            shown.filter_map(|file| Some((rank(file, &query)?, file))).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, file)| file.clone()).collect()
    }
}

fn words(text: &str) -> Vec<String> {
    let all = text.split(|letter: char| !letter.is_alphanumeric());
    all.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// By its worst word, and then a shorter name first.
fn rank(file: &Path, query: &[String]) -> Option<(Match, usize)> {
    if query.is_empty() {
        return Some((Match::FirstWord, 0));
    }
    let name = words(&short_name(file));
    let whole = name.concat();
    let around: PathBuf = file.iter().rev().take(2).collect();
    let around = around.to_string_lossy().to_lowercase();
    let find = |word: &String| {
        let mut letters = whole.chars();
        match () {
            () if name.first() == Some(word) => Some(Match::FirstWord),
            () if name.contains(word) => Some(Match::Word),
            () if name.iter().any(|it| it.starts_with(word)) => Some(Match::StartOfWord),
            () if whole.contains(word) => Some(Match::Inside),
            () if around.contains(word) => Some(Match::Around),
            () => word
                .chars()
                .all(|wanted| letters.any(|it| it == wanted))
                .then_some(Match::Scattered),
        }
    };
    let worst =
        query.iter().try_fold(Match::FirstWord, |worst, word| Some(worst.max(find(word)?)))?;
    Some((worst, whole.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likeliest_file_comes_first() {
        let names = [
            "/k/drywall.glb",
            "/k/stone_wall.glb",
            "/k/wall_corner.glb",
            "/k/wall.gltf.glb",
            "/k/wallet.glb",
            "/walls/a.glb",
            "/k/waterfall.glb",
            "/k/keg.glb",
        ];
        let find = |query: &str| {
            let found = Filter { query: query.into(), ..Filter::default() }
                .apply(&names.map(PathBuf::from), &[]);
            Vec::from_iter(found.iter().map(|it| short_name(it)))
        };
        assert_eq!(
            find("WALL"),
            ["wall", "wall_corner", "stone_wall", "wallet", "drywall", "a", "waterfall"]
        );
        assert_eq!(find("corn wall"), ["wall_corner"]);
    }
}
