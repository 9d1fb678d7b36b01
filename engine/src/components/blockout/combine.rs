//! What is left of one blockout once the later ones that overlap it are taken out. A later solid
//! fills what it takes, so the pieces together are the union, and each is closed by itself.

use std::sync::{Arc, LazyLock};

use glam::{DAffine3, Vec3};
use manifold_rust::manifold::Manifold;
use manifold_rust::types::Error;
use xxhash_rust::xxh3::Xxh3;

use super::Blockout;
use crate::assets::made::MadeCache;
use crate::assets::{
    ColorSpace, MaterialData, MeshData, ModelData, Part, TextureData, TextureSlot,
};
use crate::core::contain;

static MODELS: MadeCache<ModelData> = MadeCache::new();

/// What a hole draws.
pub(super) static NOTHING: LazyLock<Arc<ModelData>> =
    LazyLock::new(|| Arc::new(ModelData::new(Vec::new())));

/// A line at each metre of the world, and a fainter one at each quarter.
static GRID: LazyLock<Arc<MaterialData>> = LazyLock::new(|| {
    const SIDE: u32 = 128;
    let image = image::RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let is_line = |every: u32| [x, y].iter().any(|at| (at + 1) % every < 2);
        let grey = match () {
            () if is_line(SIDE) => 105,
            () if is_line(SIDE / 4) => 178,
            () => 192,
        };
        image::Rgba([grey, grey + 2, grey + 6, 255])
    });
    let texture = Arc::new(TextureData::new("metre grid".into(), image, ColorSpace::Srgb));
    Arc::new(MaterialData {
        name: "blockout".into(),
        roughness: 0.85,
        base_color_texture: Some(TextureSlot::plain(texture)),
        is_world_mapped: true,
        ..MaterialData::default()
    })
});

/// Each of `later` comes with its pose in the space of `own`. The error is the cause.
pub(super) fn model(
    own: &Blockout,
    later: &[(Blockout, DAffine3)],
) -> Result<Arc<ModelData>, String> {
    let key = key_of(std::iter::once(&(*own, DAffine3::IDENTITY)).chain(later));
    if let Some(known) = MODELS.get(key) {
        return Ok(known);
    }
    let carve = || {
        let cut = |left: Manifold, (other, pose): &(Blockout, _)| {
            checked(left.difference(&checked(other.solid(pose))?))
        };
        later.iter().try_fold(checked(own.solid(&DAffine3::IDENTITY))?, cut)
    };
    let left = contain(|| Ok(carve())).map_err(|fault| fault.to_string())??;
    if left.is_empty() {
        return Ok(Arc::clone(&NOTHING));
    }
    let made = left.get_mesh_gl(-1);
    let corners = made.vert_properties.chunks_exact(made.num_prop as usize).map(Vec3::from_slice);
    let mut mesh = MeshData::from_triangles(corners.collect(), Vec::new(), made.tri_verts)
        .map_err(|problem| problem.message)?;
    // A coarser piece would no longer meet its neighbours.
    (mesh.lods, mesh.is_generated) = (Vec::new(), true);
    Ok(MODELS.keep(key, ModelData::new(vec![Part::new(Arc::new(mesh), Arc::clone(&GRID))])))
}

fn checked(solid: Manifold) -> Result<Manifold, String> {
    match solid.status() {
        Error::NoError => Ok(solid),
        error => Err(format!("it makes no solid with them ({error:?})")),
    }
}

fn key_of<'a>(all: impl Iterator<Item = &'a (Blockout, DAffine3)>) -> u128 {
    let mut hash = Xxh3::new();
    for (Blockout { shape, operation, size, thickness, steps }, pose) in all {
        hash.update(bytemuck::cast_slice(&[*shape as u32, *operation as u32, *steps]));
        hash.update(bytemuck::bytes_of(&size.extend(*thickness)));
        hash.update(bytemuck::cast_slice(&pose.to_cols_array()));
    }
    hash.digest128()
}
