//! Runs the scripts of a played scene.

mod frame;
mod group;
mod instances;
mod machine;

use std::path::PathBuf;

use self::frame::Turn;
use self::group::Tempo;
use self::machine::Machine;
use super::lending::lend;
use crate::components::Script;
use crate::core::LaneError;
use crate::data::Checkpoint;
use crate::game::GameWorld;
use crate::view::Significance;

/// What one script's entities take together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptTime {
    /// The script.
    pub file: PathBuf,
    /// How many run it.
    pub entities: usize,
    /// How many of those the `script` agent may update less often.
    pub flexible: usize,
    /// In a usual frame of late.
    pub ms: f32,
}

/// It is a scene's resource. One with no script has no sandbox.
#[derive(Default)]
pub(crate) struct Scripts {
    machine: Option<Machine>,
    seen: Checkpoint,
    assets_revision: u64,
    flexible_frames: usize,
}

fn failure(error: mlua::Error) -> LaneError {
    LaneError::Failed(error.to_string())
}

impl Scripts {
    /// All that no strategy may put off: starts, events, waits, and the updates that are not flexible.
    pub fn run_steady(&mut self, game: &mut GameWorld<'_>) -> Result<(), LaneError> {
        let since = std::mem::replace(&mut self.seen, game.checkpoint());
        let has_changed = game.has_changed::<Script>(since);
        if self.machine.is_none() && (!has_changed || game.query::<&Script>().next().is_none()) {
            return Ok(());
        }
        let revision = game.assets().revision();
        let may_be_stale = std::mem::replace(&mut self.assets_revision, revision) != revision;
        let ((delta, elapsed), is_paused) = (game.exact_time(), game.is_paused());
        let origin = match self.machine {
            None => (game.playthrough.game.folder.clone(), game.playthrough.next_seed()),
            Some(_) => Default::default(),
        };
        lend(game, || {
            let machine = match &mut self.machine {
                Some(machine) => machine,
                none => none.insert(Machine::new(origin).map_err(failure)?),
            };
            machine.groups.iter_mut().for_each(group::Group::end_frame);
            (machine.clocks.simulated, machine.clocks.menus) =
                (elapsed, machine.clocks.menus + delta);
            // Calls that begin to wait in this frame go on in a later one.
            machine.wake(is_paused);
            let followed = if has_changed { machine.follow_world(since) } else { Ok(()) };
            if may_be_stale {
                machine.reload();
            }
            if has_changed || may_be_stale {
                machine.start_new();
            }
            machine.deliver_events();
            machine.update_steady(delta, is_paused);
            followed.map_err(failure)
        })
    }

    /// Updates the flexible entities whose turn it is. Says whether there were any.
    pub fn run_flexible(
        &mut self,
        game: &mut GameWorld<'_>,
        longest_period: u8,
        significance: &Significance,
    ) -> bool {
        let Some(machine) = &mut self.machine else { return false };
        let turn = Turn { frame: self.flexible_frames, longest_period, significance };
        self.flexible_frames += 1;
        lend(game, || machine.update_flexible(turn)) > 0
    }

    /// What those take in a frame, if none waits longer than so many frames.
    pub fn flexible_ms(&self, longest_period: u8) -> f32 {
        self.machine
            .iter()
            .flat_map(|it| &it.groups)
            .map(|group| group.flexible_ms(longest_period))
            .sum()
    }

    pub fn times(&self) -> Vec<ScriptTime> {
        let groups = self.machine.iter().flat_map(|machine| &machine.groups);
        let time = |group: &group::Group| {
            let running = || group.instances.values().filter(|instance| instance.is_running());
            let flexible = running().filter(|instance| instance.tempo == Tempo::Flexible).count();
            ScriptTime {
                file: group.file.clone(),
                entities: running().count(),
                flexible,
                ms: group.usual_ms,
            }
        };
        groups.map(time).filter(|time| time.entities > 0).collect()
    }

    /// What the sandbox holds, garbage included.
    pub fn memory_used(&self) -> usize {
        self.machine.as_ref().map_or(0, |machine| machine.sandbox.lua.used_memory())
    }
}
