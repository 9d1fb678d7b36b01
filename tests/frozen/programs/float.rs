use khora_engine::sdk::prelude::*;

/// Bobs up and down.
#[derive(Clone, Default, Component)]
struct Float {
    /// How fast it rises at most.
    #[field(min = 0.0, unit = "m/s")]
    speed: f32,
}

fn floating(setup: &mut Setup) {
    setup.component::<Float>().system(|game| {
        let rise = game.elapsed().cos() * game.delta();
        for (transform, float) in game.query_mut::<(&mut Transform, &Float)>() {
            transform.translation.y += float.speed * rise;
        }
    });
}

fn main() -> std::process::ExitCode {
    khora::main(vec![Box::new(floating)])
}
