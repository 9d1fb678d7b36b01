//! Generational ids, and the rows that they stand for.

use super::{BLOCK_ROWS, PAGE_BLOCKS, PAGE_ROWS, bit_of};

/// Names an entity of one world. Once the entity is despawned, its id finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    index: u32,
    generation: u32,
}

impl Entity {
    /// Fills the rows that nobody has. No world gives out its index.
    const NOBODY: Self = Self { index: u32::MAX, generation: 0 };

    /// No two living entities have the same, and it is below the most that have lived at once.
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    /// The id as one number, for tables outside the world.
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    /// The id that [`Entity::to_bits`] was given.
    pub const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

#[derive(Clone, Copy)]
struct Location {
    generation: u32,
    row: u32,
}

const NO_ROW: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Rows {
    locations: Vec<Location>,
    unused_indices: Vec<u32>,
    /// Who has each row; whole pages long.
    pub owners: Vec<Entity>,
    /// One bit a row; whole pages long.
    pub alive: Vec<u64>,
    /// No block before this has a free row.
    first_open: usize,
    pub len: usize,
}

/// From ids to rows. It is held by value, so that a loop which writes pages need not read it again.
#[derive(Clone, Copy)]
pub(super) struct Directory<'a>(&'a [Location]);

impl Directory<'_> {
    #[inline]
    pub fn find(self, entity: Entity) -> Option<usize> {
        let at = self.0.get(entity.index as usize)?;
        (at.generation == entity.generation && at.row != NO_ROW).then_some(at.row as usize)
    }

    /// For a caller that checks the row against a column, which never reaches that of a free index.
    #[inline]
    pub fn unchecked_row(self, entity: Entity) -> Option<usize> {
        let at = self.0.get(entity.index as usize)?;
        (at.generation == entity.generation).then_some(at.row as usize)
    }
}

impl Rows {
    #[inline]
    pub fn directory(&self) -> Directory<'_> {
        Directory(&self.locations)
    }

    #[inline]
    pub fn find(&self, entity: Entity) -> Option<usize> {
        self.directory().find(entity)
    }

    /// The lowest block that has a free row.
    #[inline]
    pub fn open_block(&mut self) -> usize {
        while self.alive.get(self.first_open) == Some(&u64::MAX) {
            self.first_open += 1;
        }
        if self.first_open == self.alive.len() {
            self.resize(self.alive.len() / PAGE_BLOCKS + 1);
        }
        self.first_open
    }

    /// A new entity for each of these free rows of a block.
    #[inline]
    pub fn admit_all(&mut self, block: usize, rows: u64, entities: &mut Vec<Entity>) {
        if rows != u64::MAX || !self.unused_indices.is_empty() {
            return entities
                .extend(super::set_bits(rows).map(|bit| self.admit_to(block * BLOCK_ROWS + bit)));
        }
        let (first_row, first_index) = (block * BLOCK_ROWS, self.locations.len() as u32);
        self.locations.extend(
            (first_row..first_row + BLOCK_ROWS)
                .map(|row| Location { generation: 0, row: row as u32 }),
        );
        let owners = &mut self.owners[first_row..][..BLOCK_ROWS];
        for (at, owner) in owners.iter_mut().enumerate() {
            *owner = Entity { index: first_index + at as u32, generation: 0 };
        }
        entities.extend_from_slice(owners);
        (self.alive[block], self.len) = (rows, self.len + BLOCK_ROWS);
    }

    pub fn reserve(&mut self, more: usize) {
        self.locations.reserve(more.saturating_sub(self.unused_indices.len()));
        self.owners.reserve((self.len + more + PAGE_ROWS).saturating_sub(self.owners.len()));
    }

    /// A new entity in the lowest free row.
    #[inline]
    pub fn admit(&mut self) -> (Entity, usize) {
        let block = self.open_block();
        let row = block * BLOCK_ROWS + self.alive[block].trailing_ones() as usize;
        (self.admit_to(row), row)
    }

    #[inline]
    fn admit_to(&mut self, row: usize) -> Entity {
        self.alive[row / BLOCK_ROWS] |= bit_of(row);
        let entity = match self.unused_indices.pop() {
            Some(index) => {
                let at = &mut self.locations[index as usize];
                at.row = row as u32;
                Entity { index, generation: at.generation }
            }
            None => {
                self.locations.push(Location { generation: 0, row: row as u32 });
                Entity { index: self.locations.len() as u32 - 1, generation: 0 }
            }
        };
        self.owners[row] = entity;
        self.len += 1;
        entity
    }

    /// Frees the entity's row, and returns it.
    #[inline]
    pub fn dismiss(&mut self, entity: Entity) -> Option<usize> {
        let row = self.find(entity)?;
        let generation = entity.generation.wrapping_add(1);
        self.locations[entity.index as usize] = Location { generation, row: NO_ROW };
        // An index whose generations have run out is retired, or old ids would come back to life.
        if generation != 0 {
            self.unused_indices.push(entity.index);
        }
        self.alive[row / BLOCK_ROWS] &= !bit_of(row);
        self.first_open = self.first_open.min(row / BLOCK_ROWS);
        self.len -= 1;
        Some(row)
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        let was_alive = |row: usize| self.alive[row / BLOCK_ROWS] & bit_of(row) != 0;
        let outcome = [(a, was_alive(b)), (b, was_alive(a))];
        self.owners.swap(a, b);
        for (row, is_alive) in outcome {
            if is_alive {
                self.alive[row / BLOCK_ROWS] |= bit_of(row);
                self.locations[self.owners[row].index as usize].row = row as u32;
            } else {
                self.alive[row / BLOCK_ROWS] &= !bit_of(row);
                self.first_open = self.first_open.min(row / BLOCK_ROWS);
            }
        }
    }

    /// Drops the empty pages at the end.
    pub fn trim(&mut self) {
        let blocks = self.alive.iter().rposition(|block| *block != 0).map_or(0, |last| last + 1);
        self.resize(blocks.div_ceil(PAGE_BLOCKS));
        self.first_open = self.first_open.min(self.alive.len());
    }

    #[cold]
    fn resize(&mut self, pages: usize) {
        self.alive.resize(pages * PAGE_BLOCKS, 0);
        self.owners.resize(pages * PAGE_ROWS, Entity::NOBODY);
    }
}
