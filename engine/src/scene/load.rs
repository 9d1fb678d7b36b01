//! From a file to a document.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::folder::Folder;
use super::format::{Entry, FORMAT_VERSION, Findings, PARENT, Sheet};
use super::index::ChangeLog;
use super::prefab::Prefabs;
use super::save::Fingerprint;
use super::text::{Encoding, excerpt};
use super::{Document, EntityId, limits};
use crate::assets::{ModelData, load_now, locate};
use crate::core::{Diagnostic, Severity, likely_word};
use crate::infra::files::real_path;
use crate::reflect::{AssetKind, ComponentRegistry};

/// Past this many entities, guessing what a missing parent should have been takes too long.
const GUESSING_LIMIT: usize = 5000;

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

    /// Reads a scene. A glTF file gives an untitled scene that holds it.
    pub fn open(path: &Path, registry: &Arc<ComponentRegistry>) -> Opened {
        if AssetKind::of(path) != Some(AssetKind::Model) {
            return Self::open_within(path, registry, &mut Prefabs::default());
        }
        let warnings = load_now::<ModelData>(path).map_err(|problem| vec![problem])?.warnings;
        let mut scene = Self { warnings, ..Self::new(registry) };
        scene
            .edit("Open", |edit| edit.spawn_file(path, None))
            .map_err(|error| vec![error.into()])?;
        scene.history = Default::default();
        scene.unsaved.clear();
        Ok(scene)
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
        // An untitled scene takes the first place too, so that depths count alike.
        prefabs.including.push(path.map(real_path).unwrap_or_default());
        let mut scene = Self {
            path: path.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned())),
            folder: path.map(Folder::of).unwrap_or_default(),
            prefabs: std::mem::take(prefabs),
            on_disk,
            ..Self::over(sheet, registry)
        };
        scene.index();
        scene.check_parents(&mut findings);
        scene.check_files(&mut findings);
        if findings.first_error().is_some() {
            *prefabs = scene.prefabs;
            return Err(findings.report(&source, path));
        }
        scene.warnings = findings.report(&source, path);
        Ok(scene)
    }

    fn over(sheet: Sheet, registry: &Arc<ComponentRegistry>) -> Self {
        Self {
            registry: Arc::clone(registry),
            sheet,
            outline: Default::default(),
            prefabs: Default::default(),
            slashed: Default::default(),
            log: ChangeLog::new(),
            history: Default::default(),
            unsaved: Default::default(),
            path: None,
            folder: Folder::default(),
            on_disk: None,
            warnings: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Finds parents that are missing, that go round in a circle, or that nest too deep.
    pub(super) fn check_parents(&self, findings: &mut Findings) {
        const ON_THE_WAY: usize = 0;
        let mut depths = FxHashMap::<EntityId, usize>::default();
        let mut way = Vec::new();
        for entry in self.sheet.iter().filter(|it| it.parent.is_some() || it.prefab.is_some()) {
            if entry.parent.is_some_and(|parent| !self.contains(parent)) {
                self.warn_of_missing_parent(entry, findings);
            }
            for start in std::iter::once(&entry.id).chain(self.prefabs.members_of(entry.id)) {
                let mut next = Some(*start);
                while let Some(id) = next.filter(|id| !depths.contains_key(id)) {
                    depths.insert(id, ON_THE_WAY);
                    way.push(id);
                    next = self.parent(id);
                }
                let above = next.and_then(|id| depths.get(&id).copied());
                let cause = if above == Some(ON_THE_WAY) {
                    let circle =
                        way.iter().skip_while(|id| Some(**id) != next).take(8).chain(&next);
                    let ids: Vec<_> =
                        circle.filter_map(|id| self.spelling(*id)).map(excerpt).collect();
                    format!("the parents form a cycle: \"{}\"", ids.join("\" is under \""))
                } else if above.unwrap_or(0) + way.len() > limits::PARENT_DEPTH {
                    format!("parents nest deeper than the limit of {}", limits::PARENT_DEPTH)
                } else {
                    depths.extend(way.drain(..).rev().zip(above.unwrap_or(0) + 1..));
                    continue;
                };
                let at = at_parent(entry, findings);
                return findings.error(at, || cause);
            }
        }
    }

    fn warn_of_missing_parent(&self, entry: &Entry, findings: &mut Findings) {
        let at = at_parent(entry, findings);
        findings.warn(at, || {
            let typed = entry.with_node(&[PARENT], |node| node.string().map(String::from));
            let typed = typed.flatten().unwrap_or_default();
            let others = || self.sheet.iter().take(GUESSING_LIMIT).filter(|it| it.id != entry.id);
            let named =
                others().find(|it| it.name.as_deref() == Some(&typed)).map(|it| &*it.spelling);
            let likely = named.or_else(|| likely_word(&typed, others().map(|it| &*it.spelling)));
            let advice = likely.map(|id| format!("; did you mean \"{id}\"?")).unwrap_or_default();
            format!(
                "the parent \"{}\" does not exist, so this is shown as a root{advice}",
                excerpt(&typed)
            )
        });
    }

    fn check_files(&self, findings: &mut Findings) {
        let mut assets = std::mem::take(&mut findings.assets);
        for (id, problem) in &self.prefabs.problems {
            let Some(entry) = self.sheet.get(*id) else { continue };
            entry.prefab.as_ref().map(|path| assets.remove(path));
            findings.enter(entry.text.origin(), Some(&entry.spelling));
            match problem.severity {
                Severity::Error => findings.error(entry.id_offset(), || problem.message.clone()),
                Severity::Warning => findings.warn(entry.id_offset(), || problem.message.clone()),
            }
        }
        for (path, (at, entity)) in assets {
            if locate(&self.resolve(&path)).is_none() {
                findings.enter(0, entity.as_deref());
                findings.warn(at, || format!("the file \"{path}\" is missing"));
            }
        }
    }
}

fn at_parent(entry: &Entry, findings: &mut Findings) -> usize {
    findings.enter(entry.text.origin(), Some(&entry.spelling));
    entry.with_node(&[PARENT], |node| node.span().start).unwrap_or(entry.id_offset())
}

pub(super) fn read_scene_file(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::other(format!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20))
    };
    let about = std::fs::metadata(path)?;
    if !about.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    if about.len() > limits::FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(about.len() as usize);
    std::fs::File::open(path)?.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => format!("the file cannot be read: {error}"),
    };
    Diagnostic::error(cause).in_file(path)
}
