//! Tests of the `assets` layer.
