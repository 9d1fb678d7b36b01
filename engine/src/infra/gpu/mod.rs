//! The graphics device, its memory and its clock.

mod binding;
mod device;
mod memory;
mod pipeline;
mod timer;

pub(crate) use binding::{Bindings, Bound, Kind};
pub use device::{Gpu, GpuError};
pub use memory::MemoryUse;
pub(crate) use memory::{Buffer, Texture, TextureSpec};
pub(crate) use pipeline::{PipelineSpec, color_target, depth_target};
pub use timer::{GpuTimer, PassTime};
