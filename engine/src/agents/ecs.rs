//! The ecs agent.
