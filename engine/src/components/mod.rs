//! The built-in components.

mod animator;
mod audio;
mod blockout;
mod budget;
mod camera;
mod collider;
mod collision_layer;
mod drawn;
mod drawn_index;
mod environment;
mod generated;
mod geometry;
mod hierarchy;
mod importance;
mod joint;
mod light;
mod material;
mod material_file;
mod mesh;
mod model;
mod name;
mod particles;
mod parts;
mod pose;
mod prefab;
mod propagate;
mod resolve;
mod rigid_body;
mod screen;
mod script;
mod step_height;
mod terrain;
mod tint;
mod transform;
mod upright_body;
mod visibility;

pub use animator::{Animator, ClipEnded};
pub use audio::{AudioListener, AudioSource, SoundTrigger};
pub use blockout::{Blockout, BlockoutOperation, BlockoutShape};
pub(crate) use blockout::{BlockoutResolver, Precedence};
pub use budget::{Budget, BudgetRule};
pub use camera::{Camera, CameraProjection};
pub use collider::{Collider, ColliderShape};
pub use collision_layer::CollisionLayer;
pub use drawn::Drawn;
#[doc(hidden)]
pub use drawn_index::DrawnIndex;
pub use environment::Environment;
pub use geometry::Geometry;
pub use hierarchy::{Children, Parent};
pub use importance::Importance;
pub use joint::{Joint, JointKind};
pub use light::{Light, LightKind};
pub use material::Material;
pub use material_file::MaterialFile;
pub use mesh::{Mesh, Shape};
pub use model::{Model, ModelImport};
pub use name::Name;
pub use particles::Particles;
pub(crate) use parts::{ModelPart, OpenModel, Piece};
pub(crate) use pose::{Driven, Key, Pose, Posing};
pub use prefab::Prefab;
pub(crate) use propagate::Propagation;
pub(crate) use resolve::GeometryResolver;
pub use rigid_body::{BodyKind, RigidBody};
pub use screen::{
    OnScreen, ScreenAnchor, ScreenBar, ScreenButton, ScreenImage, ScreenMenu, ScreenText,
};
pub use script::Script;
pub use step_height::StepHeight;
pub(crate) use terrain::TerrainResolver;
pub use terrain::{Terrain, TerrainLayer};
pub(crate) use tint::{PrefabDepth, Tint, Tinting};
pub use transform::{GlobalTransform, Transform};
pub(crate) use upright_body::UprightBody;
#[doc(hidden)]
pub use visibility::Concealed;
pub use visibility::Visibility;

use crate::reflect::ComponentRegistry;

/// The components that every scene may hold.
pub fn builtin_registry() -> ComponentRegistry {
    let mut registry = ComponentRegistry::new();
    registry.register::<Animator>();
    registry.register::<AudioListener>();
    registry.register::<AudioSource>();
    registry.register::<Blockout>();
    registry.register::<Budget>();
    registry.register::<Camera>();
    registry.register::<Collider>();
    registry.register::<CollisionLayer>();
    registry.register::<Environment>();
    registry.register::<Importance>();
    registry.register::<Joint>();
    registry.register::<Light>();
    registry.register::<Material>();
    registry.register::<MaterialFile>();
    registry.register::<Mesh>();
    registry.register::<Model>();
    registry.register::<ModelImport>();
    registry.register::<OnScreen>();
    registry.register::<Particles>();
    registry.register::<Prefab>();
    registry.register::<RigidBody>();
    registry.register::<ScreenBar>();
    registry.register::<ScreenButton>();
    registry.register::<ScreenImage>();
    registry.register::<ScreenMenu>();
    registry.register::<ScreenText>();
    registry.register::<Script>();
    registry.register::<StepHeight>();
    registry.register::<Terrain>();
    registry.register::<Transform>();
    registry.register::<Visibility>();
    registry
}
