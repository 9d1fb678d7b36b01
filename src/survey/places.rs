//! The views that a level is measured from.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use khora_engine::components::{Camera, GlobalTransform};
use khora_engine::core::Diagnostic;
use khora_engine::data::Entity;
use khora_engine::lanes::render::{Lens, RenderView};
use khora_engine::scene::EntityId;

use super::floor::Floor;
use super::rig::Rig;

const WAYS_A_SPOT: usize = 4;
const PLACES_AROUND: usize = 8;
const LEAST_PLACES: usize = 5;
/// In degrees, for a scene with no camera of its own. Four such views of 16:9 go all the way round.
const USUAL_FOV: f32 = 60.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    /// With its name.
    Camera(String),
    /// With its place among the floor's spots.
    Spot(usize),
    Around,
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Source,
    pub view: RenderView,
}

impl Place {
    /// Where it is, in words.
    pub fn label(&self) -> String {
        let (at, ahead) = (point_label(self.view.position), self.view.forward());
        let way = match (ahead.x.abs() > ahead.z.abs(), ahead.x > 0.0, ahead.z > 0.0) {
            (true, true, _) => "+X",
            (true, false, _) => "−X",
            (false, _, true) => "+Z",
            (false, _, false) => "−Z",
        };
        match &self.source {
            Source::Camera(name) => name.clone(),
            Source::Spot(_) => format!("{at} facing {way}"),
            Source::Around => format!("{at} looking in"),
        }
    }
}

/// To the nearest metre.
pub(crate) fn point_label(point: Vec3) -> String {
    // The addition turns −0 into 0.
    let Vec3 { x, y, z } = point.round() + 0.0;
    format!("({x}, {y}, {z})")
}

/// Which places are measured.
pub(crate) enum Extent {
    Level,
    View(Box<RenderView>),
    Camera(EntityId),
}

impl Rig {
    /// As the scene is before it plays.
    pub(super) async fn places(
        &self,
        extent: Extent,
    ) -> Result<(Vec<Place>, Option<Floor>), Diagnostic> {
        let (engine, size) = (&self.engine, self.conditions.size);
        let bounds = engine.bounds();
        if bounds.is_empty() {
            return Err(self.refusal("there is nothing to measure, as the scene draws nothing"));
        }
        let through = |id: EntityId| {
            let view = engine.view_through(engine.projection().entity(id)?, size)?;
            Some(Place { source: Source::Camera(engine.document().label(id).to_owned()), view })
        };
        if let Extent::View(view) = extent {
            return Ok((
                vec![Place { source: Source::Camera("The viewport".into()), view: *view }],
                None,
            ));
        }
        if let Extent::Camera(id) = extent {
            let name = engine.document().spelling(id).unwrap_or_default();
            let place =
                through(id).ok_or_else(|| self.refusal(format!("\"{name}\" has no Camera")))?;
            return Ok((vec![place], None));
        }
        let cameras = engine.world().query::<(Entity, &EntityId, &Camera, &GlobalTransform)>();
        let mut cameras: Vec<_> = cameras.map(|(entity, id, ..)| (entity, *id)).collect();
        cameras.sort_unstable();
        let mut places: Vec<_> = cameras.into_iter().filter_map(|(_, id)| through(id)).collect();

        let own =
            places.iter().map(|it| &it.view).find(|it| matches!(it.lens, Lens::Perspective { .. }));
        let mut view = own.cloned().unwrap_or_else(|| {
            let mut view = RenderView::new(size);
            view.lens = Lens::Perspective { fov: USUAL_FOV };
            view
        });
        let eyes: Vec<_> = places.iter().map(|it| it.view.position).collect();
        let floor = Floor::find(engine.world(), &eyes, &self.progress).await;
        for (spot, position) in floor.iter().flat_map(|it| it.spots.iter().enumerate()) {
            for turn in turns(WAYS_A_SPOT) {
                (view.position, view.rotation) = (*position, turn);
                places.push(Place { source: Source::Spot(spot), view: view.clone() });
            }
        }
        if floor.is_none() || places.len() < LEAST_PLACES {
            // A ball holds the scene from any side.
            let radius = Vec3::splat(bounds.size().length() / 2.0 / 3_f32.sqrt());
            let around = [bounds.center() - radius, bounds.center() + radius];
            let framing = RenderView::framing(khora_engine::assets::Bounds::around(around), size);
            for turn in turns(PLACES_AROUND) {
                let mut view = framing.clone();
                view.position = bounds.center() + turn * (view.position - bounds.center());
                view.rotation = turn * view.rotation;
                places.push(Place { source: Source::Around, view });
            }
        }
        Ok((places, floor))
    }
}

fn turns(count: usize) -> impl Iterator<Item = Quat> {
    (0..count).map(move |way| Quat::from_rotation_y(TAU * way as f32 / count as f32))
}
