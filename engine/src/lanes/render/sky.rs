//! The light that comes from all sides.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::targets::LIGHT_FORMAT;
use crate::assets::{Assets, DataId, Handle, HdrImage};
use crate::components::Environment;
use crate::infra::gpu::{Gpu, GpuError, MemoryUse, Texture, TextureSpec};
use crate::reflect::{AssetPath, Color};

const WIDEST: u32 = 4096;
/// Levels this narrow are blurred over the sphere, since halving alone would look blocky.
const BLURRED_WIDTH: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Colors([Color; 3]),
    Panorama(DataId),
}

#[derive(Default)]
pub(super) struct Sky {
    wanted: Option<(AssetPath, Handle<HdrImage>)>,
    source: Option<Source>,
    /// What a white, matt surface reflects, as weights of the terms in `polynomial`.
    pub diffuse: [Vec3; 9],
    /// Each level is blurrier.
    pub panorama: Option<Texture>,
}

impl Sky {
    pub fn refresh(
        &mut self,
        gpu: &Gpu,
        environment: &Environment,
        assets: &mut Assets,
    ) -> Result<(), GpuError> {
        let path = &environment.panorama;
        self.wanted.take_if(|(held, _)| held != path);
        if self.wanted.is_none() && !path.is_empty() {
            self.wanted = Some((path.clone(), assets.load(path.as_str())));
        }
        let image = self.wanted.as_ref().and_then(|(_, handle)| handle.get());
        let colors = [environment.sky, environment.horizon, environment.ground];
        let source =
            image.as_ref().map_or(Source::Colors(colors), |image| Source::Panorama(image.id));
        if self.source == Some(source) {
            return Ok(());
        }
        self.panorama = None;
        let coarse = match image {
            Some(image) => self.upload(gpu, &image)?,
            None => Level::sampled(UVec2::new(8, 64), |direction| {
                gradient(colors.map(Color::to_linear), direction.y)
            }),
        };
        self.diffuse = coarse.diffuse();
        self.source = Some(source);
        Ok(())
    }

    /// Returns a coarse copy.
    fn upload(&mut self, gpu: &Gpu, image: &Arc<HdrImage>) -> Result<Level, GpuError> {
        let width = image
            .width
            .next_power_of_two()
            .clamp(BLURRED_WIDTH, WIDEST.min(gpu.max_texture_side()));
        let size = UVec2::new(width, width / 2);
        let mips = width.ilog2() - 2;
        let texture = gpu.texture(
            MemoryUse::Assets,
            TextureSpec { mips, ..TextureSpec::data("panorama", size, LIGHT_FORMAT) },
        )?;
        let mut level = Level::resized(image, size);
        for mip in 0..mips {
            let blurred =
                (mip > 0 && width >> mip <= BLURRED_WIDTH).then(|| level.blurred(size >> mip));
            let half = |texel: &Vec3| {
                texel.min(Vec3::splat(6e4)).extend(1.0).to_array().map(half::f16::from_f32)
            };
            let halves: Vec<_> =
                blurred.as_ref().unwrap_or(&level).texels.iter().map(half).collect();
            texture.write(gpu, (mip, 0), bytemuck::cast_slice(&halves));
            if level.size.x > BLURRED_WIDTH {
                level = level.halved();
            }
        }
        self.panorama = Some(texture);
        Ok(level)
    }
}

/// It matches `gradient` in `lighting.wgsl`.
fn gradient([sky, horizon, ground]: [Vec3; 3], up: f32) -> Vec3 {
    let (far, fade) = if up > 0.0 { (sky, 1.0 - up) } else { (ground, (1.0 + 6.0 * up).max(0.0)) };
    far.lerp(horizon, fade.powi(4))
}

/// It matches `ambient` in `lighting.wgsl`.
fn polynomial(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, z * x, 3.0 * y * y - 1.0, x * x - z * z]
}

/// An equirectangular image.
struct Level {
    size: UVec2,
    texels: Vec<Vec3>,
}

impl Level {
    /// Each texel's direction and solid angle.
    fn directions(size: UVec2) -> impl Iterator<Item = (Vec3, f32)> {
        (0..size.element_product()).map(move |at| {
            let (column, row) = ((at % size.x) as f32, (at / size.x) as f32);
            let down = |row: f32| row / size.y as f32 * PI;
            let (around, (flat, up)) =
                (((column + 0.5) / size.x as f32 - 0.5) * TAU, down(row + 0.5).sin_cos());
            let area = (down(row).cos() - down(row + 1.0).cos()) * TAU / size.x as f32;
            (Vec3::new(flat * around.sin(), up, -flat * around.cos()), area)
        })
    }

    fn sampled(size: UVec2, light: impl Fn(Vec3) -> Vec3) -> Self {
        Self {
            size,
            texels: Self::directions(size).map(|(direction, _)| light(direction)).collect(),
        }
    }

    /// Each texel is the mean of the pixels that it covers, so that a small sun keeps its light.
    fn resized(image: &HdrImage, size: UVec2) -> Self {
        let covered = |at: u32, texels: u32, pixels: u32| {
            let edge = |at: u32| (u64::from(at) * u64::from(pixels) / u64::from(texels)) as usize;
            edge(at)..edge(at + 1).max(edge(at) + 1)
        };
        let mean = |at: u32| {
            let columns = covered(at % size.x, size.x, image.width);
            let rows = covered(at / size.x, size.y, image.height);
            let share = 1.0 / (rows.len() * columns.len()) as f32;
            let rows = rows.map(|row| &image.pixels[row * image.width as usize..][columns.clone()]);
            rows.flatten().map(|pixel| Vec3::from(*pixel) * share).sum()
        };
        Self { size, texels: (0..size.element_product()).map(mean).collect() }
    }

    fn halved(&self) -> Self {
        let (size, width) = (self.size / 2, self.size.x as usize);
        let mean = |at: usize| {
            let first = at / (width / 2) * 2 * width + at % (width / 2) * 2;
            [0, 1, width, width + 1].iter().map(|offset| self.texels[first + offset]).sum::<Vec3>()
                / 4.0
        };
        Self { size, texels: (0..size.element_product() as usize).map(mean).collect() }
    }

    fn blurred(&self, size: UVec2) -> Self {
        let sources: Vec<_> = Self::directions(self.size).zip(&self.texels).collect();
        let sharpness = (size.x as f32 / TAU).powi(2);
        Self::sampled(size, |direction| {
            let near = sources.iter().map(|((from, area), light)| {
                (sharpness * (from.dot(direction) - 1.0), area, light)
            });
            let weighed = near
                .filter(|(falloff, ..)| *falloff > -8.0)
                .map(|(falloff, area, light)| light.extend(1.0) * falloff.exp() * *area);
            let sum: glam::Vec4 = weighed.sum();
            sum.truncate() / sum.w
        })
    }

    /// Spherical harmonics up to the second band, convolved with a cosine and divided by π.
    fn diffuse(&self) -> [Vec3; 9] {
        let scales =
            [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375].map(|scale| scale / (4.0 * PI));
        Self::directions(self.size).zip(&self.texels).fold(
            [Vec3::ZERO; 9],
            |sums, ((direction, area), light)| {
                let terms = polynomial(direction);
                std::array::from_fn(|at| sums[at] + light * terms[at] * area * scales[at])
            },
        )
    }
}
