//! Animations, as clips.

use std::sync::Arc;

use glam::Vec4;
use gltf::json::{Accessor, Index};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::nodes::Tree;
use super::{File, Result};
use crate::assets::Clip;
use crate::assets::assembly::Assembly;
use crate::assets::clip::{Interpolation, Property, Track};

#[derive(Deserialize)]
struct Animation {
    #[serde(default)]
    name: String,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

/// An extension may move something other than a node, or by another path.
#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: Index<Accessor>,
    output: Index<Accessor>,
    interpolation: Option<String>,
}

/// One that is damaged is left out, with a warning.
pub(super) fn read_all(
    file: &File<'_>,
    (tree, assembly): (&Tree<'_>, &Assembly<'_>),
    animations: &[Value],
) -> Vec<Clip> {
    let mut reader = Reader { file, tree, assembly, times: FxHashMap::default() };
    let mut clips = Vec::new();
    for (index, animation) in animations.iter().enumerate() {
        match reader.clip(animation) {
            Ok(clip) => clips.push(clip),
            Err(cause) => file.import.warn(format!("animations[{index}] is left out: {cause}")),
        }
    }
    clips
}

struct Reader<'a, 'file> {
    file: &'a File<'file>,
    tree: &'a Tree<'a>,
    assembly: &'a Assembly<'a>,
    times: FxHashMap<usize, Arc<[f32]>>,
}

impl Reader<'_, '_> {
    fn clip(&mut self, animation: &Value) -> Result<Clip> {
        let Animation { name, channels, samplers } =
            Animation::deserialize(animation).map_err(|error| error.to_string())?;
        let mut tracks = Vec::new();
        for (index, Channel { sampler, target }) in channels.iter().enumerate() {
            let read = match samplers.get(*sampler) {
                Some(sampler) => self.tracks(target, sampler),
                None => Err(format!("samplers[{sampler}] does not exist")),
            };
            tracks.extend(read.map_err(|cause| format!("channels[{index}]: {cause}"))?);
        }
        Ok(Clip::new(&name, tracks))
    }

    fn tracks(&mut self, target: &Target, sampler: &Sampler) -> Result<Vec<Track>> {
        let Some(index) = target.node else { return Ok(Vec::new()) };
        let shown = self.tree.shown_as.get(index);
        let Some(node) = *shown.ok_or_else(|| format!("nodes[{index}] does not exist"))? else {
            return Ok(Vec::new());
        };
        let weights = self.assembly.weight_count(node);
        let (property, width, numbers_a_value) = match target.path.as_str() {
            "translation" => (Property::Translation, 3, 3),
            "rotation" => (Property::Rotation, 4, 4),
            "scale" => (Property::Scale, 3, 3),
            "weights" if weights > 0 => (Property::Weights(0), 1, weights),
            _ => return Ok(Vec::new()),
        };
        let (interpolation, values_a_key) = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            Some(_) => return Err("its interpolation is not one that glTF defines".into()),
        };
        let times = self.times(sampler.input)?;
        let numbers = self.numbers(sampler.output, width)?;
        let count = times.len() * values_a_key;
        if numbers.len() / numbers_a_value < count {
            return Err(format!("it has fewer values than its {} keys need", times.len()));
        }
        let track = |first: usize| {
            let four = |value: &[f32]| {
                Vec4::from([0, 1, 2, 3].map(|at| *value.get(first + at).unwrap_or(&0.0)))
            };
            let property = match property {
                Property::Weights(_) => Property::Weights(first as u32 / 4),
                other => other,
            };
            let values = numbers.chunks_exact(numbers_a_value).take(count).map(four).collect();
            Track { node, property, interpolation, times: Arc::clone(&times), values }
        };
        Ok((0..numbers_a_value).step_by(4).map(track).collect())
    }

    fn times(&mut self, index: Index<Accessor>) -> Result<Arc<[f32]>> {
        if let Some(known) = self.times.get(&index.value()) {
            return Ok(Arc::clone(known));
        }
        let times: Arc<[f32]> = self.numbers(index, 1)?.into();
        if times.is_empty() || !times.is_sorted() {
            return Err(format!("accessors[{index}] has no times, or they do not rise"));
        }
        self.times.insert(index.value(), Arc::clone(&times));
        Ok(times)
    }

    fn numbers(&self, index: Index<Accessor>, width: usize) -> Result<Vec<f32>> {
        let accessor = self.file.accessor(index, width..=width)?;
        self.file.allowance.reserve(accessor.count, 48)?;
        let numbers = accessor.numbers();
        match numbers.iter().all(|number| number.is_finite()) {
            true => Ok(numbers),
            false => Err(format!("accessors[{index}] has a number that is not finite")),
        }
    }
}
