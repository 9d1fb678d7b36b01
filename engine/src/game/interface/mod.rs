//! A game's interface: where its parts lie, which button is chosen, and the player's settings.

mod focus;
mod layout;
mod settings;

use glam::UVec2;

use self::focus::{Focus, Surroundings};
use self::layout::{Layout, Showing};
use self::settings::{Next, SettingsMenu};
use super::Input;
use super::events::Used;
use super::options::Options;
use super::playthrough::Playthrough;
use super::state::{GameState, PauseAndCursor, Request};
use crate::assets::Assets;
use crate::core::{Diagnostic, LaneContext, LaneError};
use crate::data::{Entity, World};
use crate::view::{Area, Canvas, RenderView};

/// What it is laid out for until there is a view.
const USUAL_SCREEN: UVec2 = UVec2::new(1280, 720);

/// It is a scene's resource.
pub(crate) struct Interface {
    layout: Layout,
    screen: Area,
    focus: Focus,
    chosen: Option<Entity>,
    areas: Vec<Area>,
    settings: Option<SettingsMenu>,
}

/// Whom a frame's input is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listener {
    Game,
    Settings,
}

impl Default for Interface {
    fn default() -> Self {
        let (layout, focus, areas) = Default::default();
        Self {
            layout,
            screen: Area::of_screen(USUAL_SCREEN),
            focus,
            chosen: None,
            areas,
            settings: None,
        }
    }
}

impl Interface {
    pub fn preload(&mut self, world: &World, assets: &mut Assets) -> Vec<Diagnostic> {
        self.layout.preload(world, assets);
        self.layout.problems()
    }

    /// The corners of where the entity is shown, as shares of the screen.
    pub fn corners_of(&self, entity: Entity) -> Option<[glam::Vec2; 2]> {
        let Area { corner, size } = self.layout.area_of(entity)?;
        Some([corner, corner + size].map(|point| point / self.screen.size))
    }

    /// Acts on the frame's input, by what the last frame showed.
    pub fn follow_input(&mut self, ctx: &LaneContext<'_>) -> Result<Listener, LaneError> {
        let (input, mut state) = (ctx.get::<Input>()?, ctx.get_mut::<GameState>()?);
        let (mut options, mut game) = (ctx.get_mut::<Options>()?, ctx.get_mut::<Playthrough>()?);
        if let Some(settings) = &mut self.settings {
            match settings.follow((&input, self.screen), &mut options, &mut game) {
                Next::Stay => {}
                Next::Close => self.settings = None,
                Next::Quit => state.request = Some(Request::Quit),
            }
            return Ok(Listener::Settings);
        }
        if let Some(host) = &options.host {
            let is_pressed =
                |action| game.bindings.state(&input, action).is_ok_and(|it| it.pressed);
            let has_own_menu = game.heeds_pause.take();
            state.wants_settings |= is_pressed("settings")
                || host.pauses_to_settings && !has_own_menu && is_pressed("pause");
        }
        let buttons = &self.layout.buttons;
        self.areas.clear();
        self.areas.extend(buttons.iter().map(|button| button.area));
        let chosen = buttons.iter().position(|button| Some(button.entity) == self.chosen);
        let surroundings =
            if self.layout.menu.is_some() { Surroundings::Menu } else { Surroundings::Game };
        let outcome = self.focus.follow((&input, self.screen), &self.areas, chosen, surroundings);
        self.chosen = outcome.chosen.map(|place| buttons[place].entity);
        if let Some(place) = outcome.pressed {
            let by = state.player;
            state.signals_and_uses.send(Used { entity: buttons[place].entity, by });
        }
        Ok(Listener::Game)
    }

    /// Fills the canvas, and tells a game that is being played whether it is to stand still.
    pub fn lay_out(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (world, mut assets) = (ctx.get::<World>()?, ctx.get_mut::<Assets>()?);
        let (mut canvas, mut state) = (ctx.get_mut::<Canvas>()?, ctx.get_mut::<GameState>().ok());
        let (options, game) = (ctx.get::<Options>()?, ctx.get::<Playthrough>()?);
        let mut showing = Showing::AsPlayed;
        if let Some(view) = ctx.get::<RenderView>().ok().filter(|it| it.size.min_element() > 0) {
            self.screen = Area::of_screen(view.size);
            let outlined =
                if view.shows_interface && state.is_none() { &view.outlined[..] } else { &[] };
            let topmost =
                outlined.iter().copied().min_by_key(|entity| world.lineage(*entity).count());
            showing = topmost.map_or(showing, Showing::Around);
        }
        self.layout.place(&world, (self.screen, showing), &mut assets);
        canvas.clear();
        let counters = state.as_ref().map(|_| &game.counters);
        self.layout.draw((&world, &mut assets), counters, self.chosen, &mut canvas);
        let Some(state) = &mut state else { return Ok(()) };
        if std::mem::take(&mut state.wants_settings) {
            self.settings = Some(SettingsMenu::new(self.focus.clone(), &options, &game));
        }
        if let Some(settings) = &self.settings {
            // The game's own words would show through.
            canvas.clear();
            settings.draw(self.screen, &options, &game, &mut canvas);
        }
        state.shown = PauseAndCursor {
            pauses: self.layout.pauses || self.settings.is_some(),
            frees_cursor: self.layout.menu.is_some() || !self.layout.buttons.is_empty(),
        };
        Ok(())
    }
}
