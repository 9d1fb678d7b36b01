//! The audio agent's strategies.
