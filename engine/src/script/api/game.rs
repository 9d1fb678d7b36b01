//! `game`: the played scene as a whole.

use std::path::Path;

use mlua::{Error, Lua, Table, Value as Luau};

use super::Library;
use super::entity::set_component;
use crate::assets::locate;
use crate::components::Transform;
use crate::data::Entity;
use crate::game::GameWorld;
use crate::lanes::physics::Contact;
use crate::scene::MOST_ENTITIES;
use crate::script::convert::{LuauVector, file_meant};
use crate::script::entities::LuauEntity;
use crate::script::lending::with_game;
use crate::script::limits::{self, Moment};
use crate::script::modules::error_of;

/// In Luau, since only its own functions can suspend a call.
const WAIT: &str = "return function(seconds)
    if seconds ~= nil and type(seconds) ~= 'number' then error('game.wait takes a number of seconds', 2) end
    coroutine.yield(seconds)
end";

pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    game.table.raw_set("wait", game.lua.load(WAIT).set_name("=game").eval::<Luau>()?)?;
    game.add("delta", |game, ()| game.delta())?;
    game.add("elapsed", |game, ()| game.exact_time().1)?;
    game.add("quit", |game, ()| game.quit())?;
    game.add("restart", |game, ()| game.restart())?;
    game.add("paused", |game, ()| game.is_paused())?;
    game.add("pause", |game, is_on: Option<bool>| game.set_paused(is_on.unwrap_or(true)))?;
    game.add("free_cursor", |game, is_on: Option<bool>| {
        game.set_cursor_free(is_on.unwrap_or(true))
    })?;
    game.add("open_settings", |game, ()| game.open_settings())?;
    game.add_fallible("signal", |game, name: mlua::BorrowedStr| match game.signal(&name) {
        true => Ok(()),
        false => Err("a frame may have 10,000 signals, with names of 256 bytes".into()),
    })?;
    game.add("counter", |game, name: String| game.counter(&name))?;
    game.add_fallible("set_counter", |game, (name, value): (String, f64)| {
        set_counter(game, &name, value)
    })?;
    game.add_fallible("count", |game, (name, by): (String, Option<f64>)| {
        set_counter(game, &name, game.counter(&name) + by.unwrap_or(1.0))
    })?;
    install_entities(game)?;
    install_files(game)?;
    install_physics(game)
}

fn set_counter(game: &mut GameWorld<'_>, name: &str, value: f64) -> Result<f64, String> {
    match value.is_finite() && game.set_counter(name, value) {
        true => Ok(value),
        false => {
            Err("a counter is a finite number, and there may be 10,000 with names of 256 bytes"
                .into())
        }
    }
}

fn install_entities(game: &Library<'_>) -> mlua::Result<()> {
    game.add("find", |game, id: mlua::BorrowedStr| game.find(&id).map(LuauEntity))?;
    game.add("named", |game, name: String| game.named(&name).map(LuauEntity))?;
    game.add("player", |game, ()| game.player().map(LuauEntity))?;
    game.add("set_player", |game, LuauEntity(player)| game.set_player(player))?;
    game.add_fallible("all", |game, name: String| {
        let (kind, _) = game.registry().address(&name).map_err(|error| error.to_string())?;
        let mut found: Vec<_> = game.query::<Entity>().filter(|it| kind.is_on(game, *it)).collect();
        found.sort_unstable();
        Ok(found.into_iter().map(LuauEntity).collect::<Vec<_>>())
    })?;
    game.add_with_lua("create", |lua, components: Option<Table>| {
        if with_game(|game| game.len() >= MOST_ENTITIES) == Some(true) {
            return Err(Error::runtime(format!("there may be {MOST_ENTITIES} entities")));
        }
        let Some(made) = with_game(|game| game.spawn((Transform::default(),))) else {
            return Ok(None);
        };
        limits::note_made(made);
        for pair in components.iter().flat_map(Table::pairs::<String, Luau>) {
            let (name, fields) = pair?;
            set_component(lua, made, &name, &fields)?;
        }
        Ok(Some(LuauEntity(made)))
    })
}

/// It is an error here, where the script's line is known, if the file is missing.
fn existing(lua: &Lua, path: &str) -> mlua::Result<String> {
    let file = file_meant(lua, path)?;
    match locate(Path::new(&file)).is_some() || with_game(|_| ()).is_none() {
        true => Ok(file),
        false => Err(Error::runtime(format!("there is no file {path:?}"))),
    }
}

fn preload(file: &str) {
    let began = Moment::now();
    with_game(|game| game.preload(file));
    began.excuse_until(Moment::now());
}

fn install_files(game: &Library<'_>) -> mlua::Result<()> {
    game.add_with_lua("preload", |lua, path: String| {
        preload(&existing(lua, &path)?);
        Ok(())
    })?;
    game.add_with_lua("spawn", |lua, (path, at): (String, Option<LuauVector>)| {
        let file = existing(lua, &path)?;
        preload(&file);
        let made = with_game(|game| game.spawn_file(&file, at.unwrap_or_default().0));
        let made = made.transpose().map_err(|problem| error_of(&problem))?;
        if let Some(made) = made {
            limits::note_made(made);
        }
        Ok(made.map(LuauEntity))
    })?;
    game.add_with_lua("load_scene", |lua, path: String| {
        let file = existing(lua, &path)?;
        with_game(|game| game.load_scene(file));
        Ok(())
    })?;
    game.add_with_lua(
        "play_sound",
        |lua, (path, from, volume): (String, Option<LuauVector>, Option<f32>)| {
            let file = existing(lua, &path)?;
            with_game(|game| game.play_sound(&file, from.map(|it| it.0), volume.unwrap_or(1.0)));
            Ok(())
        },
    )
}

fn install_physics(game: &Library<'_>) -> mlua::Result<()> {
    type RayArguments = (LuauVector, LuauVector, Option<f32>, Option<LuauEntity>);
    game.add_with_lua("cast_ray", |lua, (origin, way, reach, ignored): RayArguments| {
        let (reach, ignored) = (reach.unwrap_or(f32::MAX), ignored.map(|it| it.0));
        let Some(hit) = with_game(|game| game.cast_ray(origin.0, way.0, reach, ignored)).flatten()
        else {
            return Ok(None);
        };
        let table = lua.create_table_from([
            ("point", LuauVector(hit.point)),
            ("normal", LuauVector(hit.normal)),
        ])?;
        table.raw_set("entity", LuauEntity(hit.entity))?;
        table.raw_set("distance", hit.distance)?;
        Ok(Some(table))
    })?;
    game.add_with_lua("collisions", |lua, ()| {
        let all = lua.create_table()?;
        for collision in with_game(|game| game.collisions().to_vec()).unwrap_or_default() {
            let table = lua.create_table_from(
                ["a", "b"].into_iter().zip(collision.entities.map(LuauEntity)),
            )?;
            table.raw_set("began", collision.contact == Contact::Began)?;
            table.raw_set("sensor", collision.is_sensor)?;
            table.raw_set("speed", collision.speed)?;
            all.raw_push(table)?;
        }
        Ok(all)
    })
}
