//! Clips, as animations. Those of one name become one, so that a viewer plays them together.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::File;
use super::buffer::FLOAT;
use super::rig::Rigged;
use crate::assets::clip::{Interpolation, Property, Track};
use crate::assets::{Clip, DataId, ModelData};

/// The animation of all that plays, where that is several clips.
const ALL_THAT_PLAYS: &str = "Scene";

#[derive(Clone)]
struct Channel {
    node: usize,
    path: &'static str,
    sampler: Arc<Value>,
}

#[derive(Default)]
pub(super) struct Clips {
    /// By a model and the place of its clip. They name the model's nodes, not yet the file's.
    written: FxHashMap<(DataId, usize), Vec<Channel>>,
    by_name: IndexMap<Arc<str>, Vec<Channel>>,
    playing: IndexMap<Arc<str>, Vec<Channel>>,
}

impl Clips {
    /// Adds all clips of a placed model. `playing` is its `Animator`'s.
    pub fn add(
        &mut self,
        file: &mut File,
        model: &ModelData,
        rigged: &Rigged,
        playing: Option<&Arc<Clip>>,
    ) {
        for (at, clip) in model.clips.iter().enumerate() {
            let written =
                self.written.entry((model.id, at)).or_insert_with(|| write(file, model, clip));
            let mut channels = Vec::new();
            for channel in &*written {
                let retarget = |node| Channel { node, ..channel.clone() };
                if channel.path == "weights" {
                    let morphed = rigged.morphed.iter().filter(|(node, _)| *node == channel.node);
                    channels.extend(morphed.map(|(_, written)| retarget(*written)));
                } else {
                    channels.extend(rigged.nodes[channel.node].map(retarget));
                }
            }
            if playing.is_some_and(|playing| Arc::ptr_eq(playing, clip)) {
                self.playing
                    .entry(Arc::clone(&clip.name))
                    .or_default()
                    .extend(channels.iter().cloned());
            }
            self.by_name.entry(Arc::clone(&clip.name)).or_default().extend(channels);
        }
    }

    /// What plays comes first, since that is the one that other programs start with.
    pub fn finish(mut self, file: &mut File) {
        let is_whole = |(name, channels): (&Arc<str>, &Vec<Channel>)| {
            self.by_name[name].len() == channels.len()
        };
        let first = match self.playing.first() {
            Some((name, _)) if self.playing.len() == 1 && self.playing.iter().all(is_whole) => {
                self.by_name.shift_remove_entry(name)
            }
            Some(_) => {
                Some((ALL_THAT_PLAYS.into(), self.playing.into_values().flatten().collect()))
            }
            None => None,
        };
        for (name, channels) in
            first.into_iter().chain(self.by_name).filter(|(_, it)| !it.is_empty())
        {
            let samplers: Vec<_> = channels.iter().map(|channel| &*channel.sampler).collect();
            let channel = |(at, it): (usize, &Channel)| json!({ "sampler": at, "target": { "node": it.node, "path": it.path } });
            let channels: Vec<_> = channels.iter().enumerate().map(channel).collect();
            file.push(
                "animations",
                json!({ "name": name, "channels": channels, "samplers": samplers }),
            );
        }
    }
}

fn write(file: &mut File, model: &ModelData, clip: &Clip) -> Vec<Channel> {
    let (mut channels, mut seen, mut inputs) =
        (Vec::new(), FxHashSet::default(), FxHashMap::default());
    // Of two tracks for one thing, the later is the one that plays.
    for track in clip.tracks.iter().rev() {
        let (path, shape, width) = match track.property {
            Property::Translation => ("translation", "VEC3", 3),
            Property::Rotation => ("rotation", "VEC4", 4),
            Property::Scale => ("scale", "VEC3", 3),
            Property::Weights(0) => ("weights", "SCALAR", model.nodes[track.node].weights.len()),
            Property::Weights(_) => continue,
        };
        if !seen.insert((track.node, path)) {
            continue;
        }
        let input = *inputs
            .entry(Arc::as_ptr(&track.times))
            .or_insert_with(|| write_times(file, &track.times, clip.duration));
        let is_still = track.times.len() == 1;
        let mut numbers = numbers_of(track, clip, width);
        if track.property == Property::Translation {
            numbers.iter_mut().for_each(|number| *number *= model.clip_scale);
        }
        if is_still {
            let own = if track.interpolation == Interpolation::Cubic { width } else { 0 };
            numbers = numbers[own..own + width].repeat(2);
        }
        let mut output = file.accessor(&numbers, (FLOAT, shape), None);
        output["count"] = (numbers.len() / if shape == "SCALAR" { 1 } else { width }).into();
        let interpolation = match track.interpolation {
            Interpolation::Cubic if !is_still => "CUBICSPLINE",
            Interpolation::Step => "STEP",
            _ => "LINEAR",
        };
        let sampler = json!({ "input": input, "output": file.push("accessors", output), "interpolation": interpolation });
        channels.push(Channel { node: track.node, path, sampler: sampler.into() });
    }
    channels
}

/// `width` for each value. A node's weights are gathered from its tracks of four.
fn numbers_of(track: &Track, clip: &Clip, width: usize) -> Vec<f32> {
    let sibling = |group: usize| {
        let is_it =
            |it: &&Track| (it.node, it.property) == (track.node, Property::Weights(group as u32));
        if group == 0 { Some(track) } else { clip.tracks.iter().rfind(is_it) }
    };
    let groups: Vec<_> = (0..width.div_ceil(4)).map(sibling).collect();
    let number = |value: usize, at: usize| {
        groups[at / 4].and_then(|it| it.values.get(value)).map_or(0.0, |it| it[at % 4])
    };
    (0..track.values.len()).flat_map(|value| (0..width).map(move |at| number(value, at))).collect()
}

/// glTF wants them to rise from zero or later. A lone key is held to the clip's end.
fn write_times(file: &mut File, times: &[f32], duration: f32) -> usize {
    let mut times = if times.len() == 1 { vec![0.0, duration] } else { times.to_vec() };
    let mut least = 0.0_f32;
    for time in &mut times {
        *time = time.max(least);
        least = time.next_up().max(1e-6);
    }
    let mut accessor = file.accessor(&times, (FLOAT, "SCALAR"), None);
    (accessor["min"], accessor["max"]) = (json!([times[0]]), json!([times[times.len() - 1]]));
    file.push("accessors", accessor)
}
