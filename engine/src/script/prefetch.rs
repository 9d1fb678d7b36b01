//! An update follows pointers from its instance to its entity and on to a component. With thousands
//! of entities each of those is a wait for memory, unless it was asked for a few calls earlier.

use mlua::{Table, Value};

/// How many entities ahead.
pub(super) const DISTANCE: usize = 6;

/// The addresses of those three. Luau never moves an object, and they are never read through.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint([usize; 3]);

impl Footprint {
    pub fn of(instance: &Table) -> mlua::Result<Self> {
        let entity: Value = instance.raw_get("entity")?;
        let transform = entity.as_table().map(|it| it.raw_get::<Value>("Transform")).transpose()?;
        let parts = [
            instance.to_pointer(),
            entity.to_pointer(),
            transform.unwrap_or_default().to_pointer(),
        ];
        Ok(Self(parts.map(|part| part.addr())))
    }

    #[inline]
    pub fn prefetch(self) {
        for address in self.0 {
            prefetch(address);
            // A table may lie across two lines of the cache.
            prefetch(address + 40);
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "the standard library has no safe prefetch")]
#[inline]
fn prefetch(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: it is a hint that faults at no address, and every such CPU has SSE.
    unsafe { _mm_prefetch(std::ptr::without_provenance(address), _MM_HINT_T0) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: usize) {}
