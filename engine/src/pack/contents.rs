//! Finds every file that a game uses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::assets::importers::files_needed_by;
use crate::assets::source::is_on_disk;
use crate::assets::{load_now, locate};
use crate::core::{Diagnostic, Position};
use crate::infra::files::real_path;
use crate::reflect::{AssetKind, ComponentRegistry, Value};
use crate::scene::{Document, GameFile};
use crate::script::{Literal, ScriptCode, Use, module_file};

/// The files of one game.
pub struct Contents {
    pub(super) scene: PathBuf,
    pub(super) files: BTreeSet<PathBuf>,
    /// The file that a scene means by each whole path, and that each link to a scene or a script leads to.
    pub(super) spelt_whole: BTreeMap<String, PathBuf>,
    pub(super) links: BTreeMap<PathBuf, PathBuf>,
    registry: Arc<ComponentRegistry>,
    game: GameFile,
    unread: Vec<PathBuf>,
    /// Where a script's relative path may start from, besides its own folder.
    folders: BTreeSet<PathBuf>,
    literals: Vec<(PathBuf, Literal)>,
    problems: Vec<Diagnostic>,
}

impl Contents {
    /// All that `scene` leads to, by its fields, its scripts and its `game.ron`. The errors name each
    /// file that is missing or cannot be read.
    pub fn gather(
        scene: &Path,
        registry: &Arc<ComponentRegistry>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let document = Document::open(scene, registry)?;
        let first = real_path(scene);
        let game = GameFile::around(document.folder().or(first.parent()))
            .map_err(|problem| vec![problem])?;
        let mut contents = Self::reached_from(first.clone(), [first], game, registry);
        contents.note_missing_literals();
        contents.problems.dedup();
        if contents.problems.is_empty() { Ok(contents) } else { Err(contents.problems) }
    }

    /// All that can be found from some of a scene's files, and from its game's own.
    pub(crate) fn reached_from(
        scene: PathBuf,
        starts: impl IntoIterator<Item = PathBuf>,
        game: GameFile,
        registry: &Arc<ComponentRegistry>,
    ) -> Self {
        let folders = game.folder.as_deref().into_iter().chain(scene.parent());
        let mut contents = Self {
            folders: folders.map(Path::to_owned).collect(),
            scene,
            registry: Arc::clone(registry),
            game: game.clone(),
            files: game.path.iter().cloned().collect(),
            spelt_whole: BTreeMap::new(),
            links: BTreeMap::new(),
            unread: Vec::new(),
            literals: Vec::new(),
            problems: Vec::new(),
        };
        for file in starts {
            contents.add(&file);
        }
        for listed in game.icon.iter().chain(&game.notices).chain(&game.include) {
            contents.add_listed(listed);
        }
        // A scene that is found late may be the one in whose folder a script's path lies.
        while !contents.unread.is_empty() {
            while let Some(file) = contents.unread.pop() {
                contents.read(&file);
            }
            for (script, literal) in std::mem::take(&mut contents.literals) {
                if !contents.add_spelt(&script, &literal.text) {
                    contents.literals.push((script, literal));
                }
            }
        }
        contents
    }

