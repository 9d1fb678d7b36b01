//! Shadow maps: cascades for the sun, and tiles for point and spot lights, in one atlas.

mod doubt;
mod fit;
mod hull;
mod kept;
mod lane;
mod mapper;
mod settings;

pub(crate) use doubt::Doubt;
pub(crate) use kept::KeptTiles;
pub use lane::ShadowLane;
pub(crate) use mapper::ShadowMapper;
pub use settings::ShadowSettings;
