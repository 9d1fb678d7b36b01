//! A model as an entity asks for it: at another scale, with other materials, with more clips.

use std::sync::{Arc, LazyLock, OnceLock, Weak};

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::{
    DataId, Handle, LoadState, MaterialData, ModelData, ModelNode, Role, TextureSlot, retarget,
};

pub(crate) struct Adaptation<'a> {
    pub scale: f32,
    pub variant: &'a str,
    pub clips: &'a [Handle<ModelData>],
    /// In place of all its own.
    pub material: Option<Arc<MaterialData>>,
}

/// A model, the bits of its scale, its variant, its other clips' models, and its material.
type Key = (DataId, u32, Option<usize>, Vec<DataId>, Option<DataId>);

/// Gives all who ask for the same thing the same model.
#[derive(Default)]
pub(crate) struct Adapter(FxHashMap<Key, Weak<ModelData>>);

impl Adapter {
    pub fn adapt(&mut self, model: &Arc<ModelData>, how: &Adaptation<'_>) -> Arc<ModelData> {
        let variant = model.variants.iter().position(|it| it == how.variant && !it.is_empty());
        let sources: Vec<_> = how.clips.iter().filter_map(|it| it.path().zip(it.get())).collect();
        let source_ids = sources.iter().map(|(_, source)| source.id).collect();
        let key = (
            model.id,
            how.scale.to_bits(),
            variant,
            source_ids,
            how.material.as_ref().map(|it| it.id),
        );
        if key == (model.id, 1_f32.to_bits(), None, Vec::new(), None) {
            return Arc::clone(model);
        }
        if let Some(known) = self.0.get(&key).and_then(Weak::upgrade) {
            return known;
        }
        let mut adapted = model.copy();
        for (file, source) in &sources {
            retarget::add_clips(&mut adapted, source, file);
        }
        for part in &mut adapted.parts {
            let other = part.variants.iter().find(|(it, _)| Some(*it) == variant).map(|it| &it.1);
            part.material = Arc::clone(how.material.as_ref().or(other).unwrap_or(&part.material));
        }
        if how.scale != 1.0 {
            adapted.scale(how.scale);
        }
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, model| model.strong_count() > 0);
        }
        let adapted = Arc::new(adapted);
        self.0.insert(key, Arc::downgrade(&adapted));
        adapted
    }
}

impl ModelData {
    /// As its file has them.
    pub(crate) fn unscaled_nodes(&self) -> Vec<ModelNode> {
        let mut nodes = self.nodes.clone();
        for node in &mut nodes {
            node.scale(self.clip_scale.recip());
        }
        nodes
    }

    fn copy(&self) -> Self {
        Self {
            id: DataId::fresh(),
            parts: self.parts.clone(),
            lights: self.lights.clone(),
            nodes: self.nodes.clone(),
            clips: self.clips.clone(),
            variants: self.variants.clone(),
            rig: Arc::clone(&self.rig),
            pieces: OnceLock::new(),
            ground: None,
            ..*self
        }
    }

    /// Its meshes grow and its nodes move apart, so that the nodes keep their own scales.
    fn scale(&mut self, factor: f32) {
        let growth = Affine3A::from_scale(Vec3::splat(factor));
        for part in &mut self.parts {
            (part.transform, part.inner) = (growth * part.transform, growth * part.inner);
        }
        for node in &mut self.nodes {
            node.scale(factor);
        }
        for light in &mut self.lights {
            light.transform.translation *= factor;
        }
        let rig = Arc::make_mut(&mut self.rig);
        for joint in &mut rig.joints {
            joint.inverse_bind = growth * joint.inverse_bind;
            joint.reach = joint.reach.transformed(&growth);
        }
        rig.still = rig.still.transformed(&growth);
        self.bounds = self.bounds.transformed(&growth);
        self.clip_scale *= factor;
    }
}

impl MaterialData {
    /// None while it loads, and chequers if its file failed.
    pub(crate) fn shown_for(handle: &Handle<Self>) -> Option<Arc<Self>> {
        static MISSING: LazyLock<Arc<MaterialData>> = LazyLock::new(|| {
            let base_color_texture = Some(TextureSlot::plain(Role::BaseColor.placeholder()));
            Arc::new(MaterialData {
                base_color_texture,
                is_world_mapped: true,
                ..Default::default()
            })
        });
        if handle.state() == LoadState::Failed { Some(Arc::clone(&MISSING)) } else { handle.get() }
    }
}
