//! One buffer of what bending reads: each figure's keys, and each mesh's influences and shifts.

use glam::{UVec4, Vec4};
use rustc_hash::FxHashMap;
use wgpu::BufferUsages as Usage;

use crate::assets::flex::Flex;
use crate::infra::gpu::{
    Bindings, Buffer, Compiler, Gpu, GpuError, KernelSpec, Kind, Layout, Pipelines, Shader,
};

const WORD_BYTES: usize = size_of::<UVec4>();
const SHADER: Shader = Shader { label: "scatter", sources: &[include_str!("scatter.wgsl")] };
const LAYOUT: Layout =
    Layout { stages: wgpu::ShaderStages::COMPUTE, kinds: &[Kind::Storage, Kind::WrittenStorage] };
/// A dispatch has at most 65,535 workgroups along each side.
const RUNS_A_ROW: u32 = 1024;

/// Some of an arena's words.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub words: u32,
}

#[derive(Default)]
pub(super) struct Arena {
    end: u32,
    /// By their length. Figures of one model come and go, and fit each other's places exactly.
    vacant: FxHashMap<u32, Vec<u32>>,
    pub buffer: Option<Buffer>,
    uploads: Option<Buffer>,
    kernel: Pipelines<(), KernelSpec>,
    bindings: Bindings,
}

impl Arena {
    /// None if the device cannot bind so much.
    pub fn allocate(&mut self, gpu: &Gpu, words: usize) -> Option<Span> {
        let words = u32::try_from(words).ok()?;
        if let Some(start) = self.vacant.get_mut(&words).and_then(Vec::pop) {
            return Some(Span { start, words });
        }
        let limits = gpu.device().limits();
        // Half, since an upload of everything needs room for its list of runs too.
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / 2;
        let end = self
            .end
            .checked_add(words)
            .filter(|end| u64::from(*end) * WORD_BYTES as u64 <= most)?;
        Some(Span { start: std::mem::replace(&mut self.end, end), words })
    }

    pub fn free(&mut self, span: Span) {
        self.vacant.entry(span.words).or_default().push(span.start);
    }

    /// For when all has been freed.
    pub fn clear(&mut self) {
        if self.end > 0 {
            *self = Self { kernel: std::mem::take(&mut self.kernel), ..Self::default() };
        }
    }

    /// Makes room for all that is allocated, and says whether that has lost what was written.
    pub fn fit(&mut self, gpu: &Gpu) -> Result<bool, GpuError> {
        let bytes = self.end as usize * WORD_BYTES;
        Ok(gpu.reserve(&mut self.buffer, "figures", Usage::STORAGE, bytes)?.1)
    }

    pub fn write_flex(&self, gpu: &Gpu, span: Span, flex: &Flex) {
        if let Some(buffer) = &self.buffer {
            let offset = u64::from(span.start) * WORD_BYTES as u64;
            gpu.queue().write_buffer(buffer, offset, bytemuck::cast_slice(&flex_words(flex)));
        }
    }

    /// Writes many short runs, each with its start. One write for each would cost far more.
    pub fn scatter<'a>(
        &mut self,
        (gpu, compiler): (&Gpu, &Compiler),
        runs: impl ExactSizeIterator<Item = (u32, &'a [Vec4])>,
        words: usize,
    ) -> Result<(), GpuError> {
        let count = runs.len();
        let Some(buffer) = self.buffer.as_ref().filter(|_| count > 0) else { return Ok(()) };
        let bytes = (1 + count + words) * WORD_BYTES;
        let (uploads, _) = gpu.reserve(&mut self.uploads, "figures", Usage::STORAGE, bytes)?;
        let staging = (bytes as u64).try_into().ok();
        let staging = staging.and_then(|bytes| gpu.queue().write_buffer_with(uploads, 0, bytes));
        let mut staging = staging.ok_or(GpuError::OutOfMemory("figures"))?;
        let mut write = |at: usize, bytes: &[u8]| {
            staging.slice(at * WORD_BYTES..at * WORD_BYTES + bytes.len()).copy_from_slice(bytes);
        };
        write(0, bytemuck::bytes_of(&UVec4::splat(count as u32)));
        let mut next = 1 + count;
        for (index, (start, run)) in runs.enumerate() {
            write(
                1 + index,
                bytemuck::bytes_of(&UVec4::new(next as u32, start, run.len() as u32, 0)),
            );
            write(next, bytemuck::cast_slice(run));
            next += run.len();
        }
        drop(staging);

        let spec = || KernelSpec {
            shader: SHADER,
            groups: &[LAYOUT],
            entry: "scatter",
            ..Default::default()
        };
        let mut encoder = gpu.encoder("figures");
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.kernel.wait_for(compiler, (), spec));
        pass.set_bind_group(
            0,
            &self.bindings.group(gpu, LAYOUT, &[uploads.into(), buffer.into()]),
            &[],
        );
        pass.dispatch_workgroups(
            RUNS_A_ROW.min(count as u32),
            (count as u32).div_ceil(RUNS_A_ROW),
            1,
        );
        drop(pass);
        gpu.submit(encoder);
        Ok(())
    }
}

impl Flex {
    /// Words of four influences that each row has.
    pub(super) fn sets(&self) -> usize {
        self.widest.div_ceil(4)
    }

    /// How many words its influences take, and how many its shifts do.
    pub(super) fn word_counts(&self) -> (usize, usize) {
        let shifts = self.shifts.all().len();
        (self.rows * self.sets(), if shifts > 0 { self.rows + 2 * shifts } else { 0 })
    }
}

/// First each row's influences: four joints and four weights to a word. If it morphs, then each
/// row's range of words from there on, and then two words for each shift.
fn flex_words(flex: &Flex) -> Vec<UVec4> {
    let mut words = Vec::new();
    for row in 0..flex.rows {
        for set in 0..flex.sets() {
            let of =
                |at: usize| flex.influences(row).get(4 * set + at).copied().unwrap_or_default();
            let joints = [0, 1, 2, 3].map(|at| of(at).joint);
            let weights = [0, 1, 2, 3].map(|at| (of(at).weight * 65535.0).round() as u16);
            words.push(bytemuck::cast([joints, weights]));
        }
    }
    if !flex.shifts.all().is_empty() {
        let word_of = |shift: usize| (flex.rows + 2 * shift) as u32;
        let ranges = (0..flex.rows).map(|row| flex.shifts.range(row));
        words.extend(ranges.map(|it| UVec4::new(word_of(it.start), word_of(it.end), 0, 0)));
        for shift in flex.shifts.all() {
            let [position, normal] =
                [shift.position, shift.normal].map(bytemuck::cast::<_, glam::UVec3>);
            words.extend([position.extend(shift.target), normal.extend(0)]);
        }
    }
    words
}
