//! Tests of the `sdk` layer.
