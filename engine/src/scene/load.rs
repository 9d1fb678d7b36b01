//! From a file to a document.

use std::path::Path;
use std::sync::Arc;

use super::Document;
use super::file::{Fingerprint, read_scene_file, unreadable};
use super::folder::Folder;
use super::format::{FORMAT_VERSION, Findings, Sheet};
use super::index::ChangeLog;
use super::prefab::Prefabs;
use super::text::Encoding;
use crate::assets::source::is_on_disk;
use crate::assets::{ModelData, load_now};
use crate::core::Diagnostic;
use crate::infra::files::real_path;
use crate::reflect::{AssetKind, ComponentRegistry};

type Opened = Result<Document, Vec<Diagnostic>>;

impl Document {
    /// An untitled scene with nothing in it.
    pub fn new(registry: &Arc<ComponentRegistry>) -> Self {
        let text =
            format!("Scene(\n    version: {FORMAT_VERSION},\n    entities: {{\n    }},\n)\n");
        let sheet =
            Sheet::read(&Arc::new(text), Encoding::default(), registry, &mut Findings::default());
        Self::over(sheet.expect("the empty scene is a valid one"), registry)
    }

    /// An untitled scene from its text.
    pub fn from_text(text: &str, registry: &Arc<ComponentRegistry>) -> Opened {
        Self::from_bytes(text.into(), None, registry, &mut Prefabs::default())
    }

    /// Reads a scene. A model's file gives an untitled scene that holds it.
    pub fn open(path: &Path, registry: &Arc<ComponentRegistry>) -> Opened {
        if AssetKind::of(path) != Some(AssetKind::Model) {
            return Self::open_within(path, registry, &mut Prefabs::default());
        }
        let warnings = load_now::<ModelData>(path).map_err(|problem| vec![problem])?.warnings;
        Ok(Self { warnings, ..Self::holding(path, registry)? })
    }

    /// An untitled scene that holds a model, a prefab, a sound or a panorama. Only a prefab is read.
    #[doc(hidden)]
    pub fn holding(path: &Path, registry: &Arc<ComponentRegistry>) -> Opened {
        let mut scene = Self::new(registry);
        scene
            .edit("Open", |edit| edit.spawn_file(path, None))
            .map_err(|error| vec![error.into()])?;
        scene.history = Default::default();
        scene.unsaved.clear();
        Ok(scene)
    }

    /// The scene as it is now, with its file's name and no history. Its prefabs are read anew.
    #[doc(hidden)]
    pub fn duplicate(&self) -> Opened {
        let (bytes, path) = (self.text().into_bytes(), self.path.as_deref());
        let mut copy = Self::from_bytes(bytes, path, &self.registry, &mut Prefabs::default())?;
        copy.adopt_terrains(self.terrains.clone());
        Ok(copy)
    }

    /// `prefabs` goes into the document, and is left behind if that is refused.
    pub(super) fn open_within(
        path: &Path,
        registry: &Arc<ComponentRegistry>,
        prefabs: &mut Prefabs,
    ) -> Opened {
        let bytes = read_scene_file(path).map_err(|error| vec![unreadable(path, &error)])?;
        Self::from_bytes(bytes, Some(path), registry, prefabs)
    }

    pub(super) fn from_bytes(
        bytes: Vec<u8>,
        path: Option<&Path>,
        registry: &Arc<ComponentRegistry>,
        prefabs: &mut Prefabs,
    ) -> Opened {
        let on_disk = path.map(|_| Fingerprint::of(&bytes));
        let Parsed { sheet, source, mut findings } = Parsed::of(bytes, path, registry)?;
        let whole = |path: &Path| match std::path::absolute(path) {
            Ok(whole) if is_on_disk(path) => whole,
            _ => path.to_owned(),
        };
        let real = |path: &Path| if is_on_disk(path) { real_path(path) } else { path.to_owned() };
        // An untitled scene takes the first place too, so that depths count alike.
        prefabs.including.push(path.map(real).unwrap_or_default());
        let mut scene = Self {
            path: path.map(whole),
            folder: path.map(Folder::of).unwrap_or_default(),
            prefabs: std::mem::take(prefabs),
            on_disk,
            ..Self::over(sheet, registry)
        };
        scene.index();
        scene.check_references(&mut findings);
        if findings.first_error().is_some() {
            *prefabs = scene.prefabs;
            return Err(findings.report(&source, path));
        }
        scene.warnings = findings.report(&source, path);
        scene.warnings.append(&mut scene.prefabs.warnings);
        Ok(scene)
    }

    fn over(sheet: Sheet, registry: &Arc<ComponentRegistry>) -> Self {
        Self {
            registry: Arc::clone(registry),
            sheet,
            outline: Default::default(),
            prefabs: Default::default(),
            models: Default::default(),
            terrains: Default::default(),
            names: Default::default(),
            slashed: Default::default(),
            adrift: Default::default(),
            log: ChangeLog::new(),
            history: Default::default(),
            unsaved: Default::default(),
            path: None,
            folder: Folder::default(),
            on_disk: None,
            is_file_missing: false,
            warnings: Vec::new(),
            notices: Vec::new(),
        }
    }
}

/// A scene's text, read but not yet made a tree.
pub(super) struct Parsed {
    pub sheet: Sheet,
    source: Arc<String>,
    findings: Findings,
}

impl Parsed {
    pub fn of(
        bytes: Vec<u8>,
        path: Option<&Path>,
        registry: &ComponentRegistry,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut findings = Findings::default();
        let (source, encoding) = match Encoding::decode(bytes) {
            Ok((text, encoding)) => (Arc::new(text), encoding),
            Err(fault) => {
                findings.fault(fault);
                return Err(findings.report("", path));
            }
        };
        let Some(sheet) = Sheet::read(&source, encoding, registry, &mut findings) else {
            return Err(findings.report(&source, path));
        };
        if encoding.is_guess() {
            findings.enter(0, None);
            let at = source.find(|letter: char| !letter.is_ascii()).unwrap_or(0);
            findings.warn(at, || "the file is not UTF-8, so it is read as Windows-1252".into());
        }
        Ok(Self { sheet, source, findings })
    }
}
