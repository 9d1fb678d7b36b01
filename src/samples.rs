//! The scenes and assets that are built into the program.

/// A scene that opens untitled. All its paths are `builtin:` ones.
#[derive(Debug, PartialEq)]
pub(crate) struct Sample {
    pub title: &'static str,
    pub text: &'static str,
}

/// What the editor starts with, and the game that it offers there.
pub(crate) const FIRST_SAMPLE: &Sample = &SAMPLES[0];
pub(crate) const SAMPLE_GAME: &Sample = &SAMPLES[2];

pub(crate) const SAMPLES: [Sample; 7] = [
    Sample { title: "Village Fair", text: include_str!("../scenes/village.ron") },
    Sample { title: "Courtyard", text: include_str!("../scenes/courtyard.ron") },
    Sample { title: "Sky Garden", text: include_str!("../scenes/sky-garden.ron") },
    Sample { title: "Physics Playground", text: include_str!("../scenes/playground.ron") },
    Sample { title: "Stress Test", text: include_str!("../scenes/stress.ron") },
    Sample { title: "Slow Rooms", text: include_str!("../scenes/rooms.ron") },
    Sample { title: "Crowd", text: include_str!("../scenes/crowd.ron") },
];

/// What File > New starts from.
pub(crate) const NEW_SCENE: &str = include_str!("../scenes/new.ron");
pub(crate) const ICON: &[u8] = include_bytes!("../assets/icon.png");

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../assets/", $name)))),*]
    };
}

/// Makes `builtin:` paths readable.
pub(crate) fn install() {
    khora_engine::assets::register_builtin(files![
        "models/arch.glb" "models/barrel.glb" "models/crate.glb" "models/fountain.glb" "models/lantern.glb"
        "models/paving.glb" "models/tree.glb" "models/villager.glb" "models/wall.glb"
        "sounds/chime.wav" "sounds/knock.wav" "sounds/water.wav"
        "models/cloud.glb" "models/coin.glb" "models/flag.glb" "models/island.glb"
        "models/cottage.glb" "models/garland.glb" "models/hill.glb" "models/house.glb" "models/mill.glb"
        "models/peak.glb" "models/pine.glb" "models/sails.glb" "models/stall.glb"
        "sounds/coin.wav" "sounds/spring.wav" "scripts/stopwatch.luau"
    ]);
}
