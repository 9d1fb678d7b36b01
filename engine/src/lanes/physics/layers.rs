//! From the names of collision layers to rapier's bits.

use rapier3d::prelude::{Group, InteractionGroups, InteractionTestMode};

use crate::components::CollisionLayer;

const MOST_LAYERS: usize = 32;

/// In the order in which they were met, after the usual one.
#[derive(Default)]
pub(super) struct Layers {
    names: Vec<String>,
    has_warned: bool,
}

impl Layers {
    pub fn groups(&mut self, layer: Option<&CollisionLayer>) -> InteractionGroups {
        let (mut own, mut ignored) = (Group::GROUP_1, Group::NONE);
        if let Some(layer) = layer {
            own = self.bit(&layer.name).unwrap_or(own);
            for name in &layer.ignores {
                ignored |= self.bit(name).unwrap_or(Group::NONE);
            }
        }
        InteractionGroups::new(own, !ignored, InteractionTestMode::And)
    }

    fn bit(&mut self, name: &str) -> Option<Group> {
        let name = name.trim();
        if name.is_empty() || name.eq_ignore_ascii_case(CollisionLayer::USUAL) {
            return Some(Group::GROUP_1);
        }
        let known = self.names.iter().position(|it| it.eq_ignore_ascii_case(name));
        let place = known.unwrap_or(self.names.len());
        if place + 1 >= MOST_LAYERS {
            if !std::mem::replace(&mut self.has_warned, true) {
                tracing::warn!(
                    "There are more than {MOST_LAYERS} collision layers, so {name:?} and later ones do nothing"
                );
            }
            return None;
        }
        if known.is_none() {
            self.names.push(name.to_owned());
        }
        Some(Group::from_bits_retain(2 << place))
    }
}
