//! `input`: actions and buttons by name.

use super::Library;
use crate::script::convert::LuauVector;

pub(super) fn install(input: &Library<'_>) -> mlua::Result<()> {
    type Name = mlua::BorrowedStr;
    input.add_fallible("held", |game, name: Name| Ok(game.try_action(&name)?.held))?;
    input.add_fallible("pressed", |game, name: Name| Ok(game.try_action(&name)?.pressed))?;
    input.add_fallible("released", |game, name: Name| Ok(game.try_action(&name)?.released))?;
    input.add_fallible("strength", |game, name: Name| Ok(game.try_action(&name)?.strength))?;
    input.add_fallible("axis", |game, (negative, positive): (Name, Name)| {
        Ok(game.try_action(&positive)?.strength - game.try_action(&negative)?.strength)
    })?;
    input.add("movement", |game, ()| {
        let way = game.movement();
        LuauVector(glam::Vec3::new(way.x, 0.0, -way.y))
    })?;
    input.add("look", |game, ()| LuauVector(game.input().look().extend(0.0)))?;
    input.add("scroll", |game, ()| game.input().scroll())?;
    input.add("pointer", |game, ()| game.input().pointer().map(|at| LuauVector(at.extend(0.0))))
}
