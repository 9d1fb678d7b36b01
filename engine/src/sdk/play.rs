//! Playing builds a second world, and stopping drops it.

use std::time::Duration;

use super::Engine;
use crate::assets::SearchFolder;
use crate::components::Name;
use crate::core::{Diagnostic, Lifetime, Resources};
use crate::data::World;
use crate::game::{GameState, Options, Playthrough, Request};
use crate::scene::{Document, EditError, EntityId, Projection};

/// A world, and which of its entities stands for each of a scene's.
#[derive(Default)]
pub(super) struct Projected {
    pub world: World,
    pub projection: Projection,
}

/// Whether the scene is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayState {
    /// It is being edited.
    Stopped,
    /// It runs.
    Playing,
    /// It has run, and stands still.
    Paused,
}

#[derive(Default)]
pub(super) struct Play {
    pub projected: Projected,
    pub game: GameState,
    /// The edited scene's own resources, which wait here while the played one has their place.
    set_aside: Resources,
    pub is_paused: bool,
    pub takes_one_step: bool,
}

impl Engine {
    /// Whether the scene is running.
    pub fn play_state(&self) -> PlayState {
        match &self.play {
            None => PlayState::Stopped,
            Some(play) if play.is_paused => PlayState::Paused,
            Some(_) => PlayState::Playing,
        }
    }

    /// The scene that is being played, or was until the game ended: the engine's own, unless the
    /// game has loaded another.
    #[doc(hidden)]
    pub fn played_scene(&self) -> &Document {
        let play = self.play.as_ref().or(self.ended.as_ref());
        play.and_then(|play| play.game.loaded.as_ref()).unwrap_or(&self.document)
    }

    /// Starts the scene once its assets have loaded, or goes on after a pause.
    pub fn play(&mut self) {
        match &mut self.play {
            Some(play) => play.is_paused = false,
            None => {
                self.resources.replace(self.resources.fresh(Lifetime::Play));
                let seed = if self.clock.is_even() { 0 } else { fastrand::u32(..) };
                let rebound = self.resources.get::<Options>().map(|it| it.choices.buttons.clone());
                let game =
                    Playthrough::of(self.document.folder(), &rebound.unwrap_or_default(), seed);
                self.resources.insert(game);
                self.begin_playing(None);
            }
        }
    }

    /// Holds simulated time still.
    pub fn pause(&mut self) {
        if let Some(play) = &mut self.play {
            play.is_paused = true;
        }
    }

    /// Makes the next frame simulate a sixtieth of a second, and then pause.
    pub fn step(&mut self) {
        self.play();
        if let Some(play) = &mut self.play {
            (play.is_paused, play.takes_one_step) = (true, true);
        }
    }

    /// Drops the played world. The scene is as it was.
    pub fn stop(&mut self) {
        self.ended = None;
        self.end_play();
    }

    /// An error if the latest play ended because one of its systems failed.
    pub fn check_game(&self) -> Result<(), Diagnostic> {
        let failure = self.ended.as_ref().and_then(|play| play.game.failure.as_ref());
        failure.map_or(Ok(()), |cause| {
            Err(Diagnostic::error(format!("a game system failed: {cause}")))
        })
    }

    fn end_play(&mut self) -> Option<Play> {
        let mut play = self.play.take()?;
        self.assets.search = SearchFolder::default();
        self.resources.replace(std::mem::take(&mut play.set_aside));
        Some(play)
    }

    /// Stops, and gives each entity the pose that it had come to, as one undo step.
    pub fn keep_simulated_poses(&mut self) -> Result<(), EditError> {
        let Some(Play { projected, game: GameState { loaded: None, .. }, .. }) = &self.play else {
            return Ok(());
        };
        self.document.edit("Keep simulated poses", |edit| {
            edit.keep_poses(&projected.world, &projected.projection)
        })?;
        self.stop();
        Ok(())
    }

    /// Writes the scene as it has been simulated, with its velocities and clips' times, to `path`. What it
    /// could not keep is among [`Document::take_notices`].
    pub fn save_state(&mut self, path: &std::path::Path) -> Result<(), EditError> {
        let Some(Play { projected: Projected { world, projection }, game, .. }) =
            self.play.as_mut().or(self.ended.as_mut())
        else {
            return Ok(self.document.save_copy(path)?);
        };
        let document = game.loaded.as_mut().unwrap_or(&mut self.document);
        document.begin_gesture("Save state");
        let saved = document.edit("", |edit| {
            edit.keep_poses(world, projection)
                .and_then(|()| edit.keep_velocities(world, projection))
                .and_then(|()| edit.keep_clip_times(world, projection))
        });
        let saved = saved.and_then(|()| Ok(document.save_copy(path)?));
        document.abort_gesture();
        for notice in document.take_notices() {
            self.document.notify(notice);
        }
        saved
    }

    fn begin_playing(&mut self, loaded: Option<Document>) {
        self.stop();
        let set_aside = self.resources.replace(self.resources.fresh(Lifetime::Scene));
        let mut play = Play { set_aside, ..Play::default() };
        play.game.loaded = loaded;
        let Projected { world, projection } = &mut play.projected;
        *projection = Projection::for_play();
        projection.sync(play.game.loaded.as_ref().unwrap_or(&self.document), world);
        self.play = Some(play);
        self.assets.search = SearchFolder::new(self.played_scene().folder());
        self.clock.time.elapsed = Duration::ZERO;
        if let Some(game) = self.resources.get_mut::<Playthrough>() {
            game.counters_at_start = game.counters.clone();
        }
        self.wait_for_assets();
        self.clock.restart();
    }

    fn log_game_warnings(&mut self) {
        let Some(play) = &mut self.play else { return };
        let (world, scene) =
            (&play.projected.world, play.game.loaded.as_ref().unwrap_or(&self.document));
        for (entity, message) in play.game.warnings.drain(..) {
            let label = world.get::<EntityId>(entity).map(|id| scene.label(*id));
            match label.or_else(|| Some(&*world.get::<Name>(entity)?.0)) {
                Some(label) => tracing::warn!("Entity {label:?}: {message}"),
                None => tracing::warn!("A spawned entity: {message}"),
            }
        }
    }

    pub(super) fn grant_request(&mut self) {
        self.log_game_warnings();
        match self.play.as_mut().and_then(|play| play.game.request.take()) {
            Some(Request::Quit) => self.ended = self.end_play(),
            Some(Request::Restart) => {
                if let Some(game) = self.resources.get_mut::<Playthrough>() {
                    game.counters = game.counters_at_start.clone();
                }
                let loaded = self.play.as_mut().and_then(|play| play.game.loaded.take());
                self.begin_playing(loaded);
            }
            Some(Request::Load(path)) => {
                match Document::open(self.assets.search.find(&path), &self.registry) {
                    Ok(scene) => self.begin_playing(Some(scene)),
                    Err(problems) => {
                        for problem in problems.iter() {
                            tracing::error!("{problem}");
                        }
                    }
                }
            }
            None => {}
        }
    }
}
