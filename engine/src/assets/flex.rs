//! How a mesh's vertices follow joints and morph targets.

use glam::{Affine3A, Mat3A, Vec3};

use super::{Bounds, DataId, MeshData};

/// A vertex follows its heaviest joints, up to this many.
const MOST_INFLUENCES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Influence {
    /// Among its skin's joints.
    pub joint: u16,
    pub weight: f32,
}

/// What one morph target adds to one vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    pub target: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A short list for each of many rows.
#[derive(Debug)]
pub(crate) struct Rows<T> {
    ends: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), items: Vec::new() }
    }
}

impl<T> Rows<T> {
    /// From items in any order, each with its row.
    pub fn gathered(rows: usize, mut items: Vec<(u32, T)>) -> Self {
        items.sort_by_key(|(row, _)| *row);
        let end = |row| items.partition_point(|(own, _)| *own as usize <= row) as u32;
        let ends = if items.is_empty() { Vec::new() } else { (0..rows).map(end).collect() };
        Self { ends, items: items.into_iter().map(|(_, item)| item).collect() }
    }

    /// Its items' places among all.
    pub fn range(&self, row: usize) -> std::ops::Range<usize> {
        let start = row.checked_sub(1).and_then(|before| self.ends.get(before)).unwrap_or(&0);
        self.ends.get(row).map_or(0..0, |end| *start as usize..*end as usize)
    }

    pub fn of(&self, row: usize) -> &[T] {
        &self.items[self.range(row)]
    }

    pub fn all(&self) -> &[T] {
        &self.items
    }
}

impl Rows<Influence> {
    /// Adds a row of the heaviest of `influences`, which then add up to 1.
    pub fn push(&mut self, influences: &mut Vec<Influence>) {
        influences.retain(|it| it.weight > 0.0 && it.weight.is_finite());
        influences.sort_unstable_by_key(|it| it.joint);
        influences.dedup_by(|later, first| {
            let is_repeat = later.joint == first.joint;
            if is_repeat {
                first.weight += later.weight;
            }
            is_repeat
        });
        influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        influences.truncate(MOST_INFLUENCES);
        let total: f32 = influences.iter().map(|it| it.weight).sum();
        let shares = influences.drain(..).map(|it| Influence { weight: it.weight / total, ..it });
        self.items.extend(shares);
        self.ends.push(self.items.len() as u32);
    }
}

/// Its rows are the vertices of the file. Those that import splits share a row.
#[derive(Debug)]
pub(crate) struct Flex {
    pub id: DataId,
    pub rows: usize,
    influences: Rows<Influence>,
    pub shifts: Rows<Shift>,
    /// How many joints its skin must have.
    pub joints: usize,
    /// The most influences that a row has.
    pub widest: usize,
}

impl Flex {
    pub fn new(rows: usize, influences: Rows<Influence>, shifts: Rows<Shift>) -> Self {
        let past = |highest: Option<usize>| highest.map_or(0, |it| it + 1);
        Self {
            id: DataId::fresh(),
            rows,
            joints: past(influences.items.iter().map(|it| it.joint.into()).max()).max(1),
            widest: (0..rows).map(|row| influences.range(row).len()).fold(1, usize::max),
            influences,
            shifts,
        }
    }

    /// A vertex with no weights follows the first joint.
    pub fn influences(&self, row: usize) -> &[Influence] {
        match self.influences.of(row) {
            [] => &[Influence { joint: 0, weight: 1.0 }],
            own => own,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.influences.all()) + size_of_val(self.shifts.all()) + 8 * self.rows
    }
}

impl MeshData {
    /// A rigid copy, as `joints` and morph `weights` pose it.
    pub(crate) fn posed(&self, joints: &[Affine3A], weights: &[f32]) -> Self {
        let mut posed =
            Self { id: DataId::fresh(), flex: None, flex_rows: Vec::new(), ..self.copy() };
        let Some(flex) = &self.flex else { return posed };
        for (at, &row) in self.flex_rows.iter().enumerate() {
            let mut position = self.positions[at];
            let mut normal = self.normals.get(at).copied().unwrap_or_default();
            for shift in flex.shifts.of(row as usize) {
                let weight = weights.get(shift.target as usize).copied().unwrap_or(0.0);
                position += shift.position * weight;
                normal += shift.normal * weight;
            }
            let mut matrix = Affine3A::ZERO;
            for &Influence { joint, weight } in flex.influences(row as usize) {
                let joint = joints.get(usize::from(joint)).unwrap_or(&Affine3A::IDENTITY);
                matrix.matrix3 += joint.matrix3 * weight;
                matrix.translation += joint.translation * weight;
            }
            posed.positions[at] = matrix.transform_point3(position);
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
            if let Some(held) = posed.normals.get_mut(at) {
                let turned = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
                *held = turned.normalize_or(Vec3::Y);
            }
            if let Some(held) = posed.tangents.get_mut(at) {
                let turned = matrix.transform_vector3(held.truncate());
                *held = turned.normalize_or(Vec3::X).extend(held.w);
            }
        }
        posed.bounds = Bounds::around(posed.indices.iter().map(|at| posed.positions[*at as usize]));
        let growth = posed.bounds.size().length() / self.bounds.size().length();
        for lod in posed.lods.iter_mut().filter(|_| growth.is_finite()) {
            lod.error *= growth;
        }
        posed
    }
}
