//! `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointIndex};
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::{self, Index};
use serde::Deserialize;

use super::accessor::{Accessor, MAX_ELEMENTS, check_width};
use super::{File, Result, extension};

const NAME: &str = "KHR_draco_mesh_compression";
/// What the decoder's own tables take for each face, with the vertices that it may bring.
const WORKING_BYTES_A_FACE: usize = 160;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer_view: Index<View>,
    /// Draco's id for each of glTF's attributes.
    attributes: BTreeMap<String, u32>,
}

/// A primitive, decoded.
pub(super) struct Draco {
    mesh: Mesh,
    ids: BTreeMap<String, u32>,
}

impl Draco {
    pub fn of(file: &File<'_>, primitive: &json::mesh::Primitive) -> Result<Option<Self>> {
        let others = primitive.extensions.as_ref().map(|all| &all.others);
        let Some(Packed { buffer_view, attributes }) = extension(others, NAME)? else {
            return Ok(None);
        };
        let room = file.allowance.left();
        let limits = DecodeLimits::default()
            .with_max_points(MAX_ELEMENTS as u64)
            .with_max_faces((room / WORKING_BYTES_A_FACE) as u64)
            .with_max_decoded_bytes(room as u64 / 2);
        let mut stream = DecoderBuffer::new(file.view(buffer_view)?.0).with_limits(limits);
        let mut mesh = Mesh::new();
        MeshDecoder::new().decode(&mut stream, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => format!("its Draco data is past a limit: {error}"),
            _ => format!("its Draco data is damaged: {error}"),
        })?;
        file.allowance.reserve(mesh.num_faces(), 3 * 16)?;
        Ok(Some(Self { mesh, ids: attributes }))
    }

    /// None for a cloud of points.
    pub fn indices(&self) -> Option<Vec<u32>> {
        let corners = self.mesh.faces().iter().flatten().map(|corner| corner.0);
        (self.mesh.num_faces() > 0).then(|| corners.collect())
    }

    /// None if the attribute is not among the compressed ones.
    pub fn open(
        &self,
        file: &File<'_>,
        name: &str,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'static>>> {
        let Some(id) = self.ids.get(name) else { return Ok(None) };
        let attribute = self.mesh.attribute_by_unique_id(*id);
        let attribute = attribute.ok_or_else(|| format!("its Draco data has no attribute {id}"))?;
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            _ => return Err("its Draco data has numbers of a type that glTF lacks".into()),
        };
        let width = attribute.num_components().into();
        check_width(width, widths)?;
        let (size, stride) = (component.size() * width, attribute.byte_stride() as usize);
        let mut bytes = vec![0; file.allowance.reserve(self.mesh.num_points(), size)?];
        for (point, element) in (0..).zip(bytes.chunks_exact_mut(size)) {
            let value = attribute.mapped_index(PointIndex(point)).0 as usize;
            if !attribute.buffer().try_read(value.saturating_mul(stride), element) {
                return Err("its Draco data has fewer values than vertices".into());
            }
        }
        Ok(Some(Accessor::packed(bytes, component, width)))
    }
}
