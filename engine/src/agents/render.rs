//! The render agent.
