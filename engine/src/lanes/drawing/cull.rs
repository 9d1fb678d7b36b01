//! Lists the instances that viewpoints see, on the GPU, and draws those lists.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;
use wgpu::ShaderStages;

use super::draws::DRAW_BYTES;
use super::pyramid::{LEVELS_WGSL, OCCLUSION_LAYOUT};
use super::{Drawer, GEOMETRY_LAYOUT, GEOMETRY_WGSL, Instances, Setting, Viewpoint};
use crate::infra::gpu::Kind::{Storage, StorageAt, WrittenStorage};
use crate::infra::gpu::{
    Bindings, Bound, Buffer, Compiler, Gpu, GpuError, KernelSpec, Kind, Layout, MultiDraw,
    Pipelines, Shader,
};

const WORKGROUP: u32 = 128;
/// A dispatch has at most 65,535 workgroups along each side, so they are laid out in rows.
const GROUPS_A_ROW: u32 = 64;
const HEADER_BYTES: u64 = size_of::<Header>() as u64;

pub(super) const CULL_WGSL: &str = include_str!("cull.wgsl");
const CULL: Shader = Shader { label: "cull", sources: &[GEOMETRY_WGSL, LEVELS_WGSL, CULL_WGSL] };
const PACK: Shader = Shader { label: "pack", sources: &[GEOMETRY_WGSL, include_str!("pack.wgsl")] };
pub(super) const VIEWPOINT: Kind = StorageAt(Viewpoint::SIZE);
const CULL_LAYOUT: Layout = Layout {
    stages: ShaderStages::COMPUTE,
    kinds: &[VIEWPOINT, Storage, Storage, Storage, WrittenStorage, WrittenStorage],
};
const PACK_LAYOUT: Layout = Layout {
    stages: ShaderStages::COMPUTE,
    kinds: &[VIEWPOINT, Storage, Storage, Storage, Storage, WrittenStorage, WrittenStorage],
};

/// What a list holds of one group. It matches what `pack.wgsl` writes.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Header {
    draws: u32,
    pub triangles: u32,
    pub instances: u32,
}

/// Which of the instances in a viewpoint's frustum are wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Search {
    InView,
    /// Those that touch its cells.
    InCells,
    /// The large ones that were not hidden the last time. This and the next read a pyramid's group.
    Occluders,
    /// Those that the occluders do not hide. The other list, if it is another, gets those of them
    /// that are no occluders.
    Seen,
}

impl Search {
    fn kernel(self) -> KernelSpec {
        let (entry, groups): (_, &[_]) = match self {
            Self::InView => ("find_in_view", &[CULL_LAYOUT]),
            Self::InCells => ("find_in_cells", &[CULL_LAYOUT]),
            Self::Occluders => ("find_occluders", &[CULL_LAYOUT, OCCLUSION_LAYOUT]),
            Self::Seen => ("find_seen", &[CULL_LAYOUT, OCCLUSION_LAYOUT]),
        };
        KernelSpec { shader: CULL, groups, entry, ..Default::default() }
    }
}

#[derive(Default)]
pub(crate) struct Culler {
    searches: Pipelines<Search, KernelSpec>,
    packing: Pipelines<(), KernelSpec>,
    viewpoints: Option<Buffer>,
    counts: Option<Buffer>,
    visible: Option<Buffer>,
    commands: Option<Buffer>,
    bindings: [Bindings; 3],
    prepared: Option<Prepared>,
    /// How many lists each viewpoint fills.
    filled: Vec<u32>,
}

struct Prepared {
    for_drawing: wgpu::BindGroup,
    for_culling: wgpu::BindGroup,
    for_packing: wgpu::BindGroup,
}

impl Culler {
    /// The memory that one list takes.
    pub fn list_bytes(instances: &Instances) -> u64 {
        let (counts, visible, commands) = list_sizes(instances);
        counts + visible + commands
    }

