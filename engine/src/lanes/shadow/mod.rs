//! The shadow agent's strategies.
