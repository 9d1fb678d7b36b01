//! Keeping a plugin's panic from taking the editor, and its unsaved work, along.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::LaneError;

/// Turns a panic into an error.
#[doc(hidden)]
pub fn contain<T>(work: impl FnOnce() -> Result<T, LaneError>) -> Result<T, LaneError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Err(LaneError::Failed(format!("it panicked: {}", text.unwrap_or("no message"))))
    })
}
