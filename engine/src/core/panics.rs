//! Keeping a plugin's panic from taking the editor, and its unsaved work, along.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::LaneError;

/// Turns a panic into an error.
#[doc(hidden)]
pub fn contain<T>(work: impl FnOnce() -> Result<T, LaneError>) -> Result<T, LaneError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(LaneError::Failed(format!("it panicked: {}", panic_text(&*payload))))
    })
}

pub(crate) fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