    /// Each file, by its whole path.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// What was odd in its `game.ron`.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.game.problems()
    }

    /// Returns where it is kept, unless it is missing.
    fn add(&mut self, path: &Path) -> Option<PathBuf> {
        let found = locate(path)?;
        if !is_on_disk(&found) {
            return Some(found);
        }
        let mut file = without_dots(&found);
        if !file.is_file() && !found.is_file() {
            return None;
        }
        // These name other files from where they really lie.
        if matches!(AssetKind::of(&file), Some(AssetKind::Scene | AssetKind::Script))
            || !file.is_file()
        {
            let real = real_path(&found);
            self.links.extend((real != file).then(|| (file.clone(), real.clone())));
            file = real;
        }
        if self.files.insert(file.clone()) {
            self.unread.push(file.clone());
        }
        Some(file)
    }

    fn add_listed(&mut self, listed: &Path) {
        let is_shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in
            walkdir::WalkDir::new(listed).follow_links(true).into_iter().filter_entry(is_shown)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() => drop(self.add(entry.path())),
                Ok(_) => {}
                Err(_) if locate(listed).is_none() => {
                    let cause = format!("the file \"{}\" is missing", listed.display());
                    self.problems.push(
                        Diagnostic::error(cause)
                            .in_file(self.game.path.clone().unwrap_or_default()),
                    );
                }
                Err(_) if !is_on_disk(listed) => {}
                Err(error) => {
                    self.problems.push(Diagnostic::error(error.to_string()).in_file(listed))
                }
            }
        }
    }

    fn read(&mut self, file: &Path) {
        match AssetKind::of(file) {
            Some(AssetKind::Scene)
                if file.ends_with(GameFile::NAME) && !GameFile::is_a_scene(file) => {}
            Some(AssetKind::Scene) => match Document::open(file, &self.registry) {
                Ok(scene) => self.read_scene(&scene, file),
                Err(problems) => self.problems.extend(problems),
            },
            Some(AssetKind::Script) => match load_now::<ScriptCode>(file) {
                Ok(code) => self.read_script(&code.data, file),
                Err(problem) => self.problems.push(problem),
            },
            _ => match files_needed_by(file) {
                // Those are parts of this one, and no assets to be read by themselves.
                Ok(parts) => self
                    .files
                    .extend(parts.iter().filter(|it| it.is_file()).map(|it| without_dots(it))),
                Err(problem) => self.problems.push(problem),
            },
        }
    }

    fn read_scene(&mut self, scene: &Document, file: &Path) {
        self.folders.extend(scene.folder().map(Path::to_owned));
        let (mut named, mut texts) = (BTreeMap::new(), BTreeSet::new());
        for id in scene.ids() {
            // What a prefab gives comes with a whole path, and is looked at in its own file too.
            let is_own = scene.instance_of(id).is_none();
            for (schema, mut value) in scene.components(id) {
                value.visit_mut(&mut |leaf| match leaf {
                    Value::Asset(path) if !path.is_empty() => {
                        let entry = named.entry(path.clone()).or_insert((id, is_own));
                        entry.1 |= is_own;
                    }
                    Value::Text(text) if ["Script", "Trigger"].contains(&schema.name) => {
                        texts.insert(text.clone());
                    }
                    _ => {}
                });
            }
        }
        let text = scene.text();
        for (path, (id, is_own)) in named {
            let is_written = is_own || text.contains(path.as_str());
            match self.add(&scene.resolve(&path)) {
                Some(kept)
                    if is_written && is_on_disk(&kept) && Path::new(path.as_str()).has_root() =>
                {
                    self.spelt_whole.insert(path.to_string(), kept);
                }
                None if is_written => {
                    let cause =
                        format!("the file \"{path}\" is missing, which {:?} uses", scene.label(id));
                    self.problems.push(Diagnostic::error(cause).in_file(file));
                }
                _ => {}
            }
        }
        let unplaced = |text| (file.to_owned(), Literal { text, line: 0, used: Use::Joined });
        self.literals.extend(texts.into_iter().map(unplaced));
    }

    fn read_script(&mut self, code: &ScriptCode, file: &Path) {
        for literal in code.literals.iter().filter(|literal| literal.used != Use::Joined) {
            if literal.used != Use::Required {
                self.literals.push((file.to_owned(), literal.clone()));
                continue;
            }
            match module_file(file, &literal.text, self.game.folder.as_deref()) {
                Ok(module) => drop(self.add(&module)),
                Err(cause) => self.problems.push(placed(cause, file, literal)),
            }
        }
    }

    /// Adds each file that `text` may mean in a script, and says whether there is one.
    fn add_spelt(&mut self, script: &Path, text: &str) -> bool {
        if AssetKind::of(Path::new(text)).is_none() {
            return false;
        }
        if !is_on_disk(Path::new(text)) {
            return locate(Path::new(text)).is_some();
        }
        let folders = script.parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let candidates: Vec<_> =
            folders.map(|folder| folder.join(text.replace('\\', "/"))).collect();
        let mut is_found = false;
        for candidate in candidates {
            let Some(kept) = self.add(&candidate) else { continue };
            self.spelt_whole.extend(Path::new(text).has_root().then(|| (text.to_owned(), kept)));
            is_found = true;
        }
        is_found
    }

    fn note_missing_literals(&mut self) {
        for (script, literal) in &self.literals {
            // A sentence or a pattern may end as a file's name does.
            let is_a_name = AssetKind::of(Path::new(&literal.text)).is_some()
                && !literal.text.contains([' ', '%', '*', '{']);
            let is_a_path =
                matches!(literal.used, Use::Loaded | Use::Named) && !literal.text.is_empty();
            if is_a_path || literal.used == Use::Unknown && is_a_name {
                self.problems.push(placed(
                    format!("the file \"{}\" is missing", literal.text),
                    script,
                    literal,
                ));
            }
        }
    }
}

fn placed(cause: String, script: &Path, literal: &Literal) -> Diagnostic {
    Diagnostic::error(cause).in_file(script).at(Position { line: literal.line, column: 1 })
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components() {
        match step {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}
