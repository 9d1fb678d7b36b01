//! Projects and journals the document.

use crate::core::{Agent, AgentId, Dispatcher, LaneContext, LaneError, Progress};
use crate::lanes::scene::{SceneLane, is_behind};
use crate::scene::{Document, Journal};

pub(super) struct SceneAgent {
    lanes: Dispatcher,
}

impl SceneAgent {
    pub fn new() -> Self {
        let lanes = [
            SceneLane { name: "gradual", slice_ms: 0.5, utility: 0.0 },
            SceneLane { name: "prompt", slice_ms: 4.0, utility: 2.0 },
        ];
        Self { lanes: Dispatcher::new(AgentId::SCENE, lanes.into_iter().collect()) }
    }
}

impl Agent for SceneAgent {
    super::works_in!(Prepare);

    fn is_deferrable(&self) -> bool {
        true
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        // The bound on lost work is no strategy's to trade.
        if let Ok(mut journal) = ctx.get_mut::<Journal>() {
            journal.follow(&*ctx.get::<Document>()?);
        }
        if !is_behind(ctx) {
            return Ok(Progress::Idle);
        }
        self.lanes.dispatch(ctx).map(|()| Progress::Backlog)
    }
}
