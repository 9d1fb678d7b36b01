//! How busy the whole machine is. A load is a difference, so the first reading has none.

#[cfg(not(windows))]
#[derive(Default)]
pub(super) struct CpuLoad(Option<sysinfo::System>);

#[cfg(not(windows))]
impl CpuLoad {
    pub fn read(&mut self) -> Option<f32> {
        let was_known = self.0.is_some();
        self.0 = self.0.take().or_else(|| sysinfo::System::new().ok());
        let system = self.0.as_mut()?;
        system.refresh_cpu_usage();
        was_known.then(|| system.global_cpu_usage() / 100.0)
    }
}

/// The idle time and all the time so far. sysinfo would ask for counters that end the program under Wine.
#[cfg(windows)]
#[derive(Default)]
pub(super) struct CpuLoad(Option<[u64; 2]>);

#[cfg(windows)]
impl CpuLoad {
    #[allow(unsafe_code, reason = "the system's own call")]
    pub fn read(&mut self) -> Option<f32> {
        use windows::Win32::Foundation::FILETIME;
        use windows::Win32::System::Threading::GetSystemTimes;

        let [mut idle, mut kernel, mut user] = [FILETIME::default(); 3];
        // SAFETY: Each pointer is to a local that outlives the call.
        unsafe { GetSystemTimes(Some(&mut idle), Some(&mut kernel), Some(&mut user)) }.ok()?;
        let ticks = |it: FILETIME| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime);
        // The kernel's time includes the idle time.
        let now = [ticks(idle), ticks(kernel) + ticks(user)];
        let then = self.0.replace(now)?;
        let [idle, all] = [0, 1].map(|at| now[at].saturating_sub(then[at]) as f32);
        (all > 0.0).then(|| (1.0 - idle / all).clamp(0.0, 1.0))
    }
}
