//! Opening a device, and outliving its failures.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::memory::Ledger;
use super::programs::Programs;
use crate::core::LaneError;

/// Longer than any frame, even one that compiles shaders on a software adapter.
const WAIT_LIMIT: Duration = Duration::from_secs(120);
/// A fault usually repeats in every frame, so only the first few are logged.
const ERRORS_LOGGED: u32 = 8;
/// The engine works without any of these.
const USEFUL: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY
    .union(wgpu::Features::POLYGON_MODE_LINE)
    .union(wgpu::Features::INDIRECT_FIRST_INSTANCE)
    .union(wgpu::Features::MULTI_DRAW_INDIRECT_COUNT)
    .union(wgpu::Features::TEXTURE_COMPRESSION_BC)
    .union(wgpu::Features::PIPELINE_CACHE);

static HAS_BEEN_OPENED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static WAITED: std::cell::Cell<Duration> = const { std::cell::Cell::new(Duration::ZERO) };
    static FIRST_SUBMISSION: std::cell::Cell<Option<Instant>> = const { std::cell::Cell::new(None) };
}

/// Why the graphics device cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The machine has no adapter that wgpu can open.
    #[error(
        "no graphics adapter was found; install your GPU's Vulkan or OpenGL driver, or Mesa's \
         software one (mesa-vulkan-drivers on Debian and Ubuntu)"
    )]
    NoAdapter,
    /// The adapter lacks compute shaders or storage buffers.
    #[error("{0} is too old: Khora needs Vulkan, Metal, Direct3D 12 or OpenGL 4.3")]
    TooOld(String),
    /// The adapter would not give a device.
    #[error("the graphics adapter would not start: {0}")]
    Refused(String),
    /// The driver was reset or the device was removed.
    #[error("the graphics device was lost")]
    Lost,
    /// There was no room for the named thing.
    #[error("there is not enough video memory for the {0}")]
    OutOfMemory(&'static str),
}

impl From<GpuError> for LaneError {
    fn from(error: GpuError) -> Self {
        Self::Failed(error.to_string())
    }
}

#[derive(Default)]
struct Faults {
    lost: AtomicBool,
    errors: AtomicU32,
}

/// A graphics device and its queue. Clones share both.
#[derive(Clone)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(super) info: Arc<wgpu::AdapterInfo>,
    faults: Arc<Faults>,
    pub(super) ledger: Arc<Ledger>,
    pub(super) programs: Arc<Programs>,
}

impl Gpu {
    /// Opens the best adapter with no window. `WGPU_BACKEND` chooses a back end.
    pub fn headless() -> Result<Self, GpuError> {
        Self::on_first_working_backend(Self::headless_on)
    }

