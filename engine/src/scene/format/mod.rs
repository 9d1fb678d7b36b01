//! The scene format: what the text means, and how to change it and nothing else.

mod entry;
mod findings;
pub(super) mod patch;
pub(super) mod record;
mod respell;
mod sheet;
mod split;
mod style;
mod update;
pub(super) mod value;
pub(super) mod write;

pub(super) use entry::{Entry, Place, Snippet, type_of};
pub(super) use findings::Findings;
pub(super) use respell::Respell;
pub(super) use sheet::Sheet;

/// The newest version of the format, and the one that new scenes have.
pub const FORMAT_VERSION: u32 = 1;

pub(super) const NAME: &str = "name";
pub(super) const PARENT: &str = "parent";
pub(super) const ORDER: &str = "order";
pub(super) const COMPONENTS: &str = "components";
pub(super) const PREFAB: &str = "Prefab";
pub(super) const TRANSFORM: &str = "Transform";

/// An entity's fields, in the order in which they are written.
const ENTITY_FIELDS: [&str; 4] = [NAME, PARENT, ORDER, COMPONENTS];
