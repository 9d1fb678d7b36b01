//! The engine's integration tests, in one binary because each binary costs a link.
#![allow(clippy::unwrap_used, reason = "a failed unwrap fails the test, in helpers too")]

mod assets;
mod audio;
mod control;
mod data;
mod physics;
mod render;
mod scene;
mod sdk;
mod support;
