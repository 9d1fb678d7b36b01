//! The mixer's samples, and the way to a device.

mod streams;

use std::f32::consts::TAU;
use std::path::Path;

use khora_engine::assets::{SoundData, load_now};
use khora_engine::sdk::prelude::*;

use crate::support::*;

/// A WAV file of one channel.
pub fn wav(rate: u32, samples: impl Iterator<Item = f32>) -> Vec<u8> {
    let samples: Vec<_> = samples.map(|it| ((it * 32768.0) as i16).to_le_bytes()).collect();
    let bytes = 2 * samples.len() as u32;
    let format = [16, 0x0001_0001, rate, 2 * rate, 0x0010_0002].map(u32::to_le_bytes).concat();
    let (whole, data) = ((36 + bytes).to_le_bytes(), bytes.to_le_bytes());
    [b"RIFF", &whole[..], b"WAVEfmt ", &format, b"data", &data, samples.as_flattened()].concat()
}

/// One second of 441 Hz at 22,050 Hz, and a source's fields that play it.
fn tone(folder: &Path) -> String {
    let samples = (0..22_050).map(|at| (at as f32 / 50.0 * TAU).sin() / 4.0);
    std::fs::write(folder.join("tone.wav"), wav(22_050, samples)).unwrap();
    format!("path: {:?}, looping: true", folder.join("tone.wav"))
}

pub fn listen(engine: &mut Engine, frames: usize) -> Vec<[f32; 2]> {
    let frame = |_| {
        engine.frame(None);
        engine.sound()
    };
    (0..frames).flat_map(frame).collect()
}

pub fn peaks(sound: &[[f32; 2]]) -> [f32; 2] {
    [0, 1].map(|side| sound.iter().map(|frame| frame[side].abs()).fold(0.0, f32::max))
}

