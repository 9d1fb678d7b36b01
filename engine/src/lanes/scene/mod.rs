//! The scene agent's strategies.
