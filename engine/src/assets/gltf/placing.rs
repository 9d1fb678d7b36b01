//! Reads what the shown nodes hold, and places it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::{Affine3A, Vec4};
use gltf::json::mesh::Primitive;
use gltf::json::{Accessor, Index, Material, Mesh, Node};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::materials::Materials;
use super::nodes::Tree;
use super::{File, Result, animations, extension, follow, geometry, lights, skin};
use crate::assets::ModelData;
use crate::assets::assembly::{Assembly, MAX_PARTS, Piece, too_many_parts};
use crate::assets::node::affine_of;

const VARIANTS: &str = "KHR_materials_variants";

/// A mesh, and whether it is skinned.
type Use = (Index<Mesh>, bool);

pub(super) fn assemble(
    file: &File<'_>,
    cameras: &[Value],
    animations: &[Value],
) -> Result<ModelData> {
    let root = file.root;
    let mut tree = Tree::read(root, cameras)?;
    let mut assembly = Assembly::new(std::mem::take(&mut tree.nodes), &file.allowance);
    // A file of meshes alone is a library; showing them beats showing nothing.
    if root.nodes.is_empty() && root.scenes.is_empty() {
        let all = (0..root.meshes.len() as u32).map(|mesh| (Index::new(mesh), false));
        for piece in read_meshes(file, all)?.values().flatten() {
            assembly.place(piece, (None, Affine3A::IDENTITY), None)?;
        }
    }
    place_meshes(file, &tree, &mut assembly)?;
    assembly.lights = lights::read(root, &tree, &assembly.placed)?;
    assembly.clips = animations::read_all(file, (&tree, &assembly), animations);
    let listed = root.extensions.as_ref().and_then(|all| all.others.get(VARIANTS));
    let names = listed.and_then(|it| it["variants"].as_array()).into_iter().flatten();
    assembly.variants = names.map(|it| it["name"].as_str().unwrap_or_default().into()).collect();
    assembly.finish()
}

fn place_meshes(file: &File<'_>, tree: &Tree<'_>, assembly: &mut Assembly<'_>) -> Result<()> {
    let use_of = |node: &&Node| Some((node.mesh?, node.skin.is_some()));
    let meshes = read_meshes(file, tree.shown.iter().filter_map(use_of))?;
    let mut skins = BTreeMap::new();
    for (at, node) in tree.shown.iter().enumerate() {
        let Some(used @ (index, _)) = use_of(node) else { continue };
        let mesh = &file.root.meshes[index.value()];
        let targets = mesh.primitives.iter().map(|it| it.targets.as_ref().map_or(0, Vec::len));
        let mut weights =
            node.weights.as_ref().or(mesh.weights.as_ref()).cloned().unwrap_or_default();
        weights.resize(targets.max().unwrap_or(0), 0.0);
        assembly.set_weights(at, &weights)?;

        if let Some(Entry::Vacant(entry)) = node.skin.map(|index| skins.entry(index)) {
            let joints = skin::read_joints(file, tree, *entry.key())?;
            entry.insert(assembly.add_skin(joints)?);
        }
        let skin = node.skin.map(|index| &skins[&index]);
        let copies = instances(file, node).map_err(|cause| format!("its instances: {cause}"))?;
        for inner in copies.filter(|_| skin.is_none()).unwrap_or(vec![Affine3A::IDENTITY]) {
            for piece in &meshes[&used] {
                let placed = assembly.place(piece, (Some(at), inner), skin);
                placed.map_err(|cause| format!("meshes[{index}]: {cause}"))?;
            }
        }
    }
    Ok(())
}

