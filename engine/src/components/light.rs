//! The sun, bulbs and spotlights.

use crate::data::Component;
use crate::reflect::{Color, Reflect};

/// The shape of a light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays from far away, like the sun's.
    Directional,
    /// Rays in all directions, like a bulb's.
    #[default]
    Point,
    /// A cone.
    Spot,
}

/// Lights the scene. A directional or spot light shines along its entity's -Z.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
pub struct Light {
    /// Its shape.
    pub kind: LightKind,
    /// Its colour.
    pub color: Color,
    /// At 1, a directional light is daylight. A point light matches that from 2 m away, and a
    /// spot from 4 m.
    #[field(min = 0.0, step = 0.05)]
    pub intensity: f32,
    /// How far a point or spot light reaches. Shorter is cheaper.
    #[field(min = 0.0, unit = "m", step = 0.1)]
    pub range: f32,
    /// From a spot's axis to the edge of its cone.
    #[field(min = 1.0, max = 90.0, unit = "°")]
    pub angle: f32,
    /// The part of a spot's cone over which it fades.
    #[field(min = 0.0, max = 1.0)]
    pub softness: f32,
    /// Whether things block it. The shadow strategy limits how many lights do this at once.
    pub shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            kind: LightKind::default(),
            color: Color::new(1.0, 0.93, 0.82),
            intensity: 1.0,
            range: 12.0,
            angle: 35.0,
            softness: 0.25,
            shadows: true,
        }
    }
}

impl Light {
    /// The most point and spot lights that light one picture. Of more, those that matter most to
    /// the view are kept.
    #[doc(hidden)]
    pub const MAX_LAMPS: usize = 4096;

    /// The most directional lights that light one picture. Of more, the brightest are kept.
    #[doc(hidden)]
    pub const MAX_SUNS: usize = 4;

    /// The lux under which a white, matt surface shows as white. Blender's glTF files agree.
    pub const DAYLIGHT_LUX: f32 = crate::assets::LUX_A_WATT * std::f32::consts::PI;

    /// The intensity in glTF's units: lux for a directional light, otherwise candela.
    pub fn photometric(&self) -> f32 {
        let metres: f32 = match self.kind {
            LightKind::Directional => 1.0,
            LightKind::Point => 2.0,
            LightKind::Spot => 4.0,
        };
        self.intensity.clamp(0.0, 1e9) * Self::DAYLIGHT_LUX * metres * metres
    }

    /// Its linear colour at 1 m, as shading uses it.
    pub(crate) fn shine(&self) -> glam::Vec3 {
        self.color.to_linear() * self.photometric() * std::f32::consts::PI / Self::DAYLIGHT_LUX
    }

    /// The radians from a spot's axis at which it starts to fade, and at which it ends.
    pub fn cone(&self) -> (f32, f32) {
        let outer = self.angle.clamp(0.1, 90.0).to_radians();
        (outer * (1.0 - self.softness.clamp(0.001, 1.0)), outer)
    }
}

/// What to tell of so many lights, if they are too many.
impl Light {
    pub(crate) fn surplus_of_suns(count: usize) -> Option<String> {
        let most = Self::MAX_SUNS;
        (count > most).then(|| {
            format!(
                "the scene has {count} directional lights, past the limit of {most}; only the \
                 brightest shine"
            )
        })
    }

    pub(crate) fn surplus_of_lamps(count: usize) -> Option<String> {
        let most = Self::MAX_LAMPS;
        (count > most).then(|| {
            format!(
                "the scene has {count} point and spot lights, past the limit of {most}; only those \
                 that matter most to the view shine"
            )
        })
    }
}
