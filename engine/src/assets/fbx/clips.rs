//! Takes, baked to straight lines between keys.

use std::sync::Arc;

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::nodes::Tree;
use super::{Result, cause, limited, meshes, quat, vec3};
use crate::assets::allowance::Allowance;
use crate::assets::clip::{Interpolation, Property, Track};
use crate::assets::{Clip, Import};

/// One that is damaged is left out, with a warning.
pub(super) fn read_all(
    scene: &ufbx::Scene,
    tree: &Tree<'_>,
    (import, allowance): (&Import, &Allowance),
) -> Vec<Clip> {
    let mut clips = Vec::new();
    for take in &scene.anim_stacks {
        // Blender writes the object's name and a bar before the action's.
        let name = take.element.name.rsplit('|').next().unwrap_or_default();
        match tracks_of(scene, take, tree, allowance) {
            Ok(tracks) => clips.push(Clip::new(name, tracks)),
            Err(cause) => import.warn(format!("the clip {name:?} is left out: {cause}")),
        }
    }
    clips
}

fn tracks_of(
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    tree: &Tree<'_>,
    allowance: &Allowance,
) -> Result<Vec<Track>> {
    let options = ufbx::BakeOpts {
        temp_allocator: limited(allowance.left() / 4),
        result_allocator: limited(allowance.left() / 4),
        trim_start_time: true,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &take.anim, options).map_err(|error| cause(&error))?;
    let mut tracks = Tracks { all: Vec::new(), allowance };
    for moved in &baked.nodes {
        let Some(node) = tree.place_of(moved.typed_id) else { continue };
        let vector = |key: &ufbx::BakedVec3| (key.time, vec3(key.value).extend(0.0));
        let turns = moved.rotation_keys.iter().map(|key| (key.time, quat(key.value)));
        tracks.add(node, Property::Translation, moved.translation_keys.iter().map(vector))?;
        tracks.add(node, Property::Rotation, turns)?;
        tracks.add(node, Property::Scale, moved.scale_keys.iter().map(vector))?;
    }

    let percents = baked.elements.iter().filter_map(|element| {
        let keys = &element.props.iter().find(|it| it.name == "DeformPercent")?.keys;
        Some((element.element_id, &**keys))
    });
    let percents: FxHashMap<_, _> = percents.collect();
    for (node, mesh) in
        tree.shown.iter().enumerate().filter_map(|(at, it)| Some((at, it.mesh.as_ref()?)))
    {
        let keys_of = |it: &ufbx::BlendChannel| percents.get(&it.element.element_id).copied();
        let channels: Vec<_> = meshes::channels(mesh).collect();
        // glTF keys all of a node's weights together, and an export must too.
        let mut times: Vec<_> =
            channels.iter().filter_map(|it| keys_of(it)).flatten().map(|key| key.time).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        for (group, four) in (0..).zip(channels.chunks(4)) {
            let weight = |at: usize, time| match four.get(at).map(|it| (it.weight, keys_of(it))) {
                Some((_, Some(keys))) => (ufbx::evaluate_baked_vec3(keys, time).x / 100.0) as f32,
                Some((rest, None)) => rest as f32,
                None => 0.0,
            };
            let keys =
                times.iter().map(|time| (*time, [0, 1, 2, 3].map(|at| weight(at, *time)).into()));
            tracks.add(node, Property::Weights(group), keys)?;
        }
    }
    Ok(tracks.all)
}

struct Tracks<'a> {
    all: Vec<Track>,
    allowance: &'a Allowance,
}

impl Tracks<'_> {
    fn add(
        &mut self,
        node: usize,
        property: Property,
        keys: impl ExactSizeIterator<Item = (f64, Vec4)>,
    ) -> Result<()> {
        self.allowance.reserve(keys.len(), 40)?;
        let (times, values): (Vec<_>, Vec<_>) = keys.map(|(time, it)| (time as f32, it)).unzip();
        if !(times.iter().all(|it| it.is_finite()) && values.iter().all(|it| it.is_finite())) {
            return Err("a key is not a finite number".into());
        }
        if !times.is_empty() {
            let known = self.all.last().map(|last| &last.times).filter(|it| ***it == *times);
            let times = known.map_or_else(|| times.into(), Arc::clone);
            let interpolation = Interpolation::Linear;
            self.all.push(Track { node, property, interpolation, times, values: values.into() });
        }
        Ok(())
    }
}
