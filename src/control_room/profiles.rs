//! Devices to preview: those built in, and the user's own RON files.

use std::path::{Path, PathBuf};

use glam::UVec2;
use khora_engine::control::DeviceProfile;
use khora_engine::core::{Diagnostic, Severity};
use khora_engine::infra::gpu::Gpu;
use serde::Deserialize;

use crate::session::{config, write_creating_folder};
use crate::survey::Scores;

const VERSION: u32 = 1;
const BUILTIN: [&str; 4] = [
    include_str!("../../assets/profiles/half-speed.ron"),
    include_str!("../../assets/profiles/thin-laptop.ron"),
    include_str!("../../assets/profiles/handheld.ron"),
    include_str!("../../assets/profiles/old-desktop.ron"),
];

/// A device, described by its scores or else against whatever machine runs the editor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Profile {
    /// With scores, its speeds are factors on those.
    pub device: DeviceProfile,
    pub scores: Option<Scores>,
    /// What the scores were measured on. Without that, they are a guess.
    pub measured_on: Option<String>,
}

/// A profile's file. Zero, as when a field is left out, says nothing.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Profile")]
struct Stored {
    version: u32,
    name: String,
    cpu_speed: f32,
    gpu_speed: f32,
    cpu_score: f32,
    gpu_score: f32,
    measured_on: String,
    size: (u32, u32),
    vram_mb: u32,
    target_fps: f32,
}

impl Default for Stored {
    fn default() -> Self {
        let (name, cpu_score, gpu_score, measured_on, size, vram_mb, target_fps) =
            Default::default();
        let (version, cpu_speed, gpu_speed) = (VERSION, 1.0, 1.0);
        Self {
            version,
            name,
            cpu_speed,
            gpu_speed,
            cpu_score,
            gpu_score,
            measured_on,
            size,
            vram_mb,
            target_fps,
        }
    }
}

impl Profile {
    pub fn of_this_machine(
        gpu: &Gpu,
        scores: Scores,
        name: Option<&str>,
        size: Option<UVec2>,
    ) -> Self {
        let mut device = DeviceProfile::default();
        device.name = name.unwrap_or(&gpu.info().name).into();
        device.size = size.map(Into::into);
        device.vram_mb = gpu.usable_vram_bytes().map(|bytes| (bytes >> 20) as u32);
        let measured_on = format!("{gpu:?}, Khora {}", env!("CARGO_PKG_VERSION"));
        Self { device, scores: Some(scores), measured_on: Some(measured_on) }
    }

    /// Its speeds against a machine with `own` scores, unless it needs those and there are none.
    pub fn against(&self, own: Option<Scores>) -> Option<DeviceProfile> {
        let mut device = self.device.clone();
        if let Some(scores) = self.scores {
            device.cpu_speed *= scores.cpu / own?.cpu;
            device.gpu_speed *= scores.gpu / own?.gpu;
        }
        Some(device)
    }

    /// Where its figures come from.
    pub fn provenance(&self) -> String {
        let DeviceProfile { cpu_speed, gpu_speed, .. } = self.device;
        match (self.scores, &self.measured_on) {
            (Some(Scores { cpu, gpu }), Some(adapter)) => {
                format!("Measured on {adapter}: CPU score {cpu:.0}, GPU score {gpu:.1}.")
            }
            (Some(Scores { cpu, gpu }), None) => {
                format!("A guess: CPU score {cpu}, GPU score {gpu}.")
            }
            (None, _) => format!(
                "A guess: a CPU {cpu_speed}× and a GPU {gpu_speed}× as fast as this machine's."
            ),
        }
    }

    /// The file of a profile that [`Self::of_this_machine`] gave.
    pub fn text(&self) -> String {
        let quoted = |text: &str| ron::to_string(text).unwrap_or_default();
        let Scores { cpu, gpu } = self.scores.unwrap_or(Scores { cpu: 0.0, gpu: 0.0 });
        let [width, height] = self.device.size.unwrap_or_default();
        format!(
            "// Made by calibration. Copy it to another machine to preview this one there.
Profile(
    version: {VERSION},
    name: {},
    measured_on: {},
    cpu_score: {cpu:.1},
    gpu_score: {gpu:.3},
    // What games run at on it. Zero leaves each open.
    size: ({width}, {height}),
    vram_mb: {},
    target_fps: 0,
)
",
            quoted(&self.device.name),
            quoted(self.measured_on.as_deref().unwrap_or_default()),
            self.device.vram_mb.unwrap_or(0),
        )
    }

