//! The sky, the air and the exposure.

use crate::data::Component;
use crate::reflect::{AssetPath, Color};

/// The sky that is seen and that lights the scene from all sides, with fog and exposure. A scene
/// uses one; without any, these defaults hold.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
pub struct Environment {
    /// The colour overhead.
    pub sky: Color,
    /// The colour where sky and ground meet.
    pub horizon: Color,
    /// The colour below.
    pub ground: Color,
    /// An equirectangular .hdr, .exr, .png or .jpg image that replaces the three colours.
    #[field(asset = Environment)]
    pub panorama: AssetPath,
    /// Turns the panorama about the vertical.
    #[field(unit = "°", step = 1.0)]
    pub rotation: f32,
    /// Multiplies the sky's brightness, and the light that it gives.
    #[field(min = 0.0, step = 0.05)]
    pub intensity: f32,
    /// Brightens the whole picture: each stop doubles it.
    #[field(min = -10.0, max = 10.0, unit = "stops", step = 0.1)]
    pub exposure: f32,
    /// The colour that distant things fade to.
    pub fog_color: Color,
    /// How fast they fade: at 0.01, half is gone after 70 m.
    #[field(min = 0.0, unit = "/m", step = 0.001)]
    pub fog_density: f32,
    /// How much very bright things spill over their edges.
    #[field(min = 0.0, max = 1.0)]
    pub bloom: f32,
}

impl Default for Environment {
    fn default() -> Self {
        let horizon = Color::new(0.84, 0.84, 0.83);
        Self {
            sky: Color::new(0.5, 0.62, 0.8),
            horizon,
            ground: Color::new(0.4, 0.39, 0.39),
            panorama: AssetPath::default(),
            rotation: 0.0,
            intensity: 1.0,
            exposure: 0.0,
            fog_color: horizon,
            fog_density: 0.0,
            bloom: 0.25,
        }
    }
}
