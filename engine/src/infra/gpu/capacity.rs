//! How much video memory an adapter has, which wgpu tells only through its back ends.

#![allow(unsafe_code, reason = "the back ends' own calls")]

use super::Gpu;

/// The rest is left to the desktop, the driver, and the padding that the ledger does not count.
const USABLE_SHARE: f64 = 0.85;

impl Gpu {
    /// The video memory that the engine may plan on. OpenGL does not say, and a software adapter
    /// has none of its own.
    #[doc(hidden)]
    pub fn usable_vram_bytes(&self) -> Option<u64> {
        let bytes = vram_bytes(self.adapter()).filter(|bytes| *bytes > 0 && !self.is_software())?;
        Some((bytes as f64 * USABLE_SHARE) as u64)
    }
}

#[cfg(not(target_vendor = "apple"))]
fn vram_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    /// `VK_MEMORY_HEAP_DEVICE_LOCAL_BIT`.
    const DEVICE_LOCAL: u32 = 1;

    #[cfg(windows)]
    // SAFETY: The adapter is only asked a question, and nothing of it is kept or destroyed.
    if let Some(own) = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>() } {
        use windows::Win32::Graphics::Dxgi::DXGI_MEMORY_SEGMENT_GROUP_LOCAL;
        let mut memory = Default::default();
        // SAFETY: Every adapter has node 0, and `memory` outlives the call.
        let asked = unsafe {
            own.as_raw().QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &mut memory)
        };
        return asked.ok().map(|()| memory.Budget);
    }
    // SAFETY: The adapter is only asked a question, and nothing of it is kept or destroyed.
    let own = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let instance = own.shared_instance().raw_instance();
    // SAFETY: The physical device is this instance's, which `own` keeps alive.
    let memory =
        unsafe { instance.get_physical_device_memory_properties(own.raw_physical_device()) };
    let heaps = memory.memory_heaps_as_slice().iter();
    match adapter.get_info().device_type {
        // Its own heap may be a small corner of the memory that it shares with the CPU.
        wgpu::DeviceType::IntegratedGpu => Some(heaps.map(|heap| heap.size).sum()),
        _ => {
            heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0).map(|heap| heap.size).max()
        }
    }
}

#[cfg(target_vendor = "apple")]
fn vram_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    use objc2_metal::MTLDevice;
    // SAFETY: The adapter is only asked a question, and nothing of it is kept or destroyed.
    let own = unsafe { adapter.as_hal::<wgpu::hal::api::Metal>() }?;
    Some(own.raw_device().recommendedMaxWorkingSetSize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_says_how_much_memory_it_has() {
        let mut gpu = Gpu::headless_on(wgpu::Backends::PRIMARY).unwrap();
        std::sync::Arc::make_mut(&mut gpu.info).device_type = wgpu::DeviceType::DiscreteGpu;
        assert!((1 << 28..1 << 44).contains(&gpu.usable_vram_bytes().unwrap()));
        std::sync::Arc::make_mut(&mut gpu.info).device_type = wgpu::DeviceType::Cpu;
        assert_eq!(gpu.usable_vram_bytes(), None);
    }
}