    /// Sets the viewpoints of the next submission.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        instances: &Instances,
        viewpoints: &[Viewpoint],
    ) -> Result<(), GpuError> {
        self.filled.clear();
        self.filled.extend(viewpoints.iter().map(|it| 1 + u32::from(it.other_list != it.list)));
        let lists = viewpoints.iter().map(|it| it.list.max(it.other_list) + 1).max().unwrap_or(0);
        let reserve = |held, label, usage, bytes: u64| {
            let all = (bytes * u64::from(lists)) as usize;
            gpu.reserve(held, label, Usage::STORAGE | usage, all)
                .map(|(buffer, _)| Bound::from(buffer))
        };
        let sizes = list_sizes(instances);
        let counts = reserve(&mut self.counts, "draws", Usage::empty(), sizes.0)?;
        let visible = reserve(&mut self.visible, "visible instances", Usage::VERTEX, sizes.1)?;
        let commands =
            reserve(&mut self.commands, "draws", Usage::INDIRECT | Usage::COPY_SRC, sizes.2)?;
        let viewpoints = gpu.fill(
            &mut self.viewpoints,
            "viewpoints",
            Usage::UNIFORM | Usage::STORAGE,
            viewpoints,
        )?;
        let one = Bound::Window(wgpu::Buffer::clone(viewpoints), Viewpoint::SIZE);
        let [poses, looks] = instances.buffers()?.map(Bound::from);
        let [bends, words] = instances.figures.buffers()?.map(Bound::from);
        let [batches, groups, draws] = instances.batches.tables()?.map(Bound::from);

        let [drawing, culling, packing] = &mut self.bindings;
        let all = [one.clone(), poses.clone(), looks.clone(), batches, counts.clone(), visible];
        self.prepared = Some(Prepared {
            for_drawing: drawing.group(
                gpu,
                GEOMETRY_LAYOUT,
                &[one.clone(), poses.clone(), looks.clone(), bends, words],
            ),
            for_culling: culling.group(gpu, CULL_LAYOUT, &all),
            for_packing: packing.group(
                gpu,
                PACK_LAYOUT,
                &[one, poses, looks, groups, draws, counts, commands],
            ),
        });
        Ok(())
    }

    /// Fills the lists of one of the prepared viewpoints.
    pub fn find(
        &mut self,
        (gpu, compiler): (&Gpu, &Compiler),
        pass: &mut wgpu::ComputePass<'_>,
        instances: &Instances,
        (search, viewpoint): (Search, usize),
    ) {
        let Some(Prepared { for_culling, for_packing, .. }) = &self.prepared else { return };
        pass.set_pipeline(&self.searches.wait_for(compiler, search, || search.kernel()));
        pass.set_bind_group(0, for_culling, &[offset_of(viewpoint)]);
        dispatch_over(pass, instances);

        pass.set_pipeline(&self.packing.wait_for(compiler, (), || KernelSpec {
            shader: PACK,
            groups: &[PACK_LAYOUT],
            entry: "pack",
            constants:
                [("KEEPS_EMPTY", (gpu.multi_draw() != MultiDraw::Counted).into())][..].into(),
        }));
        pass.set_bind_group(0, for_packing, &[offset_of(viewpoint)]);
        pass.dispatch_workgroups(instances.batches.groups.len() as u32, self.filled[viewpoint], 1);
    }

    pub(super) fn viewpoints(&self) -> Option<&wgpu::Buffer> {
        self.viewpoints.as_deref()
    }

    /// Sets the bindings of `geometry.wgsl`.
    pub fn look_from(&self, pass: &mut wgpu::RenderPass<'_>, viewpoint: usize) {
        if let Some(prepared) = &self.prepared {
            pass.set_bind_group(0, &prepared.for_drawing, &[offset_of(viewpoint)]);
        }
    }

    /// Draws a list, with the pipelines that `pipeline` has. Counts the calls.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        drawer: Drawer<'_>,
        list: u32,
        mut pipeline: impl FnMut(Setting) -> Option<wgpu::RenderPipeline>,
    ) -> u32 {
        let (Some(commands), Some(visible)) = (&self.commands, &self.visible) else { return 0 };
        let (batches, (_, visible_bytes, command_bytes)) =
            (&drawer.instances.batches, list_sizes(drawer.instances));
        let (first_visible, headers) =
            (u64::from(list) * visible_bytes, u64::from(list) * command_bytes);
        let at = |draw: u32| {
            headers + batches.groups.len() as u64 * HEADER_BYTES + u64::from(draw) * DRAW_BYTES
        };
        let mut calls = 0;
        for (index, group) in (0..).zip(&batches.groups) {
            let Some(pipeline) = pipeline(group.setting) else { continue };
            drawer.bind(pass, group.setting, &pipeline);
            pass.set_vertex_buffer(1, visible.slice(first_visible..));
            let (first, count) = (at(group.draws.start), group.draws.len() as u32);
            match drawer.gpu.multi_draw() {
                MultiDraw::Counted => {
                    let header = headers + index * HEADER_BYTES;
                    pass.multi_draw_indexed_indirect_count(
                        commands, first, commands, header, count,
                    );
                }
                MultiDraw::Uncounted => pass.multi_draw_indexed_indirect(commands, first, count),
                MultiDraw::OneByOne => {
                    for draw in group.draws.clone() {
                        let own = u64::from(batches.first_visible[draw as usize]) * 4;
                        pass.set_vertex_buffer(1, visible.slice(first_visible + own..));
                        pass.draw_indexed_indirect(commands, at(draw));
                    }
                    calls += count - 1;
                }
            }
            calls += 1;
        }
        calls
    }

    /// Where a list has its [`Header`]s.
    pub fn headers(
        &self,
        instances: &Instances,
        list: u32,
    ) -> Option<(&Buffer, std::ops::Range<u64>)> {
        let start = u64::from(list) * list_sizes(instances).2;
        Some((
            self.commands.as_ref()?,
            start..start + instances.batches.groups.len() as u64 * HEADER_BYTES,
        ))
    }
}

/// A thread for each slot.
pub(super) fn dispatch_over(pass: &mut wgpu::ComputePass<'_>, instances: &Instances) {
    let workgroups = instances.slots().div_ceil(WORKGROUP);
    pass.dispatch_workgroups(workgroups.min(GROUPS_A_ROW), workgroups.div_ceil(GROUPS_A_ROW), 1);
}

pub(super) fn offset_of(viewpoint: usize) -> u32 {
    viewpoint as u32 * Viewpoint::SIZE as u32
}

/// The bytes of one list's counts, visible instances and commands.
fn list_sizes(instances: &Instances) -> (u64, u64, u64) {
    let batches = &instances.batches;
    let (draws, groups) = (batches.first_visible.len() as u64, batches.groups.len() as u64);
    (draws * 4, u64::from(batches.visible_room) * 4, groups * HEADER_BYTES + draws * DRAW_BYTES)
}