    /// Opens the best adapter of these back ends, with no window.
    pub(crate) fn headless_on(backends: wgpu::Backends) -> Result<Self, GpuError> {
        let defaults = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        Self::open(&wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..defaults }), None)
    }

    /// Opens the best adapter of `instance`, and one that can draw to `surface` if that is given.
    pub fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| GpuError::NoAdapter)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::device_descriptor(&adapter)))
                .map_err(|error| GpuError::Refused(error.to_string()))?;
        Self::wrap(adapter, device, queue)
    }

    /// What to ask of `adapter` when somebody else opens the device.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("khora"),
            required_features: adapter.features() & USEFUL,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }
    }

    /// Adopts a device that was opened with [`Gpu::device_descriptor`]. From now on its errors
    /// are logged, where wgpu would panic.
    pub fn wrap(
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Result<Self, GpuError> {
        let info = Arc::new(adapter.get_info());
        let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS
            | wgpu::DownlevelFlags::VERTEX_STORAGE
            | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
        if !adapter.get_downlevel_capabilities().flags.contains(needed)
            || device.limits().max_storage_buffers_per_shader_stage < 8
        {
            return Err(GpuError::TooOld(info.name.clone()));
        }
        HAS_BEEN_OPENED.store(true, Ordering::Relaxed);
        let faults = Arc::new(Faults::default());
        let seen = Arc::clone(&faults);
        device.set_device_lost_callback(move |reason, message| {
            seen.lost.store(true, Ordering::Relaxed);
            if reason != wgpu::DeviceLostReason::Destroyed {
                tracing::error!("the graphics device was lost: {message}");
            }
        });
        let seen = Arc::clone(&faults);
        device.on_uncaptured_error(Arc::new(move |error| {
            let earlier = seen.errors.fetch_add(1, Ordering::Relaxed);
            if earlier < ERRORS_LOGGED && !seen.lost.load(Ordering::Relaxed) {
                tracing::error!("the graphics device reported: {error}");
            }
        }));
        Ok(Self {
            adapter,
            device,
            queue,
            info,
            faults,
            ledger: Arc::default(),
            programs: Arc::default(),
        })
    }

    /// Whether any device has started in this process.
    #[doc(hidden)]
    pub fn has_been_opened() -> bool {
        HAS_BEEN_OPENED.load(Ordering::Relaxed)
    }

    /// The same device, with no memory counted yet.
    pub(crate) fn with_new_ledger(&self) -> Self {
        Self { ledger: Arc::default(), ..self.clone() }
    }

    /// The adapter that the device came from.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name, back end and driver.
    pub fn info(&self) -> &wgpu::AdapterInfo {
        &self.info
    }

    /// Whether the CPU does the drawing, so that both kinds of time come from the same cores.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Whether the device is gone for good.
    pub fn is_lost(&self) -> bool {
        self.faults.lost.load(Ordering::Relaxed)
    }

    /// How many errors the device has reported. A sound program causes none.
    pub fn error_count(&self) -> u32 {
        self.faults.errors.load(Ordering::Relaxed)
    }

    /// Fails if the device is lost.
    pub fn check(&self) -> Result<(), GpuError> {
        if self.is_lost() { Err(GpuError::Lost) } else { Ok(()) }
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<(), GpuError> {
        let all = wgpu::PollType::Wait { submission_index: None, timeout: Some(WAIT_LIMIT) };
        Self::waiting(|| self.maintain(all))
    }

    /// Counts the time that `wait` takes as no work of this thread's.
    pub(crate) fn waiting<T>(wait: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = wait();
        WAITED.set(WAITED.get() + start.elapsed());
        outcome
    }

    /// How long this thread has waited for any GPU so far, which is no work of the CPU's.
    pub fn time_waited() -> Duration {
        WAITED.get()
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.submit_all([encoder.finish()]);
    }

    /// On a software adapter a submission blocks until the one before is drawn, so there that wait is
    /// made first, where it can be told from work.
    pub(crate) fn submit_all(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) {
        if self.is_software() {
            // A lost device takes the submission and does nothing, and the next check tells of it.
            self.wait().ok();
        }
        self.queue.submit(commands);
        FIRST_SUBMISSION.set(FIRST_SUBMISSION.get().or_else(|| Some(Instant::now())));
    }

    /// When this thread first submitted since the last call.
    pub(super) fn take_first_submission() -> Option<Instant> {
        FIRST_SUBMISSION.take()
    }

    /// Runs the callbacks of finished work, without waiting.
    pub fn poll(&self) -> Result<(), GpuError> {
        self.maintain(wgpu::PollType::Poll)
    }

    fn maintain(&self, how: wgpu::PollType) -> Result<(), GpuError> {
        self.check()?;
        // wgpu panics when a poll is the first call to find the device lost.
        if !matches!(catch_unwind(AssertUnwindSafe(|| self.device.poll(how))), Ok(Ok(_))) {
            self.faults.lost.store(true, Ordering::Relaxed);
        }
        self.check()
    }

    pub(crate) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.info.name, self.info.backend)
    }
}
