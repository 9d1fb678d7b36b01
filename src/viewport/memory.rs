//! What the viewport keeps between scenes and between runs.

use super::{OrbitCamera, Viewport};
use crate::actions::ViewOption;
use crate::session::{CameraSpot, Switches};

fn each_switch(switches: &mut Switches) -> [(ViewOption, &mut bool); 5] {
    [
        (ViewOption::Snap, &mut switches.snap),
        (ViewOption::SnapRelative, &mut switches.snap_relative),
        (ViewOption::SnapToSurface, &mut switches.snap_to_surfaces),
        (ViewOption::SnapToVertex, &mut switches.snap_to_vertices),
        (ViewOption::ScrollingOrbits, &mut switches.scrolling_orbits),
    ]
}

impl Viewport {
    pub(super) fn switches(&self) -> Switches {
        let mut switches = Switches::default();
        for (option, is_on) in each_switch(&mut switches) {
            *is_on = self.is_on(option);
        }
        switches
    }

    pub fn restore_switches(&mut self, mut switches: Switches) {
        self.options
            .extend(each_switch(&mut switches).into_iter().filter(|it| *it.1).map(|it| it.0));
    }

    /// None until the scene has been looked at.
    pub fn camera_spot(&self) -> Option<CameraSpot> {
        (!self.awaits_scene).then(|| self.panes.first_camera(&self.camera).spot())
    }

    /// With no `spot`, the camera is placed once the scene's models are in.
    pub fn scene_opened(&mut self, spot: Option<CameraSpot>) {
        let camera = spot.and_then(OrbitCamera::from_spot);
        let split = self.panes.split;
        self.panes.set_split(split, &mut self.camera);
        (self.camera, self.awaits_scene) = (camera.unwrap_or_default(), camera.is_none());
        self.panes.set_split(split, &mut self.camera);
        self.options.remove(&ViewOption::ThroughCamera);
        self.toolbox.drop_gesture();
        self.toolbox.in_hand().cancel();
    }
}
