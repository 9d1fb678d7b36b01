//! Models, textures and sounds, loaded in the background and shared.
