//! The asset agent's strategies.
