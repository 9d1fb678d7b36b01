//! Components as named, described values.
