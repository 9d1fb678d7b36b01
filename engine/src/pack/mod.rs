//! A game as one program: a `khora` binary, followed by a zip archive of all that the game uses.

mod contents;
mod mach_o;
mod manifest;
mod opening;
mod portable_executable;
mod program;
#[cfg(test)]
mod tests;
mod writing;

pub use contents::Contents;
pub use opening::PackedGame;
pub use writing::Packed;
