//! Calls into scripts. Each has a thread of Luau's to itself, so that `game.wait` suspends it alone.

use std::path::{Path, PathBuf};

use mlua::{Function, IntoLuaMulti, Lua, RegistryKey, Thread};

use super::limits::{self, MOST_BYTES};
use super::raw::{self, CallEnd};
use crate::assets::locate;
use crate::core::{Diagnostic, Position};

const LONGEST_CAUSE: usize = 2000;

/// Why a call has failed, and where.
pub(super) struct Fault {
    cause: String,
    place: Option<(PathBuf, u32)>,
    /// It has run out of time or memory, as the script's other entities would too.
    pub is_past_a_limit: bool,
}

impl Fault {
    pub fn new(error: &mlua::Error, thread: Option<&Thread>) -> Self {
        let chain = || std::iter::successors(Some(error), |error| error.parent());
        let root = chain().last().unwrap_or(error);
        let in_modules = chain().filter_map(|error| match error {
            mlua::Error::WithContext { context, .. } => Some(split_place(context)?.0),
            _ => None,
        });
        let own = || thread.and_then(raw::place_of).map(|(file, line)| (file.into(), line));
        let mut place = in_modules.last().or_else(own);
        let mut cause = match error {
            mlua::Error::CallbackError { cause, .. }
                if matches!(**cause, mlua::Error::BadArgument { .. }) =>
            {
                cause.to_string()
            }
            _ => match root {
                mlua::Error::RuntimeError(text) => text.clone(),
                other => other.to_string(),
            },
        };
        cause.truncate(cause.find("\nstack traceback:").unwrap_or(cause.len()));
        cause.truncate(cause.floor_char_boundary(LONGEST_CAUSE));
        if let Some((own, rest)) = split_place(&cause) {
            (place, cause) = (Some(own), rest.to_owned());
        }
        let limit = match root {
            mlua::Error::MemoryError(_) => {
                Some(format!("scripts have used up their {} MB of memory", MOST_BYTES >> 20))
            }
            _ if limits::is_overdue() => {
                Some("it has run for most of a second without returning; an endless loop needs a game.wait()".into())
            }
            _ => None,
        };
        Self { is_past_a_limit: limit.is_some(), cause: limit.unwrap_or(cause), place }
    }

    pub fn of_slow_frame() -> Self {
        let cause = "its entities have taken more than 5 seconds in one frame".into();
        Self { cause, place: None, is_past_a_limit: true }
    }

    /// It is put down to `script` if it has no place of its own. `prefix` goes before the cause.
    pub fn worded(&self, script: &Path, prefix: &str) -> Diagnostic {
        let named = format!("{}: ", script.display());
        let cause = self.cause.strip_prefix(&named).unwrap_or(&self.cause);
        let problem = Diagnostic::error(format!("{prefix}{cause}"));
        match &self.place {
            Some((file, line)) => problem.in_file(file).at(Position { line: *line, column: 1 }),
            None => problem.in_file(script),
        }
    }
}

/// Luau begins a message with `file:line: `.
fn split_place(message: &str) -> Option<((PathBuf, u32), &str)> {
    let (place, rest) = message.split_once(": ")?;
    let (file, line) = place.rsplit_once(':')?;
    Some(((locate(Path::new(file))?, line.parse().ok()?), rest))
}

/// A call that waits, and for how many seconds.
pub(super) type Suspended = (Thread, f64);
pub(super) type Outcome = Result<Option<Suspended>, Fault>;

pub(super) struct Caller {
    /// One that is in no call.
    spare: Option<Thread>,
    /// What a new one starts with.
    idle: Function,
}

impl Caller {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self { spare: None, idle: lua.create_function(|_, ()| Ok(()))? })
    }

    fn thread(&mut self, lua: &Lua) -> Result<&Thread, Fault> {
        match &mut self.spare {
            Some(thread) => Ok(thread),
            none => Ok(none
                .insert(lua.create_thread(self.idle.clone()).map_err(|it| Fault::new(&it, None))?)),
        }
    }

    pub fn call(
        &mut self,
        lua: &Lua,
        function: &Function,
        arguments: impl IntoLuaMulti,
    ) -> Outcome {
        limits::begin_call();
        let thread = self.thread(lua)?;
        let end = match thread.reset(function.clone()) {
            Ok(()) => resume(thread, arguments),
            Err(error) => CallEnd::Failed(error),
        };
        self.conclude(end)
    }

    #[inline]
    pub fn update(&mut self, lua: &Lua, keys: [&RegistryKey; 2], seconds: f64) -> Outcome {
        limits::begin_call();
        match raw::call_update(lua, self.thread(lua)?, keys, seconds) {
            CallEnd::Returned => Ok(None),
            end => self.conclude(end),
        }
    }

    pub fn go_on(&mut self, thread: Thread) -> Outcome {
        limits::begin_call();
        let end = resume(self.spare.insert(thread), ());
        self.conclude(end)
    }

    fn conclude(&mut self, end: CallEnd) -> Outcome {
        match end {
            CallEnd::Returned => Ok(None),
            CallEnd::Waiting(seconds) => Ok(self.spare.take().map(|thread| (thread, seconds))),
            CallEnd::Failed(error) => Err(Fault::new(&error, self.spare.take().as_ref())),
        }
    }
}

fn resume(thread: &Thread, arguments: impl IntoLuaMulti) -> CallEnd {
    match thread.resume::<mlua::Value>(arguments) {
        Ok(given) if thread.is_resumable() => {
            CallEnd::Waiting(super::convert::number_of(&given).unwrap_or(0.0))
        }
        Ok(_) => CallEnd::Returned,
        Err(error) => CallEnd::Failed(error),
    }
}
