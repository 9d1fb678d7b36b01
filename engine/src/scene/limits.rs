//! How large a scene may be. Each limit is far above real use, and bounds memory or the stack.

/// The size of a scene file, in bytes.
pub(super) const FILE_BYTES: u64 = 512 << 20;
/// The text of one entity, in bytes.
pub(super) const ENTITY_BYTES: usize = 4 << 20;
/// Entities in a scene, those inside its prefabs included.
pub(crate) const ENTITIES: usize = 2_000_000;
/// Brackets inside brackets.
pub(super) const VALUE_DEPTH: usize = 128;
/// The entities on the way from a root to a leaf, both included.
pub(super) const PARENT_DEPTH: usize = 1024;
/// Entities in one prefab, those inside its own prefabs included.
pub(super) const PREFAB_ENTITIES: usize = 200_000;
/// Prefabs inside prefabs.
pub(super) const PREFAB_DEPTH: usize = 32;
/// Problems reported for one file; the rest are counted.
pub(super) const DIAGNOSTICS: usize = 200;
/// Notices of what edits could not keep, until they are taken.
pub(super) const NOTICES: usize = 8;
