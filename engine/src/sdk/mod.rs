//! What a game or an editor drives.