#[test]
fn pitch_holds_under_each_resampler() {
    let folder = tempfile::tempdir().unwrap();
    for strategy in ["sparse", "balanced", "full"] {
        let mut engine = playing(
            builder(),
            &[("a", &format!(r#""AudioSource": ({}, pitch: 2)"#, tone(folder.path())))],
        );
        pin(&mut engine, AgentId::AUDIO, strategy);
        let cycles = listen(&mut engine, 60)
            .windows(2)
            .filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0)
            .count();
        assert!(cycles.abs_diff(882) <= 2, "{strategy}: {cycles}");
    }
}

#[test]
fn a_sound_pans_and_halves_with_each_doubling_of_distance() {
    let folder = tempfile::tempdir().unwrap();
    let [near, far, left] = [8, 16, -8].map(|x| {
        let source = format!(
            r#""Transform": (translation: ({x}, 0, 0)), "AudioSource": ({})"#,
            tone(folder.path())
        );
        peaks(&listen(
            &mut playing(builder(), &[("a", &source), ("ears", r#""AudioListener": ()"#)]),
            10,
        ))
    });
    assert!(
        near[1] > 5.0 * near[0]
            && (near[1] / far[1] - 2.0).abs() < 0.01
            && (left[0] - near[1]).abs() < 1e-3
    );
}

#[test]
fn voices_past_the_limit_stay_in_time_and_a_switch_does_not_click() {
    let folder = tempfile::tempdir().unwrap();
    let (source, ids) = (
        format!(r#""AudioSource": ({}, spatial: false, volume: 0.1)"#, tone(folder.path())),
        (0..24).map(|it| it.to_string()).collect::<Vec<_>>(),
    );
    let mut engine = playing(
        builder(),
        &ids.iter().map(|id| (id.as_str(), source.as_str())).collect::<Vec<_>>(),
    );
    pin(&mut engine, AgentId::AUDIO, "sparse");
    let few = listen(&mut engine, 7);
    pin(&mut engine, AgentId::AUDIO, "full");
    let all = listen(&mut engine, 7);
    // Three times the voices are three times as loud only if they are in phase.
    assert!((peaks(&all)[0] / peaks(&few)[0] - 3.0).abs() < 0.05);
    assert!(
        [few, all]
            .concat()
            .windows(2)
            .all(|pair| (pair[1][0] - pair[0][0]).abs() < 0.6 * TAU * 441.0 / 48_000.0 * 1.1)
    );
}

#[test]
fn a_damaged_sound_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let source = format!(r#""AudioSource": ({})"#, tone(folder.path()));
    std::fs::write(folder.path().join("tone.wav"), "RIFF and no more").unwrap();
    let mut engine = playing(builder(), &[("a", &source)]);
    assert_eq!(engine.wait_for_assets().len(), 1);
    assert_eq!(peaks(&listen(&mut engine, 3)), [0.0; 2]);
}

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn the_public_sounds_decode() {
    let sounds: Vec<_> = std::fs::read_dir(corpus().join("sounds")).unwrap().collect();
    assert!(!sounds.is_empty());
    for entry in sounds {
        let sound = load_now::<SoundData>(entry.unwrap().path()).unwrap().data;
        assert!(sound.frames() > 1000 && sound.samples.iter().any(|sample| sample.abs() > 0.01));
    }
}

/// The device is chosen by a variable, so the test runs itself again to play.
#[test]
#[cfg(target_os = "linux")]
fn alsas_file_device_gets_the_sound_that_was_mixed() {
    use std::time::Duration;

    let sound = Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets/sounds/knock.wav");
    let source = format!(r#""AudioSource": (path: {sound:?}, spatial: false)"#);
    let energy = |samples: &mut dyn Iterator<Item = f32>| samples.map(|it| it * it).sum::<f32>();
    let length = Duration::from_secs(2);
    if std::env::var("KHORA_AUDIO_DEVICE").is_ok_and(|device| device.starts_with("file:")) {
        let mut engine = playing(builder().pace(Pace::RealTime), &[("a", &source)]);
        pin(&mut engine, AgentId::AUDIO, "full");
        for _ in 0..100 {
            engine.frame(None);
            std::thread::sleep(length / 100);
        }
        return;
    }

    let file = tempfile::NamedTempFile::new().unwrap();
    let device = format!("file:FILE={:?},FORMAT=raw", file.path());
    run_again("alsas_file_device", ("KHORA_AUDIO_DEVICE", &device));
    let bytes = std::fs::read(file.path()).unwrap();
    let heard = energy(
        &mut bytes.as_chunks().0.iter().map(|it| f32::from(i16::from_ne_bytes(*it)) / 32767.0),
    );

    let mut engine = playing(builder(), &[("a", &source)]);
    pin(&mut engine, AgentId::AUDIO, "full");
    let mixed = energy(&mut listen(&mut engine, 120).into_iter().flatten());
    assert!(mixed > 1.0 && (heard / mixed - 1.0).abs() < 0.05, "{heard} against {mixed}");
}

#[test]
fn a_system_plays_a_sound_and_goes_on_to_another_scene() {
    let folder = tempfile::tempdir().unwrap();
    tone(folder.path());
    let (sound, next) = (folder.path().join("tone.wav"), folder.path().join("next.ron"));
    std::fs::write(&next, scene_of(&[("second", "")])).unwrap();
    let script = move |setup: &mut Setup| {
        let (sound, next) = (sound.clone(), next.clone());
        setup.on_start(move |game| game.play_sound(sound.to_str().unwrap(), None, 1.0));
        setup.system(move |game| {
            if game.named("first").is_some() && game.input().held(Button::Space) {
                game.load_scene(&next);
            }
        });
    };
    let mut engine = playing(builder().plugin(script), &[("first", "")]);
    eventually(|| peaks(&listen(&mut engine, 1))[0] > 0.1);
    engine.input_mut().press(Button::Space);
    run(&mut engine, 3);
    assert_eq!(
        engine.world().query::<&Name>().map(|name| &*name.0).collect::<Vec<_>>(),
        ["second"]
    );
}
