//! The machine: graphics, sound, sensors and the file system.

pub mod audio;
pub(crate) mod cache;
pub mod files;
pub mod gpu;
pub mod sensors;
pub mod watch;
