//! The graphics device, its memory and its clock.

mod abilities;
mod backends;
mod binding;
mod capacity;
mod compiler;
mod completion;
mod device;
mod memory;
mod pipeline;
mod programs;
mod queries;
mod rehearsal;
mod timer;

pub(crate) use abilities::MultiDraw;
pub(crate) use binding::{Bindings, Bound, Kind, Layout};
pub(crate) use compiler::{Compiler, Patience, Pipelines};
pub use device::{Gpu, GpuError};
pub use memory::MemoryUse;
pub(crate) use memory::{Buffer, Texture, TextureSpec};
pub(crate) use pipeline::{KernelSpec, PipelineSpec, Recipe, color_target, depth_target};
pub(crate) use programs::Shader;
pub(crate) use rehearsal::Likeness;
pub use timer::{GpuTimer, PassTime};
