//! What helps to build a level, other than the viewport's tools themselves.

mod arrange;
mod components;
mod copies;
mod footing;
mod isolate;
mod piece;
mod placing;
mod similar;

use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use khora_engine::core::Diagnostic;
use khora_engine::reflect::Color;
use khora_engine::scene::{EditError, EntityId};

pub(crate) use arrange::{Arrangement, Axis, Edge};
pub(super) use copies::number;

use piece::Piece;
pub(crate) use piece::{Ghost, is_piece};
pub(crate) use placing::{MOST_IN_A_STROKE, place_in_group, too_many};

use super::{SelectMode, Session};

/// What to select once an action is done, if that changes.
type Outcome = Result<Option<Vec<EntityId>>, EditError>;

/// Those that name no entities act on the selection.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LevelAction {
    /// Chooses a model or a prefab, to paint, scatter or replace with.
    Choose(PathBuf, SelectMode),
    Arrange(Arrangement),
    /// A copy for each of these moves in the world.
    Array(Vec<Affine3A>),
    Duplicate,
    RepeatDuplicate,
    Group,
    /// With this file, or else the chosen one.
    Replace(Option<PathBuf>),
    SelectSimilar,
    /// With none, it gets its own colours back.
    Recolor(Option<Color>),
    CopyComponent(&'static str),
    PasteComponent,
    Isolate,
    IsolateThese(Vec<EntityId>),
    /// The first walker, or a new one: where it stands, and the way that it faces.
    PutWalker(Vec3, Vec3),
    GiveFooting,
    DismissFooting,
}

/// What those actions keep between them.
#[derive(Default)]
pub(super) struct Level {
    /// The one chosen last is at the end.
    pieces: Vec<Piece>,
    ghosts: piece::Ghosts,
    duplicated: Option<copies::Duplicated>,
    copied: Option<components::CopiedComponent>,
    footing: footing::Check,
}

impl Session {
    pub fn apply_level(&mut self, action: LevelAction) {
        use LevelAction::*;
        self.end_gesture();
        self.engine.sync();
        let done = |()| None;
        let outcome: Outcome = match action {
            Choose(file, mode) => self.choose_piece(file, mode).map(done),
            SelectSimilar => Ok(Some(self.similar_to(self.selection.ids()))),
            CopyComponent(name) => self.copy_component(name).map(done),
            GiveFooting => self.give_footing().map(done),
            DismissFooting => {
                self.level.footing = footing::Check::Done;
                Ok(None)
            }
            _ if self.is_playing() => Err(super::edit_action::stop_first()),
            Arrange(how) => self.arrange(how).map(done),
            Array(moves) => self.array(&moves),
            Duplicate => self.duplicate(),
            RepeatDuplicate => self.repeat_duplicate(),
            Group => self.group(),
            Replace(file) => self.replace(file).map(done),
            Recolor(color) => self.recolor(color).map(done),
            PasteComponent => self.paste_component().map(done),
            Isolate => self.toggle_isolation(&self.selection.ids().clone()).map(done),
            IsolateThese(ids) => self.toggle_isolation(&ids).map(done),
            PutWalker(feet, ahead) => self.put_walker(feet, ahead).map(done),
        };
        self.conclude(outcome);
    }

    /// Selects what an edit has made, or says why it was not done.
    pub(super) fn conclude(&mut self, outcome: Outcome) {
        match outcome {
            Ok(Some(ids)) => self.selection.select(&ids, SelectMode::Replace),
            Ok(None) => {}
            Err(error) => self.report(Diagnostic::warning(error.to_string())),
        }
        self.report_notices();
        self.selection.prune(self.engine.document());
    }
}

fn refused<T>(cause: impl Into<String>) -> Result<T, EditError> {
    Err(EditError::Invalid(cause.into()))
}
