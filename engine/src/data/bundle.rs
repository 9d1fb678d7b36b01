//! Several components at once.

use std::sync::Arc;

use super::{Component, Entity, PAGE_ROWS, World, set_bits};

/// The row of an entity that is being spawned.
pub struct Placement<'a> {
    pub(super) world: &'a mut World,
    pub(super) row: usize,
}

/// What an entity is spawned with: a tuple of up to ten components, or a [`Blueprint`].
pub trait Bundle: Sized {
    #[doc(hidden)]
    fn place(self, at: &mut Placement<'_>);

    #[doc(hidden)]
    fn spawn_all(
        batch: &mut impl Iterator<Item = Self>,
        world: &mut World,
        entities: &mut Vec<Entity>,
    ) {
        spawn_each(batch, world, entities);
    }
}

fn spawn_each(batch: impl Iterator<Item: Bundle>, world: &mut World, entities: &mut Vec<Entity>) {
    for components in batch {
        entities.push(world.spawn(components));
    }
}

/// Whether a tuple names a type twice, so that the later value must drop the earlier.
fn has_repeats(columns: &[usize]) -> bool {
    (1..columns.len()).any(|at| columns[..at].contains(&columns[at]))
}

fn reserve(world: &mut World, columns: &[usize], more: usize) {
    let pages = world.len() / PAGE_ROWS..world.len().saturating_add(more) / PAGE_ROWS;
    for slot in columns {
        world.columns.at_mut(*slot).reserve(pages.clone());
    }
}

/// A block that a batch is being written to. Its rows become entities when this is dropped, so
/// also if the batch's iterator panics.
struct Filling<'a, const COLUMNS: usize> {
    world: &'a mut World,
    entities: &'a mut Vec<Entity>,
    columns: [usize; COLUMNS],
    block: usize,
    /// The free rows that have been given a value in each of `columns`.
    filled: u64,
}

impl<const COLUMNS: usize> Drop for Filling<'_, COLUMNS> {
    #[inline]
    fn drop(&mut self) {
        let now = self.world.now();
        for slot in self.columns {
            // SAFETY: a row's bit is set only once each of its values has been written.
            unsafe { self.world.columns.at_mut(slot).fill(self.block, self.filled, now) };
        }
        self.world.rows.admit_all(self.block, self.filled, self.entities);
    }
}

/// # Safety
/// `start` must be that of a block of `T`s.
#[inline]
unsafe fn write<T>(start: Option<*mut u8>, slot: usize, value: T) {
    if let Some(start) = start {
        // SAFETY: a bit of a mask is a slot of its block.
        unsafe { start.cast::<T>().add(slot).write(value) };
    }
}

macro_rules! bundles {
    () => {
        impl Bundle for () {
            fn place(self, _: &mut Placement<'_>) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<$first: Component, $($rest: Component),*> Bundle for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn place(self, at: &mut Placement<'_>) {
                let ($first, $($rest),*) = self;
                at.world.put(at.row, $first);
                $(at.world.put(at.row, $rest);)*
            }

            /// Fills a block at a time, and sets its masks once.
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn spawn_all(
                batch: &mut impl Iterator<Item = Self>,
                world: &mut World,
                entities: &mut Vec<Entity>,
            ) {
                let columns =
                    [world.columns.slot_for::<$first>(), $(world.columns.slot_for::<$rest>()),*];
                if has_repeats(&columns) {
                    return spawn_each(batch, world, entities);
                }
                reserve(world, &columns, batch.size_hint().0);
                loop {
                    let block = world.rows.open_block();
                    let free = !world.rows.alive[block];
                    let starts = columns.map(|slot| world.columns.at_mut(slot).block_start(block));
                    let mut filling = Filling { world, entities, columns, block, filled: 0 };
                    for (bit, ($first, $($rest),*)) in set_bits(free).zip(&mut *batch) {
                        let mut start = starts.into_iter();
                        // SAFETY: each slot is a free one, in an allocated page of its own type.
                        unsafe {
                            write(start.next(), bit, $first);
                            $(write(start.next(), bit, $rest);)*
                        }
                        filling.filled |= 1 << bit;
                    }
                    if filling.filled != free {
                        return;
                    }
                }
            }
        }
        bundles!($($rest)*);
    };
}

bundles!(A B C D E F G H I J);

/// One component of a blueprint.
#[derive(Clone)]
pub(super) struct Part(Arc<dyn Fn(&mut Placement<'_>) + Send + Sync>);

impl Part {
    pub(super) fn new(component: impl Component) -> Self {
        Self(Arc::new(move |at| at.world.put(at.row, component.clone())))
    }
}

/// A copy of one entity's components.
#[derive(Clone)]
pub struct Blueprint(pub(super) Vec<Part>);

impl Bundle for &Blueprint {
    fn place(self, at: &mut Placement<'_>) {
        self.0.iter().for_each(|Part(place)| place(at));
    }
}
