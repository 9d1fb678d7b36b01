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
        entities.extend(batch.map(|components| world.spawn(components)));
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
                let pages = [0, batch.size_hint().0].map(|more| (world.len() + more) / PAGE_ROWS);
                world.rows_and_column::<$first>().1.reserve(pages[0]..pages[1]);
                $(world.rows_and_column::<$rest>().1.reserve(pages[0]..pages[1]);)*
                loop {
                    let (block, now) = (world.rows.open_block(), world.now());
                    let (free, mut filled) = (!world.rows.alive[block], 0);
                    let starts = [
                        world.rows_and_column::<$first>().1.block_start(block),
                        $(world.rows_and_column::<$rest>().1.block_start(block)),*
                    ];
                    for (bit, ($first, $($rest),*)) in set_bits(free).zip(&mut *batch) {
                        let mut start = starts.into_iter();
                        // SAFETY: each slot is a free one, in an allocated page of its own type.
                        unsafe {
                            write(start.next(), bit, $first);
                            $(write(start.next(), bit, $rest);)*
                        }
                        filled |= 1 << bit;
                    }
                    world.rows_and_column::<$first>().1.fill(block, filled, now);
                    $(world.rows_and_column::<$rest>().1.fill(block, filled, now);)*
                    world.rows.admit_all(block, filled, entities);
                    if filled != free {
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