    pub fn save(&self, file: &Path) -> Result<(), Diagnostic> {
        check_profile_file(file)?;
        write_creating_folder(file, &self.text()).map_err(as_error)
    }
}

/// A profile ends in `.ron` as a scene does, so it may replace only another that was measured.
pub(crate) fn check_profile_file(file: &Path) -> Result<(), Diagnostic> {
    let is_empty = !file.metadata().is_ok_and(|it| it.len() > 0);
    if is_empty || read_profile(file).is_ok_and(|it| it.measured_on.is_some()) {
        return Ok(());
    }
    let cause = "it is not written over, as it is no measured profile; choose another name";
    Err(Diagnostic::error(cause).in_file(file))
}

fn as_error(mut problem: Diagnostic) -> Diagnostic {
    problem.severity = Severity::Error;
    problem
}

fn parse(text: &str, default_name: &str) -> Result<Profile, Diagnostic> {
    let file = config::parse_versioned(text, VERSION, |file: &Stored| file.version)?;
    let (has_scores, has_size) =
        ((file.cpu_score, file.gpu_score) != (0.0, 0.0), file.size != (0, 0));
    let limits = [
        ("cpu_speed", true, file.cpu_speed, 0.01..=100.0),
        ("gpu_speed", true, file.gpu_speed, 0.01..=100.0),
        ("cpu_score", has_scores, file.cpu_score, 0.01..=1e6),
        ("gpu_score", has_scores, file.gpu_score, 0.01..=1e6),
        ("the width in size", has_size, file.size.0 as f32, 1.0..=8192.0),
        ("the height in size", has_size, file.size.1 as f32, 1.0..=8192.0),
        ("target_fps", file.target_fps != 0.0, file.target_fps, 1.0..=1000.0),
    ];
    let wrong = limits.iter().find(|(_, counts, it, range)| *counts && !range.contains(it));
    if let Some((field, _, value, range)) = wrong {
        let (least, most) = (range.start(), range.end());
        return Err(Diagnostic::warning(format!("{field} is {value}, not from {least} to {most}")));
    }
    let mut device = DeviceProfile::default();
    device.name = Some(file.name.trim()).filter(|it| !it.is_empty()).unwrap_or(default_name).into();
    (device.cpu_speed, device.gpu_speed) = (file.cpu_speed, file.gpu_speed);
    device.vram_mb = (file.vram_mb > 0).then_some(file.vram_mb);
    device.target_fps = (file.target_fps > 0.0).then_some(file.target_fps);
    device.size = has_size.then_some(file.size.into());
    Ok(Profile {
        device,
        scores: has_scores.then_some(Scores { cpu: file.cpu_score, gpu: file.gpu_score }),
        measured_on: Some(file.measured_on).filter(|it| has_scores && !it.is_empty()),
    })
}

/// The profile in `file`, named after the file unless it has a name.
pub(crate) fn read_profile(file: &Path) -> Result<Profile, Diagnostic> {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    config::read(file).and_then(|text| parse(&text, &name)).map_err(|problem| problem.in_file(file))
}

/// The built-in profiles, then those in `folder`, or why each of them is left out.
pub(crate) fn profiles(
    folder: Option<&Path>,
) -> impl Iterator<Item = Result<Profile, Diagnostic>> + use<> {
    let entries = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")));
    files.sort();
    let builtin = BUILTIN.into_iter().map(|text| parse(text, ""));
    builtin.chain(files.into_iter().map(|file| read_profile(&file)))
}

