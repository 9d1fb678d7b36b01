//! The asset agent.
