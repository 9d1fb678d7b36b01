//! Characters that each play a clip, set up as in Bevy's own stress test.

use bevy::gltf::Gltf;
use bevy::prelude::*;

use crate::workload::Workload;
use crate::{all, level};

pub fn gather(app: &mut App, work: &Workload) {
    let file = work.file(".glb").expect("a crowd needs a model");
    let server = app.world().resource::<AssetServer>().clone();
    let model: Handle<Gltf> = server.load(file.to_owned());
    while !server.is_loaded_with_dependencies(&model) {
        assert!(!server.load_state(&model).is_failed(), "{file} does not load");
        app.update();
    }
    let world = app.world_mut();
    level::compress_all(world);
    level::light(world);
    let model = world.resource::<Assets<Gltf>>().get(&model).expect("it has loaded");
    let (scene, clips) = (model.scenes[0].clone(), model.animations.clone());
    // A graph for each clip leaves less to walk than one with all of them.
    let graphs: Vec<_> = clips.iter().map(|clip| {
        let seconds = world.resource::<Assets<AnimationClip>>().get(clip).expect("it has loaded").duration();
        let (graph, node) = AnimationGraph::from_clip(clip.clone());
        (world.add_asset(graph), node, seconds)
    }).collect();
    // The new shadow views must be there before the meshes are.
    (0..3).for_each(|_| app.update());
    let mut roots = Vec::new();
    for it in work.characters(clips.len()) {
        let at = Transform::from_translation(it.at.into()).with_rotation(Quat::from_rotation_y(it.turn_degrees.to_radians()));
        roots.push((app.world_mut().spawn((WorldAssetRoot(scene.clone()), at.with_scale(Vec3::splat(it.scale)))).id(), it));
    }
    while all::<AnimationPlayer>(app.world_mut()).len() < roots.len() {
        app.update();
    }
    let world = app.world_mut();
    for player in all::<AnimationPlayer>(world) {
        let root = std::iter::successors(Some(player), |it| world.get::<ChildOf>(*it).map(ChildOf::parent)).last();
        let (_, it) = roots.iter().find(|(entity, _)| Some(*entity) == root).expect("each player is a character's");
        let (graph, node, seconds) = graphs[it.clip].clone();
        let mut player = world.entity_mut(player);
        player.insert(AnimationGraphHandle(graph));
        player.get_mut::<AnimationPlayer>().expect("it was found by that").play(node).repeat().seek_to(it.phase * seconds);
    }
}
