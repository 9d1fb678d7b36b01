//! Lends the game to the functions that Luau calls, which outlive any one frame.

#![allow(unsafe_code, reason = "a borrow cannot be carried through Luau's C functions")]

use std::cell::Cell;
use std::ptr::NonNull;

use crate::game::GameWorld;

type Pointer = Option<NonNull<GameWorld<'static>>>;

thread_local! {
    static LENT: Cell<Pointer> = const { Cell::new(None) };
}

/// Puts its pointer back, also when a panic or one of Luau's errors unwinds.
struct Restore(Pointer);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        LENT.set(self.0);
    }
}

/// Lets [`with_game`] reach `game` while `work` runs.
pub(super) fn lend<T>(game: &mut GameWorld<'_>, work: impl FnOnce() -> T) -> T {
    let _restore = Restore(LENT.replace(Some(NonNull::from(game).cast())));
    work()
}

/// Gives `work` the game, unless none is lent or an outer call is using it.
#[inline]
pub(super) fn with_game<T>(work: impl FnOnce(&mut GameWorld<'_>) -> T) -> Option<T> {
    let taken = Restore(LENT.take());
    // SAFETY: a pointer is there only while `lend`, further up this thread's stack, holds the one
    // reference that it came from. It has been taken out, so no other call has it meanwhile. `work`
    // must accept any lifetime, so it can neither keep the game nor put anything shorter into it.
    Some(work(unsafe { taken.0?.as_mut() }))
}
