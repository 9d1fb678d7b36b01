//! Tests of the `control` layer.
