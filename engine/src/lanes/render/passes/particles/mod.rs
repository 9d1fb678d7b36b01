//! Particles, over the lit surfaces: models first, and then sprites from far to near.

mod rows;

use std::ops::Range;

use self::rows::{EmitterRow, PuffRow, SmallModel};
use crate::core::{AgentId, LaneContext, LaneError};
use crate::infra::gpu::{Bindings, Buffer, Kind, Layout, PipelineSpec, Pipelines, Shader};
use crate::lanes::drawing::depth_test;
use crate::lanes::particles::{Emitter, Emitters};
use crate::lanes::render::kept::{BoundImage, Kept};
use crate::lanes::render::{Pass, PassStage, Recording, RenderView, ViewMode};
use crate::view::Frustum;

const NAME: &str = "particles";
const SHADER: Shader = Shader {
    label: NAME,
    sources: &[
        include_str!("../../shaders/frame.wgsl"),
        include_str!("../../shaders/particles.wgsl"),
    ],
};
const LAYOUT: Layout = Layout {
    stages: wgpu::ShaderStages::VERTEX_FRAGMENT,
    kinds: &[Kind::Uniform, Kind::Storage, Kind::Storage],
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Form {
    Model,
    Sprite,
}

impl Form {
    fn of(emitter: &Emitter) -> Self {
        if emitter.model.is_some() { Self::Model } else { Self::Sprite }
    }

    fn recipe(self) -> PipelineSpec {
        let is_model = self == Self::Model;
        let mut spec = PipelineSpec {
            shader: SHADER,
            groups: &[LAYOUT, BoundImage::LAYOUT],
            vertex: if is_model { "place_model" } else { "place_sprite" },
            fragment: Some(if is_model { "paint_model" } else { "paint_sprite" }),
            target: Some(Recording::LIGHT_FORMAT.into()),
            depth: Some(depth_test(is_model, wgpu::CompareFunction::GreaterEqual)),
            ..Default::default()
        };
        if is_model {
            spec.buffers = &[Some(SmallModel::CORNERS)];
        } else {
            spec.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
            spec.target = Some(wgpu::ColorTargetState {
                format: Recording::LIGHT_FORMAT,
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                write_mask: wgpu::ColorWrites::COLOR,
            });
        }
        spec
    }
}

struct Draw {
    form: Form,
    instances: Range<u32>,
    image: wgpu::BindGroup,
    /// Corners, indices, and how many of those.
    mesh: Option<(wgpu::Buffer, wgpu::Buffer, u32)>,
}

#[derive(Default)]
pub(super) struct ParticlePass {
    pipelines: Pipelines<Form, PipelineSpec>,
    bindings: Bindings,
    images: Kept<BoundImage>,
    models: Kept<SmallModel>,
    white: Option<BoundImage>,
    /// Each emitter in view by its place, with its distance.
    seen: Vec<(Form, f32, usize)>,
    draws: Vec<Draw>,
    /// Their count, padded to 16 bytes, and then the emitters' rows.
    rows: (Vec<u32>, Option<Buffer>),
    puffs: (Vec<PuffRow>, Option<Buffer>),
}

fn in_view<'a>(
    emitters: &'a Emitters,
    view: &RenderView,
) -> impl Iterator<Item = (usize, &'a Emitter)> {
    let count = if view.mode == ViewMode::Lit { emitters.len() } else { 0 };
    let frustum = (count > 0).then(|| Frustum::of(&view.view_projection()));
    let all = (0..count).filter_map(|place| Some((place, emitters.at(place)?)));
    all.filter(move |(_, it)| it.alive() > 0 && frustum.is_some_and(|seen| seen.touches(it.bounds)))
}

impl ParticlePass {
    fn gather(&mut self, on: &Recording<'_>, emitters: &Emitters) -> Result<(), LaneError> {
        let (gpu, eye) = (on.gpu, on.view.position);
        self.seen.clear();
        let seen = in_view(emitters, on.view);
        self.seen.extend(
            seen.map(|(place, it)| (Form::of(it), eye.distance(it.bounds.center()), place)),
        );
        self.seen
            .sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
        self.rows.0.clear();
        self.rows.0.extend([0; 4]);
        self.puffs.0.clear();
        self.draws.clear();
        for emitter in self.seen.iter().filter_map(|(.., place)| emitters.at(*place)) {
            let (mut image, mut mesh) = (None, None);
            if let Some(handle) = &emitter.model {
                let Some(data) = handle.get() else { continue };
                let model = self.models.get(&data, || SmallModel::upload(gpu, &data))?;
                mesh =
                    Some(((*model.corners).clone(), (*model.indices).clone(), model.index_count));
                image = model.image.as_ref();
            } else if let Some(sprite) = emitter.image.as_ref().and_then(|handle| handle.get()) {
                image = Some(self.images.get(&sprite, || BoundImage::upload(gpu, &sprite.0))?);
            }
            let (mut row, count) =
                EmitterRow::new(emitter, emitters.now, image.is_some(), &mut self.puffs.0);
            let white = || BoundImage::over(gpu, &on.stock.white);
            let image = image.unwrap_or_else(|| self.white.get_or_insert_with(white)).group.clone();
            row.first_instance = self.draws.last().map_or(0, |last| last.instances.end);
            let instances = row.first_instance..row.first_instance.saturating_add(count);
            self.rows.0[0] += 1;
            self.rows.0.extend_from_slice(bytemuck::cast_slice(&[row]));
            match self.draws.last_mut().filter(|last| last.image == image && last.mesh == mesh) {
                Some(last) => last.instances.end = instances.end,
                None => self.draws.push(Draw { form: Form::of(emitter), instances, image, mesh }),
            }
        }
        Ok(())
    }
}

impl Pass for ParticlePass {
    fn name(&self) -> &'static str {
        NAME
    }

    fn stage(&self) -> PassStage {
        PassStage::Surfaces
    }

    fn needs_depth(&self, view: &RenderView, ctx: &LaneContext<'_>) -> bool {
        ctx.get::<Emitters>().is_ok_and(|emitters| in_view(&emitters, view).next().is_some())
    }

    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (emitters, gpu) = (ctx.get::<Emitters>()?, on.gpu);
        // They are asked for as soon as there is an emitter, so that its first burst is not lost.
        let mut pipelines = [None, None];
        for form in (0..emitters.len()).filter_map(|place| emitters.at(place)).map(Form::of) {
            if pipelines[form as usize].is_none() {
                pipelines[form as usize] = self.pipelines.get(on.compiler, form, || form.recipe());
            }
        }
        self.gather(on, &emitters)?;
        if self.draws.is_empty() {
            return Ok(());
        }
        let rows = gpu.fill(&mut self.rows.1, NAME, wgpu::BufferUsages::STORAGE, &self.rows.0)?;
        let puffs =
            gpu.fill(&mut self.puffs.1, NAME, wgpu::BufferUsages::STORAGE, &self.puffs.0)?;
        let bound = [on.frame.into(), rows.into(), puffs.into()];
        let group = self.bindings.group(gpu, LAYOUT, &bound);
        on.timer.charge(NAME, AgentId::PARTICLES, emitters.strategy);
        let mut pass = on.draw_light();
        for Draw { form, instances, image, mesh } in self.draws.drain(..) {
            let Some(pipeline) = &pipelines[form as usize] else { continue };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_bind_group(1, &image, &[]);
            match mesh {
                Some((corners, indices, count)) => {
                    pass.set_vertex_buffer(0, corners.slice(..));
                    pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed(0..count, 0, instances);
                }
                None => pass.draw(0..4, instances),
            }
        }
        Ok(())
    }
}
