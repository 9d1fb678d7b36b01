//! The components, which all contenders share. Their numbers stay whole, so sums are exact.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use khora_engine::data::{Component, ComponentKey, Domain};

// Both engines' derives claim the `component` attribute, so Khora's is written out.
macro_rules! parts {
    ($($name:ident($field:ty) in $domain:ident;)*) => {$(
        #[derive(Clone, Copy, Default, bevy_ecs::component::Component, shipyard::Component, Pod, Zeroable)]
        #[repr(transparent)]
        #[allow(dead_code, reason = "some are only there to be carried")]
        pub struct $name(pub $field);

        impl Component for $name {
            const DOMAIN: Domain = Domain::$domain;
            const PATH: &'static str = stringify!($name);

            #[inline]
            fn key() -> &'static ComponentKey {
                static KEY: ComponentKey = ComponentKey::new();
                &KEY
            }
        }
    )*};
}

parts! {
    Position([f32; 3]) in SPATIAL;
    Velocity([f32; 3]) in SPATIAL;
    Mass([f32; 3]) in PHYSICS;
    Tint([f32; 4]) in RENDER;
    Extra(f32) in LOGIC;
}

pub type Full = (Position, Velocity, Mass, Tint);

pub fn full(_: usize) -> Full {
    (Position([1.0; 3]), Velocity([1.0, 2.0, 3.0]), Mass([2.0; 3]), Tint([1.0; 4]))
}

#[inline]
pub fn add(position: &mut Position, step: &[f32; 3]) {
    position.0.iter_mut().zip(step).for_each(|(at, step)| *at += step);
}

/// Whoever gives whole slices runs these two, which the compiler turns into vector code.
#[inline]
pub fn add_all(positions: &mut [Position], steps: &[impl Pod]) {
    let (positions, steps): (&mut [f32], &[f32]) = (cast_slice_mut(positions), cast_slice(steps));
    positions.iter_mut().zip(steps).for_each(|(at, step)| *at += step);
}

#[inline]
pub fn bump_all(positions: &mut [Position]) {
    cast_slice_mut::<_, f32>(positions).iter_mut().for_each(|at| *at += 1.0);
}

pub const LETTERS: usize = 26;

macro_rules! letters {
    ($($letter:ident)*) => {
        parts! { $($letter(f32) in LOGIC;)* }

        /// Runs `$action` with `$part` as the component of this number.
        macro_rules! with_letter {
            ($number:expr, |$part:ident| $action:expr) => {{
                let mut numbers = 0..;
                $(if numbers.next() == Some($number) {
                    let $part = crate::parts::$letter(0.0);
                    $action;
                })*
            }};
        }
        pub(crate) use with_letter;
    };
}

letters!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);
