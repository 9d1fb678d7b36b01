//! Typed reading of buffer views: every component type, interleaved or sparse.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use glam::{Mat4, Vec4};
use gltf::json::accessor::ComponentType;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::{self, Index};

use super::{File, Result, follow, known, size};

/// The most vertices or indices in one accessor.
pub(super) const MAX_ELEMENTS: usize = 100_000_000;

/// An accessor whose `count` elements are all known to lie within its bytes.
pub(super) struct Accessor<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: ComponentType,
    normalized: bool,
    width: usize,
    pub count: usize,
}

impl File<'_> {
    /// Opens an accessor, whose elements must have a number of components in `widths`.
    pub(super) fn accessor(
        &self,
        index: Index<json::Accessor>,
        widths: RangeInclusive<usize>,
    ) -> Result<Accessor<'_>> {
        let described = follow(&self.root.accessors, index, "accessors")?;
        self.open(described, widths).map_err(|cause| format!("accessors[{index}]: {cause}"))
    }

    fn open(
        &self,
        described: &json::Accessor,
        widths: RangeInclusive<usize>,
    ) -> Result<Accessor<'_>> {
        let component = known(described.component_type, "component type")?.0;
        let width = known(described.type_, "type")?.multiplicity();
        check_width(width, widths)?;
        let count = size(described.count);
        if count > MAX_ELEMENTS {
            return Err(format!("its count of {count} is past the limit of {MAX_ELEMENTS}"));
        }
        let accessor = match described.buffer_view {
            Some(view) => {
                let offset = described.byte_offset.map_or(0, size);
                Accessor::over(self.view(view)?, offset, component, width, count)?
            }
            None if count > self.most_zeros() => {
                return Err(format!(
                    "it has no view, and its count of {count} is past the limit of {} for a model \
                     with so little data",
                    self.most_zeros()
                ));
            }
            None => {
                let bytes = vec![0; component.size() * width].into();
                Accessor { bytes, stride: 0, component, normalized: false, width, count }
            }
        };
        let accessor = Accessor { normalized: described.normalized, ..accessor };
        match &described.sparse {
            Some(sparse) => self.overridden(accessor, sparse),
            None => Ok(accessor),
        }
    }

    /// An accessor with no view costs a file nothing, but it matches vertices or keys that do.
    fn most_zeros(&self) -> usize {
        let lengths = self.root.buffers.iter().map(|buffer| size(buffer.byte_length));
        lengths.fold(0, usize::saturating_add).saturating_mul(256).max(1_000_000)
    }

    fn overridden<'a>(&self, base: Accessor<'a>, sparse: &Sparse) -> Result<Accessor<'a>> {
        let (count, indices, values) = (size(sparse.count), &sparse.indices, &sparse.values);
        let packed = |view| self.view(view).map(|(bytes, _)| (bytes, None));
        let kind = known(indices.component_type, "sparse index type")?.0;
        let indices = Accessor::over(
            packed(indices.buffer_view)?,
            size(indices.byte_offset),
            kind,
            1,
            count,
        )?;
        let offset = size(values.byte_offset);
        let values =
            Accessor::over(packed(values.buffer_view)?, offset, base.component, base.width, count)?;

        let stride = base.element_size();
        let mut bytes = vec![0; self.allowance.reserve(base.count, stride)?];
        if base.stride > 0 {
            for (index, element) in bytes.chunks_exact_mut(stride).enumerate() {
                element.copy_from_slice(base.element(index));
            }
        }
        for (from, to) in indices.integers()?.into_iter().enumerate() {
            let element = bytes.chunks_exact_mut(stride).nth(to as usize).ok_or_else(|| {
                format!("its sparse index {to} is out of range for {} elements", base.count)
            })?;
            element.copy_from_slice(values.element(from));
        }
        Ok(Accessor { bytes: bytes.into(), stride, ..base })
    }
}

