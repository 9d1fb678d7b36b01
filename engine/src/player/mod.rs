//! A window and its input, for games.
