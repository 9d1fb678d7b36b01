//! The one measure of how much something matters to whoever sees or hears it.

use glam::{Affine3A, Vec3};

use super::{Frustum, RenderView};
use crate::assets::Bounds;
use crate::components::{Geometry, GlobalTransform, Importance, Light, LightKind, Pose};
use crate::data::{Entity, World};

/// What is left of a thing's significance while it is out of view.
const UNSEEN_SHARE: f32 = 0.25;
/// In its own radii: from how far out of view a thing may soon be seen, or cast a shadow that is.
const VIEW_MARGIN: f32 = 4.0;
/// In metres, for an entity that has neither a shape nor a light.
const USUAL_RADIUS: f32 = 0.5;

/// The ball within which something is noticed: a mesh's extent, the space that a lamp lights
/// brightly, or that in which a sound has its full volume.
#[derive(Clone, Copy)]
pub(crate) struct Presence {
    pub center: Vec3,
    pub radius: f32,
    /// Multiplies its significance.
    pub weight: f32,
}

impl Presence {
    /// `brightness` is at 1 m, and falls with the square of the distance.
    pub fn of_lamp(center: Vec3, brightness: f32, range: f32, weight: f32) -> Self {
        Self { center, radius: brightness.sqrt().min(range), weight }
    }

    /// Of what lies in `bounds`, placed by `pose`.
    #[inline]
    pub fn of_box(bounds: Bounds, pose: &Affine3A, weight: f32) -> Self {
        let placed = bounds.transformed(pose);
        match placed.is_empty() {
            true => Self { center: pose.translation.into(), radius: USUAL_RADIUS, weight },
            false => Self { center: placed.center(), radius: placed.size().length() / 2.0, weight },
        }
    }

    fn of_entity(world: &World, entity: Entity) -> Option<Self> {
        let (at, weight) = (world.get::<GlobalTransform>(entity)?, Importance::of(world, entity));
        let lamp = world.get::<Light>(entity).filter(|light| light.kind != LightKind::Directional);
        if let Some(lamp) = lamp {
            return Some(Self::of_lamp(
                at.position(),
                lamp.shine().max_element(),
                lamp.range,
                weight,
            ));
        }
        let at_rest =
            || Geometry::whole_of(world, entity).map_or(Bounds::EMPTY, |model| model.bounds);
        let bounds = world.get::<Pose>(entity).map_or_else(at_rest, |pose| pose.bounds);
        Some(Self::of_box(bounds, &at.pose, weight))
    }
}

/// A camera, or a pair of ears.
#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    position: Vec3,
    sight: Sight,
}

#[derive(Clone, Copy)]
enum Sight {
    AllRound,
    /// With half the height that is seen at 1 m.
    Perspective {
        frustum: Frustum,
        half_height: f32,
    },
    Orthographic {
        frustum: Frustum,
        half_height: f32,
        forward: Vec3,
    },
}

impl Viewer {
    pub fn through(view: &RenderView) -> Self {
        let frustum = Frustum::of(&view.view_projection());
        let half_height = view.half_extent_at(1.0).y;
        let sight = match view.is_perspective() {
            true => Sight::Perspective { frustum, half_height },
            false => Sight::Orthographic { frustum, half_height, forward: view.forward() },
        };
        Self { position: view.position, sight }
    }

    pub fn listening_at(position: Vec3) -> Self {
        Self { position, sight: Sight::AllRound }
    }

    /// About the share of the picture's height that `presence` spans, times its weight. It nears 1
    /// without reaching it, so that things which all surround the viewer still have an order.
    pub fn significance(&self, presence: Presence) -> f32 {
        let (size, is_seen) = self.look_at(presence, 1.0);
        size * if is_seen { 1.0 } else { UNSEEN_SHARE }
    }

    /// Its significance if it is seen, and whether it would be at `margin` times its radius.
    #[inline]
    fn look_at(&self, Presence { center, radius, weight }: Presence, margin: f32) -> (f32, bool) {
        let offset = center - self.position;
        let (half_span, frustum) = match &self.sight {
            Sight::AllRound => (offset.length(), None),
            Sight::Perspective { frustum, half_height } => {
                (offset.length() * half_height, Some(frustum))
            }
            // With no perspective, depth changes nothing, and the middle of the picture counts most.
            Sight::Orthographic { frustum, half_height, forward } => (
                offset.reject_from_normalized(*forward).length().hypot(*half_height),
                Some(frustum),
            ),
        };
        let around = Bounds { min: center - radius * margin, max: center + radius * margin };
        let is_seen = frustum.is_none_or(|frustum| frustum.touches(around));
        let size = radius / (half_span * half_span + radius * radius).sqrt();
        // `max` turns the NaN of a spoilt pose into 0.
        ((size * weight).max(0.0), is_seen)
    }
}

/// Tells how much an entity matters to the frame's views. Every lane finds it in its context, and
/// spends its budget on what matters most. Nothing is computed for an entity until it is asked for.
#[derive(Default)]
pub struct Significance {
    viewers: Vec<Viewer>,
}

impl Significance {
    /// About the share of the picture's height that the entity's lamp or else its shape spans, from
    /// 0 to 1, in the view where that is most. Out of view it is a quarter of that. The entity's
    /// [`Importance`] multiplies it, and is all that counts in a frame with no view.
    pub fn of(&self, world: &World, entity: Entity) -> f32 {
        let Some(presence) = Presence::of_entity(world, entity) else { return 0.0 };
        let in_each = self.viewers.iter().map(|viewer| viewer.significance(presence));
        in_each.reduce(f32::max).unwrap_or(presence.weight)
    }

    /// The significance that it has or would have in a view, if it is in or near any.
    #[inline]
    pub(crate) fn near_view(&self, presence: Presence) -> Option<f32> {
        let looks = self.viewers.iter().map(|viewer| viewer.look_at(presence, VIEW_MARGIN));
        let best = looks.filter(|(_, is_near)| *is_near).map(|(size, _)| size).reduce(f32::max);
        best.or(self.viewers.is_empty().then_some(presence.weight))
    }

    pub(crate) fn look_through<'a>(&mut self, views: impl IntoIterator<Item = &'a RenderView>) {
        self.viewers.clear();
        self.viewers.extend(views.into_iter().map(Viewer::through));
    }
}
