//! From clips to one key of a pose.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3A, Vec4};

use super::mix::{Layer, Mix};
use super::playback::Playback;
use crate::assets::clip::{Between, Property, turn};
use crate::assets::node::affine_of;
use crate::assets::{Bounds, ModelData};
use crate::components::{Key, Pose};

/// What clips have made of a model's nodes and weights.
#[derive(Default)]
struct Sample {
    /// Each node's translation, rotation and scale, where it is `keyed`.
    nodes: Vec<[Vec4; 3]>,
    keyed: Vec<bool>,
    weights: Vec<Vec4>,
}

#[derive(Default)]
struct Scratch {
    samples: [Sample; 3],
    placed: Vec<Affine3A>,
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// One pose to be made.
#[derive(Clone, Copy)]
pub(super) struct Request {
    /// Seconds from now.
    pub ahead: f32,
    /// Bones and morphs that move less than this share of the model's radius stay at rest.
    pub least_sway: f32,
}

impl Request {
    pub const EXACT: Self = Self { ahead: 0.0, least_sway: 0.0 };
}

/// Writes the pose's newer key.
pub(super) fn write_key(pose: &mut Pose, playback: &Playback, request: Request) {
    SCRATCH.with_borrow_mut(|Scratch { samples: [result, next, second], placed }| {
        let model = &*pose.model;
        let mut mixes =
            playback.fades.iter().map(|fade| Some(&fade.mix)).chain([playback.mix.as_ref()]);
        result.take(model, mixes.next().flatten(), request, second);
        for (fade, mix) in playback.fades.iter().zip(mixes) {
            next.take(model, mix, request, second);
            result.blend(next, fade.progress(request.ahead), model);
        }
        result.place(model, &playback.edits, placed, &mut pose.offsets);

        let number = pose.keys[0].number.max(pose.keys[1].number).wrapping_add(1);
        let key = &mut pose.keys[pose.newer];
        key.number = number;
        fill(key, model, placed, &result.weights);
        key.nodes.clear();
        if playback.is_open || model.rig.carries {
            key.nodes.extend_from_slice(placed);
        }
    });
}

fn fill(key: &mut Key, model: &ModelData, placed: &[Affine3A], weights: &[Vec4]) {
    key.words.clear();
    key.words.reserve_exact(3 * model.rig.joints.len() + weights.len());
    let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for joint in &model.rig.joints {
        let frame = joint.frame(placed);
        let rows = Mat4::from(*frame * joint.inverse_bind).transpose();
        key.words.extend([rows.x_axis, rows.y_axis, rows.z_axis]);
        if !joint.reach.is_empty() {
            let [low, high] = [joint.reach.min, joint.reach.max].map(Vec3A::from);
            let center = frame.transform_point3a((low + high) * 0.5);
            let half = frame.matrix3.abs() * ((high - low) * 0.5);
            (min, max) = (min.min(center - half), max.max(center + half));
        }
    }
    key.words.extend_from_slice(weights);
    key.bent = Bounds { min: min.into(), max: max.into() };
    let carried = model.rig.carried.iter().map(|part| &model.parts[*part]);
    let boxes =
        carried.filter_map(|it| Some(it.mesh.bounds.transformed(&(placed[it.node?] * it.inner))));
    key.moving = boxes.fold(key.bent, Bounds::union);
}

impl Sample {
    fn take(&mut self, model: &ModelData, mix: Option<&Mix>, request: Request, second: &mut Self) {
        self.rest(model);
        let Some(mix) = mix else { return };
        let time = mix.within(mix.time + mix.rate() * f64::from(request.ahead)) as f32;
        self.apply(model, &mix.first, time, request.least_sway);
        if let Some(layer) = mix.second.as_ref().filter(|_| mix.blend > 0.0) {
            let phase = time / mix.first.clip.duration.max(f32::MIN_POSITIVE);
            second.rest(model);
            second.apply(model, layer, phase * layer.clip.duration, request.least_sway);
            self.blend(second, mix.blend, model);
        }
    }

