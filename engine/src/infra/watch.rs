//! Changes to files on disk.
