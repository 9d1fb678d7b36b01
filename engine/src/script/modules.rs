//! Running a script's file once, whether an entity or `require` asks for it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mlua::chunk::ChunkMode;
use mlua::{Error, ErrorContext, Lua, Table, Value};
use rustc_hash::FxHashMap;

use super::code::ScriptCode;
use super::lending::with_game;
use super::limits::Moment;
use super::literals::Use;
use super::raw;
use crate::assets::source::{self, is_on_disk};
use crate::assets::{Handle, LoadState, load_now, locate};
use crate::core::Diagnostic;
use crate::infra::files::real_path;
use crate::scene::GameFile;

#[derive(Default)]
struct Module {
    /// There is none outside a game, where nothing is reloaded.
    handle: Option<Handle<ScriptCode>>,
    /// What was last run.
    code: Option<Arc<ScriptCode>>,
    state: State,
    /// The files that have required it.
    users: Vec<PathBuf>,
}

#[derive(Default)]
enum State {
    #[default]
    NotRun,
    Running,
    Returned(Value),
}

pub(super) struct Modules {
    /// `require` reaches nothing outside it.
    folder: Option<PathBuf>,
    all: RefCell<FxHashMap<PathBuf, Module>>,
    /// The metatable that lets a file's own globals fall back on the shared ones.
    sharing: Table,
    /// Which file each script means by each path.
    meant: RefCell<FxHashMap<(PathBuf, String), PathBuf>>,
}

/// The file that `require(name)` means in `user`: from its folder, or else from one above it.
pub(crate) fn module_file(
    user: &Path,
    name: &str,
    folder: Option<&Path>,
) -> Result<PathBuf, String> {
    let name = format!("{}.luau", name.strip_suffix(".luau").unwrap_or(name).replace('\\', "/"));
    let is_anchored = name.starts_with("./") || name.starts_with("../");
    let is_inside =
        |file: &Path| folder.is_none_or(|folder| plain(file).starts_with(plain(folder)));
    let above = user.ancestors().skip(2).take_while(|it| !is_anchored && is_inside(it));
    let mut candidates = user.parent().into_iter().chain(above).map(|folder| folder.join(&name));
    let found = candidates.find_map(|file| locate(&file));
    match found.map(|file| plain(&file)) {
        Some(file) if is_inside(&file) => Ok(file),
        Some(_) => Err(format!(
            "{name} lies outside the game's folder, which is the nearest with a {}",
            GameFile::NAME
        )),
        None => Err(format!("there is no module {name}")),
    }
}

/// One spelling for each file.
pub(super) fn plain(file: &Path) -> PathBuf {
    match file.to_str().and_then(|text| text.split_once(':')) {
        Some((source, rest)) if !is_on_disk(file) => {
            format!("{source}:/{}", source::plain_steps(rest)).into()
        }
        _ => real_path(file),
    }
}

/// The file of the script that has called the running function.
pub(super) fn calling_file(lua: &Lua) -> Option<PathBuf> {
    let source_at =
        |level| lua.inspect_stack(level, |frame| frame.source().source.map(|it| it.into_owned()));
    (1..).map_while(source_at).find_map(|source| Some(source?.strip_prefix('@')?.into()))
}

pub(super) fn error_of(problem: &Diagnostic) -> Error {
    let file = problem.file.as_deref().unwrap_or(Path::new("")).display();
    Error::runtime(match problem.position {
        Some(at) => format!("{file}:{}: {}", at.line, problem.message),
        None => format!("{file}: {}", problem.message),
    })
}

impl Modules {
    pub fn new(lua: &Lua, folder: Option<PathBuf>) -> mlua::Result<Self> {
        let sharing = lua.create_table_from([("__index", lua.globals())])?;
        sharing.set_readonly(true);
        Ok(Self { folder, all: RefCell::default(), sharing, meant: RefCell::default() })
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.all.borrow().keys().cloned().collect()
    }

    /// Whether some file has returned this very table.
    pub fn has_returned(&self, table: &Table) -> bool {
        let is_it =
            |it: &Module| matches!(&it.state, State::Returned(Value::Table(own)) if own == table);
        self.all.borrow().values().any(is_it)
    }

    pub fn require(&self, lua: &Lua, name: &str) -> mlua::Result<Value> {
        let user = calling_file(lua).unwrap_or_default();
        let file = module_file(&user, name, self.folder.as_deref()).map_err(Error::runtime)?;
        let mut all = self.all.borrow_mut();
        let users = &mut all.entry(file.clone()).or_default().users;
        if !users.contains(&user) {
            users.push(user);
        }
        drop(all);
        self.value_of(lua, &file)
    }

