//! The real editor, driven by gestures, and the real program, driven by its command line.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod arranging;
mod building;
mod check;
mod command_line;
mod control_room;
mod driver;
mod editing;
mod extending;
mod files;
mod games;
mod hands;
mod inspector;
mod level_tools;
mod measuring;
mod models;
mod monkey;
mod outputs;
mod playing;
mod scenes;
mod shipping;
mod typing;
mod welcome;
