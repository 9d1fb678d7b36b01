//! The three things that run for every entity in every frame, on Luau's C API: calling `update`,
//! reading or writing a plain field, and checking the time. Through mlua they take four times as long.

#![allow(unsafe_code, reason = "Luau's C API has no safe form that is fast enough")]

use std::ffi::{CStr, c_int};

use glam::Vec3;
use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, RegistryKey, Table, Thread};

use super::limits;
use super::plain_fields::{
    Component, Plain, read_plain, read_transform, write_plain, write_transform,
};
use crate::data::Entity;

/// mlua's own userdata have the tag 0.
const COMPONENT_TAG: c_int = 1;

/// Makes every loop and call fail once the call under way is overdue.
pub(super) fn watch_time(lua: &Lua) -> mlua::Result<()> {
    unsafe extern "C-unwind" fn interrupt(state: *mut lua_State, collecting: c_int) {
        if collecting < 0 && limits::is_overdue() {
            // SAFETY: outside garbage collection Luau lets an interrupt raise an error, once it has
            // room for the message. This frame holds nothing that must be dropped.
            unsafe {
                ffi::lua_checkstack(state, 3);
                // The place is that of the loop itself, where `luaL_error` would give its caller's.
                ffi::luaL_where(state, 0);
                ffi::lua_pushstring(state, c"it runs for too long".as_ptr());
                ffi::lua_concat(state, 2);
                ffi::lua_error(state);
            }
        }
    }
    // SAFETY: the state is live, and mlua sets this callback only when it is asked to.
    unsafe { lua.exec_raw((), |state| (*ffi::lua_callbacks(state)).interrupt = Some(interrupt)) }
}

/// The function that makes a component's userdata from an entity's bits, a place in the registry and
/// whether it is a transform. Fields that are not plain,
/// and all mistakes, go to `read` and `write`, which take the two numbers, a key and a value.
pub(super) fn component_maker(
    lua: &Lua,
    metatable: Table,
    read: Function,
    write: Function,
) -> mlua::Result<Function> {
    // SAFETY: the stack holds the three arguments. Each closure takes the top one as its upvalue and
    // is stored in the first, which is then popped; the call is protected.
    unsafe {
        lua.exec_raw((metatable, read, write), |state| {
            ffi::lua_pushcclosure(state, write_field, 1);
            ffi::lua_setfield(state, -3, c"__newindex".as_ptr());
            ffi::lua_pushcclosure(state, read_field, 1);
            ffi::lua_setfield(state, -2, c"__index".as_ptr());
            ffi::lua_setuserdatametatable(state, COMPONENT_TAG);
            ffi::lua_pushcclosure(state, make_component, 0);
        })
    }
}

unsafe extern "C-unwind" fn make_component(state: *mut lua_State) -> c_int {
    // SAFETY: Luau has called this with a live state. The block has a `Component`'s size, and Luau
    // aligns it to 8 bytes.
    unsafe {
        let component = Component {
            entity: Entity::from_bits(ffi::lua_tonumber(state, 1) as u64),
            kind: ffi::lua_tonumber(state, 2) as u32,
            is_transform: ffi::lua_toboolean(state, 3) != 0,
        };
        let block =
            ffi::lua_newuserdatataggedwithmetatable(state, size_of::<Component>(), COMPONENT_TAG);
        block.cast::<Component>().write(component);
    }
    1
}

/// A metamethod's component and key.
///
/// # Safety
/// Luau must be calling a C function with `state`, and the key lasts only until that returns.
#[inline]
unsafe fn arguments<'a>(state: *mut lua_State) -> (Component, &'a [u8]) {
    let none =
        || Component { entity: Entity::from_bits(u64::MAX), kind: u32::MAX, is_transform: false };
    // SAFETY: only `make_component` makes userdata of this tag. A string stays where it is while it
    // is on the stack.
    unsafe {
        let component = ffi::lua_touserdatatagged(state, 1, COMPONENT_TAG).cast::<Component>();
        let mut length = 0;
        let key = match ffi::lua_type(state, 2) {
            ffi::LUA_TSTRING => {
                let start = ffi::lua_tolstring(state, 2, &raw mut length);
                std::slice::from_raw_parts(start.cast(), length)
            }
            _ => &[],
        };
        (component.as_ref().copied().unwrap_or_else(none), key)
    }
}

