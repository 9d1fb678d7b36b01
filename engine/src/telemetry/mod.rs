//! Measurements on their way from the frame to the DCC.
