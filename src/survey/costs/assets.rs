//! What each model and each texture costs.

use std::collections::BTreeMap;

use khora_engine::assets::{Bounds, DataId};
use khora_engine::components::{Geometry, GlobalTransform};
use khora_engine::data::{Entity, World};
use khora_engine::scene::EntityId;
use khora_engine::sdk::Census;
use rustc_hash::FxHashMap;

use super::estimate::{Cause, Share};
use super::{Cost, Figure, LISTED};
use crate::survey::times::Times;
use crate::trace::figures::counted;

/// A texture with a longer side than this seldom shows all of it.
const LARGE_SIDE: u32 = 1024;

/// The entities that place one file.
struct Users<'a> {
    geometry: &'a Geometry,
    ids: Vec<EntityId>,
    count: u64,
    bounds: Bounds,
    seen: Option<Share>,
}

/// The models by their time, and the textures by their memory.
pub(super) fn models_and_textures(
    world: &World,
    census: &Census,
    shares: &[(Entity, Share)],
) -> [Vec<Cost>; 2] {
    let shares: FxHashMap<_, _> = shares.iter().map(|(entity, share)| (*entity, share)).collect();
    let mut files = BTreeMap::new();
    for (entity, geometry, at) in world.query::<(Entity, &Geometry, &GlobalTransform)>() {
        let Some((path, model)) = geometry.handle().and_then(|it| it.path()).zip(geometry.model())
        else {
            continue;
        };
        let new =
            || Users { geometry, ids: Vec::new(), count: 0, bounds: Bounds::EMPTY, seen: None };
        let users = files.entry(path).or_insert_with(new);
        users.count += 1;
        users.ids.extend(world.get::<EntityId>(entity));
        users.bounds = users.bounds.union(model.bounds.transformed(&at.pose));
        match (&mut users.seen, shares.get(&entity)) {
            (Some(seen), Some(share)) => seen.add(share),
            (seen, share) => *seen = seen.or(share.map(|it| **it)),
        }
    }

    let (mut models, mut textures) = (Vec::new(), BTreeMap::<DataId, Cost>::new());
    for (path, users) in files {
        let Some(model) = users.geometry.model() else { continue };
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let data = model.meshes().map(|it| it.id).chain(model.textures().map(|it| it.id));
        let vram_bytes = data.map(|id| census.vram_bytes(id)).sum();
        models.push(Cost { vram_bytes, ..model_cost(&file, &users, model.triangle_count()) });
        for texture in model.textures() {
            let (width, height) = texture.size();
            let cost = textures.entry(texture.id).or_insert_with(|| Cost {
                name: if texture.name.is_empty() {
                    format!("A texture of {file}")
                } else {
                    texture.name.clone()
                },
                why: format!("{width} × {height} texels, in {file}"),
                advice: match width.max(height) > LARGE_SIDE {
                    true => "At half the width and height it takes a quarter of the memory.",
                    false => "It is small. Models that hold the same image share one copy.",
                }
                .into(),
                vram_bytes: census.vram_bytes(texture.id),
                ..Cost::blank(Figure::Counted)
            });
            cost.ids.extend(&users.ids);
            cost.bounds = cost.bounds.union(users.bounds);
        }
    }
    let mut textures: Vec<_> = textures.into_values().collect();
    textures.sort_by_key(|it| std::cmp::Reverse(it.vram_bytes));
    models.sort_by(|a, b| {
        b.saving.work_ms().total_cmp(&a.saving.work_ms()).then(b.vram_bytes.cmp(&a.vram_bytes))
    });
    [models, textures].map(|all| all.into_iter().take(LISTED).collect())
}

fn model_cost(file: &str, users: &Users<'_>, triangles: u64) -> Cost {
    let drawing = [Cause::Triangles, Cause::Pixels, Cause::Overdraw];
    let gpu_ms =
        users.seen.map_or(0.0, |it| drawing.map(|cause| it.ms[cause as usize]).iter().sum());
    let (seen, drawn) = users.seen.map_or((0, 0), |it| (it.count, it.work.triangles));
    let is_mostly =
        |cause: Cause| users.seen.is_some_and(|it| 2.0 * it.ms[cause as usize] > gpu_ms);
    Cost {
        name: file.to_owned(),
        ids: users.ids.clone(),
        bounds: users.seen.map_or(users.bounds, |it| it.bounds),
        why: format!(
            "{} each; {seen} of {} placed are drawn, with {drawn} triangles in all",
            counted(triangles, "triangle"),
            users.count
        ),
        advice: match seen {
            0 => "It is not seen from here, and costs only memory.",
            _ if is_mostly(Cause::Pixels) => {
                "Its time goes to the pixels that it fills, so there is little to gain."
            }
            _ if is_mostly(Cause::Overdraw) => {
                "Trim its see-through faces to what shows, or place fewer."
            }
            _ => "Simplify its mesh, or place fewer.",
        }
        .into(),
        saving: Times { cpu_ms: 0.0, gpu_ms, frame_ms: gpu_ms },
        ..Cost::blank(Figure::Estimated)
    }
}
