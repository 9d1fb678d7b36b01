//! The scene document and its projection into a world.
//!
//! The document's text is the truth. An edit replaces the text of the entities that it touches and
//! of no others, so saving loses nothing and undoing restores the bytes.

mod copy;
mod document;
mod edit;
mod error;
mod exchange;
mod file;
mod folder;
mod format;
mod game_file;
mod history;
mod id;
mod index;
mod journal;
mod limits;
mod load;
mod material;
mod merge;
mod moving;
mod names;
mod nodes;
mod outline;
mod overrides;
mod parents;
mod parts;
mod prefab;
mod projection;
mod references;
mod remarks;
mod restructure;
mod save;
mod simulated;
mod stencil;
mod template;
mod terrain;
mod text;
mod written;

pub use document::Document;
pub use edit::Edit;
pub use error::{EditError, SaveError};
pub use format::FORMAT_VERSION;
pub use format::value::value_from_ron;
pub use format::write::value_to_ron;
#[doc(hidden)]
pub use game_file::GameFile;
pub use id::EntityId;
pub use index::{Change, Revision};
pub use journal::{Journal, Recovery};
pub(crate) use limits::ENTITIES as MOST_ENTITIES;
#[doc(hidden)]
pub use material::MaterialDocument;
pub(crate) use material::MaterialFiles;
pub use merge::{MergeError, Side};
#[doc(hidden)]
pub use moving::FileMove;
pub use projection::Projection;
pub(crate) use remarks::Remark;
pub(crate) use stencil::{SpawnedId, Stencil};
