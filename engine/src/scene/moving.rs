//! Renaming or moving a file, so that the scenes, prefabs and materials that use it follow.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{Fingerprint, read_scene_file};
use super::folder::Folder;
use super::load::Parsed;
use super::save::take_turn;
use super::{Document, EditError, MaterialDocument};
use crate::assets::importers::files_read_for;
use crate::assets::{locate, source};
use crate::infra::files::{check_name, is_same_file, real_path, rename, write_atomically};
use crate::reflect::{AssetKind, ComponentRegistry, FieldPath, Value};

/// A model names its other files within its first so many bytes.
const MODEL_HEAD: u64 = 4 << 20;

/// One file's move. Its reverse undoes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileMove {
    from: PathBuf,
    to: PathBuf,
}

/// A file that a move changes, with its bytes before and after.
struct Rewrite {
    file: PathBuf,
    bytes: [Vec<u8>; 2],
}

/// With no symlink in its folder, as scenes resolve it. The file itself may be one.
fn whole(file: &Path) -> PathBuf {
    Folder::default().reference(file).as_str().into()
}

impl FileMove {
    /// Nothing happens until it is run.
    pub fn new(from: &Path, to: &Path) -> Self {
        Self { from: whole(from), to: whole(to) }
    }

    /// Where the file is.
    pub fn from(&self) -> &Path {
        &self.from
    }

    /// Where it goes.
    pub fn to(&self) -> &Path {
        &self.to
    }

    /// The way back.
    #[must_use]
    pub fn reversed(&self) -> Self {
        Self { from: self.to.clone(), to: self.from.clone() }
    }

    /// Why it cannot be run now.
    pub fn check(&self) -> Result<(), EditError> {
        let (from, to) = (self.from.display(), self.to.display());
        let is_recased = self.from.as_os_str().eq_ignore_ascii_case(&self.to);
        let cause = match () {
            () if !source::is_on_disk(&self.from) => format!("{from} is built in"),
            () if !self.from.is_file() => format!("{from} is no longer there"),
            () if self.from == self.to => "that is where it is".to_owned(),
            () if self.to.exists() && !(is_recased && is_same_file(&self.from, &self.to)) => {
                format!("{to} exists already")
            }
            () if !self
                .from
                .extension()
                .unwrap_or_default()
                .eq_ignore_ascii_case(self.to.extension().unwrap_or_default())
                || AssetKind::of(&self.from) != AssetKind::of(&self.to) =>
            {
                "its ending must stay the same".to_owned()
            }
            () => return Ok(()),
        };
        Err(EditError::Invalid(format!("It cannot be moved: {cause}")))
    }

    /// Those of `files` that would be rewritten.
    pub fn users(&self, files: &[PathBuf], registry: &ComponentRegistry) -> Vec<PathBuf> {
        self.rewrites(files, registry).into_iter().map(|it| it.file).collect()
    }

    /// What the move would break: models are never rewritten, and nor is what cannot be read.
    pub fn casualties(&self, files: &[PathBuf], registry: &ComponentRegistry) -> Vec<String> {
        let name_of = |file: &Path| file.file_name().unwrap_or_default().display().to_string();
        let (name, kind, mut found) = (name_of(&self.from), AssetKind::of(&self.from), Vec::new());
        if kind == Some(AssetKind::Model) && self.from.parent() != self.to.parent() {
            let others = files_read_for(&self.from).into_iter().filter(|it| whole(it) != self.from);
            found.extend(others.map(|it| format!("{name} needs {}, which stays", name_of(&it))));
        }
        for file in files.iter().filter(|file| whole(file) != self.from) {
            let is_broken = match AssetKind::of(file) {
                Some(AssetKind::Model) if kind == Some(AssetKind::Texture) => {
                    let head = source::open(file).and_then(|it| it.read(MODEL_HEAD));
                    let sidecar = std::fs::read(file.with_extension("mtl")).unwrap_or_default();
                    (self.is_named_in(&head.unwrap_or_default()) || self.is_named_in(&sidecar))
                        && files_read_for(file).iter().any(|it| whole(it) == self.from)
                }
                Some(AssetKind::Scene | AssetKind::Material) => {
                    read_scene_file(file).is_ok_and(|bytes| {
                        self.is_named_in(&bytes) && self.rewritten(file, bytes, registry).is_none()
                    })
                }
                _ => false,
            };
            if is_broken {
                found.push(format!("{} names it, and cannot follow", name_of(file)));
            }
        }
        found
    }

