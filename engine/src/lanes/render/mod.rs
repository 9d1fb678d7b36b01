//! The render agent's strategies.