/// Where `EXT_mesh_gpu_instancing` puts copies of a node's mesh, if it does.
fn instances(file: &File<'_>, node: &Node) -> Result<Option<Vec<Affine3A>>> {
    #[derive(Deserialize)]
    struct Instancing {
        #[serde(default)]
        attributes: BTreeMap<String, Index<Accessor>>,
    }

    let others = node.extensions.as_ref().map(|all| &all.others);
    let Some(Instancing { attributes }) = extension(others, "EXT_mesh_gpu_instancing")? else {
        return Ok(None);
    };
    let Some(any) = attributes.values().next() else { return Ok(None) };
    let count = file.accessor(*any, 1..=16)?.count;
    if count > MAX_PARTS {
        return Err(too_many_parts());
    }
    file.allowance.reserve(count, size_of::<Affine3A>())?;
    let all = Vec::from_iter(0..count as u32);
    let read = |name: &str, width, usual| match attributes.get(name) {
        Some(index) => file.accessor(*index, width..=width)?.gather(&all, |value| value),
        None => Ok(vec![usual; count]),
    };
    let (translations, scales) =
        (read("TRANSLATION", 3, Vec4::ZERO)?, read("SCALE", 3, Vec4::ONE)?);
    let rotations = read("ROTATION", 4, Vec4::W)?;
    let copy = |at: usize| {
        let placed =
            affine_of(&[translations[at], rotations[at].normalize_or(Vec4::W), scales[at]]);
        Some(placed).filter(|it| it.is_finite()).ok_or("a transform is not finite".to_owned())
    };
    (0..count).map(copy).collect::<Result<_>>().map(Some)
}

/// Reads each distinct key's value in parallel. The first error in order is the one reported.
fn read_each<K: Ord + Copy + Send, V: Send>(
    keys: impl Iterator<Item = K>,
    read: impl Fn(K) -> Result<V> + Sync,
) -> Result<BTreeMap<K, V>> {
    let mut keys: Vec<_> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    let results: Vec<_> = keys.into_par_iter().map(|key| Ok((key, read(key)?))).collect();
    results.into_iter().collect()
}

fn read_meshes(
    file: &File<'_>,
    wanted: impl Iterator<Item = Use> + Clone,
) -> Result<BTreeMap<Use, Vec<Piece>>> {
    let described = read_each(wanted.clone().map(|(mesh, _)| mesh), |mesh| {
        follow(&file.root.meshes, mesh, "meshes")
    })?;
    let reader = Materials::new(file);
    let used = described.values().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| {
        let others = variants_of(file, primitive).into_iter().map(|(_, other)| Some(other));
        others.chain([primitive.material])
    });
    let materials = read_each(used, |index| reader.read(index).map(Arc::new))?;

    read_each(wanted, |(mesh, is_skinned)| {
        let primitives = &described[&mesh].primitives;
        let pieces = read_each(0..primitives.len(), |at| {
            let material = Arc::clone(&materials[&primitives[at].material]);
            let variants: Arc<[_]> = (variants_of(file, &primitives[at]).into_iter())
                .map(|(variant, other)| (variant, Arc::clone(&materials[&Some(other)])))
                .collect();
            let mut all = std::iter::once(&material).chain(variants.iter().map(|it| &it.1));
            let normal_map = all.find_map(|it| it.normal_texture.as_ref());
            let data = geometry::read(file, &primitives[at], normal_map, is_skinned)
                .map_err(|cause| format!("meshes[{mesh}].primitives[{at}]: {cause}"))?;
            Ok(data.map(|data| Piece { mesh: Arc::new(data), material, variants }))
        })?;
        Ok(pieces.into_values().flatten().collect())
    })
}

/// The material that each variant gives it. If they are damaged, it has none.
fn variants_of(file: &File<'_>, primitive: &Primitive) -> Vec<(usize, Index<Material>)> {
    #[derive(Deserialize)]
    struct Mappings {
        mappings: Vec<Mapping>,
    }

    #[derive(Deserialize)]
    struct Mapping {
        material: Index<Material>,
        variants: Vec<usize>,
    }

    let mut pairs = Vec::new();
    match extension(primitive.extensions.as_ref().map(|all| &all.others), VARIANTS) {
        Ok(Some(Mappings { mappings })) => {
            for Mapping { material, variants } in mappings {
                match follow(&file.root.materials, material, "materials") {
                    Ok(_) => pairs.extend(variants.into_iter().map(|it| (it, material))),
                    Err(cause) => file.import.warn(format!("a variant is left out: {cause}")),
                }
            }
        }
        Ok(None) => {}
        Err(cause) => file.import.warn(format!("variants are left out: {cause}")),
    }
    pairs
}
