//! Tests of the `scene` layer.