    /// Moves the file, and rewrites those of `files` that use it. The `open` scenes follow, with
    /// their unsaved edits and their histories. If anything fails, all is put back.
    pub fn run(
        &self,
        files: &[PathBuf],
        registry: &ComponentRegistry,
        open: &mut [&mut Document],
    ) -> Result<(), EditError> {
        self.check()?;
        let rewrites = self.rewrites(files, registry);
        let failed = |file: &Path, error: &dyn std::fmt::Display| {
            EditError::Invalid(format!(
                "Nothing was moved, as {} cannot be changed: {error}",
                file.display()
            ))
        };
        let folder = self.to.parent().unwrap_or(&self.to);
        check_name(&self.to)
            .and_then(|()| std::fs::create_dir_all(folder))
            .and_then(|()| rename(&self.from, &self.to))
            .map_err(|error| failed(&self.from, &error))?;
        let write = |it: &Rewrite, side: usize| {
            let file = self.moved(&it.file);
            let _turn = take_turn(&file)?;
            write_atomically(&file, &it.bytes[side]).map_err(|error| failed(&file, &error))
        };
        for (done, rewrite) in rewrites.iter().enumerate() {
            if let Err(error) = write(rewrite, 1) {
                rewrites[..done].iter().try_for_each(|it| write(it, 0))?;
                rename(&self.to, &self.from).map_err(|it| failed(&self.to, &it))?;
                return Err(error);
            }
        }
        for document in open {
            let own = document.path().map(whole);
            self.relocate(document, rewrites.iter().find(|it| Some(&it.file) == own.as_ref()));
        }
        Ok(())
    }

    fn moved(&self, file: &Path) -> PathBuf {
        if whole(file) == self.from { self.to.clone() } else { file.to_owned() }
    }

    /// A quick look, which holds for UTF-16 and for any letter case too.
    fn is_named_in(&self, bytes: &[u8]) -> bool {
        let name = self.from.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let longest = name.split(|it: char| !it.is_ascii_alphanumeric()).max_by_key(|it| it.len());
        let text: String = bytes
            .iter()
            .filter(|it| it.is_ascii_graphic())
            .map(|it| char::from(it.to_ascii_lowercase()))
            .collect();
        text.contains(longest.unwrap_or_default())
    }

    fn rewrites(&self, files: &[PathBuf], registry: &ComponentRegistry) -> Vec<Rewrite> {
        let on_disk = files.iter().filter(|file| source::is_on_disk(file));
        let mut files: Vec<_> =
            on_disk.map(|file| whole(file)).chain([self.from.clone()]).collect();
        files
            .retain(|it| matches!(AssetKind::of(it), Some(AssetKind::Scene | AssetKind::Material)));
        files.sort();
        files.dedup();
        let rewrite = |file: PathBuf| {
            let old = read_scene_file(&file)
                .ok()
                .filter(|it| file == self.from || self.is_named_in(it))?;
            let new = self.rewritten(&file, old.clone(), registry).filter(|new| *new != old)?;
            Some(Rewrite { file, bytes: [old, new] })
        };
        files.into_iter().filter_map(rewrite).collect()
    }

    /// None if the file cannot be read.
    fn rewritten(
        &self,
        file: &Path,
        bytes: Vec<u8>,
        registry: &ComponentRegistry,
    ) -> Option<Vec<u8>> {
        let (old, new) = (Folder::of(file), Folder::of(&self.moved(file)));
        let respell = |stored: &str| self.respelt(stored, &old, &new, &self.from);
        if AssetKind::of(file) == Some(AssetKind::Material) {
            let mut material = MaterialDocument::read(file, bytes).ok()?;
            for field in MaterialDocument::fields() {
                if let Some(Value::Asset(stored)) = material.value().field(field.name)
                    && let Some(path) = respell(stored.as_str())
                {
                    material
                        .set(&FieldPath::field(field.name), Value::Asset(path.as_str().into()))
                        .ok()?;
                }
            }
            return Some(material.bytes());
        }
        let sheet = Parsed::of(bytes, Some(file), registry).ok()?.sheet;
        Some(sheet.with_paths(registry, &respell).bytes())
    }

    /// How a file that goes from folder `old` to `new` spells `stored` after the move, if it has to
    /// change. The moved file is at `now`.
    fn respelt(&self, stored: &str, old: &Folder, new: &Folder, now: &Path) -> Option<String> {
        let meant = old.resolve(stored);
        let is_it = meant.as_os_str().eq_ignore_ascii_case(&self.from)
            && locate(&meant).is_none_or(|found| found == self.from || found == now);
        match is_it || meant.file_name() == self.from.file_name() && whole(&meant) == self.from {
            true => Some(new.reference(&self.to).to_string()),
            false => old.respell(stored, new),
        }
    }

    fn relocate(&self, document: &mut Document, own: Option<&Rewrite>) {
        document.commit_gesture();
        let path = document.path().map(|path| self.moved(path));
        let (old, new) =
            (document.folder.clone(), path.as_deref().map(Folder::of).unwrap_or_default());
        let respell = |stored: &str| self.respelt(stored, &old, &new, &self.to);
        let (registry, sheet) = (Arc::clone(&document.registry), &document.sheet);
        document.take_paths(sheet.with_paths(&registry, &respell), new.clone(), &respell);
        // A change that somebody else has made is still to be taken in.
        if let Some([before, after]) =
            own.map(|it| it.bytes.each_ref().map(|it| Fingerprint::of(it)))
            && document.on_disk == Some(before)
        {
            document.on_disk = Some(after);
        }
        if let Some(path) = path {
            document.prefabs.including = vec![real_path(&path)];
            document.path = Some(path);
        }
        document.prefabs.forget(&self.from);
        let problems = document.reload_prefabs();
        document.notices.extend(problems);
    }
}
