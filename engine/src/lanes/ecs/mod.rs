//! The ecs agent's strategies.
