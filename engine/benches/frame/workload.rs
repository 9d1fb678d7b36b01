//! The scenes and the timing that Khora's and Bevy's frame benchmarks share.

use std::f64::consts::TAU;
use std::time::Duration;

pub const FOV_DEGREES: f32 = 45.0;
/// What the camera turns, and a moving cube rises, in each frame.
pub const TURN_DEGREES: f32 = 0.15;
pub const RISE: f32 = 0.002;
pub const LAMP_RANGE: f32 = 8.0;
const SHELL_RADIUS: f64 = 500.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Still,
    Moving,
    Lights,
}

pub struct Workload {
    pub kind: Kind,
    count: usize,
    pub size: [u32; 2],
    frames: usize,
    pub picture: Option<String>,
}

impl Workload {
    pub fn from_arguments() -> Self {
        let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
        let number = |at: usize| words.get(at)?.parse::<u32>().ok().filter(|number| *number > 0);
        let kinds = [("static", Kind::Still), ("moving", Kind::Moving), ("lights", Kind::Lights)];
        let read = || {
            let (_, kind) = kinds
                .into_iter()
                .find(|(name, _)| words.first().is_some_and(|word| word == name))?;
            Some(Self {
                kind,
                count: number(1)? as usize,
                size: [number(2)?, number(3)?],
                frames: number(4)? as usize,
                picture: words.get(5).cloned(),
            })
        };
        read().unwrap_or_else(|| {
            eprintln!("usage: static|moving|lights COUNT WIDTH HEIGHT FRAMES [PICTURE.png]");
            std::process::exit(2)
        })
    }

    /// Each one's place and scale: spread evenly over a sphere round the camera, or one floor.
    pub fn cubes(&self) -> impl Iterator<Item = ([f32; 3], [f32; 3])> {
        let (count, is_floor) = (self.count, self.kind == Kind::Lights);
        (0..if is_floor { 1 } else { count }).map(move |index| {
            let (up, around) = (
                1.0 - 2.0 * (index as f64 + 0.5) / count as f64,
                TAU * index as f64 / 1.618_033_988_749_895,
            );
            let out = (1.0 - up * up).sqrt();
            let at = [out * around.cos(), up, out * around.sin()]
                .map(|part| (part * SHELL_RADIUS) as f32);
            if is_floor { ([0.0, -0.5, 0.0], [400.0, 1.0, 400.0]) } else { (at, [1.0; 3]) }
        })
    }

    /// Each one's place and colour, on a disc above the floor.
    pub fn lamps(&self) -> impl Iterator<Item = ([f32; 3], [f32; 3])> {
        (0..if self.kind == Kind::Lights { self.count } else { 0 }).map(|index| {
            let (radius, around) = (2.4 * (index as f32 + 0.5).sqrt(), index as f32 * 2.399_963);
            (
                [radius * around.cos(), 2.0, radius * around.sin()],
                [0.0, 2.1, 4.2].map(|shift: f32| 0.55 + 0.45 * (index as f32 + shift).sin()),
            )
        })
    }

    /// Its place, and its pitch in degrees.
    pub fn camera(&self) -> ([f32; 3], f32) {
        if self.kind == Kind::Lights { ([0.0, 70.0, 0.0], -70.0) } else { ([0.0; 3], 0.0) }
    }

    /// Prints the median milliseconds of a whole frame, and of its part before waiting for the GPU.
    pub fn measure(&self, mut frame: impl FnMut() -> (Duration, Duration)) {
        (0..self.frames.min(40)).for_each(|_| _ = frame());
        let (whole, cpu): (Vec<_>, Vec<_>) = (0..self.frames).map(|_| frame()).unzip();
        let [whole, cpu] = [whole, cpu].map(|mut times| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1000.0
        });
        println!("{whole:.3} {cpu:.3}");
    }
}