pub(super) fn check_width(width: usize, widths: RangeInclusive<usize>) -> Result<()> {
    match widths.contains(&width) {
        true => Ok(()),
        false => Err(format!("it has {width} components where {} are needed", widths.start())),
    }
}

impl<'a> Accessor<'a> {
    /// Over the whole elements in `bytes`.
    pub(super) fn packed(bytes: Vec<u8>, component: ComponentType, width: usize) -> Self {
        let stride = component.size() * width;
        let count = bytes.len() / stride;
        Self { bytes: bytes.into(), stride, component, normalized: false, width, count }
    }

    fn over(
        (view, stride): (&'a [u8], Option<usize>),
        offset: usize,
        component: ComponentType,
        width: usize,
        count: usize,
    ) -> Result<Self> {
        let element = component.size() * width;
        let stride = stride.unwrap_or(element);
        if stride < element {
            return Err(format!("its elements of {element} bytes overlap at a stride of {stride}"));
        }
        let length = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(element));
        let bytes = view.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            format!("its {count} elements run past the {} bytes of their view", view.len())
        })?;
        Ok(Self { bytes: bytes.into(), stride, component, normalized: false, width, count })
    }

    fn element_size(&self) -> usize {
        self.component.size() * self.width
    }

    fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.element_size()]
    }

    /// Overwrites the start of `out` with an element.
    fn read(&self, index: usize, out: &mut [f32]) {
        let size = self.component.size();
        for (b, out) in self.element(index).chunks_exact(size).zip(out) {
            let (value, full) = match self.component {
                ComponentType::F32 => (f32::from_le_bytes([b[0], b[1], b[2], b[3]]), None),
                ComponentType::U32 => (u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32, None),
                ComponentType::U16 => (f32::from(u16::from_le_bytes([b[0], b[1]])), Some(65535.0)),
                ComponentType::I16 => (f32::from(i16::from_le_bytes([b[0], b[1]])), Some(32767.0)),
                ComponentType::U8 => (f32::from(b[0]), Some(255.0)),
                ComponentType::I8 => (f32::from(b[0].cast_signed()), Some(127.0)),
            };
            *out = match full {
                Some(full) if self.normalized => (value / full).max(-1.0),
                _ => value,
            };
        }
    }

    /// Takes integers as fractions of their range, which is all that a colour or weight can mean.
    pub(super) fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// The elements at `indices`, with 1 for each component that they lack.
    pub(super) fn gather<T>(&self, indices: &[u32], make: impl Fn(Vec4) -> T) -> Result<Vec<T>> {
        let mut gathered = Vec::with_capacity(indices.len());
        for &index in indices {
            if index as usize >= self.count {
                return Err(format!(
                    "it has {} elements, fewer than there are vertices",
                    self.count
                ));
            }
            let mut element = [1.0; 4];
            self.read(index as usize, &mut element);
            gathered.push(make(element.into()));
        }
        Ok(gathered)
    }

    /// Every component of every element.
    pub(super) fn numbers(&self) -> Vec<f32> {
        let mut numbers = vec![0.0; self.count * self.width];
        for (index, element) in numbers.chunks_exact_mut(self.width).enumerate() {
            self.read(index, element);
        }
        numbers
    }

    pub(super) fn matrix(&self, index: usize) -> Option<Mat4> {
        (index < self.count).then(|| {
            let mut columns = [0.0; 16];
            self.read(index, &mut columns);
            Mat4::from_cols_array(&columns)
        })
    }

    /// Every element, as an index.
    pub(super) fn integers(&self) -> Result<Vec<u32>> {
        if self.component == ComponentType::F32 {
            return Err("its indices are not integers".into());
        }
        let integer = |index| match *self.element(index) {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            [a, b] => u32::from_le_bytes([a, b, 0, 0]),
            [a, ..] => u32::from(a),
            [] => 0,
        };
        Ok((0..self.count).map(integer).collect())
    }
}
