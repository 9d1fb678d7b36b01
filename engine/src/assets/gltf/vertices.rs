//! A primitive's attributes.

use std::ops::RangeInclusive;

use glam::Vec4;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::{File, Result};

pub(super) fn open<'a>(
    file: &'a File<'_>,
    primitive: &Primitive,
    semantic: Semantic,
    widths: RangeInclusive<usize>,
) -> Result<Option<Accessor<'a>>> {
    let is_fraction = matches!(semantic, Semantic::Colors(_) | Semantic::Weights(_));
    let Some(index) = primitive.attributes.get(&Checked::Valid(semantic)) else { return Ok(None) };
    let accessor = file.accessor(*index, widths)?;
    Ok(Some(if is_fraction { accessor.normalized() } else { accessor }))
}

/// The vertices of a primitive that its indices use.
pub(super) struct Vertices<'a, 'file> {
    pub file: &'a File<'file>,
    pub primitive: &'a Primitive,
    pub used: Vec<u32>,
}

impl Vertices<'_, '_> {
    /// An attribute of each, or nothing if the primitive lacks it.
    pub(super) fn read<T>(
        &self,
        semantic: Semantic,
        widths: RangeInclusive<usize>,
        make: impl Fn(Vec4) -> T,
    ) -> Result<Vec<T>> {
        let name = semantic.to_string();
        let accessor = open(self.file, self.primitive, semantic, widths);
        accessor
            .and_then(|found| found.map_or(Ok(Vec::new()), |found| found.gather(&self.used, make)))
            .map_err(|cause| format!("{name}: {cause}"))
    }
}
