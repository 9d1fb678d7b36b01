//! The shadow agent.