/// Hands a metamethod's work to its upvalue.
///
/// # Safety
/// Luau must be calling one of the two closures with `state`.
unsafe fn pass_on(state: *mut lua_State, component: Component, more: c_int) -> c_int {
    // SAFETY: a C function has room for 20 more values, and this frame holds nothing to drop.
    unsafe {
        ffi::lua_settop(state, 1 + more);
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_pushnumber(state, component.entity.to_bits() as f64);
        ffi::lua_pushnumber(state, component.kind.into());
        for place in 0..more {
            ffi::lua_pushvalue(state, 2 + place);
        }
        ffi::lua_call(state, 2 + more, 1);
    }
    1
}

unsafe extern "C-unwind" fn read_field(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this closure, which has room for what it pushes.
    unsafe {
        let (component, key) = arguments(state);
        if component.is_transform
            && let Some(Vec3 { x, y, z }) = read_transform(component.entity, key)
        {
            ffi::lua_pushvector(state, x, y, z);
            return 1;
        }
        match read_plain(component, key) {
            Some(Plain::Vector(Vec3 { x, y, z })) => ffi::lua_pushvector(state, x, y, z),
            Some(Plain::Number(number)) => ffi::lua_pushnumber(state, number),
            Some(Plain::Bool(is_on)) => ffi::lua_pushboolean(state, is_on.into()),
            None => return pass_on(state, component, 1),
        }
    }
    1
}

unsafe extern "C-unwind" fn write_field(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this closure. A vector is three floats, or else null, and is read before the stack changes.
    unsafe {
        let (component, key) = arguments(state);
        let vector =
            ffi::lua_tovector(state, 3).cast::<[f32; 3]>().as_ref().map(|it| Vec3::from(*it));
        if component.is_transform
            && vector.and_then(|new| write_transform(component.entity, key, new)).is_some()
        {
            return 0;
        }
        let new = match ffi::lua_type(state, 3) {
            ffi::LUA_TVECTOR => vector.map(Plain::Vector),
            ffi::LUA_TNUMBER => Some(Plain::Number(ffi::lua_tonumber(state, 3))),
            ffi::LUA_TBOOLEAN => Some(Plain::Bool(ffi::lua_toboolean(state, 3) != 0)),
            _ => None,
        };
        match new.and_then(|new| write_plain(component, key, new)) {
            Some(()) => 0,
            None => pass_on(state, component, 2),
        }
    }
}

/// How a call has left its thread.
pub(super) enum CallEnd {
    Returned,
    /// For so many seconds.
    Waiting(f64),
    Failed(mlua::Error),
}

/// Calls `update(instance, seconds)` on a thread, unless that is in the middle of a call. All four
/// are of the one `lua`.
#[inline]
pub(super) fn call_update(
    lua: &Lua,
    thread: &Thread,
    [update, instance]: [&RegistryKey; 2],
    seconds: f64,
) -> CallEnd {
    let state = thread.state();
    // SAFETY: `thread` keeps its state alive, and `lua` the machine. A thread has room for 20 values,
    // and reading the registry raises no error whatever a key is. `lua_resume` is protected, and
    // refuses a thread that is running. After an error the top value is moved to a protected call.
    unsafe {
        ffi::lua_settop(state, 0);
        ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, update.id());
        ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, instance.id());
        ffi::lua_pushnumber(state, seconds);
        match ffi::lua_resume_(state, std::ptr::null_mut(), 2) {
            ffi::LUA_OK => CallEnd::Returned,
            ffi::LUA_YIELD => {
                let seconds = ffi::lua_tonumber(state, 1);
                ffi::lua_settop(state, 0);
                CallEnd::Waiting(seconds)
            }
            ffi::LUA_ERRMEM => CallEnd::Failed(mlua::Error::MemoryError(String::new())),
            _ => CallEnd::Failed(match lua.exec_raw((), |main| ffi::lua_xmove(state, main, 1)) {
                Ok(mlua::Value::Error(error)) => *error,
                Ok(thrown) => mlua::Error::runtime(thrown.to_string().unwrap_or_default()),
                Err(error) => error,
            }),
        }
    }
}

/// The file and the line at which a thread has stopped. It takes no memory of Luau's, which may have run out.
pub(super) fn place_of(thread: &Thread) -> Option<(String, u32)> {
    // SAFETY: `thread` keeps its state alive. A `lua_Debug` is numbers and pointers, for which zeros
    // are valid, and its `source` ends in a zero and lasts as long as the function on that stack.
    unsafe {
        let mut frame: ffi::lua_Debug = std::mem::zeroed();
        for level in 0.. {
            if ffi::lua_getinfo(thread.state(), level, c"sl".as_ptr(), &raw mut frame) == 0 {
                break;
            }
            if let Some(file) = CStr::from_ptr(frame.source).to_string_lossy().strip_prefix('@') {
                return Some((file.to_owned(), frame.currentline.max(1) as u32));
            }
        }
    }
    None
}
