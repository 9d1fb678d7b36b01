//! The audio agent.
