//! Which importer reads which file. Like the built-in files, importers belong to the whole process,
//! so that scenes, thumbnails and the command line all know a plugin's formats.

use std::any::{Any, TypeId, type_name};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use super::import::{Asset, Import, Importer, Loaded};
use super::{ModelData, ModelNode, audio, fbx, flat, gltf, images, player_files, terrain};
use crate::core::Diagnostic;
use crate::reflect::AssetKind;

/// Of those that take an ending, the last reads the file. One with an unknown ending goes to the
/// first that makes the wanted kind of asset.
static IMPORTERS: LazyLock<RwLock<Vec<Registered>>> = LazyLock::new(|| {
    RwLock::new(vec![
        Registered::new(gltf::Gltf),
        Registered::new(fbx::FbxAndObj),
        Registered::new(images::Panoramas),
        Registered::new(audio::WholeSounds),
        Registered::new(audio::StreamedSounds),
        Registered::new(terrain::TerrainFiles),
        Registered::new(flat::Sprites),
        Registered::new(flat::Fonts),
    ])
});

type ImportAny = dyn Fn(&Import) -> Result<Box<dyn Any>, Diagnostic> + Send + Sync;

/// An importer, with its types erased.
#[derive(Clone)]
struct Registered {
    importer: TypeId,
    asset: TypeId,
    kind: AssetKind,
    extensions: &'static [&'static str],
    import: Arc<ImportAny>,
}

impl Registered {
    fn new<I: Importer>(importer: I) -> Self {
        Self {
            importer: TypeId::of::<I>(),
            asset: TypeId::of::<I::Asset>(),
            kind: I::Asset::KIND,
            extensions: importer.extensions(),
            import: Arc::new(move |file| Ok(Box::new(importer.import(file)?))),
        }
    }

    fn takes(&self, path: &Path) -> bool {
        has_ending(path, self.extensions)
    }
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    // An ending may have a dot of its own, as `material.ron` has.
    endings.iter().any(|ending| match name.split_at(name.len().saturating_sub(ending.len())) {
        ([_, .., b'.'], own) => own.eq_ignore_ascii_case(ending.as_bytes()),
        _ => false,
    })
}

/// Adds an importer, in place of an earlier one of the same type and endings.
pub(crate) fn register(importer: impl Importer) {
    let added = Registered::new(importer);
    let mut all = IMPORTERS.write().unwrap_or_else(PoisonError::into_inner);
    all.retain(|held| (held.importer, held.extensions) != (added.importer, added.extensions));
    all.push(added);
}

fn with_importers<T>(read: impl FnOnce(&[Registered]) -> T) -> T {
    read(&IMPORTERS.read().unwrap_or_else(PoisonError::into_inner))
}

fn reader_of(path: &Path) -> Option<Registered> {
    with_importers(|all| all.iter().rfind(|it| it.takes(path)).cloned())
}

/// Whether the importer for this file's ending makes a `T`.
pub(super) fn reads_as<T: Asset>(path: &Path) -> bool {
    reader_of(path).is_some_and(|reader| reader.asset == TypeId::of::<T>())
}

pub(super) fn import<T: Asset>(file: &Import) -> Result<T, Diagnostic> {
    let importer = with_importers(|all| {
        let able = || all.iter().filter(|it| it.asset == TypeId::of::<T>());
        able().rfind(|it| it.takes(file.path())).or_else(|| able().next()).cloned()
    });
    let none = || Diagnostic::error(format!("no importer makes a {}", type_name::<T>()));
    let asset = (importer.ok_or_else(none)?.import)(file)?;
    asset.downcast().map(|asset| *asset).map_err(|_| none())
}

/// Loads a file at once, past any cache.
pub fn load_now<T: Asset>(path: impl AsRef<Path>) -> Result<Loaded<T>, Diagnostic> {
    Import::run(path.as_ref(), import).0
}

/// The nodes of a model. The built-in formats give them without their meshes or textures.
pub(crate) fn read_nodes(path: &Path) -> Result<Vec<ModelNode>, Diagnostic> {
    let read = |file: &Import| match reader_of(path).map(|reader| reader.importer) {
        Some(it) if it == TypeId::of::<gltf::Gltf>() => gltf::read_nodes(file),
        Some(it) if it == TypeId::of::<fbx::FbxAndObj>() => fbx::read_nodes(file),
        _ => import::<ModelData>(file).map(|model| model.nodes),
    };
    Import::run(path, read).0.map(|loaded| Arc::unwrap_or_clone(loaded.data))
}

/// A model's own file, and each that it refers to.
pub(crate) fn files_read_for(model: &Path) -> Vec<PathBuf> {
    let mut files = Import::run(model, import::<ModelData>).1.files;
    files.sort();
    files.dedup();
    files
}

/// Each file that the importer for this one's ending reads, unless that finds one missing.
pub(crate) fn files_needed_by(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let Some(reader) = reader_of(path) else { return Ok(Vec::new()) };
    let (loaded, log) = Import::run(path, |file| (reader.import)(file));
    loaded?;
    match log.first_gap {
        Some(gap) => Err(Diagnostic::error(gap).in_file(path)),
        None => Ok(log.files),
    }
}

/// Reads a file with the importer for its ending, or else as a model, and keeps only its warnings.
/// A long sound is never held whole. A player's `saved.json` and `settings.json` are known by name.
pub fn check_file(path: &Path) -> Result<Vec<Diagnostic>, Diagnostic> {
    match reader_of(path) {
        Some(reader) => Import::run(path, |file| (reader.import)(file)).0.map(|it| it.warnings),
        None => match player_files::check(path) {
            Some(checked) => checked.map(|()| Vec::new()),
            None => load_now::<ModelData>(path).map(|it| it.warnings),
        },
    }
}

impl AssetKind {
    /// The sort of file that `path` names, going by its ending.
    pub fn of(path: &Path) -> Option<Self> {
        let not_imported = || {
            [Self::Texture, Self::Scene]
                .into_iter()
                .find(|kind| has_ending(path, kind.extensions()))
        };
        match reader_of(path).map(|reader| reader.kind) {
            // A plugin that reads images or RON for itself does not change what they are to the editor.
            Some(Self::Any) => not_imported().or(Some(Self::Any)),
            kind => kind.or_else(not_imported),
        }
    }

    /// [`Self::extensions`], and those of the importers that plugins have added for this sort.
    #[doc(hidden)]
    pub fn known_extensions(self) -> Vec<&'static str> {
        let mut known = self.extensions().to_vec();
        with_importers(|all| {
            for importer in all.iter().filter(|it| it.kind == self && self != Self::Any) {
                known.extend(importer.extensions);
            }
        });
        known.sort_unstable();
        known.dedup();
        known
    }
}
