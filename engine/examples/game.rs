//! A whole game: walk round and collect the coins. With `--headless` it plays itself.

use khora_engine::core::Diagnostic;
use khora_engine::player::Player;
use khora_engine::sdk::PlayState;
use khora_engine::sdk::prelude::*;

const LEVEL: &str = r#"Scene(version: 1, entities: {
    "floor": (components: {
        "Transform": (translation: (0, -0.5, 0), scale: (40, 1, 40)),
        "Mesh": (), "Collider": (), "Material": (color: (0.4, 0.6, 0.4)),
    }),
    "player": (name: "Player", components: {"Transform": (translation: (0, 1, 0)), "Walker": ()}),
    "eyes": (parent: "player", components: {"Transform": (translation: (0, 0.7, 0)), "Camera": ()}),
})"#;

/// Worth so many points to whoever touches it.
#[derive(Clone, Default, Component)]
struct Coin {
    points: u32,
}

struct Score(u32);

fn coins(setup: &mut Setup) {
    setup.component::<Coin>().resource_for(Lifetime::Play, || Score(0));
    setup.on_start(scatter).system(collect);
}

fn scatter(game: &mut GameWorld) {
    for points in 1..=5 {
        game.spawn((
            Coin { points },
            Transform::at(Vec3::new(0.0, 1.0, -3.0 * points as f32)),
            Mesh { shape: Shape::Sphere },
            Material { color: Color::new(1.0, 0.8, 0.2), metallic: 1.0, ..Material::default() },
            Collider { sensor: true, ..Collider::default() },
        ));
    }
}

fn collect(game: &mut GameWorld) {
    let Some(player) = game.named("Player") else { return };
    let touched: Vec<_> = game.collisions().iter().filter_map(|it| it.other_than(player)).collect();
    for entity in touched {
        if let (Some(coin), Some(mut score)) =
            (game.remove::<Coin>(entity), game.resource::<Score>())
        {
            score.0 += coin.points;
            game.despawn(entity);
        }
    }
    if game.query::<&Coin>().next().is_none() {
        game.quit();
    }
}

fn main() -> Result<(), Diagnostic> {
    let builder = Engine::builder().plugin(khora_engine::plugins::behaviours).plugin(coins);
    let engine = if std::env::args().any(|flag| flag == "--headless") {
        let mut engine = builder.pace(Pace::Stepped { fps: 60.0 }).build();
        engine.load_text(LEVEL)?;
        engine.play();
        engine.input_mut().press(Button::W);
        (0..600).for_each(|_| engine.frame(None));
        assert_eq!(engine.play_state(), PlayState::Stopped, "a coin is left");
        engine
    } else {
        Player::new("Coins").run(builder, |engine| engine.load_text(LEVEL))?
    };
    println!("You scored {}.", engine.resources().get::<Score>().map_or(0, |score| score.0));
    Ok(())
}
