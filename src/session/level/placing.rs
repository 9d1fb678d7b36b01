//! Placing many files at once.

use std::path::PathBuf;

use glam::Affine3A;
use khora_engine::scene::{Edit, EditError, EntityId};

use crate::session::Addition;

/// The most things that one stroke or one array adds.
pub(crate) const MOST_IN_A_STROKE: usize = 5000;

pub(crate) fn too_many() -> String {
    format!("Nothing was added, as that is more than the limit of {MOST_IN_A_STROKE} at a time")
}

/// Puts each file at its pose in the group of this name. `furnish` is for a group that is new.
pub(crate) fn place_in_group(
    edit: &mut Edit<'_>,
    name: &str,
    furnish: impl FnOnce(&mut Edit<'_>, EntityId) -> Result<(), EditError>,
    placed: &[(PathBuf, Affine3A)],
) -> Result<(), EditError> {
    if placed.is_empty() {
        return Ok(());
    }
    let group = match edit.find_named(name) {
        Some(group) => group,
        None => {
            let group = edit.spawn(name, None)?;
            furnish(edit, group)?;
            group
        }
    };
    for (file, pose) in placed {
        Addition::File(file.clone()).make(edit, *pose, Some(group))?;
    }
    Ok(())
}
