//! Behaviour from a Luau file.

use std::collections::BTreeMap;

use crate::data::Component;
use crate::reflect::{AnyValue, AssetPath};

/// Runs a Luau script while the scene plays.
#[derive(Clone, Debug, Default, PartialEq, Component)]
#[non_exhaustive]
pub struct Script {
    /// A .luau file that returns a table.
    #[field(asset = Script)]
    pub path: AssetPath,
    /// What this entity has in place of the defaults of the script's fields.
    pub values: BTreeMap<String, AnyValue>,
}
