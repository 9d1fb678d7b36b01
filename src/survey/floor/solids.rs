//! What is drawn, as stretches of height in the columns of a grid.

use glam::{Affine3A, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use khora_engine::assets::{AlphaMode, Bounds, Part};
use khora_engine::components::{Geometry, GlobalTransform, Material};
use khora_engine::data::World;

use crate::survey::task::{Progress, pause};

/// The side of a column in metres, unless the level needs more than `MOST_COLUMNS` along a side.
const SIDE: f32 = 0.3;
const MOST_COLUMNS: f32 = 1024.0;
/// The upward share of the normal of the steepest face that can be stood on.
const LEAST_UPWARD: f32 = 0.7;
/// A floor's face may lie this far under the top of its stretch, as under a rug's edge.
const BUMP: f32 = 0.2;
/// A part with no more triangles than this, and so many times the area of all else, is plain ground.
const PLAIN_TRIANGLES: u64 = 1000;
const GROUND_RATIO: f32 = 16.0;
/// So much of that ground counts, around what is on it.
const GROUND_MARGIN: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    /// The least X and Z.
    pub corner: Vec2,
    pub side: f32,
    pub size: UVec2,
}

impl Grid {
    pub(super) fn column_at(&self, cell: IVec2) -> Option<usize> {
        let is_inside = cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size.as_ivec2()).all();
        is_inside.then(|| cell.y as usize * self.size.x as usize + cell.x as usize)
    }

    pub(super) fn cell_at(&self, point: Vec2) -> IVec2 {
        ((point - self.corner) / self.side).floor().as_ivec2()
    }

    pub(super) fn cell_of(&self, column: usize) -> IVec2 {
        IVec2::new((column % self.size.x as usize) as i32, (column / self.size.x as usize) as i32)
    }

    pub(super) fn corner_of(&self, cell: IVec2) -> Vec2 {
        self.corner + cell.as_vec2() * self.side
    }
}

#[derive(Clone, Copy)]
pub(super) struct Stretch {
    column: u32,
    pub low: f32,
    pub high: f32,
    /// The height of its highest face that can be stood on.
    tread: f32,
    /// It holds a face that looks down, above which its part is solid.
    is_underside: bool,
}

impl Stretch {
    pub fn is_floor(&self) -> bool {
        self.tread >= self.high - BUMP
    }
}

pub(super) struct Solids {
    pub grid: Grid,
    /// By column, and then upward.
    stretches: Vec<Stretch>,
    /// Where each column's begin, and where the last's end.
    starts: Vec<usize>,
}

struct Placed<'a> {
    part: &'a Part,
    pose: Affine3A,
    bounds: Bounds,
    is_double_sided: bool,
}

impl Solids {
    /// What is see-through is neither floor nor wall.
    pub async fn of(world: &World, progress: &Progress) -> Option<Self> {
        let mut parts = solid_parts(world);
        let region = region(&mut parts);
        let side = SIDE.max(region.size().xz().max_element() / MOST_COLUMNS);
        if region.is_empty() || !side.is_finite() {
            return None;
        }
        let size = (region.size().xz() / side).as_uvec2() + 1;
        let grid = Grid { corner: region.min.xz(), side, size };
        let (mut stretches, mut faces) = (Vec::new(), Vec::new());
        for (done, placed) in parts.iter().enumerate() {
            progress.set("Finding floors", done, parts.len());
            pause().await;
            placed.cut(&grid, &mut faces);
            join(&mut faces, Fill::Insides);
            stretches.append(&mut faces);
        }
        join(&mut stretches, Fill::Nothing);
        let starts = (0..=size.element_product())
            .map(|column| stretches.partition_point(|it| it.column < column))
            .collect();
        Some(Self { grid, stretches, starts })
    }

    pub fn column(&self, column: usize) -> &[Stretch] {
        &self.stretches[self.starts[column]..self.starts[column + 1]]
    }

    /// Whether nothing lies between two points.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let steps = (1.5 * from.xz().distance(to.xz()) / self.grid.side) as usize + 1;
        (0..steps).all(|step| {
            let [start, end] = [step, step + 1].map(|it| from.lerp(to, it as f32 / steps as f32));
            let column = self.grid.column_at(self.grid.cell_at(end.xz()));
            let stretches = column.map_or(&[][..], |it| self.column(it));
            !stretches
                .iter()
                .any(|it| it.low <= start.y.max(end.y) && it.high >= start.y.min(end.y))
        })
    }
}

fn solid_parts(world: &World) -> Vec<Placed<'_>> {
    let mut parts = Vec::new();
    for (geometry, at, own) in world.query::<(&Geometry, &GlobalTransform, Option<&Material>)>() {
        let is_seen_through = own.is_some_and(|it| it.opacity < 1.0);
        let Some(model) = geometry.model().filter(|_| !at.hidden && !is_seen_through) else {
            continue;
        };
        for part in model.parts.iter().filter(|part| part.material.alpha != AlphaMode::Blend) {
            let pose = at.pose * part.transform;
            let bounds = part.mesh.bounds.transformed(&pose);
            let is_double_sided =
                part.material.double_sided || own.is_some_and(|it| it.double_sided);
            if bounds.size().is_finite() && bounds.size().max_element() > SIDE {
                parts.push(Placed { part, pose, bounds, is_double_sided });
            }
        }
    }
    parts
}

