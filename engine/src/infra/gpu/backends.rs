//! Which of wgpu's back ends to start, and in what order.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use wgpu::Backends;

use super::{Gpu, GpuError};
use crate::core::panic_text;

impl Gpu {
    /// Calls `open` with Vulkan, Metal and Direct3D, and only if that fails with OpenGL, whose
    /// drivers start slowly, noisily and not always whole. `WGPU_BACKEND` narrows both.
    #[doc(hidden)]
    pub fn on_first_working_backend<T>(
        mut open: impl FnMut(Backends) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let mut failure = GpuError::NoAdapter;
        for tier in [Backends::PRIMARY, Backends::SECONDARY] {
            let backends = tier & allowed();
            if backends.is_empty() {
                continue;
            }
            match surviving_the_driver(|| open(backends)) {
                Ok(opened) => return Ok(opened),
                Err(error) if failure == GpuError::NoAdapter => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }

    /// Mesa's software Vulkan is installed beside every driver, and must not be taken for a window
    /// where an older card has only OpenGL.
    #[doc(hidden)]
    pub fn is_outdone_by_opengl(&self) -> bool {
        let on_opengl = || surviving_the_driver(|| Self::headless_on(Backends::GL));
        self.is_software()
            && self.info().backend != wgpu::Backend::Gl
            && allowed().contains(Backends::GL)
            && Path::new("/dev/dri").exists()
            && on_opengl().is_ok_and(|gpu| !gpu.is_software())
    }
}

fn allowed() -> Backends {
    Backends::all().with_env()
}

/// wgpu panics where a driver does not do what it has promised.
fn surviving_the_driver<T>(start: impl FnOnce() -> Result<T, GpuError>) -> Result<T, GpuError> {
    catch_unwind(AssertUnwindSafe(start)).unwrap_or_else(|panic| Err(GpuError::of_panic(&*panic)))
}

impl GpuError {
    /// For a panic while a driver starts.
    #[doc(hidden)]
    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        Self::Refused(format!(
            "its driver failed ({}); install it again, or Mesa's software one (mesa-vulkan-drivers on Debian and Ubuntu)",
            panic_text(panic)
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opengl_is_started_only_when_the_others_fail_and_its_panic_is_an_error() {
        assert_eq!(Gpu::on_first_working_backend(Ok), Ok(Backends::PRIMARY));
        let without_vulkan = |opengl: fn() -> Result<(), GpuError>| {
            Gpu::on_first_working_backend(|backends| match backends.contains(Backends::GL) {
                true => opengl(),
                false => Err(GpuError::NoAdapter),
            })
        };
        assert_eq!(without_vulkan(|| Ok(())), Ok(()));
        let failure = without_vulkan(|| panic!("no vendor")).unwrap_err().to_string();
        assert!(failure.contains("its driver failed (no vendor)"), "{failure}");
    }
}
