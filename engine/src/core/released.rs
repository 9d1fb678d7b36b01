//! What the first release knew by name. Files and programs made for it rely on these lists, so
//! they never change.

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
