//! What the corners of a mesh share.

use glam::Vec3;
use meshopt::VertexDataAdapter;

/// meshopt's work at a place grows with the square of the triangles that meet there, so it is
/// never given more than this many.
pub(super) const MOST_AT_A_PLACE: usize = 512;

/// For each vertex, the first one at the same position.
pub(super) struct Places(Vec<u32>);

impl Places {
    pub fn of(positions: &[Vec3]) -> Self {
        let vertices = adapt(positions);
        Self(vertices.map_or_else(Vec::new, |vertices| meshopt::generate_position_remap(&vertices)))
    }

    pub fn at(&self, vertex: u32) -> usize {
        self.0[vertex as usize] as usize
    }

    /// How many distinct positions there are.
    pub fn count(&self) -> usize {
        (0..).zip(&self.0).filter(|(vertex, first)| vertex == *first).count()
    }

    /// Whether two of a triangle's corners coincide.
    pub fn is_collapsed(&self, triangle: [u32; 3]) -> bool {
        let [a, b, c] = triangle.map(|vertex| self.at(vertex));
        a == b || b == c || c == a
    }

    /// Tells whether a triangle has a corner where more than [`MOST_AT_A_PLACE`] of `triangles`
    /// meet, such as the hub of a large fan.
    pub fn crowding(&self, triangles: &[[u32; 3]]) -> impl Fn(&[u32; 3]) -> bool + use<'_> {
        let mut corners = vec![0_u16; self.0.len()];
        for vertex in triangles.as_flattened() {
            let count = &mut corners[self.at(*vertex)];
            *count = count.saturating_add(1);
        }
        move |triangle| triangle.iter().any(|it| corners[self.at(*it)] as usize > MOST_AT_A_PLACE)
    }
}

/// Positions as meshopt takes them.
pub(super) fn adapt(positions: &[Vec3]) -> Option<VertexDataAdapter<'_>> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).ok()
}

/// Numbers things in the order in which they are added, and lists them by group.
pub(super) struct Groups {
    latest: Vec<u32>,
    /// For each thing, the one added to its group before it.
    earlier: Vec<u32>,
}

impl Groups {
    const NONE: u32 = u32::MAX;

    pub fn new(groups: usize) -> Self {
        Self { latest: vec![Self::NONE; groups], earlier: Vec::new() }
    }

    /// Returns the new thing's number.
    pub fn add(&mut self, group: usize) -> usize {
        let number = self.earlier.len();
        self.earlier.push(std::mem::replace(&mut self.latest[group], number as u32));
        number
    }

    /// The latest first.
    pub fn members(&self, group: usize) -> impl Iterator<Item = usize> {
        let present = |number: u32| (number != Self::NONE).then_some(number as usize);
        std::iter::successors(present(self.latest[group]), move |it| present(self.earlier[*it]))
    }
}
