//! The three things that run for every entity in every frame, on Luau's C API: calling `update`,
//! reading or writing a plain field, and checking the time. Through mlua they take four times as long.

#![allow(unsafe_code, reason = "Luau's C API has no safe form that is fast enough")]

use std::ffi::{CStr, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;
use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, RegistryKey, Table, Thread};

use super::lending::with_game;
use super::limits;
use crate::data::Entity;
use crate::reflect::{FieldKind, Value};

/// mlua's own userdata have the tag 0.
const COMPONENT_TAG: c_int = 1;

/// What `entity.Light` is: an entity's bits, and a place in the registry. Luau has both as numbers.
type Component = [f64; 2];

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

/// The function that makes a component's userdata from its two numbers. Fields that are not plain,
/// and all mistakes, go to `read` and `write`, which take those numbers, a key and a value.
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
        let numbers: Component = [1, 2].map(|place| ffi::lua_tonumber(state, place));
        let block =
            ffi::lua_newuserdatataggedwithmetatable(state, size_of::<Component>(), COMPONENT_TAG);
        block.cast::<Component>().write(numbers);
    }
    1
}

/// A metamethod's component and key.
///
/// # Safety
/// Luau must be calling a C function with `state`, and the key lasts only until that returns.
#[inline]
unsafe fn arguments<'a>(state: *mut lua_State) -> (Component, &'a [u8]) {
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
        (component.as_ref().copied().unwrap_or([f64::MAX; 2]), key)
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
        ffi::lua_pushnumber(state, component[0]);
        ffi::lua_pushnumber(state, component[1]);
        for place in 0..more {
            ffi::lua_pushvalue(state, 2 + place);
        }
        ffi::lua_call(state, 2 + more, 1);
    }
    1
}

#[derive(Clone, Copy)]
enum Plain {
    Bool(bool),
    Number(f64),
    Vector(Vec3),
}

/// A plugin's panic must not unwind through Luau. It happens again in the slow way, where mlua catches it.
#[inline]
fn guarded<T>(work: impl FnOnce() -> Option<Option<T>>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()??
}

#[inline]
fn read_plain([entity, kind]: Component, key: &[u8]) -> Option<Plain> {
    guarded(|| {
        with_game(|game| {
            let kind = game.registry().at(kind as usize)?;
            let fields = kind.schema().fields;
            let place = fields.iter().position(|field| field.name.as_bytes() == key)?;
            let is_plain = matches!(
                fields[place].kind,
                FieldKind::Vec3 | FieldKind::Float | FieldKind::Bool | FieldKind::Color
            );
            let entity = Some(Entity::from_bits(entity as u64)).filter(|_| is_plain)?;
            match kind.read_field(game, entity, place)? {
                Value::Vec3(vector) => Some(Plain::Vector(vector)),
                Value::Float(number) => Some(Plain::Number(number.into())),
                Value::Bool(is_on) => Some(Plain::Bool(is_on)),
                Value::Color(color) => Some(Plain::Vector(color.to_array().into())),
                _ => None,
            }
        })
    })
}

#[inline]
fn write_plain([entity, kind]: Component, key: &[u8], new: Plain) -> Option<()> {
    guarded(|| {
        with_game(|game| {
            let (world, registry) = game.world_and_registry();
            let kind = registry.at(kind as usize)?;
            let fields = kind.schema().fields;
            let place = fields.iter().position(|field| field.name.as_bytes() == key)?;
            let value = match (&fields[place].kind, new) {
                (FieldKind::Vec3, Plain::Vector(it)) if it.is_finite() => Value::Vec3(it),
                (FieldKind::Color, Plain::Vector(it)) if it.is_finite() => {
                    Value::Color(it.to_array().into())
                }
                (FieldKind::Float, Plain::Number(it)) if (it as f32).is_finite() => {
                    Value::Float(it as f32)
                }
                (FieldKind::Bool, Plain::Bool(it)) => Value::Bool(it),
                _ => return None,
            };
            kind.write_field(world, Entity::from_bits(entity as u64), place, &value).ok()
        })
    })
}

unsafe extern "C-unwind" fn read_field(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this closure, which has room for what it pushes.
    unsafe {
        let (component, key) = arguments(state);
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
    // SAFETY: Luau is calling this closure. A vector is three floats, and is read before the stack changes.
    unsafe {
        let (component, key) = arguments(state);
        let new = match ffi::lua_type(state, 3) {
            ffi::LUA_TVECTOR => {
                Some(Plain::Vector(ffi::lua_tovector(state, 3).cast::<[f32; 3]>().read().into()))
            }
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
pub(super) enum Left {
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
) -> Left {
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
            ffi::LUA_OK => Left::Returned,
            ffi::LUA_YIELD => {
                let seconds = ffi::lua_tonumber(state, 1);
                ffi::lua_settop(state, 0);
                Left::Waiting(seconds)
            }
            ffi::LUA_ERRMEM => Left::Failed(mlua::Error::MemoryError(String::new())),
            _ => Left::Failed(match lua.exec_raw((), |main| ffi::lua_xmove(state, main, 1)) {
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
