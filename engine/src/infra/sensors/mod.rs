//! Temperature, battery and load.
