//! How entities look and what is offered for them, wherever they appear.

use egui::Ui;
use khora_engine::components::*;
use khora_engine::data::{Entity, World};
use khora_engine::plugins::{Character, Checkpoint, Trigger, Walker};
use khora_engine::scene::EntityId;

use super::{EditorContext, Icon};
use crate::actions::{
    Action, AppAction, PlayAction, ViewAction, additions, arrangements, game_additions, requests,
};
use crate::session::{Addition, EditAction, LevelAction, Session};

pub(crate) fn listed_icon(session: &Session, id: EntityId) -> Icon {
    match session.entity(id) {
        None => Icon::CircleDashed,
        Some(part) if session.document().model_of(id).is_some() => {
            part_icon(session.engine.world(), part)
        }
        Some(entity) => entity_icon(session.engine.world(), entity),
    }
}

pub(crate) fn entity_icon(world: &World, entity: Entity) -> Icon {
    match world.get::<Light>(entity).map(|light| light.kind) {
        _ if world.has::<Prefab>(entity) => Icon::Package,
        _ if world.has::<Character>(entity) => Icon::PersonStanding,
        _ if world.has::<Model>(entity) => Icon::Shapes,
        _ if world.has::<Terrain>(entity) => Icon::Mountain,
        _ if let Some(blockout) = world.get::<Blockout>(entity) => match blockout.operation {
            BlockoutOperation::Subtract => Icon::Scissors,
            _ => Icon::Cuboid,
        },
        _ if world.has::<Walker>(entity) => Icon::Footprints,
        _ if world.has::<Mesh>(entity) => Icon::Box,
        Some(LightKind::Directional) => Icon::Sun,
        Some(LightKind::Spot) => Icon::Flashlight,
        Some(_) => Icon::Lightbulb,
        None if world.has::<Camera>(entity) => Icon::Video,
        None if world.has::<AudioSource>(entity) => Icon::Volume2,
        None if world.has::<Environment>(entity) => Icon::CloudSun,
        None if world.has::<ScreenMenu>(entity) => Icon::Menu,
        None if world.has::<ScreenButton>(entity) => Icon::SquareMousePointer,
        None if world.has::<ScreenText>(entity) => Icon::Type,
        None if world.has::<ScreenBar>(entity) => Icon::BatteryMedium,
        None if world.has::<ScreenImage>(entity) => Icon::Image,
        None if world.has::<Checkpoint>(entity) => Icon::Flag,
        None if world.has::<Trigger>(entity) => Icon::Zap,
        None if world.has::<Particles>(entity) => Icon::Sparkles,
        None if world.has::<Script>(entity) => Icon::FileCode,
        None if world.has::<Children>(entity) => Icon::Folder,
        None => Icon::CircleDashed,
    }
}

/// For one of a model's nodes.
fn part_icon(world: &World, entity: Entity) -> Icon {
    match () {
        () if world.has::<Geometry>(entity) => Icon::Box,
        () if world.has::<Camera>(entity) => Icon::Video,
        () => Icon::Bone,
    }
}

/// With a `parent`, it adds children of that.
pub(crate) fn add_menu(ui: &mut Ui, cx: &EditorContext<'_>, parent: Option<EntityId>) {
    cx.menu_item(ui, requests::add_file(parent));
    let entry = |ui: &mut Ui, addition: Addition, icon| match parent {
        Some(parent) => {
            cx.menu_entry(ui, Some(icon), &addition.name(), Action::AddUnder(parent, addition))
        }
        None => cx.menu_item(ui, addition),
    };
    for (icon, title, is_on_screen) in
        [(Icon::Gamepad2, "Game", false), (Icon::PanelTop, "Screen", true)]
    {
        cx.submenu(ui, icon, title, |ui| {
            for (piece, icon) in game_additions().filter(|it| it.0.is_on_screen == is_on_screen) {
                entry(ui, Addition::Game(piece), icon);
            }
        });
    }
    if parent.is_none() {
        cx.menu_item(ui, requests::new_script());
    }
    for group in additions() {
        ui.separator();
        for (addition, icon) in group {
            entry(ui, addition, icon);
        }
    }
}

/// What can be done to the selection.
pub(crate) fn selection_menu(ui: &mut Ui, cx: &EditorContext<'_>) {
    cx.menu_items(ui, [EditAction::Cut.into(), EditAction::Copy.into(), AppAction::Paste.into()]);
    cx.menu_items(
        ui,
        [
            LevelAction::Duplicate.into(),
            LevelAction::RepeatDuplicate.into(),
            EditAction::Delete.into(),
        ],
    );
    ui.separator();
    cx.menu_items(
        ui,
        [
            LevelAction::SelectSimilar.into(),
            LevelAction::Replace(None).into(),
            AppAction::ReplaceWith.into(),
        ],
    );
    ui.separator();
    cx.menu_item(ui, AppAction::Rename);
    cx.menu_items(
        ui,
        [
            LevelAction::Group.into(),
            EditAction::Hide(None).into(),
            EditAction::Lock(None).into(),
            LevelAction::Isolate.into(),
        ],
    );
    cx.menu_items(ui, [ViewAction::DropToFloor, ViewAction::Settle].map(Into::into));
    ui.separator();
    cx.submenu(ui, Icon::AlignStartVertical, "Arrange", |ui| {
        for (place, group) in arrangements().into_iter().enumerate() {
            if place > 0 {
                ui.separator();
            }
            cx.menu_items(ui, group.into_iter().map(|how| LevelAction::Arrange(how).into()));
        }
    });
    cx.submenu(ui, Icon::Package, "Prefab", |ui| {
        cx.menu_items(ui, [requests::make_prefab().into(), AppAction::OpenPrefab.into()]);
        cx.menu_items(
            ui,
            [EditAction::ApplyOverrides, EditAction::RevertOverrides, EditAction::Unpack]
                .map(Into::into),
        );
    });
}

/// On an entity's `row`, Add makes a child of it.
pub(crate) fn context_menu(ui: &mut Ui, cx: &EditorContext<'_>, row: Option<EntityId>) {
    cx.submenu(ui, Icon::Plus, if row.is_some() { "Add Child" } else { "Add" }, |ui| {
        add_menu(ui, cx, row)
    });
    cx.menu_item(ui, ViewAction::FrameSelection);
    if row.is_none() {
        cx.menu_item(ui, PlayAction::WalkFromHere);
    }
    ui.separator();
    selection_menu(ui, cx);
}
