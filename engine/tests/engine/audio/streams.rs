//! Long sounds, which are played from their files, and files that change while they play.
//!
//! The files beside this one hold 13 seconds of stereo at 44.1 kHz: two rising sines, through
//! `oggenc -q -1` and `lame -V 9`, and a level that steps every 4,096 frames, through `flac`.

use std::fs;
use std::path::{Path, PathBuf};

use khora_engine::assets::SoundData;
use khora_engine::sdk::prelude::*;

use super::{listen, peaks, wav};
use crate::assets::warnings::Warnings;
use crate::support::*;

const RATE: u32 = 48_000;
/// Just long enough to be streamed.
const LONG: usize = 23 * RATE as usize;
const ENCODED: [(&str, &[u8]); 3] = [
    ("sweep.ogg", include_bytes!("sweep.ogg")),
    ("sweep.mp3", include_bytes!("sweep.mp3")),
    ("stairs.flac", include_bytes!("stairs.flac")),
];

/// A long sound whose level tells how far into it one is: `sign` times a fiftieth for each second.
fn ramp(sign: f32) -> Vec<u8> {
    wav(RATE, (0..LONG).map(|at| sign * at as f32 / RATE as f32 / 50.0))
}

fn put(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

/// Plays a source for each of `fields`, at ten frames a second. `load` runs before any sound loads.
fn play(file: &Path, fields: &[&str], load: impl FnOnce(&mut Engine)) -> Engine {
    let sources = fields.iter().enumerate().map(|(at, fields)| {
        (at.to_string(), format!(r#""AudioSource": (path: {file:?}, spatial: false, {fields})"#))
    });
    let sources: Vec<_> = sources.collect();
    let entities: Vec<_> = sources.iter().map(|(id, text)| (id.as_str(), text.as_str())).collect();
    let mut engine = builder().pace(Pace::Stepped { fps: 10.0 }).build();
    load(&mut engine);
    engine.load_text(&scene_of(&entities)).unwrap();
    engine.play();
    pin(&mut engine, AgentId::AUDIO, "balanced");
    engine
}

fn change(engine: &mut Engine, source: &str, change: impl FnOnce(&mut AudioSource)) {
    let entity = engine.projection().entity(id(source)).unwrap();
    change(engine.played_world_mut().unwrap().get_mut::<AudioSource>(entity).unwrap());
}

/// The level at the end of one more frame.
fn level(engine: &mut Engine) -> f32 {
    listen(engine, 1).last().unwrap()[0]
}

/// Two voices go round the sound, fall silent and come back, change pitch, and run out.
fn performance(file: &Path, is_loaded_ahead: bool) -> (Vec<[f32; 2]>, Vec<String>) {
    let voices = ["looping: true, pitch: 4, volume: 0.5", "looping: true, pitch: 3.3, volume: 0"];
    let mut engine = play(file, &voices, |engine| {
        if is_loaded_ahead {
            engine.assets_mut().load::<SoundData>(file);
        }
    });
    let problems = engine.wait_for_assets().into_iter().map(|it| it.message).collect();
    assert_eq!(engine.assets().memory_used() > 1 << 20, is_loaded_ahead);
    let mut sound = listen(&mut engine, 12);
    for volume in [0.4, 0.0, 0.3] {
        change(&mut engine, "1", |it| it.volume = volume);
        change(&mut engine, "0", |it| it.pitch += 4.0 * volume);
        sound.extend(listen(&mut engine, 10));
    }
    for source in ["0", "1"] {
        change(&mut engine, source, |it| (it.looping, it.pitch) = (false, 16.0));
    }
    sound.extend(listen(&mut engine, 16));
    assert_eq!(peaks(&listen(&mut engine, 1)), [0.0; 2]);
    (sound, problems)
}

/// Returns what was wrong with the file.
fn assert_streams_as_it_plays_whole(name: &str, bytes: &[u8]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = put(folder.path(), name, bytes);
    let [(streamed, problems), (whole, same)] = [false, true].map(|it| performance(&file, it));
    assert!(peaks(&whole)[1] > 0.1 && streamed.len() == whole.len() && problems == same);
    // Before its first sample, a loop in memory has its own end to read.
    let differs =
        |at: &usize| (0..2).any(|side| (streamed[*at][side] - whole[*at][side]).abs() > 1e-4);
    assert_eq!((1..whole.len()).find(differs), None, "{name}");
    problems
}

#[test]
fn a_streamed_sound_is_the_same_as_in_memory_in_every_format() {
    for (name, bytes) in ENCODED.into_iter().chain([("ramp.wav", ramp(1.0).as_slice())]) {
        assert_eq!(assert_streams_as_it_plays_whole(name, bytes), [""; 0], "{name}");
    }
}

#[test]
fn a_damaged_long_sound_is_a_warning_and_the_rest_of_it_plays() {
    let cut = &ramp(1.0)[..2 * LONG - 50_001];
    let problems = assert_streams_as_it_plays_whole("cut.wav", cut);
    assert_eq!(problems, ["part of the sound is lost: it is cut short"]);

    let (name, mut holed) = (ENCODED[2].0, ENCODED[2].1.to_vec());
    let middle = holed.len() / 3;
    holed[middle..middle + 20].fill(0x55);
    let problems = assert_streams_as_it_plays_whole(name, &holed);
    assert_eq!(problems, ["part of the sound is lost: it is damaged in the middle"]);
}

#[test]
fn a_sound_that_is_written_again_goes_on_as_the_new_one_from_the_same_time() {
    let short = |sign: f32| wav(RATE, std::iter::repeat_n(sign * 0.2, 1000));
    for (old, new) in [(ramp(1.0), ramp(-1.0)), (short(1.0), ramp(-1.0)), (ramp(1.0), short(-1.0))]
    {
        let folder = tempfile::tempdir().unwrap();
        let file = put(folder.path(), "music.wav", &old);
        let mut engine = play(&file, &["looping: true"], |_| ());
        engine.wait_for_assets();
        run(&mut engine, 20);
        assert!(level(&mut engine) > 0.04);
        let before = engine.assets().revision();
        fs::write(&file, &new).unwrap();
        eventually(|| {
            engine.assets_mut().poll();
            engine.assets().revision() > before && engine.assets().progress().is_none()
        });
        run(&mut engine, 8);
        let expected = match (old.len() > LONG, new.len() > LONG) {
            (true, true) => -3.0 / 50.0,
            (false, _) => -0.9 / 50.0,
            (_, false) => -0.2,
        };
        let heard = level(&mut engine);
        assert!((heard - expected).abs() < 1e-3, "{heard} for {expected}");
    }
}

#[test]
fn a_stream_whose_file_is_spoilt_falls_silent_with_one_warning_until_it_is_put_right() {
    let (folder, warnings) = (tempfile::tempdir().unwrap(), Warnings::record());
    let file = put(folder.path(), "music.wav", &ramp(1.0));
    let mut engine = play(&file, &["looping: true, volume: 0.5"; 2], |_| ());
    engine.wait_for_assets();
    run(&mut engine, 5);
    fs::write(&file, vec![0x60; 3 * LONG]).unwrap();
    // What was decoded ahead plays out, and none of the new bytes.
    assert!(peaks(&listen(&mut engine, 20))[0] < 2.5 / 50.0);
    assert_eq!(peaks(&listen(&mut engine, 3)), [0.0; 2]);
    assert_eq!(warnings.anywhere(&format!("{}: it has changed", file.display())), 1);
    fs::write(&file, ramp(-1.0)).unwrap();
    eventually(|| level(&mut engine) < -0.01);
}

#[test]
#[cfg(unix)]
fn a_stream_plays_on_when_its_file_is_deleted_and_a_new_voice_says_that_it_cannot() {
    let (folder, warnings) = (tempfile::tempdir().unwrap(), Warnings::record());
    let file = put(folder.path(), "music.wav", &ramp(1.0));
    let mut engine = play(&file, &["looping: true, pitch: 4", "volume: 0, pitch: 0.5"], |_| ());
    engine.wait_for_assets();
    run(&mut engine, 2);
    fs::remove_file(&file).unwrap();
    run(&mut engine, 67);
    change(&mut engine, "1", |it| it.volume = 1.0);
    assert!((level(&mut engine) - (4.0 * 7.0 - 23.0) / 50.0).abs() < 1e-3);
    assert_eq!(warnings.anywhere(&format!("{}: cannot be read", file.display())), 1);
}

#[test]
fn a_loop_starts_once_its_missing_file_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let mut engine = play(&folder.path().join("late.wav"), &["looping: true"], |_| ());
    assert_eq!(engine.wait_for_assets().len(), 1);
    assert_eq!(level(&mut engine), 0.0);
    put(folder.path(), "late.wav", &wav(RATE, [0.2; 100].into_iter()));
    eventually(|| level(&mut engine) > 0.1);
}

#[test]
fn of_thousands_of_voices_the_loudest_is_heard_whenever_it_began() {
    let folder = tempfile::tempdir().unwrap();
    let file = put(folder.path(), "music.wav", &ramp(1.0));
    let mut voices = vec!["volume: 0.0001"; 3000];
    voices.push("volume: 1");
    let mut engine = play(&file, &voices, |_| ());
    engine.wait_for_assets();
    pin(&mut engine, AgentId::AUDIO, "sparse");
    run(&mut engine, 9);
    assert!((level(&mut engine) - 1.0 / 50.0).abs() < 1e-3);
    change(&mut engine, "2500", |it| it.volume = 2.0);
    run(&mut engine, 9);
    assert!((level(&mut engine) - 3.0 * 2.0 / 50.0).abs() < 1e-3);
}
