//! Temperature, battery and CPU load, read on a thread of their own.

mod cpu_load;
mod sysfs;
mod thresholds;
mod verdict;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use sysfs::SysfsSensors;
use thresholds::Thresholds;

use crate::core::{BatteryState, ThermalState};

const INTERVAL: Duration = Duration::from_secs(2);

/// One thermometer, with the limits that its device gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Temperature {
    /// Now.
    pub celsius: f32,
    /// Where the device slows itself down.
    pub throttles_at: Option<f32>,
    /// Where it shuts down.
    pub critical_at: Option<f32>,
}

/// Where the power comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Power {
    /// Plugged in.
    Mains,
    /// A battery that holds this share of its charge.
    Battery(f32),
}

/// What a machine can say about itself. Anything may be missing.
pub trait Sensors: Send + 'static {
    /// Every thermometer.
    fn temperatures(&mut self) -> Vec<Temperature>;
    /// The power source.
    fn power(&mut self) -> Option<Power>;
    /// The system's own word on its heat. Where a thermometer says worse, that counts.
    fn thermal_state(&mut self) -> Option<ThermalState> {
        None
    }
    /// The share of all cores that was busy since the last call.
    fn cpu_load(&mut self) -> Option<f32> {
        None
    }
}

/// The sensors' verdict. `None` is unavailable: missing, or absurd.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SensorReading {
    /// By the thermometer that is nearest its own limit, or by the system.
    pub thermal: Option<ThermalState>,
    /// That thermometer's reading, if there is one.
    pub celsius: Option<f32>,
    /// The power source.
    pub battery: Option<BatteryState>,
    /// From 0 to 1.
    pub cpu_load: Option<f32>,
}

/// This machine's sensors.
#[derive(Default)]
pub(crate) struct SystemSensors(cpu_load::CpuLoad);

impl Sensors for SystemSensors {
    fn temperatures(&mut self) -> Vec<Temperature> {
        // No crate gives Linux's passive trip points, which are where throttling really begins.
        if cfg!(target_os = "linux") {
            return SysfsSensors::new("/sys").temperatures();
        }
        let Ok(components) = sysinfo::Components::new_with_refreshed_list() else {
            return Vec::new();
        };
        let read = |it: &sysinfo::Component| {
            Some(Temperature {
                celsius: it.temperature()?,
                throttles_at: None,
                critical_at: it.critical(),
            })
        };
        components.iter().filter_map(read).collect()
    }

    fn thermal_state(&mut self) -> Option<ThermalState> {
        verdict::thermal_state()
    }

    fn power(&mut self) -> Option<Power> {
        if cfg!(target_os = "linux") {
            return SysfsSensors::new("/sys").power();
        }
        let mut batteries = starship_battery::Manager::new().ok()?.batteries().ok()?.flatten();
        let draining = batteries.find(|it| {
            matches!(
                it.state(),
                starship_battery::State::Discharging | starship_battery::State::Empty
            )
        });
        Some(
            draining
                .map_or(Power::Mains, |battery| Power::Battery(battery.state_of_charge().value)),
        )
    }

    fn cpu_load(&mut self) -> Option<f32> {
        self.0.read()
    }
}

/// Reads sensors until it is dropped.
pub(crate) struct SensorThread {
    shared: Arc<Mutex<SensorReading>>,
    latest: SensorReading,
}

impl SensorThread {
    pub fn start(mut sensors: Box<dyn Sensors>) -> Self {
        let shared = Arc::<Mutex<SensorReading>>::default();
        let (outlet, mut thresholds) = (Arc::downgrade(&shared), Thresholds::default());
        let read = move || {
            while let Some(outlet) = outlet.upgrade() {
                let reading = thresholds.judge(sensors.as_mut(), INTERVAL.as_secs_f32());
                *outlet.lock().unwrap_or_else(PoisonError::into_inner) = reading;
                drop(outlet);
                std::thread::sleep(INTERVAL);
            }
        };
        if let Err(error) = std::thread::Builder::new().name("khora-sensors".into()).spawn(read) {
            tracing::warn!("The sensors cannot be read: {error}");
        }
        Self { shared, latest: SensorReading::default() }
    }

    /// It never waits.
    pub fn latest(&mut self) -> SensorReading {
        self.latest = self.shared.try_lock().map_or(self.latest, |reading| *reading);
        self.latest
    }
}
