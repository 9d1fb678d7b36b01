//! Finishing a change although a component's own code panics in the middle of it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Holds a panic back until the world is whole again.
#[derive(Default)]
#[must_use]
pub(super) struct HeldPanic(Option<Box<dyn Any + Send>>);

impl HeldPanic {
    /// Runs `work`, and keeps its panic unless one is held already.
    #[inline]
    pub fn catch(&mut self, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            match self.0 {
                None => self.0 = Some(panic),
                // Dropping it would run foreign code once more.
                Some(_) => std::mem::forget(panic),
            }
        }
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.0.is_some()
    }

    /// Lets the panic go on, if there was one.
    #[inline]
    pub fn resume(self) {
        if let Some(panic) = self.0 {
            resume_unwind(panic);
        }
    }

    /// Ends the panic here. Its hook has reported it.
    pub fn dismiss(self) {
        std::mem::forget(self.0);
    }
}
