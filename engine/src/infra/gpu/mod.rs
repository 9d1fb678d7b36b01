//! The graphics device.
