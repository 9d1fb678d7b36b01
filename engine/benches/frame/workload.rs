//! The scenes and the timing that Khora's and Bevy's frame benchmarks share.

use std::f64::consts::TAU;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub const FOV_DEGREES: f32 = 45.0;
/// What the camera turns among cubes, and a moving cube rises, in each frame.
pub const TURN_DEGREES: f32 = 0.15;
pub const RISE: f32 = 0.002;
/// What a level's camera rig and moving props turn in each frame.
pub const SPIN_DEGREES: f32 = 0.5;
pub const LAMP_RANGE: f32 = 8.0;
/// A level's shadows: four cascades, and the nearest point lights.
pub const CASCADE_SIDE: u32 = 2048;
pub const SHADOWED_LAMPS: u32 = 6;
pub const LAMP_SIDE: u32 = 512;

const SHELL_RADIUS: f64 = 500.0;
/// The angle that a crowd fills, in radians, and the square metres that each character has.
const WEDGE: f32 = 1.1;
const ELBOW_ROOM: f32 = 2.5;
const WARMING_FRAMES: usize = 40;
/// As many as a window's swap chain allows.
const FRAMES_IN_FLIGHT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Still,
    Moving,
    Lights,
    Level,
    Crowd,
}

pub struct Workload {
    pub kind: Kind,
    /// A level's file, or else how many cubes, lights or characters there are.
    pub what: String,
    pub size: [u32; 2],
    pub frames: usize,
    options: Vec<String>,
}

pub struct Character {
    pub at: [f32; 3],
    pub turn_degrees: f32,
    pub scale: f32,
    /// Which of the model's clips it plays, and the share of it that has gone by.
    pub clip: usize,
    pub phase: f32,
}

/// Is to be called once the GPU has finished a frame.
pub type Finished = Box<dyn FnOnce() + Send>;

impl Workload {
    pub fn from_arguments() -> Self {
        let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
        let number = |at: usize| words.get(at)?.parse::<u32>().ok().filter(|number| *number > 0);
        let kinds = [
            ("static", Kind::Still),
            ("moving", Kind::Moving),
            ("lights", Kind::Lights),
            ("level", Kind::Level),
            ("crowd", Kind::Crowd),
        ];
        let read = || {
            let (_, kind) = kinds
                .into_iter()
                .find(|(name, _)| words.first().is_some_and(|word| word == name))?;
            Some(Self {
                kind,
                what: words.get(1).filter(|_| kind == Kind::Level || number(1).is_some())?.clone(),
                size: [number(2)?, number(3)?],
                frames: number(4)? as usize,
                options: words[5..].to_vec(),
            })
        };
        read().unwrap_or_else(|| {
            eprintln!(
                "usage: static|moving|lights|level|crowd COUNT|FILE WIDTH HEIGHT FRAMES [OPTION...]"
            );
            std::process::exit(2)
        })
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|it| it == option)
    }

    /// The option that is a file's name with this ending.
    pub fn file(&self, ending: &str) -> Option<&str> {
        self.options.iter().map(String::as_str).find(|it| it.ends_with(ending))
    }

    fn count(&self) -> usize {
        self.what.parse().unwrap_or(0)
    }

    /// Each one's place and scale: spread evenly over a sphere round the camera, or one floor.
    pub fn cubes(&self) -> impl Iterator<Item = ([f32; 3], [f32; 3])> {
        let (count, is_floor) = (self.count(), matches!(self.kind, Kind::Lights | Kind::Crowd));
        let side = if self.kind == Kind::Crowd { 500.0 } else { 400.0 };
        (0..if is_floor { 1 } else { count }).map(move |index| {
            let (up, around) = (
                1.0 - 2.0 * (index as f64 + 0.5) / count as f64,
                TAU * index as f64 / 1.618_033_988_749_895,
            );
            let out = (1.0 - up * up).sqrt();
            let at = [out * around.cos(), up, out * around.sin()]
                .map(|part| (part * SHELL_RADIUS) as f32);
            if is_floor { ([0.0, -0.5, 0.0], [side, 1.0, side]) } else { (at, [1.0; 3]) }
        })
    }

    /// Each one's place and colour, on a disc above the floor.
    pub fn lamps(&self) -> impl Iterator<Item = ([f32; 3], [f32; 3])> {
        (0..if self.kind == Kind::Lights { self.count() } else { 0 }).map(|index| {
            let (radius, around) = (2.4 * (index as f32 + 0.5).sqrt(), index as f32 * 2.399_963);
            (
                [radius * around.cos(), 2.0, radius * around.sin()],
                [0.0, 2.1, 4.2].map(|shift: f32| 0.55 + 0.45 * (index as f32 + shift).sin()),
            )
        })
    }

    /// All are in the camera's view, and out of step. The option that is a number scales them.
    pub fn characters(&self, clips: usize) -> impl Iterator<Item = Character> {
        let scale = self.options.iter().find_map(|it| it.parse().ok()).unwrap_or(1.0);
        (0..self.count()).map(move |index| {
            let spread = |step: f64| (index as f64 * step).fract() as f32;
            let radius = (49.0 + 2.0 * ELBOW_ROOM * index as f32 / WEDGE).sqrt();
            let around = WEDGE * (spread(0.618_033_988_75) - 0.5);
            Character {
                at: [radius * around.sin(), 0.0, -radius * around.cos()],
                turn_degrees: 360.0 * spread(0.754_877_666),
                scale,
                clip: index % clips,
                phase: spread(0.414_213_562),
            }
        })
    }

    /// Its place, and its pitch in degrees.
    pub fn camera(&self) -> ([f32; 3], f32) {
        match self.kind {
            Kind::Lights => ([0.0, 70.0, 0.0], -70.0),
            Kind::Crowd => ([0.0, 5.0, 0.0], -20.0),
            _ => ([0.0; 3], 0.0),
        }
    }

    /// Runs frames back to back, and prints the mean milliseconds from one to the next. `frame`
    /// has what it is given called when its work is done, which `poll` finds out.
    pub fn sustain(&self, mut frame: impl FnMut(Finished), poll: impl Fn()) {
        let mut run = |frames: usize| {
            let (start, unfinished) = (Instant::now(), Arc::new(AtomicUsize::new(0)));
            let wait_for = |most: usize| {
                poll();
                while unfinished.load(Ordering::Acquire) > most {
                    std::thread::sleep(Duration::from_micros(20));
                    poll();
                }
            };
            for _ in 0..frames {
                wait_for(FRAMES_IN_FLIGHT - 1);
                unfinished.fetch_add(1, Ordering::AcqRel);
                let unfinished = Arc::clone(&unfinished);
                frame(Box::new(move || {
                    unfinished.fetch_sub(1, Ordering::AcqRel);
                }));
            }
            wait_for(0);
            start.elapsed()
        };
        run(self.frames.min(WARMING_FRAMES));
        println!("{:.4}", run(self.frames).as_secs_f64() * 1000.0 / self.frames as f64);
    }
}
