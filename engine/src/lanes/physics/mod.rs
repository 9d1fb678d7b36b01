//! The physics agent's strategies.
