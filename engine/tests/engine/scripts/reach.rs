//! What a script can read, change and call.

use khora_engine::sdk::Host;

use super::*;

#[test]
fn every_field_of_every_component_can_be_read_and_written_back() {
    let registry = registry();
    let mut body = String::new();
    for schema in registry.iter().map(|kind| kind.schema()) {
        let name = schema.name;
        body += &format!("do local made = game.create({{{name} = {{}}}})\n");
        for field in schema.fields.iter().map(|field| field.name) {
            body += &format!("made.{name}['{field}'] = made.{name}['{field}']\n");
            body += &format!("made:set('{name}.{field}', made:get('{name}.{field}'))\n");
        }
        body += "made:destroy() end\n";
    }
    assert!(body.contains("Trigger.actions"));
    passes(Game::with(""), &body, &[IT]);
}

#[derive(Clone, Default, Component)]
struct Health {
    points: f32,
    friend: EntityRef,
}

#[test]
fn a_plugins_component_needs_no_binding() {
    let game = Game::with(
        "function It:start()
            self.entity.Health.points -= 3
            self.entity.Health.friend.Health = {points = self.entity.Health.points * 2}
        end",
    );
    let plugin = |setup: &mut Setup| {
        setup.component::<Health>();
    };
    let it = format!(r#"{}, "Health": (points: 10, friend: "pal")"#, IT.1);
    let mut engine = game.play_with(builder().plugin(plugin), &[("it", &it), ("pal", "")]);
    run(&mut engine, 1);
    let points =
        |name| engine.world().get::<Health>(entity(&engine, name).unwrap()).unwrap().points;
    assert_eq!([points("it"), points("pal")], [7.0, 14.0]);
}

#[test]
fn scripts_find_spawn_cast_and_call_each_other() {
    let egg = scene_of(&[("egg", r#""Script": (path: "egg.luau")"#)]);
    let game = Game::with("").and("egg.ron", &egg).and(
        "egg.luau",
        &class("It.size = 2 function It:doubled() return self.size * 2 end function It:signal(name) game.count(name) end"),
    );
    let body = "assert(game.find('nobody') == nil and game.find('it') == it and it.Light == nil)
        local egg = game.spawn('egg.ron', vector.create(1, 2, 3))
        assert(egg.position == vector.create(1, 2, 3))
        game.wait(0.1)
        local all = game.all('Script')
        assert(#all == 2 and all[2].script:doubled() == 4)
        game.signal('heard')
        local hit = game.cast_ray(vector.create(5, 3, 0), vector.create(0, -1, 0))
        assert(hit.entity.id == 'ground' and math.abs(hit.distance - 3) < 1e-3)
        it.parent = egg
        assert(table.find(egg.children, it) and it.position == vector.zero)
        it.Light = {kind = 'Spot', color = vector.create(1, 0, 0)}
        assert(it.Light.kind == 'Spot' and it:get('Light.color').x == 1)
        it.Light = nil
        assert(it.Light == nil)";
    let engine = passes(game, body, &[GROUND, IT]);
    assert_eq!(engine.counter("heard"), 1.0);
}

#[test]
fn saved_games_outlast_the_program_and_are_bounded() {
    let game = Game::with(
        "function It:start()
            local old = store.get('progress') or {level = 0, at = vector.zero}
            store.set('progress', {level = old.level + 1, at = old.at + vector.one})
            game.set_counter('level', old.level + old.at.x)
            assert(not pcall(store.set, 'big', string.rep('x', 2e6)) and not pcall(store.set, 'f', print))
        end",
    );
    let data = tempfile::tempdir().unwrap();
    for level in [0.0, 2.0, 4.0] {
        let (mut engine, mut host) = (game.play(&[IT]), Host::default());
        host.data_folder = Some(data.path().into());
        engine.host(host);
        run(&mut engine, 3);
        assert_eq!((engine.script_failure(), engine.counter("level")), (None, level));
    }
}
