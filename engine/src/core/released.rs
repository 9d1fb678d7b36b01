//! What the first release knew by name. Files and programs made for it rely on these lists, so
//! they never change.

use super::{AgentId, ExecutionPhase};

/// A plugin's agent of one of these names takes that agent's place; any other name was free. A
/// theme's first colours are theirs, in this order.
pub(crate) const AGENTS: [AgentId; 7] = [
    AgentId::RENDER,
    AgentId::SHADOW,
    AgentId::PHYSICS,
    AgentId::AUDIO,
    AgentId::ASSET,
    AgentId::SCENE,
    AgentId::ECS,
];

/// In its scenes, any other name could stand for a plugin's component, of any shape.
pub(crate) const COMPONENTS: [&str; 17] = [
    "AudioListener",
    "AudioSource",
    "Budget",
    "Camera",
    "Collider",
    "Environment",
    "Light",
    "Material",
    "Mesh",
    "Model",
    "Prefab",
    "RigidBody",
    "Spawner",
    "Spinner",
    "Transform",
    "Visibility",
    "Walker",
];

/// The weight that an agent has by its name alone, if it states none.
pub(crate) fn weight(agent: AgentId, phase: ExecutionPhase) -> f32 {
    match (phase, agent) {
        (ExecutionPhase::Boot, AgentId::ASSET)
        | (ExecutionPhase::Menu, AgentId::AUDIO | AgentId::ASSET) => 4.0,
        (ExecutionPhase::Editing, AgentId::RENDER) => 1.5,
        (ExecutionPhase::Simulation, AgentId::PHYSICS) => 100.0,
        _ => 1.0,
    }
}
