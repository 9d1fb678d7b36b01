//! Uploads the lamps, and sorts them into the cells of the view that they reach.

use crate::core::{LaneContext, LaneError, Lifetime, Resources};
use crate::infra::gpu::{Bindings, Buffer, Gpu, Kind};
use crate::lanes::drawing::{Lights, ShadowAtlas};
use crate::lanes::render::frame::{CELLS, FRAME_WGSL, LampRow};
use crate::lanes::render::{Pass, PassStage, Recording};

/// It matches `cluster.wgsl`.
const WORKGROUP: u32 = 64;

#[derive(Default)]
pub(super) struct Lamps {
    clustering: Option<(wgpu::ComputePipeline, Bindings)>,
    rows: Vec<LampRow>,
}

/// One view's lamps, on the GPU.
#[derive(Default)]
pub(super) struct LampBuffers {
    pub lamps: Option<Buffer>,
    pub cells: Option<Buffer>,
    /// The lights' revision and the shadowed lamps that `lamps` was written for.
    written_for: (u64, Vec<(usize, usize)>),
    bindings: Option<Bindings>,
}

impl Pass for Lamps {
    fn name(&self) -> &'static str {
        "lights"
    }

    fn stage(&self) -> PassStage {
        PassStage::Prepare
    }

    fn install(&mut self, resources: &mut Resources) {
        resources.insert_for(Lifetime::View, LampBuffers::default);
    }

    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (gpu, lights, atlas) = (on.gpu, ctx.get::<Lights>()?, ctx.get::<ShadowAtlas>()?);
        let LampBuffers { lamps, cells, written_for, bindings } =
            &mut *ctx.get_mut::<LampBuffers>()?;
        let usage = wgpu::BufferUsages::STORAGE;
        let (lamps, is_new) =
            gpu.reserve(lamps, "lights", usage, lights.lamps.len() * size_of::<LampRow>())?;
        if is_new || written_for.0 != lights.revision || written_for.1 != atlas.lamps {
            written_for.0 = lights.revision;
            written_for.1.clone_from(&atlas.lamps);
            self.rows.clear();
            self.rows.extend(lights.lamps.iter().map(LampRow::from));
            for (index, tile) in &atlas.lamps {
                if let Some(row) = self.rows.get_mut(*index) {
                    row.first_tile = *tile as i32;
                }
            }
            gpu.queue().write_buffer(lamps, 0, bytemuck::cast_slice(&self.rows));
        }
        let words = on.features.cell_words(&lights);
        let (cells, _) = gpu.reserve(
            cells,
            "light cells",
            usage,
            (CELLS.element_product() * words) as usize * size_of::<u32>(),
        )?;
        if words > 0 {
            let (pipeline, layout) = self.clustering.get_or_insert_with(|| clustering(gpu));
            let bindings = bindings.get_or_insert_with(|| layout.clone());
            let group = bindings.group(gpu, &[on.frame.into(), lamps.into(), cells.into()]);
            let mut pass = on.compute();
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(CELLS.element_product() / WORKGROUP, words, 1);
        }
        Ok(())
    }
}

fn clustering(gpu: &Gpu) -> (wgpu::ComputePipeline, Bindings) {
    let kinds = [Kind::Uniform, Kind::Storage, Kind::WrittenStorage];
    let bindings = Bindings::new(gpu, wgpu::ShaderStages::COMPUTE, &kinds);
    let module = gpu.shader("cluster", &[FRAME_WGSL, include_str!("../shaders/cluster.wgsl")]);
    (gpu.compute_pipeline(&module, &bindings.layout), bindings)
}
