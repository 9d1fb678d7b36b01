//! Carries the camera and the folded rows between the window and the front scene's memory.

use egui::Context;

use super::App;
use crate::panels::hierarchy::Hierarchy;
use crate::session::{CameraSpot, TabKey};

/// A view is stored once it has stood still for so many seconds, in case the editor is killed.
const REST: f64 = 3.0;

#[derive(Default)]
pub(super) struct Recall {
    shown: Option<TabKey>,
    /// The camera, and the revisions of the selection and of the folds.
    seen: (Option<CameraSpot>, u64, u64),
    changed_at: Option<f64>,
}

impl App {
    pub(super) fn follow_view(&mut self, ctx: &Context) {
        let Self { session, dock, recall, .. } = self;
        let (front, now) = (session.front_key(), ctx.input(|input| input.time));
        let is_new = recall.shown.replace(front) != Some(front);
        if is_new {
            dock.viewport.scene_opened(session.view.camera);
        }
        session.view.camera = dock.viewport.camera_spot();
        let mut folds = 0;
        if let Some(hierarchy) = dock.panel::<Hierarchy>() {
            if is_new {
                hierarchy.restore(&session.view.toggled, session.selection.revision());
            } else if hierarchy.folds_revision() != recall.seen.2 {
                session.view.toggled = hierarchy.toggled();
            }
            folds = hierarchy.folds_revision();
        }
        let seen = (session.view.camera, session.selection.revision(), folds);
        if std::mem::replace(&mut recall.seen, seen) != seen {
            recall.changed_at = Some(now);
            ctx.request_repaint_after_secs(REST as f32 + 0.1);
        } else if !ctx.input(|it| it.pointer.any_down())
            && recall.changed_at.take_if(|at| now - *at >= REST).is_some()
        {
            session.keep_view();
        }
    }
}
