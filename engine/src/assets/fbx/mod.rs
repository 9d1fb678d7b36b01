//! FBX and OBJ in. ufbx parses both, and turns their units and axes into ours.

mod clips;
mod materials;
mod meshes;
mod nodes;

use std::collections::hash_map::Entry;
use std::io::Cursor;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::allowance::{Allowance, MAX_DECODED_BYTES, TOO_LARGE};
use super::assembly::{Assembly, Piece};
use super::import::{Import, Importer};
use super::{ModelData, ModelNode};
use crate::core::Diagnostic;
use nodes::Tree;

/// The error is the cause, with its place in the file.
type Result<T> = std::result::Result<T, String>;

pub(super) struct FbxAndObj;

impl Importer for FbxAndObj {
    type Asset = ModelData;

    fn extensions(&self) -> &'static [&'static str] {
        &["fbx", "obj"]
    }

    fn import(&self, import: &Import) -> std::result::Result<ModelData, Diagnostic> {
        assemble(&*open(import)?, import).map_err(Diagnostic::error)
    }
}

pub(super) fn read_nodes(import: &Import) -> std::result::Result<Vec<ModelNode>, Diagnostic> {
    Tree::read(&*open(import)?).map(|tree| tree.nodes).map_err(Diagnostic::error)
}

fn open(import: &Import) -> std::result::Result<ufbx::SceneRoot, Diagnostic> {
    let (bytes, name) = (import.bytes()?, import.path().file_name().unwrap_or_default());
    let name = name.to_string_lossy();
    let is_obj = name.to_lowercase().ends_with(".obj");
    let bytes = if is_obj { as_utf8(&bytes).into() } else { bytes };
    let read_beside = |path: &str, _: &ufbx::OpenFileInfo| {
        // `mtllib /` comes to this, and ufbx would follow a null pointer to say that it is missing.
        let bytes =
            if path.is_empty() { Vec::new() } else { as_utf8(&import.read_beside(path).ok()?) };
        Some(ufbx::Stream::Read(Box::new(Cursor::new(bytes))))
    };
    let up_is_y = ufbx::CoordinateAxes::right_handed_y_up();
    let options = ufbx::LoadOpts {
        temp_allocator: limited(MAX_DECODED_BYTES / 2),
        result_allocator: limited(MAX_DECODED_BYTES / 2),
        filename: (&*name).into(),
        // That is an OBJ's materials.
        load_external_files: is_obj,
        ignore_missing_external_files: true,
        obj_search_mtl_by_filename: true,
        open_file_cb: ufbx::OpenFileCb::Ref(&read_beside),
        // Some of an OBJ's faces and lines may have no UVs or normals, which ufbx takes for bad indices.
        index_error_handling: match is_obj {
            true => ufbx::IndexErrorHandling::NoIndex,
            false => ufbx::IndexErrorHandling::AbortLoading,
        },
        use_blender_pbr_material: true,
        target_axes: up_is_y,
        target_camera_axes: up_is_y,
        target_light_axes: up_is_y,
        target_unit_meters: 1.0,
        // So that what is hung on a bone of a file in centimetres is not a hundredth of its size.
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        ..Default::default()
    };
    let scene =
        ufbx::load_memory(&bytes, options).map_err(|error| Diagnostic::error(cause(&error)))?;
    if is_obj && scene.meshes.is_empty() {
        return Err(Diagnostic::error("this is not an OBJ file with faces, lines or points"));
    }
    for warning in &scene.metadata.warnings {
        if warning.type_ == ufbx::WarningType::MissingExternalFile {
            import.warn_of_gap(format!("its materials are left out: {}", warning.description));
        }
    }
    Ok(scene)
}

/// ufbx knows no byte-order mark, and ends a line only at a line feed.
fn as_utf8(text: &[u8]) -> Vec<u8> {
    encoding_rs::UTF_8.decode(text).0.replace("\r\n", "\n").replace('\r', "\n").into_bytes()
}

fn limited(bytes: usize) -> ufbx::AllocatorOpts {
    // To ufbx, zero is no limit.
    ufbx::AllocatorOpts { memory_limit: bytes.max(1), ..Default::default() }
}

fn cause(error: &ufbx::Error) -> String {
    use ufbx::ErrorType::*;
    match error.type_ {
        MemoryLimit | AllocationLimit | OutOfMemory => TOO_LARGE.into(),
        TruncatedFile => "the file is cut short".into(),
        UnrecognizedFileFormat => "this is not an FBX or OBJ file".into(),
        BadIndex => format!("an index is out of range: {}", error.info()),
        _ => format!("the file is damaged: {} {}", error.description, error.info()).trim().into(),
    }
}

fn assemble(scene: &ufbx::Scene, import: &Import) -> Result<ModelData> {
    let (allowance, mut tree) = (Allowance::default(), Tree::read(scene)?);
    let mut assembly = Assembly::new(std::mem::take(&mut tree.nodes), &allowance);
    let mut materials = materials::Materials::new(import, &allowance);
    let mut read = FxHashMap::default();
    for (at, node) in tree.shown.iter().enumerate() {
        assembly.lights.extend(nodes::light_of(node, at, assembly.placed[at]));
        let Some(mesh) = &node.mesh else { continue };
        let in_mesh = |cause| format!("the mesh of {:?}: {cause}", &*node.element.name);
        // Each node that places a mesh may give it materials of its own.
        let own: Vec<_> =
            node.materials.iter().map(|it| materials.read(it)).collect::<Result<_>>()?;
        let pieces = match read.entry(mesh.element.typed_id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(meshes::read(mesh, &own, &allowance).map_err(in_mesh)?)
            }
        };
        let weights: Vec<_> = meshes::channels(mesh).map(|it| it.weight as f32).collect();
        assembly.set_weights(at, &weights)?;
        let inner = affine(&node.geometry_to_node);
        let skin = meshes::joints(mesh, &tree, (at, inner)).map(|it| assembly.add_skin(it));
        let skin = skin.transpose()?;
        for (slot, mesh) in pieces.iter() {
            let material = Arc::clone(own.get(*slot).unwrap_or(&materials.plain));
            let piece = Piece { mesh: Arc::clone(mesh), material, variants: Arc::default() };
            assembly.place(&piece, (Some(at), inner), skin.as_ref()).map_err(in_mesh)?;
        }
    }
    assembly.clips = clips::read_all(scene, &tree, (import, &allowance));
    assembly.finish()
}

fn vec3(vector: ufbx::Vec3) -> Vec3 {
    glam::dvec3(vector.x, vector.y, vector.z).as_vec3()
}

fn quat(rotation: ufbx::Quat) -> glam::Vec4 {
    glam::dvec4(rotation.x, rotation.y, rotation.z, rotation.w).as_vec4()
}

fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns =
        [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|it| it as f32))
}
