//! The move, rotate and scale gizmo. It works on screen and knows nothing of the scene.

mod drag;
mod handles;
mod paint;

pub(super) use drag::{Change, Drag};
pub(super) use handles::{Handle, Handles, Pivot};
pub(super) use paint::{paint_drag, paint_handles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GizmoKind {
    Move,
    Rotate,
    Scale,
}

impl GizmoKind {
    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Move => "Move",
            Self::Rotate => "Rotate",
            Self::Scale => "Scale",
        }
    }
}
