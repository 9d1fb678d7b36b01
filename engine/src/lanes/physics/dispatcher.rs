//! Parry's queries, but for contacts that have gone stale.
//!
//! Parry keeps a contact for as long as the shapes move straight along its normal. A box that
//! slides onto the next tile would so stay in contact with its side, and never meet its top.

use glam::Vec3;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::prelude::{ContactData, ContactManifold, ContactManifoldData, Pose, Shape};

/// How deep a contact may get and still be kept.
const MOST_SINKING: f32 = 0.001;

pub(super) struct Dispatcher;

macro_rules! as_parry_does {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $kind),*) -> Result<$result, Unsupported> {
            DefaultQueryDispatcher.$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    as_parry_does! {
        fn intersection_test(at: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        fn distance(at: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        fn contact(at: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> Option<Contact>;
        fn closest_points(at: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> ClosestPoints;
        fn cast_shapes(
            at: &Pose, velocity: Vec3, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        fn cast_shapes_nonlinear(
            of_a: &NonlinearRigidMotion, a: &dyn Shape, of_b: &NonlinearRigidMotion, b: &dyn Shape,
            start: f32, end: f32, stops_inside: bool
        ) -> Option<ShapeCastHit>;
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        at: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        reach: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        for manifold in manifolds.iter_mut() {
            let has_sunk = manifold.points.first().is_some_and(|it| {
                (at * it.local_p2 - it.local_p1).dot(manifold.local_n1) < -MOST_SINKING
            });
            if has_sunk {
                manifold.mark_shapes_deformed();
            }
        }
        DefaultQueryDispatcher.contact_manifolds(at, a, b, reach, manifolds, workspace)
    }

    as_parry_does! {
        fn contact_manifold_convex_convex(
            at: &Pose, a: &dyn Shape, b: &dyn Shape, of_a: Option<&dyn NormalConstraints>,
            of_b: Option<&dyn NormalConstraints>, reach: f32, manifold: &mut ContactManifold
        ) -> ();
    }
}
