//! A game's own files: its scripts, its `game.ron`, and the program that it is packed into.

mod code;
mod packing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use khora_engine::assets::{Handle, locate};
use khora_engine::components::Script;
use khora_engine::core::{Diagnostic, Severity};
use khora_engine::scene::{EditError, EntityId, GameFile};
use khora_engine::script::{ScriptFields, type_definitions};

pub(crate) use code::CodeFile;
pub(crate) use packing::pack_game;

use super::{Event, FileAction, Session, file_name, short_name, write_creating_folder};

const NEW_SCRIPT: &str = include_str!("../../../assets/scripts/new.luau");
const NEW_GAME: &str = include_str!("../../../assets/game.ron");
const DEFINITIONS: &str = "khora.d.luau";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum GameAction {
    /// In the Code panel, at a line.
    Open(PathBuf, Option<u32>),
    /// What the panel holds now.
    Type(String),
    SaveCode,
    OpenOutside(PathBuf),
    /// Writes a script, and gives it to the selection.
    NewScript(PathBuf),
    /// Opens `game.ron`, which is written first if there is none.
    Settings,
    /// Behind another system's `khora`, or else this one.
    Pack {
        output: PathBuf,
        program: Option<PathBuf>,
    },
}

pub(super) struct Game {
    code: Option<CodeFile>,
    /// Those of the selected entity's script, and of the open one.
    fields: [Option<(PathBuf, Handle<ScriptFields>)>; 2],
    packing: Option<packing::Packing>,
    /// A script has failed in the latest Play, and that has been told.
    has_failed: bool,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Game {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            code: None,
            fields: [None, None],
            packing: None,
            has_failed: false,
            wake: Arc::new(wake),
        }
    }
}

/// In the program that `VISUAL` names, or else the system's own for such files.
fn start_editor(file: &Path) -> Result<(), String> {
    let editor = std::env::var("VISUAL").unwrap_or_default();
    let mut words = editor.split_whitespace();
    let Some(program) = words.next() else {
        return opener::open(file).map_err(|error| error.to_string());
    };
    let child = std::process::Command::new(program).args(words).arg(file).spawn();
    let mut child = child.map_err(|error| error.to_string())?;
    // Without the thread it still runs, and is reaped only when we end.
    std::thread::Builder::new().spawn(move || child.wait()).ok();
    Ok(())
}

impl Session {
    pub fn code(&self) -> Option<&CodeFile> {
        self.game.code.as_ref()
    }

    /// The fields of a script that is selected or open.
    pub fn script_fields(&self, file: &Path) -> Option<&Handle<ScriptFields>> {
        self.game.fields.iter().flatten().find(|(path, _)| path == file).map(|(_, handle)| handle)
    }

    pub fn script_of(&self, id: EntityId) -> Option<PathBuf> {
        let path = Path::new(self.live::<Script>(id)?.path.as_str());
        (!path.as_os_str().is_empty()).then(|| path.to_owned())
    }

    pub fn apply_game(&mut self, action: GameAction) {
        let outcome = match action {
            GameAction::Open(file, line) => self.open_code(&file, line),
            GameAction::Type(text) => {
                if let Some(code) = &mut self.game.code {
                    code.type_in(text);
                }
                Ok(())
            }
            GameAction::SaveCode => self.save_code(),
            GameAction::OpenOutside(file) => self.open_outside(&file),
            GameAction::NewScript(file) => self.new_script(&file),
            GameAction::Settings => self.open_game_file(),
            GameAction::Pack { output, program } => self.begin_packing(output, program),
        };
        if let Err(problem) = outcome {
            self.report(problem);
        }
    }

    /// Saves what has been typed once the typing rests, and takes in what has happened outside.
    pub(super) fn follow_game(&mut self) {
        if let Some(Err(problem)) = self.game.code.as_mut().map(CodeFile::follow) {
            self.report(problem);
        }
        let selected = self.selection.primary().and_then(|id| self.script_of(id));
        let open = self.code().filter(|code| code.is_script()).map(|code| code.path.clone());
        for (held, wanted) in self.game.fields.iter_mut().zip([selected, open]) {
            if held.as_ref().map(|(path, _)| path) != wanted.as_ref() {
                *held = wanted.map(|path| (path.clone(), self.engine.assets_mut().load(path)));
            }
        }
        let has_failed = self.engine.script_failure().is_some();
        if !std::mem::replace(&mut self.game.has_failed, has_failed) && has_failed {
            let told = "A script has stopped. The Console says where and why.";
            self.events.push(Event::Notice(Some(Severity::Error), told.into()));
        }
        self.follow_packing();
    }

