//! The released manual's plugin, which lacks the line of documentation that a crate needs.

include!("float.rs");
