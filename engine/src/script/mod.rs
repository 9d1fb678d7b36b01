//! Luau scripts: their files, the sandbox that they run in, and what they can reach.

mod api;
mod calls;
mod classes;
mod code;
mod convert;
mod definitions;
mod entities;
mod fields;
mod lending;
mod limits;
mod literals;
mod modules;
mod places;
mod plain_fields;
mod prefetch;
mod raw;
mod runtime;
mod sandbox;

pub(crate) use code::{CodeFiles, ScriptCode};
pub use definitions::type_definitions;
pub(crate) use fields::FieldFiles;
pub use fields::ScriptFields;
pub(crate) use literals::{Literal, Use};
pub(crate) use modules::module_file;
pub use runtime::ScriptTime;
pub(crate) use runtime::Scripts;

/// The `tracing` target of what scripts print.
pub const PRINTED: &str = "khora::print";