/// The profile in the file `wanted`, or else the one of that name among [`profiles`], where the
/// user's own come first. Case, spaces and dashes do not count.
pub(crate) fn find_profile(wanted: &Path, folder: Option<&Path>) -> Result<Profile, Diagnostic> {
    if wanted.is_file() {
        return read_profile(wanted).map_err(as_error);
    }
    let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    let name = wanted.to_string_lossy();
    let (mut names, mut found) = (Vec::new(), None);
    for profile in profiles(folder) {
        match profile {
            Ok(profile) if plain(&profile.device.name) == plain(&name) => found = Some(Ok(profile)),
            Ok(profile) => names.push(profile.device.name),
            Err(problem) => {
                let stem = problem.file.as_deref().and_then(Path::file_stem).unwrap_or_default();
                if plain(&stem.to_string_lossy()) == plain(&name) {
                    found = Some(Err(as_error(problem)));
                }
            }
        }
    }
    found.unwrap_or_else(|| {
        let known = names.join(", ");
        Err(Diagnostic::error(format!("`{name}` is no profile's file, and not one of {known}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_mean_the_same_device_on_any_machine_and_speeds_stay_relative() {
        let text = r#"Profile(name: "A \"1\"", cpu_score: 200, gpu_score: 50, measured_on: "x", size: (800, 600))"#;
        let (measured, relative) = (parse(text, "").unwrap(), parse(BUILTIN[0], "").unwrap());
        assert_eq!(parse(&measured.text(), "").unwrap(), measured);
        let speeds =
            |profile: &Profile, own| profile.against(own).map(|it| (it.cpu_speed, it.gpu_speed));
        for (own, wanted) in [((400.0, 500.0), (0.5, 0.1)), ((100.0, 5.0), (2.0, 10.0))] {
            let own = Some(Scores { cpu: own.0, gpu: own.1 });
            assert_eq!(
                (speeds(&measured, own), speeds(&relative, own)),
                (Some(wanted), Some((0.5, 0.5)))
            );
        }
        assert_eq!((speeds(&measured, None), speeds(&relative, None)), (None, Some((0.5, 0.5))));
        assert!(parse("(gpu_score: 5)", "").unwrap_err().message.contains("cpu_score is 0"));
    }

    #[test]
    fn a_measured_profile_of_version_1_opens_whole_and_is_written_as_it_was() {
        let text = include_str!("../../tests/frozen/measured-profile.ron");
        let profile = parse(text, "").unwrap();
        assert_eq!(profile.scores, Some(Scores { cpu: 210.0, gpu: 48.5 }));
        assert_eq!((profile.device.size, profile.device.vram_mb), (Some([1280, 800]), Some(3400)));
        assert_eq!(profile.text(), text);
    }

    #[test]
    fn any_measured_profile_reads_back() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let mut words = || format!("a{}z", random.char('\0'..'\u{100}'));
            let (mut device, measured_on) = (DeviceProfile::default(), Some(words()));
            device.name = words().into();
            device.size = random.bool().then_some([random.u32(1..=8192), random.u32(1..=8192)]);
            device.vram_mb = random.bool().then_some(random.u32(1..));
            // A file keeps one decimal of the first, and three of the second.
            let [cpu, gpu] = [10.0, 1000.0].map(|parts| f32::from(random.u16(10..)) / parts);
            let profile = Profile { device, scores: Some(Scores { cpu, gpu }), measured_on };
            assert_eq!(parse(&profile.text(), ""), Ok(profile));
        }
    }

    #[test]
    fn a_bad_file_is_named_and_the_rest_are_offered() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("a.ron", "Profile(gpu_speed: 0)"),
            ("b.ron", "Profile(\n  gpu_sped: 0.5)"),
            ("c.ron", "Profile(version: 2)"),
            ("my tablet.RON", "\u{feff}(gpu_speed: 0.25, vram_mb: 512, target_fps: 30)\r\n"),
        ];
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let (good, bad): (Vec<_>, Vec<_>) = profiles(Some(folder.path())).partition(Result::is_ok);
        assert_eq!(good.len(), BUILTIN.len() + 1);
        let own = &good.last().unwrap().as_ref().unwrap().device;
        assert_eq!((&*own.name, own.cpu_speed, own.gpu_speed), ("my tablet", 1.0, 0.25));
        assert_eq!((own.vram_mb, own.target_fps), (Some(512), Some(30.0)));
        let bad: Vec<_> = bad.into_iter().map(|it| it.unwrap_err().to_string()).collect();
        assert!(bad[0].contains("a.ron") && bad[0].contains("gpu_speed is 0"), "{bad:?}");
        assert!(bad[1].contains("b.ron:2:") && bad[2].contains("version 2"), "{bad:?}");
    }
}