    /// What the file returns. Its path is a [`plain`] one.
    pub fn value_of(&self, lua: &Lua, file: &Path) -> mlua::Result<Value> {
        match &self.all.borrow_mut().entry(file.to_owned()).or_default().state {
            State::Returned(value) => return Ok(value.clone()),
            State::Running => {
                return Err(Error::runtime(format!("{} requires itself", file.display())));
            }
            State::NotRun => {}
        }
        let began = Moment::now();
        let code = self.fetch(file).map_err(|problem| error_of(&problem))?;
        for literal in code.literals.iter().filter(|literal| literal.used == Use::Loaded) {
            let meant = self.file_meant(file, &literal.text);
            with_game(|game| game.preload(&meant.to_string_lossy()));
        }
        began.excuse_until(Moment::now());
        self.set_state(file, State::Running);
        let value = self.run(lua, file, &code);
        self.set_state(file, value.clone().map_or(State::NotRun, State::Returned));
        value
    }

    pub fn run(&self, lua: &Lua, file: &Path, code: &ScriptCode) -> mlua::Result<Value> {
        let globals = lua.create_table()?;
        globals.set_metatable(Some(self.sharing.clone()))?;
        // Luau then looks the libraries' functions up once, and not at every call.
        globals.set_safeenv(true);
        let chunk = lua.load(&code.bytecode[..]).set_mode(ChunkMode::Binary);
        let chunk = chunk.set_name(format!("@{}", file.display())).set_environment(globals);
        // A thread that has failed still knows its line, which an error of memory does not name.
        let thread = lua.create_thread(chunk.into_function()?)?;
        match thread.resume(()) {
            Ok(_) if thread.is_resumable() => {
                Err(Error::runtime(format!("{} waits while it is loaded", file.display())))
            }
            Err(error) if let Some((file, line)) = raw::place_of(&thread) => {
                Err(error.context(format!("{file}:{line}: ")))
            }
            outcome => outcome,
        }
    }

    /// Lets go of what the file has returned.
    pub fn forget(&self, file: &Path) {
        self.set_state(file, State::NotRun);
    }

    fn set_state(&self, file: &Path, state: State) {
        self.all.borrow_mut().entry(file.to_owned()).or_default().state = state;
    }

    fn fetch(&self, file: &Path) -> Result<Arc<ScriptCode>, Diagnostic> {
        let handle = with_game(|game| {
            let handle = game.assets().load::<ScriptCode>(file);
            if handle.state() == LoadState::Loading {
                game.assets().wait();
            }
            handle
        });
        let code = match &handle {
            Some(handle) => handle.get().ok_or_else(|| Diagnostic::first_of(handle.diagnostics())),
            None => load_now(file).map(|loaded| loaded.data),
        };
        let mut all = self.all.borrow_mut();
        let module = all.entry(file.to_owned()).or_default();
        (module.handle, module.code) = (handle, code.as_ref().ok().cloned());
        code
    }

    /// Forgets what the files that have changed returned, and those that require them. Returns them all.
    pub fn forget_changed(&self) -> Vec<PathBuf> {
        let mut all = self.all.borrow_mut();
        let has_changed = |module: &Module| {
            let latest = module.handle.as_ref().and_then(Handle::get);
            latest.is_some_and(|new| module.code.as_ref().is_none_or(|old| !Arc::ptr_eq(old, &new)))
        };
        let mut stale: Vec<_> =
            all.iter().filter(|it| has_changed(it.1)).map(|it| it.0.clone()).collect();
        let mut next = 0;
        while let Some(module) = stale.get(next).map(|file| all.entry(file.clone()).or_default()) {
            (module.state, module.code) =
                (State::NotRun, module.handle.as_ref().and_then(Handle::get));
            for user in &module.users {
                if !stale.contains(user) {
                    stale.push(user.clone());
                }
            }
            next += 1;
        }
        stale
    }

    /// The file that `script` means by `path`: from its own folder, the scene's, or the game's.
    pub fn file_meant(&self, script: &Path, path: &str) -> PathBuf {
        let key = (script.to_owned(), path.to_owned());
        if let Some(known) = self.meant.borrow().get(&key) {
            return known.clone();
        }
        if path.is_empty() || !is_on_disk(Path::new(path)) {
            return path.into();
        }
        let scene = with_game(|game| game.scene().folder().map(Path::to_owned)).flatten();
        let folders = [script.parent(), scene.as_deref(), self.folder.as_deref()];
        let mut candidates =
            folders.into_iter().flatten().map(|folder| folder.join(path.replace('\\', "/")));
        // Only files that exist are remembered, so made-up names fill no memory.
        match candidates.clone().find_map(|file| locate(&file)) {
            Some(file) => self.meant.borrow_mut().entry(key).or_insert(file).clone(),
            None => candidates.next().unwrap_or_else(|| path.into()),
        }
    }
}
