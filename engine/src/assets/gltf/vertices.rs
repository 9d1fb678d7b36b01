//! A primitive's attributes, compressed or not.

use std::ops::RangeInclusive;

use glam::Vec4;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::draco::Draco;
use super::{File, Result, follow};

pub(super) struct Attributes<'a, 'file> {
    pub file: &'a File<'file>,
    pub primitive: &'a Primitive,
    draco: Option<Draco>,
}

impl<'a, 'file> Attributes<'a, 'file> {
    pub fn of(file: &'a File<'file>, primitive: &'a Primitive) -> Result<Self> {
        Ok(Self { file, primitive, draco: Draco::of(file, primitive)? })
    }

    /// Draco gives a strip's triangles as a list.
    pub fn mode(&self, stated: Mode) -> Mode {
        if self.draco.is_some() && stated == Mode::TriangleStrip { Mode::Triangles } else { stated }
    }

    pub fn indices(&self) -> Result<Option<Vec<u32>>> {
        if let Some(draco) = &self.draco {
            return Ok(draco.indices());
        }
        let Some(index) = self.primitive.indices else { return Ok(None) };
        let indices = self.file.accessor(index, 1..=1)?;
        self.file.allowance.reserve(indices.count, 16)?;
        indices.integers().map(Some)
    }

    pub fn open(
        &self,
        semantic: Semantic,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'a>>> {
        let is_fraction = matches!(semantic, Semantic::Colors(_) | Semantic::Weights(_));
        let name = semantic.to_string();
        let Some(&index) = self.primitive.attributes.get(&Checked::Valid(semantic)) else {
            return Ok(None);
        };
        let decoded = self.draco.as_ref().map(|it| it.open(self.file, &name, widths.clone()));
        let accessor = match decoded.transpose()?.flatten() {
            Some(decoded) => decoded,
            None => self.file.accessor(index, widths)?,
        };
        let is_normalized = follow(&self.file.root.accessors, index, "accessors")?.normalized;
        Ok(Some(if is_fraction || is_normalized { accessor.normalized() } else { accessor }))
    }
}

/// The vertices of a primitive that its indices use.
pub(super) struct Vertices<'a, 'file> {
    pub attributes: &'a Attributes<'a, 'file>,
    pub used: Vec<u32>,
}

impl Vertices<'_, '_> {
    /// An attribute of each, or nothing if the primitive lacks it.
    pub fn read<T>(
        &self,
        semantic: Semantic,
        widths: RangeInclusive<usize>,
        make: impl Fn(Vec4) -> T,
    ) -> Result<Vec<T>> {
        let name = semantic.to_string();
        (self.attributes.open(semantic, widths))
            .and_then(|found| found.map_or(Ok(Vec::new()), |found| found.gather(&self.used, make)))
            .map_err(|cause| format!("{name}: {cause}"))
    }
}
