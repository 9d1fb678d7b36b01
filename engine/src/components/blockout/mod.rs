//! Plain solids for laying out a level, which join and cut each other.

mod combine;
mod resolve;
mod solid;

use glam::Vec3;
pub(crate) use resolve::{BlockoutResolver, Precedence};

use crate::assets::Bounds;
use crate::data::Component;
use crate::reflect::Reflect;

/// The form of a blockout, within the box of its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum BlockoutShape {
    /// All of the box.
    #[default]
    Box,
    /// A floor and four walls. Subtracted, it is all of the box.
    Room,
    /// A ramp that rises toward -Z.
    Wedge,
    /// Steps that rise toward -Z.
    Stairs,
    /// A wall with a round-topped opening along Z. Subtracted, it is such an opening.
    Arch,
    /// An upright one.
    Cylinder,
}

/// What a blockout does to those that come before it in the same group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum BlockoutOperation {
    /// It joins them.
    #[default]
    Add,
    /// It cuts them, and is not drawn itself.
    Subtract,
}

/// A plain solid with a metre grid, which stands on its entity's origin. It joins or cuts the blockouts above it in the tree that are in the same group.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
#[component(domain = Render)]
#[non_exhaustive]
pub struct Blockout {
    /// Its form.
    pub shape: BlockoutShape,
    /// Whether it is solid or a hole.
    pub operation: BlockoutOperation,
    /// Its width, height and depth.
    #[field(min = 0.01, max = 10_000.0, unit = "m", step = 0.02)]
    pub size: Vec3,
    /// Of a room's walls and floor, and of an arch's sides and top.
    #[field(min = 0.01, unit = "m", step = 0.01)]
    pub thickness: f32,
    /// How many steps stairs have. At 0, each is about 18 cm high.
    #[field(min = 0, max = 256)]
    pub steps: u32,
}

impl Default for Blockout {
    fn default() -> Self {
        let (shape, operation) = Default::default();
        Self { shape, operation, size: Vec3::splat(2.0), thickness: 0.25, steps: 0 }
    }
}

impl Blockout {
    /// The box that it fills, in its entity's space.
    #[doc(hidden)]
    pub fn bounds(&self) -> Bounds {
        let half = (self.size / 2.0).with_y(0.0);
        Bounds { min: -half, max: half.with_y(self.size.y) }
    }

    /// Why it can be no solid, if it cannot. It then draws and cuts nothing.
    #[doc(hidden)]
    pub fn flaw(&self) -> Option<&'static str> {
        if !self.size.cmpge(Vec3::splat(0.01 - 1e-6)).all() {
            return Some("a side is shorter than 1 cm");
        }
        (self.size.max_element() > 1e4).then_some("a side is longer than the limit of 10 km")
    }
}
