//! Scenes written out as glTF.