    /// Writes what has been typed, if that has not been done.
    pub fn save_code(&mut self) -> Result<(), Diagnostic> {
        self.game.code.as_mut().map_or(Ok(()), CodeFile::save)
    }

    /// Saves it, and has a game that is about to play wait for the new code.
    pub fn make_code_current(&mut self) {
        if let Err(problem) = self.save_code() {
            self.report(problem);
        }
        if let Some(code) = self.game.code.as_ref().filter(|code| code.is_script()) {
            self.engine.assets_mut().reload_file(&code.path);
        }
    }

    fn open_code(&mut self, file: &Path, line: Option<u32>) -> Result<(), Diagnostic> {
        let file = locate(file).unwrap_or_else(|| file.to_owned());
        if self.code().is_none_or(|code| code.path != file) {
            self.save_code()?;
            let wake = Arc::clone(&self.game.wake);
            self.game.code = Some(CodeFile::open(file, move || wake())?);
        }
        if let Some(code) = &mut self.game.code {
            code.visit = (code.visit.0 + 1, line);
        }
        self.events.push(Event::ShowCode);
        Ok(())
    }

    fn open_outside(&mut self, file: &Path) -> Result<(), Diagnostic> {
        self.save_code()?;
        let game = GameFile::around(self.document().folder().or(file.parent()))?;
        if let Some(folder) = &game.folder {
            write_creating_folder(
                &folder.join(DEFINITIONS),
                &type_definitions(self.engine.registry()),
            )?;
        }
        start_editor(file).map_err(|cause| {
            Diagnostic::error(format!("no editor could be started ({cause}); set VISUAL to one"))
                .in_file(file)
        })?;
        self.inform(format!(
            "Opened {}; {DEFINITIONS} in the game's folder has the types",
            file_name(file)
        ));
        Ok(())
    }

    fn new_script(&mut self, file: &Path) -> Result<(), Diagnostic> {
        // One that is chosen again is used, and never written over.
        if !file.exists() {
            let words = short_name(file);
            let words = words
                .split(|letter: char| !letter.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty());
            let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
            let name = if name.starts_with(char::is_alphabetic) { &name } else { "Script" };
            write_creating_folder(file, &NEW_SCRIPT.replace("Thing", name))?;
        }
        if !self.is_playing() && !self.selection.is_empty() {
            let chosen = self.selection.ids().clone();
            self.give_script(&chosen, file)?;
        }
        self.open_code(file, None)
    }

    pub(super) fn give_script(&mut self, ids: &[EntityId], file: &Path) -> Result<(), EditError> {
        self.engine.document_mut().edit(&format!("Apply {}", file_name(file)), |edit| {
            for id in ids {
                let mut script = edit.read::<Script>(*id).unwrap_or_default();
                script.path = edit.reference(file);
                edit.insert(*id, &script)?;
            }
            Ok(())
        })
    }

    fn open_game_file(&mut self) -> Result<(), Diagnostic> {
        let Some(folder) = self.document().folder().map(Path::to_owned) else {
            self.save_and_then(FileAction::Game(GameAction::Settings));
            return Ok(());
        };
        let known =
            GameFile::around(Some(&folder)).map_or_else(|problem| problem.file, |game| game.path);
        let file = known.clone().unwrap_or_else(|| folder.join(GameFile::NAME));
        if known.is_none() {
            if file.exists() {
                return Err(
                    Diagnostic::error("this is a scene; give it another name first").in_file(file)
                );
            }
            let title = khora_engine::scene::value_to_ron(&khora_engine::reflect::Value::Text(
                file_name(&folder),
            ));
            write_creating_folder(&file, &NEW_GAME.replace("\"My Game\"", &title))?;
        }
        self.open_code(&file, None)
    }
}
