//! The sound output device.