/// The box around the level, without the far reaches of plain ground.
fn region(parts: &mut [Placed<'_>]) -> Bounds {
    let area = |bounds: Bounds| bounds.size().xz().element_product();
    parts.sort_by(|a, b| area(a.bounds).total_cmp(&area(b.bounds)));
    let unions: Vec<_> = parts
        .iter()
        .scan(Bounds::EMPTY, |all, it| {
            *all = all.union(it.bounds);
            Some(*all)
        })
        .collect();
    let Some(whole) = unions.last() else { return Bounds::EMPTY };
    let is_ground = |at: &usize| {
        parts[*at].part.mesh.triangle_count() <= PLAIN_TRIANGLES
            && area(parts[*at].bounds) > GROUND_RATIO * area(unions[at - 1])
    };
    let rest =
        (1..parts.len()).rev().take_while(is_ground).last().map_or(*whole, |at| unions[at - 1]);
    Bounds {
        min: whole.min.max(rest.min - GROUND_MARGIN),
        max: whole.max.min(rest.max + GROUND_MARGIN),
    }
}

impl Placed<'_> {
    /// Adds the piece of each triangle that lies in each column.
    fn cut(&self, grid: &Grid, faces: &mut Vec<Stretch>) {
        let mesh = &self.part.mesh;
        let stretch = (0..3).map(|axis| self.pose.matrix3.col(axis).length()).fold(0.0, f32::max);
        let coarser = mesh.lods.iter().rfind(|lod| lod.error * stretch <= grid.side / 6.0);
        let handedness = self.pose.matrix3.determinant().signum();
        let (mut row, mut piece, mut spare) = (Vec::new(), Vec::new(), Vec::new());
        for triangle in coarser.map_or(mesh.triangle_indices(), |lod| lod.indices.as_chunks().0) {
            let corners =
                triangle.map(|at| self.pose.transform_point3(mesh.positions[at as usize]));
            let [a, b, c] = corners;
            let upward = (b - a).cross(c - a).normalize_or_zero().y * handedness;
            let upward = if self.is_double_sided { upward.abs() } else { upward };
            let last = grid.size.as_ivec2() - 1;
            let (from, to) =
                (grid.cell_at(a.min(b).min(c).xz()), grid.cell_at(a.max(b).max(c).xz()));
            for z in from.y.max(0)..=to.y.min(last.y) {
                let start = grid.corner_of(IVec2::new(0, z)).y;
                clip(&corners, (2, start, grid.side), &mut spare, &mut row);
                let across = Bounds::around(row.iter().copied());
                let [left, right] = [across.min, across.max].map(|it| grid.cell_at(it.xz()).x);
                for x in left.max(0)..=right.min(last.x) {
                    let start = grid.corner_of(IVec2::new(x, z)).x;
                    clip(&row, (0, start, grid.side), &mut spare, &mut piece);
                    let Bounds { min, max } = Bounds::around(piece.iter().copied());
                    if min.y <= max.y {
                        faces.push(Stretch {
                            column: z as u32 * grid.size.x + x as u32,
                            low: min.y,
                            high: max.y,
                            tread: if upward >= LEAST_UPWARD { max.y } else { f32::MIN },
                            is_underside: upward < -0.1,
                        });
                    }
                }
            }
        }
    }
}

/// Leaves in `kept` the part of `outline` that lies along an axis from a start, and for a length.
fn clip(
    outline: &[Vec3],
    (axis, start, length): (usize, f32, f32),
    spare: &mut Vec<Vec3>,
    kept: &mut Vec<Vec3>,
) {
    // A wall that lies just on a border must not slip between its two columns.
    let slack = length * 1e-3;
    keep(outline, |point| point[axis] - start + slack, spare);
    keep(spare, |point| start + length + slack - point[axis], kept);
}

fn keep(outline: &[Vec3], depth: impl Fn(Vec3) -> f32, kept: &mut Vec<Vec3>) {
    kept.clear();
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let (from_depth, to_depth) = (depth(from), depth(to));
        if from_depth >= 0.0 {
            kept.push(from);
        }
        if (from_depth >= 0.0) != (to_depth >= 0.0) {
            kept.push(from.lerp(to, from_depth / (from_depth - to_depth)));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fill {
    /// Within one part, from each underside up to the next face.
    Insides,
    Nothing,
}

/// Sorts the stretches, and makes one of those that touch.
fn join(stretches: &mut Vec<Stretch>, fill: Fill) {
    stretches.sort_unstable_by(|a, b| a.column.cmp(&b.column).then(a.low.total_cmp(&b.low)));
    stretches.dedup_by(|next, held| {
        let is_inside = fill == Fill::Insides && held.is_underside && !next.is_underside;
        if next.column != held.column || next.low > held.high + 0.01 && !is_inside {
            return false;
        }
        if next.high >= held.high {
            (held.high, held.is_underside) = (next.high, next.is_underside);
        }
        held.tread = held.tread.max(next.tread);
        true
    });
}
