//! Placed models: opening them, moving what their clips move, and noticing an odd size.

use std::sync::Arc;

use glam::Affine3A;
use khora_engine::assets::ModelData;
use khora_engine::components::{
    Animator, Geometry, GlobalTransform, Model, ModelImport, Transform,
};
use khora_engine::data::Entity;
use khora_engine::scene::EntityId;

use super::Session;

/// A model this many times larger or smaller than the scene's things is likely in other units.
const ODD_RATIO: f32 = 30.0;
/// So many of those things tell their usual size.
const SAMPLED: usize = 256;

/// A model's longest side in metres, and the import scale that would suit the scene.
pub(crate) struct SizeHint {
    metres: f32,
    pub scale: f32,
}

impl std::fmt::Display for SizeHint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.metres {
            metres @ 1.0.. => write!(f, "It is {metres:.0} m across, far larger than the rest."),
            metres => write!(f, "It is {:.1} mm across, far smaller than the rest.", metres * 1e3),
        }
    }
}

impl Session {
    /// The entity's own model, once it has loaded.
    pub fn model_of(&self, id: EntityId) -> Option<&Arc<ModelData>> {
        self.live::<Model>(id)?;
        self.live::<Geometry>(id).filter(|it| !it.is_placeholder())?.whole()
    }

    /// Whether it has a model of several nodes, which are not listed yet.
    pub fn can_open_model(&self, id: EntityId) -> bool {
        let document = self.document();
        self.model_of(id).is_some_and(|model| model.nodes.len() > 1)
            && document.model_of(id).is_none()
            && document.children(Some(id)).all(|child| document.model_of(child).is_none())
    }

    pub fn open_model(&mut self, id: EntityId) {
        let model = self.model_of(id).cloned();
        self.engine.document_mut().open_model(id, model.as_deref());
        self.engine.sync();
    }

    /// The scene has a model's parts at rest, and the world has them where a clip does. This is the
    /// pose in the scene that shows the entity at `pose`, under `parent`. None if no clip matters.
    pub(super) fn pose_at_rest(
        &self,
        id: EntityId,
        parent: Option<EntityId>,
        pose: Affine3A,
    ) -> Option<Affine3A> {
        let (document, shown) =
            (self.document(), |id| Some(self.live::<GlobalTransform>(id)?.pose));
        let above = std::iter::once(id).chain(document.ancestors(id)).chain(parent);
        let mut models = above
            .chain(parent.into_iter().flat_map(|it| document.ancestors(it)))
            .filter_map(|it| document.model_of(it));
        models.find(|model| self.live::<Animator>(*model).is_some())?;
        let shown_under = |parent: Option<EntityId>| parent.and_then(shown).unwrap_or_default();
        // From the entity's own transform to what a clip makes of it.
        let unposed = shown_under(document.parent(id)) * self.live::<Transform>(id)?.to_affine();
        let clip = unposed.inverse() * shown(id)?;
        let local = shown_under(parent).inverse() * pose * clip.inverse();
        Some(document.world_pose(parent) * local).filter(|it| it.is_finite())
    }

    pub fn size_hint(&self, id: EntityId) -> Option<SizeHint> {
        let (world, own) = (self.engine.world(), self.entity(id)?);
        let size =
            |model: &ModelData, at: &GlobalTransform| model.bounds.transformed(&at.pose).size();
        let metres = size(self.model_of(id)?, world.get(own)?).max_element();
        let others = world.query::<(Entity, &Geometry, &GlobalTransform)>().take(SAMPLED);
        let others = others.filter(|(it, ..)| world.lineage(*it).all(|above| above != own));
        let sizes = others.filter_map(|(_, geometry, at)| Some(size(geometry.whole()?, at)));
        // A floor says little about what stands on it.
        let solid = sizes.filter(|size| size.min_element() * ODD_RATIO > size.max_element());
        let mut sides: Vec<_> = solid.map(|size| size.max_element()).collect();
        sides.sort_by(f32::total_cmp);
        let usual = sides.get(sides.len().saturating_sub(1) / 2).copied().unwrap_or(1.0);
        let ratio = metres / usual;
        let is_odd = ratio.is_normal() && !(ODD_RATIO.recip()..ODD_RATIO).contains(&ratio);
        let now = self.live::<ModelImport>(id).map_or(1.0, |import| import.scale);
        let scale = (f64::from(now) * 10_f64.powf(-f64::from(ratio).log10().round())) as f32;
        is_odd.then_some(SizeHint { metres, scale })
    }

    /// Tells of an odd size, once a model that has just been added has loaded.
    pub(super) fn mention_odd_size(&mut self) {
        let is_loading = |id: &EntityId| {
            self.document().contains(*id)
                && self.live::<Geometry>(*id).is_none_or(|it| it.model().is_none())
        };
        let Some(id) = self.just_added.filter(|id| !is_loading(id)) else { return };
        self.just_added = None;
        if let Some(hint) = self.size_hint(id) {
            self.inform(format!(
                "{}: {hint} The Inspector can rescale it.",
                self.document().label(id)
            ));
        }
    }
}
