//! The scene document and its projection into a world.
