//! What a prefab or a model gives to each of its instances.

use std::sync::Arc;

use crate::components::PrefabDepth;
use crate::reflect::{ComponentType, Value};

/// One entity of a prefab, with whole paths, or one node of a model.
pub(super) struct Template {
    pub spelling: Box<str>,
    pub name: Option<Arc<str>>,
    /// The name and text of each component that this program does not know.
    pub unknown: Vec<(String, String)>,
    pub parent: Option<Box<str>>,
    /// How many instances it will lie within, the one that places it included.
    pub depth: PrefabDepth,
    pub components: Vec<(ComponentType, Value)>,
    pub part: Option<PartOrigin>,
}

/// The node of a model that a template comes from.
pub(super) struct PartOrigin {
    pub node: Arc<str>,
    /// Whether a prefab that holds the model sets anything on it.
    pub is_changed: bool,
}
