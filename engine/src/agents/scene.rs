//! The scene agent.
