//! What a pass is.

use super::RenderView;
use super::recording::Recording;
use crate::core::{LaneContext, LaneError, Resources};

/// Where in a picture's making a pass is inserted. Within a stage, passes run in the order in which
/// they were added, and so after the built-in ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PassStage {
    /// Before anything is lit: culling, early depth, ambient occlusion, light cells. For computing.
    Prepare,
    /// Surfaces and the sky, in linear light. For [`Recording::draw_light`].
    Surfaces,
    /// Bloom, tone mapping and scaling, which give the picture. For [`Recording::draw_picture`].
    Picture,
    /// The grid, lines and outlines over it. For [`Recording::draw_picture`].
    Overlay,
    /// A game's texts and buttons, over all else. For [`Recording::draw_picture`].
    Interface,
}

/// One step of every picture, under every render strategy.
pub trait Pass {
    /// What its time is listed under. Neighbours of one name are timed as one.
    fn name(&self) -> &'static str;

    /// Where it is inserted.
    fn stage(&self) -> PassStage;

    /// Whether it needs the surfaces' depth in this view, which multisampling would not keep.
    fn needs_depth(&self, _view: &RenderView, _ctx: &LaneContext<'_>) -> bool {
        false
    }

    /// Adds its state. One pass serves all views, so what belongs to one has `Lifetime::View`.
    fn install(&mut self, _resources: &mut Resources) {}

    /// Records its work for one picture. A frame has one for each view, and now and then a few tiny
    /// ones, which make the driver compile. A plugin's pass that returns an error, panics or misuses
    /// the device is reported, and left out from then on.
    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError>;
}
