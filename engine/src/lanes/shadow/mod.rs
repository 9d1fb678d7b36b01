//! Shadow maps: cascades for the sun, and tiles for point and spot lights, in one atlas.

mod fit;
mod lane;
mod mapper;
mod settings;

pub use lane::ShadowLane;
pub(crate) use mapper::{DrawnTiles, ShadowMapper};
pub use settings::ShadowSettings;
