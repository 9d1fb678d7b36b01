//! Materials in files of their own.

mod document;
mod fields;
mod import;

pub use document::MaterialDocument;
pub(crate) use import::MaterialFiles;
