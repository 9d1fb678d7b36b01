//! The built-in components.
