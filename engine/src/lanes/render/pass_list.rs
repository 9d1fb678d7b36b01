//! The list of passes that draws a picture.

use smallvec::SmallVec;

use super::{Pass, Recording, RenderView};
use crate::core::{LaneContext, LaneError, contain};

/// Decides what becomes of a pass that fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PassOrigin {
    /// There is no picture without it, so it is tried again under a cheaper strategy.
    BuiltIn,
    /// It is left out.
    Plugin,
}

/// In the order in which they run. It is a resource.
#[derive(Default)]
pub(crate) struct PassList(Vec<(Box<dyn Pass>, PassOrigin)>);

impl PassList {
    pub fn add(&mut self, pass: Box<dyn Pass>, origin: PassOrigin) {
        let place = self.0.partition_point(|(held, _)| held.stage() <= pass.stage());
        self.0.insert(place, (pass, origin));
    }

    pub(super) fn needs_depth(&self, view: &RenderView, ctx: &LaneContext<'_>) -> bool {
        self.0.iter().any(|(pass, _)| pass.needs_depth(view, ctx))
    }

    /// Records every pass, and submits the picture.
    pub(super) fn run(
        &mut self,
        mut on: Recording<'_>,
        ctx: &LaneContext<'_>,
    ) -> Result<(), LaneError> {
        let mut recorded = SmallVec::<[wgpu::CommandBuffer; 8]>::new();
        for (place, (pass, origin)) in self.0.iter_mut().enumerate() {
            let name = pass.name();
            on.name = name;
            if *origin == PassOrigin::BuiltIn {
                pass.record(&mut on, ctx)
                    .map_err(|error| LaneError::Failed(format!("in the {name} pass, {error}")))?;
                continue;
            }
            recorded.push(on.take_commands());
            match record_apart(&mut **pass, &mut on, ctx) {
                Ok(commands) => recorded.push(commands),
                Err(error) => {
                    self.0.remove(place);
                    let cause = format!("the {name} pass is left out from now on: {error}");
                    return Err(LaneError::Failed(cause));
                }
            }
        }
        recorded.push(on.encoder.finish());
        on.gpu.submit_all(recorded);
        Ok(())
    }
}

/// wgpu checks commands only when their encoder is finished, so it takes one to know whose fault they are.
fn record_apart(
    pass: &mut dyn Pass,
    on: &mut Recording<'_>,
    ctx: &LaneContext<'_>,
) -> Result<wgpu::CommandBuffer, LaneError> {
    let scope = on.gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
    let commands = contain(|| pass.record(on, ctx)).map(|()| on.take_commands());
    match pollster::block_on(scope.pop()) {
        Some(misuse) => Err(LaneError::Failed(misuse.to_string())),
        None => commands,
    }
}
