//! The engine's integration tests, in one binary because each binary costs a link.
#![allow(clippy::unwrap_used, reason = "a failed unwrap fails the test, in helpers too")]

mod allocations;
mod assets;
mod audio;
mod data;
mod dcc;
mod editing;
mod field_kinds;
mod files;
mod game;
mod governor;
mod importers;
mod level;
mod lifetimes;
mod logic;
mod models;
mod ownership;
mod physics;
mod prefabs;
mod render;
mod reopening;
mod scripts;
mod soundness;
mod support;
mod undoing_files;
