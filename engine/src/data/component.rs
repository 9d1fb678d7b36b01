//! What an entity can hold.

use std::sync::atomic::{AtomicUsize, Ordering};

/// A family of components. Regrouping sorts by the engine's four before Logic and plugins' own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Domain(&'static str);

impl Domain {
    /// Where things are.
    pub const SPATIAL: Self = Self("Spatial");
    /// How they look.
    pub const RENDER: Self = Self("Render");
    /// How they collide.
    pub const PHYSICS: Self = Self("Physics");
    /// How they sound.
    pub const AUDIO: Self = Self("Audio");
    /// How they behave, and the default.
    pub const LOGIC: Self = Self("Logic");

    /// A plugin's own domain.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// The name as people see it.
    pub const fn name(self) -> &'static str {
        self.0
    }

    /// Whether an entity usually keeps such components for life.
    pub(super) fn is_steady(self) -> bool {
        [Self::SPATIAL, Self::RENDER, Self::PHYSICS, Self::AUDIO].contains(&self)
    }
}

/// Data that an entity can hold. Derive it.
pub trait Component: Clone + Send + Sync + 'static {
    /// Its family.
    const DOMAIN: Domain;

    /// Tells types apart at compile time, which `TypeId` cannot.
    #[doc(hidden)]
    const PATH: &'static str;

    #[doc(hidden)]
    fn key() -> &'static ComponentKey;
}

/// Finds a type's column with no hashing. It is 0, where no column lies, until first used.
#[doc(hidden)]
#[derive(Default)]
pub struct ComponentKey(AtomicUsize);

impl ComponentKey {
    pub const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    #[inline]
    pub(super) fn index(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn assign(&self) -> usize {
        if self.index() != 0 {
            return self.index();
        }
        let unused = Self::unused_index();
        match self.0.compare_exchange(0, unused, Ordering::Relaxed, Ordering::Relaxed) {
            Ok(_) => unused,
            Err(assigned_meanwhile) => assigned_meanwhile,
        }
    }

    /// An index that no key has had.
    pub(super) fn unused_index() -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }
}
