//! What an entity draws, as it is posed, for picking and measuring.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::{Geometry, GlobalTransform, Posing};
use crate::assets::{Bounds, ModelData, ModelHit, Part};
use crate::data::{Entity, World};

/// An entity's mesh or model where it is in the world, and in the pose that it has.
pub struct Drawn<'a> {
    model: &'a ModelData,
    at: &'a Affine3A,
    posing: Option<Posing<'a>>,
}

impl<'a> Drawn<'a> {
    /// None if it draws nothing itself. An open model's parts draw it. Being hidden changes nothing.
    pub fn of(world: &'a World, entity: Entity) -> Option<Self> {
        let model = world.get::<Geometry>(entity)?.model().filter(|it| !it.parts.is_empty())?;
        let at = &world.get::<GlobalTransform>(entity)?.pose;
        let posing = Posing::of(world, entity);
        Some(Self {
            model,
            at,
            posing: posing.filter(|it| model.parts.iter().any(|part| it.moves(part))),
        })
    }

    /// A box around it, which is quick to find and may be loose.
    pub fn bounds(&self) -> Bounds {
        match &self.posing {
            Some(Posing { pose, frame, .. }) => {
                pose.bounds.transformed(&pose.skin_frame(self.model.parts[0].holder, frame))
            }
            None => self.model.bounds.transformed(self.at),
        }
    }

    /// The box around every vertex.
    pub fn exact_bounds(&self) -> Bounds {
        match self.posed() {
            Some(posed) => posed.bounds,
            None => self.model.exact_bounds(self.at),
        }
    }

    /// The nearest triangle, front or back, that a ray meets.
    #[doc(hidden)]
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3) -> Option<ModelHit> {
        self.bounds().ray_entry(origin, direction)?;
        match self.posed() {
            Some(posed) => posed.cast_ray(&Affine3A::IDENTITY, origin, direction),
            None => self.model.cast_ray(self.at, origin, direction),
        }
    }

    /// Its parts in the world, if a pose moves any.
    fn posed(&self) -> Option<ModelData> {
        let posing @ Posing { pose, frame, .. } = self.posing.as_ref()?;
        let place = |part: &Part| {
            let (mesh, transform) = match (&part.deform, part.node.and_then(|it| pose.node(it))) {
                (Some(deform), _) => {
                    let [first_joint, first_weight] = pose.words_of(deform);
                    let joint = |at| {
                        let [x, y, z] = [0, 1, 2].map(|row| pose.word(first_joint + 3 * at + row));
                        Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
                    };
                    let weight = |at: usize| pose.word(first_weight + at / 4)[at % 4];
                    let joints: Vec<_> = (0..deform.joints.len()).map(joint).collect();
                    let weights: Vec<_> = (0..deform.weights.len()).map(weight).collect();
                    (
                        Arc::new(deform.mesh.posed(&joints, &weights)),
                        pose.skin_frame(part.holder, frame),
                    )
                }
                (None, Some(node)) if posing.moves(part) => {
                    (Arc::clone(&part.mesh), *frame * node * part.inner)
                }
                (None, _) => (Arc::clone(&part.mesh), *self.at * part.transform),
            };
            Part { transform, ..Part::new(mesh, Arc::clone(&part.material)) }
        };
        Some(ModelData::new(self.model.parts.iter().map(place).collect()))
    }
}
