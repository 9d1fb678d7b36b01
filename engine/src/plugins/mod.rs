//! Built-in behaviours, written on the SDK alone.
