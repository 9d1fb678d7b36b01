//! What a view shows in place of the lit scene, and over it.

use glam::{Vec2, Vec3};

/// What a view shows of each surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewMode {
    /// Materials under lights.
    #[default]
    Lit,
    /// The base colour alone.
    Unlit,
    /// The edges of triangles.
    Wireframe,
    /// World-space normals as colours.
    Normals,
    /// Each entity in the colour of its [`heat`](super::RenderView::heat).
    Cost,
    /// How many surfaces are shaded in a pixel. From cold to hot: 1, 2, 4, 8 and 16.
    Overdraw,
    /// How many lamps reach a surface. From cold to hot: 0, 1, 2, 4, 8 and 16.
    LightCount,
}

impl ViewMode {
    /// Whether it colours the lit picture from cold to hot.
    #[doc(hidden)]
    pub fn is_heat(self) -> bool {
        matches!(self, Self::Cost | Self::Overdraw | Self::LightCount)
    }

    /// The sRGB colour that those views give `heat`, from 0 for cold to 1 for hot.
    #[doc(hidden)]
    pub fn heat_color(heat: f32) -> [u8; 3] {
        const STOPS: [[u8; 3]; 5] =
            [[38, 70, 170], [30, 170, 170], [240, 225, 70], [245, 130, 35], [215, 25, 40]];
        let along = heat.clamp(0.0, 1.0) * 4.0;
        let below = (along as usize).min(3);
        let [from, to] = [below, below + 1].map(|at| Vec3::from(STOPS[at].map(f32::from)));
        from.lerp(to, along - below as f32).to_array().map(|it| it.round() as u8)
    }
}

/// A grid through the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// It lies across the world axis nearest to this.
    pub normal: Vec3,
    /// The sRGB colours of the X, Y and Z axes.
    pub axis_colors: [[u8; 4]; 3],
    /// The metres between its lines, or from far away ten or a hundred times that. With none, the
    /// spacing follows the view in powers of ten.
    #[doc(hidden)]
    pub step: Option<f32>,
}

impl Default for Grid {
    fn default() -> Self {
        let axis_colors = [[225, 70, 80, 255], [120, 195, 70, 255], [65, 130, 235, 255]];
        Self { normal: Vec3::Y, axis_colors, step: None }
    }
}

/// A line in the world, which surfaces in front of it hide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverlayLine {
    /// One end.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// sRGB and alpha, not premultiplied.
    pub color: [u8; 4],
    /// In points.
    pub width: f32,
}

impl OverlayLine {
    /// A line of the usual width.
    pub fn new(from: Vec3, to: Vec3, color: [u8; 4]) -> Self {
        Self { from, to, color, width: 1.25 }
    }
}

/// A level rectangle in the world, which surfaces in front of it hide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverlayPatch {
    /// The one with the least X and Z.
    pub corner: Vec3,
    /// Along X and Z.
    pub size: Vec2,
    /// sRGB and alpha, not premultiplied.
    pub color: [u8; 4],
}

impl OverlayPatch {
    /// A patch of one colour.
    pub fn new(corner: Vec3, size: Vec2, color: [u8; 4]) -> Self {
        Self { corner, size, color }
    }
}
