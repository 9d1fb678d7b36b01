//! The physics agent.
