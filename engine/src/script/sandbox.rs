//! One Luau machine, with nothing in it that reaches files, the network or other programs.

use std::path::PathBuf;
use std::rc::Rc;

use mlua::{Lua, Nil};

use super::calls::Caller;
use super::classes::Classes;
use super::entities::Entities;
use super::limits::{self, Ticking};
use super::modules::Modules;
use super::{api, raw};

pub(super) struct Sandbox {
    pub caller: Caller,
    pub modules: Rc<Modules>,
    pub lua: Lua,
    _ticking: Ticking,
}

impl Sandbox {
    /// `folder` is the game's, and `seed` where `math.random` starts.
    pub fn new(folder: Option<PathBuf>, seed: u32) -> mlua::Result<Self> {
        let (lua, _ticking) = (Lua::new(), Ticking::start()?);
        // These run text or bytecode that was never checked, or reach into other files' globals.
        for name in ["loadstring", "getfenv", "setfenv"] {
            lua.globals().raw_set(name, Nil)?;
        }
        let modules = Rc::new(Modules::new(&lua, folder)?);
        lua.set_app_data(Rc::clone(&modules));
        lua.set_app_data(Rc::new(Classes::new(&lua)?));
        lua.set_app_data(Rc::new(Entities::new(
            &lua,
            api::entity_metatable(&lua)?,
            api::component_maker(&lua)?,
        )?));
        api::install(&lua)?;
        lua.load("math.randomseed(...)").call::<()>(seed >> 1)?;
        lua.sandbox(true)?;
        lua.set_memory_limit(limits::MOST_BYTES)?;
        raw::watch_time(&lua)?;
        Ok(Self { caller: Caller::new(&lua)?, modules, lua, _ticking })
    }
}
