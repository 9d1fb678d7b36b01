//! The editor.

pub mod cli;