    fn rest(&mut self, model: &ModelData) {
        self.nodes.resize(model.nodes.len(), [Vec4::ZERO; 3]);
        self.keyed.clear();
        self.keyed.resize(model.nodes.len(), false);
        self.weights.clear();
        self.weights.extend(model.rig.weights.chunks_exact(4).map(Vec4::from_slice));
    }

    fn apply(&mut self, model: &ModelData, layer: &Layer, time: f32, least_sway: f32) {
        let (mut searched, mut between) = (None, Between::default());
        for track in &layer.clip.tracks {
            let node = &model.nodes[track.node];
            let sway = match track.property {
                Property::Weights(group) => {
                    model.rig.weight_sway.get(node.weights.start / 4 + group as usize)
                }
                Property::Rotation => model.rig.node_sway.get(track.node),
                // However small a thing is, these may take it far, or hide it.
                Property::Translation | Property::Scale => None,
            };
            if sway.is_some_and(|sway| *sway < least_sway) {
                continue;
            }
            if searched.is_none_or(|times| !Arc::ptr_eq(times, &track.times)) {
                (searched, between) = (Some(&track.times), Between::of(&track.times, time));
            }
            let value = track.value(between);
            let (channel, value) = match track.property {
                Property::Translation => (0, value * model.clip_scale),
                Property::Rotation => (1, value),
                Property::Scale => (2, value),
                Property::Weights(group) => {
                    self.weights[node.weights.start / 4 + group as usize] = value;
                    continue;
                }
            };
            if !std::mem::replace(&mut self.keyed[track.node], true) {
                self.nodes[track.node] = node.rest;
            }
            self.nodes[track.node][channel] = value;
        }
        if let Some(root) = &layer.root {
            self.nodes[root.track.node][0] -=
                root.travel_as_keyed(time).extend(0.0) * model.clip_scale;
        }
    }

    fn blend(&mut self, other: &Self, share: f32, model: &ModelData) {
        for (at, node) in model.nodes.iter().enumerate() {
            if self.keyed[at] || other.keyed[at] {
                let [a, b] =
                    [&*self, other].map(|it| if it.keyed[at] { it.nodes[at] } else { node.rest });
                self.nodes[at] =
                    [a[0].lerp(b[0], share), turn(a[1], b[1], share), a[2].lerp(b[2], share)];
                self.keyed[at] = true;
            }
        }
        for (own, other) in self.weights.iter_mut().zip(&other.weights) {
            *own = own.lerp(*other, share);
        }
    }

    /// Where a clip moves a node that the scene has moved too, the scene's change comes on top.
    fn place(
        &self,
        model: &ModelData,
        mut edits: &[(usize, Affine3A)],
        placed: &mut Vec<Affine3A>,
        offsets: &mut Vec<(usize, Affine3A)>,
    ) {
        placed.clear();
        offsets.clear();
        for (at, node) in model.nodes.iter().enumerate() {
            let local = if self.keyed[at] { affine_of(&self.nodes[at]) } else { node.local };
            let mut here = node.parent.map_or(local, |parent| placed[parent] * local);
            if let [(edited, moved), rest @ ..] = edits
                && *edited == at
            {
                edits = rest;
                let on_top =
                    Some(*moved * node.local.inverse() * local).filter(|it| it.is_finite());
                let above = node.parent.map_or(Affine3A::IDENTITY, |parent| placed[parent]);
                let unedited = std::mem::replace(&mut here, above * on_top.unwrap_or(*moved));
                let piece = model.pieces().of_node[at].as_ref();
                let is_skinned = piece.is_some_and(|it| {
                    it.parts.iter().filter_map(|it| it.deform.as_ref()).any(|it| it.is_skinned)
                });
                offsets.extend(
                    Some((at, here * unedited.inverse()))
                        .filter(|it| is_skinned && it.1.is_finite()),
                );
            }
            placed.push(here);
        }
    }
}
